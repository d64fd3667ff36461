// Tells when the figure that was found is one of several that fit the question alike.
#pragma once

#include "graphs/findings/findings.h"

// Adds to the answer's sources each statement that has the words of its source and another figure,
// and that matches the question as well. Returns whether there was any.
bool rival_figures_add(Findings *findings, const Thought *answer, Scope *whole);
