// Chunks are ranked by BM25 over their text, their headings and their file's name. The name weighs
// so much that it saturates: a word of it lifts all of that file's chunks alike, and the question's
// other words choose among them. Two words that follow each other as in the question add a little,
// and so do the scores of a chunk's neighbours, since it is read with them.
#include "index/chunk_index.h"

#include "base/error.h"
#include "index/index_files.h"
#include "read/findings/words.h"

#include <math.h>
#include <sqlite3.h>
#include <string.h>

enum { MOST_QUERY_WORDS = 200 };
static const double PAIR_WEIGHT = 0.3, NEIGHBOUR_WEIGHT = 0.4;
static const double EDGE_SHARE = 0.8; // of a chunk's own score, for a neighbour that it lacks

static const char schema[] =
    "CREATE VIRTUAL TABLE words USING fts5(file_name, headings, body, content = '',"
    " tokenize = \"porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'\");"
    "CREATE TABLE chunks (start INTEGER NOT NULL, end INTEGER NOT NULL, file INTEGER NOT NULL);"
    "BEGIN";

struct ChunkIndex {
    sqlite3 *connection; // to a database in memory
    GArray *chunks;
    sqlite3_stmt *add_words, *add_chunk; // NULL in one that was loaded
};

typedef sqlite3_stmt IndexQuery;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IndexQuery, sqlite3_finalize)

static bool check_code(const ChunkIndex *index, int code, GError **error) {
    return code == SQLITE_OK || code == SQLITE_DONE ||
           fail(error, ERROR_STORE,
                "cannot search the text: SQLite says \"%s\"; top=all needs no search",
                sqlite3_errmsg(index->connection));
}

static bool prepare(const ChunkIndex *index, const char *sql, sqlite3_stmt **statement,
                    GError **error) {
    return check_code(index, sqlite3_prepare_v2(index->connection, sql, -1, statement, NULL),
                      error);
}

static ChunkIndex *open_empty(GError **error) {
    g_autoptr(ChunkIndex) index = g_new0(ChunkIndex, 1);
    index->chunks = g_array_new(FALSE, FALSE, sizeof(Chunk));
    int code = sqlite3_open(":memory:", &index->connection);
    return check_code(index, code, error) ? g_steal_pointer(&index) : NULL;
}

ChunkIndex *chunk_index_new(GError **error) {
    g_autoptr(ChunkIndex) index = open_empty(error);
    bool is_ready =
        index &&
        check_code(index, sqlite3_exec(index->connection, schema, NULL, NULL, NULL), error) &&
        prepare(index, "INSERT INTO words (rowid, file_name, headings, body) VALUES (?, ?, ?, ?)",
                &index->add_words, error) &&
        prepare(index, "INSERT INTO chunks VALUES (?, ?, ?)", &index->add_chunk, error);
    return is_ready ? g_steal_pointer(&index) : NULL;
}

static bool insert(const ChunkIndex *index, sqlite3_stmt *statement, GError **error) {
    sqlite3_step(statement);
    return check_code(index, sqlite3_reset(statement), error);
}

bool chunk_index_add(ChunkIndex *index, Chunk chunk, const char *file_name, const char *headings,
                     const char *text, GError **error) {
    char *columns[] = {words_spell_out(file_name, strlen(file_name)),
                       words_spell_out(headings, strlen(headings)),
                       words_spell_out(text + chunk.range.from, chunk.range.to - chunk.range.from)};
    gsize place[] = {chunk.range.from, chunk.range.to, chunk.file};
    sqlite3_bind_int64(index->add_words, 1, index->chunks->len);
    for (int i = 0; i < (int)G_N_ELEMENTS(columns); i++)
        sqlite3_bind_text(index->add_words, i + 2, columns[i], -1, g_free);
    for (int i = 0; i < (int)G_N_ELEMENTS(place); i++)
        sqlite3_bind_int64(index->add_chunk, i + 1, (sqlite3_int64)place[i]);
    g_array_append_val(index->chunks, chunk);
    return insert(index, index->add_words, error) && insert(index, index->add_chunk, error);
}

