// What a chat client sent, in the terms of OpenAI's chat completions, to be passed on unwrapped.
#pragma once

#include "base/json.h"

typedef struct {
    json_t *members; // messages, and any tools, tool_choice, response_format and sampling settings
    char *text;      // of the members
    json_t *tools;   // those of them that the model may call now; NULL for none
    bool must_call;  // a reply without a call is of no use
    char *call_schema; // then, the JSON Schema of a call
} ChatBody;

// Fails, with the place, at anything that is malformed or not supported.
ChatBody *chat_body_new(json_t *members, GError **error);
void chat_body_free(ChatBody *body);

// NULL for JSON null too.
json_t *chat_member(const ChatBody *body, const char *name);
// The schema that response_format asks for, as a new reference; or NULL.
json_t *chat_reply_schema(const ChatBody *body);

// A message's text, with its parts joined. An image becomes a line that says it is missing.
char *chat_message_text(const json_t *message);
bool chat_message_has_image(const json_t *message);
bool chat_has_image_from(const ChatBody *body, const char *role);
bool chat_has_strict_tool(const ChatBody *body);

// The member of a tool's or a call's `function`.
json_t *function_member(const json_t *holder, const char *name);
const char *function_name(const json_t *holder);
// NULL when no tool has that name.
json_t *tools_find(const json_t *tools, const char *name);
// As json_load_arguments gives them.
json_t *call_arguments(const json_t *call);
// Takes the text of the arguments.
json_t *call_new(const char *id, const char *name, char *arguments);

// For a model that does not take a chat as it came, what it has no place for is spelt out in the
// text: the tools, earlier calls and their results, and a schema for the reply.
typedef struct {
    bool tools;           // a list of them
    bool calls;           // earlier ones, and their results
    bool thinking_blocks; // Anthropic's. A turn that has them is not joined to the next
    // A turn that has one of these images keeps its content as `parts`, and is joined to no other.
    bool users_images, tools_images;
} ToolSupport;

// Messages with plain text as their content. Any system message is the first, and no two of the
// user's or the assistant's are neighbours. A call's arguments are an object, and a result has the
// `name` of its function.
json_t *chat_turns(const ChatBody *body, ToolSupport support);

// Tells a model that cannot be held to the reply's schema what that is; NULL without one.
char *chat_schema_note(const ChatBody *body);

// Tells a model that cannot be forced to call a tool that it must, and which.
char *chat_call_note(const ChatBody *body);

// Cuts the calls that a model has written off the end of its valid UTF-8 text, and returns them as
// a list with no ids; NULL when it has none. A call that is badly written is kept, for its check to
// fail.
json_t *tool_text_take_calls(char *text, const json_t *tools);

// How many bytes at the start of a text that is still growing can belong to no call.
gsize tool_text_plain_length(const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChatBody, chat_body_free)
