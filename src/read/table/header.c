// Where the caller wants certain columns, the header is the record near the top that names most of
// them, and the separator is whichever makes it do so. Otherwise the table's shape decides. The
// separator is the one that gives most records the same number of cells. The header is the first
// record that is not a title, or a note such as "Exported:,2024-03-01".
#include "read/table/header.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

enum { RECORDS_SEARCHED = 50 };

static const char separators[] = {NO_SEPARATOR, '\t', ';', ',', '|'};

guint header_count_wanted(const TableRecord *record, const WantedColumns *wanted) {
    if (!wanted->count)
        return 0;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < record->cells->len; i++)
        g_ptr_array_add(names, table_record_cell(record, i)->text);
    return wanted->count(names, wanted->payload);
}

guint header_count_names(const TableRecord *record) {
    PATTERN(name, "^ *\\pL[^.?!,;:\\t]{0,39}$");
    guint count = 0;
    for (guint i = 0; i < record->cells->len; i++)
        count += pattern_matches(&name, table_record_cell(record, i)->text);
    return count;
}

// Whether a cell is an amount or a date. A year does not count, as it often names a column.
static bool has_value(const TableRecord *record) {
    PATTERN(value, "^(?! *(19|20)\\d\\d *$)[^\\pL]*\\d[^\\pL]*$");
    for (guint i = 0; i < record->cells->len; i++)
        if (pattern_matches(&value, table_record_cell(record, i)->text))
            return true;
    return false;
}

static bool is_all_names(const TableRecord *record) {
    return header_count_names(record) == table_record_filled(record);
}

static bool stands_apart(const TableRecord *record, const TableRecord *next) {
    return next->line > record->last_line + 1;
}

// Whether the record at `index` has only names, and the one right under it has an amount or a date.
static bool heads_values(const GPtrArray *records, guint index) {
    const TableRecord *record = records->pdata[index];
    const TableRecord *next = index + 1 < records->len ? records->pdata[index + 1] : NULL;
    return next && is_all_names(record) && has_value(next) && !stands_apart(record, next);
}

static bool is_spaced(const TableRecord *record) {
    return g_str_has_prefix(table_record_cell(record, 1)->text, " ");
}

// Whether the record at `index`, which is not the last, stands above the header. `width` is the
// number of cells that a full row fills.
static bool is_above_header(const GPtrArray *records, guint index, guint width) {
    PATTERN(caption, ": *$|^#[ #]*\\pL.* ");
    const TableRecord *record = records->pdata[index];
    const TableRecord *next = records->pdata[index + 1];
    guint filled = table_record_filled(record);
    if (width == 1)
        return index + 2 < records->len && stands_apart(record, next) && is_all_names(next) &&
               !stands_apart(next, records->pdata[index + 2]);
    if (width == 2 && filled == 1 && record->cells->len == 2 &&
        !*table_record_cell(record, 0)->text && *table_record_cell(next, 0)->text)
        return false; // pandas gives the column of its index no name
    if (filled == 1)
        return true;
    bool is_caption = pattern_matches(&caption, table_record_cell(record, 0)->text);
    // Some programs leave a blank line after every record, and that sets no title apart.
    bool is_apart = stands_apart(record, next) &&
                    (index + 2 == records->len || !stands_apart(next, records->pdata[index + 2]) ||
                     table_record_filled(next) < width);
    if (is_spaced(record) && !is_spaced(next) && is_all_names(next)) // a title with a comma
        return true;
    if (filled >= width)
        return has_value(record) ? !has_value(next) && (is_caption || is_apart)
                                 : is_apart && heads_values(records, index + 1);
    if (is_caption || is_apart ||
        (table_record_filled(next) >= width && heads_values(records, index + 1)))
        return true;
    if (has_value(record))
        return !has_value(next) || 2 * filled <= width;
    // It is a header with gaps, unless a fuller row of names or another title follows.
    return !has_value(next) && (2 * filled <= width || record->cells->len < next->cells->len);
}

// The number of cells that most of the records have, and in `count` how many have it.
static guint commonest_length(const GPtrArray *records, guint least, guint *count) {
    guint best = 0;
    *count = 0;
    for (guint i = 0; i < records->len; i++) {
        guint length = ((TableRecord *)records->pdata[i])->cells->len;
        guint same = 0;
        for (guint j = 0; length >= least && j < records->len; j++)
            same += ((TableRecord *)records->pdata[j])->cells->len == length;
        if (same && (same > *count || (same == *count && length > best))) {
            best = length;
            *count = same;
        }
    }
    return best;
}

static guint find_by_shape(const GPtrArray *records) {
    guint longest = commonest_length(records, 2, &(guint){0});
    guint width = 1;
    for (guint i = 0; i < records->len; i++)
        width = MAX(width, MIN(table_record_filled(records->pdata[i]), longest));
    for (guint i = 0; i < MIN(records->len, RECORDS_SEARCHED); i++)
        if (i + 1 == records->len || !is_above_header(records, i, width))
            return i + 1 == records->len && has_value(records->pdata[i]) ? 0 : i;
    return 0;
}

