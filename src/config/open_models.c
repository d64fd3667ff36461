// Works out, from the options and the config file, which model has each role.
#include "config/config.h"

#include "model/reasoning.h"

#define DEFAULT_MODEL "hf/ggml-org/SmolLM3-3B-GGUF:Q4_K_M"

enum { TIMEOUT_SECONDS = 300, RETRIES = 9 };

// The options of one model: the caller's come first, then those under its name, then the defaults.
static reckon_options *options_of_model(const Config *config, const reckon_options *named,
                                        const reckon_options *given) {
    const reckon_options *layers[] = {given, named, config->options};
    reckon_options *options = options_new();
    for (OptionId id = 0; id < OPTION_COUNT; id++)
        for (size_t i = 0; i < G_N_ELEMENTS(layers) && !options_text(options, id); i++)
            if (option_table[id].scopes & SCOPE_CONFIG_MODEL && options_text(layers[i], id))
                options_set(options, id, options_text(layers[i], id), NULL);
    return options;
}

static Model *new_model(const ModelAddress *address, const reckon_options *options,
                        GError **error) {
    const char *body = options_text(options, OPTION_EXTRA_BODY);
    g_autofree char *extra_body = body ? extra_body_read(body, NULL) : NULL;
    BackendOptions backend = {
        .settings = {.top_p = options_number(options, OPTION_TOP_P, 0), .extra_body = extra_body},
        .concurrency = (guint)options_count(options, OPTION_CONCURRENCY, 0),
        .stream = options_switch(options, OPTION_STREAM),
        .timeout = options_number(options, OPTION_TIMEOUT, TIMEOUT_SECONDS),
        .retries = (guint)options_count(options, OPTION_RETRIES, RETRIES),
        .threads = (guint)options_count(options, OPTION_THREADS, 0),
        .context = (guint)options_count(options, OPTION_CONTEXT, 0),
        .gpu_layers = (int)options_number(options, OPTION_GPU_LAYERS, -1),
        .ggml_kernels = options_choice(options, OPTION_KERNELS),
        .lookup = options_choice(options, OPTION_LOOKUP),
        .prefix_cache = !options_switch(options, OPTION_NO_PREFIX_CACHE)};
    if (options_text(options, OPTION_THINK))
        think_parse(options_text(options, OPTION_THINK), &backend.settings.think);
    return model_new(address, &backend, error);
}

typedef struct {
    ModelAddress address;
    const char *price;    // as the option spells it, or NULL
    const char *store_as; // the name that its replies are kept under, or NULL for its own
} WantedModel;

static void fill_in(const char **value, const reckon_options *named, OptionId id) {
    if (!*value)
        *value = options_text(named, id);
}

static PricedModel *open_model(WantedModel wanted, const Config *config,
                               const reckon_options *given, GError **error) {
    // With a base URL the name is the server's own, so it is looked up nowhere.
    g_autoptr(reckon_options) named = wanted.address.base_url || wanted.address.callback_model.write
                                          ? NULL
                                          : config_named_model(config, wanted.address.name);
    g_autofree char *listed_price = config_price(config, wanted.address.name);
    if (named) {
        wanted.address.name = options_text(named, OPTION_MODEL);
        listed_price = listed_price ? listed_price : config_price(config, wanted.address.name);
    }
    fill_in(&wanted.address.base_url, named, OPTION_BASE_URL);
    fill_in(&wanted.address.key_env, named, OPTION_KEY_ENV);
    fill_in(&wanted.price, named, OPTION_PRICE);
    fill_in(&wanted.store_as, named, OPTION_STORE_AS);
    Price price = {0};
    if (wanted.price || listed_price)
        price_parse(wanted.price ? wanted.price : listed_price, &price, NULL);
    g_autoptr(reckon_options) options = options_of_model(config, named, given);
    Model *model = new_model(&wanted.address, options, error);
    return model ? priced_model_new(model, &price, wanted.store_as) : NULL;
}

// A further model is on the generator's server, unless it is plainly somewhere else.
static bool shares_server(const WantedModel *further, const Config *config) {
    const char *name = further->address.name;
    g_autoptr(reckon_options) named = config_named_model(config, name);
    return !further->address.base_url && !named && !g_str_has_prefix(name, "hf/") &&
           !g_file_test(name, G_FILE_TEST_IS_REGULAR);
}

// The options that say where the judge or the model for escalation is.
static const struct {
    OptionId name, base_url, key_env, price;
} further_options[MODEL_ROLE_COUNT] = {
    [ROLE_JUDGE] = {OPTION_JUDGE_MODEL, OPTION_JUDGE_BASE_URL, OPTION_JUDGE_KEY_ENV,
                    OPTION_JUDGE_PRICE},
    [ROLE_ESCALATION] = {OPTION_ESCALATE, OPTION_ESCALATE_BASE_URL, OPTION_ESCALATE_KEY_ENV,
                         OPTION_ESCALATE_PRICE}};

// The model's name is NULL when the role has none of its own.
static WantedModel further_model(const Config *config, ModelRole role) {
    const reckon_options *options = config->options;
    WantedModel wanted = {{options_text(options, further_options[role].name),
                           options_text(options, further_options[role].base_url),
                           options_text(options, further_options[role].key_env)},
                          options_text(options, further_options[role].price)};
    if (!wanted.address.name && wanted.address.base_url)
        wanted.address.name = UNNAMED_MODEL;
    if (wanted.address.name && options_text(options, OPTION_BASE_URL) &&
        shares_server(&wanted, config)) {
        wanted.address.base_url = options_text(options, OPTION_BASE_URL);
        fill_in(&wanted.address.key_env, options, OPTION_KEY_ENV);
    }
    return wanted;
}

const char *config_model_name(const Config *config) {
    const char *given = options_text(config->options, OPTION_MODEL);
    return given                                            ? given
           : options_text(config->options, OPTION_BASE_URL) ? UNNAMED_MODEL
                                                            : DEFAULT_MODEL;
}

bool config_open_models(const Config *config, const reckon_options *given,
                        CallbackModel callback_model, PricedModel *models[MODEL_ROLE_COUNT],
                        GError **error) {
    const reckon_options *options = config->options;
    WantedModel generator = {{config_model_name(config), options_text(options, OPTION_BASE_URL),
                              options_text(options, OPTION_KEY_ENV), callback_model},
                             options_text(options, OPTION_PRICE),
                             options_text(options, OPTION_STORE_AS)};
    if (!(models[ROLE_GENERATOR] = open_model(generator, config, given, error)))
        return false;
    for (ModelRole role = ROLE_JUDGE; role < MODEL_ROLE_COUNT; role++) {
        WantedModel wanted = further_model(config, role);
        if (!(models[role] = wanted.address.name ? open_model(wanted, config, given, error)
                                                 : models[ROLE_GENERATOR]))
            return false;
    }
    return true;
}
