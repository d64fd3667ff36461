#include "support.h"

#include "logic/clauses.h"
#include "logic/explanation.h"
#include "logic/grammar.h"

#include <stdlib.h>

enum { LONGEST_STORY = 600 }; // in characters

static void solve(const Declaration *declaration, const char *lines) {
    g_autoptr(Variables) variables = variables_new(declaration);
    g_autoptr(Translation) translation = translation_read(variables, lines, NULL);
    g_auto(WordProblem) problem = word_problem_read("Who?", false);
    const Translation *translations[] = {translation};
    g_auto(Deduction) deduction = deduce(variables, &problem, translations);
    g_autofree char *failure = explain_failure(variables, &problem, translations, &deduction);
    g_autofree char *working =
        explain_translation(declaration, &problem, translations, (bool[]){true});
    require_valid(failure);
    require_valid(working);
}

// A declaration, a blank line, and then a text that is read both as a story and as a translation.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = fuzz_text(data, size);
    g_auto(GStrv) parts = g_strsplit(text, "\n\n", 2);
    g_autoptr(Declaration) declaration = *parts ? declaration_read(*parts, NULL) : NULL;
    if (!declaration || !parts[1] || g_utf8_strlen(parts[1], -1) > LONGEST_STORY)
        return 0;
    g_auto(WordProblem) story = clauses_cut(parts[1], declaration);
    if (story.sentences->len > clauses_most(parts[1]) || !smt_load(NULL))
        abort();
    for (guint i = 0; i < story.sentences->len; i++) {
        g_auto(SentenceFacts) facts = sentence_facts(declaration, &story, i);
        g_autofree char *grammar = translation_grammar(declaration, &facts, true);
        require_valid(grammar);
    }
    solve(declaration, parts[1]);
    return 0;
}
