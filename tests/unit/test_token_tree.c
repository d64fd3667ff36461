// The token tree and the prefix cache, over a fake of libllama's KV cache.
#include "harness.h"

#include "model/local/device_placement.h"
#include "model/local/prefix_cache.h"

#include <string.h>

enum { SEQUENCE_IDS = 2 * MOST_SLOTS, LONGEST = 64, KV_CACHE_FULL = 1, ABORTED = 2 };

// A cell is a string: the tokens up to its own, a letter each. So is what a row's logits follow.
static struct {
    guint slot_count, capacity, batch_size, window;
    int next_result; // of a decode; a failed one leaves the cache as it was
    GPtrArray *cells;
    const char *held[SEQUENCE_IDS][LONGEST]; // by position
    struct {
        llama_token token;
        llama_pos position;
        guint64 sequence_ids;
        bool has_logits;
        const char *cell;
    } rows[BATCH_TOKENS];
    int row_count;
    LocalModel model;
    TokenTree *tree;
    GPtrArray *sequences;
} fake;

uint32_t llama_n_ctx(const struct llama_context *ctx) {
    return fake.capacity;
}

uint32_t llama_n_batch(const struct llama_context *ctx) {
    return fake.batch_size;
}

uint32_t llama_n_seq_max(const struct llama_context *ctx) {
    return fake.slot_count;
}

int32_t llama_model_n_swa(const struct llama_model *model) {
    return (int32_t)fake.window;
}

bool llama_model_is_recurrent(const struct llama_model *model) {
    return false;
}

bool llama_model_is_hybrid(const struct llama_model *model) {
    return false;
}

// No sequence here wants hidden states.
void layer_tap_arm(LayerTap *tap, const struct llama_model *model, DepthSet depths,
                   guint last_depth) {
    assert_int_equal(depths, 0);
    assert_int_equal(last_depth, WHOLE_DEPTH);
}

gint16 *layer_tap_states(const LayerTap *tap, DepthSet depths, int row, int rows) {
    return NULL;
}

llama_memory_t llama_get_memory(const struct llama_context *ctx) {
    return NULL;
}

bool llama_memory_seq_rm(llama_memory_t mem, llama_seq_id seq_id, llama_pos p0, llama_pos p1) {
    for (llama_pos i = MAX(p0, 0); i < (p1 < 0 ? LONGEST : p1); i++)
        fake.held[seq_id][i] = NULL;
    return true;
}

void llama_memory_seq_cp(llama_memory_t mem, llama_seq_id seq_id_src, llama_seq_id seq_id_dst,
                         llama_pos p0, llama_pos p1) {
    for (llama_pos i = p0; i < (p1 < 0 ? LONGEST : p1); i++) {
        assert_null(fake.held[seq_id_dst][i]);
        fake.held[seq_id_dst][i] = fake.held[seq_id_src][i];
    }
}

struct llama_batch_ext *llama_batch_ext_init(struct llama_context *ctx) {
    return NULL;
}

void llama_batch_ext_free(struct llama_batch_ext *batch) {
}

void llama_batch_ext_clear(struct llama_batch_ext *batch) {
    fake.row_count = 0;
}

int32_t llama_batch_ext_add_token(struct llama_batch_ext *batch, llama_seq_id seq_id,
                                  llama_token id) {
    fake.rows[fake.row_count].token = id;
    fake.rows[fake.row_count].sequence_ids = (guint64)1 << seq_id;
    return fake.row_count++;
}

bool llama_batch_ext_add_seq(struct llama_batch_ext *batch, int32_t row, llama_seq_id id) {
    fake.rows[row].sequence_ids |= (guint64)1 << id;
    return true;
}

bool llama_batch_ext_set_pos(struct llama_batch_ext *batch, int32_t row,
                             const llama_pos *position) {
    fake.rows[row].position = *position;
    return true;
}

bool llama_batch_ext_set_output_logits(struct llama_batch_ext *batch, int32_t row, bool value) {
    fake.rows[row].has_logits = value;
    return true;
}

