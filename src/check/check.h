// Checks one answer: by the task's rules, by its form, by its kind, and then by the user's function
// and command. The first failure ends the check. A command runs beside the model calls.
#pragma once

#include "read/test_output/test_summary.h"
#include "reckon.h"
#include "task/kind.h"

typedef enum {
    WITNESS_RULES = 1 << 0,     // the task's rules proved the answer right
    WITNESS_TESTS = 1 << 1,     // the kind's check passed it
    WITNESS_OWN_CHECK = 1 << 2, // a command or a function of the user's passed it
} Witness;

// What a pass rests on.
typedef struct {
    const Problem *problem; // that the answer was checked against; only ever compared
    char *answer;
    guint witnesses; // Witness: those that have passed it
    TestSummary tests;
    bool is_stored;     // it is that of an earlier run
    bool passed_before; // the check passed without the answer too, so it proves nothing of that
} Evidence;

// In rising order of worth.
typedef enum {
    CHECK_FAILED,
    CHECK_UNFINISHED, // the run stopped first, or the command is broken
    CHECK_ABSENT,     // the task has none, or one that can only find errors
    CHECK_PASSED,
} CheckOutcome;

struct Check {
    const TaskCommand *command; // that runs or ran for it, or NULL
    Future *running;            // NULL once the rest is known
    Check *tests; // where the problem's tests run beside a check of the user's; else NULL
    CheckOutcome outcome;
    Evidence evidence;
    double score;       // NAN unless the rules or the command gave one
    bool score_is_cost; // so that a lower one is better
    char *feedback;
    const char *remark;    // on the reply, which ends the feedback; borrowed, or NULL
    char *key;             // stands for what the answer did, if the command says
    bool timed_out;        // and so failed
    bool may_have_crashed; // it failed, and wrote only to standard error
    GError *broken;        // why a checker in this process could not tell
    char *errors;          // the command's standard error, if it wrote any
    bool proves_nothing;   // by passing
    bool changed_a_file;   // the command failed by changing a file of its working copy
    const char *probes;    // further inputs that a model wrote, to tell answers apart; or NULL
    json_t *details;       // what the kind keeps for the result, or NULL
};

// How many tests or assertions ran, or -1 where that cannot be told.
gint64 evidence_tests_run(const Evidence *evidence);

// Why an answer is ill-formed for its kind, or does not fit its schema; NULL when it is well
// formed.
char *check_form(const Problem *problem, const Thought *answer);

// Of a thought with an answer. `parts` are the answers that it was merged from. With `probes`, the
// check gets a key for what the answer does on those further inputs. Either may be NULL.
Check *check_start(CallScheduler *calls, const Problem *problem, const Thought *thought,
                   char *const *parts, const char *probes);

// Once more, and no stored result stands for it. Each `look`, from 1, is journalled apart.
Check *check_start_again(CallScheduler *calls, const Problem *problem, const Thought *answer,
                         guint look);

// Runs the task's grader, or else its kind's, with the label.
Check *check_start_grade(CallScheduler *calls, const Problem *problem, const char *answer,
                         const char *label);

// The line that a check command reads, or with `is_grading` a grade command.
char *check_request(const Problem *problem, const char *answer, const char *label, bool is_grading);

// A command of the task, under its time limit and its sandbox.
Subprocess *task_subprocess(const Task *task, const TaskCommand *wanted, const char *input);
// The task's check command, as it is run for that answer.
Subprocess *check_subprocess(const Problem *problem, const char *answer);
bool command_can_run(const TaskCommand *command, const char *what, GError **error);

// Waits for the outcome. False, with the error, when the run must stop.
bool check_wait(Check *check, CallScheduler *calls, const Task *task, GError **error);

// Fails when a program or the sandbox is missing, so that no call is paid for in vain.
bool check_can_run(const Task *task, bool will_grade, bool needs_sandbox, GError **error);

// What the check shows of that answer to that problem. Either of the first two may be NULL.
reckon_status check_status(const Check *check, const char *answer, const Problem *problem);

// Fails a check that had passed. The reason goes before its feedback.
G_GNUC_PRINTF(2, 3) void check_reject(Check *check, const char *format, ...);

// Fails a pass that has no score, or fewer tests, where `start` had them. That may be NULL.
void check_hold_to_start(Check *check, const Check *start);

// Its outcome for ranking. Where a check can only find errors, and gives a score, the score alone
// decides: an answer that says nothing has no error either.
CheckOutcome check_rank(const Check *check);

// Ranks by outcome and then by score, the better first.
int check_compare(const Check *first, const Check *second);

// The values that the user's own checks, rules and commands could print while a finished problem is
// being solved. NULL where its task runs none.
Secrets *problem_secrets(const Problem *problem);

// Quotes its standard error.
char *check_errors_warning(const Check *check, const Task *task);
void check_free(Check *check);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Check, check_free)
