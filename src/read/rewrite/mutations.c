#include "read/rewrite/mutations.h"

#include "base/text.h"
#include "read/rewrite/code_tokens.h"

#include <string.h>

// How often such a slip is made, from the commonest.
typedef enum { SLIP_COMMON, SLIP_LIKELY, SLIP_RARE, SLIP_REMOTE, SLIP_COUNT } Slip;

typedef struct {
    const char *line;
    const GArray *tokens;
    bool has_word_operators; // `not`, and no `!`
    GPtrArray *found[SLIP_COUNT];
} Mutator;

// A token, and then those that it is mistaken for, the likeliest first.
static const char *const confusions[] = {"< <= > >= == !=",
                                         "<= < >= > ==",
                                         "> >= < <= == !=",
                                         ">= > <= < ==",
                                         "== != <= >= < >",
                                         "!= == < >",
                                         "=== !==",
                                         "!== ===",
                                         "+ - *",
                                         "- + *",
                                         "* / + ** //",
                                         "/ * // %",
                                         "// / % *",
                                         "% / //",
                                         "** *",
                                         "+= -= = *=",
                                         "-= += =",
                                         "*= += /=",
                                         "/= *= //=",
                                         "//= /= %=",
                                         "|= &= ^=",
                                         "&= |=",
                                         "^= |=",
                                         "&& ||",
                                         "|| &&",
                                         "& | ^",
                                         "| & ^",
                                         "^ | &",
                                         "<< >>",
                                         ">> <<",
                                         "<<= >>=",
                                         ">>= <<=",
                                         "++ --",
                                         "-- ++",
                                         ".. ..=",
                                         "..= ..",
                                         "and or",
                                         "or and",
                                         "True False",
                                         "False True",
                                         "true false",
                                         "false true",
                                         "break continue",
                                         "continue break",
                                         "min max",
                                         "max min",
                                         "any all",
                                         "all any",
                                         "floor ceil round",
                                         "ceil floor round",
                                         "upper lower",
                                         "lower upper",
                                         "startswith endswith",
                                         "endswith startswith",
                                         "lstrip rstrip strip",
                                         "rstrip lstrip strip",
                                         "strip lstrip rstrip",
                                         "find rfind",
                                         "rfind find",
                                         "split rsplit",
                                         "rsplit split",
                                         "append extend",
                                         "extend append",
                                         "get pop",
                                         "pop get",
                                         "keys values",
                                         "values keys",
                                         "left right",
                                         "right left",
                                         "first last",
                                         "last first",
                                         "if while",
                                         "while if",
                                         "elif if"};

static const CodeToken *at(const Mutator *mutator, guint index) {
    return code_token_at(mutator->tokens, index);
}

static bool is_one_of(const CodeToken *token, const char *words) {
    return *token->text && token->kind != CODE_STRING && text_has_word(words, token->text);
}

static bool ends_operand(const CodeToken *token) {
    return (token->kind != CODE_SIGN && token->kind != CODE_KEYWORD) || is_one_of(token, ") ]");
}

static void replace(Mutator *mutator, Slip slip, gsize from, gsize to, const char *text) {
    g_ptr_array_add(mutator->found[slip], g_strdup_printf("%.*s%s%s", (int)from, mutator->line,
                                                          text, mutator->line + to));
}

static void confuse(Mutator *mutator, guint index) {
    const CodeToken *token = at(mutator, index);
    if (is_one_of(token, "* & ** + -") && !ends_operand(at(mutator, index - 1)))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(confusions); i++) {
        if (strncmp(confusions[i], token->text, token->to - token->from) != 0 ||
            confusions[i][token->to - token->from] != ' ')
            continue;
        g_auto(GStrv) words = g_strsplit(confusions[i], " ", -1);
        for (guint j = 1; words[j]; j++)
            if (mutator->has_word_operators || !text_has_word("// //= **", words[j]))
                replace(mutator, is_one_of(token, "if while") ? SLIP_RARE : MIN(j - 1, SLIP_RARE),
                        token->from, token->to, words[j]);
    }
}

