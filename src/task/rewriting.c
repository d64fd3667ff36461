#include "task/rewriting.h"

#include "base/diff.h"
#include "base/text.h"
#include "read/file_blocks.h"
#include "task/regions.h"

#include <string.h>

#define BYTE_ORDER_MARK "\ufeff"

// Takes the text. A model sees and writes only Unix line ends, and no byte order mark.
static char *plain(char *text) {
    GString *string = g_string_new(
        text + (g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0));
    g_free(text);
    g_string_replace(string, "\r\n", "\n", 0);
    return g_string_free(string, FALSE);
}

static char *piece_of(const char *text, Range range) {
    return plain(g_strndup(text + range.from, range.to - range.from));
}

// Its regions, or all of it. With `is_marked` false, any marks are the model's own text.
static GArray *open_ranges(const char *text, bool is_marked) {
    GArray *regions = is_marked ? regions_find(text, NULL) : NULL;
    GArray *ranges = regions ? regions : g_array_new(FALSE, FALSE, sizeof(Range));
    return ranges->len ? ranges : g_array_append_val(ranges, ((Range){0, strlen(text)}));
}

char *rewriting_show(const Project *project, const char *diff) {
    GString *shown = g_string_new(NULL);
    for (guint i = 0; i < project->files->len; i++) {
        const ProjectFile *file = project_file(project, i);
        g_autofree char *text = diff_apply(diff, file->name, file->text);
        g_autoptr(GArray) ranges = open_ranges(text, line_is_mark(file->text));
        for (guint j = 0; j < ranges->len; j++) {
            g_autofree char *piece = piece_of(text, g_array_index(ranges, Range, j));
            g_string_append_printf(shown, "%s%s\n", shown->len ? "\n" : "", file->name);
            append_fenced(shown, piece);
        }
    }
    return g_strchomp(g_string_free(shown, FALSE));
}

// A small model that sees the marks starts its reply with them, and loses its way.
static char *unmarked_piece_of(const char *text, Range range) {
    g_autofree char *piece = piece_of(text, range);
    g_auto(GStrv) lines = text_lines(piece);
    GString *kept = g_string_new(NULL);
    for (char **line = lines; *line; line++)
        g_string_append(kept, line_is_mark(*line) ? "" : *line);
    return g_string_free(kept, FALSE);
}

// Of a long stretch, only the whole lines that are near a region, or near the file's imports.
static void append_stretch(GString *out, const char *text, Range range) {
    enum { NEAR_BYTES = 1000 };
    g_autofree char *piece = unmarked_piece_of(text, range);
    size_t length = strlen(piece);
    size_t head = range.from ? NEAR_BYTES : NEAR_BYTES / 2;
    size_t tail = text[range.to] ? NEAR_BYTES : 1;
    const char *cut = length > head + tail + NEAR_BYTES / 2 ? strchr(piece + head, '\n') : NULL;
    const char *resume = cut ? strchr(piece + length - tail, '\n') : NULL;
    if (cut && (!resume || resume > cut))
        g_string_append_printf(out, "%.*s\n[lines not shown]%s", (int)(cut - piece), piece,
                               resume ? resume : "\n");
    else
        g_string_append(out, piece);
}

char *rewriting_surroundings(const Project *project) {
    GString *shown = g_string_new(NULL);
    for (guint i = 0; i < project->files->len; i++) {
        const ProjectFile *file = project_file(project, i);
        g_autoptr(GArray) regions = regions_find(file->text, NULL);
        g_autoptr(GString) rest = g_string_new(NULL);
        gsize from = 0;
        for (guint j = 0; j < regions->len; from = g_array_index(regions, Range, j++).to) {
            append_stretch(rest, file->text, (Range){from, g_array_index(regions, Range, j).from});
            g_string_append(rest, "[a part to rewrite]\n");
        }
        if (!regions->len)
            continue;
        append_stretch(rest, file->text, (Range){from, strlen(file->text)});
        g_string_append_printf(shown, "Only a part of %s can change. This stands round it:\n",
                               file->name);
        append_fenced(shown, rest->str);
    }
    return g_string_free(shown, FALSE);
}

static char *first_line_of(const char *text, Range range) {
    char *piece = g_strchug(piece_of(text, range));
    piece[strcspn(piece, "\n")] = '\0';
    return piece;
}

char *rewriting_reminder(const Project *project) {
    GString *said = g_string_new(NULL);
    for (guint i = 0; i < project->files->len; i++) {
        const ProjectFile *file = project_file(project, i);
        g_autoptr(GArray) regions = regions_find(file->text, NULL);
        for (guint j = 0; j < regions->len; j++) {
            g_autofree char *line = first_line_of(file->text, g_array_index(regions, Range, j));
            if (*line)
                g_string_append_printf(said, "Of %s, write only the part that starts with: %s\n",
                                       file->name, line);
        }
    }
    return g_string_free(said, FALSE);
}

