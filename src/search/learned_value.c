#include "search/learned_value.h"

#include "base/error.h"
#include "search/generate.h"

#include <math.h>

Request *learned_request(Search *search, const Problem *problem, JudgeSubject subject,
                         const Thought *thought, DepthSet depths) {
    bool is_state = subject == JUDGES_STATES;
    g_autofree char *steps = is_state ? state_steps(thought) : NULL;
    Bindings bindings = {.steps = steps,
                         .state = state_text(is_state ? thought : graph_root(search->graph)),
                         .draft = thought->answer ? thought->answer : thought->text};
    g_autoptr(Request) prompt =
        search_request(search, problem, judge_prompt(subject), &bindings, 1);
    Request *request = request_new(); // how a reply would be written plays no part
    for (guint i = 0; i < prompt->messages->len; i++)
        request_add_message(request, request_message(prompt, i)->role,
                            request_message(prompt, i)->text);
    if (!is_state)
        request_add_message(request, ROLE_ASSISTANT, thought->text);
    request->want = WANT_HIDDEN;
    request->depths = depths;
    request->max_tokens = 1;
    return request;
}

Ask *learned_start(Search *search, const Problem *problem, const Thought *thought) {
    const LearnedJudge *judge = search->spec.judge;
    if (!judge->source.depth)
        return NULL;
    return search_ask(search, ROLE_JUDGE, judge_prompt(judge->subject),
                      learned_request(search, problem, judge->subject, thought,
                                      depth_set_of(judge->source.depth)),
                      "");
}

double learned_finish(Search *search, const Problem *problem, Ask *ask, const Thought *thought) {
    const LearnedJudge *judge = search->spec.judge;
    GBytes *hidden = ask ? search_wait(search, ask)->samples[0].hidden : NULL;
    if (ask && !hidden)
        return NAN;
    g_autoptr(Request) shown =
        ask ? NULL : learned_request(search, problem, judge->subject, thought, 0);
    g_autoptr(GArray) features = features_of(judge->source, shown ? request_prompt(shown) : NULL,
                                             hidden, depth_set_of(judge->source.depth));
    double score = learned_judge_score(judge, features);
    if (isnan(score) && !search->stop)
        fail(
            &search->stop, ERROR_MODEL,
            "the judge %s has %u weights, and its model's states have %u values; run `reckon learn` again",
            judge->path, judge->weights->len, features->len);
    return score;
}
