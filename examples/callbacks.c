// A program that brings its own model, rules and checker, and watches and cancels a search from
// another thread. The puzzle: get from 1 to a target by doubling and adding three.
//
//     cc -Iinclude examples/callbacks.c -Lbuild -lreckon -Wl,-rpath,build -pthread -o callbacks
//     ./callbacks examples/doubling.yaml 22    # is solved
//     ./callbacks examples/doubling.yaml 3000  # cannot be, and is cancelled after 50 thoughts
#include <reckon.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MOST_THOUGHTS = 50, TEXT = 80 };

// A stand-in for a real model's client. The task's prompts are "propose STATE" and "value STATE".
static reckon_finish model(const reckon_request *request, reckon_reply *reply, void *payload) {
    nanosleep(&(struct timespec){.tv_nsec = 2000000}, NULL);
    bool proposes = strncmp(request->prompt, "propose", strlen("propose")) == 0;
    reckon_reply_set_text(reply, proposes ? "double\nadd three" : "likely");
    return RECKON_FINISH_COMPLETE;
}

// A state is the number reached so far.
static reckon_step rules(const char *state, const char *line, reckon_reply *reply, void *target) {
    long number = strtol(state, NULL, 10);
    if (strcmp(line, "double") == 0)
        number *= 2;
    else if (strcmp(line, "add three") == 0)
        number += 3;
    else
        return RECKON_STEP_NONE;
    char text[TEXT];
    snprintf(text, sizeof text, "%ld", number);
    reckon_reply_set_text(reply, text);
    return number < *(long *)target ? RECKON_STEP_LEGAL : RECKON_STEP_FINAL;
}

static reckon_check checker(const char *input, const char *answer, reckon_reply *reply,
                            void *target) {
    long overshoot = strtol(answer, NULL, 10) - *(long *)target;
    reckon_reply_set_score(reply, (double)-overshoot);
    reckon_reply_set_text(reply, overshoot ? "it went past the target" : NULL);
    return overshoot ? RECKON_CHECK_FAIL : RECKON_CHECK_PASS;
}

typedef struct {
    reckon_run *run;
    reckon_error *error;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    int64_t thoughts;
    bool is_done;
} Work;

static void watch(const reckon_event *event, void *payload) {
    Work *work = payload;
    pthread_mutex_lock(&work->lock);
    work->thoughts = event->thoughts;
    pthread_cond_signal(&work->changed);
    pthread_mutex_unlock(&work->lock);
}

static void *solve(void *payload) {
    Work *work = payload;
    reckon_run_set_watcher(work->run, watch, work);
    reckon_run_solve(work->run, &work->error);
    pthread_mutex_lock(&work->lock);
    work->is_done = true;
    pthread_cond_signal(&work->changed);
    pthread_mutex_unlock(&work->lock);
    return NULL;
}

static void supervise(Work *work) {
    pthread_t solver;
    pthread_create(&solver, NULL, solve, work);
    pthread_mutex_lock(&work->lock);
    while (!work->is_done && work->thoughts < MOST_THOUGHTS)
        pthread_cond_wait(&work->changed, &work->lock);
    pthread_mutex_unlock(&work->lock);
    reckon_run_cancel(work->run); // harmless once it is done
    pthread_join(solver, NULL);
}

static void print_result(const reckon_result *result) {
    if (result->stop == RECKON_STOP_INTERRUPTED)
        printf("cancelled after %lld thoughts\n", (long long)result->thoughts);
    else if (result->status != RECKON_SOLVED)
        puts("no solution found");
    for (int i = 0; result->status == RECKON_SOLVED && result->path[i]; i++)
        puts(result->path[i]);
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: callbacks TASK-FILE TARGET\n", stderr);
        return 2;
    }
    long target = strtol(argv[2], NULL, 10);
    Work work = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    reckon_engine *engine = NULL;
    reckon_task *task = NULL;
    reckon_options *options = reckon_options_new();
    reckon_options_set_model(options, "stand-in", model, NULL);
    reckon_options_set(options, "no-store", NULL, NULL);

    if (!reckon_engine_open(&engine, options, &work.error) &&
        !reckon_task_load(&task, argv[1], &work.error)) {
        reckon_task_set_rules(task, rules, &target);
        reckon_task_set_checker(task, checker, &target);
        if (!reckon_run_new(&work.run, engine, task, NULL, &work.error) &&
            !reckon_run_set_input(work.run, NULL, "1", &work.error))
            supervise(&work);
    }
    bool failed = work.error != NULL;
    if (failed)
        fprintf(stderr, "%s\n", reckon_error_message(work.error));
    else
        print_result(reckon_run_result(work.run));

    reckon_error_free(work.error);
    reckon_run_free(work.run);
    reckon_task_free(task);
    reckon_engine_free(engine);
    reckon_options_free(options);
    return failed;
}
