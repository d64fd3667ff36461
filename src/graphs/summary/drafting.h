// One node of a summary's tree: the model writes candidates, and code revises and scores them.
#pragma once

#include "graphs/summary/brief.h"
#include "graphs/summary/room.h"

enum { MOST_DRAFTING_ROUNDS = 2 }; // the second is for a summary that misses its length

// The settings of `summarise` and `aggregate`.
typedef struct {
    guint samples, samples_for_whole; // for notes, and for the summary itself
} DraftingSettings;

bool drafting_parse(Op *op, const Task *task, GError **error);

typedef struct {
    const SummaryBrief *brief;
    GStrv sections;       // what is to be summarised: notes, or else consecutive pieces of the text
    bool is_of_notes;     // which of those they are
    bool is_whole;        // it writes the summary itself, and not notes
    SummaryLength length; // of what it writes

    Thought *best;      // of the candidates so far; may be NULL
    bool misses_length; // that one does
} Drafting;

void drafting_clear(Drafting *drafting);

// How many words of reply the context has room for. Only the job's operation and run matter.
guint drafting_room(const Job *job, const Drafting *drafting);

// A step for a job whose state starts with a Drafting. The job ends with the best candidate, or
// with nothing. Where there is nothing to say about the request's subject, its input is consumed.
void drafting_start(Job *job);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Drafting, drafting_clear)
