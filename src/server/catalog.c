#include "server/catalog.h"

#include "base/error.h"
#include "base/text.h"
#include "task/builtin.h"

#include <string.h>

#define DEFAULT_TASK "ask"

// A client chooses how many samples to draw, so calls alone would bound nothing.
#define USUAL_CAPS "calls=1000,tokens=2000000,seconds=600"

static const Task *find_task(const Catalog *catalog, const char *name) {
    for (guint i = catalog->tasks->len; i-- > 0;)
        if (g_ascii_strcasecmp(((Task *)catalog->tasks->pdata[i])->name, name) == 0)
            return catalog->tasks->pdata[i];
    return NULL;
}

static bool add_task(Catalog *catalog, const char *source, guint built_in, GError **error) {
    g_autoptr(Task) task = task_load(source, error);
    if (!task || !spec_check_task(task, error) || !check_can_run(&task->check, error))
        return false;
    guint index = 0;
    if (strpbrk(task->name, "@:"))
        return fail(error, ERROR_USAGE, "%s: a served task's name can hold no @ or :", source);
    if (g_ptr_array_find(catalog->tasks, find_task(catalog, task->name), &index) &&
        index >= built_in)
        return fail(error, ERROR_USAGE, "two task files are called '%s'; rename one", task->name);
    g_ptr_array_add(catalog->tasks, g_steal_pointer(&task));
    return true;
}

static bool add_engine(Catalog *catalog, reckon_options *options, const char *name,
                       GError **error) {
    if (name && !options_set(options, OPTION_MODEL, name, error))
        return false;
    reckon_engine *engine = engine_open(
        options, USUAL_CAPS, catalog->engines->len ? catalog->engines->pdata[0] : NULL, error);
    if (!engine)
        return false;
    g_ptr_array_add(catalog->engines, engine);
    const Model *model = engine->runtime.sources[AS_GENERATOR]->model;
    json_append_printf(catalog->model_names, "%s", name ? name : model_name(model));
    return engine->runtime.replay || model_check(model, WANT_TEXT, error);
}

bool catalog_open(Catalog *catalog, reckon_options *options, const GPtrArray *models,
                  const GPtrArray *task_files, GError **error) {
    *catalog = (Catalog){g_ptr_array_new_with_free_func((GDestroyNotify)task_free),
                         g_ptr_array_new(), json_array()};
    g_autofree const char **names = builtin_task_names();
    for (const char **name = names; *name; name++)
        if (!add_task(catalog, *name, 0, error))
            return false;
    for (guint i = 0, built_in = catalog->tasks->len; task_files && i < task_files->len; i++)
        if (!add_task(catalog, task_files->pdata[i], built_in, error))
            return false;
    if (models && models->len > 1 && options_text(options, OPTION_STORE_AS))
        return fail(error, ERROR_USAGE, "--store-as names one model, and several are given");
    for (guint i = 0; i < (models ? models->len : 1); i++)
        if (!add_engine(catalog, options, models ? models->pdata[i] : NULL, error))
            return false;
    return true;
}

void catalog_clear(Catalog *catalog) {
    if (!catalog->engines)
        return;
    for (guint i = catalog->engines->len; i-- > 0;) // the first is the others' host
        reckon_engine_free(catalog->engines->pdata[i]);
    g_ptr_array_unref(catalog->engines);
    g_ptr_array_unref(catalog->tasks);
    json_decref(catalog->model_names);
}

static const char *model_name_at(const Catalog *catalog, guint index) {
    return json_string_value(json_array_get(catalog->model_names, index));
}

static reckon_engine *find_engine(const Catalog *catalog, const char *name) {
    for (guint i = 0; i < catalog->engines->len; i++)
        if (!name || strcmp(model_name_at(catalog, i), name) == 0)
            return catalog->engines->pdata[i];
    return NULL;
}

static bool names_strategy(const char *spec) {
    g_autofree char *name = g_strstrip(g_strndup(spec, strcspn(spec, ":")));
    for (size_t i = 0; strategy_at(i); i++)
        if (g_ascii_strcasecmp(strategy_at(i)->name, name) == 0)
            return true;
    return false;
}

reckon_run *catalog_new_run(const Catalog *catalog, const char *name, bool *is_unknown,
                            GError **error) {
    g_auto(GStrv) halves = g_strsplit(*name ? name : " ", "@", 2);
    g_auto(GStrv) parts = g_strsplit(*halves[0] ? halves[0] : " ", "/", 2);
    bool is_bare_task = !parts[1] && !names_strategy(parts[0]) && find_task(catalog, parts[0]);
    const Task *task = find_task(catalog, parts[1] || is_bare_task ? parts[0] : DEFAULT_TASK);
    const char *text = is_bare_task ? NULL : parts[parts[1] != NULL];
    reckon_engine *engine = find_engine(catalog, halves[1]);
    if ((*is_unknown = !task || !engine || (text && !names_strategy(text)))) {
        g_autofree char *shown = text_excerpt(name, 100);
        fail(error, ERROR_USAGE,
             "the model '%s' does not exist: this server has no such %s. The form is "
             "[TASK/]STRATEGY[@MODEL], and /v1/models lists the names",
             shown,
             !task     ? "task"
             : !engine ? "model"
                       : "strategy");
        return NULL;
    }
    Spec spec;
    return engine_resolve(engine, &spec, text, task, error) ? solver_new(engine, &spec) : NULL;
}

json_t *catalog_names(const Catalog *catalog) {
    json_t *names = json_array();
    for (guint model = 0; model < catalog->engines->len; model++) {
        g_autofree char *ending =
            model ? g_strconcat("@", model_name_at(catalog, model), NULL) : g_strdup("");
        for (size_t i = 0; strategy_at(i); i++)
            json_append_printf(names, "%s%s", strategy_at(i)->name, ending);
        for (guint i = 0; i < catalog->tasks->len; i++) {
            const Task *task = catalog->tasks->pdata[i];
            if (task == find_task(catalog, task->name) && task != find_task(catalog, DEFAULT_TASK))
                json_append_printf(names, "%s/%s%s", task->name, task->strategy->text, ending);
        }
    }
    return names;
}

Store *catalog_store(const Catalog *catalog) {
    return ((reckon_engine *)catalog->engines->pdata[0])->runtime.store;
}
