// Listening, reading requests within their limits, and shutting down.
#include "base/error.h"
#include "base/limits.h"
#include "server/http_exchange.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    SPARE_CONNECTIONS = 1024,  // beside those that search or wait
    MOST_HELD_BYTES = 1 << 29, // of all bodies together
    // A refused body is read and dropped, or its sender might never see why. But not for ever:
    MOST_DROPPED_BYTES = 4 * LIMIT_REQUEST_BYTES,
    TIMEOUTS_FOR_A_BODY = 4,
};

typedef struct {
    HttpRequest request;
    Rejection rejection;
    gsize received;
    gint64 deadline;
} PendingRequest;

static gint64 patience(const Server *server) {
    return (gint64)server->options.client_timeout * TIMEOUTS_FOR_A_BODY * G_USEC_PER_SEC;
}

// With the server's monitor held.
static void set_awaited(Server *server, struct MHD_Connection *connection, bool is_awaited) {
    void *socket = GINT_TO_POINTER(
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    if (is_awaited)
        g_hash_table_insert(server->awaited, socket,
                            GSIZE_TO_POINTER(g_get_monotonic_time() / G_USEC_PER_SEC + 1));
    else
        g_hash_table_remove(server->awaited, socket);
}

static void note_connection(void *payload, struct MHD_Connection *connection, void **unused,
                            enum MHD_ConnectionNotificationCode code) {
    Server *server = payload;
    HOLDING(&server->monitor);
    set_awaited(server, connection, code == MHD_CONNECTION_NOTIFY_STARTED);
}

void server_drop_slow_clients(Server *server) {
    HOLDING(&server->monitor);
    GHashTableIter each;
    g_hash_table_iter_init(&each, server->awaited);
    for (void *socket, *since; g_hash_table_iter_next(&each, &socket, &since);)
        if (g_get_monotonic_time() >
            (gint64)GPOINTER_TO_SIZE(since) * G_USEC_PER_SEC + patience(server))
            shutdown(GPOINTER_TO_INT(socket), SHUT_RDWR);
}

static bool refuse_size(PendingRequest *pending) {
    return reject(&pending->rejection, 413, "request_too_large", NULL,
                  "the body is larger than the limit of %d MiB", LIMIT_REQUEST_BYTES >> 20);
}

static Answered begin(Server *server, struct MHD_Connection *connection, const char *path,
                      const char *method, void **state) {
    PendingRequest *pending = *state = g_new0(PendingRequest, 1);
    pending->request = (HttpRequest){server, connection, path, g_string_new(NULL), method};
    pending->request.protocol = route_protocol(&pending->request);
    pending->deadline = g_get_monotonic_time() + patience(server);
    monitor_enter(&server->monitor);
    set_awaited(server, connection, false);
    server->requests++;
    bool is_closing = server->is_closing;
    monitor_leave(&server->monitor);
    const char *declared = http_request_header(&pending->request, "Content-Length");
    guint64 length = declared ? g_ascii_strtoull(declared, NULL, 10) : 0;
    if (is_closing)
        reject(&pending->rejection, 503, "shutting_down", NULL, "the server is shutting down");
    else if (access_check(&pending->request, &pending->rejection) && length > LIMIT_REQUEST_BYTES)
        refuse_size(pending);
    bool need_not_read =
        length > MOST_DROPPED_BYTES || http_request_header(&pending->request, "Expect");
    return pending->rejection.status && need_not_read
               ? answer_rejection(&pending->request, &pending->rejection)
               : MHD_YES;
}

static bool hold(Server *server, gsize bytes) {
    HOLDING(&server->monitor);
    bool fits = server->held + bytes <= MOST_HELD_BYTES;
    server->held += fits ? bytes : 0;
    return fits;
}

static Answered take_bytes(PendingRequest *pending, const char *bytes, size_t size) {
    pending->received += size;
    if (!pending->rejection.status && pending->received > LIMIT_REQUEST_BYTES)
        refuse_size(pending);
    if (!pending->rejection.status && !hold(pending->request.server, size))
        reject(&pending->rejection, 429, "server_busy", NULL,
               "too many large requests are under way");
    if (!pending->rejection.status)
        g_string_append_len(pending->request.body, bytes, (gssize)size);
    return pending->received <= MOST_DROPPED_BYTES && g_get_monotonic_time() < pending->deadline
               ? MHD_YES
               : MHD_NO;
}

static Answered handle(void *server, struct MHD_Connection *connection, const char *path,
                       const char *method, const char *version, const char *bytes, size_t *size,
                       void **state) {
    PendingRequest *pending = *state;
    if (!pending)
        return begin(server, connection, path, method, state);
    size_t count = *size;
    *size = 0;
    if (count)
        return take_bytes(pending, bytes, count);
    return pending->rejection.status ? answer_rejection(&pending->request, &pending->rejection)
                                     : route(&pending->request);
}

static void end(void *payload, struct MHD_Connection *connection, void **state,
                enum MHD_RequestTerminationCode why) {
    Server *server = payload;
    g_autofree PendingRequest *pending = g_steal_pointer(state);
    if (!pending)
        return;
    HOLDING(&server->monitor);
    set_awaited(server, connection, true);
    server->held -= pending->request.body->len;
    g_string_free(pending->request.body, TRUE);
    rejection_clear(&pending->rejection);
    if (--server->requests == 0)
        monitor_notify(&server->monitor);
}

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

typedef struct addrinfo Addresses;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Addresses, freeaddrinfo)

