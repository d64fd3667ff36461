// What the rows of a batch add up to.
#pragma once

#include "batch/answer_columns.h"

typedef struct {
    double min_agreement;             // the bar
    guint statuses[RECKON_ERROR + 1]; // rows, by reckon_status
    guint measured;                   // rows that have an agreement
    guint doubtful;                   // of those, the ones below the bar
    guint escalated;
    guint totals;           // rows that add up others, and get no answer
    json_t *choices;        // each of the task's, with its number of rows; NULL where it has none
    json_t *first_doubtful; // the numbers of the first few such rows
    json_t *first_errors;   // {row, message} for the first few rows that have a message
} BatchCounts;

BatchCounts batch_counts_new(const Task *task, double min_agreement);
void batch_counts_add(BatchCounts *counts, guint row, const RowAnswer *answer);
// The members of the summary.
json_t *batch_counts_to_json(const BatchCounts *counts);
void batch_counts_clear(BatchCounts *counts);

// What `reckon batch` prints, from its summary.
char *batch_text(const json_t *summary);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BatchCounts, batch_counts_clear)
