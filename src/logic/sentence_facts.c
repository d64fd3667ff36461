#include "logic/sentence_facts.h"

#include "base/pattern.h"
#include "logic/mentions.h"
#include "logic/phrases.h"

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

static guint count_outside_order(const Declaration *declaration, const GArray *names) {
    guint count = 0;
    for (guint i = 0; i < names->len; i++)
        count += g_array_index(names, Name, i).list != declaration->order;
    return count;
}

// Where names repeat or people lie, a sentence needs none, as in "nobody works two days running".
static bool has_no_subject(const Declaration *declaration, const GArray *names) {
    return !count_outside_order(declaration, names) && declaration->items &&
           !declaration_groups(declaration) && !declaration_find(declaration, LIST_ANY);
}

// "Ann is away on Monday" rules the day out, unless the puzzle is about who is away when.
static bool is_absence(const WordProblem *problem, const char *text) {
    PATTERN(absent,
            "(?i)(?:\\b(?:away|unavailable|busy|on (?:leave|holiday|vacation)|(?:is|are) out)"
            "|['’]s out)\\b");
    PATTERN(says_more,
            "(?i)\\b(?:only|but|except|must|ha(?:s|ve) to|needs?|free|can|will|from)\\b");
    for (guint i = 0; i < problem->first_option; i++)
        if ((!i || word_problem_role(problem, i) != SENTENCE_STATES) &&
            pattern_matches(&absent, problem->sentences->pdata[i]))
            return false;
    return pattern_matches(&absent, text) && !pattern_matches(&says_more, text);
}

// "Which day" and "when" ask for a day. A sentence with several question words asks for no one
// list.
static const NameList *list_asked_for(const Declaration *declaration, const char *text) {
    PATTERN(several, "(?is)\\bwh\\w+\\b.*\\bwh\\w+");
    PATTERN(which_noun,
            "(?i)\\b(?:which|what) (?:of (?:the )?)?(?!(?:is|are|was|does|did|will)\\b)(\\w+)");
    PATTERN(when, "(?i)\\bwhen (?:is|are|does|do|did|should|will|can|must)\\b");
    if (pattern_matches(&several, text))
        return NULL;
    if (pattern_matches(&when, text) && declaration->order && declaration->order->names)
        return declaration->order;
    g_autofree char *noun = pattern_first(&which_noun, text, 1);
    for (guint i = 0; noun && i < declaration->list_count; i++)
        if (declaration->lists[i].kind <= LIST_SHARED &&
            mentions_all_words(noun, declaration->lists[i].label))
            return &declaration->lists[i];
    return NULL;
}

static void find_question_cues(SentenceFacts *facts, const Declaration *declaration) {
    PATTERN(how_many, "(?i)\\bhow many\\b");
    PATTERN(which, "(?i)\\b(?:wh(?:o|om|ose|ich|at|ere|en)|how)\\b");
    PATTERN(whether,
            "(?i)^(?:so,? |and |then )?(?:is|are|was|were|does|do|did|can|could|must|will)\\b"
            "(?! (?:you|anyone|someone)\\b)|\\bwhether\\b");
    PATTERN(of_honesty,
            "(?i)\\b(?:wh(?:o|ich)|how many)\\b[^,;]*\\b(?:l(?:ie[sd]|ying|iars?)|fibb\\w+"
            "|truth\\w*|honest)\\W*$");
    PATTERN(of_all,
            "(?i)\\b(?:order|arrange|each|every|all\\b|whole|plan|rota|schedul|timetabl|seating"
            "|assign|rank|sequence|solution|result|line-?up|the[ym]|we\\b|us\\b|how\\b)"
            "|\\bwh\\w+\\b.*\\bwh\\w+");
    PATTERN(has_condition, "(?i)\\b(?:if|given|assuming)\\b");
    facts->asks_how_many = pattern_matches(&how_many, facts->text);
    facts->asks_for = list_asked_for(declaration, facts->text);
    facts->asks_which =
        pattern_matches(&which, facts->text) && !pattern_matches(&whether, facts->text);
    facts->asks_of_one = facts->asks_which && !pattern_matches(&of_all, facts->text);
    facts->asks_of_honesty =
        pattern_matches(&of_honesty, facts->text) && !pattern_matches(&has_condition, facts->text);
}

// A small model that may add a relation or a distance often does, where the sentence has none.
static void find_order_cues(SentenceFacts *facts, const Declaration *declaration) {
    PATTERN(direction, "(?i)\\b" DIRECTION);
    PATTERN(
        may_be_exact,
        "(?i)\\d|\\b(?:immediate\\w*|direct\\w*|straight|just|right (?!of\\b)\\w|next|one|two|three"
        "|four|five|half|hour|(?:" UNITS ") " DIRECTION ")");
    PATTERN(english, "(?i)\\b(?:is|are|the|can|and|for|must)\\b");
    PATTERN(may_relate, "(?i)\\b(?:until|till|by|since|from|onwards?|between|next|beside|adjacent"
                        "|opposite|across|faces|follow\\w*|preced\\w*|least|most|earliest|latest"
                        "|running|row|consecutive|back)\\b");
    bool has_direction = pattern_matches(&direction, facts->text);
    facts->is_never_exact = has_direction && !pattern_matches(&may_be_exact, facts->text);
    facts->relates_nothing = !has_direction && pattern_matches(&english, facts->text) &&
                             !pattern_matches(&may_relate, facts->text) &&
                             count_outside_order(declaration, facts->names) == 1;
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
        find_question_cues(&facts, declaration);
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
    find_order_cues(&facts, declaration);
    if (facts.relates_nothing && facts.names->len > 1 && !pattern_matches(&negative, text))
        facts.is_negative = is_absence(problem, text);
    return facts;
}

void sentence_facts_clear(SentenceFacts *facts) {
    g_array_unref(facts->names);
}
