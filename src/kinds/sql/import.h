// CSV files, TSV files and workbooks as a SQLite database in memory.
#pragma once

#include "kinds/sql/column_type.h"

typedef struct {
    char *name;
    GStrv columns;     // the names of those that the file has
    GStrv notes;       // for each, the name of the column that keeps its notes, or ""
    ColumnPlan *plans; // for each
    char *warning;     // for the user, of rows that were left out or are doubtful; or NULL
} ImportedTable;

// It never changes, so threads may share it.
typedef struct {
    struct sqlite3 *holder; // the connection that owns the image
    const guchar *image;
    gint64 size;       // of the image
    GPtrArray *tables; // ImportedTable
    GPtrArray *paths;  // of its files
    char *warning;     // of files of a folder that were left out, or NULL
    CellNotation notation;
    char *stamp; // stands for its notation, and for its files' names, sizes and times
} Import;

// Whether it is a folder, or has a spreadsheet's ending.
bool import_accepts(const char *path);

// The last few imports, so that many questions about one file read it once. Threads may share it.
typedef struct ImportCache ImportCache;
ImportCache *import_cache_new(void);
void import_cache_free(ImportCache *cache);

// Returns a reference.
Import *import_open(ImportCache *cache, const char *path, CellNotation notation, GError **error);
void import_unref(Import *import);
