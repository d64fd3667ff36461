// Answers a request for hidden states from the token tree, whose nodes keep theirs.
#pragma once

#include "model/local/token_tree.h"

// The node of the sequence's last token, if the tree has all that the sequence wants; else NULL.
// That is so for a reply that was just written. Call it between batches.
const TokenNode *hidden_states_find(const TokenTree *tree, const Sequence *sequence);

// A Sample's `hidden` for the sequence that ends at `last`. NULL if the model did not show them.
GBytes *hidden_states_pool(const TokenTree *tree, const Sequence *sequence, const TokenNode *last);

// libllama reorders the rows of a recurrent model's batch, and the tap could not tell them apart.
// So for such a model this leaves in the list either one sequence that wants states, or all others.
void hidden_states_keep_apart(const TokenTree *tree, GPtrArray *sequences);
