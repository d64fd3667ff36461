// Blocking downloads from a model hub.
#pragma once

#include "model/backend.h"

typedef struct {
    const char *url;
    const char *token; // optional; not passed on when redirected to another host
    const Observer *observer;
    const char *label; // for progress
} Download;

// A small document. `*status` is the HTTP status, or 0 when there was none.
GString *download_text(const Download *download, long *status, GError **error);

// Writes `path` only once it has `size` bytes and the SHA-256, where one is given. Until then the
// bytes are in a .part file beside it, from which a later download goes on.
bool download_file(const Download *download, const char *path, gint64 size, const char *sha256,
                   GError **error);
