#include "base/embedded.h"

#include <glib.h>

const char *embedded_text(const EmbeddedFile *files, const char *name) {
    while (files->name && g_ascii_strcasecmp(files->name, name) != 0)
        files++;
    return files->text;
}
