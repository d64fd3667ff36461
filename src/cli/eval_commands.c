// `reckon eval`, `tune` and `learn`: many runs over a data set.
#include "base/error.h"
#include "base/file.h"
#include "base/json_exact.h"
#include "cli/data_command.h"
#include "cli/eval_progress.h"
#include "cli/terminal.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

// Where the commands differ.
typedef struct {
    const char *outputs[2]; // the files that it will write; each may be NULL
    int (*write)(const Arguments *arguments, reckon_eval *eval); // returns an exit code
    void (*remark)(const reckon_progress *progress, const reckon_engine_info *engine);
    bool may_write_nothing; // so that no empty output is to be left behind
} Reporting;

// Found out now, and not after hours of work.
static bool check_output(const Arguments *arguments, const char *path, const char *other,
                         const char *store, bool keeps_it) {
    const char *taken[] = {arguments_word(arguments, 0), arguments_word(arguments, 1), other, store,
                           options_text(arguments->options, OPTION_SCHEMA)};
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++)
        if (file_is_same(path, taken[i]))
            return print_error(
                false, "writing %s would destroy a file that this command uses; name another file",
                path);
    bool is_new = path && !g_file_test(path, G_FILE_TEST_EXISTS) &&
                  !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
    g_autoptr(FILE) file = path ? fopen(path, "ae") : NULL;
    if (file && is_new && !keeps_it)
        unlink(path);
    return !path || file || print_error(false, "cannot write %s: %s", path, file_error_text(errno));
}

static int evaluate(reckon_eval *eval, const reckon_engine_info *engine, const Arguments *arguments,
                    const void *payload) {
    const Reporting *reporting = payload;
    static const int codes[] = {0, EXIT_UNSOLVED, EXIT_INTERRUPTED, EXIT_BROKEN}; // by reckon_stop
    if (!check_output(arguments, reporting->outputs[0], NULL, engine->store,
                      !reporting->may_write_nothing) ||
        !check_output(arguments, reporting->outputs[1], reporting->outputs[0], engine->store,
                      !reporting->may_write_nothing))
        return EXIT_USAGE;
    reckon_error *error = NULL;
    reckon_code code = data_command_run_eval(eval, &error);
    const reckon_progress *progress = reckon_eval_progress(eval);
    if (!reckon_eval_summary(eval, "json")) {
        int failed = print_failure(code, error);
        return progress->stop ? codes[progress->stop] : failed;
    }
    if (options_switch(arguments->options, OPTION_JSON))
        puts(reckon_eval_summary(eval, "json"));
    else
        terminal_print(stdout, STYLE_PLAIN, "%s", reckon_eval_summary(eval, "text"));
    fflush(stdout);
    bool is_written = reporting->write(arguments, eval) == 0;
    g_autofree char *spending = eval_progress_spending(progress);
    print_error(0, "%" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " runs in %.1f s, with %s",
                progress->done, progress->total, progress->seconds, spending);
    reporting->remark(progress, engine);
    print_failure(code, error);
    return is_written && (!code || progress->stop == RECKON_STOP_INTERRUPTED)
               ? codes[progress->stop]
               : EXIT_BROKEN;
}

static int write_report(const Arguments *arguments, reckon_eval *eval) {
    const char *path = options_text(arguments->options, OPTION_REPORT_FILE);
    return path ? write_output(reckon_eval_summary(eval, "html"), path) : 0;
}

static void remark_on_eval(const reckon_progress *progress, const reckon_engine_info *engine) {
    reckon_stop stop = progress->stop;
    if (progress->afresh < progress->done && stop == RECKON_STOP_DONE && engine->store &&
        !engine->replay)
        print_error(0, "%" G_GINT64_FORMAT " of them needed no new reply; --fresh draws new ones",
                    progress->done - progress->afresh);
    if (stop == RECKON_STOP_BUDGET || stop == RECKON_STOP_INTERRUPTED ||
        progress->done < progress->total)
        print_error(0, "%s; what did not finish counts as wrong%s",
                    stop == RECKON_STOP_BUDGET ? "stopped at a budget" : "stopped early",
                    engine->store ? ", and the same command resumes" : "");
}

static int run_eval(const Arguments *arguments) {
    const char *rows = options_text(arguments->options, OPTION_OUT);
    const char *report = options_text(arguments->options, OPTION_REPORT_FILE);
    options_set(arguments->options, OPTION_REPORT, report ? "on" : "off", NULL);
    return data_command_run(arguments, evaluate,
                            &(Reporting){{rows, report}, write_report, remark_on_eval});
}

const Command eval_command = {
    .name = "eval",
    .summary = "compare strategies on a data set",
    .usage = "eval TASK [DATA] [OPTIONS]",
    .about =
        "Runs a data set under one or more strategies, and says whether the gaps between them\n"
        "are more than noise. DATA is JSON Lines, a JSON array, CSV, TSV, .xlsx or plain\n"
        "lines; without it, or with -, standard input is read.",
    .example =
        "reckon eval game24 --generate 30 -s cot -s best-of-n -s tot-bfs --report report.html",
    .scope = COMMAND_EVAL,
    .uses_model = true,
    .least_words = 1,
    .most_words = 2,
    .run = run_eval};

// JSON's strings are YAML's too. Takes the value.
static void append_key(GString *text, const char *key, json_t *value) {
    g_autofree char *written = json_to_exact_text(value, 0);
    g_string_append_printf(text, "%s: %s\n", key, written);
    json_decref(value);
}

