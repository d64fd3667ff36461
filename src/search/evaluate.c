// The judge scores thoughts in one of two ways. In a vote it sees all of them in one prompt, and a
// thought's score is its share of the votes. Otherwise it gets a question about each thought, or
// about each aspect of its state, and replies with a verdict or with ratings. A learned judge
// asks no question: see learned_value.h.
#include "search/evaluate.h"

#include "base/error.h"
#include "read/reply/verdict.h"
#include "rules/node.h"
#include "search/generate.h"
#include "search/learned_value.h"

#include <math.h>
#include <string.h>

typedef struct {
    Search *search;
    const Problem *problem;
    bool shows_paths; // the thoughts are states of a tree, not answers that stand alone
} JudgeContext;

// Gives a thought the judge's score, or NAN when the judge gave none, and the reason for it.
static void record_opinion(Search *search, const Ask *ask, Thought *thought, double score,
                           const char *summary) {
    if (isnan(score) && search->stop)
        return; // it was never judged
    if (isnan(score)) {
        search->counts.unscored += !thought->scored_by;
        summary = ask->error ? ask->error->message : "unscored: the replies held no verdict";
    }
    thought->scores.value = score;
    thought->scored_by = search_exchange(search, ask);
    thought_mark(thought, thought->status, summary);
}

static Thought *common_parent(Thought **thoughts, guint count) {
    Thought *parent = thought_parent(thoughts[0]);
    for (guint i = 1; i < count; i++)
        if (thought_parent(thoughts[i]) != parent)
            return NULL;
    return parent;
}

// The thoughts as the voters see them. The seed and their texts alone decide the order.
static Thought **ballot_order(const JudgeContext *context, Thought **thoughts, guint count) {
    guint32 seed = (guint32)scheduler_seed(context->search->calls);
    Thought **order = g_memdup2(thoughts, count * sizeof *thoughts);
    for (guint i = 0; i < count; i++)
        seed = seed * 31 + g_str_hash(thoughts[i]->text);
    g_autoptr(GRand) random =
        spec_count(&context->search->spec, &shuffle_key) ? g_rand_new_with_seed(seed) : NULL;
    for (guint i = 1; random && i < count; i++) {
        int place = g_rand_int_range(random, 0, (int)i + 1);
        order[i] = order[place];
        order[place] = thoughts[i];
    }
    return order;
}

// Siblings differ only in their last step; other states are shown with their whole path.
// Returns NULL when there is only one choice.
static Ask *vote_start(const JudgeContext *context, Thought **thoughts, guint count) {
    if (count == 1)
        return NULL;
    Search *search = context->search;
    const Thought *parent = context->shows_paths ? common_parent(thoughts, count) : NULL;
    bool last_step_only =
        !context->shows_paths || (parent && prompt_uses(search->task, PROMPT_VOTE, "steps"));
    g_autofree Thought **order = ballot_order(context, thoughts, count);
    g_autoptr(GString) choices = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        g_autofree char *text = last_step_only ? g_strdup(order[i]->text) : state_steps(order[i]);
        g_string_append_printf(choices, "Choice %u: %s%s", i + 1, text,
                               i + 1 == count         ? ""
                               : strstr(text, "\n\n") ? "\n\n"
                                                      : "\n");
    }
    if (!parent)
        parent = graph_root(search->graph);
    g_autofree char *steps = state_steps(parent);
    Bindings bindings = {.steps = steps, .state = state_text(parent), .choices = choices->str};
    guint votes = spec_count(&search->spec, &votes_key);
    return search_ask(search, ROLE_JUDGE, PROMPT_VOTE,
                      search_request(search, context->problem, PROMPT_VOTE, &bindings, votes), "");
}

static void count_votes(const JudgeContext *context, const Ask *ask, Thought **thoughts,
                        guint count) {
    g_autofree Thought **order = ballot_order(context, thoughts, count);
    g_autofree guint *tally = g_new0(guint, count + 1); // the first counts spoilt votes
    const Reply *reply = ask->reply;
    for (const Sample *sample = reply->samples; sample < reply->samples + reply->count; sample++)
        tally[sample->finish == FINISH_STOP ? verdict_read_vote(sample->text, count) : 0]++;
    guint cast = reply->count - tally[0];
    for (guint i = 0; i < count; i++) {
        g_autofree char *summary = g_strdup_printf("%u of %u votes", tally[i + 1], cast);
        record_opinion(context->search, ask, order[i], cast ? (double)tally[i + 1] / cast : NAN,
                       summary);
    }
}

