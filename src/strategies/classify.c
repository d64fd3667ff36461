// Classify: picks one of the task's choices, with no working.
//
// In-process, one pass over the prompt gives the probability of every choice, and nothing is
// written. The input comes last in the prompt, so the instructions are prefilled once for all
// inputs. A learned judge reads the hidden states of that same prompt instead. A server shows too
// little of its probabilities, so there a few short replies vote.
#include "base/error.h"
#include "search/answers.h"
#include "search/choice_request.h"
#include "search/majority_vote.h"
#include "strategies/strategies.h"

#include <math.h>

static const Param calibrate_key = {"calibrate", 1, .words = switch_words};

static char *const *choices_of(const Search *search) {
    return search->task->answer.reader.choices;
}

static guint choice_count(const Search *search) {
    return g_strv_length((char **)choices_of(search));
}

// `ask` is NULL where no model was asked. The call's reply is only the likeliest choice, or with a
// learned judge nothing, so any other choice was merely scored by it.
static Thought *add_choice(Search *search, const Ask *ask, guint index, double probability) {
    const char *choice = choices_of(search)[index];
    Thought *thought = thought_new(KIND_ANSWER, choice, graph_root(search->graph));
    thought->answer = g_strdup(choice);
    thought->scores.value = probability;
    thought->scored_by = ask ? search_exchange(search, ask) : NULL;
    bool is_reply = ask && g_str_equal(ask->reply->samples[0].text, choice);
    return search_add(search, thought, is_reply ? ask : NULL, 0);
}

// The graph also gets the runner-up, which tells a person what the doubt was about.
static void choose_likeliest(Search *search, const Ask *ask, const double *probabilities) {
    guint best = 0;
    for (guint i = 1; i < choice_count(search); i++)
        best = probabilities[i] > probabilities[best] ? i : best;
    guint second = !best;
    for (guint i = 0; i < choice_count(search); i++)
        second = i != best && probabilities[i] > probabilities[second] ? i : second;
    Thought *answer = add_choice(search, ask, best, probabilities[best]);
    thought_mark(add_choice(search, ask, second, probabilities[second]), THOUGHT_PRUNED,
                 "the next likeliest choice");
    search->report.confidence = fmin(probabilities[best], 1);
    answer_choose(search, answer);
}

// NULL when the call failed, which the graph then shows.
static const Sample *wait_for_sample(Search *search, Ask *ask) {
    const Sample *sample = search_wait(search, ask)->samples;
    Thought *failure = search_unusable(ask, 0, KIND_ANSWER, graph_root(search->graph));
    if (failure)
        search_add(search, failure, ask, 0);
    return sample->finish == FINISH_STOP ? sample : NULL;
}

// A small model favours some choices whatever the input is. Its leaning shows in the probabilities
// that it gives for a blank input, and is divided out (Zhao et al., 2021). Only its square root is,
// since a real input weakens the leaning, and a full correction then favours the other choices.
static void calibrate(double *probabilities, const double *leaning, guint count) {
    static const double least_leaning = 1e-4; // so that no choice gains more than a hundredfold
    double sum = 0;
    for (guint i = 0; i < count; i++)
        sum += probabilities[i] /= sqrt(fmax(leaning[i], least_leaning));
    for (guint i = 0; i < count; i++)
        probabilities[i] /= sum;
}

// The blank input's request is the same for every input, so the model answers it once.
static void weigh_choices(Search *search) {
    g_autoptr(Ask) ask =
        search_ask(search, ROLE_GENERATOR, PROMPT_CLASSIFY, choice_weights_request(search), "");
    g_autoptr(Ask) blank =
        spec_is_on(&search->spec, &calibrate_key) && scheduler_call_cap(search->calls) > 1
            ? search_ask(search, ROLE_GENERATOR, PROMPT_CLASSIFY, choice_leaning_request(search),
                         "")
            : NULL;
    const Sample *sample = wait_for_sample(search, ask);
    const Sample *leaning = blank ? wait_for_sample(search, blank) : NULL;
    if (!sample || (blank && !leaning))
        return;
    guint count = choice_count(search);
    g_autofree double *probabilities = g_memdup2(sample->weights, count * sizeof(double));
    if (leaning)
        calibrate(probabilities, leaning->weights, count);
    choose_likeliest(search, ask, probabilities);
}

