// The places of `line-search`: the suspects, ranked again by how much they surprise the model.
#pragma once

#include "kinds/files/survey.h"

typedef struct {
    SuspectLine suspect;
    Survey *survey;
    char opening[]; // how the model would rather begin the line; empty if that is not known
} Place;

// A member of LineRepair.
GPtrArray *places_find(Search *search, Thought *draft, guint count, RepairMeans means);
// Of a thought that `places_find` made.
const Place *place_of(const Search *search, const Thought *thought);

// The lines that the model is shown with the suspect: its function, or a part of a long one.
Range suspect_lines_around(const SuspectLine *suspect);
// Whether those lines are the same for both.
bool suspects_are_together(const SuspectLine *first, const SuspectLine *second);

// A request whose reply has begun with those lines of the source, and then with `opening`. The
// model is not shown what follows, as it would copy that.
Request *request_to_write_on(Search *search, const Source *source, Range lines,
                             const char *opening);
