#include "strategies/got/got_keys.h"

#include "base/limits.h"

static const char *graph_name(const Task *task, guint position) {
    return ((OperationGraph *)task->graphs->pdata[position])->name;
}

const Key graph_key = {"graph", .find_word = operation_graph_find, .word_at = graph_name};
const Key split_key = {"split", SPLIT_BY_CODE, .words = WORDS("code", "model")};
const Key size_key = {"size", 0, 0, LIMIT_INPUT_BYTES};

const OperationGraph *spec_graph(const Spec *spec) {
    return spec->task->graphs->pdata[spec_count(spec, &graph_key)];
}
