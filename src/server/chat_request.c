#include "server/chat_request.h"

#include "base/limits.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

#define INVALID(param, ...) reject(rejection, 400, "invalid_value", param, __VA_ARGS__)
#define UNSUPPORTED(param, ...) reject(rejection, 400, "unsupported_parameter", param, __VA_ARGS__)

enum { MOST_QUEUED_BYTES = 128 << 20 };

bool reject(Rejection *rejection, guint status, const char *code, const char *param,
            const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *rejection = (Rejection){status, code, param, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    return false;
}

void rejection_clear(Rejection *rejection) {
    g_free(rejection->message);
}

// NULL for JSON null too.
static json_t *member(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

// Clients send many of these with a value that asks for nothing.
static bool asks_for_something(const json_t *value) {
    return json_is_true(value) || json_number_value(value) || json_array_size(value) ||
           json_object_size(value) ||
           (json_is_string(value) &&
            text_index(json_string_value(value), (const char *const[]){"", "none", "auto", NULL}) <
                0);
}

static bool check_features(const json_t *body, Rejection *rejection) {
    static const char *const lacking[] = {
        "tools",      "functions", "tool_choice", "function_call",      "logprobs", "top_logprobs",
        "logit_bias", "audio",     "prediction",  "web_search_options", NULL};
    for (const char *const *name = lacking; *name; name++)
        if (asks_for_something(member(body, *name)))
            return UNSUPPORTED(
                *name, "'%s' is not supported: the reply is the text of a search's answer", *name);
    const json_t *modalities = member(body, "modalities");
    for (size_t i = 0; i < json_array_size(modalities); i++)
        if (g_strcmp0(json_string_value(json_array_get(modalities, i)), "text") != 0)
            return UNSUPPORTED("modalities", "'modalities' other than text are not supported");
    const json_t *format = member(body, "response_format");
    if (format && g_strcmp0(json_text_at(format, "type"), "text") != 0)
        return UNSUPPORTED("response_format",
                           "'response_format' is not supported: the task sets the answer's form");
    return !member(body, "n") || json_number_value(member(body, "n")) == 1 ||
           UNSUPPORTED(
               "n",
               "'n' must be 1: a search gives one answer. For more samples, use a model such as cot-sc:n=8");
}

static char *read_content(const json_t *content, size_t index, Rejection *rejection) {
    if (json_is_string(content))
        return g_strdup(json_string_value(content));
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(content); i++) {
        const json_t *part = json_array_get(content, i);
        if (g_strcmp0(json_text_at(part, "type"), "text") != 0 || !json_text_at(part, "text")) {
            UNSUPPORTED("messages",
                        "messages[%zu] has a part that is not text, which is not supported", index);
            return NULL;
        }
        g_string_append_printf(text, "%s%s", i ? "\n" : "", json_text_at(part, "text"));
    }
    if (json_is_array(content))
        return g_string_free(g_steal_pointer(&text), FALSE);
    INVALID("messages", "messages[%zu] needs 'content': a string, or a list of text parts", index);
    return NULL;
}

// Sets `*role` to "system", "user" or "assistant".
static char *read_message(const json_t *message, size_t index, const char **role,
                          Rejection *rejection) {
    static const char *const names[] = {"system", "user",     "assistant", "developer",
                                        "tool",   "function", NULL};
    static const char *const roles[] = {"system", "user", "assistant", "system"};
    int name =
        json_text_at(message, "role") ? text_index(json_text_at(message, "role"), names) : -1;
    if (name < 0) {
        INVALID("messages", "messages[%zu] needs a 'role': system, developer, user or assistant",
                index);
        return NULL;
    }
    if (name >= (int)G_N_ELEMENTS(roles) || asks_for_something(member(message, "tool_calls"))) {
        UNSUPPORTED("messages", "messages[%zu] is part of a tool call, and tools are not supported",
                    index);
        return NULL;
    }
    *role = roles[name];
    return read_content(member(message, "content"), index, rejection);
}

// The last turn is the problem, and the rest is its context.
static bool read_messages(Chat *chat, const json_t *messages, Rejection *rejection) {
    if (!json_array_size(messages) || json_array_size(messages) > LIMIT_REQUEST_MESSAGES)
        return INVALID("messages", "'messages' must be a list of 1 to %d messages",
                       LIMIT_REQUEST_MESSAGES);
    g_autoptr(GString) system = g_string_new(NULL);
    g_autofree char *last = NULL;
    const char *last_role = "";
    for (size_t i = 0; i < json_array_size(messages); i++) {
        const char *role = NULL;
        g_autofree char *text = read_message(json_array_get(messages, i), i, &role, rejection);
        if (!text)
            return false;
        if (strcmp(role, "system") != 0) {
            if (last)
                reckon_run_add_message(chat->run, last_role, last, NULL);
            g_free(last);
            last = g_steal_pointer(&text);
            last_role = role;
        } else if (!text_is_blank(text)) {
            g_string_append(g_string_append(system, system->len ? "\n\n" : ""), text);
        }
    }
    if (strcmp(last_role, "user") != 0)
        return INVALID("messages", "the last turn must be the user's: it is the problem to solve");
    if (system->len)
        reckon_run_add_message(chat->run, "system", system->str, NULL);
    g_autoptr(reckon_error) error = NULL;
    return !reckon_run_set_input(chat->run, NULL, last, &error) ||
           INVALID("messages", "%s", reckon_error_message(error));
}

// Leaves `*number` as it is when the member is absent.
static bool read_number(const json_t *body, const char *key, double least, double most,
                        double *number, Rejection *rejection) {
    const json_t *value = member(body, key);
    if (!value)
        return true;
    *number = json_number_value(value);
    return (json_is_number(value) && *number >= least && *number <= most) ||
           INVALID(key, "'%s' must be a number from %g to %g", key, least, most);
}

static void set_number(reckon_run *run, const char *option, double number) {
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    if (!isnan(number))
        reckon_run_set_option(run, option, g_ascii_dtostr(digits, sizeof digits, number), NULL);
}

static void set_seed(reckon_run *run, guint64 seed) {
    g_autofree char *digits = g_strdup_printf("%" G_GUINT64_FORMAT, seed);
    reckon_run_set_option(run, "seed", digits, NULL);
}

static bool read_sampling(Chat *chat, const json_t *body, bool replay, Rejection *rejection) {
    static const struct {
        const char *name;
        double neutral;
    } hints[] = {{"top_p", 1}, {"top_k", 0}, {"frequency_penalty", 0}, {"presence_penalty", 0}};
    double temperature = NAN;
    double tokens = NAN;
    if (!read_number(body, "temperature", 0, 2, &temperature, rejection) ||
        !read_number(body, "max_tokens", 1, 1e9, &tokens, rejection) ||
        !read_number(body, "max_completion_tokens", 1, 1e9, &tokens, rejection))
        return false;
    set_number(chat->run, "temperature", temperature);
    set_number(chat->run, "token-ceiling", floor(tokens));
    const json_t *seed = member(body, "seed");
    if (seed && !json_is_integer(seed))
        return INVALID("seed", "'seed' must be a whole number");
    if (seed)
        set_seed(chat->run, (guint64)json_integer_value(seed));
    else if (!replay)
        set_seed(chat->run, (guint64)g_random_int() << 16 ^ g_random_int());
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++)
        if (member(body, hints[i].name) &&
            json_number_value(member(body, hints[i].name)) != hints[i].neutral)
            json_append_printf(chat->ignored, "%s", hints[i].name);
    if (member(body, "reasoning_effort"))
        json_append_printf(chat->ignored, "reasoning_effort");
    return true;
}

