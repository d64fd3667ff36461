#include "cli/serving.h"

#include "base/error.h"
#include "cli/terminal.h"

enum { LEAST_PARALLEL = 64, MOST_PARALLEL = 10000, QUEUE = 512 };

bool serving_open(const Arguments *arguments, Catalog *catalog, guint *parallel, guint *queue,
                  GError **error) {
    const Flag *flags = arguments->flags;
    *parallel = 0;
    *queue = QUEUE;
    if (arguments_have_option(arguments, "no-sandbox"))
        return fail(error, ERROR_USAGE,
                    "a server does not take --no-sandbox: its clients steer what the model writes");
    if (!flag_count(&flags[FLAG_PARALLEL], 1, MOST_PARALLEL, parallel, error) ||
        !flag_count(&flags[FLAG_QUEUE], 0, MOST_PARALLEL, queue, error) ||
        !catalog_open(catalog, arguments->options, flags[FLAG_MODEL].given, flags[FLAG_TASK].given,
                      error))
        return false;
    if (!*parallel)
        *parallel = (guint)MAX(catalog_default_engine(catalog)->concurrency, LEAST_PARALLEL);
    return true;
}

void serving_log(const char *text) {
    print_error(0, "%s", text);
}
