#include "harness.h"

#include "base/limits.h"
#include "read/answers/label.h"

#include <string.h>

static const AnswerReader maths = {ANSWER_MATH};

static const char *const wrappings[][2] = {
    {"So $\\boxed{", "}$."},
    {"Answer: $", "$"},
    {"Answer: ", ""},
    {"The final answer is \\(", "\\)."},
    {"<think>\\boxed{99}</think>First 1 + 1 = 2.\n\n**Final Answer:** $",
     "$\n\nI hope this helps!"},
    {"Answer:\n\\[\n", "\n\\]"},
    {"<answer>", "</answer><|im_end|>"},
    {"答案：$", "$。"},
    {"\\fbox{", "}\n\nQuestion: And 2 more?\nAnswer: 98"},
};

static char *wrapped(size_t wrapping, const char *text) {
    return g_strconcat(wrappings[wrapping][0], text, wrappings[wrapping][1], NULL);
}

static int check_grade(const char *label, const char *reply, bool is_right) {
    g_autofree char *answer = answer_read(&maths, reply);
    g_autoptr(RightAnswers) right = label_read(&maths, &(Label){(char *)label}, NULL);
    if ((right && right_answers_allow(right, answer, reply)) == is_right)
        return 0;
    g_printerr("[%s], read as [%s], is %s [%s]\n", reply, answer ? answer : "nothing",
               is_right ? "not" : "taken for", label);
    return 1;
}

static int check_pair(char **cells) {
    int failures = 0;
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(wrappings); i++) {
        g_autofree char *reply = wrapped(i / 2, cells[i % 2 ? 0 : 2]);
        failures += check_grade(cells[i % 2 ? 2 : 0], reply, *cells[1] == '=');
    }
    return failures;
}

static void spellings_compare_by_value(void **state) {
    assert_int_equal(check_table("maths_pairs.txt", check_pair), 0);
}

// In each spelling, P and Q stand for two numbers with no common factor, S and T for twice those,
// and U for P squared times Q. Different families, or numbers, are different values.
static const char *const families[][6] = {
    {"\\frac{P}{Q}", "P/Q", "\\dfrac{S}{T}", "P \\div Q", "P \\cdot Q^{-1}",
     "\\left(\\tfrac{P}{Q}\\right)"},
    {"-P.Q", "−P.Q", "-P.Q0", "-(P.Q)", "-\\$P.Q", "x = -P.Q"},
    {"P\\sqrt{Q}", "P√Q", "\\sqrt{U}", "P*sqrt(Q)", "P \\cdot Q^{1/2}", "\\frac{S\\sqrt Q}{2}"},
    {"\\frac{P\\pi}{Q}", "Pπ/Q", "\\frac{P}{Q}\\pi", "P*pi/Q", "\\pi \\times \\frac{S}{T}",
     "(P/Q)\\,\\pi"},
    {"P + Qi", "Qi+P", "P + Q\\mathrm{i}", "i(Q - Pi)", "\\frac{S+Ti}{2}", "P - Qi^3"},
    {"(P, -Q)", "\\left( P,-Q \\right)", "\\begin{pmatrix} P \\\\ -Q \\end{pmatrix}",
     "x = P, y = -Q", "\\langle P, -Q \\rangle", "(S/2, −Q)"},
    {"[-P, Q)", "-P \\le x < Q", "x \\in [-P,Q)", "[-P, 0] \\cup (0, Q)", "Q > x ≥ -P",
     "[-P,\\infty) \\cap (-\\infty,Q)"},
    {"\\{P, -Q\\}", "-Q, P", "P \\text{ and } -Q", "\\{-Q, P, P\\}", "x = P \\text{ or } x = -Q",
     "\\left\\{ \\frac{S}{2},-Q \\right\\}"},
    {"Px^2 - Qx", "x(Px - Q)", "-Qx + Px²", "P*x**2 - Q*x", "\\frac{Sx^{2}-Tx}{2}",
     "f(x) = Px^2-Qx"},
    {"Px + Qy = 1", "Sx + Ty = 2", "1 - Px - Qy = 0", "y = \\frac{1 - Px}{Q}", "Qy = 1-Px",
     "x = (1 - Qy)/P"},
    {"\\begin{pmatrix} P & 0 \\\\ 1 & Q \\end{pmatrix}", "\\begin{bmatrix}P&0\\\\1&Q\\end{bmatrix}",
     "\\frac12\\begin{pmatrix}S&0\\\\2&T\\end{pmatrix}",
     "\\left[\\begin{array}{cc}P&0\\\\1&Q\\\\\\end{array}\\right]",
     "A = \\begin{pmatrix}P&0\\\\1&Q\\end{pmatrix}",
     "-\\begin{pmatrix}-P&0\\\\-1&-Q\\end{pmatrix}"},
};

