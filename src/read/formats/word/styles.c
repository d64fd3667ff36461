// A paragraph names a list, and the list names a definition of nine levels. Lists with the same
// definition count on from each other, unless one starts a level again.
#include "read/formats/word/styles.h"

#include "base/pattern.h"
#include "read/formats/markdown_writer.h"
#include "read/table/xml_part.h"

#include <string.h>

enum { LEVELS = 9, LONGEST_LABEL = 60, MOST_ANCESTORS = 20, MOST_DEFINED = 100000 };

typedef struct {
    char *parent; // the id of the style that it is based on, or NULL
    ParagraphFormat format;
} ParagraphStyle;

typedef struct {
    char label[LONGEST_LABEL]; // in which %1 stands for the number of the first level
    char style;                // as markdown_item_number takes it, or '-' for bullets
    int start;
    gint64 passed; // items since it last started
} ListLevel;

typedef struct {
    ListLevel levels[LEVELS];
} ListDefinition;

typedef struct {
    int definition;
    int restarts[LEVELS]; // the number at which its first item of a level starts, or WORD_UNSET
} WordList;

struct WordStyles {
    GHashTable *styles;      // id to ParagraphStyle
    GHashTable *definitions; // id to ListDefinition
    GHashTable *lists;       // id to WordList

    // What is being parsed. Each may be NULL.
    ParagraphStyle *style;
    ListDefinition *definition;
    WordList *list;
    int depth; // the level of the definition or the list
};

int word_count(const char **attributes, const char *name) {
    const char *value = xml_attribute(attributes, name);
    guint64 count = 0;
    return value && g_ascii_string_to_unsigned(value, 10, 0, G_MAXINT, &count, NULL) ? (int)count
                                                                                     : WORD_UNSET;
}

void paragraph_format_read(ParagraphFormat *format, const char *element, const char **attributes) {
    int value = word_count(attributes, "val");
    if (g_str_equal(element, "outlineLvl"))
        format->heading = value < LEVELS ? value + 1 : 0;
    else if (g_str_equal(element, "numId"))
        format->list = value;
    else if (g_str_equal(element, "ilvl"))
        format->depth = MIN(value, LEVELS - 1);
}

static void style_free(ParagraphStyle *style) {
    g_free(style->parent);
    g_free(style);
}

// The names of built-in styles are English in every language; their ids are not.
static void read_style_name(ParagraphStyle *style, const char *name) {
    PATTERN(heading, "(?i)^(?:heading [1-9]|title)$");
    if (pattern_matches(&heading, name))
        style->format.heading = MAX(g_ascii_digit_value(name[strlen(name) - 1]), 1);
}

static void on_style_element(void *payload, const char *element, const char **attributes) {
    WordStyles *styles = payload;
    const char *value = xml_attribute(attributes, "val");
    if (g_str_equal(element, "style")) {
        const char *id = xml_attribute(attributes, "styleId");
        styles->style = NULL;
        if (!id || g_hash_table_size(styles->styles) == MOST_DEFINED)
            return;
        styles->style = g_new(ParagraphStyle, 1);
        *styles->style = (ParagraphStyle){NULL, PARAGRAPH_FORMAT_UNSET};
        g_hash_table_insert(styles->styles, g_strdup(id), styles->style);
    } else if (styles->style && value) {
        if (g_str_equal(element, "name"))
            read_style_name(styles->style, value);
        else if (g_str_equal(element, "basedOn") && !styles->style->parent)
            styles->style->parent = g_strdup(value);
        else
            paragraph_format_read(&styles->style->format, element, attributes);
    }
}

