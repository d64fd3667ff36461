// How a learned judge did on problems that took no part, beside the others, and what that says.
#pragma once

#include "eval/trial_result.h"
#include "learn/head.h"

typedef enum {
    PLAYER_LEARNED,
    PLAYER_UNSEEN, // of states alone: the same, fitted to none that the problem can reach
    PLAYER_OWN,
    PLAYER_RANDOM,
    PLAYER_PLAIN, // of a vote alone: no judge
    PLAYER_COUNTS,
    PLAYER_COUNT
} Player;

typedef struct {
    JudgeSubject subject;
    // The figure that says how good a trial was: CORRECT, or a score where nothing grades it.
    guint merit;
    StrategyConfig configs[PLAYER_COUNT];
    GPtrArray *results[PLAYER_COUNT]; // a TrialResult for each row; NULL for one that does not play
    PairCount learned, counts;        // how the two heads rank those rows' examples
} Comparison;

// The summary's `judges`, and its `verdict` and `helped`, as members of one object.
json_t *comparison_to_json(const Comparison *comparison);

// What `reckon learn` prints, from its summary.
char *learning_text(const json_t *summary);
