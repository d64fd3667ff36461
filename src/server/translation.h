// A client's request as a chat completion's, which is the one form that the rest of Reckon knows.
// A protocol's `translate` builds it with these functions, item by item.
#pragma once

#include "frontend/client_request.h"

typedef struct {
    json_t *given;        // the body as the client sent it
    json_t *body;         // as a chat completion's
    json_t *ignored;      // the names of what the client sent and no model is given
    json_t *tool_origins; // by a function's name, what its protocol needs to write a call of it
    bool shows_reasoning; // the client wants to read what the model thought

    // While the messages are being added:
    json_t *assistant;    // the last message, if the assistant's next item belongs to it
    size_t next_result;   // the index for a tool's result; 0 unless calls have been made
    json_t *call_members; // by id, the unsealed members that are yet to be put on their calls
} ChatTranslation;

// Starts with no messages.
ChatTranslation translation_new(json_t *given);
void translation_clear(ChatTranslation *translation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ChatTranslation, translation_clear)

// Copies the given members of those names, which have spaces between them. Any other that asks for
// something is listed as ignored, unless it is among the `translated`.
void translation_copy_members(ChatTranslation *translation, const char *same,
                              const char *translated);
// Takes the value, which may be NULL.
void translation_set(ChatTranslation *translation, const char *name, json_t *value);
// Lists a tool that only the protocol's own service could run or describe.
void translation_leave_out_tool(ChatTranslation *translation, const char *type);

bool has_type(const json_t *holder, const char *type);

// The parts of a message's content.
json_t *text_part_new(const char *text);
json_t *image_part_new(const char *url);
// Takes a part of a tool's result, which is NULL where it could not be translated. An agent cannot
// take back what a tool gave, so a part that would be refused becomes a line that says it is
// missing.
json_t *result_part(json_t *part);

// Each takes its list of parts. Items of the assistant's that follow each other make one message.
void translation_add_message(ChatTranslation *translation, const char *role, json_t *parts);
void translation_add_result(ChatTranslation *translation, const char *id, json_t *parts);
// Takes the text of the arguments. What is NULL is left out, for the chat to refuse.
void translation_add_call(ChatTranslation *translation, const char *id, const char *name,
                          char *arguments);
// Adds the text that a client was shown, and what `sealed` holds. Either may be NULL.
void translation_add_reasoning(ChatTranslation *translation, const char *text, const char *sealed);
// Takes a block that Anthropic itself has signed or redacted.
void translation_add_thinking_block(ChatTranslation *translation, json_t *block);
// After the last item.
void translation_end_messages(ChatTranslation *translation);
