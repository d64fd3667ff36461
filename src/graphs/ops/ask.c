// `ask`: generates from a thought, refines it, or aggregates several. Where an exact check can
// tell, it draws one sample first, and the rest only if that one fails.
#include "graphs/scheduler.h"
#include "search/answers.h"
#include "search/select_best.h"

#include <string.h>

typedef struct {
    guint samples, samples_for_whole; // for a part of the input, and for all of it
    bool over_all, carries, reads_text, reorders, is_greedy;
} AskSettings;

typedef struct {
    guint samples_asked;
    GPtrArray *results; // Thought: any that it carries, and then the usable samples
} AskState;

static bool parse(Op *op, const Task *task, GError **error) {
    AskSettings *ask = op->settings;
    const Yaml *map = op->source;
    ask->samples = 1;
    if (!op_read_prompt(map, "ask", task, op, error) ||
        !op_read_count(map, "n", 1, MOST_SAMPLES, &ask->samples, error))
        return false;
    ask->samples_for_whole = ask->samples;
    bool is_valid =
        op_read_count(map, "n_whole", 1, MOST_SAMPLES, &ask->samples_for_whole, error) &&
        op_read_flag(map, "over", WORDS("each", "all"), &ask->over_all, error) &&
        op_read_flag(map, "read", WORDS("answer", "text"), &ask->reads_text, error) &&
        op_read_flag(map, "reorder", NULL, &ask->reorders, error) &&
        op_read_flag(map, "greedy", NULL, &ask->is_greedy, error) &&
        op_read_flag(map, "carry", NULL, &ask->carries, error);
    op->traits = OP_GENERATES | (ask->reads_text ? OP_WRITES_NOTES : 0);
    return is_valid;
}

static void clear_state(void *state) {
    g_clear_pointer(&((AskState *)state)->results, g_ptr_array_unref);
}

static const AskSettings *settings_of(const Job *job) {
    return job->op->settings;
}

static guint samples_for(const AskSettings *ask, const Scope *scope) {
    return scope_name(scope) ? ask->samples : ask->samples_for_whole;
}

static bool tries_one_first(const Spec *spec, const AskSettings *ask, const Problem *problem,
                            bool is_merge) {
    const Task *task = problem->task;
    bool checks_merge = is_merge && task->rules->judges_merges && task_has_exact_check(task);
    return spec_is_on(spec, &early_key) && !ask->reads_text && spec_scorer(spec) == BY_CHECK &&
           (checks_merge || problem->has_exact_check);
}

static const char *answer_or_text(const Thought *thought) {
    return thought->answer ? thought->answer : thought->text;
}

// One a line, or with a rule between them if they have lines of their own.
static char *list_thoughts(const GPtrArray *thoughts, bool in_full) {
    g_autofree const char **texts = g_new0(const char *, thoughts->len + 1);
    bool have_lines = false;
    for (guint i = 0, count = 0; i < thoughts->len; i++) {
        const Thought *thought = thoughts->pdata[i];
        if (thought->kind < KIND_STEP)
            continue;
        texts[count] = in_full ? thought->text : answer_or_text(thought);
        have_lines |= strchr(texts[count++], '\n') != NULL;
    }
    return g_strjoinv(have_lines ? "\n\n---\n\n" : "\n", (char **)texts);
}

// NULL unless the slice is a list.
static GStrv items_to_reorder(Scope *scope) {
    g_autoptr(json_t) list = json_loads(scope_text_to_cut(scope, NULL), 0, NULL);
    GStrv items = json_array_size(list) ? g_new0(char *, json_array_size(list) + 1) : NULL;
    for (size_t i = 0; items && i < json_array_size(list); i++)
        items[i] = json_to_text(json_array_get(list, i), JSON_ENCODE_ANY | JSON_RESULT_PRECISION);
    return items;
}

static JobStep read_reply;

static void send_request(Job *job, guint samples) {
    Search *search = job->run->search;
    AskState *state = job->state;
    const Thought *first = job->input->pdata[0];
    g_autofree char *thoughts = list_thoughts(job->input, false);
    g_autofree char *steps = list_thoughts(job->input, true);
    g_autofree char *uncut = scopes_uncut(job->run->scopes, job->input);
    g_autofree char *feedback = answer_feedback(search, first);
    g_autofree char *score = draft_score(first);
    Scope *scope = job_scope(job);
    g_autofree char *part =
        prompt_uses(search->task, job->op->prompt, "part") ? job_show_part(job, scope) : NULL;
    Bindings bindings = {.score = score,
                         .part = part,
                         .steps = steps,
                         .state = first->state ? first->state : answer_or_text(first),
                         .thoughts = thoughts,
                         .uncut = uncut,
                         .draft = first->kind < KIND_STEP ? NULL : answer_or_text(first),
                         .feedback = feedback           ? feedback
                                     : first->scored_by ? first->reason
                                                        : NULL};
    g_autofree char *draw = g_strdup_printf("%s %u", job->label, state->samples_asked);
    Request *request =
        search_request(search, scope_problem(scope), job->op->prompt, &bindings, samples);
    if (settings_of(job)->reorders && search->spec.can.generator.reorder_items)
        request->items = items_to_reorder(scope);
    if (settings_of(job)->is_greedy && samples == 1 && !state->samples_asked)
        search_make_greedy(search, request);
    state->samples_asked += samples;
    job_ask(job, read_reply, op_role(job->op), request, draw);
}

