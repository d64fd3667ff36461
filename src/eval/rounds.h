// Plays some strategies on some of a study's rows, round after round, under one count of progress.
// It serves the commands that decide what to play next by what they have seen.
#pragma once

#include "eval/runner.h"

typedef struct {
    const Runner *runner;
    GArray *rows;                  // Row: each question once, shuffled
    gint64 planned;                // runs that are expected in all; 0 when that is not known
    reckon_progress before, batch; // of the earlier rounds, and of the last one
    GError *error;                 // why no further round can be played
} Rounds;

typedef struct {
    const StrategyConfig *configs;
    guint config_count;
    guint first, count; // of the rows
    OwnSearch own_search;
} Round;

Rounds rounds_new(const Runner *runner);
void rounds_clear(Rounds *rounds);

// Returns how many rows, from the first, every strategy has played to the end. Appends their
// TrialResults, row by row.
guint rounds_play(Rounds *rounds, const Round *round, GPtrArray *results);

// The summary's `held_out`, for the last of a round's one or two strategies against the first.
json_t *rounds_held_out(const Rounds *rounds, const Round *round, const GPtrArray *results);
