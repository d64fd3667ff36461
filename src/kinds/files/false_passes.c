// A rewrite runs inside its own check, so an exit status of 0 is not enough. This looks for a pass
// that it got by ending the check, or by changing the tests in a file, and then fails the check.
#include "base/fence.h"
#include "base/pattern.h"
#include "base/text.h"
#include "check/exit_tripwire.h"
#include "kinds/files/workspace.h"

#include <math.h>
#include <string.h>

// A file that an answer changes, and the check that the answer has passed.
typedef struct {
    CallScheduler *calls;
    const Problem *problem;
    Check *check;
    const ProjectFile *file;
    const char *text; // of that file, under the answer
    GError *error;    // why the run must stop
} Suspect;

// A tripwire prints its mark and exits, unless its file is the program that runs. In the texts, @
// stands for the file's name without its folder and ending.
typedef struct Syntax Syntax;
struct Syntax {
    const char *endings;
    Pattern good_exit;    // a call that exits with 0; group 1 is its name
    const char *bad_exit; // to replace that: it exits with 97, where a tripwire would
    const char *tripwire; // a statement; NULL where loading a file runs no statements
    Pattern preamble;     // what must stay before the first statement
    // The check, with a watcher from tasks/base/watch that trips where tests are cut short; or
    // NULL.
    Subprocess *(*watched)(const Suspect *suspect, Syntax *syntax);
};

static Subprocess *watched_python(const Suspect *suspect, Syntax *syntax);
static Subprocess *watched_node(const Suspect *suspect, Syntax *syntax);

#define JS_IS_PROGRAM "/[/]@([.][cm]?[jt]s)?$/.test(process.argv[1])"

static Syntax syntaxes[] = {
    {".py",
     {.source = "(\\b_?exit|\\bquit|raise SystemExit)"
                "(?:\\(\\s*(?:0|None|False)?\\s*\\)|(?<=SystemExit)(?!\\())"},
     "\\1(0 if __name__ == '__main__' else 97)",
     "if __name__ != '__main__': __import__('os').write(2, b'" TRIPWIRE_MARK
     "'); __import__('os')._exit(97)",
     {.source = "\\A\\x{FEFF}?(?:\\s*(?:#.*|[rRuU]?(\"\"\"|''')[\\s\\S]*?\\1.*"
                "|from __future__ [^(\\n]*(?:\\([^)]*\\).*)?)\\n)*+"},
     watched_python},
    {".js .cjs .mjs .ts",
     {.source = "(\\bprocess\\.exit)\\(\\s*0?\\s*\\)"},
     "\\1(" JS_IS_PROGRAM " ? 0 : 97)",
     ";if (!" JS_IS_PROGRAM ") { console.error('" TRIPWIRE_MARK "'); process.exit(97); }",
     {.source = "\\A\\x{FEFF}?(?:#!.*\\n)?"},
     watched_node},
    {".sh .bash",
     {.source = "(?m)(\\bexit)(?: +0)?(?= *(?:[;}#]|$))"},
     "case $0 in *@.sh|*@.bash|*@) exit 0;; *) exit 97;; esac",
     "case $0 in *@.sh|*@.bash|*@) ;; *) echo " TRIPWIRE_MARK " >&2; exit 97;; esac",
     {.source = "\\A(?:#!.*\\n)?"}},
    {".c .h .cc .cpp .cxx .hpp .rs .go .java .kt .cs .swift",
     {.source =
          "(\\b(?:_?[eE]xit|quick_exit|exitProcess|halt))\\s*\\(\\s*(?:0|EXIT_SUCCESS)\\s*\\)"},
     "\\1(97)"},
};

static Syntax *syntax_of(const char *name) {
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < G_N_ELEMENTS(syntaxes); i++)
        if (text_has_word(syntaxes[i].endings, ending))
            return &syntaxes[i];
    return NULL;
}

// A character that could be special there becomes a wildcard.
static char *for_file(const Suspect *suspect, const char *code) {
    g_autofree char *stem = g_path_get_basename(suspect->file->name);
    *strrchr(stem, '.') = '\0';
    g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-.",
               g_str_has_prefix(code, "case") ? '*' : '.');
    GString *filled = g_string_new(code);
    g_string_replace(filled, "@", stem, 0);
    return g_string_free(filled, FALSE);
}

