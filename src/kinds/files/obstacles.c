// What stops the user's command reaches us only as what its shell and its programs print. That
// outside text is matched here, once, and where it can be it is held against the facts: whether the
// program is installed, the user has the variable, or the path is there to be read.
#include "kinds/files/obstacles.h"

#include "base/pattern.h"
#include "base/text.h"
#include "process/toolchains/toolchains.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const Problem *problem;
    const Check *start;
    const SubprocessResult *result;
    const char *output; // both streams
} StartFailure;

G_GNUC_PRINTF(2, 3) static Obstacle obstacle_new(bool is_certain, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *advice = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return (Obstacle){advice, is_certain};
}

static bool names_rewritable_file(const StartFailure *failure, const char *line) {
    const Project *project = failure->problem->task->state;
    for (guint i = 0; i < project->files->len; i++)
        if (strstr(line, project_file(project, i)->name))
            return true;
    return false;
}

static bool is_in_rewritable_file(const StartFailure *failure, const char *word) {
    const Project *project = failure->problem->task->state;
    for (guint i = 0; i < project->files->len; i++)
        if (strstr(project_file(project, i)->text, word))
            return true;
    return false;
}

static Obstacle changed_file(const StartFailure *failure) {
    return failure->start->changed_a_file
               ? obstacle_new(true, "it changes a file of the project. Have git ignore that file")
               : (Obstacle){0};
}

// A loop that never ends is a bug like any other, so only a build that was cut short is certain.
static Obstacle time_out(const StartFailure *failure) {
    PATTERN(building,
            "(?:\\A|\\n)(?: *(?:Compiling|Building) .*|\\[[ \\d/%]+\\] Building .*)\\s*\\z");
    if (!failure->result->timed_out)
        return (Obstacle){0};
    bool is_building = pattern_matches(&building, failure->output);
    return obstacle_new(is_building, "it %s after %g s. --check-timeout SECONDS gives it longer",
                        is_building ? "was still building" : "had not ended",
                        failure->problem->task->checks.timeout);
}

// A shell that is in a script names it, and the script may be the one to mend.
static Obstacle missing_program(const StartFailure *failure) {
    PATTERN(not_found,
            "(?m)^(?|\\S+: (?:line )?(?:\\d+: )?(?:exec: )?([\\w.+-]+): (?:command )?not found"
            "|(?:g?make(?:\\[\\d+\\])?|\\S*env): \\W?([\\w.+-]+)\\W?: No such file or directory"
            "|\\S*python[\\d.]*: No module named ([\\w.]+)|error: no such (?:sub)?command: `(.+)`"
            "|pyenv: (\\S+): command not found)$");
    pattern_foreach(&not_found, failure->output, match) {
        g_autofree char *line = g_match_info_fetch(match, 0);
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *as_module = g_strconcat(name, ".py", NULL);
        bool may_be_the_bug = names_rewritable_file(failure, line) ||
                              names_rewritable_file(failure, as_module) ||
                              failure->start->evidence.tests.ran > 0;
        return obstacle_new(!may_be_the_bug,
                            "%s is not found. Install it, or add its folder to PATH", name);
    }
    return (Obstacle){0};
}

static Obstacle nothing_to_run(const StartFailure *failure) {
    PATTERN(
        no_such,
        "(?m)^(?:g?make: \\*\\*\\* No (?:targets specified|rule to make target [^,\\n]*$)"
        "|ninja: error: (?:loading 'build.ninja'|unknown target)|ERROR: file or directory not found"
        "|npm (?:error|ERR!) (?:Missing script|enoent Could not read package.json)"
        "|\\S*python[\\d.]*: can't open file|error: could not find `Cargo.toml`"
        "|go: (?:go.mod file not found|cannot find main module)|\\S*sh: 0: cannot open "
        "|.*there is no POM in this directory).*");
    g_autofree char *line = pattern_first(&no_such, failure->output, 0);
    return line ? obstacle_new(!names_rewritable_file(failure, line),
                               "it does not find what it is to run. See to --check and --dir")
                : (Obstacle){0};
}

// A runner that finds none exits with 0, or with 5. Code that does not compile gives another
// status.
static Obstacle no_tests(const StartFailure *failure) {
    enum { NONE_COLLECTED = 5 };
    const TestSummary *tests = &failure->start->evidence.tests;
    int status = failure->result->status;
    if (evidence_tests_run(&failure->start->evidence) != 0 || tests->has_failures ||
        (status != 0 && status != NONE_COLLECTED))
        return (Obstacle){0};
    return tests->skipped ? obstacle_new(false, "it skips all of its tests")
                          : obstacle_new(true, "it finds no test. See to --check and --dir");
}

static bool is_passed_on(const StartFailure *failure, const char *name) {
    const ProjectWorkspace *workspace = failure->problem->state;
    return text_has_word("PATH HOME TMPDIR LANG USER LOGNAME PWD", name) ||
           g_environ_getenv(workspace->variables, name) ||
           g_environ_getenv(workspace->toolchains->variables, name);
}

