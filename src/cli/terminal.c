#include "cli/terminal.h"

#include "base/error.h"
#include "base/monitor.h"
#include "base/text.h"
#include "cli/command.h"

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock; // held for all that is written to the terminal
    char *text, *detail;  // NULL while there is no status
    gint64 since;         // when there began to be one
    bool is_drawn;
    bool is_mid_line; // other output has left the cursor there
    bool has_thread;
} status = {PTHREAD_MUTEX_INITIALIZER};

static bool understands_escapes(FILE *stream) {
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool terminal_is_live(void) {
    return understands_escapes(stderr);
}

static void erase_status(void) {
    if (status.is_drawn)
        fputs("\r\033[K", stderr);
    status.is_drawn = false;
}

static void draw_status(void) {
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    int room = (size.ws_col ? size.ws_col : 80) - 1;
    double seconds = (double)(g_get_monotonic_time() - status.since) / G_USEC_PER_SEC;
    g_autofree char *whole =
        g_strdup_printf("%s, %.1f s%s%s", status.text, seconds, status.detail ? " | " : "",
                        status.detail ? status.detail : "");
    g_autofree char *excerpt = text_excerpt(whole, (size_t)room + 2);
    g_autofree char *line = text_harmless(excerpt);
    char *end = line;
    while (*end && (room -= g_unichar_iswide(g_utf8_get_char(end)) ? 2 : 1) >= 0)
        end = g_utf8_next_char(end);
    *end = '\0';
    fprintf(stderr, "\r%s\033[K", line);
    status.is_drawn = true;
}

static void *keep_drawing(void *unused) {
    enum { REDRAW_USEC = 250000 };
    for (;;) {
        g_usleep(REDRAW_USEC);
        pthread_mutex_lock(&status.lock);
        if (status.text && !status.is_mid_line)
            draw_status();
        pthread_mutex_unlock(&status.lock);
    }
    return NULL;
}

void terminal_status(const char *text, const char *detail) {
    enum { LONGEST_DETAIL = 300 };
    pthread_mutex_lock(&status.lock);
    if (!status.text)
        status.since = g_get_monotonic_time();
    if (!status.has_thread)
        pthread_detach(thread_start(keep_drawing, NULL));
    status.has_thread = true;
    status.is_mid_line = false;
    g_free(status.text);
    g_free(status.detail);
    status.text = g_strdup(text);
    status.detail = detail ? text_excerpt(detail, LONGEST_DETAIL) : NULL;
    draw_status();
    pthread_mutex_unlock(&status.lock);
}

void terminal_clear_status(void) {
    pthread_mutex_lock(&status.lock);
    erase_status();
    g_clear_pointer(&status.text, g_free);
    g_clear_pointer(&status.detail, g_free);
    pthread_mutex_unlock(&status.lock);
}

void terminal_print(FILE *stream, Style style, const char *format, ...) {
    static const char *const codes[] = {"", "\033[2m", "\033[1;32m", "\033[1;31m"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *safe = text_harmless(text);
    bool styled = style != STYLE_PLAIN && understands_escapes(stream) && !g_getenv("NO_COLOR");
    pthread_mutex_lock(&status.lock);
    erase_status();
    fprintf(stream, "%s%s%s", styled ? codes[style] : "", safe, styled ? "\033[0m" : "");
    status.is_mid_line = !g_str_has_suffix(safe, "\n");
    pthread_mutex_unlock(&status.lock);
}

int print_error(int code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    terminal_print(stderr, STYLE_PLAIN, "reckon: %s\n", text);
    return code;
}

int print_failure(reckon_code code, reckon_error *error) {
    if (error)
        print_error(0, "%s", reckon_error_message(error));
    reckon_error_free(error);
    return (int)code;
}

int print_gerror(const GError *error) {
    return print_error(error_is(error, ERROR_USAGE) ? EXIT_USAGE : EXIT_BROKEN, "%s",
                       error->message);
}

int write_output(const char *text, const char *path) {
    if (!path) {
        if (isatty(STDOUT_FILENO))
            terminal_print(stdout, STYLE_PLAIN, "%s", text);
        else
            fputs(text, stdout);
        return 0;
    }
    FILE *file = fopen(path, "we");
    bool written = file && fputs(text, file) >= 0;
    if ((file && fclose(file) != 0) || !written)
        return print_error(EXIT_BROKEN, "cannot write %s: %s", path, file_error_text(errno));
    return 0;
}

void on_interrupt(void (*handler)(int signal_number)) {
    struct sigaction action = {.sa_handler = handler ? handler : SIG_DFL,
                               .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}
