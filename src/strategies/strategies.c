#include "strategies/strategies.h"

#include "base/error.h"
#include "base/text.h"
#include "strategies/route.h"

#include <string.h>

#define ADDRESS_OF(name) &name##_strategy,
static const Strategy *const strategies[] = {STRATEGIES(ADDRESS_OF)};

const Strategy *strategy_at(size_t index) {
    return index < G_N_ELEMENTS(strategies) ? strategies[index] : NULL;
}

static bool read_spec(Spec *spec, const char *text, const Task *task, GError **error) {
    const char *names[G_N_ELEMENTS(strategies) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(strategies); i++)
        names[i] = strategies[i]->name;
    g_auto(GStrv) halves = g_strsplit(*text ? text : " ", ":", 2);
    int index = text_index(g_strstrip(halves[0]), names);
    for (guint i = 0; i < task->strategies.supplied->len; i++) {
        const Strategy *own = task->strategies.supplied->pdata[i];
        if (strcmp(own->name, halves[0]) == 0)
            return spec_init(spec, own, task, halves[1], error);
    }
    return index < 0 ? fail_unknown(error, "strategy", halves[0], names)
                     : spec_init(spec, strategies[index], task, halves[1], error);
}

// Where the user or the task names `auto`, it chooses among a program, constraints and a chain,
// which is then what it wraps. Elsewhere it wraps the task's default. A task that inherits `auto`
// and has words of its own keeps to the chain, as a translation would pass those words by.
static bool read_auto(Spec *spec, const Task *task, bool is_named, GError **error) {
    if (!read_spec(spec, task->strategies.default_spec->text, task, error))
        return false;
    bool is_default = spec->strategy == &auto_strategy;
    bool routes =
        (is_named || (is_default && !task->strategies.is_reworded)) && route_suits_task(task);
    if ((is_default || routes) && !spec_init(spec, &cot_strategy, task, NULL, error))
        return false;
    spec->routes = routes;
    spec_wrap(spec, &auto_strategy);
    spec->is_automatic = true;
    return true;
}

bool spec_resolve(Spec *spec, const char *text, const Task *task, RoleCapabilities can,
                  GError **error) {
    if (text && !read_spec(spec, text, task, error))
        return false;
    bool is_auto = !text || spec->strategy == &auto_strategy;
    bool is_read = !is_auto || read_auto(spec, task, text != NULL, error);
    spec->can = can;
    return (is_read && spec_check(spec, error)) ||
           (is_auto && yaml_locate(task->strategies.default_spec, error));
}

// A default must suit some strategy's key of that name.
static bool check_default(const Task *task, const char *name, const char *text, GError **error) {
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(strategies); i++) {
        const Param *const *keys = strategies[i]->keys;
        if (key_find(keys, name))
            return key_read(key_find(keys, name), task, text, &(double){0}, error);
        for (; keys && *keys; keys++)
            if (!g_ptr_array_find_with_equal_func(names, (*keys)->name, g_str_equal, NULL))
                g_ptr_array_add(names, (char *)(*keys)->name);
    }
    g_ptr_array_add(names, NULL);
    return fail_unknown(error, "parameter", name, (const char *const *)names->pdata);
}

static bool check_defaults(const Task *task, const Yaml *map, GError **error) {
    for (guint i = 0; i < map->keys->len; i++) {
        const Yaml *key = yaml_key(map, i);
        if (!yaml_expect(yaml_item(map, i), YAML_TEXT, key->text, error))
            return false;
        if (!check_default(task, key->text, yaml_item(map, i)->text, error))
            return yaml_locate(key, error);
    }
    return true;
}

bool spec_check_task(const Task *task, GError **error) {
    for (guint i = 0; i < task->strategies.defaults->len; i++)
        if (!check_defaults(task, task->strategies.defaults->pdata[i], error))
            return false;
    Spec spec;
    return read_spec(&spec, task->strategies.default_spec->text, task, error) ||
           yaml_locate(task->strategies.default_spec, error);
}
