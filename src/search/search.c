#include "search/search.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "read/reply/cleanup.h"
#include "search/cost_estimate.h"

#include <math.h>

Search *search_new(CallScheduler *calls, const Problem *problem, const Spec *spec,
                   const Sampling *sampling) {
    Search *search = g_new0(Search, 1);
    search->calls = calls;
    search->problem = problem;
    search->task = problem->task;
    search->spec = *spec;
    search->sampling = *sampling;
    const LearnedJudge *judge = spec_learned_judge(spec);
    if (judge && judge->subject == JUDGES_ANSWERS && judge->source.depth)
        search->sampling.kept_depths = depth_set_of(judge->source.depth);
    search->graph = graph_new(problem->text);
    graph_root(search->graph)->state = g_strdup(problem->start);
    search->exchanges = g_hash_table_new(NULL, NULL);
    search->answers.checks = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)check_free);
    search->answers.person_scores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    search->answers.best_scores = (Scores){NAN, NAN};
    search->answers.candidates = g_ptr_array_new();
    search->report.field_votes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    search->report.confidence = NAN;
    search->report.details = json_object();
    search->report.notes = json_array();
    search->report.warnings = json_array();
    return search;
}

void search_free(Search *search) {
    if (!search)
        return;
    g_hash_table_unref(search->exchanges);
    g_hash_table_unref(search->answers.checks);
    g_hash_table_unref(search->answers.person_scores);
    g_ptr_array_unref(search->answers.candidates);
    g_hash_table_unref(search->report.field_votes);
    json_decref(search->report.details);
    g_free(search->report.ratings);
    json_decref(search->report.notes);
    json_decref(search->report.warnings);
    g_free(search->report.working);
    graph_free(search->graph);
    g_free(search->label);
    g_free(search->answers.last_crash);
    g_clear_error(&search->stop);
    g_clear_error(&search->failure);
    g_free(search);
}

double report_agreement(const SearchReport *report) {
    return report->voters ? (double)report->votes / report->voters : report->confidence;
}

bool agreement_is_below(double agreement, double bar) {
    return agreement < bar - 1e-9; // 4 of 5 is not below 0.8, however either is rounded
}

bool search_is_solved(const Search *search) {
    const Thought *solution = search->answers.solution;
    return solution && check_status(g_hash_table_lookup(search->answers.checks, solution),
                                    solution->answer, search->problem) == RECKON_SOLVED;
}

bool search_is_over(const Search *search) {
    return search_is_solved(search) || search->stop;
}

bool search_may_reach_cap(const Search *search) {
    g_auto(CostEstimate) estimate = estimate_cost(search->problem, &search->spec);
    return search->label || scheduler_may_reach_cap(search->calls, estimate.most.calls);
}

// FNV-1a. GLib's hash gives many short states, such as "1 B" and "2 !", the same value.
static guint32 hash_of(const char *text) {
    guint32 hash = 2166136261U;
    for (; *text; text++)
        hash = (hash ^ (guchar)*text) * 16777619U;
    return hash;
}

GRand *search_random(const Search *search, const char *label) {
    guint64 seed = scheduler_seed(search->calls);
    guint32 parts[] = {(guint32)seed, (guint32)(seed >> 32), g_str_hash(search->problem->text),
                       hash_of(label)};
    return g_rand_new_with_seed_array(parts, G_N_ELEMENTS(parts));
}

Request *search_request(Search *search, const Problem *problem, PromptId prompt,
                        const Bindings *bindings, guint samples) {
    const TaskKind *kind = search->task->kind;
    Request *request = kind->build_request ? kind->build_request(search, problem, prompt, bindings)
                                           : prompt_request(problem, prompt, bindings);
    request->samples = samples;
    request->depths = prompt == PROMPT_REASON ? search->sampling.kept_depths : 0;
    if (search->sampling.context && !request->chat)
        request_add_context(request, search->sampling.context);
    request->is_conversation = kind->takes_messages || search->sampling.context;
    request->affinity = g_str_hash(problem->text);
    if (search->sampling.max_tokens)
        request->max_tokens = search->sampling.max_tokens;
    else if (!search->task->replies.has_users_limit &&
             !search->task->prompts.all[prompt].max_tokens)
        request->max_tokens = MAX(request->max_tokens, search->sampling.raised_tokens);
    if (!isnan(search->sampling.temperature))
        request->temperature = search->sampling.temperature;
    return request;
}

bool search_may_choose_temperature(const Search *search) {
    return isnan(search->sampling.temperature) && !search->task->replies.has_own_temperature;
}

