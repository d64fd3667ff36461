// A program's own strategy, behind the descriptor that every strategy has.
#pragma once

#include "reckon.h"
#include "search/search.h"

typedef struct {
    Strategy strategy;
    reckon_strategy_table table;
} OwnStrategy;

OwnStrategy *own_strategy_new(const char *name, const reckon_strategy_table *table, GError **error);
void own_strategy_free(OwnStrategy *own);
