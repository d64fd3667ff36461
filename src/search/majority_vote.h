// A vote among samples. The first to reach a key stands for it, and wins among equals.
#pragma once

#include "search/cost_estimate.h"

typedef struct {
    GHashTable *by_key;
    GPtrArray *candidates; // Thought, in order
    GHashTable *units;     // the first that each value came with, by its key
    GPtrArray *voters;     // Thought, in order
} MajorityVote;

MajorityVote majority_vote_new(void);
void majority_vote_clear(MajorityVote *majority);

// The key of what the voter says. A value in a second unit has a key of its own, and one with no
// unit goes with the first.
char *majority_vote_key(MajorityVote *majority, const AnswerReader *reader, const Thought *voter);

// Takes the key.
void majority_vote_count(MajorityVote *majority, Thought *voter, char *key);

// How many to sample next, or 0 to stop. Under early=on, that is the fewest samples that could put
// the leader out of reach. A chat that offers tools stops sooner: once its first samples agree.
guint majority_vote_next_wave(const MajorityVote *majority, Search *search, guint drawn);

// Chooses the leader, if there is one, and reports its share of the `drawn` samples. Where the
// strategy takes `evaluate`, each vote weighs as much as the judge scores its sample. Under a
// schema, each field has a vote of its own.
bool majority_vote_declare(const MajorityVote *majority, Search *search, guint drawn);

// Adds the calls that it may take to sample and to decide.
void majority_vote_estimate(CostEstimate *estimate);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(MajorityVote, majority_vote_clear)
