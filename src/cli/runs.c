// `reckon runs`
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/store_flags.h"
#include "cli/terminal.h"

#include <glib/gstdio.h>
#include <string.h>

enum { FLAG_ALL, FLAG_JSON, FLAG_STORE, FLAG_CONFIG };

static const char *member(const json_t *run, const char *key, const char *otherwise) {
    return json_text_at(run, key) ? json_text_at(run, key) : otherwise;
}

static void print_run(const json_t *run) {
    g_autoptr(GDateTime) started = g_date_time_new_from_unix_local(json_count_at(run, "started"));
    g_autofree char *when = started ? g_date_time_format(started, "%F %R") : g_strdup("");
    const char *spec = member(run, "strategy", "");
    g_autofree char *strategy = g_strndup(spec, strcspn(spec, ":"));
    g_autofree char *task = text_excerpt(member(run, "task", ""), 10);
    g_autofree char *input = text_excerpt(member(run, "input", ""), 30);
    const json_t *usage = json_object_get(run, "usage");
    terminal_print(
        stdout, STYLE_PLAIN, "%-12s  %-16s  %-10s  %-10s  %-10s  %5" G_GINT64_FORMAT "  %s\n",
        member(run, "run", ""), when, task, strategy, member(run, "status", "unfinished"),
        json_count_at(usage, "calls") + json_count_at(usage, "cached_calls"), input);
}

static bool list_runs(const char *path, bool as_json, GError **error) {
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autoptr(Store) store = exists ? store_open(path, false, error) : NULL;
    if (exists && !store)
        return false;
    g_autoptr(json_t) runs = store ? store_list_runs(store, 0, G_MAXUINT, error) : json_array();
    if (!runs)
        return false;
    if (as_json) {
        g_autofree char *text = json_to_text(runs, JSON_RESULT_PRECISION);
        puts(text);
    } else if (json_array_size(runs)) {
        printf("%-12s  %-16s  %-10s  %-10s  %-10s  %5s  %s\n", "RUN", "STARTED", "TASK", "STRATEGY",
               "STATUS", "CALLS", "INPUT");
        for (size_t i = 0; i < json_array_size(runs); i++)
            print_run(json_array_get(runs, i));
    } else {
        print_error(0, "no runs in %s", path);
    }
    return true;
}

static guint64 size_of(const char *path) {
    GStatBuf status = {0};
    g_stat(path, &status);
    return (guint64)status.st_size;
}

// Every name is looked up before anything is deleted.
static bool delete_runs(const char *path, const Arguments *arguments, bool all, GError **error) {
    guint count = arguments->positional->len - 1;
    if (all == (count > 0))
        return fail(error, ERROR_USAGE, "name the runs to delete, or give --all");
    g_autoptr(Store) store = store_open(path, false, error);
    if (!store)
        return false;
    g_auto(GStrv) ids = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        if (!(ids[i] = store_find_run(store, arguments_word(arguments, i + 1), error)))
            return false;
    g_autofree char *before = g_format_size(size_of(path));
    if (!store_delete_runs(store, all ? NULL : ids, error))
        return false;
    g_autofree char *after = g_format_size(size_of(path));
    print_error(0, "deleted; the store went from %s to %s", before, after);
    return true;
}

static bool merge_stores(const char *path, const Arguments *arguments, GError **error) {
    if (arguments->positional->len < 2)
        return fail(error, ERROR_USAGE, "name the stores to merge into %s", path);
    g_autoptr(Store) store = store_open(path, true, error);
    for (guint i = 1; store && arguments_word(arguments, i); i++) {
        const char *other = arguments_word(arguments, i);
        gint64 runs = 0;
        if (!file_is_same(path, other) && !store_merge(store, other, &runs, error))
            return false;
        print_error(0, "%s: %" G_GINT64_FORMAT " new run%s in %s", other, runs, text_plural(runs),
                    path);
    }
    return store != NULL;
}

int command_runs(char **words) {
    static const char *const actions[] = {"list", "delete", "merge", NULL};
    Flag flags[] = {
        [FLAG_ALL] = {{"all", 0, NULL, "with delete: every run"}},
        [FLAG_JSON] = {{"json", 0, NULL, "list the results as a JSON array"}},
        [FLAG_STORE] = STORE_FLAG,
        [FLAG_CONFIG] = CONFIG_FLAG,
    };
    g_auto(Arguments) arguments = {
        .usage = "runs [list | delete RUN... | delete --all | merge STORE...]",
        .about =
            "Lists the stored runs, newest first, or deletes some. Deleting a run also deletes the\n"
            "replies that no other run uses. The start of an id is enough. Merging copies the runs\n"
            "and replies of other stores into this one.",
        .example = "reckon runs delete 3f9a",
        .flags = flags,
        .flag_count = G_N_ELEMENTS(flags),
        .most = G_MAXUINT};
    int exit_code = 0;
    if (!arguments_parse(&arguments, words, &exit_code))
        return exit_code;
    const char *action = arguments.positional->len ? arguments_word(&arguments, 0) : "list";
    g_autoptr(GError) error = NULL;
    g_autofree char *path = store_flags_path(&flags[FLAG_STORE], &flags[FLAG_CONFIG], &error);
    if (path && text_index(action, actions) < 0)
        fail_unknown(&error, "action", action, actions);
    else if (path && text_index(action, actions) == 0)
        list_runs(path, flags[FLAG_JSON].given != NULL, &error);
    else if (path && text_index(action, actions) == 2)
        merge_stores(path, &arguments, &error);
    else if (path)
        delete_runs(path, &arguments, flags[FLAG_ALL].given != NULL, &error);
    return error ? print_gerror(error) : 0;
}
