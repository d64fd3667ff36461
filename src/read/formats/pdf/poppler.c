#include "read/formats/pdf/poppler.h"

#include "base/limits.h"
#include "process/run/child.h"

// The boxes of a text's words take some twenty times its bytes.
#define MOST_OUTPUT_BYTES ((gsize)64 * LIMIT_INPUT_BYTES)

// The shell sets the limit on memory, and then becomes the program.
static Subprocess *limited_command(const char *const *command) {
    g_autofree char *script =
        g_strdup_printf("ulimit -v %d 2>/dev/null; exec \"$@\"", LIMIT_CONVERSION_MEMORY_MIB << 10);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char *[]){"/bin/sh", "-c", script, "sh", NULL});
    g_strv_builder_addv(builder, (const char **)command);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return subprocess_new(words, NULL, "", 0);
}

// Reads until the program has closed both of its streams.
static PopplerOutcome follow(ChildProcess *child, gint64 deadline, PopplerReader *read,
                             void *payload, GString *errors) {
    g_autoptr(GString) output = g_string_new(NULL);
    struct pollfd *streams = child->streams;
    for (gsize bytes = 0; !child_has_ended(child) || streams[CHILD_OUTPUT].fd >= 0 ||
                          streams[CHILD_ERRORS].fd >= 0;) {
        if (g_get_monotonic_time() > deadline)
            return POPPLER_TOO_SLOW;
        if (poll(streams, CHILD_STREAMS, CHILD_NAP_MS) <= 0)
            continue;
        if (streams[CHILD_ERRORS].revents) {
            child_read(child, CHILD_ERRORS, errors);
            child_trim_output(errors);
        }
        if (streams[CHILD_OUTPUT].revents) {
            gsize held = output->len;
            child_read(child, CHILD_OUTPUT, output);
            bytes += output->len - held;
            if (bytes > MOST_OUTPUT_BYTES || !read(payload, output) ||
                output->len > LIMIT_INPUT_BYTES)
                return POPPLER_TOO_LARGE;
        }
    }
    int status = 0;
    return child_end(child, &status) && !status ? POPPLER_DONE : POPPLER_FAILED;
}

PopplerOutcome poppler_run(const PopplerInput *input, const char *const *command,
                           PopplerReader *read, void *payload, char **errors) {
    g_autofree char *program = g_find_program_in_path(command[0]);
    if (!program)
        return POPPLER_MISSING;
    g_autoptr(Subprocess) limited = limited_command(command);
    g_autoptr(GString) printed = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(ChildProcess) child = child_start(limited, input->descriptor, command[0], &error);
    PopplerOutcome outcome =
        child ? follow(child, input->deadline, read, payload, printed) : POPPLER_FAILED;
    if (errors)
        *errors = g_utf8_make_valid(error ? error->message : printed->str, -1);
    return outcome;
}
