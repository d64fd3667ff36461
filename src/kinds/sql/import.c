// Each table is read twice: once to infer its columns' types, and once to store its rows.
#include "kinds/sql/import.h"

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "kinds/sql/sqlite.h"
#include "kinds/sql/table_survey.h"

#include <sqlite3.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>

static void imported_table_free(ImportedTable *table) {
    for (guint i = 0; table->columns[i]; i++)
        column_plan_clear(&table->plans[i]);
    g_free(table->plans);
    g_free(table->name);
    g_strfreev(table->columns);
    g_strfreev(table->notes);
    g_free(table->warning);
    g_free(table);
}

static void import_clear(Import *import) {
    sqlite3_close(import->holder);
    g_ptr_array_unref(import->tables);
    g_ptr_array_unref(import->paths);
    g_free(import->warning);
    g_free(import->stamp);
}

void import_unref(Import *import) {
    g_atomic_rc_box_release_full(import, (GDestroyNotify)import_clear);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Import, import_unref)

static GHashTable *name_set_new(void) {
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

// SQLite tells no names apart by their case.
static char *claim_name(GHashTable *taken, const char *wanted) {
    char *name = text_squeezed(wanted);
    g_autofree char *base = g_strdup(name);
    for (guint number = 2; !g_hash_table_add(taken, g_ascii_strdown(name, -1)); number++) {
        g_free(name);
        name = g_strdup_printf("%s_%u", base, number);
    }
    return name;
}

static char *warning_of(const TableSurvey *survey) {
    enum { MOST_NAMED = 5 };
    const GArray *lines = survey->left_out;
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(lines->len, MOST_NAMED); i++)
        g_string_append_printf(text, "%s%u",
                               i                ? ", "
                               : lines->len > 1 ? "lines "
                                                : "line ",
                               g_array_index(lines, guint, i));
    if (lines->len > MOST_NAMED)
        g_string_append_printf(text, " and %u more", lines->len - MOST_NAMED);
    if (lines->len)
        g_string_append(text, lines->len > 1 ? " were left out, as totals or notes"
                                             : " was left out, as a total or a note");
    if (survey->doubtful_total)
        g_string_append_printf(text,
                               "%sline %u is called a total, but is no sum of the rows above, so "
                               "it counts as data",
                               text->len ? "; " : "", survey->doubtful_total);
    return g_string_free(text, !text->len);
}

static ImportedTable *plan_table(const TableHeader *header, const TableSurvey *survey,
                                 CellNotation notation) {
    ImportedTable *table = g_new(ImportedTable, 1);
    *table =
        (ImportedTable){NULL, g_new0(char *, header->width + 1), g_new0(char *, header->width + 1),
                        g_new(ColumnPlan, header->width), warning_of(survey)};
    g_autoptr(GHashTable) taken = name_set_new();
    for (guint i = 0; i < header->width; i++)
        table->columns[i] = claim_name(taken, header->unique_names[i]);
    column_plans_make(survey->profiles, table->columns, header->separator, notation, table->plans);
    for (guint i = 0; i < header->width; i++) {
        const ColumnPlan *plan = &table->plans[i];
        g_autofree char *note =
            g_strconcat(table->columns[i], plan->mixes_units ? "_unit" : "_note", NULL);
        table->notes[i] = plan->has_notes ? claim_name(taken, note) : g_strdup("");
    }
    return table;
}

PATTERN(year, "\\A(?:19|20)\\d\\d\\z");

// The first row of a table with no header would be lost to every sum. Years and whole numbers may
// well head columns, and dates may head columns of numbers.
static bool lacks_header(const ImportedTable *table, const TableHeader *header) {
    guint numbers = 0;
    for (guint i = 0; i < header->width; i++) {
        const char *name = table->columns[i];
        ColumnType type = table->plans[i].type;
        CellReading reading;
        if (type == COLUMN_DATE &&
            (cell_read_date(name, &reading) || cell_read_year_first(name, &reading)))
            return true;
        if (pattern_matches(&year, name) || !cell_read_number(name, &reading))
            continue;
        if (type == COLUMN_REAL && reading.is_money)
            return true;
        numbers++;
    }
    return numbers == header->width;
}

