// Answers the rows of a batch side by side, and writes them in their order.
#pragma once

#include "batch/answer_file.h"
#include "batch/batch_summary.h"
#include "eval/evaluation.h"

struct Batch {
    guint rows;       // that are chosen
    json_t *headings; // each key of the data's columns, to the name to write above it
    Spec spec;
    AnswerColumns columns;
    bool has_answered_all; // it has run, and no row is `error` or `unsolved`
};

// The run for a row, not yet solved. NULL, with an error, when the row is no input to the task.
reckon_run *batch_new_run(const reckon_eval *eval, const StreamedRow *row, GError **error);

// Whether the row has nothing to ask about.
bool batch_row_is_empty(const StreamedRow *row);

// Returns how it stopped. With RECKON_STOP_ERROR, `error` says why.
reckon_stop pipeline_run(reckon_eval *eval, AnswerFile *file, BatchCounts *counts, GError **error);
