// A recursive descent that builds the solver's terms as it goes. Where one predicate is said of
// several subjects, its text is simply read again for each.
#include "logic/translation.h"

#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "logic/arithmetic.h"
#include "logic/phrases.h"
#include "logic/predicate.h"
#include "read/reply/cleanup.h"

#include <string.h>

enum {
    LONGEST_LINE = 300, // in bytes; it bounds the depth of the descent
    MOST_LINES = 32,
};

static Term read_claim(PhraseReader *reader);

// Fills `terms` with the predicate, as said of each name of the list.
static bool read_for_each(PhraseReader *reader, const NameList *list, Term *terms) {
    PhraseReader start = *reader;
    for (guint i = 0; list && i < list->count; i++) {
        *reader = start;
        if (!(terms[i] = predicate_read(reader, (Name){list, i})))
            return false;
    }
    return list != NULL;
}

static Term read_counted(PhraseReader *reader, const NameList *list, int least, int most) {
    Term terms[MOST_NAMES];
    return read_for_each(reader, list, terms)
               ? smt_count_between(reader->variables->smt, terms, list->count, (guint)least,
                                   (guint)most)
               : NULL;
}

static bool read_subject(PhraseReader *reader, Name *subject) {
    return phrase_read_name(reader, false, subject) ||
           (phrase_read(reader, "the") && phrase_read_name(reader, false, subject));
}

// Reads "Ann, Bob or Cy", and returns how many they are, or 0. `is_any` says that "or" joined them.
static guint read_subjects(PhraseReader *reader, Name subjects[MOST_NAMES], bool *is_any) {
    guint count = 0;
    *is_any = false;
    do {
        if (count == MOST_NAMES || !read_subject(reader, &subjects[count++]))
            return 0;
        *is_any |= phrase_is_next(*reader, "or|nor|, or|, nor");
    } while (phrase_read(reader, "or|nor|and|,|, or|, nor|, and"));
    return count;
}

// Reads a predicate, and says that it holds of `least` to `most` of the subjects.
static Term read_of_subjects(PhraseReader *reader, const Name *subjects, guint count, int least,
                             int most) {
    PhraseReader start = *reader;
    Term terms[MOST_NAMES];
    for (guint i = 0; i < count; i++) {
        *reader = start;
        reader->partner = count == 2 ? &subjects[!i] : NULL;
        terms[i] = predicate_read(reader, subjects[i]);
        reader->partner = NULL;
        if (!terms[i])
            return NULL;
    }
    return count
               ? smt_count_between(reader->variables->smt, terms, count, (guint)least, (guint)most)
               : NULL;
}

// What follows "exactly 2": "are lying", "between A and B", "of A, B and C are lying" or
// "of (CLAIM; CLAIM; CLAIM)".
static Term read_after_bounds(PhraseReader *reader, int least, int most) {
    if (phrase_read(reader, "between"))
        return gap_read(reader, least, most);
    if (!phrase_read(reader, "of"))
        return read_counted(reader, reader->variables->declaration->items, least, most);
    if (!phrase_read(reader, "(")) {
        Name subjects[MOST_NAMES];
        guint count = read_subjects(reader, subjects, &(bool){false});
        return read_of_subjects(reader, subjects, count, least, most);
    }
    Term claims[MOST_NAMES];
    guint count = 0;
    do {
        if (count == MOST_NAMES || !(claims[count++] = read_claim(reader)))
            return NULL;
    } while (phrase_read(reader, ";"));
    return phrase_read(reader, ")")
               ? smt_count_between(reader->variables->smt, claims, count, (guint)least, (guint)most)
               : NULL;
}

// The claim is true if the speaker is truthful, and false if the speaker lies.
static Term read_speech(PhraseReader *reader, Name speaker) {
    const Variables *variables = reader->variables;
    Smt *smt = variables->smt;
    const NameList *honesty = declaration_find(variables->declaration, LIST_HONESTY);
    Term claim = honesty ? read_claim(reader) : NULL;
    if (!claim)
        return NULL;
    Term is_truthful = variables_match(variables, speaker, (Name){honesty, 0});
    Term is_lying = variables_match(variables, speaker, (Name){honesty, 1});
    return smt_or(smt, smt_and(smt, claim, smt_not(smt, is_lying)),
                  smt_and(smt, smt_not(smt, claim), smt_not(smt, is_truthful)));
}

// "Ann is ...", "Ann or Bob is ...", "Ann and Bob are ..." or "Ann says ...".
static Term read_about_names(PhraseReader *reader) {
    Name subjects[MOST_NAMES];
    bool is_any = false;
    guint count = read_subjects(reader, subjects, &is_any);
    if (count == 1 && phrase_read(reader, "says"))
        return read_speech(reader, *subjects);
    return read_of_subjects(reader, subjects, count, is_any ? 1 : (int)count, MOST_NAMES);
}

