#include "read/answers/label.h"

#include "base/error.h"
#include "base/json_exact.h"
#include "base/pattern.h"
#include "base/text.h"
#include "read/answers/choice_answer.h"
#include "read/answers/json_answer.h"
#include "read/answers/listed_answer.h"
#include "read/answers/quantity.h"
#include "read/reply/cleanup.h"

#include <string.h>

// Mathematics is compared formula with formula, as that allows for rounding and units. All else is
// compared by key.
struct RightAnswers {
    const AnswerReader *reader;
    bool are_formulas;
    GPtrArray *values; // a Quantity or a key for each
};

static bool is_one_thing(const AnswerReader *reader) {
    return reader->type <= ANSWER_CHOICE && !answer_is_read_by_rules(reader);
}

// Where an answer is one thing, a list gives the answers that are right. But under `math`, the
// text [1, 3] is an interval; and under `text`, a list of numbers is that text.
static json_t *listed_answers(const AnswerReader *reader, const Label *label) {
    g_autoptr(json_t) list = is_one_thing(reader) ? list_literal_read(label->text) : NULL;
    bool takes_numbers = reader->type == ANSWER_NUMBER || reader->type == ANSWER_CHOICE ||
                         (reader->type == ANSWER_MATH && label->form == LABEL_TYPED);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *member = json_array_get(list, i);
        if (!json_is_string(member) && !(takes_numbers && json_is_number(member)))
            return NULL;
    }
    return json_array_size(list) ? g_steal_pointer(&list) : NULL;
}

static char *member_text(const json_t *member) {
    return json_is_string(member) ? g_strdup(json_string_value(member))
                                  : json_to_text(member, JSON_REAL_PRECISION(15));
}

static int index_in(const char *text, const ChoiceOptions *options) {
    double number = -1;
    guint count = options->count ? options->count : MOST_OPTIONS;
    return text_to_number(text, &number) && number >= 0 && number < count && number == (int)number
               ? (int)number
               : -1;
}

bool label_can_be(const AnswerReader *reader, const char *text, LabelForm form) {
    return (form == LABEL_INDEX ? index_in(text, answer_options(reader))
                                : choice_options_find(answer_options(reader), text)) >= 0;
}

// A key comes first, then a letter. A number may be an index or an option's text.
static char *read_choice(const AnswerReader *reader, const char *written, LabelForm form,
                         GError **error) {
    const ChoiceOptions *options = answer_options(reader);
    g_autofree char *text = text_trimmed(written);
    for (guint i = 0; i < options->count; i++)
        if (options->keys[i] && g_ascii_strcasecmp(options->keys[i], text) == 0)
            return choice_spell(1U << i);
    int option = choice_options_find(options, text);
    int index = index_in(text, options);
    if (option >= 0 && (form == LABEL_OPTION_TEXT || (index < 0 && strlen(text) > 1)))
        return choice_spell(1U << option);
    if (index >= 0 && option >= 0 && option != index && form != LABEL_INDEX &&
        form != LABEL_TYPED) {
        fail(
            error, ERROR_USAGE,
            "the label '%s' could be the text of option %c or the index of option %c; give letters",
            text, 'A' + option, 'A' + index);
        return NULL;
    }
    char *letters = index >= 0 ? choice_spell(1U << index) : choice_letters(text, options);
    if (!letters && option >= 0)
        return choice_spell(1U << option);
    return letters ? letters : answer_read(reader, text);
}

static Quantity *read_quantity(const char *text) {
    g_auto(Span) span = span_find(text);
    if (span.kind == SPAN_UNMARKED)
        return quantity_of_label(text);
    Quantity *marked = quantity_in_span(&span, false);
    if (marked->phrase.first < marked->phrase.end)
        return marked;
    quantity_free(marked);
    return quantity_of_label(span.text);
}

// The label as an answer would be spelt; NULL when it holds none.
static char *spell_label(const AnswerReader *reader, const char *text, LabelForm form,
                         GError **error) {
    if (reader->choices) {
        char *choice = listed_answer_find(reader->choices, text);
        g_autofree char *shown = choice ? NULL : text_excerpt(text, 60);
        if (!choice)
            fail(error, ERROR_USAGE, "the label '%s' is none of the choices", shown);
        return choice;
    }
    if (!is_one_thing(reader) || reader->type == ANSWER_TEXT)
        return answer_read(reader, text);
    if (reader->type == ANSWER_CHOICE)
        return read_choice(reader, text, form, error);
    if (reader->type == ANSWER_MATH)
        return text_is_blank(text) ? NULL : g_strdup(text);
    PATTERN(two_groups, "^\\W{0,3}\\d+,\\d+\\W{0,3}$");
    g_autoptr(Quantity) quantity = read_quantity(text);
    char *number = formula_spell(quantity->phrase, true);
    if (!number && pattern_matches(&two_groups, text))
        fail(error, ERROR_USAGE, "the label '%.60s' could be several numbers; write it like 1250.5",
             text);
    return number;
}

