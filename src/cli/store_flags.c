#include "cli/store_flags.h"

#include "cli/terminal.h"

int store_flags_open(reckon_store **store, const Flag *path, const Flag *config_file) {
    g_autoptr(reckon_options) options = reckon_options_new();
    reckon_error *error = NULL;
    reckon_code code =
        path->given ? reckon_options_set(options, "store", flag_value(path), &error) : RECKON_OK;
    if (!code && config_file->given)
        code = reckon_options_set(options, "config", flag_value(config_file), &error);
    if (!code)
        code = reckon_store_open(store, options, &error);
    return print_failure(code, error);
}
