// Division is exact, so that `x / 2 = 3` is false of 7. For that, an expression is held as a
// fraction with a constant denominator, and a comparison multiplies both sides out.
#include "logic/arithmetic.h"

#include "base/pattern.h"

#include <string.h>

enum { LARGEST_DENOMINATOR = 1000000 };

typedef struct {
    Term numerator;     // NULL where reading failed
    gint64 denominator; // above 0
} Quotient;

static Quotient read_sum(PhraseReader *reader);

static Term times(Smt *smt, Term term, gint64 factor) {
    return factor == 1 ? term : smt_arithmetic(smt, smt_integer(smt, factor), '*', term);
}

// Gives 1.25 as 125 and 100.
static bool read_literal(PhraseReader *reader, gint64 *digits, gint64 *scale) {
    PATTERN(literal, "^\\s*\\d{1,12}(?:\\.\\d{1,4})?(?!\\d)");
    g_autofree char *text = pattern_first(&literal, reader->at, 0);
    *digits = 0;
    *scale = 1;
    for (const char *at = text, *point = NULL; at && *at; at++, reader->at++) {
        point = *at == '.' ? at : point;
        if (!g_ascii_isdigit(*at))
            continue;
        *digits = *digits * 10 + (*at - '0');
        *scale *= point ? 10 : 1;
    }
    return text != NULL;
}

static Quotient read_factor(PhraseReader *reader) {
    Smt *smt = reader->variables->smt;
    Name name;
    if (phrase_read_name(reader, true, &name))
        return (Quotient){variables_number(reader->variables, name), 1};
    if (phrase_read(reader, "-")) {
        Quotient value = read_factor(reader);
        value.numerator = value.numerator ? times(smt, value.numerator, -1) : NULL;
        return value;
    }
    if (phrase_read(reader, "(")) {
        Quotient value = read_sum(reader);
        return phrase_read(reader, ")") ? value : (Quotient){0};
    }
    gint64 digits = 0;
    gint64 scale = 1;
    return read_literal(reader, &digits, &scale) ? (Quotient){smt_integer(smt, digits), scale}
                                                 : (Quotient){0};
}

// Applies `/ LITERAL` or `% LITERAL`.
static Quotient divide(PhraseReader *reader, Quotient value, bool wants_remainder) {
    Smt *smt = reader->variables->smt;
    gint64 digits = 0;
    gint64 scale = 1;
    if (!read_literal(reader, &digits, &scale) || !digits || digits > LARGEST_DENOMINATOR ||
        (wants_remainder && scale * value.denominator != 1))
        return (Quotient){0};
    if (wants_remainder)
        return (Quotient){smt_arithmetic(smt, value.numerator, '%', smt_integer(smt, digits)), 1};
    return (Quotient){times(smt, value.numerator, scale), value.denominator * digits};
}

static bool is_usable(Quotient value) {
    return value.numerator && value.denominator <= LARGEST_DENOMINATOR;
}

static Quotient read_product(PhraseReader *reader) {
    Quotient value = read_factor(reader);
    while (is_usable(value)) {
        bool wants_remainder = phrase_read(reader, "%");
        if (wants_remainder || phrase_read(reader, "/")) {
            value = divide(reader, value, wants_remainder);
            continue;
        }
        if (!phrase_read(reader, "*"))
            return value;
        Quotient other = read_factor(reader);
        if (!is_usable(other))
            break;
        value = (Quotient){
            smt_arithmetic(reader->variables->smt, value.numerator, '*', other.numerator),
            value.denominator * other.denominator};
    }
    return (Quotient){0};
}

static Quotient read_sum(PhraseReader *reader) {
    Smt *smt = reader->variables->smt;
    Quotient value = read_product(reader);
    while (is_usable(value)) {
        bool subtracts = phrase_read(reader, "-");
        if (!subtracts && !phrase_read(reader, "+"))
            return value;
        Quotient other = read_product(reader);
        if (!other.numerator)
            break;
        value = (Quotient){smt_arithmetic(smt, times(smt, value.numerator, other.denominator),
                                          subtracts ? '-' : '+',
                                          times(smt, other.numerator, value.denominator)),
                           value.denominator * other.denominator};
    }
    return (Quotient){0};
}

Term arithmetic_read_integer(PhraseReader *reader) {
    Quotient value = read_sum(reader);
    return value.denominator == 1 ? value.numerator : NULL;
}

Term arithmetic_read_comparison(PhraseReader *reader) {
    static const struct {
        const char *signs;
        bool if_less, if_equal, if_greater;
    } comparisons[] = {{"<=", true, true, false}, {">=", false, true, true},
                       {"!=", true, false, true}, {"==|=", false, true, false},
                       {"<", true, false, false}, {">", false, false, true}};
    Smt *smt = reader->variables->smt;
    Quotient left = read_sum(reader);
    if (!left.numerator)
        return NULL;
    bool is_odd = phrase_read(reader, "is odd");
    if (is_odd || phrase_read(reader, "is even")) {
        Term whole = smt_integer(smt, 2 * left.denominator);
        return smt_equal(smt, smt_arithmetic(smt, left.numerator, '%', whole),
                         smt_integer(smt, is_odd ? left.denominator : 0));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(comparisons); i++) {
        if (!phrase_read(reader, comparisons[i].signs))
            continue;
        Quotient right = read_sum(reader);
        if (!right.numerator)
            return NULL;
        Term first = times(smt, left.numerator, right.denominator);
        Term second = times(smt, right.numerator, left.denominator);
        Term no = smt_truth(smt, false);
        Term unequal = smt_or(smt, comparisons[i].if_less ? smt_less(smt, first, second) : no,
                              comparisons[i].if_greater ? smt_less(smt, second, first) : no);
        return smt_or(smt, unequal, comparisons[i].if_equal ? smt_equal(smt, first, second) : no);
    }
    return NULL;
}
