// A refusal is judged by its status, and then by the service's words. Where those point to
// something in the request, an adapt_ function changes that and returns what it changed, or else
// NULL. A change is always to something that the request had, so the changes come to an end.
#include "model/http/error_policy.h"

#include "base/pattern.h"
#include "base/text.h"
#include "model/http/chat_history.h"
#include "model/http/curl_setup.h"

#include <string.h>

enum { LONGEST_WAIT_SECONDS = 120, LEAST_USEFUL_TOKENS = 64 };

static gint64 number_in(Pattern *pattern, const char *text) {
    g_autofree char *digits = pattern_first(pattern, text, 1);
    return digits ? g_ascii_strtoll(digits, NULL, 10) : 0;
}

// The patterns also know Reckon's own words, which are all that the stores of 0.1 and 0.2 have.
Overflow overflow_read(const char *message) {
    PATTERN(context, "(?i)(?|context (?:length|size|window)(?: is| of)?(?: only)? \\(?(\\d{3,9})|"
                     "(?:context holds |max_model_len=|allowed \\(|Limit:? )(\\d{3,9})|"
                     "> (\\d{3,9})(?: maximum|, decrease))");
    PATTERN(
        prompt,
        "(?i)(?|(\\d{3,9}) (?:input tokens|in the messages|tokens from the input|"
        "of text input|tokens >)|"
        "(?:resulted in |takes |context limit: |request \\(|input \\(|count \\(|Requested:? (?!\\d+ tokens \\())(\\d{3,9}))");
    // vLLM stops counting at "at least" one token too many.
    return (Overflow){(guint)number_in(&context, message),
                      strstr(message, "at least") ? 0 : (guint)number_in(&prompt, message)};
}

static const char *limit_samples(Quirks *quirks, gint64 most) {
    *quirks = quirks_joined(*quirks, (Quirks){.most_samples = (guint)most});
    return ADAPT_FEWER_SAMPLES;
}

static const char *limit_tokens(Quirks *quirks, gint64 most, const RequestPlan *plan) {
    if (most < LEAST_USEFUL_TOKENS || most >= plan->max_tokens)
        return NULL;
    *quirks = quirks_joined(*quirks, (Quirks){.most_tokens = (guint)most});
    return "lowering the reply limit to fit";
}

// For a request that alone passes a limit per minute.
static const char *adapt_to_rate(const char *message, const RequestPlan *plan, Quirks *own) {
    PATTERN(limit, "Limit:? (\\d{1,12})");
    PATTERN(requested, "Requested:? (\\d{1,12})");
    if (plan->count > 1)
        return limit_samples(own, plan->count / 2);
    gint64 excess = number_in(&requested, message) - number_in(&limit, message);
    return limit_tokens(
        own, excess > 0 ? (plan->max_tokens - excess) * 9 / 10 : plan->max_tokens / 2, plan);
}

// For a reply limit that the model, or what the prompt leaves of its context, has no room for.
static const char *adapt_reply_limit(const char *message, const RequestPlan *plan, Quirks *trial,
                                     Quirks *own) {
    PATTERN(
        context,
        "(?i)(?:context length (?:is|of) (?:only )?|max_model_len=(?:max_total_tokens=)?|context limit: [\\d +]+> )(\\d{1,9})");
    PATTERN(
        prompt,
        "(\\d{1,9}) (?:input tokens|in the messages|tokens from the input|of text input|\\+ \\d+ >)");
    PATTERN(
        too_large,
        "(?i)max_(?:completion_)?tokens.{0,40}(?:too large|cannot be greater|less than or equal|valid range|: \\d+ >)");
    PATTERN(most, "(?:at most |less than or equal to `?|\\[1, ?|\\d > )(\\d{1,9})");
    gint64 held = number_in(&context, message);
    gint64 taken = number_in(&prompt, message);
    // vLLM stops counting at "at least" one token too many.
    if (held && taken && !strstr(message, "at least"))
        return limit_tokens(own, held - taken, plan);
    if (!(held && taken) && !pattern_matches(&too_large, message))
        return NULL;
    if (!held && number_in(&most, message))
        return limit_tokens(trial, number_in(&most, message), plan);
    return limit_tokens(own, MIN(held ? held : G_MAXINT, plan->max_tokens) / 2, plan);
}

