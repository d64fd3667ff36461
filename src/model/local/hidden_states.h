// Answers a request for hidden states from the token tree, whose nodes keep theirs.
#pragma once

#include "model/local/token_tree.h"

// The node of the sequence's last token, if the tree has all that the sequence wants; else NULL.
// Call it between batches.
const TokenNode *hidden_states_find(const TokenTree *tree, const Sequence *sequence);

// A Sample's `hidden` for the sequence that ends at `last`. NULL if the model did not show them.
GBytes *hidden_states_pool(const TokenTree *tree, const Sequence *sequence, const TokenNode *last);

// The pooled states of replies that were just written. A reply's slot may go to a waiting sequence
// before its siblings have ended, and so before its states are asked for.
typedef GHashTable WrittenStates;
WrittenStates *written_states_new(void);
// For a sequence that has ended and still has its slot. It does nothing if that keeps no states.
void written_states_add(WrittenStates *written, const TokenTree *tree, const Sequence *sequence);
// Removes and returns those of an equal sequence; or NULL.
GBytes *written_states_take(WrittenStates *written, const Sequence *sequence);

// libllama reorders the rows of a recurrent model's batch, and the tap could not tell them apart.
// So for such a model this leaves in the list either one sequence that wants states, or all others.
void hidden_states_keep_apart(const TokenTree *tree, GPtrArray *sequences);
