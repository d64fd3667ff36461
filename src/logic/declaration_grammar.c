#include "logic/declaration_grammar.h"

#include "base/pattern.h"

// Whether the text compares things by a measure of its own, such as age or price.
static bool has_own_measure(const char *story) {
    PATTERN(
        comparison,
        "(?i)\\b(?:(?!(?:earli|lat|high|low|oth|rath|few|soon|bett|furth|farth|clos|near)er)"
        "\\w{3,}er than|(?:more|less) (?!than)\\w+ than|(?:second|third|fourth|the)[- ]"
        "(?:(?:most|least) \\w+|(?!(?:earli|lat|high|low|hon|gu|requ|for|cont|near)est)\\w{3,}est)\\b)");
    return pattern_matches(&comparison, story);
}

// The kind decides which lines may follow, which leaves a model no room for remarks of its own.
#define ANY_KIND                                                                                 \
    " | (\"row\" | \"round table\" | \"schedule\") list{1,4} last | \"matching\" list{2,5} last" \
    " | \"who takes part\" list \"\\nany of them: \" words"
static const char declaration_rules[] =
    "ranking ::= \"ranking\" list{1,4} scale\n"
    "liars ::= \"liars\" list \"\\nhonesty: \" word (\", \" word){1,2} (\"\\nonly one: \" words)?\n"
    "list ::= \"\\nlist of \" words \": \" name (\", \" name){1,15} \" | some unused\"?\n"
    "last ::= \"\\nlist of clues\"\n"
    "scale ::= \"\\nscale: \" words \" (\" words \") to \" words \" (\" words \")\"\n"
    "numbers ::= \"\\nnumbers: \" name (\", \" name){0,15} \" | \" integer \" to \" integer\n"
    "words ::= word (\" \" word){0,2}\n"
    "word ::= [^ ,.:|()\\n]{1,20}\n"
    "name ::= part (\" \" part){0,4}\n"
    "part ::= [^ ,|()\\n]{1,20}\n"
    "integer ::= \"-\"? [0-9]{1,9}\n";

char *declaration_grammar(const char *story) {
    return g_strdup_printf("root ::= \"kind: \" (ranking | liars | \"equations\" numbers%s)\n%s",
                           has_own_measure(story) ? "" : ANY_KIND, declaration_rules);
}
