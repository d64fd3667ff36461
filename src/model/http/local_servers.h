// The models of the servers that people run themselves, for `reckon models`.
#pragma once

#include "model/backend.h"

// Asks each local service at its usual or configured address, and passes over any that is silent.
void local_servers_list(ModelLister *add, void *payload);
