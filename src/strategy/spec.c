#include "strategy/spec.h"

#include "base/error.h"
#include "base/text.h"
#include "strategy/strategies.h"

#include <math.h>
#include <string.h>

#define TAKES(key) ((guint64)1 << (key))
#define TREE_KEYS                                                                        \
    (TAKES(KEY_DEPTH) | TAKES(KEY_GENERATE) | TAKES(KEY_EVALUATE) | TAKES(KEY_GRAMMAR) | \
     TAKES(KEY_K) | TAKES(KEY_VOTES))

static const Strategy strategies[] = {
    {"io", search_io, 0},
    {"cot", search_cot, 0},
    {"cot-sc", search_cot_sc, TAKES(KEY_N)},
    {"tot-bfs", search_tot_bfs, TREE_KEYS | TAKES(KEY_BEAM)},
    {"tot-dfs", search_tot_dfs,
     TREE_KEYS | TAKES(KEY_THRESHOLD) | TAKES(KEY_STEPS) | TAKES(KEY_PRUNE) | TAKES(KEY_BACKTRACK)},
};

static const char *const switches[] = {"off", "on", NULL};
static const char *const generators[] = {"propose", "sample", NULL};
static const char *const evaluators[] = {"value", "vote", "logprob", NULL};

typedef struct {
    const char *name;
    double standard; // NAN where it depends on other things; see fill_dependent
    double least, most;
    const char *const *words;
    bool fractional;
} KeyInfo;

static const KeyInfo keys[KEY_COUNT] = {
    [KEY_N] = {"n", 5, 1, 10000},
    [KEY_BEAM] = {"beam", 5, 1, 100000},
    [KEY_DEPTH] = {"depth", 8, 1, 10000},
    [KEY_GENERATE] = {"generate", GENERATE_PROPOSE, .words = generators},
    [KEY_EVALUATE] = {"evaluate", NAN, .words = evaluators},
    [KEY_GRAMMAR] = {"grammar", NAN, .words = switches},
    [KEY_K] = {"k", NAN, 1, 1000},
    [KEY_VOTES] = {"votes", 3, 1, 1000},
    [KEY_THRESHOLD] = {"threshold", NAN, 0, 1, .fractional = true},
    [KEY_STEPS] = {"steps", 100, 1, 10000000},
    [KEY_PRUNE] = {"prune", 1, .words = switches},
    [KEY_BACKTRACK] = {"backtrack", 1, .words = switches},
};

static bool read_value(const KeyInfo *key, const char *text, double *value, GError **error) {
    static const char *const other_switches[] = {"false", "true", "no", "yes", "0", "1", NULL};
    if (key->words == switches && text_index(text, other_switches) >= 0) {
        *value = text_index(text, other_switches) % 2;
        return true;
    }
    if (key->words) {
        g_autofree char *what = g_strconcat("value of ", key->name, NULL);
        *value = text_index(text, key->words);
        return *value >= 0 || fail_unknown(error, what, text, key->words);
    }
    if (text_to_number(text, value) && *value >= key->least && *value <= key->most &&
        (key->fractional || *value == floor(*value)))
        return true;
    g_autofree char *shown = text_excerpt(text, 40);
    return fail(error, ERROR_USAGE, "%s must be a %s from %.10g to %.10g, not '%s'", key->name,
                key->fractional ? "number" : "whole number", key->least, key->most, shown);
}

static bool set_value(Spec *spec, guint64 allowed, const char *name, const char *text,
                      GError **error) {
    const char *names[KEY_COUNT + 1] = {0};
    int count = 0;
    for (Key key = 0; key < KEY_COUNT; key++) {
        if (!(allowed & TAKES(key)))
            continue;
        if (g_ascii_strcasecmp(name, keys[key].name) == 0)
            return read_value(&keys[key], text, &spec->values[key], error);
        names[count++] = keys[key].name;
    }
    return fail_unknown(error, "parameter", name, names);
}

static bool set_strategy(Spec *spec, const char *name, GError **error) {
    const char *names[G_N_ELEMENTS(strategies) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(strategies); i++)
        names[i] = strategies[i].name;
    int index = text_index(name, names);
    spec->strategy = &strategies[MAX(index, 0)];
    return index >= 0 || fail_unknown(error, "strategy", name, names);
}

