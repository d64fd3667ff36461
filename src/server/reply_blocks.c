// A block must end before the next begins, and a service's signatures come only with the end of its
// reply. So where text has been streamed, the reasoning before it has ended with nothing sealed in
// it, and the sealed members get a block of their own, after the text and ahead of the calls.
#include "server/reply_blocks.h"

#include "base/text.h"
#include "server/chat_reply.h"
#include "server/sealed_members.h"

typedef struct {
    Chat *chat;
    const BlockWriter *writer;
    json_t *events; // NULL where none are wanted
} BlockOutput;

static void block_free(void *payload) {
    ReplyBlock *block = payload;
    g_string_free(block->text, TRUE);
    g_free(block->sealed);
    json_decref(block->call);
    g_free(block);
}

static ReplyBlock *last_block(const Chat *chat) {
    return chat->blocks->len ? chat->blocks->pdata[chat->blocks->len - 1] : NULL;
}

static bool is_in(const Chat *chat, ReplyBlockKind kind) {
    return last_block(chat) && last_block(chat)->kind == kind;
}

static void end_block(const BlockOutput *out) {
    ReplyBlock *block = last_block(out->chat);
    if (block && block->kind == REPLY_REASONING && !block->sealed)
        block->sealed = members_seal(NULL, NULL);
    if (block && out->events)
        out->writer->end(out->chat, block, out->events);
}

// Takes what `start` holds.
static void begin_block(const BlockOutput *out, ReplyBlock start) {
    end_block(out);
    start.index = (int)out->chat->blocks->len;
    start.text = g_string_new(NULL);
    g_ptr_array_set_free_func(out->chat->blocks, block_free);
    g_ptr_array_add(out->chat->blocks, g_memdup2(&start, sizeof start));
    if (out->events)
        out->writer->begin(out->chat, last_block(out->chat), out->events);
}

static void add_piece(const BlockOutput *out, ReplyBlockKind kind, const char *piece) {
    if (!piece || !*piece)
        return;
    if (!is_in(out->chat, kind))
        begin_block(out, (ReplyBlock){kind, .is_shown = true});
    g_string_append(last_block(out->chat)->text, piece);
    if (out->events)
        out->writer->extend(out->chat, last_block(out->chat), piece, out->events);
}

// The reasoning of any other task is Reckon's account of its search, which no service wants back.
static bool may_show_reasoning(const Chat *chat) {
    return chat->translation.shows_reasoning && chat->is_passed_on && !is_in(chat, REPLY_TEXT);
}

void reply_blocks_add(Chat *chat, const BlockWriter *writer, const json_t *delta, json_t *events) {
    BlockOutput out = {chat, writer, events};
    if (may_show_reasoning(chat))
        add_piece(&out, REPLY_REASONING, json_text_at(delta, "reasoning_content"));
    add_piece(&out, REPLY_TEXT, json_text_at(delta, "content"));
}

// Without the white space around it, as the message has it; or NULL.
static char *shown_reasoning(const Chat *chat) {
    const ReplyBlock *first = chat->blocks->len ? chat->blocks->pdata[0] : NULL;
    return first && first->kind == REPLY_REASONING ? text_trimmed(first->text->str) : NULL;
}

static void finish_reasoning(const BlockOutput *out, const ChatMessage *message) {
    const Chat *chat = out->chat;
    if (may_show_reasoning(chat))
        add_piece(out, REPLY_REASONING, unsent_part(message->reasoning, chat->sent_reasoning));
    g_autofree char *shown = shown_reasoning(chat);
    if (!chat->is_passed_on || !members_need_sealing(message, shown))
        return;
    if (is_in(chat, REPLY_REASONING))
        last_block(chat)->sealed = members_seal(message, shown);
    else if (message->calls || out->writer->seals_every_reply || may_show_reasoning(chat))
        begin_block(out, (ReplyBlock){REPLY_REASONING, .sealed = members_seal(message, shown)});
}

void reply_blocks_finish(Chat *chat, const BlockWriter *writer, const ChatMessage *message,
                         json_t *events) {
    BlockOutput out = {chat, writer, events};
    bool has_sent_text = is_in(chat, REPLY_TEXT);
    if (!has_sent_text)
        finish_reasoning(&out, message);
    add_piece(&out, REPLY_TEXT, unsent_part(message->content, chat->sent));
    if (!message->calls && !is_in(chat, REPLY_TEXT))
        begin_block(&out, (ReplyBlock){REPLY_TEXT, .is_shown = true});
    bool is_cut = message->end == ENDED_AT_LIMIT || message->end == ENDED_BY_FILTER;
    if (!message->calls)
        last_block(chat)->is_cut = is_cut;
    if (has_sent_text)
        finish_reasoning(&out, message);
    for (size_t i = 0; i < json_array_size(message->calls); i++)
        begin_block(&out,
                    (ReplyBlock){REPLY_CALL, .is_shown = true,
                                 .call = json_incref(json_array_get(message->calls, i)),
                                 .is_cut = is_cut && i + 1 == json_array_size(message->calls)});
    end_block(&out);
}
