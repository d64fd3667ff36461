// What a run over a project's files does before its search, and any that reuses checks after it.
#pragma once

#include "search/search.h"

// Checks the files as they are, and gives the problem what came of it. Returns that check, which
// is also the search's `start`. The search is over if there is nothing to improve.
Check *improving_begin(Search *search);
bool improving_has_work(const Search *search);

// Checks the winner once more, on `calls`, and goes by the worse of its two results. If another
// then leads, that one is checked too. Of a project's rewrites, none wins that does not beat the
// start.
void confirm_winner(Search *search, CallScheduler *calls);
