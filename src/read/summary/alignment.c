// The first document gives the order. A passage of a later one joins the cluster of the earlier
// passage that it is most like, by the cosine of their terms, which weigh more the rarer they are.
// A passage that is like none starts a cluster, just after that of the passage before it.
#include "read/summary/alignment.h"

#include "base/text.h"

#include <math.h>

enum { MOST_HOLDERS = 200 }; // a commoner term says little, and would make the search quadratic
static const double LEAST_LIKENESS = 0.3;

typedef struct {
    AlignedPassage *passages;
    guint count;
    GPtrArray *terms;    // for each passage, a GArray of Term
    GHashTable *holders; // a Term's id to a GArray of guint: the passages that have it
    double *norms;       // for each passage
    double *products;    // for each passage; all 0 between searches
} PassageIndex;

static const GArray *holders_at(const PassageIndex *index, guint passage, guint term) {
    guint id = g_array_index((GArray *)index->terms->pdata[passage], Term, term).id;
    return g_hash_table_lookup(index->holders, GUINT_TO_POINTER(id));
}

static double squared_weight(const PassageIndex *index, const GArray *holders) {
    return pow(log1p((double)index->count / holders->len), 2);
}

static void fill_index(PassageIndex *index, const char *text, const TextLanguage *language) {
    for (guint i = 0; i < index->count; i++) {
        Range range = index->passages[i].range;
        g_autofree char *passage = g_strndup(text + range.from, range.to - range.from);
        GArray *terms = distinct_terms(passage, language);
        g_ptr_array_add(index->terms, terms);
        for (guint j = 0; j < terms->len; j++) {
            void *id = GUINT_TO_POINTER(g_array_index(terms, Term, j).id);
            if (!g_hash_table_contains(index->holders, id))
                g_hash_table_insert(index->holders, id, g_array_new(FALSE, FALSE, sizeof(guint)));
            g_array_append_val((GArray *)g_hash_table_lookup(index->holders, id), i);
        }
    }
    for (guint i = 0; i < index->count; i++) {
        for (guint j = 0; j < ((GArray *)index->terms->pdata[i])->len; j++)
            index->norms[i] += squared_weight(index, holders_at(index, i, j));
        index->norms[i] = sqrt(index->norms[i]);
    }
}

// The passage of an earlier document that is most like this one, or -1 if none is like it.
static int find_likest(const PassageIndex *index, guint passage) {
    g_autoptr(GArray) met = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < ((GArray *)index->terms->pdata[passage])->len; i++) {
        const GArray *holders = holders_at(index, passage, i);
        double weight = squared_weight(index, holders);
        for (guint j = 0; holders->len <= MOST_HOLDERS && j < holders->len; j++) {
            guint other = g_array_index(holders, guint, j);
            if (index->passages[other].document >= index->passages[passage].document)
                break;
            if (index->products[other] == 0)
                g_array_append_val(met, other);
            index->products[other] += weight;
        }
    }
    int likest = -1;
    double most = LEAST_LIKENESS;
    for (guint i = 0; i < met->len; i++) {
        guint other = g_array_index(met, guint, i);
        double likeness = index->products[other] / (index->norms[other] * index->norms[passage]);
        index->products[other] = 0;
        if (likeness > most) {
            most = likeness;
            likest = (int)other;
        }
    }
    return likest;
}

// `first_documents` maps each text so far to one more than the first document that has it.
static bool is_copy(GHashTable *first_documents, const char *text, const AlignedPassage *passage) {
    g_autofree char *own =
        g_strndup(text + passage->range.from, passage->range.to - passage->range.from);
    char *squeezed = text_squeezed(own);
    guint first = GPOINTER_TO_UINT(g_hash_table_lookup(first_documents, squeezed));
    g_hash_table_insert(first_documents, squeezed,
                        GUINT_TO_POINTER(first ? first : passage->document + 1));
    return first && first <= passage->document;
}

void align_passages(GArray *passages, const char *text, const TextLanguage *language) {
    guint count = passages->len;
    g_autofree AlignedPassage *all = g_memdup2(passages->data, count * sizeof(AlignedPassage));
    g_autoptr(GPtrArray) terms = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) holders =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autofree double *norms = g_new0(double, count);
    g_autofree double *products = g_new0(double, count);
    PassageIndex index = {all, count, terms, holders, norms, products};
    fill_index(&index, text, language);

    g_autoptr(GHashTable) first_documents =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GQueue order = G_QUEUE_INIT; // AlignedPassage; a cluster has the number of its first passage
    g_autofree GList **last_links = g_new0(GList *, count); // for each cluster
    for (guint i = 0; i < count; i++) {
        int likest = find_likest(&index, i);
        all[i].cluster = likest < 0 ? i : all[likest].cluster;
        bool has_predecessor = i && all[i - 1].document == all[i].document;
        GList *after = likest >= 0       ? last_links[all[i].cluster]
                       : has_predecessor ? last_links[all[i - 1].cluster]
                                         : order.tail;
        if (is_copy(first_documents, text, &all[i])) {
            last_links[all[i].cluster] = after;
            continue;
        }
        g_queue_insert_after(&order, after, &all[i]);
        last_links[all[i].cluster] = after ? after->next : order.head;
    }
    g_array_set_size(passages, 0);
    for (const GList *each = order.head; each; each = each->next)
        g_array_append_vals(passages, each->data, 1);
    g_queue_clear(&order);
}
