// `reckon eval`
#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "cli/commands.h"
#include "cli/eval_progress.h"
#include "cli/store_flags.h"
#include "cli/terminal.h"
#include "eval/summary_text.h"
#include "render/page.h"
#include "solve/outcome.h"

#include <errno.h>

#include <unistd.h>

enum {
    FLAG_STRATEGY,
    FLAG_ROWS,
    FLAG_STRIDE,
    FLAG_SHARD,
    FLAG_GENERATE,
    FLAG_DATA_FORMAT,
    FLAG_INPUT_COLUMN,
    FLAG_LABEL_COLUMN,
    FLAG_REPEATS,
    FLAG_EQUAL_BUDGET,
    FLAG_PARALLEL,
    FLAG_OUT,
    FLAG_REPORT,
    FLAG_JSON,
    FLAG_DRY_RUN,
};

enum { MOST_PARALLEL = 1024, PARALLEL_IN_PROCESS = 16 };

static atomic_bool interrupted;

static void interrupt(int signal_number) {
    interrupted = true;
}

static Data *load_data(const Arguments *arguments, const Columns *columns, GError **error) {
    const Flag *flags = arguments->flags;
    const char *recipe = flag_value(&flags[FLAG_GENERATE]);
    const char *path = arguments_word(arguments, 1);
    RowSelection selection;
    if (recipe ? path != NULL : !path && isatty(STDIN_FILENO)) {
        fail(error, ERROR_USAGE,
             "give either a data file (- for standard input) or --generate COUNT");
        return NULL;
    }
    if (!row_selection_parse(&selection, flag_value(&flags[FLAG_ROWS]),
                             flag_value(&flags[FLAG_SHARD]), error) ||
        !flag_count(&flags[FLAG_STRIDE], 1, G_MAXINT, &selection.stride, error))
        return NULL;
    g_autoptr(Data) data = data_new(recipe ? "generated data"
                                    : path ? path
                                           : "-",
                                    columns, &selection);
    if (!(recipe ? data_make_up(data, recipe, error)
                 : data_read(data, flag_value(&flags[FLAG_DATA_FORMAT]), error)))
        return NULL;
    if (data->header_line)
        print_error(0, "%s: the header is on line %u, and what is above it is left out",
                    data_title(data), data->header_line);
    if (selection.last != G_MAXUINT && selection.last > data->count)
        print_error(0, "%s ends at row %u", data->name, data->count);
    return g_steal_pointer(&data);
}

// Found out now, and not after hours of work.
static bool check_output(const Arguments *arguments, const char *path, const char *other,
                         const Study *study, GError **error) {
    const Store *store = study->engine->runtime.store;
    const char *taken[] = {arguments_word(arguments, 0), arguments_word(arguments, 1), other,
                           store ? store_path(store) : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(taken); i++)
        if (file_is_same(path, taken[i]))
            return fail(error, ERROR_USAGE,
                        "writing %s would destroy a file that this command uses", path);
    g_autoptr(FILE) file = path ? fopen(path, "ae") : NULL;
    return !path || file ||
           fail(error, ERROR_USAGE, "cannot write %s: %s", path, g_strerror(errno));
}

static json_t *summarise(const Study *study, Tally *tally, reckon_stop stop,
                         const EvalProgress *progress) {
    const Runtime *runtime = &study->engine->runtime;
    bool is_whole = progress->done == progress->total && stop != RECKON_STOP_BUDGET &&
                    stop != RECKON_STOP_INTERRUPTED;
    return json_pack("{ss so so si si sI so sb ss sf so}", "task", study->task->name, "data",
                     json_text_or_null(data_title(study->data)), "model",
                     json_text_or_null(model_name(runtime->sources[AS_GENERATOR]->model)), "rows",
                     study->data->rows->len, "repeats", study->repeats, "seed",
                     (json_int_t)study->engine->settings.seed, "equal_budget",
                     study->equal_tokens ? json_integer(study->equal_tokens) : json_null(),
                     "replay", runtime->replay, "stop", stop_names[stop], "seconds",
                     (double)(gint64)(progress->seconds * 1000) / 1000, "strategies",
                     tally_summary(tally, is_whole));
}

