#include "read/math/stated_sums.h"

#include "base/pattern.h"

#include <math.h>
#include <string.h>

#define NUMBER "\\d++(?:\\.\\d++)?+"

// Leaves numbers and the signs + - * / of prose, Markdown and LaTeX.
static char *in_plain_signs(const char *text) {
    PATTERN(decoration, "\\\\?\\$|[€£]|\\*\\*|\\\\text\\{[^}]*\\}|(?<=\\d),(?=\\d{3})");
    PATTERN(times, "\\\\times|\\\\cdot|×|(?<=\\d )x(?= \\d)");
    PATTERN(over, "\\\\div|÷");
    PATTERN(fraction, "(?<![-+*/] )\\\\frac\\{(" NUMBER ")\\}\\{(" NUMBER ")\\}(?= *=)");
    PATTERN(unit, "(?<=\\d) [a-z]{2,}(?:/[a-z]+)?(?= [-+*/=])");
    PATTERN(next_line, "(?<=\\d)\\n+[a-z] ="); // x = 100 / 2, and below it x = 50
    char *plain = g_strdup(text);
    pattern_replace(&decoration, &plain, "");
    pattern_replace(&times, &plain, "*");
    pattern_replace(&over, &plain, "/");
    pattern_replace(&unit, &plain, "");
    pattern_replace(&next_line, &plain, " =");
    pattern_replace(&fraction, &plain, "\\1 / \\2");
    return plain;
}

// `sum` is numbers with one sign between each two.
static double value_of(const char *sum) {
    char *at = NULL;
    double total = 0;
    double term = g_ascii_strtod(sum, &at);
    while (*(at += strspn(at, " "))) {
        char sign = *at;
        double number = g_ascii_strtod(at + 1, &at);
        if (sign == '*' || sign == '/') {
            term = sign == '*' ? term * number : term / number;
        } else {
            total += term;
            term = sign == '+' ? number : -number;
        }
    }
    return total + term;
}

StatedSums stated_sums_check(const char *text) {
    static const double rounding = 0.01;
    // The first branch uses up a run that follows a sign, a bracket or a letter, as it is only the
    // end of some longer sum.
    PATTERN(sum, "(?:[*/+^)}%] *|(?<=\\S) *- *|\\pL)" NUMBER "(?: *[-+*/] *" NUMBER ")*+"
                 "|(" NUMBER "(?: *[-+*/] *" NUMBER ")++) *= *(?=(-?" NUMBER ")(?! *[-+*/%]))"
                 "|" NUMBER "(?: *[-+*/] *" NUMBER ")*+");
    g_autofree char *plain = in_plain_signs(text);
    StatedSums sums = {0};
    pattern_foreach(&sum, plain, match) {
        g_autofree char *left = g_match_info_fetch(match, 1);
        g_autofree char *right = g_match_info_fetch(match, 2);
        if (!right || !*right)
            continue;
        bool is_right = fabs(value_of(left) - g_ascii_strtod(right, NULL)) <= rounding;
        sums.right += is_right;
        sums.wrong += !is_right;
    }
    return sums;
}
