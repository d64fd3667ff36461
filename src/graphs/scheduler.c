// Replies arrive in any order, but a run must not depend on that. So each job logs the thoughts and
// the jobs that it makes. A job's label is its path through those logs, and at the end the thoughts
// are numbered in the order of the logs.
#include "graphs/scheduler.h"

#include "base/error.h"

typedef struct { // one of the two is NULL
    Thought *thought;
    Job *job;
} LogEntry;

typedef struct {
    Future *future;
    Job *job;
} FutureWait;

GPtrArray *array_of_one(void *element) {
    GPtrArray *array = g_ptr_array_new();
    g_ptr_array_add(array, element);
    return array;
}

static void replace(GPtrArray **slot, GPtrArray *array) {
    if (*slot)
        g_ptr_array_unref(*slot);
    *slot = array;
}

static void job_free(Job *job) {
    GPtrArray **arrays[] = {&job->sources, &job->input,    &job->output,    &job->body_input,
                            &job->calls,   &job->branches, &job->dependents};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        replace(arrays[i], NULL);
    if (job->state && job->op->type->clear_state)
        job->op->type->clear_state(job->state);
    g_free(job->state);
    g_array_unref(job->log);
    g_free(job->label);
    g_free(job);
}

// Gives the running job the thoughts that have joined the graph since the last call.
static void log_new_thoughts(Job *job) {
    const GPtrArray *thoughts = job->run->search->graph->thoughts;
    for (guint *id = &job->run->logged_thoughts; *id < thoughts->len; ++*id)
        g_array_append_val(job->log, (LogEntry){thoughts->pdata[*id]});
}

// `op` is NULL for a job that takes no step, and `parent` for the one that all others are under.
static Job *add_job(GraphRun *run, Job *parent, const Op *op) {
    Job *job = g_new(Job, 1);
    *job = (Job){run, parent, op, op ? g_malloc0(op->type->state_size) : NULL,
                 .log = g_array_new(FALSE, FALSE, sizeof(LogEntry))};
    g_ptr_array_add(run->jobs, job);
    if (!parent) {
        job->label = g_strdup("");
        return job;
    }
    log_new_thoughts(parent);
    job->label = g_strdup_printf("%s.%u", parent->label, parent->log->len);
    g_array_append_val(parent->log, ((LogEntry){NULL, job}));
    return job;
}

Job *job_new(Job *parent) {
    return add_job(parent->run, parent, parent->op);
}

Job *job_giving(Job *parent, GPtrArray *thoughts) {
    Job *job = add_job(parent->run, parent, NULL);
    job_finish(job, thoughts);
    return job;
}

Job *job_on(Job *parent, JobStep *first, GPtrArray *thoughts) {
    Job *job = job_new(parent);
    job->input = g_ptr_array_ref(thoughts);
    job->step = first;
    g_queue_push_tail(&job->run->ready, job);
    return job;
}

static void release(Job *job) {
    if (--job->pending == 0)
        g_queue_push_tail(&job->run->ready, job);
}

void job_after_jobs(Job *job, JobStep *next, GPtrArray *sources) {
    replace(&job->sources, g_ptr_array_ref(sources));
    replace(&job->input, NULL);
    job->step = next;
    job->pending++;
    for (guint i = 0; i < sources->len; i++) {
        Job *source = sources->pdata[i];
        if (source->output)
            continue;
        if (!source->dependents)
            source->dependents = g_ptr_array_new();
        g_ptr_array_add(source->dependents, job);
        job->pending++;
    }
    release(job);
}

void job_after_job(Job *job, JobStep *next, Job *source) {
    g_autoptr(GPtrArray) sources = array_of_one(source);
    job_after_jobs(job, next, sources);
}

void job_after_future(Job *job, JobStep *next, Future *future) {
    GraphRun *run = job->run;
    job->step = next;
    job->pending++;
    if (run->keeps_order || scheduler_is_ready(run->search->calls, future)) {
        g_queue_push_tail(&run->ordered_waits,
                          g_memdup2(&(FutureWait){future, job}, sizeof(FutureWait)));
        return;
    }
    GPtrArray *jobs = g_hash_table_lookup(run->waiting, future);
    if (!jobs)
        g_hash_table_insert(run->waiting, future, jobs = g_ptr_array_new());
    g_ptr_array_add(jobs, job);
}

void job_ask(Job *job, JobStep *next, ModelRole role, Request *request, const char *draw) {
    Ask *call = search_ask(job->run->search, role, job->op->prompt, request, draw);
    if (!job->calls)
        job->calls = g_ptr_array_new_with_free_func((GDestroyNotify)ask_free);
    g_ptr_array_add(job->calls, call);
    job_after_future(job, next, call->future);
}

void job_ask_yes_or_no(Job *job, JobStep *next, Request *request) {
    request->want = WANT_WEIGHTS;
    request->choices = g_strdupv((char **)WORDS("yes", "no"));
    request->max_tokens = 1;
    request->temperature = 1; // the model's own probabilities
    job_ask(job, next, ROLE_JUDGE, request, "");
}