bool chunk_index_finish(ChunkIndex *index, GError **error) {
    return check_code(index, sqlite3_exec(index->connection, "COMMIT", NULL, NULL, NULL), error);
}

void chunk_index_free(ChunkIndex *index) {
    sqlite3_finalize(index->add_words);
    sqlite3_finalize(index->add_chunk);
    sqlite3_close(index->connection);
    g_array_unref(index->chunks);
    g_free(index);
}

static bool read_chunks(ChunkIndex *index) {
    g_autoptr(IndexQuery) query = NULL;
    if (!prepare(index, "SELECT start, end, file FROM chunks ORDER BY rowid", &query, NULL))
        return false;
    while (sqlite3_step(query) == SQLITE_ROW) {
        Chunk chunk = {
            {(gsize)sqlite3_column_int64(query, 0), (gsize)sqlite3_column_int64(query, 1)},
            (gsize)sqlite3_column_int64(query, 2)};
        g_array_append_val(index->chunks, chunk);
    }
    return sqlite3_reset(query) == SQLITE_OK;
}

ChunkIndex *chunk_index_load(const char *store_path, const char *digest) {
    g_autoptr(GBytes) saved = index_file_load(store_path, digest);
    g_autoptr(ChunkIndex) index = saved ? open_empty(NULL) : NULL;
    sqlite3_int64 size = saved ? (sqlite3_int64)g_bytes_get_size(saved) : 0;
    unsigned char *pages = index ? sqlite3_malloc64((sqlite3_uint64)size) : NULL;
    if (!pages)
        return NULL;
    memcpy(pages, g_bytes_get_data(saved, NULL), (size_t)size);
    int code = sqlite3_deserialize(index->connection, "main", pages, size, size,
                                   SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_READONLY);
    return code == SQLITE_OK && read_chunks(index) ? g_steal_pointer(&index) : NULL;
}

void chunk_index_save(const ChunkIndex *index, const char *store_path, const char *digest) {
    sqlite3_int64 size = 0;
    unsigned char *pages = sqlite3_serialize(index->connection, "main", &size, 0);
    if (pages)
        index_file_save(store_path, digest, pages, (gsize)size);
    sqlite3_free(pages);
}

const GArray *chunk_index_chunks(const ChunkIndex *index) {
    return index->chunks;
}

typedef struct {
    guint chunk;
    double score;
} ChunkScore;

// FTS5 gives no weight to a phrase that half of the chunks have, such as the name of one of two
// files. This factor replaces its inverse document frequency with one that stays above zero.
static double frequency_correction(guint matches, guint chunks) {
    double odds = (chunks - matches + 0.5) / (matches + 0.5);
    return log(1 + odds) / (odds > 1 ? log(odds) : 1e-6);
}

// `words` hold only letters, digits, marks and spaces, so they need no escaping.
static bool add_scores(ChunkIndex *index, const char *words, double weight, double *scores,
                       GError **error) {
    g_autoptr(IndexQuery) query = NULL;
    if (!prepare(index, "SELECT rowid, -bm25(words, 10, 2, 1) FROM words WHERE words MATCH ?",
                 &query, error))
        return false;
    sqlite3_bind_text(query, 1, g_strdup_printf("\"%s\"", words), -1, g_free);
    g_autoptr(GArray) matches = g_array_new(FALSE, FALSE, sizeof(ChunkScore));
    while (sqlite3_step(query) == SQLITE_ROW) {
        ChunkScore match = {(guint)sqlite3_column_int(query, 0), sqlite3_column_double(query, 1)};
        if (match.chunk < index->chunks->len)
            g_array_append_val(matches, match);
    }
    weight *= frequency_correction(matches->len, index->chunks->len);
    for (guint i = 0; i < matches->len; i++) {
        ChunkScore match = g_array_index(matches, ChunkScore, i);
        scores[match.chunk] += weight * match.score;
    }
    return check_code(index, sqlite3_reset(query), error);
}

