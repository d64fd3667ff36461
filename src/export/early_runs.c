// These releases noted a check's time-out or crash only in words. Their words can no longer change,
// so here they are read.
#include "export/early_runs.h"

#include "base/text.h"
#include "model/chat/chat_body.h"
#include "render/stored_graph.h"

#include <string.h>

static bool has_warning(const json_t *document, const char *start) {
    const json_t *warnings = json_object_get(document, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const char *warning = json_string_value(json_array_get(warnings, i));
        if (warning && g_str_has_prefix(warning, start))
            return true;
    }
    return false;
}

// With no label, an evaluation took any pass for correct, even that of a check which only scores.
static Truth truth_of_result(const json_t *document) {
    const json_t *correct = json_object_get(json_object_get(document, "grade"), "correct");
    if (g_str_equal(stored_text(document, "status"), "solved"))
        return json_is_false(correct) ? TRUTH_UNKNOWN : TRUTH_RIGHT;
    if (json_is_true(correct))
        return json_is_number(json_object_get(document, "score")) ? TRUTH_UNKNOWN : TRUTH_RIGHT;
    return json_is_false(correct) ? TRUTH_WRONG : TRUTH_UNKNOWN;
}

void early_run_infer(const json_t *document, CheckedThought *thoughts, guint count) {
    gint64 result = json_count_at(document, "answer_thought");
    const char *answer = result < count ? thoughts[result].answer : NULL;
    Truth of_result = truth_of_result(document);
    bool may_have_crashed = has_warning(document, "the check wrote to standard error") ||
                            has_warning(document, "the grade command wrote to standard error");
    bool are_all_wrong = json_is_false(json_object_get(document, "any_correct")) &&
                         !has_warning(document, "a candidate is ungraded");
    const json_t *calls = json_object_get(json_object_get(document, "message"), "tool_calls");
    g_autoptr(GHashTable) failed = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) doubted = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint id = 1; id < count; id++) {
        const json_t *stored = json_array_get(json_object_get(document, "graph"), id);
        bool is_merge = json_array_size(json_object_get(stored, "parents")) > 1;
        if (thoughts[id].answer && strstr(stored_text(stored, "reason"), " timed out after "))
            g_hash_table_add(doubted, (char *)thoughts[id].answer);
        else if (thoughts[id].answer && thoughts[id].is_rejected && !is_merge)
            g_hash_table_add(failed, (char *)thoughts[id].answer);
    }
    for (guint id = 1; id < count; id++) {
        CheckedThought *thought = &thoughts[id];
        thought->is_open = thought->has_state; // its moves were not kept
        if (!thought->answer || g_hash_table_contains(doubted, thought->answer))
            continue;
        bool is_result = g_strcmp0(thought->answer, answer) == 0;
        bool has_failed = g_hash_table_contains(failed, thought->answer);
        // Only the result's tool calls were kept as they were made.
        bool calls_tools = json_object_get(document, "message") && thought->reply &&
                           g_str_has_suffix(thought->text, thought->answer) &&
                           g_str_has_prefix(thought->answer, "[{\"name\":");
        thought->calls = is_result ? calls : NULL;
        if (calls_tools && !thought->calls)
            continue;
        if (is_result && of_result == TRUTH_RIGHT)
            thought->truth = has_failed ? TRUTH_UNKNOWN : TRUTH_RIGHT;
        else if (is_result && of_result == TRUTH_UNKNOWN && !has_failed)
            continue;
        else if (!may_have_crashed && (is_result || has_failed || are_all_wrong))
            thought->truth = TRUTH_WRONG;
    }
}

json_t *early_run_chat(const json_t *document, const json_t *exchange) {
    if (!json_object_get(document, "message") ||
        (exchange && !text_has_word("answer reason", stored_text(exchange, "name"))))
        return NULL;
    static const char *const names[] = {"messages", "tools", "response_format"};
    g_autoptr(json_t) members = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *text = stored_text(json_object_get(document, "fields"), names[i]);
        json_object_set_new(members, names[i], json_loads(text, 0, NULL));
    }
    g_autoptr(ChatBody) body = chat_body_new(members, NULL);
    return body ? json_pack("{so sO*}", "messages",
                            chat_turns(body, (ToolSupport){.tools = true, .calls = true}), "tools",
                            body->tools)
                : NULL;
}
