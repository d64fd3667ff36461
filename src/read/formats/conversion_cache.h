// Keeps conversions in the user's cache folder, each under a hash of the file's bytes, so that a
// changed file is converted again. A cache that cannot be read or written is passed over.
#pragma once

#include "read/formats/conversion.h"

// Where the conversion of these bytes is kept.
char *conversion_cache_path(const GString *bytes);

bool conversion_cache_load(const char *path, Conversion *conversion);

// Past the cache's limit, those that were used longest ago are removed.
void conversion_cache_save(const char *path, const Conversion *conversion);
