// The memory and the first fault of one evaluation. A function that takes an arena returns NULL
// after a fault, and when it is given NULL.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    MATH_OK,
    MATH_UNKNOWN, // it may mean something, but can only be compared as text
    MATH_INVALID, // cut short, undefined, or past a limit
} MathFault;

typedef struct {
    GArray *owned;
    GHashTable *variables; // name to Scalar
    guint points;          // at how many the variables take a value
    bool left_reals;       // at one of them, a real function had no real value
    MathFault fault;
} Arena;

Arena arena_new(guint points);
void arena_clear(Arena *arena);

// Returns `memory`, which the arena now owns.
void *arena_keep(Arena *arena, void *memory, GDestroyNotify free_memory);

// Returns NULL.
void *arena_fail(Arena *arena, MathFault fault);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Arena, arena_clear)
