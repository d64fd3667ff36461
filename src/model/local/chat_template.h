// A model's own Jinja template: messages in, the text of the prompt out.
#pragma once

#include "base/json.h"
#include "model/chat/chat_body.h"
#include "model/local/llama_shim.h"
#include "model/reasoning.h"

typedef struct ChatTemplate ChatTemplate;

// The time is read once, here, so that a date in the prompt breaks no prefix in mid-run.
// `variables` are the user's own for the template, and may be NULL.
ChatTemplate *chat_template_new(const char *source, const char *bos, const char *eos,
                                json_t *variables, GError **error);
void chat_template_free(ChatTemplate *chat);

// Where the template has no system role, that text goes before the first user message.
char *chat_template_render(const ChatTemplate *chat, const Request *request, GError **error);

// The same for a client's chat. `turns` come from chat_turns with the template's support, and are
// changed. `tools` may be NULL.
char *chat_template_render_turns(const ChatTemplate *chat, json_t *turns, json_t *tools,
                                 ThinkMode think, GError **error);
// What it has a place for. One that lists tools and writes no calls asks for <tool_call> and JSON.
ToolSupport chat_template_tool_support(const ChatTemplate *chat);
// How it writes calls of the body's tools; NULL if llama.cpp cannot tell. For one thread only.
CallSyntax *chat_template_call_syntax(const ChatTemplate *chat, const ChatBody *body);

// The markers that its source mentions, or NULL.
const ThinkMarkers *chat_template_markers(const ChatTemplate *chat);

// Whether its source has that text.
bool chat_template_mentions(const ChatTemplate *chat, const char *text);

// Whether it writes that text from the end of one user's message to the start of the next.
bool chat_template_frames_turns_with(const ChatTemplate *chat, const char *text);

// Whether it writes another prompt with thinking on than with thinking off.
bool chat_template_has_switch(const ChatTemplate *chat);

// What goes between the end of a think block with these markers and the reply.
const char *chat_template_before_reply(const ChatTemplate *chat, const ThinkMarkers *markers);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ChatTemplate, chat_template_free)
