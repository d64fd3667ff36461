#include "cli/store_flags.h"

#include "api/config.h"
#include "base/error.h"
#include "cli/commands.h"
#include "cli/terminal.h"

char *store_flags_path(const Flag *store, const Flag *config_file, GError **error) {
    g_autoptr(reckon_options) options = reckon_options_new();
    g_auto(Config) config = {0};
    if ((store->given && !options_set(options, OPTION_STORE, flag_value(store), error)) ||
        (config_file->given &&
         !options_set(options, OPTION_CONFIG, flag_value(config_file), error)) ||
        !config_load(&config, options, error))
        return NULL;
    return config_store_path(&config);
}

int print_gerror(const GError *error) {
    return print_error(error_is(error, ERROR_USAGE) ? EXIT_USAGE : EXIT_BROKEN, "%s",
                       error->message);
}
