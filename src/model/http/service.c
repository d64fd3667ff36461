#include "model/http/service.h"

#include "base/error.h"
#include "base/text.h"
#include "model/http/curl_setup.h"

#include <string.h>

static const Service services[] = {
    {"openai", "https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY", .needs_key = true,
     .think_switches = SWITCH_EFFORT, .new_limit_name = true, .has_developer_role = true,
     .writes_cache = true, .quirks = {.most_samples = 128}},
    {"azure", NULL, "AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_API_KEY", "api-key", .needs_key = true,
     .think_switches = SWITCH_EFFORT, .new_limit_name = true, .has_developer_role = true,
     .writes_cache = true, .quirks = {.most_samples = 128}},
    {"anthropic", "https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY",
     "x-api-key", .needs_key = true, .dialect = DIALECT_ANTHROPIC, .writes_cache = true,
     .think_switches = SWITCH_THINKING, .lacks_logprobs = true,
     .quirks = {.most_samples = 1, .flags = QUIRK_NO_SEED}},
    {"gemini", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_BASE_URL",
     "GEMINI_API_KEY", .needs_key = true, .think_switches = SWITCH_EFFORT,
     .quirks = {.flags = QUIRK_NO_SEED,
                .refused_members = MEMBER_REASONING | MEMBER_DETAILS | MEMBER_THINKING_BLOCKS}},
    {"openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_BASE_URL", "OPENROUTER_API_KEY",
     .think_switches = SWITCH_REASONING, .needs_key = true, .compresses = true,
     .quirks = {.most_samples = 1,
                .flags = QUIRK_SAYS_REASONING,
                .refused_members = MEMBER_THINKING_BLOCKS}},
    {"deepseek", "https://api.deepseek.com", "DEEPSEEK_BASE_URL", "DEEPSEEK_API_KEY",
     .think_switches = SWITCH_THINKING, .needs_key = true,
     .quirks = {.most_samples = 1,
                .flags = QUIRK_SAYS_REASONING_CONTENT | QUIRK_NEEDS_REASONING,
                .refused_members = MEMBERS_SIGNED}},
    {"groq", "https://api.groq.com/openai/v1", "GROQ_BASE_URL", "GROQ_API_KEY",
     .think_switches = SWITCH_EFFORT, .needs_key = true, .lacks_logprobs = true,
     .quirks = {.most_samples = 1,
                .flags = QUIRK_SAYS_REASONING,
                .refused_members = MEMBERS_SIGNED | MEMBER_UNKNOWN}},
    {"ollama", "http://localhost:11434/v1", "OLLAMA_HOST", NULL, .is_local = true,
     .silent_context = 4096, .think_switches = SWITCH_EFFORT,
     .quirks = {.most_samples = 1, .flags = QUIRK_SAYS_REASONING}},
    {"vllm", "http://localhost:8000/v1", "VLLM_BASE_URL", "VLLM_API_KEY", .is_local = true,
     .think_switches = SWITCH_TEMPLATE | SWITCH_VLLM_BUDGET, .grammar_fields = GRAMMAR_VLLM,
     .quirks = {.flags = QUIRK_SAYS_REASONING}},
    {"sglang", "http://localhost:30000/v1", "SGLANG_BASE_URL", "SGLANG_API_KEY", .is_local = true,
     .think_switches = SWITCH_TEMPLATE, .grammar_fields = GRAMMAR_SGLANG,
     .quirks = {.flags = QUIRK_SAYS_REASONING_CONTENT}},
    {"llama-server", "http://localhost:8080/v1", "LLAMA_BASE_URL", "LLAMA_API_KEY",
     .is_local = true, .think_switches = SWITCH_TEMPLATE | SWITCH_LLAMA_BUDGET,
     .grammar_fields = GRAMMAR_LLAMA, .counts_one_choice = true, .takes_any_name = true,
     .quirks = {.flags = QUIRK_SAYS_REASONING_CONTENT}},
};

