#include "model/local/llama_shim.h"

#include <cmath>
#include <common/chat.h>
#include <common/fit.h>
#include <common/json-schema-to-grammar.h>
#include <common/log.h>
#include <glib.h>

struct JinjaTemplate {
    std::string source;
    jinja::program program;
    common_chat_templates_ptr analysed; // once a request has offered tools
};

struct CallSyntax {
    common_chat_params format;
    common_chat_parser_params parser;
};

JinjaTemplate *jinja_parse(const char *source, char **why) {
    try {
        jinja::lexer_result tokens = jinja::lexer().tokenize(source);
        return new JinjaTemplate{tokens.source, jinja::parse_from_tokens(tokens), nullptr};
    } catch (const std::exception &exception) {
        *why = g_utf8_make_valid(exception.what(), -1);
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
    } catch (const std::exception &exception) {
        *why = g_utf8_make_valid(exception.what(), -1);
        return nullptr;
    }
}

void jinja_free(JinjaTemplate *parsed) {
    delete parsed;
}

CallSyntax *call_syntax_new(JinjaTemplate *parsed, const char *tools, const char *variables,
                            bool allows_several) {
    try {
        common_log_set_verbosity_thold(-1); // it would write to the terminal
        // With no model, the template ends a turn with nothing. The analysis would take an end
        // token for part of a call.
        if (!parsed->analysed)
            parsed->analysed = common_chat_templates_init(nullptr, parsed->source);
        common_chat_templates_inputs inputs;
        inputs.messages.resize(1);
        inputs.messages[0].role = "user";
        inputs.messages[0].content = ".";
        inputs.tools = common_chat_tools_parse_oaicompat(common_json::parse(tools));
        inputs.parallel_tool_calls = allows_several;
        inputs.reasoning_format = COMMON_REASONING_FORMAT_AUTO;
        inputs.enable_thinking = false;
        common_json given = common_json::parse(variables);
        for (const auto &[name, value] : given.items())
            inputs.chat_template_kwargs[name] = value.dump();
        common_chat_params format = common_chat_templates_apply(parsed->analysed.get(), inputs);
        common_chat_parser_params parser(format);
        parser.parser = std::move(format.parser);
        return format.grammar.empty() ? nullptr
                                      : new CallSyntax{std::move(format), std::move(parser)};
    } catch (const std::exception &) {
        return nullptr;
    }
}

void call_syntax_free(CallSyntax *syntax) {
    delete syntax;
}

const char *call_syntax_opening(const CallSyntax *syntax) {
    return syntax->format.generation_prompt.c_str();
}

// A call that is bare JSON can start only the reply. Elsewhere the grammar would turn any object
// with a name into a call.
static std::string trigger_pattern(const common_grammar_trigger &trigger) {
    std::string pattern = trigger.type == COMMON_GRAMMAR_TRIGGER_TYPE_WORD
                              ? regex_escape(trigger.value)
                              : trigger.value;
    return string_starts_with(pattern, "\\{") ? "^\\s*(" + pattern + ")" : pattern;
}

llama_sampler *call_syntax_grammar(const CallSyntax *syntax, const llama_vocab *vocab,
                                   bool *is_lazy) {
    const common_chat_params &format = syntax->format;
    *is_lazy = format.grammar_lazy;
    try {
        if (!format.grammar_lazy)
            return llama_sampler_init_grammar(vocab, format.grammar.c_str(), "root");
        g_autoptr(GPtrArray) patterns = g_ptr_array_new_with_free_func(g_free);
        for (const common_grammar_trigger &trigger : format.grammar_triggers)
            g_ptr_array_add(patterns, g_strdup(trigger_pattern(trigger).c_str()));
        return llama_sampler_init_grammar_lazy_patterns(vocab, format.grammar.c_str(), "root",
                                                        (const char **)patterns->pdata,
                                                        patterns->len, nullptr, 0);
    } catch (const std::exception &) {
        return nullptr;
    }
}

char *call_syntax_parse(const CallSyntax *syntax, const char *text, bool is_partial) {
    try {
        common_chat_msg message =
            common_chat_parse(common_chat_input(text), is_partial, syntax->parser);
        return g_strdup(message.to_json_oaicompat().dump().c_str());
    } catch (const std::exception &) {
        return nullptr;
    }
}

void grammar_follow(llama_sampler **grammar, const llama_vocab *vocab, llama_token token) {
    try {
        if (*grammar && !llama_vocab_is_eog(vocab, token)) // an early end would abort
            llama_sampler_accept(*grammar, token);
    } catch (const std::exception &) {
        llama_sampler_free(*grammar);
        *grammar = nullptr;
    }
}

char *schema_to_grammar(const char *schema) {
    try {
        return g_strdup(json_schema_to_grammar(common_json::parse(schema), true).c_str());
    } catch (const std::exception &) {
        return nullptr;
    }
}

double free_memory_in_caches(const llama_context *context, double free_host_bytes) {
    double least = INFINITY;
    for (const common_memory_breakdown_row &row : common_memory_breakdown_rows(context)) {
        bool is_device = row.kind == common_memory_breakdown_row::DEVICE;
        double bytes = is_device ? (double)row.free : free_host_bytes;
        if (row.context)
            least = std::fmin(least, bytes / (double)row.context);
    }
    return least;
}

void fit_to_gpus(const char *path, llama_model_params *model, llama_context_params *context) {
    constexpr size_t MARGIN = size_t{1} << 30; // bytes left free on each GPU, as by llama-server
    thread_local std::vector<float> split;
    thread_local std::vector<llama_model_tensor_buft_override> overrides;
    split.assign(llama_max_devices(), 0);
    overrides.assign(llama_max_tensor_buft_overrides(), {nullptr, nullptr});
    std::vector<size_t> margins(llama_max_devices(), MARGIN);
    common_log_set_verbosity_thold(-1); // it would write to the terminal
    common_fit_params({path}, model, context, split.data(), overrides.data(), margins.data(),
                      context->n_ctx, nullptr, GGML_LOG_LEVEL_ERROR);
}
