// libxml2's HTML parser reports each element's start and end, and supplies the end tags that a page
// leaves out. No tree is built.
#include "read/formats/html.h"

#include "base/limits.h"
#include "base/pattern.h"
#include "base/text.h"
#include "read/formats/markdown_writer.h"

#include <libxml/HTMLparser.h>
#include <string.h>

typedef enum {
    HTML_INLINE,
    HTML_UNSEEN, // a reader of the page does not see its text
    HTML_TITLE,
    HTML_NAVIGATION,
    HTML_SPACED,
    HTML_LINE,
    HTML_PARAGRAPH,
    HTML_HEADING,
    HTML_LIST,
    HTML_ITEM,
    HTML_CODE,
    HTML_RAISED,
    HTML_STRUCK,
    HTML_PICTURE,
    HTML_TABLE,
    HTML_TABLE_HEAD,
    HTML_ROW,
    HTML_CELL,
    HTML_ROLE_COUNT,
} HtmlRole;

static const char *const elements_by_role[HTML_ROLE_COUNT] = {
    [HTML_UNSEEN] =
        "script style template noscript noframes iframe svg select datalist del rt rp annotation",
    [HTML_TITLE] = "title",
    [HTML_NAVIGATION] = "nav",
    [HTML_SPACED] = "button label input option mn",
    [HTML_LINE] = "br dt dd",
    [HTML_PARAGRAPH] =
        "p div section article aside main header footer blockquote figure figcaption caption address hr dl form fieldset legend details summary center",
    [HTML_HEADING] = "h1 h2 h3 h4 h5 h6",
    [HTML_LIST] = "ul ol menu dir",
    [HTML_ITEM] = "li",
    [HTML_CODE] = "pre",
    [HTML_RAISED] = "sup",
    [HTML_STRUCK] = "s strike",
    [HTML_PICTURE] = "img",
    [HTML_TABLE] = "table",
    [HTML_TABLE_HEAD] = "thead",
    [HTML_ROW] = "tr",
    [HTML_CELL] = "td th",
};

typedef struct {
    HtmlRole role;
    CellShape shape; // of a cell
} OpenElement;

typedef struct {
    gint64 next;
    char style; // as markdown_item_number takes it, or 0 for dashes
} OpenList;

typedef struct {
    const GString *source;
    gsize given; // bytes of it that the parser has had
    gint64 deadline;
    MarkdownWriter *writer;
    GArray *elements;            // OpenElement, the innermost last
    GArray *lists;               // OpenList, likewise
    guint open[HTML_ROLE_COUNT]; // how many of the elements have each role
    GString *title, *code;       // the text of the title, and of an open <pre>
    bool has_main_heading;
} HtmlReader;

// An attribute with no value is "". NULL if the element lacks it.
static const char *attribute(const xmlChar **attributes, const char *name) {
    for (; attributes && *attributes; attributes += 2)
        if (g_str_equal(*attributes, name))
            return attributes[1] ? (const char *)attributes[1] : "";
    return NULL;
}

static guint count_attribute(const xmlChar **attributes, const char *name, guint otherwise) {
    const char *value = attribute(attributes, name);
    return value ? (guint)MIN(g_ascii_strtoull(value, NULL, 10), G_MAXINT) : otherwise;
}

static bool has_class(const xmlChar **attributes, const char *name) {
    const char *classes = attribute(attributes, "class");
    return classes && text_has_word(classes, name);
}

// The classes are those of DocBook's running header and footer, and of Sphinx's link to a heading.
static bool is_left_out(const xmlChar **attributes) {
    PATTERN(not_shown, "(?i)(?:^|;)\\s*display\\s*:\\s*none");
    const char *style = attribute(attributes, "style");
    const char *hidden = attribute(attributes, "hidden");
    return (hidden && !g_str_equal(hidden, "until-found")) ||
           (style && g_utf8_validate(style, -1, NULL) && pattern_matches(&not_shown, style)) ||
           has_class(attributes, "navheader") || has_class(attributes, "navfooter") ||
           has_class(attributes, "headerlink");
}

// Of a menu only the links are left out, so that one whose end tag is lost hides no prose.
static HtmlRole role_of(const HtmlReader *reader, const char *name, const xmlChar **attributes) {
    bool is_page = g_str_equal(name, "body") || g_str_equal(name, "html");
    if (reader->open[HTML_UNSEEN] || (is_left_out(attributes) && !is_page) ||
        (reader->open[HTML_NAVIGATION] && g_str_equal(name, "a")))
        return HTML_UNSEEN;
    if (g_strcmp0(attribute(attributes, "role"), "navigation") == 0)
        return HTML_NAVIGATION;
    for (HtmlRole role = HTML_UNSEEN; role < HTML_ROLE_COUNT; role++)
        if (text_has_word(elements_by_role[role], name))
            return reader->open[HTML_CODE] && role > HTML_LINE ? HTML_INLINE : role;
    return HTML_INLINE;
}

