// An answer counts only if every solution gives it. So the solver finds one solution, and is then
// asked for another in which the question's outputs differ. The solutions themselves need not be
// unique: a round table can be turned, and a question may leave some seats open.
#include "logic/deduction.h"

#include "base/text.h"
#include "logic/phrase_reader.h"

#include <string.h>

enum { MOST_ANSWERS_SHOWN = 6 };

void deduction_clear(Deduction *deduction) {
    g_clear_pointer(&deduction->answers, g_ptr_array_unref);
}

// All that the story's sentences say, but for those marked in `left_out`, which may be NULL.
static Term facts_of(Smt *smt, const WordProblem *problem, const Translation *const *translations,
                     const bool *left_out) {
    Term facts = smt_truth(smt, true);
    for (guint i = 0; i < problem->first_option; i++)
        if (translations[i] && translations[i]->constraint && !(left_out && left_out[i]))
            facts = smt_and(smt, facts, translations[i]->constraint);
    return facts;
}

GArray *deduce_clash(const Variables *variables, const WordProblem *problem,
                     const Translation *const *translations) {
    GArray *needed = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autofree bool *left_out = g_new0(bool, problem->first_option + 1);
    for (guint i = 0; i < problem->first_option; i++) {
        left_out[i] = true;
        if (smt_check(variables->smt, facts_of(variables->smt, problem, translations, left_out)) !=
            SMT_UNSATISFIABLE) {
            left_out[i] = false;
            g_array_append_val(needed, i);
        }
    }
    return needed;
}

static bool is_true_now(Smt *smt, Term condition) {
    gint64 value = 0;
    return smt_value(smt, smt_one_if(smt, condition), &value) && value;
}

static void append_item(GString *text, const char *separator, gsize start, const char *item) {
    g_string_append_printf(text, "%s%s", text->len > start ? separator : "", item);
}

// The item's name, and after it the other names that it has.
static void append_holder(GString *text, const Variables *variables, guint item) {
    const Declaration *declaration = variables->declaration;
    g_autoptr(GString) others = g_string_new(NULL);
    for (guint i = 0; i < declaration->list_count; i++) {
        const NameList *list = &declaration->lists[i];
        if (list == declaration->items || !list->names || list->kind == LIST_NUMBERS)
            continue;
        for (guint name = 0; name < list->count; name++)
            if (is_true_now(variables->smt, variables->has[i][name][item]))
                append_item(others, ", ", 0, list->names[name]);
    }
    g_string_append(text, declaration->items->names[item]);
    if (others->len)
        g_string_append_printf(text, " (%s)", others->str);
}

// The items go by the first order, if there is one.
static void append_arrangement(GString *text, const Variables *variables) {
    const NameList *items = variables->declaration->items;
    const NameList *order = variables->declaration->order;
    order = order ? order : items;
    gsize start = text->len;
    for (guint place = 0; place < order->count; place++)
        for (guint item = 0; item < items->count; item++)
            if (is_true_now(variables->smt,
                            variables_holders(variables, (Name){order, place})[item])) {
                append_item(text, ", ", start, "");
                append_holder(text, variables, item);
            }
}

// Appends the answer in the solution that was last found, and adds to `same` that the outputs have
// their present values. Returns false if a value is too large.
static bool append_answer(GString *text, const Variables *variables, const PuzzleQuestion *question,
                          Term *same) {
    Smt *smt = variables->smt;
    gsize start = text->len;
    gint64 value = 0;
    for (guint i = 0; i < question->outputs->len; i++) {
        if (!smt_value(smt, question->outputs->pdata[i], &value))
            return false;
        *same = smt_and(smt, *same,
                        smt_equal(smt, question->outputs->pdata[i], smt_integer(smt, value)));
        if (question->kind == ASKS_NAMES && value)
            append_item(text, ", ", start, question->list->names[i]);
    }
    if (question->kind == ASKS_NUMBER)
        g_string_append_printf(text, "%" G_GINT64_FORMAT, value);
    else if (question->kind == ASKS_WHETHER)
        g_string_append(text, value ? "yes" : "no");
    else if (question->kind == ASKS_ARRANGEMENT)
        append_arrangement(text, variables);
    return true;
}

// A circle that is only turned is the same arrangement, so its first item is given the first seat.
static Term without_turns(const Variables *variables, const GArray *questions, Term facts) {
    const NameList *order = variables->declaration->order;
    if (order && order->order.shape == ORDER_CIRCLE && order->kind == LIST_PLACES &&
        g_array_index(questions, PuzzleQuestion, 0).kind == ASKS_ARRANGEMENT)
        return smt_and(variables->smt, facts,
                       variables_at(variables, (Name){variables->declaration->items, 0}, 0));
    return facts;
}

// A question asks "who" on the grounds that there is someone. Solutions with nobody do not count.
static Term with_someone(Smt *smt, const GArray *questions, Term facts) {
    for (guint i = 0; i < questions->len; i++) {
        const PuzzleQuestion *question = &g_array_index(questions, PuzzleQuestion, i);
        Term anyone = smt_truth(smt, question->kind != ASKS_NAMES);
        for (guint name = 0; name < question->outputs->len; name++)
            anyone = smt_or(smt, anyone,
                            smt_equal(smt, question->outputs->pdata[name], smt_integer(smt, 1)));
        facts = smt_and(smt, facts, anyone);
    }
    return facts;
}

