// Program of Thoughts: the model translates the problem into Python, and the programs' outputs
// vote.
//
// Programs are drawn in waves. The first is greedy, and the others are sampled. A program that
// crashes or prints no answer goes back to the model once, and its correction votes in its place.
// Under early=on a chain is drawn beside the first program. The two ways seldom make the same
// mistake, so the search stops when a program agrees with the chain. The chain has no vote, but of
// answers with equal votes the one that it agrees with wins. The check judges only the winner.
#include "strategies/program.h"

#include "base/pattern.h"
#include "base/text.h"
#include "process/run/interpreter.h"
#include "process/sandbox/sandbox.h"
#include "read/math/stated_sums.h"
#include "search/answers.h"
#include "search/majority_vote.h"
#include "search/program_runs.h"
#include "strategies/strategies.h"

typedef struct {
    Search *search;
    ProgramRuns runs;
    MajorityVote majority;
    guint drawn;           // programs asked for, without their corrections
    char *chain_key;       // what the chain would vote for; NULL without a chain or its answer
    bool has_sound_chain;  // it writes sums out, all of them rightly, and its numbers are small
    const Thought *failed; // the last program that gave no answer; may be NULL
} ProgramVote;

// A sample that was asked for as a program.
typedef struct {
    const Ask *ask;
    guint sample;
    Thought *thought; // outside the graph until it has run
} ProgramDraft;

static bool draws_chain(const Spec *spec) {
    return spec_is_on(spec, &early_key) && spec_count(spec, &n_key) > 1;
}

static Request *request_programs(Search *search, PromptId prompt, const Bindings *bindings) {
    Request *request = search_request(search, search->problem, prompt, bindings, 1);
    request->fence = "python";
    return request;
}

// `wanted` more of them, or as many as the budget has room for. The first comes alone.
static Ask *ask_for_programs(ProgramVote *vote, guint wanted) {
    Search *search = vote->search;
    PromptId prompt = task_prompt(search->task, "program");
    Request *request = request_programs(search, prompt, &(Bindings){0});
    if (!vote->drawn)
        search_make_greedy(search, request);
    else if (search->spec.fills_budget)
        request->samples = MAX(scheduler_samples_that_fit(search->calls, request, wanted), 1);
    else
        request->samples = wanted;
    g_autofree char *draw = text_from_number(vote->drawn);
    vote->drawn += request->samples;
    return search_ask(search, ROLE_GENERATOR, prompt, request, draw);
}

static Ask *ask_for_correction(Search *search, const Thought *program) {
    PromptId prompt = task_prompt(search->task, "program_fix");
    Bindings bindings = {.draft = program->text, .feedback = program->reason};
    g_autofree char *draw = text_from_number(program->id);
    return search_ask(search, ROLE_GENERATOR, prompt, request_programs(search, prompt, &bindings),
                      draw);
}

// A program says True where a chain says yes.
static char *key_of(ProgramVote *vote, const Thought *voter) {
    char *key = majority_vote_key(&vote->majority, &vote->search->problem->reader, voter);
    const char *truth = g_str_equal(key, "yes") ? "true" : g_str_equal(key, "no") ? "false" : NULL;
    if (!truth)
        return key;
    g_free(key);
    return g_strdup(truth);
}

static void read_chain(ProgramVote *vote, Ask *ask) {
    Search *search = vote->search;
    Thought *chain =
        search_wait(search, ask)->count
            ? search_read_sample(search, ask, 0, KIND_ANSWER, graph_root(search->graph))
            : NULL;
    if (!chain || search_add(search, chain, ask, 0)->status != THOUGHT_KEPT)
        return;
    thought_mark(chain, THOUGHT_PRUNED, "a chain has no vote");
    vote->chain_key = key_of(vote, chain);
    PATTERN(large_number, "\\d(?:,?\\d){5}"); // a step that is not written out is likely wrong
    StatedSums sums = stated_sums_check(chain->text);
    vote->has_sound_chain =
        sums.right && !sums.wrong && !pattern_matches(&large_number, chain->text);
}

// NULL for a sample that was never sent.
static Thought *read_program(const Ask *ask, guint index, Thought *parent) {
    const Sample *sample = &ask->reply->samples[index];
    if (sample->finish != FINISH_STOP)
        return search_unusable(ask, index, KIND_STEP, parent);
    g_autofree char *program = program_in_reply(sample->text);
    Thought *thought = thought_new(KIND_STEP, program ? program : sample->text, parent);
    if (!program)
        thought_mark(thought, THOUGHT_UNREADABLE, "the reply holds no program");
    return thought;
}

