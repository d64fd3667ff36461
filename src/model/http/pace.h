// How fast requests may go to one service.
#pragma once

#include <glib.h>
#include <stdbool.h>

// Times are on the clock of g_get_monotonic_time.
typedef struct {
    double window; // requests allowed in flight
    guint most;
    gint64 last_cut;
    gint64 paused_until;
} Pace;

Pace pace_new(guint most);
bool pace_allows(const Pace *pace, guint in_flight, gint64 now);
void pace_succeeded(Pace *pace);

// After a 429 to a request sent at `sent`: halves the window, and pauses all for `wait` seconds.
void pace_slow_down(Pace *pace, guint in_flight, gint64 sent, double wait);

// Seconds before retry number `retry`, from 1: doubling with jitter, and never under `asked`.
double pace_retry_delay(guint retry, double asked, bool is_rate_limit);