static Addresses *resolve(const ServerOptions *options, GError **error) {
    char port[8];
    g_snprintf(port, sizeof port, "%u", options->port);
    g_autoptr(Addresses) address = NULL;
    int code =
        getaddrinfo(options->host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &address);
    if (code)
        fail(error, ERROR_USAGE, "--host %s: %s", options->host, gai_strerror(code));
    else if (!options->key && !is_loopback(address->ai_addr))
        fail(error, ERROR_USAGE,
             "%s is not a loopback address, so clients must need a key: set RECKON_API_KEY",
             options->host);
    else
        return g_steal_pointer(&address);
    return NULL;
}

bool server_check_address(const ServerOptions *options, GError **error) {
    g_autoptr(Addresses) address = resolve(options, error);
    return address != NULL;
}

// Returns the socket, or -1.
static int listen_on(const ServerOptions *options, GError **error) {
    g_autoptr(Addresses) address = resolve(options, error);
    if (!address)
        return -1;
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    fail(error, ERROR_MODEL, "cannot listen on %s port %u: %s", options->host, options->port,
         g_strerror(errno));
    close(listener);
    return -1;
}

static char *url_of(int listener, const char *host) {
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char port[NI_MAXSERV] = "";
    getsockname(listener, (struct sockaddr *)&address, &size);
    getnameinfo((struct sockaddr *)&address, size, NULL, 0, port, sizeof port, NI_NUMERICSERV);
    return strchr(host, ':') ? g_strdup_printf("http://[%s]:%s", host, port)
                             : g_strdup_printf("http://%s:%s", host, port);
}

static void allow_more_files(void) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MAX(files.rlim_cur, MIN(files.rlim_max, 1 << 16));
    setrlimit(RLIMIT_NOFILE, &files);
}

static void server_free(Server *server) {
    metrics_free(server->metrics);
    g_hash_table_unref(server->awaited);
    monitor_clear(&server->queue.monitor);
    monitor_clear(&server->monitor);
    g_free(server->url);
    g_free(server);
}

Server *server_start(const Catalog *catalog, const ServerOptions *options, GError **error) {
    int listener = listen_on(options, error);
    if (listener < 0)
        return NULL;
    allow_more_files();
    Server *server = g_new(Server, 1);
    *server = (Server){catalog,
                       *options,
                       url_of(listener, options->host),
                       g_get_real_time() / G_USEC_PER_SEC,
                       .queue = {options->parallel, options->queue},
                       .metrics = metrics_new(),
                       .awaited = g_hash_table_new(NULL, NULL)};
    monitor_init(&server->queue.monitor);
    monitor_init(&server->monitor);
    server->daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL,
        handle, server, MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_NOTIFY_COMPLETED, end,
        server, MHD_OPTION_NOTIFY_CONNECTION, note_connection, server, MHD_OPTION_CONNECTION_LIMIT,
        options->parallel + options->queue + SPARE_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT,
        options->client_timeout, MHD_OPTION_END);
    if (server->daemon)
        return server;
    fail(error, ERROR_MODEL, "cannot start the server: %s", g_strerror(errno));
    server_free(server);
    return NULL;
}

const char *server_url(const Server *server) {
    return server->url;
}

void server_finish(Server *server) {
    int listener = MHD_quiesce_daemon(server->daemon);
    shutdown(listener, SHUT_RDWR); // it must stay open until the daemon has stopped
    monitor_enter(&server->monitor);
    server->is_closing = true;
    while (server->requests)
        monitor_wait(&server->monitor);
    monitor_leave(&server->monitor);
    MHD_stop_daemon(server->daemon);
    close(listener);
    server_free(server);
}
