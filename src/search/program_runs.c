#include "search/program_runs.h"

#include "base/fence.h"
#include "base/pattern.h"
#include "base/processors.h"
#include "base/text.h"
#include "process/run/interpreter.h"
#include "process/sandbox/sandbox.h"
#include "read/reply/cleanup.h"

#include <string.h>

// Outside a code block, a bare answer such as "18" would pass for a program.
char *program_in_reply(const char *reply) {
    g_autofree char *spoken = strip_reasoning(reply);
    bool has_code = fence_find(spoken) || strstr(spoken, "~~~") || strstr(spoken, "print(");
    return has_code ? answer_read(&(AnswerReader){ANSWER_CODE}, reply) : NULL;
}

ProgramRuns program_runs_new(Search *search) {
    return (ProgramRuns){search, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void program_runs_clear(ProgramRuns *runs) {
    g_hash_table_unref(runs->started);
}

// The paths that the task lends to its checks are not lent to it, as what it prints is shown.
static Subprocess *command_for(const Problem *problem, const char *program) {
    const TaskChecks *checks = &problem->task->checks;
    const char *argv[] = {"python3", "-sBc", builtin_text("base/run_program.py"),
                          answer_type_names[problem->reader.type], NULL};
    Subprocess *command = subprocess_new((char *const *)argv, "/", program, checks->timeout);
    command->question = g_strdup(program);
    command->jobs = checks->jobs ? checks->jobs : processor_count();
    command->confinement = CONFINEMENT_ON;
    command->stays_confined = sandbox_check(NULL);
    command->is_built_in = true;
    command->program = python_interpreter();
    return command;
}

Future *program_start(ProgramRuns *runs, const char *program) {
    Future *future = g_hash_table_lookup(runs->started, program);
    if (!future) {
        future =
            scheduler_command(runs->search->calls, command_for(runs->search->problem, program));
        g_hash_table_insert(runs->started, g_strdup(program), future);
    }
    return future;
}

// The harness explains on standard error, and the sandbox names a limit on standard output.
static char *failure_of(const SubprocessResult *result, const Task *task) {
    if (result->timed_out)
        return g_strdup_printf("the program timed out after %g s", task->checks.timeout);
    const char *said = text_is_blank(result->errors) ? result->output : result->errors;
    if (result->status && !text_is_blank(said))
        return text_trimmed(said);
    return g_strdup_printf("the program %s %d before it gave an answer",
                           result->status < 0 ? "died of signal" : "exited with",
                           ABS(result->status));
}

ProgramOutput program_wait(ProgramRuns *runs, const char *program) {
    Search *search = runs->search;
    g_autoptr(GError) error = NULL;
    const SubprocessResult *result =
        scheduler_wait_for_command(search->calls, program_start(runs, program), &error);
    search_note_error(search, error);
    if (!result)
        return (ProgramOutput){0};
    g_autoptr(json_t) report =
        result->status || result->timed_out ? NULL : json_loads(result->output, 0, NULL);
    const char *line = json_text_at(report, "answer");
    const char *rounded = json_text_at(report, "rounded");
    if (line && rounded)
        return (ProgramOutput){g_strdup(line), g_strdup(rounded)};
    return (ProgramOutput){.failure = failure_of(result, search->task),
                           .timed_out = result->timed_out};
}

void program_output_clear(ProgramOutput *output) {
    g_free(output->line);
    g_free(output->rounded);
    g_free(output->failure);
}

// The only option that starts or ends with these words, or NULL.
static const char *option_with(const ChoiceOptions *options, const char *words) {
    g_autofree char *start = g_strconcat(words, " ", NULL);
    g_autofree char *end = g_strconcat(" ", words, NULL);
    const char *found = NULL;
    guint count = 0;
    for (guint i = 0; i < options->count; i++)
        if (g_str_has_prefix(options->texts[i], start) ||
            g_str_has_suffix(options->texts[i], end)) {
            found = options->texts[i];
            count++;
        }
    bool is_negated = found && (strstr(found, "not ") || strstr(found, " than "));
    return count == 1 && !is_negated && choice_options_find(options, words) < 0 ? found : NULL;
}

// Where the choices are yes and no, a program still prints a truth value. It also prints "green"
// for "green hat".
static const char *as_choice(const AnswerReader *reader, const char *line) {
    const char *option = strlen(line) > 2 ? option_with(answer_options(reader), line) : NULL;
    if (option)
        return option;
    const char *word = g_str_equal(line, "True") ? "yes" : g_str_equal(line, "False") ? "no" : NULL;
    return word && choice_options_find(answer_options(reader), word) >= 0 ? word : line;
}

char *program_read_line(const Search *search, const char *line) {
    const AnswerReader *reader = &search->problem->reader;
    if (reader->type == ANSWER_REGEX)
        return answer_read(reader, line);
    PATTERN(two_numbers, "\\d \\d"); // print(160, 300) is no 160 300, as a person might write that
    if ((reader->type == ANSWER_NUMBER || reader->type == ANSWER_MATH) &&
        pattern_matches(&two_numbers, line))
        return NULL;
    g_autofree char *marked = g_strconcat("Answer: ", as_choice(reader, line), NULL);
    return answer_read(reader, marked);
}
