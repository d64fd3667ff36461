#include "logic/explanation.h"

char *explain_translation(const Declaration *declaration, const WordProblem *problem,
                          const Translation *const *translations, const bool *was_asked) {
    g_autofree char *declared = declaration_to_text(declaration);
    GString *text = g_string_new(declared);
    g_string_append_c(text, '\n');
    for (guint i = 0; i < problem->sentences->len; i++) {
        g_string_append_c(text, '\n');
        if (i >= problem->first_option)
            g_string_append_printf(text, "(%c) ", 'A' + i - problem->first_option);
        g_string_append(text, problem->sentences->pdata[i]);
        const char *missing = was_asked[i] ? "not translated" : SAYS_NOTHING;
        g_auto(GStrv) lines =
            g_strsplit(translations[i] ? translations[i]->text : missing, "\n", -1);
        for (char **line = lines; *line; line++)
            g_string_append_printf(text, "\n    => %s", *line);
    }
    return g_string_free(text, FALSE);
}

static char *explain_clash(const Variables *variables, const WordProblem *problem,
                           const Translation *const *translations) {
    g_autoptr(GArray) clash = deduce_clash(variables, problem, translations);
    GString *text = g_string_new("as translated, the problem has no solution");
    if (clash->len)
        g_string_append(text, clash->len > 1 ? "; these sentences clash:" : "; this cannot hold:");
    for (guint i = 0; i < clash->len; i++)
        g_string_append_printf(text, " \"%s\"",
                               (char *)problem->sentences->pdata[g_array_index(clash, guint, i)]);
    return g_string_free(text, FALSE);
}

static char *explain_several(const Deduction *deduction) {
    GString *text = g_string_new("as translated, the problem allows several answers: ");
    for (guint i = 0; i < deduction->answers->len; i++)
        g_string_append_printf(text, "%s\"%s\"", i ? ", " : "",
                               (char *)deduction->answers->pdata[i]);
    return g_string_free(g_string_append(text, deduction->has_more ? " and more" : ""), FALSE);
}

char *explain_failure(const Variables *variables, const WordProblem *problem,
                      const Translation *const *translations, const Deduction *deduction) {
    static const char *const reasons[] = {
        [DEDUCED_ONE_ANSWER] = "the translations agree on no answer of the expected form",
        [DEDUCED_NO_FIT] = "as translated, nothing answers the question",
        [DEDUCED_NO_QUESTION] = "no question was found in the problem",
        [DEDUCED_TOO_HARD] = "the problem is too hard for the solver"};
    if (deduction->kind == DEDUCED_CLASH)
        return explain_clash(variables, problem, translations);
    return deduction->kind == DEDUCED_SEVERAL_ANSWERS ? explain_several(deduction)
                                                      : g_strdup(reasons[deduction->kind]);
}
