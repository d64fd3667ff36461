#include "search/spec.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "strategies/strategies.h"

#include <math.h>
#include <string.h>

#define TAKES(key) ((guint64)1 << KEY_##key)
#define JUDGING (TAKES(EVALUATE) | TAKES(VOTES) | TAKES(SHUFFLE))
#define CHOOSING (JUDGING | TAKES(BY))
#define TREE                                                                                   \
    (JUDGING | TAKES(DEPTH) | TAKES(GENERATE) | TAKES(GRAMMAR) | TAKES(K) | TAKES(PROPOSALS) | \
     TAKES(REFINE))
#define PRUNING (TAKES(THRESHOLD) | TAKES(PRUNE))

static const Strategy strategies[] = {
    {"io", search_io, estimate_io, 0},
    {"cot", search_cot, estimate_cot, 0},
    {"cot-sc", search_cot_sc, estimate_cot_sc, TAKES(N) | TAKES(EARLY)},
    {"best-of-n", search_best_of_n, estimate_best_of_n, CHOOSING | TAKES(N) | TAKES(EARLY)},
    {"refine", search_refine, estimate_refine, CHOOSING | TAKES(ROUNDS) | TAKES(N)},
    {"least-to-most", search_least_to_most, estimate_least_to_most, TAKES(PARTS)},
    {"tot-bfs", search_tot_bfs, estimate_tot_bfs, TREE | TAKES(BEAM)},
    {"tot-dfs", search_tot_dfs, estimate_tot_dfs,
     TREE | PRUNING | TAKES(STEPS) | TAKES(WIDTH) | TAKES(BACKTRACK) | TAKES(ORACLE)},
    {"best-first", search_best_first, estimate_best_first,
     TREE | PRUNING | TAKES(STEPS) | TAKES(WIDTH)},
    {"mcts", search_mcts, estimate_mcts, TREE | TAKES(STEPS) | TAKES(EXPLORE)},
    {"aot", search_aot, estimate_aot, TAKES(TRACE) | TAKES(LENGTH) | TAKES(EARLY)},
    {"got", search_got, estimate_got,
     CHOOSING | TAKES(GRAPH) | TAKES(SPLIT) | TAKES(SIZE) | TAKES(EARLY)},
};

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const char *const switches[] = {"off", "on", NULL};

typedef struct {
    const char *name;
    double standard; // NAN where it depends on other things; see fill_dependent
    double least, most;
    const char *const *words;
    bool fractional;
} KeyInfo;

static const KeyInfo keys[KEY_COUNT] = {
    [KEY_GRAPH] = {"graph", NAN}, // a position among the task's graphs
    [KEY_SPLIT] = {"split", SPLIT_BY_CODE, .words = WORDS("code", "model")},
    [KEY_SIZE] = {"size", 0, 0, LIMIT_INPUT_BYTES},
    [KEY_TRACE] = {"trace", TRACE_DFS, .words = WORDS("dfs", "bfs", "random")},
    [KEY_LENGTH] = {"length", LENGTH_NORMAL, .words = WORDS("short", "normal", "long")},
    [KEY_ROUNDS] = {"rounds", 3, 0, LIMIT_REPEATS},
    [KEY_N] = {"n", NAN, 1, 10000},
    [KEY_PARTS] = {"parts", 6, 1, 1000},
    [KEY_EARLY] = {"early", NAN, .words = switches},
    [KEY_BY] = {"by", NAN, .words = WORDS("check", "judge", "person")},
    [KEY_BEAM] = {"beam", 5, 1, 100000},
    [KEY_DEPTH] = {"depth", 8, 1, 10000},
    [KEY_GENERATE] = {"generate", GENERATE_PROPOSE, .words = WORDS("propose", "sample")},
    [KEY_EVALUATE] = {"evaluate", NAN, .words = WORDS("value", "vote", "logprob")},
    [KEY_GRAMMAR] = {"grammar", NAN, .words = switches},
    [KEY_K] = {"k", NAN, 1, 1000},
    [KEY_PROPOSALS] = {"proposals", 1, 1, 1000},
    [KEY_VOTES] = {"votes", 3, 1, 1000},
    [KEY_SHUFFLE] = {"shuffle", 0, .words = switches},
    [KEY_THRESHOLD] = {"threshold", NAN, 0, 1, .fractional = true},
    [KEY_STEPS] = {"steps", 100, 1, 10000000},
    [KEY_WIDTH] = {"width", 1, 1, 100000},
    [KEY_EXPLORE] = {"explore", 0.5, 0, 100, .fractional = true},
    [KEY_PRUNE] = {"prune", 1, .words = switches},
    [KEY_BACKTRACK] = {"backtrack", 1, .words = switches},
    [KEY_ORACLE] = {"oracle", 0, .words = switches},
    [KEY_REFINE] = {"refine", 0, 0, LIMIT_REPEATS},
};

const Strategy *strategy_at(size_t index) {
    return index < G_N_ELEMENTS(strategies) ? &strategies[index] : NULL;
}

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
        if (!(allowed >> key & 1))
            continue;
        names[count++] = keys[key].name;
        if (g_ascii_strcasecmp(name, keys[key].name) != 0)
            continue;
        spec->written |= (guint64)1 << key;
        if (key == KEY_GRAPH)
            return (spec->values[key] = operation_graph_find(spec->task, text, error)) >= 0;
        return read_value(&keys[key], text, &spec->values[key], error);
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

