#include "server/rejection.h"

#include "base/limits.h"
#include "base/text.h"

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

json_t *body_parse(const char *text, size_t length, Rejection *rejection) {
    if (json_has_more_values(text, length, LIMIT_REQUEST_VALUES)) {
        reject(rejection, 413, "request_too_large", NULL,
               "the body has more than the limit of %d JSON values", LIMIT_REQUEST_VALUES);
        return NULL;
    }
    json_error_t fault;
    g_autoptr(json_t) json = json_loadb(text, length, 0, &fault);
    if (json_is_object(json))
        return g_steal_pointer(&json);
    if (!json && json_error_code(&fault) == json_error_null_character)
        g_strlcpy(fault.text, "a text holds the character NUL", sizeof fault.text);
    reject(rejection, 400, "invalid_json", NULL,
           "cannot read the body as a JSON object: line %d: %s", json ? 1 : fault.line,
           json ? "this is a list" : fault.text);
    return NULL;
}
