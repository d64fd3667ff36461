// `recount`: the task's rules count the names in an answer afresh, in all of its scope. A model
// misses a name in one sentence and finds it in another, so it need only find each name once.
#include "graphs/scheduler.h"

static bool check(const Op *op, const Task *task, GError **error) {
    return task->rules->recount ||
           yaml_fail(op->source, error, "recount needs rules that count, as `rules: keywords` do");
}

static void recount_one(Job *job) {
    Thought *thought = job->input->pdata[0];
    if (!thought->answer) {
        job_pass_on(job);
        return;
    }
    RulesInput input = problem_rules_input(scope_problem(job_scope(job)));
    g_autofree char *answer = job->run->search->task->rules->recount(&input, thought->answer);
    g_autoptr(GPtrArray) output = array_of_one(job_add_answer(job, thought, answer));
    job_finish(job, output);
}

static void start(Job *job) {
    job_for_each_thought(job, recount_one);
}

static void estimate(FlowWalk *walk, const Op *op, const GArray *input, GArray *output) {
    flow_append(output, input);
}

static void describe(GString *line, const Op *op, const Spec *spec) {
    g_string_append(line, "count each name of the answer in code");
}

const Operation recount_operation = {
    "recount", NULL, start, estimate, describe, .may_lack_value = true, .check = check};
