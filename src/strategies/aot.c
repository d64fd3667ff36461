// Algorithm of Thoughts (Sel et al.): worked examples lead the model to write a whole search in one
// reply. That trace is read into the graph, and every answer in it is checked, so a solution counts
// even where the model ran past it or misreported it. Under `guide`, search/guided_trace.c runs
// instead.
#include "base/limits.h"
#include "base/text.h"
#include "read/reply/cleanup.h"
#include "search/answers.h"
#include "search/aot_trace.h"
#include "search/generate.h"
#include "search/guided_trace.h"
#include "search/tree.h"
#include "strategies/strategies.h"

#include <math.h>
#include <string.h>

static const char *examples_lack(const Spec *spec);

static const Param trace_key = {"trace", TRACE_DFS, .words = WORDS("dfs", "bfs", "random"),
                                .unmet_need = examples_lack};
static const Param length_key = {"length", LENGTH_NORMAL,
                                 .words = WORDS("short", "normal", "long")};

static const TraceRules *trace_rules(const Task *task) {
    return &task->rules->trace;
}

static const char *examples_lack(const Spec *spec) {
    bool are_written = trace_rules(spec->task)->write_example && !spec->task->prompts.traces;
    bool are_default =
        spec_count(spec, &trace_key) == TRACE_DFS && spec_count(spec, &length_key) == LENGTH_NORMAL;
    return are_written || are_default ? NULL
                                      : "trace and length need worked examples that rules write";
}

static Request *greedy_request(Search *search, PromptId prompt, const Bindings *bindings) {
    Request *request = search_request(search, search->problem, prompt, bindings, 1);
    if (isnan(search->sampling.temperature))
        request->temperature = 0;
    return request;
}

// The complete lines of a reply, without its thinking.
static char *usable_text(const Sample *sample) {
    char *text = strip_reasoning(sample->finish == FINISH_REFUSED ? "" : sample->text);
    char *last_break = strrchr(text, '\n');
    if (sample->finish == FINISH_LENGTH)
        *(last_break ? last_break : text) = '\0';
    return text;
}

// The warm start: the suggestion that agrees most with the others. NULL when there is none.
static Thought *find_opening(Search *search) {
    Thought *root = graph_root(search->graph);
    g_autoptr(Ask) ask =
        search_ask(search, ROLE_GENERATOR, PROMPT_AOT_START,
                   greedy_request(search, PROMPT_AOT_START, &(Bindings){.state = root->state}), "");
    g_autofree char *text = usable_text(search_wait(search, ask)->samples);
    g_auto(Items) items = prose_items(text, true);
    RulesInput facts = problem_rules_input(search->problem);
    g_autofree char *step = facts.rules->trace.choose_opening(&facts, items.lines);
    if (step) {
        g_auto(Move) move = search_step(search, root, step);
        return search_add(search, thought_from_move(search->problem, &move, step, root), ask, 0);
    }
    Thought *unusable = search_unusable(ask, 0, KIND_STEP, root);
    if (!unusable && !search->stop) {
        unusable = thought_new(KIND_STEP, text, root);
        thought_mark(unusable, THOUGHT_UNREADABLE, "the reply suggests no step to start from");
    }
    if (unusable)
        search_add(search, unusable, ask, 0);
    return NULL;
}

static Ask *ask_for_trace(Search *search, const Thought *start) {
    const Spec *spec = &search->spec;
    g_autofree char *steps = state_steps(start);
    Bindings bindings = {.steps = steps,
                         .state = state_text(start),
                         .trace_style = spec_count(spec, &trace_key),
                         .trace_length = spec_count(spec, &length_key)};
    Request *request = greedy_request(search, PROMPT_AOT, &bindings);
    // The task's limit is meant for one way to the answer, and a search tries several.
    if (!search->sampling.max_tokens && !search->task->prompts.all[PROMPT_AOT].max_tokens)
        request->max_tokens = MIN(2 * request->max_tokens, LIMIT_REPLY_TOKENS);
    if (spec_is_on(spec, &early_key))
        request->watch = trace_watch(search->problem);
    return search_ask(search, ROLE_GENERATOR, PROMPT_AOT, request, "");
}

// Every answer in the trace is checked, so that none is lost to what the model went on to say.
static void check_answers(Search *search, const GPtrArray *thoughts) {
    for (guint i = 0; i < thoughts->len; i++)
        if (((Thought *)thoughts->pdata[i])->answer)
            answer_start_check(search, search->problem, thoughts->pdata[i]);
    for (guint i = 0; i < thoughts->len; i++) {
        const Check *check = answer_check(search, thoughts->pdata[i]);
        if (check && !search_is_solved(search))
            add_candidate(search, thoughts->pdata[i], NULL);
        else if (check && !check->running)
            answer_finish_check(search, thoughts->pdata[i]);
    }
}

// Where no check can tell, the model's conclusion stands, unless it miscopies a faultless chain.
static void choose_result(Search *search, const Trace *trace, const GPtrArray *thoughts,
                          Thought *conclusion) {
    const Thought *best = answer_best(search);
    if (!best) {
        g_autoptr(GPtrArray) states = g_ptr_array_copy((GPtrArray *)thoughts, NULL, NULL);
        if (trace->root->kind == KIND_STEP)
            g_ptr_array_add(states, trace->root);
        choose_among_states(search, states);
        return;
    }
    bool is_faultless_chain = trace->is_chain && best->state && !trace->first_slip;
    if (conclusion && !search_is_solved(search) && !is_faultless_chain &&
        !thought_has_check_score(best) &&
        answer_check(search, conclusion)->outcome >= answer_check(search, best)->outcome)
        search->answers.chosen = conclusion;
}

