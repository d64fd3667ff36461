#include "api/api.h"

const reckon_option_info *reckon_option_at(size_t index) {
    return index < OPTION_COUNT ? option_info(index) : NULL;
}

reckon_options *reckon_options_new(void) {
    return options_new();
}

void reckon_options_free(reckon_options *options) {
    options_free(options);
}

reckon_code reckon_options_set(reckon_options *options, const char *name, const char *value,
                               reckon_error **error) {
    GError *fault = NULL;
    int id = options_find(name, &fault);
    if (id >= 0)
        options_set(options, id, value, &fault);
    return report_error(fault, error);
}

reckon_code reckon_options_set_default(reckon_options *options, const char *name, const char *value,
                                       reckon_error **error) {
    if (!options->fallback)
        options->fallback = options_new();
    return reckon_options_set(options->fallback, name, value, error);
}

reckon_code reckon_options_use_model(reckon_options *options, const char *name,
                                     const reckon_model_table *table, reckon_error **error) {
    GError *fault = NULL;
    if (!table_check_version(table->version, &fault))
        return report_error(fault, error);
    g_free(options->values[OPTION_MODEL]);
    options->values[OPTION_MODEL] = g_strdup(name);
    own_model_unref(options->own_model);
    options->own_model = own_model_new(table);
    return RECKON_OK;
}

void reckon_options_set_model(reckon_options *options, const char *name, reckon_model *model,
                              void *payload) {
    reckon_options_use_model(
        options, name, &(reckon_model_table){RECKON_TABLE_VERSION, payload, .write = model}, NULL);
}
