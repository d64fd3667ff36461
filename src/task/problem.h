// One input to a task. Its owner sets its fields and then finishes it; a search only reads it.
#pragma once

#include "task/input_text.h"
#include "task/task.h"

// A file of the input that could not be read.
typedef struct {
    char *name, *reason;
    bool is_document; // it may hold words, unlike a picture or a program
} UnreadFile;

struct Problem {
    const Task *task;
    const Problem *whole; // that it is a part of, or NULL

    // The input as it was given.
    json_t *fields;       // name to text
    json_t *typed;        // those that were given as JSON other than a string, as they were given
    GPtrArray *texts;     // InputText, in the order given
    gsize file_bytes;     // of those texts that are files
    GArray *unread_files; // UnreadFile
    char *password;       // taken out of a URL in the kind's `path_field`; or NULL
    bool takes_fixed;     // while the task's own fields are being set

    // What problem_finish makes of it.
    json_t *shown;         // the fields as the model sees them, if they differ
    ChoiceOptions options; // that an answer chooses among
    char *text;            // what {{input}} stands for
    char *start;           // the rules' first state, or NULL
    AnswerReader reader;   // of its answers, with the schema that they must fit
    bool has_exact_check;  // an answer that passes is known to be right
    void *state;           // the kind's own, or NULL; it is freed when the input changes
    GDestroyNotify free_state;
};

Problem *problem_new(const Task *task);
void problem_free(Problem *problem);

// Takes the state, and frees any earlier one.
void problem_set_state(Problem *problem, void *state, GDestroyNotify free_state);

// With `field` NULL, `text` is the whole input: a JSON object if the task has several fields.
bool problem_set(Problem *problem, const char *field, const char *text, GError **error);

// Adds the text of a file to a field, which then holds all that it is given so.
bool problem_add_file(Problem *problem, const char *field, const char *file, const char *text,
                      GError **error);

// Whether a field that holds one text has been given it; with `but_files`, other than as a file.
bool problem_has(const Problem *problem, const char *field, bool but_files);

// The InputTexts of a field, by the task's own name for it.
GPtrArray *problem_texts_of(const Problem *problem, const char *field);

bool problem_set_object(Problem *problem, json_t *object, GError **error);

// An object of fields, or the value of the task's only one.
bool problem_set_json(Problem *problem, const char *text, GError **error);

// Checks that the input is complete and that the rules accept it.
bool problem_finish(Problem *problem, GError **error);

// A problem with these fields, which it takes: slices of a finished problem's.
Problem *problem_part(const Problem *whole, json_t *fields);

// Valid as long as the problem.
RulesInput problem_rules_input(const Problem *problem);

// Whether it has the field by which its kind's check can prove an answer right.
bool problem_has_proof(const Problem *problem);

// Fields as "name: text" lines. The field `below`, unless NULL, starts on a line of its own.
char *fields_to_text(const Task *task, const json_t *fields, const char *below);

// The input without the question that its task asks of every input. Borrowed.
const char *problem_own_text(const Problem *problem);

// The input as a check command gets it: a string, or an object of several. Borrowed.
json_t *problem_as_json(const Problem *problem);

// A field's text read as JSON, however it was given; NULL if it is absent or is not JSON.
json_t *problem_field_as_json(const Problem *problem, const char *field);

// Every field by its name, with its type.
json_t *problem_typed_fields(const Problem *problem);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Problem, problem_free)
