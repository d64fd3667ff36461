// Constraints: the model translates a puzzle, and a solver works it out and judges the translation.
//
// The model first declares what the puzzle is about. Then each sentence is translated on its own,
// all in one batch. If the likeliest translations leave exactly one answer, that is the result.
// Otherwise more are sampled for each sentence, and a tree search looks for combinations that do.
// If none does, it all starts again from another declaration. When every try has failed, the result
// says what the solver found: the sentences that clash, or the answers that remain.
#include "strategies/constraints.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "logic/clauses.h"
#include "logic/explanation.h"
#include "logic/faithfulness.h"
#include "logic/sentence_request.h"
#include "logic/translation_tree.h"
#include "search/answers.h"
#include "strategies/strategies.h"

#include <string.h>

static const Param declarations_key = {"declarations", .default_value = 2, .least = 1, .most = 20};

typedef struct {
    Search *search;
    GPtrArray *declared; // the texts of the declarations that have been tried

    // What the most telling try came to, of those that found no answer.
    char *failure;    // in words; NULL before any has failed
    bool has_verdict; // the solver found a clash or several answers
    bool is_sure;     // the model all but agreed with itself on every sentence of it
} Puzzle;

// The work under one declaration.
typedef struct {
    Puzzle *puzzle;
    const WordProblem *problem;
    const Variables *variables;
    Thought *thought;
    GPtrArray *asks;     // Ask, to which the readings refer
    GPtrArray *readings; // for each sentence, a GArray of Reading
} PuzzleTry;

static void reading_clear(Reading *reading) {
    translation_free(reading->translation);
}

// No one writes a clue that is false whatever the others say, so the translation is at fault.
static bool is_absurd(const PuzzleTry *try, const Translation *translation) {
    return translation->constraint &&
           smt_check(try->variables->smt, translation->constraint) == SMT_UNSATISFIABLE;
}

// No one asks what has the same answer whatever the clues say, such as which time comes first.
static bool asks_in_vain(const PuzzleTry *try, const Translation *translation) {
    Smt *smt = try->variables->smt;
    if (!translation->questions->len || smt_check(smt, smt_truth(smt, true)) != SMT_SATISFIABLE)
        return false;
    const GPtrArray *outputs = g_array_index(translation->questions, PuzzleQuestion, 0).outputs;
    Term same = smt_truth(smt, true);
    for (guint i = 0; i < outputs->len; i++) {
        gint64 value = 0;
        if (!smt_value(smt, outputs->pdata[i], &value))
            return false;
        same = smt_and(smt, same, smt_equal(smt, outputs->pdata[i], smt_integer(smt, value)));
    }
    return outputs->len && smt_check(smt, smt_not(smt, same)) == SMT_UNSATISFIABLE;
}

// Records a sample that was not read. `error` is NULL where it was cut off, refused or never sent.
static void add_unusable(Search *search, const Ask *ask, guint sample, Thought *parent,
                         const GError *error) {
    Thought *thought = error ? thought_new(KIND_STEP, ask->reply->samples[sample].text, parent)
                             : search_unusable(ask, sample, KIND_STEP, parent);
    if (error)
        thought_mark(thought, THOUGHT_INVALID, error->message);
    if (thought)
        search_add(search, thought, ask, sample);
}

