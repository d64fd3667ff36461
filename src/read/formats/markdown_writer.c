#include "read/formats/markdown_writer.h"

#include "base/limits.h"
#include "base/text.h"

#include <string.h>

enum { DEEPEST_HEADING = 6, DEEPEST_ITEM = 8, DEEPEST_TABLE = 32 };
enum { PLACE_BYTES = 3 }; // what an empty cell adds to the text

// The text of the document, or of one cell.
typedef struct {
    GString *text;
    TextGap gap;     // that is owed before the next character
    gunichar space;  // the character that asked for a GAP_SPACE
    char *marker;    // of the heading or item that the next character starts, or NULL
    bool is_heading; // so it has no line breaks
    bool is_raised;  // the last text was
    bool has_blocks; // it holds a heading or a table
} TextFrame;

typedef struct {
    CellGrid *grid;
    TextFrame *cell;   // the open one, or NULL
    TextFrame *around; // where the table goes
} OpenTable;

struct MarkdownWriter {
    TextFrame *document;
    GArray *tables;         // OpenTable, the innermost last
    guint flattened_tables; // open ones past DEEPEST_TABLE, whose cells are only paragraphs
    gsize bytes;            // about as many as the text has
};

static TextFrame *frame_new(void) {
    TextFrame *frame = g_new0(TextFrame, 1);
    frame->text = g_string_new(NULL);
    return frame;
}

// Frees it, and gives its text.
static char *frame_finish(TextFrame *frame) {
    char *text = g_string_free(frame->text, FALSE);
    g_free(frame->marker);
    g_free(frame);
    return text;
}

static OpenTable *innermost_table(const MarkdownWriter *writer) {
    return writer->tables->len ? &g_array_index(writer->tables, OpenTable, writer->tables->len - 1)
                               : NULL;
}

static TextFrame *current_frame(const MarkdownWriter *writer) {
    const OpenTable *table = innermost_table(writer);
    return !table ? writer->document : table->cell ? table->cell : table->around;
}

MarkdownWriter *markdown_new(void) {
    MarkdownWriter *writer = g_new(MarkdownWriter, 1);
    *writer = (MarkdownWriter){frame_new(), g_array_new(FALSE, FALSE, sizeof(OpenTable))};
    return writer;
}

char *markdown_take(MarkdownWriter *writer) {
    while (writer->tables->len)
        markdown_end_table(writer);
    char *text = frame_finish(writer->document);
    writer->document = frame_new();
    return text;
}

void markdown_free(MarkdownWriter *writer) {
    g_free(markdown_take(writer));
    g_free(frame_finish(writer->document));
    g_array_unref(writer->tables);
    g_free(writer);
}

bool markdown_is_overfull(const MarkdownWriter *writer) {
    return writer->bytes > LIMIT_INPUT_BYTES;
}

void markdown_gap(MarkdownWriter *writer, TextGap gap) {
    TextFrame *frame = current_frame(writer);
    if (frame->marker) // the heading or the item has already begun a line
        return;
    frame->gap = MAX(frame->gap, frame->is_heading ? MIN(gap, GAP_SPACE) : gap);
    frame->space = ' ';
}

// Writes what is owed before `next`. A space that does not break stays itself inside a number.
static void close_gap(TextFrame *frame, gunichar next) {
    GString *text = frame->text;
    if (text->len && frame->gap == GAP_SPACE) {
        bool is_in_number = g_ascii_isdigit(text->str[text->len - 1]) && g_unichar_isdigit(next);
        g_string_append_unichar(text, is_in_number && frame->space > ' ' ? frame->space : ' ');
    } else if (text->len && frame->gap) {
        g_string_append(text, frame->gap == GAP_LINE ? "\n" : "\n\n");
    }
    if (frame->marker)
        g_string_append(text, frame->marker);
    g_clear_pointer(&frame->marker, g_free);
    frame->gap = GAP_NONE;
}