// Adds the samples to `drafts`, and starts their programs.
static void start_programs(ProgramVote *vote, Ask *ask, Thought *parent, GArray *drafts) {
    const Reply *reply = search_wait(vote->search, ask);
    for (guint i = 0; i < reply->count; i++) {
        ProgramDraft draft = {ask, i, read_program(ask, i, parent)};
        if (!draft.thought)
            continue;
        if (draft.thought->status == THOUGHT_KEPT)
            program_start(&vote->runs, draft.thought->text);
        g_array_append_val(drafts, draft);
    }
}

static void count_output(ProgramVote *vote, Thought *program, const ProgramOutput *output) {
    Search *search = vote->search;
    Thought *answer = thought_new(KIND_ANSWER, output->line, program);
    answer->answer = program_read_line(search, output->line);
    g_autofree char *misfit = answer->answer ? check_form(search->problem, answer) : NULL;
    if (!answer->answer)
        thought_mark(answer, THOUGHT_UNREADABLE,
                     "the program printed no answer of the expected form");
    else if (misfit)
        thought_mark(answer, THOUGHT_INVALID, misfit);
    if (search_add(search, answer, NULL, 0)->status != THOUGHT_KEPT) {
        vote->failed = answer;
        return;
    }
    g_autofree char *rounded = program_read_line(search, output->rounded);
    Thought voter = {.text = answer->text, .answer = rounded ? rounded : answer->answer};
    majority_vote_count(&vote->majority, answer, key_of(vote, &voter));
}

// Adds the program to the graph, and counts its vote. Returns whether a correction may help.
static bool finish_program(ProgramVote *vote, const ProgramDraft *draft) {
    Thought *program = draft->thought;
    g_auto(ProgramOutput) output = {0};
    if (program->status == THOUGHT_KEPT)
        output = program_wait(&vote->runs, program->text);
    if (output.failure) {
        thought_mark(program, THOUGHT_INVALID, output.failure);
        vote->failed = program;
    }
    search_add(vote->search, program, draft->ask, draft->sample);
    if (output.line)
        count_output(vote, program, &output);
    return output.failure && !output.timed_out;
}

// The answer of a program that agrees with the chain, or NULL.
static Thought *agreed_answer(const ProgramVote *vote) {
    return vote->chain_key ? g_hash_table_lookup(vote->majority.by_key, vote->chain_key) : NULL;
}

static void correct_programs(ProgramVote *vote, const GPtrArray *crashed) {
    g_autoptr(GPtrArray) asks = g_ptr_array_new_with_free_func((GDestroyNotify)ask_free);
    for (guint i = 0; i < crashed->len && !search_is_over(vote->search); i++)
        g_ptr_array_add(asks, ask_for_correction(vote->search, crashed->pdata[i]));
    g_autoptr(GArray) drafts = g_array_new(FALSE, FALSE, sizeof(ProgramDraft));
    for (guint i = 0; i < asks->len; i++)
        start_programs(vote, asks->pdata[i], crashed->pdata[i], drafts);
    for (guint i = 0; i < drafts->len; i++)
        finish_program(vote, &g_array_index(drafts, ProgramDraft, i));
}

static void run_wave(ProgramVote *vote, guint wanted) {
    Search *search = vote->search;
    bool is_first = !vote->drawn;
    g_autoptr(GPtrArray) asks = g_ptr_array_new_with_free_func((GDestroyNotify)ask_free);
    g_ptr_array_add(asks, ask_for_programs(vote, wanted));
    if (is_first && wanted > 1 && !search->spec.fills_budget)
        g_ptr_array_add(asks, ask_for_programs(vote, wanted - 1));
    g_autoptr(Ask) chain = is_first && draws_chain(&search->spec)
                               ? search_start_likeliest(search, PROMPT_REASON)
                               : NULL;

    g_autoptr(GArray) drafts = g_array_new(FALSE, FALSE, sizeof(ProgramDraft));
    for (guint i = 0; i < asks->len; i++)
        start_programs(vote, asks->pdata[i], graph_root(search->graph), drafts);
    g_autoptr(GPtrArray) crashed = g_ptr_array_new();
    for (guint i = 0; i < drafts->len; i++)
        if (finish_program(vote, &g_array_index(drafts, ProgramDraft, i)))
            g_ptr_array_add(crashed, g_array_index(drafts, ProgramDraft, i).thought);
    correct_programs(vote, crashed);
    if (chain)
        read_chain(vote, chain);
}