static void on_text(void *payload, const xmlChar *characters, int length) {
    HtmlReader *reader = payload;
    const char *text = (const char *)characters;
    if (reader->open[HTML_UNSEEN])
        return;
    if (reader->open[HTML_TITLE])
        g_string_append_len(reader->title, text, length);
    else if (reader->open[HTML_CODE])
        g_string_append_len(reader->code, text, length);
    else if (reader->open[HTML_RAISED])
        markdown_raised_text(reader->writer, text, length);
    else
        markdown_text(reader->writer, text, length);
}

static void start_list(HtmlReader *reader, const char *name, const xmlChar **attributes) {
    const char *type = attribute(attributes, "type");
    OpenList list = {count_attribute(attributes, "start", 1)};
    if (g_str_equal(name, "ol"))
        list.style = (char)(type && *type ? *type : '1');
    markdown_gap(reader->writer, reader->lists->len ? GAP_LINE : GAP_PARAGRAPH);
    g_array_append_val(reader->lists, list);
}

static void start_item(HtmlReader *reader, const xmlChar **attributes) {
    guint depth = MAX(reader->lists->len, 1) - 1;
    OpenList *list = reader->lists->len ? &g_array_index(reader->lists, OpenList, depth) : NULL;
    if (!list || !list->style) {
        markdown_start_item(reader->writer, depth, "-");
        return;
    }
    list->next = count_attribute(attributes, "value", (guint)list->next);
    g_autofree char *number = markdown_item_number(list->next++, list->style);
    g_autofree char *label = g_strconcat(number, ".", NULL);
    markdown_start_item(reader->writer, depth, label);
}

// What an element writes at both its start and its end.
static void write_edge(HtmlReader *reader, HtmlRole role) {
    if (role == HTML_SPACED)
        markdown_gap(reader->writer, GAP_SPACE);
    else if (role == HTML_LINE)
        markdown_gap(reader->writer, GAP_LINE);
    else if (role == HTML_PARAGRAPH || role == HTML_NAVIGATION)
        markdown_gap(reader->writer, GAP_PARAGRAPH);
    else if (role == HTML_STRUCK)
        markdown_text(reader->writer, "~~", -1);
}

static void on_start(void *payload, const xmlChar *element, const xmlChar **attributes) {
    HtmlReader *reader = payload;
    MarkdownWriter *writer = reader->writer;
    const char *name = (const char *)element;
    OpenElement opened = {role_of(reader, name, attributes)};
    write_edge(reader, opened.role);
    switch (opened.role) {
    case HTML_LINE:
        if (reader->open[HTML_CODE])
            g_string_append_c(reader->code, '\n');
        break;
    case HTML_HEADING:
        markdown_start_heading(writer, (guint)g_ascii_digit_value(name[1]));
        reader->has_main_heading |= name[1] == '1';
        break;
    case HTML_LIST:
        start_list(reader, name, attributes);
        break;
    case HTML_ITEM:
        start_item(reader, attributes);
        break;
    case HTML_PICTURE:
        if (attribute(attributes, "alt") && *attribute(attributes, "alt")) {
            markdown_gap(writer, GAP_SPACE);
            markdown_text(writer, attribute(attributes, "alt"), -1);
            markdown_gap(writer, GAP_SPACE);
        }
        break;
    case HTML_TABLE:
        markdown_start_table(writer);
        break;
    case HTML_ROW:
        markdown_start_row(writer);
        break;
    case HTML_CELL:
        markdown_start_cell(writer);
        opened.shape = (CellShape){count_attribute(attributes, "colspan", 1),
                                   count_attribute(attributes, "rowspan", 1),
                                   .is_header = name[1] == 'h' || reader->open[HTML_TABLE_HEAD]};
        break;
    default:
        break;
    }
    reader->open[opened.role]++;
    g_array_append_val(reader->elements, opened);
}

static void on_end(void *payload, const xmlChar *element) {
    HtmlReader *reader = payload;
    MarkdownWriter *writer = reader->writer;
    if (!reader->elements->len)
        return;
    OpenElement closed = g_array_index(reader->elements, OpenElement, reader->elements->len - 1);
    g_array_set_size(reader->elements, reader->elements->len - 1);
    reader->open[closed.role]--;
    write_edge(reader, closed.role);
    switch (closed.role) {
    case HTML_HEADING:
        markdown_end_heading(writer);
        break;
    case HTML_LIST:
        g_array_set_size(reader->lists, reader->lists->len - 1);
        markdown_gap(writer, reader->lists->len ? GAP_LINE : GAP_PARAGRAPH);
        break;
    case HTML_ITEM:
        markdown_end_item(writer);
        break;
    case HTML_CODE:
        markdown_code(writer, reader->code->str);
        g_string_truncate(reader->code, 0);
        break;
    case HTML_TABLE:
        markdown_end_table(writer);
        break;
    case HTML_CELL:
        markdown_end_cell(writer, closed.shape);
        break;
    default:
        break;
    }
}