static bool apply_text(Spec *spec, const char *text, GError **error) {
    g_auto(GStrv) halves = g_strsplit(text, ":", 2);
    if (!set_strategy(spec, halves[0] ? g_strstrip(halves[0]) : "", error))
        return false;
    g_auto(GStrv) pairs = g_strsplit(halves[1] ? halves[1] : "", ",", -1);
    for (char **pair = pairs; *pair; pair++) {
        if (text_is_blank(*pair))
            continue;
        g_auto(GStrv) sides = g_strsplit(*pair, "=", 2);
        if (!set_value(spec, spec->strategy->keys, g_strstrip(sides[0]),
                       sides[1] ? g_strstrip(sides[1]) : "", error)) {
            g_prefix_error(error, "%s: ", spec->strategy->name);
            return false;
        }
    }
    return true;
}

static bool apply_defaults(Spec *spec, const Yaml *map, GError **error) {
    for (guint i = 0; i < map->keys->len; i++) {
        const Yaml *key = yaml_key(map, i);
        if (!yaml_expect(yaml_item(map, i), YAML_TEXT, key->text, error))
            return false;
        if (!set_value(spec, ~(guint64)0, key->text, yaml_item(map, i)->text, error))
            return yaml_locate(key, error);
    }
    return true;
}

static void fill(Spec *spec, Key key, double value) {
    if (isnan(spec->values[key]))
        spec->values[key] = value;
}

static bool has_grammar(const Task *task) {
    return task->rules && task->rules->legal_steps;
}

static void fill_dependent(Spec *spec, const Task *task, InProcess in_process) {
    // Small models do not keep to a format, and in-process neither of these costs anything.
    fill(spec, KEY_EVALUATE, in_process.judge ? EVALUATE_LOGPROB : EVALUATE_VALUE);
    fill(spec, KEY_GRAMMAR, in_process.generator && has_grammar(task));
    // A free proposal ends when the model likes, so k is only a ceiling there.
    if (spec->values[KEY_GENERATE] == GENERATE_SAMPLE)
        fill(spec, KEY_K, 5);
    fill(spec, KEY_K, spec->values[KEY_GRAMMAR] ? 8 : 16);
    // Votes only compare siblings: one without a vote may still be the way to go.
    fill(spec, KEY_THRESHOLD, spec->values[KEY_EVALUATE] == EVALUATE_VOTE ? 0 : 0.1);
}

bool spec_resolve(Spec *spec, const char *text, const Task *task, InProcess in_process,
                  GError **error) {
    for (Key key = 0; key < KEY_COUNT; key++)
        spec->values[key] = keys[key].standard;
    for (guint i = 0; i < task->defaults->len; i++)
        if (!apply_defaults(spec, task->defaults->pdata[i], error))
            return false;
    bool valid = apply_text(spec, text ? text : task->strategy->text, error);
    if (valid)
        fill_dependent(spec, task, in_process);
    if (valid && spec->values[KEY_GRAMMAR] && !has_grammar(task))
        valid = fail(error, ERROR_USAGE,
                     "grammar=on needs rules that list the legal steps, and task %s has none",
                     task->name);
    return valid || (!text && yaml_locate(task->strategy, error));
}

bool spec_check_task(const Task *task, GError **error) {
    Spec spec;
    return spec_resolve(&spec, NULL, task, (InProcess){0}, error);
}

bool spec_takes(const Spec *spec, Key key) {
    return spec->strategy->keys & TAKES(key);
}

guint spec_count(const Spec *spec, Key key) {
    return (guint)spec->values[key];
}

char *spec_to_text(const Spec *spec) {
    GString *text = g_string_new(spec->strategy->name);
    char separator = ':';
    for (Key key = 0; key < KEY_COUNT; key++) {
        if (!spec_takes(spec, key))
            continue;
        g_autofree char *value = keys[key].words ? g_strdup(keys[key].words[spec_count(spec, key)])
                                                 : text_from_number(spec->values[key]);
        g_string_append_printf(text, "%c%s=%s", separator, keys[key].name, value);
        separator = ',';
    }
    return g_string_free(text, FALSE);
}

Want spec_wants(const Spec *spec, Duty duty) {
    if (duty == AS_GENERATOR)
        return spec_takes(spec, KEY_GRAMMAR) && spec->values[KEY_GRAMMAR] ? WANT_LINES : WANT_TEXT;
    bool weighs = spec_takes(spec, KEY_EVALUATE) && spec->values[KEY_EVALUATE] == EVALUATE_LOGPROB;
    return weighs ? WANT_WEIGHTS : WANT_TEXT;
}