static void ask_learned_judge(Search *search) {
    const LearnedJudge *judge = search->spec.judge;
    DepthSet depths = depth_set_of(judge->source.depth);
    g_autoptr(Request) shown = choice_request(search, 1);
    g_autoptr(Ask) ask = judge->source.depth ? search_ask(search, ROLE_JUDGE, PROMPT_CLASSIFY,
                                                          choice_states_request(search, depths), "")
                                             : NULL;
    const Sample *sample = ask ? wait_for_sample(search, ask) : NULL;
    if (ask && !sample)
        return;
    g_autoptr(GArray) features =
        features_of(judge->source, request_prompt(shown), sample ? sample->hidden : NULL, depths);
    g_autofree double *probabilities = learned_judge_weigh(judge, features, choice_count(search));
    if (probabilities)
        choose_likeliest(search, ask, probabilities);
    else if (!search->stop)
        fail(&search->stop, ERROR_MODEL,
             "the judge %s does not fit its model's states; run `reckon learn` again", judge->path);
}

static void draw_choice(Search *search) {
    g_autoptr(GRand) random = search_random(search, "choice");
    guint index = (guint)g_rand_int_range(random, 0, (int)choice_count(search));
    answer_choose(search, add_choice(search, NULL, index, NAN));
}

static void take_vote(Search *search) {
    guint samples = spec_count(&search->spec, &n_key);
    Request *request = choice_request(search, samples);
    if (samples == 1)
        search_make_greedy(search, request);
    g_autoptr(Ask) ask = search_ask(search, ROLE_GENERATOR, PROMPT_CLASSIFY, request, "");
    g_autoptr(GPtrArray) voters =
        search_read_samples(search, ask, KIND_ANSWER, graph_root(search->graph));
    g_auto(MajorityVote) majority = majority_vote_new();
    for (guint i = 0; i < voters->len; i++)
        majority_vote_count(&majority, voters->pdata[i],
                            g_strdup(((Thought *)voters->pdata[i])->answer));
    majority_vote_declare(&majority, search, samples);
}

static void search_classify(Search *search) {
    Evaluator evaluator = spec_count(&search->spec, &evaluate_key);
    if (evaluator == EVALUATE_LOGPROB)
        weigh_choices(search);
    else if (evaluator == EVALUATE_LEARNED)
        ask_learned_judge(search);
    else if (evaluator == EVALUATE_RANDOM)
        draw_choice(search);
    else
        take_vote(search);
}

static void estimate_classify(CostEstimate *estimate) {
    const Spec *spec = estimate->spec;
    Evaluator evaluator = spec_count(spec, &evaluate_key);
    if (evaluator == EVALUATE_LOGPROB && !spec->can.generator.weigh_labels)
        fail(&estimate->error, ERROR_USAGE,
             "classify:evaluate=logprob needs an in-process model; on a server, use evaluate=vote");
    if (evaluator == EVALUATE_RANDOM) {
        estimate_say(estimate, "draw one of the choices");
    } else if (evaluator == EVALUATE_LOGPROB || evaluator == EVALUATE_LEARNED) {
        estimate_say(estimate, "weigh every choice in one pass over the input, by %s",
                     evaluator == EVALUATE_LEARNED ? "the learned judge" : "the model");
        bool calibrates = evaluator == EVALUATE_LOGPROB && spec_is_on(spec, &calibrate_key);
        if (calibrates)
            estimate_say(estimate, "correct for the choices that it favours on a blank input");
        estimate_count(estimate, 1 + calibrates, 1);
    } else {
        estimate_say(estimate, "sample %u choices, and take the commonest",
                     spec_count(spec, &n_key));
        estimate_count(estimate, 1, spec_count(spec, &n_key));
    }
}

static const char *misfit_of_classify(const Task *task) {
    return task->answer.reader.choices ? NULL : "it has no choices; give them with --choices A,B,C";
}

const Strategy classify_strategy = {
    .name = "classify",
    .search = search_classify,
    .estimate = estimate_classify,
    .keys = KEYS(&n_key, &evaluate_key, &calibrate_key),
    .picks_choice = true,
    .misfit = misfit_of_classify,
};