static bool is_invisible(gunichar character) {
    enum { SOFT_HYPHEN = 0xad, ZERO_WIDTH_SPACE = 0x200b, ZERO_WIDTH_NO_BREAK = 0xfeff };
    return g_unichar_iscntrl(character) || character == SOFT_HYPHEN ||
           character == ZERO_WIDTH_SPACE || character == ZERO_WIDTH_NO_BREAK;
}

void markdown_text(MarkdownWriter *writer, const char *text, gssize length) {
    TextFrame *frame = current_frame(writer);
    if (markdown_is_overfull(writer))
        return;
    gsize before = frame->text->len;
    g_autofree char *valid = g_utf8_make_valid(text, length);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_isspace(character)) {
            frame->gap = MAX(frame->gap, GAP_SPACE);
            frame->space = character;
        } else if (!is_invisible(character)) {
            bool starts_line = !frame->marker && (!frame->text->len || frame->gap >= GAP_LINE);
            close_gap(frame, character);
            if (starts_line && character == '#' && !markdown_is_in_table(writer))
                g_string_append_c(frame->text, '\\');
            g_string_append_unichar(frame->text, character);
        }
    }
    frame->is_raised = false;
    writer->bytes += frame->text->len - before;
}

void markdown_raised_text(MarkdownWriter *writer, const char *text, gssize length) {
    TextFrame *frame = current_frame(writer);
    bool follows_word = frame->text->len && !frame->gap && !frame->is_raised;
    if (length && follows_word && (g_ascii_isdigit(*text) || *text == '-'))
        markdown_text(writer, "^", 1);
    markdown_text(writer, text, length);
    frame->is_raised = true;
}

static void add_block(MarkdownWriter *writer, const char *block) {
    TextFrame *frame = current_frame(writer);
    if (!*block)
        return;
    g_clear_pointer(&frame->marker, g_free);
    frame->gap = GAP_PARAGRAPH;
    close_gap(frame, 0);
    g_string_append(frame->text, block);
    frame->gap = GAP_PARAGRAPH;
}

void markdown_code(MarkdownWriter *writer, const char *code) {
    if (text_is_blank(code) || markdown_is_overfull(writer))
        return;
    g_autofree char *lines = g_strchomp(g_utf8_make_valid(code + strspn(code, "\r\n"), -1));
    const char *fence = strstr(lines, "```") ? "~~~~" : "```";
    g_autofree char *block = g_strdup_printf("%s\n%s\n%s", fence, lines, fence);
    add_block(writer, markdown_is_in_table(writer) && !strchr(lines, '\n') ? lines : block);
    writer->bytes += strlen(block);
}

void markdown_start_heading(MarkdownWriter *writer, guint level) {
    TextFrame *frame = current_frame(writer);
    g_free(frame->marker);
    frame->marker = g_strdup_printf("%.*s ", (int)CLAMP(level, 1, DEEPEST_HEADING), "######");
    frame->gap = GAP_PARAGRAPH;
    frame->is_heading = frame->has_blocks = true;
}

void markdown_end_heading(MarkdownWriter *writer) {
    TextFrame *frame = current_frame(writer);
    g_clear_pointer(&frame->marker, g_free);
    frame->gap = GAP_PARAGRAPH;
    frame->is_heading = false;
}

void markdown_start_item(MarkdownWriter *writer, guint depth, const char *label) {
    TextFrame *frame = current_frame(writer);
    g_clear_pointer(&frame->marker, g_free);
    markdown_gap(writer, GAP_LINE);
    frame->marker = g_strdup_printf("%*s%s ", 2 * (int)MIN(depth, DEEPEST_ITEM), "", label);
}

void markdown_end_item(MarkdownWriter *writer) {
    g_clear_pointer(&current_frame(writer)->marker, g_free);
    markdown_gap(writer, GAP_LINE);
}

