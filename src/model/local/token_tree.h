// A mirror of libllama's KV cache as a tree of tokens, and the batch that is being filled. A node
// is one cell of the cache. Here three sequences share a prompt, and the third has ended:
//
//     root -- The -- cat -+- sat -+- down    slot 0, running; "down" still waits in the batch
//                         |       +- up      slot 1, running
//                         +- ran             slot 2, idle: kept for reuse until room is needed
//
// Each of libllama's sequence ids is a slot that holds one path from the root. It is true that:
// - a node's `slots` has the bit of each slot whose path passes through it, and is never 0;
// - `cells` is the number of nodes besides the root, and at most `capacity`;
// - a node has a row only while it waits in the batch, and then so have all below it;
// - a slot has a user exactly when that sequence has the slot, and `running` counts those;
// - a node's cell is right in the layers up to its `filled` depth, which is at most its parent's.
//   A pass for hidden states ends early, so a sequence shares only the nodes that serve it.
//
// With a sliding window, libllama may overwrite a cell that has left the window of the only
// sequence that holds it. A path could then not be cut back or shared. So each slot has a second
// sequence id, its twin, which holds the same cells and is never decoded.
#pragma once

#include "model/local/local_model.h"

enum { MOST_SLOTS = 64 }; // a node has a bit for each

enum { MOST_DRAFTED = 31 }; // guessed tokens after a sequence's last, in one batch

// A sequence that wants the logits after its last token, or else hidden states.
typedef struct {
    GArray *tokens;    // llama_token; may grow between batches
    bool will_grow;    // if not, it can read another sequence's logits and needs no slot of its own
    guint reusable[2]; // lengths that other sequences are likely to go on from; 0 for none
    guint prompt_length;             // of the tokens
    guint prompt_rows;               // of those, how many it has had prefilled
    int slot;                        // -1 while it has none
    int output;                      // its row in the batch just filled, or -1
    guint drafted;                   // guessed tokens on its slot's path, after its own
    int draft_outputs[MOST_DRAFTED]; // their rows
    DepthSet depths;                 // at which its nodes are to keep their hidden states
    guint unread;                    // its first tokens, whose states are not kept
    bool wants_states;               // and no logits, so that deeper layers need not be computed
    bool is_conversation;            // its request is a turn of one
    guint next_turn[2]; // lengths that the conversation's next turn may go on from; 0 for none
} Sequence;

static inline llama_token sequence_token(const Sequence *sequence, guint place) {
    return g_array_index(sequence->tokens, llama_token, place);
}

typedef struct TokenNode TokenNode;
struct TokenNode {
    llama_token token;
    guint length;  // of the path that ends here
    guint64 slots; // whose paths pass through
    int row;       // in the batch being filled, or -1 once it is in the KV cache
    bool wants_logits;
    guint filled;    // the depth up to which its cell can be trusted
    DepthSet depths; // at which it keeps its hidden states
    gint16 *states;  // those, once it is decoded; NULL if the model did not show them
    TokenNode *parent, *first_child, *next_sibling;
};

typedef struct {
    TokenNode *leaf; // the root when the slot is empty
    Sequence *user;  // NULL when the path is only kept for reuse
    guint64 last_used;
    guint base;           // under SHARE_CHECKPOINTS: the length of the checkpoint before its leaf
    guint pause;          // likewise: the length at which it is to leave the next one, or 0
    guint reply_start;    // of an idle slot: the length after which its path is a model's reply
    guint pinned;         // the length of the path that its twin holds
    bool is_conversation; // its path is that of a conversation's turn
    bool is_awaited;      // a checkpoint that a conversation's next turn needs; evicted last
} Slot;

typedef struct {
    LocalModel *model;
    llama_memory_t kv_cache;
    TokenNode root;
    Slot slots[MOST_SLOTS];
    int slot_count, running;
    guint cells, capacity;
    guint64 clock;
    struct llama_batch_ext *batch;
    TokenNode *rows[BATCH_TOKENS];
    int row_count, row_limit;
} TokenTree;

typedef enum { DECODED, DECODE_AGAIN, DECODE_FAILED } Decoded;

TokenTree *token_tree_new(LocalModel *model);
void token_tree_free(TokenTree *tree);

// After the model's context has been replaced by one with the same contents.
void token_tree_follow_context(TokenTree *tree);

// Aborts a checked build unless all that is said above holds.
void token_tree_check(const TokenTree *tree);

bool token_tree_batch_is_full(const TokenTree *tree);

// Whether the node has all that the sequence needs of a token in its place.
bool token_node_serves(const TokenNode *node, const Sequence *sequence);

// The last node of the path that is not waiting in the batch.
TokenNode *token_node_cached(TokenNode *node);

// Empties the idle slot that is cheapest to lose, other than `spared`, and returns it; or -1.
int token_tree_vacate(TokenTree *tree, int spared);

// Makes the path to `node` that of the empty `slot`, by copying from `donor`, which has it.
void token_tree_copy_path(TokenTree *tree, int slot, TokenNode *node, int donor);

// Gives the sequence the slot, unless the KV cache cannot hold the rest of its tokens.
bool token_tree_occupy(TokenTree *tree, int slot, Sequence *sequence);

// Lengthens the sequence's path by the token: by `shared`, which is in the batch already, or else
// by a new row. Returns false when there is no room for that.
bool token_tree_extend(TokenTree *tree, Sequence *sequence, llama_token token, TokenNode *shared);

// Gives the sequence the node's logits or states, if that is its last token and is in the batch.
bool token_tree_want_logits(Sequence *sequence, TokenNode *node);

// Decodes the batch. After any other result than DECODED each sequence has lost its slot, and the
// tree is empty, unless the batch was aborted and the paths could be cut back to before it.
Decoded token_tree_decode(TokenTree *tree);

// Cuts the sequence's guessed tokens off its path, but for the first `used`, which are now its own.
void token_tree_settle(TokenTree *tree, Sequence *sequence, guint used);

// Gives up the sequence's slot, between batches. Its first `kept` tokens stay for others to reuse,
// where the model can be cut back to them.
void token_tree_release(TokenTree *tree, Sequence *sequence, guint kept);
