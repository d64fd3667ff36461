// Finds the source of an answer whose quotation is reworded or missing, as a small model's often
// is. The source is a sentence that the model was shown, and that has the answer's own words and
// every one of its numbers. It must also have most of the quotation's words or, where there is no
// quotation, stand at or just after a word of the question.
#include "graphs/findings/findings.h"

#include "read/answers/answer_span.h"
#include "read/findings/words.h"

#include <string.h>

static const double OF_QUOTE = 0.7, OF_QUOTED_ANSWER = 0.5, OF_BARE_ANSWER = 0.75;

static bool has_numbers_of(char *const *answer, char *const *words) {
    for (; *answer; answer++)
        if (strpbrk(*answer, "0123456789") && !g_strv_contains((const char *const *)words, *answer))
            return false;
    return true;
}

void finding_look_by_words(Finding *finding, Scope *scope) {
    g_autofree char *marked = span_marked(finding->text);
    g_autofree char *quotes = g_strjoinv(" ", finding->quotes);
    g_autofree char *question = scope_other_fields(scope);
    g_auto(GStrv) answer = words_with_content(marked ? marked : finding->text);
    g_auto(GStrv) quoted = words_with_content(quotes);
    g_auto(GStrv) asked = words_with_content(question);
    g_autoptr(GPtrArray) sentences = scope_sentences(scope);
    SourceRange source = {0};
    double best = 0;
    double asked_before = 0;
    for (guint i = 0; i < sentences->len; i++) {
        Slice slice = scope_slice(sentences->pdata[i], NULL);
        g_autofree char *text = g_strchomp(slice_copy(slice, slice.range));
        g_auto(GStrv) words = words_list(text);
        double of_answer = words_share(answer, words);
        double of_quote = words_share(quoted, words);
        double of_question = words_share(asked, words) + asked_before / 2;
        bool suits = *quoted ? of_quote >= OF_QUOTE && of_answer >= OF_QUOTED_ANSWER
                             : of_question > 0 && of_answer >= OF_BARE_ANSWER;
        if (suits && of_answer + of_quote + of_question > best && has_numbers_of(answer, words)) {
            best = of_answer + of_quote + of_question;
            source =
                (SourceRange){slice.field, {slice.range.from, slice.range.from + strlen(text)}};
        }
        asked_before = words_share(asked, words);
    }
    if (source.field)
        g_array_append_val(finding->sources, source);
}