static Thought *leader(Thought **thoughts, guint count) {
    Thought *best = thoughts[0];
    for (guint i = 1; i < count; i++)
        if (compare_values(thoughts[i]->scores.value, best->scores.value) < 0)
            best = thoughts[i];
    return best;
}

static void vote_finish(const JudgeContext *context, Ask *ask, Thought **thoughts, guint count);

static void vote_among(const JudgeContext *context, Thought **thoughts, guint count) {
    g_autoptr(Ask) ask = vote_start(context, thoughts, count);
    vote_finish(context, ask, thoughts, count);
}

// Each half votes, and then their winners meet. The rest rank below both of those.
static void vote_in_halves(const JudgeContext *context, Thought **thoughts, guint count) {
    guint half = count / 2;
    vote_among(context, thoughts, half);
    vote_among(context, thoughts + half, count - half);
    Thought *winners[] = {leader(thoughts, half), leader(thoughts + half, count - half)};
    for (guint i = 0; i < count; i++)
        thoughts[i]->scores.value /= 2;
    vote_among(context, winners, 2);
    for (guint i = 0; i < 2; i++)
        winners[i]->scores.value = 0.5 + winners[i]->scores.value / 2;
}

static void vote_finish(const JudgeContext *context, Ask *ask, Thought **thoughts, guint count) {
    if (!ask) {
        // Having no rival says nothing of its worth.
        const Thought *parent = thought_parent(thoughts[0]);
        thoughts[0]->scores.value =
            context->shows_paths && parent->kind != KIND_INPUT ? parent->scores.value : 1;
        thought_mark(thoughts[0], thoughts[0]->status, "the only choice");
        return;
    }
    search_wait(context->search, ask);
    if (error_is(ask->error, ERROR_OVERFLOW) && count > 2) {
        g_clear_error(&context->search->failure);
        vote_in_halves(context, thoughts, count);
    } else {
        count_votes(context, ask, thoughts, count);
    }
}

// Below this, a judge of one aspect leans to "impossible".
static const double HOPELESS = 0.25;

typedef struct {
    Ask *ask; // NULL for a vote with one choice, and when no model judges
    Thought *thought;
    char *aspect; // NULL when it is about the whole thought
} Question;

struct Evaluation {
    JudgeContext context;
    GPtrArray *voters_choices; // NULL unless it is a vote
    GArray *questions;         // those about one thought are together
    guint waited;
};

static void question_clear(Question *question) {
    ask_free(question->ask);
    g_free(question->aspect);
}

static Ask *ask_for_verdict(const JudgeContext *context, Bindings bindings) {
    Search *search = context->search;
    bindings.label_only = spec_count(&search->spec, &evaluate_key) == EVALUATE_LOGPROB;
    Request *request =
        search_request(search, context->problem, PROMPT_VALUE, &bindings,
                       bindings.label_only ? 1 : spec_count(&search->spec, &votes_key));
    if (bindings.label_only) {
        request->want = WANT_WEIGHTS;
        request->choices = g_strdupv((char **)verdict_labels);
        request->max_tokens = 1;
        request->temperature = 1; // the model's own probabilities
    }
    return search_ask(search, ROLE_JUDGE, PROMPT_VALUE, request, "");
}

static Ask *ask_for_ratings(Search *search, const Problem *problem, const Thought *thought) {
    g_autofree char *names =
        search->task->scoring.ratings ? g_strjoinv(", ", search->task->scoring.ratings) : NULL;
    Bindings bindings = {.steps = thought->text,
                         .state = thought->answer,
                         .draft = thought->answer,
                         .ratings = names};
    guint votes = spec_count(&search->spec, &votes_key);
    Request *request = search_request(search, problem, PROMPT_RATE, &bindings, votes);
    return search_ask(search, ROLE_JUDGE, PROMPT_RATE, request, "");
}

// Under rules with steps, the `value` prompt is about a state, which a whole answer does not have.
static bool is_rated(const Search *search, const Thought *thought) {
    bool by_weights = spec_count(&search->spec, &evaluate_key) == EVALUATE_LOGPROB;
    return thought->answer && !thought->state &&
           (task_has_steps(search->task) || (search->task->scoring.ratings && !by_weights));
}

