// Where the schema does not fit, the question's words rank the tables. The model then reads an
// outline of as many as fit, and names those that it needs. They are shown with the tables that
// join them, and with a few more that rank high, since a small model overlooks some. If even those
// do not fit, their samples go, and then the columns that no word points to.
#include "kinds/sql/view.h"

#include "base/error.h"
#include "base/text.h"
#include "kinds/sql/joined_tables.h"
#include "kinds/sql/joins.h"
#include "kinds/sql/relevance.h"
#include "kinds/sql/schema_text.h"
#include "kinds/sql/sql_problem.h"
#include "read/reply/cleanup.h"

#include <string.h>

enum {
    LARGEST_VIEW = 6000,   // in tokens; more only costs time and distracts
    SMALLEST_VIEW = 150,   // likewise
    SEARCHED_TABLES = 100, // whose values are read
    TOKENS_A_MESSAGE = 5,
};

static guint estimated_tokens(const char *text) {
    return tokens_estimate(text, strlen(text));
}

static Request *request_showing(const Problem *problem, const char *view, PromptId prompt,
                                const Bindings *bindings) {
    Problem viewed = *problem;
    g_autoptr(json_t) shown = viewed.shown = json_copy(problem->fields);
    json_object_set_new(shown, "database", json_string(view));
    g_autofree char *text = fields_to_text(problem->task, shown, "database");
    viewed.text = json_object_size(shown) == 1 ? (char *)view : text;
    return prompt_request(&viewed, prompt, bindings);
}

Request *sql_view_request(Search *search, const Problem *problem, PromptId prompt,
                          const Bindings *bindings) {
    const SqlProblem *state = sql_problem_of(problem);
    return request_showing(problem, state->view ? state->view : state->overview, prompt, bindings);
}

// The room for the view.

typedef struct {
    const char *overview;
    const Request *request; // with no database in it
    guint reply, thinking;  // tokens
} RoomQuestion;

// In the tokens of the rule of thumb, which the model's own count of the overview corrects.
static guint room_in(const Capacity *capacity, const RoomQuestion *question) {
    const double margin = 0.92;
    if (!capacity->context)
        return LARGEST_VIEW;
    double left = (double)capacity->context - capacity->framing -
                  MIN(question->reply, capacity->context / 4) -
                  MIN(question->thinking, capacity->context / 4);
    for (guint i = 0; i < question->request->messages->len; i++) {
        const char *text = request_message(question->request, i)->text;
        left -= TOKENS_A_MESSAGE + tokens_count(&capacity->tokenizer, text, strlen(text));
    }
    gsize length = strlen(question->overview);
    double scale = (double)tokens_estimate(question->overview, length) /
                   MAX(tokens_count(&capacity->tokenizer, question->overview, length), 1);
    return (guint)CLAMP(left * scale * margin, SMALLEST_VIEW, LARGEST_VIEW);
}

static json_t *measure_room(const Capacity *capacity, const void *question) {
    return json_pack("{si}", "room", room_in(capacity, question));
}

// With `context` 0 it goes by the generator's. That is journalled, so that a replay needs no model.
static guint find_room(Search *search, guint context) {
    const char *overview = sql_problem_of(search->problem)->overview;
    g_autoptr(Request) request =
        request_showing(search->problem, "", PROMPT_REASON, &(Bindings){0});
    RoomQuestion question = {overview, request,
                             search->sampling.max_tokens ? search->sampling.max_tokens
                                                         : request->max_tokens,
                             scheduler_thinking_room(search->calls, request)};
    if (context)
        return room_in(&(Capacity){context}, &question);
    g_autofree char *digest = request_digest(request, overview);
    g_autoptr(json_t) key =
        json_pack("[ssii]", "sql room", digest, question.reply, question.thinking);
    g_autoptr(GError) error = NULL;
    const json_t *found = scheduler_measure(search->calls, key, measure_room, &question, &error);
    search_note_error(search, error);
    return found ? (guint)json_count_at(found, "room") : LARGEST_VIEW;
}