static const char *drop_think_switch(const char *subject, const RequestPlan *plan, Quirks *trial) {
    static struct {
        ThinkSwitch field;
        Pattern name;
        const char *change;
    } switches[] = {
        {SWITCH_LLAMA_BUDGET, {"thinking_budget_tokens"}, "leaving thinking_budget_tokens out"},
        {SWITCH_VLLM_BUDGET, {"thinking_token_budget"}, "leaving thinking_token_budget out"},
        {SWITCH_TEMPLATE,
         {"chat_template_kwargs|enable_thinking"},
         "leaving chat_template_kwargs out"},
        {SWITCH_EFFORT, {"(?i)reasoning|\\bthink(?:ing)?\\b"}, "leaving reasoning_effort out"},
        {SWITCH_THINKING, {"(?i)\\bthinking\\b"}, "leaving the thinking switch out"},
        {SWITCH_REASONING, {"(?i)\\breasoning\\b"}, "leaving the reasoning switch out"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(switches); i++) {
        if (think_switches_sent(plan) & switches[i].field &&
            pattern_matches(&switches[i].name, subject)) {
            trial->refused_switches |= switches[i].field;
            return switches[i].change;
        }
    }
    return NULL;
}

// The quirks that would change this request.
static guint untried_quirks(const RequestPlan *plan) {
    const Request *request = plan->request;
    guint idle = plan->quirks.flags;
    idle |= request->schema ? 0 : QUIRK_NO_SCHEMA;
    idle |= request->stop && !plan->allowance ? 0 : QUIRK_NO_STOP;
    idle |= request->settings.top_p ? 0 : QUIRK_NO_TOP_P;
    idle |= request->want == WANT_WEIGHTS ? 0 : QUIRK_FEW_LOGPROBS;
    idle |= plan->stream ? 0 : QUIRK_NO_STREAM | QUIRK_NO_STREAM_OPTIONS;
    idle |= request->leaves_temperature ? QUIRK_NO_TEMPERATURE : 0;
    idle |= request->chat && !chat_member(request->chat, "seed") ? QUIRK_NO_SEED : 0;
    bool may_be_marked = plan->endpoint->service->dialect == DIALECT_ANTHROPIC ||
                         openai_cache_marks(plan).is_explicit;
    idle |= may_be_marked ? 0 : QUIRK_NO_CACHE_MARKS;
    idle |= think_mode(plan) == THINK_ON ? 0 : QUIRK_ADAPTIVE_THINKING;
    return ~idle;
}

// For a parameter that `subject` names.
static const char *adapt_parameter(const char *subject, const RequestPlan *plan, Quirks *trial) {
    static struct {
        Quirk quirk;
        Pattern name;
        const char *change;
    } changes[] = {
        {QUIRK_OTHER_LIMIT_NAME,
         {"(?i)(?:unsupported|unrecognized|unknown|not supported|extra inputs|instead)"
          ".*max_(?:completion_)?tokens|max_(?:completion_)?tokens.*(?:unsupported|"
          "not supported|not permitted|instead|required)|max_completion_tokens.?$"},
         "trying the other of max_tokens and max_completion_tokens"},
        {QUIRK_NO_SCHEMA,
         {"(?i)response.format|json.schema|\\bschema\\b|grammar"},
         "leaving response_format out"},
        {QUIRK_NO_CACHE_MARKS, {"prompt_cache_|cache_control"}, "leaving the cache marks out"},
        {QUIRK_ADAPTIVE_THINKING, {"\\badaptive\\b"}, "letting the model choose how long to think"},
        {QUIRK_NO_TEMPERATURE, {"(?i)\\btemperature\\b"}, "leaving the temperature out"},
        {QUIRK_NO_TOP_P, {"\\btop_p\\b"}, "leaving top_p out"},
        {QUIRK_NO_SEED, {"\\bseed\\b"}, "leaving the seed out"},
        {QUIRK_NO_STOP, {"\\bstop(?:_sequences)?\\b"}, "cutting at the stop text here"},
        {QUIRK_NO_STREAM_OPTIONS, {"stream_options"}, "leaving stream_options out"},
        {QUIRK_NO_STREAM, {"(?i)\\bstream(?:ing)?\\b"}, "asking for whole replies"},
        {QUIRK_FEW_LOGPROBS,
         {"top_logprobs.*(?:less than|at most|<=|maximum)"},
         "asking for fewer log-probabilities"},
    };
    PATTERN(samples, "(?i)(?<![\\w\\\\])n\\b|candidate|n_cmpl");
    PATTERN(ceiling, "(?:<= ?|at most |maximum (?:of|is) )(\\d{1,6})");
    if (plan->count > 1 && pattern_matches(&samples, subject)) {
        gint64 most = number_in(&ceiling, subject);
        return limit_samples(trial, most > 0 && most < plan->count ? most : 1);
    }
    guint untried = untried_quirks(plan);
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
        if (untried & changes[i].quirk && pattern_matches(&changes[i].name, subject)) {
            trial->flags |= changes[i].quirk;
            return changes[i].change;
        }
    }
    return drop_think_switch(subject, plan, trial);
}

