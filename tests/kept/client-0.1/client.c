// A program written against release 0.1, with that release's header. It calls every function.
#include "reckon.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (fputs(#condition "\n", stderr), exit(1)))

enum { SOLVES, CANCELS, BREAKS };

static reckon_finish model(const reckon_request *request, reckon_reply *reply, void *payload) {
    REQUIRE(strcmp(request->roles[0], "user") == 0 && request->texts[0] &&
            request->max_tokens == 9);
    REQUIRE(request->temperature == 0.5 && !request->stop[0] && strstr(request->prompt, "start"));
    reckon_reply_set_text(reply, payload);
    reckon_reply_set_tokens(reply, 3, 2);
    return RECKON_FINISH_COMPLETE;
}

static reckon_step rules(const char *state, const char *line, reckon_reply *reply, void *payload) {
    reckon_reply_set_text(reply, "there");
    return strcmp(line, "go") == 0 ? RECKON_STEP_FINAL : RECKON_STEP_NONE;
}

static reckon_check checker(const char *input, const char *answer, reckon_reply *reply,
                            void *payload) {
    reckon_reply_set_score(reply, 1);
    return *(int *)payload == BREAKS ? RECKON_CHECK_BROKEN
           : strcmp(answer, "there") ? RECKON_CHECK_FAIL
                                     : RECKON_CHECK_PASS;
}

static double person(const char *input, const char *thought, void *payload) {
    return 5;
}

static void watcher(const reckon_event *event, void *events) {
    *(int *)events += event->kind == RECKON_EVENT_SEARCH && event->thoughts > 0 && event->usage;
}

static reckon_engine *open_engine(void) {
    reckon_options *options = reckon_options_new();
    reckon_engine *engine = NULL;
    reckon_error *error = NULL;
    REQUIRE(reckon_version()[0] && reckon_option_at(0)->name);
    REQUIRE(reckon_options_set(options, "max-tokens", "many", &error) == RECKON_BAD_INPUT);
    REQUIRE(reckon_error_message(error)[0]);
    reckon_error_free(error);
    reckon_options_set(options, "max-tokens", "9", NULL);
    reckon_options_set(options, "temperature", "0.5", NULL);
    reckon_options_set(options, "no-store", NULL, NULL);
    reckon_options_set_model(options, "kept", model, "go");
    REQUIRE(reckon_engine_open(&engine, options, NULL) == RECKON_OK);
    reckon_options_free(options);
    return engine;
}

static void check_result(const reckon_result *result) {
    REQUIRE(result->status == RECKON_SOLVED && result->stop == RECKON_STOP_DONE);
    REQUIRE(strcmp(result->answer, "there") == 0 && strcmp(result->task, "ask") == 0);
    REQUIRE(strcmp(result->path[0], "go") == 0 && !result->path[1] && !result->warnings[0]);
    REQUIRE(result->usage->calls == 1 && result->usage->prompt_tokens == 3);
    REQUIRE(isnan(result->usage->cost_usd) && result->thoughts == 2 && result->volume == 1);
}

int main(void) {
    reckon_engine *engine = open_engine();
    reckon_task *task = NULL;
    REQUIRE(reckon_task_load(&task, "ask", NULL) == RECKON_OK);
    reckon_task_set_rules(task, rules, NULL);

    int round = SOLVES;
    reckon_task_set_checker(task, checker, &round);
    for (; round <= BREAKS; round++) {
        reckon_run *run = NULL;
        const char *plan = NULL;
        int events = 0;
        REQUIRE(reckon_run_new(&run, engine, task, "tot-dfs:depth=2", NULL) == RECKON_OK);
        REQUIRE(reckon_run_set_input(run, "question", "start", NULL) == RECKON_OK);
        reckon_run_set_label(run, "there");
        reckon_run_set_person(run, person, NULL);
        reckon_run_set_watcher(run, watcher, &events);
        REQUIRE(reckon_run_plan(run, true, &plan, NULL) == RECKON_OK && strstr(plan, "most_calls"));
        if (round == CANCELS)
            reckon_run_cancel(run);
        REQUIRE(reckon_run_solve(run, NULL) == (round == BREAKS ? RECKON_FAILED : RECKON_OK) &&
                events > 0);
        if (round == CANCELS)
            REQUIRE(reckon_run_result(run)->stop == RECKON_STOP_INTERRUPTED);
        else if (round == SOLVES)
            check_result(reckon_run_result(run));
        REQUIRE(strstr(reckon_run_json(run, true), "\"parents\""));
        reckon_run_free(run);
    }
    reckon_task_free(task);
    reckon_engine_free(engine);
    return 0;
}
