// The one-call baselines: the answer alone (IO), or working and then the answer (CoT).
#include "search/answers.h"
#include "strategies/strategies.h"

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

void estimate_io(CostEstimate *estimate) {
    estimate_say(estimate, "ask for the answer");
    estimate_count(estimate, 1, 1);
}

void estimate_cot(CostEstimate *estimate) {
    estimate_say(estimate, "ask for working, then the answer");
    estimate_count(estimate, 1, 1);
}
