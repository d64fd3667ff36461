// An answer has up to two witnesses, its check and its grade. It is right or wrong when one of them
// is sure of that and the other does not contradict it.
#include "solve/verified.h"

#include "base/text.h"
#include "rules/node.h"
#include "search/answers.h"

static bool is_whole_answer(const Thought *thought) {
    return thought->kind == KIND_ANSWER && thought->answer && !thought->scope;
}

static bool has_any_pass(const Search *search) {
    for (guint id = 0; id < search->graph->thoughts->len; id++) {
        const Check *check = answer_check(search, search->graph->thoughts->pdata[id]);
        if (check && check->outcome == CHECK_PASSED)
            return true;
    }
    return false;
}

// A failure proves nothing if the check ran out of time, if it may be crashing on every answer, or
// if it held a merged answer to parts that may be wrong themselves.
static GradeVerdict verdict_of_check(const Search *search, const Thought *answer, bool can_pass) {
    const Check *check = answer_check(search, answer);
    if (answer_status(search, answer) == RECKON_SOLVED)
        return GRADE_CORRECT;
    bool went_by_parts = search->task->rules->judges_merges && answer->hops > 1;
    return check && check->outcome == CHECK_FAILED && !check->timed_out &&
                   (can_pass || !check->may_have_crashed) && !went_by_parts
               ? GRADE_WRONG
               : GRADE_NONE;
}

// By id. Of equal answers only one is checked, and its verdict holds for the others.
static GradeVerdict *verdicts_of_checks(const Search *search) {
    const GPtrArray *thoughts = search->graph->thoughts;
    GradeVerdict *verdicts = g_new0(GradeVerdict, thoughts->len);
    g_autoptr(GHashTable) checked = g_hash_table_new(g_str_hash, g_str_equal);
    bool can_pass = has_any_pass(search);
    for (guint id = 0; id < thoughts->len; id++) {
        Thought *thought = thoughts->pdata[id];
        if (is_whole_answer(thought) &&
            (verdicts[id] = verdict_of_check(search, thought, can_pass)))
            g_hash_table_insert(checked, thought->answer, thought);
    }
    for (guint id = 0; id < thoughts->len; id++) {
        const Thought *thought = thoughts->pdata[id];
        const Thought *equal = is_whole_answer(thought) && !answer_check(search, thought)
                                   ? g_hash_table_lookup(checked, thought->answer)
                                   : NULL;
        if (equal && (thought->node == equal->node || json_equal(thought->node, equal->node)))
            verdicts[id] = verdicts[equal->id];
    }
    return verdicts;
}

static GradeVerdict joint_verdict(const Thought *answer, GradeVerdict check, GradeVerdict grade) {
    if (grade == GRADE_NONE || grade == check)
        return check;
    bool is_rejected = answer->status == THOUGHT_INVALID;
    return check != GRADE_NONE || (grade == GRADE_CORRECT && is_rejected) ? GRADE_NONE : grade;
}

static json_t *context_of(const Request *request) {
    if (request->chat)
        return json_pack("{so sO*}", "messages",
                         chat_turns(request->chat, (ToolSupport){.tools = true, .calls = true}),
                         "tools", request->chat->tools);
    if (request->messages->len == 1)
        return NULL;
    json_t *before = json_array();
    for (guint i = 0; i + 1 < request->messages->len; i++) {
        const Message *message = request_message(request, i);
        json_array_append_new(before, json_pack("{ssss}", "role", role_name(message->role),
                                                "content", message->text));
    }
    return json_pack("{so}", "before", before);
}

// Adds the request's context to `contexts`, and returns its key; JSON null if it has none.
static json_t *keep_context(const Request *request, json_t *contexts) {
    json_t *context = context_of(request);
    if (!context)
        return json_null();
    g_autofree char *text = json_to_text(context, 0);
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    json_object_set_new(contexts, key, context);
    return json_string(key);
}

static void set_by_id(json_t *object, guint id, json_t *value) {
    g_autofree char *key = text_from_number(id);
    json_object_set_new(object, key, value);
}

static json_t *contexts_by_exchange(const Search *search, GHashTable *wanted, json_t *contexts) {
    const GPtrArray *exchanges = search->graph->exchanges;
    g_autofree const Future **futures = g_new0(const Future *, exchanges->len);
    GHashTableIter each;
    g_hash_table_iter_init(&each, search->exchanges);
    for (void *future, *exchange; g_hash_table_iter_next(&each, &future, &exchange);)
        futures[((Exchange *)exchange)->id] = future;
    json_t *keys = json_object();
    for (guint id = 0; id < exchanges->len; id++)
        if (futures[id] && g_hash_table_contains(wanted, exchanges->pdata[id]))
            set_by_id(keys, id, keep_context(future_request(futures[id]), contexts));
    return keys;
}

