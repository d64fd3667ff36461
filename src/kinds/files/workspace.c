#include "kinds/files/workspace.h"

#include "base/error.h"
#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "process/sandbox/system_paths.h"
#include "process/toolchains/toolchains.h"
#include "process/workcopy/listing.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

// A Python project that is installed in editable mode is imported from the user's own folder,
// wherever its tests run. PYTHONPATH comes first, and can lead to the copy.

// The real path, if it is the folder or in it.
static char *inside(const char *path, const char *folder) {
    g_autofree char *real = g_path_is_absolute(path) ? realpath(path, NULL) : NULL;
    return real && (g_str_equal(real, folder) || path_within(real, folder)) ? g_steal_pointer(&real)
                                                                            : NULL;
}

static void add_once(GPtrArray *places, const char *place) {
    if (!g_ptr_array_find_with_equal_func(places, place, g_str_equal, NULL))
        g_ptr_array_add(places, g_strdup(place));
}

// A finder maps each module to its place. Returns whether all of ours go by their own names.
static bool read_mappings(const char *text, const char *folder, GPtrArray *places, bool *has_any) {
    PATTERN(mapping, "['\"]([\\w.]+)['\"] *[:,] *['\"](/[^'\"]+?)(?:/__init__)?(\\.py)?['\"]");
    pattern_foreach(&mapping, text, match) {
        g_autofree char *module = g_strdelimit(g_match_info_fetch(match, 1), ".", '/');
        g_autofree char *path = g_match_info_fetch(match, 2);
        g_autofree char *parent = g_path_get_dirname(path);
        g_autofree char *ours = inside(parent, folder);
        g_autofree char *itself = inside(path, folder);
        g_autofree char *ending = g_strconcat("/", module, NULL);
        if (!ours && !itself)
            continue;
        bool is_named = g_str_has_suffix(path, ending);
        path[strlen(path) - (is_named ? strlen(ending) : 0)] = '\0';
        g_autofree char *root = is_named ? inside(path, folder) : NULL;
        if (!root)
            return false;
        add_once(places, root);
        *has_any = true;
    }
    return true;
}

static bool read_install(const char *path, const char *folder, GPtrArray *places, GError **error) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL) || !g_utf8_validate(text, -1, NULL))
        return true;
    bool has_any = false;
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *place = inside(g_strstrip(*line), folder);
        if (place)
            add_once(places, place);
        has_any |= place != NULL;
    }
    g_autofree char *without = g_strdup(text);
    text_replace_path(&without, folder, "");
    return (read_mappings(text, folder, places, &has_any) &&
            (has_any || g_str_equal(without, text))) ||
           fail(
               error, ERROR_USAGE,
               "the project is installed in editable mode by %s, in a way that would test the original and "
               "not a candidate's copy. Uninstall it, and set PYTHONPATH in the check",
               path);
}

// Looks in the environments among `paths`. Starts PYTHONPATH with the places in `folder` that
// they import from, if any, and fails for an install that such a path cannot stand in for.
static bool editable_installs_find(const GPtrArray *paths, const char *folder, GStrv *variables,
                                   GError **error) {
    glob_t found = {0};
    for (guint i = 0, flags = GLOB_BRACE; i < paths->len; i++, flags |= GLOB_APPEND) {
        g_autofree char *path = glob_escaped(paths->pdata[i]);
        g_autofree char *pattern = g_strconcat(path,
                                               g_str_has_suffix(path, "/site-packages")
                                                   ? ""
                                                   : "/{,lib/,local/lib/}python3*/*-packages",
                                               "/{*.pth,*editable*.py}", NULL);
        glob(pattern, (int)flags, NULL, &found);
    }
    g_autoptr(GPtrArray) places = g_ptr_array_new_with_free_func(g_free);
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < found.gl_pathc; i++)
        is_sound = read_install(found.gl_pathv[i], folder, places, error);
    globfree(&found);
    if (g_environ_getenv(*variables, "PYTHONPATH"))
        add_once(places, g_environ_getenv(*variables, "PYTHONPATH"));
    g_ptr_array_add(places, NULL);
    g_autofree char *python_path = g_strjoinv(":", (char **)places->pdata);
    if (*python_path)
        *variables = g_environ_setenv(*variables, "PYTHONPATH", python_path, TRUE);
    return is_sound;
}

static void add_program(ProjectWorkspace *workspace, const char *program) {
    g_ptr_array_extend_and_steal(workspace->readable, program_paths(program));
}

// A script, such as one that pipx installs, may name an interpreter that lies elsewhere.
static void add_interpreter(ProjectWorkspace *workspace, const char *script) {
    g_autoptr(FILE) file = fopen(script, "rbe");
    char line[PATH_MAX];
    if (!file || !fgets(line, sizeof line, file) || !g_str_has_prefix(line, "#!/"))
        return;
    line[strcspn(line, " \t\r\n")] = '\0';
    add_program(workspace, line + strlen("#!"));
}

