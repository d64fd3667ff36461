#include "logic/orders.h"

#include "base/pattern.h"
#include "base/text.h"
#include "logic/phrases.h"

#include <stdlib.h>
#include <string.h>

// Sequences of words. A name belongs to one if it starts with a word of it, or with the first three
// letters of a day or month.
typedef enum {
    SEQUENCE_DAYS,
    SEQUENCE_MONTHS,
    SEQUENCE_DAY_PARTS,
    SEQUENCE_ORDINALS,
    SEQUENCE_COUNT
} WordSequence;
static const char *const sequences[SEQUENCE_COUNT] = {
    "monday tuesday wednesday thursday friday saturday sunday",
    "january february march april may june july august september october november december",
    "early morning middle midday noon afternoon evening late night",
    "ground first second third fourth fifth sixth seventh eighth ninth tenth"};

static int position_in(WordSequence sequence, const char *name) {
    g_auto(GStrv) words = g_strsplit(sequences[sequence], " ", -1);
    size_t length = strcspn(name, " .");
    for (int i = 0; words[i]; i++)
        if ((length == strlen(words[i]) || (sequence <= SEQUENCE_MONTHS && length >= 3)) &&
            g_ascii_strncasecmp(name, words[i], length) == 0)
            return i;
    return -1;
}

static void sort_by_values(NameList *list) {
    gint64 *values = list->order.values;
    for (guint i = 1; i < list->count; i++)
        for (guint j = i; j && values[j] < values[j - 1]; j--) {
            gint64 value = values[j];
            char *name = list->names[j];
            values[j] = values[j - 1];
            list->names[j] = list->names[j - 1];
            values[j - 1] = value;
            list->names[j - 1] = name;
        }
}

// A week or a year may start anywhere, so its names stay as they were listed. But different names
// that would take more than one round in that order were just listed out of order.
static void unroll_cycle(NameList *list, int cycle) {
    gint64 *values = list->order.values;
    gint64 unrolled[MOST_NAMES] = {values[0]};
    guint seen = 0;
    bool has_repeat = false;
    for (guint i = 0; i < list->count; i++) {
        has_repeat |= (seen >> values[i]) & 1;
        seen |= 1U << values[i];
        if (i)
            unrolled[i] = unrolled[i - 1] + (values[i] - values[i - 1] + cycle) % cycle;
    }
    if (has_repeat || unrolled[list->count - 1] - unrolled[0] < cycle)
        memcpy(values, unrolled, sizeof unrolled);
}

static bool read_as_words(NameList *list, WordSequence sequence) {
    static const int cycles[SEQUENCE_COUNT] = {7, 12};
    for (guint i = 0; i < list->count; i++) {
        int position = position_in(sequence, list->names[i]);
        if (position < 0)
            return false;
        // The first word of "late morning" does not say where it comes.
        list->order.values[i] = sequence == SEQUENCE_DAY_PARTS ? (int)i : position;
    }
    if (cycles[sequence])
        unroll_cycle(list, cycles[sequence]);
    return true;
}

// Gives minutes from midnight. A bare "2:00" is in the afternoon, or after the time before it.
// An early hour that is listed after an evening one is in the next day.
static bool read_as_times(NameList *list) {
    enum { HALF_A_DAY = 12 * 60, A_DAY = 24 * 60, EARLIEST_MORNING = 7 * 60, EVENING = 18 * 60 };
    PATTERN(says_am, "(?i)^0(?!.*p\\.?m)|\\d ?a\\.?m");
    PATTERN(says_pm, "(?i)^(?:1[2-9]|2\\d)[:.]|\\d ?p\\.?m");
    PATTERN(time, "(?i)^(?:(\\d\\d?)(?:[:.](\\d\\d)|(?= ?(?:[ap]\\.?m|o'clock)))|noon|midday)");
    gint64 *values = list->order.values;
    for (guint i = 0; i < list->count; i++) {
        if (!pattern_matches(&time, list->names[i]))
            return false;
        g_autofree char *hours = pattern_first(&time, list->names[i], 1);
        g_autofree char *minutes = pattern_first(&time, list->names[i], 2);
        values[i] = (hours ? strtol(hours, NULL, 10) * 60 : 0) % HALF_A_DAY +
                    (minutes ? strtol(minutes, NULL, 10) : 0);
        bool is_am = pattern_matches(&says_am, list->names[i]);
        bool is_pm = !is_am && pattern_matches(&says_pm, list->names[i]);
        values[i] += is_pm || (!is_am && values[i] < EARLIEST_MORNING) ? HALF_A_DAY : 0;
        if (i && is_am && values[i] < EARLIEST_MORNING && values[i - 1] >= EVENING)
            values[i] += A_DAY;
        while (i && !is_am && !is_pm && values[i] <= values[i - 1])
            values[i] += HALF_A_DAY;
    }
    return list->order.is_of_times = true;
}