void job_for_each_thought(Job *job, JobStep *first) {
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (guint i = 0; i < job->input->len; i++) {
        g_autoptr(GPtrArray) one = array_of_one(job->input->pdata[i]);
        g_ptr_array_add(jobs, job_on(job, first, one));
    }
    job_after_jobs(job, job_pass_on, jobs);
}

void job_for_each_scope(Job *job, JobStep *first, JobStep *next) {
    g_autoptr(GPtrArray) groups = thoughts_by_scope(job->input);
    g_autoptr(GPtrArray) jobs = g_ptr_array_new();
    for (guint i = 0; i < groups->len; i++)
        g_ptr_array_add(jobs, job_on(job, first, groups->pdata[i]));
    job_after_jobs(job, next, jobs);
}

void job_finish(Job *job, GPtrArray *output) {
    job->output = g_ptr_array_ref(output);
    for (guint i = 0; job->dependents && i < job->dependents->len; i++)
        release(job->dependents->pdata[i]);
}

void job_pass_on(Job *job) {
    job_finish(job, job->input);
}

Scope *job_scope(const Job *job) {
    return scope_of_all(job->run->scopes, job->input);
}

char *job_show_part(const Job *job, Scope *scope) {
    g_autofree char *part = scope_long_field_first(scope);
    return g_strjoin("\n", part, job->run->remark, NULL);
}

Thought *job_add_answer(Job *job, Thought *parent, const char *answer) {
    Thought *thought = thought_new(KIND_ANSWER, answer, parent);
    thought->answer = g_strdup(answer);
    thought->scope = g_strdup(parent->scope);
    if (job->run->findings)
        findings_set(job->run->findings, thought, sources_new());
    return search_add(job->run->search, thought, NULL, 0);
}

void mark_consumed(Job *job, Thought *thought, const char *reason) {
    g_hash_table_add(job->run->consumed, thought);
    if (reason && thought->status == THOUGHT_KEPT)
        thought_mark(thought, THOUGHT_PRUNED, thought->reason ? NULL : reason);
    for (Job *above = job; above; above = above->parent)
        above->has_consumed = true;
}

// Findings that outgrow a reply call for a smaller part, just as a prompt that is too long does.
static bool has_too_many_findings(const Job *job, const Reply *reply) {
    for (guint i = 0; i < reply->count; i++)
        if (reply->samples[i].finish != FINISH_LENGTH || !quotes_several(reply->samples[i].text))
            return false;
    return job->run->findings && reply->count;
}

Ask *job_last_call(const Job *job) {
    Ask *call = job->calls->pdata[job->calls->len - 1];
    search_wait(job->run->search, call);
    return call;
}

GPtrArray *job_read_samples(Job *job, ThoughtKind kind) {
    GraphRun *run = job->run;
    Ask *call = job_last_call(job);
    bool overflowed =
        error_is(call->error, ERROR_OVERFLOW) || has_too_many_findings(job, call->reply);
    for (Job *above = job; above; above = above->parent) {
        above->replies_read++;
        above->overflowed |= overflowed;
        above->refusal = overflowed ? call->reply->overflow : above->refusal;
    }
    const GPtrArray *all = run->search->graph->thoughts;
    guint first = all->len;
    GPtrArray *usable = search_read_samples(run->search, call, kind, job->input->pdata[0]);
    Scope *scope = job_scope(job);
    if (run->findings)
        g_ptr_array_set_size(usable, 0);
    for (guint id = first; id < all->len; id++) {
        Thought *thought = all->pdata[id];
        thought->scope = g_strdup(scope_name(scope));
        for (guint i = 1; i < job->input->len; i++)
            thought_add_parent(thought, job->input->pdata[i]);
        // A step among answers is a reply that was asked for again, to fit the schema.
        if (!run->findings || (thought->kind == KIND_STEP && kind != KIND_STEP))
            continue;
        // "none" may be no answer of the task's type, and a quotation may be taken for one.
        findings_read(run->findings, thought, scope);
        if (thought->status == THOUGHT_KEPT)
            g_ptr_array_add(usable, thought);
    }
    return usable;
}

static void gather_branches(Job *job) {
    job_after_jobs(job, job_pass_on, ((Job *)job->sources->pdata[0])->branches);
}

// Returns the job that will have the operation's output. For a split that is a second job, which
// gathers the branches of the first. What follows the split may start on those branches instead.
static Job *start_op(Job *parent, const Op *op, GPtrArray *sources) {
    Job *job = add_job(parent->run, parent, op);
    const Job *source = sources->pdata[0];
    bool follows_split = sources->len == 1 && source->op && (source->op->traits & OP_SPLITS) &&
                         !ops_find(source->op->body, OP_SPLITS);
    if (follows_split && op->type->start_on_branches)
        job_after_jobs(job, op->type->start_on_branches, source->sources);
    else
        job_after_jobs(job, op->type->start, sources);
    if (!(op->traits & OP_SPLITS))
        return job;
    Job *gatherer = add_job(parent->run, parent, op);
    job_after_job(gatherer, gather_branches, job);
    return gatherer;
}

