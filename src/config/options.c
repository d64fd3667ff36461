#include "config/options.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "calls/budget.h"
#include "config/callbacks.h"
#include "model/reasoning.h"

#include <math.h>

// The types and the common scopes, as the table spells them.
#define SWITCH .type = TAKES_SWITCH
#define TEXT(label) .type = TAKES_TEXT, .info.argument = (label)
#define LIST(label) .type = TAKES_LIST, .info.argument = (label)
#define CHOICE(words) .type = TAKES_CHOICE, .info.argument = (words)
#define RANGE(label, from, to) .info.argument = (label), .least = (from), .most = (to)
#define COUNT(label, from, to) .type = TAKES_COUNT, RANGE(label, from, to)
#define NUMBER(label, from, to) .type = TAKES_NUMBER, RANGE(label, from, to)
#define PATH .type = TAKES_PATH, .info.argument = "FILE"
#define URLS .type = TAKES_URLS, .info.argument = "URL"
#define CAPS .type = TAKES_CAPS, .info.argument = "CAPS"
#define PRICE .type = TAKES_PRICE, .info.argument = "IN,OUT"
#define THINK .type = TAKES_THINK, .info.argument = "off|on|TOKENS"
#define JSON .type = TAKES_JSON, .info.argument = "JSON"
enum {
    ENGINE_OR_DEFAULTS = SCOPE_ENGINE | SCOPE_CONFIG_DEFAULTS,
    ENGINE_DEFAULTS_OR_MODEL = ENGINE_OR_DEFAULTS | SCOPE_CONFIG_MODEL,
    SOLVE_OR_ASK = COMMAND_SOLVE | COMMAND_ASK,
    COMMANDS_ON_ROWS = COMMAND_BATCH | COMMAND_EVAL | COMMAND_TUNE | COMMAND_LEARN,
    EVAL_OR_TUNE = SCOPE_EVAL | COMMAND_EVAL | COMMAND_TUNE | COMMAND_LEARN,
};

const Option option_table[OPTION_COUNT] = {
#define ROW(id, long_name, takes, where, ...) \
    [id] = {takes, .info.name = (long_name), .scopes = (where), .info.help = __VA_ARGS__},
#include "config/option_table.def"
};

int option_find(OptionScope scope, const char *name, GError **error) {
    const char *names[OPTION_COUNT + 1] = {0};
    g_autofree char *dashed = g_strdelimit(g_strdup(name), "_", '-');
    for (int id = 0, count = 0; id < OPTION_COUNT; id++) {
        if (!(option_table[id].scopes & scope))
            continue;
        if (g_ascii_strcasecmp(dashed, option_table[id].info.name) == 0)
            return id;
        names[count++] = option_table[id].info.name;
    }
    fail_unknown(error, scope == SCOPE_RUN ? "option of a run" : "option", name, names);
    return -1;
}

bool option_is_replaced(OptionId id) {
    OptionType type = option_table[id].type;
    return type != TAKES_LIST && type != TAKES_CAPS && type != TAKES_URLS;
}

reckon_options *options_new(void) {
    return g_new0(reckon_options, 1);
}

void options_unset(reckon_options *options, OptionId id) {
    g_clear_pointer(&options->values[id], g_ptr_array_unref);
}

void options_free(reckon_options *options) {
    if (!options)
        return;
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        options_unset(options, id);
    own_model_unref(options->own_model);
    options_free(options->fallback);
    g_free(options);
}

static int choice_of(const Option *option, const char *value) {
    g_auto(GStrv) words = g_strsplit(option->info.argument, "|", -1);
    return text_index(value, (const char *const *)words);
}

// Digits are read exactly, since a seed may be too large for a double. A count may be 1e6 too.
static bool read_count(const char *text, guint64 *count) {
    double number = 0;
    if (g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, count, NULL))
        return true;
    if (!text_to_number(text, &number) || number < 0 || number > 0x1p53 || number != floor(number))
        return false;
    *count = (guint64)number;
    return true;
}

