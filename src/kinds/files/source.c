#include "kinds/files/source.h"

#include "base/pattern.h"
#include "base/text.h"
#include "read/rewrite/code_tokens.h"
#include "read/rewrite/outline.h"

#include <string.h>

static void definition_clear(Definition *definition) {
    g_free(definition->name);
    g_free(definition->scope);
}

static void index_units(const Unit *outer, GHashTable *units) {
    for (guint i = 0; outer->inner && i < outer->inner->len; i++) {
        const Unit *unit = unit_at(outer, i);
        if (unit->tag)
            g_hash_table_insert(units, (Tag *)unit->tag, (Unit *)unit);
        index_units(unit, units);
    }
}

// The outline knows where a definition's head begins, and where it ends if the tagger does not.
static void add_definitions(Source *source, const GArray *tags, const Outline *outline) {
    g_autoptr(GHashTable) units = g_hash_table_new(NULL, NULL);
    index_units(outline->root, units);
    for (guint i = 0; i < tags->len; i++) {
        const Tag *tag = &g_array_index(tags, Tag, i);
        const Unit *unit = g_hash_table_lookup(units, tag);
        if (tag->is_local || tag->line >= source->count)
            continue;
        guint end = tag->end ? tag->end : unit ? unit->end : 0;
        Definition definition = {
            g_strdup(tag->name),
            g_strdup(tag->scope),
            {unit ? MIN(unit->head, tag->line) : tag->line,
             CLAMP(end, tag->line + 1, source->count)},
            tag->is_function,
            text_has_word("class struct interface implementation module namespace package enum",
                          tag->kind)};
        g_array_append_val(source->definitions, definition);
    }
}

static void find_tests(Source *source) {
    PATTERN(test_name, "^(?:test(?:_|[A-Z]|$)|Test[A-Z_]|tests$)");
    PATTERN(test_mark, "^\\s*(?:#\\[(?:\\w+::)?test\\]|#\\[cfg\\(test\\)\\]|@Test\\b)");
    PATTERN(assertion, "^\\s*(?:assert|console\\.assert|expect\\()");
    for (guint i = 0; i < source->definitions->len; i++) {
        const Definition *definition = &g_array_index(source->definitions, Definition, i);
        gsize from = definition->lines.from;
        if (((definition->is_function || definition->is_container) &&
             pattern_matches(&test_name, definition->name)) ||
            pattern_matches(&test_mark, source->lines[from]) ||
            (from && pattern_matches(&test_mark, source->lines[from - 1])))
            memset(source->is_test + from, true, definition->lines.to - from);
    }
    for (guint i = 0; i < source->count; i++)
        source->is_test[i] |= pattern_matches(&assertion, source->lines[i]);
}

static bool is_code(const Source *source, const Outline *outline, guint line) {
    PATTERN(inert, "^(?:[rb]?(?:\"\"\"|''')|\\* |\\*/|\\*$|(?:import|from|package|use|using) |"
                   "# *(?:include|if|else|endif|pragma)|(?:\\} )?(?:else|try|finally|do) ?[:{]?$)");
    enum { LONGEST = 400 };
    const char *trimmed = outline->trimmed[line];
    if (outline->is_quoted[line] || strlen(trimmed) > LONGEST || pattern_matches(&inert, trimmed))
        return false;
    g_autoptr(GArray) tokens = code_tokens(source->file->name, trimmed);
    for (guint i = 0; i < tokens->len; i++)
        if (code_token_at(tokens, i)->kind != CODE_SIGN)
            return true;
    return false;
}

Source *source_new(const ProjectFile *file, const char *text, GError **error) {
    g_autofree char *plain = rewriting_plain(text);
    g_autoptr(GArray) tags = tagger_find(file->name, NULL, plain, error);
    if (!tags)
        return NULL;
    g_autoptr(Outline) outline = outline_new(file->name, plain, tags, 0, NULL);
    Source *source = g_new(Source, 1);
    *source = (Source){file,
                       g_strdup(text),
                       text_lines(plain),
                       outline->count,
                       g_array_new(FALSE, FALSE, sizeof(Definition)),
                       project_open_lines(file, text),
                       g_new0(bool, outline->count + 1),
                       g_new0(bool, outline->count + 1),
                       g_new0(bool, outline->count + 1)};
    g_array_set_clear_func(source->definitions, (GDestroyNotify)definition_clear);
    add_definitions(source, tags, outline);
    find_tests(source);
    for (guint line = 0; line < source->count; line++)
        source->is_code[line] = is_code(source, outline, line);
    for (guint i = 0; i < source->open->len; i++) {
        Range open = g_array_index(source->open, Range, i);
        for (guint line = (guint)open.from; line < MIN(open.to, source->count); line++)
            source->is_place[line] = !source->is_test[line] && source->is_code[line];
    }
    return source;
}

void source_free(Source *source) {
    g_free(source->text);
    g_strfreev(source->lines);
    g_array_unref(source->definitions);
    g_array_unref(source->open);
    g_free(source->is_test);
    g_free(source->is_place);
    g_free(source->is_code);
    g_free(source);
}

char *source_text_of(const Source *source, Range lines) {
    GString *text = g_string_new(NULL);
    for (gsize i = lines.from; i < MIN(lines.to, source->count); i++)
        g_string_append(text, source->lines[i]);
    return g_string_free(text, FALSE);
}

const Definition *source_definition_at(const Source *source, guint line) {
    const Definition *found = NULL;
    for (guint i = 0; i < source->definitions->len; i++) {
        const Definition *definition = &g_array_index(source->definitions, Definition, i);
        if (!definition->is_container && definition->lines.from <= line &&
            line < definition->lines.to && (!found || definition->is_function))
            found = definition;
    }
    return found;
}

Range source_lines_around(const Source *source, guint line) {
    enum { LONGEST = 70, STRIDE = 30, STRIDE_OUTSIDE = 8 };
    const Definition *definition = source_definition_at(source, line);
    bool is_inside = definition && definition->lines.to - definition->lines.from > 1;
    Range whole = is_inside ? definition->lines : (Range){0, source->count};
    if (is_inside && whole.to - whole.from <= LONGEST)
        return whole;
    gsize stride = is_inside ? STRIDE : STRIDE_OUTSIDE;
    gsize from = line - (line - whole.from) % stride;
    return (Range){from - MIN(from - whole.from, stride / 2),
                   MIN(from + stride + stride / 2, whole.to)};
}
