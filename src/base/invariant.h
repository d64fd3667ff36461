// Debug and sanitizer builds are checked: they test the invariants that the headers state.
#pragma once

#include <glib.h>

#ifdef RECKON_CHECKED
#define CHECKED 1
#else
#define CHECKED 0
#endif

#define INVARIANT(condition)                                                         \
    (CHECKED && !(condition)                                                         \
         ? g_assertion_message_expr(NULL, __FILE__, __LINE__, G_STRFUNC, #condition) \
         : (void)0)