static void add_reading(PuzzleTry *try, guint sentence, const Ask *ask, guint sample) {
    GArray *readings = try->readings->pdata[sentence];
    Search *search = try->puzzle->search;
    const Sample *written = &ask->reply->samples[sample];
    g_autoptr(GError) error = NULL;
    g_autoptr(Translation) translation =
        written->finish == FINISH_STOP ? translation_read(try->variables, written->text, &error)
                                       : NULL;
    if (translation && is_absurd(try, translation))
        fail(&error, ERROR_CALL, "it cannot hold even by itself");
    else if (translation && asks_in_vain(try, translation))
        fail(&error, ERROR_CALL, "its answer does not depend on the clues");
    if (!translation || error ||
        !translation_is_faithful(translation, try->variables->declaration, try->problem, sentence,
                                 &error)) {
        add_unusable(search, ask, sample, try->thought, error);
        return;
    }
    for (guint i = 0; i < readings->len; i++) {
        Reading *known = &g_array_index(readings, Reading, i);
        if (translations_agree(try->variables->smt, known->translation, translation)) {
            known->samples++;
            return;
        }
    }
    Reading reading = {g_steal_pointer(&translation), 1, ask, sample};
    g_array_append_val(readings, reading);
}

static void translate_sentences(PuzzleTry *try, TranslationDraw draw) {
    Search *search = try->puzzle->search;
    const WordProblem *problem = try->problem;
    guint first = try->asks->len;
    for (guint i = 0; i < problem->sentences->len; i++)
        g_ptr_array_add(try->asks,
                        ask_for_translation(search, problem, try->variables->declaration, i, draw));
    for (guint i = 0; i < problem->sentences->len; i++) {
        Ask *ask = try->asks->pdata[first + i];
        for (guint sample = 0; ask && sample < search_wait(search, ask)->count; sample++)
            add_reading(try, i, ask, sample);
    }
}

static void set_working(const PuzzleTry *try, const Branch *branch) {
    SearchReport *report = &try->puzzle->search->report;
    g_autofree bool *was_asked = g_new0(bool, try->readings->len);
    for (guint i = 0; i < try->readings->len; i++)
        was_asked[i] = try->asks->pdata[i] != NULL;
    g_free(report->working);
    report->working = explain_translation(try->variables->declaration, try->problem,
                                          branch->translations, was_asked);
}

// A sentence that the model could not translate is a sign that the puzzle is beyond the language,
// and that the other translations are not to be trusted either.
static const char *untranslated_sentence(const PuzzleTry *try) {
    for (guint i = 0; i < try->readings->len; i++)
        if (try->asks->pdata[i] && !((GArray *)try->readings->pdata[i])->len)
            return try->problem->sentences->pdata[i];
    return NULL;
}

static bool choose_winner(const PuzzleTry *try, const TreeResult *tree) {
    Search *search = try->puzzle->search;
    const char *found = tree->winner.deduction.answers->pdata[0];
    Thought *answer = thought_new(KIND_ANSWER, found, tree->winner.last);
    g_autofree char *marked = search->problem->reader.type == ANSWER_LIST
                                  ? g_strdup_printf("Answer: [%s]", found)
                                  : g_strdup_printf("Answer: %s", found);
    search_find_answer(search, answer, marked);
    if (!answer->answer)
        thought_mark(answer, THOUGHT_UNREADABLE, "the solver's answer is not of the expected form");
    answer->scores.votes = tree->votes;
    if (search_add(search, answer, NULL, 0)->status != THOUGHT_KEPT)
        return false;
    answer_choose(search, answer);
    set_working(try, &tree->winner);
    if (tree->voters > 1)
        json_append_printf(search->report.notes,
                           "%u of the %u translations that leave one answer agree", tree->votes,
                           tree->voters);
    return true;
}

// A clash or several answers may be the problem's own fault. Other failures are the model's.
static bool is_verdict(DeductionKind kind) {
    return kind == DEDUCED_CLASH || kind == DEDUCED_SEVERAL_ANSWERS;
}

// Whether four fifths of each sentence's samples gave one reading.
static bool is_nearly_unanimous(const PuzzleTry *try) {
    enum { FIFTHS = 4 };
    guint samples = spec_count(&try->puzzle->search->spec, &n_key);
    for (guint i = 0; i < try->readings->len; i++) {
        const GArray *readings = try->readings->pdata[i];
        bool has_leader = !try->asks->pdata[i];
        for (guint j = 0; j < readings->len; j++)
            has_leader |= 5 * g_array_index(readings, Reading, j).samples >= FIFTHS * samples;
        if (!has_leader)
            return false;
    }
    return true;
}

