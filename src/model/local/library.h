// libllama as a whole: its start, its log, and the hardware that it will use.
#pragma once

#include <stdbool.h>

// Thread-safe. It also forgets this thread's complaint.
void library_start(void);

// The first error that libllama has logged on this thread since then, or "".
const char *library_complaint(void);

// Whether it leaves this processor's vector instructions unused, and has no GPU either.
bool library_is_slow(void);

// See LocalModule.
char *library_describe(void);
