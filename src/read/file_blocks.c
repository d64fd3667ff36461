#include "read/file_blocks.h"

#include "base/pattern.h"
#include "base/text.h"
#include "read/spoken.h"

#include <string.h>

static void file_block_clear(FileBlock *block) {
    g_free(block->other);
    g_free(block->text);
}

static bool is_in_name(char character) {
    return character && (g_ascii_isalnum(character) || strchr("_-/", character));
}

// A folder before it makes it another file's name, unless that is "./".
static const char *find_name(const char *line, const char *name) {
    for (const char *at = line; (at = strstr(at, name)); at++) {
        const char *start = at - line >= 2 && g_str_has_prefix(at - 2, "./") ? at - 2 : at;
        const char *end = at + strlen(name);
        if ((start == line || (!is_in_name(start[-1]) && start[-1] != '.')) && !is_in_name(*end) &&
            !(*end == '.' && is_in_name(end[1])))
            return at;
    }
    return NULL;
}

// The file that the line names last. Its name alone will do, where no other of them has that.
static int file_named(const char *line, const char *const *names) {
    const char *latest = NULL;
    int file = -1;
    for (int i = 0; names[i]; i++) {
        g_autofree char *base = g_path_get_basename(names[i]);
        int namesakes = 0;
        for (int j = 0; names[j]; j++)
            namesakes +=
                g_str_equal(strrchr(names[j], '/') ? strrchr(names[j], '/') + 1 : names[j], base);
        const char *at = find_name(line, names[i]);
        at = at || namesakes > 1 ? at : find_name(line, base);
        if (at && (!latest || at > latest)) {
            latest = at;
            file = i;
        }
    }
    return file;
}

// `lines` are those that may name it: its fence's, and the one above.
static void name_block(FileBlock *block, const char *const *lines, const char *const *names) {
    PATTERN(
        lone_name,
        "(?i)^[\\s#*>`'\"\\d.)-]*?(?:(?:new |updated )?file(?:name)?\\W+|\\w+[: ]+(?:title=)?\"?)?"
        "[`*]*((?:[\\w.~-]*/)*(?:[\\w-]*\\.[a-z][\\w.]*\\w|[\\w-]*\\.[a-z]|makefile)|(?:[\\w.~-]*/)+[\\w-]+)[\\s*`'\":]*$");
    for (; *lines && block->file < 0 && !block->other; lines++) {
        block->file = file_named(*lines, names);
        block->other = block->file < 0 && strlen(*lines) < PATH_MAX
                           ? pattern_first(&lone_name, *lines, 1)
                           : NULL;
    }
}

// Leaves `*line` at the closing fence. A fence that names a language opens a block inside this one.
static char *take_text(char ***line, const char *fence, size_t indent) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (int depth = 0; **line; ++*line) {
        size_t blank = strspn(**line, " \t");
        const char *start = **line + blank;
        bool is_fence = g_str_has_prefix(start, fence) && blank <= indent + 3;
        if (is_fence && text_is_blank(start + strspn(start, "`~")) && depth-- == 0)
            return g_strdup(text->str);
        depth += is_fence && g_ascii_isalpha(start[strspn(start, "`~")]);
        g_string_append_printf(text, "%s\n", **line + MIN(blank, indent));
    }
    return NULL;
}

GArray *file_blocks_read(const char *reply, const char *const *names) {
    PATTERN(opening, "^[ \\t]*+(`{3,}+|~{3,}+)[^`]*$");
    GArray *blocks = g_array_new(FALSE, FALSE, sizeof(FileBlock));
    g_array_set_clear_func(blocks, (GDestroyNotify)file_block_clear);
    g_autofree char *spoken = reply_spoken(reply);
    g_auto(GStrv) lines = g_strsplit(spoken, "\n", -1);
    const char *above = "";
    for (char **line = lines; *line; line += *line != NULL) {
        g_autofree char *fence = pattern_first(&opening, *line, 1);
        if (!fence) {
            above = text_is_blank(*line) ? above : *line;
            continue;
        }
        size_t indent = strspn(*line, " \t");
        const char *label = *line++ + indent + strlen(fence);
        FileBlock block = {-1, .text = take_text(&line, fence, indent)};
        if (!block.text)
            break;
        name_block(&block, (const char *const[]){label, above, NULL}, names);
        g_array_append_val(blocks, block);
        above = "";
    }
    return blocks;
}

char *find_elision(const char *before, const char *after) {
    PATTERN(dots, "^(?:#|//|/\\*|--|<!--|;|%)? *[\\[(<]?(?:\\.{3}|…)[\\])>]? *(?:\\*/|-->)?$");
    PATTERN(
        remark,
        "(?i)(?:^(?:[\\[(<]|\\.{3}|…)|(?:^|\\s)(?:#|//|/\\*|--|<!--))(?:.*?\\b(?:"
        "(?:rest|remainder) of (?:the |your |this )?(?:\\w+ )?(?:code|file|function|class|module|program|script|implementation|method)s?"
        "|(?:rest|remaining|other|existing|previous|original|everything else|code|imports|functions?|methods?)\\b.{0,40}"
        "\\b(?:unchanged|omitted|untouched|as before|as above|(?:stays?|remains?|is|are) the same|go(?:es)? here)"
        "|omitted for brevity)\\b"
        "|[\\s.…(\\[]*(?:unchanged|no changes?(?: needed| here)?|(?:same )?as before|"
        "(?:keep )?(?:the )?(?:existing|remaining|other|previous|original) (?:code|functions|methods|imports|lines)(?: here)?)[\\s.…)\\]*/>-]*$)");
    enum { LONGEST_REMARK = 300 };
    g_auto(GStrv) lines = g_strsplit(after, "\n", -1);
    for (char **line = lines; *line; line++)
        if (strlen(g_strstrip(*line)) <= LONGEST_REMARK &&
            (pattern_matches(&dots, *line) || pattern_matches(&remark, *line)) &&
            !strstr(before, *line))
            return g_strdup(*line);
    return NULL;
}

void append_fenced(GString *out, const char *text) {
    size_t longest = 2;
    for (const char *at = text; (at = strchr(at, '`')); at += strspn(at, "`"))
        longest = MAX(longest, strspn(at, "`"));
    g_autofree char *fence = g_strnfill(longest + 1, '`');
    g_string_append_printf(out, "%s\n%s%s%s\n", fence, text,
                           !*text || g_str_has_suffix(text, "\n") ? "" : "\n", fence);
}