void search_make_greedy(const Search *search, Request *request) {
    if (!search_may_choose_temperature(search) || request->chat)
        return;
    request->sampled_temperature = request->temperature;
    request->temperature = 0;
}

Ask *search_ask(Search *search, ModelRole role, PromptId prompt, Request *request,
                const char *draw) {
    Ask *ask = g_new0(Ask, 1);
    ask->prompt = prompt;
    if (search->sampling.most_tokens)
        request->max_tokens = MIN(request->max_tokens, search->sampling.most_tokens);
    g_autofree char *labelled = search->label ? g_strjoin("/", search->label, draw, NULL) : NULL;
    ask->future = scheduler_ask(search->calls, role, request, labelled ? labelled : draw);
    return ask;
}

void ask_free(Ask *ask) {
    if (!ask)
        return;
    g_clear_error(&ask->error);
    g_free(ask);
}

void search_note_error(Search *search, const GError *error) {
    if (error_is_one_calls(error)) {
        g_clear_error(&search->failure);
        search->failure = g_error_copy(error);
    } else if (error && !search->stop) {
        search->stop = g_error_copy(error);
    }
}

// A spent budget must not hide broken rules, as what was paid for is still being read.
void search_note_rules_error(Search *search, const GError *error) {
    if (error_is(error, ERROR_CHECK) && error_is_budget(search->stop))
        g_clear_error(&search->stop);
    search_note_error(search, error);
}

GArray *search_steps(Search *search, const Thought *from, char *const *lines) {
    const Rules *rules = search->task->rules;
    GArray *all = g_array_new(FALSE, TRUE, sizeof(Move));
    g_array_set_clear_func(all, (GDestroyNotify)move_clear);
    Move *moves = (Move *)g_array_set_size(all, g_strv_length((char **)lines))->data;
    RulesInput facts = problem_rules_input(search->problem);
    // With no way back, a later step is the only way to mend an earlier one.
    facts.may_overwrite =
        spec_takes(&search->spec, &backtrack_key) && !spec_is_on(&search->spec, &backtrack_key);
    for (guint i = 0; rules->step && i < all->len; i++)
        moves[i] = rules->step(&facts, from->state, lines[i]);
    g_autoptr(GError) error = NULL;
    if (rules->journalled_steps && all->len && !error_is(search->stop, ERROR_CHECK))
        rules->journalled_steps(search->calls, search->problem, from, lines, moves, &error);
    search_note_rules_error(search, error);
    return all;
}

Move search_step(Search *search, const Thought *from, const char *line) {
    g_autoptr(GArray) moves = search_steps(search, from, (char *[]){(char *)line, NULL});
    g_array_set_clear_func(moves, NULL);
    return g_array_index(moves, Move, 0);
}

const Reply *search_wait(Search *search, Ask *ask) {
    if (!ask->reply) {
        ask->reply = scheduler_wait_for_reply(search->calls, ask->future, &ask->error);
        search_note_error(search, ask->error);
    }
    return ask->reply;
}

static GStrv reasoning_of(const Reply *reply) {
    g_auto(GStrv) texts = g_new0(char *, reply->count + 1);
    bool has_any = false;
    for (guint i = 0; i < reply->count; i++) {
        const char *reasoning = reply->samples[i].reasoning;
        texts[i] = g_strdup(reasoning ? reasoning : "");
        has_any |= reasoning != NULL;
    }
    return has_any ? g_steal_pointer(&texts) : NULL;
}

static double *shares_of(const Reply *reply) {
    double *shares = g_new0(double, reply->count);
    double total = 0;
    for (guint i = 0; i < reply->count; i++) {
        shares[i] = (double)sample_bytes(&reply->samples[i]);
        total += shares[i];
    }
    for (guint i = 0; i < reply->count; i++)
        shares[i] /= MAX(total, 1);
    return shares;
}

const Exchange *search_exchange(Search *search, const Ask *ask) {
    Exchange *exchange = g_hash_table_lookup(search->exchanges, ask->future);
    if (exchange)
        return exchange;
    const Reply *reply = ask->reply;
    const Request *request = future_request(ask->future);
    exchange = graph_add_exchange(
        search->graph,
        request->want == WANT_HIDDEN ? "learned judge" : search->task->prompts.names[ask->prompt],
        request_prompt(request));
    exchange->prompt_tokens = reply->usage.prompt_tokens;
    exchange->completion_tokens = reply->usage.completion_tokens;
    exchange->reasoning_tokens = reply->usage.reasoning_tokens;
    exchange->reused_tokens = reply->usage.reused_tokens;
    exchange->cache_write_tokens = reply->usage.cache_write_tokens;
    exchange->requests = reply->usage.calls;
    exchange->shares = shares_of(reply);
    exchange->reasoning = reasoning_of(reply);
    exchange->replies = g_new0(char *, reply->count + 1);
    for (guint i = 0; i < reply->count; i++)
        exchange->replies[i] = g_strdup(reply->samples[i].text ? reply->samples[i].text : "");
    g_hash_table_insert(search->exchanges, ask->future, exchange);
    return exchange;
}

