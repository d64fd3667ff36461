#include "logic/clauses.h"

#include "base/pattern.h"
#include "logic/mentions.h"

#include <string.h>

PATTERN(joint, ", +(?:(?:and|but|so|while|whereas) +)?");
#define SPEAKS "(?:says|said|claims|claimed|tells|told|insists|insisted|states|swears|reckons)\\b"
PATTERN(next_speaker, "(?:(?:,|(?<=,[\"”])) (?:(?:and|but|while) )?| (?:but|while) )"
                      "(?=\\p{Lu}\\w+ " SPEAKS ")");

// It has a name and a verb, unlike an item of a list.
static bool is_clause(const char *text, const Declaration *declaration) {
    PATTERN(three_words, "^(?!(?:or|nor|who|which|whose|with|as|since|because|neither did)\\b)"
                         "(?!\\S+ (?:and|or) \\S+\\W*$)\\S+ \\S+ \\S");
    g_autoptr(GArray) names = mentions_find(declaration, text, NULL);
    return pattern_matches(&three_words, text) && (names->len || strchr(text, '?'));
}

// The place in the order that the word names, or -1.
static int place_named(const Declaration *declaration, const GMatchInfo *match, int group) {
    g_autofree char *word = g_match_info_fetch(match, group);
    g_autoptr(GArray) names = mentions_find(declaration, word, NULL);
    return names->len == 1 && g_array_index(names, Name, 0).list == declaration->order
               ? (int)g_array_index(names, Name, 0).index
               : -1;
}

// A range over the whole order only sets the scene, and is left as it is.
static gboolean append_range(const GMatchInfo *match, GString *text, void *declared) {
    const Declaration *declaration = declared;
    int first = place_named(declaration, match, 1);
    int last = place_named(declaration, match, 2);
    if (first < 0 || last <= first || last - first + 1 == (int)declaration->order->count) {
        g_autofree char *whole = g_match_info_fetch(match, 0);
        g_string_append(text, whole);
        return FALSE;
    }
    for (int place = first; place <= last; place++)
        g_string_append_printf(text, "%s%s", declaration->order->names[place],
                               place + 1 < last ? ", "
                               : place < last   ? " and "
                                                : "");
    return FALSE;
}

// "Monday to Wednesday" becomes three names, since a model would give only the two that it sees.
static char *with_ranges_spelt_out(const char *sentence, const Declaration *declaration) {
    PATTERN(range, "\\b(\\w+)(?: (?:to|through|thru) | ?[-–] ?)(\\w+)\\b");
    const NameList *order = declaration->order;
    if (!order || !order->names || order->order.is_of_times)
        return g_strdup(sentence);
    return g_regex_replace_eval(pattern_regex(&range), sentence, -1, 0, 0, append_range,
                                (void *)declaration, NULL);
}

// Cuts "Ann says ..., and Bob says ..." before each speaker.
static void add_speeches(GPtrArray *clauses, const char *sentence) {
    PATTERN(speaks, "\\b" SPEAKS);
    g_auto(GStrv) pieces = g_regex_split(pattern_regex(&next_speaker), sentence, 0);
    bool is_cut = *pieces && pattern_matches(&speaks, *pieces);
    for (char **piece = pieces; *piece && is_cut; piece++)
        g_ptr_array_add(clauses, g_strdup(*piece));
    if (!is_cut)
        g_ptr_array_add(clauses, g_strdup(sentence));
}

// A sentence is cut only where all of its pieces are clauses, and none depends on another.
static void add_clauses(GPtrArray *clauses, const char *sentence, const Declaration *declaration) {
    PATTERN(dependent, "(?i)\\b(?:if|unless|when(?:ever)?|otherwise|but not both)\\b"
                       "|\\beither\\b(?! (?:end|side)\\b|[^,]* or )");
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
        g_autofree char *spelt = with_ranges_spelt_out(whole->pdata[i], declaration);
        if (i < first_option && keeps_speech)
            add_speeches(problem.sentences, whole->pdata[i]);
        else if (i >= first_option || mentions_introduce(declaration, (char **)whole->pdata, i))
            g_ptr_array_add(problem.sentences, g_strdup(whole->pdata[i]));
        else
            add_clauses(problem.sentences, spelt, declaration);
        if (i < first_option)
            problem.first_option = problem.sentences->len;
    }
    return problem;
}

guint clauses_most(const char *text) {
    g_auto(WordProblem) problem = word_problem_read(text, false);
    guint count = problem.sentences->len;
    pattern_foreach(&joint, text, match) count++;
    pattern_foreach(&next_speaker, text, match) count++;
    return count;
}
