#include "logic/clauses.h"

#include "base/pattern.h"
#include "logic/mentions.h"

#include <string.h>

PATTERN(joint, ", +(?:(?:and|but|so|while|whereas) +)?");

// It has a name and a verb, unlike an item of a list.
static bool is_clause(const char *text, const Declaration *declaration) {
    PATTERN(three_words, "^(?!(?:or|nor|who|which|whose|with|as|since|because|neither did)\\b)"
                         "(?!\\S+ (?:and|or) \\S+\\W*$)\\S+ \\S+ \\S");
    g_autoptr(GArray) names = mentions_find(declaration, text, NULL);
    return pattern_matches(&three_words, text) && (names->len || strchr(text, '?'));
}

// A sentence is cut only where all of its pieces are clauses, and none depends on another.
static void add_clauses(GPtrArray *clauses, const char *sentence, const Declaration *declaration) {
    PATTERN(dependent, "(?i)\\b(?:if|unless|when(?:ever)?|either|otherwise|but not both)\\b");
    g_auto(GStrv) pieces = g_regex_split(pattern_regex(&joint), sentence, 0);
    bool is_cut = !pattern_matches(&dependent, sentence);
    for (char **piece = pieces; *piece && is_cut; piece++)
        is_cut = is_clause(*piece, declaration) || (piece > pieces && strchr(*piece, '?'));
    for (char **piece = pieces; *piece && is_cut; piece++)
        g_ptr_array_add(clauses, g_strdup(*piece));
    if (!is_cut)
        g_ptr_array_add(clauses, g_strdup(sentence));
}

WordProblem clauses_cut(const char *text, const Declaration *declaration) {
    bool keeps_speech = declaration_find(declaration, LIST_HONESTY) != NULL;
    WordProblem problem = word_problem_read(text, keeps_speech);
    g_autoptr(GPtrArray) whole = problem.sentences;
    guint first_option = problem.first_option;
    problem.sentences = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < whole->len; i++) {
        if (i >= first_option || keeps_speech ||
            mentions_introduce(declaration, (char **)whole->pdata, i))
            g_ptr_array_add(problem.sentences, g_strdup(whole->pdata[i]));
        else
            add_clauses(problem.sentences, whole->pdata[i], declaration);
        if (i < first_option)
            problem.first_option = problem.sentences->len;
    }
    return problem;
}

guint clauses_most(const char *text) {
    g_auto(WordProblem) problem = word_problem_read(text, false);
    guint count = problem.sentences->len;
    pattern_foreach(&joint, text, match) count++;
    return count;
}