// Each sequence id of a row must end just before it, and all of them in the same cell.
int placement_decode(LocalModel *model, struct llama_batch_ext *batch) {
    assert_in_range(fake.row_count, 1, fake.batch_size);
    for (int row = 0; row < fake.row_count && !fake.next_result; row++) {
        llama_pos at = fake.rows[row].position;
        guint64 ids = fake.rows[row].sequence_ids;
        const char *before = at ? fake.held[__builtin_ctzll(ids)][at - 1] : "";
        assert_non_null(before);
        char *cell = g_strdup_printf("%s%c", before, fake.rows[row].token);
        g_ptr_array_add(fake.cells, cell);
        fake.rows[row].cell = cell;
        for (; ids; ids &= ids - 1) {
            const char **held = fake.held[__builtin_ctzll(ids)];
            assert_true(!held[at] && (!at || held[at - 1] == before));
            held[at] = cell;
        }
    }
    return fake.next_result;
}

static void sequence_free(void *sequence) {
    token_tree_release(fake.tree, sequence, 0);
    g_array_unref(((Sequence *)sequence)->tokens);
    g_free(sequence);
}

static void open_tree(Sharing sharing, guint slot_count, guint capacity, guint batch_size) {
    memset(&fake, 0, sizeof fake);
    fake.model.sharing = sharing;
    fake.slot_count = slot_count;
    fake.capacity = capacity;
    fake.batch_size = batch_size;
    fake.cells = g_ptr_array_new_with_free_func(g_free);
    fake.sequences = g_ptr_array_new_with_free_func(sequence_free);
    fake.tree = token_tree_new(&fake.model);
}

static int close_tree(void **state) {
    g_ptr_array_unref(fake.sequences);
    token_tree_free(fake.tree);
    for (int id = 0; id < SEQUENCE_IDS; id++)
        assert_null(fake.held[id][0]);
    g_ptr_array_unref(fake.cells);
    return 0;
}

static void append(Sequence *sequence, const char *text) {
    for (; *text; text++)
        g_array_append_vals(sequence->tokens, &(llama_token){*text}, 1);
}

static Sequence *start(const char *prompt) {
    Sequence *sequence = g_new(Sequence, 1);
    *sequence = (Sequence){g_array_new(FALSE, FALSE, sizeof(llama_token)), .will_grow = true,
                           .prompt_length = (guint)strlen(prompt), .slot = -1};
    append(sequence, prompt);
    g_ptr_array_add(fake.sequences, sequence);
    return sequence;
}

static void end(Sequence *sequence, guint kept) {
    token_tree_release(fake.tree, sequence, kept);
    g_ptr_array_remove(fake.sequences, sequence);
}

// Returns the number of rows.
static int fill(void) {
    for (guint i = 0; i < fake.sequences->len; i++)
        ((Sequence *)fake.sequences->pdata[i])->output = -1;
    prefix_cache_fill(fake.tree, fake.sequences);
    token_tree_check(fake.tree);
    return fake.tree->row_count;
}

static void assert_logits_follow(const Sequence *sequence, int row) {
    assert_true(row >= 0 && fake.rows[row].has_logits);
    assert_int_equal(strlen(fake.rows[row].cell), sequence->tokens->len);
    for (guint i = 0; i < sequence->tokens->len; i++)
        assert_int_equal(fake.rows[row].cell[i], sequence_token(sequence, i));
}

