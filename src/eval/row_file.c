#include "eval/row_file.h"

#include "base/error.h"
#include "base/file.h"
#include "read/table/table_writer.h"

#include <csv.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const standard_columns[] = {"row",
                                               "id",
                                               "strategy",
                                               "seed",
                                               "run",
                                               "status",
                                               "stop",
                                               "correct",
                                               "any_correct",
                                               "failure",
                                               "first_wrong_step",
                                               "input",
                                               "answer",
                                               "label",
                                               "calls",
                                               "cached_calls",
                                               "prompt_tokens",
                                               "completion_tokens",
                                               "cost_usd",
                                               "seconds",
                                               "thoughts",
                                               "visited",
                                               "hops",
                                               "volume",
                                               "message",
                                               NULL};

typedef struct {
    long start, end;
} Extent;

struct RowFile {
    char *path;
    FILE *stream;
    char separator; // 0 for JSON Lines
    json_t *columns;
    Extent *extents; // the header's, then each trial's
    guint count;
};

static bool fail_to_write(const RowFile *file, GError **error) {
    return fail(error, ERROR_STORE, "cannot write %s: %s", file->path, file_error_text(errno));
}

static void write_text(FILE *stream, const char *text) {
    g_autofree char *cell = spreadsheet_text(text);
    csv_fwrite(stream, cell, strlen(cell));
}

// The header, when `row` is NULL.
static void write_cells(const RowFile *file, const json_t *row) {
    for (size_t i = 0; i < json_array_size(file->columns); i++) {
        const json_t *name = json_array_get(file->columns, i);
        const json_t *value = row ? json_object_get(row, json_string_value(name)) : name;
        if (!value)
            value = json_object_get(json_object_get(row, "usage"), json_string_value(name));
        if (i)
            fputc(file->separator, file->stream);
        if (json_is_string(value))
            write_text(file->stream, json_string_value(value));
        else if (!json_is_null(value))
            json_dumpf(value, file->stream, JSON_ENCODE_ANY | JSON_RESULT_PRECISION);
    }
}

static bool write_line(RowFile *file, Extent *extent, const json_t *row, GError **error) {
    g_autofree char *line = file->separator ? NULL : json_to_text(row, JSON_RESULT_PRECISION);
    extent->start = ftell(file->stream);
    if (line)
        fputs(line, file->stream);
    else
        write_cells(file, row);
    fputc('\n', file->stream);
    extent->end = ftell(file->stream);
    return (fflush(file->stream) == 0 && !ferror(file->stream)) || fail_to_write(file, error);
}

RowFile *row_file_open(const char *path, const Study *study, GError **error) {
    g_autofree char *lower = g_ascii_strdown(path, -1);
    g_autoptr(RowFile) file = g_new(RowFile, 1);
    *file = (RowFile){.path = g_strdup(path),
                      .separator = g_str_has_suffix(lower, ".csv")   ? ','
                                   : g_str_has_suffix(lower, ".tsv") ? '\t'
                                                                     : 0,
                      .columns = json_from_strv((char *const *)standard_columns),
                      .extents = g_new0(Extent, study_trials(study) + 1),
                      .count = study_trials(study) + 1};
    json_array_extend(file->columns, study->metrics);
    if (study->task->answer.reader.choices)
        json_array_append_new(file->columns, json_string("confidence"));
    if (study->sweep.key)
        json_array_append_new(file->columns, json_string("sweep"));
    if (runtime_has(&study->engine->runtime, ROLE_ESCALATION))
        json_array_append_new(file->columns, json_string("escalated"));
    if (!(file->stream = fopen(path, "we"))) {
        fail(error, ERROR_USAGE, "cannot write %s: %s", path, file_error_text(errno));
        return NULL;
    }
    return !file->separator || write_line(file, file->extents, NULL, error) ? g_steal_pointer(&file)
                                                                            : NULL;
}

bool row_file_add(RowFile *file, guint trial, const json_t *row, GError **error) {
    return write_line(file, &file->extents[trial + 1], row, error);
}

static bool copy_in_order(const RowFile *file, FILE *to) {
    g_autoptr(FILE) from = fopen(file->path, "rbe");
    for (const Extent *extent = file->extents; from && extent < file->extents + file->count;
         extent++) {
        size_t size = (size_t)(extent->end - extent->start);
        g_autofree char *line = g_malloc(size + 1);
        if (pread(fileno(from), line, size, extent->start) != (ssize_t)size ||
            fwrite(line, 1, size, to) != size)
            return false;
    }
    return from && fflush(to) == 0;
}

// A pipe or a link keeps the order of arrival.
bool row_file_finish(RowFile *file, GError **error) {
    struct stat status;
    if (lstat(file->path, &status) != 0 || !S_ISREG(status.st_mode))
        return true;
    g_autofree char *ordered = g_strconcat(file->path, ".XXXXXX", NULL);
    g_autoptr(FILE) to =
        fdopen(g_mkstemp_full(ordered, O_WRONLY | O_CLOEXEC, (int)status.st_mode & 0777), "w");
    if (!to || (copy_in_order(file, to) && g_rename(ordered, file->path) == 0))
        return true;
    fail_to_write(file, error);
    g_unlink(ordered);
    return false;
}

void row_file_free(RowFile *file) {
    g_clear_pointer(&file->stream, fclose);
    json_decref(file->columns);
    g_free(file->extents);
    g_free(file->path);
    g_free(file);
}