// Writing the view.

// They come last, so that questions about one database share the start of their prompts.
static void append_values(GString *text, const Problem *problem, const GPtrArray *tables) {
    const GArray *values = sql_problem_of(problem)->values;
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < values->len; i++) {
        const StoredValue *value = &g_array_index(values, StoredValue, i);
        if (g_ptr_array_find((GPtrArray *)tables, value->column->table, NULL))
            g_string_append_printf(lines, "-- %s.%s = %s\n", value->column->table->spelt,
                                   value->column->spelt, value->literal);
    }
    g_autofree char *heading = prompt_text(problem, task_prompt(problem->task, "stored_values"));
    if (lines->len)
        g_string_append_printf(text, "%s\n%s", g_strchomp(heading), lines->str);
}

// With `most_columns` 0, the tables are whole and have their samples.
static char *write_view(const Problem *problem, const GPtrArray *tables, guint most_columns) {
    const SqlProblem *state = sql_problem_of(problem);
    g_autofree char *heading = sql_problem_heading(problem);
    g_autofree char *question = sql_problem_question(problem);
    GString *text = g_string_new(heading);
    if (!most_columns)
        sql_problem_append_tables(text, state, tables);
    for (guint i = 0; most_columns && i < tables->len; i++) {
        const SqlTable *table = tables->pdata[i];
        g_autoptr(GPtrArray) columns = rank_columns(table, question, state->values);
        g_ptr_array_set_size(columns, (int)MIN(columns->len, most_columns));
        schema_append_table(text, state->schema, table, columns,
                            columns->len < table->columns->len);
    }
    append_values(text, problem, tables);
    return g_strchomp(g_string_free(text, FALSE));
}

// Makes it the view if it fits.
static bool try_view(const Problem *problem, const GPtrArray *tables, guint most_columns,
                     guint room) {
    SqlProblem *state = sql_problem_of(problem);
    g_autofree char *view = write_view(problem, tables, most_columns);
    if (estimated_tokens(view) > room)
        return false;
    g_free(state->view);
    state->view = g_steal_pointer(&view);
    g_clear_pointer(&state->shown, g_ptr_array_unref);
    state->shown = g_ptr_array_new();
    g_ptr_array_extend(state->shown, (GPtrArray *)tables, NULL, NULL);
    return true;
}

// The first `needed` tables go last.
static void fit_view(const Problem *problem, GPtrArray *tables, guint needed, guint room) {
    enum { FEWEST_COLUMNS = 3, MOST_COLUMNS = 256 };
    for (; tables->len > needed; g_ptr_array_set_size(tables, (int)tables->len - 1))
        if (try_view(problem, tables, 0, room))
            return;
    if (try_view(problem, tables, 0, room))
        return;
    for (guint columns = MOST_COLUMNS; columns > FEWEST_COLUMNS; columns = columns * 3 / 4)
        if (try_view(problem, tables, columns, room))
            return;
    while (!try_view(problem, tables, FEWEST_COLUMNS, tables->len > 1 ? room : G_MAXUINT))
        g_ptr_array_set_size(tables, (int)tables->len - 1);
}

// Choosing the tables.

static int compare_places(const void *first, const void *second) {
    return (int)(*(SqlTable *const *)first)->index - (int)(*(SqlTable *const *)second)->index;
}