// A header such as "Ann,5" may be one, or may be the first row.
static void doubt_numbered_header(ImportedTable *table, const TableHeader *header) {
    CellReading reading;
    for (guint i = 0; i < header->width && !table->warning; i++)
        if (table->plans[i].type != COLUMN_TEXT && !pattern_matches(&year, table->columns[i]) &&
            cell_read_number(table->columns[i], &reading))
            table->warning = g_strdup_printf("line %u was taken for the header, though it has '%s'",
                                             header->line, table->columns[i]);
}

static bool fail_to_store(const Import *import, const char *path, GError **error) {
    return sqlite3_errcode(import->holder) == SQLITE_FULL
               ? fail(
                     error, ERROR_USAGE,
                     "%s: the tables take more than the limit of %d MiB; load them into a SQLite file, and name that",
                     path, LIMIT_SQL_IMPORT_BYTES >> 20)
               : fail(error, ERROR_USAGE, "cannot import %s: %s", path,
                      sqlite3_errmsg(import->holder));
}

// Returns the statement that inserts a row, or NULL. A date's column is TEXT, since one of type
// DATE would take the '2024' of a comparison for a number.
static sqlite3_stmt *create_table(sqlite3 *database, const ImportedTable *table) {
    static const char *const types[] = {"TEXT", "INTEGER", "REAL", "TEXT"};
    g_autofree char *name = sqlite_spell_name(table->name);
    g_autoptr(GString) columns = g_string_new(NULL);
    g_autoptr(GString) marks = g_string_new(NULL);
    for (int is_note = 0; is_note < 2; is_note++) {
        for (guint i = 0; table->columns[i]; i++) {
            if (is_note && !table->plans[i].has_notes)
                continue;
            g_autofree char *spelt =
                sqlite_spell_name(is_note ? table->notes[i] : table->columns[i]);
            g_string_append_printf(columns, ", %s %s", spelt,
                                   types[is_note ? COLUMN_TEXT : table->plans[i].type]);
            g_string_append(marks, ", ?");
        }
    }
    g_autofree char *create = g_strdup_printf("CREATE TABLE %s (%s)", name, columns->str + 2);
    g_autofree char *insert = g_strdup_printf("INSERT INTO %s VALUES (%s)", name, marks->str + 2);
    sqlite3_stmt *statement = NULL;
    if (sqlite3_exec(database, create, NULL, NULL, NULL) == SQLITE_OK)
        sqlite3_prepare_v2(database, insert, -1, &statement, NULL);
    return statement;
}

static bool insert_row(sqlite3_stmt *insert, const ImportedTable *table, const TableRecord *row) {
    int width = (int)g_strv_length(table->columns);
    for (int i = 0, next_note = width + 1; i < width; i++) {
        const ColumnPlan *plan = &table->plans[i];
        g_autofree char *note = NULL;
        g_autofree char *value = column_plan_convert(plan, table_record_cell(row, (guint)i), &note);
        if (value && plan->type == COLUMN_REAL)
            sqlite3_bind_double(insert, i + 1, g_ascii_strtod(value, NULL));
        else
            sqlite3_bind_text(insert, i + 1, value, -1, SQLITE_TRANSIENT);
        if (plan->has_notes)
            sqlite3_bind_text(insert, next_note++, note, -1, SQLITE_TRANSIENT);
    }
    sqlite3_step(insert);
    return sqlite3_reset(insert) == SQLITE_OK;
}

