// Who may be served. A page from another origin is not, unless --allow-origin names that. With a
// key, a visitor must have it; without, it must call the server by a loopback name, which a rebound
// domain name is not, and only the server's own user is shown what the store holds.
#include "base/file.h"
#include "base/pattern.h"
#include "server/http_exchange.h"

#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

// Hashing first makes the time independent of both the length and the content.
static bool is_key(const char *key, const char *offered) {
    g_autofree char *wanted = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    g_autofree char *given = g_compute_checksum_for_string(G_CHECKSUM_SHA256, offered, -1);
    volatile char difference = 0;
    for (size_t i = 0; wanted[i]; i++)
        difference |= wanted[i] ^ given[i];
    return !difference;
}

// A browser sends it as the password of any user.
static char *offered_key(const char *header) {
    if (header && g_ascii_strncasecmp(header, "Bearer ", strlen("Bearer ")) == 0)
        return g_strstrip(g_strdup(header + strlen("Bearer ")));
    if (!header || g_ascii_strncasecmp(header, "Basic ", strlen("Basic ")) != 0)
        return g_strdup("");
    gsize size = 0;
    g_autofree guchar *bytes = g_base64_decode(header + strlen("Basic "), &size);
    g_autofree char *pair = g_strndup((char *)bytes, size);
    const char *colon = pair ? strchr(pair, ':') : NULL;
    return g_strdup(colon ? colon + 1 : "");
}

static bool is_own_name(const Server *server, const char *host) {
    PATTERN(loopback, "(?i)^(?:localhost|127(?:\\.\\d{1,3}){3}|\\[::1\\])(?::\\d+)?$");
    return !host || (g_str_is_ascii(host) && pattern_matches(&loopback, host)) ||
           g_ascii_strcasecmp(host, server->url + strlen("http://")) == 0;
}

// Following a link here is fine: the page that had it sees nothing of the reply.
static bool is_from_elsewhere(const HttpRequest *request) {
    const char *origin = http_request_header(request, "Origin");
    const char *site = http_request_header(request, "Sec-Fetch-Site");
    const char *authority = origin ? strstr(origin, "://") : NULL;
    if (origin)
        return !authority ||
               g_strcmp0(authority + strlen("://"), http_request_header(request, "Host")) != 0;
    return site && g_str_has_suffix(site, "-site") &&
           g_strcmp0(http_request_header(request, "Sec-Fetch-Dest"), "document") != 0;
}

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} SocketAddress;

// As the table of `family` spells it. An IPv6 socket knows an IPv4 address by its mapped form.
static char *spell(const SocketAddress *address, int family) {
    guint32 words[4] = {0, 0, htonl(0xffff), address->v4.sin_addr.s_addr};
    if (address->any.sa_family == AF_INET6)
        memcpy(words, &address->v6.sin6_addr, sizeof words);
    guint port = ntohs(address->v4.sin_port);
    return family == AF_INET ? g_strdup_printf("%08X:%04X", words[3], port)
                             : g_strdup_printf("%08X%08X%08X%08X:%04X", words[0], words[1],
                                               words[2], words[3], port);
}

static bool table_has_own(const SocketAddress *peer, const SocketAddress *ours, int family) {
    g_autofree char *from = spell(peer, family);
    g_autofree char *to = spell(ours, family);
    g_autofree char *ends = g_strdup_printf(": %s %s ", from, to);
    g_autofree char *own = g_strdup_printf("%u", geteuid());
    g_autoptr(FILE) table = fopen(family == AF_INET ? "/proc/net/tcp" : "/proc/net/tcp6", "re");
    char line[512];
    while (table && fgets(line, sizeof line, table)) {
        const char *found = strstr(line, ends);
        char user[16];
        char inode[24];
        // A socket that has been closed has no inode, and is listed as root's.
        if (found &&
            sscanf(found + strlen(ends), "%*s %*s %*s %*s %15s %*s %23s", user, inode) == 2)
            return g_str_equal(user, own) && !g_str_equal(inode, "0");
    }
    return false;
}

// Whether the other end of a TCP connection on loopback was opened by this process's user; false
// when that cannot be told. TCP carries no credentials, but the kernel lists each socket with its
// owner in /proc/net.
static bool socket_peer_is_own_user(int socket) {
    SocketAddress peer = {0};
    SocketAddress ours = {0};
    if (getpeername(socket, &peer.any, &(socklen_t){sizeof peer}) != 0 ||
        getsockname(socket, &ours.any, &(socklen_t){sizeof ours}) != 0)
        return false;
    return (peer.any.sa_family == AF_INET && table_has_own(&peer, &ours, AF_INET)) ||
           table_has_own(&peer, &ours, AF_INET6);
}

// These give nothing from the store. A route is private until it is named here.
static bool is_for_every_user(const char *path) {
    return g_str_has_prefix(path, "/v1/") || g_str_equal(path, "/health") ||
           g_str_equal(path, "/metrics");
}

static bool check_without_key(const HttpRequest *request, Rejection *rejection) {
    if (!is_own_name(request->server, http_request_header(request, "Host")))
        return reject(rejection, 403, "forbidden_host", NULL,
                      "without RECKON_API_KEY, this server answers only to loopback names");
    int socket =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    return is_for_every_user(request->path) || socket_peer_is_own_user(socket) ||
           reject(rejection, 403, "forbidden_user", NULL,
                  "without RECKON_API_KEY, only the user who started this server sees its runs; "
                  "the API is under /v1/");
}

bool access_check(const HttpRequest *request, Rejection *rejection) {
    const char *key = request->server->options.key;
    if (is_from_elsewhere(request) && !http_request_allowed_origin(request))
        return reject(
            rejection, 403, "forbidden_origin", NULL,
            "pages from other origins cannot use this server; --allow-origin opens /v1/ to one");
    if (!key)
        return check_without_key(request, rejection);
    g_autofree char *offered = offered_key(http_request_header(request, "Authorization"));
    const char *anthropic_key = http_request_header(request, "x-api-key");
    return strcmp(request->path, "/health") == 0 || http_request_is_preflight(request) ||
           is_key(key, offered) || (anthropic_key && is_key(key, anthropic_key)) ||
           reject(rejection, 401, "invalid_api_key", NULL, "the API key is missing or wrong");
}
