// A greedy set cover. A point's terms weigh more the fewer sentences have them. Its first source is
// the sentence with the most of that weight, and each further one is the sentence with the most of
// what is left. Common words meet by chance in a long text, so a sentence counts for more where the
// notes on its part have the point's words too.
#include "read/summary/attribution.h"

#include <math.h>

enum {
    MOST_SOURCES = 3,
    USUAL_BYTES = 120, // a longer sentence has more words by chance, and counts for less
};
static const double LEAST_SHARE = 0.15; // of a point's weight, that a source must add
static const double LEAST_TOTAL = 0.3;  // that its sources must have together

typedef struct {
    const TextLanguage *language;
    const GArray *sentences; // Range
    GHashTable *holders;     // the id of a point's Term to a GArray of guint: the sentences with it
    guint *part_of;          // for each sentence
    GPtrArray *notes;        // for each part, the set of its notes' Terms
} SentenceIndex;

static GArray *holders_of(const SentenceIndex *index, const Term *term) {
    return g_hash_table_lookup(index->holders, GUINT_TO_POINTER(term->id));
}

static void add_point_terms(SentenceIndex *index, const Point *point) {
    g_autoptr(GArray) terms = distinct_terms(point->text, index->language);
    for (guint i = 0; i < terms->len; i++)
        g_hash_table_insert(index->holders, GUINT_TO_POINTER(g_array_index(terms, Term, i).id),
                            g_array_new(FALSE, FALSE, sizeof(guint)));
}

static void add_sentences(SentenceIndex *index, const char *text, const GArray *parts) {
    for (guint i = 0, part = 0; i < index->sentences->len; i++) {
        Range sentence = g_array_index(index->sentences, Range, i);
        while (part + 1 < parts->len &&
               g_array_index(parts, NotedPart, part + 1).range.from <= sentence.from)
            part++;
        index->part_of[i] = part;
        g_autoptr(GArray) terms = terms_within(text, sentence, index->language);
        for (guint j = 0; j < terms->len; j++) {
            GArray *holders = holders_of(index, &g_array_index(terms, Term, j));
            if (holders && (!holders->len || g_array_index(holders, guint, holders->len - 1) != i))
                g_array_append_val(holders, i);
        }
    }
}

// A word that the text lacks weighs little: it is the summary's own way to say something.
static double weight_of(const SentenceIndex *index, const Term *term) {
    guint holders = holders_of(index, term)->len;
    return pow(log1p(holders ? (double)index->sentences->len / holders : 1), 1.5);
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const guint *)a > *(const guint *)b) - (*(const guint *)a < *(const guint *)b);
}

// The sentence with the most weight of these terms, of which it gives that weight.
static guint best_sentence(const SentenceIndex *index, const GArray *terms, const double *affinity,
                           double *weight) {
    g_autofree double *weights = g_new0(double, index->sentences->len);
    for (guint i = 0; i < terms->len; i++) {
        const GArray *holders = holders_of(index, &g_array_index(terms, Term, i));
        double own = weight_of(index, &g_array_index(terms, Term, i));
        for (guint j = 0; j < holders->len; j++)
            weights[g_array_index(holders, guint, j)] += own;
    }
    guint best = 0;
    double most = 0;
    for (guint i = 0; i < index->sentences->len; i++) {
        Range sentence = g_array_index(index->sentences, Range, i);
        double size = (double)MAX(sentence.to - sentence.from, USUAL_BYTES);
        double merit = weights[i] * affinity[index->part_of[i]] / cbrt(size);
        if (merit > most) {
            most = merit;
            best = i;
        }
    }
    *weight = weights[best];
    return best;
}

static Range without_outer_space(const char *text, Range range) {
    while (range.from < range.to && g_ascii_isspace(text[range.from]))
        range.from++;
    while (range.from < range.to && g_ascii_isspace(text[range.to - 1]))
        range.to--;
    return range;
}

static GArray *sources_of(const SentenceIndex *index, const Point *point, const char *text) {
    g_autoptr(GArray) terms = distinct_terms(point->text, index->language);
    g_autofree double *affinity = g_new0(double, index->notes->len + 1);
    for (guint i = 0; i < MAX(index->notes->len, 1); i++)
        affinity[i] =
            terms->len + (index->notes->len ? 2.0 * terms_among(terms, index->notes->pdata[i]) : 0);
    double total = 0;
    for (guint i = 0; i < terms->len; i++)
        total += weight_of(index, &g_array_index(terms, Term, i));
    GArray *sources = g_array_new(FALSE, FALSE, sizeof(Range));
    double covered = 0;
    while (sources->len < MOST_SOURCES && terms->len && index->sentences->len) {
        double weight = 0;
        guint best = best_sentence(index, terms, affinity, &weight);
        bool is_needed = covered < LEAST_TOTAL * total && weight > 0;
        if (weight < LEAST_SHARE * total && !is_needed)
            break;
        covered += weight;
        Range sentence = without_outer_space(text, g_array_index(index->sentences, Range, best));
        g_array_append_val(sources, sentence);
        for (guint i = terms->len; i-- > 0;)
            if (g_array_binary_search(holders_of(index, &g_array_index(terms, Term, i)), &best,
                                      compare_numbers, NULL))
                g_array_remove_index(terms, i);
    }
    return covered < LEAST_TOTAL * total ? g_array_set_size(sources, 0) : sources;
}

GPtrArray *attribute_points(const GPtrArray *points, const char *text, const GArray *sentences,
                            const GArray *parts, const TextLanguage *language) {
    g_autoptr(GHashTable) holders =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    g_autofree guint *part_of = g_new0(guint, sentences->len);
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    SentenceIndex index = {language, sentences, holders, part_of, notes};
    for (guint i = 0; i < parts->len; i++) {
        g_autoptr(GArray) terms =
            distinct_terms(g_array_index(parts, NotedPart, i).notes, language);
        g_ptr_array_add(notes, term_set(terms));
    }
    for (guint i = 0; i < points->len; i++)
        add_point_terms(&index, points->pdata[i]);
    add_sentences(&index, text, parts);
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < points->len; i++)
        g_ptr_array_add(all, sources_of(&index, points->pdata[i], text));
    return all;
}
