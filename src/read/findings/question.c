#include "read/findings/question.h"

#include "base/pattern.h"

#include <math.h>

#define AVERAGE "average[ds]?|(?<=the |a |arithmetic |^)mean|median"
#define EXTREME                                                                                  \
    "(?:larg|bigg|great|small|high|low|long|short|tall|heavi|light|cheap|dear|fast|slow|old|"    \
    "young|few|hott|cold|deep|wid)est|(?<!at )(?:most|least)(?! recent| important| likely| of)|" \
    "max(?:imum)?|minimum|peak"

// "How do I list all the tags?" wants one instruction, so the words after "How do I" do not count.
static char *before_how_to(const char *question) {
    PATTERN(how, "(?is)\\b(?:how (?:to|(?:do|can|could|should|would) (?:I|we|you|one))|"
                 "is there (?:a|any) (?:way|command|option)|"
                 "(?:which|what) (?:command|option|flag|function|setting))\\b.*");
    char *start = g_strdup(question);
    pattern_replace(&how, &start, "");
    return start;
}

// The answers to "Which ships sank?" may be anywhere. Those to "Which characters can I use?" are
// one rule, which is stated in one place.
static bool asks_which_ones(const char *question) {
    PATTERN(plural, "(?i)^\\W*(?:(?:in |on |at )?which|name the|who (?:are|were) the) "
                    "(?:people|\\pL{2,}[^\\Wsuia]s)(?<!does)\\b(?!['’])");
    PATTERN(rule,
            "(?i)\\b(?:(?:can|may|must|should) (?:I|we|you|one|be used)|"
            "do (?:I|we|you) (?:need|have to)|need to be|(?:am|are) (?:\\w+ )?(?:allowed|permitted|"
            "supported|reserved|recommended)|by default|"
            "does .* (?:accept|allow|need|recogni[sz]e|require|support|take|understand))\\b");
    return pattern_matches(&plural, question) && !pattern_matches(&rule, question);
}

// A rule, a property or a habit is stated, and not added up. The present tense marks the last two,
// as in "How often does it retry?", unless the question is about the text's own words.
static bool asks_for_stated_number(const char *question) {
    PATTERN(rule, "(?i)\\b(?:must|(?-i:may)(?! \\d)|can|should|shall|allowed|needs?|needed|"
                  "requires?|required|per|maximum|minimum|at (?:most|least)|limit|notice|ago|old|"
                  "by default|do (?:I|you) get|does .* (?:have|take|last|hold))\\b");
    PATTERN(present, "(?i)\\b(?:does|how often (?:is|are|do|will))\\b");
    PATTERN(of_words, "(?i)\\b(?:appear|occur|come up|mention|name|list|cite|quote|say|said|refer|"
                      "record|report|describe|contain|word|phrase)(?:e?d)?\\b");
    PATTERN(of_text, "(?i)\\bdoes (?:the|this|my|our) (?:folder|text|document|book|log|transcript) "
                     "(?:have|hold|show|include)\\b");
    if (pattern_matches(&of_text, question))
        return false;
    return pattern_matches(&rule, question) ||
           (pattern_matches(&present, question) && !pattern_matches(&of_words, question));
}

// Whether it says that the answer is spread over the text, as with "across the reports".
static bool spans_text(const char *question) {
    PATTERN(
        everywhere,
        "(?i)\\b(?:(?:across|throughout|anywhere in|(?:over|in) the (?:whole|entire|course of)|"
        "(?:in|at|from) (?:all|any|each) of) (?:[\\pL\\pN'’-]+ ){0,4}"
        "(?:text|book|novel|story|\\pL*(?:document|report|file|folder|meeting|minute|invoice|"
        "chapter|contract|lease|handbook|manual|transcript|email|letter)s?)|"
        "(?:list|name|out|extract|collect|of|me) every(?:thing|one|body)|"
        "extract .* (?:from|of|for) (?:each|every)|(?:each|every) (?:place|mention)|scattered|(?:make|build|give me) a timeline|"
        "(?:pull out|extract|collect|gather|compile|identify|list of) (?:all|every|each)|"
        "(?:are|were|get|been) (?:mentioned|cited|named|referred to))\\b");
    PATTERN(one_answer, "(?i)^\\W*(?:why|is|was|does|did|do|can|how(?! many| much| often))\\b");
    return pattern_matches(&everywhere, question) && !pattern_matches(&one_answer, question);
}

