#include "server/gate.h"

bool gate_join(Gate *gate, Turn *turn) {
    HOLDING(&gate->monitor);
    *turn = (Turn){gate->running < gate->most_running, {turn}};
    if (turn->has_come)
        gate->running++;
    else if (gate->waiting.length < gate->most_waiting)
        g_queue_push_tail_link(&gate->waiting, &turn->link);
    else
        return false;
    return true;
}

bool gate_wait(Gate *gate, const Turn *turn, gint64 deadline) {
    HOLDING(&gate->monitor);
    while (!turn->has_come && g_get_monotonic_time() < deadline)
        monitor_wait_until(&gate->monitor, deadline);
    return turn->has_come;
}

void gate_leave(Gate *gate, Turn *turn) {
    HOLDING(&gate->monitor);
    if (!turn->has_come) {
        g_queue_unlink(&gate->waiting, &turn->link);
    } else if (gate->waiting.length) {
        ((Turn *)g_queue_pop_head_link(&gate->waiting)->data)->has_come = true;
        monitor_notify(&gate->monitor);
    } else {
        gate->running--;
    }
}
