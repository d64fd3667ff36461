#pragma once

#include <glib.h>
#include <stdbool.h>

// The paths of the files in a folder and under it, in order of name. Hidden ones are left out, and
// links to folders are not followed.
GPtrArray *folder_list_files(const char *folder, GError **error);

// Whether it begins as UTF-8 text does. So does one that cannot be read, for its reader to refuse.
bool file_starts_as_text(const char *path);