// One that the user has is certain. Any other may be a slip in the code.
static Obstacle missing_variable(const StartFailure *failure) {
    PATTERN(complaint,
            "(?im)^.{0,300}(?:KeyError|NotPresent|(?:not|n't|be) (?:set|defined)|unset|unbound"
            "|undefined|missing|required|environment variable).{0,300}");
    PATTERN(of_code_or_harmless,
            "^(?:>|\\s{2})|NameError|ReferenceError|undefined reference|(?i:\\bwarn)");
    PATTERN(variable, "(?<![\\w$-])[A-Z][A-Z\\d_]{2,}\\b(?!=)");
    PATTERN(of_environment,
            "(?i)environment variable|parameter (?:null or )?not set|unbound variable");
    PATTERN(failed_look_up, "(?:<frozen os>|/os\\.py)\\W.*(?:\\n.*){0,2}KeyError");
    pattern_foreach(&complaint, failure->output, found) {
        g_autofree char *line = g_match_info_fetch(found, 0);
        if (pattern_matches(&of_code_or_harmless, line))
            continue;
        pattern_foreach(&variable, line, match) {
            g_autofree char *name = g_match_info_fetch(match, 0);
            if (is_passed_on(failure, name) || text_has_word("ERROR FAIL FAILED TERM", name))
                continue;
            if (g_getenv(name))
                return obstacle_new(true, "it lacks your variable %s. --env %s passes it on", name,
                                    name);
            if (pattern_matches(&of_environment, line) ||
                (strstr(line, "KeyError") && pattern_matches(&failed_look_up, failure->output)))
                return obstacle_new(!is_in_rewritable_file(failure, name) &&
                                        !failure->start->evidence.tests.ran,
                                    "it lacks the variable %s. --env %s=VALUE sets it", name, name);
        }
    }
    return (Obstacle){0};
}

static bool is_lent(const StartFailure *failure, const char *real) {
    const ProjectWorkspace *workspace = failure->problem->state;
    for (char **path = (char **)workspace->readable->pdata; *path; path++) {
        g_autofree char *lent = realpath(*path, NULL);
        if (lent && (g_str_equal(real, lent) || path_within(real, lent)))
            return true;
    }
    return false;
}

// A tool that only warns of a path has gone on without it.
static Obstacle denied_path(const StartFailure *failure) {
    PATTERN(denial, "(?im)^(?!.*\\bwarn).{0,300}(?:permission denied|EACCES|AccessDenied"
                    "|read-only file system).{0,300}|^.{0,300}\n\nCaused by:\n +Permission denied");
    PATTERN(full_path, "(?<=['\"`])/[^'\"`\\n]+(?=['\"`])|(?<=[ =(])/[^\\s:,)]+");
    const Project *project = failure->problem->task->state;
    g_autofree char *last = NULL;
    pattern_foreach(&denial, failure->output, found) {
        g_autofree char *line = g_match_info_fetch(found, 0);
        pattern_foreach(&full_path, line, match) {
            g_free(last);
            last = g_match_info_fetch(match, 0);
            g_autofree char *real = realpath(last, NULL);
            if (!real || access(real, R_OK) != 0 || is_lent(failure, real))
                continue;
            if (path_within(real, project->folder))
                return obstacle_new(true,
                                    "it reads the original %s, where no rewrite would be. "
                                    "Have it use a relative path",
                                    last);
            return obstacle_new(true, "it may not read %s. --read %s lends it", last, last);
        }
    }
    if (last)
        return obstacle_new(false,
                            "it may not write %s. It can write to its copy and to $TMPDIR, and "
                            "elsewhere only under --no-sandbox",
                            last);
    return pattern_matches(&denial, failure->output)
               ? obstacle_new(false, "something was denied to it. --read PATH lends it a path")
               : (Obstacle){0};
}

static Obstacle no_network(const StartFailure *failure) {
    PATTERN(offline,
            "you're using offline mode|but --offline was specified|\\[ERROR\\].* in offline mode"
            "|disabled by GOPROXY=off|\\bENOTCACHED\\b");
    PATTERN(socket, "socket: operation not permitted|\\b(?:listen|connect) EPERM"
                    "|SocketException: Operation not permitted"
                    "|socket\\.py\\W.*(?:\\n.*){0,3}PermissionError");
    PATTERN(unreachable,
            "(?i)network is unreachable|failure in name resolution|\\bE(?:NETUNREACH|AI_AGAIN)\\b");
    PATTERN(refused, "(?i)connection refused|\\bECONNREFUSED\\b");
    if (pattern_matches(&offline, failure->output))
        return obstacle_new(true, "it needs a package that is not downloaded, and it runs offline. "
                                  "Run the command once yourself");
    if (pattern_matches(&socket, failure->output))
        return obstacle_new(true, "it opens a socket, which only --no-sandbox allows");
    bool is_cut_off = pattern_matches(&unreachable, failure->output);
    return is_cut_off || pattern_matches(&refused, failure->output)
               ? obstacle_new(
                     is_cut_off,
                     "it connects to a service that it did not start, which only --no-sandbox allows")
               : (Obstacle){0};
}

Obstacle obstacle_find(const Problem *problem, const Check *start, const SubprocessResult *result) {
    static Obstacle (*const finders[])(const StartFailure *) = {
        changed_file,   time_out,        no_network, denied_path,
        nothing_to_run, missing_program, no_tests,   missing_variable};
    // One that gives a score has run, whatever else it says.
    if (start->outcome != CHECK_FAILED || !isnan(start->score))
        return (Obstacle){0};
    g_autofree char *output = g_strjoin("\n", result->output, result->errors, NULL);
    StartFailure failure = {problem, start, result, output};
    Obstacle first = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(finders) && !first.is_certain; i++) {
        Obstacle found = finders[i](&failure);
        bool replaces = found.is_certain || !first.advice;
        g_free(replaces ? first.advice : found.advice);
        first = replaces ? found : first;
    }
    return first;
}
