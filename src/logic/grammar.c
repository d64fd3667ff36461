#include "logic/grammar.h"

#include "base/pattern.h"
#include "logic/mentions.h"
#include "logic/phrase_reader.h"
#include "logic/phrases.h"

// Adds a phrase to the alternatives of a rule. With `may_start`, its first letter may be in either
// case: a model that cannot start a line as it wants to would write something else altogether.
static void add_literal(GString *rule, const char *text, bool may_start) {
    g_string_append(rule, rule->len ? " | " : "");
    if (may_start && g_ascii_isalpha(*text)) {
        g_string_append_printf(rule, "[%c%c] ", g_ascii_tolower(*text), g_ascii_toupper(*text));
        text++;
    }
    g_string_append_c(rule, '"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            g_string_append_c(rule, '\\');
        g_string_append_c(rule, *text);
    }
    g_string_append_c(rule, '"');
}

// The phrases have a | between them.
static char *any_phrase(const char *all) {
    g_auto(GStrv) phrases = g_strsplit(all, "|", -1);
    GString *rule = g_string_new(NULL);
    for (char **phrase = phrases; *phrase; phrase++)
        add_literal(rule, *phrase, false);
    return g_string_free(rule, FALSE);
}

// Defines a rule as one of some phrases. `others` may be NULL.
static void add_phrases(GString *grammar, const char *name, const char *some, const char *others) {
    g_autofree char *all = g_strjoin("|", some, others, NULL);
    g_autofree char *rule = any_phrase(all);
    g_string_append_printf(grammar, "%s ::= %s\n", name, rule);
}

typedef struct {
    GString *text;
    const Declaration *declaration;
    const SentenceFacts *sentence;
    GArray *names; // Name: all that the translation may use, other than numbers
} Grammar;

typedef bool NameFilter(const Name *name, const Name *subject);

static bool is_any(const Name *name, const Name *subject) {
    return true;
}

static bool is_of_another_list(const Name *name, const Name *subject) {
    return !subject || name->list != subject->list;
}

static bool is_another(const Name *name, const Name *subject) {
    return !subject || name->list != subject->list || name->index != subject->index;
}

static bool is_another_of_its_list(const Name *name, const Name *subject) {
    return !subject || (name->list == subject->list && name->index != subject->index);
}

// The names that pass, as one of which in brackets; NULL if none does.
static char *names_where(const Grammar *grammar, NameFilter *passes, const Name *subject) {
    g_autoptr(GString) rule = g_string_new(NULL);
    for (guint i = 0; i < grammar->names->len; i++) {
        const Name *name = &g_array_index(grammar->names, Name, i);
        if (!passes(name, subject))
            continue;
        add_literal(rule, name->list->names[name->index], true);
        if (*name_synonym(*name))
            add_literal(rule, name_synonym(*name), false);
    }
    return rule->len ? g_strdup_printf("(%s)", rule->str) : NULL;
}