// Takes the reader, which is NULL after an error. A sheet or a file with nothing in it is no table.
static bool add_table(Import *import, TableReader *opened, const char *path, const char *name,
                      GHashTable *taken, GError **error) {
    g_autoptr(TableReader) reader = opened;
    g_auto(TableSurvey) survey = {0};
    if (!reader || !table_header(reader)->width)
        return reader != NULL;
    if (!table_survey(&survey, reader, error) || !table_rewind(reader, error))
        return false;
    ImportedTable *table = plan_table(table_header(reader), &survey, import->notation);
    g_autofree char *allowed = // SQLite keeps this prefix for itself
        g_strconcat(*name && g_ascii_strncasecmp(name, "sqlite_", 7) ? "" : "table_", name, NULL);
    table->name = claim_name(taken, allowed);
    g_ptr_array_add(import->tables, table);
    if (lacks_header(table, table_header(reader)))
        return fail(error, ERROR_USAGE,
                    "%s:%u: the table %s starts with data; add a row that names its columns", path,
                    table_header(reader)->line, table->name);
    doubt_numbered_header(table, table_header(reader));
    sqlite3_stmt *insert = create_table(import->holder, table);
    bool is_stored = insert != NULL;
    guint passed = 0; // of the rows that are left out
    for (const TableRecord *row; is_stored && (row = table_next(reader, error));) {
        if (passed < survey.left_out->len &&
            g_array_index(survey.left_out, guint, passed) == row->line)
            passed++;
        else
            is_stored = insert_row(insert, table, row);
    }
    if (!is_stored)
        fail_to_store(import, path, error);
    sqlite3_finalize(insert);
    return !*error;
}

PATTERN(any_ending, "(?i)\\.(?:(?:csv|tsv|tab|txt)(?:\\.gz)?|xls[xm]?|ods)\\z");

bool import_accepts(const char *path) {
    return g_file_test(path, G_FILE_TEST_IS_DIR) || pattern_matches(&any_ending, path);
}

// A sheet goes by its own name. In a folder, one whose name says nothing, as "Sheet1", or is taken
// goes by its file's name too.
static bool add_file(Import *import, const char *path, GHashTable *taken, GError **error) {
    PATTERN(default_name, "(?i)\\A(?:sheet|tabelle|feuil|hoja|foglio|blad|planilha)\\s?\\d*\\z");
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *stem = g_utf8_make_valid(base, -1);
    pattern_replace(&any_ending, &stem, "");
    if (!workbook_is_at(path))
        return add_table(import, table_open(path, &(TableOptions){0}, error), path, stem, taken,
                         error);
    g_autoptr(Workbook) workbook = workbook_open(path, error);
    for (guint i = 0; workbook && i < workbook->sheets->len && !*error; i++) {
        const char *sheet = workbook_sheet(workbook, i)->name;
        g_autofree char *lower = g_ascii_strdown(sheet, -1);
        g_autofree char *both = g_strconcat(stem, "_", sheet, NULL);
        bool is_default = pattern_matches(&default_name, sheet);
        const char *name = import->paths->len == 1                             ? sheet
                           : is_default && workbook->sheets->len == 1          ? stem
                           : is_default || g_hash_table_contains(taken, lower) ? both
                                                                               : sheet;
        add_table(import, table_open_sheet(workbook, i, &(TableOptions){0}, error), path, name,
                  taken, error);
    }
    return !*error;
}

static bool load(Import *import, const char *location, GError **error) {
    g_autoptr(GHashTable) taken = name_set_new();
    sqlite3_int64 size = LIMIT_SQL_IMPORT_BYTES;
    if (sqlite3_open(":memory:", &import->holder) ||
        sqlite3_deserialize(import->holder, "main", NULL, 0, 0,
                            SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE) ||
        sqlite3_file_control(import->holder, "main", SQLITE_FCNTL_SIZE_LIMIT, &size) ||
        sqlite3_exec(import->holder, "PRAGMA journal_mode = OFF; BEGIN", NULL, NULL, NULL))
        return fail_to_store(import, location, error);
    for (guint i = 0; i < import->paths->len; i++)
        if (!add_file(import, import->paths->pdata[i], taken, error))
            return false;
    if (!import->tables->len)
        return fail(error, ERROR_USAGE, "%s holds no table%s%s", location,
                    import->warning ? ": " : "", import->warning ? import->warning : "");
    if (sqlite3_exec(import->holder, "COMMIT", NULL, NULL, NULL))
        return fail_to_store(import, location, error);
    import->image = sqlite3_serialize(import->holder, "main", &size, SQLITE_SERIALIZE_NOCOPY);
    import->size = size;
    return true;
}

