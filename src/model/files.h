// Model files on disk.
#pragma once

#include "model/backend.h"

// A large model comes as NAME-00001-of-0000N.gguf and so on; libllama is given the first.
GStrv model_file_shards(const char *first);
char *model_file_without_shard(const char *file);

bool model_file_hash(const char *path, GChecksum *checksum, const char *label,
                     const Observer *observer, GError **error);
