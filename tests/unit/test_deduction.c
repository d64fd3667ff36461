// Random puzzles in the constraint language give what brute force gives. Four people stand in a
// row, and each has a pet.
#include "harness.h"

#include "logic/deduction.h"

#include <stdlib.h>

enum { PEOPLE = 4, NAMES = 2 * PEOPLE, ORDERS = 24, WORLDS = ORDERS * ORDERS, MOST_CLUES = 8 };
static const char *const names[NAMES] = {"Ann", "Bob", "Cy", "Di", "cat", "dog", "eel", "fox"};
static int places[WORLDS][NAMES]; // of each name, in each way that things could be

static void list_worlds(void) {
    int orders[ORDERS][PEOPLE];
    int count = 0;
    for (int code = 0; count < ORDERS; code++) {
        int used = 0;
        for (int i = 0; i < PEOPLE; i++)
            used |= 1 << (orders[count][i] = (code >> (2 * i)) & 3);
        count += used == 15;
    }
    for (int world = 0; world < WORLDS; world++)
        for (int name = 0; name < NAMES; name++)
            places[world][name] =
                orders[name < PEOPLE ? world / ORDERS : world % ORDERS][name % PEOPLE];
}

typedef struct {
    char text[200];
    bool holds[WORLDS];
} Clue;

// In these, 1 is the subject, 2 and 3 are other names, and 4 and 5 are of the subject's other list.
static const char *const forms[] = {"1 is 4",
                                    "1 is not 4 or 5",
                                    "1 is before 2",
                                    "1 is not left of 2",
                                    "1 is immediately after 2",
                                    "1 is next to 2",
                                    "1 is not next to 2 or 3",
                                    "1 is two places from 2",
                                    "1 is between 2 and 3",
                                    "exactly one between 1 and 2",
                                    "at most one between 1 and 2",
                                    "1 is at an end",
                                    "1 is second from the right",
                                    "1 is first or last",
                                    "neither 1 nor 2 is third",
                                    "1 and 2 are after 3"};

static bool form_holds(int form, const int *at) {
    int gap = abs(at[0] - at[1]);
    const bool truths[] = {at[0] == at[3],
                           at[0] != at[3] && at[0] != at[4],
                           at[0] < at[1],
                           at[0] >= at[1],
                           at[0] == at[1] + 1,
                           gap == 1,
                           gap != 1 && abs(at[0] - at[2]) != 1,
                           gap == 2,
                           (at[0] - at[1]) * (at[0] - at[2]) < 0,
                           gap == 2,
                           gap == 1 || gap == 2,
                           at[0] % 3 == 0,
                           at[0] == 2,
                           at[0] % 3 == 0,
                           at[0] != 2 && at[1] != 2,
                           at[0] > at[2] && at[1] > at[2]};
    return truths[form];
}

static Clue simple_clue(GRand *random) {
    int form = g_rand_int_range(random, 0, G_N_ELEMENTS(forms));
    int picked[5];
    for (int i = 0; i < 5; i++)
        picked[i] = i < 3 ? g_rand_int_range(random, 0, NAMES)
                          : g_rand_int_range(random, 0, PEOPLE) + (*picked < PEOPLE) * PEOPLE;
    if (g_str_has_prefix(forms[form], "1 and 2") &&
        (picked[2] == picked[0] || picked[2] == picked[1]))
        return simple_clue(random); // a pair cannot be said to stand after one of its own
    Clue clue = {0};
    for (const char *at = forms[form]; *at; at++)
        g_strlcat(clue.text, g_ascii_isdigit(*at) ? names[picked[*at - '1']] : (char[]){*at, 0},
                  sizeof clue.text);
    for (int world = 0; world < WORLDS; world++) {
        int at[5];
        for (int i = 0; i < 5; i++)
            at[i] = places[world][picked[i]];
        clue.holds[world] = form_holds(form, at);
    }
    return clue;
}