WantedAnswer question_wants(const char *question) {
    PATTERN(not_a_sum,
            "(?i)^\\W*(?:who|whose|when|where|why|which|is|was|does|did|list|name|"
            "explain|describe|summari[sz]e|how (?:is|are|was|do|does|can|to|should))\\b|"
            "\\b(?:average|mean|median|largest|smallest|highest|lowest|function|formula)\\b");
    PATTERN(
        total,
        "(?i)\\b(?:totals?|sum(?! up (?:the |this )?(?:text|document|story))|in all(?! \\pL)|"
        "altogether|combined|add(?:s|ed)? (?:them |it |these )?(?:all )?(?:up|together)|tally|count (?:all|every|the|how|of)|"
        "insgesamt|summe|somme|suma)\\b|总共|一共|合計");
    PATTERN(quantity, "(?i)\\b(?:how (?:many|often)|how much(?! (?:is|does|do|will|would)\\b)|"
                      "the number of|wie viele|combien d|cuánt[oa]s)|^\\W*number of\\b");
    PATTERN(list, "(?i)\\b(?:list|name|find|give(?: me)?|show(?: me)?|what are|"
                  "which are|who are) (?:all|every|each)\\b|"
                  "^\\W*(?:please )?(?:list(?! price)|enumerate)\\b");
    g_autofree char *start = before_how_to(question);
    bool may_add = !pattern_matches(&not_a_sum, start);
    if (may_add && pattern_matches(&total, start))
        return WANTS_TOTAL;
    if (pattern_matches(&list, start) || asks_which_ones(start))
        return WANTS_LIST;
    if (may_add && pattern_matches(&quantity, start))
        return spans_text(start) || !asks_for_stated_number(start) ? WANTS_QUANTITY : WANTS_FACT;
    return spans_text(start) ? WANTS_LIST : WANTS_FACT;
}

bool question_is_lookup(const char *question) {
    PATTERN(asks, "(?i)[?？؟]|^\\W*(?:who|whose|what|which|when|where|why|how)\\b");
    PATTERN(
        of_the_whole,
        "(?i)\\b(?:summar\\w+|overview|overall|gist|tl;?dr|(?:main|key) (?:point|idea|theme|"
        "topic|argument|takeaway)s?|tone|sentiment|genre|moral|about\\W*$|you think|"
        "(?:can|could|would|will) you (?!tell|find|say)|translat\\w+|rewrit\\w+|proofread|"
        "review|improve\\w*|wrong with|(?:any|are there) (?:\\w+ )?(?:bug|error|mistake|typo|"
        "problem|issue|contradiction)s?|(?:is|in|about) this\\W*$)|^\\W*(?:is|does) (?:this|it)\\b");
    return question && question_wants(question) == WANTS_FACT && pattern_matches(&asks, question) &&
           !pattern_matches(&of_the_whole, question);
}

static void asked_name_clear(AskedName *name) {
    g_free(name->words);
}

// A capital letter marks a name only in the middle of a sentence, and not in German or in a
// question that is written like a headline.
GArray *question_names(const char *question) {
    PATTERN(title,
            "[\"“«„](\\p{Lu}[\\pL\\pN'’-]*(?: (?:[\\p{Lu}\\pN][\\pL\\pN'’-]*|of|the|and|or|an?|"
            "in|on|to|for)){0,11})[\"”»“]");
    PATTERN(english, "(?i)\\b(?:who|whose|what|which|when|where|why|how|does|did|the)\\b");
    PATTERN(
        name,
        "(?<=\\b\\p{Ll}{2} |\\p{Ll}{3} |\\p{Ll}, )\\p{Lu}\\p{Ll}[\\pL\\pN]+(?: \\p{Lu}[\\pL\\pN]+){0,5}");
    PATTERN(lower_case_word, "\\b\\p{Ll}{4}|\\b(?:is|was|did|who|how|why)\\b");
    GArray *names = g_array_new(FALSE, FALSE, sizeof(AskedName));
    g_array_set_clear_func(names, (GDestroyNotify)asked_name_clear);
    pattern_foreach(&title, question, match) {
        g_array_append_val(names, ((AskedName){g_match_info_fetch(match, 1), true}));
    }
    g_autofree char *rest = g_strdup(question);
    pattern_replace(&title, &rest, "\"\"");
    if (!pattern_matches(&english, rest) || !pattern_matches(&lower_case_word, rest))
        return names;
    pattern_foreach(&name, rest, match) {
        g_array_append_val(names, ((AskedName){g_match_info_fetch(match, 0), false}));
    }
    return names;
}

