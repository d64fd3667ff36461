#pragma once

#include <stddef.h>

// The length in bytes of the first sentence of `text`, with the space after it.
size_t sentence_length(const char *text);
