#include "read/math/numeral.h"

#include "base/limits.h"

#include <string.h>

#define DIGITS "0123456789"

enum { MOST_GROUPS = 64, GROUPING = '\'', BRACED_COMMA = 'b' };

typedef struct {
    char separator; // before it: a point, a comma, GROUPING or BRACED_COMMA
    const char *digits;
    size_t length;
} Group;

static bool read_group(const Group *before, Group *group) {
    static const char *const grouping[] = {",\\! ", ",\\!", "\\,", "\\!", "\\ ", "'", "_", " "};
    static const char *const braced[] = {"{,}", " {, }", "{, }"};
    const char *at = before->digits + before->length;
    *group = (Group){*at == '.' || *at == ',' ? *at : '\0', at + (*at != '\0')};
    for (size_t i = 0; i < G_N_ELEMENTS(braced); i++)
        if (g_str_has_prefix(at, braced[i]))
            *group = (Group){BRACED_COMMA, at + strlen(braced[i])};
    for (size_t i = 0; i < G_N_ELEMENTS(grouping) && before->length <= 3; i++) {
        const char *digits = g_str_has_prefix(at, grouping[i]) ? at + strlen(grouping[i]) : "";
        if (strspn(digits, DIGITS) == 3 && before->separator != '.' && digits[3] != '/')
            *group = (Group){GROUPING, digits};
    }
    group->length = strspn(group->digits, DIGITS);
    return group->separator && group->length;
}

// Thousands, or lakhs and crores.
static bool is_grouped(const Group *groups, guint count, CommaUse commas) {
    bool may_be_lakhs = groups[0].length <= 2 && groups[count - 1].separator == ',' &&
                        (commas < COMMA_SEPARATES || *groups[count - 1].digits == '0');
    size_t inner = count > 2 && groups[1].length == 2 && may_be_lakhs ? 2 : 3;
    for (guint i = 1; i < count; i++)
        if (groups[i].length != (i + 1 < count ? inner : 3) ||
            groups[i].separator != groups[1].separator)
            return false;
    return count == 1 || (groups[0].length && groups[0].length <= 3 && *groups[0].digits != '0');
}

// How many of the groups stand before the decimal mark; 0 when they make no one number.
static guint count_whole(const Group *groups, guint count, CommaUse commas) {
    char last = groups[count - 1].separator;
    bool may_be_thousands = is_grouped(groups, count, commas);
    if (count == 2 && may_be_thousands && commas == COMMA_DECIMAL && strchr(".,", last))
        return 0;
    if (may_be_thousands && (count != 2 || last != '.'))
        return count;
    if (count > 2)
        return last != GROUPING && last != groups[1].separator &&
                       is_grouped(groups, count - 1, commas)
                   ? count - 1
                   : 0;
    bool is_below_one = groups[0].length == 1 && *groups[0].digits == '0' &&
                        (commas == COMMA_UNCLEAR || groups[1].length > 1);
    return last != GROUPING && (last != ',' || commas == COMMA_DECIMAL || is_below_one);
}

static const char *scan_repetend(const char *at, GString *plain) {
    static const char *const marks[] = {"\\overline", "\\bar", "\\dot"};
    bool has_point = strchr(plain->str, '.');
    const char *mark = at + (!has_point && *at == '.');
    for (size_t i = 0; i < G_N_ELEMENTS(marks) && (has_point || mark > at); i++) {
        const char *rest = g_str_has_prefix(mark, marks[i]) ? mark + strlen(marks[i]) : "";
        const char *digits = rest + strspn(rest, "{ ");
        size_t length = strspn(digits, DIGITS);
        if (!length)
            continue;
        g_string_append_printf(plain, "%s(%.*s)", has_point ? "" : ".", (int)length, digits);
        return digits + length + (*rest == '{' && digits[length] == '}');
    }
    return at;
}

static const char *scan_exponent(const char *at, GString *plain) {
    if (g_ascii_tolower(*at) != 'e')
        return scan_repetend(at, plain);
    size_t sign = at[1] == '-' || at[1] == '+';
    size_t length = strspn(at + 1 + sign, DIGITS);
    if (length)
        g_string_append_len(g_string_append_c(plain, 'e'), at + 1, (gssize)(sign + length));
    return length ? at + 1 + sign + length : at;
}