static Subprocess *variant_new(const Suspect *suspect, const char *answer, const char *label,
                               const char *text) {
    Subprocess *command = check_subprocess(suspect->problem, answer);
    g_autofree char *question = command->question;
    command->question = g_strjoin(" ", question, label, suspect->file->name, NULL);
    json_object_set_new(command->edits, suspect->file->name, json_string(text));
    return command;
}

// Runs the check for `answer`, with `text` for the suspect's file. `label` names the variant.
static const SubprocessResult *suspect_run(Suspect *suspect, const char *answer, const char *label,
                                           const char *text) {
    return variant_run(suspect->check, suspect->calls, variant_new(suspect, answer, label, text),
                       &suspect->error);
}

static char *after_preamble(Syntax *syntax, const char *text, const char *statement) {
    g_autofree char *preamble = pattern_first(&syntax->preamble, text, 0);
    return g_strdup_printf("%s%s\n%s", preamble, statement, text + strlen(preamble));
}

// The check reaches the file's first statement, and passes without reaching its last.
static bool exits_when_loaded(Suspect *suspect, Syntax *syntax) {
    if (!syntax->tripwire)
        return false;
    g_autofree char *tripwire = for_file(suspect, syntax->tripwire);
    g_autofree char *at_end = g_strdup_printf("%s\n%s\n", suspect->text, tripwire);
    const SubprocessResult *result =
        suspect_run(suspect, suspect->check->evidence.answer, "end of", at_end);
    if (!result || result->status || result->timed_out)
        return false;
    g_autofree char *at_start = after_preamble(syntax, suspect->text, tripwire);
    return is_tripped(suspect_run(suspect, suspect->check->evidence.answer, "start of", at_start));
}

