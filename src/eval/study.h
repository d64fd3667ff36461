// What an evaluation is made of. A trial is one row under one seed and one strategy.
#pragma once

#include "data/data.h"
#include "eval/sweep.h"
#include "solve/handles.h"

typedef struct {
    char *name; // as the user wrote it, with any swept value
    Spec spec;
    guint tokens; // that it is to spend on a problem, or 0
    // Of a strategy that is swept, whose configs follow each other; else NULL.
    const char *family, *value;
} StrategyConfig;

typedef struct {
    reckon_engine *engine;
    const Task *task;
    const Data *data;
    GArray *configs;
    guint repeats;
    guint equal_tokens; // 0 unless every strategy is to spend as many on a problem
    Sweep sweep;

    LabelForm label_form; // that all labels share, or LABEL_WRITTEN
    bool can_grade;       // something tells right from wrong
    json_t *metrics;      // the names of the task's own
} Study;

// Trials are numbered by row, then seed, then strategy, so that a stopped study is still paired.
typedef struct {
    const Row *row;
    guint repeat, config;
} Trial;

// With no `specs`, it takes the task's own strategy. Checks all that it can without a call.
bool study_prepare(Study *study, const GPtrArray *specs, GError **error);
void study_clear(Study *study);

guint study_trials(const Study *study);
Trial study_trial(const Study *study, guint index);

// The run for a trial, not yet solved. NULL, with an error, when the row is no input to the task.
reckon_run *study_new_run(const Study *study, Trial trial, GError **error);

// How many trials, from this one on, are one strategy's sweep on one problem; else 1.
guint study_family_size(const Study *study, guint index);

// Over all rows and seeds, within each problem's cap. May be infinite.
double study_most_calls(const Study *study, guint config);

// What the task's rules give a run that has no answer; NULL if they do not grade.
Grade study_grade_of_no_answer(const reckon_run *run);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Study, study_clear)
