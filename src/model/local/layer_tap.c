#include "model/local/layer_tap.h"

#include <math.h>
#include <stdlib.h>

#define LAYER_OUTPUT "l_out-"

struct LayerTap {
    DepthSet depths;             // to keep
    guint last_depth;            // after which the pass ends
    int layer_count;             // of the model
    guint width;                 // of a state
    GArray *states[WHOLE_DEPTH]; // floats, row after row, by depth
};

LayerTap *layer_tap_new(void) {
    LayerTap *tap = g_new(LayerTap, 1);
    *tap = (LayerTap){.last_depth = WHOLE_DEPTH};
    for (guint depth = 0; depth < WHOLE_DEPTH; depth++)
        tap->states[depth] = g_array_new(FALSE, FALSE, sizeof(float));
    return tap;
}

void layer_tap_free(LayerTap *tap) {
    for (guint depth = 0; depth < WHOLE_DEPTH; depth++)
        g_array_unref(tap->states[depth]);
    g_free(tap);
}

void layer_tap_arm(LayerTap *tap, const struct llama_model *model, DepthSet depths,
                   guint last_depth) {
    tap->depths = depths;
    tap->last_depth = last_depth;
    tap->layer_count = llama_model_n_layer(model);
    tap->width = (guint)llama_model_n_embd(model);
    for (guint depth = 0; depth < WHOLE_DEPTH; depth++)
        g_array_set_size(tap->states[depth], 0);
}

// Counted from 0. It is never the last of several, which is computed only for rows with logits.
static long layer_at(const LayerTap *tap, guint depth) {
    return MAX(tap->layer_count * (int)depth / WHOLE_DEPTH, 1) - 1;
}

static void keep(LayerTap *tap, guint depth, const struct ggml_tensor *tensor) {
    if (tensor->type != GGML_TYPE_F32 || tensor->ne[0] != tap->width || !ggml_is_contiguous(tensor))
        return;
    GArray *states = tap->states[depth];
    guint start = states->len;
    g_array_set_size(states, start + (guint)ggml_nelements(tensor));
    ggml_backend_tensor_get(tensor, &g_array_index(states, float, start), 0, ggml_nbytes(tensor));
}

// Asked, it says whether it wants to see the tensor. Shown it, it says whether to go on.
bool layer_tap_watch(struct ggml_tensor *tensor, bool is_asking, void *payload) {
    LayerTap *tap = payload;
    bool may_end = tap->last_depth < WHOLE_DEPTH;
    if ((!tap->depths && !may_end) || !g_str_has_prefix(tensor->name, LAYER_OUTPUT))
        return !is_asking;
    char *rest = NULL;
    long layer = strtol(tensor->name + sizeof LAYER_OUTPUT - 1, &rest, 10);
    if (*rest) // a view or a copy of it
        return !is_asking;
    bool is_kept = false;
    for (guint depth = 1; depth < WHOLE_DEPTH; depth++) {
        if (!(tap->depths & depth_set_of(depth)) || layer_at(tap, depth) != layer)
            continue;
        is_kept = true;
        if (!is_asking)
            keep(tap, depth, tensor);
    }
    bool is_last = may_end && layer == layer_at(tap, tap->last_depth);
    return is_asking ? is_kept || is_last : !is_last;
}

gint16 *layer_tap_states(const LayerTap *tap, DepthSet depths, int row, int rows) {
    g_autofree gint16 *all = g_new(gint16, (gsize)depth_set_size(depths) * tap->width);
    gint16 *next = all;
    for (guint depth = 1; depth < WHOLE_DEPTH; depth++) {
        if (!(depths & depth_set_of(depth)))
            continue;
        if (tap->states[depth]->len != (guint)rows * tap->width)
            return NULL;
        const float *state = &g_array_index(tap->states[depth], float, (gsize)row * tap->width);
        double squares = 0;
        for (guint i = 0; i < tap->width; i++)
            squares += (double)state[i] * state[i];
        if (!isfinite(squares))
            return NULL;
        double scale = squares > 0 ? HIDDEN_UNIT / sqrt(squares) : 0;
        for (guint i = 0; i < tap->width; i++)
            *next++ = (gint16)lrint(state[i] * scale);
    }
    return g_steal_pointer(&all);
}
