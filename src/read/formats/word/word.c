// The document is read as it would be with all tracked changes accepted. Its footnotes and endnotes
// are read first, so that each can follow the paragraph or the table that refers to it. Headers,
// footers and comments are other files of the archive, and are not opened.
#include "read/formats/word/word.h"

#include "base/limits.h"
#include "base/text.h"
#include "read/formats/markdown_writer.h"
#include "read/formats/word/styles.h"
#include "read/table/xml_part.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

// Deleted or moved text, former properties, a second copy of a text box, and phonetic guides.
static const char unread_elements[] =
    "del moveFrom pPrChange rPrChange trPrChange tcPrChange tblPrChange sectPr tabs Fallback rt";

// About half of a page, in square EMUs, of which an inch has 914,400.
#define SCAN_AREA (40.0 * 914400 * 914400)

typedef struct {
    char *style; // may be NULL
    ParagraphFormat format;
    bool is_started; // its heading or its label has been written
    bool is_deleted; // its end is, so it runs on into the next
} WordParagraph;

typedef struct {
    WordStyles *styles;
    MarkdownWriter *writer;
    gint64 deadline;
    GHashTable *notes;    // "footnote 2" and the like, to the note's text
    char *note_key;       // of the note that is being read, or NULL
    GPtrArray *due_notes; // lines that are to follow the paragraph or the table
    guint notes_cited;
    GArray *cells; // CellShape of each open cell

    guint depth;        // of the element in hand
    guint unread_depth; // of the outermost element that is being left out, or 0
    WordParagraph paragraph;
    bool is_in_paragraph_properties, is_in_row_properties, is_in_text;
    bool is_header_row, is_hidden_run, is_raised_run;
    bool is_background_picture, has_large_drawing; // of the drawing in hand
    bool follows_item;                             // the last paragraph was an item of a list
    guint large_pictures, embedded_files;
} WordReader;

static bool is_switched_on(const char **attributes) {
    const char *value = xml_attribute(attributes, "val");
    return !value || !text_has_word("0 false off", value);
}

static void start_paragraph(WordReader *reader) {
    WordParagraph *paragraph = &reader->paragraph;
    if (paragraph->is_started)
        return;
    paragraph->is_started = true;
    paragraph->format = word_styles_apply(reader->styles, paragraph->style, paragraph->format);
    g_autofree char *label = word_styles_next_label(reader->styles, paragraph->format);
    bool is_item = label && !paragraph->format.heading;
    if (!is_item || !reader->follows_item)
        markdown_gap(reader->writer, GAP_PARAGRAPH);
    reader->follows_item = is_item;
    if (is_item) {
        markdown_start_item(reader->writer, (guint)paragraph->format.depth, label);
    } else if (paragraph->format.heading && !markdown_is_in_table(reader->writer)) {
        markdown_start_heading(reader->writer, (guint)paragraph->format.heading);
    }
    if (label && !is_item) {
        markdown_text(reader->writer, label, -1);
        markdown_gap(reader->writer, GAP_SPACE);
    }
}

static void write_due_notes(WordReader *reader) {
    if (markdown_is_in_table(reader->writer))
        return;
    for (guint i = 0; i < reader->due_notes->len; i++) {
        markdown_gap(reader->writer, GAP_PARAGRAPH);
        markdown_text(reader->writer, reader->due_notes->pdata[i], -1);
        reader->follows_item = false;
    }
    g_ptr_array_set_size(reader->due_notes, 0);
}

static void end_paragraph(WordReader *reader) {
    WordParagraph *paragraph = &reader->paragraph;
    bool runs_on = paragraph->is_deleted && paragraph->is_started;
    paragraph->is_deleted = false;
    if (runs_on)
        return;
    if (paragraph->is_started && paragraph->format.heading)
        markdown_end_heading(reader->writer);
    else if (paragraph->is_started)
        markdown_end_item(reader->writer);
    g_free(paragraph->style);
    *paragraph = (WordParagraph){.format = PARAGRAPH_FORMAT_UNSET};
    write_due_notes(reader);
}