typedef struct {
    int family, p, q;
} Drawn;

static Drawn draw_value(GRand *random) {
    static const int primes[] = {2, 3, 7, 11, 13, 17, 97, 101};
    int first = g_rand_int_range(random, 0, G_N_ELEMENTS(primes));
    int second =
        (first + g_rand_int_range(random, 1, G_N_ELEMENTS(primes))) % (int)G_N_ELEMENTS(primes);
    return (Drawn){g_rand_int_range(random, 0, G_N_ELEMENTS(families)), primes[first],
                   primes[second]};
}

static char *spell(GRand *random, Drawn value) {
    static const char names[] = "PQSTU";
    const int numbers[] = {value.p, value.q, 2 * value.p, 2 * value.q, value.p * value.p * value.q};
    GString *text = g_string_new(NULL);
    for (const char *at = families[value.family][g_rand_int_range(random, 0, 6)]; *at; at++) {
        if (strchr(names, *at))
            g_string_append_printf(text, "%d", numbers[strchr(names, *at) - names]);
        else
            g_string_append_c(text, *at);
    }
    return g_string_free(text, FALSE);
}

static char *key_of(const char *reply) {
    g_autofree char *answer = answer_read(&maths, reply);
    return answer ? answer_key(&maths, answer) : NULL;
}

static void a_value_is_read_back_from_any_spelling_and_equals_no_other(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(14);
    int failures = 0;
    for (int round = 0; round < 1500 && failures < 10; round++) {
        Drawn value = draw_value(random);
        Drawn other = draw_value(random);
        other.family = round % 2 ? value.family : other.family;
        g_autofree char *label = spell(random, value);
        g_autofree char *same = spell(random, value);
        g_autofree char *different = spell(random, other);
        g_autofree char *right = wrapped((size_t)round % G_N_ELEMENTS(wrappings), same);
        g_autofree char *wrong = wrapped((size_t)round % G_N_ELEMENTS(wrappings), different);
        g_autofree char *boxed = wrapped(0, label);
        g_autofree char *label_key = key_of(boxed);
        g_autofree char *right_key = key_of(right);
        g_autofree char *wrong_key = key_of(wrong);
        bool is_same = memcmp(&value, &other, sizeof value) == 0;
        failures += check_grade(label, right, true) + differs(right, right_key, label_key) +
                    check_grade(label, wrong, is_same) +
                    ((g_strcmp0(wrong_key, label_key) == 0) != is_same);
    }
    assert_int_equal(failures, 0);
}

static char *repeated(const char *before, const char *piece, int times, const char *after) {
    GString *text = g_string_new(before);
    while (times--)
        g_string_append(text, piece);
    return g_string_free(g_string_append(text, after), FALSE);
}

static void what_is_past_a_limit_is_unreadable(void **state) {
    g_autofree char *closing = repeated("1", ")", LIMIT_MATH_DEPTH + 1, "}");
    char *replies[] = {repeated("\\boxed{", "(", LIMIT_MATH_DEPTH + 1, closing),
                       repeated("\\boxed{", "\\sqrt ", LIMIT_MATH_DEPTH + 1, "2}"),
                       repeated("Answer: ", "1+", LIMIT_MATH_BYTES, "1"),
                       repeated("Answer: ", "1+", 20 * LIMIT_MATH_BYTES, "1"),
                       repeated("It is ", "7", 20 * LIMIT_MATH_BYTES, ""),
                       g_strdup("\\boxed{9^{9^{9}}}"),
                       g_strdup("\\boxed{1e999999999999}"),
                       g_strdup("\\boxed{1000000!}"),
                       g_strdup("\\boxed{\\frac{1}{0}}")};
    for (size_t i = 0; i < G_N_ELEMENTS(replies); i++) {
        g_autofree char *reply = replies[i];
        assert_null(answer_read(&maths, reply));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spellings_compare_by_value),
        cmocka_unit_test(a_value_is_read_back_from_any_spelling_and_equals_no_other),
        cmocka_unit_test(what_is_past_a_limit_is_unreadable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
