// Reply: the input goes to the model with no instructions on form, and the whole reply is the
// answer. It is what a person who asks for a fact, an explanation or a piece of writing expects.
#include "base/pattern.h"
#include "base/text.h"
#include "search/answers.h"
#include "strategies/strategies.h"

// "Write a worksheet" wants all that is written, and so does "Could you write one?".
static bool asks_for_text(const char *input) {
    PATTERN(
        writing,
        "(?i)\\b(?:write|draft|make|create|compose|generate|prepare|"
        "design|add|give me|show me|translate|rewrite|(?:can|could|would|will) you(?! tell))\\b");
    PATTERN(question, "(?im)^(?:question:)?\\W*(?:who|what|which|when|where|how (?:many|much))\\b");
    PATTERN(of_answer, "(?i)answer|quiz|riddle");
    return pattern_matches(&of_answer, input) ||
           (pattern_matches(&writing, input) && !pattern_matches(&question, input));
}

// A model that works something out may mark its result unasked, and that is the answer. The line is
// part of a text, such as a quiz or a flash card, where the reply itself puts a question, or where
// the input asks for a text.
static char *answer_in(const char *reply, const Problem *problem) {
    PATTERN(marked_last_line, "(?i)\\A(?:(?!\\W*answer:).*\\n)*+\\W*answer:\\W*\\w.*\\z");
    PATTERN(puts_question, "(?im)\\?|^\\W*q(?:uestion)?\\W*:");
    bool is_marked = pattern_matches(&marked_last_line, reply) &&
                     !pattern_matches(&puts_question, reply) && !asks_for_text(problem->text);
    char *answer = is_marked ? answer_read(&problem->reader, reply) : NULL;
    return answer ? answer : g_strdup(reply);
}

static void search_reply(Search *search) {
    g_autoptr(Ask) ask = search_start_likeliest(search, task_prompt(search->task, "reply"));
    const Reply *reply = search_wait(search, ask);
    Thought *root = graph_root(search->graph);
    Thought *thought = reply->count ? search_read_sample(search, ask, 0, KIND_ANSWER, root) : NULL;
    if (!thought)
        return;
    if (reply->samples[0].finish == FINISH_STOP && *thought->text) {
        g_autofree char *text = g_strdup(thought->text);
        thought_free(thought);
        thought = thought_new(KIND_ANSWER, text, root);
        thought->answer = answer_in(text, search->problem);
    }
    if (search_add(search, thought, ask, 0)->status == THOUGHT_KEPT)
        answer_choose(search, thought);
}

static void estimate_reply(CostEstimate *estimate) {
    estimate_say(estimate, "ask, and take the whole reply");
    estimate_count(estimate, 1, 1);
}

static const char *misfit_of_reply(const Task *task) {
    const AnswerReader *reader = &task->answer.reader;
    return reader->type == ANSWER_TEXT && !reader->choices && !task->rules->name
               ? NULL
               : "its answer is not free text; use io";
}

const Strategy reply_strategy = {
    .name = "reply",
    .search = search_reply,
    .estimate = estimate_reply,
    .misfit = misfit_of_reply,
    .asks_once = true,
};
