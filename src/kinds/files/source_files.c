#include "kinds/files/source_files.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

#define SCRIPTS "py js mjs cjs ts rb sh bash pl php lua r R jl tcl"

static bool has_ending(const char *name, const char *endings) {
    const char *dot = strrchr(name, '.');
    return dot && text_has_word(endings, dot + 1);
}

bool file_is_source(const char *name) {
    return has_ending(name,
                      SCRIPTS " pyx jsx tsx pm c h cc cpp cxx hh hpp hxx m mm cs go rs java kt "
                              "scala swift zig dart d hs ml ex erl clj nim f90 sql vue");
}

bool path_is_for_checking(const char *name) {
    PATTERN(
        checking,
        "(?:^|/)(?:(?i:\\.[^/]*|_*(?:unit|integration)?[_-]?tests?_*|testing|test-?suite|testdata|t|specs?|"
        "fixtures|__mocks__|e2e|node_modules|cmake|m4|build-aux)/|"
        "(?:\\.[^/]*|(?i:(?:run|unit|self)?[_-]?test(?:s|ing|suite|\\d+|[_.-][^/]*)?|t|check(?:_[^/]*)?)\\.\\w+|"
        "test[^/]*\\.(?:c|cc|cpp|py)|Test[A-Z]\\w*\\.\\w+|[^/]*(?:[_.-](?:tests?|spec|unittest)|Tests?|IT)\\.\\w+|"
        "(?:conftest|setup|noxfile|sitecustomize|manage)\\.py|build\\.(?:rs|zig|sh)|"
        "(?:autogen|configure|bootstrap|ltmain)\\.sh|[^/]*\\.(?:config|conf|setup)\\.\\w+|"
        "(?:[Gg]ulp|Grunt)file\\.\\w+|Makefile\\.\\w+)$)");
    return pattern_matches(&checking, name);
}

// Empty for a file that cannot be read.
static char *text_in(const char *folder, const char *name) {
    g_autofree char *path = g_canonicalize_filename(name, folder);
    g_autoptr(GString) text = g_file_test(path, G_FILE_TEST_IS_REGULAR)
                                  ? file_read(path, LIMIT_REWRITTEN_BYTES, NULL)
                                  : NULL;
    return g_utf8_make_valid(text ? text->str : "", -1);
}

static void append_matches(GString *recipe, Pattern *pattern, const char *folder,
                           const char *name) {
    g_autofree char *text = text_in(folder, name);
    pattern_foreach(pattern, text, match) {
        g_autofree char *found = g_match_info_fetch(match, 0);
        g_string_append_printf(recipe, "\n%s", found);
    }
}

char *check_recipe_read(const char *folder, const char *command) {
    PATTERN(shell_script, "[\\w./+-]+\\.(?:ba)?sh\\b|(?<![\\w.])\\./[\\w/+-]+(?![\\w./])");
    PATTERN(all, "\\A(?s:[^\\x7f].*)"); // but not of a compiled program
    PATTERN(rule, "(?im)^[\\w .-]*(?:test|check)[\\w .-]*[:+?]?[:=](?:.*\\\\\\n)*.*(?:\\n\\t.*)*");
    PATTERN(test_script, "\"(?:pre|post)?test[\\w:-]*\"\\s*:.*");
    PATTERN(added_test, "(?i)\\badd_test\\s*\\([^)]*");
    GString *recipe = g_string_new(command);
    pattern_foreach(&shell_script, command, match) {
        g_autofree char *name = g_match_info_fetch(match, 0);
        append_matches(recipe, &all, folder, name);
    }
    static const char *const makefiles[] = {"Makefile", "makefile", "GNUmakefile", "Makefile.am"};
    for (size_t i = 0; i < G_N_ELEMENTS(makefiles); i++)
        append_matches(recipe, &rule, folder, makefiles[i]);
    append_matches(recipe, &test_script, folder, "package.json");
    append_matches(recipe, &added_test, folder, "CMakeLists.txt");
    return g_string_free(recipe, FALSE);
}

static bool has_word(const char *recipe, const char *lead, const char *word) {
    g_autofree char *escaped = g_regex_escape_string(word, -1);
    g_autofree char *source = g_strdup_printf("%s(?<![\\w-])%s(?![\\w/-])", lead, escaped);
    return g_regex_match_simple(source, recipe, 0, 0);
}

// A compiler is given the code under test too, so of compiled files only a program can be the
// check.
bool text_is_for_checking(const char *name, const char *text, const char *recipe) {
    PATTERN(framework,
            "(?m)^(?:(?:import|from) (?:pytest|unittest)\\b|import org\\.junit|"
            "#include [<\"](?:gtest|catch2|cmocka|check\\.h|unity\\.h))|['\"]node:test['\"]");
    PATTERN(program, "(?m)^[\\w \\t]*\\bmain ?\\(");
    PATTERN(assertion, "(?i)\\bassert\\w*+!? ?\\(");
    g_autofree char *base = g_path_get_basename(name);
    g_autofree char *stem = g_strndup(base, strcspn(base, "."));
    if (pattern_matches(&framework, text))
        return true;
    if (has_ending(name, SCRIPTS))
        return has_word(recipe, "", base) ||
               has_word(recipe, "(?:-m|unittest|node) (?:[\\w./]*[./])?", stem);
    return pattern_matches(&program, text) &&
           (has_word(recipe, "", stem) || pattern_matches(&assertion, text));
}
