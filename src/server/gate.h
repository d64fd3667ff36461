// Lets a bounded number of searches run, and a bounded number wait their turn in order.
#pragma once

#include "base/monitor.h"

#include <stdbool.h>

typedef struct {
    guint most_running, most_waiting;

    Monitor monitor; // guards the rest
    guint running;
    GQueue waiting; // Turn
} Gate;

typedef struct {
    bool has_come;
    GList link;
} Turn;

// False when the queue is full. Otherwise the turn stays where it is until gate_leave.
bool gate_join(Gate *gate, Turn *turn);

// Returns whether its turn has come, by the deadline.
bool gate_wait(Gate *gate, const Turn *turn, gint64 deadline);

void gate_leave(Gate *gate, Turn *turn);