static void prune_off_path(const GPtrArray *thoughts, const Thought *answer) {
    g_autoptr(GHashTable) on_path = g_hash_table_new(NULL, NULL);
    for (const Thought *at = answer; at; at = thought_parent(at))
        g_hash_table_add(on_path, (Thought *)at);
    for (guint i = 0; i < thoughts->len; i++) {
        Thought *thought = thoughts->pdata[i];
        if (thought->status == THOUGHT_KEPT && !g_hash_table_contains(on_path, thought))
            thought_mark(thought, THOUGHT_PRUNED, NULL);
    }
}

static const char OTHER_FAILURE[] = "other";

// The categories of Sel et al., of which the first to occur counts. NULL for none.
static const char *class_failure(const Search *search, const Trace *trace,
                                 const Thought *conclusion, bool ran_out) {
    const TraceRules *rules = trace_rules(search->task);
    const Thought *best = answer_best(search);
    if (search_is_solved(search)) {
        if (conclusion == best)
            return NULL;
        if (trace->solution ? trace->went_on
                            : best->id + 1 < search->graph->thoughts->len - (conclusion != NULL))
            return "searched_on";
        return conclusion ? "wrong_expression" : ran_out ? "out_of_tokens" : NULL;
    }
    if (rules->choose_opening && trace->root->kind == KIND_INPUT)
        return "no_starting_word";
    if (trace->first_slip)
        return trace->first_slip;
    if (ran_out)
        return "out_of_tokens";
    const Thought *reached = trace->cursor->state ? trace->cursor : thought_parent(trace->cursor);
    if (rules->is_too_early_to_answer && rules->is_too_early_to_answer(reached->state))
        return "premature_answer";
    return best && best->status != THOUGHT_INVALID ? NULL : OTHER_FAILURE;
}

static void report(Search *search, const Trace *trace, const char *failure) {
    const TraceRules *rules = trace_rules(search->task);
    guint steps = trace->steps + (trace->root->kind == KIND_STEP);
    guint plain = rules->count_plain_dfs ? rules->count_plain_dfs(search->problem->start) : 0;
    bool recovered = failure && search_is_solved(search);
    search->report.failure_class = failure == OTHER_FAILURE ? NULL : failure;
    json_object_set_new(search->report.details, "trace",
                        json_pack("{si so so sb}", "nodes", steps, "plain_dfs_nodes",
                                  plain ? json_integer(plain) : json_null(), "failure",
                                  json_text_or_null(failure), "recovered", recovered));
    if (plain)
        json_append_printf(search->report.notes, "the trace visits %u node%s, and plain DFS %u",
                           steps, text_plural(steps), plain);
    if (failure)
        json_append_printf(search->report.notes, "the trace's failure: %s%s", failure,
                           recovered ? "; its solution was recovered" : "");
}

static void search_aot(Search *search) {
    if (spec_count(&search->spec, &guide_key) != GUIDE_OFF) {
        search_guided_trace(search);
        return;
    }
    Thought *opening = trace_rules(search->task)->choose_opening ? find_opening(search) : NULL;
    Thought *start = opening ? opening : graph_root(search->graph);
    g_autoptr(Ask) ask = ask_for_trace(search, start);
    const Sample *sample = search_wait(search, ask)->samples;
    g_autofree char *text = usable_text(sample);
    g_autoptr(Trace) trace = trace_new(search->problem, start, text);
    trace->search = search;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++)
        trace_read_line(trace, *line);
    Thought *conclusion = sample->finish == FINISH_STOP ? trace_read_conclusion(trace, text) : NULL;

    g_autoptr(GPtrArray) thoughts = trace->thoughts;
    trace->thoughts = g_ptr_array_new();
    g_ptr_array_set_free_func(thoughts, NULL);
    for (guint i = 0; i < thoughts->len; i++)
        search_add(search, thoughts->pdata[i], ask, 0);
    search->counts.dropped_lines += trace->dropped_lines;
    check_answers(search, thoughts);
    choose_result(search, trace, thoughts, conclusion);
    prune_off_path(thoughts, answer_best(search));
    if (sample->finish != FINISH_MISSING)
        report(search, trace,
               class_failure(search, trace, conclusion, sample->finish == FINISH_LENGTH));

    Thought *unusable =
        search_is_solved(search) ? NULL : search_unusable(ask, 0, KIND_ANSWER, start);
    if (!unusable && !thoughts->len && sample->finish == FINISH_STOP) {
        unusable = thought_new(KIND_ANSWER, text, start);
        thought_mark(unusable, THOUGHT_UNREADABLE, "the reply holds no step and no answer");
    }
    if (unusable)
        search_add(search, unusable, ask, 0);
}

static void estimate_aot(CostEstimate *estimate) {
    if (spec_count(estimate->spec, &guide_key) != GUIDE_OFF) {
        estimate_guided_trace(estimate);
        return;
    }
    if (trace_rules(estimate->spec->task)->choose_opening) {
        estimate_say(estimate,
                     "ask for suggestions, and start from the one that fits the others best");
        estimate_count(estimate, 1, 1);
    }
    estimate_say(estimate, "ask for a whole search in one reply");
    estimate_say(estimate, "read its steps, and check every answer in it");
    estimate_count(estimate, 1, 1);
}

const Strategy aot_strategy = {
    .name = "aot",
    .search = search_aot,
    .estimate = estimate_aot,
    .works_in_parts = true,
    .keys = KEYS(&trace_key, &length_key, &early_key, &guide_key, &steps_key, &depth_key),
    .effort = &steps_key,
    .defaults = "early=on",
};
