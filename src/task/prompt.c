#include "task/prompt.h"

#include "base/limits.h"
#include "task/kind.h"
#include "task/template.h"

#include <stddef.h>
#include <string.h>

#define FIELD_PREFIX "input."
#define ONLY(id) (1U << (id))
#define ANYWHERE (~0U)
#define REWORKING \
    (ONLY(PROMPT_REFINE) | ONLY(PROMPT_SOLVE) | ONLY(PROMPT_MERGE) | ONLY(FIRST_OWN_PROMPT))

static const struct {
    const char *name;
    size_t offset;
    guint prompts; // where it has a value
} bound[] = {
    {"steps", offsetof(Bindings, steps), ANYWHERE},
    {"state", offsetof(Bindings, state), ANYWHERE},
    {"k", offsetof(Bindings, k),
     ONLY(PROMPT_PROPOSE) | ONLY(PROMPT_SAMPLE) | ONLY(PROMPT_DECOMPOSE) | ONLY(PROMPT_SPLIT) |
         ONLY(FIRST_OWN_PROMPT)},
    {"moves", offsetof(Bindings, moves), ONLY(PROMPT_PROPOSE) | ONLY(PROMPT_SAMPLE)},
    {"choices", offsetof(Bindings, choices), ONLY(PROMPT_VOTE) | ONLY(PROMPT_CLASSIFY)},
    {"ratings", offsetof(Bindings, ratings), ONLY(PROMPT_RATE)},
    {"thoughts", offsetof(Bindings, thoughts), REWORKING},
    {"uncut", offsetof(Bindings, uncut), REWORKING | ONLY(PROMPT_CLASSIFY)},
    {"part", offsetof(Bindings, part), REWORKING | ONLY(PROMPT_CLASSIFY)},
    {"draft", offsetof(Bindings, draft),
     REWORKING | ONLY(PROMPT_CRITIQUE) | ONLY(PROMPT_RATE) | ONLY(PROMPT_VALUE)},
    {"feedback", offsetof(Bindings, feedback), REWORKING},
    {"score", offsetof(Bindings, score), REWORKING | ONLY(PROMPT_CRITIQUE)},
};

