// URLs that stand where a path may.
#pragma once

#include <stdbool.h>

// As "postgresql://host/shop" has.
bool url_has_scheme(const char *text);

// Takes every password out of a URL or a connection string, and returns the one for logging in,
// decoded; or NULL. Any other text stays as it is.
char *url_take_password(char **text);
