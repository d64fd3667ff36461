// The OpenAI chat completions dialect, with the ways in which its other speakers differ.
#include "base/json_exact.h"
#include "base/pattern.h"
#include "base/text.h"
#include "model/http/chat_history.h"

#include <string.h>

enum { TOP_LOGPROBS = 20, FEW_LOGPROBS = 5 };
enum { LEAST_CACHED_BYTES = 3072 }; // nothing under 1,024 tokens is cached

// Prompt caching on OpenAI and Azure. From GPT-5.6 on, a write costs extra, and by default every
// prompt is written whole, where no other prompt can match it. Explicit marks write only what
// later requests will read.
//
// A name that tells nothing, as an Azure deployment's may, is tried, and a refusal is remembered.
static bool takes_marks(const Endpoint *endpoint, const Request *request) {
    PATTERN(earlier,
            "(?i)^(?:ft:)?(?:(?:chat)?gpt-?(?:[34]|5(?![.\\d])|5\\.[0-5](?!\\d)|oss)|o[134]\\b)");
    return endpoint->service->writes_cache && !request->chat &&
           request_bytes(request) >= LEAST_CACHED_BYTES &&
           !pattern_matches(&earlier, endpoint->model);
}

// Those before the prompt, up to one that can carry a mark, which an assistant's cannot.
static guint shared_messages(const Request *request) {
    guint count = request->messages->len - 1;
    while (count && request_message(request, count - 1)->role == ROLE_ASSISTANT)
        count--;
    gsize bytes = 0;
    for (guint i = 0; i < count; i++)
        bytes += strlen(request_message(request, i)->text);
    return bytes < LEAST_CACHED_BYTES ? 0 : count;
}

CacheMarks openai_cache_marks(const RequestPlan *plan) {
    const Request *request = plan->request;
    if (plan_has(plan, QUIRK_NO_CACHE_MARKS) || !takes_marks(plan->endpoint, request))
        return (CacheMarks){0};
    bool is_repeated = plan->count < request->samples;
    return (CacheMarks){true, is_repeated ? request->messages->len : shared_messages(request)};
}

static char *cache_key(const Endpoint *endpoint, const Request *request) {
    return takes_marks(endpoint, request) ? request_prefix_digest(request, shared_messages(request))
                                          : NULL;
}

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

