#include "support.h"

#include "task/template.h"
#include <string.h>

static const char *look_up(const char *name, const void *unused) {
    return strcmp(name, "input") == 0 ? "{{steps}}" : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = fuzz_text(data, size);
    g_autoptr(GError) error = NULL;
    int line = 0;
    bool is_valid = template_check(text, (const char *const[]){"input", NULL}, &line, &error);
    g_autofree char *rendered = template_render(text, look_up, NULL);
    require_valid(rendered);
    // What is substituted is never expanded again.
    g_assert(!is_valid || !template_uses(text, "input") || strstr(rendered, "{{steps}}"));
    return 0;
}