static void write_text(WordReader *reader, const char *text, gssize length) {
    if (reader->is_hidden_run)
        return;
    start_paragraph(reader);
    if (reader->is_raised_run)
        markdown_raised_text(reader->writer, text, length);
    else
        markdown_text(reader->writer, text, length);
}

// `kind` is "footnote" or "endnote".
static char *note_key(const char *kind, const char **attributes) {
    return g_strdup_printf("%s %d", kind, word_count(attributes, "id"));
}

// A note is written once, however often it is cited.
static void cite_note(WordReader *reader, const char *kind, const char **attributes) {
    g_autofree char *key = note_key(kind, attributes);
    const char *note = g_hash_table_lookup(reader->notes, key);
    if (!note || reader->note_key || reader->is_hidden_run)
        return;
    g_autofree char *mark = g_strdup_printf("[^%u]", ++reader->notes_cited);
    write_text(reader, mark, -1);
    g_ptr_array_add(reader->due_notes, g_strdup_printf("%s: %s", mark, note));
    g_hash_table_remove(reader->notes, key);
}

static void read_paragraph_property(WordReader *reader, const char *element,
                                    const char **attributes) {
    WordParagraph *paragraph = &reader->paragraph;
    if (paragraph->is_started)
        return;
    if (g_str_equal(element, "pStyle") && !paragraph->style)
        paragraph->style = g_strdup(xml_attribute(attributes, "val"));
    paragraph_format_read(&paragraph->format, element, attributes);
}

// Returns whether the element is one of a table's.
static bool start_table_element(WordReader *reader, const char *element, const char **attributes) {
    CellShape *cell = reader->cells->len
                          ? &g_array_index(reader->cells, CellShape, reader->cells->len - 1)
                          : NULL;
    int count = word_count(attributes, "val");
    if (g_str_equal(element, "tbl")) {
        end_paragraph(reader);
        markdown_start_table(reader->writer);
    } else if (g_str_equal(element, "tr")) {
        markdown_start_row(reader->writer);
        reader->is_header_row = false;
    } else if (g_str_equal(element, "trPr")) {
        reader->is_in_row_properties = true;
    } else if (g_str_equal(element, "tblHeader")) {
        reader->is_header_row = is_switched_on(attributes);
    } else if (g_str_equal(element, "gridBefore") && count > 0) {
        markdown_start_cell(reader->writer);
        markdown_end_cell(reader->writer, (CellShape){(guint)count});
    } else if (g_str_equal(element, "tc")) {
        markdown_start_cell(reader->writer);
        g_array_append_val(reader->cells, ((CellShape){.is_header = reader->is_header_row}));
    } else if (g_str_equal(element, "gridSpan") && cell) {
        cell->columns = (guint)MAX(count, 1);
    } else if (g_str_equal(element, "vMerge") && cell) {
        cell->continues_above = g_strcmp0(xml_attribute(attributes, "val"), "restart") != 0;
    } else {
        return false;
    }
    return true;
}

// Returns whether the element is a run of text, or one that stands in a run.
static bool start_run_element(WordReader *reader, const char *element, const char **attributes) {
    // The last three are a formula's denominator, superscript and subscript.
    static const char *const signs[][2] = {{"tab", " "}, {"ptab", " "}, {"noBreakHyphen", "-"},
                                           {"den", "/"}, {"sup", "^"},  {"sub", "_"}};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++) {
        if (g_str_equal(element, signs[i][0])) {
            write_text(reader, signs[i][1], -1);
            return true;
        }
    }
    if (g_str_equal(element, "t"))
        reader->is_in_text = true;
    else if (g_str_equal(element, "vanish"))
        reader->is_hidden_run = is_switched_on(attributes);
    else if (g_str_equal(element, "vertAlign"))
        reader->is_raised_run = g_strcmp0(xml_attribute(attributes, "val"), "superscript") == 0;
    else if (g_str_equal(element, "br") || g_str_equal(element, "cr"))
        markdown_gap(reader->writer, GAP_LINE);
    else if (g_str_equal(element, "footnoteReference"))
        cite_note(reader, "footnote", attributes);
    else if (g_str_equal(element, "endnoteReference"))
        cite_note(reader, "endnote", attributes);
    else
        return false;
    return true;
}

