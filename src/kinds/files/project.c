#include "kinds/files/project.h"

#include "base/diff.h"
#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "process/workcopy/listing.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

// Replaces several files of a folder, all or none, even if the process is killed meanwhile.
//
// A journal in the folder lists the files. Each new text is written beside its file, and the
// journal is then renamed, which commits the change. Last, each text is renamed into place.

typedef struct {
    const char *name; // relative to the folder
    const char *before, *after;
} Replacement;

// A journal has a line for each file: the digest of its old text, a space, and its name.
#define PREPARING ".reckon-preparing"
#define COMMITTED ".reckon-committed"

enum { DIGEST_LENGTH = 64, NEW_FILE_MODE = 0644 };

typedef struct {
    const char *path;
    int descriptor; // holds the lock, so that no run takes a write in progress for one cut short
} Folder;

static char *digest_of(const char *text, gssize length) {
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, length);
}

// It is short whatever the file's name, and no user's file has it.
static char *name_beside(const char *name) {
    g_autofree char *parent = g_path_get_dirname(name);
    g_autofree char *digest = digest_of(name, -1);
    return g_strdup_printf("%s/.reckon-%.16s", parent, digest);
}

// Not if a link leads to it, as a journal may have come with the folder. A file that is yet to be
// made counts as empty.
static bool has_digest(Folder folder, const char *name, const char *digest) {
    g_autofree char *path = g_build_filename(folder.path, name, NULL);
    g_autofree char *real = realpath(path, NULL);
    g_autoptr(GString) text =
        g_strcmp0(real, path) == 0 && g_file_test(path, G_FILE_TEST_IS_REGULAR)
            ? file_read(path, LIMIT_REWRITTEN_BYTES, NULL)
            : NULL;
    if (lstat(path, &(struct stat){0}) != 0 && errno == ENOENT)
        text = g_string_new(NULL);
    g_autofree char *own = text ? digest_of(text->str, (gssize)text->len) : NULL;
    return own && strncmp(own, digest, DIGEST_LENGTH) == 0;
}

