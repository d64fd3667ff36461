#include "read/math/arena.h"

#include "base/limits.h"

#include <mpfr.h>

typedef struct {
    void *memory;
    GDestroyNotify free;
} Owned;

static void owned_clear(Owned *owned) {
    owned->free(owned->memory);
}

Arena arena_new(guint points) {
    Arena arena = {g_array_new(FALSE, FALSE, sizeof(Owned)),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), points};
    g_array_set_clear_func(arena.owned, (GDestroyNotify)owned_clear);
    return arena;
}

void arena_clear(Arena *arena) {
    g_array_unref(arena->owned);
    g_hash_table_unref(arena->variables);
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE); // it would outlive the thread
}

void *arena_keep(Arena *arena, void *memory, GDestroyNotify free_memory) {
    g_array_append_vals(arena->owned, &(Owned){memory, free_memory}, 1);
    if (arena->owned->len > LIMIT_MATH_VALUES)
        arena_fail(arena, MATH_INVALID);
    return memory;
}

void *arena_fail(Arena *arena, MathFault fault) {
    if (!arena->fault)
        arena->fault = fault;
    return NULL;
}
