#pragma once

#include "base/json.h"

// An evaluation's summary as tables for a terminal.
char *summary_text(const json_t *summary);
char *tuning_text(const json_t *summary);
