// The one-call baselines: the answer alone (IO), or working and then the answer (CoT). With one try
// there is nothing to gain from variety, so both take the likeliest reply.
#include "search/answers.h"
#include "strategies/strategies.h"

static void answer_once(Search *search, PromptId prompt) {
    g_autoptr(Ask) ask = search_start_likeliest(search, prompt);
    g_autoptr(GPtrArray) answers =
        search_read_samples(search, ask, KIND_ANSWER, graph_root(search->graph));
    if (answers->len)
        answer_choose(search, answers->pdata[0]);
}

static void search_io(Search *search) {
    answer_once(search, PROMPT_ANSWER);
}

static void search_cot(Search *search) {
    answer_once(search, PROMPT_REASON);
}

static void estimate_io(CostEstimate *estimate) {
    estimate_say(estimate, "ask for the answer");
    estimate_count(estimate, 1, 1);
}

static void estimate_cot(CostEstimate *estimate) {
    estimate_say(estimate, "ask for working, then the answer");
    estimate_count(estimate, 1, 1);
}

const Strategy io_strategy = {
    .name = "io",
    .search = search_io,
    .estimate = estimate_io,
    .asks_once = true,
};

const Strategy cot_strategy = {
    .name = "cot",
    .search = search_cot,
    .estimate = estimate_cot,
    .asks_once = true,
};