// Where no cause is named, tries the likeliest one. Returns whether there is any left to try.
// A server of no known service is sent every kind of switch, and may well refuse one.
static bool adapt_by_guess(const RequestPlan *plan, Quirks *trial) {
    if (plan->count > 1)
        return limit_samples(trial, 1) != NULL;
    if (untried_quirks(plan) & QUIRK_NO_SCHEMA) {
        trial->flags |= QUIRK_NO_SCHEMA;
        return true;
    }
    guint sent = plan->endpoint->service->base_env ? 0 : think_switches_sent(plan);
    trial->refused_switches |= sent & ~SWITCH_EFFORT ? sent & ~SWITCH_EFFORT : sent;
    return sent != 0;
}

// Returns `change`, or NULL if the request had that quirk already.
static const char *add_quirk(Quirk quirk, const char *change, const RequestPlan *plan,
                             Quirks *trial) {
    if (plan_has(plan, quirk))
        return NULL;
    trial->flags |= quirk;
    return change;
}

static const char *turn_thinking_off(const RequestPlan *plan, Quirks *trial) {
    guint switches = plan->endpoint->service->think_switches & ~plan->quirks.refused_switches;
    if (!(switches & (SWITCH_THINKING | SWITCH_REASONING)) || think_mode(plan) == THINK_OFF)
        return NULL;
    return add_quirk(QUIRK_NO_THINKING, "turning thinking off for this reply", plan, trial);
}

static const char *drop_signatures(json_t *members, Quirks *trial) {
    guint sent = 0;
    const char *name;
    json_t *kind;
    json_object_foreach(members, name, kind) {
        sent |= (guint)json_integer_value(kind) & MEMBERS_SIGNED;
    }
    trial->refused_members |= sent;
    return sent ? "leaving the earlier signatures out" : NULL;
}

