// `reckon runs`
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/store_flags.h"
#include "cli/terminal.h"

#include <glib/gstdio.h>
#include <string.h>

enum { FLAG_ALL, FLAG_JSON, FLAG_LIMIT, FLAG_STORE, FLAG_CONFIG };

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

static void print_listed(const char *json, bool is_first, bool as_json) {
    if (as_json) {
        printf("%c%s", is_first ? '[' : ',', json);
        return;
    }
    if (is_first)
        printf("%-12s  %-16s  %-10s  %-10s  %-10s  %5s  %s\n", "RUN", "STARTED", "TASK", "STRATEGY",
               "STATUS", "CALLS", "INPUT");
    g_autoptr(json_t) run = json_loads(json, 0, NULL);
    print_run(run);
}

static int list_runs(reckon_store *store, const Flag *flags) {
    bool as_json = flags[FLAG_JSON].given;
    guint limit = G_MAXUINT;
    g_autoptr(GError) fault = NULL;
    if (!flag_count(&flags[FLAG_LIMIT], 1, G_MAXINT, &limit, &fault))
        return print_gerror(fault);
    guint count = 0;
    for (int64_t cursor = 0; count < limit; count++) {
        const char *json = NULL;
        reckon_error *error = NULL;
        reckon_code code = reckon_store_next(store, &cursor, &json, &error);
        if (code)
            return print_failure(code, error);
        if (!json)
            break;
        print_listed(json, count == 0, as_json);
    }
    if (as_json)
        puts(count ? "]" : "[]");
    else if (!count)
        print_error(0, "no runs in %s", reckon_store_path(store));
    return 0;
}

static guint64 size_of(const char *path) {
    GStatBuf status = {0};
    g_stat(path, &status);
    return (guint64)status.st_size;
}

static int delete_runs(reckon_store *store, const Arguments *arguments, bool all) {
    guint count = arguments->positional->len - 1;
    if (all == (count > 0))
        return print_error(EXIT_USAGE, "name the runs to delete, or give --all");
    g_autofree const char **ids = g_new0(const char *, count + 1);
    for (guint i = 0; i < count; i++)
        ids[i] = arguments_word(arguments, i + 1);
    g_autofree char *before = g_format_size(size_of(reckon_store_path(store)));
    reckon_error *error = NULL;
    reckon_code code = reckon_store_delete(store, all ? NULL : ids, &error);
    if (code)
        return print_failure(code, error);
    g_autofree char *after = g_format_size(size_of(reckon_store_path(store)));
    return print_error(0, "deleted; the store went from %s to %s", before, after);
}

// One bad store keeps no other out.
static int merge_stores(reckon_store *store, const Arguments *arguments) {
    const char *path = reckon_store_path(store);
    if (arguments->positional->len < 2)
        return print_error(EXIT_USAGE, "name the stores to merge into %s", path);
    int exit_code = 0;
    for (guint i = 1; arguments_word(arguments, i); i++) {
        const char *other = arguments_word(arguments, i);
        int64_t runs = 0;
        reckon_error *error = NULL;
        reckon_code code = reckon_store_merge(store, other, &runs, &error);
        if (code)
            exit_code = print_failure(code, error);
        else
            print_error(0, "%s: %" G_GINT64_FORMAT " new run%s in %s", other, runs,
                        text_plural(runs), path);
    }
    return exit_code;
}

int command_runs(char **words) {
    static const char *const actions[] = {"list", "delete", "merge", NULL};
    Flag flags[] = {
        [FLAG_ALL] = {{"all", 0, NULL, "with delete: every run"}},
        [FLAG_JSON] = {{"json", 0, NULL, "list the results as a JSON array"}},
        [FLAG_LIMIT] = {{"limit", 0, "N", "list only the newest N"}},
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
    g_autoptr(reckon_store) store = NULL;
    if ((exit_code = store_flags_open(&store, &flags[FLAG_STORE], &flags[FLAG_CONFIG])))
        return exit_code;
    g_autoptr(GError) error = NULL;
    switch (text_index(action, actions)) {
    case 0:
        return list_runs(store, flags);
    case 1:
        return delete_runs(store, &arguments, flags[FLAG_ALL].given != NULL);
    case 2:
        return merge_stores(store, &arguments);
    default:
        fail_unknown(&error, "action", action, actions);
        return print_gerror(error);
    }
}
