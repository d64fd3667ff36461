#include "api/result.h"

#include "base/text.h"
#include "solve/outcome.h"

#include <math.h>

static const char **lend_texts(const json_t *array) {
    const char **texts = g_new0(const char *, json_array_size(array) + 1);
    for (size_t i = 0; i < json_array_size(array); i++)
        texts[i] = json_string_value(json_array_get(array, i));
    return texts;
}

static reckon_usage usage_from_json(const json_t *usage) {
    const json_t *cost = json_object_get(usage, "cost_usd");
    return (reckon_usage){.calls = json_count_at(usage, "calls"),
                          .cached_calls = json_count_at(usage, "cached_calls"),
                          .prompt_tokens = json_count_at(usage, "prompt_tokens"),
                          .completion_tokens = json_count_at(usage, "completion_tokens"),
                          .cost_usd = json_is_number(cost) ? json_number_value(cost) : NAN,
                          .estimated = json_is_true(json_object_get(usage, "estimated"))};
}

Result *result_new(json_t *document) {
    Result *result = g_new(Result, 1);
    result->document = document;
    result->usage = usage_from_json(json_object_get(document, "usage"));
    result->result =
        (reckon_result){.id = json_text_at(document, "run"),
                        .task = json_text_at(document, "task"),
                        .strategy = json_text_at(document, "strategy"),
                        .model = json_text_at(document, "model"),
                        .status = text_index(json_text_at(document, "status"), status_names),
                        .stop = text_index(json_text_at(document, "stop"), stop_names),
                        .answer = json_text_at(document, "answer"),
                        .feedback = json_text_at(document, "feedback"),
                        .path = lend_texts(json_object_get(document, "path")),
                        .warnings = lend_texts(json_object_get(document, "warnings")),
                        .notes = lend_texts(json_object_get(document, "notes")),
                        .usage = &result->usage,
                        .thoughts = json_count_at(document, "thoughts"),
                        .visited = json_count_at(document, "visited"),
                        .expanded = json_count_at(document, "expanded"),
                        .hops = json_count_at(document, "hops"),
                        .volume = json_count_at(document, "volume"),
                        .seconds = json_number_value(json_object_get(document, "seconds"))};
    return result;
}

void result_free(Result *result) {
    if (!result)
        return;
    g_free((void *)result->result.path);
    g_free((void *)result->result.warnings);
    g_free((void *)result->result.notes);
    json_decref(result->document);
    g_free(result);
}
