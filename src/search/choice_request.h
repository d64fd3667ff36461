// Requests that have the model pick one of a task's choices.
#pragma once

#include "search/search.h"

// The prompt `classify`, for so many written replies.
Request *choice_request(Search *search, guint samples);

// The same prompt, for the probability of each choice.
Request *choice_weights_request(Search *search);

// The same with no input in it, for how far the model leans to each choice anyway.
Request *choice_leaning_request(Search *search);

// The same prompt, for the hidden states over its input.
Request *choice_states_request(Search *search, DepthSet depths);
