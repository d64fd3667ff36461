#include "search/common_params.h"

#include "base/error.h"
#include "base/limits.h"
#include "task/kind.h"

static bool has_grammar(const Task *task) {
    return task->rules->moves || task->rules->has_nodes;
}

static double default_scorer(const Spec *spec) {
    return task_has_check(spec->task) ? BY_CHECK : BY_JUDGE;
}

// Small models do not keep to a format, so these two are the defaults where they cost nothing.
static double default_evaluator(const Spec *spec) {
    if (spec->strategy->picks_choice)
        return spec->can.generator.weigh_labels ? EVALUATE_LOGPROB : EVALUATE_VOTE;
    return spec->can.judge.weigh_labels ? EVALUATE_LOGPROB : EVALUATE_VALUE;
}

static double default_grammar(const Spec *spec) {
    return spec->can.generator.follow_grammar && has_grammar(spec->task) &&
           spec_count(spec, &generate_key) != GENERATE_MOVES;
}

// A free proposal ends when the model likes, so k is only a ceiling there.
static double default_k(const Spec *spec) {
    if (spec_count(spec, &generate_key) == GENERATE_SAMPLE)
        return 5;
    if (spec_count(spec, &generate_key) == GENERATE_MOVES)
        return k_key.most;
    return spec_count(spec, &grammar_key) ? 8 : 16;
}

bool spec_has_judge(const Spec *spec) {
    Evaluator evaluator = spec_count(spec, &evaluate_key);
    return evaluator != EVALUATE_RULES && evaluator != EVALUATE_RANDOM;
}

JudgeSubject spec_judges(const Spec *spec) {
    if (spec->strategy->picks_choice)
        return JUDGES_CHOICES;
    return spec_takes(spec, &generate_key) ? JUDGES_STATES : JUDGES_ANSWERS;
}

const LearnedJudge *spec_learned_judge(const Spec *spec) {
    return spec_takes(spec, &evaluate_key) && spec_count(spec, &evaluate_key) == EVALUATE_LEARNED
               ? spec->judge
               : NULL;
}

// Only a verdict says "impossible". A state with no vote, or a low score, may still be the way to
// go.
static double default_threshold(const Spec *spec) {
    Evaluator evaluator = spec_count(spec, &evaluate_key);
    return evaluator == EVALUATE_VALUE || evaluator == EVALUATE_LOGPROB ? 0.1 : 0;
}

static const char *scorer_lacks(const Spec *spec) {
    return spec_count(spec, &by_key) == BY_CHECK && !task_has_check(spec->task)
               ? "by=check needs rules or a check command"
               : NULL;
}

static const char *grammar_lacks(const Spec *spec) {
    return spec_is_on(spec, &grammar_key) && !has_grammar(spec->task)
               ? "grammar=on needs rules that list the legal steps"
               : NULL;
}

static const char *generator_lacks(const Spec *spec) {
    return spec_count(spec, &generate_key) == GENERATE_MOVES && !has_grammar(spec->task)
               ? "generate=moves needs rules that list the legal steps"
               : NULL;
}

static const char *evaluator_lacks(const Spec *spec) {
    if (spec_count(spec, &evaluate_key) == EVALUATE_LEARNED &&
        (!spec->judge || spec->judge->subject != spec_judges(spec)))
        return spec_judges(spec) == JUDGES_STATES
                   ? "evaluate=learned needs a judge of states here, which `reckon learn` makes with a tree search"
               : spec_judges(spec) == JUDGES_CHOICES
                   ? "evaluate=learned needs a judge of choices here, which `reckon learn` makes with classify"
                   : "evaluate=learned needs a judge of answers here, which `reckon learn` makes with cot-sc or best-of-n";
    return spec_count(spec, &evaluate_key) == EVALUATE_RULES && !spec->task->rules->has_nodes
               ? "evaluate=rules needs rules that score a state"
               : NULL;
}

static const char *oracle_lacks(const Spec *spec) {
    const Rules *rules = spec->task->rules;
    return spec_is_on(spec, &oracle_key) && !rules->answer_so_far
               ? "oracle=on needs rules that can grade an unfinished state"
               : NULL;
}

const Param n_key = {"n", 5, 1, 10000};
const Param early_key = {"early", 0, .words = switch_words}; // a baseline is compared at its full n
const Param by_key = {"by", .words = WORDS("check", "judge", "person"),
                      .default_fn = default_scorer, .unmet_need = scorer_lacks};
const Param depth_key = {"depth", 8, 1, 10000};
const Param generate_key = {"generate", GENERATE_PROPOSE,
                            .words = WORDS("propose", "sample", "moves"),
                            .unmet_need = generator_lacks};
