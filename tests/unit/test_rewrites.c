// What replies make of files: the cases of tests/cases/rewrites.txt, and generated ones.
#include "harness.h"

#include "base/diff.h"
#include "base/text.h"
#include "kinds/files/project.h"

#include <string.h>

// The file after the reply, or "unreadable: " and the reason.
static char *outcome_of(const char *name, const char *instruction, const char *text,
                        const char *reply) {
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(ProjectFile));
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Range));
    g_array_append_val(files, ((ProjectFile){(char *)name, (char *)text, .parts = parts}));
    Rewrite read = rewriting_read(&(Project){"/", files}, instruction, "", reply);
    g_autofree char *diff = read.diff;
    g_autofree char *remark = read.remark;
    return diff ? diff_apply(diff, name, text) : g_strconcat("unreadable: ", remark, NULL);
}

// The lines of a diff that differ.
static char *changed_lines(const char *before, const char *after) {
    g_autoptr(GString) diff = g_string_new(NULL);
    diff_append(diff, "f", before, after);
    g_auto(GStrv) lines = text_lines(diff->str);
    GString *changed = g_string_new(NULL);
    for (guint i = 2; diff->len && lines[i]; i++)
        g_string_append(changed, strchr("+-", *lines[i]) ? lines[i] : "");
    return g_string_free(changed, FALSE);
}

static char *after_first_line(char *text) {
    char *end = strchr(text, '\n');
    *end = '\0';
    return end + 1;
}

// `reply` is its title and instruction on a line, its text, and what is expected.
static int check_reply(const char *name, const char *text, const char *reply) {
    g_auto(GStrv) halves = g_strsplit(reply, "%% gives\n", 2);
    const char *body = after_first_line(halves[0]);
    const char *instruction = strstr(halves[0], " | ");
    g_autofree char *got = outcome_of(name, instruction ? instruction + 3 : "Fix it.", text, body);
    g_strchomp(halves[1]);
    if (g_str_has_prefix(got, "unreadable: "))
        return g_str_has_prefix(halves[1], "unreadable: ") &&
                       strstr(got, strchr(halves[1], ' ') + 1)
                   ? 0
                   : differs(halves[0], got, halves[1]);
    g_autofree char *changed = g_strchomp(changed_lines(text, got));
    return differs(halves[0], changed, halves[1]);
}

static void each_reply_changes_what_it_should(void **state) {
    g_autofree char *table = NULL;
    assert_true(g_file_get_contents("rewrites.txt", &table, NULL, NULL));
    g_auto(GStrv) files = g_strsplit(table, "\n%% file ", -1);
    int failures = 0;
    for (char **file = files + 1; *file; file++) {
        g_auto(GStrv) parts = g_strsplit(*file, "%% reply ", -1);
        const char *text = after_first_line(parts[0]);
        for (char **reply = parts + 1; *reply; reply++)
            failures += check_reply(parts[0], text, *reply);
    }
    assert_true(g_strv_length(files) > 10);
    assert_int_equal(failures, 0);
}

typedef struct {
    const char *name;
    const char *top, *bottom;
    const char *head, *step, *tail; // of a function, in which N is its number and V a value
    const char *elision;
} Language;

static const Language languages[] = {
    {"a.py", "\"\"\"Keeps <think> and é.\n```\nuse it\n```\n\"\"\"\nimport os  \n", "main()\n",
     "def fN(x):\n", "    return x + V\n", "", "# ... the rest is unchanged\n"},
    {"b.py", "class A:\n    size = 1\n", "A().f0()\n", "    def fN(self):\n", "        return V\n",
     "", "    # ... other methods ...\n"},
    {"a.c", "#include <stdio.h>\t\n", "int last = 1;\n", "static int fN(int x)\n{\n",
     "\treturn x + V;\n", "}\n", "/* ... existing code ... */\n"},
    {"a.js", "'use strict';\n", "module.exports = {f0};\n", "function fN(x) {\n", "  return V;\n",
     "}\n", "// ...\n"},
    {"a.rs", "use std::fmt;\n", "const LAST: i32 = 1;\n", "pub fn fN() -> i32 {\n", "    V\n",
     "}\n", "// rest of the file\n"},
};

static char *filled(const char *form, int number, int value) {
    g_autofree char *name = g_strdup_printf("%d", number);
    g_autofree char *digits = g_strdup_printf("%d", value);
    GString *text = g_string_new(form);
    g_string_replace(text, "N", name, 0);
    g_string_replace(text, "V", digits, 0);
    return g_string_free(text, FALSE);
}

