// Tells the user where in their own texts an answer came from.
#include "graphs/findings/findings.h"

#include "base/text.h"

#include <string.h>

enum { MOST_NOTED = 10, NOTED_CHARACTERS = 300 };

static int compare_sources(const void *a, const void *b) {
    const SourceRange *first = a;
    const SourceRange *second = b;
    int order = strcmp(first->field, second->field);
    order =
        order ? order
              : (first->range.from > second->range.from) - (first->range.from < second->range.from);
    return order ? order
                 : (first->range.to > second->range.to) - (first->range.to < second->range.to);
}

// Follows sources in order through the texts that a field was given.
typedef struct {
    const char *field;
    GPtrArray *texts;
    guint index;
    gsize place, line;
} SourceCursor;

// NULL for a place that is in no text of the user's, such as a tag between two.
static json_t *source_to_json(const Problem *problem, SourceCursor *reader,
                              const SourceRange *source) {
    if (!reader->texts || reader->field != source->field) {
        g_clear_pointer(&reader->texts, g_ptr_array_unref);
        *reader = (SourceCursor){source->field, problem_texts_of(problem, source->field)};
    }
    InputText *const *texts = (InputText **)reader->texts->pdata;
    for (; reader->index < reader->texts->len && texts[reader->index]->end <= source->range.from;
         reader->index++)
        reader->line = 0;
    if (reader->index == reader->texts->len)
        return NULL;
    const InputText *text = texts[reader->index];
    gsize from = MAX(source->range.from, text->start);
    gsize to = MIN(source->range.to, text->start + text->length);
    if (from >= to)
        return NULL;
    reader->line = input_text_line(text, from, reader->place, reader->line);
    reader->place = from;
    g_autofree char *passage =
        g_utf8_make_valid(text->text + (from - text->start), (gssize)(to - from));
    guint page = input_text_page(text, from);
    return json_pack("{ss sI sI ss* so* sI ss}", "field", source->field, "start",
                     (json_int_t)input_text_offset(text, from + 1) - 1, "end",
                     (json_int_t)input_text_offset(text, to), "file", text->file, "page",
                     page ? json_integer(page) : NULL, "line", (json_int_t)reader->line, "text",
                     passage);
}

json_t *sources_to_json(const Problem *problem, GArray *all) {
    g_array_sort(all, compare_sources);
    json_t *sources = json_array();
    SourceCursor reader = {0};
    for (guint i = 0; i < all->len; i++) {
        const SourceRange *source = &g_array_index(all, SourceRange, i);
        if (!i || compare_sources(source - 1, source))
            json_array_append_new(sources, source_to_json(problem, &reader, source));
    }
    g_clear_pointer(&reader.texts, g_ptr_array_unref);
    return sources;
}

char *source_describe(const json_t *source) {
    const char *file = json_text_at(source, "file");
    g_autofree char *passage = text_excerpt(json_text_at(source, "text"), NOTED_CHARACTERS);
    gint64 page = json_count_at(source, "page");
    return g_strdup_printf("%s%s%" G_GINT64_FORMAT ": %s",
                           file ? file : json_text_at(source, "field"), page ? ", page " : ":",
                           page ? page : json_count_at(source, "line"), passage);
}

static void note(Search *search, const json_t *sources) {
    size_t count = json_array_size(sources);
    for (size_t i = 0; i < MIN(count, MOST_NOTED); i++) {
        g_autofree char *line = source_describe(json_array_get(sources, i));
        json_append_printf(search->report.notes, "%s", line);
    }
    if (count > MOST_NOTED)
        json_append_printf(search->report.notes, "and %zu more, which --json lists",
                           count - MOST_NOTED);
}

void sources_report(Search *search, Findings *findings, const Thought *answer) {
    const GArray *list = answer ? findings_of(findings, answer) : NULL;
    g_autoptr(GArray) all = sources_new();
    for (guint i = 0; list && i < list->len; i++) {
        const GArray *own = g_array_index(list, Finding, i).sources;
        g_array_append_vals(all, own->data, own->len);
    }
    json_t *sources = sources_to_json(search->problem, all);
    json_object_set_new(search->report.details, "sources", sources);
    note(search, sources);
    if (answer && !all->len && findings->has_invented)
        json_append_printf(search->report.warnings,
                           "no quotation was found in the text, so the answer may be invented");
    if (!answer && findings->unsourced_count)
        json_append_printf(search->report.warnings,
                           "left out %u answer%s with no source in the text, which may be invented",
                           findings->unsourced_count, text_plural(findings->unsourced_count));
}
