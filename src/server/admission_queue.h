// Lets a bounded number of searches run, and a bounded number wait their turn in order.
#pragma once

#include "base/monitor.h"

#include <stdbool.h>

typedef struct {
    guint most_running, most_waiting;

    Monitor monitor; // guards the rest
    guint running;
    GQueue waiting; // Turn
} AdmissionQueue;

typedef struct {
    bool has_come;
    GList link;
} Turn;

// False when the queue is full. Otherwise the turn stays where it is until admission_leave.
bool admission_join(AdmissionQueue *queue, Turn *turn);

// Returns whether its turn has come, by the deadline.
bool admission_wait(AdmissionQueue *queue, const Turn *turn, gint64 deadline);

void admission_leave(AdmissionQueue *queue, Turn *turn);