// With the mode and, where that is allowed, the owner in `status`.
static bool create(Folder folder, const char *name, const char *text, const struct stat *status) {
    int descriptor =
        openat(folder.descriptor, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    g_autoptr(FILE) file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    return file &&
           (!status ||
            ((fchown(descriptor, status->st_uid, status->st_gid) == 0 || errno == EPERM) &&
             fchmod(descriptor, status->st_mode & ALLPERMS) == 0)) &&
           fputs(text, file) >= 0 && fflush(file) == 0 && fsync(descriptor) == 0;
}

static bool fail_to(const char *verb, Folder folder, const char *name, GError **error) {
    return fail(error, ERROR_CHECK, "cannot %s %s/%s: %s", verb, folder.path, name,
                g_strerror(errno));
}

static bool is_inside(Folder folder, const char *name) {
    g_autofree char *path = g_build_filename(folder.path, name, NULL);
    g_autofree char *real = realpath(path, NULL);
    return real && path_within(real, folder.path);
}

// Puts the journal's new texts in place if it is committed, or else removes them. A file that was
// edited after the kill keeps those edits.
static bool settle(Folder folder, const char *journal, GError **error) {
    g_autofree char *path = g_build_filename(folder.path, journal, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return true;
    g_autoptr(GString) text = file_read(path, LIMIT_INPUT_BYTES, error);
    if (!text)
        return false;
    g_auto(GStrv) lines = g_strsplit(text->str, "\n", -1);
    const char *edited = NULL;
    for (char **line = lines; *line && strlen(*line) > DIGEST_LENGTH + 1; line++) {
        const char *name = *line + DIGEST_LENGTH + 1;
        g_autofree char *beside = name_beside(name);
        if (g_path_is_absolute(name) || !is_inside(folder, beside))
            continue;
        bool is_due = g_str_equal(journal, COMMITTED);
        edited = is_due && !has_digest(folder, name, *line) ? name : edited;
        if (is_due && edited != name ? renameat(folder.descriptor, beside, folder.descriptor, name)
                                     : unlinkat(folder.descriptor, beside, 0))
            return fail_to("replace", folder, name, error);
    }
    if (unlinkat(folder.descriptor, journal, 0) != 0)
        return fail_to("remove", folder, journal, error);
    return !edited || fail(error, ERROR_CHECK,
                           "a write was cut short, and is now finished but for %s, which has "
                           "changed since; look at the files before you go on",
                           edited);
}

static bool recover(Folder folder, GError **error) {
    return settle(folder, PREPARING, error) && settle(folder, COMMITTED, error);
}

static bool prepare(Folder folder, const GArray *replacements, GError **error) {
    g_autoptr(GString) journal = g_string_new(NULL);
    for (guint i = 0; i < replacements->len; i++) {
        const Replacement *file = &g_array_index(replacements, Replacement, i);
        g_autofree char *digest = digest_of(file->before, -1);
        if (!has_digest(folder, file->name, digest))
            return fail(
                error, ERROR_CHECK,
                "%s has changed since the start, so nothing was written; run the command again",
                file->name);
        g_string_append_printf(journal, "%s %s\n", digest, file->name);
    }
    if (!create(folder, PREPARING, journal->str, NULL))
        return fail_to("write", folder, PREPARING, error);
    for (guint i = 0; i < replacements->len; i++) {
        const Replacement *file = &g_array_index(replacements, Replacement, i);
        g_autofree char *beside = name_beside(file->name);
        struct stat status = {.st_mode = NEW_FILE_MODE, .st_uid = (uid_t)-1, .st_gid = (gid_t)-1};
        if (!g_str_equal(file->before, file->after) &&
            ((fstatat(folder.descriptor, file->name, &status, 0) != 0 && errno != ENOENT) ||
             !create(folder, beside, file->after, &status)))
            return fail_to("write", folder, file->name, error);
    }
    return renameat(folder.descriptor, PREPARING, folder.descriptor, COMMITTED) == 0 ||
           fail_to("write", folder, COMMITTED, error);
}

static bool lock(Folder *folder, GError **error) {
    folder->descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0)
        return fail_to("open", *folder, ".", error);
    flock(folder->descriptor, LOCK_EX); // some network file systems refuse it
    return true;
}

static void unlock(Folder folder) {
    flock(folder.descriptor, LOCK_UN); // another thread's fork may have a copy of the descriptor
    close(folder.descriptor);
}

// `folder` is a real path. It writes nothing unless each file still has its text `before`.
// No signal that can wait comes between the steps.
static bool replacing_write(const char *path, const GArray *replacements, GError **error) {
    Folder folder = {path};
    if (!lock(&folder, error))
        return false;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool is_prepared = recover(folder, error) && prepare(folder, replacements, error);
    bool is_settled =
        is_prepared ? settle(folder, COMMITTED, error) : settle(folder, PREPARING, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    unlock(folder);
    return is_prepared && is_settled;
}

bool project_recover(const char *path, GError **error) {
    Folder folder = {path};
    g_autofree char *preparing = g_build_filename(path, PREPARING, NULL);
    g_autofree char *committed = g_build_filename(path, COMMITTED, NULL);
    if (access(preparing, F_OK) != 0 && access(committed, F_OK) != 0)
        return true;
    if (!lock(&folder, error))
        return false;
    bool is_recovered = recover(folder, error);
    unlock(folder);
    return is_recovered;
}

static void project_file_clear(ProjectFile *file) {
    g_free(file->name);
    g_free(file->text);
    g_array_unref(file->parts);
}

const ProjectFile *project_file(const Project *project, guint index) {
    return &g_array_index(project->files, ProjectFile, index);
}

Project *project_new(const char *folder) {
    Project *project = g_new(Project, 1);
    *project = (Project){g_strdup(folder), g_array_new(FALSE, FALSE, sizeof(ProjectFile)),
                         g_string_new(NULL)};
    g_array_set_clear_func(project->files, (GDestroyNotify)project_file_clear);
    return project;
}

ProjectFile *project_add_file(Project *project, const char *name, const char *text) {
    ProjectFile file = {g_strdup(name), g_strdup(text), g_array_new(FALSE, FALSE, sizeof(Range))};
    g_array_append_val(project->files, file);
    return &g_array_index(project->files, ProjectFile, project->files->len - 1);
}

void project_free(Project *project) {
    g_free(project->folder);
    g_array_unref(project->files);
    g_string_free(project->shown, TRUE);
    g_free(project);
}

char *project_text(const ProjectFile *file, const char *diff) {
    return strstr(diff, file->name) ? diff_apply(diff, file->name, file->text)
                                    : g_strdup(file->text);
}

json_t *project_texts(const Project *project, const char *diff) {
    json_t *texts = json_object();
    for (guint i = 0; i < project->files->len; i++) {
        const ProjectFile *file = project_file(project, i);
        g_autofree char *text = project_text(file, diff);
        if ((file->is_named && !file->is_new) || !g_str_equal(text, file->text))
            json_object_set_new(texts, file->name, json_string(text));
    }
    return texts;
}

char *project_join_diffs(const Project *project, const char *first, const char *second) {
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < project->files->len; i++) {
        const ProjectFile *file = project_file(project, i);
        if (!strstr(first, file->name) && !strstr(second, file->name))
            continue;
        g_autofree char *between = project_text(file, first);
        g_autofree char *after = diff_apply(second, file->name, between);
        diff_append(joined, file->name, file->text, after);
    }
    return g_string_free(joined, FALSE);
}

bool project_write(const Project *project, const char *diff, GError **error) {
    g_autoptr(json_t) texts = project_texts(project, diff);
    g_autoptr(GArray) changes = g_array_new(FALSE, FALSE, sizeof(Replacement));
    for (guint i = 0; i < project->files->len; i++) {
        const ProjectFile *file = project_file(project, i);
        const char *text = json_text_at(texts, file->name);
        if (text)
            g_array_append_val(changes, ((Replacement){file->name, file->text, text}));
    }
    return replacing_write(project->folder, changes, error);
}

static int by_start(const void *first, const void *second) {
    gsize one = ((const Range *)first)->from;
    gsize other = ((const Range *)second)->from;
    return (one > other) - (one < other);
}

void ranges_merge(GArray *ranges) {
    g_array_sort(ranges, by_start);
    for (guint i = 1; i < ranges->len;) {
        Range *range = &g_array_index(ranges, Range, i);
        if (range->from > range[-1].to) {
            i++;
            continue;
        }
        range[-1].to = MAX(range[-1].to, range->to);
        g_array_remove_index(ranges, i);
    }
}

// The lines that were added at a part's edge belong to the part.
static GArray *moved_parts(const ProjectFile *file, const char *text) {
    g_auto(GStrv) old = text_lines(file->text);
    g_auto(GStrv) new = text_lines(text);
    g_autofree char *signs = diff_signs(old, new);
    GArray *parts = g_array_copy(file->parts);
    const char *sign = signs;
    gsize olds = 0;
    gsize news = 0;
    for (guint i = 0; i < 2 * parts->len; i++) {
        Range *part = &g_array_index(parts, Range, i / 2);
        gsize *edge = i % 2 ? &part->to : &part->from;
        for (; *sign && (olds < *edge || (i % 2 && *sign == '+')); sign++) {
            olds += *sign != '+';
            news += *sign != '-';
        }
        *edge = news;
    }
    return parts;
}

static gsize lines_before(const char *text, gsize at) {
    gsize lines = at && text[at - 1] != '\n';
    for (gsize i = 0; i < at; i++)
        lines += text[i] == '\n';
    return lines;
}

GArray *project_open_lines(const ProjectFile *file, const char *text) {
    if (file->parts->len)
        return moved_parts(file, text);
    GArray *ranges = regions_or_all(text, line_is_mark(file->text));
    for (guint i = 0; i < ranges->len; i++) {
        Range *range = &g_array_index(ranges, Range, i);
        *range = (Range){lines_before(text, range->from), lines_before(text, range->to)};
    }
    return ranges;
}

static const char *const own_marks[] = {"RECKON-BEGIN", "RECKON-END"};
static const char *const evolve_marks[] = {"EVOLVE-BLOCK-START", "EVOLVE-BLOCK-END"};

// The pair of marks that the text uses, or NULL. Code that handles EVOLVE-BLOCK marks has them in
// strings, so those count only where they open a comment.
static const char *const *marks_in(const char *text) {
    PATTERN(evolve, "(?m)^[^\\w\\n\"'`]*+EVOLVE-BLOCK-(?:START|END)");
    if (strstr(text, own_marks[0]) || strstr(text, own_marks[1]))
        return own_marks;
    return strstr(text, "EVOLVE-BLOCK-") && pattern_matches(&evolve, text) ? evolve_marks : NULL;
}

bool line_is_mark(const char *line) {
    return marks_in(line) != NULL;
}

GArray *regions_find(const char *text, GError **error) {
    g_autoptr(GArray) regions = g_array_new(FALSE, FALSE, sizeof(Range));
    g_auto(GStrv) lines = text_lines(text);
    const char *const *marks = marks_in(text);
    guint opened = 0; // on that line
    gsize at = 0;
    gsize from = 0;
    for (guint i = 0; lines[i]; at += strlen(lines[i++])) {
        if (!marks || marks_in(lines[i]) != marks)
            continue;
        if (strstr(lines[i], marks[!opened])) {
            fail(error, ERROR_USAGE, "%u: %s comes where %s is due", i + 1, marks[!opened],
                 marks[opened > 0]);
            return NULL;
        }
        if (opened)
            g_array_append_val(regions, ((Range){from, at}));
        from = at + strlen(lines[i]);
        opened = opened ? 0 : i + 1;
    }
    if (!opened)
        return g_steal_pointer(&regions);
    fail(error, ERROR_USAGE, "%u: %s has no %s after it", opened, marks[0], marks[1]);
    return NULL;
}

GArray *regions_or_all(const char *text, bool is_marked) {
    GArray *regions = is_marked ? regions_find(text, NULL) : NULL;
    GArray *ranges = regions ? regions : g_array_new(FALSE, FALSE, sizeof(Range));
    return ranges->len ? ranges : g_array_append_val(ranges, ((Range){0, strlen(text)}));
}
