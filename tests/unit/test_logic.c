// Declarations, sentences and the constraint language, as read and as solved.
#include "harness.h"

#include "logic/clauses.h"
#include "logic/deduction.h"
#include "logic/mentions.h"

#define ROW "kind: row\nlist of people: A, B, C"
#define TABLE "kind: round table\nlist of people: A, B, C, D, E, F"
#define ROTA(slots) "kind: schedule\nlist of people: A, B, C\nlist of slots: " slots
#define WEEK "kind: schedule\nlist of people: A, B, C, D\nlist of slots: Monday to Thursday"
#define LIARS "kind: liars\nlist of people: A, B\nhonesty: "
#define AGES "kind: equations\nnumbers: x, y | 0 to 100"
#define WHOLE "\nwhat is the whole arrangement?"

static char *joined(GPtrArray *texts) {
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < texts->len; i++)
        g_string_append_printf(text, "%s%s", i ? " / " : "", (char *)texts->pdata[i]);
    return g_string_free(text, FALSE);
}

// The answers that the lines leave, or what stands in their way.
static char *solved(const char *declared, const char *lines) {
    g_autoptr(Declaration) declaration = declaration_read(declared, NULL);
    assert_non_null(declaration);
    g_autoptr(Variables) variables = variables_new(declaration);
    g_autoptr(Translation) translation = translation_read(variables, lines, NULL);
    if (!translation)
        return g_strdup("unreadable");
    g_auto(WordProblem) problem = word_problem_read("Well?", false);
    g_auto(Deduction) found = deduce(variables, &problem, (const Translation *[]){translation});
    return found.kind == DEDUCED_CLASH      ? g_strdup("clash")
           : found.kind == DEDUCED_TOO_HARD ? g_strdup("too hard")
                                            : joined(found.answers);
}

static void check_puzzles(const char *const (*cases)[3], size_t count) {
    int failures = 0;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *got = solved(cases[i][0], cases[i][1]);
        failures += differs(cases[i][1], got, cases[i][2]);
    }
    assert_int_equal(failures, 0);
}

static void each_form_means_what_it_says(void **state) {
    static const char *const cases[][3] = {
        {ROW, "A is right of B\nC is in the middle" WHOLE, "B, C, A"},
        {ROW, "- a is second from the right.\n`B is last`" WHOLE, "C, A, B"},
        {ROW, "A and B are not next to each other\nwhich of people is second?", "C"},
        {ROW, "neither A nor B is first\nwhat place is C from last?", "3"},
        {ROW, "A is between B and C\nis it true that B is at an end?", "yes"},
        {ROW, "A is first exactly when B is last\nB is last\nwhat place is C?", "2"},
        {ROW, "exactly 1 of (A is first; A is not last)\nwhat place is A?", "2"},
        {ROW, "A is before B\nB is before A" WHOLE, "clash"},
        {TABLE, "A is opposite B\nC is left of A\nis it true that C is next to B?", "no"},
        {TABLE, "at least 2 between A and B\nis it true that A is opposite B?", "yes"},
        {"kind: ranking\nlist of trees: A, B, C\nscale: tallest (taller than) to shortest "
         "(shorter than)",
         "A is shorter than B\nC is second-tallest" WHOLE, "B, C, A"},
        {ROTA("1, 2, 3"), "A is 2 and before B\nwhich of people is 3?", "B"},
        {ROTA("9 a.m., 10 a.m., 2 p.m."), "A is 9 a.m.\nB is in the morning\nwhat place is C?",
         "3"},
        {ROTA("9:00, 9:30, 10:00"), "A is 1 hour after B\nwhich of slots is C?", "9:30"},
        {"kind: schedule\nlist of people: A, B\nlist of days: Monday, Tuesday, Wednesday",
         "A has exactly 2 days\neach of people is not next to itself\nwhich of days is B?",
         "Tuesday"},
        {"kind: matching\nlist of people: A, B, C\nlist of teams: red, blue",
         "A is different from B\nB is different from C\nis it true that A is same as C?", "yes"},
        {LIARS "knave, knight", "A says all are knave\nwhich of people is knight?", "B"},
        {LIARS "spy, knave, knight", "A says A is knave\nwhich of honesty is A?", "spy"},
        {LIARS "truthful, lying", "A says B is guilty\nA is lying\nwhich of people is guilty?",
         "A"},
        {"kind: who takes part\nlist of people: A, B, C\nany of them: invited",
         "if A is invited then B is invited\nB is not invited\nhow many are invited?", "0 / 1"},
        {WEEK, "A is not Monday, Tuesday or Thursday\nwhich of slots is A?", "Wednesday"},
        {WEEK, "A is Monday and Tuesday\nwhich of slots is A?", "Monday / Tuesday"},
        {WEEK, "A is Monday, Thursday\nwhich of slots is A?", "Monday / Thursday"},
        {WEEK, "A, B and C are not Monday\nwhich of people is Monday?", "D"},
        {"kind: schedule\nlist of people: A, B\nlist of days: Monday, Tuesday, Wednesday",
         "A is Monday, Tuesday and Wednesday\nis it true that B is Tuesday?", "no"},
        {ROW, "A is not in place 1 or 3\nwhat place is A?", "2"},
        {ROW, "A is even\nwhat place is A?", "2"},
        {ROTA("4, 6, 7"), "A is odd\nwhich of slots is A?", "7"},
        {LIARS "knight, knave", "A and B are different kinds\nhow many are knight?", "1"},
        {LIARS "knight, knave", "A and B are the same\nhow many are knight?", "0 / 2"},
        {LIARS "knight, knave", "at least one of A and B is knave\nhow many are knight?", "0 / 1"},
        {AGES, "x = 3 * y\nx + 4 = 2 * (y + 4)\nwhat is x - y?", "8"},
        {AGES, "x / 2 = 3\nwhat is x?", "6"},
        {AGES, "x * 1.5 < 8 and x is odd and x % 3 = 2\nwhat is x?", "5"},
        {"kind: equations\nnumbers: x, y, z | 1 to 999999",
         "x * x * x + y * y * y = z * z * z\nwhat is x?", "too hard"},
    };
    check_puzzles(cases, G_N_ELEMENTS(cases));
}

