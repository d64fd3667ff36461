#include "read/test_output/test_failures.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

enum { MOST_MENTIONS = 200, MESSAGE_LINES = 3, LINE_CHARACTERS = 160, LONGEST_LINE = 2000 };

// The first group is all of the test's name.
static Pattern failing_tests[] = {
    {.source = "^(?:FAILED|ERROR) (\\S+::[^\\s\\[]+(?:\\[.*?\\](?= - |$))?)"}, // pytest
    {.source = "^(?:FAIL|ERROR): (\\w+) \\("},                                 // unittest
    {.source = "^\\s*--- FAIL: (\\w+)"},                                       // Go
    {.source = "^test (\\S+) \\.\\.\\. FAILED"},                               // Cargo
    {.source = "^\\[  FAILED  \\] (\\w+\\.\\w+)"},                             // GoogleTest, cmocka
    {.source = "^\\s*\\d+ - (\\S+) \\((?:Failed|SEGFAULT|Timeout|Subprocess aborted)\\)"}, // CTest
    {.source = "^\\[ERROR\\] +(\\w+\\.\\w+):\\d+ "},                                       // Maven
    {.source = "^\\s*(?:not ok \\d+(?: -)?|✖|●) (?!failing tests)(.+?)(?: \\([\\d.]+ ?ms\\))?$"},
    {.source = "^FAIL(?:ED)?: +([\\w./-]+)"}, // Automake, and many a runner of a project's own
};

static void add_once(GPtrArray *texts, const char *text) {
    if (text && !g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL))
        g_ptr_array_add(texts, g_strdup(text));
}

static void add_test(TestFailures *failures, const char *whole) {
    PATTERN(bare, "^(?:[^\\s\\[]*(?:::|[./](?!(?:sh|py|js|test|t)$)))?([^\\[]+)");
    PATTERN(file_name, "([^/:]+)::");
    g_autofree char *name = pattern_first(&bare, whole, 1);
    g_autofree char *file = pattern_first(&file_name, whole, 1);
    add_once(failures->names, name);
    add_once(failures->files, file && strchr(file, '.') ? file : NULL);
}

static void read_tests(TestFailures *failures, char *const *lines) {
    PATTERN(heading, "^_+ ([\\w.]*[tT]est\\w*(?:\\.\\w+)?(?:\\[.*\\])?) _+$"); // pytest's
    g_autoptr(GPtrArray) tests = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);
    for (; *lines; lines++) {
        g_autofree char *test = NULL;
        for (size_t i = 0; i < G_N_ELEMENTS(failing_tests) && !test; i++)
            test = pattern_first(&failing_tests[i], *lines, 1);
        g_autofree char *headed = pattern_first(&heading, *lines, 1);
        add_once(tests, test);
        add_once(headings, headed);
    }
    const GPtrArray *found = tests->len ? tests : headings;
    failures->count = found->len;
    for (guint i = 0; i < found->len; i++)
        add_test(failures, found->pdata[i]);
}

static void mention_clear(Mention *mention) {
    g_free(mention->path);
}

// Python prints the innermost frame last, so each of its frames goes before the traceback's others.
static void read_mentions(GArray *mentions, char *const *lines) {
    PATTERN(place, "(?|File \"([^\"]+)\", line (\\d+)|"
                   "(?<![\\w./+-])([\\w./+-]+\\.[A-Za-z]\\w{0,4})(?::\\[?|\\(| line )(\\d+))");
    PATTERN(opening, "^Traceback \\(|^_+ .* _+$(?<!_ _)");
    PATTERN(warning, "\\b(?:warning|note)\\b[:\\[]|Warning: ");
    PATTERN(compile_error,
            "\\d\\)?: (?:fatal )?error\\b|^error(?:\\[E\\d+\\])?: |^\\S+\\.go:\\d+:\\d+: |"
            "\\.java:\\[\\d+,");
    PATTERN(syntax_error, "^(?:E +)?(?:Syntax|Indentation|Tab)Error\\b");
    guint traceback = 0;
    for (guint i = 0; lines[i] && mentions->len < MOST_MENTIONS; i++) {
        // Rust says what kind of message it is on the line above the place.
        const char *said = i && strstr(lines[i], "--> ") ? lines[i - 1] : lines[i];
        if (pattern_matches(&opening, lines[i]))
            traceback = mentions->len;
        if (pattern_matches(&syntax_error, lines[i]) && traceback < mentions->len)
            g_array_index(mentions, Mention, traceback).is_compile_error = true;
        g_autoptr(GMatchInfo) match = pattern_search(&place, lines[i]);
        if (!g_match_info_matches(match) || pattern_matches(&warning, said))
            continue;
        g_autofree char *number = g_match_info_fetch(match, 2);
        Mention mention = {g_match_info_fetch(match, 1), (guint)g_ascii_strtoull(number, NULL, 10),
                           pattern_matches(&compile_error, said)};
        g_array_insert_val(
            mentions, g_str_has_suffix(mention.path, ".py") ? traceback : mentions->len, mention);
    }
}

static char *read_message(char *const *lines) {
    PATTERN(telling, "^E  +\\S|^[\\w.]*(?:Error|Exception)\\b|\\berror(?:\\[\\w+\\])?: |panic|"
                     "Sanitizer: |[Aa]ssertion|^\\s*(?:left|right): |_test\\.go:\\d+: |"
                     "(?i:\\b(?:expected|actual|got)\\b)");
    PATTERN(source, "^(?:>|    )(?!\\s*(?:\\S+_test\\.go:|Expected|Received|expected:|actual:))");
    PATTERN(mark, "^E +");
    GString *message = g_string_new(NULL);
    const char *last = "";
    for (guint kept = 0; *lines && kept < MESSAGE_LINES; lines++) {
        last = text_is_blank(*lines) ? last : *lines;
        if (!pattern_matches(&telling, *lines) || pattern_matches(&source, *lines))
            continue;
        g_autofree char *line = text_excerpt(*lines, LINE_CHARACTERS);
        pattern_replace(&mark, &line, "");
        g_string_append_printf(message, "%s%s", kept++ ? "\n" : "", line);
    }
    if (message->len)
        return g_string_free(message, FALSE);
    g_string_free(message, TRUE);
    return text_excerpt(last, LINE_CHARACTERS);
}

TestFailures test_failures_read(const char *output) {
    PATTERN(colour, "\\e\\[[\\d;]*[mK]|\\r");
    g_autofree char *plain = g_strdup(output);
    pattern_replace(&colour, &plain, "");
    g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
    for (char **line = lines; *line; line++)
        if (g_utf8_strlen(*line, -1) > LONGEST_LINE)
            *g_utf8_offset_to_pointer(*line, LONGEST_LINE) = '\0';
    TestFailures failures = {0, g_ptr_array_new_with_free_func(g_free),
                             g_ptr_array_new_with_free_func(g_free),
                             g_array_new(FALSE, FALSE, sizeof(Mention)), read_message(lines)};
    g_array_set_clear_func(failures.mentions, (GDestroyNotify)mention_clear);
    read_tests(&failures, lines);
    read_mentions(failures.mentions, lines);
    return failures;
}

void test_failures_clear(TestFailures *failures) {
    g_clear_pointer(&failures->names, g_ptr_array_unref);
    g_clear_pointer(&failures->files, g_ptr_array_unref);
    g_clear_pointer(&failures->mentions, g_array_unref);
    g_clear_pointer(&failures->message, g_free);
}