static bool is_overfull(const HtmlReader *reader) {
    return markdown_is_overfull(reader->writer) ||
           reader->code->len + reader->title->len > LIMIT_INPUT_BYTES;
}

// The parser gets a block at a time, so that it can be stopped at a limit.
static int give_block(void *payload, char *block, int size) {
    HtmlReader *reader = payload;
    if (is_overfull(reader) || g_get_monotonic_time() > reader->deadline)
        return 0;
    gsize length = MIN((gsize)size, reader->source->len - reader->given);
    memcpy(block, reader->source->str + reader->given, length);
    reader->given += length;
    return (int)length;
}

// The encoding that the page declares. As in a browser, Latin-1 or none means Windows-1252.
static char *declared_encoding(const GString *bytes) {
    enum { SEARCHED_BYTES = 4096 };
    PATTERN(declared, "(?i)<(?:meta|\\?xml)[^>]*(?:charset|encoding)\\s*=\\s*[\"']?([\\w-]+)");
    PATTERN(western, "(?i)^(?:iso-?8859-1|latin-?1|(?:us-)?ascii)$");
    g_autofree char *start = g_utf8_make_valid(bytes->str, (gssize)MIN(bytes->len, SEARCHED_BYTES));
    g_autofree char *name = pattern_first(&declared, start, 1);
    return g_strdup(name && !pattern_matches(&western, name) ? name : "windows-1252");
}

// The page as UTF-8, or NULL with the name of the encoding that it is not in.
static GString *decode(const GString *bytes, char **encoding) {
    g_autoptr(GString) source = g_string_new_len(bytes->str, (gssize)bytes->len);
    text_file_decode(source);
    if (g_utf8_validate_len(source->str, source->len, NULL))
        return g_steal_pointer(&source);
    *encoding = declared_encoding(source);
    gsize length = 0;
    g_autofree char *text =
        g_convert(source->str, (gssize)source->len, "UTF-8", *encoding, NULL, &length, NULL);
    return text && strlen(text) == length ? g_string_new(text) : NULL;
}

// Word and Outlook write marks such as <![if !vml]>, which a browser hides and libxml2 would show.
static void drop_conditions(GString *source) {
    PATTERN(condition, "<!\\[(?:if [^\\]<>]{0,100}|endif)\\]>");
    if (!strstr(source->str, "<![endif]>"))
        return;
    g_autofree char *text = g_strdup(source->str);
    pattern_replace(&condition, &text, "");
    g_string_assign(source, text);
}

static void parse(HtmlReader *reader) {
    xmlInitParser();
    htmlParserCtxtPtr parser = htmlNewParserCtxt();
    // No other handler is set, so no document type or entity is ever loaded.
    *parser->sax = (xmlSAXHandler){.startElement = on_start,
                                   .endElement = on_end,
                                   .characters = on_text,
                                   .ignorableWhitespace = on_text};
    parser->userData = reader;
    htmlCtxtReadIO(parser, give_block, NULL, reader, NULL, "UTF-8",
                   HTML_PARSE_RECOVER | HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC |
                       HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | XML_PARSE_HUGE);
    htmlFreeParserCtxt(parser);
    while (reader->elements->len)
        on_end(reader, NULL);
}

Conversion html_convert(const GString *bytes) {
    g_autofree char *encoding = NULL;
    g_autoptr(GString) source = decode(bytes, &encoding);
    if (!source)
        return conversion_failed("is not HTML in UTF-8 or %s; save it as UTF-8", encoding);
    drop_conditions(source);
    g_autoptr(MarkdownWriter) writer = markdown_new();
    g_autoptr(GArray) elements = g_array_new(FALSE, FALSE, sizeof(OpenElement));
    g_autoptr(GArray) lists = g_array_new(FALSE, FALSE, sizeof(OpenList));
    g_autoptr(GString) title = g_string_new(NULL);
    g_autoptr(GString) code = g_string_new(NULL);
    HtmlReader reader = {source,
                         (gsize)(text_after_bom(source->str) - source->str),
                         conversion_deadline(),
                         writer,
                         elements,
                         lists,
                         .title = title,
                         .code = code};
    parse(&reader);
    g_autofree char *body = markdown_take(writer);
    if (is_overfull(&reader))
        return conversion_too_large();
    if (g_get_monotonic_time() > reader.deadline)
        return conversion_too_slow();
    if (reader.given < source->len)
        return conversion_failed("is damaged HTML, which cannot be read past byte %zu",
                                 reader.given);
    if (!*body)
        return conversion_failed("is a web page with no text. If a script writes its text, save "
                                 "the page from a browser");
    markdown_start_heading(writer, 1);
    markdown_text(writer, reader.has_main_heading ? "" : title->str, -1);
    g_autofree char *heading = markdown_take(writer);
    return (Conversion){g_strconcat(heading, *heading ? "\n\n" : "", body, NULL)};
}
