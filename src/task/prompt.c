#include "task/prompt.h"

#include "base/error.h"
#include "task/template.h"

#include <stddef.h>
#include <string.h>

#define FIELD_PREFIX "input."
#define ONLY(id) (1U << (id))
#define ANYWHERE (~0U)
#define REWORKING (ONLY(PROMPT_REFINE) | ONLY(PROMPT_SOLVE) | ONLY(PROMPT_MERGE))

static const struct {
    const char *name;
    size_t offset;
    guint prompts; // where it has a value
} bound[] = {
    {"steps", offsetof(Bindings, steps), ANYWHERE},
    {"state", offsetof(Bindings, state), ANYWHERE},
    {"k", offsetof(Bindings, k), ONLY(PROMPT_PROPOSE) | ONLY(PROMPT_SAMPLE)},
    {"choices", offsetof(Bindings, choices), ONLY(PROMPT_VOTE)},
    {"thoughts", offsetof(Bindings, thoughts), REWORKING},
    {"draft", offsetof(Bindings, draft), REWORKING},
    {"feedback", offsetof(Bindings, feedback), REWORKING},
};

static GStrv variables_of(const Task *task, PromptId id, const char *extra) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_add_many(names, "input", "description", "format", extra, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(bound); i++)
        if (bound[i].prompts & ONLY(id))
            g_strv_builder_add(names, bound[i].name);
    for (char **field = task->fields; *field; field++) {
        g_autofree char *name = g_strconcat(FIELD_PREFIX, *field, NULL);
        g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

static bool check_template(const Task *task, PromptId id, const Yaml *node, GError **error) {
    g_auto(GStrv) valid = variables_of(task, id, NULL);
    int line = 0;
    if (!node || template_check(node->text, (const char *const *)valid, &line, error))
        return true;
    g_prefix_error(error, "%s:%d: prompt %s: ", node->file,
                   node->line + (node->keeps_lines ? line + 1 : 0), prompt_names[id]);
    return false;
}

static bool check_texts(const Yaml *map, const char *what, const char *const *valid,
                        GError **error) {
    if (!yaml_check_keys(map, what, valid, error))
        return false;
    for (guint i = 0; i < map->items->len; i++)
        if (!yaml_expect(yaml_item(map, i), YAML_TEXT, yaml_key(map, i)->text, error))
            return false;
    return true;
}

static bool check_shots(const Task *task, PromptId id, GError **error) {
    const Yaml *shots = task->prompts[id].shots;
    g_auto(GStrv) valid = variables_of(task, id, "reply");
    for (guint i = 0; shots && i < shots->items->len; i++) {
        if (!check_texts(yaml_item(shots, i), "key", (const char *const *)valid, error))
            return false;
        if (!yaml_get(yaml_item(shots, i), "reply"))
            return yaml_fail(yaml_item(shots, i), error, "a shot needs a reply");
    }
    return true;
}

static bool check_example(const Task *task, const Yaml *example, GError **error) {
    static const char *const keys[] = {"input", "steps", "answer", NULL};
    if (!yaml_check_keys(example, "key", keys, error))
        return false;
    const Yaml *input = yaml_get(example, "input");
    const Yaml *steps = yaml_get(example, "steps");
    const Yaml *answer = yaml_get(example, "answer");
    if (!input || !answer)
        return yaml_fail(example, error, "an example needs an input and an answer");
    g_auto(GStrv) lines = steps ? yaml_to_strv(steps, "a step", error) : NULL;
    if (steps && !lines)
        return false;
    if (input->kind == YAML_MAP)
        return check_texts(input, "input field", (const char *const *)task->fields, error);
    return yaml_expect(input, YAML_TEXT, "an example's input", error);
}

bool prompts_check(const Task *task, GError **error) {
    for (PromptId id = 0; id < PROMPT_COUNT; id++)
        if (!check_template(task, id, task->prompts[id].text, error) ||
            !check_template(task, id, task->prompts[id].system, error) ||
            !check_shots(task, id, error))
            return false;
    for (guint i = 0; task->examples && i < task->examples->items->len; i++)
        if (!check_example(task, yaml_item(task->examples, i), error))
            return false;
    return true;
}

bool prompt_uses(const Task *task, PromptId id, const char *variable) {
    const Prompt *prompt = &task->prompts[id];
    return template_uses(prompt->text->text, variable) ||
           (prompt->system && template_uses(prompt->system->text, variable));
}

typedef struct {
    const Problem *problem;
    const Bindings *bindings;
    const Yaml *shot; // its values come first
} Scope;

static const char *look_up(const char *name, const void *payload) {
    const Scope *scope = payload;
    const Problem *problem = scope->problem;
    const Yaml *given = yaml_get(scope->shot, name);
    if (given)
        return given->text;
    if (strcmp(name, "description") == 0)
        return problem->task->description;
    if (strcmp(name, "format") == 0)
        return problem->task->format;
    if (strcmp(name, "k") == 0)
        return scope->bindings->k;
    if (scope->shot)
        return NULL;
    if (strcmp(name, "input") == 0)
        return problem->text;
    if (g_str_has_prefix(name, FIELD_PREFIX))
        return json_text_at(problem->fields, name + strlen(FIELD_PREFIX));
    for (size_t i = 0; i < G_N_ELEMENTS(bound); i++)
        if (strcmp(name, bound[i].name) == 0)
            return G_STRUCT_MEMBER(const char *, scope->bindings, bound[i].offset);
    return NULL;
}

static void add_rendered(Request *request, Role role, const Yaml *template, const Scope *scope) {
    g_autofree char *text = template_render(template->text, look_up, scope);
    request_add_message(request, role, text);
}

static void add_system(Request *request, const Prompt *prompt, const Scope *scope) {
    const Yaml *note = scope->problem->task->prompts[PROMPT_LABEL_ONLY].text;
    const Yaml *parts[] = {prompt->system, scope->bindings->label_only ? note : NULL};
    g_autoptr(GString) system = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *text = parts[i] ? template_render(parts[i]->text, look_up, scope) : NULL;
        if (text)
            g_string_append_printf(system, "%s%s", system->len ? "\n" : "", text);
    }
    if (system->len)
        request_add_message(request, ROLE_SYSTEM, system->str);
}

