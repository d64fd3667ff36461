// The options of option_table.def, and a set of checked values for them.
#pragma once

#include "reckon.h"

#include <glib.h>

typedef enum {
#define ROW(id, ...) id,
#include "config/option_table.def"
#undef ROW
    OPTION_COUNT
} OptionId;

// Where an option can be set. python/reckon/_library.py knows the values of the first four.
typedef enum {
    SCOPE_ENGINE = 1 << 0,          // reckon_options_set, and every command that uses a model
    SCOPE_RUN = 1 << 1,             // reckon_run_set_option
    SCOPE_TASK = 1 << 2,            // reckon_task_set_option
    SCOPE_EVAL = 1 << 3,            // reckon_eval_set
    SCOPE_CONFIG_DEFAULTS = 1 << 4, // under `defaults` in the config file
    SCOPE_CONFIG_MODEL = 1 << 5,    // under a model of its `models`
    COMMAND_SOLVE = 1 << 6,         // this and the rest: as a flag of that command
    COMMAND_IMPROVE = 1 << 7,
    COMMAND_EVAL = 1 << 8,
    COMMAND_TUNE = 1 << 9,
    COMMAND_SHOW = 1 << 10,
    COMMAND_RUNS = 1 << 11,
    COMMAND_SERVE = 1 << 12,
    COMMAND_MCP = 1 << 13,
    COMMAND_TASKS = 1 << 14,
    COMMAND_EXPORT = 1 << 15,
    COMMAND_LEARN = 1 << 16,
    COMMAND_BATCH = 1 << 17,
    COMMAND_ASK = 1 << 18,
    COMMAND_CHAT = 1 << 19,
    COMMAND_MODELS = 1 << 20,
    COMMAND_DOCTOR = 1 << 21,
} OptionScope;

// python/reckon/_library.py knows the values of the first three.
typedef enum {
    TAKES_LIST,  // a text, and each further one is kept too
    TAKES_JSON,  // an object
    TAKES_PRICE, // two numbers
    TAKES_TEXT,
    TAKES_PATH,   // in the config file, it is relative to that file
    TAKES_SWITCH, // on or off; with no value, on
    TAKES_COUNT,  // a whole number within the range
    TAKES_NUMBER, // any number within the range
    TAKES_CHOICE, // one of the words of the option's argument
    TAKES_THINK,  // off, on or a number of tokens
    TAKES_CAPS,   // a budget; a further one is laid over it
    TAKES_URLS,   // one on each line; a further one adds a line
} OptionType;

typedef struct {
    reckon_option_info info;
    OptionType type;
    double least, most;     // the range of a count or a number
    guint scopes;           // OptionScope bits
    bool is_single_command; // giving its flag twice is an error, as one would not run
} Option;

extern const Option option_table[OPTION_COUNT];

// Finds an option of that scope by its name, in which _ may stand for -. Returns -1 with an error
// for none.
int option_find(OptionScope scope, const char *name, GError **error);
// Whether a second value replaces the first, rather than adding to it.
bool option_is_replaced(OptionId id);

struct reckon_options {
    GPtrArray *values[OPTION_COUNT]; // checked texts: one, or several for a list; NULL if not given
    reckon_model_table *own_model;   // may be NULL
    reckon_options *fallback;        // the program's defaults; may be NULL
};

reckon_options *options_new(void);
void options_free(reckon_options *options);

bool options_set(reckon_options *options, OptionId id, const char *value, GError **error);
// The same by name. Returns the option's id, or -1 with an error.
int options_set_named(reckon_options *options, OptionScope scope, const char *name,
                      const char *value, GError **error);
void options_unset(reckon_options *options, OptionId id);

// The readers take NULL for `options`. An option that is not given has no text and no list, is
// off, and is the first of its choices.
const char *options_text(const reckon_options *options, OptionId id);
GPtrArray *options_list(const reckon_options *options, OptionId id);
bool options_switch(const reckon_options *options, OptionId id);
int options_choice(const reckon_options *options, OptionId id);
guint64 options_count(const reckon_options *options, OptionId id, guint64 default_value);
double options_number(const reckon_options *options, OptionId id, double default_value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(reckon_options, options_free)
