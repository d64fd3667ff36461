// Tells what a build has made from what a person has written.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

typedef enum {
    PRODUCT_NONE,
    PRODUCT_OBJECT, // compiled from one source file
    PRODUCT_LINKED, // a program, a library or a class
    PRODUCT_RECORD, // what a build tool notes for its next run
} ProductKind;

// By the name and the first bytes of the file, whose lstat is `status`.
ProductKind product_kind(const char *path, const struct stat *status);

// Whether CMake, Meson, Cargo or Maven has made this folder, and so all that is in it.
bool is_build_folder(const char *path);

// Whether the compiler has listed the object's headers in a file beside it, for make to read.
bool object_has_header_list(const char *path);

// Whether a file of this name is compiled only as a part of others.
bool is_header(const char *name);
