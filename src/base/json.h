// Conveniences over Jansson.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

// Enough digits for a score or a cost, without the noise of binary fractions. The functions
// below go up to JSON_DATA_PRECISION where a number is so large that it would lose its cents.
#define JSON_RESULT_PRECISION JSON_REAL_PRECISION(12)
// For a user's own numbers, which may be large sums of money.
#define JSON_DATA_PRECISION JSON_REAL_PRECISION(15)

// The second for a run's result that has a query's rows, and else the first.
size_t json_precision_of(const json_t *result);

// Compact text, to be freed with g_free. `flags` adds Jansson's encoding flags.
char *json_to_text(const json_t *json, size_t flags);
// Appends its text if it is a string.
void json_append_string(GString *text, const json_t *string);
void json_append_to(GString *text, const json_t *json, size_t flags);

// A copy of JSON with U+FFFD for broken UTF-8, halves of surrogate pairs, and if asked, escaped
// NULs.
char *json_mend_characters(const char *text, size_t length, bool mends_nul);
// As json_loadb, but mends those characters. A NUL is kept under JSON_ALLOW_NUL.
json_t *json_load_lossy(const char *text, size_t length, size_t flags);

// Whether the text has more than about that many values: each takes far more memory than bytes.
bool json_has_more_values(const char *text, size_t length, size_t most);

// The string at `key`, or NULL when there is none.
const char *json_text_at(const json_t *object, const char *key);

// The number at `key` as a count, or 0 when there is no usable one.
gint64 json_count_at(const json_t *object, const char *key);

// JSON null for NULL and for NAN, which stand for "unknown".
json_t *json_text_or_null(const char *text);
json_t *json_count_or_null(double count); // null when it is too many to count
json_t *json_number_or_null(double number);

json_t *json_from_strv(char *const *strings);

void json_append_printf(json_t *array, const char *format, ...) G_GNUC_PRINTF(2, 3);
