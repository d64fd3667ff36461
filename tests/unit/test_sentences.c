// Where the sentences and the parts of a document end.
#include "harness.h"

#include "read/documents/sentences.h"
#include "read/documents/token_split.h"

#include <string.h>

// Each sentence of a case ends at a bar.
static void sentences_end_at_the_stops_of_every_script(void **state) {
    static const char *const cases[] = {
        "Dr. Vale paid $1.50 to Sr. Ruiz. |La Dra. Soto firmó. |¿Quién? |Nadie.|",
        "See Fig. 3 by J. R. Hart, e.g. Paris. |Mme. Roux met Prof. Lee.|",
        "It wraps\nOver a line. |And Mr.\nHart too.\n|- An item.\n|- Another\n\n|The end|",
        "\"Stop!\" she said. |\"Why?\" |He left (for good.) |See a.b/c?D=1 now.|",
        "1. First item.\n|2. Second item. |He paid 40. |So did she.|",
        "राम घर गया। |डॉ. सीता आई। |वह रुकी॥|",
        "من دفع؟ |دفع علي. |یہ ختم ہوا۔ |نعم|",
        "他付了钱。|「好！」|她走了？|終わり。|",
    };
    int failures = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) text = g_string_new(cases[i]);
        g_string_replace(text, "|", "", 0);
        g_autoptr(GString) marked = g_string_new(NULL);
        for (gsize at = 0, length; text->str[at]; at += length) {
            length = sentences_first_length(text->str + at);
            g_string_append_printf(marked, "%.*s|", (int)length, text->str + at);
        }
        failures += differs(text->str, marked->str, cases[i]);
    }
    assert_int_equal(failures, 0);
}

static void a_sentence_may_be_longer_than_a_window(void **state) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 2000; i++) {
        g_string_append(text, i % 7 ? "é " : "éa\n");
        g_autofree char *two = g_strconcat(text->str, "end. Next one.", NULL);
        if (i % 13 == 0)
            assert_int_equal(sentences_first_length(two), text->len + strlen("end. "));
    }
}

static void no_part_ends_after_a_title(void **state) {
    static const char *const repeated[] = {"Bp. Vale and Mons. Ruiz met on that day. ",
                                           "and then Sr. Ruiz and Dra.\nSoto "};
    for (size_t i = 0; i < G_N_ELEMENTS(repeated); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        while (text->len < 3000)
            g_string_append(text, repeated[i]);
        g_autoptr(GArray) tables = tables_find(text->str);
        for (guint size = 40; size < 60; size++) {
            TokenSplit how = {size, size, .tables = tables};
            g_autoptr(GArray) parts = cut_by_tokens(text->str, (Range){0, text->len}, &how);
            assert_true(parts->len > 5);
            for (guint j = 0; j < parts->len; j++)
                assert_int_equal(abbreviation_before(text->str, g_array_index(parts, Range, j).to),
                                 ABBREVIATION_NONE);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sentences_end_at_the_stops_of_every_script),
        cmocka_unit_test(a_sentence_may_be_longer_than_a_window),
        cmocka_unit_test(no_part_ends_after_a_title),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
