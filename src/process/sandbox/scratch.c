#include "process/sandbox/scratch.h"

#include "base/error.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEEPEST = 64 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

// Not g_get_tmp_dir, whose first use ThreadSanitizer takes for a race.
static char *temporary_folder(void) {
    char *named = text_from_environment("TMPDIR");
    return named ? named : g_strdup(P_tmpdir);
}

static char *make_folder(const char *name, GError **error) {
    g_autofree char *parent = temporary_folder();
    g_autofree char *pattern = g_build_filename(parent, name, NULL);
    char *path = g_mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    if (!path)
        fail(error, ERROR_CHECK, "cannot make a scratch folder in %s: %s", parent,
             file_error_text(errno));
    return path;
}

static int lock_own_folder(const char *path) {
    struct stat status;
    int lock = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (lock < 0 || (flock(lock, LOCK_EX | LOCK_NB) == 0 && fstat(lock, &status) == 0 &&
                     status.st_uid == geteuid()))
        return lock;
    close(lock);
    return -1;
}

char *scratch_new_locked(int *lock, GError **error) {
    g_autofree char *parent = temporary_folder();
    g_autoptr(GDir) others = g_dir_open(parent, 0, NULL);
    for (const char *name; others && (name = g_dir_read_name(others));) {
        g_autofree char *path = g_build_filename(parent, name, NULL);
        int abandoned = g_str_has_prefix(name, COPIES_PREFIX) ? lock_own_folder(path) : -1;
        if (abandoned >= 0) {
            scratch_remove(path);
            close(abandoned);
        }
    }
    // It gets its name only once it is locked, so that no other run takes it for abandoned.
    g_autofree char *unnamed = make_folder("reckon-XXXXXX", error);
    if (!unnamed)
        return NULL;
    g_autofree char *real_parent = g_path_get_dirname(unnamed);
    char *path = g_strconcat(real_parent, "/" COPIES_PREFIX, strrchr(unnamed, '-') + 1, NULL);
    *lock = lock_own_folder(unnamed);
    if (rename(unnamed, path) == 0)
        return path;
    g_free(path);
    return g_steal_pointer(&unnamed);
}

char *scratch_new(const char *linked_folder, GError **error) {
    g_autofree char *pattern = make_folder("reckon-XXXXXX", error);
    if (!pattern)
        return NULL;
    g_autoptr(GDir) folder = linked_folder ? g_dir_open(linked_folder, 0, NULL) : NULL;
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *target = g_build_filename(linked_folder, name, NULL);
        g_autofree char *link = g_build_filename(pattern, name, NULL);
        if (symlink(target, link) != 0) {
            fail(error, ERROR_CHECK, "cannot write %s: %s", link, file_error_text(errno));
            scratch_remove(pattern);
            return NULL;
        }
    }
    return g_steal_pointer(&pattern);
}

static DIR *open_folder(int parent, const char *name) {
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    return folder < 0 ? NULL : fdopendir(folder);
}

static const char *next_name(DIR *folder) {
    const struct dirent *entry = NULL;
    while ((entry = readdir(folder)) &&
           (g_str_equal(entry->d_name, ".") || g_str_equal(entry->d_name, "..")))
        continue;
    return entry ? entry->d_name : NULL;
}

// Every entry counts as at least a block. A folder that cannot be looked into could hold anything.
static bool fits(int parent, const char *name, gint64 *room, int depth) {
    enum { BLOCK = 4096, SECTOR = 512 };
    g_autoptr(DIR) folder = open_folder(parent, name);
    if (depth > DEEPEST || (!folder && errno == EACCES))
        return false;
    for (const char *entry; folder && *room >= 0 && (entry = next_name(folder));) {
        struct stat status = {0};
        fstatat(dirfd(folder), entry, &status, AT_SYMLINK_NOFOLLOW);
        *room -= MAX((gint64)status.st_blocks * SECTOR, BLOCK);
        if (S_ISDIR(status.st_mode) && !fits(dirfd(folder), entry, room, depth + 1))
            return false;
    }
    return *room >= 0;
}

bool scratch_is_overfull(const char *path, gint64 most) {
    return !fits(AT_FDCWD, path, &most, 0);
}

// A folder's folders move up to the top first, so that no depth is too great.
static void remove_entry(int top, const char *name, guint *moved) {
    if (unlinkat(top, name, 0) == 0 || errno != EISDIR)
        return;
    fchmodat(top, name, S_IRWXU, 0);
    g_autoptr(DIR) folder = open_folder(top, name);
    for (const char *entry; folder && (entry = next_name(folder));) {
        if (unlinkat(dirfd(folder), entry, 0) == 0 || errno != EISDIR)
            continue;
        g_autofree char *moved_name = g_uuid_string_random();
        fchmodat(dirfd(folder), entry, S_IRWXU, 0);
        *moved += renameat(dirfd(folder), entry, top, moved_name) == 0;
    }
    unlinkat(top, name, AT_REMOVEDIR);
}

void scratch_remove(const char *path) {
    chmod(path, S_IRWXU);
    for (guint moved = 1; moved && rmdir(path) != 0;) {
        g_autoptr(DIR) top = open_folder(AT_FDCWD, path);
        moved = 0;
        for (const char *name; top && (name = next_name(top));)
            remove_entry(dirfd(top), name, &moved);
    }
    rmdir(path);
}
