// Numbers that JSON allows and Jansson cannot hold. They travel as marked strings, and are numbers
// again in the text that json_to_exact_text writes.
#pragma once

#include "base/json.h"

// A copy of JSON, or of prose with JSON in it, in which such numbers are marked. With `is_data`,
// only integers are, and Python's NaN and Infinity become null.
char *json_mark_numbers(const char *text, bool is_data);

// The same for the escapes in strings that Jansson refuses: a NUL, and half of a surrogate pair.
char *json_mark_escapes(const char *text);
bool json_has_marked_escape(const char *text);

// A call's arguments as a new object, which is empty if the text is not one. Where Jansson cannot
// read the text as it is, its numbers and escapes are marked.
json_t *json_load_arguments(const char *text);

// The digits of a marked number; else NULL.
const char *json_marked_number(const json_t *value);

// As json_to_text. Unless `flags` give a precision, each real has the digits that it needs.
char *json_to_exact_text(const json_t *value, size_t flags);

// The same, but marked numbers stay marked, so that Jansson can read the text again.
char *json_to_shortest_text(const json_t *value, size_t flags);
