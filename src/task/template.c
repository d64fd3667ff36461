#include "task/template.h"

#include "base/error.h"

#include <string.h>

typedef struct {
    const char *start, *end;
    char name[128];
} Variable;

// Braces around anything but a name, as in {{"a": 1}}, are ordinary text.
static bool find_variable(const char *text, Variable *found) {
    for (; (text = strstr(text, "{{")); text++) {
        const char *name = text + 2 + strspn(text + 2, " ");
        size_t length = 0;
        while (length < sizeof found->name &&
               (g_ascii_isalnum(name[length]) || (guchar)name[length] >= 0x80 ||
                (name[length] && strchr("_.- ", name[length]))))
            length++;
        if (length == sizeof found->name || !g_ascii_isalpha(*name) ||
            !g_str_has_prefix(name + length, "}}"))
            continue;
        found->start = text;
        found->end = name + length + 2;
        g_strlcpy(found->name, name, length + 1);
        g_strchomp(found->name);
        return true;
    }
    return false;
}

// A variable as Python would write it. Shorter names are left alone, for the sake of x_{k}.
static const char *find_single_braces(const char *template, const char *const *valid) {
    for (; *valid; valid++) {
        g_autofree char *written = g_strdup_printf("{%s}", *valid);
        if (strlen(*valid) > 1 && strstr(template, written))
            return *valid;
    }
    return NULL;
}

bool template_check(const char *template, const char *const *valid, int *line, GError **error) {
    Variable variable;
    const char *meant =
        find_variable(template, &variable) ? NULL : find_single_braces(template, valid);
    *line = 0;
    if (meant)
        return fail(error, ERROR_USAGE, "{%s} would stay as it is; a variable is written {{%s}}",
                    meant, meant);
    for (const char *at = template; find_variable(at, &variable); at = variable.end) {
        if (g_strv_contains(valid, variable.name))
            continue;
        for (const char *before = template; before < variable.start; before++)
            *line += *before == '\n';
        return fail_unknown(error, "variable", variable.name, valid);
    }
    return true;
}

bool template_uses(const char *template, const char *name) {
    Variable variable;
    for (const char *at = template; at && find_variable(at, &variable); at = variable.end)
        if (strcmp(variable.name, name) == 0)
            return true;
    return false;
}

char *template_render(const char *template, TemplateLookup *lookup, const void *payload) {
    GString *text = g_string_new(NULL);
    Variable variable;
    for (; find_variable(template, &variable); template = variable.end) {
        const char *value = lookup(variable.name, payload);
        g_string_append_len(text, template, variable.start - template);
        g_string_append(text, value ? value : "");
    }
    g_string_append(text, template);
    return g_strchomp(g_string_free(text, FALSE));
}
