#include "model/local/jinja_shim.h"

#include <glib.h>
#include <jinja/json.h>
#include <jinja/parser.h>

struct JinjaTemplate {
    std::string source;
    jinja::program program;
};

JinjaTemplate *jinja_parse(const char *source, char **why) {
    try {
        jinja::lexer_result tokens = jinja::lexer().tokenize(source);
        return new JinjaTemplate{tokens.source, jinja::parse_from_tokens(tokens)};
    } catch (const std::exception &fault) {
        *why = g_utf8_make_valid(fault.what(), -1);
        return nullptr;
    }
}

char *jinja_render(const JinjaTemplate *parsed, const char *variables, time_t now, char **why) {
    try {
        jinja::context context(parsed->source);
        context.current_time = now;
        jinja::global_from_json(context, common_json::parse(variables), false);
        jinja::value parts = jinja::runtime(context).execute(parsed->program);
        return g_strdup(jinja::runtime::gather_string_parts(parts)->val_str.str().c_str());
    } catch (const std::exception &fault) {
        *why = g_utf8_make_valid(fault.what(), -1);
        return nullptr;
    }
}

void jinja_free(JinjaTemplate *parsed) {
    delete parsed;
}
