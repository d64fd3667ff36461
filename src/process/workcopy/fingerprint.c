// What a check may depend on beyond the files of its folder.
#include "process/workcopy/listing.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ENTRIES = 500000, DEEPEST = 64 };

static void add_word(GPtrArray *words, const char *word) {
    g_ptr_array_add(words, g_strdup(word));
    g_auto(GStrv) pieces = g_strsplit_set(word, ";&|<>()=", -1);
    for (char **piece = pieces; pieces[0] && pieces[1] && *piece; piece++)
        g_ptr_array_add(words, g_strdup(*piece));
}

// An argument may be a script for a shell, and a word of that may end in an operator.
GPtrArray *command_words(char *const *argv) {
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    for (; *argv; argv++) {
        g_auto(GStrv) inner = NULL;
        add_word(words, *argv);
        g_shell_parse_argv(*argv, NULL, &inner, NULL);
        for (char **word = inner; word && *word; word++)
            add_word(words, *word);
    }
    return words;
}

static bool is_outside(const char *real, const char *folder) {
    return real && !g_str_equal(real, folder) && !path_within(real, folder);
}

GPtrArray *files_named_by(char *const *argv, const char *folder) {
    g_autoptr(GPtrArray) words = command_words(argv);
    GPtrArray *files = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        g_autofree char *parent = g_path_get_dirname(word);
        g_autofree char *real = realpath(parent, NULL);
        if (g_path_is_absolute(word) && g_file_test(word, G_FILE_TEST_IS_REGULAR) &&
            is_outside(real, folder) &&
            !g_ptr_array_find_with_equal_func(files, word, g_str_equal, NULL))
            g_ptr_array_add(files, g_strdup(word));
    }
    return files;
}

typedef struct {
    guint64 sum; // of a hash for each file, so that the order of a folder's entries does not matter
    guint entries;
} Fingerprint;

// No program can set a file's time of last change, so there is no need to read it.
static void add_tree(Fingerprint *print, const char *path, int depth) {
    struct stat status;
    if (++print->entries > MOST_ENTRIES || stat(path, &status) != 0)
        return;
    if (S_ISREG(status.st_mode)) {
        g_autofree char *line =
            g_strdup_printf("%s %jd %jd.%ld", path, (intmax_t)status.st_size,
                            (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
        g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, line, -1);
        digest[2 * sizeof print->sum] = '\0';
        print->sum += g_ascii_strtoull(digest, NULL, 16);
    }
    if (!S_ISDIR(status.st_mode) || depth > DEEPEST ||
        (depth && g_file_test(path, G_FILE_TEST_IS_SYMLINK)))
        return;
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *entry = g_build_filename(path, name, NULL);
        if (!g_str_equal(name, "__pycache__"))
            add_tree(print, entry, depth + 1);
    }
}

static void add_named(Fingerprint *print, char *const *argv, const char *folder) {
    g_autoptr(GPtrArray) words = command_words(argv);
    for (guint i = 0; i < words->len; i++) {
        const char *word = words->pdata[i];
        g_autofree char *path = strchr(word, '/') ? g_canonicalize_filename(word, folder)
                                                  : g_find_program_in_path(word);
        if (is_outside(path, folder) && g_file_test(path, G_FILE_TEST_IS_REGULAR))
            add_tree(print, path, 0);
    }
}

char *fingerprint_new(const GArray *listing, const char *folder, char *const *argv,
                      char *const *readable) {
    Fingerprint print = {0};
    add_named(&print, argv, folder);
    for (; readable && *readable; readable++)
        add_tree(&print, *readable, 0);
    for (guint i = 0; i < listing->len; i++) {
        const ListedFile *file = &g_array_index(listing, ListedFile, i);
        if (!file->is_read_only_link && !S_ISLNK(file->status.st_mode))
            continue;
        g_autofree char *path = g_build_filename(folder, file->path, NULL);
        g_autofree char *real = realpath(path, NULL);
        if (file->is_read_only_link || is_outside(real, folder))
            add_tree(&print, path, 0);
    }
    // What is too large to look through may have changed.
    return print.entries > MOST_ENTRIES ? g_uuid_string_random()
                                        : g_strdup_printf("%" G_GUINT64_FORMAT, print.sum);
}
