// What a person types into `reckon chat`, with editing and history by libedit.
#pragma once

#include <glib.h>
#include <stdbool.h>

#define LINE_EDITOR_LIBRARY "libedit.so.2"

typedef struct LineEditor LineEditor;

// With no terminal, it reads plain lines. `keeps_history` saves them for later chats.
LineEditor *line_editor_new(bool keeps_history);
void line_editor_free(LineEditor *editor);

// The next message: a line, the lines that were pasted together, or those between two of """.
// It is empty after Ctrl-C, and NULL at the end of the input.
char *line_editor_read(LineEditor *editor);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineEditor, line_editor_free)
