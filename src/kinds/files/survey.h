// What a run has found out about the failure of a draft, and where in the code its cause may lie.
// All of it follows from the files and from journalled commands, so a replay finds the same.
#pragma once

#include "kinds/files/source.h"
#include "read/test_output/test_failures.h"
#include "search/search.h"

// A line that may be the wrong one.
typedef struct {
    const Source *source;
    guint line; // from 0
    double score;
} SuspectLine;

// How far a check got.
typedef struct {
    TestSummary tests;
    guint failed;        // tests that are named as failing
    bool fails_to_build; // a compiler names an error
    const char *file;    // of the test's line at which it stopped; borrowed, or NULL
    guint line;          // that line, from 1
} TestProgress;

typedef enum { SCREEN_UNTRIED, SCREEN_FAILING_TESTS, SCREEN_ALL_TESTS } ScreenKind;

typedef struct {
    char *diff; // the draft
    TestFailures failures;
    char *failing_line; // of a test, or an empty text
    char *test_code;    // that line, and those of the test above it
    GArray *suspects;   // SuspectLine, the likeliest first; NULL until they are ranked
    GHashTable *trials; // see trials.c; NULL unless they have been run
    guint ruled_out;    // small changes that failed their trials
    ScreenKind screen;
    TestProgress progress; // of the draft under its screen, once that has been tried
} Survey;

// The part of a run's state that finding and mending places needs.
typedef struct Repair {
    GPtrArray *sources;    // Source: each text that has been tagged
    GPtrArray *surveys;    // Survey
    GHashTable *places;    // a Thought to its Place; see places.h
    double screen_seconds; // that a screen may take; 0 before the first
    Project *view;         // the parts that a whole rewrite is shown, or NULL for the project
    char *view_base;       // the draft that the view's texts are taken from
} Repair;

Repair *repair_new(void);
void repair_free(Repair *repair);
// NULL in a dry run.
Repair *repair_of(const Problem *problem);

// The check of a draft, which is the input or an answer.
const Check *draft_check(const Search *search, const Thought *draft);
// Made on first use.
Survey *survey_of(Search *search, const Thought *draft);
// NULL if the tagger fails, which ends the search.
const Source *survey_source(Search *search, const Survey *survey, const ProjectFile *file);

// The project's name for a path that a check printed, or NULL. An ignored file has none.
const char *listed_name(const Problem *problem, const char *path);
// The text of a listed file, which is empty if it cannot be read.
char *listed_text(const Problem *problem, const char *name);
// NULL for a file that may not change.
const ProjectFile *changeable_file(const Problem *problem, const char *name);

TestProgress progress_read(const Problem *problem, const char *output);
bool progress_is_further(TestProgress progress, TestProgress other);

// In suspects.c: ranks them on first use.
const GArray *survey_suspects(Search *search, Survey *survey);
void suspects_sort(GArray *suspects);

// In line_coverage.c. A line that failing tests ran, and a score from 0 to 1 for how few others
// did.
typedef struct {
    const ProjectFile *file;
    guint line; // from 0
    double score;
} CoveredLine;
// A GArray of those, which is empty where the language gives none.
GArray *coverage_measure(Search *search, const Survey *survey);

// In screen.c: a member of LineRepair.
GPtrArray *candidates_screen(Search *search, const Thought *draft, const GPtrArray *candidates,
                             GPtrArray *slow);

// In view.c: which parts of the project a whole rewrite is shown.
// Those that stand round the suspects, under that draft. With no suspect, the whole project.
void view_set(Search *search, const char *diff, const SuspectLine *suspects, guint count);
// Whether the project can be shown as it was given.
bool view_is_needless(const Search *search);
// These are members of the kind's table.
bool view_begin_search(Search *search);
bool view_narrow(Search *search);
// Sets the fields that show those files.
void view_set_fields(json_t *fields, const Project *project, bool shows_files);

// In line_repair.c.
extern const LineRepair files_line_repair;
