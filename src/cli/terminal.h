// Writing for people. Text from users and models can never steer the terminal.
#pragma once

#include "reckon.h"

#include <glib.h>
#include <stdio.h>

typedef enum { STYLE_PLAIN, STYLE_DIM, STYLE_GOOD, STYLE_BAD } Style;

// Control characters other than line feed and tab are spelt out.
void terminal_print(FILE *stream, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

// Print "reckon: MESSAGE" to standard error, and return `code`. The second frees the error.
int print_error(int code, const char *format, ...) G_GNUC_PRINTF(2, 3);
int print_failure(reckon_code code, reckon_error *error);
// The same, with the exit code for that error.
int print_gerror(const GError *error);

// Whether standard error can show a line that is rewritten in place.
bool terminal_is_live(void);

// Shows "TEXT, 1.5 s | DETAIL" on that line, cut to the terminal's width. `detail` may be NULL. A
// thread keeps the seconds running until the line is cleared, and puts it back below other output.
void terminal_status(const char *text, const char *detail);
void terminal_clear_status(void);

// To the file, or with NULL to standard output. Returns the exit code.
int write_output(const char *text, const char *path);

// Has `handler` take the first Ctrl-C or SIGTERM; a second ends the program. NULL undoes that.
void on_interrupt(void (*handler)(int signal_number));
