#include "cli/person.h"

#include "base/text.h"
#include "cli/terminal.h"

#include <math.h>
#include <poll.h>
#include <unistd.h>

enum { INPUT_CHARACTERS = 600, LONGEST_REPLY = 256 };

FILE *person_terminal(void) {
    FILE *terminal = fopen("/dev/tty", "r+e");
    if (!terminal && isatty(STDIN_FILENO))
        terminal = fdopen(dup(STDIN_FILENO), "r+");
    if (terminal)
        setvbuf(terminal, NULL, _IONBF, 0);
    return terminal;
}

// Unlike a read, a poll is never restarted after Ctrl-C.
static bool read_line(FILE *terminal, char *line) {
    return poll(&(struct pollfd){fileno(terminal), POLLIN}, 1, -1) > 0 &&
           fgets(line, LONGEST_REPLY, terminal);
}

double person_score(const char *input, const char *thought, void *payload) {
    FILE *terminal = payload;
    g_autofree char *problem = text_excerpt(input, INPUT_CHARACTERS);
    terminal_print(terminal, STYLE_DIM, "\n%s\n", problem);
    terminal_print(terminal, STYLE_PLAIN, "\n%s\n\n", thought);
    for (char line[LONGEST_REPLY];;) {
        terminal_print(terminal, STYLE_GOOD, "Score from 0 to 10 (Ctrl-D stops): ");
        double score = NAN;
        if (!read_line(terminal, line))
            return NAN;
        if (text_to_number(g_strstrip(line), &score) && score >= 0 && score <= 10)
            return score;
    }
}
