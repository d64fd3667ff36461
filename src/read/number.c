#include "read/number.h"

#include "base/pattern.h"
#include "rules/fraction.h"

#include <string.h>

#define NUMBER                                                                               \
    "(?:(?<![\\w)])-[$€£]?)?(?:\\d{1,3}(?:,\\d{3})+(?!\\d)(?:\\.\\d+)?|\\d+(?:\\.\\d+)?|" \
    "(?<![\\w.])\\.\\d+)(?:[eE][-+]?\\d{1,2}\\b|/\\d+(?!\\.?\\d))?"

#define SCALED(word) "(?<![\\d/,.])(\\d[\\d,.]{0,20}(?<=\\d)) " word "\\b"

PATTERN(number, NUMBER);

static char *without_notation(const char *text) {
    PATTERN(fraction, "\\\\[dt]?frac(?|\\{(-?\\d+)\\}\\{(\\d+)\\}|(\\d)(\\d))");
    PATTERN(thousands, "(?<=\\d)(?:\\{,\\}|,?\\\\[,!]|[\\x{2009}\\x{202f}])(?=\\d{3})");
    PATTERN(minus, "−|(?<![\\w)] )(?<![\\w)])–(?=\\d)|-\\\\(?=\\$)");
    PATTERN(
        power,
        "(?<=\\d) ?(?:[x×*]|\\\\times|\\\\cdot) ?10\\^(?|\\{([-+]?\\d\\d?)\\}|([-+]?\\d\\d?)\\b)");
    PATTERN(thousand, SCALED("thousand"));
    PATTERN(million, SCALED("million"));
    PATTERN(billion, SCALED("billion"));
    char *plain = g_strdup(text);
    pattern_replace(&fraction, &plain, "\\1/\\2");
    pattern_replace(&thousands, &plain, ",");
    pattern_replace(&minus, &plain, "-");
    pattern_replace(&power, &plain, "e\\1");
    pattern_replace(&thousand, &plain, "\\g<1>e3");
    pattern_replace(&million, &plain, "\\g<1>e6");
    pattern_replace(&billion, &plain, "\\g<1>e9");
    return plain;
}

// A fraction is spelt as a decimal where one ends.
static char *spell_fraction(Fraction fraction) {
    enum { MOST_PLACES = 12 };
    GString *text = g_string_new(NULL);
    Fraction scaled = {ABS(fraction.top), fraction.bottom};
    int places = 0;
    while (scaled.bottom != 1 && places < MOST_PLACES &&
           fraction_apply(scaled, '*', (Fraction){10, 1}, &scaled))
        places++;
    if (scaled.bottom != 1 || places == 0) {
        fraction_append(text, fraction);
    } else {
        g_string_printf(text, "%s%0*" G_GINT64_FORMAT, fraction.top < 0 ? "-" : "", places + 1,
                        scaled.top);
        g_string_insert_c(text, (gssize)text->len - places, '.');
    }
    return g_string_free(text, FALSE);
}

// Works on the digits, so that a long number loses none.
static char *spell(const char *written) {
    PATTERN(decoration, "[$€£,]");
    PATTERN(spare_zeros, "(?<![\\d.])0+(?=\\d)|\\.0*$|^-(?=[0.]*$)");
    PATTERN(trailing_zeros, "(\\.\\d*[1-9])0+$");
    PATTERN(bare_point, "^(-?)\\.");
    if (!written)
        return NULL;
    char *digits = g_strdup(written);
    pattern_replace(&decoration, &digits, "");
    if (strpbrk(digits, "eE")) {
        char expanded[256];
        double value = g_ascii_strtod(digits, NULL);
        g_free(digits);
        return g_strdup(g_ascii_formatd(expanded, sizeof expanded, "%.15g", value));
    }
    Fraction fraction;
    if (strchr(digits, '/') && fraction_parse(digits, &fraction)) {
        g_free(digits);
        return spell_fraction(fraction);
    }
    pattern_replace(&bare_point, &digits, "\\g<1>0.");
    pattern_replace(&trailing_zeros, &digits, "\\1");
    pattern_replace(&spare_zeros, &digits, "");
    return digits;
}

char *number_first(const char *text) {
    PATTERN(mixed, "^\\D{0,20}?(-?\\d{1,6} \\d{1,6}/\\d{1,6})\\b");
    PATTERN(unevaluated, "^\\D{0,20}?(?:\\d+ *(?:\\^|\\\\sqrt|√|\\\\pi|π)|\\\\sqrt|√)");
    g_autofree char *plain = without_notation(text);
    g_autofree char *both = pattern_first(&mixed, plain, 1);
    char *rest = NULL;
    Fraction whole = {both ? g_ascii_strtoll(both, &rest, 10) : 0, 1};
    Fraction part;
    if (both && fraction_parse(rest + 1, &part) &&
        fraction_apply(whole, *both == '-' ? '-' : '+', part, &part))
        return spell_fraction(part);
    g_autofree char *written =
        pattern_matches(&unevaluated, plain) ? NULL : pattern_first(&number, plain, 0);
    return spell(written);
}

char *number_last(const char *text) {
    g_autofree char *plain = without_notation(text);
    g_autofree char *written = pattern_last(&number, plain, 0);
    return spell(written);
}

char *number_whole(const char *text) {
    PATTERN(whole, "^[$€£]?(" NUMBER ")$");
    g_autofree char *written = pattern_first(&whole, text, 1);
    return spell(written);
}
