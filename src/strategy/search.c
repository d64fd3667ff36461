#include "strategy/search.h"

#include "base/error.h"
#include "base/text.h"
#include "task/prose.h"

#include <math.h>

static void finding_clear(Finding *finding) {
    check_free(finding->check);
}

Search *search_new(Run *run, const Problem *problem, const Spec *spec, const Sampling *sampling) {
    Search *search = g_new0(Search, 1);
    search->run = run;
    search->problem = problem;
    search->task = problem->task;
    search->spec = *spec;
    search->sampling = *sampling;
    search->graph = graph_new(problem->text);
    graph_root(search->graph)->state = g_strdup(problem->start);
    search->findings = g_array_new(FALSE, FALSE, sizeof(Finding));
    g_array_set_clear_func(search->findings, (GDestroyNotify)finding_clear);
    return search;
}

void search_free(Search *search) {
    if (!search)
        return;
    g_array_unref(search->findings);
    graph_free(search->graph);
    g_clear_error(&search->stop);
    g_clear_error(&search->failure);
    g_free(search);
}

bool search_is_over(const Search *search) {
    return search->solved || search->stop;
}

Request *search_request(const Search *search, PromptId prompt, const Bindings *bindings,
                        guint samples) {
    Request *request = prompt_request(search->problem, prompt, bindings);
    request->samples = samples;
    if (search->sampling.max_tokens)
        request->max_tokens = search->sampling.max_tokens;
    if (!isnan(search->sampling.temperature))
        request->temperature = search->sampling.temperature;
    return request;
}

Ask *search_ask(Search *search, PromptId prompt, Request *request, const char *draw) {
    Ask *ask = g_new0(Ask, 1);
    bool judges = prompt == PROMPT_VALUE || prompt == PROMPT_VOTE;
    ask->prompt = prompt;
    ask->future = run_ask(search->run, judges ? AS_JUDGE : AS_GENERATOR, request, draw);
    return ask;
}

void ask_free(Ask *ask) {
    if (!ask)
        return;
    g_clear_error(&ask->error);
    g_free(ask);
}

static bool fails_only_its_thought(const GError *error) {
    return error_is(error, ERROR_CALL) || error_is(error, ERROR_OVERFLOW);
}

static void note_error(Search *search, const GError *error) {
    if (fails_only_its_thought(error)) {
        g_clear_error(&search->failure);
        search->failure = g_error_copy(error);
    } else if (error && !search->stop) {
        search->stop = g_error_copy(error);
    }
}

const Reply *search_wait(Search *search, Ask *ask) {
    if (!ask->reply) {
        ask->reply = run_wait_for_reply(search->run, ask->future, &ask->error);
        note_error(search, ask->error);
    }
    return ask->reply;
}

const Exchange *search_exchange(Search *search, Ask *ask) {
    if (ask->exchange)
        return ask->exchange;
    const Reply *reply = ask->reply;
    ask->exchange = graph_add_exchange(search->graph, prompt_names[ask->prompt],
                                       request_prompt(future_request(ask->future)));
    ask->exchange->prompt_tokens = reply->usage.prompt_tokens;
    ask->exchange->completion_tokens = reply->usage.completion_tokens;
    ask->exchange->replies = g_new0(char *, reply->count + 1);
    for (guint i = 0; i < reply->count; i++)
        ask->exchange->replies[i] = g_strdup(reply->samples[i].text ? reply->samples[i].text : "");
    return ask->exchange;
}

