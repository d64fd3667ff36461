#include "read/answers/quantity.h"

#include "base/limits.h"
#include "read/math/formula.h"
#include "read/reply/cleanup.h"

#include <string.h>

#define MONTHS \
    "january february march april may june july august september october november december"

// Of a long text only the end, or what follows the mark, is looked at. An operator at the cut
// keeps a piece of an expression from passing for the whole.
static char *within_reach(const Span *span) {
    enum { REACH = 8 * LIMIT_MATH_BYTES };
    size_t length = strlen(span->text);
    if (length <= REACH)
        return g_strdup(span->text);
    if (span->kind == SPAN_UNMARKED)
        return g_strconcat("^", g_utf8_find_next_char(span->text + length - REACH, NULL), NULL);
    int kept = (int)(g_utf8_find_prev_char(span->text, span->text + REACH) - span->text);
    return g_strdup_printf("%.*s^", kept, span->text);
}

// As in "(B) 42".
static const Token *after_option_letter(const Token *first) {
    const Token *letter = first + (first->symbol == '(' && first->kind != TOKEN_WORD);
    bool is_letter = letter->kind == TOKEN_LETTER ? letter->symbol >= 'A' && letter->symbol <= 'E'
                                                  : token_is_word(letter, "a b c d e");
    bool leads = is_letter && letter[1].symbol == ')' && letter[2].is_spaced &&
                 (letter[2].kind == TOKEN_NUMERAL || letter[2].kind == TOKEN_FUNCTION);
    for (Token *token = (Token *)first; leads && token < letter + 2; token++)
        *token = (Token){TOKEN_PAUSE, .text = ""};
    return leads ? letter + 2 : first;
}

static Quantity *quantity_new(const Span *span) {
    g_autofree char *text = within_reach(span);
    Quantity *quantity = g_new(Quantity, 1);
    quantity->tokens = tokens_read(text, span->kind == SPAN_BOXED  ? COMMA_SEPARATES
                                         : span->has_decimal_comma ? COMMA_DECIMAL
                                                                   : COMMA_UNCLEAR);
    Phrase *whole = &quantity->phrase;
    *whole = tokens_whole(&quantity->tokens);
    whole->first = after_option_letter(whole->first);
    while (whole->first < whole->end && whole->first->kind >= TOKEN_PAUSE &&
           whole->first->symbol != '#')
        whole->first++;
    while (whole->first < whole->end &&
           (whole->end[-1].kind == TOKEN_STOP || token_is(whole->end - 1, ",")))
        whole->end--;
    return quantity;
}

void quantity_free(Quantity *quantity) {
    tokens_clear(&quantity->tokens);
    g_free(quantity);
}

static guint count_kind(Phrase phrase, TokenKind kind) {
    guint count = 0;
    for (const Token *token = phrase.first; token < phrase.end; token++)
        count += token->kind == kind;
    return count;
}

// As in \boxed{\text{The total is } 5}, and not in \boxed{\text{June } 5}.
static bool is_sentence(Phrase phrase) {
    for (const Token *token = phrase.first + 1; token < phrase.end; token++)
        if (token->kind != TOKEN_WORD && token[-1].kind == TOKEN_WORD &&
            (token_is(token, ":") || mention_follows_verb(token)))
            return true;
    return false;
}

// The words or letters that are all of the first sentence, or follow its "is".
static Phrase answer_in_words(Phrase whole) {
    enum { MOST_WORDS = 3 };
    Phrase words = {whole.tokens, whole.first, whole.first};
    for (; words.end < whole.end && words.end->kind < TOKEN_PAUSE; words.end++) {
        if (token_is_word(
                words.end,
                "unknown unsure unclear uncertain know cannot can't n/a sorry idea sure mr mrs ms dr rs approx"))
            return (Phrase){whole.tokens};
        if (token_is_word(words.end, "is are"))
            words.first = words.end + 1;
    }
    // In "80 eggs are sold daily" the number is the answer, and in "7 is prime" the word.
    const Token *subject = whole.first;
    while (subject < words.first &&
           (subject->kind != TOKEN_NUMERAL ||
            (subject[-1].kind == TOKEN_WORD &&
             !token_is_word(subject - 1, "so thus about only exactly of"))))
        subject++;
    bool counts_things = subject + 2 < words.first && subject[1].kind == TOKEN_WORD;
    bool leads_on = words.end->symbol == ':';
    return !counts_things && count_kind(words, TOKEN_WORD) <= MOST_WORDS &&
                   !count_kind(words, TOKEN_NUMERAL) && !leads_on
               ? words
               : (Phrase){whole.tokens};
}

// 10-12 may be a range, 7! an exclamation, and N/A is no quotient.
static bool is_ambiguous(Phrase phrase, const Span *span) {
    enum { LARGEST_LIKELY_FACTORIAL = 12 };
    const Token *first = phrase.first;
    if (first->is_in_math)
        return false;
    gint64 value = g_ascii_strtoll(first->text, NULL, 10);
    if (span->kind == SPAN_LABELLED && first[-1].kind != TOKEN_WORD && phrase.end->symbol == '!')
        return phrase.end == first + 1
                   ? value > 2 && value <= LARGEST_LIKELY_FACTORIAL && !strchr(first->text, '.')
                   : token_is(first + 1, "*/") && phrase.end == first + 3;
    if (phrase.end < first + 3 || first[1].is_spaced ||
        (phrase.end > first + 3 && first[3].kind != TOKEN_WORD))
        return false;
    if (token_is(first + 1, "/"))
        return g_unichar_toupper(first->symbol) == 'N' && g_unichar_toupper(first[2].symbol) == 'A';
    return first->kind == TOKEN_NUMERAL && token_is(first + 1, "-") &&
           first[2].kind == TOKEN_NUMERAL && value < g_ascii_strtoll(first[2].text, NULL, 10);
}

