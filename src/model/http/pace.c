#include "model/http/pace.h"

#include <math.h>

static const double FIRST_DELAY = 0.125;
static const double LONGEST_DELAY = 4;
static const double RATE_WINDOW = 60; // the default retries must outlast a limit per minute

Pace pace_new(guint most) {
    return (Pace){.window = most, .most = most};
}

bool pace_allows(const Pace *pace, guint in_flight, gint64 now) {
    return in_flight + 1 <= pace->window && now >= pace->paused_until;
}

void pace_succeeded(Pace *pace) {
    pace->window = MIN(pace->window + 1 / pace->window, pace->most);
}

void pace_slow_down(Pace *pace, guint in_flight, gint64 sent, double wait) {
    gint64 now = g_get_monotonic_time();
    // Requests that went out together are one signal, not many.
    if (sent > pace->last_cut) {
        pace->window = MAX(MIN(pace->window, in_flight) / 2, 1);
        pace->last_cut = now;
    }
    pace->paused_until = MAX(pace->paused_until, now + (gint64)(wait * G_USEC_PER_SEC));
}

double pace_retry_delay(guint retry, double asked, bool is_rate_limit) {
    double backoff = is_rate_limit ? fmin(FIRST_DELAY * exp2(retry), RATE_WINDOW)
                                   : fmin(FIRST_DELAY * exp2(retry - 1), LONGEST_DELAY);
    return asked > 0 ? asked * g_random_double_range(1, 1.1)
                     : backoff * g_random_double_range(0.5, 1);
}
