// A task: what to ask, how to read the answer and how to check it.
//
// Its owner loads it, and may then change it through the functions here that take a plain `Task *`.
// That ends with its first problem. Problems and searches hold a `const Task *` and write nothing
// to it, so any number of threads can share it.
#pragma once

#include "read/answers/answer.h"
#include "read/schemas/schema.h"
#include "task/yaml_tree.h"

typedef struct Task Task;
typedef struct TaskKind TaskKind;
typedef struct OperationGraph OperationGraph;
typedef struct Problem Problem;
typedef struct Check Check;
typedef struct LearnedJudge LearnedJudge;

typedef enum {
    PROMPT_ANSWER,
    PROMPT_REASON,
    PROMPT_CRITIQUE,
    PROMPT_REJECTED,
    PROMPT_REFINE,
    PROMPT_DECOMPOSE,
    PROMPT_SUBPROBLEM,
    PROMPT_PROPOSE,
    PROMPT_SAMPLE,
    PROMPT_CONCLUDE,
    PROMPT_VALUE,
    PROMPT_LABEL_ONLY,
    PROMPT_RATE,
    PROMPT_VOTE,
    PROMPT_SPLIT,
    PROMPT_SOLVE,
    PROMPT_MERGE,
    PROMPT_AOT_START,
    PROMPT_AOT,
    PROMPT_CLASSIFY,
    FIRST_OWN_PROMPT, // from here on, those known by name: a strategy's, then a task's for its
                      // graphs
    MOST_PROMPTS = 100,
} PromptId;

// The nodes belong to the task's files.
typedef struct {
    const Yaml *text;
    const Yaml *system;     // optional
    const Yaml *shots;      // optional: maps of variables and a `reply`
    const Yaml *stop;       // optional: texts that end a reply
    guint max_tokens;       // 0 leaves the task's
    double tokens_per_byte; // of the input, added to its own max_tokens
} Prompt;

typedef struct {
    GStrv argv; // NULL when there is no command
    char *folder;
    bool any_exit_fails; // and not only 1, with the rest for a broken command
} TaskCommand;

typedef enum { GOAL_PASS, GOAL_BEST } Goal;

// A check or a grader that a program supplies as a function. It sets the score, feedback and key
// that it has, and `broken` if it is. A grader gets the label, which may be NULL.
typedef struct {
    bool (*passes)(const void *self, const Problem *problem, const char *answer, const char *label,
                   Check *check);
    const void *self;
} Checker;

// What the folders above lend to loading: all that a task file can name. The lists end with NULL.
typedef struct {
    const TaskKind *const *kinds;
    const Rules *const *rules;
    const TaskKind *default_kind; // of a task that names no kind
    const TaskKind *command_kind; // of a task whose `rules` are a command
    // Fills in a graph from its list of operations.
    bool (*parse_graph)(OperationGraph *graph, const Yaml *list, const Task *task, GError **error);
} TaskRegistry;
extern const TaskRegistry task_registry; // in src/kinds/registry.c, for the callers of task_load

typedef struct {
    GStrv required;       // the fields that an input must have
    GStrv optional;       // the fields that it may have
    const char *repeated; // the field that holds several texts, or NULL
    const char *label;    // the data column with the right answer, or NULL
    json_t *fixed;        // the fields that the task sets, by name
    // The one of those that is asked of every input, and is shown before it; or NULL.
    char *question_field;
} TaskInput;

typedef struct {
    AnswerReader reader;
    Schema *schema;          // that a JSON answer must fit, or NULL
    const char *format;      // a sentence on the form of the answer
    bool has_default_format; // no file gave that sentence
    char *choices_format;    // that sentence, where it lists the choices; else NULL
} TaskAnswer;

// The user's own code, and the limits under which any check runs.
typedef struct {
    TaskCommand command, grade_command, rules_command;
    Checker function, grade_function;
    double timeout;    // in seconds
    guint jobs;        // how many may run at once; 0 when not given
    bool is_sandboxed; // the commands run confined
    GStrv readable;    // further paths that the sandbox can read, or NULL
    GStrv variables;   // NAME=VALUE, for a check in a copy of a project; or NULL
} TaskChecks;