static bool follows_failed_first_sample(const Job *job) {
    for (guint i = 0; i < job->input->len; i++)
        if (g_hash_table_contains(job->run->after_failed_first_sample, job->input->pdata[i]))
            return true;
    return false;
}

static void finish_asking(Job *job) {
    GPtrArray *results = ((AskState *)job->state)->results;
    bool has_failed = job->replies_read > 1 || follows_failed_first_sample(job);
    guint carried = settings_of(job)->carries ? job->input->len : 0;
    for (guint i = carried; has_failed && i < results->len; i++)
        g_hash_table_add(job->run->after_failed_first_sample, results->pdata[i]);
    job_finish(job, results);
}

static void ask_rest_unless_passed(Job *job) {
    Search *search = job->run->search;
    const AskState *state = job->state;
    Thought *tried = state->results->len ? state->results->pdata[state->results->len - 1] : NULL;
    guint left = samples_for(settings_of(job), job_scope(job)) - state->samples_asked;
    bool is_new = tried && tried->made_by == search_exchange(search, job_last_call(job));
    if (left && is_new)
        answer_finish_check(search, tried);
    if (left && !search->stop && !job->overflowed && !(is_new && passes_exact_check(search, tried)))
        send_request(job, left);
    else
        finish_asking(job);
}

static void read_reply(Job *job) {
    Search *search = job->run->search;
    AskState *state = job->state;
    Scope *scope = job_scope(job);
    g_autoptr(GPtrArray) usable =
        job_read_samples(job, settings_of(job)->reads_text ? KIND_STEP : KIND_ANSWER);
    g_ptr_array_extend(state->results, usable, NULL, NULL);
    bool is_trial = usable->len && state->samples_asked < samples_for(settings_of(job), scope);
    Future *check =
        is_trial ? answer_start_check(search, scope_problem(scope), usable->pdata[0])->running
                 : NULL;
    if (check)
        job_after_future(job, ask_rest_unless_passed, check);
    else
        ask_rest_unless_passed(job);
}

// A judge's full marks end only refining: a later prompt may have quite another job.
static bool cannot_improve(const Job *job, const Scope *scope) {
    const Search *search = job->run->search;
    for (guint i = 0; i < job->input->len && spec_is_on(&search->spec, &early_key); i++) {
        const Thought *thought = job->input->pdata[i];
        if (scope_of(job->run->scopes, thought) == scope &&
            (passes_exact_check(search, thought) ||
             (settings_of(job)->carries && has_full_marks(search, thought))))
            return true;
    }
    return false;
}

static void ask_once(Job *job) {
    Scope *scope = job_scope(job);
    if (cannot_improve(job, scope)) {
        job_pass_on(job);
        return;
    }
    AskState *state = job->state;
    state->results =
        settings_of(job)->carries ? g_ptr_array_copy(job->input, NULL, NULL) : g_ptr_array_new();
    bool is_merge = scope != scope_of(job->run->scopes, job->input->pdata[0]);
    // A lone sample that fails makes the chain a call longer, so no path risks that twice.
    bool tries_one =
        !follows_failed_first_sample(job) &&
        tries_one_first(&job->run->search->spec, settings_of(job), scope_problem(scope), is_merge);
    send_request(job, tries_one ? 1 : samples_for(settings_of(job), scope));
}

static void start(Job *job) {
    if (settings_of(job)->over_all && job->input->len)
        job_after_job(job, job_pass_on, job_on(job, ask_once, job->input));
    else
        job_for_each_thought(job, ask_once);
}

static void estimate(FlowWalk *walk, const Op *op, const GArray *input, GArray *output) {
    const AskSettings *ask = op->settings;
    if (ask->carries)
        flow_append(output, input);
    for (guint i = 0; i < (ask->over_all ? MIN(input->len, 1) : input->len); i++) {
        ScopeCount asked = ask->over_all ? (ScopeCount){flow_scope(input), 1} : flow_at(input, i);
        guint samples = samples_for(ask, asked.scope);
        bool asks_twice =
            samples > 1 && tries_one_first(walk->spec, ask, walk->estimate->problem, ask->over_all);
        double calls = asks_twice ? 2 : 1;
        estimate_count(walk->estimate, asked.count * calls, samples / calls);
        flow_add(output, asked.scope, asked.count * samples);
    }
}

static void describe(GString *line, const Op *op, const Spec *spec) {
    const AskSettings *ask = op->settings;
    g_string_append_printf(line, "ask %s over %s, n=%u", spec->task->prompts.names[op->prompt],
                           ask->over_all ? "all" : "each", ask->samples);
    if (ask->samples_for_whole != ask->samples)
        g_string_append_printf(line, " (%u for the whole input)", ask->samples_for_whole);
    if (ask->reorders && spec->can.generator.reorder_items)
        g_string_append(line, ", held to the items that it is given");
    g_string_append(line, ask->carries ? ", and carry the input on" : "");
}

const Operation ask_operation = {
    "ask",
    parse,
    start,
    estimate,
    describe,
    .keys = WORDS("n", "n_whole", "over", "carry", "read", "reorder", "greedy"),
    .settings_size = sizeof(AskSettings),
    .state_size = sizeof(AskState),
    .clear_state = clear_state};
