// A number is its digits, from the first to the last, with what stands before and after them. Those
// affixes may hold one sign or a pair of brackets, and a unit that is known. Digits are grouped in
// threes, or in India's way, by one sign throughout.
#include "read/table/cell_number.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

#define CURRENCIES                                                                                \
    "USD EUR GBP CHF JPY CNY RMB INR CAD AUD NZD SEK NOK DKK PLN CZK HUF RON BRL MXN ZAR RUB TRY" \
    " KRW SGD HKD AED SAR ILS THB IDR kr kr. Kr zł Kč Ft lei Fr Fr. Rs Rs. Rp RM R руб руб. 円 元"
#define MEASURES                                                                              \
    "kg g mg t lb lbs oz km m cm mm mi ft in l L ml mL h hr hrs hours min mins s sec ms days" \
    " kWh kW W KB kB MB GB TB °C °F m² m³ km² km/h mph pcs"

char *cell_trimmed(const char *text) {
    while (g_unichar_isspace(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    const char *end = text + strlen(text);
    while (end > text && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    return g_strndup(text, (gsize)(end - text));
}

bool cell_is_absent(const char *text) {
    static const char *const marks[] = {"", "n/a", "#n/a", "null", "\\N", NULL};
    return text_index(text, marks) >= 0;
}

bool cell_is_placeholder(const char *text) {
    static const char *const marks[] = {"na", "n.a.", "n.a", "nan",  "none", "nil", "-",   "--",
                                        "–",  "—",    "?",   "k.A.", ".",    "..",  "#NV", NULL};
    return cell_is_absent(text) || text_index(text, marks) >= 0;
}

typedef struct {
    guint minuses, pluses, opening, closing;
    int scale; // a power of ten
} Affixes;

// Counts the signs and brackets, and returns what else there is, without spaces.
static GString *read_affix(const char *at, const char *end, Affixes *affixes) {
    GString *rest = g_string_new(NULL);
    for (; at < end; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        guint *count = character == '-' || character == U'−' || character == U'–'
                           ? &affixes->minuses
                       : character == '+' ? &affixes->pluses
                       : character == '(' ? &affixes->opening
                       : character == ')' ? &affixes->closing
                                          : NULL;
        if (count)
            ++*count;
        else if (!g_unichar_isspace(character))
            g_string_append_unichar(rest, character);
    }
    return rest;
}

static bool is_currency(const char *unit) {
    PATTERN(symbol, "\\A[A-Z]{0,3}\\p{Sc}\\z");
    return *unit && (text_has_word(CURRENCIES, unit) || pattern_matches(&symbol, unit));
}

static const char *usual_name(const char *unit) {
    return text_has_word("USD US$", unit) ? "$"
           : g_str_equal(unit, "EUR")     ? "€"
           : g_str_equal(unit, "GBP")     ? "£"
                                          : unit;
}

// As in "$1.2M".
static int scale_of(const char *word) {
    return text_has_word("k K", word)                 ? 3
           : text_has_word("m M mn MM million", word) ? 6
           : text_has_word("b B bn billion", word)    ? 9
                                                      : 0;
}

// A lone letter is a unit only beside a space, since "4t" or "R12" is likelier a name.
static bool read_unit(const char *before, const char *after, bool is_spaced, Affixes *affixes,
                      CellReading *reading) {
    if (!*before && !*after)
        return true;
    const char *unit = *before ? before : after;
    reading->is_money = is_currency(unit);
    reading->has_unit_first = *before;
    if (*before && *after) {
        affixes->scale = scale_of(after);
        if (!reading->is_money || (!affixes->scale && !is_currency(after)))
            return false;
        unit = affixes->scale ? before : after;
    } else if (g_str_equal(unit, "%")) {
        affixes->scale = -2;
    } else if (!reading->is_money && (*before || !text_has_word(MEASURES, unit))) {
        return false;
    }
    g_strlcpy(reading->unit, usual_name(unit), sizeof reading->unit);
    return is_spaced || unit[1] || !g_ascii_isalpha(*unit);
}

static bool is_grouping_sign(gunichar character, char decimal_mark) {
    return character == (decimal_mark == '.' ? ',' : '.') || character == '\'' ||
           character == U'’' || g_unichar_isspace(character);
}

// Appends the digits of the whole part, and returns its end; NULL if they are grouped wrongly.
static const char *read_whole_part(const char *at, const char *end, char mark, GString *digits) {
    gunichar sign = 0;
    size_t inner = 0; // the size of the groups between the first and the last
    bool starts_with_zero = *at == '0';
    for (guint group = 0;; group++) {
        size_t size = strspn(at, G_CSET_DIGITS);
        g_string_append_len(digits, at, (gssize)size);
        at += size;
        gunichar next = at < end ? g_utf8_get_char(at) : 0;
        if (!next || !is_grouping_sign(next, mark))
            return !group || size == 3 ? at : NULL;
        bool fits = group ? (size == 2 || size == 3) && (!inner || size == inner) && next == sign
                          : size >= 1 && size <= 3 && !starts_with_zero;
        if (!fits || (group && size == 2 && sign != ','))
            return NULL;
        inner = group ? size : 0;
        sign = next;
        at = g_utf8_next_char(at);
    }
}

// "1E5" is likelier a name than a number, so an exponent needs a sign or a fraction.
static void read_digits(const char *at, const char *end, char mark, const Affixes *affixes,
                        char *value) {
    enum { LARGEST_EXPONENT = 250 };
    g_autoptr(GString) digits = g_string_new(affixes->minuses || affixes->opening ? "-" : "");
    if (!(at = read_whole_part(at, end, mark, digits)))
        return;
    bool has_fraction = at < end && *at == mark;
    if (has_fraction) {
        size_t size = strspn(++at, G_CSET_DIGITS);
        g_string_append_len(g_string_append_c(digits, '.'), at, (gssize)size);
        at += size;
    }
    gint64 exponent = 0;
    if (at < end && (*at == 'e' || *at == 'E') && (has_fraction || !g_ascii_isdigit(at[1])))
        exponent = g_ascii_strtoll(at + 1, (char **)&at, 10);
    if (at != end || exponent > LARGEST_EXPONENT || exponent < -LARGEST_EXPONENT)
        return;
    if (exponent + affixes->scale)
        g_string_append_printf(digits, "e%d", (int)exponent + affixes->scale);
    if (digits->len < CELL_VALUE_BYTES)
        g_strlcpy(value, digits->str, CELL_VALUE_BYTES);
}

// Accounts write zero as a dash after the currency.
static bool read_dash_for_zero(const char *text, CellReading *reading) {
    Affixes affixes = {0};
    g_autoptr(GString) unit = read_affix(text, text + strlen(text), &affixes);
    if (affixes.minuses != 1 || !is_currency(unit->str) || g_ascii_isalpha(*unit->str))
        return false;
    *reading = (CellReading){{"0", "0"}, .is_money = true, .has_unit_first = *text != '-'};
    g_strlcpy(reading->unit, usual_name(unit->str), sizeof reading->unit);
    return true;
}

bool cell_read_number(const char *text, CellReading *reading) {
    enum { LONGEST = 80, MOST_DIGITS = 18, PHONE_DIGITS = 8 };
    *reading = (CellReading){0};
    const char *text_end = text + strlen(text);
    const char *start = strpbrk(text, G_CSET_DIGITS);
    if (text_end - text > LONGEST)
        return false;
    if (!start)
        return strchr(text, '-') && read_dash_for_zero(text, reading);
    const char *end = text_end;
    while (!g_ascii_isdigit(end[-1]))
        end--;
    if (start > text && strchr(".,", start[-1]) &&
        (start - 1 == text || !g_ascii_isalpha(start[-2])))
        start--;
    // In "12,-" and "12.–", the dash stands for no cents.
    size_t no_cents =
        text_prefix_length(end, (const char *const[]){",--", ".--", ",-", ".-", ",–", ".–", NULL});
    no_cents += g_str_equal(end, ".");
    Affixes affixes = {0};
    g_autoptr(GString) before = read_affix(text, start, &affixes);
    bool brackets_open_first = affixes.opening && !affixes.closing;
    guint leading_pluses = affixes.pluses;
    g_autoptr(GString) after = read_affix(end + no_cents, text_end, &affixes);
    bool is_spaced = g_unichar_isspace(g_utf8_get_char(end)) ||
                     (start > text && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(start))));
    if (affixes.minuses + affixes.pluses + affixes.opening > 1 || affixes.pluses > leading_pluses ||
        affixes.closing != affixes.opening || (affixes.opening && !brackets_open_first) ||
        (affixes.minuses && g_ascii_isalpha(*text) && !is_spaced && start[-1] == '-' &&
         g_ascii_isalpha(start[-2])) ||
        !read_unit(before->str, after->str, is_spaced, &affixes, reading))
        return false;
    read_digits(start, end, '.', &affixes, reading->value[DECIMAL_POINT]);
    read_digits(start, end, ',', &affixes, reading->value[DECIMAL_COMMA]);
    size_t run = strspn(start, G_CSET_DIGITS);
    reading->is_code = start + run == end && !*reading->unit &&
                       ((*start == '0' && run > 1) || run > MOST_DIGITS ||
                        (affixes.pluses && run >= PHONE_DIGITS));
    return *reading->value[DECIMAL_POINT] || *reading->value[DECIMAL_COMMA];
}

bool cell_read_stored_number(const char *text, CellType type, CellReading *reading) {
    if (type != CELL_NUMBER)
        return cell_read_number(text, reading);
    *reading = (CellReading){0};
    for (int way = 0; way < WAYS; way++)
        g_strlcpy(reading->value[way], text, CELL_VALUE_BYTES);
    return true;
}

const char *cell_value(const CellReading *reading, int way) {
    return reading->value[*reading->value[way] ? way : !way];
}