// Each of the servers that take a grammar ignores the others' fields.
static const Service any_server = {
    "the server", .grammar_fields = GRAMMAR_LLAMA | GRAMMAR_VLLM | GRAMMAR_SGLANG,
    .think_switches = SWITCH_TEMPLATE | SWITCH_EFFORT | SWITCH_LLAMA_BUDGET | SWITCH_VLLM_BUDGET};

const Service *service_by_index(size_t index) {
    return index < G_N_ELEMENTS(services) ? &services[index] : NULL;
}

static guint lower_limit(guint first, guint second) {
    return first && second ? MIN(first, second) : first + second;
}

Quirks quirks_joined(Quirks first, Quirks second) {
    return (Quirks){lower_limit(first.most_samples, second.most_samples),
                    lower_limit(first.most_tokens, second.most_tokens), first.flags | second.flags,
                    first.refused_switches | second.refused_switches,
                    first.refused_members | second.refused_members};
}

bool quirks_include(Quirks all, Quirks some) {
    Quirks both = quirks_joined(all, some);
    return memcmp(&all, &both, sizeof all) == 0;
}

static bool is(const Service *service, const char *name) {
    return strcmp(service->name, name) == 0;
}

// OLLAMA_HOST is HOST[:PORT] or a URL, without the API's path.
static char *ollama_base(const char *host) {
    if (strstr(host, "://"))
        return g_strdup(host);
    return g_strdup_printf("http://%s%s%s", *host == ':' ? "localhost" : "", host,
                           strchr(host, ':') ? "" : ":11434");
}

static char *configured_base(const Service *service) {
    g_autofree char *given = text_from_environment(service->base_env);
    if (given && is(service, "ollama"))
        return ollama_base(given);
    return given ? g_steal_pointer(&given) : g_strdup(service->base_url);
}

static GUri *parse_url(const char *url) {
    g_autoptr(GUri) uri =
        url ? g_uri_parse(url, G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE, NULL) : NULL;
    bool usable =
        uri && !text_is_blank(g_uri_get_host(uri)) &&
        text_index(g_uri_get_scheme(uri), (const char *const[]){"http", "https", NULL}) >= 0;
    return usable ? g_steal_pointer(&uri) : NULL;
}

static bool is_at(GUri *base, const char *url) {
    g_autoptr(GUri) other = parse_url(url);
    return other && strcmp(g_uri_get_scheme(other), g_uri_get_scheme(base)) == 0 &&
           g_ascii_strcasecmp(g_uri_get_host(other), g_uri_get_host(base)) == 0 &&
           g_uri_get_port(other) == g_uri_get_port(base);
}

// A key goes only to the address of its own service, so a base URL must be that address.
static const Service *service_at(GUri *base) {
    for (const Service *service = services; service < services + G_N_ELEMENTS(services);
         service++) {
        g_autofree char *url = configured_base(service);

        // Any server may sit on a local default port, so only the environment can claim one.
        bool claimed = service->needs_key || g_getenv(service->base_env);
        if (claimed && is_at(base, url) && !is(service, "azure") &&
            service->dialect == DIALECT_OPENAI)
            return service;
    }
    return &any_server;
}

static const Service *service_named(const char *model, GError **error) {
    const char *names[G_N_ELEMENTS(services) + 2] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(services); i++)
        names[i] = services[i].name;
    names[G_N_ELEMENTS(services)] = "hf";
    g_autofree char *provider = g_strndup(model, strcspn(model, "/"));
    int index = text_index(provider, names);
    if (!strchr(model, '/') || !strchr(model, '/')[1] || index == G_N_ELEMENTS(services))
        fail(error, ERROR_USAGE,
             "the model '%s' is not FILE.gguf, hf/OWNER/REPO or PROVIDER/NAME; for a server's own "
             "model name, add --base-url",
             model);
    else if (index < 0)
        fail_unknown(error, "provider", provider, names);
    else
        return &services[index];
    return NULL;
}