static bool score_chunks(ChunkIndex *index, const char *query, double *scores, GError **error) {
    g_auto(GStrv) content = words_with_content(query);
    g_auto(GStrv) words = words_list(query);
    for (guint i = 0; content[i] && i < MOST_QUERY_WORDS; i++)
        if (!add_scores(index, content[i], 1, scores, error))
            return false;
    for (guint i = 0; words[i] && words[i + 1] && i < MOST_QUERY_WORDS; i++) {
        g_autofree char *pair = g_strjoin(" ", words[i], words[i + 1], NULL);
        g_autofree char *compound = g_strconcat(words[i], words[i + 1], NULL); // "lockfile"
        int common = word_is_stop_word(words[i]) + word_is_stop_word(words[i + 1]);
        if ((common < 2 && !add_scores(index, pair, PAIR_WEIGHT, scores, error)) ||
            (common == 0 && !add_scores(index, compound, 1, scores, error)))
            return false;
    }
    return true;
}

static double neighbours_score(const GArray *all, const double *scores, guint own) {
    const Chunk *chunks = (Chunk *)all->data;
    bool has_before = own > 0 && chunks[own - 1].file == chunks[own].file;
    bool has_after = own + 1 < all->len && chunks[own + 1].file == chunks[own].file;
    return (has_before ? scores[own - 1] : EDGE_SHARE * scores[own]) +
           (has_after ? scores[own + 1] : EDGE_SHARE * scores[own]);
}

static int best_first(const void *a, const void *b) {
    const ChunkScore *first = a;
    const ChunkScore *second = b;
    return first->score == second->score
               ? (int)first->chunk - (int)second->chunk
               : (first->score < second->score) - (first->score > second->score);
}

GArray *chunk_index_rank(ChunkIndex *index, const char *query, GError **error) {
    g_autofree double *scores = g_new0(double, index->chunks->len + 1);
    if (!score_chunks(index, query, scores, error))
        return NULL;
    g_autoptr(GArray) matches = g_array_new(FALSE, FALSE, sizeof(ChunkScore));
    for (guint i = 0; i < index->chunks->len; i++) {
        double score = scores[i] + NEIGHBOUR_WEIGHT * neighbours_score(index->chunks, scores, i);
        if (scores[i] > 0)
            g_array_append_val(matches, ((ChunkScore){i, score}));
    }
    g_array_sort(matches, best_first);
    GArray *ranking = g_array_sized_new(FALSE, FALSE, sizeof(guint), matches->len);
    for (guint i = 0; i < matches->len; i++)
        g_array_append_val(ranking, g_array_index(matches, ChunkScore, i).chunk);
    return ranking;
}

bool chunk_index_mentions(ChunkIndex *index, const char *words, bool together) {
    g_auto(GStrv) content = words_with_content(words);
    g_auto(GStrv) all = words_list(words);
    g_autofree char *phrases = g_strjoinv(together ? "\" \"" : "\" OR \"", content);
    g_autoptr(IndexQuery) query = NULL;
    if (!*content || !prepare(index, "SELECT 1 FROM words WHERE words MATCH ?", &query, NULL))
        return true;
    char **first = all;
    while (word_is_stop_word(*first))
        first++;
    // One word cannot be close to others, so the common words after it must follow it.
    g_autofree char *whole = g_strjoinv(" ", first);
    char *match = together && content[1]
                      ? g_strdup_printf("NEAR(\"%s\", %u)", phrases, g_strv_length(all))
                      : g_strdup_printf("\"%s\"", together ? whole : phrases);
    sqlite3_bind_text(query, 1, match, -1, g_free);
    return sqlite3_step(query) != SQLITE_DONE;
}