static void ask_about(Evaluation *evaluation, Thought *thought) {
    const JudgeContext *context = &evaluation->context;
    const Rules *rules = context->search->task->rules;
    bool needs_path =
        context->shows_paths && prompt_uses(context->search->task, PROMPT_VALUE, "steps");
    g_autofree char *steps = needs_path ? state_steps(thought) : g_strdup(thought->text);
    Bindings bindings = {.steps = steps,
                         .state = state_text(thought),
                         .draft = thought->answer ? thought->answer : thought->text};
    g_auto(GStrv) aspects =
        thought->state && rules->aspects ? rules->aspects(thought->state) : NULL;
    for (char **aspect = aspects; aspect && *aspect; aspect++) {
        bindings.state = *aspect;
        g_array_append_val(evaluation->questions, ((Question){ask_for_verdict(context, bindings),
                                                              thought, g_strdup(*aspect)}));
    }
    if (aspects)
        return;
    Ask *ask = is_rated(context->search, thought)
                   ? ask_for_ratings(context->search, context->problem, thought)
                   : ask_for_verdict(context, bindings);
    g_array_append_val(evaluation->questions, ((Question){ask, thought}));
}

// A judge of states knows nothing of the whole answers that a tree's `refine` compares.
static bool is_learned(const JudgeContext *context) {
    const LearnedJudge *judge = spec_learned_judge(&context->search->spec);
    return judge && (judge->subject == JUDGES_STATES) == context->shows_paths;
}

static Evaluation *evaluation_new(JudgeContext context, Thought *const *thoughts, guint count) {
    Evaluation *evaluation = g_new(Evaluation, 1);
    *evaluation = (Evaluation){context, NULL, g_array_new(FALSE, FALSE, sizeof(Question))};
    g_array_set_clear_func(evaluation->questions, (GDestroyNotify)question_clear);
    if (count && spec_count(&context.search->spec, &evaluate_key) == EVALUATE_VOTE)
        evaluation->voters_choices = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        if (evaluation->voters_choices)
            g_ptr_array_add(evaluation->voters_choices, thoughts[i]);
        else if (is_learned(&context))
            g_array_append_val(
                evaluation->questions,
                ((Question){learned_start(context.search, context.problem, thoughts[i]),
                            thoughts[i]}));
        else if (spec_has_judge(&context.search->spec))
            ask_about(evaluation, thoughts[i]);
        else
            g_array_append_val(evaluation->questions, ((Question){NULL, thoughts[i]}));
    }
    if (evaluation->voters_choices)
        g_array_append_val(
            evaluation->questions,
            (Question){vote_start(&context, (Thought **)evaluation->voters_choices->pdata, count)});
    return evaluation;
}

Evaluation *evaluate_states(Search *search, Thought *const *thoughts, guint count) {
    return evaluation_new((JudgeContext){search, search->problem, true}, thoughts, count);
}

Evaluation *evaluate_answers(Search *search, const Problem *problem, const GPtrArray *thoughts) {
    return evaluation_new((JudgeContext){search, problem, false}, (Thought **)thoughts->pdata,
                          thoughts->len);
}

void evaluation_free(Evaluation *evaluation) {
    if (!evaluation)
        return;
    g_clear_pointer(&evaluation->voters_choices, g_ptr_array_unref);
    g_array_unref(evaluation->questions);
    g_free(evaluation);
}

Future *evaluation_next_future(Evaluation *evaluation) {
    if (evaluation->waited == evaluation->questions->len)
        return NULL;
    const Ask *ask = g_array_index(evaluation->questions, Question, evaluation->waited++).ask;
    return ask ? ask->future : NULL;
}

static double score_weights(const double *weights, GString *summary) {
    if (weights[0] + weights[1] + weights[2] == 0)
        return NAN;
    for (int i = 2; i >= 0; i--)
        g_string_append_printf(summary, "%s %.0f%%%s", verdict_labels[i], 100 * weights[i],
                               i ? ", " : "");
    return weights[1] / 2 + weights[2];
}

static double score_verdicts(const Reply *reply, GString *summary) {
    g_autofree Verdict *verdicts = g_new0(Verdict, reply->count);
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
    return verdict_score(verdicts, reply->count);
}

// From 0 to 10. A task's only rating need not be named in the reply.
static double mean_rating(const Reply *reply, const char *name, bool is_only) {
    double sum = 0;
    guint count = 0;
    for (const Sample *sample = reply->samples; sample < reply->samples + reply->count; sample++) {
        if (sample->finish != FINISH_STOP)
            continue;
        double level = verdict_read_rating(sample->text, name);
        Verdict unnamed = isnan(level) && is_only ? verdict_read(sample->text) : (Verdict){0};
        if (unnamed.found && !unnamed.is_label)
            level = unnamed.level;
        count += !isnan(level);
        sum += isnan(level) ? 0 : 10 * level;
    }
    return count ? sum / count : NAN;
}

