#include "read/rewrite/line_change.h"

#include "base/diff.h"
#include "base/pattern.h"
#include "base/text.h"
#include "read/rewrite/code_tokens.h"

#include <string.h>

static size_t margin_of(const char *line) {
    return strspn(line, " \t");
}

// The first code block, or else the first paragraph, without the label that the prompt shows.
static GStrv code_lines(const char *reply) {
    PATTERN(block, "(?ms)```[\\w+]*+ *+\\n(.*?)^[ \\t]*+```");
    PATTERN(paragraph,
            "(?s)\\A(?:.*?\\bRight lines?:\\**+ ?)?(?:[ \\t]*+\\n)*+(.*?)(?:\\n\\s*\\n|\\z)");
    PATTERN(quoted, "\\A\\s*+`([^`]++)`\\s*+\\z");
    g_autofree char *code = pattern_first(&block, reply, 1);
    code = code ? code : pattern_first(&paragraph, reply, 1);
    pattern_replace(&quoted, &code, "\\1");
    return g_strsplit(g_strchomp(code), "\n", -1);
}

static bool is_same_code(const char *first, const char *second) {
    g_autofree char *one = text_trimmed(first);
    g_autofree char *other = text_trimmed(second);
    return g_str_equal(one, other);
}

// How many of the reply's first lines repeat those above the place.
static guint repeated_above(char *const *lines, guint at, GStrv new) {
    for (guint count = MIN(at, g_strv_length(new) - 1); count > 0; count--) {
        guint same = 0;
        while (same < count && is_same_code(new[same], lines[at - count + same]))
            same++;
        if (same == count)
            return count;
    }
    return 0;
}

// How many of the lines below the place the reply's last lines stand for.
static guint rewritten_below(char *const *below, char *const *new, guint new_count) {
    const double alike = 0.7;
    for (guint count = new_count - 1; count > 0; count--) {
        guint same = 0;
        while (same < count && below[same] &&
               (is_same_code(new[new_count - count + same], below[same]) ||
                text_likeness(new[new_count - count + same], below[same]) >= alike))
            same++;
        if (same == count)
            return count;
    }
    return 0;
}

LineChange line_change_read(char *const *lines, guint at, const char *reply) {
    g_auto(GStrv) all = code_lines(reply);
    if (!*all)
        return (LineChange){0};
    char **new = all + repeated_above(lines, at, all);
    guint count = g_strv_length(new);
    // The first line often comes with no margin, and the others with the one that they are to have.
    size_t margin = margin_of(lines[at]);
    size_t given = margin_of(new[0]);
    bool are_in_place = margin > 0;
    for (guint i = 1; i < count; i++)
        are_in_place &= text_is_blank(new[i]) || margin_of(new[i]) >= margin;
    bool opens_block = g_str_has_suffix(new[0], ":") || g_str_has_suffix(new[0], "{");
    are_in_place &= !(opens_block && count > 1 && margin_of(new[1]) == margin);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < count; i++) {
        bool stays = text_is_blank(new[i]) || (i > 0 && (are_in_place || given == margin));
        g_string_append_printf(text, "%.*s%s\n", stays ? 0 : (int)margin, lines[at],
                               g_strchomp(new[i] + (stays ? 0 : MIN(given, margin_of(new[i])))));
    }
    return (LineChange){at, at + 1 + rewritten_below(lines + at + 1, new, count),
                        g_string_free(text, FALSE)};
}

char *line_with_first_difference(const char *file_name, const char *old, const char *new) {
    g_autoptr(GArray) olds = code_tokens(file_name, old);
    g_autoptr(GArray) news = code_tokens(file_name, new);
    guint at = 0;
    while (at < olds->len &&
           g_str_equal(code_token_at(olds, at)->text, code_token_at(news, at)->text))
        at++;
    const CodeToken *gone = code_token_at(olds, at);
    const CodeToken *come = code_token_at(news, at);
    if (!*gone->text || !*come->text || gone->kind != come->kind || code_token_nesting(gone) ||
        code_token_nesting(come) || is_same_code(old + gone->to, new + come->to))
        return NULL;
    return g_strdup_printf("%.*s%s%s", (int)gone->from, old, come->text, old + gone->to);
}

// The tokens of the lines that only one of two texts has.
typedef struct {
    GArray *old, *new;
} ChangedTokens;

static void changed_tokens_clear(ChangedTokens *changed) {
    g_array_unref(changed->old);
    g_array_unref(changed->new);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ChangedTokens, changed_tokens_clear)

