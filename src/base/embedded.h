// Files that the build compiles in.
#pragma once

typedef struct {
    const char *name; // its path in its folder, without ".yaml"; NULL ends a table
    const char *text;
} EmbeddedFile;

// The file's text, or NULL.
const char *embedded_text(const EmbeddedFile *files, const char *name);