char *markdown_item_number(gint64 number, char style) {
    enum { LETTERS = 26, LARGEST_SPELT = 999 };
    static const struct {
        int value;
        const char *letters;
    } roman[] = {{900, "cm"}, {500, "d"}, {400, "cd"}, {100, "c"}, {90, "xc"}, {50, "l"},
                 {40, "xl"},  {10, "x"},  {9, "ix"},   {5, "v"},   {4, "iv"},  {1, "i"}};
    if (number < 1 || number > LARGEST_SPELT || !style || !strchr("aAiI", style))
        return g_strdup_printf("%" G_GINT64_FORMAT, number);
    g_autoptr(GString) spelt = g_string_new(NULL);
    if (g_ascii_tolower(style) == 'a') { // after z come aa and bb
        for (gint64 i = 0; i <= (number - 1) / LETTERS; i++)
            g_string_append_c(spelt, (char)('a' + (number - 1) % LETTERS));
    } else {
        for (size_t i = 0; i < G_N_ELEMENTS(roman); i++)
            for (; number >= roman[i].value; number -= roman[i].value)
                g_string_append(spelt, roman[i].letters);
    }
    return g_ascii_isupper(style) ? g_ascii_strup(spelt->str, -1) : g_strdup(spelt->str);
}

bool markdown_is_in_table(const MarkdownWriter *writer) {
    return writer->tables->len > 0;
}

// The table that takes rows and cells now, or NULL.
static OpenTable *table_in_hand(const MarkdownWriter *writer) {
    return writer->flattened_tables ? NULL : innermost_table(writer);
}

void markdown_start_table(MarkdownWriter *writer) {
    markdown_gap(writer, GAP_PARAGRAPH);
    if (writer->tables->len == DEEPEST_TABLE)
        writer->flattened_tables++;
    else
        g_array_append_vals(writer->tables,
                            &(OpenTable){cell_grid_new(), NULL, current_frame(writer)}, 1);
}

void markdown_end_cell(MarkdownWriter *writer, CellShape shape) {
    OpenTable *table = table_in_hand(writer);
    if (!table || !table->cell) {
        markdown_gap(writer, GAP_PARAGRAPH);
        return;
    }
    gsize places = cell_grid_places(table->grid);
    bool has_blocks = table->cell->has_blocks;
    g_autofree char *text = frame_finish(g_steal_pointer(&table->cell));
    if (!markdown_is_overfull(writer))
        cell_grid_add(table->grid, g_steal_pointer(&text), shape, has_blocks);
    writer->bytes += PLACE_BYTES * (cell_grid_places(table->grid) - places);
}

void markdown_start_row(MarkdownWriter *writer) {
    OpenTable *table = table_in_hand(writer);
    markdown_end_cell(writer, (CellShape){0});
    if (!table || markdown_is_overfull(writer))
        return;
    gsize places = cell_grid_places(table->grid);
    cell_grid_start_row(table->grid);
    writer->bytes += 1 + PLACE_BYTES * (cell_grid_places(table->grid) - places);
}

void markdown_start_cell(MarkdownWriter *writer) {
    OpenTable *table = table_in_hand(writer);
    markdown_end_cell(writer, (CellShape){0});
    if (table)
        table->cell = frame_new();
}

void markdown_end_table(MarkdownWriter *writer) {
    markdown_end_cell(writer, (CellShape){0});
    if (!table_in_hand(writer)) {
        writer->flattened_tables -= writer->flattened_tables > 0;
        return;
    }
    CellGrid *grid = innermost_table(writer)->grid;
    g_array_set_size(writer->tables, writer->tables->len - 1);
    g_autofree char *text = markdown_is_overfull(writer) ? NULL : cell_grid_to_text(grid);
    cell_grid_free(grid);
    TextFrame *frame = current_frame(writer);
    if (text)
        add_block(writer, text);
    frame->has_blocks = true;
    writer->bytes = MAX(writer->bytes, text ? frame->text->len : (gsize)LIMIT_INPUT_BYTES + 1);
}
