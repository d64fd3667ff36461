#include "kinds/files/files.h"

#include "base/error.h"
#include "base/text.h"
#include "kinds/files/workspace.h"
#include "search/answers.h"

static char *lint(Search *search, guint *errors, GError **error) {
    fail(error, ERROR_USAGE, "a task that rewrites files has no rehearsal");
    return NULL;
}

// A draft is a diff, and the model sees it as the files that it gives.
static Request *build_request(Search *search, const Problem *problem, PromptId prompt,
                              const Bindings *bindings) {
    Bindings all = *bindings;
    g_autofree char *files = all.draft ? rewriting_show(problem->task->state, all.draft) : NULL;
    all.draft = files;
    return prompt_request(problem, prompt, &all);
}

// A reply rewrites the nearest draft above it. A credential that was masked in a file is put back.
static void read_rewrite(Search *search, Thought *thought, const char *reply) {
    const Problem *problem = search->problem;
    g_autofree char *text = g_strdup(reply);
    secrets_restore(scheduler_secrets(search->calls), problem->text, &text);
    const Thought *draft = thought_parent(thought);
    while (draft && !draft->answer)
        draft = thought_parent(draft);
    Rewrite rewrite =
        rewriting_read(problem->task->state, json_text_at(problem->fields, "instruction"),
                       draft ? draft->answer : "", text);
    thought->answer = rewrite.diff;
    g_free(thought->remark);
    thought->remark = rewrite.remark;
}

static void add_question_fields(const Problem *problem, json_t *question) {
    enum { INPUT_CHARACTERS = 200 };
    const ProjectWorkspace *workspace = problem->state;
    g_autofree char *input =
        text_excerpt(json_text_at(problem->fields, "instruction"), INPUT_CHARACTERS);
    json_object_set_new(question, "input", json_string(input));
    if (workspace && workspace->start) {
        json_object_set_new(question, "start_score", json_number_or_null(workspace->start->score));
        json_object_set_new(question, "start_feedback",
                            json_text_or_null(workspace->start->feedback));
    }
    json_object_set_new(question, "minimize", json_boolean(problem->task->scoring.minimizes));
}

// The task's state is its Project.
const TaskKind files_kind = {
    .free_task_state = (GDestroyNotify)project_free,
    .lint = lint,
    .open_run = workspace_open,
    .close_run = workspace_close,
    .add_secrets = workspace_add_secrets,
    .masks_input = true,
    .begin_run = files_begin_run,
    .end_run = files_end_run,
    .indivisible_job = "rewrite files",
    .tune_skips = "io",
    .build_request = build_request,
    .read_answer = read_rewrite,
    .answers_are_diffs = true,
    .runs_answers = true,
    .adapt_command = workspace_adapt_command,
    .verify = files_verify,
    .feedback = check_report,
    .add_question_fields = add_question_fields,
};

Task *files_task_new(const TaskRegistry *registry, const char *folder, const char *const *files,
                     const char *command, GError **error) {
    g_autoptr(Task) task = task_parse(registry, "improve", builtin_text("base/improve"), error);
    Project *project = task && task_set_check_line(task, command, error)
                           ? project_open(folder, files, error)
                           : NULL;
    if (!project)
        return NULL;
    task_set_kind(task, &files_kind, project);
    g_free(task->checks.command.folder);
    task->checks.command.folder = g_strdup(project->folder);
    g_autofree char *shown = rewriting_show(project, "");
    g_autofree char *surroundings = rewriting_surroundings(project);
    g_autofree char *reminder = rewriting_reminder(project);
    json_object_set_new(task->input.fixed, "parts", json_string(reminder));
    json_object_set_new(task->input.fixed, "files", json_string(shown));
    json_object_set_new(task->input.fixed, "surroundings", json_string(surroundings));
    return g_steal_pointer(&task);
}

bool files_is_task(const Task *task) {
    return task->kind == &files_kind;
}

bool files_write(const Task *task, const Check *check, GError **error) {
    if (task->kind != &files_kind || !check || check->outcome != CHECK_PASSED)
        return fail(error, ERROR_USAGE,
                    "there is no change that passed the check, so nothing was written");
    return project_write(task->state, check->evidence.answer, error);
}
