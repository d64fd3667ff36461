#include "model/http/message_deltas.h"

#include "base/json_exact.h"
#include "base/limits.h"
#include "base/text.h"
#include "model/chat/chat_body.h"

#include <string.h>

// Opaque members. Their pieces are kept until the reply is whole, and are then joined by their
// type: texts follow each other, objects are joined member by member, and lists grow, except that
// an item which is still being written takes the next piece of itself. Of any other type the last
// value stands.

#define WRITTEN_IN_PIECES "text summary thinking" // members of an item of reasoning

static json_t *joined(const json_t *pieces, bool is_prose);

// A label, such as an item's format, is repeated in every piece.
static json_t *joined_texts(const json_t *pieces, bool is_prose) {
    g_autoptr(GString) text = g_string_new(NULL);
    json_t *first = NULL;
    bool is_repeated = !is_prose;
    for (size_t i = 0; i < json_array_size(pieces); i++) {
        json_t *piece = json_array_get(pieces, i);
        if (!json_string_length(piece))
            continue;
        first = first ? first : piece;
        is_repeated &= json_equal(piece, first);
        json_append_string(text, piece);
    }
    return is_repeated && first ? json_incref(first) : json_stringn(text->str, text->len);
}

static json_t *joined_objects(const json_t *pieces) {
    g_autoptr(json_t) by_name = json_object();
    const char *name;
    json_t *value;
    for (size_t i = 0; i < json_array_size(pieces); i++) {
        json_object_foreach(json_array_get(pieces, i), name, value) {
            if (!json_object_get(by_name, name))
                json_object_set_new(by_name, name, json_array());
            if (!json_is_null(value))
                json_array_append(json_object_get(by_name, name), value);
        }
    }
    json_t *object = json_object();
    json_object_foreach(by_name, name, value) {
        json_object_set_new(object, name, joined(value, text_has_word(WRITTEN_IN_PIECES, name)));
    }
    return object;
}

static bool differ_in(const json_t *first, const json_t *second, const char *name) {
    const json_t *one = json_object_get(first, name);
    const json_t *other = json_object_get(second, name);
    return one && other && !json_is_null(one) && !json_is_null(other) && !json_equal(one, other);
}

// An item is whole once it has its signature or its encrypted data, whatever the next one's index.
static bool continues_item(const json_t *last, const json_t *piece) {
    static const char *const signs[] = {"index", "text", "summary", "thinking", "signature", NULL};
    bool may_be_a_piece = false;
    for (const char *const *sign = signs; *sign; sign++)
        may_be_a_piece |= json_object_get(piece, *sign) != NULL;
    return may_be_a_piece && json_is_object(last) && !differ_in(last, piece, "type") &&
           !differ_in(last, piece, "index") && !differ_in(last, piece, "id") &&
           text_is_blank(json_text_at(last, "signature")) &&
           text_is_blank(json_text_at(last, "data"));
}

static json_t *joined_lists(const json_t *pieces) {
    g_autoptr(json_t) items = json_array(); // the pieces of each
    const json_t *last = NULL;
    for (size_t i = 0; i < json_array_size(pieces); i++) {
        for (size_t j = 0; j < json_array_size(json_array_get(pieces, i)); j++) {
            json_t *piece = json_array_get(json_array_get(pieces, i), j);
            if (j > 0 || !continues_item(last, piece))
                json_array_append_new(items, json_array());
            json_array_append(json_array_get(items, json_array_size(items) - 1), piece);
            last = piece;
        }
    }
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(items); i++)
        json_array_append_new(list, joined(json_array_get(items, i), false));
    return list;
}

static json_t *joined(const json_t *pieces, bool is_prose) {
    json_t *last = json_array_get(pieces, json_array_size(pieces) - 1);
    if (json_array_size(pieces) > 1 && json_is_string(last))
        return joined_texts(pieces, is_prose);
    if (json_array_size(pieces) > 1 && json_is_object(last))
        return joined_objects(pieces);
    if (json_array_size(pieces) > 1 && json_is_array(last))
        return joined_lists(pieces);
    return last ? json_incref(last) : json_null();
}

