// Solves each input on a thread of its own, all on one engine, and prints the results in order.
// Usage: side_by_side TASK STRATEGY [OPTION=VALUE]... -- INPUT...
#include <reckon.h>

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MOST_RUNS = 64 };

static void *solve(void *run) {
    reckon_run_solve(run, NULL);
    return NULL;
}

int main(int argc, char **argv) {
    reckon_options *options = reckon_options_new();
    int next = 3;
    for (char *value; next < argc && (value = strchr(argv[next], '=')); next++) {
        *value++ = '\0';
        if (reckon_options_set(options, argv[next], value, NULL))
            return 2;
    }
    char **inputs = argv + next + 1;
    int count = argc - next - 1;
    reckon_engine *engine = NULL;
    reckon_task *task = NULL;
    if (count > MOST_RUNS || reckon_engine_open(&engine, options, NULL) ||
        reckon_task_load(&task, argv[1], NULL))
        return 2;

    reckon_run *runs[MOST_RUNS];
    pthread_t threads[MOST_RUNS];
    for (int i = 0; i < count; i++)
        if (reckon_run_new(&runs[i], engine, task, argv[2], NULL) ||
            reckon_run_set_input(runs[i], NULL, inputs[i], NULL) ||
            pthread_create(&threads[i], NULL, solve, runs[i]))
            return 2;
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        puts(reckon_run_json(runs[i], true));
        reckon_run_free(runs[i]);
    }
    reckon_task_free(task);
    reckon_engine_free(engine);
    reckon_options_free(options);
    return 0;
}