// Adds a request for lines from a fixed set as a grammar in GBNF, in the fields that the service
// reads.
static void add_grammar(json_t *body, const RequestPlan *plan) {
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

// The nearest that a service with levels comes to a cap.
static const char *effort_for(guint tokens) {
    enum { MOST_LOW = 2048, MOST_MEDIUM = 16384 };
    return tokens > MOST_MEDIUM ? "high" : tokens && tokens <= MOST_LOW ? "low" : "medium";
}

static void add_think_switches(json_t *body, const RequestPlan *plan) {
    guint fields = think_switches_sent(plan);
    bool is_on = think_mode(plan) == THINK_ON;
    json_int_t tokens = is_on ? think_chosen(plan).tokens : 0;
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

// Few-shot turns are most of every request, so their JSON is kept.
static void append_content(GString *body, const char *text, GHashTable *escaped) {
    enum { MOST_KEPT = 256, LONGEST_KEPT = 4096 };
    const char *known = escaped ? g_hash_table_lookup(escaped, text) : NULL;
    g_autoptr(json_t) string = known ? NULL : json_string(text);
    gsize start = body->len;
    if (known)
        g_string_append(body, known);
    else
        json_append_to(body, string, 0);
    if (known || !escaped || body->len - start > LONGEST_KEPT)
        return;
    if (g_hash_table_size(escaped) == MOST_KEPT)
        g_hash_table_remove_all(escaped);
    g_hash_table_insert(escaped, g_strdup(text), g_strdup(body->str + start));
}

static char *with_messages(const json_t *settings, const Request *request, guint marked,
                           GHashTable *escaped) {
    GString *body = g_string_new("{");
    json_append_to(body, settings, JSON_EMBED | BODY_PRECISION);
    g_string_append(body, ",\"messages\":[");
    for (guint i = 0; i < request->messages->len; i++) {
        bool is_last = i + 1 == request->messages->len;
        g_string_append(g_string_append(body, "{\"role\":\""),
                        role_name(request_message(request, i)->role));
        g_string_append(body, "\",\"content\":");
        if (i + 1 == marked)
            g_string_append(body, "[{\"type\":\"text\",\"text\":");
        append_content(body, request_message(request, i)->text, is_last ? NULL : escaped);
        if (i + 1 == marked)
            g_string_append(body, ",\"prompt_cache_breakpoint\":{\"mode\":\"explicit\"}}]");
        g_string_append(body, is_last ? "}]}" : "},");
    }
    return g_string_free(body, FALSE);
}

static void add_sampling(json_t *body, const RequestPlan *plan) {
    const Request *request = plan->request;
    if (plan->count > 1)
        json_object_set_new(body, "n", json_integer(plan->count));
    if (!request->leaves_temperature && !plan_has(plan, QUIRK_NO_TEMPERATURE))
        json_object_set_new(body, "temperature", json_real(request->temperature));
    if (request->settings.top_p && !plan_has(plan, QUIRK_NO_TOP_P))
        json_object_set_new(body, "top_p", json_real(request->settings.top_p));
    if (!plan_has(plan, QUIRK_NO_SEED))
        json_object_set_new(body, "seed", json_integer(request->seed + plan->first));
    // A server would stop inside the reasoning too.
    if (request->stop && !plan->allowance && !plan_has(plan, QUIRK_NO_STOP))
        json_object_set_new(body, "stop", json_from_strv(request->stop));
}

static json_t *tools_without_strict(const ChatBody *chat) {
    json_t *tools = json_deep_copy(chat_member(chat, "tools"));
    for (size_t i = 0; i < json_array_size(tools); i++)
        json_object_del(json_object_get(json_array_get(tools, i), "function"), "strict");
    return tools;
}

// For a service that takes the chat's tools only on conditions.
static void meet_conditions_for_tools(json_t *body, const RequestPlan *plan) {
    if (plan_has(plan, QUIRK_NO_STRICT))
        json_object_set_new(body, "tools", tools_without_strict(plan->request->chat));
    if (plan_has(plan, QUIRK_NO_EFFORT) || plan_has(plan, QUIRK_NO_THINKING))
        json_object_del(body, "reasoning_effort");
    else if (plan_has(plan, QUIRK_EFFORT_NONE))
        json_object_set_new(body, "reasoning_effort", json_string("none"));
    if (!plan_has(plan, QUIRK_NO_FORCED_CHOICE))
        return;
    g_autofree char *note = chat_call_note(plan->request->chat);
    json_object_del(body, "tool_choice");
    json_array_append_new(json_object_get(body, "messages"),
                          json_pack("{ssss}", "role", "user", "content", note));
}

// The client's members, but for those that have been dealt with above or the service refuses.
static void add_chat(json_t *body, const RequestPlan *plan) {
    const Request *request = plan->request;
    g_autoptr(json_t) members = json_copy(request->chat->members);
    json_object_del(members, "stop");
    json_object_del(members, "top_p");
    json_object_del(members, "thinking");
    if (!chat_member(request->chat, "seed"))
        json_object_del(body, "seed");
    if (!request->is_only_call || !json_object_get(body, "seed"))
        json_object_del(members, "seed");
    if (!json_array_size(chat_member(request->chat, "tools"))) {
        json_object_del(members, "tools");
        json_object_del(members, "tool_choice");
        json_object_del(members, "parallel_tool_calls");
    }
    json_object_set_new(members, "messages", history_for_service(plan));
    if (request->schema && plan_has(plan, QUIRK_NO_SCHEMA)) {
        g_autofree char *note = chat_schema_note(request->chat);
        json_t *messages = json_pack("[{ssss}]", "role", "system", "content", note);
        json_array_extend(messages, json_object_get(members, "messages"));
        json_object_set_new(members, "messages", messages);
        json_object_del(members, "response_format");
    }
    json_object_update(body, members);
    meet_conditions_for_tools(body, plan);
}

static json_t *response_format_of(const Request *request) {
    if (request->response_format)
        return json_incref(request->response_format);
    return json_pack("{sss{ssso}}", "type", "json_schema", "json_schema", "name", "answer",
                     "schema", json_loads(request->schema, JSON_DECODE_ANY, NULL));
}

static char *write_request(const RequestPlan *plan, GHashTable *escaped) {
    const Request *request = plan->request;
    bool new_limit_name =
        plan->endpoint->service->new_limit_name != plan_has(plan, QUIRK_OTHER_LIMIT_NAME);
    g_autoptr(json_t) body = json_pack("{sssI}", "model", plan->endpoint->model,
                                       new_limit_name ? "max_completion_tokens" : "max_tokens",
                                       (json_int_t)plan->max_tokens);
    add_sampling(body, plan);
    add_think_switches(body, plan);
    if (plan->stream)
        json_object_set_new(body, "stream", json_true());
    if (plan->stream && !plan_has(plan, QUIRK_NO_STREAM_OPTIONS))
        json_object_set_new(body, "stream_options", json_pack("{sb}", "include_usage", true));
    if (request->want == WANT_LINES)
        add_grammar(body, plan);
    if (request->schema && !plan_has(plan, QUIRK_NO_SCHEMA))
        json_object_set_new(body, "response_format", response_format_of(request));
    if (request->want == WANT_WEIGHTS) {
        json_object_set_new(body, "logprobs", json_true());
        json_object_set_new(
            body, "top_logprobs",
            json_integer(plan_has(plan, QUIRK_FEW_LOGPROBS) ? FEW_LOGPROBS : TOP_LOGPROBS));
    }
    if (plan->endpoint->service->compresses)
        json_object_set_new(body, "plugins",
                            json_pack("[{sssb}]", "id", "context-compression", "enabled", false));
    CacheMarks marks = openai_cache_marks(plan);
    if (marks.is_explicit)
        json_object_set_new(body, "prompt_cache_options", json_pack("{ss}", "mode", "explicit"));
    if (request->chat)
        add_chat(body, plan);
    extra_body_merge(body, request->settings.extra_body);
    return request->chat ? json_to_exact_text(body, 0)
                         : with_messages(body, request, marks.marked, escaped);
}

static void read_finish(ReceivedChoice *choice, const char *reason) {
    static const char *const broken_off[] = {"error", "abort", "aborted",
                                             "insufficient_system_resource", NULL};
    if (text_index(reason, broken_off) >= 0)
        return;
    choice->finish = strcmp(reason, "length") == 0 ? FINISH_LENGTH : FINISH_STOP;
    choice->refused |= strcmp(reason, "content_filter") == 0;
}

static void read_choice(ReceivedChoice *choice, const json_t *entry, bool event, bool is_chat) {
    json_t *message = json_object_get(entry, event ? "delta" : "message");
    const json_t *content = json_object_get(message, "content");
    json_append_string(choice->text, content);
    for (size_t i = 0; i < json_array_size(content); i++)
        if (g_strcmp0(json_text_at(json_array_get(content, i), "type"), "text") == 0)
            json_append_string(choice->text, json_object_get(json_array_get(content, i), "text"));
    const json_t *reasoning = json_object_get(message, "reasoning_content");
    if (!json_string_length(reasoning)) {
        reasoning = json_object_get(message, "reasoning");
        choice->says_reasoning |= json_string_length(reasoning) > 0;
    }
    json_append_string(choice->reasoning, reasoning);
    choice->refused |= !text_is_blank(json_text_at(message, "refusal"));
    if (is_chat) {
        json_append_string(choice->text, json_object_get(message, "refusal"));
        message_deltas_add_opaque(&choice->deltas, message);
    }
    const json_t *calls = json_object_get(message, "tool_calls");
    for (size_t i = 0; i < json_array_size(calls); i++) {
        if (!event)
            json_object_set_new(json_array_get(calls, i), "index", json_integer((json_int_t)i));
        message_deltas_add_call(&choice->deltas, json_array_get(calls, i));
    }

    json_t *tokens = json_object_get(json_object_get(entry, "logprobs"), "content");
    if (choice->tokens)
        json_array_extend(choice->tokens, tokens);
    else if (json_array_size(json_object_get(json_array_get(tokens, 0), "top_logprobs")))
        choice->tokens = json_incref(tokens);

    const char *reason = json_text_at(entry, "finish_reason");
    if (!text_is_blank(reason))
        read_finish(choice, reason);
    else if (!event && json_is_object(message))
        choice->finish = FINISH_STOP;
}

// With the user's own key for a provider, OpenRouter's `cost` is only its fee. 0 is unknown.
static double cost_in(const json_t *usage) {
    double cost = MAX(json_number_value(json_object_get(usage, "cost")), 0);
    double upstream = json_number_value(
        json_object_get(json_object_get(usage, "cost_details"), "upstream_inference_cost"));
    if (!json_is_true(json_object_get(usage, "is_byok")))
        return cost;
    return upstream > 0 ? cost + upstream : 0;
}

static void read_usage(Received *received, const json_t *document, bool event) {
    const json_t *usage = json_object_get(document, "usage");
    if (!json_is_object(usage))
        usage = json_object_get(json_object_get(document, "x_groq"), "usage");
    gint64 prompt = json_count_at(usage, "prompt_tokens");
    gint64 completion = json_count_at(usage, "completion_tokens");
    // Gemini counts its thinking only in the total.
    gint64 hidden = MAX(json_count_at(usage, "total_tokens") - prompt - completion, 0);
    gint64 reasoning =
        MAX(json_count_at(usage, "reasoning_tokens"),
            json_count_at(json_object_get(usage, "completion_tokens_details"), "reasoning_tokens"));
    completion += hidden;
    if (prompt + completion == 0)
        return;
    // llama-server is known by its timings, which are the first choice's. It streams a usage for
    // each.
    const json_t *timings = json_object_get(document, "timings");
    bool per_choice = received->plan->endpoint->service->counts_one_choice || timings;
    gint64 first = json_count_at(timings, "predicted_n");
    received->may_count_one_choice = per_choice && !event && (!first || first >= completion);
    if (per_choice && event)
        completion += received->usage.completion_tokens;
    const json_t *details = json_object_get(usage, "prompt_tokens_details");
    gint64 reused = MAX(json_count_at(details, "cached_tokens"),
                        json_count_at(usage, "prompt_cache_hit_tokens"));
    received->has_usage = true;
    received->usage = (Usage){.prompt_tokens = prompt,
                              .completion_tokens = completion,
                              .reasoning_tokens = MAX(reasoning, hidden),
                              .reused_tokens = MIN(reused, prompt),
                              .cost = cost_in(usage),
                              .cache_write_tokens = json_count_at(details, "cache_write_tokens")};
}

static void keep_error(Received *received, json_t *holder) {
    const json_t *error = json_object_get(holder, "error");
    if (!received->error && (json_is_object(error) || json_is_string(error)))
        received->error = json_incref(holder);
}

static void read_reply(Received *received, json_t *document, bool event) {
    json_t *choices = json_object_get(document, "choices");
    for (size_t i = 0; i < json_array_size(choices); i++) {
        json_t *entry = json_array_get(choices, i);
        ReceivedChoice *choice =
            received_choice(received, event ? json_count_at(entry, "index") : (gint64)i);
        if (choice) {
            read_choice(choice, entry, event, received->plan->request->chat != NULL);
            received_note_stop(received, choice, json_text_at(entry, "stop_reason"));  // vLLM
            received_note_stop(received, choice, json_text_at(entry, "matched_stop")); // SGLang
        }
        keep_error(received, entry);
    }
    read_usage(received, document, event);
    keep_error(received, json_is_array(document) ? json_array_get(document, 0) : document);
    keep_error(received, json_object_get(document, "x_groq"));
}

const Dialect openai_dialect = {.write = write_request, .read = read_reply, .cache_key = cache_key};