Thought *search_unusable(const Ask *ask, guint index, ThoughtKind kind, Thought *parent) {
    const Sample *sample = &ask->reply->samples[index];
    if (sample->finish == FINISH_STOP ||
        (sample->finish == FINISH_MISSING && !fails_only_its_thought(ask->error)))
        return NULL;
    g_autofree char *spoken = g_strstrip(prose_without_thinking(sample->text));
    Thought *thought = thought_new(kind, spoken, parent);
    if (sample->finish == FINISH_MISSING) {
        thought_mark(thought, THOUGHT_FAILED, ask->error->message);
    } else if (sample->finish == FINISH_REFUSED) {
        thought_mark(thought, THOUGHT_REFUSED, "the model or its service declined to reply");
    } else {
        g_autofree char *reason =
            g_strdup_printf("%s the limit of %u tokens; raise --max-tokens",
                            *spoken ? "the reply was cut off at" : "reasoning used up",
                            future_request(ask->future)->max_tokens);
        thought_mark(thought, THOUGHT_TRUNCATED, reason);
    }
    return thought;
}

Thought *search_read_answer(const Search *search, const char *text, Thought *parent) {
    g_autofree char *spoken = g_strstrip(prose_without_thinking(text));
    Thought *thought = thought_new(KIND_ANSWER, spoken, parent);
    thought->answer = answer_read(&search->task->reader, text);
    if (!thought->answer)
        thought_mark(thought, THOUGHT_UNREADABLE,
                     *spoken ? "the reply holds no answer of the expected form"
                             : "the reply is empty");
    return thought;
}

Thought *search_add(Search *search, Thought *thought, Ask *ask, guint sample) {
    thought->made_by = search_exchange(search, ask);
    thought->sample = sample;
    search->visited += thought->status == THOUGHT_KEPT;
    return graph_add(search->graph, thought);
}

GPtrArray *search_sample_answers(Search *search, PromptId prompt, guint samples) {
    Thought *root = graph_root(search->graph);
    Bindings bindings = {.state = root->state ? root->state : root->text};
    g_autoptr(Ask) ask =
        search_ask(search, prompt, search_request(search, prompt, &bindings, samples), "");
    const Reply *reply = search_wait(search, ask);
    GPtrArray *answers = g_ptr_array_new();
    for (guint i = 0; i < reply->count; i++) {
        Thought *thought = search_unusable(ask, i, KIND_ANSWER, root);
        if (!thought && reply->samples[i].finish == FINISH_STOP)
            thought = search_read_answer(search, reply->samples[i].text, root);
        if (thought && search_add(search, thought, ask, i)->answer)
            g_ptr_array_add(answers, thought);
    }
    return answers;
}

void search_put_forward(Search *search, Thought *answer, Check *check) {
    if (!check)
        check = check_start(search->run, search->problem, answer->answer);
    g_autoptr(GError) error = NULL;
    check_wait(check, search->run, search->task, &error);
    note_error(search, error);
    thought_mark(answer, check->outcome == CHECK_FAILED ? THOUGHT_INVALID : THOUGHT_KEPT,
                 check->feedback);
    answer->score_is_exact = !isnan(check->score);
    if (answer->score_is_exact)
        answer->score = check->score;
    g_array_append_val(search->findings, ((Finding){answer, check}));
    search->solved |= check->outcome == CHECK_PASSED && task_has_exact_check(search->task);
}

int thought_compare_scores(const Thought *a, const Thought *b) {
    double first = isnan(a->score) ? G_MINDOUBLE : a->score;
    double second = isnan(b->score) ? G_MINDOUBLE : b->score;
    return (first < second) - (first > second);
}

static bool is_better(const Finding *a, const Finding *b) {
    if (a->check->outcome != b->check->outcome)
        return a->check->outcome > b->check->outcome;
    // Vote shares from an earlier level do not compare with those of the last.
    bool a_lost = a->thought->status == THOUGHT_PRUNED && !a->thought->score_is_exact;
    bool b_lost = b->thought->status == THOUGHT_PRUNED && !b->thought->score_is_exact;
    return a_lost != b_lost ? b_lost : thought_compare_scores(a->thought, b->thought) < 0;
}

const Finding *search_best(const Search *search) {
    const Finding *best = NULL;
    for (guint i = 0; i < search->findings->len; i++) {
        const Finding *finding = &g_array_index(search->findings, Finding, i);
        if (!best || is_better(finding, best))
            best = finding;
    }
    return best;
}
