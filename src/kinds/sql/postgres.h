// Connections to PostgreSQL, through libpq, which is loaded on first use.
#pragma once

#include "kinds/sql/connection.h"

bool postgres_is_url(const char *location);

// `url` holds no password. With `password` NULL, libpq looks in PGPASSWORD and ~/.pgpass.
SqlConnection *postgres_open(const char *url, const char *password, GError **error);
