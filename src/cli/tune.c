// `reckon tune`
#include "base/json.h"
#include "cli/commands.h"
#include "cli/evaluating.h"
#include "cli/terminal.h"

#include <string.h>

enum { FLAG_OUT = EVALUATING_FLAG_COUNT };

// JSON's strings are YAML's too. Takes the value.
static void append_key(GString *text, const char *key, json_t *value) {
    g_string_append_printf(text, "%s: ", key);
    json_append_to(text, value, 0);
    g_string_append_c(text, '\n');
    json_decref(value);
}

// A task file's paths and commands are relative to its own folder.
static int write_task(const Arguments *arguments, reckon_eval *eval) {
    const char *path = flag_value(&arguments->flags[FLAG_OUT]);
    if (!path)
        return 0;
    const char *task = arguments_word(arguments, 0);
    const char *check = flag_value(&arguments->flags[FLAG_CHECK]);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *whole = g_canonicalize_filename(path, here);
    g_autofree char *folder = g_path_get_dirname(whole);
    bool is_here = g_str_equal(folder, here);
    bool is_file = strpbrk(task, "/.") || !reckon_task_builtin_text(task);
    g_autofree char *parent =
        is_file && !is_here ? g_canonicalize_filename(task, here) : g_strdup(task);
    g_autoptr(json_t) summary = json_loads(reckon_eval_summary(eval, "json"), 0, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    append_key(text, "extends", json_text_or_null(parent));
    append_key(text, "strategy", json_incref(json_object_get(summary, "strategy")));
    if (check) {
        g_autofree char *quoted = g_shell_quote(here);
        g_autofree char *line =
            is_here ? g_strdup(check) : g_strdup_printf("cd %s || exit; %s", quoted, check);
        append_key(text, "check", json_pack("[sso]", "sh", "-c", json_text_or_null(line)));
        g_string_append(text, "check_exit: any\n");
    }
    return write_output(text->str, path);
}

static void say_how_it_went(const reckon_progress *progress, const reckon_engine_info *engine) {
    if (progress->stop == RECKON_STOP_BUDGET)
        print_error(0, "--budget left no room to measure the choice on other rows");
    if (progress->stop == RECKON_STOP_INTERRUPTED)
        print_error(0, "stopped early, so this is the best choice so far%s",
                    engine->store ? "; the same command resumes" : "");
}

int command_tune(char **words) {
    Flag flags[] = {
        [FLAG_OUT] = {{"out", 'o', "FILE", "write a task that extends TASK with the choice"}}};
    evaluating_flags(flags, "a candidate, in place of those that suit the task");
    g_auto(Arguments) arguments = {
        .usage = "tune TASK [DATA] [OPTIONS]",
        .about =
            "Picks a strategy for your data, within --budget. It tries several, drops the losers\n"
            "early, and takes the cheapest of those that the data cannot tell apart. Its figure\n"
            "comes from rows that took no part in the choice. DATA is as for `reckon eval`.",
        .example = "reckon tune game24 --generate 40 --budget calls=5000 -o tuned.yaml",
        .flags = flags,
        .flag_count = G_N_ELEMENTS(flags),
        .options = reckon_options_new(),
        .least = 1,
        .most = 2};
    int exit_code = 0;
    if (!arguments_parse(&arguments, words, &exit_code))
        return exit_code;
    return evaluating_run(
        &arguments,
        &(Evaluating){
            FLAG_OUT, "tune", {flag_value(&flags[FLAG_OUT])}, write_task, say_how_it_went});
}