static char number_style(const char *format) {
    static const char *const names[] = {"bullet", "lowerLetter", "upperLetter", "lowerRoman",
                                        "upperRoman"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (g_strcmp0(format, names[i]) == 0)
            return "-aAiI"[i];
    return '1';
}

static void read_level(ListLevel *level, const char *element, const char **attributes) {
    const char *value = xml_attribute(attributes, "val");
    if (g_str_equal(element, "start"))
        level->start = MAX(word_count(attributes, "val"), 0);
    else if (g_str_equal(element, "numFmt"))
        level->style = number_style(value);
    else if (g_str_equal(element, "lvlText") && value && strlen(value) < sizeof level->label)
        g_strlcpy(level->label, value, sizeof level->label);
}

// Adds zeros of that size to the table, and gives them; or NULL if it is full.
static void *define(GHashTable *table, int id, gsize size) {
    void *added = g_hash_table_size(table) < MOST_DEFINED ? g_malloc0(size) : NULL;
    if (added)
        g_hash_table_insert(table, GINT_TO_POINTER(id), added);
    return added;
}

static void on_numbering_element(void *payload, const char *element, const char **attributes) {
    WordStyles *styles = payload;
    if (g_str_equal(element, "abstractNum")) {
        styles->list = NULL;
        styles->definition = define(styles->definitions, word_count(attributes, "abstractNumId"),
                                    sizeof(ListDefinition));
    } else if (g_str_equal(element, "num")) {
        styles->definition = NULL;
        styles->list = define(styles->lists, word_count(attributes, "numId"), sizeof(WordList));
        for (int i = 0; styles->list && i < LEVELS; i++)
            styles->list->restarts[i] = WORD_UNSET;
    } else if (g_str_equal(element, "lvl") || g_str_equal(element, "lvlOverride")) {
        int depth = word_count(attributes, "ilvl");
        styles->depth = CLAMP(depth, 0, LEVELS - 1);
    } else if (styles->definition) {
        read_level(&styles->definition->levels[styles->depth], element, attributes);
    } else if (styles->list && g_str_equal(element, "abstractNumId")) {
        styles->list->definition = word_count(attributes, "val");
    } else if (styles->list && g_str_equal(element, "startOverride")) {
        styles->list->restarts[styles->depth] = word_count(attributes, "val");
    }
}

WordStyles *word_styles_read(int archive, char *const *files) {
    static const struct {
        const char *path;
        XmlHandlers handlers;
    } parts[] = {{"word/styles.xml", {on_style_element}},
                 {"word/numbering.xml", {on_numbering_element}}};
    g_autoptr(WordStyles) styles = g_new(WordStyles, 1);
    *styles = (WordStyles){
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)style_free),
        g_hash_table_new_full(NULL, NULL, NULL, g_free),
        g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (g_strv_contains((const char *const *)files, parts[i].path) &&
            !xml_part_read(archive, parts[i].path, &parts[i].handlers, styles, NULL))
            return NULL;
    return g_steal_pointer(&styles);
}

void word_styles_free(WordStyles *styles) {
    g_hash_table_unref(styles->styles);
    g_hash_table_unref(styles->definitions);
    g_hash_table_unref(styles->lists);
    g_free(styles);
}

ParagraphFormat word_styles_apply(const WordStyles *styles, const char *style,
                                  ParagraphFormat format) {
    for (int i = 0; style && i < MOST_ANCESTORS; i++) {
        const ParagraphStyle *own = g_hash_table_lookup(styles->styles, style);
        if (!own)
            break;
        format.heading = format.heading == WORD_UNSET ? own->format.heading : format.heading;
        format.list = format.list == WORD_UNSET ? own->format.list : format.list;
        format.depth = format.depth == WORD_UNSET ? own->format.depth : format.depth;
        style = own->parent;
    }
    return (ParagraphFormat){MAX(format.heading, 0), MAX(format.list, 0), MAX(format.depth, 0)};
}

char *word_styles_next_label(WordStyles *styles, ParagraphFormat format) {
    WordList *list = g_hash_table_lookup(styles->lists, GINT_TO_POINTER(format.list));
    ListDefinition *definition =
        list ? g_hash_table_lookup(styles->definitions, GINT_TO_POINTER(list->definition)) : NULL;
    if (!definition)
        return format.list ? g_strdup("-") : NULL;
    ListLevel *level = &definition->levels[format.depth];
    if (list->restarts[format.depth] != WORD_UNSET)
        level->passed = (gint64)list->restarts[format.depth] - level->start;
    list->restarts[format.depth] = WORD_UNSET;
    level->passed++;
    for (int deeper = format.depth + 1; deeper < LEVELS; deeper++)
        definition->levels[deeper].passed = 0;
    if (level->style == '-' || !level->style)
        return g_strdup("-");
    g_autoptr(GString) label = g_string_new(level->label);
    for (int i = 0; i <= format.depth; i++) {
        const ListLevel *counted = &definition->levels[i];
        g_autofree char *number =
            markdown_item_number(counted->start + MAX(counted->passed, 1) - 1, counted->style);
        g_string_replace(label, (char[]){'%', (char)('1' + i), '\0'}, number, 0);
    }
    return *g_strstrip(label->str) ? g_strdup(label->str) : NULL;
}
