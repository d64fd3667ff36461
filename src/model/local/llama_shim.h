// The parts of llama.cpp that are C++, for C: its Jinja engine, its parsers of tool calls, its
// converter of JSON Schemas, and its measures of memory. Strings that come back are freed with
// g_free.
#pragma once

#include <llama.h>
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

// A parser and a grammar for replies that may call certain tools, as one template writes them.
typedef struct CallSyntax CallSyntax;

// `tools` is a JSON list, and `variables` a JSON object for the template. NULL if llama.cpp has no
// syntax for them. The first use analyses the template. Not thread-safe.
CallSyntax *call_syntax_new(JinjaTemplate *parsed, const char *tools, const char *variables,
                            bool allows_several);
void call_syntax_free(CallSyntax *syntax);
// What the template writes to open the assistant's turn.
const char *call_syntax_opening(const CallSyntax *syntax);
// A lazy grammar waits for the start of a call. Any other begins with the opening. May be NULL.
struct llama_sampler *call_syntax_grammar(const CallSyntax *syntax, const struct llama_vocab *vocab,
                                          bool *is_lazy);
// Reads what follows the opening, as the JSON of a chat completion's message; or gives NULL.
char *call_syntax_parse(const CallSyntax *syntax, const char *text, bool is_partial);

// Moves a grammar, which may be NULL, past the token. One that cannot take it is freed, and is
// NULL.
void grammar_follow(struct llama_sampler **grammar, const struct llama_vocab *vocab,
                    llama_token token);

// A grammar in GBNF; NULL for a schema that it cannot convert.
char *schema_to_grammar(const char *schema);

// How many more caches as large as this context's would fit in the free memory of its devices.
double free_memory_in_caches(const struct llama_context *context, double free_host_bytes);

// Lowers the layers to offload, splits them among the GPUs, and keeps experts on the CPU, until the
// model and its context fit. The parameters are left as they are if that cannot be worked out.
// Afterwards they point into storage that lasts until this thread's next call. Not thread-safe.
void fit_to_gpus(const char *path, struct llama_model_params *model,
                 struct llama_context_params *context);

#ifdef __cplusplus
}
#endif
