// `retrieve`: runs the body on the passages that best match the question, and on further rounds of
// them until there is an answer or a limit is reached. The passages of a round are one part, so the
// model can weigh them against each other. Answers that disagree get one more round to outvote each
// other. With no question, or under top=all, the body runs on the whole input.
#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "graphs/retrieval/retrieval.h"
#include "graphs/scheduler.h"
#include "read/findings/question.h"
#include "read/findings/words.h"

#include <string.h>

enum {
    TOP_ALL = LIMIT_PARTS + 1,
    DEFAULT_LIMIT = 10000,
    WHOLE_TOKENS_A_PASSAGE = 750, // a text that is no longer than this for each is read whole
    SHOWN_CHARACTERS = 200,
};

typedef struct {
    guint top;        // passages in the first round
    guint limit;      // in tokens, on all rounds together
    bool has_warning; // the operation's prompt tells the reader of names that the text lacks
} RetrieveSettings;

typedef struct {
    Retrieval *retrieval;
    GPtrArray *whole;   // Thought: what it searches
    GPtrArray *rounds;  // Thought: a part for each so far; the run owns it
    GPtrArray *found;   // Thought: the output of those rounds
    bool has_disagreed; // an earlier round ended with answers that differ
    char *unmentioned;  // see retrieval_unmentioned
} RetrieveState;

static int read_top(const Task *task, const char *word, GError **error) {
    guint64 count = 0;
    if (g_ascii_strcasecmp(word, "all") == 0)
        return TOP_ALL;
    if (g_ascii_string_to_unsigned(word, 10, 1, LIMIT_PARTS, &count, NULL))
        return (int)count;
    g_autofree char *shown = text_excerpt(word, 40);
    fail(error, ERROR_USAGE, "top must be all, or a whole number from 1 to %d, not '%s'",
         LIMIT_PARTS, shown);
    return -1;
}

static const char *spell_top(const Task *task, guint top) {
    g_autofree char *digits = text_from_number(top);
    return top == TOP_ALL ? "all" : g_intern_string(digits);
}

const Param top_key = {"top", .find_word = read_top, .word_at = spell_top};

static bool parse(Op *op, const Task *task, GError **error) {
    RetrieveSettings *retrieve = op->settings;
    retrieve->limit = DEFAULT_LIMIT;
    retrieve->has_warning = yaml_get(op->source, "unmentioned") != NULL;
    op->traits = OP_RETRIEVES | OP_NEEDS_LAYOUT | OP_READS_FINDINGS;
    if (op->parent)
        return yaml_fail(op->source, error, "retrieve cannot stand under another operation's do");
    return op_read_count(op->source, "retrieve", 1, LIMIT_PARTS, &retrieve->top, error) &&
           op_read_count(op->source, "limit", 1, LIMIT_INPUT_BYTES, &retrieve->limit, error) &&
           (!retrieve->has_warning || op_read_prompt(op->source, "unmentioned", task, op, error));
}

static bool check(const Op *op, const Task *task, GError **error) {
    if (g_array_index(op->from, int, 0) != FROM_INPUT || op->from->len > 1)
        return yaml_fail(op->source, error, "retrieve reads from the input, so it must come first");
    if (task_has_steps(task))
        return yaml_fail(op->source, error,
                         "graph %s splits the input, but the rules of task %s need all of it",
                         op->graph->name, task->name);
    return !ops_find(op->graph->ops, OP_ITEMISES | OP_ADDS_UP) ||
           yaml_fail(op->source, error,
                     "retrieve leaves most of the text unread, so graph %s cannot list or add up",
                     op->graph->name);
}

static void clear_state(void *payload) {
    RetrieveState *state = payload;
    g_clear_pointer(&state->retrieval, retrieval_free);
    g_clear_pointer(&state->whole, g_ptr_array_unref);
    g_clear_pointer(&state->found, g_ptr_array_unref);
    g_free(state->unmentioned);
}

static guint top_of(const Op *op, const Spec *spec) {
    guint given = spec_count(spec, &top_key);
    return given ? given : ((const RetrieveSettings *)op->settings)->top;
}

static guint limit_of(const Op *op) {
    return ((const RetrieveSettings *)op->settings)->limit;
}

