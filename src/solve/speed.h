// How fast a model is on this machine, as a run last measured it. It is kept in the user's cache.
#pragma once

#include "calls/scheduler.h"

typedef struct {
    double read_rate;  // tokens of a prompt a second
    double write_rate; // tokens of one reply a second
    bool is_measured;  // else both are guesses
} ModelSpeed;

ModelSpeed model_speed_recall(const Model *model);

// What one streamed call with that usage shows. A rate is 0 where it had too few tokens to tell.
ModelSpeed model_speed_of_call(const CallProgress *progress, const Usage *usage);
// Keeps each rate that is not 0.
void model_speed_remember(const Model *model, ModelSpeed speed);

// About how long that many calls and samples take, if they are like the `first` requests.
double model_speed_seconds(const Model *model, const GPtrArray *first, double calls,
                           double samples);
// The same for reading that many tokens of an input, as `parts` that each get a short reply.
double model_speed_reading_seconds(const Model *model, double tokens, double parts, double calls);
