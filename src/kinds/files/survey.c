#include "kinds/files/survey.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "kinds/files/source_files.h"
#include "kinds/files/workspace.h"
#include "search/answers.h"

#include <string.h>

static void survey_free(Survey *survey) {
    g_free(survey->diff);
    test_failures_clear(&survey->failures);
    g_free(survey->failing_line);
    g_free(survey->test_code);
    g_clear_pointer(&survey->suspects, g_array_unref);
    g_clear_pointer(&survey->trials, g_hash_table_unref);
    g_free(survey);
}

Repair *repair_new(void) {
    Repair *repair = g_new(Repair, 1);
    *repair = (Repair){g_ptr_array_new_with_free_func((GDestroyNotify)source_free),
                       g_ptr_array_new_with_free_func((GDestroyNotify)survey_free),
                       g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return repair;
}

void repair_free(Repair *repair) {
    g_ptr_array_unref(repair->sources);
    g_ptr_array_unref(repair->surveys);
    g_hash_table_unref(repair->places);
    g_clear_pointer(&repair->view, project_free);
    g_free(repair->view_base);
    g_free(repair);
}

Repair *repair_of(const Problem *problem) {
    const ProjectWorkspace *workspace = problem->state;
    return workspace ? workspace->repair : NULL;
}

const Check *draft_check(const Search *search, const Thought *draft) {
    const ProjectWorkspace *workspace = search->problem->state;
    return draft->answer ? answer_check(search, draft) : workspace->start;
}

// A build may run in a subfolder, and then prints only the end of a path.
const char *listed_name(const Problem *problem, const char *path) {
    const ProjectWorkspace *workspace = problem->state;
    const GArray *listing = snapshot_listing(workspace->snapshot);
    path += g_str_has_prefix(path, "//./") ? strlen("//") : 0; // of a file: URL
    if (g_path_is_absolute(path))
        return NULL;
    g_autofree char *ending = g_canonicalize_filename(path, "/");
    const char *found = NULL;
    for (guint i = 0; i < listing->len; i++) {
        const ListedFile *entry = &g_array_index(listing, ListedFile, i);
        if (!S_ISREG(entry->status.st_mode) || entry->is_ignored || !file_is_source(entry->path))
            continue;
        if (g_str_equal(entry->path, ending + 1))
            return entry->path;
        found = !found && g_str_has_suffix(entry->path, ending) ? entry->path : found;
    }
    return found;
}

char *listed_text(const Problem *problem, const char *name) {
    const Project *project = problem->task->state;
    g_autofree char *path = g_build_filename(project->folder, name, NULL);
    g_autoptr(GString) text = file_read(path, LIMIT_REWRITTEN_BYTES, NULL);
    return g_utf8_make_valid(text ? text->str : "", -1);
}

const ProjectFile *changeable_file(const Problem *problem, const char *name) {
    const Project *project = problem->task->state;
    for (guint i = 0; name && i < project->files->len; i++)
        if (g_str_equal(project_file(project, i)->name, name))
            return project_file(project, i);
    return NULL;
}

const Source *survey_source(Search *search, const Survey *survey, const ProjectFile *file) {
    GPtrArray *sources = repair_of(search->problem)->sources;
    g_autofree char *text = project_text(file, survey->diff);
    for (guint i = 0; i < sources->len; i++) {
        const Source *source = sources->pdata[i];
        if (source->file == file && g_str_equal(source->text, text))
            return source;
    }
    g_autoptr(GError) error = NULL;
    Source *source =
        scheduler_may_go_on(search->calls, &error) ? source_new(file, text, &error) : NULL;
    search_note_error(search, error);
    if (source)
        g_ptr_array_add(sources, source);
    return source;
}

// The test's own lines go up to the first that stands further left than the failing one.
static void take_test_code(Survey *survey, const char *text, guint number) {
    enum { MOST_ABOVE = 15, MOST_BELOW = 3 };
    g_auto(GStrv) lines = text_lines(text);
    guint count = g_strv_length(lines);
    if (!number || number > count)
        return;
    guint first = number - 1;
    size_t margin = strspn(lines[first], " \t");
    while (first && number - first <= MOST_ABOVE &&
           (text_is_blank(lines[first]) || strspn(lines[first], " \t") >= margin))
        first--;
    GString *code = g_string_new(NULL);
    for (guint i = first; i < MIN(number + MOST_BELOW, count); i++)
        if (i < number || strspn(lines[i], " \t") > margin)
            g_string_append(code, lines[i]);
    survey->test_code = g_string_free(code, FALSE);
    survey->failing_line = text_trimmed(lines[number - 1]);
}

static void find_test_code(Search *search, Survey *survey) {
    const GArray *mentions = survey->failures.mentions;
    for (guint i = 0; i < mentions->len && !survey->test_code; i++) {
        const Mention *mention = &g_array_index(mentions, Mention, i);
        const char *name = listed_name(search->problem, mention->path);
        const ProjectFile *file = changeable_file(search->problem, name);
        const Source *source = file ? survey_source(search, survey, file) : NULL;
        g_autofree char *text = name && !file ? listed_text(search->problem, name) : NULL;
        if (text ||
            (source && mention->line - 1 < source->count && source->is_test[mention->line - 1]))
            take_test_code(survey, text ? text : source->text, mention->line);
    }
    if (survey->test_code)
        return;
    survey->test_code = g_strdup("");
    survey->failing_line = g_strdup("");
}

Survey *survey_of(Search *search, const Thought *draft) {
    GPtrArray *surveys = repair_of(search->problem)->surveys;
    const char *diff = draft->answer ? draft->answer : "";
    for (guint i = 0; i < surveys->len; i++)
        if (g_str_equal(((Survey *)surveys->pdata[i])->diff, diff))
            return surveys->pdata[i];
    const char *said = draft_check(search, draft)->feedback;
    Survey *survey = g_new(Survey, 1);
    *survey = (Survey){g_strdup(diff), test_failures_read(said ? said : "")};
    g_ptr_array_add(surveys, survey);
    find_test_code(search, survey);
    return survey;
}

TestProgress progress_read(const Problem *problem, const char *output) {
    g_auto(TestFailures) failures = test_failures_read(output ? output : "");
    TestProgress progress = {test_summary_read(output ? output : ""), failures.count};
    for (guint i = 0; i < failures.mentions->len; i++) {
        const Mention *mention = &g_array_index(failures.mentions, Mention, i);
        const char *name = progress.file ? NULL : listed_name(problem, mention->path);
        progress.fails_to_build |= mention->is_compile_error;
        if (name && !changeable_file(problem, name)) {
            progress.file = name;
            progress.line = mention->line;
        }
    }
    return progress;
}

static gint64 tests_passed(TestProgress progress) {
    return progress.tests.ran - MAX(progress.failed, progress.tests.has_failures);
}

// Where as many tests pass, the one that stops later in the same test file has passed more
// assertions.
bool progress_is_further(TestProgress progress, TestProgress other) {
    if (progress.fails_to_build || other.fails_to_build)
        return !progress.fails_to_build;
    if (other.tests.is_found && !progress.tests.is_found)
        return false;
    if (other.tests.is_found && tests_passed(progress) != tests_passed(other))
        return tests_passed(progress) > tests_passed(other);
    if (progress.failed != other.failed)
        return progress.failed && progress.failed < other.failed &&
               progress.tests.ran >= other.tests.ran;
    return progress.file && progress.file == other.file && progress.line > other.line;
}