// What to search for: the other fields, or else a description that is itself a question. NULL where
// the whole input is to be read.
static char *question_of(const Op *op, const Spec *spec, Scope *scope) {
    guint top = top_of(op, spec);
    if (top == TOP_ALL || slice_tokens(scope_slice(scope, NULL)) <= top * WHOLE_TOKENS_A_PASSAGE)
        return NULL;
    g_autofree char *others = scope_other_fields(scope);
    if (!text_is_blank(others))
        return g_steal_pointer(&others);
    return question_is_lookup(spec->task->description) ? g_strdup(spec->task->description) : NULL;
}

typedef enum { FOUND_NOTHING, FOUND_ONE_ANSWER, FOUND_DISAGREEMENT } Found;

static Found what_is_found(const Job *job) {
    const GPtrArray *thoughts = ((RetrieveState *)job->state)->found;
    Findings *findings = job->run->findings;
    const Finding *first = NULL;
    for (guint i = 0; i < thoughts->len; i++) {
        const GArray *list = findings_of(findings, thoughts->pdata[i]);
        for (guint j = 0; list && j < list->len; j++) {
            const Finding *finding = &g_array_index(list, Finding, j);
            if (!finding->sources->len)
                continue;
            if (first && !findings_agree(findings, first, finding))
                return FOUND_DISAGREEMENT;
            first = first ? first : finding;
        }
    }
    return first ? FOUND_ONE_ANSWER : FOUND_NOTHING;
}

static char *describe_search(const Job *job) {
    const RetrieveState *state = job->state;
    Scope *whole = scopes_whole(job->run->scopes);
    g_autofree char *question = question_of(job->op, &job->run->search->spec, whole);
    g_auto(GStrv) words = words_with_content(question);
    g_autofree char *listed = g_strjoinv(", ", words);
    g_autofree char *shown = text_excerpt(listed, SHOWN_CHARACTERS);
    guint files = scope_slice(whole, NULL).texts->len;
    GString *note = g_string_new("searched ");
    if (files > 1)
        g_string_append_printf(note, "%u files", files);
    else
        g_string_append(note, "the text");
    g_string_append_printf(note, " for: %s",
                           *shown ? shown : "(the question has only common words)");
    if (state->unmentioned)
        g_string_append_printf(note, "; there is no mention of %s", state->unmentioned);
    return g_string_free(note, FALSE);
}

static void finish(Job *job) {
    RetrieveState *state = job->state;
    job->run->retrieved_share = retrieval_share(state->retrieval);
    g_free(job->run->search_note);
    job->run->search_note = describe_search(job);
    job_finish(job, state->found);
}

static void run_body(Job *job) {
    job_after_body(job, job_pass_on);
}

static JobStep end_round;

static void start_round(Job *job, Scope *passages) {
    RetrieveState *state = job->state;
    Thought *part = scope_name(passages)
                        ? scope_add_part(passages, NULL, job->run->search, state->whole, NULL)
                        : state->whole->pdata[0];
    g_autoptr(GPtrArray) input = array_of_one(part);
    g_ptr_array_add(state->rounds, part);
    job_after_job(job, end_round, job_on(job, run_body, input));
}

// More passages are of no use where the calls fail, or where the text is about something else.
static bool may_widen(const Job *job) {
    const RetrieveState *state = job->state;
    const Search *search = job->run->search;
    const Job *round = job->sources->pdata[0];
    bool has_failed = search->failure && !round->output->len && !round->has_consumed;
    return !search->stop && !has_failed && !state->unmentioned &&
           retrieval_tokens(state->retrieval) < limit_of(job->op);
}

static void end_round(Job *job) {
    RetrieveState *state = job->state;
    g_ptr_array_extend(state->found, job->input, NULL, NULL);
    Found found = what_is_found(job);
    bool is_open = found == FOUND_NOTHING || (found == FOUND_DISAGREEMENT && !state->has_disagreed);
    state->has_disagreed = found == FOUND_DISAGREEMENT;
    Scope *next = NULL;
    if (is_open && may_widen(job)) {
        guint tokens = MIN(top_of(job->op, &job->run->search->spec) * PASSAGE_TOKENS,
                           limit_of(job->op) - retrieval_tokens(state->retrieval));
        next = retrieval_next(state->retrieval, tokens,
                              found == FOUND_NOTHING && state->rounds->len == 1);
    }
    if (next)
        start_round(job, next);
    else
        finish(job);
}

