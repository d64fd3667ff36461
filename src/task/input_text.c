#include "task/input_text.h"

#include "base/text.h"
#include "base/text_file.h"

#include <string.h>

InputText *input_text_new(const char *field, const char *file, const char *given) {
    InputText *input = g_new(InputText, 1);
    *input = (InputText){field, file ? g_utf8_make_valid(file, -1) : NULL,
                         .returns = g_array_new(FALSE, FALSE, sizeof(guint32))};
    const char *at = text_after_bom(given);
    for (; *at == '\r' || *at == '\n'; at++)
        input->skipped_lines += *at == '\n';
    input->skipped = (gsize)(at - given);
    GString *text = g_string_sized_new(strlen(at));
    for (; *at; at++) {
        if (at[0] == '\r' && at[1] == '\n')
            g_array_append_val(input->returns, (guint32){(guint32)text->len});
        else
            g_string_append_c(text, *at);
    }
    input->text = g_strchomp(g_string_free(text, FALSE));
    input->end = input->length = strlen(input->text);
    return input;
}

void input_text_free(InputText *text) {
    g_array_unref(text->returns);
    g_clear_pointer(&text->pages, g_array_unref);
    g_free(text->file);
    g_free(text->text);
    g_free(text);
}

char *input_texts_join(const GPtrArray *texts) {
    GString *joined = g_string_new(NULL);
    for (guint i = 0; i < texts->len; i++) {
        InputText *input = texts->pdata[i];
        g_string_append_printf(joined, "<%s %u>\n", input->field, i + 1);
        input->start = joined->len;
        g_string_append(joined, input->text);
        g_string_append_printf(joined, "\n</%s %u>%s", input->field, i + 1,
                               i + 1 < texts->len ? "\n\n" : "");
        input->end = joined->len;
    }
    return g_string_free(joined, FALSE);
}

gsize input_text_offset(const InputText *text, gsize place) {
    gsize within = place - text->start;
    guint low = 0;
    for (guint high = text->returns->len; low < high;) {
        guint middle = (low + high) / 2;
        if (g_array_index(text->returns, guint32, middle) < within)
            low = middle + 1;
        else
            high = middle;
    }
    return text->skipped + within + low;
}

guint input_text_page(const InputText *text, gsize place) {
    gsize offset = input_text_offset(text, place);
    guint low = 0;
    for (guint high = text->pages ? text->pages->len : 0; low < high;) {
        guint middle = (low + high) / 2;
        if (g_array_index(text->pages, PageStart, middle).start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? g_array_index(text->pages, PageStart, low - 1).number : 0;
}

gsize input_text_line(const InputText *text, gsize place, gsize before, gsize line) {
    gsize at = line ? before : text->start;
    for (line = line ? line : text->skipped_lines + 1; at < place; at++)
        line += text->text[at - text->start] == '\n';
    return line;
}
