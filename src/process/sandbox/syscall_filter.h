// The system calls that a confined process may make.
#pragma once

#include <stdbool.h>

// A filter's kind is a set of these.
typedef enum {
    FILTER_WITH_MODES = 1 << 0, // of files, and times; the file broker or bubblewrap confines them
    FILTER_FOR_BUILDS = 1 << 1, // with what build tools and sanitizers need
    FILTER_WITH_NETWORK = 1 << 2, // TCP and UDP, for a process in a network of its own
    FILTER_KINDS = 1 << 3,
} FilterKind;

// Call it before either of the others.
bool syscall_filter_is_available(void);

// Async-signal-safe.
bool syscall_filter_enter(FilterKind kind);

// A new descriptor from which the filter can be read, or -1.
int syscall_filter_open(FilterKind kind);