// The words around it make it another value: "less than 5", "half of 8", "2 thirds".
static bool is_qualified(Phrase phrase) {
    const Token *before = phrase.first - 1;
    const Token *after = phrase.end;
    return (token_is_word(before, "than not twice") && !token_is_word(before - 1, "no")) ||
           (token_is_word(before, "of") && token_is_word(before - 1, "half third quarter root")) ||
           token_is_word(after, "thirds halves fourths fifths tenths factorial root") ||
           (token_is_word(after, "to") && token_is_word(after + 1, "the") &&
            after[2].kind == TOKEN_NUMERAL);
}

// What follows the last equals sign, if the phrase is working that leads up to it.
static Phrase result_of_working(Phrase phrase, bool may_be_equation) {
    Phrase result = phrase;
    bool is_list = false;
    int depth = 0;
    for (const Token *token = phrase.first; token < phrase.end; token++) {
        depth += token_nesting(token);
        is_list |= depth <= 0 && (token_is(token, ",;<>≤≥") || token_is_word(token, "and or"));
        result.first =
            depth <= 0 && token_is(token, "=≈") && (token->symbol == '=' || token == phrase.first)
                ? token + 1
                : result.first;
    }
    if (result.first == phrase.first || is_list)
        return phrase;
    bool is_equation =
        count_kind((Phrase){phrase.tokens, phrase.first, result.first}, TOKEN_LETTER) &&
        (may_be_equation || formula_kind(result) != FORMULA_NUMBER);
    return is_equation && !token_is(phrase.first, "=") ? phrase : result;
}

// Prose that does not parse is no answer, unless it is a time, a date, a ratio, a numeral in
// another base or a measure in several units.
static bool is_notation(Phrase phrase) {
    for (const Token *token = phrase.first; token < phrase.end; token++)
        if (token->is_in_math || token->kind == TOKEN_UNKNOWN || token_is(token, ":_") ||
            (token->kind == TOKEN_WORD && token + 2 < phrase.end &&
             phrase.end[-1].kind == TOKEN_WORD && token[1].kind == TOKEN_NUMERAL))
            return true;
    return false;
}

static Phrase narrow(const Quantity *quantity, const Span *span, bool number_only) {
    bool is_marked = span->kind != SPAN_UNMARKED;
    Phrase none = {&quantity->tokens};
    Phrase phrase = is_marked && !number_only ? answer_in_words(quantity->phrase) : none;
    if (phrase.first >= phrase.end)
        phrase = mention_of_answer(&quantity->tokens, is_marked);
    if (phrase.first >= phrase.end || is_ambiguous(phrase, span) || is_qualified(phrase))
        return none;
    if (is_marked && token_is_word(phrase.first - 1, MONTHS) && phrase.end->kind != TOKEN_WORD &&
        !phrase.first[-2].kind)
        return (Phrase){phrase.tokens, phrase.first - 1, phrase.end};
    bool is_stated =
        is_marked || phrase.first == quantity->phrase.first || mention_follows_verb(phrase.first);
    phrase = result_of_working(phrase, is_stated && !number_only);
    return phrase.end == phrase.first + 1 || is_notation(phrase) ||
                   formula_kind(phrase) != FORMULA_TEXT
               ? phrase
               : none;
}

Quantity *quantity_in_span(const Span *span, bool number_only) {
    Quantity *quantity = quantity_new(span);
    if (span->kind != SPAN_BOXED) {
        quantity->phrase = narrow(quantity, span, number_only);
    } else if (is_sentence(quantity->phrase) && formula_kind(quantity->phrase) == FORMULA_TEXT) {
        while (quantity->phrase.first->kind == TOKEN_WORD || token_is(quantity->phrase.first, ":"))
            quantity->phrase.first++;
    }
    return quantity;
}

Quantity *quantity_of_label(const char *text) {
    enum { FEWEST_WORDS = 2, SURELY_PROSE = 5 };
    g_autoptr(Quantity) whole = quantity_new(&(Span){(char *)text, SPAN_BOXED});
    if (!count_kind(whole->phrase, TOKEN_WORD) || formula_kind(whole->phrase) > FORMULA_TEXT)
        return g_steal_pointer(&whole);
    Span span = {(char *)text, SPAN_UNMARKED};
    g_autoptr(Quantity) prose = quantity_new(&span);
    guint words = count_kind(prose->phrase, TOKEN_WORD);
    if (words < (is_sentence(prose->phrase) ? FEWEST_WORDS : SURELY_PROSE))
        return g_steal_pointer(&whole);
    prose->phrase = narrow(prose, &span, false);
    return prose->phrase.first < prose->phrase.end ? g_steal_pointer(&prose)
                                                   : g_steal_pointer(&whole);
}

Quantity *quantity_of_answer(const char *answer, const char *reply) {
    g_autofree char *text = strip_markup(reply);
    g_auto(Span) span = span_find(text);
    g_autoptr(Quantity) said = quantity_in_span(&span, false);
    g_autofree char *spelling = formula_spell(said->phrase, false);
    return g_strcmp0(spelling, answer) == 0 ? g_steal_pointer(&said) : quantity_of_label(answer);
}
