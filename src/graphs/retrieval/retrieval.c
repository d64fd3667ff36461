#include "graphs/retrieval/retrieval.h"

#include "base/error.h"
#include "index/chunk_index.h"
#include "read/findings/question.h"
#include "read/findings/words.h"

#include <string.h>

enum {
    SMALLEST_KEPT = 64 << 10, // bytes; a shorter text is indexed in no time
    BRIDGES = 2,
};

// Part of an index's digest. Raise it when the chunks or their words are made in another way.
#define INDEX_FORMAT "1 " RECKON_VERSION

struct Retrieval {
    Scope *scope;
    Slice slice;
    char *question;
    ChunkIndex *index;
    GArray *ranking; // guint: the chunks that match the question, the best first
    bool *is_taken;  // by chunk
    guint tokens;    // of those that are taken
    Scope *first;    // the first round
};

static const Chunk *chunk_at(const Retrieval *retrieval, guint position) {
    return &g_array_index(chunk_index_chunks(retrieval->index), Chunk, position);
}

static guint chunk_count(const Retrieval *retrieval) {
    return chunk_index_chunks(retrieval->index)->len;
}

static char *digest_of(Slice slice) {
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_autoptr(GString) layout = g_string_new(INDEX_FORMAT);
    g_autoptr(GArray) ranges = slice_ranges(slice);
    for (guint i = 0; i < ranges->len; i++)
        g_string_append_printf(layout, " %zu-%zu", g_array_index(ranges, Range, i).from,
                               g_array_index(ranges, Range, i).to);
    for (guint i = 0; i < slice.texts->len; i++)
        g_string_append_printf(layout, "\n%zu %s", ((InputText *)slice.texts->pdata[i])->end,
                               slice.file_names ? slice.file_names[i] : "");
    g_checksum_update(checksum, (const guchar *)layout->str, (gssize)layout->len + 1);
    g_checksum_update(checksum, (const guchar *)slice.text, -1);
    return g_strdup(g_checksum_get_string(checksum));
}

// No chunk has text of two files.
static GArray *cut_file(Scope *scope, guint file) {
    Slice slice = scope_slice(scope, NULL);
    TokenSplit how = {CHUNK_TOKENS, CHUNK_TOKENS, .tables = slice.tables};
    if (!slice.text_ends)
        return scope_cut_by_tokens(scope, NULL, how);
    const InputText *input = slice.texts->pdata[file];
    Range own = {MAX(slice.range.from, input->start),
                 MIN(slice.range.to, input->start + input->length)};
    return own.from < own.to ? cut_by_tokens(slice.text, own, &how)
                             : g_array_new(FALSE, FALSE, sizeof(Range));
}

static ChunkIndex *build_index(Scope *scope, GError **error) {
    Slice slice = scope_slice(scope, NULL);
    g_autoptr(ChunkIndex) index = chunk_index_new(error);
    for (guint file = 0; index && file < MAX(slice.texts->len, 1); file++) {
        g_autoptr(GArray) ranges = cut_file(scope, file);
        for (guint i = 0; i < ranges->len; i++) {
            Chunk chunk = {g_array_index(ranges, Range, i), file};
            g_autofree char *headings =
                slice.headings ? headings_lead(slice.headings, chunk.range.from) : g_strdup("");
            if (!chunk_index_add(index, chunk, slice.file_names ? slice.file_names[file] : "",
                                 headings, slice.text, error))
                return NULL;
        }
    }
    return index && chunk_index_finish(index, error) ? g_steal_pointer(&index) : NULL;
}

static ChunkIndex *open_index(Scope *scope, const char *store_path, GError **error) {
    if (!store_path || scope_bytes(scope) < SMALLEST_KEPT)
        return build_index(scope, error);
    g_autofree char *digest = digest_of(scope_slice(scope, NULL));
    ChunkIndex *index = chunk_index_load(store_path, digest);
    if (!index && (index = build_index(scope, error)))
        chunk_index_save(index, store_path, digest);
    return index;
}

Retrieval *retrieval_new(Scope *scope, const char *question, const char *store_path,
                         GError **error) {
    g_autoptr(ChunkIndex) index = open_index(scope, store_path, error);
    GArray *ranking = index ? chunk_index_rank(index, question, error) : NULL;
    if (!ranking)
        return NULL;
    Retrieval *retrieval = g_new(Retrieval, 1);
    *retrieval = (Retrieval){scope, scope_slice(scope, NULL), g_strdup(question),
                             g_steal_pointer(&index), ranking};
    retrieval->is_taken = g_new0(bool, chunk_count(retrieval) + 1);
    return retrieval;
}

void retrieval_free(Retrieval *retrieval) {
    chunk_index_free(retrieval->index);
    g_array_unref(retrieval->ranking);
    g_free(retrieval->is_taken);
    g_free(retrieval->question);
    g_free(retrieval);
}

static void take(Retrieval *retrieval, guint position, GArray *round) {
    if (retrieval->is_taken[position])
        return;
    Range range = chunk_at(retrieval, position)->range;
    retrieval->is_taken[position] = true;
    retrieval->tokens += tokens_estimate(retrieval->slice.text + range.from, range.to - range.from);
    g_array_append_val(round, range);
}

