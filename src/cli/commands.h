// The subcommands, one file each. Each gets the words after its name and returns the exit code.
#pragma once

enum { EXIT_UNSOLVED = 1, EXIT_USAGE = 2, EXIT_BROKEN = 3, EXIT_INTERRUPTED = 130 };

int command_solve(char **words);
int command_improve(char **words);
int command_eval(char **words);
int command_tune(char **words);
int command_serve(char **words);
int command_mcp(char **words);
int command_show(char **words);
int command_runs(char **words);
int command_tasks(char **words);
