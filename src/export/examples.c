#include "export/examples.h"

#include "base/text.h"
#include "model/chat/chat_body.h"
#include "render/stored_graph.h"

#include <string.h>

// The thoughts from the input, which is left out, down to this one.
static GPtrArray *path_to(const CheckedRun *run, const CheckedThought *thought) {
    GPtrArray *path = g_ptr_array_new();
    g_ptr_array_set_size(path, (int)thought->depth);
    for (; thought->depth; thought = &run->thoughts[thought->parent])
        path->pdata[thought->depth - 1] = (CheckedThought *)thought;
    return path;
}

// As a chain would have written it. Where the rules composed the answer, no step states it.
static char *path_as_reply(const CheckedRun *run, const CheckedThought *end) {
    g_autoptr(GPtrArray) path = path_to(run, end);
    bool is_moves = run->answers_are_moves && end->has_state;
    GString *text = g_string_new(is_moves ? "Answer:" : "");
    for (guint i = 0; i < path->len; i++)
        g_string_append_printf(text, "%s%s", text->len ? "\n" : "",
                               ((const CheckedThought *)path->pdata[i])->text);
    if (end->has_state && !is_moves)
        g_string_append_printf(text, "\nAnswer:%s%s", strchr(end->answer, '\n') ? "\n" : " ",
                               end->answer);
    return g_string_free(text, FALSE);
}

// A call's id is left out, as it would make equal replies differ.
static json_t *assistant_message(const char *text, const json_t *calls) {
    json_t *list = json_array_size(calls) ? json_array() : NULL;
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *call = json_array_get(calls, i);
        json_array_append_new(list,
                              json_pack("{ss s{ss so}}", "type", "function", "function", "name",
                                        function_name(call), "arguments", call_arguments(call)));
    }
    return json_pack("{ss ss so*}", "role", "assistant", "content", text, "tool_calls", list);
}

// The thought whose reply is all that led to this answer: itself, or the program that printed it.
static const CheckedThought *author_of(const CheckedRun *run, const CheckedThought *answer) {
    const CheckedThought *parent = &run->thoughts[answer->parent];
    const char *name = stored_text(answer->exchange, "name");
    if (g_str_equal(name, "aot")) { // a trace may hold many answers, and stands by its last words
        g_autofree char *trace = text_trimmed(answer->reply ? answer->reply : "");
        g_autofree char *ending = g_strconcat("Answer: ", answer->answer, NULL);
        return g_str_has_suffix(trace, ending) ? answer : NULL;
    }
    if (answer->exchange)
        return g_str_equal(name, "propose") ? NULL : answer;
    return text_has_word("program program_fix", stored_text(parent->exchange, "name")) ? parent
                                                                                       : NULL;
}

bool examples_add_replies(const CheckedRun *run, ExampleSet *set, guint *count, GError **error) {
    g_autoptr(json_t) prompt = NULL;
    const json_t *asked_in = NULL; // the exchange of `prompt`
    for (guint id = 1; id < run->count; id++) {
        const CheckedThought *answer = &run->thoughts[id];
        if (!answer->truth)
            continue;
        const CheckedThought *author = answer->is_on_tree ? NULL : author_of(run, answer);
        if (!answer->is_on_tree && (!author || !author->reply))
            continue;
        const json_t *exchange = author ? author->exchange : NULL;
        if (!prompt || exchange != asked_in) {
            json_decref(prompt);
            if (!(prompt = checked_run_prompt(run, asked_in = exchange, error)))
                return false;
        }
        if (json_is_null(prompt))
            continue;
        g_autofree char *text = author ? g_strdup(author->reply) : path_as_reply(run, answer);
        g_autoptr(json_t) reply = assistant_message(text, answer->calls);
        if (!example_set_add(set, prompt, reply, answer->truth == TRUTH_RIGHT, error))
            return false;
        ++*count;
    }
    return true;
}

// Steps. A step is true if a solution was found below it. It is false if the rules reject it, or
// know that it leads nowhere, or if all that was tried after it ended in wrong answers and the
// rules know of no other way on. Any other step has no label, and no path goes through it.

