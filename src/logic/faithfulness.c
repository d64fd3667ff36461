#include "logic/faithfulness.h"

#include "base/error.h"
#include "base/pattern.h"
#include "logic/mentions.h"
#include "logic/sentence_facts.h"

// The names of an order may be implied, as "Monday to Friday" implies Wednesday.
static bool has_only_own_names(const Declaration *declaration, const char *story, GError **error) {
    PATTERN(three_words, "\\S+ \\S+ \\S");
    for (guint i = 0; i < declaration->list_count; i++) {
        const NameList *list = &declaration->lists[i];
        for (char **name = list->names; name && *name && list != declaration->order; name++) {
            bool is_invented = list->kind <= LIST_SHARED
                                   ? !mentions_all_words(story, *name)
                                   : list->kind == LIST_ANY &&
                                         pattern_matches(&three_words, *name) &&
                                         !mentions_all_words(story, *name);
            if (is_invented)
                return fail(error, ERROR_CALL, "the problem has no '%s'", *name);
        }
    }
    return true;
}

bool declaration_is_faithful(const Declaration *declaration, const WordProblem *problem,
                             GError **error) {
    PATTERN(enumeration, "\\w, (?:\\w+ ){0,2}\\w+, (?:\\w+ ){0,2}\\w+,? (?:and|or) \\w");
    if (!declaration->items)
        return true;
    for (guint i = 0; i < problem->first_option; i++) {
        const char *sentence = problem->sentences->pdata[i];
        g_autoptr(GArray) names = mentions_find(declaration, sentence, NULL);
        if (!names->len && pattern_matches(&enumeration, sentence))
            return fail(error, ERROR_CALL, "it leaves out the list in \"%s\"", sentence);
    }
    return has_only_own_names(declaration, problem->story, error);
}

// The first of `names` that `others` lacks, or NULL. A place can be put in other words, and "I" is
// often just the one who asks.
static const char *first_not_among(const Declaration *declaration, const GArray *names,
                                   const GArray *others) {
    for (guint i = 0; i < names->len; i++) {
        Name name = g_array_index(names, Name, i);
        const char *text = name.list->names[name.index];
        if (name.list != declaration->order && !g_str_equal(text, "me") &&
            !mentions_hold(others, name))
            return text;
    }
    return NULL;
}

// "Only one tells the truth" must not become "exactly 1 is lying", or the other way round.
static bool swaps_truth_and_lies(const char *sentence, const char *translation) {
    PATTERN(of_truth, "(?i)\\b(?:tru(?:e|th)|honest)");
    PATTERN(of_lies,
            "(?i)\\b(?:l(?:ie[sd]?|ying|iars?)\\b|false|fib|untru|dishonest|not\\b)|n['’]t");
    PATTERN(counts_truthful, "(?i)\\b(?:exactly|least|most) \\d+ (?:is|are) truthful");
    PATTERN(counts_lying, "(?i)\\b(?:exactly|least|most) \\d+ (?:is|are) lying");
    PATTERN(of_the_rest, "(?i)\\b(?:others?|rest|all but|else)\\b");
    bool speaks_of_truth = pattern_matches(&of_truth, sentence);
    if (speaks_of_truth == pattern_matches(&of_lies, sentence) ||
        pattern_matches(&of_the_rest, sentence))
        return false;
    return pattern_matches(speaks_of_truth ? &counts_lying : &counts_truthful, translation);
}

// Without an order, "Gus finished ahead of Lottie" could only be bent into something else.
static bool lacks_order(const Declaration *declaration, const char *sentence) {
    PATTERN(comparison, "\\b(?:(?:ahead|left|right|in front) of|next to|(?!other|rather)\\w+er than"
                        "|(?:before|after|behind) \\p{Lu})");
    return !declaration->order && !declaration_find(declaration, LIST_NUMBERS) &&
           pattern_matches(&comparison, sentence);
}

bool translation_is_faithful(const Translation *translation, const Declaration *declaration,
                             const WordProblem *problem, guint sentence, GError **error) {
    if (!translation->constraint && !translation->questions->len)
        return true;
    const char *text = problem->sentences->pdata[sentence];
    if (lacks_order(declaration, text))
        return fail(error, ERROR_CALL, "the sentence is about an order, and none was declared");
    g_auto(SentenceFacts) facts = sentence_facts(declaration, problem, sentence);
    const PuzzleQuestion *question = (PuzzleQuestion *)translation->questions->data;
    if (facts.asks_for && translation->questions->len && question->kind == ASKS_NAMES &&
        question->list != facts.asks_for)
        return fail(error, ERROR_CALL, "the question asks for one of the %s",
                    facts.asks_for->label);
    const char *before = sentence ? problem->sentences->pdata[sentence - 1] : NULL;
    g_autoptr(GArray) stated = mentions_find(declaration, text, NULL);
    g_autoptr(GArray) meant = mentions_find(declaration, text, before);
    g_autoptr(GArray) used = mentions_find(declaration, translation->text, NULL);
    const char *dropped = first_not_among(declaration, stated, used);
    // A claim may name all but one to say "only that one". A question has no need to.
    const char *added =
        translation->questions->len ? first_not_among(declaration, used, meant) : NULL;
    if (dropped || added)
        return fail(error, ERROR_CALL, dropped ? "it leaves out %s" : "the sentence has no %s",
                    dropped ? dropped : added);
    return !swaps_truth_and_lies(text, translation->text) ||
           fail(error, ERROR_CALL, "it takes those who tell the truth for those who lie");
}
