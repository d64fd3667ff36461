// Connections to SQLite.
#pragma once

#include "kinds/sql/connection.h"

// Unless it `must_lock`, a WAL database that no one is writing is read without locks.
SqlConnection *sqlite_open_file(const char *path, bool must_lock, GError **error);
// A database in memory, which is borrowed. Many connections may share it.
SqlConnection *sqlite_open_image(const guchar *image, gint64 size, GError **error);

// The name as a query must spell it.
char *sqlite_spell_name(const char *name);
