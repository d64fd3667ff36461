// llama.cpp's converter of JSON Schemas, which is C++, for C.
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

// A grammar in GBNF, to be freed with g_free; NULL for a schema that it cannot convert.
char *schema_to_grammar(const char *schema);

#ifdef __cplusplus
}
#endif
