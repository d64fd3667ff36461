// What a user's own rules say of a state, or of a line that leads to none. docs/rules.md has the
// members. Here `state` and `key` are JSON text, and a member that has its default is left out.
#pragma once

#include "rules/rules.h"

// Fails with what is wrong with the reply. With `unknown`, adds to that object the names of the
// members that mean nothing.
json_t *node_read(const char *reply, json_t *unknown, GError **error);

MoveKind node_kind(const json_t *node);
const char *node_state(const json_t *node);
const char *node_text(const json_t *node);
const char *node_key(const json_t *node);
// Whether states that merge with it look the same to the model.
bool node_key_is_state(const json_t *node);
// NULL when the rules do not list them.
json_t *node_moves(const json_t *node);
GStrv node_distinct_moves(const json_t *node);
double node_score(const json_t *node);
bool node_is_done(const json_t *node);
bool node_is_solved(const json_t *node);
// Why the line is illegal, and the rules' own spelling of the answer. Either may be NULL.
const char *node_illegal_reason(const json_t *node);
const char *node_answer(const json_t *node);
// Where an answer's moves lead: those that were played, a line each, and the illegal one that ended
// them. Either may be NULL.
const char *node_played_moves(const json_t *node);
const char *node_refused_move(const json_t *node);

// The line as a move that leads to the node.
Move node_to_move(json_t *node, const char *line);
// The answer that a result gives for the thought, which has no move that was not played; or NULL.
const char *reported_answer(const Thought *thought);
