#include "api/api.h"
#include "base/error.h"
#include "base/file.h"
#include "config/config.h"
#include "index/index_files.h"
#include "render/render.h"
#include "solve/verified.h"

enum { RUNS_A_PAGE = 100, LAST_PAGE = 10000000 };

struct reckon_store {
    char *path;
    bool is_off;  // by "no-store", which only the viewer heeds
    Store *store; // once needed
    char *text;   // last lent
};

reckon_code reckon_store_open(reckon_store **store, const reckon_options *options,
                              reckon_error **error) {
    GError *failure = NULL;
    g_auto(Config) config = {0};
    *store = NULL;
    if (!config_load(&config, options, &failure))
        return report_error(failure, error);
    *store = g_new(reckon_store, 1);
    **store =
        (reckon_store){config_store_path(&config), options_switch(config.options, OPTION_NO_STORE)};
    return RECKON_OK;
}

const char *reckon_store_path(const reckon_store *store) {
    return store->path;
}

static bool open_file(reckon_store *store, bool create, GError **error) {
    return store->store || (store->store = store_open(store->path, create, error));
}

static const char *lend(reckon_store *store, char *text) {
    g_free(store->text);
    return store->text = text;
}

reckon_code reckon_store_next(reckon_store *store, int64_t *cursor, const char **json,
                              reckon_error **error) {
    GError *failure = NULL;
    bool exists = store->store || g_file_test(store->path, G_FILE_TEST_EXISTS);
    g_autoptr(json_t) run = exists && open_file(store, false, &failure)
                                ? store_next_run(store->store, cursor, &failure)
                                : NULL;
    *json = lend(store, json_is_object(run) ? json_to_text(run, json_precision_of(run)) : NULL);
    return report_error(failure, error);
}

static json_t *load_run(reckon_store *store, const char *prefix, GError **error) {
    g_autofree char *id =
        open_file(store, false, error) ? store_find_run(store->store, prefix, error) : NULL;
    json_t *run = id ? store_get_run(store->store, id, error) : NULL;
    json_object_del(run, VERIFIED_MEMBER);
    return run;
}

reckon_code reckon_store_show(reckon_store *store, const char *id, const char *format,
                              const char **text, reckon_error **error) {
    GError *failure = NULL;
    RunRenderer *render = run_renderer_find(format, &failure);
    g_autoptr(json_t) run = render ? load_run(store, id, &failure) : NULL;
    if (run && !json_object_get(run, "graph"))
        fail(&failure, ERROR_USAGE,
             "run %s has not finished; its replies are kept, and its command resumes it",
             json_text_at(run, "run"));
    *text = lend(store, run && !failure ? render(run, &failure) : NULL);
    return report_error(failure, error);
}

static json_t *load_list(reckon_store *store, guint page, GError **error) {
    if (!store->is_off && !open_file(store, false, error))
        return NULL;
    json_t *runs = store->is_off ? json_array()
                                 : store_list_runs(store->store, (page - 1) * RUNS_A_PAGE,
                                                   RUNS_A_PAGE + 1, error);
    bool has_more = json_array_remove(runs, RUNS_A_PAGE) == 0;
    return json_pack("{sosisbsb}", "runs", runs, "page", (int)page, "has_more", has_more,
                     "has_store", !store->is_off);
}

reckon_code reckon_store_view(reckon_store *store, const char *id, int64_t page, bool as_json,
                              const char **text, reckon_error **error) {
    GError *failure = NULL;
    g_autoptr(json_t) data = NULL;
    if (!id)
        data = load_list(store, (guint)CLAMP(page, 1, LAST_PAGE), &failure);
    else if (store->is_off)
        fail(&failure, ERROR_USAGE, "no run is stored under --no-store; leave that option out");
    else
        data = load_run(store, id, &failure);
    *text = lend(store, NULL);
    if (data)
        *text = lend(store, as_json ? json_to_text(data, JSON_RESULT_PRECISION)
                                    : page_render(id ? "run" : "runs", data));
    return report_error(failure, error);
}

// Every name is looked up before anything is deleted.
static bool delete_runs(reckon_store *store, const char *const *prefixes, GError **error) {
    if (!open_file(store, false, error))
        return false;
    guint count = prefixes ? g_strv_length((char **)prefixes) : 0;
    g_auto(GStrv) ids = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        if (!(ids[i] = store_find_run(store->store, prefixes[i], error)))
            return false;
    // An index does not say which runs used it, and is soon made again.
    index_files_delete(store_path(store->store));
    return store_delete_runs(store->store, prefixes ? ids : NULL, error);
}

reckon_code reckon_store_delete(reckon_store *store, const char *const *ids, reckon_error **error) {
    GError *failure = NULL;
    if (!delete_runs(store, ids, &failure) && !ids) {
        // Deleting is a write, which a full disk has no room for.
        g_clear_pointer(&store->store, store_close);
        if (store_wipe(store->path))
            g_clear_error(&failure);
    }
    return report_error(failure, error);
}

reckon_code reckon_store_merge(reckon_store *store, const char *path, int64_t *runs,
                               reckon_error **error) {
    GError *failure = NULL;
    *runs = 0;
    if (open_file(store, true, &failure) && !file_is_same(store->path, path))
        store_merge(store->store, path, runs, &failure);
    return report_error(failure, error);
}

void reckon_store_free(reckon_store *store) {
    if (!store)
        return;
    store_close(store->store);
    g_free(store->path);
    g_free(store->text);
    g_free(store);
}
