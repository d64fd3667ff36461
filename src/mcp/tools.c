#include "mcp/tools.h"

#include "base/error.h"
#include "base/fence.h"
#include "base/json_exact.h"
#include "base/text.h"

#define SOLVE "solve"

static const reckon_task_info *info_at(const Catalog *catalog, guint index) {
    return reckon_task_describe(catalog->tasks->pdata[index]);
}

static char *tool_name(const reckon_task_info *info) {
    enum { LONGEST = 64 };
    return g_strcanon(g_strndup(info->name, LONGEST), G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-",
                      '_');
}

// A task's own field of either name comes first.
static void add_controls(json_t *schema) {
    json_t *strategies = json_array();
    for (size_t i = 0; reckon_strategy_at(i); i++)
        json_array_append_new(strategies, json_string(reckon_strategy_at(i)));
    g_autofree char *names = json_to_text(strategies, 0);
    json_decref(strategies);
    json_object_update_missing_new(
        json_object_get(schema, "properties"),
        json_pack("{s{ssso} s{ssss s{s{ss}s{ss}s{ss}s{ss}}}}", "strategy", "type", "string",
                  "description",
                  json_sprintf("NAME[:key=value,...], such as cot-sc:n=5. Leave it out for the "
                               "task's own. The names: %s",
                               names),
                  "budget", "type", "object", "description",
                  "Lowers the caps on what this call may spend", "properties", "calls", "type",
                  "integer", "tokens", "type", "integer", "usd", "type", "number", "seconds",
                  "type", "number"));
}

static json_t *solve_tool(const Catalog *catalog) {
    g_autoptr(GString) about = g_string_new(
        "Has a language model solve a problem by searching over its thoughts. The status is "
        "`solved` only if an exact check passed. The tasks, with their input fields:");
    json_t *names = json_array();
    for (guint i = 0; i < catalog->tasks->len; i++) {
        const reckon_task_info *info = info_at(catalog, i);
        if (catalog_task(catalog, info->name) != catalog->tasks->pdata[i])
            continue;
        g_auto(GStrv) required = task_input_fields(catalog->tasks->pdata[i], true);
        g_autoptr(json_t) list = json_from_strv(required);
        g_autofree char *fields = json_to_text(list, 0);
        g_autofree char *description = text_excerpt(info->description, 200);
        g_string_append_printf(about, "\n- %s %s: %s", info->name, fields, description);
        json_array_append_new(names, json_string(info->name));
    }
    json_t *schema = json_pack(
        "{ss s{s{ssso} s{s[{ss}{ss}]ss}} s[ss]}", "type", "object", "properties", "task", "type",
        "string", "enum", names, "input", "anyOf", "type", "string", "type", "object",
        "description", "A text, or an object of the task's fields", "required", "task", "input");
    add_controls(schema);
    return json_pack("{ssssso}", "name", SOLVE, "description", about->str, "inputSchema", schema);
}

json_t *tools_list(const Catalog *catalog, GError **error) {
    g_autoptr(json_t) tools = json_pack("[o]", solve_tool(catalog));
    g_autoptr(json_t) taken = json_pack("{sb}", SOLVE, true);
    for (guint i = catalog->built_in; i < catalog->tasks->len; i++) {
        const reckon_task_info *info = info_at(catalog, i);
        g_autofree char *name = tool_name(info);
        if (json_object_get(taken, name)) {
            fail(error, ERROR_USAGE, "two tools would be called '%s'; rename a task file", name);
            return NULL;
        }
        json_t *schema = json_loads(info->input_schema, 0, NULL);
        add_controls(schema);
        json_object_set(taken, name, json_true());
        json_array_append_new(tools, json_pack("{ssssso}", "name", name, "description",
                                               info->description, "inputSchema", schema));
    }
    return g_steal_pointer(&tools);
}

