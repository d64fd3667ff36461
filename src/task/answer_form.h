// What a task asks of every input, and the form that its answer must have. A task file's keys and
// the flags --question, --choices and --schema both come here.
#pragma once

#include "task/task.h"

// Splits at commas, but not inside an item that stands in quotes.
GStrv choices_split(const char *text);

// Forgets the answer's type, and the sentence that described it.
void task_clear_answer(Task *task);
// Takes the choices.
bool task_set_choices(Task *task, GStrv choices, GError **error);
// A schema from its file: JSON, or YAML in a file that says so.
json_t *schema_file_read(const char *path, GError **error);
bool task_set_schema(Task *task, json_t *schema, GError **error);
// After any change to the answer: gives the task the format and the default strategy for that.
void task_settle_answer(Task *task);

// Sets the field `question`, so that an input is only the text that it is asked of.
bool task_set_question(Task *task, const char *question, GError **error);
// Makes optional those required fields that the task sets itself.
bool task_withdraw_fixed(Task *task, GError **error);
