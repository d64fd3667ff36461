// Gives the text of a file that the user has named: a text file, a PDF, a Word document or a web
// page.
#pragma once

#include "base/secrets/secrets.h"
#include "base/text_file.h"

#include <stdio.h>

// `stream` is NULL, with errno set, if the file could not be opened. The `secrets` are blanked in
// the text. It fails only where the file cannot be read, or is a text past the limit of an input.
bool document_load(TextFile *file, FILE *stream, const char *name, const Secrets *secrets,
                   bool may_cache, GError **error);