typedef struct {
    Goal goal;
    bool minimizes; // a lower score from the check's command is better
    GStrv ratings;  // what the judge rates an answer for, or NULL
} TaskScoring;

// For prompts that set no limit of their own.
typedef struct {
    guint max_tokens;
    bool has_users_limit;   // max_tokens is from a file of the user's
    double tokens_per_byte; // of the input, added to max_tokens
    double temperature;
    bool has_own_temperature; // it is not the one that every task starts from
} TaskReplies;

typedef struct {
    Prompt all[MOST_PROMPTS];            // by PromptId
    const char *names[MOST_PROMPTS + 1]; // by PromptId, then NULL
    guint generic_count;                 // how many of them every task has
    const Yaml *examples, *traces;       // lists, or NULL
    bool has_users_description;          // the task's description is from a file of the user's
} TaskPrompts;

typedef struct {
    const Yaml *default_spec; // the strategy of a run that names none
    // A file of the user's inherits that, and has its own description, examples or `reason` prompt.
    bool is_reworded;
    GPtrArray *supplied; // Strategy: those of a program, which are lent
    GPtrArray *defaults; // Yaml maps of parameters, the most general first
} TaskStrategies;

struct Task {
    char *name;
    const char *description;
    GPtrArray *files;         // YamlTree, the most general first
    GPtrArray *builtin_files; // those of them that are compiled in
    const TaskRegistry *registry;
    const TaskKind *kind;
    void *state;        // the kind's own, or NULL
    const Rules *rules; // never NULL: rules with no name and no members stand for none
    TaskInput input;
    TaskAnswer answer;
    TaskChecks checks;
    TaskScoring scoring;
    TaskReplies replies;
    TaskPrompts prompts;
    TaskStrategies strategies;
    LearnedJudge *judge; // for evaluate=learned, or NULL
    GPtrArray *graphs;   // OperationGraph: its graphs of operations, the default one first
};

// The text of a file that is compiled in, such as "math" or "base/generic"; or NULL.
const char *builtin_text(const char *name);
// The names of those files that are tasks, NULL-terminated. Free the array alone, with g_free.
const char **builtin_task_names(void);

// `source` is the name of a built-in task or the path of a YAML file.
Task *task_load(const TaskRegistry *registry, const char *source, GError **error);
// From the text of a file, as if that were in the current folder.
Task *task_parse(const TaskRegistry *registry, const char *name, const char *text, GError **error);
void task_free(Task *task);

// Makes a command line the check, as --check does.
bool task_set_check_line(Task *task, const char *line, GError **error);
// Each frees what it replaces. `state` and `rules` may be NULL.
void task_set_kind(Task *task, const TaskKind *kind, void *state);
void task_set_rules(Task *task, const Rules *rules);
// Takes the format, defaults and prompts of a built-in file, where the task's own files give none.
void task_add_fallbacks(Task *task, const char *builtin);
// Takes the prompts of a built-in file, which only its kind will use.
void task_add_prompts(Task *task, const char *builtin);

// Whether anything can pass or fail an answer, and whether one that passes is known to be right.
bool task_has_check(const Task *task);
bool task_has_exact_check(const Task *task);

// Whether a command or a function of the user's checks its answers, or grades them.
bool task_has_users_check(const Task *task);
bool task_has_grader(const Task *task);

// Whether its rules verify steps.
bool task_has_steps(const Task *task);

// A prompt of tasks/base/generic.yaml, words.yaml or summary.yaml, as this task has it.
PromptId task_prompt(const Task *task, const char *name);
// The names of all input fields.
GStrv task_field_names(const Task *task);

// A JSON Schema of the fields that an input can set.
char *task_input_schema(const Task *task);

// The task's own name for the field that `name` gives or adds to, or NULL.
const char *task_find_field(const Task *task, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_free)
