#include "eval/model_usage.h"

// A cost that is unknown for one row is unknown for all.
static void add_model(json_t *total, json_t *part) {
    const char *key;
    json_t *value;
    json_object_foreach(part, key, value) {
        const json_t *sum = json_object_get(total, key);
        if (json_is_null(value))
            json_object_set(total, key, value);
        else if (json_is_integer(sum))
            json_object_set_new(total, key,
                                json_integer(json_integer_value(sum) + json_integer_value(value)));
        else if (json_is_real(sum))
            json_object_set_new(total, key,
                                json_real(json_real_value(sum) + json_real_value(value)));
    }
}

void model_usage_add(json_t *totals, const json_t *row) {
    const json_t *models = json_object_get(row, "models");
    const json_t *sums = json_object_get(totals, "models");
    if (!sums)
        json_object_set_new(totals, "models", json_deep_copy(models));
    for (size_t i = 0; i < json_array_size(sums); i++)
        add_model(json_array_get(sums, i), json_array_get(models, i));
    if (json_is_true(json_object_get(row, "escalated")))
        json_object_set_new(totals, "escalated",
                            json_integer(json_count_at(totals, "escalated") + 1));
}
