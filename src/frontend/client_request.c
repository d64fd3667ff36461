#include "frontend/client_request.h"

#include "base/json_exact.h"
#include "base/limits.h"
#include "base/text.h"

#include <math.h>

bool reject(Rejection *rejection, guint status, const char *code, const char *param,
            const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    *rejection = (Rejection){status, code, param, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    return false;
}

// A rejection only borrows the member's name, so it gets a lasting copy.
const char *error_member(const reckon_error *error) {
    return g_intern_string(reckon_private_error_subject(error));
}

void rejection_clear(Rejection *rejection) {
    g_free(rejection->message);
}

json_t *rejection_to_json(const Rejection *rejection) {
    const char *type = rejection->status >= 500   ? "server_error"
                       : rejection->status == 429 ? "rate_limit_error"
                                                  : "invalid_request_error";
    return json_pack("{s{so ss ss? ss?}}", "error", "message",
                     json_text_or_null(rejection->message), "type", type, "param", rejection->param,
                     "code", rejection->code);
}

json_t *member(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

bool asks_for_something(const json_t *value) {
    return json_is_true(value) || json_number_value(value) || json_array_size(value) ||
           json_object_size(value) ||
           (json_is_string(value) &&
            text_index(json_string_value(value), (const char *const[]){"", "none", "auto", NULL}) <
                0);
}

bool refuse_members(const json_t *body, const char *const *names, Rejection *rejection) {
    for (; *names; names++)
        if (asks_for_something(member(body, *names)))
            return UNSUPPORTED(*names, "'%s' is not supported", *names);
    return true;
}

static json_t *parse_mended(const char *text, size_t length, json_error_t *error) {
    g_autofree char *mended = json_mend_characters(text, length, true);
    g_autofree char *marked = json_mark_numbers(mended, false);
    return json_loads(marked, 0, error);
}

json_t *body_parse(const char *text, size_t length, Rejection *rejection) {
    if (json_has_more_values(text, length, LIMIT_REQUEST_VALUES)) {
        reject(rejection, 413, "request_too_large", NULL,
               "the body has more than the limit of %d JSON values", LIMIT_REQUEST_VALUES);
        return NULL;
    }
    json_error_t parse_error;
    g_autoptr(json_t) json = json_loadb(text, length, 0, &parse_error);
    if (!json)
        json = parse_mended(text, length, &parse_error);
    if (json_is_object(json))
        return g_steal_pointer(&json);
    reject(rejection, 400, "invalid_json", NULL,
           "cannot read the body as a JSON object: line %d: %s", json ? 1 : parse_error.line,
           json ? "this is a list" : parse_error.text);
    return NULL;
}

bool budget_lower(reckon_run *run, const char *cap, double most) {
    g_autofree char *number = text_from_number(most);
    g_autofree char *setting = g_strconcat(cap, "=", number, NULL);
    return isinf(most) || !reckon_run_set_option(run, "problem-budget", setting, NULL);
}

// Models that fill in a tool's arguments often write an object as a text: its JSON, or the caps as
// --budget takes them. Anything else is returned as it is.
static json_t *budget_as_object(json_t *budget) {
    const char *text = json_string_value(budget);
    if (!text)
        return json_incref(budget);
    json_t *parsed = json_loads(text, JSON_DECODE_ANY, NULL);
    if (parsed)
        return parsed;
    json_t *caps = json_object();
    g_auto(GStrv) items = g_strsplit(text, ",", 16);
    for (char **item = items; *item; item++) {
        g_auto(GStrv) sides = g_strsplit(*item, "=", 2);
        if (!text_is_blank(*item))
            json_object_set_new(caps, g_strstrip(sides[0]),
                                sides[1] ? json_string(g_strstrip(sides[1])) : json_false());
    }
    return caps;
}

bool budget_read(reckon_run *run, json_t *given, Rejection *rejection) {
    g_autoptr(json_t) budget = budget_as_object(given);
    if (budget && !json_is_null(budget) && !json_is_object(budget))
        return INVALID("budget", "'budget' must be an object such as {\"calls\": 20}");
    static const char *const cap_names[] = {"calls", "tokens", "usd", "seconds", NULL};
    const char *name;
    json_t *value;
    json_object_foreach(budget, name, value) {
        int cap = text_index(name, cap_names);
        const char *text = json_string_value(value);
        if (cap >= 0 && (json_is_null(value) || (text && text_is_blank(text))))
            continue;
        double most = json_number_value(value);
        if (cap < 0 || !(text ? text_to_number(text, &most) : json_is_number(value)) || most < 0)
            return INVALID("budget",
                           "'budget' takes numbers from 0 for calls, tokens, usd and seconds");
        if (!budget_lower(run, cap_names[cap], most))
            return INVALID("budget", "this server knows no price for its model");
    }
    return true;
}

// A budget ended the search before any reply had come.
static void reject_unstarted(const reckon_result *result, Rejection *rejection) {
    if (result->limit == RECKON_LIMIT_ENGINE)
        reject(rejection, 429, CODE_QUOTA, NULL, "the server's budget has no room for this: %s",
               result->limit_message);
    else if (result->usage->calls || result->limit == RECKON_LIMIT_TIME)
        reject(rejection, 504, "upstream_timeout", NULL,
               "the model gave no reply within the budget: %s", result->limit_message);
    else
        reject(rejection, 400, "budget_too_small", "budget", "the budget allows no call: %s",
               result->limit_message);
}

// A client can wait out a rate limit or an overload. Any other failure is the gateway's, even a
// wrong key, as that is not the client's key.
static void reject_upstream(const reckon_error *error, Rejection *rejection) {
    static const struct {
        guint status;
        const char *code;
        bool passes;
    } answers[] = {[SHORT_OF_NOTHING] = {502, "upstream_error"},
                   [SHORT_OF_RATE] = {429, CODE_RATE_LIMIT, true},
                   [SHORT_OF_CAPACITY] = {503, CODE_OVERLOADED, true},
                   [SHORT_OF_QUOTA] = {429, CODE_QUOTA}};
    RetryAdvice advice = failure_retry_advice(error);
    reject(rejection, answers[advice.shortage].status, answers[advice.shortage].code, NULL,
           "the model failed: %s", reckon_error_message(error));
    if (answers[advice.shortage].passes)
        rejection->retry_after = (guint)fmin(fmax(ceil(advice.wait), 1), G_MAXINT);
}

bool run_failed(const reckon_run *run, const reckon_error *error, Rejection *rejection) {
    const reckon_result *result = reckon_run_result(run);
    if (result && result->status == RECKON_SOLVED)
        return false;
    reckon_cause cause = error ? reckon_error_cause(error) : RECKON_CAUSE_OTHER;
    if (cause == RECKON_CAUSE_INPUT)
        reject(rejection, 400, "invalid_value", error_member(error), "%s",
               reckon_error_message(error));
    else if (cause == RECKON_CAUSE_CONTEXT)
        reject(rejection, 400, CODE_CONTEXT_LENGTH, "messages", "%s", reckon_error_message(error));
    else if (cause == RECKON_CAUSE_MODEL)
        reject_upstream(error, rejection);
    else if (error)
        reject(rejection, 500, "internal_error", NULL, "%s", reckon_error_message(error));
    else if (!result || result->stop == RECKON_STOP_INTERRUPTED)
        reject(rejection, 499, "cancelled", NULL, "the client hung up");
    else if (result->stop == RECKON_STOP_BUDGET && result->thoughts == 1)
        reject_unstarted(result, rejection);
    return rejection->status != 0;
}

const char *run_verdict(const reckon_result *result) {
    if (result->status == RECKON_SOLVED)
        return "Solved: the answer passed an exact check.";
    if (result->status == RECKON_UNVERIFIED)
        return "Unverified: this task has no exact check.";
    return result->answer ? "Unsolved: the best answer did not pass its check."
                          : "Unsolved: no answer was found.";
}
