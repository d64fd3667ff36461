// A small model is a poor judge of a summary, so code compares their terms. A term weighs more the
// more often the material has it, and the weights of each section add up to 1. Retention is the
// mean over the sections of the square root of the weight that the summary holds. The root makes
// the first word about a section worth more than the tenth about another, so a summary that covers
// all sections beats one that copies the first.
//
// Words cannot show that a sentence is true. They do show a name or a number that comes from
// nowhere, and a sentence that has little to do with the material.
#include "read/summary/fidelity.h"

#include "base/pattern.h"
#include "read/documents/sentences.h"

#include <math.h>
#include <string.h>

static const double FOCUS_WEIGHT = 4;      // of a term in a sentence about the focus
static const double OFF_TOPIC_SHARE = 0.1; // of a section without the focus, where others have it
static const double INVENTION_FACTOR = 0.8, MISSED_LENGTH_FACTOR = 0.5;

typedef struct {
    guint section;
    double weight;
} TermWeight;

struct Material {
    const TextLanguage *language;       // of the summary
    const TextLanguage *found_language; // of the sections; NULL if it is not known
    GHashTable
        *weights;   // a Term's id to a GArray of TermWeight, which is empty if it is only allowed
    GArray *shares; // double: of each section; they add up to 1
    GHashTable *focus; // the ids of its Terms; NULL unless the sections have one of them
    guint words;
};

static GArray *weights_of(const Material *material, guint id) {
    return g_hash_table_lookup(material->weights, GUINT_TO_POINTER(id));
}

static GArray *allow_term(Material *material, guint id) {
    if (!weights_of(material, id))
        g_hash_table_insert(material->weights, GUINT_TO_POINTER(id),
                            g_array_new(FALSE, FALSE, sizeof(TermWeight)));
    return weights_of(material, id);
}

static void allow_text(Material *material, const char *text) {
    g_autoptr(GArray) terms = distinct_terms(text, material->language);
    for (guint i = 0; i < terms->len; i++)
        allow_term(material, g_array_index(terms, Term, i).id);
}

// A summary may write 2021-03-04 as "March 4".
static void allow_months(Material *material, const char *text) {
    static const char *const months[] = {"January",   "February", "March",    "April",
                                         "May",       "June",     "July",     "August",
                                         "September", "October",  "November", "December"};
    PATTERN(date, "(?<=[0-9]{4}-)(?:0[1-9]|1[0-2])(?=-[0-9])");
    pattern_foreach(&date, text, match) {
        g_autofree char *month = g_match_info_fetch(match, 0);
        allow_text(material, months[g_ascii_strtoull(month, NULL, 10) - 1]);
    }
}

// Counts the uses of its terms. Returns whether it has any of the focus.
static bool add_section(Material *material, guint section, const char *text, GHashTable *focus) {
    bool has_focus = false;
    for (gsize from = 0, to; text[from]; from = to) {
        to = from + sentences_first_length(text + from);
        g_autoptr(GArray) terms = terms_within(text, (Range){from, to}, material->language);
        bool is_on_topic = focus && terms_among(terms, focus);
        has_focus |= is_on_topic;
        for (guint i = 0; i < terms->len; i++) {
            GArray *list = allow_term(material, g_array_index(terms, Term, i).id);
            if (!list->len || g_array_index(list, TermWeight, list->len - 1).section != section)
                g_array_append_val(list, (TermWeight){section});
            g_array_index(list, TermWeight, list->len - 1).weight += is_on_topic ? FOCUS_WEIGHT : 1;
        }
    }
    return has_focus;
}

// The weights are whole numbers until they are divided, so the table's order changes no sum.
static void turn_uses_into_weights(Material *material) {
    g_autofree double *totals = g_new0(double, material->shares->len);
    g_autoptr(GList) lists = g_hash_table_get_values(material->weights);
    for (const GList *each = lists; each; each = each->next) {
        GArray *list = each->data;
        double uses = 0;
        for (guint i = 0; i < list->len; i++)
            uses += g_array_index(list, TermWeight, i).weight;
        for (guint i = 0; i < list->len; i++) {
            TermWeight *entry = &g_array_index(list, TermWeight, i);
            totals[entry->section] += entry->weight = round(100 * log1p(uses));
        }
    }
    for (const GList *each = lists; each; each = each->next) {
        GArray *list = each->data;
        for (guint i = 0; i < list->len; i++)
            g_array_index(list, TermWeight, i).weight /=
                totals[g_array_index(list, TermWeight, i).section];
    }
}

