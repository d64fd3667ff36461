// How a learned judge did on problems that took no part, beside the others, and what that says.
#pragma once

#include "eval/trial_result.h"
#include "learn/head.h"

// Only a vote has the last.
typedef enum {
    PLAYER_LEARNED,
    PLAYER_OWN,
    PLAYER_RANDOM,
    PLAYER_COUNTS,
    PLAYER_PLAIN,
    PLAYER_COUNT
} Player;

typedef struct {
    JudgeSubject subject;
    StrategyConfig configs[PLAYER_COUNT];
    guint player_count;
    GPtrArray *results;        // TrialResult: for each row, one for each player
    PairCount learned, counts; // how the two heads rank those rows' examples
} Comparison;

// The summary's `judges`, and its `verdict` and `helped`, as members of one object.
json_t *comparison_to_json(const Comparison *comparison);

// What `reckon learn` prints, from its summary.
char *learning_text(const json_t *summary);
