// Model files on disk.
#pragma once

#include "model/backend.h"

// A large model comes as NAME-00001-of-0000N.gguf and so on; libllama is given the first.
GStrv model_file_shards(const char *first);

// Of all those that are there.
gint64 model_file_bytes(const char *first);

// Whether a file of a repository is a model's weights, or their first shard. Projectors, importance
// matrices and draft models are GGUF files too.
bool model_file_is_weights(const char *file);

// The first of the weights among `files` that has the quantisation; NULL for none. With `quant`
// NULL: Q4_K_M, or else Q8_0, or else any.
const char *model_file_choose(const GPtrArray *files, const char *quant);

#define DEFAULT_QUANT "Q4_K_M"

bool model_file_hash(const char *path, GChecksum *checksum, const char *label,
                     const Observer *observer, GError **error);
