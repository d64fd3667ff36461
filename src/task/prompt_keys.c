// Reads the prompts of a task file, and checks them with its examples and traces.
#include "task/task_keys.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "task/operation_graph.h"
#include "task/prompt.h"
#include "task/template.h"

#include <string.h>

static const char *const fixed_names[FIRST_OWN_PROMPT + 1] = {
    "answer",  "reason", "critique", "rejected",  "refine",     "decompose", "subproblem",
    "propose", "sample", "conclude", "value",     "label_only", "rate",      "vote",
    "split",   "solve",  "merge",    "aot_start", "aot",        "classify",  NULL};

bool yaml_to_token_limit(const Yaml *node, guint *limit, GError **error) {
    double number = 0;
    if (!yaml_to_number(node, "max_tokens", 1, LIMIT_REPLY_TOKENS, &number, error))
        return false;
    *limit = (guint)number;
    return true;
}

static bool check_stop(const Yaml *node, GError **error) {
    enum { MOST_STOPS = 4 }; // what every service takes
    g_auto(GStrv) texts = yaml_to_strv(node, "a stop text", error);
    if (!texts)
        return false;
    return (texts[0] && g_strv_length(texts) <= MOST_STOPS &&
            !g_strv_contains((const char *const *)texts, "")) ||
           yaml_fail(node, error, "stop takes 1 to %d texts, none of them empty", MOST_STOPS);
}

static bool read_prompt(const Yaml *node, Prompt *prompt, GError **error) {
    static const char *const keys[] = {
        "text", "system", "shots", "stop", "max_tokens", "tokens_per_input_byte", NULL};
    *prompt = (Prompt){.text = node};
    if (node->kind == YAML_MAP) {
        if (!yaml_check_keys(node, "key", keys, error))
            return false;
        *prompt = (Prompt){.text = yaml_get(node, "text"),
                           .system = yaml_get(node, "system"),
                           .shots = yaml_get(node, "shots"),
                           .stop = yaml_get(node, "stop")};
    }
    if (!prompt->text || (prompt->text->kind == YAML_TEXT && text_is_blank(prompt->text->text)))
        return yaml_fail(node, error, "this prompt has no text");
    const Yaml *limit = yaml_get(node, "max_tokens");
    const Yaml *growth = yaml_get(node, "tokens_per_input_byte");
    if (growth && !limit)
        return yaml_fail(growth, error, "this adds to the prompt's max_tokens, so give that too");
    return yaml_expect(prompt->text, YAML_TEXT, "a prompt", error) &&
           (!prompt->system || yaml_expect(prompt->system, YAML_TEXT, "system", error)) &&
           (!prompt->shots || yaml_expect(prompt->shots, YAML_LIST, "shots", error)) &&
           (!prompt->stop || check_stop(prompt->stop, error)) &&
           (!limit || yaml_to_token_limit(limit, &prompt->max_tokens, error)) &&
           (!growth || yaml_to_number(growth, "tokens_per_input_byte", 0, 100,
                                      &prompt->tokens_per_byte, error));
}

bool prompts_read(Task *task, const Yaml *map, GError **error) {
    if (!yaml_expect(map, YAML_MAP, "prompts", error))
        return false;
    memcpy(task->prompts.names, fixed_names, FIRST_OWN_PROMPT * sizeof *fixed_names);
    for (guint i = 0; i < map->keys->len; i++) {
        const Yaml *key = yaml_key(map, i);
        int id = text_index(key->text, task->prompts.names);
        if (id >= 0 && yaml_item(map, i)->is_null)
            continue;
        if (id < 0 && (id = (int)g_strv_length((char **)task->prompts.names)) == MOST_PROMPTS)
            return yaml_fail(key, error, "a task can have at most %d prompts", MOST_PROMPTS);
        if (!task->prompts.names[id])
            task->prompts.names[id] = key->text;
        if (!read_prompt(yaml_item(map, i), &task->prompts.all[id], error))
            return false;
    }
    return true;
}

bool prompts_check_use(Task *task, const Yaml *map, GError **error) {
    if (!task->prompts.generic_count) // every task starts from this layer
        task->prompts.generic_count = g_strv_length((char **)task->prompts.names);
    const char *known[MOST_PROMPTS + 1] = {0};
    memcpy(known, task->prompts.names, task->prompts.generic_count * sizeof *known);
    for (guint i = 0; map && i < map->keys->len; i++) {
        const Yaml *key = yaml_key(map, i);
        int id = text_index(key->text, task->prompts.names);
        if (id >= (int)task->prompts.generic_count && !operation_graphs_use_prompt(task, id))
            return fail_unknown(error, "prompt", key->text, known) || yaml_locate(key, error);
    }
    return true;
}

static bool check_template(const Task *task, PromptId id, const Yaml *node, GError **error) {
    g_auto(GStrv) valid = prompt_variables(task, id, NULL);
    int line = 0;
    if (!node || template_check(node->text, (const char *const *)valid, &line, error))
        return true;
    g_prefix_error(error, "%s:%d: prompt %s: ", node->file,
                   node->line + (node->keeps_lines ? line + 1 : 0), task->prompts.names[id]);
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
    const Yaml *shots = task->prompts.all[id].shots;
    g_auto(GStrv) valid = prompt_variables(task, id, "reply");
    for (guint i = 0; shots && i < shots->items->len; i++) {
        if (!check_texts(yaml_item(shots, i), "key", (const char *const *)valid, error))
            return false;
        if (!yaml_get(yaml_item(shots, i), "reply"))
            return yaml_fail(yaml_item(shots, i), error, "a shot needs a reply");
    }
    return true;
}

// `outcome` is the key that it must have beside its input.
static bool check_example(const Task *task, const Yaml *example, const char *outcome,
                          GError **error) {
    if (!yaml_check_keys(example, "key", (const char *const[]){"input", "steps", outcome, NULL},
                         error))
        return false;
    const Yaml *input = yaml_get(example, "input");
    const Yaml *steps = yaml_get(example, "steps");
    if (!input || !yaml_get(example, outcome))
        return yaml_fail(example, error, "an example needs an input and its %s", outcome);
    g_auto(GStrv) lines = steps ? yaml_to_strv(steps, "a step", error) : NULL;
    g_auto(GStrv) fields = task_field_names(task);
    if ((steps && !lines) || (yaml_get(example, "trace") &&
                              !yaml_expect(yaml_get(example, "trace"), YAML_TEXT, "trace", error)))
        return false;
    if (input->kind == YAML_MAP)
        return check_texts(input, "input field", (const char *const *)fields, error);
    return yaml_expect(input, YAML_TEXT, "an example's input", error);
}

static bool check_examples(const Task *task, const Yaml *list, const char *outcome,
                           GError **error) {
    for (guint i = 0; list && i < list->items->len; i++)
        if (!check_example(task, yaml_item(list, i), outcome, error))
            return false;
    return true;
}

bool prompts_check(const Task *task, GError **error) {
    for (PromptId id = 0; task->prompts.names[id]; id++)
        if (!check_template(task, id, task->prompts.all[id].text, error) ||
            !check_template(task, id, task->prompts.all[id].system, error) ||
            !check_shots(task, id, error))
            return false;
    return check_examples(task, task->prompts.examples, "answer", error) &&
           check_examples(task, task->prompts.traces, "trace", error);
}
