// Reworking an answer, which the tree searches can do after their own work too.
#pragma once

#include "strategy/outline.h"
#include "strategy/search.h"

// Makes the best draft of up to `rounds` rounds, of `n` candidates each, the result.
void refine_answer(Search *search, Thought *draft, guint rounds, guint n);
void outline_refining(Outline *outline, guint rounds, guint n);
