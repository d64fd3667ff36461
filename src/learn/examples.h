// What a head is fitted to: labelled states or answers, with their hidden states.
#pragma once

#include "solve/handles.h"
#include "task/learned_judge.h"

// The depths that a judge may read: from three to six eighths of the model's layers.
enum { CANDIDATE_DEPTHS = 1 << 3 | 1 << 4 | 1 << 5 | 1 << 6 };

typedef struct {
    char *text;     // the last message that the model was shown
    GBytes *hidden; // at the CANDIDATE_DEPTHS
    double worth;   // from 0 to 1
    guint choice;   // for a judge of choices, the right one; its worth is then 1
} Example;

// The examples of one problem.
typedef struct {
    GArray *examples;   // Example
    GPtrArray *reached; // the `text` of every state that its search reached, where that is wanted
    bool lists_moves;   // its rules do
} Lesson;

typedef struct {
    JudgeSubject subject;
    guint most_states;  // to take as examples
    bool wants_reached; // see Lesson
} LessonPlan;

void lesson_free(Lesson *lesson);

// Searches the run's problem, in place of its strategy. It takes some of the states, or every
// answer of one wave of samples, or for a judge of choices the input itself. NULL if the search had
// to stop.
Lesson *lesson_gather(reckon_run *run, const LessonPlan *plan);
