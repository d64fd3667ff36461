// Services want different things back from their earlier replies, and the strict ones refuse all
// else. A client may send back what it got, from any service, or may have dropped it. The plan's
// quirks say which members are left out, what the reasoning is called, and what must be there.
#include "model/http/chat_history.h"

#include "base/chat_message.h"
#include "base/text.h"

#define IN_A_MESSAGE "role content name tool_calls tool_call_id"
#define IN_A_CALL "id type function"
#define IMAGE_FOLLOWS "[The image is in the next message.]"

// What Google documents for a call that its model did not sign.
#define UNSIGNED "skip_thought_signature_validator"

static HistoryMember kind_of(const char *name) {
    if (text_has_word("reasoning reasoning_content", name))
        return MEMBER_REASONING;
    return g_str_equal(name, "reasoning_details") ? MEMBER_DETAILS
           : g_str_equal(name, "extra_content")   ? MEMBER_EXTRA_CONTENT
           : g_str_equal(name, "thinking_blocks") ? MEMBER_THINKING_BLOCKS
                                                  : MEMBER_UNKNOWN;
}

typedef struct {
    const RequestPlan *plan;
    json_t *members; // as history_members gives them, so far
} HistoryWriter;

// A shallow copy of the object, less what the service refuses.
static json_t *sifted(HistoryWriter *writer, json_t *object, const char *standard) {
    json_t *copy = json_object();
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        bool is_standard = text_has_word(standard, name);
        if (!is_standard && writer->plan->quirks.refused_members & kind_of(name))
            continue;
        json_object_set(copy, name, value);
        if (!is_standard)
            json_object_set_new(writer->members, name, json_integer(kind_of(name)));
    }
    return copy;
}

static void sift_list(HistoryWriter *writer, json_t *message, const char *name,
                      const char *standard) {
    const json_t *given = json_object_get(message, name);
    if (!json_is_array(given))
        return;
    json_t *list = json_array();
    for (size_t i = 0; i < json_array_size(given); i++) {
        json_t *item = sifted(writer, json_array_get(given, i), standard);
        json_t *function = json_object_get(item, "function");
        if (json_is_object(function))
            json_object_set_new(item, "function", sifted(writer, function, "name arguments"));
        json_array_append_new(list, item);
    }
    json_object_set_new(message, name, list);
}

// DeepSeek refuses an empty text in its place.
static void name_reasoning(json_t *message, const RequestPlan *plan) {
    bool is_needed = plan_has(plan, QUIRK_NEEDS_REASONING) &&
                     (chat_member(plan->request->chat, "tools") ||
                      json_array_size(json_object_get(message, "tool_calls")));
    const char *name = is_needed || plan_has(plan, QUIRK_SAYS_REASONING_CONTENT)
                           ? "reasoning_content"
                       : plan_has(plan, QUIRK_SAYS_REASONING) ? "reasoning"
                                                              : NULL;
    if (!name)
        return;
    json_t *text = json_object_get(message, "reasoning_content");
    text = json_string_length(text) ? text : json_object_get(message, "reasoning");
    text = json_string_length(text) ? json_incref(text) : is_needed ? json_string(" ") : NULL;
    json_object_del(message, "reasoning_content");
    json_object_del(message, "reasoning");
    if (text)
        json_object_set_new(message, name, text);
}

// Of calls that were made together, only the first is signed.
static void stand_in_for_signature(json_t *message, const RequestPlan *plan) {
    json_t *call = json_array_get(json_object_get(message, "tool_calls"), 0);
    if (!call)
        return;
    if (plan_has(plan, QUIRK_NEEDS_SIGNATURE) &&
        !json_object_size(json_object_get(call, "extra_content")))
        json_object_set_new(call, "extra_content",
                            json_pack("{s{ss}}", "google", "thought_signature", UNSIGNED));
    if (plan_has(plan, QUIRK_NEEDS_DETAILS) &&
        !json_array_size(json_object_get(message, "reasoning_details")))
        json_object_set_new(message, "reasoning_details",
                            json_pack("[{ss ss ss ss si}]", "type", "reasoning.encrypted", "data",
                                      UNSIGNED, "id", json_text_at(call, "id"), "format",
                                      "google-gemini-v1", "index", 0));
}

static json_t *message_for_service(HistoryWriter *writer, json_t *given) {
    const RequestPlan *plan = writer->plan;
    const char *role = json_text_at(given, "role");
    g_autoptr(json_t) renamed = json_copy(given);
    if (g_str_equal(role, "assistant"))
        name_reasoning(renamed, plan);
    if (g_str_equal(role, "developer") && !plan->endpoint->service->has_developer_role)
        json_object_set_new(renamed, "role", json_string("system"));
    // A client that echoes an SDK's message sends an empty list or a null, which services refuse.
    if (!json_array_size(json_object_get(renamed, "tool_calls")))
        json_object_del(renamed, "tool_calls");
    json_t *message = sifted(writer, renamed, IN_A_MESSAGE);
    sift_list(writer, message, "tool_calls", IN_A_CALL);
    sift_list(writer, message, "content", "type text refusal image_url");
    stand_in_for_signature(message, plan);
    return message;
}

// Leaves a tool's message with only text. Adds its images to the list, unless they are refused.
static void take_images(json_t *message, json_t *images, const RequestPlan *plan) {
    json_t *content = json_object_get(message, "content");
    for (size_t i = 0; !plan_has(plan, QUIRK_NO_TOOL_IMAGES) && i < json_array_size(content); i++) {
        if (!chat_part_is_image(json_array_get(content, i)))
            continue;
        json_array_append(images, json_array_get(content, i));
        json_array_set_new(content, i, json_pack("{ssss}", "type", "text", "text", IMAGE_FOLLOWS));
    }
    g_autofree char *text = chat_message_text(message);
    json_object_set_new(message, "content", json_string(text));
}

static bool is_result(const json_t *message) {
    return g_strcmp0(json_text_at(message, "role"), "tool") == 0;
}

// Only a user's message can hold an image, so those of tools go in one after their results.
static json_t *write_history(HistoryWriter *writer) {
    const json_t *given = chat_member(writer->plan->request->chat, "messages");
    json_t *messages = json_array();
    g_autoptr(json_t) images = json_array();
    for (size_t i = 0; i < json_array_size(given); i++) {
        json_t *message = message_for_service(writer, json_array_get(given, i));
        json_array_append_new(messages, message);
        if (is_result(message) && chat_message_has_image(message))
            take_images(message, images, writer->plan);
        if (json_array_size(images) && !is_result(json_array_get(given, i + 1))) {
            json_array_append_new(
                messages, json_pack("{ssso}", "role", "user", "content", json_copy(images)));
            json_array_clear(images);
        }
    }
    return messages;
}

json_t *history_for_service(const RequestPlan *plan) {
    g_autoptr(json_t) members = json_object();
    return write_history(&(HistoryWriter){plan, members});
}

json_t *history_members(const RequestPlan *plan) {
    HistoryWriter writer = {plan, json_object()};
    json_decref(write_history(&writer));
    return writer.members;
}
