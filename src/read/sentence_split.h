// Cuts a text into the smallest pieces that still say something alone.
#pragma once

#include "read/tables.h"

// A GArray of Range: each sentence, and in a table or a long run of lines each line. None is blank.
GArray *cut_into_sentences(const char *text, Range within, const GArray *tables);