static void add_choice(GString *rule, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void add_choice(GString *rule, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_string_append(rule, rule->len ? " | " : "");
    g_string_append_vprintf(rule, format, arguments);
    va_end(arguments);
}

// A rule needs an alternative. The readers refuse the one that an empty rule gets.
static void add_rule(const Grammar *grammar, const char *name, const char *choices) {
    g_string_append_printf(grammar->text, "%s ::= %s\n", name,
                           choices && *choices ? choices : "\"?\"");
}

static void add_order_words(const Grammar *grammar) {
    const NameList *list = grammar->declaration->order;
    const NameOrder *order = &list->order;
    GString *text = grammar->text;
    g_autofree char *ordinals = g_strjoinv("|", (char **)ordinal_words);
    add_phrases(text, "at-once", AT_ONCE, NULL);
    add_phrases(text, "next-to", NEXT_TO,
                order->shape == ORDER_CIRCLE && list->count % 2 == 0 ? OPPOSITE : NULL);
    add_phrases(text, "towards", order->towards[0], order->towards[1]);
    add_phrases(text, "unit", UNITS, NULL);
    add_rule(grammar, "distance",
             "\"exactly \"? ([1-9] digit? | count) \" \" (unit \"s\"? \" \")?");
    if (order->shape == ORDER_CIRCLE)
        return;
    add_phrases(text, "ordinal", ordinals, NULL);
    add_phrases(text, "end", order->ends[0], order->ends[1]);
    g_string_append_printf(
        text,
        "place ::= \"the \"? (end | ordinal ((\" from \" \"the \"? | \" to \" | \"-to-\" "
        "| [- ]) end)%s)",
        order->is_scale ? "" : "?");
    // A model that starts with "in" or "at" would be forced into these, so each needs a cue.
    PATTERN(middle, "(?i)\\b(?:middle|cent(?:re|er|ral))");
    PATTERN(edge, "(?i)\\b(?:ends?|edges?|outside|outer|aisle)\\b");
    PATTERN(day_part, "(?i)morning|noon|evening|lunch|night");
    PATTERN(digit, "\\d");
    PATTERN(parity, "(?i)\\b(?:odd|even)\\b");
    const char *sentence = grammar->sentence->text;
    const char *cued[] = {
        pattern_matches(&middle, sentence) ? IN_THE_MIDDLE : NULL,
        pattern_matches(&edge, sentence) ? AT_AN_END : NULL,
        order->is_of_times && pattern_matches(&day_part, sentence) ? DAY_PARTS : NULL,
        order->is_numbered && pattern_matches(&parity, sentence) ? PARITIES : NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(cued); i++) {
        g_autofree char *phrases = cued[i] ? any_phrase(cued[i]) : NULL;
        if (phrases)
            g_string_append_printf(text, " | %s", phrases);
    }
    g_autofree char *in_place = any_phrase(IN_PLACE);
    if (order->is_numbered && !list->names && pattern_matches(&digit, sentence))
        g_string_append_printf(text, " | (%s) \" \" digit (list-joint digit){0,3}", in_place);
    g_string_append_c(text, '\n');
}

// `others` are the names that the subject can stand in some order to, or NULL.
static void add_order_choices(const Grammar *grammar, GString *rule, const char *others) {
    const SentenceFacts *sentence = grammar->sentence;
    if (grammar->declaration->order->order.shape == ORDER_LINE)
        add_choice(rule, "place");
    if (!others || sentence->relates_nothing)
        return;
    add_choice(rule, "%s towards \" \" %s (joint %s)?",
               sentence->is_immediate     ? "(at-once \" \" | (\"one \" | \"1 \") unit \" \")"
               : sentence->has_distance   ? "distance"
               : sentence->is_never_exact ? ""
                                          : "(at-once \" \" | distance)?",
               others, others);
    if (sentence->is_immediate || sentence->has_distance)
        return;
    add_choice(rule, "(%snext-to \" \") %s (joint %s)?",
               sentence->is_never_exact ? "" : "distance \"from \" | ", others, others);
    add_choice(rule, "(at-once \" \")? \"between \" %s \" and \" %s", others, others);
}

// Defines predicate-ID: what can be said of the subject, or of anything where that is NULL. Ruling
// out nonsense such as "Ann is on Bob" matters, as it keeps the model from starting a phrase that
// it could finish in no other way.
static void add_predicate(const Grammar *grammar, const char *id, const Name *subject) {
    bool has_groups = declaration_groups(grammar->declaration) != NULL;
    g_autofree char *matches = names_where(grammar, is_of_another_list, subject);
    g_autofree char *peers = names_where(grammar, is_another_of_its_list, subject);
    g_autofree char *others = names_where(grammar, is_another, subject);
    g_autoptr(GString) rule = g_string_new(NULL);
    if (matches)
        add_choice(rule, "(matching \" \")? \"the \"? %s (\", \" %s){0,4}", matches, matches);
    if (peers && has_groups)
        add_choice(rule, "grouping \" \" %s", peers);
    if (has_groups && !subject)
        add_choice(rule, "pairing");
    if (grammar->declaration->order)
        add_order_choices(grammar, rule, others);
    if (grammar->declaration->order && !subject)
        add_choice(rule, "next-to (\" each other\"%s)", has_groups ? " | \" itself\"" : "");
    g_autofree char *name = g_strconcat("complement-", id, NULL);
    add_rule(grammar, name, rule->str);
    g_string_append_printf(grammar->text, "predicate-%s ::= \" \" verb \" \" %s (joint %s){0,3}",
                           id, name, name);
    if (matches && !grammar->sentence->is_negative)
        g_string_append_printf(grammar->text, " | \" is only \" %s ((\" or \" | \", \") %s){0,4}",
                               matches, matches);
    g_string_append(grammar->text, has_groups ? " | \" has \" bounds \" \" label\n" : "\n");
}

static void add_claims_about_names(const Grammar *grammar, GString *atom) {
    const Declaration *declaration = grammar->declaration;
    g_autofree char *all = names_where(grammar, is_any, NULL);
    add_rule(grammar, "name", all);
    add_phrases(grammar->text, "verb", NEGATIVE_VERBS,
                grammar->sentence->is_negative ? NULL : POSITIVE_VERBS);
    add_phrases(grammar->text, "matching", MATCHING_WORDS, NULL);
    add_phrases(grammar->text, "grouping", "with|" SAME_GROUP, OTHER_GROUP);
    add_phrases(grammar->text, "pairing", TOGETHER, APART);
    if (declaration->order)
        add_order_words(grammar);
    add_predicate(grammar, "any", NULL);
    for (guint i = 0; i < grammar->names->len; i++) {
        const Name *name = &g_array_index(grammar->names, Name, i);
        g_autofree char *id = g_strdup_printf("%u", i);
        g_autoptr(GString) spelt = g_string_new(NULL);
        add_literal(spelt, name->list->names[name->index], true);
        add_predicate(grammar, id, name);
        add_choice(atom, "%s predicate-%u", spelt->str, i);
    }
    if (grammar->sentence->names->len > 1) {
        add_choice(atom, "\"neither \"? name (joint name){1,3} predicate-any");
        add_choice(atom, "bounds \" of \" name (list-joint name){1,4} predicate-any");
        if (declaration->order)
            add_choice(atom, "bounds \" between \" name \" and \" name");
    }
    if (declaration_groups(declaration) || declaration_find(declaration, LIST_ANY))
        add_choice(atom, "(bounds | \"all\" | \"each of \" label) predicate-any");
}

static void add_claims_about_numbers(const Grammar *grammar, GString *atom,
                                     const NameList *numbers) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < numbers->count; i++)
        add_literal(names, numbers->names[i], true);
    add_choice(names, "literal | \"(\" sum \")\"");
    add_rule(grammar, "factor", names->str);
    add_rule(grammar, "sum", "factor (\" \" [-+*] \" \" factor | \" \" [/%] \" \" literal){0,9}");
    add_rule(grammar, "literal", "[0-9]{1,9} (\".\" [0-9]{1,2})?");
    add_choice(atom,
               "sum (\" \" (\"=\" | \"!=\" | [<>] \"=\"?) \" \" sum | \" is even\" | \" is odd\")");
}

