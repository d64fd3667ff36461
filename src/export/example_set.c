#include "export/example_set.h"

#include "base/error.h"

#include <sqlite3.h>

typedef enum { ADD_PROMPT, ADD_REPLY, READ_ALL, STATEMENT_COUNT } SetStatement;

struct ExampleSet {
    sqlite3 *connection;
    sqlite3_stmt *statements[STATEMENT_COUNT];
    gint64 run;   // the number of the one being added
    bool is_read; // to its end
};

static bool fail_in_file(const ExampleSet *set, GError **error) {
    return fail(error, ERROR_STORE,
                "cannot keep the examples in a temporary file: %s; TMPDIR names its folder",
                sqlite3_errmsg(set->connection));
}

ExampleSet *example_set_new(GError **error) {
    static const char schema[] =
        "PRAGMA temp_store = FILE; PRAGMA journal_mode = OFF; BEGIN;"
        "CREATE TABLE prompts (id INTEGER PRIMARY KEY, digest TEXT UNIQUE, body TEXT);"
        "CREATE TABLE replies (prompt INTEGER, digest TEXT, body TEXT, is_right INTEGER,"
        " run INTEGER, UNIQUE (prompt, digest));"
        "CREATE INDEX in_order ON replies (prompt)";
    static const char *const statements[STATEMENT_COUNT] = {
        [ADD_PROMPT] = "INSERT OR IGNORE INTO prompts (digest, body) VALUES (?1, ?2)",
        [ADD_REPLY] = ("INSERT OR IGNORE INTO replies"
                       " SELECT id, ?1, ?2, ?4, ?5 FROM prompts WHERE digest = ?3"),
        [READ_ALL] = ("SELECT prompts.body, replies.body, is_right, prompt, run FROM replies"
                      " JOIN prompts ON id = prompt ORDER BY prompt, replies.rowid")};
    ExampleSet *set = g_new0(ExampleSet, 1);
    bool succeeded = sqlite3_open("", &set->connection) == SQLITE_OK &&
                     sqlite3_exec(set->connection, schema, NULL, NULL, NULL) == SQLITE_OK;
    for (SetStatement i = 0; succeeded && i < STATEMENT_COUNT; i++)
        succeeded = sqlite3_prepare_v2(set->connection, statements[i], -1, &set->statements[i],
                                       NULL) == SQLITE_OK;
    if (succeeded)
        return set;
    fail_in_file(set, error);
    example_set_free(set);
    return NULL;
}

void example_set_free(ExampleSet *set) {
    if (!set)
        return;
    for (SetStatement i = 0; i < STATEMENT_COUNT; i++)
        sqlite3_finalize(set->statements[i]);
    sqlite3_close(set->connection);
    g_free(set);
}

void example_set_begin_run(ExampleSet *set) {
    set->run++;
}

// Runs a statement whose first two values are the document's digest and its text. Returns the
// digest.
static char *insert(ExampleSet *set, SetStatement which, const json_t *document, GError **error) {
    sqlite3_stmt *statement = set->statements[which];
    g_autofree char *body = json_to_text(document, JSON_ENCODE_ANY);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, body, -1);
    sqlite3_bind_text(statement, 1, digest, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, body, -1, SQLITE_STATIC);
    bool succeeded = sqlite3_step(statement) == SQLITE_DONE || fail_in_file(set, error);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return succeeded ? g_steal_pointer(&digest) : NULL;
}

bool example_set_add(ExampleSet *set, const json_t *prompt, const json_t *reply, bool is_right,
                     GError **error) {
    g_autofree char *prompt_digest = insert(set, ADD_PROMPT, prompt, error);
    if (!prompt_digest)
        return false;
    sqlite3_bind_text(set->statements[ADD_REPLY], 3, prompt_digest, -1, SQLITE_STATIC);
    sqlite3_bind_int(set->statements[ADD_REPLY], 4, is_right);
    sqlite3_bind_int64(set->statements[ADD_REPLY], 5, set->run);
    g_autofree char *reply_digest = insert(set, ADD_REPLY, reply, error);
    return reply_digest != NULL;
}

static json_t *column_document(sqlite3_stmt *statement, int column) {
    return json_loads((const char *)sqlite3_column_text(statement, column),
                      JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

bool example_set_next(ExampleSet *set, TrainingExample *example, GError **error) {
    sqlite3_stmt *statement = set->statements[READ_ALL];
    *example = (TrainingExample){0};
    int code = set->is_read ? SQLITE_DONE : sqlite3_step(statement);
    set->is_read = code != SQLITE_ROW;
    if (set->is_read)
        return code == SQLITE_DONE || fail_in_file(set, error);
    *example =
        (TrainingExample){column_document(statement, 0), column_document(statement, 1),
                          sqlite3_column_int(statement, 2), sqlite3_column_int64(statement, 3),
                          sqlite3_column_int64(statement, 4)};
    return true;
}

void training_example_clear(TrainingExample *example) {
    g_clear_pointer(&example->prompt, json_decref);
    g_clear_pointer(&example->reply, json_decref);
}
