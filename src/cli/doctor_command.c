// `reckon doctor`: checks the set-up, and measures the model's speed.
#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/line_editor.h"
#include "cli/one_run.h"
#include "cli/terminal.h"
#include "frontend/machine.h"

#include <dlfcn.h>
#include <math.h>

typedef struct {
    double load_seconds, read_rate, write_rate; // NAN where they were not measured
} Measurement;

// The random number keeps a server from finding the prompt in its cache.
static char *timing_prompt(void) {
    enum { LINES = 16 };
    GString *text = g_string_new(NULL);
    g_string_printf(text, "Log %u of a lighthouse.\n", g_random_int());
    for (int day = 1; day <= LINES; day++)
        g_string_append_printf(text, "On day %d the wind was light, and %d ships passed.\n", day,
                               day * 7 % 11);
    return g_string_free(g_string_append(text, "Write a long story about those days."), FALSE);
}

static reckon_code time_one_reply(reckon_engine *engine, Measurement *measurement,
                                  reckon_error **error) {
    g_autofree char *prompt = timing_prompt();
    g_autoptr(reckon_task) task = NULL;
    g_autoptr(reckon_run) run = NULL;
    g_auto(Progress) progress = {.hides_reply = true};
    gint64 start = g_get_monotonic_time();
    reckon_code code = load_models(engine, error);
    measurement->load_seconds =
        code ? NAN : (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    code = code ? code : reckon_task_load(&task, "ask", error);
    code = code ? code : reckon_run_new(&run, engine, task, "reply", error);
    code = code ? code : reckon_run_set_option(run, "max-tokens", "48", error);
    code = code ? code : reckon_run_set_input(run, "question", prompt, error);
    if (code)
        return code;
    run_preview_reply(run);
    code = solve_until_interrupted(run, &progress, error);
    if (!code)
        run_remember_speed(run, &measurement->read_rate, &measurement->write_rate);
    return code;
}

static void check_model(GArray *findings, reckon_options *options, Measurement *measurement) {
    g_autoptr(reckon_engine) engine = NULL;
    reckon_error *error = NULL;
    options_set(options, OPTION_NO_STORE, "on", NULL);
    options_set(options, OPTION_REPLAY, "off", NULL);
    reckon_options_set_default(options, "retries", "1", NULL);
    reckon_code code = reckon_engine_open(&engine, options, &error);
    if (!code && !machine_check_model(findings, engine))
        return;
    if (code || time_one_reply(engine, measurement, &error)) {
        add_finding(
            findings, "model", HEALTH_PROBLEM, reckon_error_message(error),
            "mend that, or name another model with -m; `reckon models` lists those at hand");
        reckon_error_free(error);
        return;
    }
    g_autofree char *detail =
        measurement->read_rate > 0 && measurement->write_rate > 0
            ? g_strdup_printf("%s is ready in %.1f s, reads %.0f tokens a second and writes %.0f",
                              reckon_engine_describe(engine)->model, measurement->load_seconds,
                              measurement->read_rate, measurement->write_rate)
            : g_strdup_printf("%s answers, but streamed too little to be timed",
                              reckon_engine_describe(engine)->model);
    add_finding(findings, "model", HEALTH_OK, detail, NULL);
}

static json_t *measured_or_null(double value) {
    return json_number_or_null(value > 0 ? value : NAN);
}

static const char *const health_names[] = {"ok", "warning", "problem"};

static void print_as_json(const GArray *findings, const Measurement *measurement, bool is_well) {
    json_t *checks = json_array();
    for (guint i = 0; i < findings->len; i++) {
        const SetupFinding *finding = &g_array_index(findings, SetupFinding, i);
        json_array_append_new(checks,
                              json_pack("{ss ss ss so}", "name", finding->name, "status",
                                        health_names[finding->health], "detail", finding->detail,
                                        "remedy", json_text_or_null(finding->remedy)));
    }
    g_autoptr(json_t) report =
        json_pack("{sb ss so s{so so so}}", "ok", is_well, "version", reckon_version(), "checks",
                  checks, "speed", "load_seconds", measured_or_null(measurement->load_seconds),
                  "read_tokens_per_second", measured_or_null(measurement->read_rate),
                  "written_tokens_per_second", measured_or_null(measurement->write_rate));
    g_autofree char *text = json_to_text(report, JSON_REAL_PRECISION(4));
    puts(text);
}

static void print_findings(const GArray *findings) {
    static const Style styles[] = {STYLE_GOOD, STYLE_PLAIN, STYLE_BAD};
    for (guint i = 0; i < findings->len; i++) {
        const SetupFinding *finding = &g_array_index(findings, SetupFinding, i);
        terminal_print(stdout, styles[finding->health], "%-8s", health_names[finding->health]);
        terminal_print(stdout, STYLE_PLAIN, " %-11s %s\n", finding->name, finding->detail);
        if (finding->remedy)
            terminal_print(stdout, STYLE_PLAIN, "%20s %s\n", "remedy:", finding->remedy);
    }
}

static int run_doctor(const Arguments *arguments) {
    g_autoptr(GArray) findings = machine_check(arguments->options);
    bool can_edit = dlopen(LINE_EDITOR_LIBRARY, RTLD_LAZY | RTLD_LOCAL) != NULL;
    add_tool_finding(findings, "libedit", can_edit, "line editing in `reckon chat`", "libedit2");
    Measurement measurement = {NAN, NAN, NAN};
    check_model(findings, arguments->options, &measurement);
    bool is_well = true;
    for (guint i = 0; i < findings->len; i++)
        is_well &= g_array_index(findings, SetupFinding, i).health != HEALTH_PROBLEM;
    if (options_switch(arguments->options, OPTION_MACHINE_JSON))
        print_as_json(findings, &measurement, is_well);
    else
        print_findings(findings);
    return is_well ? 0 : EXIT_UNSOLVED;
}

const Command doctor_command = {
    .name = "doctor",
    .summary = "check the set-up, and measure the model's speed",
    .usage = "doctor [OPTIONS]",
    .about =
        "Checks the set-up, and names each problem with its remedy. It times one short reply of\n"
        "the model, and downloads nothing. The exit code is 1 if there is a problem.",
    .example = "reckon doctor",
    .scope = COMMAND_DOCTOR,
    .uses_model = true,
    .run = run_doctor};
