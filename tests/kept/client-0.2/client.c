// Built against the header of 0.2.0, beside it. It exits 0 while that release's promises hold.
#include "reckon.h"

#include <string.h>

static reckon_finish write_sample(const reckon_request *request, reckon_reply *reply,
                                  void *payload) {
    reckon_reply_set_text(reply, "Answer: 7");
    return RECKON_FINISH_COMPLETE;
}

static reckon_check check(const char *input, const char *answer, reckon_reply *reply,
                          void *payload) {
    reckon_reply_set_key(reply, "odd");
    return strcmp(answer, "7") == 0 ? RECKON_CHECK_PASS : RECKON_CHECK_FAIL;
}

static bool solves(reckon_engine *engine, const reckon_task *task) {
    reckon_run *run = NULL;
    bool does = !reckon_run_new(&run, engine, task, "consensus:n=3", NULL) &&
                !reckon_run_set_json(run, "\"Name a prime.\"", NULL) &&
                !reckon_run_set_option(run, "seed", "3", NULL) && !reckon_run_solve(run, NULL) &&
                reckon_run_result(run)->status == RECKON_SOLVED &&
                strcmp(reckon_run_result(run)->key, "odd") == 0 &&
                strcmp(reckon_run_thought_at(run, 1)->answer, "7") == 0;
    reckon_run_free(run);
    return does;
}

static bool tunes(reckon_engine *engine, const reckon_task *task) {
    reckon_eval *eval = reckon_eval_new(task);
    bool does = !reckon_eval_set(eval, "tune", NULL, NULL) &&
                !reckon_eval_read_text(eval, "rows.txt", "a\nb\nc\nd\n", NULL) &&
                !reckon_eval_prepare(eval, engine, NULL) && !reckon_eval_run(eval, NULL) &&
                reckon_eval_progress(eval)->stop == RECKON_STOP_DONE &&
                strstr(reckon_eval_summary(eval, "json"), "\"held_out\"");
    reckon_eval_free(eval);
    return does;
}

int main(void) {
    reckon_options *options = reckon_options_new();
    reckon_engine *engine = NULL;
    reckon_task *task = NULL;
    reckon_model_table model = {RECKON_TABLE_VERSION, .write = write_sample};
    bool holds =
        !reckon_options_use_model(options, "seven", &model, NULL) &&
        !reckon_engine_open(&engine, options, NULL) &&
        !reckon_task_parse(&task, "primes", "description: Answer.", NULL) &&
        !reckon_task_use(task, &(reckon_task_table){RECKON_TABLE_VERSION, .check = check}, NULL) &&
        solves(engine, task) && tunes(engine, task);
    reckon_task_free(task);
    reckon_engine_free(engine);
    reckon_options_free(options);
    return !holds;
}
