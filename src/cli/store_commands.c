// `reckon show` and `reckon runs`: the stored runs.
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/terminal.h"

#include <glib/gstdio.h>
#include <string.h>

static const char *format_for(const char *path) {
    const char *dot = path ? strrchr(path, '.') : NULL;
    bool says =
        dot && text_index(dot + 1, (const char *const[]){"json", "dot", "html", "aot", NULL}) >= 0;
    return says ? dot + 1 : "text";
}

static int run_show(const Arguments *arguments) {
    g_autoptr(reckon_store) store = NULL;
    reckon_error *failure = NULL;
    reckon_code code = reckon_store_open(&store, arguments->options, &failure);
    if (code)
        return print_failure(code, failure);
    const char *path = options_text(arguments->options, OPTION_OUTPUT);
    if (file_is_same(reckon_store_path(store), path))
        return print_error(EXIT_USAGE, "writing %s would destroy the store; name another file",
                           path);
    const char *format = options_text(arguments->options, OPTION_FORMAT);
    const char *text = NULL;
    code = reckon_store_show(store, arguments_word(arguments, 0),
                             format ? format : format_for(path), &text, &failure);
    return code ? print_failure(code, failure) : write_output(text, path);
}

const Command show_command = {
    .name = "show",
    .summary = "draw a stored run as text, JSON, DOT or a web page",
    .usage = "show [RUN] [OPTIONS]",
    .about = "Prints a stored run, by default the latest. The start of its id is enough.",
    .example = "reckon show --format html -o run.html",
    .scope = COMMAND_SHOW,
    .most_words = 1,
    .run = run_show};

static const char *text_or(const json_t *run, const char *key, const char *otherwise) {
    return json_text_at(run, key) ? json_text_at(run, key) : otherwise;
}

static void print_run(const json_t *run) {
    g_autoptr(GDateTime) started = g_date_time_new_from_unix_local(json_count_at(run, "started"));
    g_autofree char *when = started ? g_date_time_format(started, "%F %R") : g_strdup("");
    const char *spec = text_or(run, "strategy", "");
    g_autofree char *strategy = g_strndup(spec, strcspn(spec, ":"));
    g_autofree char *task = text_excerpt(text_or(run, "task", ""), 10);
    g_autofree char *input = text_excerpt(text_or(run, "input", ""), 30);
    const json_t *usage = json_object_get(run, "usage");
    terminal_print(
        stdout, STYLE_PLAIN, "%-12s  %-16s  %-10s  %-10s  %-10s  %5" G_GINT64_FORMAT "  %s\n",
        text_or(run, "run", ""), when, task, strategy, text_or(run, "status", "unfinished"),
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

static int list_runs(reckon_store *store, const reckon_options *options) {
    bool as_json = options_switch(options, OPTION_LIST_JSON);
    guint64 limit = options_count(options, OPTION_LIMIT, G_MAXUINT);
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
    guint count = arguments->words->len - 1;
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
    if (arguments->words->len < 2)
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

static int run_runs(const Arguments *arguments) {
    enum { LIST, DELETE, MERGE };
    static const char *const actions[] = {"list", "delete", "merge", NULL};
    const char *action = arguments->words->len ? arguments_word(arguments, 0) : "list";
    g_autoptr(reckon_store) store = NULL;
    reckon_error *failure = NULL;
    reckon_code code = reckon_store_open(&store, arguments->options, &failure);
    if (code)
        return print_failure(code, failure);
    g_autoptr(GError) error = NULL;
    switch (text_index(action, actions)) {
    case LIST:
        return list_runs(store, arguments->options);
    case DELETE:
        return delete_runs(store, arguments, options_switch(arguments->options, OPTION_ALL));
    case MERGE:
        return merge_stores(store, arguments);
    default:
        fail_unknown(&error, "action", action, actions);
        return print_gerror(error);
    }
}

const Command runs_command = {
    .name = "runs",
    .summary = "list, delete and merge stored runs",
    .usage = "runs [list | delete RUN... | delete --all | merge STORE...]",
    .about =
        "Lists the stored runs, newest first, or deletes some. Deleting a run also deletes the\n"
        "replies that no other run uses. The start of an id is enough. Merging copies the runs\n"
        "and replies of other stores into this one.",
    .example = "reckon runs delete 3f9a",
    .scope = COMMAND_RUNS,
    .most_words = G_MAXUINT,
    .run = run_runs};