bool question_asks_for_state(const char *question) {
    PATTERN(state,
            "(?im)\\b(?:(?:do|does|did) .*\\b(?:have|employ|own|hold|contain|seat|weigh|cost)\\b|"
            "ha(?:s|ve) .*\\bgot|(?:is|are|was|were) (?:there|in|on|at|employed|enrolled|left)|"
            "work(?:s|ed)? (?:at|for|in|there|here)|live[sd]?|belong|remain|"
            "currently|now|today|(?:has|had|have) (?-i:\\p{Lu})[^?\\s]*(?=\\?|$))\\b");
    return pattern_matches(&state, question);
}

bool question_compares_figures(const char *question) {
    PATTERN(compares, "(?i)\\b(?:" AVERAGE "|" EXTREME ")\\b");
    PATTERN(rule, "(?i)\\b(?:must|can|shall|should|allowed|permitted|required|why)\\b");
    return pattern_matches(&compares, question) && !pattern_matches(&rule, question);
}

bool question_is_met_by(const char *question, const char *passage) {
    PATTERN(average, "(?i)\\b(?:" AVERAGE "|avg)\\b");
    PATTERN(extreme, "(?i)\\b(?:" EXTREME "|peaked|limit(?:ed)?|capped|up to|at (?:most|least)|"
                     "not exceed|no (?:more|less|fewer) than)\\b|"
                     "\\b(?:must|shall|should|may|can(?:not)?)\\b[^.]*"
                     "\\b(?:under|below|over|above|within|exceed|than)\\s+\\p{Sc}?\\d");
    return pattern_matches(pattern_matches(&average, question) ? &average : &extreme, passage);
}

bool question_counts_things(const char *question) {
    PATTERN(counted, "(?i)\\b(?:how many|number of|count(?: all| every| of)?(?: the)?) "
                     "(?!(?:thousand|[mb]illion)s?\\b)(\\pL+)");
    g_autofree char *word = pattern_first(&counted, question, 1);
    return word && !measure_of(word).kind;
}

bool question_is_about_money(const char *question) {
    PATTERN(money, "(?i)\\p{Sc}|\\b(?:how much|money|amounts?|sum|value|worth|costs?|paid|spent|"
                   "dollars|euros|revenue|funding)\\b");
    return pattern_matches(&money, question) && !question_counts_things(question);
}

const char *question_factor(const char *question) {
    PATTERN(scale, "(?i)\\b(?:in|how many) (thousand|million|billion)s?\\b");
    g_autofree char *word = pattern_first(&scale, question, 1);
    int initial = word ? g_ascii_tolower(*word) : 0;
    return !initial ? NULL : initial == 't' ? "1e-3" : initial == 'm' ? "1e-6" : "1e-9";
}

Measure question_unit(const char *question, const Measure *like) {
    PATTERN(asked, "(?i)\\b(?:how many|in) (\\pL+)");
    pattern_foreach(&asked, question, match) {
        g_autofree char *word = g_match_info_fetch(match, 1);
        Measure unit = measure_of(word);
        if (measures_convert(&unit, like))
            return unit;
    }
    return (Measure){0};
}

static GHashTable *words_of(const char *text) {
    GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char **found = g_str_tokenize_and_fold(text, NULL, NULL);
    for (char **word = found; *word; word++)
        g_hash_table_add(words, *word);
    return words;
}

double *word_match_scores(const char *question, const char *const *texts, guint count) {
    g_autoptr(GHashTable) asked = words_of(question);
    g_autoptr(GHashTable) holders =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < count; i++) {
        g_auto(GStrv) words = g_str_tokenize_and_fold(texts[i], NULL, NULL);
        for (char **word = words; *word; word++) {
            if (!g_hash_table_contains(asked, *word))
                continue;
            if (!g_hash_table_contains(holders, *word))
                g_hash_table_insert(holders, g_strdup(*word), g_array_new(FALSE, FALSE, sizeof i));
            GArray *places = g_hash_table_lookup(holders, *word);
            if (!places->len || g_array_index(places, guint, places->len - 1) != i)
                g_array_append_val(places, i);
        }
    }
    double *scores = g_new0(double, count);
    g_autoptr(GList) lists = g_hash_table_get_values(holders);
    for (const GList *each = lists; each; each = each->next) {
        const GArray *places = each->data;
        for (guint i = 0; i < places->len; i++)
            scores[g_array_index(places, guint, i)] += log((double)count / places->len);
    }
    return scores;
}