// Between batches: each slot holds its path and no more, its twin the start of that, and the cache
// has a cell for each node.
static void assert_mirrors_cache(void) {
    const TokenTree *tree = fake.tree;
    g_autoptr(GHashTable) cells = g_hash_table_new(NULL, NULL);
    int running = 0;
    token_tree_check(tree);
    for (int id = 0; id < tree->slot_count; id++) {
        const Slot *slot = &tree->slots[id];
        for (guint i = 0; i < LONGEST; i++) {
            assert_int_equal(fake.held[id][i] != NULL, i < slot->leaf->length);
            assert_ptr_equal(fake.held[MOST_SLOTS + id][i],
                             i < slot->pinned ? fake.held[id][i] : NULL);
        }
        for (const TokenNode *node = slot->leaf; node->length; node = node->parent) {
            const char *cell = fake.held[id][node->length - 1];
            assert_true(node->row < 0 && node->slots >> id & 1);
            assert_int_equal(cell[node->length - 1], node->token);
            g_hash_table_add(cells, (char *)cell);
        }
        running += slot->user && slot->user->slot == id;
    }
    assert_int_equal(g_hash_table_size(cells), tree->cells);
    assert_true(tree->cells <= fake.capacity && running == tree->running);
}

static Decoded decode(void) {
    Decoded decoded = token_tree_decode(fake.tree);
    assert_mirrors_cache();
    for (guint i = 0; i < fake.sequences->len; i++) {
        const Sequence *sequence = fake.sequences->pdata[i];
        if (decoded != DECODED)
            assert_int_equal(sequence->slot, -1);
        else if (sequence->output >= 0)
            assert_logits_follow(sequence, sequence->output);
    }
    return decoded;
}

// Runs the prompt alone, and leaves it in the cache. Returns the rows that it took.
static int prefill(const char *prompt) {
    Sequence *sequence = start(prompt);
    int rows = fill();
    assert_int_equal(decode(), DECODED);
    end(sequence, sequence->prompt_length);
    return rows;
}

static void a_shared_prefix_takes_its_rows_once(void **state) {
    open_tree(SHARE_PREFIXES, 4, 200, 32);
    const Sequence *first = start("abcdx");
    const Sequence *same = start("abcdx");
    start("abcdyz");
    assert_int_equal(fill(), 7);
    assert_int_equal(first->output, same->output);
    assert_int_equal(decode(), DECODED);
}

static void without_sharing_each_sequence_has_its_own_rows(void **state) {
    open_tree(SHARE_NOTHING, 4, 200, 32);
    assert_int_equal(prefill("abcd"), 4);
    start("abcd");
    start("abcd");
    assert_int_equal(fill(), 8);
    assert_int_equal(decode(), DECODED);
}

static void a_kept_prompt_needs_only_its_last_token_again(void **state) {
    open_tree(SHARE_PREFIXES, 4, 200, 32);
    assert_int_equal(prefill("abcdef"), 6);
    assert_int_equal(prefill("abcdef"), 1);
    assert_int_equal(prefill("abcxy"), 2);
}

static void a_full_cache_drops_replies_before_prompts(void **state) {
    open_tree(SHARE_PREFIXES, 4, 12, 32);
    Sequence *sequence = start("abcd");
    append(sequence, "reply");
    fill();
    decode();
    end(sequence, sequence->tokens->len);
    assert_int_equal(prefill("mnopq"), 5);
    assert_int_equal(fake.tree->cells, 9);
    assert_int_equal(prefill("abcdr"), 1);
}

static void wrong_guesses_leave_the_cache(void **state) {
    open_tree(SHARE_PREFIXES, 4, 200, 32);
    Sequence *sequence = start("ab");
    fill();
    prefix_cache_draft(fake.tree, sequence, (llama_token[]){'c', 'd', 'e'}, 3);
    decode();
    append(sequence, "c");
    assert_logits_follow(sequence, sequence->draft_outputs[0]);
    token_tree_settle(fake.tree, sequence, 1);
    assert_mirrors_cache();
    assert_int_equal(fake.tree->cells, 3);
}

static void an_aborted_batch_costs_only_its_own_rows(void **state) {
    open_tree(SHARE_PREFIXES, 4, 200, 32);
    prefill("abcd");
    start("abcdef");
    fill();
    fake.next_result = ABORTED;
    assert_int_equal(decode(), DECODE_AGAIN);
    assert_int_equal(fake.tree->cells, 4);
}