// The best tables with their columns, and the next by their names alone. They stand in the schema's
// order, so that the text is the same for every question where all of them fit.
static char *write_outline(const GPtrArray *ranked, guint room) {
    enum { OUTLINED_COLUMNS = 20 };
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    g_autoptr(GHashTable) with_columns = g_hash_table_new(NULL, NULL);
    guint used = 0;
    for (int pass = 0; pass < 2; pass++) { // names, in up to half of the room; then their columns
        for (guint i = 0; i < (pass ? listed->len : ranked->len); i++) {
            g_autoptr(GString) name = g_string_new(NULL);
            g_autoptr(GString) whole = g_string_new(NULL);
            schema_append_outline(name, ranked->pdata[i], 0);
            schema_append_outline(whole, ranked->pdata[i], OUTLINED_COLUMNS);
            guint cost = estimated_tokens(name->str);
            cost = pass ? MAX(estimated_tokens(whole->str), cost) - cost : cost;
            if (i && used + cost > (pass ? room : room / 2))
                break;
            used += cost;
            if (pass)
                g_hash_table_add(with_columns, ranked->pdata[i]);
            else
                g_ptr_array_add(listed, ranked->pdata[i]);
        }
    }
    g_ptr_array_sort(listed, compare_places);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < listed->len; i++)
        schema_append_outline(
            text, listed->pdata[i],
            g_hash_table_contains(with_columns, listed->pdata[i]) ? OUTLINED_COLUMNS : 0);
    return g_strchomp(g_string_free(text, FALSE));
}

static bool is_name_byte(char byte) {
    return g_ascii_isalnum(byte) || byte == '_' || (byte & 0x80);
}

// Where the name first stands as a whole, and as no column in a table's parentheses; or NULL.
static const char *find_name(const char *reply, const char *name) {
    size_t length = strlen(name);
    int depth = 0;
    for (const char *at = reply; *at; at++) {
        depth = *at == '\n' ? 0 : MAX(depth + (*at == '(') - (*at == ')'), 0);
        if (!depth && g_ascii_strncasecmp(at, name, length) == 0 && !is_name_byte(at[length]) &&
            (at == reply || !is_name_byte(at[-1])))
            return at;
    }
    return NULL;
}

// Those that the model names, in their rank. None if the call fails.
static GPtrArray *ask_for_tables(Search *search, const GPtrArray *ranked, guint room) {
    enum { MOST_NAMED = 8 };
    const Problem *problem = search->problem;
    g_autoptr(GString) outline = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    append_values(values, problem, ranked);
    g_autofree char *tables =
        write_outline(ranked, room - MIN(estimated_tokens(values->str), room / 2));
    g_string_printf(outline, "%s\n%s", tables, values->str);
    g_autofree char *question = sql_problem_question(problem);
    PromptId prompt = task_prompt(search->task, "choose_tables");
    Request *request =
        search_request(search, problem, prompt,
                       &(Bindings){.thoughts = g_strchomp(outline->str), .part = question}, 1);
    request->max_tokens = search->task->prompts.all[prompt].max_tokens;
    search_make_greedy(search, request);
    g_autoptr(Ask) ask = search_ask(search, ROLE_GENERATOR, prompt, request, "");
    g_autoptr(GError) earlier = g_steal_pointer(&search->failure);
    const Reply *reply = search_wait(search, ask);
    g_clear_error(&search->failure); // the words alone will do
    search->failure = g_steal_pointer(&earlier);
    GPtrArray *named = g_ptr_array_new();
    if (!reply->count || !reply->samples[0].text)
        return named;
    search_exchange(search, ask);
    g_autofree char *spoken = strip_reasoning(reply->samples[0].text);
    for (guint i = 0; i < ranked->len && named->len < MOST_NAMED; i++)
        if (find_name(spoken, ((SqlTable *)ranked->pdata[i])->name))
            g_ptr_array_add(named, ranked->pdata[i]);
    return named;
}

static bool sample_tables(Search *search, const GPtrArray *tables, bool finds_values) {
    SqlProblem *state = sql_problem_of(search->problem);
    QueryLimits limits = sql_problem_limits(search->problem, search->calls);
    g_autoptr(GError) error = NULL;
    g_autoptr(SqlConnection) connection =
        sql_database_connect(state->database, &limits, false, &error);
    for (guint i = 0; connection && i < tables->len; i++)
        table_sample(tables->pdata[i], connection);
    g_autofree char *question = sql_problem_question(search->problem);
    if (connection && finds_values)
        state->values = stored_values_find(tables, question, connection);
    search_note_error(search, connection ? connection->failure : error);
    return !search->stop;
}

