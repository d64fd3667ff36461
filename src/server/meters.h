// What the server counts, for Prometheus.
#pragma once

#include "api/internal.h"
#include "server/gate.h"

typedef struct Meters Meters;

Meters *meters_new(void);
void meters_free(Meters *meters);

void meters_count_reply(Meters *meters, guint status);
void meters_count_run(Meters *meters, const reckon_run *run);

// The text exposition format.
char *meters_text(Meters *meters, Gate *gate);
