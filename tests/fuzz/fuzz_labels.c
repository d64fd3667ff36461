#include "support.h"

#include "read/answers/label.h"

// Three lines: the options, a label and a reply.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = fuzz_text(data, size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", 3);
    if (g_strv_length(lines) < 3)
        return 0;
    ChoiceOptions options = {0};
    choice_options_read(&options, lines[0]);
    g_autofree char *lettered = choice_options_lettered(&options);
    require_valid(lettered);
    for (AnswerType type = 0; type < ANSWER_REGEX; type++) {
        AnswerReader reader = {type, .options = &options};
        Label label = {lines[1], size % (LABEL_OPTION_TEXT + 1)};
        g_autoptr(GError) error = NULL;
        g_autofree char *answer = answer_read(&reader, lines[2]);
        g_autoptr(RightAnswers) right = label_read(&reader, &label, &error);
        g_assert(!right != !error);
        if (right)
            right_answers_allow(right, answer, lines[2]);
    }
    choice_options_clear(&options);
    return 0;
}
