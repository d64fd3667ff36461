// A task: what to ask, how to read the answer and how to check it. Immutable once loaded.
#pragma once

#include "task/answer.h"
#include "task/yaml_tree.h"

typedef enum {
    PROMPT_ANSWER,
    PROMPT_REASON,
    PROMPT_REFINE,
    PROMPT_PROPOSE,
    PROMPT_SAMPLE,
    PROMPT_CONCLUDE,
    PROMPT_VALUE,
    PROMPT_LABEL_ONLY,
    PROMPT_VOTE,
    PROMPT_SOLVE,
    PROMPT_MERGE,
    PROMPT_AOT,
    PROMPT_COUNT,
} PromptId;

extern const char *const prompt_names[]; // by PromptId, then NULL

// The nodes belong to the task's files.
typedef struct {
    const Yaml *text;
    const Yaml *system; // optional
    const Yaml *shots;  // optional: maps of variables and a `reply`
    const Yaml *stop;   // optional: texts that end a reply
    guint max_tokens;   // 0 leaves the task's
} Prompt;

typedef struct {
    GStrv argv; // NULL when there is no command
    char *folder;
} TaskCommand;

typedef enum { GOAL_PASS, GOAL_BEST } Goal;

typedef struct {
    char *name;
    GPtrArray *files; // YamlTree, the most general first
    const char *description;
    const char *format; // a sentence on the form of the answer
    GStrv fields;       // of the input
    const char *label;  // the data column with the right answer
    AnswerReader reader;
    const Rules *rules;
    TaskCommand check, grade;
    double check_timeout;
    Goal goal;
    guint max_tokens;
    double temperature;
    const Yaml *strategy;
    GPtrArray *defaults; // Yaml maps of strategy parameters, the most general first
    const Yaml *examples;
    Prompt prompts[PROMPT_COUNT];
} Task;

// `source` is the name of a built-in task or the path of a YAML file.
Task *task_load(const char *source, GError **error);
void task_free(Task *task);

// Whether an answer that passes the check is known to be right.
bool task_has_exact_check(const Task *task);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Task, task_free)