static bool read_as_numbers(NameList *list) {
    PATTERN(number, "\\d{1,9}");
    gint64 *values = list->order.values;
    for (guint i = 0; i < list->count; i++) {
        g_autofree char *digits = pattern_first(&number, list->names[i], 0);
        if (!digits)
            return false;
        values[i] = strtol(digits, NULL, 10);
    }
    return list->order.is_numbered = true;
}

// Gives the names their values, and sorts them by those.
static bool read_as_sequence(NameList *list) {
    bool is_read = false;
    for (WordSequence sequence = 0; sequence < SEQUENCE_COUNT && !is_read; sequence++)
        is_read = read_as_words(list, sequence);
    is_read = is_read || read_as_times(list) || read_as_numbers(list);
    if (is_read)
        sort_by_values(list);
    return is_read;
}

static void add_phrases(char **phrases, const char *more) {
    g_autofree char *old = *phrases;
    *phrases = old ? g_strconcat(old, "|", more, NULL) : g_strdup(more);
}

static bool has_phrase(const char *phrases, const char *phrase) {
    g_auto(GStrv) each = g_strsplit(phrases, "|", -1);
    return text_index(phrase, (const char *const *)each) >= 0;
}

static void add_usual_words(NameList *list) {
    NameOrder *order = &list->order;
    int high = list->kind != LIST_PLACES;
    add_phrases(&order->ends[0], FIRST_END);
    add_phrases(&order->ends[1], LAST_END);
    add_phrases(&order->ends[high], HIGH_END);
    add_phrases(&order->ends[!high], LOW_END);
    add_phrases(&order->towards[0], TOWARDS_FIRST);
    add_phrases(&order->towards[1], TOWARDS_LAST);
    add_phrases(&order->towards[high], TOWARDS_HIGH);
    add_phrases(&order->towards[!high], TOWARDS_LOW);
    if (!text_has_word("age ages", list->label))
        return;
    add_phrases(&order->ends[0], "youngest");
    add_phrases(&order->ends[1], "oldest|eldest");
    add_phrases(&order->towards[0], "younger than");
    add_phrases(&order->towards[1], "older than");
}

// A scale such as "first to last" only repeats the usual words, whose directions are known.
static bool has_own_scale(const Declaration *declaration) {
    const char *usual = FIRST_END "|" LAST_END "|" HIGH_END "|" LOW_END;
    return *declaration->scale &&
           !(has_phrase(usual, declaration->scale[0]) && has_phrase(usual, declaration->scale[2]));
}

// "heaviest" gives "heavier than", and "most costly" gives "more costly than". Else NULL.
static char *comparative_of(const char *end) {
    if (g_str_has_prefix(end, "most ") || g_str_has_prefix(end, "least "))
        return g_strconcat(*end == 'm' ? "more" : "less", strchr(end, ' '), " than", NULL);
    return g_str_has_suffix(end, "est") ? g_strdup_printf("%.*sr than", (int)strlen(end) - 2, end)
                                        : NULL;
}

static void add_scale(const Declaration *declaration, NameOrder *order) {
    for (size_t side = 0; side < 2; side++) {
        const char *end = declaration->scale[2 * side];
        g_autofree char *comparative = comparative_of(end);
        if (comparative)
            add_phrases(&order->towards[side], comparative);
        add_phrases(&order->ends[side], end);
        if (!comparative || !g_str_has_prefix(declaration->scale[2 * side + 1], end))
            add_phrases(&order->towards[side], declaration->scale[2 * side + 1]);
    }
}

static NameList *add_places(Declaration *declaration, guint count) {
    NameList *places = &declaration->lists[declaration->list_count++];
    *places = (NameList){LIST_PLACES, g_strdup("places"), .count = count};
    for (guint i = 0; i < count; i++)
        places->order.values[i] = i;
    return places;
}

void orders_find(Declaration *declaration, guint item_count) {
    NameList *ordered = NULL;
    for (guint i = 0; i < declaration->list_count && !ordered; i++)
        if (declaration->lists[i].kind <= LIST_SHARED && read_as_sequence(&declaration->lists[i]))
            ordered = &declaration->lists[i];
    if (!ordered && declaration->kind >= PUZZLE_ROW && declaration->kind <= PUZZLE_SCHEDULE)
        ordered = add_places(declaration, item_count);
    declaration->order = ordered;
    if (!ordered)
        return;
    ordered->order.shape = declaration->kind == PUZZLE_ROUND_TABLE ? ORDER_CIRCLE : ORDER_LINE;
    if (ordered->order.shape == ORDER_CIRCLE) {
        add_phrases(&ordered->order.towards[0], ANTICLOCKWISE);
        add_phrases(&ordered->order.towards[1], CLOCKWISE);
        return;
    }
    ordered->order.is_scale = has_own_scale(declaration);
    ordered->order.is_numbered |= !ordered->names && !ordered->order.is_scale;
    if (ordered->order.is_scale)
        add_scale(declaration, &ordered->order);
    else
        add_usual_words(ordered);
}
