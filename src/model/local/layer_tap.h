// Reads hidden states out of a forward pass, and ends the pass once nothing deeper is wanted.
//
// ggml's scheduler shows each tensor of the graph to a callback, and llama.cpp names the output of
// layer N "l_out-N". So this works for nearly every architecture, with no patch.
#pragma once

#include "model/request.h"

#include <llama.h>

typedef struct LayerTap LayerTap;

LayerTap *layer_tap_new(void);
void layer_tap_free(LayerTap *tap);

// The `cb_eval` of a context, whose user data is the tap.
bool layer_tap_watch(struct ggml_tensor *tensor, bool is_asking, void *payload);

// For the next pass: keeps every row's state at each of the `depths`, and computes no layer past
// `last_depth`, unless that is WHOLE_DEPTH.
void layer_tap_arm(LayerTap *tap, const struct llama_model *model, DepthSet depths,
                   guint last_depth);

// After a pass of `rows` rows: the states of one row at those depths, the shallowest first, each
// scaled to the length HIDDEN_UNIT. NULL if the model's graph did not show them.
gint16 *layer_tap_states(const LayerTap *tap, DepthSet depths, int row, int rows);