// The harmonic mean, so that no rating makes up for another. `ratings` may be NULL.
static double score_ratings(const Reply *reply, char *const *names, GString *summary,
                            double *ratings) {
    double reciprocals = 0;
    guint count = 0;
    for (; names[count]; count++) {
        double rating = mean_rating(reply, names[count], !names[1]);
        reciprocals += rating == 0 ? INFINITY : 1 / rating;
        g_string_append_printf(summary, "%s%s %.1f/10", count ? ", " : "", names[count], rating);
        if (ratings)
            ratings[count] = rating;
    }
    return count / reciprocals / 10;
}

static double score_reply(Search *search, Ask *ask, GString *summary) {
    const Reply *reply = search_wait(search, ask);
    if (reply->samples[0].weights)
        return score_weights(reply->samples[0].weights, summary);
    if (ask->prompt == PROMPT_RATE && search->task->scoring.ratings)
        return score_ratings(reply, search->task->scoring.ratings, summary, NULL);
    return score_verdicts(reply, summary);
}

// The mean over a state's aspects, or 0 when one of them is hopeless.
static void score_aspects(Search *search, const Question *questions, guint count) {
    const Question *worst = questions;
    double least = INFINITY;
    double sum = 0;
    guint judged = 0;
    g_autofree char *reason = NULL;
    for (const Question *question = questions; question < questions + count; question++) {
        g_autoptr(GString) summary = g_string_new(NULL);
        double score = score_reply(search, question->ask, summary);
        judged += !isnan(score);
        sum += isnan(score) ? 0 : score;
        if (score < least) {
            least = score;
            worst = question;
            g_free(reason);
            reason = g_strconcat(question->aspect, " - ", summary->str, NULL);
        }
    }
    record_opinion(search, worst->ask, worst->thought,
                   !judged            ? NAN
                   : least < HOPELESS ? 0
                                      : sum / judged,
                   reason);
}

// Equal states get the same random value, as they would from a judge.
static double value_without_model(const Search *search, const Thought *thought) {
    if (spec_count(&search->spec, &evaluate_key) == EVALUATE_RULES)
        return node_score(thought->node);
    g_autoptr(GRand) random = search_random(search, state_identity(thought));
    return g_rand_double(random);
}

static void score_by_learned_judge(const JudgeContext *context, const Question *question) {
    double score =
        learned_finish(context->search, context->problem, question->ask, question->thought);
    g_autofree char *summary = g_strdup_printf("the learned judge gives %.2f", score);
    if (question->ask)
        record_opinion(context->search, question->ask, question->thought, score, summary);
    else
        question->thought->scores.value = score;
}

void evaluation_finish(Evaluation *evaluation) {
    Search *search = evaluation->context.search;
    const Question *questions = (Question *)evaluation->questions->data;
    GPtrArray *choices = evaluation->voters_choices;
    if (choices) {
        vote_finish(&evaluation->context, questions->ask, (Thought **)choices->pdata, choices->len);
        return;
    }
    for (guint first = 0, end; first < evaluation->questions->len; first = end) {
        const Question *question = &questions[first];
        for (end = first;
             end < evaluation->questions->len && questions[end].thought == question->thought;)
            end++;
        if (is_learned(&evaluation->context)) {
            score_by_learned_judge(&evaluation->context, question);
        } else if (!question->ask) {
            question->thought->scores.value = value_without_model(search, question->thought);
        } else if (question->aspect) {
            score_aspects(search, question, end - first);
        } else {
            g_autoptr(GString) summary = g_string_new(NULL);
            double score = score_reply(search, question->ask, summary);
            record_opinion(search, question->ask, question->thought, score, summary->str);
        }
    }
}

void evaluate_result(Search *search, const Thought *answer) {
    g_autoptr(Ask) ask = ask_for_ratings(search, search->problem, answer);
    g_autoptr(GString) summary = g_string_new(NULL);
    GStrv names = search->task->scoring.ratings;
    SearchReport *report = &search->report;
    report->ratings = g_renew(double, report->ratings, g_strv_length(names));
    double score = score_ratings(search_wait(search, ask), names, summary, report->ratings);
    report->model_score = 10 * score;
    json_t *ratings = json_object();
    for (guint i = 0; names[i]; i++)
        json_object_set_new(ratings, names[i], json_number_or_null(report->ratings[i]));
    json_object_set_new(report->details, "model_ratings", ratings);
    json_object_set_new(report->details, "model_score", json_number_or_null(report->model_score));
    search_exchange(search, ask);
    if (!isnan(score))
        json_append_printf(search->report.notes, "the model's rating: %s", summary->str);
    else if (!search->stop)
        json_append_printf(search->report.warnings, "the answer is unrated: %s",
                           ask->error ? ask->error->message : "the model gave no readable rating");
}