Material *material_new(const char *const *sections, const char *asked, const GArray *focus,
                       const TextLanguage *language) {
    enum { SAMPLE_BYTES = 4000 };
    Material *material = g_new(Material, 1);
    g_autofree char *whole = g_strjoinv("\n", (char **)sections);
    *material = (Material){language, language_of(whole, strnlen(whole, SAMPLE_BYTES)),
                           g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                           g_array_new(FALSE, FALSE, sizeof(double)), .words = count_words(whole)};
    g_autoptr(GHashTable) focus_ids = focus ? term_set(focus) : NULL;
    double total = 0;
    for (guint i = 0; sections[i]; i++) {
        bool has_focus = add_section(material, i, sections[i], focus_ids);
        double share = has_focus ? 1 : OFF_TOPIC_SHARE;
        if (has_focus && !material->focus)
            material->focus = g_hash_table_ref(focus_ids);
        total += share;
        g_array_append_val(material->shares, share);
    }
    for (guint i = 0; i < material->shares->len; i++)
        g_array_index(material->shares, double, i) /= total;
    turn_uses_into_weights(material);
    allow_text(material, asked);
    allow_months(material, whole);
    return material;
}

void material_free(Material *material) {
    g_hash_table_unref(material->weights);
    g_array_unref(material->shares);
    g_clear_pointer(&material->focus, g_hash_table_unref);
    g_free(material);
}

bool material_has_focus(const Material *material) {
    return material->focus != NULL;
}

char *material_find_invention(const Material *material, const char *text, bool only_numbers) {
    enum { LONGEST_LABEL = 50 }; // as in "Next Steps: ...", whose capitals mark no names
    gsize label = strcspn(text, ":");
    label = text[label] && label <= LONGEST_LABEL ? label : 0;
    g_autoptr(GArray) terms = terms_within(text, (Range){0, strlen(text)}, material->language);
    for (guint i = 0; i < terms->len; i++) {
        const Term *term = &g_array_index(terms, Term, i);
        bool is_name = term->kind == TERM_NAME && !only_numbers && term->place.from >= label;
        if ((is_name || term->kind == TERM_NUMBER) && !weights_of(material, term->id))
            return g_strndup(text + term->place.from, term->place.to - term->place.from);
    }
    return NULL;
}

// Material in no known language may be a table or a log, which a summary takes its words from.
static bool is_foreign(const Material *material, const char *text) {
    const TextLanguage *language = language_of(text, strlen(text));
    if (!language || material->found_language)
        return language && language != material->found_language;
    g_autoptr(GArray) terms = distinct_terms(text, language);
    return 3 * terms_among(terms, material->weights) < terms->len;
}

// A point while it is being revised.
typedef struct {
    const Point *point;
    GArray *terms; // Term, each once
    guint words, characters;
    bool is_dropped, is_chosen;
} RevisedPoint;

static void revised_point_clear(RevisedPoint *revised) {
    g_array_unref(revised->terms);
}

static RevisedPoint *revised_at(const GArray *all, guint index) {
    return &g_array_index(all, RevisedPoint, index);
}

static bool is_repeat(const GArray *all, guint index) {
    const GArray *terms = revised_at(all, index)->terms;
    g_autoptr(GHashTable) own = term_set(terms);
    for (guint i = 0; i < index && terms->len; i++)
        if (!revised_at(all, i)->is_dropped &&
            terms_among(revised_at(all, i)->terms, own) == terms->len)
            return true;
    return false;
}

static void drop_inventions(GArray *all, const Material *material, bool is_translated,
                            Fidelity *fidelity) {
    guint left = 0;
    for (guint i = 0; i < all->len; i++) {
        RevisedPoint *revised = revised_at(all, i);
        if (revised->point->kind == POINT_HEADER)
            continue;
        char *invention = material_find_invention(material, revised->point->text, is_translated);
        if (!invention && !is_translated &&
            3 * terms_among(revised->terms, material->weights) < revised->terms->len)
            invention = g_strdup(revised->point->text);
        fidelity->inventions += invention != NULL;
        revised->is_dropped = invention || is_repeat(all, i);
        left += !revised->is_dropped;
        if (fidelity->invention)
            g_free(invention);
        else
            fidelity->invention = invention;
    }
    for (guint i = 0; !left && i < all->len; i++)
        revised_at(all, i)->is_dropped = is_repeat(all, i);
}

// What the points that are chosen so far hold of the material.
typedef struct {
    const Material *material;
    GHashTable *held; // the ids of their Terms
    double *weights;  // for each section, the weight of those
    guint points, words, characters;
} Coverage;

