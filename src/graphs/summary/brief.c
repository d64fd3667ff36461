#include "graphs/summary/brief.h"

#include <string.h>

enum { LONGEST_REQUEST = 1000 }; // in bytes

bool task_takes_prose(const Task *task) {
    const AnswerReader *reader = &task->answer.reader;
    return !reader->choices && (reader->type == ANSWER_TEXT || reader->type == ANSWER_DOCUMENT ||
                                reader->type == ANSWER_RAW);
}

bool op_check_prose(const Op *op, const Task *task, GError **error) {
    return task_takes_prose(task) ||
           yaml_fail(op->source, error,
                     "graph %s writes free text, but task %s needs another type of answer",
                     op->graph->name, task->name);
}

static bool description_asks(const Task *task) {
    return task->prompts.has_users_description && strlen(task->description) < LONGEST_REQUEST &&
           asks_for_summary(task->description);
}

SummaryAsked summary_asked(const Problem *problem) {
    const char *name;
    const json_t *field;
    const json_t *longest = NULL;
    json_object_foreach(problem->fields, name, field) {
        longest =
            !longest || json_string_length(field) > json_string_length(longest) ? field : longest;
    }
    json_object_foreach(problem->fields, name, field) {
        if (field != longest && json_string_length(field) < LONGEST_REQUEST &&
            asks_for_summary(json_string_value(field)))
            return ASKED_BESIDE_TEXT;
    }
    if (json_object_size(problem->fields) != 1)
        return description_asks(problem->task) ? ASKED_OTHERWISE : ASKED_NOWHERE;
    g_autofree char *within = summary_request_within(json_string_value(longest));
    return within || description_asks(problem->task) ? ASKED_OTHERWISE : ASKED_NOWHERE;
}

static char *sample_of(const char *text, gsize length) {
    enum { SAMPLES = 4, SAMPLE_BYTES = 1000 };
    GString *sample = g_string_new(NULL);
    for (gsize i = 0; i < SAMPLES; i++) {
        gsize from = length / SAMPLES * i;
        g_string_append_len(sample, text + from, (gssize)MIN(SAMPLE_BYTES, length / SAMPLES));
    }
    g_autofree char *cut_anywhere = g_string_free(sample, FALSE);
    return g_utf8_make_valid(cut_anywhere, -1);
}

const TextLanguage *language_of_document(const char *text, gsize length) {
    g_autofree char *sample = sample_of(text, length);
    return language_of(sample, strlen(sample));
}

// All that the user has said besides the text.
static char *instruction_of(const Problem *problem, Scope *scope, const char *text) {
    const Task *task = problem->task;
    g_autofree char *others = scope_other_fields(scope);
    g_autofree char *within = *others ? NULL : summary_request_within(text);
    g_autofree char *all = g_strconcat(task->prompts.has_users_description ? task->description : "",
                                       "\n", within ? within : others, NULL);
    return text_trimmed(all);
}

SummaryBrief summary_brief_read(const Problem *problem, Scope *scope) {
    static const double LEAST_TOKENS_A_WORD = 1.4, MOST_TOKENS_A_WORD = 8;
    const json_t *field = json_object_get(problem->fields, scope_slice(scope, NULL).field);
    g_autofree char *sample = sample_of(json_string_value(field), json_string_length(field));
    g_autofree char *instruction = instruction_of(problem, scope, json_string_value(field));
    SummaryBrief brief = {summary_request_read(instruction),
                          .language = language_of(sample, strlen(sample))};
    if (!*instruction)
        brief.request.language = brief.language;
    brief.translates =
        brief.language && brief.request.language && brief.request.language != brief.language;
    brief.length = brief.request.length;
    if (brief.translates) {
        brief.length.words -= brief.length.limits_words ? brief.length.words / 6 : 0;
        brief.length.characters -= brief.length.characters / 6;
    }
    double tokens = tokens_estimate(sample, strlen(sample));
    brief.tokens_a_word =
        CLAMP(tokens / MAX(count_words(sample), 1), LEAST_TOKENS_A_WORD, MOST_TOKENS_A_WORD);
    return brief;
}

void summary_brief_clear(SummaryBrief *brief) {
    summary_request_clear(&brief->request);
}
