#include "support.h"

#include "solve/handles.h"

#include <string.h>

char *fuzz_text(const uint8_t *data, size_t size) {
    return g_utf8_make_valid(size ? (const char *)data : "", (gssize)size);
}

void require_valid(const char *text) {
    g_assert(!text || g_utf8_validate(text, -1, NULL));
}

const Task *fuzz_task(const char *name) {
    static GHashTable *tasks;
    if (!tasks)
        tasks = g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(tasks, name))
        g_hash_table_insert(tasks, (char *)name, task_load(&task_registry, name, NULL));
    return g_hash_table_lookup(tasks, name);
}

static reckon_finish repeat(const reckon_request *request, reckon_reply *reply, void *text) {
    reckon_reply_set_text(reply, *(const char **)text);
    return RECKON_FINISH_COMPLETE;
}

static const char *input_for(const Task *task) {
    static const char *const inputs[][2] = {{"game24", "4 9 10 13"},
                                            {"crossword", "a\nb\nc\nd\ne\nf\ng\nh\ni\nj"},
                                            {"sort", "3 1 2 5"},
                                            {"intersect", "{\"set1\": [1, 2], \"set2\": [2, 3]}"},
                                            {"merge", "[\"It rained.\", \"We left.\"]"}};
    for (size_t i = 0; i < G_N_ELEMENTS(inputs); i++)
        if (strcmp(task->name, inputs[i][0]) == 0)
            return inputs[i][1];
    return "We saw Peru. It rained.";
}

void fuzz_solve(const Task *task, const char *strategy, const char *reply) {
    static reckon_engine *engine;
    static const char *current;
    if (!engine) {
        g_autoptr(reckon_options) options = reckon_options_new();
        reckon_options_set(options, "config", "none", NULL);
        reckon_options_set(options, "no-store", NULL, NULL);
        reckon_options_set(options, "problem-budget", "calls=6,tokens=60000", NULL);
        reckon_options_set_model(options, "parrot", repeat, &current);
        engine = engine_open(options, NULL, NULL);
    }
    current = reply;
    Spec spec;
    g_autoptr(GError) error = NULL;
    g_autoptr(reckon_run) run =
        engine_resolve(engine, &spec, strategy, task, &error) ? solver_new(engine, &spec) : NULL;
    if (!run || !problem_set(run->problem, NULL, input_for(task), &error))
        return;
    run->settings.is_trial = true;
    solver_solve(run, &error);
    const char *text = reckon_run_json(run, true);
    g_autoptr(json_t) result = text ? json_loads(text, 0, NULL) : NULL;
    g_assert(!text || json_object_get(result, "graph"));
}
