// RECKON_LOG: a line on standard error for each step of a call's way. Never give it a key, a prompt
// or a reply.
#pragma once

#include <glib.h>
#include <stdbool.h>

bool log_is_on(void);
void log_write(const char *area, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Works out its arguments only when the log is on.
#define LOG(area, ...) (log_is_on() ? log_write(area, __VA_ARGS__) : (void)0)