// A reply may also quote the old text, or show how to call the new. The rewrite is the block that
// differs from the old text, and has most lines in common with it.
static const char *likeliest(const GPtrArray *blocks, const char *old) {
    g_auto(GStrv) old_lines = text_lines(old);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (char **line = old_lines; *line; line++)
        g_hash_table_add(known, g_strstrip(*line));
    g_autofree char *bare_old = text_trimmed(old);
    const char *best = NULL;
    gssize most = -1;
    for (guint i = 0; i < blocks->len; i++) {
        g_auto(GStrv) lines = text_lines(blocks->pdata[i]);
        g_autofree char *bare = text_trimmed(blocks->pdata[i]);
        gssize likeness = !g_str_equal(bare, bare_old);
        for (char **line = lines; likeness && *line; line++)
            likeness += *g_strstrip(*line) && g_hash_table_contains(known, *line);
        best = likeness >= most ? blocks->pdata[i] : best;
        most = MAX(most, likeness);
    }
    return best;
}

// Where the block starts, or with `step` -1 ends, with all those lines, the index past them.
static int pass_over(char *const *block, int first, int step, const char *outside) {
    g_auto(GStrv) lines = text_lines(outside);
    int count = (int)g_strv_length(lines);
    int size = (int)g_strv_length((char **)block);
    int at = first;
    for (int i = step > 0 ? 0 : count - 1; i >= 0 && i < count; i += step) {
        if (text_is_blank(lines[i]) || line_is_mark(lines[i]))
            continue;
        while (at >= 0 && at < size && text_is_blank(block[at]))
            at += step;
        if (at < 0 || at >= size || !g_str_equal(block[at], lines[i]))
            return first;
        at += step;
    }
    return at;
}

// A model may write out the whole file, less its marks, when it was asked for the one region.
static char *without_surroundings(const char *block, const char *text, Range region) {
    g_auto(GStrv) lines = text_lines(block);
    g_autofree char *before = piece_of(text, (Range){0, region.from});
    g_autofree char *after = piece_of(text, (Range){region.to, strlen(text)});
    int first = pass_over(lines, 0, 1, before);
    int last = pass_over(lines, (int)g_strv_length(lines) - 1, -1, after);
    GString *kept = g_string_new(NULL);
    for (int i = first; i <= last; i++)
        g_string_append(kept, lines[i]);
    return g_string_free(kept, FALSE);
}

// The new text of each range. It has another length if the blocks do not say.
static GPtrArray *new_pieces(const GPtrArray *blocks, const char *text, const GArray *ranges,
                             bool is_marked) {
    GPtrArray *pieces = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *old = piece_of(text, g_array_index(ranges, Range, 0));
    for (guint i = 0; i < (ranges->len == 1 ? 1 : blocks->len); i++) {
        const char *block = ranges->len == 1 ? likeliest(blocks, old) : blocks->pdata[i];
        bool has_marks = is_marked && line_is_mark(block);
        g_autoptr(GArray) regions = has_marks ? regions_find(block, NULL) : NULL;
        for (guint j = 0; regions && j < regions->len; j++)
            g_ptr_array_add(pieces, piece_of(block, g_array_index(regions, Range, j)));
        if (!has_marks)
            g_ptr_array_add(pieces,
                            is_marked && ranges->len == 1
                                ? without_surroundings(block, text, g_array_index(ranges, Range, 0))
                                : g_strdup(block));
    }
    return pieces;
}

static char *fault_of(const char *piece, const char *old, const char *name) {
    g_autofree char *elision = find_elision(old, piece);
    if (elision)
        return g_strdup_printf(
            "the reply leaves out code of %s, at \"%s\"; it must be written in full", name,
            elision);
    if (text_is_blank(piece) && !text_is_blank(old))
        return g_strdup_printf("the reply's block for %s is empty", name);
    bool is_diff = g_str_has_prefix(piece, "@@ -") || strstr(piece, "\n@@ -");
    return is_diff && !strstr(old, "@@ -")
               ? g_strdup_printf("the reply gives a diff of %s; it must be written in full", name)
               : NULL;
}

// It gets the file's byte order mark, its line ends, and its lack of a last one.
static void append_in_style(GString *out, const char *piece, const char *text, Range range) {
    g_autoptr(GString) styled = g_string_new(piece);
    if (range.to == strlen(text) && *text && !g_str_has_suffix(text, "\n") && styled->len)
        g_string_truncate(styled, styled->len - 1);
    const char *line_end = strchr(text, '\n');
    if (line_end && line_end > text && line_end[-1] == '\r')
        g_string_replace(styled, "\n", "\r\n", 0);
    if (!range.from && g_str_has_prefix(text, BYTE_ORDER_MARK))
        g_string_append(out, BYTE_ORDER_MARK);
    g_string_append(out, styled->str);
}

