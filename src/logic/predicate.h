// What the constraint language can say of one name, such as `is not next to Bob or Cy`.
#pragma once

#include "logic/phrase_reader.h"

// Reads a verb and what follows it, as a Boolean term about the subject. Returns NULL, and leaves
// the reader anywhere, if that is not what comes next.
Term predicate_read(PhraseReader *reader, Name subject);

// Reads "exactly 2", "at least 2" or "at most 2".
bool bounds_read(PhraseReader *reader, int *least, int *most);

// Reads "A and B", and says that from `least` to `most` places lie between them.
Term gap_read(PhraseReader *reader, int least, int most);

// Reads one of the words for an end of the line. `side` is 0 for its start, and 1 for its end.
bool end_read(PhraseReader *reader, int *side);
