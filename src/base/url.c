#include "base/url.h"

#include "base/pattern.h"

bool url_has_scheme(const char *text) {
    PATTERN(scheme, "\\A\\s*[A-Za-z][\\w+.:-]*://");
    return pattern_matches(&scheme, text);
}

static char *decoded(char *text) {
    char *plain = text ? g_uri_unescape_string(text, NULL) : NULL;
    if (!plain)
        return text;
    g_free(text);
    return plain;
}

// People leave an @, a / or a ? in a password unescaped, so it runs to the last @ before the URL's
// parameters. A colon that only a port follows starts no password.
char *url_take_password(char **text) {
    PATTERN(parameter, "(?i)[?&;]password=([^&]*)");
    PATTERN(later_parameter, "(?i)[&;](?:ssl)?password=[^&]*");
    PATTERN(first_parameter, "(?i)(?:(\\?)(?:ssl)?password=[^&]*&|\\?(?:ssl)?password=[^&]*)");
    PATTERN(keyword,
            "(?is)(\\A(?=.*\\b(?:host|dbname|user|server)\\s*=).*?\\b(?:password|pwd)\\s*=).*");
    PATTERN(in_authority, "(?s)\\A(.*?://[^:/?\\[]*):(?|((?:(?!\\?\\w+=).)*)@"
                          "|(?!\\d*(?:[/,?]|\\z))([^@]*)@)");
    if (!url_has_scheme(*text)) {
        pattern_replace(&keyword, text, "\\1");
        return NULL;
    }
    g_autofree char *named = decoded(pattern_first(&parameter, *text, 1));
    pattern_replace(&later_parameter, text, "");
    pattern_replace(&first_parameter, text, "\\1");
    g_autofree char *own = decoded(pattern_first(&in_authority, *text, 2));
    pattern_replace(&in_authority, text, "\\1@");
    g_strstrip(*text);
    return named ? g_steal_pointer(&named) : g_steal_pointer(&own);
}
