// A subcommand's words: its own flags, the library's options, and what is left.
//
// Not GOption, which can neither suggest a flag nor take "-3 + 5" as an argument.
#pragma once

#include "server/public.h"

#include <glib.h>

typedef struct {
    reckon_option_info info;
    bool repeats;     // it may hold several values
    GPtrArray *given; // its values in order, "on" for a switch; NULL when absent
} Flag;

typedef struct {
    const char *usage; // after "reckon "
    const char *about;
    const char *example;
    Flag *flags;
    size_t flag_count;
    reckon_options *options; // NULL when the command takes none
    guint least, most;       // positional words

    GPtrArray *positional;
    guint64 options_given; // by the index of the library's option
} Arguments;

// False when the command is done, after help or a message, and then sets `*exit_code`.
bool arguments_parse(Arguments *arguments, char **words, int *exit_code);
void arguments_clear(Arguments *arguments);

// The word at that position, or NULL.
const char *arguments_word(const Arguments *arguments, guint index);

// Whether one of the library's options was given.
bool arguments_have_option(const Arguments *arguments, const char *name);

// The last value given, or NULL.
const char *flag_value(const Flag *flag);

// Reads that as a whole number. Leaves `*count` as it is when the flag is absent.
bool flag_count(const Flag *flag, guint least, guint most, guint *count, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arguments, arguments_clear)