static void slots_are_in_order_however_they_are_listed(void **state) {
#define IN_TURN "A is before B\nB is before C" WHOLE
    static const char *const cases[][3] = {
        {ROTA("2pm, 9am, 11am"), IN_TURN, "A (9am), B (11am), C (2pm)"},
        {ROTA("11:00, 1:00, 2:30"), IN_TURN, "A (11:00), B (1:00), C (2:30)"},
        {ROTA("11pm, 1am, 3am"), IN_TURN, "A (11pm), B (1am), C (3am)"},
        {ROTA("Sat, Sun, Mon"), IN_TURN, "A (Sat), B (Sun), C (Mon)"},
        {ROTA("Monday, Friday, Wednesday"), IN_TURN, "A (Monday), B (Wednesday), C (Friday)"},
        {ROTA("third, first, second"), IN_TURN, "A (first), B (second), C (third)"},
        {ROTA("room 10, room 9, room 2"), IN_TURN, "A (room 2), B (room 9), C (room 10)"},
    };
    check_puzzles(cases, G_N_ELEMENTS(cases));
}

static void a_name_may_be_a_keyword_or_hold_any_character(void **state) {
    static const char *const cases[][3] = {
        {"kind: row\nlist of bands: What Now, All, Skip",
         "What Now is first\nAll is before Skip" WHOLE, "What Now, All, Skip"},
        {"kind: row\nlist of things: C++, \"x\\y\", Zoë, 小明",
         "小明 is first\nC++ is right after Zoë\n\"x\\y\" is last" WHOLE,
         "小明, Zoë, C++, \"x\\y\""},
        {"kind: row\nlist of people: a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p",
         "p is 15 places after a\nwhat place is p?", "16"},
    };
    check_puzzles(cases, G_N_ELEMENTS(cases));
}

static void what_is_not_in_the_language_is_refused(void **state) {
    g_autoptr(GString) many = g_string_new(NULL);
    for (int i = 0; i < 100; i++)
        g_string_append(many, "A is first\n");
    g_autofree char *deep = g_strnfill(100000, '(');
    const char *const cases[][3] = {
        {ROW, "", "unreadable"},
        {ROW, "Z is first", "unreadable"},
        {ROW, "A is first, I think", "unreadable"},
        {ROW, "A says B is first", "unreadable"},
        {ROW, "A and B are not left of A", "unreadable"},
        {ROW, many->str, "unreadable"},
        {AGES, deep, "unreadable"},
        {AGES, "x / 0 = 1", "unreadable"},
        {AGES, "all are even", "unreadable"},
        {AGES, "how many are x?", "unreadable"},
        {AGES, WHOLE, "unreadable"},
    };
    check_puzzles(cases, G_N_ELEMENTS(cases));
}

static void a_declaration_is_tidied_or_refused(void **state) {
    static const char *const cases[][2] = {
        {"Sure!\n- kind: row\n- list of pets: the cat, dog, and fox.\nlist of clues: cat is left",
         "kind: row\nlist of pets: cat, dog, fox"},
        {"kind: matching\nlist of hats: red, blue\nlist of cars: red, tan",
         "kind: matching\nlist of hats: red, blue\nlist of cars: cars red, tan"},
        {"kind: row\nlist of people: A, B\nlist of seats: 1 to 3 | some unused",
         "kind: row\nlist of people: A, B\nlist of seats: 1, 2, 3 | some unused"},
        {"kind: matching\nlist of people: A, B, C\nlist of seats: far left, far right",
         "kind: row\nlist of people: A, B, C"},
        {"", "it lists no people or things"},
        {"kind: maze", "'maze' is no kind of puzzle"},
        {"kind: row\nlist of seats: 1 to 17", "the list of seats must have 2 to 16 names"},
        {"kind: row\nlist of people: A, a", "'a' is listed twice"},
        {"kind: matching\nlist of people: A, B", "it has one list, and nothing to match that with"},
        {"numbers: x | 9 to 1", "'9 to 1' cannot be said of the numbers"},
    };
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Declaration) declaration = declaration_read(cases[i][0], &error);
        g_autofree char *text = declaration ? declaration_to_text(declaration) : NULL;
        failures += differs(cases[i][0], text ? text : error->message, cases[i][1]);
    }
    assert_int_equal(failures, 0);
}