// Shown the passages of one contract, a small model answers a question about another. It cannot
// know what the rest of the text lacks, so it is told.
static void warn_of_unmentioned(Job *job) {
    RetrieveState *state = job->state;
    if (!((const RetrieveSettings *)job->op->settings)->has_warning ||
        !(state->unmentioned = retrieval_unmentioned(state->retrieval)))
        return;
    g_autoptr(Request) phrase = prompt_request(job->run->search->problem, job->op->prompt,
                                               &(Bindings){.state = state->unmentioned});
    g_free(job->run->remark);
    job->run->remark = g_strdup(request_message(phrase, phrase->messages->len - 1)->text);
}

static void start(Job *job) {
    Search *search = job->run->search;
    RetrieveState *state = job->state;
    g_autofree char *question = question_of(job->op, &search->spec, job_scope(job));
    if (!question) {
        run_body(job);
        return;
    }
    g_autoptr(GError) error = NULL;
    state->whole = g_ptr_array_ref(job->input);
    state->found = g_ptr_array_new();
    state->retrieval =
        retrieval_new(job_scope(job), question, scheduler_store_path(search->calls), &error);
    search_note_error(search, error);
    if (!state->retrieval) {
        job_finish(job, state->found);
        return;
    }
    state->rounds = g_ptr_array_new();
    g_ptr_array_add(job->run->cuts, state->rounds);
    warn_of_unmentioned(job);
    start_round(job, retrieval_first(state->retrieval, top_of(job->op, &search->spec)));
}

// The start of the text stands for the passages, as nothing is indexed for an estimate. At most the
// last two rounds have findings.
static void estimate(FlowWalk *walk, const Op *op, const GArray *input, GArray *output) {
    enum { MOST_BYTES_A_TOKEN = 4 };
    Scope *whole = flow_scope(input);
    g_autofree char *question = question_of(op, walk->spec, whole);
    if (!question) {
        walk_body(walk, op, input, output);
        return;
    }
    guint size = top_of(op, walk->spec) * PASSAGE_TOKENS;
    Slice slice = scope_slice(whole, NULL);
    Range start = slice.range;
    start.to = MIN(start.to, start.from + (gsize)MAX(limit_of(op), size) * MOST_BYTES_A_TOKEN);
    while (((guchar)slice.text[start.to] & 0xc0) == 0x80)
        start.to++;
    g_autoptr(GArray) rounds =
        scope_cut_by_tokens(scope_with_range(whole, NULL, start), NULL, (TokenSplit){size, size});
    walk->estimate->cuts_by_tokens = true;
    walk->estimate->reading.tokens = MIN(slice_tokens(slice), MAX(limit_of(op), size));
    for (guint i = 0; i < rounds->len && !walk_is_over(walk); i++) {
        g_autoptr(GArray) flow = flow_new();
        flow_add(flow, scope_with_range(whole, NULL, g_array_index(rounds, Range, i)), 1);
        g_autoptr(GArray) unused = flow_new();
        walk_body(walk, op, flow, i + 2 < rounds->len ? unused : output);
    }
    walk->estimate->parts = MAX(walk->estimate->parts, rounds->len);
}

static void describe(GString *line, const Op *op, const Spec *spec) {
    guint top = top_of(op, spec);
    if (top == TOP_ALL)
        g_string_append(line, "take all of the text:");
    else
        g_string_append_printf(line,
                               "retrieve the best %u passage%s, and while there is no answer more, "
                               "up to about %u tokens; for each round:",
                               top, text_plural(top), limit_of(op));
}

const Operation retrieve_operation = {"retrieve",
                                      parse,
                                      start,
                                      estimate,
                                      describe,
                                      .keys = WORDS("limit", "unmentioned"),
                                      .body = BODY_REQUIRED,
                                      .settings_size = sizeof(RetrieveSettings),
                                      .state_size = sizeof(RetrieveState),
                                      .clear_state = clear_state,
                                      .check = check};
