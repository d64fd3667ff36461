// Keyword counting. An answer is a JSON object from keyword to count, and its error is the sum of
// the differences from the true counts. Given only a category, code can verify the counts that an
// answer gives, but cannot tell what it leaves out.
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "papers/papers.h"

#include <string.h>

enum { MOST_KEYWORDS = 1000, LARGEST_COUNT = 1000000000 };

static void add_count(json_t *counts, const char *keyword, gint64 count) {
    if (*keyword && count > 0)
        json_object_set_new(counts, keyword, json_integer(json_count_at(counts, keyword) + count));
}

// Counts each item of "a, b, a", with or without brackets and quotes.
static json_t *tally_list(const char *list) {
    PATTERN(padding, "^[\\s\\[\"']+|[\\s\\]\"']+$");
    g_auto(GStrv) items = text_split_items(list ? list : "", ",;\n");
    json_t *counts = json_object();
    for (char **item = items; *item; item++) {
        pattern_replace(&padding, item, "");
        add_count(counts, *item, 1);
    }
    return counts;
}

static json_t *listed_keywords(const RulesInput *problem) {
    return tally_list(json_text_at(problem->fields, "keywords"));
}

static bool tidy(const RulesInput *problem, GError **error) {
    g_autoptr(json_t) keywords = listed_keywords(problem);
    bool has_category = !text_is_blank(json_text_at(problem->fields, "category"));
    if (json_object_size(keywords) && has_category)
        return fail(error, ERROR_USAGE, "give either keywords or a category, not both");
    if (!json_object_size(keywords) && !has_category)
        json_object_set_new(problem->fields, "category", json_string("countries"));
    return json_object_size(keywords) <= MOST_KEYWORDS ||
           fail(error, ERROR_USAGE, "there are more than %d keywords", MOST_KEYWORDS);
}

// Pairs such as "Peru": 2 or - Peru: 2, so that single quotes and plain lists are read too.
static json_t *read_pairs(const char *text) {
    PATTERN(
        pair,
        "(?m)(?:^|[{,])[-*•\\s]{0,20}(?|\"([^\"\\n]{1,100})\"|'?([^\\n:,{}\"*]{1,100}?)'?)\\** ?[:=]\\** *[\"']?(\\d{1,9})[\"']?\\.?(?= *(?:[,}]|$))");
    g_autoptr(GMatchInfo) match = NULL;
    json_t *counts = g_regex_match(pattern_regex(&pair), text, 0, &match) ? json_object() : NULL;
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *keyword = g_strstrip(g_match_info_fetch(match, 1));
        g_autofree char *count = g_match_info_fetch(match, 2);
        add_count(counts, keyword, g_ascii_strtoll(count, NULL, 10));
    }
    return counts;
}

static char *read_text(const char *text, bool is_marked) {
    PATTERN(object, "\\{[^{}]*\\}");
    PATTERN(empty, "^\\{\\s*\\}$");
    g_autofree char *braced = (is_marked ? pattern_first : pattern_last)(&object, text, 0);
    if (braced && pattern_matches(&empty, braced))
        return g_strdup("{}");
    g_autoptr(json_t) counts =
        braced || !strchr(text, '{') ? read_pairs(braced ? braced : text) : NULL;
    return counts && json_object_size(counts) <= MOST_KEYWORDS ? json_to_text(counts, 0) : NULL;
}

// Scripts that are written without spaces have no edges to their words.
static bool continues_word(const char *at) {
    gunichar character = g_utf8_get_char(at);
    return g_unichar_isalnum(character) && !g_unichar_iswide(character);
}

static gint64 count_mentions(const char *text, const char *keyword) {
    gint64 count = 0;
    for (const char *at = text; (at = strstr(at, keyword)); at += strlen(keyword))
        count += (at == text || !continues_word(g_utf8_prev_char(at))) &&
                 !continues_word(at + strlen(keyword));
    return count;
}

// Word processors curl an apostrophe that a list of keywords has straight.
static char *comparable(const char *text, bool in_any_case) {
    PATTERN(curly, "[’ʼ]");
    char *plain = in_any_case ? text_folded(text) : text_squeezed(text);
    pattern_replace(&curly, &plain, "'");
    return plain;
}

static json_t *count_in_text(const RulesInput *problem, json_t *keywords, bool in_any_case) {
    g_autofree char *text = comparable(rules_input_field(problem, 0), in_any_case);
    json_t *counts = json_object();
    const char *keyword;
    json_t *unused;
    json_object_foreach(keywords, keyword, unused) {
        g_autofree char *sought = comparable(keyword, in_any_case);
        if (*sought && !json_object_get(counts, sought))
            add_count(counts, sought, count_mentions(text, sought));
    }
    return counts;
}

