#include "model/local/schema_shim.h"

#include <glib.h>
#include <jinja/json-schema-to-grammar.h>

// The converter takes these three from a large file of helpers, which is not built.
std::string string_join(const std::vector<std::string> &values, const std::string &separator) {
    std::string joined;
    for (size_t i = 0; i < values.size(); i++)
        joined.append(i ? separator : "").append(values[i]);
    return joined;
}

std::vector<std::string> string_split(const std::string &text, const std::string &separator) {
    g_auto(GStrv) parts = g_strsplit(text.c_str(), separator.c_str(), -1);
    return text.empty() ? std::vector<std::string>(1)
                        : std::vector<std::string>(parts, parts + g_strv_length(parts));
}

std::string string_repeat(const std::string &text, size_t times) {
    return string_join(std::vector<std::string>(times, text), "");
}

char *schema_to_grammar(const char *schema) {
    try {
        return g_strdup(json_schema_to_grammar(common_json::parse(schema), true).c_str());
    } catch (const std::exception &) {
        return nullptr;
    }
}