static void fill_dependent(Spec *spec, InProcess in_process) {
    const Task *task = spec->task;
    fill(spec, KEY_GRAPH, 0);
    fill(spec, KEY_N, spec_takes(spec, KEY_ROUNDS) ? 1 : 5);
    // A baseline is compared at its full n.
    fill(spec, KEY_EARLY, !spec_takes(spec, KEY_N));
    fill(spec, KEY_BY, task_has_check(task) ? BY_CHECK : BY_JUDGE);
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

static bool read_spec(Spec *spec, const char *text, const Task *task, GError **error) {
    *spec = (Spec){.task = task};
    for (Key key = 0; key < KEY_COUNT; key++)
        spec->values[key] = keys[key].standard;
    for (guint i = 0; i < task->defaults->len; i++)
        if (!apply_defaults(spec, task->defaults->pdata[i], error))
            return false;
    spec->written = 0;
    return apply_text(spec, text ? text : task->strategy->text, error) ||
           (!text && yaml_locate(task->strategy, error));
}

// Why the parameters cannot work on the task, or NULL.
static const char *find_mismatch(const Spec *spec) {
    const Task *task = spec->task;
    const Rules *rules = task->rules;
    bool writes_traces = rules && rules->trace.write_example && !task->traces;
    if (spec_is_on(spec, KEY_GRAMMAR) && !has_grammar(task))
        return "grammar=on needs rules that list the legal steps";
    if (spec_takes(spec, KEY_BY) && spec->values[KEY_BY] == BY_CHECK && !task_has_check(task))
        return "by=check needs rules or a check command";
    if (spec_is_on(spec, KEY_ORACLE) && !(rules && rules->answer_so_far))
        return "oracle=on needs rules that can grade an unfinished state";
    if (spec_takes(spec, KEY_TRACE) && !writes_traces &&
        (spec->values[KEY_TRACE] != TRACE_DFS || spec->values[KEY_LENGTH] != LENGTH_NORMAL))
        return "trace and length need worked examples that rules write";
    return NULL;
}

bool spec_resolve(Spec *spec, const char *text, const Task *task, InProcess in_process,
                  GError **error) {
    if (!read_spec(spec, text, task, error))
        return false;
    fill_dependent(spec, in_process);
    const char *mismatch = find_mismatch(spec);
    return !mismatch ||
           fail(error, ERROR_USAGE, "%s, and task %s has none", mismatch, task->name) ||
           (!text && yaml_locate(task->strategy, error));
}

void spec_fill_budget(Spec *spec) {
    Key key = spec_takes(spec, KEY_ROUNDS) ? KEY_ROUNDS
              : spec_takes(spec, KEY_N)    ? KEY_N
                                           : KEY_STEPS;
    if (spec_takes(spec, key) && !(spec->written >> key & 1))
        spec->values[key] = keys[key].most;
    spec->fills_budget = true;
}

bool spec_check_task(const Task *task, GError **error) {
    Spec spec;
    return read_spec(&spec, NULL, task, error);
}

bool spec_takes(const Spec *spec, Key key) {
    return spec->strategy->keys >> key & 1;
}

guint spec_count(const Spec *spec, Key key) {
    return (guint)spec->values[key];
}

bool spec_is_on(const Spec *spec, Key key) {
    return spec_takes(spec, key) && spec->values[key];
}

const OperationGraph *spec_graph(const Spec *spec) {
    return spec->task->plans->pdata[spec_count(spec, KEY_GRAPH)];
}

Scorer spec_scorer(const Spec *spec, const Op *keep) {
    return keep && keep->by != BY_DEFAULT ? keep->by : (Scorer)spec->values[KEY_BY];
}

static bool is_scored_by_person(const Op *op, const void *spec) {
    return op->kind == OP_KEEP && spec_scorer(spec, op) == BY_PERSON;
}

bool spec_needs_person(const Spec *spec) {
    if (spec_takes(spec, KEY_GRAPH))
        return ops_find(spec_graph(spec)->ops, is_scored_by_person, spec) != NULL;
    return (spec_takes(spec, KEY_BY) || spec_is_on(spec, KEY_REFINE)) &&
           spec_scorer(spec, NULL) == BY_PERSON;
}

static char *value_to_text(const Spec *spec, Key key) {
    if (key == KEY_GRAPH)
        return g_strdup(spec_graph(spec)->name);
    return keys[key].words ? g_strdup(keys[key].words[spec_count(spec, key)])
                           : text_from_number(spec->values[key]);
}

char *spec_to_text(const Spec *spec) {
    GString *text = g_string_new(spec->strategy->name);
    char separator = ':';
    for (Key key = 0; key < KEY_COUNT; key++) {
        if (!spec_takes(spec, key))
            continue;
        g_autofree char *value = value_to_text(spec, key);
        g_string_append_printf(text, "%c%s=%s", separator, keys[key].name, value);
        separator = ',';
    }
    return g_string_free(text, FALSE);
}

Want spec_wants(const Spec *spec, ModelRole role) {
    if (role == AS_GENERATOR)
        return spec_is_on(spec, KEY_GRAMMAR) ? WANT_LINES : WANT_TEXT;
    bool weighs = spec_takes(spec, KEY_EVALUATE) && spec->values[KEY_EVALUATE] == EVALUATE_LOGPROB;
    return weighs ? WANT_WEIGHTS : WANT_TEXT;
}