static void a_problem_is_cut_into_clues_and_options(void **state) {
    static const char *const cases[][2] = {
        {"Ann is first. bob is not; who is last?", "Ann is first. / bob is not; / who is last?"},
        {"Clues:\n1. Ann is first\n2) Bob is last", "Clues: / Ann is first / Bob is last"},
        {"Ann sits first, and Bob sits last.", "Ann sits first / Bob sits last."},
        {"If Ann sits first, Bob sits last.", "If Ann sits first, Bob sits last."},
        {"Who won?\nOptions:\n(A) Ann\n(B) Bob", "Who won? / Ann / Bob"},
    };
    g_autoptr(Declaration) declaration =
        declaration_read("kind: row\nlist of people: Ann, Bob, Cy", NULL);
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(WordProblem) problem = clauses_cut(cases[i][0], declaration);
        g_autofree char *got = joined(problem.sentences);
        failures += differs(cases[i][0], got, cases[i][1]);
        assert_true(problem.sentences->len <= clauses_most(cases[i][0]));
    }
    assert_int_equal(failures, 0);
}

static void ranges_are_spelt_out_and_speakers_are_parted(void **state) {
    static const char *const cases[][3] = {
        {WEEK, "B is away Monday through Wednesday.", "B is away Monday, Tuesday and Wednesday."},
        {WEEK, "We work Monday to Thursday.", "We work Monday to Thursday."},
        {WEEK, "B is either first or last, and C is not last.",
         "B is either first or last / C is not last."},
        {WEEK, "Either B is first, or C is last.", "Either B is first, or C is last."},
        {LIARS "knight, knave", "Al says it was Bo, but Bo says it was Al.",
         "Al says it was Bo / Bo says it was Al."},
        {LIARS "knight, knave", "Later, Bo says it was Al.", "Later, Bo says it was Al."},
    };
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Declaration) declaration = declaration_read(cases[i][0], NULL);
        g_auto(WordProblem) problem = clauses_cut(cases[i][1], declaration);
        g_autofree char *got = joined(problem.sentences);
        failures += differs(cases[i][1], got, cases[i][2]);
        assert_true(problem.sentences->len <= clauses_most(cases[i][1]));
    }
    assert_int_equal(failures, 0);
}

static void translations_agree_by_their_meaning(void **state) {
    static const char *const cases[][3] = {
        {"A is left of B", "B is right of A", "same"},
        {"A is left of B", "A is immediately left of B", "different"},
        {"which of people is last?", "which of people is rightmost?", "same"},
        {"which of people is last?", "which of people is first?", "different"},
        {"A is first", "skip", "different"},
    };
    g_autoptr(Declaration) declaration = declaration_read(ROW, NULL);
    g_autoptr(Variables) variables = variables_new(declaration);
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Translation) first = translation_read(variables, cases[i][0], NULL);
        g_autoptr(Translation) second = translation_read(variables, cases[i][1], NULL);
        bool is_same = translations_agree(variables->smt, first, second);
        failures += differs(cases[i][1], is_same ? "same" : "different", cases[i][2]);
    }
    assert_int_equal(failures, 0);
}

static void a_sentence_mentions_names_by_their_stems(void **state) {
    static const char *const cases[][2] = {
        {"The drummer is not Ann.", "drums / Ann"},
        {"I sit by her.", "me"},
        {"She plays nothing.", "Ann"},
        {"他在小明的左边。", "小明"},
    };
    g_autoptr(Declaration) declaration =
        declaration_read("list of people: Ann, me, 小明\nlist of parts: drums, flute, bass", NULL);
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GArray) names = mentions_find(declaration, cases[i][0], "Ann is here.");
        g_autoptr(GPtrArray) texts = g_ptr_array_new();
        for (const Name *name = (Name *)names->data; texts->len < names->len; name++)
            g_ptr_array_add(texts, name->list->names[name->index]);
        g_autofree char *got = joined(texts);
        failures += differs(cases[i][0], got, cases[i][1]);
    }
    assert_int_equal(failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_means_what_it_says),
        cmocka_unit_test(slots_are_in_order_however_they_are_listed),
        cmocka_unit_test(a_name_may_be_a_keyword_or_hold_any_character),
        cmocka_unit_test(what_is_not_in_the_language_is_refused),
        cmocka_unit_test(a_declaration_is_tidied_or_refused),
        cmocka_unit_test(a_problem_is_cut_into_clues_and_options),
        cmocka_unit_test(ranges_are_spelt_out_and_speakers_are_parted),
        cmocka_unit_test(translations_agree_by_their_meaning),
        cmocka_unit_test(a_sentence_mentions_names_by_their_stems),
    };
    return smt_load(NULL) ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
