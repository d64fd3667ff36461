// Asked what Acme owes, a model quotes "Amount due: $1,200" from one of Acme's invoices, and says
// nothing of the others. Such records repeat their wording, so code can find them in all of the
// text. A statement is a line or a sentence, whichever is shorter. It is a rival if only its
// numbers differ from the source's, and it has each word of the question that the source has
// nearby.
#include "graphs/findings/rival_figures.h"

#include "read/findings/words.h"

#include <string.h>

enum {
    LONGEST_RECORD = 6000, // bytes; all of a file that is no longer is about one thing
    MOST_RIVALS = 100,
};

typedef struct {
    Slice slice;
    const InputText *file;
    Range statement, figure;
    const char *question;
    const char *nearby; // the text around the statement
    GStrv asked;        // the question's words that are in that text
} Cited;

static Range range_of(const InputText *file) {
    return (Range){file->start, file->start + file->length};
}

// As "1,200.50" or "2024-03-01"; 0 where none starts.
static gsize number_length(const char *at) {
    gsize length = strspn(at, G_CSET_DIGITS);
    while (length && at[length] && strchr(".,:/-", at[length]) && g_ascii_isdigit(at[length + 1]))
        length += 1 + strspn(at + length + 1, G_CSET_DIGITS);
    return length;
}

// Its digits less the zeros at their end, so that 1200 is found in 1,200.00.
static char *number_key(const char *number) {
    GString *key = g_string_new(NULL);
    for (const char *at = number, *end = at + number_length(at); at < end; at++)
        if (g_ascii_isdigit(*at))
            g_string_append_c(key, *at);
    while (key->len > 1 && key->str[key->len - 1] == '0')
        g_string_truncate(key, key->len - 1);
    return g_string_free(key, FALSE);
}

static bool has_number(const char *text, const char *key) {
    for (const char *at = text; (at = strpbrk(at, G_CSET_DIGITS)); at += number_length(at)) {
        g_autofree char *own = number_key(at);
        if (g_str_equal(own, key))
            return true;
    }
    return false;
}

// The first number of the source that the answer has and the question has not; else an empty range.
static Range find_figure(const char *text, Range source, const char *answer, const char *question) {
    for (gsize at = source.from; at < source.to; at++) {
        gsize length = number_length(text + at);
        g_autofree char *key = length ? number_key(text + at) : NULL;
        if (key && has_number(answer, key) && !has_number(question, key))
            return (Range){at, at + length};
        at += length;
    }
    return (Range){0};
}

static bool ends_statement(const char *at) {
    return *at == '\n' || (strchr(".!?", *at) && g_ascii_isspace(at[1]));
}

static Range statement_from(const char *text, gsize from, gsize end) {
    Range statement = {from, from};
    while (statement.to < end && !ends_statement(text + statement.to))
        statement.to++;
    while (statement.from < statement.to && g_ascii_isspace(text[statement.from]))
        statement.from++;
    return statement;
}

static Range statement_around(const char *text, gsize place, Range file) {
    while (place > file.from && !ends_statement(text + place - 1))
        place--;
    return statement_from(text, place, file.to);
}

// Columns are padded to the width of their figures, so spaces do not count.
static bool differs_in_figure(const Cited *cited, Range other) {
    const char *text = cited->slice.text;
    Range own = cited->statement;
    bool differs = false;
    for (;;) {
        own.from += strspn(text + own.from, " \t\r");
        other.from += strspn(text + other.from, " \t\r");
        if (own.from >= own.to || other.from >= other.to)
            return differs && own.from >= own.to && other.from >= other.to;
        gsize length = MAX(number_length(text + own.from), 1);
        gsize others_length = MAX(number_length(text + other.from), 1);
        bool is_same =
            length == others_length && !memcmp(text + own.from, text + other.from, length);
        if (!is_same && !(g_ascii_isdigit(text[own.from]) && g_ascii_isdigit(text[other.from])))
            return false;
        differs |= !is_same && own.from == cited->figure.from;
        own.from += length;
        other.from += others_length;
    }
}

