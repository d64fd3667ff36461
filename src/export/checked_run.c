#include "export/checked_run.h"

#include "base/text.h"
#include "export/early_runs.h"
#include "render/stored_graph.h"
#include "solve/verified.h"

static const json_t *get_by_id(const json_t *object, gint64 id) {
    g_autofree char *key = text_from_number((double)id);
    return json_object_get(object, key);
}

// An id that is not that of an earlier thought comes from a damaged store.
static guint earlier_id(const json_t *value, guint id) {
    json_int_t other = json_integer_value(value);
    return other > 0 && other < id ? (guint)other : 0;
}

// A tree may end in a reply to `conclude`, which other strategies ask too. Under rules, an answer
// that the model merely states need not follow from the steps above it. Nor is the end of a trace a
// path by itself.
static bool is_on_tree(const CheckedRun *run, const CheckedThought *thought) {
    const CheckedThought *parent = &run->thoughts[thought->parent];
    const char *name = stored_text(thought->exchange, "name");
    if (thought->parent && !(parent->is_on_tree && parent->is_step))
        return false;
    if (!thought->exchange)
        return thought->has_state || thought->is_rejected;
    bool is_stated_answer = !thought->is_step && !thought->has_state;
    if (is_stated_answer &&
        (run->thoughts[0].has_state || (!thought->parent && g_str_equal(name, "aot"))))
        return false;
    return text_has_word(TREE_PROMPT_NAMES, name) ||
           (thought->parent && g_str_equal(name, "conclude"));
}

static void read_thought(CheckedRun *run, guint id, const json_t *stored) {
    const json_t *made_by = json_object_get(stored, "made_by");
    const json_t *exchange = json_is_integer(made_by)
                                 ? json_array_get(json_object_get(run->document, "exchanges"),
                                                  (size_t)json_integer_value(made_by))
                                 : NULL;
    const json_t *reply = json_array_get(json_object_get(exchange, "replies"),
                                         (size_t)json_count_at(stored, "sample"));
    bool is_whole = !json_text_at(stored, "scope");
    bool is_answer = g_str_equal(stored_text(stored, "kind"), thought_kind_name(KIND_ANSWER));
    CheckedThought *thought = &run->thoughts[id];
    *thought = (CheckedThought){
        .parent = earlier_id(json_array_get(json_object_get(stored, "parents"), 0), id),
        .twin = earlier_id(json_object_get(stored, "merged_into"), id),
        .text = stored_text(stored, "text"),
        .answer = is_whole && is_answer ? json_text_at(stored, "answer") : NULL,
        .exchange = exchange,
        .reply = json_string_value(reply),
        .calls = get_by_id(json_object_get(run->verified, "tool_calls"), id),
        .is_step = g_str_equal(stored_text(stored, "kind"), thought_kind_name(KIND_STEP)),
        .has_state = json_text_at(stored, "state") != NULL,
        .is_rejected =
            g_str_equal(stored_text(stored, "status"), thought_status_name(THOUGHT_INVALID))};
    thought->depth = id ? run->thoughts[thought->parent].depth + 1 : 0;
    thought->is_on_tree = id && is_whole && is_on_tree(run, thought);
}

// The thought at that place in a list of ids, or NULL past its end.
static CheckedThought *listed(const CheckedRun *run, const char *list, size_t index) {
    guint id = earlier_id(json_array_get(json_object_get(run->verified, list), index), run->count);
    return id ? &run->thoughts[id] : NULL;
}

static void read_verified(CheckedRun *run) {
    CheckedThought *thought;
    for (size_t i = 0; (thought = listed(run, "right", i)); i++)
        thought->truth = thought->answer ? TRUTH_RIGHT : TRUTH_UNKNOWN;
    for (size_t i = 0; (thought = listed(run, "wrong", i)); i++)
        thought->truth = thought->answer ? TRUTH_WRONG : TRUTH_UNKNOWN;
    for (size_t i = 0; (thought = listed(run, "dead", i)); i++)
        thought->is_dead = true;
    for (size_t i = 0; (thought = listed(run, "open", i)); i++)
        thought->is_open = true;
    run->own_contexts =
        json_loads(stored_text(run->verified, "own_contexts"), JSON_ALLOW_NUL, NULL);
    run->answers_are_moves = json_is_true(json_object_get(run->verified, "answers_are_moves"));
}

CheckedRun *checked_run_new(Store *store, json_t *document) {
    const json_t *graph = json_object_get(document, "graph");
    guint count = (guint)json_array_size(graph);
    CheckedRun *run = g_new(CheckedRun, 1);
    *run = (CheckedRun){store, document, json_object_get(document, VERIFIED_MEMBER),
                        .thoughts = g_new0(CheckedThought, count), .count = count};
    for (guint id = 0; id < count; id++)
        read_thought(run, id, json_array_get(graph, id));
    if (run->verified)
        read_verified(run);
    else
        early_run_infer(document, run->thoughts, count);
    return run;
}

void checked_run_free(CheckedRun *run) {
    json_decref(run->document);
    json_decref(run->own_contexts);
    g_free(run->thoughts);
    g_free(run);
}

static json_t *after_messages(const json_t *before, const char *prompt) {
    json_t *messages = before ? json_copy((json_t *)before) : json_array();
    json_array_append_new(messages, json_pack("{ssss}", "role", "user", "content", prompt));
    return json_pack("{so}", "messages", messages);
}

// `key` is a context's, JSON null for a prompt that stood alone, or NULL if that is not known.
static json_t *in_context(const CheckedRun *run, const json_t *key, const char *prompt,
                          GError **error) {
    const char *name = json_string_value(key);
    if (!name)
        return key ? after_messages(NULL, prompt) : json_null();
    json_t *context = json_object_get(run->own_contexts, name);
    g_autoptr(json_t) entries = context ? NULL : store_get(run->store, name, error);
    if (!context && !entries)
        return NULL;
    context = context ? context : json_object_get(entries, STORE_SHARED_POSITION);
    if (json_is_array(json_object_get(context, "messages")))
        return json_incref(context);
    const json_t *before = json_object_get(context, "before");
    return json_is_array(before) ? after_messages(before, prompt) : json_null();
}

json_t *checked_run_prompt(const CheckedRun *run, const json_t *exchange, GError **error) {
    if (!run->verified) {
        json_t *chat = early_run_chat(run->document, exchange);
        return chat ? chat
                    : after_messages(NULL, exchange ? stored_text(exchange, "prompt")
                                                    : run->thoughts[0].text);
    }
    const json_t *asked = exchange ? exchange : json_object_get(run->verified, "question");
    const json_t *key = exchange ? get_by_id(json_object_get(run->verified, "contexts"),
                                             json_count_at(exchange, "id"))
                                 : json_object_get(asked, "context");
    return in_context(run, key, stored_text(asked, "prompt"), error);
}