static Term read_atom(PhraseReader *reader) {
    const NameList *items = reader->variables->declaration->items;
    int least = 0;
    int most = 0;
    if (bounds_read(reader, &least, &most))
        return read_after_bounds(reader, least, most);
    if (phrase_read(reader, "neither")) {
        Term any = read_about_names(reader);
        return any ? smt_not(reader->variables->smt, any) : NULL;
    }
    if (phrase_read(reader, "each of")) {
        const NameList *list = phrase_read_label(reader);
        return list ? read_counted(reader, list, (int)list->count, MOST_NAMES) : NULL;
    }
    PhraseReader start = *reader;
    Term term = read_about_names(reader);
    if (term)
        return term;
    *reader = start;
    if (items && phrase_read(reader, "all"))
        return read_counted(reader, items, (int)items->count, MOST_NAMES);
    return declaration_find(reader->variables->declaration, LIST_NUMBERS)
               ? arithmetic_read_comparison(reader)
               : NULL;
}

static Term read_conjunction(PhraseReader *reader) {
    Term all = read_atom(reader);
    while (all && phrase_read(reader, "and")) {
        Term next = read_atom(reader);
        all = next ? smt_and(reader->variables->smt, all, next) : NULL;
    }
    return all;
}

static Term read_disjunction(PhraseReader *reader) {
    Term any = read_conjunction(reader);
    while (any && phrase_read(reader, "or")) {
        Term next = read_conjunction(reader);
        any = next ? smt_or(reader->variables->smt, any, next) : NULL;
    }
    return any;
}

static Term read_claim(PhraseReader *reader) {
    Smt *smt = reader->variables->smt;
    bool is_conditional = phrase_read(reader, "if");
    Term first = read_disjunction(reader);
    if (!first || !phrase_read(reader, is_conditional ? "then|, then" : "exactly when"))
        return is_conditional ? NULL : first;
    Term second = read_disjunction(reader);
    if (!second)
        return NULL;
    return is_conditional ? smt_or(smt, smt_not(smt, first), second)
                          : smt_equal(smt, first, second);
}

static Term count_of(Smt *smt, const Term *terms, guint count) {
    Term sum = smt_integer(smt, 0);
    for (guint i = 0; i < count; i++)
        sum = smt_arithmetic(smt, sum, '+', smt_one_if(smt, terms[i]));
    return sum;
}

// "Ann", or "Ann from last". Places count from 1.
static Term read_place(PhraseReader *reader) {
    const Variables *variables = reader->variables;
    Smt *smt = variables->smt;
    const NameList *order = variables->declaration->order;
    Name name;
    int side = 0;
    if (!read_subject(reader, &name))
        return NULL;
    if (!order || (phrase_read(reader, "from") && !end_read(reader, &side)) ||
        list_is_shared(variables->declaration, name.list))
        return NULL;
    Term sum = smt_integer(smt, 0);
    for (int place = 0; place < (int)order->count; place++)
        sum = smt_arithmetic(
            smt, sum, '+',
            smt_arithmetic(smt, smt_integer(smt, side ? (int)order->count - place : place + 1), '*',
                           smt_one_if(smt, variables_at(variables, name, place))));
    return sum;
}

static void add_whole_arrangement(const Variables *variables, GPtrArray *outputs) {
    const Declaration *declaration = variables->declaration;
    for (guint i = 0; i < declaration->list_count; i++) {
        const NameList *list = &declaration->lists[i];
        for (guint name = 0; name < list->count && list->kind != LIST_NUMBERS; name++)
            for (guint item = 0; item < declaration->items->count; item++)
                g_ptr_array_add(outputs, smt_one_if(variables->smt, variables->has[i][name][item]));
    }
}

// The output of a question that has just one; else NULL.
static Term read_single_output(PhraseReader *reader, PuzzleQuestion *question) {
    Smt *smt = reader->variables->smt;
    const NameList *items = reader->variables->declaration->items;
    Term terms[MOST_NAMES];
    question->kind = ASKS_NUMBER;
    if (phrase_read(reader, "how many"))
        return read_for_each(reader, items, terms) ? count_of(smt, terms, items->count) : NULL;
    if (phrase_read(reader, "what place is"))
        return read_place(reader);
    if (phrase_read(reader, "what is"))
        return arithmetic_read_integer(reader);
    question->kind = ASKS_WHETHER;
    Term claim = phrase_read(reader, "is it true that") ? read_claim(reader) : NULL;
    return claim ? smt_one_if(smt, claim) : NULL;
}

