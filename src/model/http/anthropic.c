// Anthropic's Messages API, with prompt caching.
#include "base/chat_message.h"
#include "base/json_exact.h"
#include "base/text.h"
#include "model/http/dialect.h"

#include <string.h>

enum {
    LEAST_CACHED_BYTES = 2048, // no model caches fewer than 512 tokens
    LEAST_THINKING_TOKENS = 1024,
};

// The API takes only letters, digits, _ and - in an id.
static json_t *id_of(const json_t *holder, const char *key) {
    g_autofree char *id = g_strdup(json_text_at(holder, key));
    return json_string(g_strcanon(id, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-", '_'));
}

static json_t *text_block(const char *text) {
    return json_pack("{ssss}", "type", "text", "text", text);
}

static json_t *last_of(const json_t *list) {
    return json_array_get(list, json_array_size(list) - 1);
}

// The API takes back only what it has signed or encrypted, with no other member. Else NULL.
static json_t *thinking_block(const json_t *given) {
    const char *thinking = json_text_at(given, "thinking");
    if (!text_is_blank(json_text_at(given, "signature")))
        return json_pack("{ssssss}", "type", "thinking", "thinking", thinking ? thinking : "",
                         "signature", json_text_at(given, "signature"));
    return text_is_blank(json_text_at(given, "data"))
               ? NULL
               : json_pack("{ssss}", "type", "redacted_thinking", "data",
                           json_text_at(given, "data"));
}

// Each part is a text, or an image with the address data:TYPE;base64,DATA.
static json_t *blocks_of_parts(const json_t *parts) {
    json_t *blocks = json_array();
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const json_t *part = json_array_get(parts, i);
        if (chat_part_is_image(part)) {
            const char *type =
                json_text_at(json_object_get(part, "image_url"), "url") + strlen("data:");
            json_array_append_new(blocks,
                                  json_pack("{ss s{ss ss% ss}}", "type", "image", "source", "type",
                                            "base64", "media_type", type, strcspn(type, ";"),
                                            "data", strstr(type, ";base64,") + strlen(";base64,")));
        } else if (!text_is_blank(json_text_at(part, "text"))) {
            json_array_append_new(blocks, text_block(json_text_at(part, "text")));
        }
    }
    return blocks;
}

// A turn's text and calls, and how much of each has become blocks.
typedef struct {
    const char *text;
    gsize length, bytes_done;
    const json_t *calls;
    gsize calls_done;
} TurnCursor;

// Adds the text and the calls up to those counts, which a client may have changed.
static void add_said(json_t *blocks, TurnCursor *turn, gsize bytes, gsize calls) {
    const char *start = turn->text + turn->bytes_done;
    const char *end = start;
    g_utf8_validate_len(start, CLAMP(bytes, turn->bytes_done, turn->length) - turn->bytes_done,
                        &end);
    g_autofree char *text = g_strndup(start, (gsize)(end - start));
    turn->bytes_done += strlen(text);
    if (!text_is_blank(text))
        json_array_append_new(blocks, text_block(text));
    for (; turn->calls_done < MIN(calls, json_array_size(turn->calls)); turn->calls_done++) {
        const json_t *call = json_array_get(turn->calls, turn->calls_done);
        json_array_append_new(blocks, json_pack("{sssosssO}", "type", "tool_use", "id",
                                                id_of(call, "id"), "name", function_name(call),
                                                "input", function_member(call, "arguments")));
    }
}

// The API refuses thinking that has been moved, so each block goes back to its place among the
// text and the calls. A message cannot end in thinking.
static void add_in_order(json_t *blocks, const json_t *turn) {
    const json_t *thinking = json_object_get(turn, "thinking_blocks");
    const char *text = json_text_at(turn, "content");
    TurnCursor cursor = {text, strlen(text), .calls = json_object_get(turn, "tool_calls")};
    for (size_t i = 0; i < json_array_size(thinking); i++) {
        const json_t *given = json_array_get(thinking, i);
        add_said(blocks, &cursor, (gsize)json_count_at(given, "bytes_before"),
                 (gsize)json_count_at(given, "calls_before"));
        if (cursor.calls_done < json_array_size(cursor.calls) ||
            !text_is_blank(text + cursor.bytes_done))
            json_array_append_new(blocks, thinking_block(given));
    }
    add_said(blocks, &cursor, G_MAXSIZE, G_MAXSIZE);
}

static void add_blocks(json_t *blocks, const json_t *turn) {
    const json_t *parts = json_object_get(turn, "parts");
    g_autoptr(json_t) content =
        parts ? blocks_of_parts(parts) : json_incref(json_object_get(turn, "content"));
    if (json_object_get(turn, "tool_call_id"))
        json_array_append_new(blocks, json_pack("{sssosO}", "type", "tool_result", "tool_use_id",
                                                id_of(turn, "tool_call_id"), "content", content));
    else if (parts)
        json_array_extend(blocks, content);
    else
        add_in_order(blocks, turn);
}

// The results of calls that were made together go in one message of the user's.
static void add_turn(json_t *messages, const json_t *turn) {
    const char *role = g_str_equal(json_text_at(turn, "role"), "assistant") ? "assistant" : "user";
    const json_t *last = last_of(messages);
    g_autoptr(json_t) blocks = json_array();
    add_blocks(blocks, turn);
    if (g_strcmp0(json_text_at(last, "role"), role) == 0)
        json_array_extend(json_object_get(last, "content"), blocks);
    else if (json_array_size(blocks))
        json_array_append_new(messages, json_pack("{sssO}", "role", role, "content", blocks));
}

static json_t *tools_of(const json_t *offered, const RequestPlan *plan) {
    json_t *tools = json_array();
    for (size_t i = 0; i < json_array_size(offered); i++) {
        const json_t *tool = json_array_get(offered, i);
        json_t *schema = json_pack("{ss}", "type", "object");
        json_object_update(schema, function_member(tool, "parameters"));
        bool is_strict =
            json_is_true(function_member(tool, "strict")) && !plan_has(plan, QUIRK_NO_STRICT);
        json_array_append_new(
            tools, json_pack("{ssss*soso*}", "name", function_name(tool), "description",
                             json_string_value(function_member(tool, "description")),
                             "input_schema", schema, "strict", is_strict ? json_true() : NULL));
    }
    return tools;
}

static json_t *choice_of(const ChatBody *chat, bool is_forced) {
    const char *name = is_forced ? function_name(chat_member(chat, "tool_choice")) : NULL;
    bool is_single = chat->tools && json_is_false(chat_member(chat, "parallel_tool_calls"));
    return json_pack("{ss ss* so*}", "type",
                     name          ? "tool"
                     : is_forced   ? "any"
                     : chat->tools ? "auto"
                                   : "none",
                     "name", name, "disable_parallel_tool_use", is_single ? json_true() : NULL);
}

// Returns the block.
static json_t *mark_for_cache(json_t *block) {
    json_object_set_new(block, "cache_control", json_pack("{ss}", "type", "ephemeral"));
    return block;
}

// Other samples will repeat all of a chat, and so will the next turn of one that goes on.
static bool is_repeated(const Request *request) {
    bool goes_on = request->chat->tools != NULL;
    for (guint i = 0; i < request->messages->len; i++)
        goes_on |= request_message(request, i)->role == ROLE_ASSISTANT;
    return request_bytes(request) >= LEAST_CACHED_BYTES && (goes_on || !request->is_only_call);
}

// There are marks after the tools and the system text, which other chats share, and at the end.
// The service looks for an earlier entry only some blocks back from a mark, so the place where the
// last turn ended gets one too.
static void mark_chat(json_t *body, const Request *request) {
    const char *system = json_text_at(body, "system");
    gsize tools = json_dumpb(json_object_get(body, "tools"), NULL, 0, JSON_COMPACT);
    if (!text_is_blank(system) && strlen(system) + tools >= LEAST_CACHED_BYTES)
        json_object_set_new(body, "system", json_pack("[o]", mark_for_cache(text_block(system))));
    const json_t *messages = json_object_get(body, "messages");
    size_t count = is_repeated(request) ? json_array_size(messages) : 0;
    for (size_t back = 1; back <= MIN(count, 3); back += 2)
        mark_for_cache(last_of(json_object_get(json_array_get(messages, count - back), "content")));
}

// The API's lowest effort is low, and it holds a reply only to a schema whose objects are closed.
static void add_output_config(json_t *body, const RequestPlan *plan) {
    const ChatBody *chat = plan->request->chat;
    const char *effort = json_string_value(chat_member(chat, "reasoning_effort"));
    g_autoptr(json_t) schema = chat_reply_schema(chat);
    g_autoptr(json_t) config = json_object();
    if (effort && !plan_has(plan, QUIRK_NO_EFFORT))
        json_object_set_new(config, "effort",
                            json_string(text_has_word("none minimal", effort) ? "low" : effort));
    if (json_is_false(json_object_get(schema, "additionalProperties")) &&
        !plan_has(plan, QUIRK_NO_SCHEMA))
        json_object_set_new(config, "format",
                            json_pack("{sssO}", "type", "json_schema", "schema", schema));
    if (json_object_size(config))
        json_object_set(body, "output_config", config);
}

// Adds a chat client's messages, tools and settings, in this API's terms.
static void add_chat(json_t *body, const RequestPlan *plan) {
    const ChatBody *chat = plan->request->chat;
    const json_t *offered = chat_member(chat, "tools");
    json_t *messages = json_object_get(body, "messages");
    // Earlier calls are refused unless there are tools.
    g_autoptr(json_t) turns = chat_turns(
        chat,
        (ToolSupport){true, json_array_size(offered) > 0,
                      .thinking_blocks = !(plan->quirks.refused_members & MEMBER_THINKING_BLOCKS),
                      .users_images = true, .tools_images = !plan_has(plan, QUIRK_NO_TOOL_IMAGES)});
    for (size_t i = 0; i < json_array_size(turns); i++) {
        const json_t *turn = json_array_get(turns, i);
        if (g_str_equal(json_text_at(turn, "role"), "system"))
            json_object_set(body, "system", json_object_get(turn, "content"));
        else
            add_turn(messages, turn);
    }
    bool is_forced = chat->must_call && !plan_has(plan, QUIRK_NO_FORCED_CHOICE);
    if (json_array_size(offered))
        json_object_update_new(body, json_pack("{soso}", "tools", tools_of(offered, plan),
                                               "tool_choice", choice_of(chat, is_forced)));
    add_output_config(body, plan);
    if (!plan_has(plan, QUIRK_NO_CACHE_MARKS))
        mark_chat(body, plan->request);
    if (chat->must_call && !is_forced) {
        g_autofree char *note = chat_call_note(chat);
        g_autoptr(json_t) turn = json_pack("{ssss}", "role", "user", "content", note);
        add_turn(messages, turn);
    }
}

// How many messages other requests will repeat: all, for further samples; else all but the last.
// A write to the cache costs extra, so 0 when they are too short to be kept.
static guint cached_messages(const Request *request, bool with_last) {
    gsize bytes = request_bytes(request) - (with_last ? 0 : strlen(request_prompt(request)));
    return bytes < LEAST_CACHED_BYTES ? 0 : request->messages->len - !with_last;
}

static char *cache_key(const Endpoint *endpoint, const Request *request) {
    if (request->chat)
        return !request->is_only_call && is_repeated(request)
                   ? request_prefix_digest(request, request->messages->len)
                   : NULL;
    return request_prefix_digest(request, cached_messages(request, request->samples > 1));
}

static json_t *thinking_of(const RequestPlan *plan) {
    const json_t *given = clients_thinking(plan);
    json_int_t budget =
        given ? think_chosen(plan).tokens : MIN(plan->allowance, plan->max_tokens - 1);
    const char *type = plan_has(plan, QUIRK_ADAPTIVE_THINKING) ? "adaptive"
                       : given                                 ? json_text_at(given, "type")
                                                               : "enabled";
    return json_pack("{ss so* ss*}", "type", type, "budget_tokens",
                     g_str_equal(type, "enabled") ? json_integer(budget) : NULL, "display",
                     json_text_at(given, "display"));
}

// A model that thinks takes no sampling settings.
static void add_thinking_or_sampling(json_t *body, const RequestPlan *plan) {
    const Request *request = plan->request;
    ThinkMode mode = think_switches_sent(plan) ? think_mode(plan) : THINK_UNSET;
    if (mode == THINK_ON) {
        json_object_set_new(body, "thinking", thinking_of(plan));
        return;
    }
    if (mode == THINK_OFF)
        json_object_set_new(body, "thinking", json_pack("{ss}", "type", "disabled"));
    if (!request->leaves_temperature && !plan_has(plan, QUIRK_NO_TEMPERATURE))
        json_object_set_new(body, "temperature", json_real(MIN(request->temperature, 1)));
    if (request->settings.top_p && !plan_has(plan, QUIRK_NO_TOP_P))
        json_object_set_new(body, "top_p", json_real(request->settings.top_p));
    if (request->chat && chat_member(request->chat, "top_k"))
        json_object_set(body, "top_k", chat_member(request->chat, "top_k"));
}

static char *write_request(const RequestPlan *plan, GHashTable *escaped) {
    const Request *request = plan->request;
    json_t *messages = json_array();
    g_autoptr(json_t) body = json_pack("{sssosI}", "model", plan->endpoint->model, "messages",
                                       messages, "max_tokens", (json_int_t)plan->max_tokens);
    if (request->chat)
        add_chat(body, plan);
    for (guint i = 0; !request->chat && i < request->messages->len; i++) {
        const Message *message = request_message(request, i);
        bool is_marked = !plan_has(plan, QUIRK_NO_CACHE_MARKS) &&
                         (i + 1 == cached_messages(request, false) ||
                          i + 1 == cached_messages(request, request->samples > 1));
        json_t *content = is_marked ? json_pack("[o]", mark_for_cache(text_block(message->text)))
                                    : json_string(message->text);
        if (message->role == ROLE_SYSTEM)
            json_object_set_new(body, "system", content);
        else
            json_array_append_new(messages, json_pack("{ssso}", "role", role_name(message->role),
                                                      "content", content));
    }
    add_thinking_or_sampling(body, plan);
    json_t *stops = json_array();
    for (char **stop = request->stop; stop && *stop && !plan_has(plan, QUIRK_NO_STOP); stop++)
        if (!text_is_blank(*stop))
            json_array_append_new(stops, json_string(*stop));
    if (json_array_size(stops))
        json_object_set(body, "stop_sequences", stops);
    json_decref(stops);
    if (plan->stream)
        json_object_set_new(body, "stream", json_true());
    extra_body_merge(body, request->settings.extra_body);
    return request->chat ? json_to_exact_text(body, 0) : json_to_text(body, BODY_PRECISION);
}

// A stream gives the input's counts at its start, and the output's at its end.
static void read_usage(Received *received, const json_t *usage, bool complete) {
    Usage *total = &received->usage;
    gint64 reused = json_count_at(usage, "cache_read_input_tokens");
    gint64 written = json_count_at(usage, "cache_creation_input_tokens");
    gint64 prompt = json_count_at(usage, "input_tokens") + reused + written;
    if (prompt > total->prompt_tokens)
        *total = (Usage){
            .prompt_tokens = prompt, .reused_tokens = reused, .cache_write_tokens = written};
    total->completion_tokens = json_count_at(usage, "output_tokens");
    total->reasoning_tokens =
        json_count_at(json_object_get(usage, "output_tokens_details"), "thinking_tokens");
    received->has_usage = complete && total->prompt_tokens > 0;
}

static void read_stop(Received *received, const json_t *holder) {
    ReceivedChoice *choice = received_choice(received, 0);
    const char *reason = json_text_at(holder, "stop_reason");
    received_note_stop(received, choice, json_text_at(holder, "stop_sequence"));
    // The API says to discard a reply that failed its schema, so that one is asked for again.
    if (!reason || strcmp(reason, "schema_enforcement_failed") == 0)
        return;
    bool cut =
        strcmp(reason, "max_tokens") == 0 || strcmp(reason, "model_context_window_exceeded") == 0;
    choice->finish = cut ? FINISH_LENGTH : FINISH_STOP;
    choice->refused = strcmp(reason, "refusal") == 0;
}

// A stream starts it with empty arguments, and then sends their text.
static void read_tool_use(ReceivedChoice *choice, const json_t *block, gint64 index, bool event) {
    json_t *arguments = json_object_get(block, event ? "partial_json" : "input");
    if (!arguments && g_strcmp0(json_text_at(block, "type"), "tool_use") != 0)
        return;
    g_autoptr(json_t) piece = json_pack("{sI sO* s{sO* sO*}}", "index", (json_int_t)index, "id",
                                        json_object_get(block, "id"), "function", "name",
                                        json_object_get(block, "name"), "arguments", arguments);
    message_deltas_add_call(&choice->deltas, piece);
}

// Its text may be left out, and it is then only a signature.
static void keep_thinking_block(ReceivedChoice *choice, const json_t *block) {
    bool is_redacted = g_strcmp0(json_text_at(block, "type"), "redacted_thinking") == 0;
    json_t *thinking = json_object_get(block, "thinking");
    json_t *signature = json_object_get(block, "signature");
    if (!is_redacted && !thinking && !signature)
        return;
    json_int_t bytes = (json_int_t)choice->text->len;
    json_int_t calls = choice->deltas.calls ? choice->deltas.calls->len : 0;
    g_autoptr(json_t) piece = json_pack(
        "{s[{ss sO* sO* sO* so* so*}]}", "thinking_blocks", "type",
        is_redacted ? "redacted_thinking" : "thinking", "thinking", thinking, "signature",
        signature, "data", json_object_get(block, "data"), "bytes_before",
        bytes ? json_integer(bytes) : NULL, "calls_before", calls ? json_integer(calls) : NULL);
    message_deltas_add_opaque(&choice->deltas, piece);
}

// A whole block, or in a stream its start or a delta of it.
static void read_block(Received *received, const json_t *block, gint64 index, bool event) {
    ReceivedChoice *choice = received_choice(received, 0);
    json_append_string(choice->text, json_object_get(block, "text"));
    json_append_string(choice->reasoning, json_object_get(block, "thinking"));
    read_tool_use(choice, block, index, event);
    if (received->plan->request->chat)
        keep_thinking_block(choice, block);
}

static void read_reply(Received *received, json_t *document, bool event) {
    const char *type = json_text_at(document, "type");
    if (g_strcmp0(type, "error") == 0 && !received->error) {
        received->error = json_incref(document);
    } else if (g_strcmp0(type, "message_start") == 0) {
        read_usage(received, json_object_get(json_object_get(document, "message"), "usage"), false);
    } else if (g_strcmp0(type, "content_block_delta") == 0) {
        read_block(received, json_object_get(document, "delta"), json_count_at(document, "index"),
                   true);
    } else if (g_strcmp0(type, "content_block_start") == 0) {
        read_block(received, json_object_get(document, "content_block"),
                   json_count_at(document, "index"), true);
    } else if (g_strcmp0(type, "message_delta") == 0) {
        read_stop(received, json_object_get(document, "delta"));
        read_usage(received, json_object_get(document, "usage"), true);
    } else if (!event && json_is_array(json_object_get(document, "content"))) {
        const json_t *blocks = json_object_get(document, "content");
        for (size_t i = 0; i < json_array_size(blocks); i++)
            read_block(received, json_array_get(blocks, i), (gint64)i, false);
        read_stop(received, document);
        read_usage(received, json_object_get(document, "usage"), true);
    }
}

const Dialect anthropic_dialect = {.write = write_request,
                                   .read = read_reply,
                                   .header = "anthropic-version: 2023-06-01",
                                   .cache_key = cache_key,
                                   .least_allowance = LEAST_THINKING_TOKENS};