// Counts what may hold text that is not read.
static void note_unread_element(WordReader *reader, const char *element, const char **attributes) {
    if (g_str_equal(element, "altChunk"))
        reader->embedded_files++;
    else if (g_str_equal(element, "anchor") || g_str_equal(element, "inline"))
        reader->is_background_picture = word_count(attributes, "behindDoc") == 1;
    else if (g_str_equal(element, "extent") && !reader->is_background_picture)
        reader->has_large_drawing =
            (double)word_count(attributes, "cx") * word_count(attributes, "cy") > SCAN_AREA;
    else if (g_str_equal(element, "pic") && !reader->is_background_picture)
        reader->large_pictures += reader->has_large_drawing;
}

static void on_start(void *payload, const char *element, const char **attributes) {
    WordReader *reader = payload;
    reader->depth++;
    if (reader->unread_depth)
        return;
    if (text_has_word(unread_elements, element)) {
        enum { ROW_ABOVE_MARK = 2 }; // the mark of a deleted row is in the row's properties
        bool is_deletion = g_str_equal(element, "del") || g_str_equal(element, "moveFrom");
        bool deletes_row = is_deletion && reader->is_in_row_properties;
        reader->paragraph.is_deleted |= is_deletion && reader->is_in_paragraph_properties;
        reader->is_in_row_properties &= !deletes_row;
        reader->unread_depth = reader->depth - (deletes_row ? ROW_ABOVE_MARK : 0);
    } else if (reader->is_in_paragraph_properties) {
        read_paragraph_property(reader, element, attributes);
    } else if (g_str_equal(element, "pPr")) {
        reader->is_in_paragraph_properties = true;
    } else if (g_str_equal(element, "txbxContent")) {
        end_paragraph(reader);
    } else if (g_str_equal(element, "footnote") || g_str_equal(element, "endnote")) {
        g_free(reader->note_key);
        reader->note_key = note_key(element, attributes);
    } else if (!start_run_element(reader, element, attributes) &&
               !start_table_element(reader, element, attributes)) {
        note_unread_element(reader, element, attributes);
    }
}

static void on_end(void *payload, const char *element) {
    WordReader *reader = payload;
    guint depth = reader->depth--;
    if (reader->unread_depth) {
        reader->unread_depth = depth == reader->unread_depth ? 0 : reader->unread_depth;
    } else if (g_str_equal(element, "t")) {
        reader->is_in_text = false;
    } else if (g_str_equal(element, "r")) {
        reader->is_hidden_run = reader->is_raised_run = false;
    } else if (g_str_equal(element, "pPr")) {
        reader->is_in_paragraph_properties = false;
    } else if (g_str_equal(element, "p")) {
        if (!reader->paragraph.is_deleted && reader->paragraph.format.list > 0)
            start_paragraph(reader); // an empty item takes a number too
        end_paragraph(reader);
    } else if (g_str_equal(element, "trPr")) {
        reader->is_in_row_properties = false;
    } else if (g_str_equal(element, "tc") && reader->cells->len) {
        end_paragraph(reader);
        markdown_end_cell(reader->writer,
                          g_array_index(reader->cells, CellShape, reader->cells->len - 1));
        g_array_set_size(reader->cells, reader->cells->len - 1);
    } else if (g_str_equal(element, "tbl")) {
        markdown_end_table(reader->writer);
        write_due_notes(reader);
    } else if (reader->note_key && text_has_word("footnote endnote", element)) {
        g_hash_table_insert(reader->notes, g_steal_pointer(&reader->note_key),
                            markdown_take(reader->writer));
    }
}

static void on_text(void *payload, const char *text, size_t length) {
    WordReader *reader = payload;
    if (reader->is_in_text && !reader->unread_depth)
        write_text(reader, text, (gssize)length);
}