static bool read_question(PhraseReader *reader, PuzzleQuestion *question) {
    static const char *const about_options[] = {[ASKS_SURE_OPTION] = "which option must be true",
                                                [ASKS_POSSIBLE_OPTION] = "which option can be true",
                                                [ASKS_IMPOSSIBLE_OPTION] =
                                                    "which option cannot be true"};
    const Variables *variables = reader->variables;
    for (question->kind = ASKS_SURE_OPTION; question->kind <= ASKS_IMPOSSIBLE_OPTION;
         question->kind++)
        if (phrase_read(reader, about_options[question->kind]))
            return true;
    if (variables->declaration->items && phrase_read(reader, "what is the whole arrangement")) {
        question->kind = ASKS_ARRANGEMENT;
        add_whole_arrangement(variables, question->outputs);
        return true;
    }
    if (phrase_read(reader, "which of|which")) {
        Term terms[MOST_NAMES];
        question->kind = ASKS_NAMES;
        question->list = phrase_read_label(reader);
        if (!read_for_each(reader, question->list, terms))
            return false;
        for (guint i = 0; i < question->list->count; i++)
            g_ptr_array_add(question->outputs, smt_one_if(variables->smt, terms[i]));
        return true;
    }
    Term output = read_single_output(reader, question);
    g_ptr_array_add(question->outputs, output);
    return output != NULL;
}

static void question_clear(PuzzleQuestion *question) {
    g_ptr_array_unref(question->outputs);
}

static bool add_question(Translation *translation, PhraseReader reader) {
    PuzzleQuestion question = {.outputs = g_ptr_array_new()};
    bool is_read = read_question(&reader, &question) && phrase_is_at_end(reader);
    if (is_read)
        g_array_append_val(translation->questions, question);
    else
        question_clear(&question);
    return is_read;
}

static bool add_claim(Translation *translation, PhraseReader reader) {
    Term claim = read_claim(&reader);
    if (!claim || !phrase_is_at_end(reader))
        return false;
    translation->constraint = translation->constraint
                                  ? smt_and(reader.variables->smt, translation->constraint, claim)
                                  : claim;
    return true;
}

static bool add_line(Translation *translation, const Variables *variables, const char *line,
                     GError **error) {
    PhraseReader reader = {line, variables};
    if (strlen(line) <= LONGEST_LINE &&
        (add_question(translation, reader) || add_claim(translation, reader)))
        return true;
    g_autofree char *excerpt = text_excerpt(line, 80);
    return fail(error, ERROR_CALL, "'%s' is not in the constraint language", excerpt);
}

// A line is read with its full stop, which may belong to a name such as "9 a.m.".
static bool add_lines(Translation *translation, const Variables *variables, const char *reply,
                      GError **error) {
    PATTERN(marks, "^\\s*(?:```.*|[-*] +|`)?|`[.`\\s]*$|\\s+$");
    PATTERN(full_stop, "[.\\s]+$");
    g_autoptr(GString) text = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(reply, "\n", -1);
    guint count = 0;
    for (char **line = lines; *line; line++) {
        pattern_replace(&marks, line, "");
        g_autofree char *bare = g_strdup(*line);
        pattern_replace(&full_stop, &bare, "");
        if (*bare && ++count > MOST_LINES)
            return fail(error, ERROR_CALL, "it has more than %d lines", MOST_LINES);
        if (!*bare || g_ascii_strcasecmp(bare, SKIP) == 0)
            continue;
        if (!add_line(translation, variables, *line, error))
            return false;
        g_string_append_printf(text, "%s%s", text->len ? "\n" : "", bare);
    }
    translation->text = g_strdup(text->len ? text->str : SAYS_NOTHING);
    return count || fail(error, ERROR_CALL, "the reply is empty");
}

Translation *translation_read(const Variables *variables, const char *reply, GError **error) {
    g_autoptr(Translation) translation = g_new0(Translation, 1);
    translation->questions = g_array_new(FALSE, FALSE, sizeof(PuzzleQuestion));
    g_array_set_clear_func(translation->questions, (GDestroyNotify)question_clear);
    g_autofree char *spoken = strip_reasoning(reply);
    return add_lines(translation, variables, spoken, error) ? g_steal_pointer(&translation) : NULL;
}

// Adds to `same` that the questions' outputs are equal. Returns false if they cannot be compared.
static bool add_same_outputs(Smt *smt, const PuzzleQuestion *first, const PuzzleQuestion *second,
                             Term *same) {
    if (first->kind != second->kind || first->list != second->list)
        return false;
    for (guint i = 0; i < first->outputs->len; i++)
        *same = smt_and(smt, *same,
                        smt_equal(smt, first->outputs->pdata[i], second->outputs->pdata[i]));
    return true;
}

bool translations_agree(Smt *smt, const Translation *first, const Translation *second) {
    if (g_str_equal(first->text, second->text))
        return true;
    if (!first->constraint != !second->constraint ||
        first->questions->len != second->questions->len)
        return false;
    Term same = first->constraint ? smt_equal(smt, first->constraint, second->constraint)
                                  : smt_truth(smt, true);
    for (guint i = 0; i < first->questions->len; i++)
        if (!add_same_outputs(smt, &g_array_index(first->questions, PuzzleQuestion, i),
                              &g_array_index(second->questions, PuzzleQuestion, i), &same))
            return false;
    return smt_check(smt, smt_not(smt, same)) == SMT_UNSATISFIABLE;
}

void translation_free(Translation *translation) {
    if (!translation)
        return;
    g_array_unref(translation->questions);
    g_free(translation->text);
    g_free(translation);
}
