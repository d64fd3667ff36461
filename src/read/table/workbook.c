#include "read/table/workbook.h"

#include "base/error.h"
#include "base/text_file.h"
#include "read/table/cell_values.h"
#include "read/table/text_stream.h"
#include "read/table/xml_part.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define WORKBOOK_PART "xl/workbook.xml"
#define RELATIONS_PART "xl/_rels/workbook.xml.rels"

// What is needed only while the workbook is being opened.
typedef struct {
    Workbook *workbook;
    GHashTable *sheet_paths;          // by the id of a relation
    char *strings_path, *styles_path; // NULL where the workbook has none
    GHashTable *custom_formats;       // NumberFormat, by its id
    bool is_in_formats, is_in_styles; // inside <numFmts>, and <cellXfs>
} WorkbookParts;

static void parts_clear(WorkbookParts *parts) {
    g_hash_table_unref(parts->sheet_paths);
    g_hash_table_unref(parts->custom_formats);
    g_free(parts->strings_path);
    g_free(parts->styles_path);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkbookParts, parts_clear)

static void read_relation(void *payload, const char *element, const char **attributes) {
    WorkbookParts *parts = payload;
    const char *id = xml_attribute(attributes, "Id");
    const char *type = xml_attribute(attributes, "Type");
    const char *target = xml_attribute(attributes, "Target");
    if (!id || !type || !target)
        return;
    g_autofree char *absolute = g_canonicalize_filename(target, "/xl");
    const char *path = absolute + 1;
    if (g_str_has_suffix(type, "/worksheet"))
        g_hash_table_insert(parts->sheet_paths, g_strdup(id), g_strdup(path));
    else if (g_str_has_suffix(type, "/sharedStrings") && !parts->strings_path)
        parts->strings_path = g_strdup(path);
    else if (g_str_has_suffix(type, "/styles") && !parts->styles_path)
        parts->styles_path = g_strdup(path);
}

static void read_workbook_element(void *payload, const char *element, const char **attributes) {
    WorkbookParts *parts = payload;
    const char *epoch = xml_attribute(attributes, "date1904");
    if (strcmp(element, "workbookPr") == 0 && epoch)
        parts->workbook->counts_from_1904 = strcmp(epoch, "1") == 0 || strcmp(epoch, "true") == 0;
    const char *name = xml_attribute(attributes, "name");
    const char *id = xml_attribute(attributes, "id");
    const char *state = xml_attribute(attributes, "state");
    if (strcmp(element, "sheet") != 0 || !name || !id || (state && strcmp(state, "visible") != 0))
        return;
    Sheet sheet = {.path = g_strdup(g_hash_table_lookup(parts->sheet_paths, id))};
    if (!sheet.path) // a chart
        return;
    sheet.name = g_strdup(name);
    g_array_append_val(parts->workbook->sheets, sheet);
    g_hash_table_remove(parts->sheet_paths, id);
}

static void start_style(void *payload, const char *element, const char **attributes) {
    WorkbookParts *parts = payload;
    const char *number = xml_attribute(attributes, "numFmtId");
    const char *code = xml_attribute(attributes, "formatCode");
    guint id = number ? (guint)g_ascii_strtoull(number, NULL, 10) : 0;
    parts->is_in_formats |= strcmp(element, "numFmts") == 0;
    parts->is_in_styles |= strcmp(element, "cellXfs") == 0;
    if (parts->is_in_formats && code) {
        NumberFormat format = number_format_read(id, code);
        g_hash_table_insert(parts->custom_formats, GUINT_TO_POINTER(id),
                            g_memdup2(&format, sizeof format));
    } else if (parts->is_in_styles && strcmp(element, "xf") == 0) {
        const NumberFormat *custom =
            g_hash_table_lookup(parts->custom_formats, GUINT_TO_POINTER(id));
        NumberFormat format = custom ? *custom : number_format_read(id, NULL);
        g_array_append_val(parts->workbook->formats, format);
    }
}

static void end_style(void *payload, const char *element) {
    WorkbookParts *parts = payload;
    parts->is_in_formats &= strcmp(element, "numFmts") != 0;
    parts->is_in_styles &= strcmp(element, "cellXfs") != 0;
}

static bool read_parts(Workbook *workbook, char *const *files, GError **error) {
    static const XmlHandlers relations = {read_relation};
    static const XmlHandlers contents = {read_workbook_element};
    static const XmlHandlers styles = {start_style, end_style};
    g_auto(WorkbookParts)
        parts = {workbook, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                 .custom_formats = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    int archive = workbook->descriptor;
    if (!xml_part_read(archive, RELATIONS_PART, &relations, &parts, error) ||
        !xml_part_read(archive, WORKBOOK_PART, &contents, &parts, error) ||
        (parts.styles_path && !xml_part_read(archive, parts.styles_path, &styles, &parts, error)))
        return false;
    // Some programs name the shared strings even where they write none.
    if (parts.strings_path && !g_strv_contains((const char *const *)files, parts.strings_path))
        g_clear_pointer(&parts.strings_path, g_free);
    workbook->strings = shared_strings_read(archive, parts.strings_path, error);
    return workbook->strings != NULL;
}

// Says what kind of archive it is, and how to convert that.
static void refuse_other_archive(int descriptor, const char *name, GError **error) {
    char start[1 << 16];
    ssize_t size = pread(descriptor, start, sizeof start, 0);
    g_autoptr(GString) bytes = g_string_new_len(start, MAX(size, 0));
    if (file_format_check(bytes, name, error))
        fail(error, ERROR_USAGE, "%s is not an Excel workbook; save it as .xlsx or CSV", name);
}

static void sheet_clear(Sheet *sheet) {
    g_free(sheet->name);
    g_free(sheet->path);
}

Workbook *workbook_open_descriptor(int descriptor, const char *name, GError **error) {
    g_autoptr(Workbook) workbook = g_new(Workbook, 1);
    *workbook = (Workbook){g_strdup(name), descriptor, g_array_new(FALSE, FALSE, sizeof(Sheet)),
                           g_array_new(FALSE, FALSE, sizeof(NumberFormat))};
    g_array_set_clear_func(workbook->sheets, (GDestroyNotify)sheet_clear);
    bool is_archive = zip_is_archive(descriptor);
    g_auto(GStrv) files = is_archive ? zip_list(descriptor, NULL, error) : NULL;
    if (!is_archive || (files && !g_strv_contains((const char *const *)files, WORKBOOK_PART)))
        refuse_other_archive(descriptor, name, error);
    else if (!files || !read_parts(workbook, files, error))
        g_prefix_error(error, "%s: ", name);
    else
        return g_steal_pointer(&workbook);
    return NULL;
}

bool workbook_is_at(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    bool is_archive = descriptor >= 0 && zip_is_archive(descriptor);
    if (descriptor >= 0)
        close(descriptor);
    return is_archive;
}

Workbook *workbook_open(const char *path, GError **error) {
    int descriptor = seekable_file_open(path, path, error);
    return descriptor < 0 ? NULL : workbook_open_descriptor(descriptor, path, error);
}

void workbook_free(Workbook *workbook) {
    g_clear_pointer(&workbook->strings, shared_strings_free);
    g_array_unref(workbook->sheets);
    g_array_unref(workbook->formats);
    close(workbook->descriptor);
    g_free(workbook->name);
    g_free(workbook);
}

Sheet *workbook_sheet(const Workbook *workbook, guint index) {
    return &g_array_index(workbook->sheets, Sheet, index);
}