// As the arguments of `solve`; NULL when no task file has that name.
static json_t *arguments_of_task(const Catalog *catalog, const char *name, json_t *given) {
    static const char *const controls[] = {"strategy", "budget"};
    for (guint i = catalog->built_in; i < catalog->tasks->len; i++) {
        g_autofree char *own = tool_name(info_at(catalog, i));
        if (!g_str_equal(own, name))
            continue;
        g_auto(GStrv) fields = task_input_fields(catalog->tasks->pdata[i], false);
        g_auto(GStrv) required = task_input_fields(catalog->tasks->pdata[i], true);
        json_t *input = json_object();
        json_t *arguments = json_pack("{ssso}", "task", info_at(catalog, i)->name, "input", input);
        json_object_update(input, given);
        for (size_t j = 0; j < G_N_ELEMENTS(controls); j++) {
            if (g_strv_contains((const char *const *)fields, controls[j]))
                continue;
            json_object_set(arguments, controls[j], member(given, controls[j]));
            json_object_del(input, controls[j]);
        }
        for (char **field = required; *field; field++)
            if (!json_object_get(input, *field)) // or a lone field would get the whole object
                json_object_set(input, *field, json_null());
        return arguments;
    }
    return NULL;
}

static bool set_input(reckon_run *run, const json_t *input, Rejection *rejection) {
    g_autofree char *json = input && !json_is_string(input) ? json_to_exact_text(input, 0) : NULL;
    g_autoptr(reckon_error) error = NULL;
    if (!input)
        return INVALID("input", "'input' is missing: a text, or an object of the task's fields");
    return !(json ? reckon_run_set_json(run, json, &error)
                  : reckon_run_set_input(run, NULL, json_string_value(input), &error)) ||
           INVALID("input", "%s", reckon_error_message(error));
}

reckon_run *tools_new_run(const Catalog *catalog, const char *name, json_t *given,
                          Rejection *rejection) {
    g_autoptr(json_t) arguments = g_str_equal(name, SOLVE)
                                      ? (given ? json_incref(given) : json_object())
                                      : arguments_of_task(catalog, name, given);
    const char *task = json_text_at(arguments, "task");
    const char *strategy = json_text_at(arguments, "strategy");
    g_auto(ResolvedModel)
        resolved = {task ? catalog_task(catalog, task) : NULL, catalog->engines->pdata[0],
                    text_is_blank(strategy) ? NULL : g_strdup(strategy)};
    g_autoptr(GError) error = NULL;
    g_autoptr(reckon_run) run = resolved.task ? resolved_model_new_run(&resolved, &error) : NULL;
    if (run)
        run_set_default_seconds(run, DEFAULT_REQUEST_SECONDS);
    if (!arguments)
        reject(rejection, 404, "unknown_tool", NULL, "there is no tool '%.100s'", name);
    else if (!resolved.task)
        INVALID("task", "'task' must be the name of a task that this server offers");
    else if (!run)
        INVALID("strategy", "%s", error->message);
    else if (set_input(run, member(arguments, "input"), rejection) &&
             budget_read(run, member(arguments, "budget"), rejection))
        return g_steal_pointer(&run);
    return NULL;
}

// Some clients show a model only the text, so that has all that it needs.
static char *text_of(const reckon_result *result) {
    GString *text = g_string_new(result->answer);
    g_string_append(g_string_append(text, text->len ? "\n\n" : ""), run_verdict(result));
    if (result->feedback)
        g_string_append_printf(text, "\nThe check said: %s", result->feedback);
    const char *const *lists[] = {result->notes, result->warnings};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const char *const *line = lists[i]; *line; line++)
            g_string_append_printf(text, "\n%s", *line);
    if (result->working)
        append_fenced(g_string_append(text, "\n\nWorking:\n"), result->working);
    return g_string_free(text, FALSE);
}

json_t *tools_result(reckon_run *run, const Rejection *rejection) {
    g_autofree char *text =
        rejection->status ? g_strdup(rejection->message) : text_of(reckon_run_result(run));
    return json_pack("{s[{ssso}] so* sb}", "content", "type", "text", "text",
                     json_text_or_null(text), "structuredContent",
                     run ? run_result_json(run) : NULL, "isError", rejection->status != 0);
}