static void add_questions(const Grammar *grammar) {
    const Declaration *declaration = grammar->declaration;
    const NameList *order = declaration->order;
    g_autoptr(GString) rule = g_string_new(NULL);
    const SentenceFacts *sentence = grammar->sentence;
    if (!sentence->asks_which)
        add_choice(rule, "\"is it true that \" claim");
    for (guint i = 0; i < declaration->list_count; i++) {
        const NameList *list = &declaration->lists[i];
        if (list->kind > LIST_HONESTY || (sentence->asks_how_many && !list->order.is_numbered) ||
            (sentence->asks_for && list != sentence->asks_for))
            continue;
        g_autofree char *id = g_strdup_printf("list-%u", i);
        g_autoptr(GString) label = g_string_new(NULL);
        add_literal(label, list->label, false);
        add_predicate(grammar, id, &(Name){list, G_MAXUINT});
        add_choice(rule, "\"which of \" %s predicate-%s", label->str, id);
    }
    if (declaration->items && !sentence->asks_for)
        add_choice(rule, "\"how many\" predicate-any");
    if (declaration->items && !sentence->asks_of_one)
        add_choice(rule, "\"what is the whole arrangement\"");
    if (order && order->order.shape == ORDER_LINE && !order->names)
        add_choice(rule, "\"what place is \" name (\" from \" end)?");
    if (declaration_find(declaration, LIST_NUMBERS))
        add_choice(rule, "\"what is \" sum");
    if (sentence->has_options)
        add_choice(rule, "\"which option \" (\"must\" | \"can\" | \"cannot\") \" be true\"");
    g_string_append_printf(grammar->text, "question ::= (%s) \"?\"\n", rule->str);
}