static void note_failure(const PuzzleTry *try, const Branch *branch) {
    Puzzle *puzzle = try->puzzle;
    const char *untranslated = untranslated_sentence(try);
    bool has_verdict = !untranslated && is_verdict(branch->deduction.kind);
    if (puzzle->failure && (puzzle->has_verdict || !has_verdict))
        return;
    g_free(puzzle->failure);
    puzzle->failure = untranslated
                          ? g_strdup_printf("this could not be translated: \"%s\"", untranslated)
                          : explain_failure(try->variables, try->problem, branch->translations,
                                            &branch->deduction);
    puzzle->has_verdict = has_verdict;
    puzzle->is_sure = is_nearly_unanimous(try);
    set_working(try, branch);
}

// Returns whether it found the answer.
static bool search_translations(PuzzleTry *try) {
    Search *search = try->puzzle->search;
    guint n = spec_count(&search->spec, &n_key);
    // Once one try has failed, a single answer from the next is no longer evidence enough.
    bool may_stop_early = spec_is_on(&search->spec, &early_key) && !try->puzzle->failure;
    translate_sentences(try, (TranslationDraw){true, 1});
    for (bool is_last = n == 1; !search->stop; is_last = true) {
        if (is_last || may_stop_early) {
            g_auto(TreeResult) tree = translation_tree_search(
                search, try->thought, try->variables, try->problem, try->readings, is_last ? n : 1);
            if (tree.winner.translations && !untranslated_sentence(try) &&
                choose_winner(try, &tree))
                return true;
            if (is_last) {
                note_failure(try, &tree.likeliest);
                break;
            }
        }
        translate_sentences(try, (TranslationDraw){false, n - 1});
    }
    return false;
}

static bool try_declaration(Puzzle *puzzle, const Ask *ask, guint sample) {
    Search *search = puzzle->search;
    Thought *root = graph_root(search->graph);
    const Sample *written = &ask->reply->samples[sample];
    g_autoptr(GError) error = NULL;
    g_autoptr(Declaration) declaration =
        written->finish == FINISH_STOP ? declaration_read(written->text, &error) : NULL;
    if (!declaration) {
        add_unusable(search, ask, sample, root, error);
        return false;
    }
    g_autofree char *text = declaration_to_text(declaration);
    if (g_ptr_array_find_with_equal_func(puzzle->declared, text, g_str_equal, NULL))
        return false;
    g_ptr_array_add(puzzle->declared, g_strdup(text));
    g_auto(WordProblem) problem = clauses_cut(search->problem->text, declaration);
    if (!declaration_is_faithful(declaration, &problem, &error)) {
        add_unusable(search, ask, sample, root, error);
        return false;
    }
    g_autoptr(Variables) variables = variables_new(declaration);
    g_autoptr(GPtrArray) asks = g_ptr_array_new_with_free_func((GDestroyNotify)ask_free);
    g_autoptr(GPtrArray) readings = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < problem.sentences->len; i++) {
        g_ptr_array_add(readings, g_array_new(FALSE, FALSE, sizeof(Reading)));
        g_array_set_clear_func(readings->pdata[i], (GDestroyNotify)reading_clear);
    }
    Thought *thought = search_add(search, thought_new(KIND_STEP, text, root), ask, sample);
    return search_translations(&(PuzzleTry){puzzle, &problem, variables, thought, asks, readings});
}

// Samples often repeat a declaration, so twice as many are drawn as are wanted.
static guint further_declarations(const Spec *spec) {
    return 2 * (spec_count(spec, &declarations_key) - 1);
}

