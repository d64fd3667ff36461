// Which of several choices a judge prefers.
#include "base/pattern.h"
#include "base/text.h"
#include "read/own_words.h"
#include "read/verdict.h"

#include <string.h>

#define ORDINALS "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth|tenth"
#define NOUN "(?:choice|option|candidate|draft|plan|passage|answer|step|state|number|one)"
#define NAMED "(?:the )?(?:" NOUN " ?){0,2}#?"
#define WHICH "(\\d+(?![.,]\\d| *[-+*/=] *\\d|\\d)|" ORDINALS ")"
#define PRAISE "(?:best|better|strongest|most (?:promising|likely|coherent)|winner|correct)"

static guint choice_number(const char *word) {
    g_auto(GStrv) ordinals = g_strsplit(ORDINALS, "|", -1);
    if (g_ascii_isdigit(*word))
        return (guint)MIN(g_ascii_strtoull(word, NULL, 10), G_MAXUINT);
    return (guint)text_index(word, (const char *const *)ordinals) + 1;
}

static bool names_one_choice(const char *text) {
    PATTERN(mention, "\\b" NOUN " ?#?(\\d+)");
    g_autofree char *first = pattern_first(&mention, text, 1);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(pattern_regex(&mention), text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *number = g_match_info_fetch(match, 1);
        if (strcmp(number, first) != 0)
            return false;
    }
    return true;
}

// NULL when the text names none.
static char *find_vote(const char *text) {
    PATTERN(declared,
            "(?|\\b(?<!not the )(?:best|strongest|most promising|winning|winner|final|my|preferred)"
            "(?: " NOUN "| vote| pick)?(?: (?:here|overall|of (?:the|these|all)(?: \\w+)?))?"
            "(?: is| would be| was|:)[\\s:\"'(\\[{]*" NAMED WHICH
            "|\\b(?<!not )(?<!n't )(?:pick|choose|select|prefer|vote(?: for| goes to|:)?|go with|"
            "recommend|answer:|verdict:)[\\s\"'(\\[{]*" NAMED WHICH "|(?<![\\w.])" WHICH "(?: " NOUN
            ")?\\)? (?:is|seems|looks) (?:clearly |by far )?(?:the )?"
            "(?:best|strongest|most promising|winner)"
            "|\\\\boxed\\{" WHICH "\\})");
    PATTERN(alone, "(?m)^[^\\w\\n]{0,4}" NAMED WHICH "(?: " NOUN ")?[^\\w\\n:]{0,4}$");
    PATTERN(praised, "(?<![\\w.])" WHICH "(?: " NOUN ")? (?:is|seems|looks) (?:the )?" PRAISE);
    PATTERN(mentioned, "\\b" NOUN " ?#?" WHICH);
    PATTERN(as_asked, "\\bbest choice ?[-:–=][\\s\"'(\\[{]*" NAMED WHICH);
    char *word = pattern_last(&as_asked, text, 1);
    if (!word)
        word = pattern_last(&declared, text, 1);
    if (!word)
        word = pattern_last(&alone, text, 1);
    if (!word)
        word = pattern_last(&praised, text, 1);
    if (!word && names_one_choice(text))
        word = pattern_first(&mentioned, text, 1);
    return word;
}

guint verdict_read_vote(const char *reply, guint choices) {
    g_autofree char *word = NULL;
    for (int pass = 0; pass < 2 && !word; pass++) {
        g_autofree char *words = own_words(reply, pass);
        word = find_vote(words);
    }
    guint choice = word ? choice_number(word) : 0;
    return choice <= choices ? choice : 0;
}
