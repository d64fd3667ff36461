#include "read/rewrite/code_tokens.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

// Each group is a CodeTokenKind: a name, a number, a string and a sign.
#define TOKEN                                                                 \
    "([\\pL_$][\\w$]*+)|(\\d\\w*+(?:\\.\\d\\w*+)?)|"                          \
    "(\"(?:[^\"\\\\\\n]|\\\\.)*+\"|'(?:[^'\\\\\\n]|\\\\.)*+')|"               \
    "([=!]==|<<=?|>>=?|\\*\\*|//=?|&&|\\|\\||\\+\\+|--|->|=>|::|\\.\\.[.=]?|" \
    "[-+*/%&|^<>=!:]=|\\S)"

static const char keywords[] =
    "and as assert async await bool break case catch char class const continue def default del do "
    "double elif else end except false False finally float fn for from func function goto if import "
    "in int is lambda let long mut new nil None not null NULL nullptr or pass raise return sizeof "
    "static struct switch then throw true True try undefined unsigned var void while with yield";

bool code_has_hash_comments(const char *file_name) {
    const char *dot = strrchr(file_name, '.');
    return !dot || text_has_word("py pyi pyx rb sh bash pl pm r R jl ex exs nim tcl yaml yml toml "
                                 "cfg ini cmake mk txt md",
                                 dot + 1);
}

static void code_token_clear(CodeToken *token) {
    g_free(token->text);
}

GArray *code_tokens(const char *file_name, const char *code) {
    PATTERN(with_hashes, "#.*|" TOKEN);
    PATTERN(with_slashes, "//.*|/\\*(?s:.*?)(?:\\*/|\\z)|" TOKEN);
    static const CodeTokenKind kinds[] = {CODE_NAME, CODE_NUMBER, CODE_STRING, CODE_SIGN};
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(CodeToken));
    g_array_set_clear_func(tokens, (GDestroyNotify)code_token_clear);
    pattern_foreach(code_has_hash_comments(file_name) ? &with_hashes : &with_slashes, code, match) {
        int group = g_match_info_get_match_count(match) - 1;
        int from = 0;
        int to = 0;
        if (!group || !g_match_info_fetch_pos(match, group, &from, &to))
            continue;
        CodeToken token = {kinds[group - 1], g_match_info_fetch(match, group), (gsize)from,
                           (gsize)to};
        if (token.kind == CODE_NAME && text_has_word(keywords, token.text))
            token.kind = CODE_KEYWORD;
        g_array_append_val(tokens, token);
    }
    return tokens;
}

const CodeToken *code_token_at(const GArray *tokens, guint index) {
    static const CodeToken none = {CODE_SIGN, ""};
    return index < tokens->len ? &g_array_index(tokens, CodeToken, index) : &none;
}

bool code_tokens_have(const GArray *tokens, const char *text) {
    for (guint i = 0; i < tokens->len; i++)
        if (g_str_equal(code_token_at(tokens, i)->text, text))
            return true;
    return false;
}

int code_token_nesting(const CodeToken *token) {
    if (token->kind != CODE_SIGN || !*token->text)
        return 0;
    return (strchr("([{", *token->text) != NULL) - (strchr(")]}", *token->text) != NULL);
}
