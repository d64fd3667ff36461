#include "model/http/think_switch.h"

ThinkMode think_mode(const RequestPlan *plan) {
    ThinkMode chosen = plan->request->settings.think.mode;
    return chosen == THINK_UNSET && plan->endpoint->service->is_local ? THINK_OFF : chosen;
}

guint think_switches_sent(const RequestPlan *plan) {
    guint fields = plan->endpoint->service->think_switches & ~plan->quirks.refused_switches;
    if (!plan->request->settings.think.tokens)
        fields &= ~(SWITCH_LLAMA_BUDGET | SWITCH_VLLM_BUDGET);
    return think_mode(plan) == THINK_UNSET ? 0 : fields;
}

// The nearest that a service with levels comes to a cap.
static const char *effort_for(guint tokens) {
    enum { MOST_LOW = 2048, MOST_MEDIUM = 16384 };
    return tokens > MOST_MEDIUM ? "high" : tokens && tokens <= MOST_LOW ? "low" : "medium";
}

void think_switches_add(json_t *body, const RequestPlan *plan) {
    guint fields = think_switches_sent(plan);
    bool is_on = think_mode(plan) == THINK_ON;
    json_int_t tokens = plan->request->settings.think.tokens;
    if (fields & SWITCH_TEMPLATE)
        json_object_set_new(body, "chat_template_kwargs",
                            json_pack("{sb}", "enable_thinking", is_on));
    if (fields & SWITCH_EFFORT)
        json_object_set_new(body, "reasoning_effort",
                            json_string(is_on ? effort_for(tokens) : "none"));
    if (fields & SWITCH_THINKING)
        json_object_set_new(body, "thinking",
                            json_pack("{ss}", "type", is_on ? "enabled" : "disabled"));
    if (fields & SWITCH_REASONING)
        json_object_set_new(body, "reasoning",
                            tokens ? json_pack("{sI}", "max_tokens", tokens)
                                   : json_pack("{sb}", "enabled", is_on));
    if (fields & SWITCH_LLAMA_BUDGET)
        json_object_set_new(body, "thinking_budget_tokens", json_integer(tokens));
    if (fields & SWITCH_VLLM_BUDGET)
        json_object_set_new(body, "thinking_token_budget", json_integer(tokens));
}
