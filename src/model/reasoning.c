#include "model/reasoning.h"

#include "base/fence.h"
#include "base/limits.h"

#include <string.h>

const ThinkMarkers think_markers[] = {
    {"<think>", "</think>", "\n\n"},
    {"<|channel>thought", "<channel|>", ""},
    {"<|channel|>analysis<|message|>", "<|end|>", "<|start|>assistant<|channel|>final<|message|>",
     .is_required = true, .before_call = "<|start|>assistant"},
    {"[THINK]", "[/THINK]", ""},
    {"<seed:think>", "</seed:think>", ""},
    {"<ifm|think>", "</ifm|think>", ""},
    {"<mm:think>", "</mm:think>", ""},
    {"<|START_THINKING|>", "<|END_THINKING|>", ""},
    {"<|inner_prefix|>", "<|inner_suffix|>", ""},
    {"<|think|>", "<|end|>", "<|begin|>assistant<|content|>", .before_call = "<|begin|>assistant"},
    {"<thinking>", "</thinking>", "\n\n"},
    {"<thought>", "</thought>", "\n\n"},
    {0},
};

bool think_parse(const char *text, Think *think) {
    guint64 tokens = 0;
    bool is_on = g_ascii_strcasecmp(text, "on") == 0;
    if (!is_on && g_ascii_strcasecmp(text, "off") != 0 &&
        !g_ascii_string_to_unsigned(text, 10, 0, LIMIT_REPLY_TOKENS, &tokens, NULL))
        return false;
    *think = (Think){is_on || tokens ? THINK_ON : THINK_OFF, (guint)tokens};
    return true;
}

guint reasoning_allowance(const Request *request, bool has_run_out) {
    enum { LONG_ALLOWANCE = 4 * REASONING_ALLOWANCE };
    const Think *think = &request->settings.think;
    if (think->tokens)
        return think->tokens;
    if (think->mode == THINK_ON)
        return has_run_out ? LONG_ALLOWANCE : REASONING_ALLOWANCE;
    return has_run_out ? MAX(REASONING_ALLOWANCE, request->max_tokens) : 0;
}

static void move_start(GString *text, gsize length, gsize dropped, GString *reasoning) {
    g_string_append_len(reasoning, text->str, (gssize)length);
    g_string_erase(text, 0, (gssize)(length + dropped));
}

static void look_for_opening(ThinkScan *scan, GString *text) {
    enum { MOST_SPACE = 64 };
    gsize space = strspn(text->str, " \t\r\n");
    bool may_open = false;
    for (const ThinkMarkers *markers = think_markers; markers->open; markers++) {
        if (g_str_has_prefix(text->str + space, markers->open)) {
            scan->markers = markers;
            g_string_erase(text, 0, (gssize)(space + strlen(markers->open)));
            return;
        }
        may_open |= g_str_has_prefix(markers->open, text->str + space);
    }
    scan->is_past = !may_open || space > MOST_SPACE;
}

bool reasoning_scan(ThinkScan *scan, GString *text, GString *reasoning) {
    if (!scan->is_past && !scan->markers)
        look_for_opening(scan, text);
    if (scan->is_past || !scan->markers)
        return scan->is_past;
    gsize length = strlen(scan->markers->close);
    const char *close = memmem(text->str, text->len, scan->markers->close, length);
    if (close)
        move_start(text, close - text->str, length, reasoning);
    else if (text->len > length) // the end may be the start of the marker
        move_start(text, text->len - length, 0, reasoning);
    return scan->is_past = close != NULL;
}

// Whether a fenced block is open at `at`, and is closed later.
static bool is_in_block(const char *text, const char *at) {
    bool is_open = fence_starts(text);
    for (const char *fence = text; (fence = fence_next_line(fence)) && fence <= at;)
        is_open = !is_open;
    bool closes = false;
    for (const char *fence = at; (fence = fence_next_line(fence));)
        closes = !closes;
    return is_open && closes;
}

// At the start of a line, which a reply that only speaks of the marker seldom gives it.
static void look_for_lone_closing(ThinkScan *scan, GString *text, GString *reasoning) {
    const char *close = strstr(text->str, think_markers->close);
    if (!close || (close > text->str && close[-1] != '\n') ||
        g_strstr_len(text->str, close - text->str, think_markers->open) ||
        is_in_block(text->str, close))
        return;
    scan->markers = think_markers;
    move_start(text, close - text->str, strlen(think_markers->close), reasoning);
}

void reasoning_finish(ThinkScan *scan, GString *text, GString *reasoning) {
    if (!reasoning_scan(scan, text, reasoning) && scan->markers)
        move_start(text, text->len, 0, reasoning);
    if (!scan->markers)
        look_for_lone_closing(scan, text, reasoning);
    if (!scan->markers)
        return;
    if (g_str_has_prefix(text->str, scan->markers->before_reply))
        g_string_erase(text, 0, (gssize)strlen(scan->markers->before_reply));
    g_string_erase(text, 0, (gssize)strspn(text->str, "\r\n"));
}

gint64 reasoning_share(gint64 tokens, gsize reasoning_bytes, gsize reply_bytes) {
    double share =
        reasoning_bytes ? (double)reasoning_bytes / (double)(reasoning_bytes + reply_bytes) : 0;
    return (gint64)((double)tokens * share);
}