static bool try_declarations(Puzzle *puzzle, TranslationDraw draw) {
    Search *search = puzzle->search;
    g_auto(WordProblem) problem = word_problem_read(search->problem->text, false);
    g_autoptr(Ask) ask = ask_for_declaration(search, problem.story, draw);
    for (guint i = 0; i < search_wait(search, ask)->count && !search->stop &&
                      puzzle->declared->len < spec_count(&search->spec, &declarations_key);
         i++)
        if (try_declaration(puzzle, ask, i))
            return true;
    return false;
}

static bool check_size(const Problem *problem, GError **error) {
    if (strlen(problem->text) > LIMIT_PUZZLE_BYTES)
        return fail(error, ERROR_USAGE, "constraints takes a problem of at most %d bytes",
                    LIMIT_PUZZLE_BYTES);
    g_auto(WordProblem) words = word_problem_read(problem->text, false);
    return words.sentences->len <= LIMIT_PUZZLE_SENTENCES ||
           fail(error, ERROR_USAGE, "constraints takes at most %d sentences, and this has %u",
                LIMIT_PUZZLE_SENTENCES, words.sentences->len);
}

static void search_constraints(Search *search) {
    g_autoptr(GError) error = NULL;
    if (!smt_load(&error) || !check_size(search->problem, &error)) {
        search_note_error(search, error);
        return;
    }
    Puzzle puzzle = {search, g_ptr_array_new_with_free_func(g_free)};
    guint further = further_declarations(&search->spec);
    bool is_answered =
        try_declarations(&puzzle, (TranslationDraw){true, 1}) ||
        (further && !search->stop && try_declarations(&puzzle, (TranslationDraw){false, further}));
    if (!is_answered && (puzzle.failure || !search->stop))
        json_append_printf(search->report.warnings, "%s",
                           puzzle.failure ? puzzle.failure
                                          : "the model did not declare what the problem is about");
    search->report.has_no_single_answer = !is_answered && puzzle.is_sure && puzzle.has_verdict;
    g_ptr_array_unref(puzzle.declared);
    g_free(puzzle.failure);
}

static void estimate_constraints(CostEstimate *estimate) {
    if (!check_size(estimate->problem, &estimate->error))
        return;
    guint sentences = clauses_most(estimate->problem->text);
    guint n = spec_count(estimate->spec, &n_key);
    guint declarations = spec_count(estimate->spec, &declarations_key);
    estimate_say(estimate, "declare what the problem is about, in up to %u way%s", declarations,
                 text_plural(declarations));
    estimate_say(estimate, "translate each sentence into constraints, up to %u time%s", n,
                 text_plural(n));
    estimate_say(estimate, "have the solver find the translations that leave one answer, and vote");
    estimate_count(estimate, 1, 1);
    estimate_count(estimate, declarations > 1, further_declarations(estimate->spec));
    estimate_count(estimate, declarations * sentences, 1);
    estimate_count(estimate, n > 1 ? declarations * sentences : 0, n - 1);
}

static const char *misfit_of_constraints(const Task *task) {
    AnswerType type = task->answer.reader.type;
    bool is_value = type == ANSWER_TEXT || type == ANSWER_NUMBER || type == ANSWER_MATH ||
                    type == ANSWER_CHOICE || type == ANSWER_LIST;
    return is_value && !task->kind->read_answer
               ? NULL
               : "its answer is not a name, a number, a list or a choice; use cot-sc or best-of-n";
}

static bool can_run_solver(bool needs_sandbox, GError **error) {
    return smt_load(error);
}

bool constraints_can_serve(const Problem *problem) {
    return !misfit_of_constraints(problem->task) && check_size(problem, NULL) && smt_load(NULL);
}

const Strategy constraints_strategy = {
    .name = "constraints",
    .search = search_constraints,
    .estimate = estimate_constraints,
    .keys = KEYS(&n_key, &declarations_key, &early_key),
    .defaults = "n=6,early=on",
    .effort = &n_key,
    .misfit = misfit_of_constraints,
    .can_run = can_run_solver,
};
