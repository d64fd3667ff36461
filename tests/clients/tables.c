// Drives the parts of the header that take tables of callbacks, evaluate, and read the store.
#include <reckon.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char TASK[] = "{description: d, answer: number, label: answer}";
static int destroyed, steps_asked, messages;
static double temperature;
static bool rules_are_broken;
static reckon_error *error;

static void must(reckon_code code) {
    if (code == RECKON_OK)
        return;
    fprintf(stderr, "%s\n", reckon_error_message(error));
    exit(1);
}

static void count_destroyed(void *payload) {
    destroyed++;
}

static reckon_finish write_seven(const reckon_request *request, reckon_reply *reply,
                                 void *payload) {
    temperature = request->temperature;
    for (messages = 0; request->roles[messages];)
        messages++;
    reckon_reply_set_text(reply, "7");
    return RECKON_FINISH_COMPLETE;
}

static reckon_check pass_by_half(const char *input, const char *answer, reckon_reply *reply,
                                 void *payload) {
    reckon_reply_set_score(reply, 0.5);
    return RECKON_CHECK_PASS;
}

static reckon_step end_at_once(const char *state, const char *line, reckon_reply *reply,
                               void *payload) {
    steps_asked++;
    reckon_reply_set_text(reply, rules_are_broken ? "out of order" : line);
    return rules_are_broken ? RECKON_STEP_BROKEN : RECKON_STEP_FINAL;
}

static reckon_run *new_run(reckon_engine *engine, const reckon_task *task, const char *strategy) {
    reckon_run *run = NULL;
    must(reckon_run_new(&run, engine, task, strategy, &error));
    must(reckon_run_set_input(run, NULL, "q", &error));
    return run;
}

static void solve_with_options(reckon_engine *engine, const reckon_task *task) {
    reckon_run *run = new_run(engine, task, "io");
    must(reckon_run_use(run, &(reckon_observer_table){RECKON_TABLE_VERSION, NULL, count_destroyed},
                        &error));
    must(reckon_run_set_option(run, "seed", "5", &error));
    must(reckon_run_set_option(run, "temperature", "0.25", &error));
    must(reckon_run_add_message(run, "user", "hello", &error));
    must(reckon_run_add_message(run, "assistant", "hello to you", &error));
    must(reckon_run_solve(run, &error));
    const reckon_result *result = reckon_run_result(run);
    printf("%s %s, score %g, seed %c, temperature %g, %d messages\n",
           reckon_status_name(result->status), result->answer, result->score,
           strstr(reckon_run_json(run, false), "\"seed\":")[7], temperature, messages);
    reckon_run_free(run);

    run = new_run(engine, task, "io");
    must(reckon_run_set_option(run, "problem-budget", "calls=0", &error));
    must(reckon_run_set_option(run, "problem-budget", "calls=9", &error));
    must(reckon_run_solve(run, &error));
    if (reckon_run_result(run)->limit == RECKON_LIMIT_PROBLEM)
        puts("lowered to no calls: stopped by the problem's limit");
    reckon_run_free(run);
}

static void take_steps(const char *title, reckon_engine *engine, const reckon_task *task) {
    reckon_run *run = new_run(engine, task, "tot-bfs");
    reckon_error *failure = NULL;
    steps_asked = 0;
    if (reckon_run_solve(run, &failure) == RECKON_OK)
        printf("%s: %s %s asking the rules\n", title, reckon_run_result(run)->answer,
               steps_asked ? "after" : "without");
    else if (reckon_error_cause(failure) == RECKON_CAUSE_CHECK)
        printf("%s: %s\n", title, reckon_error_message(failure));
    reckon_error_free(failure);
    reckon_run_free(run);
}

static void evaluate(reckon_engine *engine, const char *path) {
    reckon_task *task = NULL;
    must(reckon_task_parse(&task, "plain", TASK, &error));
    reckon_eval *eval = reckon_eval_new(task);
    must(reckon_eval_set(eval, "strategy", "io", &error));
    must(reckon_eval_read(eval, path, &error));
    must(reckon_eval_prepare(eval, engine, &error));
    must(reckon_eval_run(eval, &error));
    const reckon_progress *progress = reckon_eval_progress(eval);
    const char *accuracy = strstr(reckon_eval_summary(eval, "json"), "\"accuracy\":");
    printf("evaluation: %d of %d runs, accuracy %g\n", (int)progress->done, (int)progress->total,
           strtod(strchr(accuracy, ':') + 1, NULL));
    reckon_eval_free(eval);
    reckon_task_free(task);
}

static int count_runs(reckon_store *store) {
    int count = -1;
    int64_t cursor = 0;
    for (const char *json = ""; json; count++)
        must(reckon_store_next(store, &cursor, &json, &error));
    return count;
}

int main(int argc, char **argv) {
    reckon_options *options = reckon_options_new();
    reckon_model_table model = {RECKON_TABLE_VERSION + 1, NULL, count_destroyed, write_seven};
    if (reckon_options_use_model(options, "seven", &model, NULL) == RECKON_BAD_INPUT)
        puts("a table from a later header: refused");
    model.version = RECKON_TABLE_VERSION;
    reckon_engine *engine = NULL;
    reckon_engine *replaying = NULL;
    must(reckon_options_use_model(options, "seven", &model, &error));
    must(reckon_engine_open(&engine, options, &error));
    must(reckon_options_set(options, "replay", "on", &error));
    must(reckon_engine_open(&replaying, options, &error));
    reckon_options_free(options);

    reckon_task *task = NULL;
    must(reckon_task_parse(&task, "mine", TASK, &error));
    must(reckon_task_use(task,
                         &(reckon_task_table){RECKON_TABLE_VERSION, NULL, count_destroyed,
                                              pass_by_half, end_at_once},
                         &error));
    solve_with_options(engine, task);
    take_steps("steps", engine, task);
    rules_are_broken = true;
    take_steps("replay", replaying, task);
    take_steps("broken rules", engine, task);
    evaluate(engine, argv[argc - 1]);
    reckon_task_free(task);
    reckon_engine_free(replaying);
    reckon_engine_free(engine);

    reckon_store *store = NULL;
    must(reckon_store_open(&store, NULL, &error));
    int before = count_runs(store);
    must(reckon_store_delete(store, NULL, &error));
    printf("stored: %d runs, and %d after deleting\n", before, count_runs(store));
    reckon_store_free(store);
    printf("destroyed: %d payloads\n", destroyed);
    return 0;
}