// Returns how much retention the point adds. Unless it `is_taken`, nothing changes.
static double add_to_coverage(Coverage *coverage, const RevisedPoint *revised, bool is_taken) {
    const GArray *shares = coverage->material->shares;
    g_autofree double *before =
        is_taken ? NULL : g_memdup2(coverage->weights, shares->len * sizeof(double));
    double gain = 0;
    for (guint i = 0; i < revised->terms->len; i++) {
        guint id = g_array_index(revised->terms, Term, i).id;
        const GArray *list = weights_of(coverage->material, id);
        if (!list || g_hash_table_contains(coverage->held, GUINT_TO_POINTER(id)))
            continue;
        for (guint j = 0; j < list->len; j++) {
            const TermWeight *entry = &g_array_index(list, TermWeight, j);
            double *weight = &(is_taken ? coverage->weights : before)[entry->section];
            gain += g_array_index(shares, double, entry->section) *
                    (sqrt(*weight + entry->weight) - sqrt(*weight));
            *weight += entry->weight;
        }
        if (is_taken)
            g_hash_table_add(coverage->held, GUINT_TO_POINTER(id));
    }
    return gain;
}

static bool has_room_for(const Coverage *coverage, const RevisedPoint *revised,
                         const SummaryLength *length) {
    if (length->points && coverage->points == length->points)
        return false;
    if (length->characters)
        return coverage->characters + revised->characters <= length->characters + 1;
    guint words = coverage->words + revised->words;
    return length->limits_words ? words <= length->words
                                : length->points || words <= length->words + length->words / 3;
}

// The point that adds the most for its size, or NULL if none has room. A summary's first point
// mostly says what it is all about, so that one is favoured, and so are those on the focus.
static RevisedPoint *best_addition(const GArray *all, Coverage *coverage,
                                   const SummaryLength *length) {
    RevisedPoint *best = NULL;
    double most = -1;
    for (guint i = 0; i < all->len; i++) {
        RevisedPoint *revised = revised_at(all, i);
        if (revised->is_dropped || revised->is_chosen || !has_room_for(coverage, revised, length))
            continue;
        double gain = add_to_coverage(coverage, revised, false) * (i ? 1 : 2) /
                      (length->points ? 1 : sqrt(revised->words + 1));
        GHashTable *focus = coverage->material->focus;
        gain *= focus && terms_among(revised->terms, focus) ? FOCUS_WEIGHT * FOCUS_WEIGHT : 1;
        if (gain > most) {
            most = gain;
            best = revised;
        }
    }
    return best;
}

// Returns the retention of the points that it chooses.
static double choose_points(GArray *all, Coverage *coverage, const SummaryLength *length) {
    double retention = 0;
    for (RevisedPoint *next; (next = best_addition(all, coverage, length));) {
        retention += add_to_coverage(coverage, next, true);
        next->is_chosen = true;
        coverage->points++;
        coverage->words += next->words;
        coverage->characters += next->characters;
    }
    return retention;
}

// Ends the only point at the last word that has room.
static void cut_short(Point *point, const SummaryLength *length) {
    enum { MARKS = 4 }; // characters, for a list's marker and the ellipsis
    char *text = point->text;
    g_autofree char *kept = g_strdup("");
    for (char *end = g_utf8_next_char(text); *end; end = g_utf8_next_char(end)) {
        if (*end != ' ' && !g_unichar_iswide(g_utf8_get_char(end)))
            continue;
        g_autofree char *start = g_strndup(text, (gsize)(end - text));
        if (*kept && (length->characters
                          ? g_utf8_strlen(start, -1) + MARKS > length->characters
                          : count_words(start) + (point->kind != POINT_SENTENCE) > length->words))
            break;
        g_free(kept);
        kept = g_steal_pointer(&start);
    }
    point->text = *kept ? g_strconcat(kept, "…", NULL) : g_strdup(text);
    g_free(text);
}

static GArray *start_revising(const GPtrArray *points, const Material *material) {
    GArray *all = g_array_new(FALSE, FALSE, sizeof(RevisedPoint));
    g_array_set_clear_func(all, (GDestroyNotify)revised_point_clear);
    for (guint i = 0; i < points->len; i++) {
        const Point *point = points->pdata[i];
        bool has_marker = point->kind == POINT_BULLET || point->kind == POINT_NUMBERED;
        guint gap = has_marker ? 4 : 1 + point->starts_paragraph;
        RevisedPoint revised = {point, distinct_terms(point->text, material->language),
                                count_words(point->text) + has_marker,
                                (guint)g_utf8_strlen(point->text, -1) + gap,
                                .is_chosen = point->kind == POINT_HEADER};
        g_array_append_val(all, revised);
    }
    return all;
}

static bool is_limited(const SummaryLength *length) {
    return length->limits_words || length->characters;
}

