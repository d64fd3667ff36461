#include "process/workcopy/file_copy.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

static int mode_of_copy(const struct stat *status) {
    return (int)(status->st_mode & ACCESSPERMS) | S_IRUSR;
}

static bool set_time(const char *path, struct timespec time) {
    return utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, AT_SYMLINK_NOFOLLOW) == 0;
}

bool file_copy(const char *from, const char *to, const struct stat *status) {
    int source = open(from, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    int target =
        source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode_of_copy(status));
    ssize_t sent = target < 0 ? -1 : ioctl(target, FICLONE, source) != 0;
    while (sent > 0)
        sent = sendfile(target, source, NULL, G_MAXINT);
    bool is_copied = sent == 0 && set_time(to, status->st_mtim);
    int cause = errno;
    if (source >= 0)
        close(source);
    if (target >= 0)
        close(target);
    errno = cause;
    return is_copied;
}

bool file_names_folder(const char *path, const char *folder) {
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    const char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
    size_t size = bytes ? g_mapped_file_get_length(file) : 0;
    return bytes && !memchr(bytes, '\0', size) && memmem(bytes, size, folder, strlen(folder));
}

bool file_copy_relocated(const char *from, const char *to, const struct stat *status,
                         const char *folder, const char *replacement) {
    g_autofree char *text = NULL;
    if (!g_file_get_contents(from, &text, NULL, NULL))
        return false;
    text_replace_path(&text, folder, replacement);
    return g_file_set_contents_full(to, text, -1, G_FILE_SET_CONTENTS_NONE, mode_of_copy(status),
                                    NULL) &&
           set_time(to, status->st_mtim);
}

void file_make_outdated(const char *path) {
    enum { EARLY_IN_1980 = 315705600 }; // no earlier time fits in a ZIP archive
    set_time(path, (struct timespec){EARLY_IN_1980});
}

static bool is_same_time(struct timespec first, struct timespec second) {
    return first.tv_sec == second.tv_sec && first.tv_nsec == second.tv_nsec;
}

// No program can set a file's time of last change, so an equal one shows that it is untouched.
bool file_is_untouched(const struct stat *before, const struct stat *now) {
    return before->st_mode == now->st_mode && before->st_ino == now->st_ino &&
           (S_ISDIR(now->st_mode) ||
            (before->st_size == now->st_size && is_same_time(before->st_mtim, now->st_mtim) &&
             is_same_time(before->st_ctim, now->st_ctim)));
}

bool files_have_same_contents(const char *first, const char *second) {
    g_autoptr(GMappedFile) one = g_mapped_file_new(first, FALSE, NULL);
    g_autoptr(GMappedFile) other = g_mapped_file_new(second, FALSE, NULL);
    g_autoptr(GBytes) ones = one ? g_mapped_file_get_bytes(one) : NULL;
    g_autoptr(GBytes) others = other ? g_mapped_file_get_bytes(other) : NULL;
    return ones && others && g_bytes_equal(ones, others);
}