// A 1 for each right option and a 0 for every other, as indexes; or NULL.
static json_t *marked_options(const json_t *list, const ChoiceOptions *options) {
    g_autoptr(json_t) indexes = json_array();
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *mark = json_array_get(list, i);
        if (!json_is_integer(mark) || json_integer_value(mark) >> 1)
            return NULL;
        if (json_integer_value(mark))
            json_array_append_new(indexes, json_integer((json_int_t)i));
    }
    return options->count && json_array_size(list) == options->count ? g_steal_pointer(&indexes)
                                                                     : NULL;
}

static char *with_decimal_point(const AnswerReader *reader, const Label *label) {
    PATTERN(decimal_comma, "^\\W{0,3}\\d+,(?!\\d{3}\\b)\\d+\\W{0,3}$");
    bool is_numeric = reader->type == ANSWER_NUMBER || reader->type == ANSWER_MATH;
    return is_numeric && label->form == LABEL_DECIMAL_COMMA &&
                   pattern_matches(&decimal_comma, label->text)
               ? g_strdelimit(g_strdup(label->text), ",", '.')
               : NULL;
}

static void add_answer(GPtrArray *answers, char *answer) {
    if (answer)
        g_ptr_array_add(answers, answer);
}

// Every answer that is right. Of a list of choices, all of them together are right too.
static GPtrArray *spell_right_answers(const AnswerReader *reader, const Label *label,
                                      GError **error) {
    GPtrArray *answers = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(json_t) written = listed_answers(reader, label);
    g_autoptr(json_t) marked =
        reader->type == ANSWER_CHOICE ? marked_options(written, answer_options(reader)) : NULL;
    const json_t *list = marked ? marked : written;
    g_autoptr(GString) together = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *member = json_array_get(list, i);
        g_autofree char *text = member_text(member);
        char *answer = spell_label(reader, text,
                                   json_is_string(member) ? LABEL_OPTION_TEXT : LABEL_INDEX, NULL);
        add_answer(answers, answer);
        g_string_append_printf(together, "%s%s", together->len ? ", " : "", answer ? answer : "?");
    }
    g_autofree char *pointed = with_decimal_point(reader, label);
    if (pointed)
        add_answer(answers, spell_label(reader, pointed, label->form, NULL));
    GError **cause = pointed || answers->len ? NULL : error;
    if (list && reader->type == ANSWER_CHOICE)
        add_answer(answers, choice_letters(together->str, answer_options(reader)));
    else if (!list || reader->type != ANSWER_NUMBER)
        add_answer(answers, spell_label(reader, label->text, label->form, cause));
    return answers;
}

RightAnswers *label_read(const AnswerReader *reader, const Label *label, GError **error) {
    const char *choice_forms = ": a letter, an option's text or key, or an index from 0";
    g_autofree char *shown = text_excerpt(label->text, 60);
    g_autoptr(json_t) object = is_one_thing(reader) && label->form == LABEL_TYPED
                                   ? json_loads(label->text, 0, NULL)
                                   : NULL;
    GError *cause = NULL;
    if (json_is_object(object) || json_is_object(json_array_get(object, 0)))
        fail(&cause, ERROR_USAGE,
             "the label %s has several members; name one, as in --label-column COLUMN.MEMBER",
             shown);
    g_autoptr(GPtrArray) answers = cause ? NULL : spell_right_answers(reader, label, &cause);
    if (!cause && !answers->len)
        fail(&cause, ERROR_USAGE, "the label '%s' holds no answer of type %s%s", shown,
             answer_type_names[reader->type], reader->type == ANSWER_CHOICE ? choice_forms : "");
    if (cause) {
        g_propagate_error(error, cause);
        return NULL;
    }
    bool are_formulas = is_one_thing(reader) && reader->type == ANSWER_MATH;
    GPtrArray *values =
        g_ptr_array_new_with_free_func(are_formulas ? (GDestroyNotify)quantity_free : g_free);
    for (guint i = 0; i < answers->len; i++)
        g_ptr_array_add(values, are_formulas ? (void *)read_quantity(answers->pdata[i])
                                             : answer_key(reader, answers->pdata[i]));
    return g_memdup2(&(RightAnswers){reader, are_formulas, values}, sizeof(RightAnswers));
}

bool right_answers_allow(const RightAnswers *right, const char *answer, const char *reply) {
    if (!answer)
        return false;
    if (!right->are_formulas) {
        g_autofree char *key = answer_key(right->reader, answer);
        return g_ptr_array_find_with_equal_func(right->values, key, g_str_equal, NULL);
    }
    g_autoptr(Quantity) given = quantity_of_answer(answer, reply);
    for (guint i = 0; i < right->values->len; i++)
        if (formula_matches(given->phrase, ((Quantity *)right->values->pdata[i])->phrase))
            return true;
    return false;
}

void right_answers_free(RightAnswers *right) {
    if (right)
        g_ptr_array_unref(right->values);
    g_free(right);
}
