// Shows a project's files to the model, and makes a diff of what it writes back.
#include "kinds/files/project.h"

#include "base/diff.h"
#include "base/fence.h"
#include "base/text.h"
#include "read/rewrite/code_tokens.h"
#include "read/rewrite/file_blocks.h"

#include <string.h>

// Takes the text.
static char *plain(char *text) {
    GString *string = g_string_new(text_after_bom(text));
    g_free(text);
    g_string_replace(string, "\r\n", "\n", 0);
    return g_string_free(string, FALSE);
}

static char *piece_of(const char *text, Range range) {
    return plain(g_strndup(text + range.from, range.to - range.from));
}

char *rewriting_plain(const char *text) {
    bool lacks_end = *text && !g_str_has_suffix(text, "\n");
    return plain(g_strconcat(text, lacks_end ? "\n" : "", NULL));
}

static bool has_regions(const ProjectFile *file) {
    return file->parts->len || line_is_mark(file->text);
}

// A text of the file's, with marks round the parts that were named. Those are then regions too.
static char *with_marks(const ProjectFile *file, const char *text) {
    if (!file->parts->len)
        return g_strdup(text);
    const char *comment = code_has_hash_comments(file->name) ? "#" : "//";
    g_autoptr(GArray) parts = project_open_lines(file, text);
    g_autofree char *whole = rewriting_plain(text);
    g_auto(GStrv) lines = text_lines(whole);
    GString *marked = g_string_new(NULL);
    gsize at = 0;
    for (guint i = 0; i <= 2 * parts->len; i++) {
        const Range *part = i / 2 < parts->len ? &g_array_index(parts, Range, i / 2) : NULL;
        for (; lines[at] && (!part || at < (i % 2 ? part->to : part->from)); at++)
            g_string_append(marked, lines[at]);
        if (part)
            g_string_append_printf(marked, "%s RECKON-%s\n", comment, i % 2 ? "END" : "BEGIN");
    }
    return g_string_free(marked, FALSE);
}

