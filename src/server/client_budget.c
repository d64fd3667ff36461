#include "server/client_budget.h"

#include "base/text.h"

#include <math.h>

bool budget_lower(reckon_run *run, const char *cap, double most) {
    g_autofree char *number = text_from_number(most);
    g_autofree char *setting = g_strconcat(cap, "=", number, NULL);
    return isinf(most) || !reckon_run_set_option(run, "problem-budget", setting, NULL);
}

bool budget_read(reckon_run *run, json_t *budget, Rejection *rejection) {
    if (budget && !json_is_object(budget))
        return INVALID("budget", "'budget' must be an object such as {\"calls\": 20}");
    static const char *const cap_names[] = {"calls", "tokens", "usd", "seconds", NULL};
    const char *name;
    json_t *value;
    json_object_foreach(budget, name, value) {
        int cap = text_index(name, cap_names);
        if (cap < 0 || !json_is_number(value) || json_number_value(value) < 0)
            return INVALID("budget",
                           "'budget' takes numbers from 0 for calls, tokens, usd and seconds");
        if (!budget_lower(run, cap_names[cap], json_number_value(value)))
            return INVALID("budget", "this server knows no price for its model");
    }
    return true;
}
