// A kind of job: all that sets one apart from asking a question and reading an answer in words.
//
// Each kind is a folder of src/kinds, with one of these tables. General code calls through the
// table, and never asks which kind it has. Every member is optional, and they come in the order in
// which an answer meets them: load, prepare, ask, read, check, report. Runs share a task, so what a
// kind learns of one problem belongs in `Problem.state`.
#pragma once

#include "calls/scheduler.h"
#include "task/line_repair.h"
#include "task/prompt.h"

struct Ask;
struct CostEstimate;
struct Search;

// An answer that has passed its check, in a vote on what answers do. Equal keys vote together.
typedef struct {
    Thought *thought;
    const Check *check;
    char *key; // NULL for an answer that has no vote
} AnswerVote;

struct TaskKind {
    // Load.
    const char *name;         // a task file picks the kind by `rules: NAME`; NULL if none can
    const char *needed_field; // an input field that the task must have
    void (*finish_loading)(Task *task);
    void (*free_task_state)(void *state);
    // Gives a row of a well-known data set the task's columns. `label` names its label's column.
    void (*adapt_row)(json_t *row, const char *label, const char *folder);

    // Prepare.
    const char *path_field; // the input field that names a file, or has a URL in its place
    // What the model sees in place of that path; NULL, with the error, for a file of no use. It
    // may set the state of a problem that is no part of another.
    char *(*describe_file)(Problem *problem, GError **error);
    bool takes_messages; // the input is a chat's messages, most of which the next input repeats
    // Checks a complete input, and may set the problem's state, `text` and `reader`. It can be
    // called again for the same input. A part that a graph cuts from an input gets no call.
    bool (*prepare_input)(Problem *problem, GError **error);
    // Counts the calls that the kind itself may make in a search.
    void (*estimate)(struct CostEstimate *estimate);
    // Fails when a program that the kind needs is missing.
    bool (*can_run)(GError **error);
    // Finds errors in the input by running code, before any call is paid for. `label` may be NULL.
    // With `will_search`, it can skip what the search would find first.
    bool (*review_input)(CallScheduler *calls, const Problem *problem, const char *label,
                         bool will_search, GError **error);
    // The kind's part of `reckon tasks --check`, and how many errors it found.
    char *(*lint)(struct Search *search, guint *errors, GError **error);

    // Run. These take and give back what one run needs. `store` is the path of one, or NULL.
    bool (*open_run)(Problem *problem, const char *store, GError **error);
    void (*close_run)(Problem *problem);
    // Adds the values that no model may see. With `masks_input`, not even those in the input.
    void (*add_secrets)(const Problem *problem, Secrets *secrets);
    bool masks_input;
    // Once a run, and then before each strategy in it. False if there is nothing to search for.
    bool (*begin_run)(struct Search *search);
    bool (*begin_search)(struct Search *search);
    // After the model has refused a prompt as too long: whether the next will show less.
    bool (*narrow_input)(struct Search *search);
    const LineRepair *line_repair; // for `line-search`
    // Picks an answer for a strategy that ended with none, or returns NULL.
    Thought *(*fallback_answer)(const struct Search *search);
    // Once the search is over: may add warnings, or set its `stop` if the winner cannot be trusted.
    void (*review_winner)(struct Search *search);
    // Has the last word on the winner. No interrupt stops the checks that it starts on `calls`.
    void (*end_run)(struct Search *search, CallScheduler *calls);
    const char *indivisible_job; // as "rewrite files", where no strategy may work in parts
    const char *tune_skips;      // strategies that `reckon tune` leaves out, with spaces between

    // Ask.
    const char *fence; // the language of the code block that an answer is
    // In place of prompt_request.
    Request *(*build_request)(struct Search *search, const Problem *problem, PromptId prompt,
                              const Bindings *bindings);

    // Read. In place of the task's reader: sets the thought's `answer`, if the reply has one.
    void (*read_answer)(struct Search *search, Thought *thought, const char *reply);
    // The same for the end of a written-out search, where only a marked answer counts.
    void (*read_conclusion)(struct Search *search, Thought *thought, const char *reply);
    // In place of search_read_sample for an answer, where a sample is more than its text.
    Thought *(*read_sample)(struct Search *search, const struct Ask *ask, guint index,
                            Thought *parent);
    bool answers_are_diffs; // so an unreadable reply is no draft, and any score may be bettered
    // Why an answer is ill-formed, or NULL. Where this is set, such an answer has no vote.
    char *(*form_error)(const Problem *problem, const Thought *answer);

    // Check. Sets the check's `outcome`, and any `feedback`, `score` and `key`; or starts a
    // command.
    void (*check)(Check *check, CallScheduler *calls, const Problem *problem, const char *answer);
    const char *proof_field; // a pass is `solved` if the input has this field, and it is not []
    bool runs_answers;       // answers are executed, which a server must allow
    bool needs_sandbox;      // answers are programs, so every command runs confined
    bool takes_probes;       // `check` runs the check's `probes`, and gives a key for the outputs
    // Changes how a command of the user's is run for this answer.
    void (*adapt_command)(const Problem *problem, const char *answer, Subprocess *command);
    // In place of early_exit_look_in_answer, once a command has ended: may fail a hollow pass.
    void (*verify)(struct Search *search, Check *check, GError **error);
    // What the model is told of a checked answer, in place of the feedback of a failure.
    char *(*feedback)(const Check *check);
    // An answer that failed its check, as mended with no model. NULL if it cannot be.
    char *(*mend)(const Problem *problem, const char *answer);
    // May change the keys of the AnswerVotes, and their order: the earlier key wins a tie.
    void (*regroup_votes)(struct Search *search, GArray *votes);

    // Report. Like `check`, but against a label, in place of comparing the two as text.
    void (*grade)(Check *check, CallScheduler *calls, const Problem *problem, const char *answer,
                  const char *label);
    bool (*check_label)(const Problem *problem, const char *label, GError **error);
    // Sets members of the JSON that says what was asked, which is there while a run goes on.
    void (*add_question_fields)(const Problem *problem, json_t *question);
    // Sets members of the result, and adds texts to its notes.
    void (*add_result_fields)(const struct Search *search, json_t *fields, GPtrArray *notes);
    // Writes all the rows that an answer gives. With `answer` NULL, it only checks the path.
    bool (*save_rows)(const Problem *problem, const char *answer, const char *path, GError **error);
    // The reply that a chat's client gets, which is the result's `message`; or NULL.
    ChatMessage *(*final_message)(const struct Search *search);
};
