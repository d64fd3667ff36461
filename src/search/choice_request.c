#include "search/choice_request.h"

#include <string.h>

// Every input has the same words before it: the instructions, and any question that the task sets.
static guint shared_bytes(const char *prompt, const char *input) {
    const char *start = g_strrstr(prompt, input);
    return start ? (guint)(start - prompt) : 0;
}

// A small model that is told to answer a question about a row looks for the answer in it, and does
// better when it is told to classify. So that takes the place of the description of `ask`.
static char *instructions_for(const Problem *problem) {
    const Task *task = problem->task;
    if (!task->input.question_field)
        return g_strdup(task->description);
    g_autofree char *lead = task->prompts.has_users_description
                                ? g_strdup(task->description)
                                : prompt_text(problem, task_prompt(task, "classify_lead"));
    return g_strjoin(" ", lead, json_text_at(problem->fields, task->input.question_field), NULL);
}

static Request *request_about(Search *search, const char *input, guint samples) {
    const Problem *problem = search->problem;
    g_autofree char *choices = g_strjoinv("\n", search->task->answer.reader.choices);
    g_autofree char *instructions = instructions_for(problem);
    Bindings bindings = {.choices = choices, .uncut = instructions, .part = input};
    return search_request(search, problem, PROMPT_CLASSIFY, &bindings, samples);
}

Request *choice_request(Search *search, guint samples) {
    return request_about(search, problem_own_text(search->problem), samples);
}

static Request *weights_request(Search *search, const char *input) {
    Request *request = request_about(search, input, 1);
    request->want = WANT_WEIGHTS;
    request->choices = g_strdupv(search->task->answer.reader.choices);
    request->must_choose = true;
    request->shared_bytes = shared_bytes(request_prompt(request), input);
    request->max_tokens = 1;
    request->temperature = 0;
    return request;
}

Request *choice_weights_request(Search *search) {
    return weights_request(search, problem_own_text(search->problem));
}

Request *choice_leaning_request(Search *search) {
    g_autofree char *blank =
        prompt_text(search->problem, task_prompt(search->task, "classify_blank"));
    return weights_request(search, blank);
}

Request *choice_states_request(Search *search, DepthSet depths) {
    Request *request = choice_request(search, 1);
    request->want = WANT_HIDDEN;
    request->depths = depths;
    request->shared_bytes =
        shared_bytes(request_prompt(request), problem_own_text(search->problem));
    request->max_tokens = 1;
    request->temperature = 0;
    return request;
}
