// `reckon models`: the models that are at hand, and the cache of those that Reckon downloads.
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/report.h"
#include "cli/terminal.h"
#include "frontend/machine.h"

#include <string.h>

static char *size_text(gint64 bytes) {
    return bytes > 0 ? g_format_size((guint64)bytes) : g_strdup("-");
}

static void print_as_json(const GArray *models) {
    g_autoptr(json_t) list = json_array();
    for (guint i = 0; i < models->len; i++) {
        const KnownModel *model = &g_array_index(models, KnownModel, i);
        json_array_append_new(
            list, json_pack("{ss so ss so sb}", "name", model->name, "bytes",
                            model->bytes > 0 ? json_integer(model->bytes) : json_null(), "source",
                            model->source, "location", json_text_or_null(model->location),
                            "default", model->is_default));
    }
    g_autofree char *text = json_to_text(list, 0);
    puts(text);
}

static void print_table(const GArray *models) {
    int width = 0;
    for (guint i = 0; i < models->len; i++)
        width = MAX(width, (int)strlen(g_array_index(models, KnownModel, i).name));
    terminal_print(stdout, STYLE_PLAIN, "%-*s  %8s  %s\n", width, "NAME", "SIZE", "WHERE");
    for (guint i = 0; i < models->len; i++) {
        const KnownModel *model = &g_array_index(models, KnownModel, i);
        g_autofree char *size = size_text(model->bytes);
        terminal_print(stdout, STYLE_PLAIN, "%-*s  %*s%s  %s%s\n", width, model->name,
                       MAX(8 - (int)g_utf8_strlen(size, -1), 0), "", size, model->source,
                       model->is_default ? " (the default)" : "");
    }
}

static int list(const reckon_options *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) models = machine_list_models(options, &error);
    if (!models)
        return print_gerror(error);
    if (options_switch(options, OPTION_MACHINE_JSON))
        print_as_json(models);
    else if (models->len)
        print_table(models);
    else
        print_error(0,
                    "there is no model here yet; `reckon models pull` downloads the default one");
    return 0;
}

static int pull(const char *name, const reckon_options *options) {
    g_auto(Progress) progress = {0};
    g_autoptr(GError) error = NULL;
    g_autofree char *path = machine_pull_model(name, options, report_event, &progress, &error);
    progress_end(&progress);
    if (!path)
        return print_gerror(error);
    terminal_print(stdout, STYLE_PLAIN, "%s\n", path);
    return 0;
}

static int remove_model(const char *name) {
    g_autoptr(GError) error = NULL;
    gint64 bytes = 0;
    if (!name)
        return print_error(EXIT_USAGE, "name the model to remove; `reckon models` lists them");
    if (!machine_remove_model(name, &bytes, &error))
        return print_gerror(error);
    g_autofree char *size = size_text(bytes);
    return print_error(0, "removed %s, which frees %s", name, size);
}

static int run_models(const Arguments *arguments) {
    static const char *const actions[] = {"list", "pull", "rm", NULL};
    enum { LIST, PULL, REMOVE };
    const char *action = arguments_word(arguments, 0);
    const char *name = arguments_word(arguments, 1);
    int index = action ? text_index(action, actions) : LIST;
    if (index == LIST && !name)
        return list(arguments->options);
    if (index == PULL)
        return pull(name, arguments->options);
    if (index == REMOVE)
        return remove_model(name);
    g_autoptr(GError) error = NULL;
    fail_unknown(&error, "action", index == LIST ? name : action, actions);
    return print_gerror(error);
}

const Command models_command = {
    .name = "models",
    .summary = "list, download or remove models",
    .usage = "models [pull [NAME] | rm NAME] [OPTIONS]",
    .about =
        "Lists the models in the cache and on local servers, with their sizes. pull downloads\n"
        "hf/OWNER/REPO[:QUANT], or else the default model. rm deletes one from Reckon's cache.",
    .example = "reckon models",
    .scope = COMMAND_MODELS,
    .most_words = 2,
    .run = run_models};