Thought *search_unusable(const Ask *ask, guint index, ThoughtKind kind, Thought *parent) {
    const Sample *sample = &ask->reply->samples[index];
    if (sample->finish == FINISH_STOP ||
        (sample->finish == FINISH_MISSING && !error_is_one_calls(ask->error)))
        return NULL;
    g_autofree char *spoken = g_strstrip(strip_reasoning(sample->text));
    Thought *thought = thought_new(kind, spoken, parent);
    if (sample->finish == FINISH_MISSING) {
        thought_mark(thought, THOUGHT_FAILED, ask->error->message);
    } else if (sample->finish == FINISH_REFUSED) {
        thought_mark(thought, THOUGHT_REFUSED, "the model or its service declined to reply");
    } else {
        g_autofree char *reason = g_strdup_printf(
            *spoken
                ? "the reply was cut off at the limit of %u tokens; raise --max-tokens"
                : "reasoning used up the limit of %u tokens and its allowance; raise --think or --max-tokens, or use --think off",
            future_request(ask->future)->max_tokens);
        thought_mark(thought, THOUGHT_TRUNCATED, reason);
    }
    return thought;
}

void search_find_answer(Search *search, Thought *thought, const char *text) {
    AnswerReader reader = search->problem->reader;
    reader.keeps_fences = search->sampling.keeps_fences;
    if (search->task->kind->read_answer)
        search->task->kind->read_answer(search, thought, text);
    else
        thought->answer = answer_read(&reader, text);
}

Thought *search_read_answer(Search *search, const char *text, Thought *parent) {
    g_autofree char *spoken = g_strstrip(strip_reasoning(text));
    Thought *thought = thought_new(KIND_ANSWER, spoken, parent);
    search_find_answer(search, thought, text);
    if (!thought->answer)
        thought_mark(thought, THOUGHT_UNREADABLE,
                     !*spoken          ? "the reply is empty"
                     : thought->remark ? thought->remark
                                       : "the reply holds no answer of the expected form");
    return thought;
}

Thought *search_add(Search *search, Thought *thought, const Ask *ask, guint sample) {
    thought->made_by = ask ? search_exchange(search, ask) : NULL;
    thought->sample = sample;
    search->counts.visited += thought->status == THOUGHT_KEPT;
    if (search->graph->thoughts->len >= LIMIT_THOUGHTS && !search->stop)
        fail(&search->stop, ERROR_BUDGET, "stopped at the limit of %d thoughts", LIMIT_THOUGHTS);
    return graph_add(search->graph, thought);
}

static Thought *read_step(const char *text, Thought *parent) {
    g_autofree char *bare = strip_markup(text);
    Thought *thought = thought_new(KIND_STEP, bare, parent);
    if (!*bare)
        thought_mark(thought, THOUGHT_UNREADABLE, "the reply is empty");
    return thought;
}

Thought *search_read_sample(Search *search, const Ask *ask, guint index, ThoughtKind kind,
                            Thought *parent) {
    const Sample *sample = &ask->reply->samples[index];
    if (sample->finish != FINISH_STOP)
        return search_unusable(ask, index, kind, parent);
    return kind == KIND_ANSWER ? search_read_answer(search, sample->text, parent)
                               : read_step(sample->text, parent);
}

static GPtrArray *read_as_they_are(Search *search, Ask *ask, ThoughtKind kind, Thought *parent) {
    const Reply *reply = search_wait(search, ask);
    GPtrArray *usable = g_ptr_array_new();
    for (guint i = 0; i < reply->count; i++) {
        Thought *thought = kind == KIND_ANSWER && search->task->kind->read_sample
                               ? search->task->kind->read_sample(search, ask, i, parent)
                               : search_read_sample(search, ask, i, kind, parent);
        if (thought && search_add(search, thought, ask, i)->status == THOUGHT_KEPT)
            g_ptr_array_add(usable, thought);
    }
    return usable;
}

