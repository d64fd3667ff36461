// The state evaluators of the tree searches. Every score is from 0 to 1.
#pragma once

#include "strategy/search.h"

// Judges one state alone: by sampled verdicts, or by the probabilities of the labels.
Ask *evaluate_start(Search *search, const Thought *thought);
void evaluate_finish(Search *search, Ask *ask, Thought *thought);

// Judges states against each other. Each one's score is its share of the votes.
void evaluate_by_vote(Search *search, GPtrArray *thoughts);
