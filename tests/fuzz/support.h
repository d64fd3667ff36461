#pragma once

#include "reckon.h"
#include "task/task.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

// The bytes as valid text, as they are once past the program's edges.
char *fuzz_text(const uint8_t *data, size_t size);

// A built-in task, loaded once.
const Task *fuzz_task(const char *name);

// Solves a problem of that task with a model that gives `reply` to everything.
void fuzz_solve(const Task *task, const char *strategy, const char *reply);

void require_valid(const char *text); // NULL passes