// For what a chat's earlier messages lack, or should not have.
static const char *adapt_history(const ServiceError *reported, const RequestPlan *plan,
                                 Quirks *trial) {
    PATTERN(bad_signature,
            "(?i)(?:invalid|corrupted)\\W{1,4}(?:thought.)?signature|signature.{0,30}(?:invalid|"
            "not valid)|thinking.{0,80}cannot be modified|encrypted.content.{0,60}could not be|"
            "cannot contain .?thinking|contains any thinking blocks");
    PATTERN(no_signature, "(?i)missing.{0,8}thought_signature|reasoning.details.{0,20}preserved");
    PATTERN(wants_details, "(?i)reasoning.details");
    PATTERN(
        no_reasoning,
        "(?i)reasoning_content.{0,60}(?:passed back|is missing)|missing.{0,8}reasoning_content");
    PATTERN(no_block, "Expected .?thinking|must start with a thinking block");
    const char *words = reported->words;
    const Service *service = plan->endpoint->service;
    g_autoptr(json_t) members = history_members(plan);
    const char *change =
        pattern_matches(&bad_signature, words) ? drop_signatures(members, trial) : NULL;
    if (change)
        return change;
    if (pattern_matches(&no_signature, words)) {
        bool as_details =
            service->think_switches & SWITCH_REASONING || pattern_matches(&wants_details, words);
        return add_quirk(as_details ? QUIRK_NEEDS_DETAILS : QUIRK_NEEDS_SIGNATURE,
                         "marking the earlier calls as unsigned", plan, trial);
    }
    if (pattern_matches(&no_reasoning, words)) {
        change = add_quirk(QUIRK_NEEDS_REASONING, "sending blank reasoning where there is none",
                           plan, trial);
        return change ? change : turn_thinking_off(plan, trial);
    }
    if (pattern_matches(&no_block, words))
        return turn_thinking_off(plan, trial);
    const char *name =
        service->dialect == DIALECT_OPENAI ? service_error_member(reported, members) : NULL;
    if (!name)
        return NULL;
    trial->refused_members |= (guint)json_integer_value(json_object_get(members, name));
    return "leaving that member of the messages out";
}

// For a model that cannot be forced to call a tool, or not while it thinks. The call that a client
// requires counts for more than the thinking.
static const char *adapt_tool_choice(const char *words, const RequestPlan *plan, Quirks *trial) {
    PATTERN(thinking, "(?i)\\bthinking\\b");
    const ChatBody *chat = plan->request->chat;
    if (!chat || !chat->must_call || !strstr(words, "tool_choice"))
        return NULL;
    const char *change = pattern_matches(&thinking, words) ? turn_thinking_off(plan, trial) : NULL;
    return change ? change
                  : add_quirk(QUIRK_NO_FORCED_CHOICE, "asking for the call in words", plan, trial);
}

// For a model that takes tools only with no reasoning, or that lacks the level: an agent names an
// effort whatever its model is. An effort that no service knows is the client's mistake.
static const char *adapt_effort(const char *words, const RequestPlan *plan, Quirks *trial) {
    PATTERN(with_tools,
            "(?i)tools with reasoning_effort|reasoning_effort.{0,40} with .{0,12}tools");
    PATTERN(unknown, "does not support thinking|argument supplied: reasoning_effort|"
                     "reasoning_effort.? is not supported with this model");
    PATTERN(named, "(?i)(?:\\b|_)effort\\b|output_config: ");
    const ChatBody *chat = plan->request->chat;
    const char *effort = json_string_value(chat_member(chat, "reasoning_effort"));
    bool is_none =
        plan_has(plan, QUIRK_EFFORT_NONE) ||
        (effort ? g_str_equal(effort, "none")
                : think_switches_sent(plan) & SWITCH_EFFORT && think_mode(plan) == THINK_OFF);
    bool is_about_tools = chat_member(chat, "tools") && pattern_matches(&with_tools, words);
    if (is_about_tools && !is_none)
        return add_quirk(QUIRK_EFFORT_NONE, "setting reasoning_effort to none", plan, trial);
    bool is_level = effort && text_has_word("none minimal low medium high xhigh max", effort);
    bool is_refused = is_about_tools || (is_level && pattern_matches(&named, words)) ||
                      (effort && pattern_matches(&unknown, words)) ||
                      (plan_has(plan, QUIRK_EFFORT_NONE) && strstr(words, "reasoning_effort"));
    return is_refused ? add_quirk(QUIRK_NO_EFFORT, "sending no reasoning_effort", plan, trial)
                      : NULL;
}

// Each service has its own rules for a strict tool's schema. Reckon checks the calls either way.
static const char *adapt_strict(const char *words, const RequestPlan *plan, Quirks *trial) {
    PATTERN(of_tools, "(?i)\\bstrict\\b|schema for function|tools\\.\\d|grammar|too complex");
    return chat_has_strict_tool(plan->request->chat) && pattern_matches(&of_tools, words)
               ? add_quirk(QUIRK_NO_STRICT, "marking no tool as strict", plan, trial)
               : NULL;
}

