// Exact knowledge of one domain. Rules verify and keep the books; they never look ahead.
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    MOVE_NONE,    // the line is not a step at all
    MOVE_ILLEGAL, // `reason` says why
    MOVE_LEGAL,
} MoveKind;

typedef struct {
    MoveKind kind;
    char *text;  // the step as the rules would write it
    char *state; // after it; equal states are equal strings
    bool last;   // no step can follow
    char *reason;
} Move;

// Every function that returns a string returns a new one. All are thread-safe.
typedef struct {
    const char *name;
    // The state before any step, or NULL with an error that says what is wrong with the input.
    char *(*start)(const char *input, GError **error);
    Move (*move)(const char *state, const char *line);
    // The grammar of steps: every legal one, in an order that says nothing of their worth.
    GStrv (*legal_steps)(const char *state);
    // The answer that these legal steps, the last of them final, amount to.
    char *(*compose)(const char *start, const char *const *steps);
    // The answer in one line of a reply, in a standard spelling, or NULL.
    char *(*read_answer)(const char *line);
    // NULL when the answer is right, or else what is wrong with it.
    char *(*find_fault)(const char *start, const char *answer);
} Rules;

const Rules *rules_find(const char *name, GError **error);
void move_clear(Move *move);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Move, move_clear)

extern const Rules game24_rules;
