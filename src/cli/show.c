// `reckon show`
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/store_flags.h"
#include "cli/terminal.h"
#include "render/dot.h"
#include "render/page.h"
#include "render/tree_text.h"
#include "render/worked_example.h"

enum { FLAG_FORMAT, FLAG_OUTPUT, FLAG_STORE, FLAG_CONFIG };

static char *as_json(const json_t *run, GError **error) {
    g_autofree char *text = json_to_text(run, JSON_RESULT_PRECISION);
    return g_strconcat(text, "\n", NULL);
}

static char *as_page(const json_t *run, GError **error) {
    return page_render("run", run);
}

static const struct {
    const char *name;
    char *(*render)(const json_t *run, GError **error);
} formats[] = {{"text", tree_text},
               {"json", as_json},
               {"dot", dot_text},
               {"html", as_page},
               {"aot", worked_example}};

static int find_format(const char *name, const char *path, GError **error) {
    const char *names[G_N_ELEMENTS(formats) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        names[i] = formats[i].name;
    const char *dot = path ? strrchr(path, '.') : NULL;
    int by_ending = dot ? text_index(dot + 1, names) : 0;
    int index = name ? text_index(name, names) : MAX(by_ending, 0);
    if (index < 0)
        fail_unknown(error, "format", name, names);
    return index;
}

static json_t *load_run(const Flag *flags, const char *prefix, GError **error) {
    g_autofree char *path = store_flags_path(&flags[FLAG_STORE], &flags[FLAG_CONFIG], error);
    if (file_is_same(path, flag_value(&flags[FLAG_OUTPUT]))) {
        fail(error, ERROR_USAGE, "writing %s would destroy the store", path);
        return NULL;
    }
    g_autoptr(Store) store = path ? store_open(path, false, error) : NULL;
    g_autofree char *id = store ? store_find_run(store, prefix, error) : NULL;
    g_autoptr(json_t) run = id ? store_get_run(store, id, error) : NULL;
    if (!run || json_object_get(run, "graph"))
        return g_steal_pointer(&run);
    fail(error, ERROR_USAGE,
         "run %s has not finished; its replies are kept, and its command resumes it", id);
    return NULL;
}

int command_show(char **words) {
    Flag flags[] = {
        [FLAG_FORMAT] = {{"format", 0, "FORMAT",
                          "text, json, dot, html or aot (as FILE ends, else text)"}},
        [FLAG_OUTPUT] = {{"output", 'o', "FILE", "write to FILE"}},
        [FLAG_STORE] = STORE_FLAG,
        [FLAG_CONFIG] = CONFIG_FLAG,
    };
    g_auto(Arguments) arguments = {
        .usage = "show [RUN] [OPTIONS]",
        .about = "Prints a stored run, by default the latest. The start of its id is enough.",
        .example = "reckon show --format html -o run.html",
        .flags = flags,
        .flag_count = G_N_ELEMENTS(flags),
        .most = 1};
    int exit_code = 0;
    if (!arguments_parse(&arguments, words, &exit_code))
        return exit_code;
    g_autoptr(GError) error = NULL;
    int format =
        find_format(flag_value(&flags[FLAG_FORMAT]), flag_value(&flags[FLAG_OUTPUT]), &error);
    g_autoptr(json_t) run =
        format < 0 ? NULL : load_run(flags, arguments_word(&arguments, 0), &error);
    g_autofree char *text = run ? formats[format].render(run, &error) : NULL;
    return text ? write_output(text, flag_value(&flags[FLAG_OUTPUT])) : print_gerror(error);
}
