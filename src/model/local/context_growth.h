// Without --context, the KV cache starts small and grows for conversations, whose every turn is
// longer than the last. Other requests keep to the first size: a search plans its parts by that,
// and a larger one would change its requests, and with them their keys in the store.
//
// The cache grows between batches, when a conversation is about to outgrow it, or when it is full
// and holds less than four conversations as long as its longest. It keeps its contents. No sequence
// gets longer than the model was trained for, and the cache takes at most half of the free memory.
#pragma once

#include "model/local/token_tree.h"

// Works out anew how long a conversation may get, by the memory that is free now.
void context_update_limit(LocalModel *model);

// Grows the cache if the list of Sequence calls for that. Returns whether the model has a new
// context.
bool context_grow_if_due(TokenTree *tree, const GPtrArray *sequences);