// Under early=on any program may be the last, so they come one at a time.
static guint next_wave(const ProgramVote *vote) {
    guint wave = majority_vote_next_wave(&vote->majority, vote->search, vote->drawn);
    return agreed_answer(vote) ? 0 : draws_chain(&vote->search->spec) ? MIN(wave, 1) : wave;
}

// A program is better than a chain at arithmetic, and no better at understanding the problem. So
// where they disagree, `auto` takes the chain if its sums hold, or if the programs all differ.
// Returns the reason, or NULL where the programs decide.
static const char *why_chain_answers(const ProgramVote *vote) {
    guint voters = vote->majority.voters->len;
    if (!vote->search->spec.is_automatic || !vote->chain_key || !voters || agreed_answer(vote))
        return NULL;
    if (vote->has_sound_chain)
        return "the programs disagree with a chain of working whose sums are right";
    return voters > 1 && vote->majority.candidates->len == voters
               ? "no two programs gave the same answer"
               : NULL;
}

static void declare_winner(ProgramVote *vote) {
    Search *search = vote->search;
    Thought *agreed = agreed_answer(vote);
    const char *reason = why_chain_answers(vote);
    if (reason) {
        json_append_printf(search->report.warnings, "%s", reason);
        return;
    }
    if (agreed) { // the first wins among equals
        g_ptr_array_remove(vote->majority.candidates, agreed);
        g_ptr_array_insert(vote->majority.candidates, 0, agreed);
    }
    if (!majority_vote_declare(&vote->majority, search, vote->drawn)) {
        if (vote->failed)
            json_append_printf(search->report.warnings, "no program gave an answer: %s",
                               vote->failed->reason);
        return;
    }
    search->report.working = g_strdup(thought_parent(search->answers.chosen)->text);
    if (search->answers.chosen == agreed)
        json_append_printf(search->report.notes, "a chain of working reached the same answer");
}

static void search_program(Search *search) {
    ProgramVote vote = {search, program_runs_new(search), majority_vote_new()};
    for (guint wave; (wave = next_wave(&vote));)
        run_wave(&vote, wave);
    declare_winner(&vote);
    program_runs_clear(&vote.runs);
    majority_vote_clear(&vote.majority);
    g_free(vote.chain_key);
}

static void estimate_program(CostEstimate *estimate) {
    guint n = spec_count(estimate->spec, &n_key);
    if (draws_chain(estimate->spec)) {
        estimate_say(estimate, "write a chain of working, which has no vote");
        estimate_say(estimate, "write up to %u Python programs, until one agrees with the chain",
                     n);
        estimate_count(estimate, 1 + n, 1);
    } else {
        estimate_say(estimate, "write %u Python program%s", n, text_plural(n));
        estimate_count(estimate, 1, 1);
        estimate_count(estimate, n > 1, n - 1);
    }
    estimate_say(estimate, "run each in the sandbox, and ask once more for each that crashes");
    estimate_say(estimate, "take the answer that most of them print");
    estimate_count(estimate, n, 1);
}

static const char *misfit_of_program(const Task *task) {
    AnswerType type = task->answer.reader.type;
    bool is_long = type == ANSWER_CODE || type == ANSWER_DOCUMENT || type == ANSWER_RAW ||
                   task->kind->read_answer;
    return is_long ? "its answer is not a value that a program prints on one line; use cot-sc or "
                     "best-of-n"
                   : NULL;
}

static bool can_run_programs(bool needs_sandbox, GError **error) {
    return python_can_run(error) && (!needs_sandbox || sandbox_check(error));
}

const char *program_unmet_need(const Spec *spec) {
    const char *misfit = misfit_of_program(spec->task);
    return misfit                  ? misfit
           : !python_interpreter() ? "there is no python3 on PATH"
           : !sandbox_check(NULL)  ? "this machine cannot confine what a model writes"
                                   : NULL;
}

const Strategy program_strategy = {
    .name = "program",
    .search = search_program,
    .estimate = estimate_program,
    .keys = KEYS(&n_key, &early_key),
    .defaults = "n=3",
    .effort = &n_key,
    .misfit = misfit_of_program,
    .can_run = can_run_programs,
};
