// Built against the header of 0.3.0, beside it. It exits 0 while that release's promises hold.
#include "reckon.h"

#include <string.h>

static reckon_finish write_sample(const reckon_request *request, reckon_reply *reply,
                                  void *payload) {
    reckon_reply_set_text(reply, "Answer: 7");
    return RECKON_FINISH_COMPLETE;
}

static reckon_check check(const char *input, const char *answer, reckon_reply *reply,
                          void *payload) {
    return strcmp(answer, "7") == 0 ? RECKON_CHECK_PASS : RECKON_CHECK_FAIL;
}

static bool solves(reckon_engine *engine, const reckon_task *task) {
    reckon_run *run = NULL;
    bool does = !reckon_run_new(&run, engine, task, "cot", NULL) &&
                !reckon_run_set_json(run, "\"Name a prime.\"", NULL) &&
                !reckon_run_solve(run, NULL) && reckon_run_result(run)->status == RECKON_SOLVED;
    reckon_run_free(run);
    return does;
}

static bool exports(const reckon_options *options) {
    reckon_store *store = NULL;
    reckon_export *data = NULL;
    const char *line = NULL;
    bool does = !reckon_store_open(&store, options, NULL) &&
                !reckon_export_new(&data, store, "sft", NULL, "primes", NULL) &&
                !reckon_export_next(data, &line, NULL) && line && strstr(line, "Answer: 7") &&
                !reckon_export_next(data, &line, NULL) && !line && *reckon_export_summary(data);
    reckon_export_free(data);
    reckon_store_free(store);
    return does;
}

int main(void) {
    reckon_options *options = reckon_options_new();
    reckon_engine *engine = NULL;
    reckon_task *task = NULL;
    reckon_model_table model = {RECKON_TABLE_VERSION, .write = write_sample};
    bool holds =
        !reckon_options_use_model(options, "seven", &model, NULL) &&
        !reckon_options_set(options, "store", "store.db", NULL) &&
        !reckon_engine_open(&engine, options, NULL) &&
        !reckon_task_parse(&task, "primes", "description: Answer.", NULL) &&
        !reckon_task_use(task, &(reckon_task_table){RECKON_TABLE_VERSION, .check = check}, NULL) &&
        solves(engine, task) && exports(options);
    reckon_task_free(task);
    reckon_engine_free(engine);
    reckon_options_free(options);
    return !holds;
}
