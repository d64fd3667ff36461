#include "cli/line_editor.h"

#include "cli/terminal.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <unistd.h>

#define BLOCK_MARK "\"\"\""

enum { HISTORY_LINES = 1000, PASTE_MS = 20 };

struct LineEditor {
    bool is_terminal;
    bool was_interrupted; // the last read was
    char *history_path;   // NULL if none is kept
    // libedit's functions, which are NULL without it.
    char *(*readline)(const char *prompt);
    int (*add_history)(const char *line);
    int (*write_history)(const char *path);
};

// Ctrl-C then only ends the read that is under way.
static void ignore_interrupt(int signal_number) {
}

static char *open_history(void *library) {
    int (*read_history)(const char *path);
    void (*stifle_history)(int lines);
    *(void **)&read_history = dlsym(library, "read_history");
    *(void **)&stifle_history = dlsym(library, "stifle_history");
    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "reckon", NULL);
    char *path = g_build_filename(folder, "chat_history", NULL);
    g_mkdir_with_parents(folder, 0700);
    close(open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    read_history(path);
    stifle_history(HISTORY_LINES);
    return path;
}

LineEditor *line_editor_new(bool keeps_history) {
    LineEditor *editor = g_new0(LineEditor, 1);
    editor->is_terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    void *library = editor->is_terminal ? dlopen(LINE_EDITOR_LIBRARY, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (editor->is_terminal && !library)
        print_error(0, "for line editing and history, install the package libedit2");
    if (!library)
        return editor;
    setlocale(LC_CTYPE, "C.UTF-8"); // as all of Reckon's text is
    *(void **)&editor->readline = dlsym(library, "readline");
    *(void **)&editor->add_history = dlsym(library, "add_history");
    *(void **)&editor->write_history = dlsym(library, "write_history");
    editor->history_path = keeps_history ? open_history(library) : NULL;
    return editor;
}

void line_editor_free(LineEditor *editor) {
    g_free(editor->history_path);
    g_free(editor);
}

static char *read_line(LineEditor *editor, const char *prompt) {
    char *line = NULL;
    errno = 0;
    if (editor->readline) {
        line = editor->readline(prompt);
    } else {
        fputs(editor->is_terminal ? prompt : "", stdout);
        fflush(stdout);
        if (getline(&line, &(size_t){0}, stdin) < 0)
            g_clear_pointer(&line, free);
        clearerr(stdin);
    }
    editor->was_interrupted = !line && errno == EINTR;
    char *valid = line ? g_strchomp(g_utf8_make_valid(line, -1)) : NULL;
    free(line);
    return valid;
}

// A terminal in line mode would hide a last line that has no line end yet.
static bool has_typed_input(int milliseconds) {
    struct termios usual;
    tcgetattr(STDIN_FILENO, &usual);
    struct termios raw = usual;
    raw.c_lflag &= ~(tcflag_t)ICANON;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    bool has_input = poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, milliseconds) > 0;
    tcsetattr(STDIN_FILENO, TCSANOW, &usual);
    return has_input;
}

// Input that follows a line at once was pasted with it, unless it was typed ahead of the prompt.
static char *read_message(LineEditor *editor) {
    bool may_be_paste = editor->readline && !has_typed_input(0);
    g_autofree char *first = read_line(editor, ">>> ");
    if (!first)
        return NULL;
    bool is_block = g_str_has_prefix(first, BLOCK_MARK);
    g_autoptr(GString) text = g_string_new(first + (is_block ? strlen(BLOCK_MARK) : 0));
    while (is_block ? !g_str_has_suffix(text->str, BLOCK_MARK)
                    : may_be_paste && *first != '/' && has_typed_input(PASTE_MS)) {
        g_autofree char *next = read_line(editor, "... ");
        if (!next)
            return editor->was_interrupted ? NULL : g_strdup(text->str);
        g_string_append(g_string_append_c(text, '\n'), next);
    }
    return g_strstrip(g_strndup(text->str, text->len - (is_block ? strlen(BLOCK_MARK) : 0)));
}

char *line_editor_read(LineEditor *editor) {
    if (editor->is_terminal)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = ignore_interrupt}, NULL);
    char *message = read_message(editor);
    if (!message && editor->is_terminal)
        putchar('\n');
    if (!message)
        return editor->was_interrupted ? g_strdup("") : NULL;
    if (*message && editor->add_history)
        editor->add_history(message);
    if (*message && editor->history_path)
        editor->write_history(editor->history_path);
    return message;
}
