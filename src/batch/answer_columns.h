// The columns that a batch adds, and their cells for one row.
#pragma once

#include "solve/handles.h"

typedef struct {
    GStrv properties;    // of the schema, which stand in for `answer`; may be empty
    bool has_escalation; // so there is a column that says which rows went to the second model
    GStrv names;         // of all the new columns, in order
} AnswerColumns;

// `taken` has the names of the data's own columns as its keys. `answer` names the answer's column,
// and may be NULL.
AnswerColumns answer_columns_new(const Task *task, const char *answer, bool has_escalation,
                                 json_t *taken);
void answer_columns_clear(AnswerColumns *columns);

typedef struct {
    json_t *cells; // an array, with one for each new column
    reckon_status status;
    double agreement; // NAN where there is none
    bool is_escalated;
    bool is_total; // the row adds up the others, and so has no answer and no status
    bool is_new;   // stored replies alone did not answer it
    char *message; // why its status is `error` or `unsolved`; else NULL
} RowAnswer;

// Of a run that has an outcome.
RowAnswer row_answer_of_run(const AnswerColumns *columns, const reckon_run *run);
RowAnswer row_answer_of_error(const AnswerColumns *columns, const char *message);
RowAnswer row_answer_of_total(const AnswerColumns *columns);
void row_answer_clear(RowAnswer *answer);
