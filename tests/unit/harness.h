// cmocka, and what the unit tests share.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#undef fail // the project has a function of that name

// Reports a mismatch and goes on, so that one run shows every failing row of a table.
static inline int differs(const char *input, const char *got, const char *expected) {
    if (g_strcmp0(got, expected) == 0)
        return 0;
    print_error("for [%s]\n  got [%s]\n  expected [%s]\n", input, got ? got : "nothing",
                expected ? expected : "nothing");
    return 1;
}

// Random text made of `pieces`, a NULL-terminated list.
static inline char *random_text(GRand *random, const char *const *pieces, int most) {
    GString *text = g_string_new(NULL);
    int count = (int)g_strv_length((char **)pieces);
    for (int i = g_rand_int_range(random, 0, most); i > 0; i--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, count)]);
    return g_string_free(text, FALSE);
}
