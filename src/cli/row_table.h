// A query's rows as a table on a terminal.
#pragma once

#include "frontend/library.h"

#include <stdio.h>

void row_table_print(FILE *terminal, RunRows rows);
