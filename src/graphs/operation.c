#include "graphs/operation.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>

bool op_read_count(const Yaml *map, const char *key, guint least, guint most, guint *count,
                   GError **error) {
    const Yaml *node = yaml_get(map, key);
    double number = *count;
    if (node && !yaml_to_number(node, key, least, most, &number, error))
        return false;
    *count = (guint)number;
    return number == floor(number) || yaml_fail(node, error, "%s must be a whole number", key);
}

bool op_read_text(const Yaml *map, const char *key, const char **text, GError **error) {
    const Yaml *node = yaml_get(map, key);
    if (node)
        *text = node->text;
    return !node || yaml_expect(node, YAML_TEXT, key, error);
}

bool op_read_word(const Yaml *map, const char *key, const char *what, const char *const *words,
                  int *index, GError **error) {
    const Yaml *node = yaml_get(map, key);
    return !node || (yaml_expect(node, YAML_TEXT, key, error) &&
                     ((*index = text_index(node->text, words)) >= 0 ||
                      fail_unknown(error, what, node->text, words) || yaml_locate(node, error)));
}

bool op_read_flag(const Yaml *map, const char *key, const char *const *words, bool *flag,
                  GError **error) {
    if (!words)
        return !yaml_get(map, key) || yaml_to_switch(yaml_get(map, key), key, flag, error);
    g_autofree char *what = g_strconcat("value of ", key, NULL);
    int index = *flag;
    bool is_valid = op_read_word(map, key, what, words, &index, error);
    *flag = index % 2 == 1;
    return is_valid;
}

bool op_read_prompt(const Yaml *map, const char *key, const Task *task, Op *op, GError **error) {
    int prompt = (int)op->prompt;
    if (!op_read_word(map, key, "prompt", task->prompts.names, &prompt, error))
        return false;
    op->prompt = prompt;
    op->graph->uses_prompt[prompt] = true;
    return true;
}

ModelRole op_role(const Op *op) {
    bool judges = op->prompt == PROMPT_VALUE || op->prompt == PROMPT_VOTE ||
                  op->prompt == PROMPT_RATE || op->prompt == PROMPT_CRITIQUE;
    return judges ? ROLE_JUDGE : ROLE_GENERATOR;
}

const Op *ops_find(const GPtrArray *ops, OpTrait trait) {
    for (guint i = 0; i < ops->len; i++) {
        const Op *op = ops->pdata[i];
        const Op *found = op->traits & trait ? op : ops_find(op->body, trait);
        if (found)
            return found;
    }
    return NULL;
}

static const char *graph_name(const Task *task, guint position) {
    return ((OperationGraph *)task->graphs->pdata[position])->name;
}

// Sifting takes a call for each sentence, and reads each without its neighbours.
static double default_sifting(const Spec *spec) {
    return spec->can.judge.call_cheaply &&
           !(spec_takes(spec, &graph_key) && graph_has(spec, OP_RETRIEVES));
}

const Param graph_key = {"graph", .find_word = operation_graph_find, .word_at = graph_name};
const Param sift_key = {"sift", .words = switch_words, .default_fn = default_sifting};

const OperationGraph *spec_graph(const Spec *spec) {
    return spec->task->graphs->pdata[spec_count(spec, &graph_key)];
}

bool graph_has(const Spec *spec, OpTrait trait) {
    return ops_find(spec_graph(spec)->ops, trait) != NULL;
}

bool graph_sifts(const Spec *spec) {
    return spec_is_on(spec, &sift_key) && graph_has(spec, OP_SIFTS);
}

bool graph_outgrows_context(const Spec *spec) {
    return graph_has(spec, OP_OUTGROWS);
}

const char *graph_for_any_length(const Task *task) {
    for (guint i = 0; i < task->graphs->len; i++)
        if (ops_find(((OperationGraph *)task->graphs->pdata[i])->ops, OP_OUTGROWS))
            return graph_name(task, i);
    return NULL;
}

bool graph_needs_person(const Spec *spec) {
    return graph_has(spec, OP_ASKS_PERSON) ||
           (graph_has(spec, OP_SCORES_BY_SPEC) && spec_scorer(spec) == BY_PERSON);
}
