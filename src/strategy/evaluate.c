#include "strategy/evaluate.h"

#include "base/error.h"
#include "strategy/generate.h"
#include "task/verdict.h"

#include <math.h>

Ask *evaluate_start(Search *search, const Thought *thought) {
    bool by_weights = search->spec.values[KEY_EVALUATE] == EVALUATE_LOGPROB;
    g_autofree char *steps = state_steps(thought);
    Bindings bindings = {.steps = steps, .state = state_text(thought), .label_only = by_weights};
    Request *request = search_request(search, PROMPT_VALUE, &bindings,
                                      by_weights ? 1 : spec_count(&search->spec, KEY_VOTES));
    if (by_weights) {
        request->want = WANT_WEIGHTS;
        request->choices = g_strdupv((char **)verdict_labels);
        request->max_tokens = 1;
        request->temperature = 1; // the model's own probabilities
    }
    return search_ask(search, PROMPT_VALUE, request, "");
}

static char *score_by_weights(const double *weights, Thought *thought) {
    if (weights[0] + weights[1] + weights[2] == 0)
        return NULL;
    thought->score = weights[1] / 2 + weights[2];
    return g_strdup_printf("%s %.0f%%, %s %.0f%%, %s %.0f%%", verdict_labels[2], 100 * weights[2],
                           verdict_labels[1], 100 * weights[1], verdict_labels[0],
                           100 * weights[0]);
}

static char *score_by_verdicts(const Reply *reply, Thought *thought) {
    g_autofree Verdict *verdicts = g_new0(Verdict, reply->count);
    GString *summary = g_string_new(NULL);
    for (guint i = 0; i < reply->count; i++) {
        // A verdict comes last, so a reply that was cut off has none yet.
        if (reply->samples[i].finish == FINISH_STOP)
            verdicts[i] = verdict_read(reply->samples[i].text);
        g_string_append(summary, i ? ", " : "");
        if (verdicts[i].is_label)
            g_string_append(summary, verdict_labels[(int)(2 * verdicts[i].level)]);
        else if (verdicts[i].found)
            g_string_append_printf(summary, "%g/10", 10 * verdicts[i].level);
        else
            g_string_append(summary, "no verdict");
    }
    thought->score = verdict_score(verdicts, reply->count);
    return g_string_free(summary, isnan(thought->score));
}

static void record(Search *search, Ask *ask, Thought *thought, const char *summary) {
    if (!summary && search->stop)
        return; // it was never judged
    thought->scored_by = search_exchange(search, ask);
    if (!summary) {
        search->unscored++;
        summary = ask->error ? ask->error->message : "unscored: the replies held no verdict";
    }
    thought_mark(thought, thought->status, summary);
}

void evaluate_finish(Search *search, Ask *ask, Thought *thought) {
    const Reply *reply = search_wait(search, ask);
    const double *weights = reply->samples[0].weights;
    g_autofree char *summary =
        weights ? score_by_weights(weights, thought) : score_by_verdicts(reply, thought);
    record(search, ask, thought, summary);
}

static Thought *common_parent(Thought **thoughts, guint count) {
    Thought *parent = thought_parent(thoughts[0]);
    for (guint i = 1; i < count; i++)
        if (thought_parent(thoughts[i]) != parent)
            return NULL;
    return parent;
}

// Siblings differ only in their last step; other states are shown with their whole path.
static Ask *ask_for_votes(Search *search, Thought **thoughts, guint count) {
    const Thought *parent = common_parent(thoughts, count);
    bool last_step_only = parent && prompt_uses(search->task, PROMPT_VOTE, "steps");
    g_autoptr(GString) choices = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        g_autofree char *path = last_step_only ? NULL : state_steps(thoughts[i]);
        g_string_append_printf(choices, "%sChoice %u: %s", i ? "\n" : "", i + 1,
                               path ? path : thoughts[i]->text);
    }
    if (!parent)
        parent = graph_root(search->graph);
    g_autofree char *steps = state_steps(parent);
    Bindings bindings = {.steps = steps, .state = state_text(parent), .choices = choices->str};
    guint votes = spec_count(&search->spec, KEY_VOTES);
    return search_ask(search, PROMPT_VOTE, search_request(search, PROMPT_VOTE, &bindings, votes),
                      "");
}

static void count_votes(Search *search, Ask *ask, Thought **thoughts, guint count) {
    g_autofree guint *tally = g_new0(guint, count + 1); // the first counts spoilt votes
    const Reply *reply = ask->reply;
    for (const Sample *sample = reply->samples; sample < reply->samples + reply->count; sample++)
        tally[sample->finish == FINISH_STOP ? verdict_read_vote(sample->text, count) : 0]++;
    guint cast = reply->count - tally[0];
    for (guint i = 0; i < count; i++) {
        g_autofree char *summary =
            cast ? g_strdup_printf("%u of %u votes", tally[i + 1], cast) : NULL;
        thoughts[i]->score = cast ? (double)tally[i + 1] / cast : NAN;
        record(search, ask, thoughts[i], summary);
    }
}

static Thought *leader(Thought **thoughts, guint count) {
    Thought *best = thoughts[0];
    for (guint i = 1; i < count; i++)
        if (thought_compare_scores(thoughts[i], best) < 0)
            best = thoughts[i];
    return best;
}

static void vote_among(Search *search, Thought **thoughts, guint count);

// Each half votes, and then their winners meet. The rest rank below both of those.
static void vote_in_halves(Search *search, Thought **thoughts, guint count) {
    guint half = count / 2;
    vote_among(search, thoughts, half);
    vote_among(search, thoughts + half, count - half);
    Thought *winners[] = {leader(thoughts, half), leader(thoughts + half, count - half)};
    for (guint i = 0; i < count; i++)
        thoughts[i]->score /= 2;
    vote_among(search, winners, 2);
    for (guint i = 0; i < 2; i++)
        winners[i]->score = 0.5 + winners[i]->score / 2;
}

static void vote_among(Search *search, Thought **thoughts, guint count) {
    if (count == 1) {
        thoughts[0]->score = 1;
        thought_mark(thoughts[0], thoughts[0]->status, "the only choice");
        return;
    }
    g_autoptr(Ask) ask = ask_for_votes(search, thoughts, count);
    search_wait(search, ask);
    if (error_is(ask->error, ERROR_OVERFLOW) && count > 2) {
        g_clear_error(&search->failure);
        vote_in_halves(search, thoughts, count);
    } else {
        count_votes(search, ask, thoughts, count);
    }
}

void evaluate_by_vote(Search *search, GPtrArray *thoughts) {
    if (thoughts->len)
        vote_among(search, (Thought **)thoughts->pdata, thoughts->len);
}