// A task file's paths and commands are relative to its own folder. `judge` may be NULL.
static int write_task(const Arguments *arguments, reckon_eval *eval, const char *path,
                      const char *judge) {
    const char *task = arguments_word(arguments, 0);
    const char *check = options_text(arguments->options, OPTION_CHECK);
    g_autofree char *here = g_get_current_dir();
    g_autofree char *whole = g_canonicalize_filename(path, here);
    g_autofree char *folder = g_path_get_dirname(whole);
    bool is_here = g_str_equal(folder, here);
    bool is_file = strpbrk(task, "/.") || !reckon_task_builtin_text(task);
    g_autofree char *parent =
        is_file && !is_here ? g_canonicalize_filename(task, here) : g_strdup(task);
    g_autoptr(GString) text = g_string_new(NULL);
    append_key(text, "extends", json_text_or_null(parent));
    g_autoptr(json_t) form = eval_form_keys(eval);
    if (options_text(arguments->options, OPTION_QUESTION))
        append_key(text, "fixed", json_incref(json_object_get(form, "fixed")));
    if (options_text(arguments->options, OPTION_CHOICES) ||
        options_text(arguments->options, OPTION_SCHEMA))
        append_key(text, "answer", json_incref(json_object_get(form, "answer")));
    append_key(text, "strategy", json_text_or_null(eval_chosen_strategy(eval)));
    if (judge)
        append_key(text, "judge", json_text_or_null(judge));
    if (check) {
        g_autofree char *quoted = g_shell_quote(here);
        g_autofree char *line =
            is_here ? g_strdup(check) : g_strdup_printf("cd %s || exit; %s", quoted, check);
        append_key(text, "check", json_pack("[sso]", "sh", "-c", json_text_or_null(line)));
        g_string_append(text, "check_exit: any\n");
    }
    return write_output(text->str, path);
}

static int write_tuned_task(const Arguments *arguments, reckon_eval *eval) {
    const char *path = options_text(arguments->options, OPTION_TUNED_TASK);
    return path ? write_task(arguments, eval, path, NULL) : 0;
}

static void remark_on_tune(const reckon_progress *progress, const reckon_engine_info *engine) {
    if (progress->stop == RECKON_STOP_BUDGET)
        print_error(0, "--budget left no room to measure the choice on other rows");
    if (progress->stop == RECKON_STOP_INTERRUPTED)
        print_error(0, "stopped early, so this is the best choice so far%s",
                    engine->store ? "; the same command resumes" : "");
}

static int run_tune(const Arguments *arguments) {
    const char *task = options_text(arguments->options, OPTION_TUNED_TASK);
    options_set(arguments->options, OPTION_TUNE, "on", NULL);
    return data_command_run(arguments, evaluate,
                            &(Reporting){{task}, write_tuned_task, remark_on_tune});
}

const Command tune_command = {
    .name = "tune",
    .summary = "pick the strategy that pays on a data set",
    .usage = "tune TASK [DATA] [OPTIONS]",
    .about = "Picks a strategy for your data, within --budget. It tries several, drops the losers\n"
             "early, and takes the cheapest of those that the data cannot tell apart. Its figure\n"
             "comes from rows that took no part in the choice. DATA is as for `reckon eval`.",
    .example = "reckon tune game24 --generate 40 --budget calls=5000 -o tuned.yaml",
    .scope = COMMAND_TUNE,
    .uses_model = true,
    .least_words = 1,
    .most_words = 2,
    .run = run_tune};

// NAME.judge for NAME.yaml.
static char *judge_path(const char *task) {
    bool has_ending = g_str_has_suffix(task, ".yaml") || g_str_has_suffix(task, ".yml");
    return g_strdup_printf(
        "%.*s.judge", (int)(has_ending ? strrchr(task, '.') - task : (long)strlen(task)), task);
}

static int write_learned_task(const Arguments *arguments, reckon_eval *eval) {
    const char *path = options_text(arguments->options, OPTION_LEARNED_TASK);
    g_autofree char *weights = judge_path(path);
    g_autofree char *name = g_path_get_basename(weights);
    reckon_error *error = NULL;
    reckon_code code = reckon_eval_save_judge(eval, weights, &error);
    return code ? print_failure(code, error) : write_task(arguments, eval, path, name);
}

static void remark_on_learn(const reckon_progress *progress, const reckon_engine_info *engine) {
    if (progress->stop == RECKON_STOP_BUDGET && engine->store)
        print_error(0, "the same command with a larger --budget resumes, and measures the judge");
}

static int run_learn(const Arguments *arguments) {
    const char *task = options_text(arguments->options, OPTION_LEARNED_TASK);
    if (!task || g_str_equal(task, "-"))
        return print_error(EXIT_USAGE, "learn needs -o FILE, for the task that will use the judge");
    g_autofree char *weights = judge_path(task);
    options_set(arguments->options, OPTION_LEARN, "on", NULL);
    return data_command_run(
        arguments, evaluate,
        &(Reporting){{task, weights}, write_learned_task, remark_on_learn, true});
}

const Command learn_command = {
    .name = "learn",
    .summary = "fit a judge to what led to solutions",
    .usage = "learn TASK [DATA] -o FILE [OPTIONS]",
    .about = "Searches the problems of DATA within --budget, and fits a judge to the in-process\n"
             "model's hidden states. FILE is a task that uses it, by evaluate=learned. The report\n"
             "comes from problems that took no part. DATA is as for `reckon eval`.",
    .example = "reckon learn game24 --generate 400 --budget seconds=1800 -o learned.yaml",
    .scope = COMMAND_LEARN,
    .uses_model = true,
    .least_words = 1,
    .most_words = 2,
    .run = run_learn};
