// An evaluation's settings, by the names of the command's flags.
#include "base/error.h"
#include "base/text.h"
#include "eval/evaluation.h"

#include <stddef.h>

typedef enum { TAKES_TEXT, TAKES_TEXTS, TAKES_COUNT, TAKES_NOTHING } Takes;

static const struct {
    const char *name;
    size_t offset;
    Takes takes;
    guint most;
} settings[] = {
    {"strategy", offsetof(reckon_eval, strategies), TAKES_TEXTS},
    {"input-column", offsetof(reckon_eval, input_columns), TAKES_TEXTS},
    {"label-column", offsetof(reckon_eval, label_column)},
    {"rows", offsetof(reckon_eval, rows)},
    {"shard", offsetof(reckon_eval, shard)},
    {"generate", offsetof(reckon_eval, recipe)},
    {"data-format", offsetof(reckon_eval, data_format)},
    {"out", offsetof(reckon_eval, out)},
    {"sweep", offsetof(reckon_eval, sweep)},
    {"stride", offsetof(reckon_eval, stride), TAKES_COUNT, G_MAXINT},
    {"repeats", offsetof(reckon_eval, study.repeats), TAKES_COUNT, 10000},
    {"equal-budget", offsetof(reckon_eval, study.equal_tokens), TAKES_COUNT, G_MAXINT},
    {"parallel", offsetof(reckon_eval, parallel), TAKES_COUNT, MOST_PARALLEL},
    {"report", offsetof(reckon_eval, keeps_answers), TAKES_NOTHING},
    {"tune", offsetof(reckon_eval, tunes), TAKES_NOTHING},
    {"row-events", offsetof(reckon_eval, tells_rows), TAKES_NOTHING},
};

static bool set_count(guint *count, const char *name, guint most, const char *value,
                      GError **error) {
    guint64 number = 0;
    if (!g_ascii_string_to_unsigned(value, 10, 1, most, &number, NULL))
        return fail(error, ERROR_USAGE, "--%s must be a whole number from 1 to %u, not '%s'", name,
                    most, value);
    *count = (guint)number;
    return true;
}

static void add_text(GPtrArray **texts, const char *value) {
    if (!*texts)
        *texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(*texts, g_strdup(value));
}

bool evaluation_set(reckon_eval *eval, const char *name, const char *value, GError **error) {
    const char *names[G_N_ELEMENTS(settings) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        names[i] = settings[i].name;
    int index = text_index(name, names);
    if (index < 0)
        return fail_unknown(error, "setting", name, names);
    if (eval->columns.task)
        return fail(error, ERROR_USAGE, "set %s before the data is read", name);
    void *member = G_STRUCT_MEMBER_P(eval, settings[index].offset);
    Takes takes = settings[index].takes;
    if (takes == TAKES_NOTHING) {
        *(bool *)member = !value || text_index(value, switch_words) == 1;
        return !value || text_index(value, switch_words) >= 0 ||
               fail(error, ERROR_USAGE, "%s is on or off", name);
    }
    if (!value)
        return fail(error, ERROR_USAGE, "--%s needs a value", name);
    if (takes == TAKES_COUNT)
        return set_count(member, name, settings[index].most, value, error);
    if (takes == TAKES_TEXTS) {
        add_text(member, value);
    } else {
        g_free(*(char **)member);
        *(char **)member = g_strdup(value);
    }
    return true;
}

reckon_eval *evaluation_for(const Task *task) {
    reckon_eval *eval = g_new0(reckon_eval, 1);
    eval->stride = 1;
    eval->study = (Study){.task = task, .repeats = 1};
    return eval;
}

void evaluation_close(reckon_eval *eval) {
    if (eval->observer.destroy)
        eval->observer.destroy(eval->observer.payload);
    g_clear_pointer(&eval->tally, tally_free);
    study_clear(&eval->study);
    g_clear_pointer(&eval->data, data_free);
    columns_clear(&eval->columns);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        void *member = G_STRUCT_MEMBER_P(eval, settings[i].offset);
        if (settings[i].takes == TAKES_TEXTS)
            g_clear_pointer((GPtrArray **)member, g_ptr_array_unref);
        else if (settings[i].takes == TAKES_TEXT)
            g_free(*(char **)member);
    }
    json_decref(eval->summary);
    g_free(eval->text);
    g_free(eval);
}
