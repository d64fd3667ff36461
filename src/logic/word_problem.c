#include "logic/word_problem.h"

#include "base/pattern.h"
#include "base/text.h"
#include "read/answers/choice_answer.h"

#include <string.h>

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
    ChoiceOptions options = {0};
    gssize start = choice_options_in_text(&options, text);
    WordProblem problem = {g_strndup(text, start < 0 ? strlen(text) : (gsize)start),
                           g_ptr_array_new_with_free_func(g_free)};
    if (options.count)
        pattern_replace(&options_heading, &problem.story, "");
    g_autofree char *plain = g_strdup(g_strstrip(problem.story));
    pattern_replace(&wrapped_line, &plain, " ");
    pattern_replace(&list_mark, &plain, "\n");
    g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
    for (char **line = lines; *line; line++)
        add_sentences(problem.sentences, g_strstrip(*line), keeps_speech);
    problem.first_option = problem.sentences->len;
    for (guint i = 0; i < options.count; i++)
        g_ptr_array_add(problem.sentences, g_strdup(options.texts[i]));
    choice_options_clear(&options);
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
