#include "read/answers/answer.h"

#include "base/fence.h"
#include "base/text.h"
#include "read/answers/choice_answer.h"
#include "read/answers/json_answer.h"
#include "read/answers/listed_answer.h"
#include "read/answers/quantity.h"
#include "read/answers/text_answer.h"
#include "read/reply/cleanup.h"

#include <string.h>

// Calls that are made together have no order.
static char *calls_key(const json_t *calls) {
    size_t count = json_array_size(calls);
    g_auto(GStrv) keys = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        g_autofree char *call = json_to_text(json_array_get(calls, i), 0);
        keys[i] = json_answer_key(call);
    }
    qsort(keys, count, sizeof *keys, text_compare_at);
    return g_strjoinv("\n", keys);
}

char *raw_answer_key(const char *answer) {
    g_autoptr(json_t) value = json_loads(answer, 0, NULL);
    if (value)
        return json_object_get(json_array_get(value, 0), "arguments") ? calls_key(value)
                                                                      : json_answer_key(answer);
    g_autofree char *text = strip_markup(answer);
    g_auto(Span) span = span_find(text);
    g_autofree char *own = span_before_run_on(text);
    g_autofree char *final = span.kind == SPAN_UNMARKED ? NULL : text_answer_read(&span, own);
    return final ? text_answer_key(final) : NULL;
}

const char *const answer_type_names[] = {"text", "number",   "math", "choice", "code", "json",
                                         "list", "document", "raw",  "regex",  NULL};

static char *unless_blank(char *text) {
    if (text_is_blank(text))
        g_clear_pointer(&text, g_free);
    return text;
}

// A marked answer is on its first line with content; an unmarked one on the last that has any.
static char *read_by_rules(const Rules *rules, const char *reply) {
    g_autofree char *text = strip_markup(reply);
    g_autofree char *marked = span_marked(text);
    if (rules->read_text)
        return rules->read_text(marked ? marked : text, marked != NULL);
    g_auto(GStrv) lines = g_strsplit(marked ? marked : text, "\n", -1);
    guint count = g_strv_length(lines);
    for (guint i = 0; i < count; i++) {
        g_autofree char *line = prose_plain_line(lines[marked ? i : count - 1 - i]);
        char *answer = rules->read_line(line);
        if (answer)
            return answer;
    }
    return NULL;
}

bool answer_is_read_by_rules(const AnswerReader *reader) {
    return reader->rules && (reader->rules->read_line || reader->rules->read_text);
}

const ChoiceOptions *answer_options(const AnswerReader *reader) {
    static const ChoiceOptions none;
    return reader->options ? reader->options : &none;
}

static char *read_quantity(const Span *span, bool number_only) {
    g_autoptr(Quantity) quantity = quantity_in_span(span, number_only);
    return formula_spell(quantity->phrase, number_only);
}

char *answer_read(const AnswerReader *reader, const char *reply) {
    if (answer_is_read_by_rules(reader))
        return read_by_rules(reader->rules, reply);
    if (reader->type == ANSWER_CODE)
        return unless_blank(code_answer_read(reply));
    if (reader->type == ANSWER_DOCUMENT)
        return unless_blank(document_read(reply));
    if (reader->type == ANSWER_RAW)
        return unless_blank(strip_reasoning_exactly(reply));
    g_autofree char *text = strip_markup(reply);
    if (reader->type == ANSWER_REGEX)
        return unless_blank(regex_answer_read(reader->regex, text));
    g_autofree char *own = span_before_run_on(text);
    g_auto(Span) span = span_find(text);
    if (reader->choices)
        return listed_answer_read(reader->choices, &span, own);
    if (reader->keeps_fences && reader->type == ANSWER_TEXT && span.kind == SPAN_UNMARKED &&
        (fence_find(reply) || strstr(reply, "~~~")))
        return unless_blank(g_strstrip(strip_reasoning(reply)));
    switch (reader->type) {
    case ANSWER_NUMBER:
    case ANSWER_MATH:
        return unless_blank(read_quantity(&span, reader->type == ANSWER_NUMBER));
    case ANSWER_CHOICE:
        return choice_answer_read(&span, answer_options(reader));
    case ANSWER_JSON:
        return json_answer_read(&span, own, reply, reader->schema);
    case ANSWER_LIST:
        return list_answer_read(&span);
    default:
        return unless_blank(text_answer_read(&span, own));
    }
}

char *answer_key(const AnswerReader *reader, const char *answer) {
    if (answer_is_read_by_rules(reader) || reader->type == ANSWER_CODE ||
        reader->type == ANSWER_REGEX)
        return g_strdup(answer);
    if (reader->type == ANSWER_NUMBER || reader->type == ANSWER_MATH) {
        g_autoptr(Quantity) quantity = quantity_of_label(answer);
        return formula_key(quantity->phrase);
    }
    char *final = reader->type == ANSWER_RAW ? raw_answer_key(answer) : NULL;
    if (final)
        return final;
    if (reader->type != ANSWER_JSON && reader->type != ANSWER_LIST)
        return text_answer_key(answer);
    g_autofree char *key = json_answer_key(answer);
    return reader->type == ANSWER_LIST ? text_answer_key(key) : g_steal_pointer(&key);
}

char *answer_unit(const AnswerReader *reader, const char *answer, const char *reply) {
    if (answer_is_read_by_rules(reader) || reader->type != ANSWER_MATH)
        return NULL;
    g_autoptr(Quantity) quantity = quantity_of_answer(answer, reply);
    return formula_unit(quantity->phrase);
}