static bool is_empty(const json_t *value) {
    return !json_is_number(value) && !json_is_boolean(value) && !json_string_length(value) &&
           !json_array_size(value) && !json_object_size(value);
}

// The members that hold something, but for those that are `known`; NULL when there are none.
static json_t *others_in(json_t *object, const char *known) {
    json_t *others = NULL;
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        if (is_empty(value) || text_has_word(known, name))
            continue;
        others = others ? others : json_object();
        json_object_set(others, name, value);
    }
    return others;
}

// Takes the piece, which may be NULL.
static void keep_piece(MessageDeltas *deltas, json_t **pieces, json_t *piece) {
    if (!piece)
        return;
    *pieces = *pieces ? *pieces : json_array();
    deltas->bytes += json_dumpb(piece, NULL, 0, JSON_COMPACT);
    json_array_append_new(*pieces, piece);
}

void message_deltas_add_opaque(MessageDeltas *deltas, json_t *message) {
    keep_piece(deltas, &deltas->opaque,
               others_in(message, "role content refusal reasoning reasoning_content tool_calls "
                                  "function_call finish_reason"));
}

json_t *message_deltas_opaque(const MessageDeltas *deltas) {
    return deltas->opaque ? joined(deltas->opaque, false) : NULL;
}

// Tool calls. By the specification, a piece names its call by an index, and the first one has the
// id and the name. Services depart from that in every way: some number all calls 0 or none at all,
// give no ids or the same to all, or repeat the name or the whole call. So a piece also begins a
// new call when it has another name, or starts an object after the arguments are complete.

typedef struct {
    json_t *index;   // NULL when it has none
    char *id, *name; // NULL until a piece gives one
    GString *arguments;
    guint depth;                // of the brackets that are open at the end of the arguments
    bool is_quoted, is_escaped; // there
    bool is_complete;           // the outermost bracket has been closed
    json_t *opaque;             // the pieces of its other members, or NULL
    json_t *function_opaque;    // likewise, for its `function`
} PartialCall;

typedef struct {
    json_t *index;
    const char *id, *name; // NULL when blank
    const GString *arguments;
} CallPiece;

static void append_arguments(PartialCall *call, const GString *more) {
    for (const char *at = more->str; at < more->str + more->len; at++) {
        if (call->is_escaped)
            call->is_escaped = false;
        else if (*at == '"')
            call->is_quoted = !call->is_quoted;
        else if (call->is_quoted)
            call->is_escaped = *at == '\\';
        else if (*at == '{' || *at == '[')
            call->depth++;
        else if ((*at == '}' || *at == ']') && call->depth)
            call->is_complete |= --call->depth == 0;
    }
    g_string_append_len(call->arguments, more->str, (gssize)more->len);
}

// The call with the piece's index and id, or else the latest with its index; NULL with neither.
static PartialCall *nearest_call(const MessageDeltas *deltas, const CallPiece *piece) {
    PartialCall *latest = NULL;
    for (guint i = deltas->calls->len; i-- > 0;) {
        PartialCall *call = &g_array_index(deltas->calls, PartialCall, i);
        if (piece->index && !json_equal(piece->index, call->index))
            continue;
        if (!piece->id || g_strcmp0(piece->id, call->id) == 0)
            return call;
        latest = latest ? latest : call;
    }
    return latest;
}

static bool repeats_call(const PartialCall *call, const CallPiece *piece) {
    return call->is_complete && piece->id && g_strcmp0(piece->id, call->id) == 0 &&
           (!piece->name || g_strcmp0(piece->name, call->name) == 0) &&
           g_string_equal(piece->arguments, call->arguments);
}