GStrv prompt_variables(const Task *task, PromptId id, const char *extra) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_strv_builder_add_many(names, "input", "description", "format", extra, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(bound); i++)
        if (bound[i].prompts & ONLY(MIN(id, FIRST_OWN_PROMPT)))
            g_strv_builder_add(names, bound[i].name);
    g_auto(GStrv) fields = task_field_names(task);
    for (char **field = fields; *field; field++) {
        g_autofree char *name = g_strconcat(FIELD_PREFIX, *field, NULL);
        g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

bool prompt_uses(const Task *task, PromptId id, const char *variable) {
    const Prompt *prompt = &task->prompts.all[id];
    return template_uses(prompt->text->text, variable) ||
           (prompt->system && template_uses(prompt->system->text, variable));
}

typedef struct {
    const Problem *problem;
    const Bindings *bindings;
    const Yaml *shot; // its values come first
} Variables;

static const char *look_up(const char *name, const void *payload) {
    const Variables *scope = payload;
    const Problem *problem = scope->problem;
    const Yaml *given = yaml_get(scope->shot, name);
    if (given)
        return given->text;
    if (strcmp(name, "description") == 0)
        return problem->task->description;
    if (strcmp(name, "format") == 0)
        return problem->task->answer.format;
    if (strcmp(name, "k") == 0)
        return scope->bindings->k;
    if (strcmp(name, "ratings") == 0)
        return scope->bindings->ratings;
    if (scope->shot)
        return NULL;
    if (strcmp(name, "input") == 0)
        return problem->text;
    if (g_str_has_prefix(name, FIELD_PREFIX))
        return json_text_at(problem->shown ? problem->shown : problem->fields,
                            name + strlen(FIELD_PREFIX));
    for (size_t i = 0; i < G_N_ELEMENTS(bound); i++)
        if (strcmp(name, bound[i].name) == 0)
            return G_STRUCT_MEMBER(const char *, scope->bindings, bound[i].offset);
    return NULL;
}

static void add_rendered(Request *request, Role role, const Yaml *template,
                         const Variables *scope) {
    g_autofree char *text = template_render(template->text, look_up, scope);
    request_add_message(request, role, text);
}

static void add_system(Request *request, const Prompt *prompt, const Variables *scope) {
    const Yaml *note = scope->problem->task->prompts.all[PROMPT_LABEL_ONLY].text;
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

static void add_shot(Request *request, const Prompt *prompt, const Variables *scope) {
    g_autofree char *reply = g_strstrip(g_strdup(yaml_get(scope->shot, "reply")->text));
    const char *last_line = strrchr(reply, '\n');
    add_rendered(request, ROLE_USER, prompt->text, scope);
    request_add_message(request, ROLE_ASSISTANT,
                        scope->bindings->label_only && last_line ? last_line + 1 : reply);
}

static char *answer_line(const Task *task, const Yaml *answer) {
    g_autoptr(json_t) structure = answer->kind == YAML_TEXT ? NULL : yaml_to_json(answer);
    g_autofree char *text = structure ? json_to_text(structure, JSON_REAL_PRECISION(15))
                                      : g_strchomp(g_strdup(answer->text));
    if (task->answer.reader.type == ANSWER_CODE)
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
        problem->text =
            input->text ? g_strdup(input->text) : fields_to_text(task, problem->fields, NULL);
    return problem;
}

static const char *start_of_example(const Problem *example, PromptId id, const Bindings *live) {
    const char *start = live->start_of && prompt_uses(example->task, id, "state")
                            ? live->start_of(live->payload, example)
                            : NULL;
    return start ? start : example->start ? example->start : example->text;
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

// An example shows `answer` its last line, `reason` all of them, `sample` one step, and
// `classify` its answer alone.
static void add_example(Request *request, const Variables *live, PromptId id, guint index) {
    const Task *task = live->problem->task;
    const Yaml *example = yaml_item(task->prompts.examples, index);
    g_autoptr(Problem) problem = example_problem(task, yaml_get(example, "input"));
    g_auto(GStrv) lines = example_lines(task, example);
    guint count = g_strv_length(lines);
    guint given = id == PROMPT_SAMPLE ? index % count : 0;
    g_autofree char *reply = id == PROMPT_REASON
                                 ? g_strjoinv("\n", lines)
                                 : g_strdup(lines[id == PROMPT_SAMPLE ? given : count - 1]);
    const char *answer = yaml_get(example, "answer")->text;
    g_autofree char **before = g_memdup2(lines, (given + 1) * sizeof *lines);
    before[given] = NULL;
    g_autofree char *steps = g_strjoinv("\n", before);
    const char *start = start_of_example(problem, id, live->bindings);
    Bindings bindings = {.steps = steps,
                         .state = given ? lines[given - 1] : start,
                         .k = live->bindings->k,
                         .choices = live->bindings->choices};
    if (id == PROMPT_CLASSIFY) {
        bindings.uncut = live->bindings->uncut;
        bindings.part = problem_own_text(problem);
    }
    add_rendered(request, ROLE_USER, task->prompts.all[id].text,
                 &(Variables){problem, &bindings, NULL});
    request_add_message(request, ROLE_ASSISTANT, id == PROMPT_CLASSIFY && answer ? answer : reply);
}

static void add_turn(Request *request, const Problem *problem, const Bindings *live,
                     const char *steps, const char *reply) {
    const Prompt *prompt = &problem->task->prompts.all[PROMPT_AOT];
    Bindings bindings = {.steps = steps, .state = start_of_example(problem, PROMPT_AOT, live)};
    add_rendered(request, ROLE_USER, prompt->text, &(Variables){problem, &bindings, NULL});
    request_add_message(request, ROLE_ASSISTANT, reply);
}

// The task's own traces, or else those that its rules write for its examples.
static void add_traces(Request *request, const Task *task, const Bindings *bindings) {
    bool generates = !task->prompts.traces && task->rules->trace.write_example;
    const Yaml *list = generates ? task->prompts.examples : task->prompts.traces;
    for (guint i = 0; list && i < list->items->len; i++) {
        const Yaml *entry = yaml_item(list, i);
        const Yaml *opening = generates ? NULL : yaml_get(entry, "steps");
        g_autoptr(Problem) problem = example_problem(task, yaml_get(entry, "input"));
        g_auto(GStrv) lines = opening ? yaml_to_strv(opening, "", NULL) : NULL;
        g_autofree char *steps = lines ? g_strjoinv("\n", lines) : NULL;
        g_autofree char *trace =
            generates ? NULL : g_strchomp(g_strdup(yaml_get(entry, "trace")->text));
        if (generates && problem->start)
            trace = task->rules->trace.write_example(problem->start, bindings->trace_style,
                                                     bindings->trace_length);
        if (trace)
            add_turn(request, problem, bindings, steps, trace);
    }
}

char *prompt_text(const Problem *problem, PromptId id) {
    return template_render(problem->task->prompts.all[id].text->text, look_up,
                           &(Variables){problem, &(Bindings){0}, NULL});
}

Request *prompt_empty_request(const Problem *problem, PromptId id) {
    const Task *task = problem->task;
    const Prompt *prompt = &task->prompts.all[id];
    Request *request = request_new();
    double bytes = (double)strlen(problem->text);
    double limit = prompt->max_tokens
                       ? prompt->max_tokens + prompt->tokens_per_byte * bytes
                       : task->replies.max_tokens + task->replies.tokens_per_byte * bytes;
    request->max_tokens = (guint)MIN(limit, LIMIT_REPLY_TOKENS);
    request->temperature = task->replies.temperature;
    return request;
}

Request *prompt_request(const Problem *problem, PromptId id, const Bindings *bindings) {
    const Task *task = problem->task;
    const Prompt *prompt = &task->prompts.all[id];
    const Variables scope = {problem, bindings, NULL};
    Request *request = prompt_empty_request(problem, id);
    request->stop = prompt->stop ? yaml_to_strv(prompt->stop, "", NULL) : NULL;
    if (id == PROMPT_ANSWER || id == PROMPT_REASON || id == PROMPT_REFINE)
        request->fence = task->kind->fence;
    add_system(request, prompt, &scope);
    for (guint i = 0; prompt->shots && i < prompt->shots->items->len; i++)
        add_shot(request, prompt, &(Variables){problem, bindings, yaml_item(prompt->shots, i)});
    bool takes_examples = id == PROMPT_ANSWER || id == PROMPT_CLASSIFY || id == PROMPT_REASON ||
                          (id == PROMPT_SAMPLE && !task_has_steps(task));
    if (takes_examples && task->prompts.examples && !prompt->shots)
        for (guint i = 0; i < task->prompts.examples->items->len; i++)
            add_example(request, &scope, id, i);
    if (id == PROMPT_AOT && !prompt->shots)
        add_traces(request, task, bindings);
    add_rendered(request, ROLE_USER, prompt->text, &scope);
    return request;
}