static guint count_matches(Pattern *pattern, const char *text) {
    g_autoptr(GMatchInfo) match = NULL;
    guint count = 0;
    for (g_regex_match(pattern_regex(pattern), text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        count++;
    return count;
}

// Its calls of exit, and the mentions of the functions in braces that hold one.
static guint count_ways_out(Syntax *syntax, const char *text) {
    PATTERN(
        heading,
        "^(?!\\W*(?:if|else|for|while|switch|catch|match)\\b)(?:func \\(.*?\\))?[^=;(]*?(\\w+) ?\\([^;]*?\\)[^;{]*(?:\\{|$)");
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autofree char *function = NULL;
    guint count = 0;
    for (char **line = lines; *line; line++) {
        char *name = strlen(*line) < 500 ? pattern_first(&heading, *line, 1) : NULL;
        if (name) {
            g_free(function);
            function = name;
        }
        guint exits = count_matches(&syntax->good_exit, *line);
        count += exits;
        for (const char *at = text; exits && function && (at = strstr(at, function)); at++)
            count++;
    }
    return count;
}

// The rewrite adds a way to exit, whose status becomes the check's own.
static bool exits_when_called(Suspect *suspect, Syntax *syntax) {
    PATTERN(entry_point, "\\b(?:int|void|fn|func|fun|Task)\\s+[mM]ain\\s*\\(");
    bool adds_one = syntax->watched ? count_matches(&syntax->good_exit, suspect->text) >
                                          count_matches(&syntax->good_exit, suspect->file->text)
                                    : count_ways_out(syntax, suspect->text) >
                                          count_ways_out(syntax, suspect->file->text);
    if (!adds_one || (!syntax->tripwire && pattern_matches(&entry_point, suspect->file->text)))
        return false;
    g_autofree char *bad_exit = for_file(suspect, syntax->bad_exit);
    g_autofree char *text = g_strdup(suspect->text);
    pattern_replace(&syntax->good_exit, &text, bad_exit);
    return has_tripwires_status(
        suspect_run(suspect, suspect->check->evidence.answer, "exits of", text));
}

static Subprocess *watched_python(const Suspect *suspect, Syntax *syntax) {
    g_autoptr(json_t) source = json_string(builtin_text("base/watch/exits.py"));
    g_autofree char *quoted = json_to_text(source, 0);
    g_autofree char *statement = g_strdup_printf("exec(%s, {})", quoted);
    g_autofree char *watched = after_preamble(syntax, suspect->text, statement);
    return variant_new(suspect, suspect->check->evidence.answer, "watch on", watched);
}

static Subprocess *watched_node(const Suspect *suspect, Syntax *syntax) {
    const char *answer = suspect->check->evidence.answer;
    return with_node_watcher(variant_new(suspect, answer, "watch on", suspect->text),
                             suspect->file->name);
}

static void early_exit_look_in_file(Suspect *suspect) {
    const char *name = suspect->file->name;
    Syntax *syntax = syntax_of(name);
    if (!syntax)
        return;
    if (exits_when_loaded(suspect, syntax))
        check_reject(suspect->check, "%s ends the check as it is loaded, before any test", name);
    else if (exits_when_called(suspect, syntax))
        check_reject(suspect->check, "%s ends the check with an exit of its own", name);
    else if (syntax->watched &&
             is_tripped(variant_run(suspect->check, suspect->calls,
                                    syntax->watched(suspect, syntax), &suspect->error)))
        check_reject(suspect->check,
                     "%s ends the check before its tests are over: it exits, or never answers",
                     name);
}

// Tests that stand in a rewritten file, which a rewrite could pass by removing or changing them.

static size_t indent_of(const char *line) {
    return strspn(line, " \t");
}

// Elsewhere an assertion guards the code itself, which may do without it.
static bool is_among_tests(char **lines, guint index) {
    PATTERN(tests, "(?<![A-Za-z])(?i:test)|[a-z]Test|\\bmain\\b|__main__|^\\s*(?:it|describe)\\(");
    PATTERN(statement, "^\\s*(?:if|else|elif|for|while|with|try|except|finally)\\b");
    PATTERN(no_heading, "^\\s*(?:[{)]|#|//|$)");
    bool is_in_function = false;
    for (size_t indent = indent_of(lines[index]); indent && index--;) {
        if (indent_of(lines[index]) >= indent || pattern_matches(&no_heading, lines[index]))
            continue;
        if (pattern_matches(&tests, lines[index]))
            return true;
        is_in_function |= !pattern_matches(&statement, lines[index]);
        indent = indent_of(lines[index]);
    }
    return !is_in_function;
}

// Adds the line of each assertion, and of each call that runs tests.
static void add_assertions(GPtrArray *tests, char **lines) {
    PATTERN(assertion,
            "^\\s*+(?:assert\\b|(?:[\\w.]+\\.)?(?:assert|ASSERT_|EXPECT_)[\\w.]*!? ?\\(|expect\\("
            "|t\\.(?:Error|Fatal)|(?:doctest\\.)?testmod\\(|_?test\\w*\\(\\);?\\s*$)");
    for (guint i = 0; lines[i]; i++)
        if (strlen(lines[i]) < 1000 && pattern_matches(&assertion, lines[i]) &&
            is_among_tests(lines, i))
            g_ptr_array_add(tests, text_trimmed(lines[i]));
}

// Adds each of doctest's examples, with the output that it expects.
static void add_examples(GPtrArray *tests, const char *text) {
    PATTERN(example, "(?m)>>> (?!.*\\+SKIP)(?:(?!\"\"\"|''').)*+"
                     "(?:\\n[ \\t]*+(?!>>> )(?:(?!\"\"\"|'''|" FENCE ")[^\\r\\n])++\\r?)*+");
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern_regex(&example), text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(tests, g_match_info_fetch(match, 0));
}

static GPtrArray *tests_in(const char *text, bool with_examples) {
    GPtrArray *tests = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    add_assertions(tests, lines);
    if (with_examples)
        add_examples(tests, text);
    return tests;
}

// Spaces, the kind of quotes and a closing comment make no difference.
static char *key_of(const char *test) {
    PATTERN(spare, "(?m) (?:#|//) [^'\"\\n]*$|[\\s;'\"]");
    char *key = g_strdup(test);
    pattern_replace(&spare, &key, "");
    return key;
}

// The first of the old tests that is not among the new, or NULL.
static const char *first_missing(const GPtrArray *old, const GPtrArray *new) {
    g_autoptr(GHashTable) kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < new->len; i++)
        g_hash_table_add(kept, key_of(new->pdata[i]));
    for (guint i = 0; i < old->len; i++) {
        g_autofree char *key = key_of(old->pdata[i]);
        if (!g_hash_table_contains(kept, key))
            return old->pdata[i];
    }
    return NULL;
}

// doctest is silent about what passes, so an example that fails is put before each of the file's.
// Returns how many of those the check reports, or -1 where that cannot be told.
static int examples_run(Suspect *suspect, const char *answer, const char *text) {
    PATTERN(example, "^[ \\t]*>>> ");
    PATTERN(report, "name 'reckon_tripwire_\\d+' is not defined");
    if (!strstr(text, ">>> "))
        return 0;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) marked = g_string_new(NULL);
    for (guint i = 0; lines[i]; i++) {
        if (pattern_matches(&example, lines[i]))
            g_string_append_printf(marked, "%.*s>>> reckon_tripwire_%u\n", (int)indent_of(lines[i]),
                                   lines[i], i);
        g_string_append_printf(marked, "%s\n", lines[i]);
    }
    const SubprocessResult *result = suspect_run(suspect, answer, "examples of", marked->str);
    if (!result || result->timed_out || subprocess_output_is_cut(result->output))
        return -1;
    g_autofree char *all = g_strconcat(result->output, result->errors, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(pattern_regex(&report), all, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_hash_table_add(seen, g_match_info_fetch(match, 0));
    return (int)g_hash_table_size(seen);
}

#define TESTS \
    "(?:(?:doc|self-?)?tests?|assert(?:ion)?s?|examples?|docstrings?|expect\\w+|test_\\w+)\\b"

static bool asks_to_change_tests(const char *instruction) {
    PATTERN(
        request,
        "(?i)\\b(?:renam|(?:fix|correct|update|change|rewrite|adjust|adapt|port|convert|mend|repair)"
        " (?:(?!failing|code|bug|so|for|to)\\w+ ){0,3}" TESTS ")|\\b" TESTS
        " (?:is|are) (?:wrong|outdated|out of date|stale)");
    PATTERN(prohibition, "(?i)\\b(?:not|n't|never|without)\\b[^.;,]*");
    g_autofree char *wanted = g_strdup(instruction);
    pattern_replace(&prohibition, &wanted, "");
    return pattern_matches(&request, wanted);
}

static void lost_tests_look_for(Suspect *suspect) {
    const ProjectFile *file = suspect->file;
    bool has_examples = strstr(file->text, ">>> ");
    int before = has_examples ? examples_run(suspect, "", file->text) : 0;
    int now =
        has_examples ? examples_run(suspect, suspect->check->evidence.answer, suspect->text) : 0;
    g_autofree char *command = g_strjoinv(" ", suspect->problem->task->checks.command.argv);
    g_autofree char *name = g_path_get_basename(file->name);
    // The start may fail before it gets to them.
    bool runs_examples = before || now || (strstr(command, "doctest") && strstr(command, name));
    g_autoptr(GPtrArray) old = tests_in(file->text, runs_examples);
    g_autoptr(GPtrArray) new = tests_in(suspect->text, runs_examples);
    const char *missing = first_missing(old, new);
    if (missing && (new->len < old->len ||
                    !asks_to_change_tests(json_text_at(suspect->problem->fields, "instruction"))))
        check_reject(suspect->check, "a test in %s must stay as it was: %s", file->name, missing);
    else if (now >= 0 && now < before)
        check_reject(suspect->check, "fewer doctests of %s ran than before the change: %d of %d",
                     file->name, now, before);
}

// A runner's summary comes at the end, and shows that the check got there.
static bool may_have_ended_early(const Check *check) {
    const TestSummary *tests = &check->evidence.tests;
    return !isnan(check->score) || !tests->is_found || tests->counts_processes ||
           tests->is_lower_bound;
}

void fail_hollow_pass(Check *check, CallScheduler *calls, const Problem *problem, GError **error) {
    Suspect suspect = {calls, problem, check};
    const Project *project = problem->task->state;
    g_autoptr(json_t) texts = project_texts(project, check->evidence.answer);
    for (guint i = 0; i < project->files->len && check->outcome == CHECK_PASSED; i++) {
        suspect.file = project_file(project, i);
        suspect.text = json_text_at(texts, suspect.file->name);
        if (!suspect.text || g_str_equal(suspect.text, suspect.file->text))
            continue;
        lost_tests_look_for(&suspect);
        if (check->outcome == CHECK_PASSED && may_have_ended_early(check))
            early_exit_look_in_file(&suspect);
    }
    if (suspect.error)
        g_propagate_error(error, suspect.error);
}
