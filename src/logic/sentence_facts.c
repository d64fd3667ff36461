#include "logic/sentence_facts.h"

#include "base/pattern.h"
#include "logic/mentions.h"

#define DIRECTION                                                                            \
    "(?:before|after|behind|ahead|above|below|in front|(?:to|on) (?:the|\\w+'s|my|his|her) " \
    "(?:left|right)|left|right|\\w+er (?:\\w+ ){0,3}than|earlier|later)\\b"

static guint count_further_clauses(const char *text) {
    enum { MOST = 5 };
    PATTERN(joint, "(?i)[,;:.!] +(?:and |but |so )?| (?:and|but|so|nor|while|if|given) ");
    guint count = 0;
    pattern_foreach(&joint, text, match) count++;
    return MIN(count, MOST);
}

static bool may_say_nothing(const char *text, const GArray *names) {
    PATTERN(leaves_open,
            "(?i)\\b(?:any(?:thing|where|time)?(?! but| except)|each(?! other)|every\\w*"
            "|whe(?:n|r)ever|whichever|free|flexible|easy|happy|fine|care|mind"
            "|preference|bothered|fussy)\\b");
    PATTERN(counts_liars, "(?i)\\b(?:exactly|only|just|at least|at most) \\w+ (?:\\w+ ){0,5}"
                          "(?:lies?|lied|lying|liars?|tru(?:e|th|thful)|false|honest)\\b");
    return names->len ? pattern_matches(&leaves_open, text) : !pattern_matches(&counts_liars, text);
}

// Where names repeat or people lie, a sentence needs none, as in "nobody works two days running".
static bool has_no_subject(const Declaration *declaration, const GArray *names) {
    for (guint i = 0; i < names->len; i++)
        if (g_array_index(names, Name, i).list != declaration->order)
            return false;
    return declaration->items && !declaration_groups(declaration) &&
           !declaration_find(declaration, LIST_ANY);
}

SentenceFacts sentence_facts(const Declaration *declaration, const WordProblem *problem,
                             guint sentence) {
    PATTERN(conditional, "(?i)^(?:and |but |also,? )?if\\b");
    PATTERN(
        negative,
        "(?i)(?:\\b(?:not|never|cannot|cant|wont|isnt|doesnt)|n['’]t)\\b(?!.*\\b(?:until|unless|without)\\b)");
    PATTERN(
        immediate,
        "(?i)\\b(?:(?:immediately|directly|straight|just|right|(?:the|a|one) (?:day|night|slot|seat"
        "|place|floor|period)) " DIRECTION "|immediate (?:left|right)|very next)");
    PATTERN(distance, "(?i)\\b(?:an hour|(?:\\d+|one|two|three|four|five) [a-z]{3,9}) " DIRECTION);
    char *const *sentences = (char **)problem->sentences->pdata;
    const char *text = sentences[sentence];
    SentenceFacts facts = {text, word_problem_role(problem, sentence),
                           word_problem_has_options(problem),
                           .further_clauses = count_further_clauses(text)};
    if (facts.role != SENTENCE_STATES) {
        facts.names = mentions_of_all(declaration);
        facts.may_say_nothing = facts.role == SENTENCE_MAY_ASK;
        return facts;
    }
    facts.names = mentions_find(declaration, text, sentence ? sentences[sentence - 1] : NULL);
    facts.is_introduction =
        has_no_subject(declaration, facts.names) ||
        (sentence < problem->first_option && mentions_introduce(declaration, sentences, sentence));
    facts.may_say_nothing = may_say_nothing(text, facts.names);
    facts.is_conditional = pattern_matches(&conditional, text);
    if (!facts.further_clauses && !declaration_find(declaration, LIST_HONESTY)) {
        facts.is_negative = pattern_matches(&negative, text);
        facts.is_immediate = pattern_matches(&immediate, text);
        facts.has_distance = !facts.is_immediate && pattern_matches(&distance, text);
    }
    return facts;
}

void sentence_facts_clear(SentenceFacts *facts) {
    g_array_unref(facts->names);
}
