#include "frontend/catalog.h"

#include "base/error.h"
#include "base/text.h"

#include <string.h>

// A client chooses how many samples to draw, so calls alone would bound nothing.
#define DEFAULT_CAPS "calls=1000,tokens=2000000"

bool take_failure(reckon_error *failure, GError **error) {
    if (!failure)
        return true;
    fail(error, reckon_error_cause(failure) == RECKON_CAUSE_INPUT ? ERROR_USAGE : ERROR_MODEL, "%s",
         reckon_error_message(failure));
    reckon_error_free(failure);
    return false;
}

const reckon_task *catalog_task(const Catalog *catalog, const char *name) {
    for (guint i = catalog->tasks->len; i-- > 0;)
        if (g_ascii_strcasecmp(reckon_task_describe(catalog->tasks->pdata[i])->name, name) == 0)
            return catalog->tasks->pdata[i];
    return NULL;
}

static bool add_task(Catalog *catalog, const char *source, guint built_in, GError **error) {
    g_autoptr(reckon_task) task = NULL;
    reckon_error *failure = NULL;
    if (reckon_task_load(&task, source, &failure))
        return take_failure(failure, error);
    if (reckon_task_describe(task)->runs_answers && !built_in) // only its operator can offer that
        return true;
    if (reckon_task_describe(task)->reads_files)
        return fail(error, ERROR_USAGE,
                    "%s: a client may name no path, so a served task needs fixed: {database: PATH}",
                    source);
    if (reckon_task_verify(task, &failure))
        return take_failure(failure, error);
    const char *name = reckon_task_describe(task)->name;
    guint index = 0;
    if (strpbrk(name, "@:"))
        return fail(error, ERROR_USAGE,
                    "%s: a served task's name can hold no @ or :; rename the file", source);
    if (g_ptr_array_find(catalog->tasks, catalog_task(catalog, name), &index) && index >= built_in)
        return fail(error, ERROR_USAGE, "two task files are called '%s'; rename one", name);
    g_ptr_array_add(catalog->tasks, g_steal_pointer(&task));
    return true;
}

static bool add_engine(Catalog *catalog, reckon_options *options, const char *name,
                       GError **error) {
    reckon_error *failure = NULL;
    reckon_engine *engine = NULL;
    if ((name && reckon_options_set(options, "model", name, &failure)) ||
        (catalog->engines->len
             ? reckon_engine_open_beside(&engine, catalog->engines->pdata[0], options, &failure)
             : reckon_engine_open(&engine, options, &failure)))
        return take_failure(failure, error);
    g_ptr_array_add(catalog->engines, engine);
    json_append_printf(catalog->model_names, "%s",
                       name ? name : reckon_engine_describe(engine)->model);
    return true;
}

bool catalog_open(Catalog *catalog, reckon_options *options, const GPtrArray *models,
                  const GPtrArray *task_files, GError **error) {
    *catalog = (Catalog){g_ptr_array_new_with_free_func((GDestroyNotify)reckon_task_free), 0,
                         g_ptr_array_new(), json_array()};
    for (size_t i = 0; reckon_task_builtin_at(i); i++)
        if (!add_task(catalog, reckon_task_builtin_at(i), 0, error))
            return false;
    catalog->built_in = catalog->tasks->len;
    for (guint i = 0; task_files && i < task_files->len; i++)
        if (!add_task(catalog, task_files->pdata[i], catalog->built_in, error))
            return false;
    reckon_options_set_default(options, "problem-budget", DEFAULT_CAPS, NULL);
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
    for (size_t i = 0; reckon_strategy_at(i); i++)
        if (g_ascii_strcasecmp(reckon_strategy_at(i), name) == 0)
            return true;
    return false;
}

// With or without its provider or its folder.
static reckon_engine *engine_called(const Catalog *catalog, const char *name) {
    for (guint i = 0; *name && i < catalog->engines->len; i++) {
        const char *whole = model_name_at(catalog, i);
        g_autofree char *ending = g_strconcat("/", name, NULL);
        if (g_str_equal(whole, name) || g_str_has_suffix(whole, ending))
            return catalog->engines->pdata[i];
    }
    return NULL;
}

bool catalog_find(const Catalog *catalog, const char *name, const char *default_task,
                  ResolvedModel *resolved, GError **error) {
    g_auto(GStrv) halves = g_strsplit(*name ? name : " ", "@", 2);
    g_auto(GStrv) parts = g_strsplit(*halves[0] ? halves[0] : " ", "/", 2);
    bool is_bare_task = !parts[1] && !names_strategy(parts[0]) && catalog_task(catalog, parts[0]);
    const reckon_task *task =
        catalog_task(catalog, parts[1] || is_bare_task ? parts[0] : default_task);
    const char *text = is_bare_task ? NULL : parts[parts[1] != NULL];
    reckon_engine *engine = find_engine(catalog, halves[1]);
    // A strategy that is named refuses what does not fit, and clients trim their history by that.
    if (task && engine && (!text || names_strategy(text)))
        *resolved = (ResolvedModel){task, engine,
                                    g_strdup(text ? text : reckon_task_describe(task)->strategy)};
    else if (engine_called(catalog, name))
        *resolved = (ResolvedModel){catalog_task(catalog, "chat"), engine_called(catalog, name),
                                    g_strdup("io")};
    g_autofree char *shown = resolved->task ? NULL : text_excerpt(name, 100);
    return resolved->task ||
           fail(error, ERROR_USAGE,
                "the model '%s' does not exist: this server has no such %s. The form is "
                "[TASK/]STRATEGY[@MODEL], and /v1/models lists the names",
                shown,
                !task     ? "task"
                : !engine ? "model"
                          : "strategy");
}

reckon_run *resolved_model_new_run(const ResolvedModel *resolved, GError **error) {
    reckon_run *run = NULL;
    reckon_error *failure = NULL;
    if (!reckon_run_new(&run, resolved->engine, resolved->task, resolved->strategy, &failure)) {
        reckon_run_set_option(run, "one-of-many", "on", NULL);
        run_set_for_client(run);
    }
    take_failure(failure, error);
    return run;
}

void resolved_model_clear(ResolvedModel *resolved) {
    g_free(resolved->strategy);
}

json_t *catalog_names(const Catalog *catalog) {
    static const char not_for_ask[] = "line-search classify"; // they need files, or choices
    json_t *names = json_array();
    for (guint model = 0; model < catalog->engines->len; model++) {
        g_autofree char *ending =
            model ? g_strconcat("@", model_name_at(catalog, model), NULL) : g_strdup("");
        for (size_t i = 0; reckon_strategy_at(i); i++)
            if (!text_has_word(not_for_ask, reckon_strategy_at(i)))
                json_append_printf(names, "%s%s", reckon_strategy_at(i), ending);
        for (guint i = 0; i < catalog->tasks->len; i++) {
            const reckon_task *task = catalog->tasks->pdata[i];
            const reckon_task_info *info = reckon_task_describe(task);
            if (task == catalog_task(catalog, info->name) && task != catalog_task(catalog, "ask"))
                json_append_printf(names, "%s/%s%s", info->name, info->strategy, ending);
        }
        json_append_printf(names, "chat/cot-sc:n=5%s", ending);
    }
    return names;
}

const reckon_engine_info *catalog_default_engine(const Catalog *catalog) {
    return reckon_engine_describe(catalog->engines->pdata[0]);
}