static void add_counts(json_t *total, const char *answer, bool in_any_case) {
    g_autoptr(json_t) counts = json_loads(answer ? answer : "{}", 0, NULL);
    const char *keyword;
    json_t *count;
    json_object_foreach(counts, keyword, count) {
        g_autofree char *key = comparable(keyword, in_any_case);
        add_count(total, key, CLAMP(json_integer_value(count), 0, LARGEST_COUNT));
    }
}

static RulesVerdict compare(json_t *wanted, json_t *given, const char *source) {
    g_autoptr(json_t) all = json_copy(given);
    json_object_update_missing(all, wanted);
    GPtrArray *messages = error_list_new();
    gint64 errors = 0;
    const char *keyword;
    json_t *unused;
    json_object_foreach(all, keyword, unused) {
        gint64 due = json_count_at(wanted, keyword);
        gint64 found = json_count_at(given, keyword);
        errors += ABS(due - found);
        if (due != found)
            error_list_add(messages, "%s has %" G_GINT64_FORMAT ", but %" G_GINT64_FORMAT " in %s",
                           keyword, found, due, source);
    }
    return rules_verdict_by_errors(errors, messages);
}

static RulesVerdict judge(const RulesInput *problem, const char *answer) {
    g_autoptr(json_t) keywords = listed_keywords(problem);
    bool has_list = json_object_size(keywords) > 0;
    g_autoptr(json_t) given = json_object();
    add_counts(given, answer, has_list);
    g_autoptr(json_t) wanted = problem->parts
                                   ? json_object()
                                   : count_in_text(problem, has_list ? keywords : given, has_list);
    for (const char *const *part = problem->parts; part && *part; part++)
        add_counts(wanted, *part, has_list);
    RulesVerdict verdict =
        compare(wanted, given, problem->parts ? "the parts together" : "the text");
    if (has_list || problem->parts)
        return verdict;
    // Mentions that it found count for it, or the empty answer would always win.
    const char *keyword;
    json_t *count;
    json_object_foreach(wanted, keyword, count) {
        verdict.score += json_number_value(count);
    }
    verdict.kind = MIN(verdict.kind, RULES_NO_ERROR_FOUND);
    return verdict;
}

// As "Zealand" does where the text has only "New Zealand".
static bool stands_only_in_others(json_t *counts, const char *name) {
    gint64 inside = 0;
    const char *other;
    json_t *count;
    json_object_foreach(counts, other, count) {
        if (strcmp(other, name) != 0)
            inside += count_mentions(other, name) * json_integer_value(count);
    }
    return inside >= json_count_at(counts, name);
}

static char *recount(const RulesInput *problem, const char *answer) {
    g_autoptr(json_t) keywords = listed_keywords(problem);
    bool has_list = json_object_size(keywords) > 0;
    g_autoptr(json_t) names = json_loads(answer, 0, NULL);
    g_autoptr(json_t) in_text = count_in_text(problem, names, has_list);
    g_autoptr(json_t) counts = json_object();
    const char *name;
    json_t *unused;
    json_object_foreach(names, name, unused) {
        g_autofree char *key = comparable(name, has_list);
        if (has_list || !stands_only_in_others(in_text, key))
            add_count(counts, name, json_count_at(in_text, key));
    }
    return json_to_text(counts, 0);
}

// A label is an object of counts, or a list with an item for each mention.
static Grade grade(const RulesInput *problem, const char *answer, const char *label,
                   GError **error) {
    g_autoptr(json_t) keywords = listed_keywords(problem);
    bool has_list = json_object_size(keywords) > 0;
    if (!label && !has_list)
        return (Grade){GRADE_NONE};
    g_autoptr(json_t) given = json_object();
    g_autoptr(json_t) wanted = label ? json_object() : count_in_text(problem, keywords, true);
    g_autoptr(json_t) tally = label && !strchr(label, '{') ? tally_list(label) : NULL;
    g_autofree char *counts =
        tally ? json_to_text(tally, 0) : read_text(label ? label : "{}", true);
    if (!counts) {
        fail(error, ERROR_USAGE, "the label is neither an object of counts nor a list of mentions");
        return (Grade){GRADE_NONE};
    }
    add_counts(wanted, counts, has_list);
    add_counts(given, answer, has_list);
    g_auto(RulesVerdict) verdict = compare(wanted, given, "the label");
    return grade_by_errors((gint64)-verdict.score, answer != NULL);
}

static bool lacks_proof(const RulesInput *problem) {
    return !text_is_blank(json_text_at(problem->fields, "category"));
}

const Rules keywords_rules = {
    .name = "keywords",
    .judge = judge,
    .tidy = tidy,
    .read_text = read_text,
    .grade = grade,
    .may_prove_right = true,
    .lacks_proof = lacks_proof,
    .judges_merges = true,
    .recount = recount,
};
