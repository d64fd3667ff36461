// The downloaded models, for `reckon models`.
#pragma once

#include "model/hub/hub.h"

// Those in Reckon's cache, and the GGUF files in the one that the hub's own tools share.
void hub_cache_list(ModelLister *add, void *payload);

// From Reckon's cache alone, with any part of it that a broken download has left.
bool hub_cache_remove(const HubName *name, gint64 *bytes, GError **error);
