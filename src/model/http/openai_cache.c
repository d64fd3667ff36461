#include "model/http/openai_cache.h"

#include "base/pattern.h"

#include <string.h>

enum { LEAST_CACHED_BYTES = 3072 }; // nothing under 1,024 tokens is cached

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

char *openai_cache_key(const Endpoint *endpoint, const Request *request) {
    return takes_marks(endpoint, request) ? request_prefix_digest(request, shared_messages(request))
                                          : NULL;
}
