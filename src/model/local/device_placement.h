// Where a model runs: on the GPUs, with as many layers as fit their free memory, or on the CPU.
//
// A GPU can fail when it is opened, when the model is loaded, or in any batch. Each time the model
// moves to the CPU, and the user is told so in one line.
#pragma once

#include "model/local/local_model.h"

// Loads the weights and opens the context, by the model's path and options.
bool placement_load(LocalModel *model, const Observer *observer, GError **error);
void placement_unload(LocalModel *model);

// Decodes a batch, and returns what llama_process does. A crash of the GPU is a failure too.
int placement_decode(LocalModel *model, struct llama_batch_ext *batch);

// Between batches: replaces the context by one of that many cells, with the same contents. If that
// cannot be opened, the old one stays, and the model may not grow again.
bool placement_grow(LocalModel *model, guint cells);

// After a batch has failed on the GPU: gives the model a new, empty context on the CPU.
bool placement_move_to_cpu(LocalModel *model, const Observer *observer, GError **error);