static bool read_budget(reckon_run *run, json_t *budget, Rejection *rejection) {
    if (budget && !json_is_object(budget))
        return INVALID("budget", "'budget' must be an object such as {\"calls\": 20}");
    static const char *const cap_names[] = {"calls", "tokens", "usd", "seconds", NULL};
    const char *name;
    json_t *value;
    json_object_foreach(budget, name, value) {
        int cap = text_index(name, cap_names);
        if (cap < 0 || !json_is_number(value) || json_number_value(value) < 0)
            return INVALID("budget",
                           "'budget' takes numbers from 0 for calls, tokens, usd and seconds");
        g_autofree char *number = text_from_number(json_number_value(value));
        g_autofree char *setting = g_strconcat(cap_names[cap], "=", number, NULL);
        if (reckon_run_set_option(run, "problem-budget", setting, NULL))
            return INVALID("budget", "this server knows no price for its model");
    }
    return true;
}

static bool read_delivery(Chat *chat, const json_t *body, Rejection *rejection) {
    enum { MOST_STOPS = 16 };
    json_t *stop = member(body, "stop");
    g_autoptr(json_t) stops = json_is_array(stop) ? json_incref(stop) : json_pack("[O*]", stop);
    chat->stops = g_new0(char *, MOST_STOPS + 1);
    for (size_t i = 0; i < json_array_size(stops); i++) {
        if (i == MOST_STOPS || !json_string_length(json_array_get(stops, i)))
            return INVALID("stop", "'stop' takes up to %d texts, none of them empty", MOST_STOPS);
        chat->stops[i] = g_strdup(json_string_value(json_array_get(stops, i)));
    }
    chat->streams = json_is_true(member(body, "stream"));
    chat->wants_usage = json_is_true(member(member(body, "stream_options"), "include_usage"));
    return !member(body, "stream") || json_is_boolean(member(body, "stream")) ||
           INVALID("stream", "'stream' must be true or false");
}

