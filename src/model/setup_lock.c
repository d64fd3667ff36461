#include "model/setup_lock.h"

#include "base/error.h"

enum { LOOK_USEC = 50000 };

static bool try_for_a_moment(SetupLock *lock) {
    HOLDING(&lock->monitor);
    if (lock->is_taken)
        monitor_wait_until(&lock->monitor, g_get_monotonic_time() + LOOK_USEC);
    bool was_free = !lock->is_taken;
    lock->is_taken = true;
    return was_free;
}

bool setup_lock_take(SetupLock *lock, const Observer *observer, GError **error) {
    while (!try_for_a_moment(lock))
        if (!observer->advance(observer->payload, "waiting for the model", 0, 0))
            return fail(error, ERROR_CANCELLED, "cancelled");
    return true;
}

void setup_lock_release(SetupLock *lock) {
    HOLDING(&lock->monitor);
    lock->is_taken = false;
    monitor_notify(&lock->monitor);
}
