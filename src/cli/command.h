// The subcommands, and the words that each is given.
#pragma once

#include "frontend/library.h"

enum { EXIT_UNSOLVED = 1, EXIT_USAGE = 2, EXIT_BROKEN = 3, EXIT_INTERRUPTED = 130 };

typedef struct {
    reckon_options *options; // from its flags
    GPtrArray *words;        // the rest, in order
} Arguments;

typedef struct {
    const char *name, *summary;
    const char *usage; // after "reckon "
    const char *about, *example;
    bool lists_strategies; // in its help
    OptionScope scope;     // of its own flags in the table of options
    bool uses_model;       // so it takes the engine's options too
    guint least_words, most_words;
    int (*run)(const Arguments *arguments); // returns the exit code
} Command;

extern const Command solve_command, improve_command, batch_command, eval_command, tune_command,
    learn_command, show_command, runs_command, export_command, serve_command, mcp_command,
    tasks_command, ask_command, chat_command, models_command, doctor_command;

// Reads the words after the command's name, and runs it or prints its help. Returns the exit code.
int command_run(const Command *command, char **words);

// The word at that position, or NULL.
const char *arguments_word(const Arguments *arguments, guint index);
