// A network with nothing on it but the loopback of one command. Its tests can start a server and
// talk to it, and can reach neither the machine's services nor those of another copy.
#pragma once

#include <stdbool.h>

// Whether this machine lets a process have one. That takes root, or user namespaces.
bool private_network_is_available(void);

// Async-signal-safe, for a new process with one thread.
bool private_network_enter(void);