static void change_number(Mutator *mutator, guint index) {
    const CodeToken *token = at(mutator, index);
    double number = 0;
    if (is_one_of(at(mutator, index - 1), "+ -") && ends_operand(at(mutator, index - 2)))
        replace(mutator, SLIP_COMMON, at(mutator, index - 2)->to, token->to, "");
    if (!text_to_number(token->text, &number) || strpbrk(token->text, "xXeE"))
        return;
    const double others[] = {number - 1, number + 1, 0, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++) {
        g_autofree char *digits = text_from_number(others[i]);
        bool lacks_point = strchr(token->text, '.') && !strchr(digits, '.');
        g_autofree char *text = g_strconcat(digits, lacks_point ? ".0" : "", NULL);
        Slip slip = i > 1 ? SLIP_RARE : others[i] < 0 ? SLIP_LIKELY : SLIP_COMMON;
        replace(mutator, slip, token->from, token->to, text);
    }
}

static void change_negation(Mutator *mutator, guint index) {
    const CodeToken *token = at(mutator, index);
    const CodeToken *next = at(mutator, index + 1);
    bool is_unary = is_one_of(token, "! - ~") && !ends_operand(at(mutator, index - 1));
    if ((is_one_of(token, "not") || is_unary) && *next->text)
        replace(mutator, SLIP_COMMON, token->from, next->from, "");
    if (!mutator->has_word_operators) {
        if (is_one_of(token, "if while && ||") && *next->text) {
            gsize from =
                is_one_of(next, "(") && token->kind == CODE_KEYWORD ? next->to : next->from;
            replace(mutator, SLIP_RARE, from, from, "!");
        }
    } else if (is_one_of(token, "if elif while and or is") && !is_one_of(next, "not")) {
        bool has_own_negation =
            !is_one_of(token, "is") &&
            (is_one_of(at(mutator, index + 2), "in is") || is_one_of(at(mutator, index + 3), "in"));
        if (!has_own_negation)
            replace(mutator, SLIP_LIKELY, token->to, token->to, " not");
    } else if (is_one_of(token, "in") && !is_one_of(at(mutator, index - 1), "not") &&
               !code_tokens_have(mutator->tokens, "for")) {
        replace(mutator, SLIP_LIKELY, token->from, token->from, "not ");
    }
}

// Past the last token of the operand that starts there, or with `is_argument` of the argument.
static guint end_of_term(const Mutator *mutator, guint index, bool is_argument) {
    for (int depth = 0; index < mutator->tokens->len; index++) {
        const CodeToken *token = at(mutator, index);
        bool joins = token->kind == CODE_KEYWORD ||
                     (token->kind == CODE_SIGN && !is_one_of(token, "( [ . ->"));
        if (!depth && (is_argument ? is_one_of(token, ", ; ) ] }") : joins))
            break;
        depth += code_token_nesting(token);
    }
    return index;
}

// As with the `.`, the `size` and the `(` of `self.size()`.
static bool continues_term(const Mutator *mutator, guint index) {
    const CodeToken *token = at(mutator, index);
    return is_one_of(token, ". ->") || is_one_of(at(mutator, index - 1), ". ->") ||
           (index && is_one_of(token, "( [") && ends_operand(at(mutator, index - 1)));
}

