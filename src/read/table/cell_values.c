#include "read/table/cell_values.h"

#include "base/pattern.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { DAY_SECONDS = 24 * 60 * 60, LAST_DAY = 2958465 }; // the last is 9999-12-31

// The numbers are those of ECMA-376, part 1, 18.8.30.
static NumberFormat builtin_format(guint id) {
    if (id == 22)
        return (NumberFormat){CELL_DATE_TIME};
    if ((id >= 18 && id <= 21) || (id >= 32 && id <= 33) || (id >= 45 && id <= 47))
        return (NumberFormat){CELL_TIME, .is_duration = id == 46};
    bool is_date = (id >= 14 && id <= 17) || (id >= 27 && id <= 36) || (id >= 50 && id <= 58);
    return (NumberFormat){is_date ? CELL_DATE : CELL_NUMBER};
}

NumberFormat number_format_read(guint id, const char *code) {
    enum { MOST_DIGITS = 30 };
    PATTERN(literal, "(?i)\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+\\])[^\\]]*\\]|general|am/pm|a/p|;.*");
    PATTERN(day, "(?i)[dy]|mmm|^[^hs]*m[^hs]*$");
    PATTERN(time, "(?i)[hs]|\\[m");
    if (!code)
        return builtin_format(id);
    g_autofree char *bare = g_strdup(code);
    pattern_replace(&literal, &bare, "");
    bool is_duration = strchr(bare, '[') != NULL;
    if (!is_duration && pattern_matches(&day, bare))
        return (NumberFormat){pattern_matches(&time, bare) ? CELL_DATE_TIME : CELL_DATE};
    if (pattern_matches(&time, bare))
        return (NumberFormat){CELL_TIME, is_duration};
    size_t zeros = strspn(code, "0");
    return (NumberFormat){CELL_NUMBER,
                          .digits = code[zeros] || zeros > MOST_DIGITS ? 0 : (guint)zeros};
}

static void add_text(TableRecord *record, const char *text, CellType type) {
    table_record_add(record, text, strlen(text), type);
}

static void append_time(GString *text, gint64 seconds) {
    g_string_append_printf(text, "%02d:%02d:%02d", (int)(seconds / 3600), (int)(seconds / 60 % 60),
                           (int)(seconds % 60));
}

static void add_date(TableRecord *record, double days, const NumberFormat *format,
                     bool counts_from_1904) {
    enum { FALSE_LEAP_DAY = 60 }; // Excel counts a 29 February in 1900
    gint64 seconds = llround(days * DAY_SECONDS);
    guint day = (guint)(seconds / DAY_SECONDS);
    g_autoptr(GString) text = g_string_new(NULL);
    if (format->type == CELL_TIME && (format->is_duration || !day)) {
        append_time(text, seconds);
        add_text(record, text->str, CELL_TIME);
        return;
    }
    GDate date;
    g_date_clear(&date, 1);
    if (counts_from_1904)
        g_date_set_dmy(&date, 1, G_DATE_JANUARY, 1904);
    else
        g_date_set_dmy(&date, day < FALSE_LEAP_DAY ? 31 : 30, G_DATE_DECEMBER, 1899);
    g_date_add_days(&date, day);
    g_string_printf(text, "%04d-%02d-%02d", g_date_get_year(&date), (int)g_date_get_month(&date),
                    g_date_get_day(&date));
    bool has_time = format->type != CELL_DATE || seconds % DAY_SECONDS;
    if (has_time)
        append_time(g_string_append_c(text, ' '), seconds % DAY_SECONDS);
    add_text(record, text->str, has_time ? CELL_DATE_TIME : CELL_DATE);
}

void cell_add_number(TableRecord *record, const char *stored, const NumberFormat *format,
                     bool counts_from_1904) {
    double number = 0;
    size_t length = strlen(stored);
    bool is_digits = strspn(stored, "0123456789") == length;
    if (!text_to_number(stored, &number)) {
        add_text(record, stored, CELL_TEXT);
    } else if (format->type != CELL_NUMBER && number >= 0 && number <= LAST_DAY) {
        add_date(record, number, format, counts_from_1904);
    } else if (is_digits && format->digits > 1) {
        g_autofree char *zeros = g_strnfill(format->digits - MIN(length, format->digits), '0');
        g_autofree char *code = g_strconcat(zeros, stored, NULL);
        add_text(record, code, CELL_TEXT);
    } else {
        char shown[G_ASCII_DTOSTR_BUF_SIZE]; // a spreadsheet shows 15 digits of the 17 it stores
        g_ascii_formatd(shown, sizeof shown, "%.15g", number);
        add_text(record, is_digits ? stored : shown, CELL_NUMBER);
    }
}

void cell_add_iso_date(TableRecord *record, const char *stored) {
    PATTERN(midnight, "T00:00(:00(\\.0+)?)?Z?$");
    g_autofree char *text = g_strdup(stored);
    pattern_replace(&midnight, &text, "");
    g_strstrip(g_strdelimit(text, "T", ' '));
    bool has_day = strchr(text, '-') != NULL;
    add_text(record, text, !strchr(text, ':') ? CELL_DATE : has_day ? CELL_DATE_TIME : CELL_TIME);
}

// The UTF-16 unit that an escape at `text` stands for, or 0.
static gunichar escaped_unit(const char *text) {
    bool is_escape = text[0] == '_' && text[1] == 'x' &&
                     strspn(text + 2, "0123456789abcdefABCDEF") == 4 && text[6] == '_';
    return is_escape ? (gunichar)g_ascii_strtoull(text + 2, NULL, 16) : 0;
}

void cell_unescape(GString *text) {
    enum { ESCAPE_BYTES = 7 };
    if (!strstr(text->str, "_x"))
        return;
    g_autofree char *escaped = g_strdup(text->str);
    g_string_truncate(text, 0);
    for (const char *at = escaped; *at;) {
        gunichar unit = escaped_unit(at);
        gunichar low = (unit & 0xfc00) == 0xd800 ? escaped_unit(at + ESCAPE_BYTES) : 0;
        if ((low & 0xfc00) == 0xdc00) {
            unit = 0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff);
            at += ESCAPE_BYTES;
        }
        if (unit)
            g_string_append_unichar(text, g_unichar_validate(unit) ? unit : 0xfffd);
        else
            g_string_append_c(text, *at);
        at += unit ? ESCAPE_BYTES : 1;
    }
}
