#include "search/spec.h"

#include "base/error.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

const char *const switch_words[] = {"off", "on", NULL};

const Param *key_find(const Param *const *keys, const char *name) {
    for (; keys && *keys; keys++)
        if (g_ascii_strcasecmp((*keys)->name, name) == 0)
            return *keys;
    return NULL;
}

bool key_read(const Param *key, const Task *task, const char *text, double *value, GError **error) {
    bool is_on = false;
    if (key->find_word)
        return (*value = key->find_word(task, text, error)) >= 0;
    if (key->words == switch_words && text_to_switch(text, &is_on)) {
        *value = is_on;
        return true;
    }
    if (key->words) {
        g_autofree char *what = g_strconcat("value of ", key->name, NULL);
        *value = text_index(text, key->words);
        return *value >= 0 || fail_unknown(error, what, text, key->words);
    }
    if (isnan(key->default_value) && g_ascii_strcasecmp(text, "none") == 0) {
        *value = NAN;
        return true;
    }
    if (text_to_number(text, value) && *value >= key->least && *value <= key->most &&
        (key->fractional || *value == floor(*value)))
        return true;
    g_autofree char *shown = text_excerpt(text, 40);
    return fail(error, ERROR_USAGE, "%s must be a %s from %.10g to %.10g, not '%s'", key->name,
                key->fractional ? "number" : "whole number", key->least, key->most, shown);
}

void spec_wrap(Spec *spec, const Strategy *wrapper) {
    g_assert(spec->wrapper_count < MOST_WRAPPERS);
    spec->wrappers[spec->wrapper_count++] = wrapper;
}

const Strategy *spec_unwrap(Spec *spec) {
    return spec->wrapper_count ? spec->wrappers[--spec->wrapper_count] : NULL;
}

// Past the last setting when the key has none.
static guint position_of(const Spec *spec, const Param *key) {
    guint position = 0;
    while (position < spec->setting_count && spec->settings[position].key != key)
        position++;
    return position;
}

void spec_set(Spec *spec, const Param *key, double value, bool is_written) {
    guint position = position_of(spec, key);
    g_assert(position < MOST_SETTINGS);
    spec->settings[position].key = key;
    spec->settings[position].value = value;
    spec->settings[position].is_written = is_written;
    spec->setting_count = MAX(spec->setting_count, position + 1);
}

static bool fail_unknown_key(const Strategy *strategy, const char *name, GError **error) {
    const char *names[MOST_SETTINGS + 1] = {0};
    for (guint i = 0; strategy->keys && strategy->keys[i]; i++)
        names[i] = strategy->keys[i]->name;
    return fail_unknown(error, "parameter", name, names);
}

bool spec_set_all(Spec *spec, const char *text, bool is_written, GError **error) {
    g_auto(GStrv) pairs = g_strsplit(text ? text : "", ",", -1);
    for (char **pair = pairs; *pair; pair++) {
        if (text_is_blank(*pair))
            continue;
        g_auto(GStrv) sides = g_strsplit(*pair, "=", 2);
        const Param *key = key_find(spec->strategy->keys, g_strstrip(sides[0]));
        double value = 0;
        if (!(key ? key_read(key, spec->task, sides[1] ? g_strstrip(sides[1]) : "", &value, error)
                  : fail_unknown_key(spec->strategy, sides[0], error))) {
            g_prefix_error(error, "%s: ", spec->strategy->name);
            return false;
        }
        spec_set(spec, key, value, is_written);
    }
    return true;
}

bool spec_is_written(const Spec *spec, const Param *key) {
    guint position = position_of(spec, key);
    return position < spec->setting_count && spec->settings[position].is_written;
}

void spec_fill_budget(Spec *spec) {
    const Param *key = spec->strategy->effort;
    if (key && !spec_is_written(spec, key))
        spec_set(spec, key, key->most, false);
    spec->fills_budget = true;
}

bool spec_takes(const Spec *spec, const Param *key) {
    for (const Param *const *taken = spec->strategy->keys; taken && *taken; taken++)
        if (*taken == key)
            return key != spec->strategy->optional_key || spec_is_written(spec, key);
    return false;
}

double spec_value(const Spec *spec, const Param *key) {
    guint position = position_of(spec, key);
    if (position < spec->setting_count)
        return spec->settings[position].value;
    return key->default_fn ? key->default_fn(spec) : key->default_value;
}

guint spec_count(const Spec *spec, const Param *key) {
    return (guint)spec_value(spec, key);
}

bool spec_is_on(const Spec *spec, const Param *key) {
    return spec_takes(spec, key) && spec_value(spec, key);
}

bool spec_is_rated(const Spec *spec) {
    return spec->task->scoring.ratings &&
           !(spec->strategy->skips_ratings && spec->strategy->skips_ratings(spec));
}

bool spec_needs_person(const Spec *spec) {
    return spec->strategy->needs_person && spec->strategy->needs_person(spec);
}

static char *value_to_text(const Spec *spec, const Param *key) {
    if (isnan(spec_value(spec, key)))
        return g_strdup("none");
    if (key->word_at)
        return g_strdup(key->word_at(spec->task, spec_count(spec, key)));
    return key->words ? g_strdup(key->words[spec_count(spec, key)])
                      : text_from_number(spec_value(spec, key));
}

char *spec_to_text(const Spec *spec) {
    GString *text = g_string_new(spec->strategy->name);
    const Param *const *keys = spec->strategy->keys;
    for (guint i = 0; keys && keys[i]; i++) {
        if (!spec_takes(spec, keys[i]))
            continue;
        g_autofree char *value = value_to_text(spec, keys[i]);
        g_string_append_printf(text, "%c%s=%s", i ? ',' : ':', keys[i]->name, value);
    }
    return g_string_free(text, FALSE);
}

char *spec_text_with(const char *spec, const char *key, const char *value) {
    g_auto(GStrv) pieces = g_strsplit_set(spec, ":,", -1);
    GString *text = g_string_new(pieces[0]);
    char separator = ':';
    for (char **pair = pieces + (*pieces != NULL); *pair; pair++) {
        g_autofree char *name = g_strstrip(g_strndup(*pair, strcspn(*pair, "=")));
        if (*name && g_ascii_strcasecmp(name, key) != 0) {
            g_string_append_printf(text, "%c%s", separator, *pair);
            separator = ',';
        }
    }
    if (value)
        g_string_append_printf(text, "%c%s=%s", separator, key, value);
    return g_string_free(text, FALSE);
}
