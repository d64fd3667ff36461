#include "read/summary/points.h"

#include "base/pattern.h"
#include "base/text.h"
#include "read/documents/sentences.h"
#include "read/reply/cleanup.h"

#include <string.h>

static void point_free(Point *point) {
    g_free(point->text);
    g_free(point);
}

GPtrArray *points_new(void) {
    return g_ptr_array_new_with_free_func((GDestroyNotify)point_free);
}

// Takes the text.
static void add_point(GPtrArray *points, char *text, PointKind kind, bool starts_paragraph) {
    g_ptr_array_add(points, g_memdup2(&(Point){text, kind, starts_paragraph}, sizeof(Point)));
}

static bool is_item(const Point *point) {
    return point->kind == POINT_BULLET || point->kind == POINT_NUMBERED;
}

static PointKind kind_of_line(const char *line, const char *next) {
    PATTERN(bullet, "^\\s*(?:[-*+] |[•·・])");
    PATTERN(numbered, "^[ *]*\\(?\\d{1,3}[.)] ");
    PATTERN(rule, "^\\s*\\|[-:| ]+$");
    if (line[strspn(line, " ")] == '|')
        return pattern_matches(&rule, line) || (next && pattern_matches(&rule, next)) ? POINT_HEADER
                                                                                      : POINT_ROW;
    return pattern_matches(&bullet, line)     ? POINT_BULLET
           : pattern_matches(&numbered, line) ? POINT_NUMBERED
                                              : POINT_SENTENCE;
}

// What the line says of the text, which may be nothing.
static char *plain_claim(const char *line) {
    PATTERN(heading, "^\\s*(?:#+ |\\*\\*[^*.]+\\*\\*\\s*$|[-=*_ ]{3,}$)");
    PATTERN(lead_in,
            "(?:^|(?<=[.!?]) +|(?<=。))[^.!?。]*[:：]$"); // "Its findings were:"
    PATTERN(label, "(?i)^[•·・] *|^(?:(?:final )?answer|summary|notes?|tl;?dr|translation) ?: *|"
                   "^(?:sure|certainly|of course)[,!.] *|^here(?: is| are|['’]s) [^:.]{0,80}[:.] *|"
                   " *[(\\[](?:word count:? *\\d+|\\d+ words)[^)\\]]{0,20}[)\\]]\\.?$|"
                   "^word count:.*");
    char *plain = prose_plain_line(pattern_matches(&heading, line) ? "" : line);
    if (g_str_has_suffix(plain, ":") || g_str_has_suffix(plain, "："))
        pattern_replace(&lead_in, &plain, "");
    for (int round = 0; round < 2; round++)
        pattern_replace(&label, &plain, "");
    return plain;
}

// A point for each line. One that only continues a sentence joins the line before it.
static GPtrArray *read_lines(const char *reply) {
    g_autofree char *text = strip_markup(reply);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GPtrArray *points = points_new();
    bool is_after_gap = false;
    for (char **line = lines; *line; line++) {
        PointKind kind = kind_of_line(*line, line[1]);
        g_autofree char *plain = kind >= POINT_ROW ? text_trimmed(*line) : plain_claim(*line);
        Point *last = points->len ? points->pdata[points->len - 1] : NULL;
        bool continues = last && !is_after_gap && kind == POINT_SENTENCE &&
                         last->kind < POINT_ROW && g_unichar_islower(g_utf8_get_char(plain));
        if (continues) {
            g_autofree char *start = last->text;
            last->text = g_strconcat(start, " ", plain, NULL);
        } else if (*plain) {
            add_point(points, g_strdup(plain), kind, is_after_gap);
        }
        is_after_gap = !*plain;
    }
    return points;
}

static void add_sentences(GPtrArray *points, const Point *line, PointKind kind) {
    for (const char *at = line->text; *at;) {
        gsize length = sentences_first_length(at);
        g_autofree char *sentence = g_strstrip(g_strndup(at, length));
        bool lacks_stop = is_item(line) && kind == POINT_SENTENCE && *sentence &&
                          g_ascii_isalnum(sentence[strlen(sentence) - 1]);
        if (*sentence)
            add_point(points, g_strconcat(sentence, lacks_stop ? "." : "", NULL), kind,
                      line->starts_paragraph && at == line->text);
        at += length;
    }
}

GPtrArray *points_read(const char *reply, const SummaryLength *length) {
    g_autoptr(GPtrArray) lines = read_lines(reply);
    guint items = 0;
    for (guint i = 0; i < lines->len; i++)
        items += is_item(lines->pdata[i]);
    bool wants_list = length->form >= FORM_BULLETS;
    bool has_list = wants_list && items >= MAX(length->points, 1);
    PointKind wanted = length->form == FORM_NUMBERED ? POINT_NUMBERED
                       : wants_list                  ? POINT_BULLET
                                                     : POINT_SENTENCE;
    GPtrArray *points = points_new();
    for (guint i = 0; i < lines->len; i++) {
        const Point *line = lines->pdata[i];
        if (length->form == FORM_ANY && line->kind != POINT_SENTENCE)
            add_point(points, g_strdup(line->text), line->kind, line->starts_paragraph);
        else if (has_list && is_item(line))
            add_point(points, g_strdup(line->text), wanted, false);
        else if (!has_list && line->kind != POINT_HEADER)
            add_sentences(points, line, wanted);
    }
    return points;
}

void points_make_paragraphs(GPtrArray *points, guint paragraphs) {
    guint own = 1;
    for (guint i = 1; i < points->len; i++)
        own += ((Point *)points->pdata[i])->starts_paragraph;
    for (guint i = 1; own != paragraphs && i < points->len; i++)
        ((Point *)points->pdata[i])->starts_paragraph =
            (guint64)i * paragraphs / points->len != (guint64)(i - 1) * paragraphs / points->len;
}

static const char *gap_between(const Point *before, const Point *point) {
    if (before->kind != POINT_SENTENCE && point->kind != POINT_SENTENCE)
        return "\n";
    if (point->starts_paragraph || before->kind != point->kind)
        return "\n\n";
    return g_str_has_suffix(before->text, "。") ? "" : " ";
}

char *points_text(const GPtrArray *points) {
    GString *text = g_string_new(NULL);
    for (guint i = 0, number = 0; i < points->len; i++) {
        const Point *point = points->pdata[i];
        g_string_append(text, i ? gap_between(points->pdata[i - 1], point) : "");
        if (point->kind == POINT_NUMBERED)
            g_string_append_printf(text, "%u. ", ++number);
        g_string_append(text, point->kind == POINT_BULLET ? "- " : "");
        g_string_append(text, point->text);
    }
    return g_string_free(text, FALSE);
}