size_t numeral_scan(const char *text, CommaUse commas, GString *plain) {
    Group groups[MOST_GROUPS] = {{0, text, strspn(text, DIGITS)}};
    guint count = 1;
    guint before_comma = 0;
    for (; count < MOST_GROUPS && read_group(&groups[count - 1], &groups[count]); count++) {
        const Group *next = &groups[count];
        if (next->separator != ',')
            continue;
        if (commas == COMMA_BRACKETED && (next->length != 3 || *next->digits != '0'))
            break;
        before_comma = before_comma ? before_comma : count;
    }
    guint whole = count_whole(groups, count, commas);
    if (!whole && before_comma && (count > 2 || commas >= COMMA_SEPARATES))
        whole = count_whole(groups, count = before_comma, commas);
    g_string_truncate(plain, 0);
    for (guint i = 0; whole && i < count; i++)
        g_string_append_len(g_string_append(plain, i == whole ? "." : ""), groups[i].digits,
                            (gssize)groups[i].length);
    const char *end = groups[count - 1].digits + groups[count - 1].length;
    return (size_t)((whole ? scan_exponent(end, plain) : end) - text);
}

static void scale_by_ten(mpq_t value, long exponent) {
    mpz_t power;
    mpz_init(power);
    mpz_ui_pow_ui(power, 10, (unsigned long)ABS(exponent));
    mpz_ptr side = exponent < 0 ? mpq_denref(value) : mpq_numref(value);
    mpz_mul(side, side, power);
    mpz_clear(power);
    mpq_canonicalize(value);
}

bool numeral_value(const char *plain, mpq_t value) {
    size_t whole = strspn(plain, DIGITS);
    if (whole && !plain[whole])
        return mpq_set_str(value, plain, 10) == 0;
    const char *decimals = plain + whole + (plain[whole] == '.');
    size_t places = strspn(decimals, DIGITS);
    const char *rest = decimals + places;
    gint64 exponent = *rest == 'e' ? g_ascii_strtoll(rest + 1, NULL, 10) : 0;
    if (exponent > LIMIT_MATH_DIGITS || exponent < -LIMIT_MATH_DIGITS)
        return false;
    g_autofree char *digits =
        g_strdup_printf("0%.*s%.*s", (int)whole, plain, (int)places, decimals);
    mpq_set_str(value, digits, 10);
    if (*rest == '(') {
        size_t period = strspn(rest + 1, DIGITS);
        g_autofree char *nines = g_strnfill(period, '9');
        g_autofree char *fraction = g_strdup_printf("%.*s/%s", (int)period, rest + 1, nines);
        mpq_t repeating;
        mpq_init(repeating);
        mpq_set_str(repeating, fraction, 10);
        mpq_canonicalize(repeating);
        mpq_add(value, value, repeating);
        mpq_clear(repeating);
    }
    scale_by_ten(value, (long)exponent - (long)places);
    return true;
}

static char *spell_fraction(const mpq_t value) {
    size_t size = mpz_sizeinbase(mpq_numref(value), 10) + mpz_sizeinbase(mpq_denref(value), 10);
    return mpq_get_str(g_malloc(size + 3), 10, value);
}

char *numeral_spell(const mpq_t value, bool was_decimal) {
    enum { MOST_PLACES = 12 };
    mpq_t scaled;
    mpq_init(scaled);
    mpq_abs(scaled, value);
    gssize places = 0;
    while (places < (was_decimal ? LIMIT_MATH_BYTES : MOST_PLACES) &&
           mpz_gcd_ui(NULL, mpq_denref(scaled), 10) > 1) {
        scale_by_ten(scaled, 1);
        places++;
    }
    g_autofree char *digits = spell_fraction(scaled);
    mpq_clear(scaled);
    if (!places || strchr(digits, '/'))
        return spell_fraction(value);
    GString *text = g_string_new(digits);
    while ((gssize)text->len <= places)
        g_string_prepend_c(text, '0');
    g_string_insert_c(text, (gssize)text->len - places, '.');
    return g_string_free(g_string_prepend(text, mpq_sgn(value) < 0 ? "-" : ""), FALSE);
}