// Excel keeps a file "~$NAME" beside a workbook that is open.
static bool is_table_file(const char *path) {
    PATTERN(name, "(?i)\\A(?!~\\$).*\\.(?:[ct]sv(?:\\.gz)?|xls[xm])\\z");
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *valid = g_utf8_make_valid(base, -1);
    return pattern_matches(&name, valid);
}

static bool list_files(Import *import, const char *location, GError **error) {
    if (!g_file_test(location, G_FILE_TEST_IS_DIR)) {
        g_ptr_array_add(import->paths, g_strdup(location));
        return true;
    }
    g_autoptr(GPtrArray) withheld = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) all = folder_list_files(location, withheld, error);
    for (guint i = 0; all && i < all->len; i++)
        if (is_table_file(all->pdata[i]))
            g_ptr_array_add(import->paths, g_strdup(all->pdata[i]));
    for (guint i = 0; i < withheld->len && !import->warning; i++) {
        g_autofree char *name = g_filename_display_basename(withheld->pdata[i]);
        if (is_table_file(withheld->pdata[i]))
            import->warning =
                g_strdup_printf("files that git ignores, such as %s, were left out", name);
    }
    return all != NULL;
}

static bool stamp_files(Import *import, GError **error) {
    CellNotation notation = import->notation;
    g_autoptr(GString) stamp = g_string_new(NULL);
    g_string_printf(stamp, "%d %d %d %d", notation.decimal_mark, notation.date_order,
                    notation.has_year_first, notation.flips_guesses);
    gint64 bytes = 0;
    for (guint i = 0; i < import->paths->len; i++) {
        const char *path = import->paths->pdata[i];
        struct stat file;
        if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
            return fail(error, ERROR_USAGE, "there is no database file '%.200s'; check the path",
                        path);
        if ((bytes += file.st_size) > LIMIT_SQL_IMPORT_BYTES)
            return fail(
                error, ERROR_USAGE,
                "%s: the files take more than the limit of %d MiB; load them into a SQLite file, and name that",
                path, LIMIT_SQL_IMPORT_BYTES >> 20);
        g_string_append_printf(stamp, "\n%s %ju %jd %jd.%ld", path, (uintmax_t)file.st_ino,
                               (intmax_t)file.st_size, (intmax_t)file.st_ctim.tv_sec,
                               file.st_ctim.tv_nsec);
    }
    import->stamp = g_strdup(stamp->str);
    return true;
}

struct ImportCache {
    GMutex lock;       // held through an import, so that those who want the same one wait for it
    GPtrArray *recent; // Import, the oldest first
};

ImportCache *import_cache_new(void) {
    ImportCache *cache = g_new0(ImportCache, 1);
    g_mutex_init(&cache->lock);
    cache->recent = g_ptr_array_new_with_free_func((GDestroyNotify)import_unref);
    return cache;
}

void import_cache_free(ImportCache *cache) {
    g_mutex_clear(&cache->lock);
    g_ptr_array_unref(cache->recent);
    g_free(cache);
}

Import *import_open(ImportCache *cache, const char *path, CellNotation notation, GError **error) {
    enum { MOST_KEPT = 4 };
    g_autoptr(Import) import = g_atomic_rc_box_new0(Import);
    import->tables = g_ptr_array_new_with_free_func((GDestroyNotify)imported_table_free);
    import->paths = g_ptr_array_new_with_free_func(g_free);
    import->notation = notation;
    if (!list_files(import, path, error) || !stamp_files(import, error))
        return NULL;
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&cache->lock);
    for (guint i = 0; i < cache->recent->len; i++)
        if (g_str_equal(((Import *)cache->recent->pdata[i])->stamp, import->stamp))
            return g_atomic_rc_box_acquire(cache->recent->pdata[i]);
    g_autoptr(GError) cause = NULL;
    if (!load(import, path, &cause)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    if (cache->recent->len == MOST_KEPT)
        g_ptr_array_remove_index(cache->recent, 0);
    g_ptr_array_add(cache->recent, g_atomic_rc_box_acquire(import));
    return g_steal_pointer(&import);
}