static Clue random_clue(GRand *random) {
    static const char *const frames[][3] = {
        {"if ", " then ", ""}, {"", " exactly when ", ""}, {"exactly 1 of (", "; ", ")"}};
    Clue first = simple_clue(random);
    Clue second = simple_clue(random);
    guint way = (guint)g_rand_int_range(random, 0, 9);
    if (way >= G_N_ELEMENTS(frames))
        return first;
    Clue both = {0};
    g_snprintf(both.text, sizeof both.text, "%s%s%s%s%s", frames[way][0], first.text,
               frames[way][1], second.text, frames[way][2]);
    for (int world = 0; world < WORLDS; world++)
        both.holds[world] = way == 0 ? !first.holds[world] || second.holds[world]
                                     : (first.holds[world] == second.holds[world]) == (way == 1);
    return both;
}

// A bit for each person who may have the cat, under the clues whose bits are in `used`.
static guint owners_under(const Clue *clues, guint used) {
    guint owners = 0;
    for (int world = 0; world < WORLDS; world++) {
        bool holds = true;
        for (guint i = 0; i < MOST_CLUES; i++)
            holds = holds && (!((used >> i) & 1) || clues[i].holds[world]);
        for (guint person = 0; person < PEOPLE && holds; person++)
            owners |= (guint)(places[world][person] == places[world][PEOPLE]) << person;
    }
    return owners;
}

static void check_clash(const Clue *clues, const GArray *clash) {
    guint used = 0;
    for (guint i = 0; i < clash->len; i++)
        used |= 1U << g_array_index(clash, guint, i);
    assert_int_equal(owners_under(clues, used), 0);
    for (guint i = 0; i < clash->len; i++)
        assert_true(owners_under(clues, used & ~(1U << g_array_index(clash, guint, i))));
}

static DeductionKind check_puzzle(GRand *random, const Variables *variables) {
    Clue clues[MOST_CLUES];
    guint count = (guint)g_rand_int_range(random, 3, MOST_CLUES + 1);
    g_auto(WordProblem) problem = {NULL, g_ptr_array_new(), count + 1};
    g_autoptr(GPtrArray) read = g_ptr_array_new_with_free_func((GDestroyNotify)translation_free);
    for (guint i = 0; i <= count; i++) {
        if (i < count)
            clues[i] = random_clue(random);
        char *line = i < count ? clues[i].text : (char *)"which of people is cat?";
        g_ptr_array_add(problem.sentences, line);
        g_ptr_array_add(read, translation_read(variables, line, NULL));
        assert_int_equal(differs(line, read->pdata[i] ? "read" : NULL, "read"), 0);
    }
    const Translation *const *translations = (const Translation *const *)read->pdata;
    g_auto(Deduction) found = deduce(variables, &problem, translations);
    guint owners = owners_under(clues, (1U << count) - 1);
    guint answered = 0;
    for (guint person = 0; person < PEOPLE; person++)
        if (g_ptr_array_find_with_equal_func(found.answers, names[person], g_str_equal, NULL))
            answered |= 1U << person;
    assert_int_equal(answered, owners);
    assert_int_equal(found.kind, !owners                 ? DEDUCED_CLASH
                                 : owners & (owners - 1) ? DEDUCED_SEVERAL_ANSWERS
                                                         : DEDUCED_ONE_ANSWER);
    g_autoptr(GArray) clash = owners ? NULL : deduce_clash(variables, &problem, translations);
    if (clash)
        check_clash(clues, clash);
    return found.kind;
}

static void the_solver_agrees_with_brute_force(void **state) {
    list_worlds();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Declaration) declaration = declaration_read(
        "kind: row\nlist of people: Ann, Bob, Cy, Di\nlist of pets: cat, dog, eel, fox", NULL);
    g_autoptr(Variables) variables = variables_new(declaration);
    int kinds[DEDUCED_TOO_HARD + 1] = {0};
    for (int i = 0; i < 300; i++)
        kinds[check_puzzle(random, variables)]++;
    for (DeductionKind kind = 0; kind <= DEDUCED_CLASH; kind++)
        assert_true(kinds[kind] >= 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_solver_agrees_with_brute_force)};
    return smt_load(NULL) ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
