// Passes a reply on while it is being written.
#include "model/reasoning.h"

#include <string.h>

static char *whole_characters(const char *text) {
    const char *end = NULL;
    g_utf8_validate(text, -1, &end);
    return g_strndup(text, (gsize)(end - text));
}

static void hold_back_stop(char *text, char *const *stops) {
    for (char *at = text; stops && *at; at++) {
        for (char *const *stop = stops; *stop; stop++) {
            if (g_str_has_prefix(*stop, at) || g_str_has_prefix(at, *stop)) {
                *at = '\0';
                return;
            }
        }
    }
}

// As reasoning_finish will drop it. All of the text, while that could be its start.
static gsize gap_after_reasoning(const ThinkScan *scan, const GString *text) {
    const char *expected = scan->markers->before_reply;
    if (g_str_has_prefix(expected, text->str))
        return text->len;
    gsize gap = g_str_has_prefix(text->str, expected) ? strlen(expected) : 0;
    return gap + strspn(text->str + gap, "\r\n");
}

char *relay_advance(Relay *relay, const Request *request, const ThinkScan *scan,
                    const GString *text, const GString *reasoning) {
    gsize gap = scan->markers ? gap_after_reasoning(scan, text) : 0;
    gsize from = gap + relay->text;
    g_autofree char *said =
        whole_characters(scan->is_past && from < text->len ? text->str + from : "");
    g_autofree char *thought = whole_characters(reasoning->str + relay->reasoning);
    hold_back_stop(said, request->stop);
    if (request_tools(request) && *said) {
        gsize plain = MAX(tool_text_plain_length(text->str + gap), relay->text);
        said[MIN(plain - relay->text, strlen(said))] = '\0';
    }
    relay->text += strlen(said);
    relay->reasoning += strlen(thought);
    g_autoptr(json_t) delta = json_pack("{ss* ss*}", "content", *said ? said : NULL,
                                        "reasoning_content", *thought ? thought : NULL);
    return json_object_size(delta) ? json_to_text(delta, 0) : NULL;
}
