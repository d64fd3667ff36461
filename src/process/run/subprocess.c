#include "process/run/subprocess.h"

#include "base/error.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "process/run/child.h"
#include "process/toolchains/toolchains.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

// Its length alone does not tell, as paths and secrets in it have been replaced.
bool subprocess_output_is_cut(const char *output) {
    return strlen(output) > LIMIT_CHECK_OUTPUT_BYTES / 4 && strstr(output, OUTPUT_GAP);
}

Subprocess *subprocess_new(char *const *argv, const char *folder, const char *input,
                           double timeout) {
    Subprocess *command = g_new(Subprocess, 1);
    *command = (Subprocess){g_strdupv((char **)argv), g_strdup(folder), g_strdup(input),
                            .timeout = timeout};
    return command;
}

void subprocess_free(Subprocess *command) {
    if (!command)
        return;
    g_strfreev(command->argv);
    g_free(command->folder);
    g_free(command->purpose);
    g_free(command->input);
    g_free(command->question);
    json_decref(command->edits);
    g_free(command);
}

void subprocess_result_free(SubprocessResult *result) {
    if (!result)
        return;
    g_free(result->output);
    g_free(result->errors);
    g_free(result);
}

// Returns whether there was any output.
static bool collect(ChildProcess *child, GString **texts, int wait_ms) {
    bool any = false;
    if (poll(child->streams, CHILD_STREAMS, wait_ms) <= 0)
        return false;
    child_answer(child);
    for (int i = CHILD_OUTPUT; i <= CHILD_ERRORS; i++) {
        if (!child->streams[i].revents)
            continue;
        child_read(child, i, texts[i]);
        child_trim_output(texts[i]);
        any = true;
    }
    return any;
}

static char *take_text(GString *bytes) {
    char *text = g_utf8_make_valid(bytes->str, (gssize)bytes->len);
    g_string_free(bytes, TRUE);
    return text;
}

// Until the program ends, is cancelled or runs out of time. Returns any other limit that it passed.
static char *watch(ChildProcess *child, double timeout, GString **texts,
                   const atomic_bool *cancelled) {
    gint64 deadline = g_get_monotonic_time() + (gint64)(timeout * G_USEC_PER_SEC);
    char *passed_limit = NULL;
    while (!child_has_ended(child) && !*cancelled && g_get_monotonic_time() < deadline &&
           !passed_limit) {
        collect(child, texts, CHILD_NAP_MS);
        passed_limit = child_passed_limit(child);
    }
    return passed_limit;
}

// Standard input is a file, so a program that never reads it cannot block us or raise SIGPIPE.
static ChildProcess *start(const Subprocess *command, GError **error) {
    g_autoptr(FILE) input = tmpfile();
    if (input && fprintf(input, "%s\n", command->input) >= 0 && fseek(input, 0, SEEK_SET) == 0)
        return child_start(command, fileno(input), "the check", error);
    fail(error, ERROR_CHECK, "cannot write the check's input to a temporary file: %s",
         g_strerror(errno));
    return NULL;
}

// A copy's path is new in each run, and would make every prompt that quotes it new too.
static void finish_in_copy(const WorkingCopy *copy, SubprocessResult *result) {
    const CopyPlaces *places = working_copy_places(copy);
    const char *changed = working_copy_changed_file(copy);
    char **texts[] = {&result->output, &result->errors};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        text_replace_path(texts[i], places->work, ".");
        text_replace_path(texts[i], places->home, "~");
        toolchains_tidy_output(texts[i]);
    }
    if (!changed)
        return;
    g_autofree char *name = g_utf8_make_valid(changed, -1);
    g_free(result->output);
    result->output = g_strdup_printf(
        "running the check changed %s. Only a file that git ignores may change", name);
    result->changed_a_file = true;
    result->status = 1;
}

static SubprocessResult *run_once(const Subprocess *command, const atomic_bool *cancelled,
                                  GError **error) {
    g_autoptr(ChildProcess) child = start(command, error);
    if (!child)
        return NULL;
    GString *texts[] = {g_string_new(NULL), g_string_new(NULL)};
    g_autofree char *passed_limit = watch(child, command->timeout, texts, cancelled);
    bool exited = child_has_ended(child) || passed_limit;
    int status = 0;
    bool has_status = child_end(child, &status);
    enum { BLOCKS_IN_A_PIPE = 64 };
    for (int i = 0; i < BLOCKS_IN_A_PIPE && collect(child, texts, 0); i++)
        continue;
    if (passed_limit) {
        g_string_assign(texts[CHILD_OUTPUT], passed_limit);
        status = 1;
    }
    SubprocessResult *result = g_new(SubprocessResult, 1);
    *result = (SubprocessResult){.status = status,
                                 .timed_out = !exited,
                                 .output = take_text(texts[CHILD_OUTPUT]),
                                 .errors = take_text(texts[CHILD_ERRORS])};
    if (command->copy)
        finish_in_copy(command->copy, result);
    if (!exited && *cancelled)
        fail(error, ERROR_CANCELLED, "cancelled");
    else if (!has_status)
        fail(error, ERROR_CHECK, "the exit status of the check `%s` cannot be had",
             command->argv[0]);
    else
        return result;
    subprocess_result_free(result);
    return NULL;
}

// Runs it on the files as they are, and keeps what it builds. A run with the user's variables may
// have written their secrets anywhere.
static SubprocessResult *run_unedited(const Subprocess *command, WorkingCopy *copy,
                                      const atomic_bool *cancelled, GError **error) {
    SubprocessResult *result = run_once(command, cancelled, error);
    if (result && !command->runs_as_for_user)
        working_copy_keep_build(copy, command->argv, !result->timed_out);
    return result;
}

// Builds hold their own paths, so each copy needs one of its own to start from.
static bool build_first(const Subprocess *command, WorkingCopy *copy, const atomic_bool *cancelled,
                        GError **error) {
    Subprocess first = *command;
    first.argv = working_copy_wanted_build(copy);
    if (!first.argv)
        return true;
    SubprocessResult *result = working_copy_prepare(copy, NULL, error)
                                   ? run_unedited(&first, copy, cancelled, error)
                                   : NULL;
    bool has_run = result != NULL;
    subprocess_result_free(result);
    return has_run;
}

static SubprocessResult *run_in_copy(const Subprocess *command, WorkingCopy *copy,
                                     const atomic_bool *cancelled, GError **error) {
    if (!snapshot_is_changed_by(command->snapshot, command->edits))
        return working_copy_prepare(copy, command->edits, error)
                   ? run_unedited(command, copy, cancelled, error)
                   : NULL;
    if (!build_first(command, copy, cancelled, error))
        return NULL;
    SubprocessResult *result = NULL;
    do {
        subprocess_result_free(result);
        result = working_copy_prepare(copy, command->edits, error)
                     ? run_once(command, cancelled, error)
                     : NULL;
    } while (result && working_copy_needs_full_build(copy));
    return result;
}

SubprocessResult *subprocess_run(const Subprocess *command, const atomic_bool *cancelled,
                                 GError **error) {
    if (!command->snapshot)
        return run_once(command, cancelled, error);
    WorkingCopy *copy = working_copy_take(command->snapshot);
    Subprocess placed = *command;
    placed.copy = copy;
    SubprocessResult *result = run_in_copy(&placed, copy, cancelled, error);
    working_copy_give_back(copy);
    return result;
}
