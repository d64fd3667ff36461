// A program's own model, checker and rules, behind the engine's interfaces.
#pragma once

#include "model/supplied.h"
#include "reckon.h"
#include "task/task.h"

typedef struct {
    reckon_model *write;
    void *payload;
} OwnModel;

typedef struct {
    reckon_checker *check;
    void *payload;
} OwnChecker;

typedef struct {
    Rules rules;
    reckon_rules *step;
    void *payload;
} OwnRules;

// It refers to `model`, and is empty when that has no function.
Supplier own_model_supplier(const OwnModel *model);
