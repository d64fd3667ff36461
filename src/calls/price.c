#include "calls/price.h"

#include "base/error.h"
#include "base/pairs.h"

#include <math.h>

bool price_parse(const char *text, Price *price, GError **error) {
    static const char *const names[] = {"in", "out", "cached", "cache-write", NULL};
    double values[] = {NAN, NAN, NAN, NAN};
    if (!pairs_read_numbers(text, names, true, values, error))
        return false;
    if (!isfinite(values[0]) || !isfinite(values[1]))
        return fail(
            error, ERROR_USAGE,
            "a price needs dollars a million tokens for input and output, as in=2.5,out=10");
    // Anthropic's rate, which errs on the high side for services that charge nothing extra.
    const double cache_write_rate = 1.25;
    *price = (Price){.known = true,
                     .input = values[0],
                     .output = values[1],
                     .cached = isfinite(values[2]) ? values[2] : values[0],
                     .cache_write = isfinite(values[3]) ? values[3] : values[0] * cache_write_rate};
    return true;
}

double price_cost(const Price *price, const Usage *usage) {
    if (usage->cost > 0 || usage->prompt_tokens + usage->completion_tokens == 0)
        return usage->cost;
    if (!price->known)
        return NAN;
    gint64 plain = MAX(usage->prompt_tokens - usage->reused_tokens - usage->cache_write_tokens, 0);
    return ((double)plain * price->input + (double)usage->reused_tokens * price->cached +
            (double)usage->cache_write_tokens * price->cache_write +
            (double)usage->completion_tokens * price->output) /
           1e6;
}
