#include "eval/candidates.h"

static bool can_vote(const Task *task) {
    return task->reader.type != ANSWER_CODE && task->reader.type != ANSWER_DOCUMENT;
}

GPtrArray *candidates_for(const reckon_engine *engine, const Task *task) {
    bool is_exact = task_has_exact_check(task);
    bool votes = !is_exact && !task->language && can_vote(task);
    bool picks = is_exact || (!task->language && !can_vote(task));
    const struct {
        const char *spec;
        bool suits;
    } known[] = {
        {task->is_chat ? "io" : "cot", true},
        {"io", !task->language && !task->project}, // which have one prompt for both
        {"cot-sc:n=3", votes},
        {"cot-sc:n=7", votes},
        {"best-of-n:n=4,early=on", picks},
        {"best-of-n:n=16,early=on", is_exact},
        {"refine:rounds=2", !task->is_chat && !task->language},
        {"consensus:n=4", task->language || (!is_exact && task_has_check(task) && can_vote(task))},
        {"consensus:n=8", task->language},
        {"best-first:steps=20", task_has_steps(task)},
        {"tot-bfs", task_has_steps(task)},
        {task->strategy->text, true},
    };
    GPtrArray *specs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        Spec spec;
        if (known[i].suits && engine_resolve(engine, &spec, known[i].spec, task, NULL) &&
            !spec_needs_person(&spec) && g_hash_table_add(seen, spec_to_text(&spec)))
            g_ptr_array_add(specs, g_strdup(known[i].spec));
    }
    return specs;
}
