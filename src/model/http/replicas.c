#include "model/http/replicas.h"

enum { MOST_DOUBLINGS = 6 }; // of the one second that a replica is first down for

// One that is up, with the least to do, and else the first to come back.
static bool is_better(const Replica *a, const Replica *b, gint64 now) {
    if (MAX(a->down_until, now) != MAX(b->down_until, now))
        return a->down_until < b->down_until;
    return a->in_flight != b->in_flight ? a->in_flight < b->in_flight
                                        : a->last_picked < b->last_picked;
}

Replica *replicas_pick(Replicas *replicas, guint affinity, gint64 now) {
    Replica *best = replicas->all;
    for (guint i = 1; i < replicas->count; i++)
        if (is_better(&replicas->all[i], best, now))
            best = &replicas->all[i];
    guint at = affinity % REPLICA_HOMES;
    Replica *home = replicas->homes[at].affinity == affinity ? replicas->homes[at].replica : NULL;
    if (!home || home->down_until > now) {
        replicas->homes[at].affinity = affinity;
        replicas->homes[at].replica = home = best;
        best->last_picked = ++replicas->picks;
    }
    bool is_swamped = home->in_flight >= replicas->share && 2 * best->in_flight < home->in_flight;
    return is_swamped ? best : home;
}

bool replicas_fail(Replicas *replicas, Replica *failed, gint64 now) {
    if (failed->down_until <= now) {
        failed->down_until = now + (G_USEC_PER_SEC << MIN(failed->failures, MOST_DOUBLINGS));
        failed->failures++;
    }
    for (guint i = 0; i < replicas->count; i++)
        if (replicas->all[i].down_until <= now)
            return true;
    return false;
}
