// Fills a batch so that a shared prompt is prefilled once, for a recurrent or hybrid model.
//
// Such a model's state stands at the end of its sequence: it can be copied whole, but not cut back.
// So a sequence pauses wherever another will branch off, and leaves a copy of its state in an idle
// slot. Those that branch there wait for that checkpoint. One that ends on the way reads its logits
// in passing.
//
// A conversation also pauses where its next turn will go on. That checkpoint is awaited: it
// outlasts all others until a later turn has passed it.
#pragma once

#include "model/local/token_tree.h"

// Adds as many of each Sequence's tokens as fit. Those that have a slot go first.
void checkpoints_fill(TokenTree *tree, const GPtrArray *sequences);

// After each batch that was decoded.
void checkpoints_save(TokenTree *tree);
