// Runs a graph from a ready queue. A job is one operation at work on some thoughts: a chain of
// steps, each of which runs once the jobs and calls that it waits for are done, so that no branch
// waits for another. A step never blocks. It ends by finishing its job, or by naming the next step.
#pragma once

#include "graphs/findings/findings.h"
#include "search/select_best.h"

typedef struct {
    Search *search;
    Scopes *scopes;
    Findings *findings;   // NULL unless the graph reads findings
    GPtrArray *cuts;      // for each split that has been made, a GPtrArray of its parts
    GHashTable *overlaps; // Scope: the parts that are just what two others have in common
    GHashTable *consumed; // Thought: see mark_consumed
    // Thought: those that came of, or after, a lone first sample that failed its check
    GHashTable *after_failed_first_sample;
    char *merge_error;        // why code could not merge the parts' answers, or NULL
    guint round_part_tokens;  // the size of part that a service took in an earlier round, or 0
    double retrieved_share;   // of the long field, what was handed on to be read
    char *search_note;        // for the user: what a `retrieve` searched for, or NULL
    char *remark;             // for the model: what it should know beside any part, or NULL
    const GPtrArray *results; // Thought: the output of the last operation

    // The scheduler's own.
    GPtrArray *jobs;
    GQueue ready;          // Job
    bool keeps_order;      // waits for calls in the order made: slower, but a cap's victim is fixed
    GQueue ordered_waits;  // FutureWait
    GHashTable *waiting;   // any other Future, to a GPtrArray of Job
    guint logged_thoughts; // how many of the graph's thoughts are in some job's log
} GraphRun;

struct Job {
    GraphRun *run;
    Job *parent;
    const Op *op;
    void *state;           // of the operation's own type; each job has its own
    char *label;           // its place among the jobs, which arrival order does not change
    GPtrArray *sources;    // Job: those that it last waited for
    GPtrArray *input;      // Thought: the output of its sources, in order
    GPtrArray *output;     // Thought; NULL until it is done
    GPtrArray *list_input; // Thought: what the list with its operation was started on; borrowed
    GPtrArray *body_input; // Thought: what it last started its body on
    GPtrArray *calls;      // Ask: those that it has made, in order; NULL until the first
    GPtrArray *branches;   // Job: one for each part that it has cut

    // These tell of the job and of all jobs under it.
    guint replies_read;
    bool has_consumed;
    bool overflowed;  // a prompt did not fit the context
    Overflow refusal; // what the last such call was told

    // The scheduler's own.
    JobStep *step;
    guint pending;         // how many jobs and futures it waits for
    GPtrArray *dependents; // Job: those that wait for it
    GArray *log;           // LogEntry: the thoughts and jobs that it has made, in order
};

// Runs the spec's graph to its end.
GraphRun *graph_run(Search *search);
void graph_run_free(GraphRun *run);

// These make a job under `parent`, for the same operation. The first waits to be given a step, the
// second is done already, and the third takes its first step with these thoughts for input.
Job *job_new(Job *parent);
Job *job_giving(Job *parent, GPtrArray *thoughts);
Job *job_on(Job *parent, JobStep *first, GPtrArray *thoughts);

// These name the job's next step, whose input is then the output of what it has waited for.
void job_after_jobs(Job *job, JobStep *next, GPtrArray *sources);
void job_after_job(Job *job, JobStep *next, Job *source);
void job_after_body(Job *job, JobStep *next); // starts the operation's body on the job's input
// This one leaves the input as it is, and may be called for several futures.
void job_after_future(Job *job, JobStep *next, Future *future);
// The same for a request with the operation's prompt. Another `draw` gives other samples.
void job_ask(Job *job, JobStep *next, ModelRole role, Request *request, const char *draw);

// The same for the judge's odds of yes and of no, which are then the sample's `weights`.
void job_ask_yes_or_no(Job *job, JobStep *next, Request *request);

// These start a job at `first` for each thought of the input, or for the thoughts of each scope.
// The first finishes with their outputs, and the second goes on to `next` with them.
void job_for_each_thought(Job *job, JobStep *first);
void job_for_each_scope(Job *job, JobStep *first, JobStep *next);

void job_finish(Job *job, GPtrArray *output); // it takes a reference of its own
void job_pass_on(Job *job);                   // a step that finishes with the input

// The least scope that covers the job's input; NULL if that is empty.
Scope *job_scope(const Job *job);

// What {{part}} stands for.
char *job_show_part(const Job *job, Scope *scope);

// The job's latest call, with its reply.
Ask *job_last_call(const Job *job);
// Adds a thought for each sample of that call, made from all of the job's input, and returns the
// usable ones. It notes if the prompt did not fit.
GPtrArray *job_read_samples(Job *job, ThoughtKind kind);

// Adds a thought with an answer that code has made from `parent`, for the same scope.
Thought *job_add_answer(Job *job, Thought *parent, const char *answer);

// The thought has been read, so its part is not missing even if it leads to no answer. With a
// `reason`, it is also marked as pruned.
void mark_consumed(Job *job, Thought *thought, const char *reason);

GPtrArray *array_of_one(void *element);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(GraphRun, graph_run_free)