static int publish(json_t *summary, const Tally *tally, const Flag *flags) {
    bool as_json = flags[FLAG_JSON].given;
    g_autofree char *text =
        as_json ? json_to_text(summary, JSON_RESULT_PRECISION) : summary_text(summary);
    if (as_json)
        puts(text);
    else
        terminal_print(stdout, STYLE_PLAIN, "%s", text);
    fflush(stdout);
    if (!flags[FLAG_REPORT].given)
        return 0;
    json_object_set_new(summary, "disagreements", tally_disagreements(tally));
    g_autofree char *page = page_render("report", summary);
    return write_output(page, flag_value(&flags[FLAG_REPORT]));
}

static void say_how_it_went(const Study *study, reckon_stop stop, const EvalProgress *progress) {
    g_autofree char *spending = eval_progress_spending(progress);
    print_error(0, "%u of %u runs in %.1f s, with %s", progress->done, progress->total,
                progress->seconds, spending);
    if (progress->afresh < progress->done && stop == RECKON_STOP_DONE &&
        study->engine->runtime.store && !study->engine->runtime.replay)
        print_error(0, "%u reused stored replies alone; --fresh draws new ones",
                    progress->done - progress->afresh);
    if (stop == RECKON_STOP_BUDGET || stop == RECKON_STOP_INTERRUPTED ||
        progress->done < progress->total)
        print_error(0, "%s; what did not finish counts as wrong%s",
                    stop == RECKON_STOP_BUDGET ? "stopped at a budget" : "stopped early",
                    study->engine->runtime.store ? ", and the same command resumes" : "");
}

static int evaluate(const Study *study, const Arguments *arguments) {
    static const int codes[] = {0, EXIT_UNSOLVED, EXIT_INTERRUPTED, EXIT_BROKEN}; // by reckon_stop
    const Flag *flags = arguments->flags;
    const char *out = flag_value(&flags[FLAG_OUT]);
    const Model *model = study->engine->runtime.sources[AS_GENERATOR]->model;
    guint parallel = MIN(model_options(model)->concurrency,
                         model_is_in_process(model) ? PARALLEL_IN_PROCESS : MOST_PARALLEL);
    g_autoptr(GError) error = NULL;
    g_autoptr(RowFile) rows = NULL;
    if (!flag_count(&flags[FLAG_PARALLEL], 1, MOST_PARALLEL, &parallel, &error) ||
        !check_output(arguments, out, NULL, study, &error) ||
        !check_output(arguments, flag_value(&flags[FLAG_REPORT]), out, study, &error) ||
        (out && !(rows = row_file_open(out, study, &error))))
        return print_gerror(error);
    if (study->engine->seed_is_fresh)
        print_error(0, "using --seed %" G_GUINT64_FORMAT, study->engine->settings.seed);
    if (!study->can_grade && study->data->rows->len)
        print_error(
            0,
            "with no label, exact check or grade command, nothing tells which answers are right");

    g_autoptr(Tally) tally = tally_new(study, flags[FLAG_REPORT].given != NULL);
    EvalProgressView view = {0};
    EvalProgress progress;
    Runner runner = {
        study, tally, rows, parallel, &interrupted, eval_progress_show, eval_progress_pass_event,
        &view};
    on_interrupt(interrupt);
    reckon_stop stop = runner_run(&runner, &progress, &error);
    on_interrupt(NULL);
    progress_clear(&view.progress);
    bool is_written = !rows || row_file_finish(rows, error ? NULL : &error);
    g_autoptr(json_t) summary = summarise(study, tally, stop, &progress);
    is_written &= publish(summary, tally, flags) == 0;
    say_how_it_went(study, stop, &progress);
    if (error)
        print_gerror(error);
    return is_written ? codes[stop] : EXIT_BROKEN;
}

static int print_most_calls(const Study *study, bool as_json) {
    json_t *strategies = json_array();
    g_autoptr(json_t) report = json_pack("{si si so}", "rows", study->data->rows->len, "repeats",
                                         study->repeats, "strategies", strategies);
    g_autoptr(GString) lines = g_string_new(NULL);
    g_string_printf(lines, "rows: %u\n", study->data->rows->len);
    for (guint i = 0; i < study->entrants->len; i++) {
        const char *name = g_array_index(study->entrants, Entrant, i).name;
        double calls = study_most_calls(study, i);
        g_string_append_printf(lines, "most calls of %s: %.0f\n", name, calls);
        json_array_append_new(strategies, json_pack("{ss so}", "name", name, "most_calls",
                                                    json_count_or_null(calls)));
    }
    g_autofree char *text = json_to_text(report, JSON_RESULT_PRECISION);
    if (as_json)
        puts(text);
    else
        terminal_print(stdout, STYLE_PLAIN, "%s", lines->str);
    return 0;
}