// Starts a list of operations on these thoughts, and returns the job of the last.
static Job *start_ops(Job *parent, const GPtrArray *ops, GPtrArray *thoughts) {
    g_autoptr(GPtrArray) jobs = array_of_one(job_giving(parent, thoughts));
    for (guint i = 0; i < ops->len; i++) {
        const Op *op = ops->pdata[i];
        g_autoptr(GPtrArray) sources = g_ptr_array_new();
        for (guint j = 0; j < op->from->len; j++)
            g_ptr_array_add(sources, jobs->pdata[g_array_index(op->from, int, j) - FROM_INPUT]);
        Job *job = start_op(parent, op, sources);
        job->list_input = thoughts;
        g_ptr_array_add(jobs, job);
    }
    return jobs->pdata[ops->len];
}

void job_after_body(Job *job, JobStep *next) {
    replace(&job->body_input, g_ptr_array_ref(job->input));
    job_after_job(job, next, start_ops(job, job->op->body, job->input));
}

// A thought that two sources both give comes once.
static GPtrArray *gather(const GPtrArray *sources) {
    if (sources->len == 1)
        return g_ptr_array_ref(((Job *)sources->pdata[0])->output);
    GPtrArray *thoughts = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < sources->len; i++) {
        const GPtrArray *output = ((Job *)sources->pdata[i])->output;
        for (guint j = 0; j < output->len; j++)
            if (g_hash_table_add(seen, output->pdata[j]))
                g_ptr_array_add(thoughts, output->pdata[j]);
    }
    return thoughts;
}

// Returns false when nothing is awaited.
static bool wait_for_a_future(GraphRun *run) {
    CallScheduler *calls = run->search->calls;
    g_autofree FutureWait *wait = g_queue_pop_head(&run->ordered_waits);
    if (wait) {
        scheduler_wait_for_either(calls, wait->future, NULL);
        release(wait->job);
        return true;
    }
    if (!g_hash_table_size(run->waiting))
        return false;
    Future *future = scheduler_wait_for_any(calls);
    const GPtrArray *jobs = g_hash_table_lookup(run->waiting, future);
    for (guint i = 0; jobs && i < jobs->len; i++)
        release(jobs->pdata[i]);
    g_hash_table_remove(run->waiting, future);
    return true;
}

static void list_thoughts(const Job *job, GPtrArray *thoughts) {
    for (guint i = 0; i < job->log->len; i++) {
        const LogEntry *entry = &g_array_index(job->log, LogEntry, i);
        if (entry->job)
            list_thoughts(entry->job, thoughts);
        else
            g_ptr_array_add(thoughts, entry->thought);
    }
}

GraphRun *graph_run(Search *search) {
    GraphRun *run = g_new(GraphRun, 1);
    *run = (GraphRun){
        .search = search,
        .scopes = scopes_new(search->problem, &search->spec),
        .findings = graph_has(&search->spec, OP_READS_FINDINGS) ? findings_new(search) : NULL,
        .cuts = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        .overlaps = g_hash_table_new(NULL, NULL),
        .consumed = g_hash_table_new(NULL, NULL),
        .after_failed_first_sample = g_hash_table_new(NULL, NULL),
        .retrieved_share = 1,
        .jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_free),
        .keeps_order = search_may_reach_cap(search),
        .waiting = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref),
        .logged_thoughts = 1};
    g_autoptr(GPtrArray) input = array_of_one(graph_root(search->graph));
    Job *root = add_job(run, NULL, NULL);
    const Job *last = start_ops(root, spec_graph(&search->spec)->ops, input);
    do {
        for (Job *job; (job = g_queue_pop_head(&run->ready));) {
            if (!job->input)
                job->input = gather(job->sources);
            job->step(job);
            log_new_thoughts(job);
        }
    } while (wait_for_a_future(run));
    run->results = last->output;
    g_autoptr(GPtrArray) in_order = array_of_one(graph_root(search->graph));
    list_thoughts(root, in_order);
    graph_reorder(search->graph, in_order);
    return run;
}

void graph_run_free(GraphRun *run) {
    g_ptr_array_unref(run->jobs);
    g_ptr_array_unref(run->cuts);
    g_hash_table_unref(run->waiting);
    g_hash_table_unref(run->after_failed_first_sample);
    g_hash_table_unref(run->overlaps);
    g_hash_table_unref(run->consumed);
    findings_free(run->findings);
    scopes_free(run->scopes);
    g_free(run->merge_error);
    g_free(run->search_note);
    g_free(run->remark);
    g_free(run);
}