// Swaps the term that starts there with the next, and puts one more or less in its place.
static void change_term(Mutator *mutator, guint index, bool is_argument) {
    guint end = end_of_term(mutator, index, is_argument);
    if (end == index)
        return;
    const CodeToken *before = at(mutator, index - 1);
    gsize from = at(mutator, index)->from;
    gsize to = at(mutator, end - 1)->to;
    guint next_end = end_of_term(mutator, end + 1, is_argument);
    if (next_end > end + 1 &&
        is_one_of(at(mutator, end), is_argument ? "," : "- / // % ** << >> in")) {
        gsize next_from = at(mutator, end + 1)->from;
        gsize next_to = at(mutator, next_end - 1)->to;
        g_autofree char *swapped = g_strdup_printf(
            "%.*s%.*s%.*s", (int)(next_to - next_from), mutator->line + next_from,
            (int)(next_from - to), mutator->line + to, (int)(to - from), mutator->line + from);
        replace(mutator, SLIP_LIKELY, from, next_to, swapped);
    }
    if (!is_argument && next_end > end + 1 && is_one_of(at(mutator, end), "+ - * /"))
        replace(mutator, SLIP_RARE, to, at(mutator, next_end - 1)->to, "");
    if (is_argument || at(mutator, index)->kind != CODE_NAME ||
        !is_one_of(before, "[ ( , : = < <= > >= == return") || is_one_of(at(mutator, end), "= + -"))
        return;
    bool is_bound = is_one_of(before, "[ : < <= > >=") || is_one_of(at(mutator, index), "len");
    replace(mutator, is_bound ? SLIP_LIKELY : SLIP_REMOTE, to, to, " - 1");
    replace(mutator, is_bound ? SLIP_LIKELY : SLIP_REMOTE, to, to, " + 1");
}

enum { ROLE_CALLED = 1, ROLE_MEMBER = 2 };

// A name is mistaken only for one that is used as it is.
static int role_of(const GArray *tokens, guint index) {
    return ROLE_MEMBER * is_one_of(code_token_at(tokens, index - 1), ". ->") +
           ROLE_CALLED * is_one_of(code_token_at(tokens, index + 1), "(");
}

static void change_name(Mutator *mutator, guint index, const GArray *around) {
    const double alike = 0.4;
    const CodeToken *token = at(mutator, index);
    for (guint i = 0; i < around->len && !is_one_of(token, "self this"); i++) {
        const CodeToken *other = code_token_at(around, i);
        if (other->kind != CODE_NAME || is_one_of(other, "self this") ||
            role_of(around, i) != role_of(mutator->tokens, index))
            continue;
        bool is_alike = text_likeness(token->text, other->text) >= alike ||
                        (strlen(token->text) == 1 && strlen(other->text) == 1);
        Slip slip = is_alike                                         ? SLIP_LIKELY
                    : code_tokens_have(mutator->tokens, other->text) ? SLIP_RARE
                                                                     : SLIP_REMOTE;
        replace(mutator, slip, token->from, token->to, other->text);
    }
}

// Members, functions and constants are defined elsewhere, and so may be what was meant.
static void change_to_lookalike(Mutator *mutator, guint index, const GArray *file) {
    enum { CLOSE_LOOKALIKES = 2, MOST_LOOKALIKES = 6 };
    const CodeToken *token = at(mutator, index);
    int role = role_of(mutator->tokens, index);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(taken, token->text);
    while ((role || g_ascii_isupper(*token->text)) && g_hash_table_size(taken) <= MOST_LOOKALIKES) {
        char *best = NULL;
        double highest = 0.5;
        for (guint i = 0; i < file->len; i++) {
            const CodeToken *other = code_token_at(file, i);
            bool is_used_alike =
                role_of(file, i) == role || (role & role_of(file, i) & ROLE_CALLED);
            if (other->kind != CODE_NAME || !is_used_alike ||
                g_hash_table_contains(taken, other->text))
                continue;
            double likeness = text_likeness(token->text, other->text);
            best = likeness > highest ? other->text : best;
            highest = MAX(highest, likeness);
        }
        if (!best)
            return;
        g_hash_table_add(taken, best);
        replace(mutator, g_hash_table_size(taken) <= CLOSE_LOOKALIKES + 1 ? SLIP_RARE : SLIP_REMOTE,
                token->from, token->to, best);
    }
}

