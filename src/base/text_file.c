#include "base/text_file.h"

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
        return fail(error, ERROR_USAGE,
                    "%s is %s, which Reckon does not read here; convert it with: %s", path,
                    formats[i].name, command->str);
    }
    return true;
}

// NULL without the byte order mark of one.
static const char *wide_encoding(const GString *bytes) {
    if (bytes->len >= 4 &&
        (memcmp(bytes->str, "\xff\xfe\0\0", 4) == 0 || memcmp(bytes->str, "\0\0\xfe\xff", 4) == 0))
        return "UTF-32";
    return g_str_has_prefix(bytes->str, "\xff\xfe") || g_str_has_prefix(bytes->str, "\xfe\xff")
               ? "UTF-16"
               : NULL;
}

void text_file_decode(GString *bytes) {
    const char *encoding = wide_encoding(bytes);
    gsize length = 0;
    g_autofree char *text =
        encoding ? g_convert(bytes->str, (gssize)bytes->len, "UTF-8", encoding, NULL, &length, NULL)
                 : NULL;
    if (text)
        g_string_append_len(g_string_truncate(bytes, 0), text, (gssize)length);
}

// Text has none of these control characters, in any encoding. UTF-16 does have NULs.
static bool is_binary(const GString *start) {
    bool has_nul = false;
    bool has_control = false;
    for (gsize i = 0; i < start->len; i++) {
        has_nul |= !start->str[i];
        has_control |= start->str[i] && strchr("\1\2\3\5\6\16\17\20\21\22\23\32", start->str[i]);
    }
    return has_nul && has_control && !wide_encoding(start);
}

bool text_file_refuse(TextFile *file, const GString *start, const char *name) {
    g_autoptr(GError) format = NULL;
    if (!file_format_check(start, name, &format))
        *file = (TextFile){.error = g_strdup(format->message), .is_document = true};
    else if (is_binary(start))
        *file = (TextFile){.error = g_strdup_printf("%s is not a text file", name)};
    else
        return false;
    return true;
}

void text_file_take(TextFile *file, GString *bytes, const char *name) {
    text_file_decode(bytes);
    const char *end = NULL;
    if (g_utf8_validate_len(bytes->str, bytes->len, &end)) {
        *file = (TextFile){g_string_free(bytes, FALSE)};
        return;
    }
    *file = (TextFile){
        .error = g_strdup_printf("%s is not UTF-8 text, from byte %td%s; save it as UTF-8", name,
                                 end - bytes->str + 1, *end ? "" : ", a NUL"),
        .is_document = true};
    g_string_free(bytes, TRUE);
}

void text_file_clear(TextFile *file) {
    g_free(file->text);
    g_free(file->error);
    g_clear_pointer(&file->pages, g_array_unref);
}
