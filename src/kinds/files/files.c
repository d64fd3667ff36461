#include "kinds/files/files.h"

#include "base/error.h"
#include "base/text.h"
#include "kinds/files/survey.h"
#include "kinds/files/workspace.h"
#include "search/answers.h"

static char *lint(Search *search, guint *errors, GError **error) {
    fail(error, ERROR_USAGE, "a task that rewrites files has no rehearsal");
    return NULL;
}

static bool open_run(Problem *problem, const char *store, GError **error) {
    if (!workspace_open(problem, store, error))
        return false;
    ((ProjectWorkspace *)problem->state)->repair = repair_new();
    return true;
}

static void close_run(Problem *problem) {
    g_clear_pointer(&((ProjectWorkspace *)problem->state)->repair, repair_free);
    workspace_close(problem);
}

// The project, or the part of it that the model is shown at present.
static const Project *shown_project(const Problem *problem) {
    const Repair *repair = repair_of(problem);
    return repair && repair->view ? repair->view : problem->task->state;
}

static bool has_found_files(const Project *project) {
    return !project_file(project, project->files->len - 1)->is_named;
}

// A draft is a diff, and the model sees it as the files that it gives. The problem's own fields
// have only files that were all named, and stay as they are, since stored checks are found by them.
static Request *build_request(Search *search, const Problem *problem, PromptId prompt,
                              const Bindings *bindings) {
    const Project *shown = shown_project(problem);
    Bindings all = *bindings;
    g_autofree char *files = all.draft ? rewriting_show(shown, all.draft) : NULL;
    all.draft = files;
    if (!has_found_files(shown) || !repair_of(problem))
        return prompt_request(problem, prompt, &all);
    g_autoptr(json_t) fields = json_copy(problem->fields);
    view_set_fields(fields, shown, true);
    g_autofree char *text = g_strdup(json_text_at(fields, "files"));
    Problem in_view = *problem;
    in_view.shown = fields;
    in_view.text = text;
    return prompt_request(&in_view, prompt, &all);
}

// A reply rewrites the nearest draft above it. A credential that was masked in a file is put back.
static void read_rewrite(Search *search, Thought *thought, const char *reply) {
    const Problem *problem = search->problem;
    const Project *project = problem->task->state;
    const Project *shown = shown_project(problem);
    g_autofree char *files = rewriting_show(shown, "");
    g_autofree char *original = g_strconcat(problem->text, files, NULL);
    g_autofree char *text = g_strdup(reply);
    secrets_restore(scheduler_secrets(search->calls), original, &text);
    const Thought *draft = thought_parent(thought);
    while (draft && !draft->answer)
        draft = thought_parent(draft);
    const char *in_view = shown == project ? "" : repair_of(problem)->view_base;
    Rewrite rewrite = rewriting_read(shown, json_text_at(problem->fields, "instruction"),
                                     draft && !*in_view ? draft->answer : "", text);
    g_autofree char *diff = rewrite.diff;
    thought->answer = diff && shown != project ? project_join_diffs(project, in_view, diff)
                                               : g_steal_pointer(&diff);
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
    .open_run = open_run,
    .close_run = close_run,
    .add_secrets = workspace_add_secrets,
    .masks_input = true,
    .begin_run = files_begin_run,
    .begin_search = view_begin_search,
    .narrow_input = view_narrow,
    .line_repair = &files_line_repair,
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
                           ? project_open(folder, files, command, error)
                           : NULL;
    if (!project)
        return NULL;
    task_add_prompts(task, "base/lines");
    task_set_kind(task, &files_kind, project);
    g_free(task->checks.command.folder);
    task->checks.command.folder = g_strdup(project->folder);
    view_set_fields(task->input.fixed, project, !has_found_files(project));
    return g_steal_pointer(&task);
}

bool files_show(Task *task, const char *path, GError **error) {
    if (!project_show(task->state, path, error))
        return false;
    view_set_fields(task->input.fixed, task->state, !has_found_files(task->state));
    return true;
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
