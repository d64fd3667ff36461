// The one-call baselines: the answer alone (IO), or working and then the answer (CoT).
#include "strategy/answers.h"
#include "strategy/strategies.h"

static void answer_once(Search *search, PromptId prompt) {
    g_autoptr(GPtrArray) answers = search_sample_answers(search, prompt, 1, "");
    if (answers->len)
        answer_choose(search, answers->pdata[0]);
}

void search_io(Search *search) {
    answer_once(search, PROMPT_ANSWER);
}

void search_cot(Search *search) {
    answer_once(search, PROMPT_REASON);
}

void outline_io(Outline *outline) {
    outline_say(outline, "ask for the answer");
    outline_count(outline, 1, 1);
}

void outline_cot(Outline *outline) {
    outline_say(outline, "ask for working, then the answer");
    outline_count(outline, 1, 1);
}