static bool begins_another(const PartialCall *call, const CallPiece *piece) {
    const char *start = piece->arguments->str + strspn(piece->arguments->str, " \t\r\n");
    if (call->is_complete && *start == '{')
        return true;
    if (!piece->name || !call->name)
        return false;
    if (!g_str_equal(piece->name, call->name))
        return true;
    return piece->id ? call->id && !g_str_equal(piece->id, call->id)
                     : !piece->index && !call->depth;
}

static const char *unless_blank(const char *text) {
    return text_is_blank(text) ? NULL : text;
}

// NULL when there are too many.
static PartialCall *call_for(MessageDeltas *deltas, const CallPiece *piece, PartialCall *nearest) {
    if (nearest && !begins_another(nearest, piece))
        return nearest;
    if (deltas->calls->len >= LIMIT_TOOLS)
        return NULL;
    // The name may have come in a piece before, which looked like a repeat.
    PartialCall call = {json_incref(piece->index),
                        .name = nearest && !piece->name ? g_strdup(nearest->name) : NULL,
                        .arguments = g_string_new(NULL)};
    g_array_append_val(deltas->calls, call);
    return &g_array_index(deltas->calls, PartialCall, deltas->calls->len - 1);
}

void message_deltas_add_call(MessageDeltas *deltas, json_t *piece) {
    if (!json_is_object(piece))
        return;
    if (!deltas->calls)
        deltas->calls = g_array_new(FALSE, FALSE, sizeof(PartialCall));
    const json_t *given = function_member(piece, "arguments");
    g_autofree char *written = json_is_object(given) ? json_to_exact_text(given, 0) : NULL;
    g_autoptr(GString) arguments = g_string_new(written);
    json_append_string(arguments, given);
    json_t *index = json_object_get(piece, "index");
    CallPiece read = {json_is_number(index) ? index : NULL, unless_blank(json_text_at(piece, "id")),
                      unless_blank(function_name(piece)), arguments};
    PartialCall *call = nearest_call(deltas, &read);
    if (call && repeats_call(call, &read))
        g_string_truncate(arguments, 0);
    if (!(call = call_for(deltas, &read, call)))
        return;
    call->id = call->id ? call->id : g_strdup(read.id);
    call->name = call->name ? call->name : g_strdup(read.name);
    append_arguments(call, arguments);
    deltas->argument_bytes += arguments->len;
    deltas->bytes += arguments->len;
    keep_piece(deltas, &call->opaque, others_in(piece, "index id type function"));
    keep_piece(deltas, &call->function_opaque,
               others_in(json_object_get(piece, "function"), "name arguments"));
}

json_t *message_deltas_calls(const MessageDeltas *deltas) {
    json_t *list = json_array();
    g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; deltas->calls && i < deltas->calls->len; i++) {
        const PartialCall *partial = &g_array_index(deltas->calls, PartialCall, i);
        const char *arguments = partial->arguments->str;
        bool has_own_id = partial->id && g_hash_table_add(ids, partial->id);
        json_t *call = call_new(has_own_id ? partial->id : NULL, partial->name,
                                g_strdup(text_is_blank(arguments) ? "{}" : arguments));
        json_object_update_missing_new(call, joined(partial->opaque, false));
        json_object_update_missing_new(json_object_get(call, "function"),
                                       joined(partial->function_opaque, false));
        json_array_append_new(list, call);
    }
    return list;
}

void message_deltas_clear(MessageDeltas *deltas) {
    for (guint i = 0; deltas->calls && i < deltas->calls->len; i++) {
        PartialCall *call = &g_array_index(deltas->calls, PartialCall, i);
        json_decref(call->index);
        g_free(call->id);
        g_free(call->name);
        g_string_free(call->arguments, TRUE);
        json_decref(call->opaque);
        json_decref(call->function_opaque);
    }
    g_clear_pointer(&deltas->calls, g_array_unref);
    g_clear_pointer(&deltas->opaque, json_decref);
}
