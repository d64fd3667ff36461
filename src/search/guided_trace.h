// Algorithm of Thoughts under the rules: one reply holds the whole search, the model picks each
// move and when to go back, and the rules write each state.
#pragma once

#include "search/cost_estimate.h"

// Who decides in a guided trace: nobody, as there is none; the model; or chance, as a control.
typedef enum { GUIDE_OFF, GUIDE_ON, GUIDE_RANDOM } Guide;

extern const Param guide_key;

void search_guided_trace(Search *search);
void estimate_guided_trace(CostEstimate *estimate);