// NULL with the fault.
static char *rewritten(const ProjectFile *file, const char *text, const GPtrArray *blocks,
                       char **fault) {
    bool is_marked = line_is_mark(file->text);
    g_autoptr(GArray) ranges = open_ranges(text, is_marked);
    g_autoptr(GPtrArray) pieces = new_pieces(blocks, text, ranges, is_marked);
    if (pieces->len != ranges->len)
        *fault = g_strdup_printf("%s has %u part%s to rewrite, and the reply gives %u", file->name,
                                 ranges->len, text_plural(ranges->len), pieces->len);
    g_autoptr(GString) result = g_string_new(NULL);
    gsize from = 0;
    for (guint i = 0; !*fault && i < ranges->len; i++) {
        Range range = g_array_index(ranges, Range, i);
        g_autofree char *old = piece_of(text, range);
        *fault = fault_of(pieces->pdata[i], old, file->name);
        g_string_append_len(result, text + from, (gssize)(range.from - from));
        append_in_style(result, pieces->pdata[i], text, range);
        from = range.to;
    }
    return *fault ? NULL : g_strconcat(result->str, text + from, NULL);
}

// With one file, blocks that have no name will do where none has its own.
static GPtrArray *blocks_for(const GArray *blocks, int file, bool is_alone) {
    GPtrArray *texts = g_ptr_array_new();
    for (int pass = 0; pass <= is_alone && !texts->len; pass++) {
        for (guint i = 0; i < blocks->len; i++) {
            const FileBlock *block = &g_array_index(blocks, FileBlock, i);
            if (!block->other && block->file == (pass ? -1 : file))
                g_ptr_array_add(texts, block->text);
        }
    }
    return texts;
}

static char *remark_on_others(const GArray *blocks) {
    enum { MOST_NAMED = 5 };
    g_autoptr(GString) others = g_string_new(NULL);
    for (guint i = 0, named = 0; i < blocks->len && named < MOST_NAMED; i++) {
        const char *other = g_array_index(blocks, FileBlock, i).other;
        if (other)
            g_string_append_printf(others, "%s%s", named++ ? ", " : "", other);
    }
    return others->len
               ? g_strdup_printf("the block for %s was ignored, as that file may not be changed",
                                 others->str)
               : NULL;
}

// Where there is one text to rewrite, a reply that starts as that text does needs no fence.
static char *with_fence(const Project *project, const char *reply) {
    const char *text = project_file(project, 0)->text;
    g_autoptr(GArray) ranges = open_ranges(text, line_is_mark(text));
    g_autofree char *old_line = first_line_of(text, g_array_index(ranges, Range, 0));
    g_autofree char *new_line = first_line_of(reply, (Range){0, strlen(reply)});
    if (project->files->len > 1 || ranges->len > 1 || !*old_line || strstr(reply, "```") ||
        !g_str_equal(old_line, new_line))
        return g_strdup(reply);
    GString *fenced = g_string_new(NULL);
    append_fenced(fenced, reply);
    return g_string_free(fenced, FALSE);
}

Rewrite rewriting_read(const Project *project, const char *base, const char *reply) {
    guint count = project->files->len;
    g_autofree const char **names = g_new0(const char *, count + 1);
    for (guint i = 0; i < count; i++)
        names[i] = project_file(project, i)->name;
    g_autofree char *fenced = with_fence(project, reply);
    g_autoptr(GArray) blocks = file_blocks_read(fenced, names);
    g_autoptr(GString) diff = g_string_new(NULL);
    g_autofree char *fault = NULL;
    bool has_any = false;
    for (guint i = 0; i < count && !fault; i++) {
        const ProjectFile *file = project_file(project, i);
        g_autoptr(GPtrArray) own = blocks_for(blocks, (int)i, count == 1);
        g_autofree char *text = diff_apply(base, file->name, file->text);
        g_autofree char *changed = own->len ? rewritten(file, text, own, &fault) : NULL;
        diff_append(diff, file->name, file->text, changed ? changed : text);
        has_any |= own->len > 0;
    }
    if (!fault && (!has_any || !diff->len))
        fault =
            g_strdup(has_any ? "the reply changes nothing"
                             : "the reply has no fenced block under the name of a file to rewrite");
    g_autofree char *remark = remark_on_others(blocks);
    if (!fault)
        return (Rewrite){g_strdup(diff->str), g_steal_pointer(&remark)};
    return (Rewrite){NULL, g_strjoin("; ", fault, remark, NULL)};
}
