#include "read/reply_cleanup.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

#define THINK_TAG "(?:think|thinking|thought|reasoning)"
#define LIST_MARKER \
    "(?:[-*+•] +|\\(?\\d{1,3}[.)] +(?![-+*/×÷−=] )|(?:step|option|idea|candidate) *\\d+ *[:.)] *)"

PATTERN(fence, "^\\s*(?:```|~~~)[\\w+#-]*\\s*$");

char *prose_without_thinking(const char *reply) {
    PATTERN(carriage_return, "\\r\\n?");
    PATTERN(tag, "(?i)(?<![\"'`])<(/?)" THINK_TAG ">|<(/?)" THINK_TAG ">(?![\"'`])"); // not quoted
    g_autofree char *text = g_strdup(reply ? reply : "");
    if (strchr(text, '\r'))
        pattern_replace(&carriage_return, &text, "\n");
    GString *spoken = g_string_new(NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int position = 0;
    bool thinking = false;
    g_regex_match(pattern_regex(&tag), text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start;
        int end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        bool closing = text[start + 1] == '/';
        if (!thinking && closing) // the chat template opened the block
            g_string_truncate(spoken, 0);
        else if (!thinking)
            g_string_append_len(spoken, text + position, start - position);
        thinking = !closing;
        position = end;
    }
    if (!thinking)
        g_string_append(spoken, text + position);
    return g_string_free(spoken, FALSE);
}

static void drop_pleasantries(char **text) {
    PATTERN(
        closing,
        "(?i)(?:^|(?<=[.!?)*] ))[ *_]*(?:(?:please |just )?(?:let me know|feel free|"
        "don'?t hesitate)|(?:i )?hope (?:this|that|these|it)\\b|is there anything|"
        "(?:would|do) you (?:like|want|need)|if you (?:have any|need|want|'d like|would like)|"
        "if you'd like|good luck|happy (?:to help|\\w+ing!)|glad (?:to|i)|have (?:fun|a \\w+ day)|"
        "(?:cheers|enjoy|thanks|thank you)!).{0,300}$");
    enum { MOST_LINES = 8 };
    for (int dropped = 0; dropped < MOST_LINES; dropped++) {
        char *last_line = strrchr(g_strchomp(*text), '\n');
        last_line = last_line ? last_line + 1 : *text;
        g_autofree char *found = pattern_first(&closing, last_line, 0);
        char *start = found ? last_line + strlen(last_line) - strlen(found) : *text;
        char *before = start;
        while (before > *text && g_ascii_isspace(before[-1]))
            before--;
        if (before == *text || before[-1] == ':') // it is the answer itself
            return;
        *start = '\0';
    }
}

char *prose_bare(const char *reply) {
    PATTERN(fence_line, "(?m)^[ \\t]*(?:```|~~~)[\\w+#-]*[ \\t]*$\\n?|^```|```$|(?<=: )```\\w*");
    char *text = prose_without_thinking(reply);
    pattern_replace(&fence_line, &text, "");
    drop_pleasantries(&text);
    return g_strstrip(text);
}

char *prose_without_emphasis(const char *text) {
    PATTERN(strong, "(?<![\\w)*])(\\*\\*\\*?)(?=[^\\s*])(.{1,500}?)(?<=\\S)\\1(?![\\d(])");
    PATTERN(slanted, "(?<![\\w)*])([*_])(?=[^\\s*_])([^\\n]{1,500}?)(?<=[^\\s*_])\\1(?![\\w(*])");
    PATTERN(code, "`([^`\\n]{1,500})`");
    char *plain = g_strdup(text);
    if (strpbrk(plain, "*_`")) {
        pattern_replace(&strong, &plain, "\\2");
        pattern_replace(&slanted, &plain, "\\2");
        pattern_replace(&code, &plain, "\\1");
    }
    return plain;
}

char *prose_plain_line(const char *line) {
    PATTERN(marker, "(?i)^(?:> *|#{1,3} +)?" LIST_MARKER "{0,2}");
    char *plain = g_strstrip(prose_without_emphasis(line));
    g_autofree char *found = pattern_first(&marker, plain, 0);
    if (found)
        memmove(plain, plain + strlen(found), strlen(plain) - strlen(found) + 1);
    return plain;
}

static char *last_boxed(const char *text, const char **position) {
    static const char opening[] = "\\boxed{";
    *position = g_strrstr(text, opening);
    if (!*position)
        return NULL;
    const char *inside = *position + strlen(opening);
    int depth = 1;
    for (const char *at = inside; *at; at++) {
        depth += (*at == '{') - (*at == '}');
        if (depth == 0)
            return g_strndup(inside, (size_t)(at - inside));
    }
    return NULL;
}

// The position after the last marker, or NULL. A "####" that heads a section is no marker.
static const char *after_last_marker(const char *text, bool *inside_bold) {
    PATTERN(marker, "(?im)(\\*\\*)?\\banswer(\\*\\*)? ?[:：](\\*\\*)?"
                    "|^#{1,6} +(?:final )?answer *$|^ *\\*\\*(?:final )?answer\\*\\* *$"
                    "|####(?= *[^\\s#][^\\n]*\\s*\\z| *[-$]?[\\d.,/]+ *$)");
    g_autoptr(GMatchInfo) match = NULL;
    PATTERN(aside, "(?i)\\b(?:verify|check|confirm|explain|justify)(?:ing)? (?:the|this|our|my) $");
    enum { ASIDE_BYTES = 24 };
    int start = 0;
    int end = -1;
    g_regex_match(pattern_regex(&marker), text, 0, &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int at = 0;
        g_match_info_fetch_pos(match, 0, &at, NULL);
        g_autofree char *before =
            g_utf8_make_valid(text + MAX(at - ASIDE_BYTES, 0), MIN(at, ASIDE_BYTES));
        if (end < 0 || !pattern_matches(&aside, before))
            g_match_info_fetch_pos(match, 0, &start, &end);
    }
    if (end < 0)
        return NULL;
    while (start > 0 && text[start - 1] != '\n')
        start--;
    *inside_bold = false;
    for (int i = start; i + 1 < end; i++)
        if (text[i] == '*' && text[i + 1] == '*')
            *inside_bold = !*inside_bold;
    return text + end;
}

char *prose_marked_answer(const char *text) {
    bool inside_bold = false;
    const char *marked = after_last_marker(text, &inside_bold);
    const char *box = NULL;
    char *boxed = last_boxed(text, &box);
    if (boxed && (!marked || box >= marked))
        return boxed;
    g_free(boxed);
    if (!marked)
        return NULL;
    GString *answer = g_string_new(marked);
    const char *bold_end = strstr(marked, "**");
    if (inside_bold && bold_end)
        g_string_erase(answer, bold_end - marked, 2);
    return g_string_free(answer, FALSE);
}

bool prose_is_answer_line(const char *plain_line) {
    PATTERN(answer,
            "(?i)^(?:(?:the )?(?:final )?answer ?[:：]|#### *[-$]?\\d|[$\\\\(\\[ ]*\\\\boxed\\{)");
    return pattern_matches(&answer, plain_line);
}

static bool is_greeting(const char *plain_line) {
    PATTERN(greeting, "(?i)^(?:sure|certainly|of course|okay|ok|alright|absolutely|great)[,!]"
                      "|^(?:here(?: is| are|'s|’s)|below (?:is|are)) .{0,80}\\b(?:steps?|ideas?|"
                      "options?|moves?|possibilities|suggestions?)\\b[^:]*$|:$|^[-=*_ ]{3,}$");
    return pattern_matches(&greeting, plain_line);
}

// An "Answer:" with nothing after it owns the next line, or the code block that follows.
static char *take_answer(char ***line, const char *plain) {
    GString *answer = g_string_new(plain);
    char **next = *line + 1;
    while (*next && text_is_blank(*next))
        next++;
    if (g_str_has_suffix(plain, ":") && *next) {
        bool fenced = pattern_matches(&fence, *next);
        g_string_append_printf(answer, "%s%s", fenced ? "\n" : " ", *next);
        while (fenced && next[1]) {
            g_string_append_printf(answer, "\n%s", *++next);
            fenced = !pattern_matches(&fence, *next);
        }
        *line = next;
    }
    return g_string_free(answer, FALSE);
}

static bool is_list_item(const char *line) {
    PATTERN(item, "(?i)^[ *#]{0,6}?" LIST_MARKER "[ *]*\\S");
    return pattern_matches(&item, line);
}

// Lines indented under a list item are part of it.
static char *take_item(char ***line, const char *plain) {
    GString *item = g_string_new(plain);
    size_t indent = strspn(**line, " \t");
    for (char **next = *line + 1; *next && strspn(*next, " \t") > indent + 1; next++) {
        g_autofree char *more = prose_plain_line(*next);
        g_string_append_printf(item, "%s%s", *more ? " " : "", more);
        *line = next;
    }
    return g_string_free(item, FALSE);
}

static guint count_lines(const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    guint count = 0;
    for (char **line = lines; *line; line++)
        count += !text_is_blank(*line);
    return count;
}

Items prose_items(const char *reply, bool everything) {
    g_autofree char *text = prose_without_thinking(reply);
    Items items = {.dropped = count_lines(text)};
    drop_pleasantries(&text);
    items.dropped -= count_lines(text);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    bool has_list = false;
    for (char **line = lines; *line && !has_list; line++)
        has_list = is_list_item(*line);
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (char **line = lines; *line; line++) {
        if (text_is_blank(*line) || pattern_matches(&fence, *line))
            continue;
        g_autofree char *plain = prose_plain_line(*line);
        if (prose_is_answer_line(plain)) {
            g_autofree char *answer = take_answer(&line, plain);
            g_strv_builder_add(kept, answer);
        } else if (*plain && !everything && is_list_item(*line)) {
            g_autofree char *item = take_item(&line, plain);
            g_strv_builder_add(kept, item);
        } else if (*plain && (everything || (!has_list && !is_greeting(plain)))) {
            g_strv_builder_add(kept, plain);
        } else {
            items.dropped++;
        }
    }
    items.lines = g_strv_builder_end(kept);
    return items;
}

char *prose_single_item(const char *reply) {
    PATTERN(label, "(?i)^next step: *");
    g_autofree char *text = prose_bare(reply);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    char **first = lines;
    for (; *first && first[1]; first++) {
        g_autofree char *plain = prose_plain_line(*first);
        if (*plain && !is_greeting(plain))
            break;
    }
    g_autofree char *rest = g_strjoinv("\n", first);
    char *item =
        first[0] && first[1] ? g_strstrip(prose_without_emphasis(rest)) : prose_plain_line(rest);
    pattern_replace(&label, &item, "");
    return item;
}

void items_clear(Items *items) {
    g_strfreev(items->lines);
}
