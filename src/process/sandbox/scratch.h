// A confined command's own folder.
#pragma once

#include <glib.h>
#include <stdbool.h>

// It holds a link to each entry of `linked_folder`, unless that is NULL, so that relative paths
// still lead there.
char *scratch_new(const char *linked_folder, GError **error);

#define COPIES_PREFIX "reckon-copies-"

// One that lasts while `*lock` stays open. It first removes those whose owners have been killed.
char *scratch_new_locked(int *lock, GError **error);

// Whether it holds more than that many bytes.
bool scratch_is_overfull(const char *path, gint64 most);

// Follows no link.
void scratch_remove(const char *path);
