#include "read/formats/document.h"

#include "base/file.h"
#include "base/limits.h"
#include "read/formats/conversion_cache.h"
#include "read/formats/html.h"
#include "read/formats/pdf/pdf.h"
#include "read/formats/word/word.h"

#include <string.h>

enum { TELLING_BYTES = 8192 }; // the start of a file, by which its format is told

typedef struct {
    Conversion (*convert)(const GString *bytes);
    bool is_cached; // converting takes far longer than hashing
} DocumentFormat;

// HTML goes by its name alone, so that a pipe can give its source. NULL for any other file.
static const DocumentFormat *format_of(const GString *start, const char *name) {
    static const DocumentFormat pdf = {pdf_convert, true};
    static const DocumentFormat word = {word_convert};
    static const DocumentFormat old_word = {word_refuse_compound_file};
    static const DocumentFormat html = {html_convert};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const char *ending = strrchr(lower, '.') ? strrchr(lower, '.') + 1 : "";
    bool is_named_as_word = g_str_has_prefix(ending, "doc");
    if (g_str_has_prefix(start->str, "%PDF-") || g_str_equal(ending, "pdf"))
        return &pdf;
    if (g_str_has_prefix(start->str, "PK\3\4") &&
        (is_named_as_word ||
         memmem(start->str, start->len, "word/document", strlen("word/document"))))
        return &word;
    if (g_str_has_prefix(start->str, "\xd0\xcf\x11\xe0") && is_named_as_word)
        return &old_word;
    return g_strv_contains((const char *[]){"html", "htm", "xhtml", NULL}, ending) ? &html : NULL;
}

static bool holds_secret(const char *text, const Secrets *secrets) {
    g_autoptr(Secrets) variables = secrets_new();
    secrets_add_environment(variables);
    g_autofree char *blanked = g_strdup(text);
    secrets_blank(secrets, blanked);
    secrets_blank(variables, blanked);
    return g_strcmp0(text, blanked) != 0;
}

static Conversion convert(const DocumentFormat *format, const GString *bytes,
                          const Secrets *secrets, bool may_cache) {
    g_autofree char *path = may_cache && format->is_cached ? conversion_cache_path(bytes) : NULL;
    Conversion conversion = {0};
    if (path && conversion_cache_load(path, &conversion))
        return conversion;
    conversion = format->convert(bytes);
    if (path && !conversion.may_change && !holds_secret(conversion.text, secrets))
        conversion_cache_save(path, &conversion);
    return conversion;
}

// Appends the rest of the stream.
static bool read_rest(GString **bytes, FILE *stream, const char *name, gsize limit,
                      GError **error) {
    GString *rest = file_read_stream(stream, name, limit, error);
    if (!rest)
        return false;
    g_string_prepend_len(rest, (*bytes)->str, (gssize)(*bytes)->len);
    g_string_free(*bytes, TRUE);
    *bytes = rest;
    return true;
}

bool document_load(TextFile *file, FILE *stream, const char *name, const Secrets *secrets,
                   bool may_cache, GError **error) {
    char start[TELLING_BYTES];
    g_autoptr(GString) bytes =
        g_string_new_len(start, stream ? (gssize)fread(start, 1, sizeof start, stream) : 0);
    const DocumentFormat *format = format_of(bytes, name);
    if (!format && text_file_refuse(file, bytes, name))
        return true;
    if (!read_rest(&bytes, stream, name, format ? LIMIT_DOCUMENT_BYTES : LIMIT_INPUT_BYTES, error))
        return false;
    if (format) {
        g_auto(Conversion) made = convert(format, bytes, secrets, may_cache);
        *file = (TextFile){.error = made.fault ? g_strdup_printf("%s %s", name, made.fault) : NULL,
                           .is_document = !made.text,
                           .pages = g_steal_pointer(&made.pages)};
        file->text = g_steal_pointer(&made.text);
    } else {
        text_file_take(file, g_steal_pointer(&bytes), name);
    }
    secrets_blank(secrets, file->text);
    return true;
}