// Returns whether the file was read to its end.
static bool read_part(WordReader *reader, int archive, const char *path) {
    static const XmlHandlers handlers = {on_start, on_end, on_text};
    g_autoptr(GError) error = NULL;
    g_autoptr(XmlPart) part = xml_part_open(archive, path, &handlers, reader, &error);
    while (part && xml_part_advance(part, &error))
        if (markdown_is_overfull(reader->writer) || g_get_monotonic_time() > reader->deadline)
            return false;
    return !error;
}

static Conversion damaged(void) {
    return conversion_failed("is a Word document that is damaged or cut short");
}

static Conversion read_parts(WordReader *reader, int archive, char *const *files) {
    static const char *const notes[] = {"word/footnotes.xml", "word/endnotes.xml"};
    const char *const *names = (const char *const *)files;
    bool is_whole = true;
    for (size_t i = 0; i < G_N_ELEMENTS(notes) && is_whole; i++)
        is_whole = !g_strv_contains(names, notes[i]) || read_part(reader, archive, notes[i]);
    // Word for the web numbers the main file.
    const char *main =
        g_strv_contains(names, "word/document.xml") ? "word/document.xml" : "word/document2.xml";
    is_whole = is_whole && read_part(reader, archive, main);
    g_autofree char *text = markdown_take(reader->writer);
    if (markdown_is_overfull(reader->writer))
        return conversion_too_large();
    if (!is_whole)
        return g_get_monotonic_time() > reader->deadline ? conversion_too_slow() : damaged();
    if (!*text && !reader->embedded_files)
        return conversion_failed("is a Word document with no text. Its pictures are not read");
    Conversion conversion = {*text ? g_steal_pointer(&text) : NULL};
    if (reader->embedded_files)
        conversion.fault = g_strdup("holds another document inside it, which was not read. "
                                    "Save it again in Word to merge them");
    else if (reader->large_pictures)
        conversion.fault =
            g_strdup_printf("has %u picture%s of half a page or more, which may be scanned text",
                            reader->large_pictures, text_plural(reader->large_pictures));
    return conversion;
}

static Conversion read_archive(int archive) {
    bool is_too_large = false;
    g_auto(GStrv) files = zip_list(archive, &is_too_large, NULL);
    if (is_too_large)
        return conversion_failed("expands past the limit of %d MiB or %d files",
                                 LIMIT_WORKBOOK_BYTES >> 20, LIMIT_WORKBOOK_FILES);
    gint64 deadline = conversion_deadline();
    g_autoptr(WordStyles) styles = files ? word_styles_read(archive, files) : NULL;
    if (!styles)
        return damaged();
    g_autoptr(MarkdownWriter) writer = markdown_new();
    g_autoptr(GHashTable) notes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) due_notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(CellShape));
    WordReader reader = {styles,
                         writer,
                         deadline,
                         notes,
                         .due_notes = due_notes,
                         .cells = cells,
                         .paragraph.format = PARAGRAPH_FORMAT_UNSET};
    Conversion conversion = read_parts(&reader, archive, files);
    g_free(reader.note_key);
    g_free(reader.paragraph.style);
    return conversion;
}

Conversion word_convert(const GString *bytes) {
    int archive = conversion_input(bytes);
    if (archive < 0)
        return conversion_failed("cannot be held in memory: %s", g_strerror(errno));
    Conversion conversion = read_archive(archive);
    close(archive);
    return conversion;
}

Conversion word_refuse_compound_file(const GString *bytes) {
    static const char locked[] =
        "E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0a\0c\0k\0a\0g\0e"; // a stream's name
    if (memmem(bytes->str, bytes->len, locked, sizeof locked))
        return conversion_failed("is a Word document that is locked with a password. "
                                 "Save a copy without one");
    return conversion_failed("is an old Word file (.doc), which Reckon does not read; convert it "
                             "with: soffice --headless --convert-to docx FILE");
}