// Asks for the same answer in the schema's form, unless it has that. Else NULL.
static Ask *ask_to_conform(Search *search, Thought *draft) {
    const Schema *schema = search->problem->reader.schema;
    if (thought_tool_calls(draft))
        return NULL;
    if (draft->status != THOUGHT_KEPT && (draft->status != THOUGHT_UNREADABLE || !*draft->text))
        return NULL;
    g_autofree char *misfit =
        draft->answer ? schema_misfit(schema, draft->answer) : g_strdup("it holds no JSON");
    if (!misfit)
        return NULL;
    PromptId prompt = task_prompt(search->task, "conform");
    Request *request = search_request(search, search->problem, prompt,
                                      &(Bindings){.draft = draft->text, .feedback = misfit}, 1);
    request->schema = schema->text;
    return search_ask(search, ROLE_GENERATOR, prompt, request, "");
}

// Holding all of a reply to a schema costs accuracy, so the model reasons freely first.
static GPtrArray *read_in_form(Search *search, Ask *ask, ThoughtKind kind, Thought *parent) {
    guint first = search->graph->thoughts->len;
    GPtrArray *usable = read_as_they_are(search, ask, kind, parent);
    if (kind != KIND_ANSWER || !search->problem->reader.schema)
        return usable;
    g_autoptr(GPtrArray) asks = g_ptr_array_new_with_free_func((GDestroyNotify)ask_free);
    for (guint id = first; id < search->graph->thoughts->len; id++)
        g_ptr_array_add(asks, ask_to_conform(search, search->graph->thoughts->pdata[id]));
    g_ptr_array_set_size(usable, 0);
    for (guint i = 0; i < asks->len; i++) {
        Thought *draft = search->graph->thoughts->pdata[first + i];
        g_autoptr(GPtrArray) conformed =
            asks->pdata[i] ? read_as_they_are(search, asks->pdata[i], kind, draft) : NULL;
        if (conformed && conformed->len) {
            g_clear_pointer(&draft->answer, g_free);
            g_clear_pointer(&draft->reason, g_free);
            draft->kind = KIND_STEP;
            draft->status = THOUGHT_KEPT;
            g_ptr_array_add(usable, conformed->pdata[0]);
        } else if (draft->status == THOUGHT_KEPT) {
            g_ptr_array_add(usable, draft);
        }
    }
    return usable;
}

// Answers that their kind finds ill-formed take no part in any vote.
GPtrArray *search_read_samples(Search *search, Ask *ask, ThoughtKind kind, Thought *parent) {
    GPtrArray *usable = read_in_form(search, ask, kind, parent);
    for (guint i = usable->len; search->task->kind->form_error && kind == KIND_ANSWER && i-- > 0;) {
        g_autofree char *reason = check_form(search->problem, usable->pdata[i]);
        if (reason)
            thought_mark(g_ptr_array_steal_index(usable, i), THOUGHT_INVALID, reason);
    }
    return usable;
}

Ask *search_start(Search *search, const Query *query) {
    Request *request = search_request(search, search->problem, query->prompt, &query->bindings,
                                      MAX(query->samples, 1));
    return search_ask(search, query->role, query->prompt, request, query->draw ? query->draw : "");
}

GPtrArray *search_sample(Search *search, const Query *query, ThoughtKind kind, Thought *parent) {
    g_autoptr(Ask) ask = search_start(search, query);
    return search_read_samples(search, ask, kind, parent);
}

static Bindings at_the_start(const Search *search) {
    const Thought *root = graph_root(search->graph);
    return (Bindings){.state = root->state ? root->state : root->text};
}

Ask *search_start_likeliest(Search *search, PromptId prompt) {
    Bindings bindings = at_the_start(search);
    Request *request = search_request(search, search->problem, prompt, &bindings, 1);
    search_make_greedy(search, request);
    request->is_previewed =
        search->sampling.previews && search->spec.strategy->asks_once && !search->label;
    return search_ask(search, ROLE_GENERATOR, prompt, request, "");
}

GPtrArray *search_sample_answers(Search *search, PromptId prompt, guint samples, const char *draw) {
    Query query = {ROLE_GENERATOR, prompt, at_the_start(search), samples, draw};
    return search_sample(search, &query, KIND_ANSWER, graph_root(search->graph));
}

// A wave reserves far more than it uses, and the next can spend the refund.
GPtrArray *search_sample_wave(Search *search, guint wanted, guint *drawn) {
    Bindings bindings = at_the_start(search);
    g_autoptr(Request) request =
        search->spec.fills_budget
            ? search_request(search, search->problem, PROMPT_REASON, &bindings, 1)
            : NULL;
    guint fit = request ? scheduler_samples_that_fit(search->calls, request, wanted) : wanted;
    g_autofree char *draw = *drawn ? text_from_number(*drawn) : g_strdup("");
    *drawn += MAX(fit, 1);
    return search_sample_answers(search, PROMPT_REASON, MAX(fit, 1), draw);
}
