#include "logic/word_problem.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

// Finds the last run of marks such as (A), (B) or "A." at the start of a line, and returns the
// offset of its first, or -1. A lettered list with a question after it is of clues, and no options.
static gssize find_options(const char *text, GPtrArray *options) {
    PATTERN(option, "(?m)(?:^[ \\t]*\\(?([A-Za-z])[.):]|(?<=\\s)\\(([A-Za-z])\\))[ \\t]+"
                    "(.+?)(?=[ \\t]+\\([A-Za-z]\\)[ \\t]|\\s*$)");
    int start = -1;
    int end = 0;
    pattern_foreach(&option, text, match) {
        g_autofree char *on_its_line = g_match_info_fetch(match, 1);
        g_autofree char *within_a_line = g_match_info_fetch(match, 2);
        guint letter = (guint)(g_ascii_toupper(*on_its_line ? *on_its_line : *within_a_line) - 'A');
        if (letter == 0) {
            g_ptr_array_set_size(options, 0);
            g_match_info_fetch_pos(match, 0, &start, NULL);
        }
        if (letter == options->len) {
            g_ptr_array_add(options, g_match_info_fetch(match, 3));
            g_match_info_fetch_pos(match, 0, NULL, &end);
        }
    }
    if (options->len > 1 && !strchr(text + end, '?'))
        return start;
    g_ptr_array_set_size(options, 0);
    return -1;
}

static bool ends_inside_quotes(const char *text, size_t length) {
    bool is_open = false;
    for (const char *at = text; at < text + length; at++) {
        if (*at == '"')
            is_open = !is_open;
        else if (g_str_has_prefix(at, "“") || g_str_has_prefix(at, "”"))
            is_open = g_str_has_prefix(at, "“");
    }
    return is_open;
}

// People who type in a hurry start sentences with a small letter, which sentence_length passes by.
// A semicolon ends a clue too.
static size_t typed_sentence_length(const char *text) {
    PATTERN(before_small_letter,
            "^.*?(?:\\b(?!etc\\.|approx\\.)\\w{3,}|[\\d'\")])(?:[.?!] +(?=\\p{Ll})|; +)");
    g_autofree char *sentence = g_strndup(text, sentence_length(text));
    g_autofree char *first = pattern_first(&before_small_letter, sentence, 0);
    return strlen(first ? first : sentence);
}

static void add_sentences(GPtrArray *sentences, const char *line, bool keeps_speech) {
    PATTERN(short_speech, "^\\w+(?: \\w+)?: [^.?!]+[.!] [^.?!]+[.!]?$");
    if (keeps_speech && pattern_matches(&short_speech, line)) {
        g_ptr_array_add(sentences, g_strdup(line));
        return;
    }
    while (*line) {
        size_t length = typed_sentence_length(line);
        while (keeps_speech && line[length] && ends_inside_quotes(line, length))
            length += typed_sentence_length(line + length);
        g_ptr_array_add(sentences, g_strstrip(g_strndup(line, length)));
        line += length;
    }
}

WordProblem word_problem_read(const char *text, bool keeps_speech) {
    PATTERN(options_heading, "(?i)(?:^|\\s)(?:options|choices|answers):?\\s*\\z");
    PATTERN(wrapped_line, "(?<=[^\\n]{56}[\\w,])[ \\r]*\\n(?=\\p{L}\\p{L})");
    PATTERN(list_mark,
            "(?m)(?:^[ \\t]*(?:[-*•]|\\(?(?:\\d\\d?|[a-z])[.)])|(?<=[.:;] )\\(?\\d\\d?\\))[ \\t]+");
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(g_free);
    gssize start = find_options(text, options);
    WordProblem problem = {g_strndup(text, start < 0 ? strlen(text) : (gsize)start),
                           g_ptr_array_new_with_free_func(g_free)};
    if (options->len)
        pattern_replace(&options_heading, &problem.story, "");
    g_autofree char *plain = g_strdup(g_strstrip(problem.story));
    pattern_replace(&wrapped_line, &plain, " ");
    pattern_replace(&list_mark, &plain, "\n");
    g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
    for (char **line = lines; *line; line++)
        add_sentences(problem.sentences, g_strstrip(*line), keeps_speech);
    problem.first_option = problem.sentences->len;
    g_ptr_array_extend_and_steal(problem.sentences, g_steal_pointer(&options));
    return problem;
}

void word_problem_clear(WordProblem *problem) {
    g_free(problem->story);
    g_ptr_array_unref(problem->sentences);
}

bool word_problem_has_options(const WordProblem *problem) {
    return problem->first_option < problem->sentences->len;
}

static bool has_question_mark(const WordProblem *problem, guint sentence) {
    return sentence < problem->first_option && strchr(problem->sentences->pdata[sentence], '?');
}

SentenceRole word_problem_role(const WordProblem *problem, guint sentence) {
    guint marked = 0;
    for (guint i = 0; i < problem->first_option; i++)
        marked += has_question_mark(problem, i);
    if (has_question_mark(problem, sentence))
        return marked == 1 ? SENTENCE_ASKS : SENTENCE_MAY_ASK;
    return !marked && sentence + 1 == problem->sentences->len && !word_problem_has_options(problem)
               ? SENTENCE_ASKS
               : SENTENCE_STATES;
}