const Param evaluate_key = {
    "evaluate", .words = WORDS("value", "vote", "logprob", "rules", "random", "learned"),
    .unmet_need = evaluator_lacks, .default_fn = default_evaluator};
const Param grammar_key = {"grammar", .words = switch_words, .default_fn = default_grammar,
                           .unmet_need = grammar_lacks};
const Param k_key = {"k", .least = 1, .most = 1000, .default_fn = default_k};
const Param proposals_key = {"proposals", 1, 1, 1000};
const Param votes_key = {"votes", 3, 1, 1000};
const Param shuffle_key = {"shuffle", 0, .words = switch_words};
const Param threshold_key = {"threshold", .most = 1, .fractional = true,
                             .default_fn = default_threshold};
const Param steps_key = {"steps", 100, 1, 10000000};
const Param width_key = {"width", 1, 1, 100000};
const Param prune_key = {"prune", 1, .words = switch_words};
const Param backtrack_key = {"backtrack", 1, .words = switch_words};
const Param oracle_key = {"oracle", 0, .words = switch_words, .unmet_need = oracle_lacks};
const Param refine_key = {"refine", 0, 0, LIMIT_REPEATS};

// Any strategy may come to judge an answer, so these hold even where it does not take them.
static const Param *const implied_keys[] = {CHOOSING_KEYS, NULL};

static bool apply_task_defaults(Spec *spec, const Yaml *map, GError **error) {
    for (guint i = 0; i < map->keys->len; i++) {
        const char *name = yaml_key(map, i)->text;
        const Param *key = key_find(spec->strategy->keys, name);
        double value = 0;
        if (!key && !(key = key_find(implied_keys, name)))
            continue;
        if (!key_read(key, spec->task, yaml_item(map, i)->text, &value, error))
            return yaml_locate(yaml_key(map, i), error);
        spec_set(spec, key, value, false);
    }
    return true;
}

bool spec_init(Spec *spec, const Strategy *strategy, const Task *task, const char *text,
               GError **error) {
    *spec = (Spec){.strategy = strategy, .task = task, .judge = task->judge};
    bool is_sound = spec_set_all(spec, strategy->defaults, false, error);
    for (guint i = 0; is_sound && i < task->strategies.defaults->len; i++)
        is_sound = apply_task_defaults(spec, task->strategies.defaults->pdata[i], error);
    return is_sound && spec_set_all(spec, text, true, error);
}

bool spec_init_from(Spec *spec, const Spec *outer, const Strategy *strategy, const char *text,
                    GError **error) {
    bool is_read = spec_init(spec, strategy, outer->task, text, error);
    spec->judge = outer->judge;
    spec->can = outer->can;
    spec->context = outer->context;
    return is_read;
}

bool spec_check(const Spec *spec, GError **error) {
    if (spec->task->kind->indivisible_job && spec->strategy->works_in_parts)
        return fail(error, ERROR_USAGE, "%s cannot %s; use best-of-n, ab-mcts, refine or consensus",
                    spec->strategy->name, spec->task->kind->indivisible_job);
    const char *misfit = spec->strategy->misfit ? spec->strategy->misfit(spec->task) : NULL;
    if (misfit)
        return fail(error, ERROR_USAGE, "%s cannot serve task %s: %s", spec->strategy->name,
                    spec->task->name, misfit);
    for (const Param *const *key = spec->strategy->keys; key && *key; key++) {
        const char *lack =
            (*key)->unmet_need && spec_takes(spec, *key) ? (*key)->unmet_need(spec) : NULL;
        if (lack)
            return fail(error, ERROR_USAGE, "%s, and task %s has none", lack, spec->task->name);
    }
    return true;
}

Scorer spec_scorer(const Spec *spec) {
    return spec_count(spec, &by_key);
}

bool person_chooses(const Spec *spec) {
    return (spec_takes(spec, &by_key) || spec_is_on(spec, &refine_key)) &&
           spec_scorer(spec) == BY_PERSON;
}

Want spec_wants(const Spec *spec, ModelRole role) {
    if (role == ROLE_GENERATOR)
        return spec_is_on(spec, &grammar_key) && spec_count(spec, &generate_key) != GENERATE_MOVES
                   ? WANT_LINES
                   : WANT_TEXT;
    if (spec_learned_judge(spec))
        return WANT_HIDDEN;
    bool weighs = !spec->strategy->picks_choice && spec_takes(spec, &evaluate_key) &&
                  spec_count(spec, &evaluate_key) == EVALUATE_LOGPROB;
    weighs |= spec->strategy->weighs_labels && spec->strategy->weighs_labels(spec);
    return weighs ? WANT_WEIGHTS : WANT_TEXT;
}
