// Strategies of a program's own, and handlers that take JSON.
#include <reckon.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static reckon_error *error;
static int destroyed;

static void must(reckon_code code) {
    if (code == RECKON_OK)
        return;
    fprintf(stderr, "%s\n", reckon_error_message(error));
    exit(1);
}

static void count_destroyed(void *payload) {
    destroyed++;
}

static int64_t beam(reckon_search *search, void *payload) {
    const int64_t *level = &(int64_t){0};
    size_t count = 1;
    while (count && !reckon_search_is_solved(search)) {
        count = reckon_search_wait(search, reckon_search_propose(search, level, count), &level);
        count = reckon_search_wait(search, reckon_search_value(search, level, count), &level);
        count = count > 2 ? 2 : count;
    }
    return RECKON_BEST_SO_FAR;
}

static int64_t last_to_pass(reckon_search *search, void *payload) {
    const int64_t *ids = NULL;
    size_t count = reckon_search_wait(search, reckon_search_sample(search, 4), &ids);
    count = reckon_search_wait(search, reckon_search_check(search, ids, count), &ids);
    while (count--)
        if (reckon_search_thought(search, ids[count])->passed == 1)
            return ids[count];
    return RECKON_BEST_SO_FAR;
}

static int64_t leave_work_behind(reckon_search *search, void *payload) {
    const int64_t *ids = NULL;
    size_t count = reckon_search_wait(search, reckon_search_sample(search, 2), &ids);
    reckon_search_ask(search, "merge", 1, true, ids, count);
    reckon_search_propose(search, &(int64_t){0}, 1);
    reckon_search_value(search, ids, count);
    reckon_search_check(search, ids, count);
    return ids[1];
}

static int64_t never_stop(reckon_search *search, void *payload) {
    const int64_t *ids = NULL;
    while (!reckon_search_is_stopped(search))
        reckon_search_wait(search, reckon_search_sample(search, 2), &ids);
    return RECKON_BEST_SO_FAR;
}

static int64_t name_no_thought(reckon_search *search, void *payload) {
    return 99;
}

static reckon_check pass_even(const char *request, reckon_reply *reply, void *payload) {
    const char *answer = strstr(request, "\"answer\":");
    long number = strtol(answer + strcspn(answer, "0123456789"), NULL, 10);
    reckon_reply_set_key(reply, number % 2 ? "odd" : "even");
    return number % 2 ? RECKON_CHECK_FAIL : RECKON_CHECK_PASS;
}

static void solve(reckon_engine *engine, reckon_task *task, const char *input, const char *name,
                  reckon_strategy *search) {
    reckon_strategy_table table = {RECKON_TABLE_VERSION, NULL, count_destroyed, search};
    must(reckon_task_add_strategy(task, name, &table, &error));
    reckon_run *run = NULL;
    reckon_error *failure = NULL;
    must(reckon_run_new(&run, engine, task, name, &error));
    must(reckon_run_set_json(run, input, &error));
    must(reckon_run_set_option(run, "problem-budget", "calls=20", &error));
    if (reckon_run_solve(run, &failure)) {
        printf("%s: %s\n", name, reckon_error_message(failure));
    } else {
        const reckon_result *result = reckon_run_result(run);
        printf("%s: %s %s\n", name, reckon_status_name(result->status), result->answer);
    }
    reckon_error_free(failure);
    reckon_run_free(run);
    reckon_task_free(task);
}

static reckon_task *even_number(void) {
    reckon_task *task = NULL;
    must(reckon_task_parse(&task, "even", "{description: d, answer: number}", &error));
    must(reckon_task_use(task, &(reckon_task_table){RECKON_TABLE_VERSION, .check_json = pass_even},
                         &error));
    return task;
}

int main(int argc, char **argv) {
    reckon_engine *engine = NULL;
    reckon_task *game = NULL;
    must(reckon_engine_open(&engine, NULL, &error));
    must(reckon_task_load(&game, argv[argc - 1], &error));
    solve(engine, game, "\"4 9 10 13\"", "beam", beam);
    solve(engine, even_number(), "1", "last", last_to_pass);
    solve(engine, even_number(), "2", "hasty", leave_work_behind);
    solve(engine, even_number(), "3", "endless", never_stop);
    solve(engine, even_number(), "4", "lost", name_no_thought);
    reckon_engine_free(engine);
    printf("destroyed: %d payloads\n", destroyed);
    return 0;
}