// How well a record would do as the header.
typedef struct {
    guint wanted, names;
} HeaderFit;

static HeaderFit fit_of(const TableRecord *record, const WantedColumns *wanted) {
    return (HeaderFit){header_count_wanted(record, wanted), header_count_names(record)};
}

static bool fits_better(HeaderFit a, HeaderFit b) {
    return a.wanted != b.wanted ? a.wanted > b.wanted : a.wanted && a.names > b.names;
}

guint header_find(const GPtrArray *records, const WantedColumns *wanted) {
    guint best = find_by_shape(records);
    HeaderFit best_fit = fit_of(records->pdata[best], wanted);
    if (best_fit.wanted) // a row further down that also has a wanted name is data
        best_fit.names = G_MAXUINT;
    for (guint i = 0; wanted->count && i < MIN(records->len, RECORDS_SEARCHED); i++) {
        HeaderFit fit = fit_of(records->pdata[i], wanted);
        if (fits_better(fit, best_fit)) {
            best = i;
            best_fit = fit;
        }
    }
    return best;
}

// The first records that are not blank. A line with malformed quotes is passed over.
static GPtrArray *read_sample(const char *start, CsvDialect dialect) {
    GPtrArray *records = g_ptr_array_new_with_free_func((GDestroyNotify)table_record_free);
    g_autoptr(TextStream) stream = text_stream_of_text(start, "");
    for (guint tries = 0; tries < RECORDS_SEARCHED; tries++, dialect.first_line++) {
        g_autoptr(RecordSource) source = delimited_source_new(stream, &dialect);
        g_autoptr(GError) malformed = NULL;
        for (TableRecord *record;
             records->len < HEADER_SAMPLE_RECORDS && (record = source->next(source, &malformed));) {
            dialect.first_line = record->last_line + 1;
            if (table_record_filled(record))
                g_ptr_array_add(records, record);
            else
                table_record_free(record);
        }
        if (!malformed)
            break;
    }
    return records;
}

// One way to read the start of a text.
typedef struct {
    CsvDialect dialect;
    HeaderFit fit;
    guint regular; // records that have as many cells as the header, if that has several
    guint width;   // the header's cells
} DialectTrial;

// Prose has commas too. Such lines make a table only under a header that looks like one.
static bool looks_like_prose(const GPtrArray *records, guint header, guint regular) {
    const TableRecord *record = records->pdata[header];
    if (header == 0)
        return false;
    return 2 * regular <= records->len - header ||
           (is_spaced(record) &&
            (!is_all_names(record) || !stands_apart(records->pdata[header - 1], record)));
}

static DialectTrial try_dialect(const char *start, CsvDialect dialect,
                                const WantedColumns *wanted) {
    g_autoptr(GPtrArray) records = read_sample(start, dialect);
    DialectTrial trial = {dialect};
    if (!records->len)
        return trial;
    guint index = header_find(records, wanted);
    const TableRecord *header = records->pdata[index];
    trial.dialect.first_line = header->line;
    trial.fit = fit_of(header, wanted);
    trial.width = header->cells->len;
    for (guint i = index; trial.width > 1 && i < records->len; i++)
        trial.regular += ((TableRecord *)records->pdata[i])->cells->len == trial.width;
    if (looks_like_prose(records, index, trial.regular))
        trial.regular = 0;
    // In a table that was typed as "a, b", the spaces belong to no cell.
    trial.dialect.trims_spaces = trial.width > 1;
    for (guint i = 1; i < trial.width; i++)
        trial.dialect.trims_spaces &= table_record_cell(header, i)->text[0] == ' ';
    return trial;
}

static bool reads_better(const DialectTrial *a, const DialectTrial *b) {
    if (a->fit.wanted != b->fit.wanted)
        return a->fit.wanted > b->fit.wanted;
    if (a->fit.wanted && a->fit.names != b->fit.names)
        return a->fit.names > b->fit.names;
    if (a->regular != b->regular)
        return a->regular > b->regular;
    return a->regular && a->fit.names > b->fit.names;
}

CsvDialect header_find_dialect(const char *start, const WantedColumns *wanted) {
    PATTERN(declaration, "^(?i)\"?sep=([[:punct:]\\t])\"?[,;\\t]*[\\r\\n]"); // as Excel reads it
    g_autofree char *declared = pattern_first(&declaration, start, 1);
    if (declared && !declared[1] && *declared != '"')
        return try_dialect(start, (CsvDialect){*declared, true, .first_line = 2}, wanted).dialect;
    DialectTrial best = {0};
    for (size_t i = 0; i < sizeof separators; i++) {
        DialectTrial trial =
            try_dialect(start, (CsvDialect){separators[i], true, .first_line = 1}, wanted);
        if (!best.width || reads_better(&trial, &best))
            best = trial;
    }
    return best.dialect;
}