// An agent cannot take back what a tool gave, so a model that sees no images would end its chat.
static const char *adapt_images(const char *words, const RequestPlan *plan, Quirks *trial) {
    PATTERN(images, "(?i)image|\\bvision\\b|multi.?modal|content must be a string");
    const ChatBody *chat = plan->request->chat;
    return chat && chat_has_image_from(chat, "tool") && pattern_matches(&images, words)
               ? add_quirk(QUIRK_NO_TOOL_IMAGES, "leaving the tools' images out", plan, trial)
               : NULL;
}

static const char *adapt_chat(const ServiceError *reported, const RequestPlan *plan,
                              Quirks *trial) {
    if (!plan->request->chat)
        return NULL;
    const char *change = adapt_tool_choice(reported->words, plan, trial);
    change = change ? change : adapt_effort(reported->words, plan, trial);
    change = change ? change : adapt_strict(reported->words, plan, trial);
    return change ? change : adapt_history(reported, plan, trial);
}

// Leaving such a setting out would hide the mistake.
static bool is_out_of_range(const ServiceError *reported, const Request *request) {
    PATTERN(out_of_range,
            "(?i)(temperature|top_p).{0,80}(?:range|between|greater|less than|at most|"
            "maximum|minimum|must be in|[<>]=)");
    g_autofree char *name = pattern_first(&out_of_range, reported->message, 1);
    return name && (g_ascii_strcasecmp(name, "temperature") == 0 ||
                    (request->chat && chat_member(request->chat, "top_p")));
}

// The model's name and --extra-body are none of a client's doing.
static bool is_about_the_setup(const ServiceError *reported, const Request *request) {
    PATTERN(model, "(?i)^'model'|(?:invalid|unknown|not a valid) model|"
                   "model.{0,60}(?:not found|not exist|decommissioned)");
    const char *extra = request->settings.extra_body;
    g_autoptr(json_t) members = extra ? json_loads(extra, 0, NULL) : NULL;
    return pattern_matches(&model, reported->subject) || service_error_member(reported, members);
}

static const char *clients_member(const ServiceError *reported, const Request *request) {
    return request->chat ? service_error_member(reported, request->chat->members) : NULL;
}

// `advice` is set to what was changed, or to what the user can do.
static ErrorActionKind judge_request(const ServiceError *reported, const RequestPlan *plan,
                                     Quirks *trial, Quirks *own, const char **advice) {
    PATTERN(bad_generation, "tool_use_failed|json_validate_failed|output_parse_failed");
    PATTERN(filtered,
            "content_filter|content_policy|requires moderation|flagged_input|was flagged");
    PATTERN(feature, "(?i)logprobs|grammar|structured_outputs|ebnf");
    PATTERN(bad_key, "(?i)API[_ ]key[_ ](?:not valid|invalid)|valid API key");
    const Request *request = plan->request;
    // Groq gives a 400 for what the model wrote, and quotes that.
    if (pattern_matches(&bad_generation, reported->everything))
        return ACTION_FAIL_CALL;
    if ((*advice = adapt_reply_limit(reported->message, plan, trial, own)))
        return ACTION_ADAPT;
    if (service_error_is_overflow(reported))
        return ACTION_OVERFLOW;
    if (pattern_matches(&filtered, reported->everything) || is_out_of_range(reported, request))
        return plan->is_clients ? ACTION_BAD_REQUEST : ACTION_FAIL_CALL;
    bool forbidden = reported->status == 403 || pattern_matches(&bad_key, reported->everything);
    if (!forbidden && ((*advice = adapt_chat(reported, plan, trial)) ||
                       (*advice = adapt_parameter(reported->subject, plan, trial))))
        return ACTION_ADAPT;
    if (pattern_matches(&feature, reported->subject) &&
        (*advice = want_missing_advice(request->want)))
        return ACTION_STOP;
    if (forbidden)
        return ACTION_STOP;
    if (reported->status == 413 && plan->count == 1)
        return ACTION_OVERFLOW;
    if (!clients_member(reported, request) && adapt_by_guess(plan, trial))
        return ACTION_ADAPT;
    return request->chat && !is_about_the_setup(reported, request) ? ACTION_BAD_REQUEST
                                                                   : ACTION_FAIL_CALL;
}

