// Runs the Python programs that a model writes to work an answer out, and reads what they print.
#pragma once

#include "search/search.h"

// The programs of one search. Equal programs run once.
typedef struct {
    Search *search;
    GHashTable *started; // a program's text to its Future
} ProgramRuns;

// What came of a program: an answer or a failure. Both are NULL if the search stopped first.
typedef struct {
    char *line;    // the last that it printed, in plain notation
    char *rounded; // the same, with inexact numbers cut to the digits that two programs share
    char *failure; // why there is no line
    bool timed_out;
} ProgramOutput;

// The program in a reply, or NULL.
char *program_in_reply(const char *reply);

ProgramRuns program_runs_new(Search *search);
void program_runs_clear(ProgramRuns *runs);

// Starts it, unless that has been done.
Future *program_start(ProgramRuns *runs, const char *program);
ProgramOutput program_wait(ProgramRuns *runs, const char *program);
void program_output_clear(ProgramOutput *output);

// A printed line as the task's answer, or NULL when it holds none.
char *program_read_line(const Search *search, const char *line);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProgramRuns, program_runs_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ProgramOutput, program_output_clear)
