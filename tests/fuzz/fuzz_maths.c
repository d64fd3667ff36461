#include "support.h"

#include "read/answers/label.h"

#include <string.h>

// The first line is a label, and all of the text a reply.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const AnswerReader maths = {ANSWER_MATH};
    g_autofree char *text = fuzz_text(data, size);
    g_autofree char *line = g_strndup(text, strcspn(text, "\n"));
    g_autofree char *boxed = g_strdup_printf("\\boxed{%s}", text);
    g_autofree char *marked = g_strdup_printf("Answer: %s", text);
    const char *replies[] = {text, boxed, marked};
    const char *reply = replies[size % G_N_ELEMENTS(replies)];
    g_autofree char *answer = answer_read(&maths, reply);
    g_autofree char *key = answer ? answer_key(&maths, answer) : NULL;
    require_valid(answer);
    require_valid(key);
    g_autoptr(RightAnswers) right = label_read(&maths, &(Label){line}, NULL);
    if (right)
        right_answers_allow(right, answer, reply);
    return 0;
}
