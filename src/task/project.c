#include "task/project.h"

#include "base/diff.h"
#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "process/listing.h"
#include "task/regions.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void project_file_clear(ProjectFile *file) {
    g_free(file->name);
    g_free(file->text);
}

const ProjectFile *project_file(const Project *project, guint index) {
    return &g_array_index(project->files, ProjectFile, index);
}

static char *find_file(const Project *project, const char *given, GError **error) {
    g_autofree char *in_folder =
        g_path_is_absolute(given) ? NULL : g_build_filename(project->folder, given, NULL);
    g_autofree char *real = in_folder ? realpath(in_folder, NULL) : NULL;
    if (!real && !(real = realpath(given, NULL)))
        fail(error, ERROR_USAGE, "cannot read %s: %s", given, g_strerror(errno));
    else if (!path_within(real, project->folder))
        fail(error, ERROR_USAGE, "%s leads to %s, which is outside %s; --dir names the folder",
             given, real, project->folder);
    else if (!g_file_test(real, G_FILE_TEST_IS_REGULAR))
        fail(error, ERROR_USAGE, "%s is not a file; name each file that may be rewritten", given);
    else if (strpbrk(path_within(real, project->folder), "\t\r\n") ||
             !g_utf8_validate(path_within(real, project->folder), -1, NULL))
        fail(error, ERROR_USAGE, "%s has a name that a diff cannot hold", given);
    else
        return g_steal_pointer(&real);
    return NULL;
}

static bool add_file(Project *project, const char *given, gsize *bytes, GError **error) {
    g_autofree char *real = find_file(project, given, error);
    if (!real)
        return false;
    const char *name = path_within(real, project->folder);
    for (guint i = 0; i < project->files->len; i++)
        if (g_str_equal(project_file(project, i)->name, name))
            return true;
    g_autoptr(GString) text = file_read(real, LIMIT_REWRITTEN_BYTES, error);
    const char *invalid = NULL;
    if (!text)
        return false;
    if (!g_utf8_validate_len(text->str, text->len, &invalid))
        return fail(error, ERROR_USAGE, "%s is not UTF-8 text, from byte %td", given,
                    invalid - text->str + 1);
    if ((*bytes += text->len) > LIMIT_REWRITTEN_BYTES)
        return fail(error, ERROR_USAGE, "the files to rewrite are larger than the limit of %d MiB",
                    LIMIT_REWRITTEN_BYTES >> 20);
    g_autoptr(GArray) regions = regions_find(text->str, error);
    if (!regions) {
        g_prefix_error(error, "%s:", given);
        return false;
    }
    g_array_append_val(project->files, ((ProjectFile){g_strdup(name), g_strdup(text->str)}));
    return true;
}

Project *project_open(const char *folder, const char *const *paths, GError **error) {
    g_autoptr(Project) project = g_new(Project, 1);
    *project = (Project){realpath(folder, NULL), g_array_new(FALSE, FALSE, sizeof(ProjectFile))};
    g_array_set_clear_func(project->files, (GDestroyNotify)project_file_clear);
    bool is_sound = (project->folder && g_file_test(project->folder, G_FILE_TEST_IS_DIR)) ||
                    fail(error, ERROR_USAGE, "%s is not a folder", folder);
    is_sound =
        is_sound && (*paths || fail(error, ERROR_USAGE, "name a file that may be rewritten"));
    for (gsize bytes = 0; is_sound && *paths; paths++)
        is_sound = add_file(project, *paths, &bytes, error);
    return is_sound ? g_steal_pointer(&project) : NULL;
}

void project_free(Project *project) {
    if (!project)
        return;
    g_free(project->folder);
    g_array_unref(project->files);
    g_free(project);
}

json_t *project_texts(const Project *project, const char *diff) {
    json_t *texts = json_object();
    for (guint i = 0; i < project->files->len; i++) {
        const ProjectFile *file = project_file(project, i);
        g_autofree char *text = diff_apply(diff, file->name, file->text);
        json_object_set_new(texts, file->name, json_string(text));
    }
    return texts;
}

static bool is_as_it_was(const Project *project, const ProjectFile *file, GError **error) {
    g_autofree char *path = g_build_filename(project->folder, file->name, NULL);
    g_autofree char *real = realpath(path, NULL);
    g_autoptr(GString) text =
        g_strcmp0(real, path) == 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR)
            ? file_read(path, LIMIT_REWRITTEN_BYTES, NULL)
            : NULL;
    return (text && text->len == strlen(file->text) && g_str_equal(text->str, file->text)) ||
           fail(error, ERROR_CHECK, "%s has changed since the start, so nothing was written",
                file->name);
}

// Returns the name of a new file beside it, with its mode and, where that is allowed, its owner.
static char *write_beside(const char *path, const char *text, GError **error) {
    g_autofree char *beside = g_strconcat(path, ".reckon-XXXXXX", NULL);
    struct stat status;
    int descriptor = stat(path, &status) == 0
                         ? g_mkstemp_full(beside, O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR)
                         : -1;
    g_autoptr(FILE) file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (file && (fchown(descriptor, status.st_uid, status.st_gid) == 0 || errno == EPERM) &&
        fchmod(descriptor, status.st_mode & ALLPERMS) == 0 && fputs(text, file) >= 0 &&
        fflush(file) == 0 && fsync(descriptor) == 0)
        return g_steal_pointer(&beside);
    fail(error, ERROR_CHECK, "cannot write %s: %s", path, g_strerror(errno));
    if (descriptor >= 0)
        unlink(beside);
    return NULL;
}

// All are written before any is put in place, and no signal that can wait comes between.
bool project_write(const Project *project, const char *diff, GError **error) {
    g_autoptr(json_t) texts = project_texts(project, diff);
    g_autoptr(GPtrArray) moves = g_ptr_array_new_with_free_func(g_free); // from, to, from, ...
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool is_sound = true;
    for (guint i = 0; is_sound && i < project->files->len; i++)
        is_sound = is_as_it_was(project, project_file(project, i), error);
    for (guint i = 0; is_sound && i < project->files->len; i++) {
        const ProjectFile *file = project_file(project, i);
        if (g_str_equal(json_text_at(texts, file->name), file->text))
            continue;
        g_autofree char *path = g_build_filename(project->folder, file->name, NULL);
        char *written = write_beside(path, json_text_at(texts, file->name), error);
        if ((is_sound = written != NULL)) {
            g_ptr_array_add(moves, written);
            g_ptr_array_add(moves, g_steal_pointer(&path));
        }
    }
    for (guint i = 0; i < moves->len; i += 2) {
        if (is_sound && rename(moves->pdata[i], moves->pdata[i + 1]) != 0)
            is_sound = fail(error, ERROR_CHECK, "cannot replace %s: %s",
                            (char *)moves->pdata[i + 1], g_strerror(errno));
        if (!is_sound)
            unlink(moves->pdata[i]);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_sound;
}
