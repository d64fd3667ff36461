#include "tune/candidates.h"

#include "base/text.h"

static bool can_vote(const Task *task) {
    return task->answer.reader.type != ANSWER_CODE && task->answer.reader.type != ANSWER_DOCUMENT;
}

GPtrArray *candidates_for(const reckon_engine *engine, const Task *task) {
    bool is_exact = task_has_exact_check(task);
    bool is_run = task->kind->check; // so answers can be told apart by what they do
    bool votes = !is_exact && !is_run && can_vote(task);
    bool picks = is_exact || (!is_run && !can_vote(task));
    const struct {
        const char *spec;
        bool suits;
    } known[] = {
        {"classify", task->answer.reader.choices != NULL},
        {"cot", true},
        {"io", true},
        {"cot-sc:n=3", votes},
        {"cot-sc:n=7", votes},
        {"best-of-n:n=4,early=on", picks},
        {"best-of-n:n=16,early=on", is_exact},
        {"refine:rounds=2", true},
        {"consensus:n=4", is_run || (!is_exact && task_has_check(task) && can_vote(task))},
        {"consensus:n=8", is_run},
        {"best-first:steps=20", task_has_steps(task)},
        {"tot-bfs", task_has_steps(task)},
        {task->strategies.default_spec->text, true},
    };
    GPtrArray *specs = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        Spec spec;
        g_autofree char *name = g_strndup(known[i].spec, strcspn(known[i].spec, ":"));
        bool is_skipped = task->kind->tune_skips && text_has_word(task->kind->tune_skips, name) &&
                          known[i].spec != task->strategies.default_spec->text;
        if (known[i].suits && !is_skipped &&
            engine_resolve(engine, &spec, known[i].spec, task, NULL) && !spec_needs_person(&spec) &&
            g_hash_table_add(seen, spec.routes ? g_strdup(known[i].spec) : spec_to_text(&spec)))
            g_ptr_array_add(specs, g_strdup(known[i].spec));
    }
    return specs;
}
