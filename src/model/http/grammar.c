#include "model/http/grammar.h"

// Any text up to the first </think>, and the space after it.
#define THINKING_RULE                                                                     \
    "thinking ::= ([^<] | \"<\"+ ([^</] | \"/\" [^<t] | \"/t\" [^<h] | \"/th\" [^<i]))* " \
    "\"<\"* \"</think>\" [ \\n]{0,4}\n"

// A grammar cannot forbid repeats; the search merges those.
static char *grammar_of(const Request *request, const char *opening) {
    GString *grammar = g_string_new(NULL);
    g_string_printf(grammar, "root ::= %sline", opening);
    for (guint i = 1; i < request->lines; i++)
        g_string_append(grammar, " \"\\n\" line");
    for (char **choice = request->choices; *choice; choice++) {
        g_autoptr(json_t) string = json_string(*choice);
        g_autofree char *quoted = json_to_text(string, 0);
        g_string_append_printf(grammar, "%s%s", choice == request->choices ? "\nline ::= " : " | ",
                               quoted);
    }
    g_string_append_printf(grammar, "\n%s", *opening ? THINKING_RULE : "");
    return g_string_free(grammar, FALSE);
}

// llama-server holds a reply to its grammar from the first token, so that must leave room to think.
// Until the model is known to think, the block is optional, and the model has to open it itself.
static const char *llama_opening(const RequestPlan *plan) {
    if (plan->quirks.flags & QUIRK_THINKS)
        return "thinking ";
    return plan->allowance ? "(\"<think>\" thinking)? " : "";
}

void grammar_add(json_t *body, const RequestPlan *plan) {
    guint fields = plan->endpoint->service->grammar_fields;
    g_autofree char *grammar = grammar_of(plan->request, "");
    g_autofree char *after_thinking = grammar_of(plan->request, llama_opening(plan));
    if (fields & GRAMMAR_LLAMA)
        json_object_set_new(body, "grammar", json_string(after_thinking));
    if (fields & GRAMMAR_VLLM)
        json_object_set_new(body, "structured_outputs", json_pack("{ss}", "grammar", grammar));
    if (fields & GRAMMAR_SGLANG)
        json_object_set_new(body, "ebnf", json_string(grammar));
}
