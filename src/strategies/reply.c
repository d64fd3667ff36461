// Reply: the input goes to the model with no instructions on form, and the whole reply is the
// answer. It is what a person who asks for a fact, an explanation or a piece of writing expects.
#include "base/pattern.h"
#include "base/text.h"
#include "search/answers.h"
#include "strategies/strategies.h"

// A model that works something out may mark its result unasked, and that is the answer. The line is
// part of a text, such as a quiz or a flash card, where the reply itself puts a question, or where
// the input speaks of an answer.
static char *answer_in(const char *reply, const Problem *problem) {
    PATTERN(marked_last_line, "(?i)\\A(?:(?!\\W*answer:).*\\n)*+\\W*answer:\\W*\\w.*\\z");
    PATTERN(puts_question, "(?im)\\?|^\\W*q(?:uestion)?\\W*:");
    PATTERN(asks_for_mark, "(?i)answer|quiz|riddle");
    bool is_marked = pattern_matches(&marked_last_line, reply) &&
                     !pattern_matches(&puts_question, reply) &&
                     !pattern_matches(&asks_for_mark, problem->text);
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
