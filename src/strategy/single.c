// The one-call baselines: the answer alone (IO), or working and then the answer (CoT).
#include "strategy/strategies.h"

static void answer_once(Search *search, PromptId prompt) {
    g_autoptr(GPtrArray) answers = search_sample_answers(search, prompt, 1);
    if (answers->len)
        search_put_forward(search, answers->pdata[0], NULL);
}

void search_io(Search *search) {
    answer_once(search, PROMPT_ANSWER);
}

void search_cot(Search *search) {
    answer_once(search, PROMPT_REASON);
}
