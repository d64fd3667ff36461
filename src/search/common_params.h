// The keys that several strategies take, or that the code of this folder reads.
#pragma once

#include "calls/scheduler.h"
#include "search/spec.h"
#include "task/learned_judge.h"

typedef enum { BY_CHECK, BY_JUDGE, BY_PERSON } Scorer;
typedef enum { GENERATE_PROPOSE, GENERATE_SAMPLE, GENERATE_MOVES } Generator;
typedef enum {
    EVALUATE_VALUE,
    EVALUATE_VOTE,
    EVALUATE_LOGPROB,
    EVALUATE_RULES,
    EVALUATE_RANDOM,
    EVALUATE_LEARNED,
} Evaluator;

extern const Param n_key, early_key, by_key, depth_key, generate_key, evaluate_key, grammar_key,
    k_key, proposals_key, votes_key, shuffle_key, threshold_key, steps_key, width_key, prune_key,
    backtrack_key, oracle_key, refine_key;

#define CHOOSING_KEYS &by_key, &evaluate_key, &votes_key, &shuffle_key
#define TREE_KEYS                                                                               \
    &depth_key, &generate_key, &evaluate_key, &grammar_key, &k_key, &proposals_key, &votes_key, \
        &shuffle_key

// The strategy for a task, with its own defaults, the task's over them, and `text` over those.
// `text` is key=value,... or NULL.
bool spec_init(Spec *spec, const Strategy *strategy, const Task *task, const char *text,
               GError **error);
// The same, for the task and the models of `outer`.
bool spec_init_from(Spec *spec, const Spec *outer, const Strategy *strategy, const char *text,
                    GError **error);
// Fails when a parameter needs what the task lacks.
bool spec_check(const Spec *spec, GError **error);

// Whether its evaluator is a model.
bool spec_has_judge(const Spec *spec);
// What the strategy has its judge score.
JudgeSubject spec_judges(const Spec *spec);
// The learned judge that is to score those, or NULL.
const LearnedJudge *spec_learned_judge(const Spec *spec);
// Who scores the answers that the strategy chooses among.
Scorer spec_scorer(const Spec *spec);
// For a descriptor's `needs_person`.
bool person_chooses(const Spec *spec);
// What the strategy needs of the model in that role, beyond text.
Want spec_wants(const Spec *spec, ModelRole role);