char *rewriting_show(const Project *project, const char *diff) {
    GString *shown = g_string_new(NULL);
    for (guint i = 0; i < project->files->len; i++) {
        const ProjectFile *file = project_file(project, i);
        g_autofree char *changed = project_text(file, diff);
        g_autofree char *text = with_marks(file, changed);
        g_autoptr(GArray) ranges = regions_or_all(text, has_regions(file));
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
    GString *shown = g_string_new(project->shown->str);
    for (guint i = 0; i < project->files->len; i++) {
        const ProjectFile *file = project_file(project, i);
        g_autofree char *text = with_marks(file, file->text);
        g_autoptr(GArray) regions = regions_find(text, NULL);
        g_autoptr(GString) rest = g_string_new(NULL);
        gsize from = 0;
        for (guint j = 0; j < regions->len; from = g_array_index(regions, Range, j++).to) {
            append_stretch(rest, text, (Range){from, g_array_index(regions, Range, j).from});
            g_string_append(rest, "[a part to rewrite]\n");
        }
        if (!regions->len)
            continue;
        append_stretch(rest, text, (Range){from, strlen(text)});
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
        g_autofree char *text = with_marks(file, file->text);
        g_autoptr(GArray) regions = regions_find(text, NULL);
        for (guint j = 0; j < regions->len; j++) {
            g_autofree char *line = first_line_of(text, g_array_index(regions, Range, j));
            if (*line)
                g_string_append_printf(said, "Of %s, write only the part that starts with: %s\n",
                                       file->name, line);
        }
    }
    return g_string_free(said, FALSE);
}

// The new text gets the old one's byte order mark, its line ends, and its lack of a last one. The
// diff then keeps each unchanged line's own end, in a file that mixes them.
char *rewriting_in_style_of(const char *new, const char *old) {
    GString *styled = g_string_new(new);
    if (*old && !g_str_has_suffix(old, "\n") && styled->len)
        g_string_truncate(styled, styled->len - 1);
    const char *line_end = strchr(old, '\n');
    if (line_end && line_end > old && line_end[-1] == '\r')
        g_string_replace(styled, "\n", "\r\n", 0);
    if (g_str_has_prefix(old, BYTE_ORDER_MARK))
        g_string_prepend(styled, BYTE_ORDER_MARK);
    return g_string_free(styled, FALSE);
}

// NULL with the reason.
static char *rewritten(const ProjectFile *file, const char *text, const GPtrArray *blocks,
                       const char *instruction, char **reason) {
    g_autofree char *marked = with_marks(file, text);
    g_autofree char *old = rewriting_plain(marked);
    g_autoptr(GError) error = NULL;
    g_autofree char *new =
        file_rewrite(file->name, old, has_regions(file), blocks, instruction, &error);
    if (!new) {
        *reason = g_strdup_printf("%s: %s", file->name, error->message);
        return NULL;
    }
    g_autofree char *unmarked =
        file->parts->len ? unmarked_piece_of(new, (Range){0, strlen(new)}) : NULL;
    return rewriting_in_style_of(unmarked ? unmarked : new, text);
}

// With one file, blocks that have no name will do where none has its own.
static GPtrArray *blocks_for(const GArray *blocks, int file, bool is_alone) {
    GPtrArray *own = g_ptr_array_new();
    for (int pass = 0; pass <= is_alone && !own->len; pass++) {
        for (guint i = 0; i < blocks->len; i++) {
            const FileBlock *block = &g_array_index(blocks, FileBlock, i);
            if (!block->other && block->file == (pass ? -1 : file))
                g_ptr_array_add(own, (FileBlock *)block);
        }
    }
    return own;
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
static char *with_fence(const Project *project, const char *instruction, const char *reply,
                        GError **error) {
    g_autofree char *text = with_marks(project_file(project, 0), project_file(project, 0)->text);
    g_autoptr(GArray) ranges = regions_or_all(text, line_is_mark(text));
    g_autofree char *old_line = first_line_of(text, g_array_index(ranges, Range, 0));
    g_autofree char *new_line = first_line_of(reply, (Range){0, strlen(reply)});
    if (project->files->len > 1 || ranges->len > 1 || !*old_line ||
        (fence_find(reply) && !fence_find(text)) || !g_str_equal(old_line, new_line))
        return g_strdup(reply);
    g_autofree char *piece = piece_of(text, g_array_index(ranges, Range, 0));
    g_auto(Removals) removals = removals_read(instruction);
    g_autofree char *own = closing_remark_cut(reply, piece, &removals, error);
    if (!own)
        return NULL;
    GString *fenced = g_string_new(NULL);
    append_fenced(fenced, own);
    return g_string_free(fenced, FALSE);
}

Rewrite rewriting_read(const Project *project, const char *instruction, const char *base,
                       const char *reply) {
    guint count = project->files->len;
    g_autofree const char **names = g_new0(const char *, count + 1);
    g_auto(GStrv) texts = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++) {
        names[i] = project_file(project, i)->name;
        texts[i] = diff_apply(base, names[i], project_file(project, i)->text);
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *fenced = with_fence(project, instruction, reply, &error);
    if (error)
        return (Rewrite){NULL, g_strdup(error->message)};
    g_autoptr(GArray) blocks = file_blocks_read(fenced, names, (const char *const *)texts);
    g_autoptr(GString) diff = g_string_new(NULL);
    g_autofree char *reason = NULL;
    for (guint i = 0; i < blocks->len && !reason; i++)
        if (g_array_index(blocks, FileBlock, i).file == SEVERAL_FILES)
            reason = g_strdup(
                "several files are named above a block, and it is not clear which it is for");
    bool has_any = false;
    for (guint i = 0; i < count && !reason; i++) {
        const ProjectFile *file = project_file(project, i);
        g_autoptr(GPtrArray) own = blocks_for(blocks, (int)i, count == 1);
        g_autofree char *changed =
            own->len ? rewritten(file, texts[i], own, instruction, &reason) : NULL;
        diff_append(diff, file->name, file->text, changed ? changed : texts[i]);
        has_any |= own->len > 0;
    }
    if (!reason && (!has_any || !diff->len))
        reason =
            g_strdup(has_any ? "the reply changes nothing"
                             : "the reply has no fenced block under the name of a file to rewrite");
    g_autofree char *remark = remark_on_others(blocks);
    if (!reason)
        return (Rewrite){g_strdup(diff->str), g_steal_pointer(&remark)};
    return (Rewrite){NULL, g_strjoin("; ", reason, remark, NULL)};
}
