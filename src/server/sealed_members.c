#include "server/sealed_members.h"

#include "base/limits.h"

#include <string.h>

// Clients keep these strings in their histories, so another layout needs another prefix.
#define PREFIX "reckon1:"

static void drop_own_members(json_t *message) {
    json_object_del(message, "role");
    json_object_del(message, "content");
    json_object_del(message, "tool_calls");
}

static json_t *members_of_calls(const json_t *calls) {
    static const char *const usual[] = {"id", "type", "function", "index"};
    json_t *by_id = json_object();
    for (size_t i = 0; i < json_array_size(calls); i++) {
        g_autoptr(json_t) others = json_copy(json_array_get(calls, i));
        for (size_t k = 0; k < G_N_ELEMENTS(usual); k++)
            json_object_del(others, usual[k]);
        if (json_object_size(others))
            json_object_set(by_id, json_text_at(json_array_get(calls, i), "id"), others);
    }
    return by_id;
}

static json_t *members_of(const ChatMessage *message, const char *shown) {
    if (!message)
        return json_object();
    g_autoptr(json_t) own = chat_message_to_json(message, false);
    g_autoptr(json_t) of_calls = members_of_calls(message->calls);
    drop_own_members(own);
    if (g_strcmp0(shown, message->reasoning) == 0)
        json_object_del(own, "reasoning_content");
    return json_pack("{sO* sO*}", "message", json_object_size(own) ? own : NULL, "calls",
                     json_object_size(of_calls) ? of_calls : NULL);
}

bool members_need_sealing(const ChatMessage *message, const char *shown) {
    g_autoptr(json_t) members = members_of(message, shown);
    return json_object_size(members) > 0;
}

char *members_seal(const ChatMessage *message, const char *shown) {
    g_autoptr(json_t) members = members_of(message, shown);
    g_autofree char *text = json_to_text(members, 0);
    g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
    return g_strconcat(PREFIX, encoded, NULL);
}

bool members_are_sealed(const char *text) {
    return text && g_str_has_prefix(text, PREFIX);
}

UnsealedMembers members_unseal(const char *text) {
    if (!members_are_sealed(text))
        return (UnsealedMembers){0};
    gsize size = 0;
    g_autofree char *decoded = (char *)g_base64_decode(text + strlen(PREFIX), &size);
    g_autoptr(json_t) members = size && !json_has_more_values(decoded, size, LIMIT_REQUEST_VALUES)
                                    ? json_load_lossy(decoded, size, 0)
                                    : NULL;
    json_t *own = json_object_get(members, "message");
    drop_own_members(own);
    if (!json_is_string(json_object_get(own, "reasoning_content")))
        json_object_del(own, "reasoning_content");
    return (UnsealedMembers){json_incref(own), json_incref(json_object_get(members, "calls"))};
}

void unsealed_members_clear(UnsealedMembers *members) {
    json_decref(members->of_message);
    json_decref(members->of_calls);
}