static ErrorActionKind judge(const ServiceError *reported, const RequestPlan *plan, Quirks *trial,
                             Quirks *own, const char **advice) {
    long status = reported->status;
    if (reported->shortage == SHORT_OF_QUOTA) {
        *advice = "the quota or credit is used up";
        return ACTION_STOP;
    }
    if (strstr(reported->message, "Request too large") && (status == 413 || status == 429))
        return (*advice = adapt_to_rate(reported->message, plan, own)) ? ACTION_ADAPT
                                                                       : ACTION_OVERFLOW;
    if (reported->shortage == SHORT_OF_RATE)
        return ACTION_SLOW_DOWN;
    // Services refuse an image with any of 400, 404 and 500.
    if ((*advice = adapt_images(reported->words, plan, trial)))
        return ACTION_ADAPT;
    // A gateway may report its provider's refusal as a failure of its own.
    if (status >= 500 && service_error_is_overflow(reported))
        return ACTION_OVERFLOW;
    // OpenRouter finds no provider for a forced choice.
    if (status == 404 && (*advice = adapt_tool_choice(reported->words, plan, trial)))
        return ACTION_ADAPT;
    if (status == 408 || status == 409 || (status >= 500 && status != 501))
        return ACTION_RETRY;
    if (status == 400 || status == 403 || status == 413 || status == 422)
        return judge_request(reported, plan, trial, own, advice);
    if (status == 404 || status == 405 || status == 501)
        *advice = "check the model's name and the URL, which usually ends in /v1";
    return ACTION_STOP;
}

ErrorAction error_action_for(const Refusal *refusal, const RequestPlan *plan, Quirks *trial,
                             Quirks *own) {
    PATTERN(retry_delay, "(?:\"retryDelay\":\"|try again in )([\\d.]+)s\\b");
    const Endpoint *endpoint = plan->endpoint;
    g_auto(ServiceError) reported = service_error_read(refusal, endpoint);
    g_autofree char *delay = pattern_first(&retry_delay, reported.everything, 1);
    const char *advice = NULL;
    ErrorAction action = {.kind = judge(&reported, plan, trial, own, &advice),
                          .wait = delay && !refusal->retry_after ? g_ascii_strtod(delay, NULL)
                                                                 : refusal->retry_after};
    GString *message = g_string_new(NULL);
    g_string_printf(message, "HTTP %ld%s%s", reported.status, *reported.message ? ": " : "",
                    reported.message);
    if (advice)
        g_string_append_printf(message, " (%s)", advice);
    action.change = action.kind == ACTION_ADAPT ? advice : NULL;
    if (action.kind == ACTION_OVERFLOW)
        action.overflow = overflow_read(reported.message);
    if (action.kind == ACTION_BAD_REQUEST)
        action.member = clients_member(&reported, plan->request);
    g_autofree char *location = refusal->location ? url_for_display(refusal->location) : NULL;
    if (location) {
        endpoint_redact(endpoint, &location);
        g_string_append_printf(
            message,
            " (it redirects to %s, which is not followed, lest a key go astray; give the right address)",
            location);
    }
    if (reported.status == 401 && endpoint->key_env)
        g_string_append_printf(message, " (check %s)", endpoint->key_env);
    else if (reported.status == 401)
        g_string_append(message, " (no key was sent; name its variable with --key-env)");

    bool retries = action.kind == ACTION_RETRY || action.kind == ACTION_SLOW_DOWN;
    if (retries && action.wait > LONGEST_WAIT_SECONDS) {
        g_string_append_printf(message, " (it asks for a wait of %.0f s; run again later)",
                               action.wait);
        action.kind = ACTION_STOP;
    } else if (retries && refusal->forbids_retry) {
        action.kind = ACTION_FAIL_CALL;
    }
    if (!refusal->forbids_retry || reported.shortage == SHORT_OF_QUOTA)
        action.shortage = reported.shortage;
    action.message = g_string_free(message, FALSE);
    return action;
}

void error_action_clear(ErrorAction *action) {
    g_free(action->message);
}
