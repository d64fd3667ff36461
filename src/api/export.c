#include "export/export.h"

#include "api/api.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct reckon_export {
    Export *export;
    char *store_path;
    char *line, *summary; // last lent
};

reckon_code reckon_export_new(reckon_export **data, const reckon_store *store, const char *format,
                              const char *const *ids, const char *task, reckon_error **error) {
    GError *failure = NULL;
    *data = NULL;
    int index = text_index(format, export_format_names);
    if (index < 0) {
        fail_unknown(&failure, "format", format, export_format_names);
        return report_error(failure, error);
    }
    const char *path = reckon_store_path(store);
    g_autoptr(Store) opened =
        ids || g_file_test(path, G_FILE_TEST_EXISTS) ? store_open(path, false, &failure) : NULL;
    Export *export = failure ? NULL : export_new(opened, index, ids, task, &failure);
    if (export)
        *data = g_memdup2(&(reckon_export){export, g_strdup(path)}, sizeof **data);
    return report_error(failure, error);
}

reckon_code reckon_export_next(reckon_export *data, const char **line, reckon_error **error) {
    GError *failure = NULL;
    g_free(data->line);
    *line = data->line = export_next(data->export, &failure);
    return report_error(failure, error);
}

// SQLite keeps its logs beside the file that a link leads to, and they need not exist yet.
static bool is_part_of_store(const char *store, const char *path) {
    static const char *const endings[] = {"", "-wal", "-shm", "-journal"};
    g_autofree char *real = realpath(store, NULL);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *part = g_strconcat(real ? real : store, endings[i], NULL);
        g_autofree char *its_folder = g_path_get_dirname(part);
        g_autofree char *its_name = g_path_get_basename(part);
        if (file_is_same(part, path) ||
            (g_str_equal(name, its_name) && file_is_same(folder, its_folder)))
            return true;
    }
    return false;
}

static bool is_database(const char *path) {
    static const char magic[] = "SQLite format 3";
    g_autoptr(FILE) file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    char start[sizeof magic];
    return file && fread(start, sizeof start, 1, file) && !memcmp(start, magic, sizeof magic);
}

static bool write_lines(Export *export, const char *path, GError **error) {
    FILE *file = fopen(path, "we");
    int cause = file ? 0 : errno;
    while (!cause) {
        g_autofree char *line = export_next(export, error);
        if (!line)
            break;
        cause = fputs(line, file) < 0 || fputc('\n', file) < 0 ? errno : 0;
    }
    if (file && fclose(file) != 0 && !cause)
        cause = errno;
    return !*error && (!cause || fail(error, ERROR_STORE, "cannot write %s: %s", path,
                                      file_error_text(cause)));
}

reckon_code reckon_export_write(reckon_export *data, const char *path, reckon_error **error) {
    GError *failure = NULL;
    if (is_part_of_store(data->store_path, path))
        fail(&failure, ERROR_USAGE, "writing %s would destroy the store; name another file", path);
    else if (is_database(path))
        fail(&failure, ERROR_USAGE, "writing %s would destroy a database; --store reads one", path);
    else
        write_lines(data->export, path, &failure);
    return report_error(failure, error);
}

const char *reckon_export_summary(reckon_export *data) {
    g_free(data->summary);
    return data->summary = export_summary(data->export);
}

void reckon_export_free(reckon_export *data) {
    if (!data)
        return;
    export_free(data->export);
    g_free(data->store_path);
    g_free(data->line);
    g_free(data->summary);
    g_free(data);
}
