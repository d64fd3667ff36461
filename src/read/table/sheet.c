#include "read/table/sheet.h"

#include "base/error.h"
#include "base/limits.h"
#include "read/table/cell_values.h"
#include "read/table/xml_part.h"

#include <string.h>

// How a cell's value is written, by its attribute `t`.
typedef enum {
    STORED_NUMBER,
    STORED_SHARED,
    STORED_BOOLEAN,
    STORED_ERROR,
    STORED_DATE,
    STORED_TEXT,
} StoredAs;

typedef struct {
    RecordSource source;
    Workbook *workbook;
    Sheet *sheet;
    XmlPart *part;
    GQueue ready;     // TableRecord: parsed, and not yet given out
    TableRecord *row; // the one being parsed, or NULL
    guint row_number; // its number, or that of the last
    guint column;     // of the cell being parsed, from 1
    StoredAs stored_as;
    guint64 style;
    RichText value;
    gsize allowance; // the bytes that the other sheets have left of the workbook's limit
    gsize bytes;     // that this sheet's cells have taken
    GError *error;
} SheetSource;

static StoredAs stored_as(const char *type) {
    static const char *const types[] = {"n", "s", "b", "e", "d"};
    for (guint i = 0; i < G_N_ELEMENTS(types); i++)
        if (!type || strcmp(type, types[i]) == 0)
            return (StoredAs)i;
    return STORED_TEXT;
}

// The column of a reference such as "AB12", from 1. It stops counting past the limit.
static guint column_of(const char *reference) {
    guint column = 0;
    for (; g_ascii_isalpha(*reference) && column <= LIMIT_COLUMNS; reference++)
        column = column * 26 + (guint)(g_ascii_toupper(*reference) - 'A' + 1);
    return column;
}

static void on_start(void *payload, const char *element, const char **attributes) {
    SheetSource *source = payload;
    rich_text_start(&source->value, element);
    if (strcmp(element, "row") == 0) {
        const char *number = xml_attribute(attributes, "r");
        source->row_number =
            number ? (guint)g_ascii_strtoull(number, NULL, 10) : source->row_number + 1;
        g_clear_pointer(&source->row, table_record_free);
        source->row = table_record_new(source->row_number);
        source->column = 0;
    } else if (strcmp(element, "c") == 0) {
        const char *reference = xml_attribute(attributes, "r");
        const char *style = xml_attribute(attributes, "s");
        source->column = reference ? column_of(reference) : source->column + 1;
        source->stored_as = stored_as(xml_attribute(attributes, "t"));
        source->style = style ? g_ascii_strtoull(style, NULL, 10) : 0;
        g_string_truncate(source->value.text, 0);
    }
}

static void on_text(void *payload, const char *text, size_t length) {
    rich_text_add(&((SheetSource *)payload)->value, text, length);
}

// False for a shared string that is not there.
static bool add_value(SheetSource *source, GString *value) {
    static const NumberFormat general = {CELL_NUMBER};
    const Workbook *workbook = source->workbook;
    const GArray *formats = workbook->formats;
    switch (source->stored_as) {
    case STORED_NUMBER:
        cell_add_number(source->row, value->str,
                        source->style < formats->len
                            ? &g_array_index(formats, NumberFormat, source->style)
                            : &general,
                        workbook->counts_from_1904);
        return true;
    case STORED_DATE:
        cell_add_iso_date(source->row, value->str);
        return true;
    case STORED_BOOLEAN:
        g_string_assign(value, strchr("1tT", value->str[0]) ? "TRUE" : "FALSE");
        table_record_add(source->row, value->str, value->len, CELL_BOOLEAN);
        return true;
    case STORED_ERROR:
        table_record_add(source->row, value->str, value->len, CELL_ERROR);
        return true;
    case STORED_SHARED:
        if (!shared_strings_get(workbook->strings, g_ascii_strtoull(value->str, NULL, 10), value))
            return false;
        break;
    case STORED_TEXT:
        cell_unescape(value);
        break;
    }
    table_record_add(source->row, value->str, value->len, CELL_TEXT);
    return true;
}

// A few bytes can name a long shared string or a far column, so the cells count toward the limit.
static bool end_cell(SheetSource *source, GError **error) {
    GArray *cells = source->row->cells;
    if (source->column <= cells->len || source->column > LIMIT_COLUMNS)
        return fail(error, ERROR_USAGE, "a cell of row %u is out of place", source->row_number);
    source->bytes += (source->column - cells->len) * sizeof(TableCell);
    while (cells->len + 1 < source->column)
        table_record_add(source->row, NULL, 0, CELL_EMPTY);
    if (!add_value(source, source->value.text))
        return fail(error, ERROR_USAGE, "the text of a cell in row %u is missing",
                    source->row_number);
    source->bytes += source->value.text->len;
    source->sheet->expanded_bytes = MAX(source->sheet->expanded_bytes, source->bytes);
    return source->bytes <= source->allowance || zip_fail_too_large(error);
}

static void on_end(void *payload, const char *element) {
    SheetSource *source = payload;
    rich_text_end(&source->value, element);
    if (!source->row || source->error)
        return;
    if (strcmp(element, "c") == 0 && source->value.text->len)
        end_cell(source, &source->error);
    else if (strcmp(element, "row") == 0 && source->row->cells->len)
        g_queue_push_tail(&source->ready, g_steal_pointer(&source->row));
}

static TableRecord *next_record(RecordSource *self, GError **error) {
    SheetSource *source = (SheetSource *)self;
    g_autoptr(GError) fault = NULL;
    bool has_more = true;
    while (has_more && !source->ready.length && !source->error)
        has_more = xml_part_advance(source->part, &fault);
    const GError *first = source->error ? source->error : fault;
    if (!first)
        return g_queue_pop_head(&source->ready);
    g_propagate_prefixed_error(error, g_error_copy(first), "%s: ", source->workbook->name);
    return NULL;
}

static void free_source(RecordSource *self) {
    SheetSource *source = (SheetSource *)self;
    g_clear_pointer(&source->part, xml_part_free);
    g_clear_pointer(&source->row, table_record_free);
    g_queue_clear_full(&source->ready, (GDestroyNotify)table_record_free);
    g_string_free(source->value.text, TRUE);
    g_clear_error(&source->error);
    g_free(source);
}

RecordSource *sheet_source_new(Workbook *workbook, guint index, GError **error) {
    static const XmlHandlers handlers = {on_start, on_end, on_text};
    SheetSource *source = g_new(SheetSource, 1);
    *source = (SheetSource){{next_record, free_source},
                            workbook,
                            workbook_sheet(workbook, index),
                            .value = {g_string_new(NULL)},
                            .allowance = LIMIT_WORKBOOK_BYTES};
    for (guint i = 0; i < workbook->sheets->len; i++)
        if (i != index)
            source->allowance -=
                MIN(source->allowance, workbook_sheet(workbook, i)->expanded_bytes);
    source->part =
        xml_part_open(workbook->descriptor, source->sheet->path, &handlers, source, error);
    if (source->part)
        return &source->source;
    g_prefix_error(error, "%s: ", workbook->name);
    free_source(&source->source);
    return NULL;
}
