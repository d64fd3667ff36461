// llama.cpp's Jinja engine, which is C++, for C. Strings that come back are freed with g_free.
#pragma once

#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct JinjaTemplate JinjaTemplate;

// Both return NULL on failure, and then set `*why`.
JinjaTemplate *jinja_parse(const char *source, char **why);
// `variables` is a JSON object, and `now` what the template takes for the time.
char *jinja_render(const JinjaTemplate *parsed, const char *variables, time_t now, char **why);

void jinja_free(JinjaTemplate *parsed);

#ifdef __cplusplus
}
#endif