static ChangedTokens changed_tokens(const char *file_name, const char *before, const char *after) {
    g_auto(GStrv) old = text_lines(before);
    g_auto(GStrv) new = text_lines(after);
    g_autofree char *signs = diff_signs(old, new);
    g_autoptr(GString) gone = g_string_new(NULL);
    g_autoptr(GString) come = g_string_new(NULL);
    for (guint i = 0, olds = 0, news = 0; signs[i]; i++) {
        g_string_append(gone, signs[i] == '-' ? old[olds] : "");
        g_string_append(come, signs[i] == '+' ? new[news] : "");
        olds += signs[i] != '+';
        news += signs[i] != '-';
    }
    return (ChangedTokens){code_tokens(file_name, gone->str), code_tokens(file_name, come->str)};
}

static char *signs_of(const ChangedTokens *changed) {
    g_autofree char **old = g_new0(char *, changed->old->len + 1);
    g_autofree char **new = g_new0(char *, changed->new->len + 1);
    for (guint i = 0; i < changed->old->len; i++)
        old[i] = code_token_at(changed->old, i)->text;
    for (guint i = 0; i < changed->new->len; i++)
        new[i] = code_token_at(changed->new, i)->text;
    return diff_signs(old, new);
}

guint change_token_count(const char *file_name, const char *before, const char *after) {
    g_auto(ChangedTokens) changed = changed_tokens(file_name, before, after);
    g_autofree char *signs = signs_of(&changed);
    guint count = 0;
    for (const char *sign = signs; *sign; sign++)
        count += *sign != ' ';
    return count;
}

static guint count_kind(const GArray *tokens, CodeTokenKind kind) {
    guint count = 0;
    for (guint i = 0; i < tokens->len; i++)
        count += code_token_at(tokens, i)->kind == kind;
    return count;
}

static guint count_words(const GArray *tokens, const char *words) {
    guint count = 0;
    for (guint i = 0; i < tokens->len; i++)
        count += text_has_word(words, code_token_at(tokens, i)->text);
    return count;
}

static int nesting_of(const GArray *tokens) {
    int nesting = 0;
    for (guint i = 0; i < tokens->len; i++)
        nesting += code_token_nesting(code_token_at(tokens, i));
    return nesting;
}

static bool switches_off(const GArray *tokens) {
    for (guint i = 0; i < tokens->len; i++) {
        guint next = i + 1 + g_str_equal(code_token_at(tokens, i + 1)->text, "(");
        if (text_has_word("if elif and or && ||", code_token_at(tokens, i)->text) &&
            text_has_word("True False true false", code_token_at(tokens, next)->text))
            return true;
    }
    return false;
}

static bool has_value(const GArray *tokens, const CodeToken *value) {
    if (value->kind != CODE_STRING)
        return code_tokens_have(tokens, value->text);
    g_autofree char *requoted = g_strdup(value->text);
    requoted[0] = requoted[strlen(requoted) - 1] = *requoted == '"' ? '\'' : '"';
    return code_tokens_have(tokens, value->text) || code_tokens_have(tokens, requoted);
}

// Of the numbers and strings that the change brings in, those that the test has. Any code may need
// a nought, a one or an empty string.
static guint values_from_test(const ChangedTokens *changed, const GArray *test) {
    guint count = 0;
    for (guint i = 0; i < changed->new->len; i++) {
        const CodeToken *token = code_token_at(changed->new, i);
        count += (token->kind == CODE_NUMBER || token->kind == CODE_STRING) &&
                 !text_has_word("0 1 0.0 1.0 '' \"\"", token->text) && has_value(test, token) &&
                 !has_value(changed->old, token);
    }
    return count;
}

const char *change_objection(const char *file_name, const char *before, const char *after,
                             const char *test, const char *instruction) {
    PATTERN(removal, "(?i)(?<!not |n't |never )\\b(?:remove|delete|drop)\\b");
    static const char branches[] = "if elif ? case switch and or && ||";
    static const char comparisons[] = "== === != !== in is case equals strcmp";
    g_auto(ChangedTokens) changed = changed_tokens(file_name, before, after);
    const GArray *old = changed.old;
    const GArray *new = changed.new;
    g_autoptr(GArray) test_tokens = code_tokens(file_name, test);
    bool deletes = (old->len && !new->len) ||
                   (count_kind(old, CODE_NAME) && !count_kind(new, CODE_NAME)) ||
                   (switches_off(new) && !switches_off(old));
    if (deletes && !pattern_matches(&removal, instruction))
        return "it only takes the code away";
    guint values = values_from_test(&changed, test_tokens);
    bool adds_case = count_words(new, branches) > count_words(old, branches) &&
                     count_words(new, comparisons) > count_words(old, comparisons);
    bool sets_constant = count_kind(old, CODE_NAME) > 1 && count_kind(new, CODE_NAME) == 1 &&
                         count_words(new, "=") == 1 && !count_words(new, "( + - * /");
    if (values && (adds_case || sets_constant))
        return "it makes a special case of the test's values";
    g_autoptr(GArray) whole =
        nesting_of(old) == nesting_of(new) ? NULL : code_tokens(file_name, before);
    return whole && !nesting_of(whole) ? "its brackets do not match" : NULL;
}