// No point has room, so the first one stays, and is cut short if the request gave the length.
static double keep_first_point(GArray *all, GPtrArray *points, Coverage *coverage,
                               const SummaryLength *length) {
    for (guint i = 0; i < all->len; i++) {
        RevisedPoint *first = revised_at(all, i);
        if (first->is_dropped || first->is_chosen)
            continue;
        first->is_chosen = true;
        if (is_limited(length))
            cut_short(points->pdata[i], length);
        return add_to_coverage(coverage, first, true);
    }
    return 0;
}

Fidelity points_revise(GPtrArray *points, const Material *material, const SummaryLength *length) {
    Fidelity fidelity = {0};
    g_autofree char *text = points_text(points);
    g_autoptr(GArray) all = start_revising(points, material);
    drop_inventions(all, material, is_foreign(material, text), &fidelity);

    g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
    g_autofree double *weights = g_new0(double, material->shares->len);
    Coverage coverage = {material, held, weights};
    fidelity.retention = choose_points(all, &coverage, length);
    if (!coverage.points)
        fidelity.retention = keep_first_point(all, points, &coverage, length);
    guint least_words = MIN(length->least_words, material->words / 2);
    fidelity.misses_length = coverage.points < MAX(length->points, length->paragraphs) ||
                             (!coverage.points && is_limited(length)) ||
                             coverage.words < least_words;

    guint terms = 0;
    guint supported = 0;
    for (guint i = all->len; i-- > 0;) {
        const RevisedPoint *revised = revised_at(all, i);
        terms += revised->is_chosen ? revised->terms->len : 0;
        supported += revised->is_chosen ? terms_among(revised->terms, material->weights) : 0;
        if (!revised->is_chosen)
            g_ptr_array_remove_index(points, i);
    }
    if (length->paragraphs || (length->form == FORM_PROSE && length->points))
        points_make_paragraphs(points, MAX(length->paragraphs, 1));
    fidelity.support = terms ? (double)supported / terms : 0;
    double sum = fidelity.retention + fidelity.support;
    fidelity.score = (sum > 0 ? 2 * fidelity.retention * fidelity.support / sum : 0) *
                     pow(INVENTION_FACTOR, fidelity.inventions) *
                     (fidelity.misses_length ? MISSED_LENGTH_FACTOR : 1);
    return fidelity;
}

void fidelity_clear(Fidelity *fidelity) {
    g_clear_pointer(&fidelity->invention, g_free);
}

// Each sentence, and each line of a list or a table, as it stands in the text.
static GPtrArray *sentences_and_lines(const char *text) {
    PATTERN(item, "\\n(?=\\s*(?:[-*+•|#]|\\d+[.)] ))");
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) blocks = g_regex_split(pattern_regex(&item), text, 0);
    for (char **block = blocks; *block; block++) {
        for (const char *at = *block; *at;) {
            gsize marker = strspn(at, "0123456789. "); // of a numbered clause
            gsize length = marker + sentences_first_length(at + marker);
            g_ptr_array_add(sentences, g_strstrip(g_strndup(at, length)));
            at += length;
        }
    }
    return sentences;
}

// It must have all of the names and numbers, and most of the other words.
static bool says_again(GHashTable *said, const GArray *terms) {
    for (guint i = 0; i < terms->len; i++) {
        const Term *term = &g_array_index(terms, Term, i);
        if (term->kind != TERM_WORD && !g_hash_table_contains(said, GUINT_TO_POINTER(term->id)))
            return false;
    }
    return 4 * terms_among(terms, said) >= 3 * terms->len;
}

GPtrArray *find_lost_sentences(const char *original, const char *merged,
                               const TextLanguage *language) {
    PATTERN(marker, "^\\d+(?:\\.\\d+)*[.)] ");
    g_autoptr(GPtrArray) kept = sentences_and_lines(merged);
    g_autoptr(GPtrArray) said = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; i < kept->len; i++) {
        g_autofree char *pair =
            g_strjoin(" ", kept->pdata[i], i + 1 < kept->len ? kept->pdata[i + 1] : NULL, NULL);
        g_autoptr(GArray) terms = distinct_terms(pair, language);
        g_ptr_array_add(said, term_set(terms));
    }
    g_autoptr(GPtrArray) sentences = sentences_and_lines(original);
    GPtrArray *lost = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < sentences->len; i++) {
        g_autofree char *words = g_strdup(sentences->pdata[i]);
        pattern_replace(&marker, &words, "");
        g_autoptr(GArray) terms = distinct_terms(words, language);
        bool is_kept = !terms->len || g_ptr_array_find_with_equal_func(lost, sentences->pdata[i],
                                                                       g_str_equal, NULL);
        for (guint j = 0; !is_kept && j < said->len; j++)
            is_kept = says_again(said->pdata[j], terms);
        if (!is_kept)
            g_ptr_array_add(lost, g_strdup(sentences->pdata[i]));
    }
    return lost;
}
