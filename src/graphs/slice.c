#include "graphs/slice.h"

#include "base/text.h"
#include "read/documents/text_split.h"

#include <string.h>

char *slice_copy(Slice slice, Range range) {
    return g_strndup(slice.text + range.from, range.to - range.from);
}

GArray *slice_ranges(Slice slice) {
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(Range));
    return slice.passages ? g_array_append_vals(ranges, slice.passages->data, slice.passages->len)
                          : g_array_append_val(ranges, slice.range);
}

GStrv file_names_to_show(const GPtrArray *texts) {
    InputText *const *inputs = (InputText **)texts->pdata;
    gsize shared = G_MAXSIZE;
    for (guint i = 0; i < texts->len; i++) {
        const char *name = inputs[i]->file;
        if (!name)
            return NULL;
        gsize folders = 0;
        for (gsize at = 0; at < shared && name[at] && name[at] == inputs[0]->file[at]; at++)
            folders = name[at] == '/' ? at + 1 : folders;
        shared = folders;
    }
    GStrv names = texts->len ? g_new0(char *, texts->len + 1) : NULL;
    for (guint i = 0; i < texts->len; i++)
        names[i] = text_squeezed(inputs[i]->file + shared);
    return names;
}

static guint file_at(Slice slice, gsize position) {
    guint low = 0;
    for (guint high = slice.texts->len - 1; low < high;) {
        guint middle = (low + high) / 2;
        if (((InputText *)slice.texts->pdata[middle])->end <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static char *headings_at(Slice slice, gsize position) {
    return slice.headings ? headings_lead(slice.headings, position) : g_strdup("");
}

char *slice_lead(Slice slice, gsize position) {
    g_autofree char *headings = headings_at(slice, position);
    return slice.file_names
               ? g_strdup_printf("[%s]\n%s", slice.file_names[file_at(slice, position)], headings)
               : g_steal_pointer(&headings);
}

// `follows_gap`: the last stretch that was shown is of the same file.
static void show_stretch(GString *shown, Slice slice, Range range, bool follows_gap) {
    g_autofree char *lead =
        follows_gap ? headings_at(slice, range.from) : slice_lead(slice, range.from);
    g_autofree char *text = g_strchomp(slice_copy(slice, range));
    const char *parting = follows_gap ? "\n[...]\n" : shown->len ? "\n\n" : "";
    g_string_append_printf(shown, "%s%s%s", parting, lead, text);
}

// The names take the place of the numbered tags between the files.
static void show_files(GString *shown, Slice slice, Range range, guint *last_file) {
    for (guint file = file_at(slice, range.from); file < slice.texts->len; file++) {
        const InputText *input = slice.texts->pdata[file];
        if (input->start >= range.to)
            break;
        Range own = {MAX(range.from, input->start), MIN(range.to, input->start + input->length)};
        if (own.from >= own.to)
            continue;
        show_stretch(shown, slice, own, file == *last_file);
        *last_file = file;
    }
}

char *slice_show(Slice slice) {
    g_autoptr(GArray) ranges = slice_ranges(slice);
    g_autoptr(GString) shown = g_string_new(NULL);
    guint last_file = G_MAXUINT;
    for (guint i = 0; i < ranges->len; i++) {
        if (slice.file_names)
            show_files(shown, slice, g_array_index(ranges, Range, i), &last_file);
        else
            show_stretch(shown, slice, g_array_index(ranges, Range, i), i > 0);
    }
    g_autofree char *lead = slice_lead(slice, slice.range.from);
    if (*lead || (slice.headings && table_with_row_at(slice.tables, slice.range.from)))
        return g_strdup(shown->len ? shown->str : lead);
    if (g_str_has_suffix(shown->str, ","))
        g_string_truncate(shown, shown->len - 1);
    return slice.is_list ? g_strdup_printf("[%s]", shown->str) : g_strdup(shown->str);
}

guint slice_tokens(Slice slice) {
    g_autoptr(GArray) ranges = slice_ranges(slice);
    guint tokens = 0;
    for (guint i = 0; i < ranges->len; i++) {
        Range range = g_array_index(ranges, Range, i);
        tokens += tokens_estimate(slice.text + range.from, range.to - range.from);
    }
    return tokens;
}

static GArray *cut_range(Slice slice, Range range, TokenSplit how) {
    g_autofree char *list = slice.is_list ? slice_copy(slice, range) : NULL;
    g_autoptr(GArray) items = list ? cut_text(list, true, NULL, &(TextSplit){1}) : NULL;
    for (guint i = 0; items && i < items->len; i++)
        g_array_index(items, gsize, i) += range.from;
    how.tables = slice.tables;
    how.headings = slice.headings;
    how.item_ends = items ? items : slice.text_ends;
    return cut_by_tokens(slice.text, range, &how);
}

// Each passage is cut by itself, and a part then takes as many of the pieces as fit.
GArray *slice_cut_by_tokens(Slice slice, TokenSplit how) {
    if (!slice.passages)
        return cut_range(slice, slice.range, how);
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Range));
    guint64 tokens = 0; // of the last part
    for (guint i = 0; i < slice.passages->len; i++) {
        g_autoptr(GArray) pieces = cut_range(slice, g_array_index(slice.passages, Range, i), how);
        for (guint j = 0; j < pieces->len; j++) {
            Range piece = g_array_index(pieces, Range, j);
            g_autofree char *lead = slice_lead(slice, piece.from);
            guint own =
                tokens_count(&how.tokenizer, lead, strlen(lead)) +
                tokens_count(&how.tokenizer, slice.text + piece.from, piece.to - piece.from);
            bool joins = i > 0 && j == 0 && tokens + own <= how.size;
            tokens = joins ? tokens + own : own;
            if (joins)
                g_array_index(parts, Range, parts->len - 1).to = piece.to;
            else
                g_array_append_val(parts, piece);
        }
    }
    return parts;
}
