#include "read/table/shared_strings.h"

#include "base/error.h"
#include "read/table/cell_values.h"
#include "read/table/text_stream.h"
#include "read/table/xml_part.h"

#include <string.h>
#include <unistd.h>

enum { BYTES_IN_MEMORY = 1 << 20 };

// The strings stand one after another: in `head` until that is full, and then in the scratch file.
struct SharedStrings {
    GArray *ends; // guint32: the offset after each string
    GString *head;
    int scratch;     // -1 until it is needed
    RichText string; // the one being read
    GError *error;   // of the scratch file
};

static bool holds_text(const char *element) {
    return strcmp(element, "t") == 0 || strcmp(element, "v") == 0;
}

void rich_text_start(RichText *rich, const char *element) {
    rich->is_in_phonetics |= strcmp(element, "rPh") == 0;
    rich->is_in_text = holds_text(element) && !rich->is_in_phonetics;
}

void rich_text_end(RichText *rich, const char *element) {
    rich->is_in_phonetics &= strcmp(element, "rPh") != 0;
    rich->is_in_text = false;
}

void rich_text_add(RichText *rich, const char *text, size_t length) {
    if (rich->is_in_text)
        g_string_append_len(rich->text, text, (gssize)length);
}

static guint32 start_of(const SharedStrings *strings, guint index) {
    return index ? g_array_index(strings->ends, guint32, index - 1) : 0;
}

static void keep(SharedStrings *strings, const GString *text) {
    guint32 end = start_of(strings, strings->ends->len) + (guint32)text->len;
    g_array_append_val(strings->ends, end);
    if (end <= BYTES_IN_MEMORY) {
        g_string_append_len(strings->head, text->str, (gssize)text->len);
        return;
    }
    if (strings->scratch < 0)
        strings->scratch = scratch_file_open(&strings->error);
    if (!strings->error && write(strings->scratch, text->str, text->len) != (ssize_t)text->len)
        fail(&strings->error, ERROR_USAGE,
             "%s has no room for the workbook's text; set TMPDIR to a folder that has",
             g_get_tmp_dir());
}

static void on_start(void *payload, const char *element, const char **attributes) {
    rich_text_start(&((SharedStrings *)payload)->string, element);
}

static void on_text(void *payload, const char *text, size_t length) {
    rich_text_add(&((SharedStrings *)payload)->string, text, length);
}

static void on_end(void *payload, const char *element) {
    SharedStrings *strings = payload;
    rich_text_end(&strings->string, element);
    if (strcmp(element, "si") != 0)
        return;
    cell_unescape(strings->string.text);
    if (!strings->error)
        keep(strings, strings->string.text);
    g_string_truncate(strings->string.text, 0);
}

SharedStrings *shared_strings_read(int archive, const char *path, GError **error) {
    static const XmlHandlers handlers = {on_start, on_end, on_text};
    g_autoptr(SharedStrings) strings = g_new(SharedStrings, 1);
    *strings = (SharedStrings){g_array_new(FALSE, FALSE, sizeof(guint32)), g_string_new(NULL), -1,
                               .string = {g_string_new(NULL)}};
    if (path && !xml_part_read(archive, path, &handlers, strings, error))
        return NULL;
    if (!strings->error)
        return g_steal_pointer(&strings);
    g_propagate_error(error, g_steal_pointer(&strings->error));
    return NULL;
}

bool shared_strings_get(const SharedStrings *strings, guint64 index, GString *text) {
    if (index >= strings->ends->len)
        return false;
    size_t start = start_of(strings, (guint)index);
    size_t length = start_of(strings, (guint)index + 1) - start;
    g_string_set_size(text, length);
    if (start + length > strings->head->len)
        return pread(strings->scratch, text->str, length, (off_t)(start - strings->head->len)) ==
               (ssize_t)length;
    memcpy(text->str, strings->head->str + start, length);
    return true;
}

void shared_strings_free(SharedStrings *strings) {
    if (strings->scratch >= 0)
        close(strings->scratch);
    g_array_unref(strings->ends);
    g_string_free(strings->head, TRUE);
    g_string_free(strings->string.text, TRUE);
    g_clear_error(&strings->error);
    g_free(strings);
}