static DeductionKind find_answers(Deduction *deduction, const Variables *variables,
                                  const GArray *questions, Term facts) {
    Smt *smt = variables->smt;
    Term unseen = with_someone(smt, questions, without_turns(variables, questions, facts));
    SmtVerdict verdict;
    while ((verdict = smt_check(smt, unseen)) == SMT_SATISFIABLE) {
        deduction->has_more = deduction->answers->len == MOST_ANSWERS_SHOWN;
        if (deduction->has_more)
            break;
        g_autoptr(GString) text = g_string_new(NULL);
        Term same = smt_truth(smt, true);
        for (guint i = 0; i < questions->len; i++)
            if (!append_answer(g_string_append(text, i ? "; " : ""), variables,
                               &g_array_index(questions, PuzzleQuestion, i), &same))
                return DEDUCED_TOO_HARD;
        g_ptr_array_add(deduction->answers, g_strdup(text->str));
        unseen = smt_and(smt, unseen, smt_not(smt, same));
    }
    if (deduction->answers->len > 1)
        return DEDUCED_SEVERAL_ANSWERS;
    if (verdict == SMT_TOO_HARD)
        return DEDUCED_TOO_HARD;
    return deduction->answers->len ? DEDUCED_ONE_ANSWER : DEDUCED_NO_FIT;
}

static char *option_text(const WordProblem *problem, guint sentence) {
    return g_strdup_printf("(%c) %s", 'A' + sentence - problem->first_option,
                           (char *)problem->sentences->pdata[sentence]);
}

// Where no option is sure, the answers are those that are possible.
static DeductionKind find_options(Deduction *deduction, Smt *smt, const WordProblem *problem,
                                  const Translation *const *translations, QueryKind wanted) {
    Term facts = facts_of(smt, problem, translations, NULL);
    for (guint i = problem->first_option; i < problem->sentences->len; i++) {
        Term option = translations[i] ? translations[i]->constraint : NULL;
        if (!option)
            continue;
        Term tried = wanted == ASKS_SURE_OPTION ? smt_not(smt, option) : option;
        SmtVerdict verdict = smt_check(smt, smt_and(smt, facts, tried));
        if (verdict == SMT_TOO_HARD)
            return DEDUCED_TOO_HARD;
        if ((verdict == SMT_SATISFIABLE) == (wanted == ASKS_POSSIBLE_OPTION))
            g_ptr_array_add(deduction->answers, option_text(problem, i));
    }
    if (deduction->answers->len)
        return deduction->answers->len == 1 ? DEDUCED_ONE_ANSWER : DEDUCED_SEVERAL_ANSWERS;
    if (wanted == ASKS_SURE_OPTION)
        find_options(deduction, smt, problem, translations, ASKS_POSSIBLE_OPTION);
    return deduction->answers->len > 1 ? DEDUCED_SEVERAL_ANSWERS : DEDUCED_NO_FIT;
}

static bool has_phrase(const char *text, const char *phrase) {
    for (const char *at = text; *at; at += strcspn(at, " "), at += *at == ' ')
        if (phrase_read_exactly(&(PhraseReader){at}, phrase))
            return true;
    return false;
}

// Where the options are values, such as names, the answer becomes the one option that holds it.
static DeductionKind match_option(Deduction *deduction, const WordProblem *problem) {
    g_autofree char *answer = g_ptr_array_steal_index(deduction->answers, 0);
    for (guint i = problem->first_option; i < problem->sentences->len; i++) {
        const char *option = problem->sentences->pdata[i];
        bool is_equal = g_ascii_strcasecmp(option, answer) == 0;
        if (is_equal)
            g_ptr_array_set_size(deduction->answers, 0);
        if (has_phrase(option, answer))
            g_ptr_array_add(deduction->answers, option_text(problem, i));
        if (is_equal)
            break;
    }
    return deduction->answers->len == 1 ? DEDUCED_ONE_ANSWER : DEDUCED_NO_FIT;
}

static DeductionKind answer(Deduction *deduction, const Variables *variables,
                            const WordProblem *problem, const Translation *const *translations) {
    Term facts = facts_of(variables->smt, problem, translations, NULL);
    SmtVerdict verdict = smt_check(variables->smt, facts);
    if (verdict != SMT_SATISFIABLE)
        return verdict == SMT_TOO_HARD ? DEDUCED_TOO_HARD : DEDUCED_CLASH;
    g_autoptr(GArray) questions = g_array_new(FALSE, FALSE, sizeof(PuzzleQuestion));
    for (guint i = 0; i < problem->first_option; i++) {
        if (translations[i])
            g_array_append_vals(questions, translations[i]->questions->data,
                                translations[i]->questions->len);
        else if (word_problem_role(problem, i) == SENTENCE_ASKS)
            return DEDUCED_NO_QUESTION; // it may have asked for the option that cannot be true
    }
    bool has_options = word_problem_has_options(problem);
    QueryKind kind =
        questions->len ? g_array_index(questions, PuzzleQuestion, 0).kind : ASKS_SURE_OPTION;
    if (kind >= ASKS_SURE_OPTION)
        return has_options ? find_options(deduction, variables->smt, problem, translations, kind)
                           : DEDUCED_NO_QUESTION;
    DeductionKind found = find_answers(deduction, variables, questions, facts);
    return found == DEDUCED_ONE_ANSWER && has_options ? match_option(deduction, problem) : found;
}

Deduction deduce(const Variables *variables, const WordProblem *problem,
                 const Translation *const *translations) {
    Deduction deduction = {.answers = g_ptr_array_new_with_free_func(g_free)};
    deduction.kind = answer(&deduction, variables, problem, translations);
    g_ptr_array_sort(deduction.answers, text_compare_at);
    return deduction;
}