static void add_shot(Request *request, const Prompt *prompt, const Scope *scope) {
    g_autofree char *reply = g_strstrip(g_strdup(yaml_get(scope->shot, "reply")->text));
    const char *last_line = strrchr(reply, '\n');
    add_rendered(request, ROLE_USER, prompt->text, scope);
    request_add_message(request, ROLE_ASSISTANT,
                        scope->bindings->label_only && last_line ? last_line + 1 : reply);
}

static json_t *as_json(const Yaml *node) {
    if (node->kind == YAML_TEXT) {
        json_t *literal = node->is_plain ? json_loads(node->text, JSON_DECODE_ANY, NULL) : NULL;
        return literal ? literal : json_string(node->text);
    }
    json_t *whole = node->kind == YAML_MAP ? json_object() : json_array();
    for (guint i = 0; i < node->items->len; i++) {
        if (node->kind == YAML_MAP)
            json_object_set_new(whole, yaml_key(node, i)->text, as_json(yaml_item(node, i)));
        else
            json_array_append_new(whole, as_json(yaml_item(node, i)));
    }
    return whole;
}

static char *answer_line(const Task *task, const Yaml *answer) {
    g_autoptr(json_t) structure = answer->kind == YAML_TEXT ? NULL : as_json(answer);
    g_autofree char *text = structure ? json_to_text(structure, JSON_REAL_PRECISION(15))
                                      : g_strchomp(g_strdup(answer->text));
    if (task->reader.type == ANSWER_CODE)
        return g_strdup_printf("Answer:\n```\n%s\n```", text);
    return g_strdup_printf("Answer:%s%s", strchr(text, '\n') ? "\n" : " ", text);
}

static Problem *example_problem(const Task *task, const Yaml *input) {
    Problem *problem = problem_new(task);
    if (input->kind == YAML_TEXT)
        problem_set(problem, NULL, input->text, NULL);
    for (guint i = 0; input->keys && i < input->keys->len; i++)
        problem_set(problem, yaml_key(input, i)->text, yaml_item(input, i)->text, NULL);
    if (!problem_finish(problem, NULL) && !problem->text)
        problem->text = g_strdup(input->text);
    return problem;
}

// The example's steps, one an item, and then its answer.
static GStrv example_lines(const Task *task, const Yaml *example) {
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    const Yaml *steps = yaml_get(example, "steps");
    g_auto(GStrv) written = NULL;
    if (steps)
        written = steps->kind == YAML_TEXT ? g_strsplit(steps->text, "\n", -1)
                                           : yaml_to_strv(steps, "", NULL);
    for (char **step = written; step && *step; step++)
        if (*g_strstrip(*step))
            g_strv_builder_add(lines, *step);
    g_autofree char *answer = answer_line(task, yaml_get(example, "answer"));
    g_strv_builder_add(lines, answer);
    return g_strv_builder_end(lines);
}

// An example shows `answer` its last line, `reason` all of them, and `sample` one step.
static void add_example(Request *request, const Scope *live, PromptId id, guint index) {
    const Task *task = live->problem->task;
    const Yaml *example = yaml_item(task->examples, index);
    g_autoptr(Problem) problem = example_problem(task, yaml_get(example, "input"));
    g_auto(GStrv) lines = example_lines(task, example);
    guint count = g_strv_length(lines);
    guint given = id == PROMPT_SAMPLE ? index % count : 0;
    g_autofree char *reply = id == PROMPT_REASON
                                 ? g_strjoinv("\n", lines)
                                 : g_strdup(lines[id == PROMPT_SAMPLE ? given : count - 1]);
    g_autofree char **before = g_memdup2(lines, (given + 1) * sizeof *lines);
    before[given] = NULL;
    g_autofree char *steps = g_strjoinv("\n", before);
    const char *start = problem->start ? problem->start : problem->text;
    Bindings bindings = {
        .steps = steps, .state = given ? lines[given - 1] : start, .k = live->bindings->k};
    add_rendered(request, ROLE_USER, task->prompts[id].text, &(Scope){problem, &bindings, NULL});
    request_add_message(request, ROLE_ASSISTANT, reply);
}

Request *prompt_request(const Problem *problem, PromptId id, const Bindings *bindings) {
    const Task *task = problem->task;
    const Prompt *prompt = &task->prompts[id];
    const Scope scope = {problem, bindings, NULL};
    Request *request = request_new();
    request->max_tokens = prompt->max_tokens ? prompt->max_tokens : task->max_tokens;
    request->temperature = task->temperature;
    request->stop = prompt->stop ? yaml_to_strv(prompt->stop, "", NULL) : NULL;
    add_system(request, prompt, &scope);
    for (guint i = 0; prompt->shots && i < prompt->shots->items->len; i++)
        add_shot(request, prompt, &(Scope){problem, bindings, yaml_item(prompt->shots, i)});
    bool takes_examples =
        id == PROMPT_ANSWER || id == PROMPT_REASON || (id == PROMPT_SAMPLE && !task->rules);
    if (takes_examples && task->examples && !prompt->shots)
        for (guint i = 0; i < task->examples->items->len; i++)
            add_example(request, &scope, id, i);
    add_rendered(request, ROLE_USER, prompt->text, &scope);
    return request;
}
