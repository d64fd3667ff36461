// Small operations on UTF-8 text. Functions that return `char *` return a new string.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

// The name in `names`, which ends in NULL, fewest edits away from `name`; NULL when none is near.
const char *text_nearest(const char *name, const char *const *names);

// The position of `name` in `names`, ignoring ASCII case, or -1.
int text_index(const char *name, const char *const *names);

// Whether `word` is one of `words`, which have single spaces between them.
bool text_has_word(const char *words, const char *word);

// The length of the first of `prefixes`, which ends in NULL, that the text starts with; or 0.
size_t text_prefix_length(const char *text, const char *const *prefixes);

// For qsort and g_ptr_array_sort: compares the strings that the arguments point to.
int text_compare_at(const void *first, const void *second);

char *text_trimmed(const char *text);

// Every run of white space becomes one space, and none is left at the ends.
char *text_squeezed(const char *text);

// One squeezed line of at most `characters`, with an ellipsis where it was cut.
char *text_excerpt(const char *text, size_t characters);

// What two spellings of the same text have in common: folded case and squeezed space.
char *text_folded(const char *text);

// The lines, each with its line end.
GStrv text_lines(const char *text);

#define BYTE_ORDER_MARK "\ufeff"
// The text after its byte order mark, or all of it if it has none.
const char *text_after_bom(const char *text);

// Splits at each of the `separators`, but not inside an item that stands in quotes.
GStrv text_split_items(const char *text, const char *separators);

// Ends `text` where one of `stops`, which may be NULL, first occurs. Returns that one, or NULL.
const char *text_cut_at_first(char *text, char *const *stops);
// Replaces the folder's path wherever it stands whole in the text, or starts a longer path.
void text_replace_path(char **text, const char *folder, const char *replacement);
bool text_is_blank(const char *text);

// A finite decimal number that fills the whole of `text`.
bool text_to_number(const char *text, double *number);

// Reads on, true, yes or 1, and off, false, no or 0, in any case. False for another text.
bool text_to_switch(const char *text, bool *is_on);

// The shortest usual spelling of `number`, whatever the locale.
char *text_from_number(double number);

// Appends each of the lines, with `indent` before any that is not empty.
void text_append_indented(GString *text, const char *lines, const char *indent);

// "s" unless `count` is one.
const char *text_plural(gint64 count);

// The variable's value without surrounding space, or NULL when it is unset or blank.
char *text_from_environment(const char *name);

// Adds NAME=VALUE to such a list, which may be NULL. If it has that name, `replaces` decides.
void environment_put(GStrv *environment, const char *variable, bool replaces);

// A pattern for glob that matches only this path.
char *glob_escaped(const char *path);

// Control characters other than line feed and tab are spelt out, so that no terminal obeys them.
char *text_harmless(const char *text);

// The length in bytes of the first sentence of `text`, with the space after it.
size_t sentence_length(const char *text);

// From 0 to 1, by the pairs of letters that they share.
double text_likeness(const char *first, const char *second);

// Whether `new` has every word and number of `old`.
bool text_extends(const char *new, const char *old);

// Counts tokens: by a model's tokenizer where there is one, and else by a rule of thumb.
typedef struct {
    guint (*count)(const void *self, const char *text); // NULL for the rule of thumb
    const void *self;
} Tokenizer;

guint tokens_count(const Tokenizer *tokenizer, const char *text, gsize length);

// It errs on the high side for most models.
guint tokens_estimate(const char *text, gsize length);
