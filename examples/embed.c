// Solves a Game of 24 puzzle through the C API.
//
//     cc -Iinclude examples/embed.c -Lbuild -lreckon -Wl,-rpath,build -o embed
//     ./embed "4 9 10 13" model ollama/qwen3:4b
#include <reckon.h>

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc % 2) {
        fputs("usage: embed PUZZLE [OPTION VALUE]...\n", stderr);
        return 2;
    }
    reckon_options *options = reckon_options_new();
    reckon_engine *engine = NULL;
    reckon_task *task = NULL;
    reckon_run *run = NULL;
    reckon_error *error = NULL;

    for (int i = 2; i < argc && !error; i += 2)
        reckon_options_set(options, argv[i], argv[i + 1], &error);
    bool failed = error || reckon_engine_open(&engine, options, &error) ||
                  reckon_task_load(&task, "game24", &error) ||
                  reckon_run_new(&run, engine, task, "tot-dfs", &error) ||
                  reckon_run_set_input(run, NULL, argv[1], &error) || reckon_run_solve(run, &error);
    if (failed) {
        fprintf(stderr, "%s\n", reckon_error_message(error));
    } else {
        const reckon_result *result = reckon_run_result(run);
        puts(result->status == RECKON_SOLVED ? result->answer : "no solution found");
    }

    reckon_error_free(error);
    reckon_run_free(run);
    reckon_task_free(task);
    reckon_engine_free(engine);
    reckon_options_free(options);
    return failed;
}