static void choose_tables(Search *search, guint room) {
    enum { MOST_BY_WORDS = 3, MOST_UNASKED = 6 };
    SqlProblem *state = sql_problem_of(search->problem);
    g_autofree char *question = sql_problem_question(search->problem);
    guint matched = 0;
    g_autoptr(GPtrArray) ranked = rank_tables(state->tables, question, state->values, &matched);
    g_autoptr(GPtrArray) named =
        ranked->len > 1 ? ask_for_tables(search, ranked, room) : g_ptr_array_new();
    g_autoptr(GPtrArray) joins = joins_among(state->schema, state->tables);
    g_autoptr(GPtrArray) tables = g_ptr_array_new();
    guint by_words = named->len ? MIN(matched, MOST_BY_WORDS)
                                : MIN(matched ? matched : ranked->len, MOST_UNASKED);
    if (!named->len)
        g_ptr_array_add(named, ranked->pdata[0]);
    JoinedTables chosen = {joins, ranked, tables};
    joined_tables_add_needed(&chosen, named);
    guint needed = tables->len;
    for (guint i = 0; i < by_words; i++)
        joined_tables_add_spare(&chosen, ranked->pdata[i]);
    if (!search->stop && sample_tables(search, tables, false))
        fit_view(search->problem, tables, needed, room);
}

static bool find_values(Search *search) {
    const SqlProblem *state = sql_problem_of(search->problem);
    g_autofree char *question = sql_problem_question(search->problem);
    guint matched = 0;
    g_autoptr(GPtrArray) ranked = rank_tables(state->tables, question, NULL, &matched);
    g_ptr_array_set_size(ranked, (int)MIN(ranked->len, SEARCHED_TABLES));
    return sample_tables(search, ranked, true);
}

// A larger model, to which a search escalates, gets a view of its own.
bool sql_view_begin(Search *search) {
    SqlProblem *state = sql_problem_of(search->problem);
    if (state->view && state->view_context == search->spec.context)
        return true;
    if (!state->values && !find_values(search))
        return false;
    state->view_context = search->spec.context;
    guint room = find_room(search, 0);
    if (!search->stop && (state->is_large || !try_view(search->problem, state->tables, 0, room)))
        choose_tables(search, room);
    return !search->stop;
}

bool sql_view_narrow(Search *search) {
    const SqlProblem *state = sql_problem_of(search->problem);
    const Overflow *said = scheduler_last_overflow(search->calls);
    guint refused = state->view ? estimated_tokens(state->view) : 0;
    if (refused <= SMALLEST_VIEW)
        return false;
    guint room = said && said->context ? MIN(find_room(search, said->context), refused * 2 / 3)
                                       : refused / 3;
    choose_tables(search, MAX(room, SMALLEST_VIEW));
    return !search->stop;
}

void sql_view_estimate(CostEstimate *estimate) {
    const SqlProblem *state = sql_problem_of(estimate->problem);
    g_autoptr(Request) request =
        request_showing(estimate->problem, "", PROMPT_REASON, &(Bindings){0});
    RoomQuestion question = {state->overview, request, request->max_tokens};
    enum { SMALLEST_CONTEXT = 2048 };
    guint context = estimate->spec->context ? estimate->spec->context : SMALLEST_CONTEXT;
    if (state->tables->len < 2 ||
        (!state->is_large &&
         estimated_tokens(state->overview) < room_in(&(Capacity){context}, &question) * 2 / 3))
        return;
    estimate_say(estimate, "before that, if the schema does not fit, ask which tables are needed");
    estimate_count(estimate, 1, 1);
}
