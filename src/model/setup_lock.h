// Lets one run at a time do slow set-up work, such as a download. The others keep reporting while
// they wait, so their deadlines and Ctrl-C still hold.
#pragma once

#include "base/monitor.h"
#include "model/backend.h"

typedef struct {
    Monitor monitor;
    bool is_taken;
} SetupLock;

// Fails when the observer cancels.
bool setup_lock_take(SetupLock *lock, const Observer *observer, GError **error);
void setup_lock_release(SetupLock *lock);
