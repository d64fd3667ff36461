#include "model/http/service_error.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

// An error inside a 200 stands for the status that it would have had.
static long status_inside(const json_t *error, const char *everything) {
    PATTERN(too_many, "rate_limit|RESOURCE_EXHAUSTED|insufficient_quota");
    PATTERN(unauthorised, "authentication_error|permission_error|invalid_api_key");
    PATTERN(bad_request, "invalid_request_error|context_length_exceeded|content_filter");
    gint64 code = json_count_at(error, "code");
    if (code >= 400 && code < 600)
        return (long)code;
    if (pattern_matches(&too_many, everything))
        return 429;
    if (pattern_matches(&unauthorised, everything))
        return 401;
    if (pattern_matches(&bad_request, everything))
        return 400;
    if (strstr(everything, "billing_error"))
        return 402;
    return strstr(everything, "overloaded_error") ? 529 : 500;
}

static Shortage shortage_of(long status, const char *everything) {
    PATTERN(exhausted, "insufficient_quota|enforced_spend_limit_reached|\"quotaId\":\"[^\"]*PerDay|"
                       "credit balance is too low|specified (?:workspace )?API usage limits");
    PATTERN(overloaded, "(?i)overloaded|over capacity|high demand");
    // OpenRouter holds credit for the requests under way, and Groq's flex tier can be full.
    if (strstr(everything, "in_flight_budget_exhausted") || status == 498)
        return SHORT_OF_RATE;
    if (status == 402 || pattern_matches(&exhausted, everything))
        return SHORT_OF_QUOTA;
    if (status == 429)
        return SHORT_OF_RATE;
    bool is_overloaded =
        status == 529 || (status >= 500 && pattern_matches(&overloaded, everything));
    return is_overloaded ? SHORT_OF_CAPACITY : SHORT_OF_NOTHING;
}

ServiceError service_error_read(const Refusal *refusal, const Endpoint *endpoint) {
    json_t *outer = refusal->document;
    if (json_is_array(outer))
        outer = json_array_get(outer, 0);
    json_t *error = json_object_get(outer, "error");
    const char *message = json_is_string(error) ? json_string_value(error) : NULL;
    if (!json_is_object(error))
        error = outer;
    ServiceError reported = {.status = refusal->status};
    reported.everything = error ? json_to_text(error, 0) : g_utf8_make_valid(refusal->body, -1);
    if (!message)
        message = json_text_at(error, "message");
    // OpenRouter's own message says only that its provider gave an error.
    const char *raw = json_text_at(json_object_get(error, "metadata"), "raw");
    g_autofree char *whole = g_strconcat(message ? message : reported.everything,
                                         message && raw ? ": " : NULL, raw, NULL);
    endpoint_redact(endpoint, &whole);
    reported.message = text_excerpt(whole, 300);
    reported.words = text_excerpt(whole, 2000);
    const char *parameter = json_text_at(error, "param");
    reported.subject = g_strdup_printf("'%s' %s", parameter ? parameter : "", reported.message);
    if (reported.status == 200)
        reported.status = status_inside(error, reported.everything);
    reported.shortage = shortage_of(reported.status, reported.everything);
    return reported;
}

// Whether the text has that name as a member's, and not as a word of its prose.
static bool names_member(const char *text, const char *name) {
    for (const char *at = text; *name && (at = strstr(at, name)); at++) {
        char before = at > text ? at[-1] : ' ';
        const char *after = at + strlen(name);
        if (g_ascii_isalnum(before) || before == '_' || g_ascii_isalnum(*after) || *after == '_')
            continue;
        if (strchr(name, '_') || strchr("'\"`.", before) || *after == ':' || *after == '[' ||
            (*after == '.' && g_ascii_isalnum(after[1])))
            return true;
    }
    return false;
}

const char *service_error_member(const ServiceError *reported, json_t *object) {
    const char *texts[] = {reported->subject, reported->words};
    const char *name;
    json_t *value;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        json_object_foreach(object, name, value) {
            if (names_member(texts[i], name))
                return name;
        }
    }
    return NULL;
}

bool service_error_is_overflow(const ServiceError *reported) {
    PATTERN(overflow, "(?i)context_length_exceeded|exceed_context_size|prompt is too long|maximum "
                      "context length|exceeds the maximum number of tokens|model's context length|"
                      "exceeds? (?:the )?(?:available )?context|context window|input is too long");
    return pattern_matches(&overflow, reported->everything);
}

void service_error_clear(ServiceError *reported) {
    g_free(reported->message);
    g_free(reported->words);
    g_free(reported->everything);
    g_free(reported->subject);
}
