#include "base/processors.h"

#include <sched.h>

guint processor_count(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (guint)CPU_COUNT(&allowed)
                                                               : g_get_num_processors();
}
