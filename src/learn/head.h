// Fits a linear head to lessons, and measures how well one ranks. Every list here is of Lesson.
#pragma once

#include "learn/examples.h"

typedef struct {
    JudgeSubject subject;
    bool counts_words; // it is the control, and reads no hidden states
    // Is asked between fits. Once it says no, the best settings so far are taken.
    bool (*may_go_on)(void *payload);
    void *payload;
    guint choices; // how many a judge of choices picks from
} HeadPlan;

// Whether the lessons have both better and worse examples, without which no head can be fitted.
bool lessons_can_teach(const GPtrArray *lessons, JudgeSubject subject);

// Chooses what to read, and the regularisation, by the ranking on a quarter of the lessons. Then
// it fits the head to all of them. `penalty` gets the regularisation, unless it is NULL.
LearnedJudge *head_learn(const GPtrArray *lessons, const HeadPlan *plan, double *penalty);

// Fits a head like `judge` again, without any state that the `others` reached. Where nothing is
// left to learn from, it scores all states alike.
LearnedJudge *head_refit(const LearnedJudge *judge, double penalty, const GPtrArray *lessons,
                         const GPtrArray *others);

// How a head orders the pairs of one problem's examples that differ in worth.
typedef struct {
    guint pairs;
    double right; // of those; a tie counts as half
    guint seen;   // examples that were left out, as the head was fitted to the same state
    guint unseen; // the others
} PairCount;

PairCount head_rank(const LearnedJudge *judge, const GPtrArray *fitted, const GPtrArray *held_out);