static char *request_url(const Service *service, GUri *base, const char *model) {
    g_autoptr(GString) path = g_string_new(g_uri_get_path(base));
    g_autofree char *query = g_strdup(g_uri_get_query(base));
    while (path->len && path->str[path->len - 1] == '/')
        g_string_truncate(path, path->len - 1);
    const char *route = service->dialect == DIALECT_ANTHROPIC ? "/messages" : "/chat/completions";
    if (g_str_has_suffix(path->str, route))
        g_string_truncate(path, path->len - strlen(route));
    bool has_version = g_str_has_suffix(path->str, "/v1");
    g_autofree char *version = text_from_environment("OPENAI_API_VERSION");
    if (is(service, "azure") && version && !has_version) {
        g_string_append(path, "/openai/deployments/");
        g_string_append_uri_escaped(path, model, NULL, FALSE);
        g_autofree char *escaped = g_uri_escape_string(version, NULL, FALSE);
        g_free(query);
        query = g_strconcat("api-version=", escaped, NULL);
    } else if (!has_version && (is(service, "azure") || (is(service, "groq") && !path->len))) {
        g_string_append(path, "/openai/v1");
    } else if (!has_version && (is(service, "anthropic") || is(service, "ollama"))) {
        g_string_append(path, "/v1");
    }
    g_string_append(path, route);
    return g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(base), g_uri_get_userinfo(base),
                      g_uri_get_host(base), g_uri_get_port(base), path->str, query, NULL);
}

static bool read_key(Endpoint *endpoint, const char *key_env, GError **error) {
    endpoint->key_env = g_strdup(key_env ? key_env : endpoint->service->key_env);
    endpoint->key = text_from_environment(endpoint->key_env);
    // The name is not repeated: someone may have typed the key itself there.
    if (key_env && !endpoint->key)
        return fail(error, ERROR_USAGE, "--key-env must name an environment variable that is set");
    for (const char *at = endpoint->key; at && *at; at++)
        if (!g_ascii_isprint(*at))
            return fail(error, ERROR_USAGE, "%s holds a character that no key has; set it again",
                        endpoint->key_env);
    return true;
}

Endpoint *endpoint_new(const char *name, const char *base_url, const char *key_env,
                       GError **error) {
    if (!g_utf8_validate(name, -1, NULL)) {
        fail(error, ERROR_USAGE, "the model's name is not UTF-8 text");
        return NULL;
    }
    const Service *service = base_url ? NULL : service_named(name, error);
    if (!base_url && !service)
        return NULL;
    g_autofree char *configured = service ? configured_base(service) : NULL;
    g_autoptr(GUri) base = parse_url(service ? configured : base_url);
    if (!base) {
        fail(error, ERROR_USAGE, "%s must be a URL that starts with http:// or https://",
             service ? service->base_env : "--base-url");
        return NULL;
    }
    g_autoptr(Endpoint) endpoint = g_new0(Endpoint, 1);
    endpoint->service = service ? service : service_at(base);
    endpoint->model = g_strdup(service ? strchr(name, '/') + 1 : name);
    endpoint->url = request_url(endpoint->service, base, endpoint->model);
    endpoint->shown_url = url_for_display(endpoint->url);
    // A stand-in at another address, such as a gateway, may need no key.
    endpoint->needs_key =
        endpoint->service->needs_key &&
        (!endpoint->service->base_url || is_at(base, endpoint->service->base_url));
    return read_key(endpoint, key_env, error) ? g_steal_pointer(&endpoint) : NULL;
}

void endpoint_free(Endpoint *endpoint) {
    if (!endpoint)
        return;
    g_free(endpoint->url);
    g_free(endpoint->shown_url);
    g_free(endpoint->model);
    g_free(endpoint->key);
    g_free(endpoint->key_env);
    g_free(endpoint);
}

void endpoint_redact(const Endpoint *endpoint, char **text) {
    enum { SHORTEST_SECRET = 8 }; // shorter ones are placeholders such as "none"
    if (!endpoint->key || strlen(endpoint->key) < SHORTEST_SECRET || !strstr(*text, endpoint->key))
        return;
    g_auto(GStrv) parts = g_strsplit(*text, endpoint->key, -1);
    g_free(*text);
    *text = g_strjoinv("[key]", parts);
}
