// A tree of thoughts over the translations of a problem, with the solver as its judge.
#pragma once

#include "logic/deduction.h"
#include "search/search.h"

// One meaning that the model gave a sentence, in the words that it first used.
typedef struct {
    Translation *translation;
    guint samples;  // that gave it
    const Ask *ask; // with `sample`, the first of those
    guint sample;
} Reading;

// One translation of every sentence.
typedef struct {
    const Translation **translations; // by sentence; NULL where none could be read
    Deduction deduction;
    double weight; // how likely it is, where the likeliest branch has 1
    Thought *last; // in the graph
} Branch;

typedef struct {
    Branch likeliest;    // whatever follows from it
    Branch winner;       // the likeliest of those with the winning answer; all zeros if none won
    guint votes, voters; // the branches with that answer, and those with just one answer
} TreeResult;

// `readings` holds a GArray of Reading for each sentence, of which `samples` were drawn. The
// thoughts grow from `declared`.
TreeResult translation_tree_search(Search *search, Thought *declared, const Variables *variables,
                                   const WordProblem *problem, const GPtrArray *readings,
                                   guint samples);
void tree_result_clear(TreeResult *result);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TreeResult, tree_result_clear)