static bool check_range(const Option *option, const char *value, GError **error) {
    bool is_count = option->type == TAKES_COUNT;
    double number = 0;
    return (text_to_number(value, &number) && number >= option->least && number <= option->most &&
            (!is_count || read_count(value, &(guint64){0}))) ||
           fail(error, ERROR_USAGE, "--%s must be a %s from %.16g to %.16g, not '%s'",
                option->info.name, is_count ? "whole number" : "number", option->least,
                option->most, value);
}

static bool check_value(const Option *option, const char *value, GError **error) {
    const char *name = option->info.name;
    g_autofree char *body = NULL;
    bool is_valid = true;
    // A label or a column's name may be blank, but none of the engine's options may.
    if (option->info.argument &&
        (!value || (option->scopes & SCOPE_ENGINE && text_is_blank(value))))
        return fail(error, ERROR_USAGE, "--%s needs a value: %s", name, option->info.argument);
    switch (option->type) {
    case TAKES_SWITCH:
        return text_to_switch(value, &(bool){false}) ||
               fail(error, ERROR_USAGE, "--%s is on or off, not '%s'", name, value);
    case TAKES_THINK:
        return think_parse(value, &(Think){0}) ||
               fail(error, ERROR_USAGE, "--%s is off, on or a number of tokens, not '%s'", name,
                    value);
    case TAKES_CHOICE:
        return choice_of(option, value) >= 0 ||
               fail(error, ERROR_USAGE, "--%s is one of %s, not '%s'", name, option->info.argument,
                    value);
    case TAKES_COUNT:
    case TAKES_NUMBER:
        return check_range(option, value, error);
    case TAKES_JSON:
        is_valid = (body = extra_body_read(value, error)) != NULL;
        break;
    case TAKES_CAPS:
        is_valid = caps_parse(value, &(Amounts){0}, error);
        break;
    case TAKES_PRICE:
        is_valid = price_parse(value, &(Price){0}, error);
        break;
    default:
        break;
    }
    if (!is_valid)
        g_prefix_error(error, "--%s: ", name);
    return is_valid;
}

bool options_set(reckon_options *options, OptionId id, const char *value, GError **error) {
    OptionType type = option_table[id].type;
    if (!value && type == TAKES_SWITCH)
        value = "on";
    if (!check_value(&option_table[id], value, error))
        return false;
    if (id == OPTION_MODEL)
        g_clear_pointer(&options->own_model, own_model_unref);
    const char *before = options_text(options, id);
    char *text = before && (type == TAKES_CAPS || type == TAKES_URLS)
                     ? g_strjoin(type == TAKES_CAPS ? "," : "\n", before, value, NULL)
                     : g_strdup(value);
    if (type != TAKES_LIST)
        options_unset(options, id);
    if (!options->values[id])
        options->values[id] = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(options->values[id], text);
    return true;
}

int options_set_named(reckon_options *options, OptionScope scope, const char *name,
                      const char *value, GError **error) {
    int id = option_find(scope, name, error);
    return id >= 0 && options_set(options, id, value, error) ? id : -1;
}

GPtrArray *options_list(const reckon_options *options, OptionId id) {
    return options ? options->values[id] : NULL;
}

const char *options_text(const reckon_options *options, OptionId id) {
    const GPtrArray *values = options_list(options, id);
    return values ? values->pdata[values->len - 1] : NULL;
}

bool options_switch(const reckon_options *options, OptionId id) {
    bool is_on = false;
    return options_text(options, id) && text_to_switch(options_text(options, id), &is_on) && is_on;
}

int options_choice(const reckon_options *options, OptionId id) {
    const char *text = options_text(options, id);
    return text ? choice_of(&option_table[id], text) : 0;
}

guint64 options_count(const reckon_options *options, OptionId id, guint64 default_value) {
    const char *text = options_text(options, id);
    guint64 count = 0;
    return text && read_count(text, &count) ? count : default_value;
}

double options_number(const reckon_options *options, OptionId id, double default_value) {
    const char *text = options_text(options, id);
    return text ? g_ascii_strtod(text, NULL) : default_value;
}