// A model with room for more lines than the sentence has clauses fills them with guesses.
static void add_root(const Grammar *grammar, bool may_be_skipped) {
    const SentenceFacts *sentence = grammar->sentence;
    g_autoptr(GString) rule = g_string_new(may_be_skipped ? "\"" SKIP "\"" : "");
    if (sentence->role != SENTENCE_STATES)
        add_choice(rule, "question (\"\\n\" (claim | question)){0,%u}", sentence->further_clauses);
    else if (sentence->is_conditional)
        add_choice(rule, "conditional");
    else
        add_choice(rule, "claim (\"\\n\" claim){0,%u}", sentence->further_clauses);
    if (sentence->role == SENTENCE_STATES && declaration_find(grammar->declaration, LIST_HONESTY))
        add_choice(rule, "name \" says \" claim");
    add_rule(grammar, "root", rule->str);
}

char *translation_grammar(const Declaration *declaration, const SentenceFacts *sentence,
                          bool may_be_skipped) {
    g_autoptr(GArray) names = g_array_copy(sentence->names);
    g_autoptr(GString) labels = g_string_new(NULL);
    for (guint i = 0; i < declaration->list_count; i++) {
        const NameList *list = &declaration->lists[i];
        if (list->kind <= LIST_HONESTY)
            add_literal(labels, list->label, false);
        bool is_implied = list->names && list->kind != LIST_NUMBERS &&
                          list_needs_no_mention(list) &&
                          !(list->kind == LIST_ONLY_ONE && sentence->asks_of_honesty);
        for (guint j = 0; is_implied && j < list->count; j++)
            g_array_append_vals(names, &(Name){list, j}, 1);
    }
    Grammar grammar = {
        g_string_new("conditional ::= \"if \" atoms \" then \" atoms\n"
                     "claim ::= conditional | atoms (\" exactly when \" atoms)?\n"
                     "atoms ::= atom (joint atom){0,3}\n"
                     "joint ::= \" or \" | \" nor \" | \" and \"\n"
                     "list-joint ::= joint | \", \"\n"
                     "bounds ::= (\"exactly \" | \"at least \" | \"at most \") (digit | count)\n"
                     "count ::= \"one\" | \"two\" | \"three\" | \"four\" | \"five\"\n"
                     "digit ::= [0-9]\n"),
        declaration, sentence, names};
    add_root(&grammar, may_be_skipped);
    add_rule(&grammar, "label", labels->str);
    g_autoptr(GString) atom = g_string_new("bounds \" of (\" claim (\"; \" claim){1,7} \")\"");
    if (declaration->items)
        add_claims_about_names(&grammar, atom);
    if (declaration_find(declaration, LIST_NUMBERS))
        add_claims_about_numbers(&grammar, atom, declaration_find(declaration, LIST_NUMBERS));
    add_rule(&grammar, "atom", atom->str);
    if (sentence->role != SENTENCE_STATES)
        add_questions(&grammar);
    return g_string_free(grammar.text, FALSE);
}