static void a_batch_without_room_is_halved(void **state) {
    open_tree(SHARE_PREFIXES, 4, 200, 32);
    start("abcdefgh");
    fake.next_result = KV_CACHE_FULL;
    for (int rows = 8; rows; rows /= 2) {
        assert_int_equal(fill(), rows);
        assert_int_equal(decode(), rows > 1 ? DECODE_AGAIN : DECODE_FAILED);
    }
}

static guint below(GRand *random, guint limit) {
    return (guint)g_rand_int_range(random, 0, (int)limit);
}

// Returns how many sequences got their logits.
static guint random_step(GRand *random) {
    static const char *const pieces[] = {"aaaaa", "ab", "b", NULL};
    static const llama_token guess[] = {'a', 'b', 'a'};
    while (fake.sequences->len < 8 && (!fake.sequences->len || below(random, 2))) {
        g_autofree char *rest = random_text(random, pieces, 6);
        g_autofree char *prompt = g_strconcat("a", rest, NULL);
        start(prompt)->will_grow = below(random, 4) > 0;
    }
    if (!fill() || !below(random, 20)) { // one gives way, once the batch is decoded
        if (fake.tree->row_count)
            decode();
        Sequence *sequence = fake.sequences->pdata[below(random, fake.sequences->len)];
        token_tree_release(fake.tree, sequence, 0);
        return 0;
    }
    for (guint i = 0; i < fake.sequences->len; i++) {
        Sequence *sequence = fake.sequences->pdata[i];
        if (sequence->will_grow && sequence->output >= 0 && fake.model.sharing == SHARE_PREFIXES)
            prefix_cache_draft(fake.tree, sequence, guess, below(random, 4));
    }
    token_tree_check(fake.tree);
    fake.next_result = below(random, 30) ? 0 : KV_CACHE_FULL + (int)below(random, 2);
    bool is_decoded = decode() == DECODED;
    fake.next_result = 0;
    guint served = 0;
    for (guint i = fake.sequences->len; is_decoded && i-- > 0;) {
        Sequence *sequence = fake.sequences->pdata[i];
        if (sequence->output < 0)
            continue;
        served++;
        guint used = below(random, sequence->drafted + 1);
        g_array_append_vals(sequence->tokens, guess, used);
        if (used)
            assert_logits_follow(sequence, sequence->draft_outputs[used - 1]);
        token_tree_settle(fake.tree, sequence, used);
        if (!sequence->will_grow || sequence->tokens->len > 40 || !below(random, 6))
            end(sequence, below(random, sequence->tokens->len + 1));
        else
            append(sequence, below(random, 2) ? "a" : "b");
    }
    assert_mirrors_cache();
    return served;
}

static void the_tree_mirrors_the_cache_through_random_work(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 30; round++) {
        open_tree(round % 5 ? SHARE_PREFIXES : SHARE_NOTHING, 1 + below(random, 8),
                  LONGEST + below(random, 200), 4 + below(random, 40));
        fake.window = round % 2 ? 8 : 0;
        guint served = 0;
        for (int step = 0; step < 200; step++)
            served += random_step(random);
        assert_true(served > 20);
        close_tree(state);
    }
}

#define TREE_TEST(name) cmocka_unit_test_teardown(name, close_tree)

int main(void) {
    const struct CMUnitTest tests[] = {
        TREE_TEST(a_shared_prefix_takes_its_rows_once),
        TREE_TEST(without_sharing_each_sequence_has_its_own_rows),
        TREE_TEST(a_kept_prompt_needs_only_its_last_token_again),
        TREE_TEST(a_full_cache_drops_replies_before_prompts),
        TREE_TEST(wrong_guesses_leave_the_cache),
        TREE_TEST(an_aborted_batch_costs_only_its_own_rows),
        TREE_TEST(a_batch_without_room_is_halved),
        cmocka_unit_test(the_tree_mirrors_the_cache_through_random_work)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