typedef enum { WHOLE, PARTIAL, ELIDED, SEARCH, DIFF, FORMS } Form;

typedef struct {
    GRand *random;
    Form form;
    double crlf_share;
    GString *before, *after, *reply;
} Sample;

// Lines that stay. They are in the reply if it `shows` them, each after that prefix.
static void add_kept(Sample *sample, const char *text, const char *shows) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && line[1]; line++) {
        // The first line's end is that of new lines.
        double draw = sample->before->len ? g_rand_double(sample->random) : 0.5;
        const char *end = draw < sample->crlf_share ? "\r\n" : "\n";
        g_string_append_printf(sample->before, "%s%s", *line, end);
        g_string_append_printf(sample->after, "%s%s", *line, end);
        if (shows)
            g_string_append_printf(sample->reply, "%s%s\n", shows, *line);
    }
}

static void add_function(Sample *sample, const Language *language, int number, bool changes) {
    g_autofree char *head = filled(language->head, number, 0);
    g_autofree char *old = g_strchomp(filled(language->step, number, number));
    g_autofree char *new = g_strchomp(filled(language->step, number, number + 100));
    const char *end = sample->crlf_share > 0.5 ? "\r\n" : "\n";
    bool is_shown = sample->form == WHOLE || (changes && sample->form < SEARCH);
    add_kept(sample, g_rand_boolean(sample->random) ? "\n" : "\n \n", is_shown ? "" : NULL);
    if (changes && sample->form == DIFF)
        g_string_append(sample->reply, "@@ -1,1 +1,1 @@\n");
    add_kept(sample, head, is_shown ? "" : changes && sample->form == DIFF ? " " : NULL);
    g_string_append_printf(sample->before, "%s%s", old, end);
    g_string_append_printf(sample->after, "%s%s", changes ? new : old, end);
    if (is_shown)
        g_string_append_printf(sample->reply, "%s\n", changes ? new : old);
    else if (changes)
        g_string_append_printf(sample->reply,
                               sample->form == DIFF
                                   ? "-%s\n+%s\n"
                                   : "<<<<<<< SEARCH\n%s\n=======\n%s\n>>>>>>> REPLACE\n",
                               old, new);
    add_kept(sample, language->tail, is_shown ? "" : NULL);
    if (changes && sample->form == ELIDED)
        g_string_append(sample->reply, language->elision);
}

static int check_generated(GRand *random, const Language *language, Form form) {
    static const double crlf_shares[] = {0, 0.3, 0.7, 1};
    g_autoptr(GString) before = g_string_new(NULL);
    g_autoptr(GString) after = g_string_new(NULL);
    g_autoptr(GString) reply = g_string_new("Here it is:\n```\n");
    Sample sample = {random, form,  crlf_shares[g_rand_int_range(random, 0, 4)],
                     before, after, reply};
    int count = g_rand_int_range(random, 1, 9);
    int surely = g_rand_int_range(random, 0, count);
    add_kept(&sample, language->top, form == WHOLE ? "" : NULL);
    for (int i = 0; i < count; i++)
        add_function(&sample, language, i, i == surely || g_rand_double(random) < 0.3);
    add_kept(&sample, language->bottom, form == WHOLE ? "" : NULL);
    g_string_append(reply, "```\nThat mends it.");
    bool has_mark = g_rand_boolean(random);
    bool lacks_end = g_rand_boolean(random);
    GString *texts[] = {before, after};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_string_prepend(texts[i], has_mark ? "\ufeff" : "");
        while (lacks_end && strchr("\r\n", texts[i]->str[texts[i]->len - 1]))
            g_string_truncate(texts[i], texts[i]->len - 1);
    }
    g_autofree char *got = outcome_of(language->name, "Fix it.", before->str, reply->str);
    return differs(reply->str, got, after->str);
}

static void every_byte_outside_what_a_reply_replaced_is_unchanged(void **state) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int failures = 0;
    for (size_t round = 0; round < 2 * G_N_ELEMENTS(languages); round++)
        for (Form form = 0; form < FORMS; form++)
            failures += check_generated(random, &languages[round % G_N_ELEMENTS(languages)], form);
    assert_int_equal(failures, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_reply_changes_what_it_should),
        cmocka_unit_test(every_byte_outside_what_a_reply_replaced_is_unchanged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
