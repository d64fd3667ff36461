// What the kind keeps for one question: its database, and what the model sees of it.
#pragma once

#include "kinds/sql/database.h"
#include "kinds/sql/schema.h"
#include "task/kind.h"

typedef struct {
    SqlDatabase *database;
    const SqlEngine *engine;
    SqlSchema *schema;
    GPtrArray *tables; // the SqlTables that the model may see
    char *overview;    // those as text; only their outlines where they are too many to show
    bool is_large;     // so that it is

    // These are set as a search begins.
    char *view;         // what prompts show of the database; NULL until then
    GPtrArray *shown;   // the SqlTables in it
    guint view_context; // that it was made for, in tokens; 0 if that was unknown
    GArray *values;     // the StoredValues that resemble the question
} SqlProblem;

// Opens the problem's database, unless that is done. Returns a copy of its overview, or NULL.
char *sql_problem_describe(Problem *problem, GError **error);

// Of the whole problem, if this is a part of one.
SqlProblem *sql_problem_of(const Problem *problem);

// Within the task's time for a check. With `calls`, it also ends with their run.
QueryLimits sql_problem_limits(const Problem *problem, CallScheduler *calls);

// The fields that ask something, as one line. A very long one is cut.
char *sql_problem_question(const Problem *problem);

// The line that names the dialect.
char *sql_problem_heading(const Problem *problem);

// The definitions of these SqlTables, in the schema's order.
void sql_problem_append_tables(GString *text, const SqlProblem *state, const GPtrArray *tables);