// Takes passages in that order, until there are `count` or all that is taken has `tokens`. Returns
// how many it took.
static guint take_ranked(Retrieval *retrieval, const GArray *ranking, guint count, guint tokens,
                         GArray *round) {
    guint taken = 0;
    for (guint i = 0; i < ranking->len && taken < count && retrieval->tokens < tokens; i++) {
        guint middle = g_array_index(ranking, guint, i);
        if (retrieval->is_taken[middle])
            continue;
        for (guint j = middle ? middle - 1 : 0; j <= middle + 1 && j < chunk_count(retrieval); j++)
            if (chunk_at(retrieval, j)->file == chunk_at(retrieval, middle)->file)
                take(retrieval, j, round);
        taken++;
    }
    return taken;
}

// An answer need share no word with its question, so what matches nothing comes last, in order.
static void take_in_order(Retrieval *retrieval, guint tokens, GArray *round) {
    for (guint i = 0; i < chunk_count(retrieval) && retrieval->tokens < tokens; i++)
        take(retrieval, i, round);
}

Scope *retrieval_first(Retrieval *retrieval, guint count) {
    g_autoptr(GArray) round = g_array_new(FALSE, FALSE, sizeof(Range));
    take_ranked(retrieval, retrieval->ranking, count, G_MAXUINT, round);
    if (!round->len)
        take_in_order(retrieval, count * PASSAGE_TOKENS, round);
    retrieval->first = round->len ? scope_with_passages(retrieval->scope, round) : retrieval->scope;
    return retrieval->first;
}

// Appends the words of `text` that `other` lacks.
static void append_new_words(GString *query, const char *text, const char *other) {
    g_auto(GStrv) words = words_with_content(text);
    g_auto(GStrv) known = words_list(other);
    for (char **word = words; *word; word++)
        if (!g_strv_contains((const char *const *)known, *word))
            g_string_append_printf(query, "%s ", *word);
}

// "Where was the author of Tides born?" finds "Tides is by Ann Lee", and not the passage on Ann
// Lee. So the sentences of the first round that best match the question serve as bridges. The
// second search is for what a bridge adds to the question, and for what the question asks beyond
// it.
static void take_second_hop(Retrieval *retrieval, guint tokens, GArray *round) {
    g_autoptr(GPtrArray) sentences = scope_sentences(retrieval->first);
    g_auto(GStrv) texts = g_new0(char *, sentences->len + 1);
    for (guint i = 0; i < sentences->len; i++)
        texts[i] = scope_text_without_headings(sentences->pdata[i]);
    g_auto(GStrv) asked = words_with_content(retrieval->question);
    g_autofree char *sought = g_strjoinv(" ", asked);
    g_autofree double *scores = word_match_scores(sought, (const char **)texts, sentences->len);
    for (guint bridges = 0; bridges < MIN(BRIDGES, sentences->len); bridges++) {
        guint best = 0;
        for (guint i = 1; i < sentences->len; i++)
            best = scores[i] > scores[best] ? i : best;
        if (scores[best] <= 0)
            return;
        scores[best] = 0;
        g_autoptr(GString) query = g_string_new(NULL);
        append_new_words(query, texts[best], retrieval->question);
        append_new_words(query, retrieval->question, texts[best]);
        g_autoptr(GArray) ranking = chunk_index_rank(retrieval->index, query->str, NULL);
        Range bridge = scope_slice(sentences->pdata[best], NULL).range;
        if (ranking && take_ranked(retrieval, ranking, 1, tokens, round))
            g_array_append_val(round, bridge);
    }
}

Scope *retrieval_next(Retrieval *retrieval, guint tokens, bool hops) {
    g_autoptr(GArray) round = g_array_new(FALSE, FALSE, sizeof(Range));
    guint goal = retrieval->tokens + tokens;
    if (hops)
        take_second_hop(retrieval, goal - tokens / 2, round);
    take_ranked(retrieval, retrieval->ranking, G_MAXUINT, goal, round);
    take_in_order(retrieval, goal, round);
    return round->len ? scope_with_passages(retrieval->scope, round) : NULL;
}

guint retrieval_tokens(const Retrieval *retrieval) {
    return retrieval->tokens;
}

double retrieval_share(const Retrieval *retrieval) {
    gsize all = 0;
    gsize taken = 0;
    for (guint i = 0; i < chunk_count(retrieval); i++) {
        Range range = chunk_at(retrieval, i)->range;
        all += range.to - range.from;
        taken += retrieval->is_taken[i] ? range.to - range.from : 0;
    }
    return all ? (double)taken / (double)all : 1;
}

// A title must stand whole. Of a name any word will do, as "Acme Ltd" is "Acme Corporation".
char *retrieval_unmentioned(const Retrieval *retrieval) {
    g_autoptr(GString) missing = g_string_new(NULL);
    g_autoptr(GArray) names = question_names(retrieval->question);
    for (guint i = 0; i < names->len; i++) {
        const AskedName *name = &g_array_index(names, AskedName, i);
        if (!chunk_index_mentions(retrieval->index, name->words, name->is_title))
            g_string_append_printf(missing, "%s\"%s\"", missing->len ? ", " : "", name->words);
    }
    return missing->len ? g_strdup(missing->str) : NULL;
}