typedef struct {
    Truth truth;
    bool has_right, has_wrong,
        has_unknown;   // among the steps that follow; illegal ones do not count
    bool is_shown;     // it and all above it have labels
    bool is_continued; // by a step that is shown
} StepLabel;

static int deepest_first(const void *a, const void *b) {
    const CheckedThought *first = *(const CheckedThought *const *)a;
    const CheckedThought *second = *(const CheckedThought *const *)b;
    if (first->depth != second->depth)
        return first->depth > second->depth ? -1 : 1;
    return (first > second) - (first < second);
}

// A step that was merged shares the fate of its twin, unless it is a longer way to the same state.
static Truth truth_of_step(const CheckedRun *run, const StepLabel *labels, guint id) {
    const CheckedThought *step = &run->thoughts[id];
    const StepLabel *label = &labels[id];
    if (!step->is_step)
        return step->truth;
    if (label->has_right)
        return TRUTH_RIGHT;
    if (step->is_rejected || step->is_dead)
        return TRUTH_WRONG;
    if (step->twin && run->thoughts[step->twin].depth >= step->depth)
        return labels[step->twin].truth;
    return label->has_wrong && !label->has_unknown && !step->is_open ? TRUTH_WRONG : TRUTH_UNKNOWN;
}

static StepLabel *label_steps(const CheckedRun *run) {
    StepLabel *labels = g_new0(StepLabel, run->count);
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (guint id = 1; id < run->count; id++)
        if (run->thoughts[id].is_on_tree)
            g_ptr_array_add(order, &run->thoughts[id]);
    g_ptr_array_sort(order, deepest_first);
    for (guint i = 0; i < order->len; i++) {
        const CheckedThought *step = order->pdata[i];
        guint id = (guint)(step - run->thoughts);
        Truth truth = labels[id].truth = truth_of_step(run, labels, id);
        labels[step->parent].has_right |= truth == TRUTH_RIGHT;
        labels[step->parent].has_wrong |=
            truth == TRUTH_WRONG && !(step->is_step && step->is_rejected);
        labels[step->parent].has_unknown |= truth == TRUTH_UNKNOWN;
    }
    for (guint id = 1; id < run->count; id++) {
        guint parent = run->thoughts[id].parent;
        labels[id].is_shown = labels[id].truth && (!parent || labels[parent].is_shown);
        labels[parent].is_continued |= labels[id].is_shown;
    }
    return labels;
}

// This format's prompt is plain text: the system text and the question, without the examples.
static json_t *plain_prompt(const json_t *prompt) {
    const json_t *messages = json_object_get(prompt, "messages");
    const json_t *first = json_array_get(messages, 0);
    const char *last =
        stored_text(json_array_get(messages, json_array_size(messages) - 1), "content");
    return g_str_equal(stored_text(first, "role"), "system")
               ? json_sprintf("%s\n\n%s", stored_text(first, "content"), last)
               : json_string(last);
}

bool examples_add_paths(const CheckedRun *run, ExampleSet *set, guint *count, GError **error) {
    g_autofree StepLabel *labels = label_steps(run);
    g_autoptr(json_t) prompt = NULL;
    for (guint id = 1; id < run->count; id++) {
        if (!labels[id].is_shown || labels[id].is_continued)
            continue;
        if (!prompt) {
            g_autoptr(json_t) asked = checked_run_prompt(run, NULL, error);
            if (!json_is_object(asked))
                return asked != NULL;
            prompt = plain_prompt(asked);
        }
        g_autoptr(GPtrArray) path = path_to(run, &run->thoughts[id]);
        g_autoptr(json_t) steps = json_pack("{s[]s[]}", "completions", "labels");
        for (guint i = 0; i < path->len; i++) {
            const CheckedThought *step = path->pdata[i];
            json_array_append_new(json_object_get(steps, "completions"), json_string(step->text));
            json_array_append_new(json_object_get(steps, "labels"),
                                  json_boolean(labels[step - run->thoughts].truth == TRUTH_RIGHT));
        }
        if (!example_set_add(set, prompt, steps, labels[id].truth == TRUTH_RIGHT, error))
            return false;
        ++*count;
    }
    return true;
}
