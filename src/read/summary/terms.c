// A stem is a word in lower case, less a common ending, and cut to its first letters. That is
// crude, but it needs no dictionary, and it serves any language that inflects at the end of a word.
// Scripts with no spaces give a term for each pair of neighbouring characters.
#include "read/summary/terms.h"

#include <string.h>

enum { LONGEST_WORD = 64, STEM_LETTERS = 6 }; // the first is in bytes

// FNV-1a, as GLib's hash gives many short words the same value.
static guint id_of(const char *stem, gsize length) {
    guint32 hash = 2166136261U;
    for (gsize i = 0; i < length; i++)
        hash = (hash ^ (guchar)stem[i]) * 16777619U;
    return hash;
}

static guint id_of_number(guint value) {
    char digits[16];
    return id_of(digits, (gsize)g_snprintf(digits, sizeof digits, "%u", value));
}

static guint id_of_word(const char *word) {
    enum { SHORTEST_STEM = 3 };
    static const char *const endings[] = {"ings", "ours", "our", "ors", "or", "ing", "ies",
                                          "ied",  "ed",   "es",  "ly",  "as", "os",  "en",
                                          "s",    "e",    "y",   "a",   "o",  NULL};
    gsize length = strlen(word);
    glong letters = g_utf8_strlen(word, -1);
    for (const char *const *ending = endings; *ending && length == strlen(word); ending++)
        if (g_str_has_suffix(word, *ending) && !g_str_has_suffix(word, "ss") &&
            letters - (glong)strlen(*ending) >= SHORTEST_STEM)
            length -= strlen(*ending);
    if (length > SHORTEST_STEM && word[length - 1] == word[length - 2] && word[length - 1] > 0)
        length--; // "planned"
    bool is_latin = (guchar)*word < 0xcd;
    glong kept = is_latin ? STEM_LETTERS : CLAMP(letters - 1, SHORTEST_STEM + 1, STEM_LETTERS - 1);
    return id_of(word,
                 MIN(length, (gsize)(g_utf8_offset_to_pointer(word, MIN(kept, letters)) - word)));
}

static bool has_no_spaces(gunichar character) {
    return character > 0x7f && g_unichar_isalpha(character) &&
           (g_unichar_iswide(character) ||
            g_unichar_get_script(character) == G_UNICODE_SCRIPT_THAI);
}

static bool is_in_word(gunichar character) {
    return (g_unichar_isalpha(character) || g_unichar_ismark(character)) &&
           !has_no_spaces(character);
}

typedef struct {
    const char *text, *at, *end;
    const TextLanguage *language;
    GArray *terms;
    bool starts_sentence;
    guint spelt; // the number that the words just before spell, or 0
} TermScan;

static void add_term(TermScan *scan, guint id, TermKind kind, const char *start) {
    Range place = {(gsize)(start - scan->text), (gsize)(scan->at - scan->text)};
    g_array_append_val(scan->terms, ((Term){id, kind, place}));
}

// 1,250.50 and 1.250,5 are the same, and so are 04 and 4.
static void scan_number(TermScan *scan) {
    const char *start = scan->at;
    char digits[LONGEST_WORD];
    gsize length = 0;
    gsize last_group = 0; // where the digits after the last separator start
    for (; scan->at < scan->end && length < sizeof digits; scan->at = g_utf8_next_char(scan->at)) {
        int digit = g_unichar_digit_value(g_utf8_get_char(scan->at));
        if (digit >= 0)
            digits[length++] = (char)('0' + digit);
        else if ((*scan->at == '.' || *scan->at == ',') && g_ascii_isdigit(scan->at[1]))
            last_group = length;
        else
            break;
    }
    bool has_fraction = last_group && length - last_group != 3;
    while (has_fraction && length > last_group && digits[length - 1] == '0')
        length--;
    gsize first = 0;
    while (!last_group && first + 1 < length && digits[first] == '0')
        first++;
    guint fraction = has_fraction ? (guint)(length - last_group) : 0; // tells 1.5 from 15
    add_term(scan, id_of(digits + first, length - first) + fraction, TERM_NUMBER, start);
}

// "twenty five" gives 20, 5 and 25.
static void add_spelt_number(TermScan *scan, guint value, guint before, const char *start) {
    add_term(scan, id_of_number(value), TERM_WORD, start);
    scan->spelt = value >= 100 && before && before < value ? before * value
                  : before % 10 == 0 && value < before     ? before + value
                                                           : value;
    if (scan->spelt != value)
        add_term(scan, id_of_number(scan->spelt), TERM_WORD, start);
}