// Past the subscript or the member that follows the name there; or 0 if none does.
static guint end_of_access(const GArray *tokens, guint index) {
    if (code_token_at(tokens, index)->kind != CODE_NAME || role_of(tokens, index))
        return 0;
    if (is_one_of(code_token_at(tokens, index + 1), ". ->"))
        return role_of(tokens, index + 2) == ROLE_MEMBER ? index + 3 : 0;
    bool is_subscript = is_one_of(code_token_at(tokens, index + 1), "[") &&
                        is_one_of(code_token_at(tokens, index + 3), "]");
    return is_subscript ? index + 4 : 0;
}

static char *joined_tokens(const GArray *tokens, guint from, guint to) {
    GString *text = g_string_new(NULL);
    while (from < to)
        g_string_append(text, code_token_at(tokens, from++)->text);
    return g_string_free(text, FALSE);
}

// A variable is mistaken for a value such as `row[0]` or `self.size`, and the reverse.
static void change_access(Mutator *mutator, guint index, const GArray *around) {
    const CodeToken *token = at(mutator, index);
    guint end = end_of_access(mutator->tokens, index);
    for (guint i = 0; i < around->len && !role_of(mutator->tokens, index); i++) {
        const CodeToken *other = code_token_at(around, i);
        bool is_assigned = other->kind == CODE_NAME && !role_of(around, i) &&
                           is_one_of(code_token_at(around, i + 1), "= in");
        g_autofree char *access = joined_tokens(around, i, end_of_access(around, i));
        if (end && is_assigned)
            replace(mutator, SLIP_RARE, token->from, at(mutator, end - 1)->to, other->text);
        if (!end && *access && !is_one_of(at(mutator, index + 1), "="))
            replace(mutator, SLIP_REMOTE, token->from, token->to, access);
    }
}

static void change_string(Mutator *mutator, guint index, const GArray *around) {
    enum { LONGEST = 30 };
    const CodeToken *token = at(mutator, index);
    for (guint i = 0; i < around->len && strlen(token->text) <= LONGEST; i++) {
        const CodeToken *other = code_token_at(around, i);
        if (other->kind == CODE_STRING && strlen(other->text) <= LONGEST)
            replace(mutator,
                    text_likeness(token->text, other->text) >= 0.4 ? SLIP_LIKELY : SLIP_REMOTE,
                    token->from, token->to, other->text);
    }
}

GPtrArray *mutations_of(const char *file_name, const char *line, const char *surroundings,
                        const char *text) {
    enum { MOST_TOKENS = 80 };
    g_autoptr(GArray) tokens = code_tokens(file_name, line);
    g_autoptr(GArray) around = code_tokens(file_name, surroundings);
    g_autoptr(GArray) file = code_tokens(file_name, text);
    Mutator mutator = {line, tokens, code_has_hash_comments(file_name)};
    for (Slip slip = 0; slip < SLIP_COUNT; slip++)
        mutator.found[slip] = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < MIN(tokens->len, MOST_TOKENS); i++) {
        confuse(&mutator, i);
        change_negation(&mutator, i);
        if (at(&mutator, i)->kind == CODE_NUMBER)
            change_number(&mutator, i);
        if (is_one_of(at(&mutator, i - 1), "( ,"))
            change_term(&mutator, i, true);
        if (!continues_term(&mutator, i))
            change_term(&mutator, i, false);
        if (at(&mutator, i)->kind == CODE_STRING)
            change_string(&mutator, i, around);
        if (at(&mutator, i)->kind == CODE_NAME) {
            change_name(&mutator, i, around);
            change_to_lookalike(&mutator, i, file);
            change_access(&mutator, i, around);
        }
    }
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(seen, g_strdup(line));
    for (Slip slip = 0; slip < SLIP_COUNT; slip++) {
        g_autoptr(GPtrArray) found = mutator.found[slip];
        for (guint i = 0; i < found->len; i++)
            if (g_hash_table_add(seen, g_strdup(found->pdata[i])))
                g_ptr_array_add(lines, g_strdup(found->pdata[i]));
    }
    return lines;
}
