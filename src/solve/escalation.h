// Gives a problem that the first model could not settle to a second one.
#pragma once

#include "search/search.h"

// Once the search has run. The second search, if there is one, becomes part of it.
void escalate_if_due(Search *search, const Runtime *runtime);
