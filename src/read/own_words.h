// A judge's own words. What it quotes is no verdict, or a candidate could plant its score.
#pragma once

#include <stdbool.h>

// The reply in lower case and plain, without what it quotes or reports of the draft. With
// `keeps_unattributed`, a quoted single word or a code block stays, unless it is said to be the
// draft's.
char *own_words(const char *reply, bool keeps_unattributed);