// With the file's name and the headings over `place`.
static char *text_in(Slice slice, Range range, gsize place) {
    g_autofree char *lead = slice_lead(slice, place);
    g_autofree char *own = slice_copy(slice, range);
    return g_strconcat(lead, "\n", own, NULL);
}

static char *text_near_figure(const Cited *cited) {
    Range near = range_of(cited->file);
    near.from = MAX(near.from, cited->figure.from - MIN(cited->figure.from, LONGEST_RECORD));
    near.to = MIN(near.to, cited->figure.from + LONGEST_RECORD);
    return text_in(cited->slice, near, cited->figure.from);
}

// Numbers are compared whole too, since 2026-03-09 has the words of 2026-09-03.
static bool fits_question(const Cited *cited, const char *text) {
    for (const char *at = cited->question; (at = strpbrk(at, G_CSET_DIGITS));
         at += number_length(at)) {
        g_autofree char *key = number_key(at);
        if (!has_number(text, key) && has_number(cited->nearby, key))
            return false;
    }
    g_auto(GStrv) words = words_list(text);
    return words_share(cited->asked, words) == 1;
}

// NULL if the question picks a record in a way that only the model can follow, as "in March" does
// where the date is in figures, or "for 250 units" in a table of ranges.
static GStrv words_asked_nearby(const Cited *cited) {
    g_auto(GStrv) nearby = words_list(cited->nearby);
    g_auto(GStrv) words = words_with_content(cited->question);
    g_autoptr(GStrvBuilder) asked = g_strv_builder_new();
    for (char **word = words; *word; word++)
        if (g_strv_contains((const char *const *)nearby, *word))
            g_strv_builder_add(asked, *word);
        else if (word_names_number(*word))
            return NULL;
    return g_strv_builder_end(asked);
}

static void add_rivals_in(const Cited *cited, const InputText *file, GArray *rivals) {
    bool is_record = file != cited->file && file->length <= LONGEST_RECORD;
    Range whole = range_of(file);
    for (gsize at = whole.from; at < whole.to && rivals->len < MOST_RIVALS; at++) {
        Range other = statement_from(cited->slice.text, at, whole.to);
        at = other.to;
        if (!differs_in_figure(cited, other))
            continue;
        g_autofree char *text = text_in(cited->slice, is_record ? whole : other, other.from);
        if (fits_question(cited, text))
            g_array_append_val(rivals, ((SourceRange){cited->slice.field, other}));
        else if (is_record)
            return;
    }
}

static const InputText *file_at(Slice slice, gsize place) {
    for (guint i = 0; i < slice.texts->len; i++) {
        const InputText *file = slice.texts->pdata[i];
        if (place >= file->start && place < range_of(file).to)
            return file;
    }
    return NULL;
}

bool rival_figures_add(Findings *findings, const Thought *answer, Scope *whole) {
    const GArray *list = findings_of(findings, answer);
    GArray *sources = list && list->len ? g_array_index(list, Finding, 0).sources : NULL;
    g_autofree char *others = scope_other_fields(whole);
    const char *question = *others ? others : findings->search->task->description;
    Cited cited = {scope_slice(whole, NULL), .question = question};
    for (guint i = 0; sources && i < sources->len && !cited.figure.to; i++) {
        const SourceRange *source = &g_array_index(sources, SourceRange, i);
        if (g_str_equal(source->field, cited.slice.field))
            cited.figure = find_figure(cited.slice.text, source->range, answer->answer, question);
    }
    if (!cited.figure.to || !(cited.file = file_at(cited.slice, cited.figure.from)))
        return false;
    cited.statement = statement_around(cited.slice.text, cited.figure.from, range_of(cited.file));
    if (cited.statement.from == cited.figure.from && cited.statement.to == cited.figure.to)
        return false; // a page's number would be its rival
    g_autofree char *nearby = text_near_figure(&cited);
    cited.nearby = nearby;
    g_auto(GStrv) asked = cited.asked = words_asked_nearby(&cited);
    g_autoptr(GArray) rivals = sources_new();
    for (guint i = 0; asked && i < cited.slice.texts->len; i++)
        add_rivals_in(&cited, cited.slice.texts->pdata[i], rivals);
    g_array_append_vals(sources, rivals->data, rivals->len);
    return rivals->len > 0;
}