// The first calls for all parts are made at once, so what could never be afforded must not begin.
static bool check_parts(const Chat *chat, Rejection *rejection) {
    const reckon_estimate *estimate = NULL;
    g_autoptr(reckon_error) error = NULL;
    if (reckon_run_estimate(chat->run, &estimate, &error))
        return INVALID("messages", "%s", reckon_error_message(error));
    double parts = (double)estimate->parts;
    return parts < 2 ||
           (parts <= estimate->call_cap &&
            parts * (double)estimate->repeated_bytes <= MOST_QUEUED_BYTES) ||
           INVALID(
               "messages",
               "the input makes %.0f parts, too many for this request's budget or the length of its context",
               parts);
}

static bool read_body(Chat *chat, const Catalog *catalog, const json_t *body,
                      Rejection *rejection) {
    enum { LONGEST_NAME = 2000 };
    g_autoptr(GError) error = NULL;
    bool is_unknown = false;
    if (!(chat->model = g_strdup(json_text_at(body, "model"))) ||
        strlen(chat->model) > LONGEST_NAME)
        return INVALID("model", "'model' must be a name of the form [TASK/]STRATEGY[@MODEL]");
    if (!(chat->run = catalog_new_run(catalog, chat->model, &is_unknown, &error)))
        return is_unknown ? reject(rejection, 404, "model_not_found", "model", "%s", error->message)
                          : INVALID("model", "%s", error->message);
    reckon_run_set_option(chat->run, "one-of-many", "on", NULL);
    return check_features(body, rejection) &&
           read_messages(chat, member(body, "messages"), rejection) &&
           read_sampling(chat, body, catalog_default_engine(catalog)->replay, rejection) &&
           read_delivery(chat, body, rejection) &&
           read_budget(chat->run, member(body, "budget"), rejection) &&
           check_parts(chat, rejection);
}

Chat *chat_read(const Catalog *catalog, const char *body, size_t length, Rejection *rejection) {
    if (json_has_more_values(body, length, LIMIT_REQUEST_VALUES)) {
        reject(rejection, 413, "request_too_large", NULL,
               "the body has more than the limit of %d JSON values", LIMIT_REQUEST_VALUES);
        return NULL;
    }
    json_error_t fault;
    g_autoptr(json_t) json = json_loadb(body, length, 0, &fault);
    if (!json && json_error_code(&fault) == json_error_null_character)
        g_strlcpy(fault.text, "a text holds the character NUL", sizeof fault.text);
    if (!json_is_object(json)) {
        reject(rejection, 400, "invalid_json", NULL,
               "cannot read the body as a JSON object: line %d: %s", json ? 1 : fault.line,
               json ? "this is a list" : fault.text);
        return NULL;
    }
    g_autoptr(Chat) chat = g_new(Chat, 1);
    *chat = (Chat){.created = g_get_real_time() / G_USEC_PER_SEC,

                   .ignored = json_array()};
    return read_body(chat, catalog, json, rejection) ? g_steal_pointer(&chat) : NULL;
}

void chat_free(Chat *chat) {
    if (!chat)
        return;
    reckon_run_free(chat->run);
    g_strfreev(chat->stops);
    json_decref(chat->ignored);
    g_free(chat->model);
    g_free(chat);
}