static void add_commands_programs(ProjectWorkspace *workspace, char *const *argv) {
    g_ptr_array_extend_and_steal(workspace->readable, system_paths(argv[0]));
    g_autoptr(GPtrArray) words = command_words(argv);
    for (guint i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        g_autofree char *program = strchr(word, '/') ? NULL : g_find_program_in_path(word);
        if (program) {
            add_program(workspace, program);
            add_interpreter(workspace, program);
        }
    }
}

static void add_toolchains(ProjectWorkspace *workspace, const Task *task) {
    const Project *project = task->state;
    workspace->toolchains = toolchains_new(task->checks.command.argv, project->folder);
    const GPtrArray *lent = workspace->toolchains->readable;
    for (guint i = 0; i < lent->len; i++)
        add_once(workspace->readable, lent->pdata[i]);
}

// The values may be secrets, so only a hash of them is in it.
static char *fingerprint_of(const ProjectWorkspace *workspace, const Task *task) {
    const TaskChecks *checks = &task->checks;
    g_autofree char *files =
        fingerprint_new(snapshot_listing(workspace->snapshot), snapshot_folder(workspace->snapshot),
                        checks->command.argv, checks->readable);
    if (!checks->variables)
        return g_steal_pointer(&files);
    g_autofree char *all = g_strjoinv("\n", checks->variables);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
    return g_strjoin(" ", files, hash, NULL);
}

static bool add_lent(ProjectWorkspace *workspace, const Project *project, GError **error) {
    const GArray *listing = snapshot_listing(workspace->snapshot);
    for (guint i = 0; i < listing->len; i++) {
        const ListedFile *entry = &g_array_index(listing, ListedFile, i);
        if (!entry->is_read_only_link)
            continue;
        for (guint j = 0; j < project->files->len; j++)
            if (path_within(project_file(project, j)->name, entry->path))
                return fail(error, ERROR_USAGE,
                            "%s is in %s, which is lent to checks and not copied",
                            project_file(project, j)->name, entry->path);
        char *path = g_build_filename(project->folder, entry->path, NULL);
        g_autofree char *python = g_build_filename(path, "bin", "python", NULL);
        g_ptr_array_add(workspace->readable, path);
        add_program(workspace, python);
    }
    return true;
}

static void workspace_free(ProjectWorkspace *workspace) {
    snapshot_free(workspace->snapshot);
    g_ptr_array_unref(workspace->readable);
    toolchains_free(workspace->toolchains);
    g_strfreev(workspace->variables);
    g_free(workspace->fingerprint);
    check_free(workspace->start);
    g_free(workspace);
}

bool workspace_open(Problem *problem, const char *store, GError **error) {
    const Task *task = problem->task;
    const Project *project = task->state;
    ProjectWorkspace *workspace = g_new(ProjectWorkspace, 1);
    problem_set_state(problem, workspace, (GDestroyNotify)workspace_free);
    *workspace = (ProjectWorkspace){snapshot_new(project->folder, store, error),
                                    g_ptr_array_new_with_free_func(g_free)};
    if (!workspace->snapshot || !add_lent(workspace, project, error))
        return false;
    add_commands_programs(workspace, task->checks.command.argv);
    add_toolchains(workspace, task);
    g_autoptr(GPtrArray) named = files_named_by(task->checks.command.argv, project->folder);
    for (guint i = 0; i < named->len; i++) {
        g_ptr_array_add(workspace->readable, g_strdup(named->pdata[i]));
        add_program(workspace, named->pdata[i]);
        add_interpreter(workspace, named->pdata[i]);
    }
    for (char **path = task->checks.readable; path && *path; path++)
        g_ptr_array_add(workspace->readable, g_strdup(*path));
    workspace->variables =
        task->checks.variables ? g_strdupv(task->checks.variables) : g_new0(char *, 1);
    if (!editable_installs_find(workspace->readable, project->folder, &workspace->variables, error))
        return false;
    g_ptr_array_add(workspace->readable, NULL);
    workspace->fingerprint = fingerprint_of(workspace, task);
    return true;
}

void workspace_close(Problem *problem) {
    g_clear_pointer(&((ProjectWorkspace *)problem->state)->snapshot, snapshot_free);
}

void workspace_add_secrets(const Problem *problem, Secrets *secrets) {
    const ProjectWorkspace *workspace = problem->state;
    if (!workspace)
        return;
    const GArray *listing = snapshot_listing(workspace->snapshot);
    for (guint i = 0; i < listing->len; i++) {
        const ListedFile *file = &g_array_index(listing, ListedFile, i);
        g_autofree char *path =
            g_build_filename(snapshot_folder(workspace->snapshot), file->path, NULL);
        if (!S_ISDIR(file->status.st_mode) && (file->is_ignored || secrets_is_env_file(path)))
            secrets_add_file(secrets, path);
    }
}

// The command runs in a copy, with the diff applied.
void workspace_adapt_command(const Problem *problem, const char *diff, Subprocess *command) {
    const ProjectWorkspace *workspace = problem->state;
    if (!workspace)
        return;
    command->snapshot = workspace->snapshot;
    command->edits = project_texts(problem->task->state, diff);
    command->may_read_folder = false;
    command->readable = (char **)workspace->readable->pdata;
    command->fingerprint = workspace->fingerprint;
    command->toolchains = workspace->toolchains;
    command->variables = workspace->variables;
}
