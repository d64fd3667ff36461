#include "base/file_format.h"

#include "base/error.h"

#include <string.h>

#define PANDAS(read)                               \
    "python3 -c 'import sys, pandas; pandas." read \
    ".to_json(\"data.jsonl\", orient=\"records\", lines=True)' FILE"

static const struct {
    size_t offset;
    const char *magic;
    const char *within; // a name that the archive has too, or NULL
    const char *name, *command;
} formats[] = {
    {0, "PAR1\x15", NULL, "a Parquet file", PANDAS("read_parquet(sys.argv[1])")},
    {0, "ARROW1", NULL, "an Arrow file", PANDAS("read_feather(sys.argv[1])")},
    {0, "\xff\xff\xff\xff", NULL, "an Arrow stream",
     "python3 -c 'import sys, datasets; datasets.Dataset.from_file(sys.argv[1]).to_json(\"data.jsonl\")' FILE"},
    {0, "PK\3\4", "xl/workbook", "an Excel workbook (xlsx)", PANDAS("read_excel(sys.argv[1])")},
    {0, "PK\3\4", "opendocument.spreadsheet", "an OpenDocument spreadsheet",
     "soffice --headless --convert-to csv FILE"},
    {0, "PK\3\4", "word/document", "a Word document", "pandoc --to plain FILE > document.txt"},
    {0, "PK\3\4", NULL, "a compressed zip archive", "unzip FILE"},
    {0, "\xd0\xcf\x11\xe0", NULL, "an old Excel or Word file",
     "soffice --headless --convert-to csv FILE"},
    {0, "%PDF-", NULL, "a PDF", "pdftotext FILE"},
    {0,
     "\xfd"
     "7zXZ",
     NULL, "compressed with xz", "unxz --keep FILE"},
    {0, "\x28\xb5\x2f\xfd", NULL, "compressed with zstd", "unzstd FILE"},
    {4, "1AY&SY", NULL, "compressed with bzip2", "bunzip2 --keep FILE"},
    {0, "\x1f\x8b", NULL, "compressed with gzip", "gunzip --keep FILE"},
    {0, "SQLite format 3", NULL, "a SQLite database",
     "sqlite3 -json FILE 'SELECT * FROM TABLE' > data.json"},
    {257, "ustar", NULL, "a tar archive", "tar -xf FILE"},
};

static bool is_named_by_ending(const char *path, const char *within) {
    return g_strcmp0(within, "xl/workbook") == 0 && g_str_has_suffix(path, ".xlsx");
}

bool file_format_check(const GString *bytes, const char *path, GError **error) {
    if (!g_str_has_prefix(bytes->str, "%PDF-") && g_utf8_validate_len(bytes->str, bytes->len, NULL))
        return true;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        size_t length = strlen(formats[i].magic);
        const char *within = formats[i].within;
        if (bytes->len < formats[i].offset + length ||
            memcmp(bytes->str + formats[i].offset, formats[i].magic, length) != 0 ||
            (within && !is_named_by_ending(path, within) &&
             !memmem(bytes->str, bytes->len, within, strlen(within))))
            continue;
        g_autofree char *quoted = g_shell_quote(path);
        g_autoptr(GString) command = g_string_new(formats[i].command);
        g_string_replace(command, "FILE", g_file_test(path, G_FILE_TEST_EXISTS) ? quoted : "FILE",
                         1);
        return fail(error, ERROR_USAGE, "%s is %s, which Reckon does not read; convert it with: %s",
                    path, formats[i].name, command->str);
    }
    return true;
}
