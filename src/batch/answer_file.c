#include "batch/answer_file.h"

#include "base/error.h"
#include "base/json_exact.h"
#include "base/pattern.h"
#include "base/text.h"
#include "read/table/table_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct AnswerFile {
    char *path; // NULL when nothing is written
    int descriptor;
    TableFormat format;
    json_t *headings;
    GStrv added;
    bool is_from_text;  // the data is CSV or TSV, where a formula is the user's own
    bool has_old_bytes; // an earlier file goes on from `length`
    off_t length;       // of what has been written, or found to be there
    GString *pending;   // the header, which waits for the first row
};

static bool is_standard(const char *path) {
    return strcmp(path, "-") == 0;
}

bool answer_file_check(const char *path, const Data *data, GError **error) {
    struct stat input;
    struct stat output;
    bool has_input = !data->text && (is_standard(data->name) ? fstat(STDIN_FILENO, &input)
                                                             : stat(data->name, &input)) == 0;
    bool has_output =
        (is_standard(path) ? fstat(STDOUT_FILENO, &output) : stat(path, &output)) == 0;
    if (has_input && has_output && S_ISREG(input.st_mode) && input.st_dev == output.st_dev &&
        input.st_ino == output.st_ino)
        return fail(error, ERROR_USAGE, "writing %s would destroy the input; name another file",
                    is_standard(path) ? "standard output" : path);
    return table_format_of(path, &(TableFormat){0}, error);
}

static bool fail_to_write(const AnswerFile *file, ErrorCode code, GError **error) {
    return fail(error, code, "cannot write %s: %s",
                is_standard(file->path) ? "the output" : file->path, file_error_text(errno));
}

// Text of a workbook or of JSON was never a formula, and must not become one. A phone number or a
// list item stays as it is, since it can call nothing.
static json_t *own_cell(const AnswerFile *file, json_t *cell) {
    PATTERN(formula, "(?s)^\\s*(?:=|[-+@].*(?:[\\w.]\\(.*\\)|\\|.*!))");
    const char *text = json_marked_number(cell) ? NULL : json_string_value(cell);
    if (file->is_from_text || !text || !pattern_matches(&formula, text))
        return cell ? json_incref(cell) : json_null();
    g_autofree char *guarded = spreadsheet_text(text);
    return json_string(guarded);
}

// `cells` has the data's columns by their keys.
static void append_cells(const AnswerFile *file, json_t *cells, const json_t *added) {
    g_autoptr(json_t) all = json_array();
    const char *key;
    json_t *heading;
    json_object_foreach(file->headings, key, heading) {
        json_array_append_new(all, own_cell(file, json_object_get(cells, key)));
    }
    json_array_extend(all, (json_t *)added);
    table_append_row(file->pending, file->format, NULL, all,
                     (guint)json_object_size(file->headings));
}

// Two commands that wrote one file would mix their rows.
static bool open_file(AnswerFile *file, GError **error) {
    struct stat status;
    bool is_regular = stat(file->path, &status) != 0 || S_ISREG(status.st_mode);
    file->descriptor =
        is_standard(file->path)
            ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
            : open(file->path, (is_regular ? O_RDWR : O_WRONLY) | O_CREAT | O_CLOEXEC, 0666);
    if (file->descriptor < 0)
        return fail_to_write(file, ERROR_USAGE, error);
    file->has_old_bytes = is_regular && !is_standard(file->path);
    return !file->has_old_bytes || flock(file->descriptor, LOCK_EX | LOCK_NB) == 0 ||
           errno != EWOULDBLOCK ||
           fail(error, ERROR_USAGE,
                "another command is writing %s; wait for it, or name another file", file->path);
}

AnswerFile *answer_file_open(const char *path, const Data *data, json_t *headings,
                             char *const *added, GError **error) {
    g_autoptr(AnswerFile) file = g_new(AnswerFile, 1);
    *file = (AnswerFile){g_strdup(path),
                         -1,
                         .headings = json_incref(headings),
                         .added = g_strdupv((char **)added),
                         .is_from_text = data->is_delimited,
                         .pending = g_string_new(NULL)};
    if (path && !(table_format_of(path, &file->format, error) && open_file(file, error)))
        return NULL;
    if (path && file->format != TABLE_JSON_LINES) {
        g_autoptr(json_t) names = json_from_strv(added);
        if (data->is_delimited && text_stream_has_mark(data->stream))
            g_string_append(file->pending, BYTE_ORDER_MARK);
        append_cells(file, headings, names);
    }
    return g_steal_pointer(&file);
}

static bool cut_off_old_bytes(AnswerFile *file, GError **error) {
    if (!file->has_old_bytes)
        return true;
    file->has_old_bytes = false;
    return (ftruncate(file->descriptor, file->length) == 0 &&
            lseek(file->descriptor, file->length, SEEK_SET) >= 0) ||
           fail_to_write(file, ERROR_STORE, error);
}

static bool is_there_already(const AnswerFile *file, const GString *text) {
    g_autofree char *old = g_malloc(text->len + 1);
    return pread(file->descriptor, old, text->len, file->length) == (ssize_t)text->len &&
           memcmp(old, text->str, text->len) == 0;
}

// A row is one write, so that a command that is killed leaves whole rows.
static bool write_pending(AnswerFile *file, GError **error) {
    GString *text = file->pending;
    bool is_there = file->has_old_bytes && is_there_already(file, text);
    if (!is_there && !cut_off_old_bytes(file, error))
        return false;
    for (size_t done = 0; !is_there && done < text->len;) {
        ssize_t size =
            TEMP_FAILURE_RETRY(write(file->descriptor, text->str + done, text->len - done));
        if (size < 0)
            return fail_to_write(file, ERROR_STORE, error);
        done += (size_t)size;
    }
    file->length += (off_t)text->len;
    g_string_truncate(text, 0);
    return true;
}

char *answered_row_to_json(json_t *cells, char *const *names, const json_t *added) {
    g_autofree char *own = json_to_exact_text(cells, 0);
    g_autoptr(json_t) object = json_object();
    for (size_t i = 0; names[i]; i++)
        json_object_set(object, names[i], json_array_get(added, i));
    // Apart, since one number that needs 17 digits would give them to all.
    g_autofree char *rest = json_to_exact_text(object, 0);
    return g_strdup_printf("%.*s%s%s", (int)strlen(own) - 1, own,
                           json_object_size(cells) ? "," : "", rest + 1);
}

bool answer_file_add(AnswerFile *file, json_t *cells, const json_t *added, GError **error) {
    if (!file->path)
        return true;
    g_autofree char *line =
        file->format == TABLE_JSON_LINES ? answered_row_to_json(cells, file->added, added) : NULL;
    if (line)
        g_string_append_c(g_string_append(file->pending, line), '\n');
    else
        append_cells(file, cells, added);
    return write_pending(file, error);
}

bool answer_file_finish(AnswerFile *file, GError **error) {
    return !file->path || (write_pending(file, error) && cut_off_old_bytes(file, error));
}

void answer_file_free(AnswerFile *file) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    json_decref(file->headings);
    g_strfreev(file->added);
    g_string_free(file->pending, TRUE);
    g_free(file->path);
    g_free(file);
}
