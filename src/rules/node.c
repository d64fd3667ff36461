#include "rules/node.h"

#include "base/error.h"
#include "base/json_exact.h"
#include "base/limits.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

static const char *const members[] = {"state", "text",   "key",    "moves",   "score",
                                      "done",  "solved", "answer", "illegal", NULL};

// NULL when it is absent or null.
static json_t *given(const json_t *reply, const char *name) {
    json_t *value = json_object_get(reply, name);
    return json_is_null(value) ? NULL : value;
}

static bool is_text(const json_t *value) {
    return json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value) &&
           !json_marked_number(value);
}

static bool are_lines(const json_t *moves) {
    for (size_t i = 0; i < json_array_size(moves); i++) {
        const json_t *move = json_array_get(moves, i);
        if (!is_text(move) || text_is_blank(json_string_value(move)) ||
            strpbrk(json_string_value(move), "\r\n"))
            return false;
    }
    return json_is_array(moves);
}

static bool check_members(const json_t *reply, GError **error) {
    const json_t *score = given(reply, "score");
    if (!json_object_get(reply, "state"))
        return fail(error, ERROR_CHECK, "it has neither \"state\" nor \"illegal\", and is not {}");
    if (given(reply, "moves") && !are_lines(given(reply, "moves")))
        return fail(error, ERROR_CHECK, "\"moves\" must be a list of strings, each one line");
    if (json_array_size(given(reply, "moves")) > LIMIT_MOVES)
        return fail(error, ERROR_CHECK, "it lists more than the limit of %d moves", LIMIT_MOVES);
    if (score &&
        !(json_is_number(score) && json_number_value(score) >= 0 && json_number_value(score) <= 1))
        return fail(error, ERROR_CHECK, "\"score\" must be a number from 0 to 1");
    for (const char *const *name = (const char *const[]){"done", "solved", NULL}; *name; name++)
        if (given(reply, *name) && !json_is_boolean(given(reply, *name)))
            return fail(error, ERROR_CHECK, "\"%s\" must be true or false", *name);
    return true;
}

static json_t *as_json_text(const json_t *value, size_t flags) {
    g_autofree char *text = json_to_exact_text(value, flags | JSON_ENCODE_ANY);
    return json_string_nocheck(text);
}

// A string as it is, and any other value as JSON. NULL for NULL.
static json_t *as_shown(json_t *value) {
    return !value || is_text(value) ? json_incref(value) : as_json_text(value, 0);
}

// Takes the value, which may be NULL.
static void set_unless_default(json_t *node, const char *name, json_t *value) {
    if (value && !json_equal(value, json_object_get(node, "state")))
        json_object_set_nocheck(node, name, value);
    json_decref(value);
}

static json_t *node_of(json_t *reply) {
    json_t *state = json_object_get(reply, "state");
    bool is_solved = json_is_true(given(reply, "solved"));
    bool is_done = is_solved || json_is_true(given(reply, "done"));
    json_t *node =
        json_pack("{so sO* sO* sO* sO* so*}", "state", as_json_text(state, 0), "moves",
                  is_done ? NULL : given(reply, "moves"), "score", given(reply, "score"), "done",
                  is_done ? json_true() : NULL, "solved", is_solved ? json_true() : NULL, "answer",
                  is_done ? as_shown(given(reply, "answer")) : NULL);
    if (given(reply, "text") || is_text(state))
        set_unless_default(node, "text",
                           as_shown(given(reply, "text") ? given(reply, "text") : state));
    if (given(reply, "key"))
        set_unless_default(node, "key", as_json_text(given(reply, "key"), JSON_SORT_KEYS));
    else if (strchr(node_state(node), '{')) // the order of an object's members is no difference
        set_unless_default(node, "key", as_json_text(state, JSON_SORT_KEYS));
    return node;
}

json_t *node_read(const char *reply, json_t *unknown, GError **error) {
    json_error_t syntax;
    g_autofree char *marked = json_mark_numbers(reply, true);
    g_autoptr(json_t) read = json_loads(marked, JSON_DECODE_ANY | JSON_ALLOW_NUL, &syntax);
    if (!json_is_object(read)) {
        fail(error, ERROR_CHECK, "it is not one JSON object%s%s", read ? "" : ": ",
             read ? "" : syntax.text);
        return NULL;
    }
    const char *name;
    json_t *value;
    json_object_foreach(unknown ? read : NULL, name, value) {
        if (!g_strv_contains(members, name))
            json_object_set(unknown, name, json_true());
    }
    if (given(read, "illegal") && !json_is_false(given(read, "illegal")))
        return json_pack("{so}", "illegal",
                         is_text(given(read, "illegal")) ? as_shown(given(read, "illegal"))
                                                         : json_string(""));
    if (!json_object_size(read))
        return json_object();
    return check_members(read, error) ? node_of(read) : NULL;
}

MoveKind node_kind(const json_t *node) {
    return node_illegal_reason(node) ? MOVE_ILLEGAL : node_state(node) ? MOVE_LEGAL : MOVE_NONE;
}

const char *node_state(const json_t *node) {
    return json_text_at(node, "state");
}

const char *node_text(const json_t *node) {
    const char *text = json_text_at(node, "text");
    return text ? text : node_state(node);
}

const char *node_key(const json_t *node) {
    return node_key_is_state(node) ? node_state(node) : json_text_at(node, "key");
}

bool node_key_is_state(const json_t *node) {
    return !json_text_at(node, "key");
}

json_t *node_moves(const json_t *node) {
    return json_object_get(node, "moves");
}

double node_score(const json_t *node) {
    const json_t *score = json_object_get(node, "score");
    return score ? json_number_value(score) : NAN;
}

bool node_is_done(const json_t *node) {
    return json_object_get(node, "done") != NULL;
}

bool node_is_solved(const json_t *node) {
    return json_object_get(node, "solved") != NULL;
}

const char *node_illegal_reason(const json_t *node) {
    return json_text_at(node, "illegal");
}

const char *node_played_moves(const json_t *node) {
    return json_text_at(node, "played");
}

const char *node_refused_move(const json_t *node) {
    return json_text_at(node, "refused");
}

const char *node_answer(const json_t *node) {
    return json_text_at(node, "answer");
}

Move node_to_move(json_t *node, const char *line) {
    if (node_kind(node) != MOVE_LEGAL)
        return (Move){node_kind(node), .reason = text_is_blank(node_illegal_reason(node))
                                                     ? NULL
                                                     : g_strdup(node_illegal_reason(node))};
    return (Move){MOVE_LEGAL,
                  g_strdup(line),
                  g_strdup(node_text(node)),
                  node_is_done(node),
                  g_strdup(node_answer(node)),
                  .node = json_incref(node)};
}

GStrv node_distinct_moves(const json_t *node) {
    const json_t *listed = node_moves(node);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStrvBuilder) moves = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(listed); i++) {
        const char *move = json_string_value(json_array_get(listed, i));
        if (g_hash_table_add(seen, (char *)move))
            g_strv_builder_add(moves, move);
    }
    return listed ? g_strv_builder_end(moves) : NULL;
}

const char *reported_answer(const Thought *thought) {
    if (!thought)
        return NULL;
    return node_illegal_reason(thought->node) ? node_played_moves(thought->node) : thought->answer;
}
