#include "model/http/rate_limit.h"

#include <math.h>

static const double FIRST_DELAY = 0.125;
static const double LONGEST_DELAY = 4;
static const double RATE_WINDOW = 60; // the default retries must outlast a limit per minute

RateLimit rate_limit_new(guint most) {
    return (RateLimit){.window = most, .most = most};
}

bool rate_limit_allows(const RateLimit *limit, guint in_flight, gint64 now) {
    return in_flight + 1 <= limit->window && now >= limit->paused_until;
}

void rate_limit_succeeded(RateLimit *limit) {
    limit->window = MIN(limit->window + 1 / limit->window, limit->most);
}

void rate_limit_slow_down(RateLimit *limit, guint in_flight, gint64 sent, double wait) {
    gint64 now = g_get_monotonic_time();
    // Requests that went out together are one signal, not many.
    if (sent > limit->last_cut) {
        limit->window = MAX(MIN(limit->window, in_flight) / 2, 1);
        limit->last_cut = now;
    }
    limit->paused_until = MAX(limit->paused_until, now + (gint64)(wait * G_USEC_PER_SEC));
}

double rate_limit_retry_delay(guint retry, double asked, bool is_rate_limit) {
    double backoff = is_rate_limit ? fmin(FIRST_DELAY * exp2(retry), RATE_WINDOW)
                                   : fmin(FIRST_DELAY * exp2(retry - 1), LONGEST_DELAY);
    return asked > 0 ? asked * g_random_double_range(1, 1.1)
                     : backoff * g_random_double_range(0.5, 1);
}