// Transcripts spell an acronym as L_C_D_, so underscores count for nothing.
static void scan_word(TermScan *scan, guint spelt_before) {
    const char *start = scan->at;
    char word[LONGEST_WORD + 8];
    gsize length = 0;
    guint letters = 0;
    guint capitals = 0;
    for (; scan->at < scan->end; scan->at = g_utf8_next_char(scan->at)) {
        gunichar character = g_utf8_get_char(scan->at);
        if (character == '_' && letters == capitals)
            continue;
        if (!is_in_word(character))
            break;
        letters++;
        capitals += g_unichar_isupper(character) != 0;
        if (length < LONGEST_WORD)
            length += (gsize)g_unichar_to_utf8(g_unichar_tolower(character), word + length);
    }
    word[length] = '\0';
    if (letters < 2 || is_stop_word(scan->language, word))
        return;
    bool marks_names =
        !scan->starts_sentence && !(scan->language && scan->language->capitalises_nouns);
    if (number_word_value(word))
        add_spelt_number(scan, number_word_value(word), spelt_before, start);
    else
        add_term(scan, id_of_word(word), capitals > !marks_names ? TERM_NAME : TERM_WORD, start);
}

static void scan_pair(TermScan *scan) {
    const char *start = scan->at;
    const char *second = g_utf8_next_char(start);
    if (second < scan->end && has_no_spaces(g_utf8_get_char(second))) {
        scan->at = g_utf8_next_char(second);
        add_term(scan, id_of(start, (gsize)(scan->at - start)), TERM_WORD, start);
    }
    scan->at = second;
}

GArray *terms_within(const char *text, Range range, const TextLanguage *language) {
    TermScan scan = {
        text, text + range.from, text + range.to, language, g_array_new(FALSE, FALSE, sizeof(Term)),
        true};
    while (scan.at < scan.end) {
        gunichar character = g_utf8_get_char(scan.at);
        guint spelt_before = scan.spelt;
        scan.spelt = character == ' ' || character == '-' ? spelt_before : 0;
        if (g_unichar_isdigit(character)) {
            scan_number(&scan);
        } else if (has_no_spaces(character)) {
            scan_pair(&scan);
        } else if (is_in_word(character)) {
            scan_word(&scan, spelt_before);
        } else {
            // A title's full stop comes before a name, as in "Dr. Vale".
            bool ends_title = character == '.' && scan.at - text >= 2 &&
                              !strchr("\n", scan.at[1]) && g_ascii_isupper(scan.at[-2]) &&
                              g_ascii_islower(scan.at[-1]);
            scan.starts_sentence |=
                character == 0x201c ||
                (character < 0x80 && strchr(".!?:\n\"|", *scan.at) && !ends_title);
            scan.at = g_utf8_next_char(scan.at);
            continue;
        }
        scan.starts_sentence = false;
    }
    return scan.terms;
}

GArray *distinct_terms(const char *text, const TextLanguage *language) {
    GArray *terms = terms_within(text, (Range){0, strlen(text)}, language);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    guint kept = 0;
    for (guint i = 0; i < terms->len; i++)
        if (g_hash_table_add(seen, GUINT_TO_POINTER(g_array_index(terms, Term, i).id)))
            g_array_index(terms, Term, kept++) = g_array_index(terms, Term, i);
    return g_array_set_size(terms, kept);
}

GHashTable *term_set(const GArray *terms) {
    GHashTable *set = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < terms->len; i++)
        g_hash_table_add(set, GUINT_TO_POINTER(g_array_index(terms, Term, i).id));
    return set;
}

guint terms_among(const GArray *terms, GHashTable *set) {
    guint count = 0;
    for (guint i = 0; i < terms->len; i++)
        count += g_hash_table_contains(set, GUINT_TO_POINTER(g_array_index(terms, Term, i).id));
    return count;
}

guint count_words(const char *text) {
    guint halves = 0;
    bool is_inside = false;
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_alone =
            has_no_spaces(character) && g_unichar_get_script(character) != G_UNICODE_SCRIPT_HANGUL;
        bool is_letter = !is_alone && !g_unichar_isspace(character) && !g_unichar_iswide(character);
        is_letter |= !is_alone && has_no_spaces(character);
        halves += is_alone ? 1 : is_letter && !is_inside ? 2 : 0;
        is_inside = is_letter;
    }
    return (halves + 1) / 2;
}