static bool is_tree(const Graph *graph) {
    for (guint id = 1; id < graph->thoughts->len; id++) {
        const Thought *thought = graph->thoughts->pdata[id];
        if (thought->state ||
            (thought->made_by && text_has_word(TREE_PROMPT_NAMES, thought->made_by->name)))
            return true;
    }
    return false;
}

// This request is never sent, so it is masked here.
static json_t *question_of(Search *search, json_t *contexts) {
    const Thought *root = graph_root(search->graph);
    Bindings bindings = {.state = root->state ? root->state : root->text};
    g_autoptr(Request) request =
        search_request(search, search->problem, PROMPT_REASON, &bindings, 1);
    for (guint i = 0; i < request->messages->len; i++)
        secrets_mask_prompt(scheduler_secrets(search->calls),
                            &g_array_index(request->messages, Message, i).text);
    return json_pack("{ssso}", "prompt", request_prompt(request), "context",
                     keep_context(request, contexts));
}

static void append_id(json_t *verified, const char *list, guint id) {
    if (!json_object_get(verified, list))
        json_object_set_new(verified, list, json_array());
    json_array_append_new(json_object_get(verified, list), json_integer(id));
}

// What the rules know of the states that the search went on from, and of those with no move.
static void add_states(json_t *verified, const Search *search, const char *label) {
    const Rules *rules = search->task->rules;
    const GPtrArray *thoughts = search->graph->thoughts;
    g_autofree bool *is_expanded = g_new0(bool, thoughts->len);
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint id = 1; id < thoughts->len; id++) {
        const Thought *thought = thoughts->pdata[id];
        is_expanded[thought_parent(thought)->id] = true;
        if (rules->has_nodes)
            g_hash_table_add(tried,
                             g_strdup_printf("%u %s", thought_parent(thought)->id, thought->text));
    }
    for (guint id = 1; id < thoughts->len; id++) {
        const Thought *thought = thoughts->pdata[id];
        if (thought->kind != KIND_STEP || !thought->state)
            continue;
        if (rules->can_be_solved && is_expanded[id]) {
            bool is_dead =
                (label || rules->may_prove_right) && !rules->can_be_solved(thought->state, label);
            append_id(verified, is_dead ? "dead" : "open", id);
        }
        const json_t *moves = node_moves(thought->node);
        bool has_untried = false;
        for (size_t i = 0; is_expanded[id] && !has_untried && i < json_array_size(moves); i++) {
            g_autofree char *key =
                g_strdup_printf("%u %s", id, json_string_value(json_array_get(moves, i)));
            has_untried = !g_hash_table_contains(tried, key);
        }
        if (has_untried || (moves && !json_array_size(moves)))
            append_id(verified, has_untried ? "open" : "dead", id);
    }
}

json_t *verified_to_json(Search *search, const Outcome *outcome, const char *label,
                         json_t *entries) {
    json_t *verified = json_object();
    g_autofree GradeVerdict *checks = verdicts_of_checks(search);
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    g_autoptr(json_t) calls = json_object();
    bool has_illegal_step = false;
    for (guint id = 1; id < search->graph->thoughts->len; id++) {
        const Thought *thought = search->graph->thoughts->pdata[id];
        has_illegal_step |= thought->kind == KIND_STEP && thought->status == THOUGHT_INVALID;
        GradeVerdict verdict =
            joint_verdict(thought, checks[id], outcome->grades ? outcome->grades[id] : GRADE_NONE);
        if (!is_whole_answer(thought) || verdict == GRADE_NONE)
            continue;
        append_id(verified, verdict == GRADE_CORRECT ? "right" : "wrong", id);
        // What a program printed has no exchange, but the program has.
        const Thought *written = thought->made_by ? thought : thought_parent(thought);
        g_hash_table_add(wanted, (Exchange *)written->made_by);
        if (thought_tool_calls(thought))
            set_by_id(calls, id, json_deep_copy(thought_tool_calls(thought)));
    }
    bool has_tree = is_tree(search->graph);
    if (has_tree)
        add_states(verified, search, label);
    if (!g_hash_table_size(wanted) &&
        !(has_tree && (has_illegal_step || json_object_get(verified, "dead")))) {
        json_object_clear(verified);
        return verified;
    }
    g_autoptr(json_t) own = json_object();
    json_t *contexts = entries ? entries : own;
    json_object_set_new(verified, "contexts", contexts_by_exchange(search, wanted, contexts));
    if (has_tree)
        json_object_set_new(verified, "question", question_of(search, contexts));
    if (search->task->rules->has_nodes)
        json_object_set_new(verified, "answers_are_moves", json_true());
    if (json_object_size(calls))
        json_object_set(verified, "tool_calls", calls);
    if (json_object_size(own)) { // as text, since a graph's numbers are rounded
        g_autofree char *text = json_to_text(own, 0);
        json_object_set_new(verified, "own_contexts", json_string(text));
    }
    return verified;
}