static int prepare_and_evaluate(const Arguments *arguments, const Task *task) {
    enum { MOST_REPEATS = 10000 };
    const Flag *flags = arguments->flags;
    g_autoptr(GError) error = NULL;
    g_auto(Columns) columns = {0};
    g_autoptr(Data) data = NULL;
    g_autoptr(reckon_engine) engine = NULL;
    g_auto(Study) study = {.task = task, .repeats = 1};
    bool is_ready =
        flag_count(&flags[FLAG_REPEATS], 1, MOST_REPEATS, &study.repeats, &error) &&
        flag_count(&flags[FLAG_EQUAL_BUDGET], 1, G_MAXINT, &study.equal_tokens, &error) &&
        columns_init(&columns, task, flags[FLAG_INPUT_COLUMN].given,
                     flag_value(&flags[FLAG_LABEL_COLUMN]), &error) &&
        (study.data = data = load_data(arguments, &columns, &error)) &&
        (study.engine = engine = engine_open(arguments->options, NULL, NULL, &error)) &&
        study_prepare(&study, flags[FLAG_STRATEGY].given, &error);
    if (!is_ready)
        return print_gerror(error);
    return flags[FLAG_DRY_RUN].given ? print_most_calls(&study, flags[FLAG_JSON].given)
                                     : evaluate(&study, arguments);
}

int command_eval(char **words) {
    Flag flags[] = {
        [FLAG_STRATEGY] = {{"strategy", 's', "SPEC",
                            "a strategy to compare; the first is the baseline"}},
        [FLAG_ROWS] = {{"rows", 0, "A-B", "only these rows, counted from 1"}},
        [FLAG_STRIDE] = {{"stride", 0, "N", "of those, every Nth"}},
        [FLAG_SHARD] = {{"shard", 0, "I/N", "of those, the Ith of N shares"}},
        [FLAG_GENERATE] = {{"generate", 0, "COUNT", "make problems up: COUNT[,size=N][,seed=N]"}},
        [FLAG_DATA_FORMAT] = {{"data-format", 0, "FORMAT",
                               "jsonl, json, csv, tsv or lines (found out)"}},
        [FLAG_INPUT_COLUMN] = {{"input-column", 0, "NAME",
                                "the input's column, or FIELD=NAME (the task's)"}},
        [FLAG_LABEL_COLUMN] = {{"label-column", 0, "NAME",
                                "the right answer's, or none (the task's)"}},
        [FLAG_REPEATS] = {{"repeats", 0, "N", "run each problem under N seeds"}},
        [FLAG_EQUAL_BUDGET] = {{"equal-budget", 0, "TOKENS",
                                "have every strategy spend up to this on a problem"}},
        [FLAG_PARALLEL] = {{"parallel", 0, "N", "problems at once (that of -j; in-process 16)"}},
        [FLAG_OUT] = {{"out", 'o', "FILE", "write a row for each run, as .jsonl or .csv"}},
        [FLAG_REPORT] = {{"report", 0, "FILE", "write a report as one HTML page"}},
        [FLAG_JSON] = {{"json", 0, NULL, "print the summary as one JSON object"}},
        [FLAG_DRY_RUN] = {{"dry-run", 0, NULL,
                           "check the data and count the most calls; make none"}},
    };
    g_auto(Arguments) arguments = {
        .usage = "eval TASK [DATA] [OPTIONS]",
        .about =
            "Runs a data set under one or more strategies, and says whether the gaps between them\n"
            "are more than noise. DATA is JSON Lines, a JSON array, CSV, TSV or plain lines;\n"
            "without it, or with -, standard input is read.",
        .example =
            "reckon eval game24 --generate 30 -s cot -s best-of-n -s tot-bfs --report report.html",
        .flags = flags,
        .flag_count = G_N_ELEMENTS(flags),
        .options = reckon_options_new(),
        .least = 1,
        .most = 2};
    int exit_code = 0;
    if (!arguments_parse(&arguments, words, &exit_code))
        return exit_code;
    g_autoptr(reckon_task) task = NULL;
    reckon_error *error = NULL;
    reckon_code code = reckon_task_load(&task, arguments_word(&arguments, 0), &error);
    return code ? print_failure(code, error) : prepare_and_evaluate(&arguments, task->task);
}
