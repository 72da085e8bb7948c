#include "tools/view/http/http_server.h"

#include "core/base/shared_library.h"
#include "core/base/text.h"
#include "tools/view/http/guards.h"

#include <errno.h>
#include <microhttpd.h>
#include <netinet/in.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MAX_CONNECTIONS = 64, MAX_HEADER_BYTES = 32 << 10, IDLE_SECONDS = 30 };

#define MHD_FUNCTIONS(X)                                                                           \
    X(MHD_start_daemon)                                                                            \
    X(MHD_stop_daemon)                                                                             \
    X(MHD_lookup_connection_value)                                                                 \
    X(MHD_get_connection_info)                                                                     \
    X(MHD_create_response_from_buffer)                                                             \
    X(MHD_add_response_header)                                                                     \
    X(MHD_queue_response)                                                                          \
    X(MHD_destroy_response)

#define POINTER(name) __typeof__(name) *(name);
static struct { MHD_FUNCTIONS(POINTER) } mhd;

#define ROW(name) {#name, (void *)&mhd.name},
static const SharedFunction FUNCTIONS[] = {MHD_FUNCTIONS(ROW)};

static const char *const HEADERS[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' "
     "blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "no-referrer"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

struct HttpServer {
    int socket, port; // the daemon takes over the socket
    struct MHD_Daemon *daemon;
    AccessToken token, launch_token;
    atomic_bool has_launched;
    char *address, *launch_address;
    size_t max_body_bytes;
    HttpHandler *handler;
    void *context;
};

void http_refuse(HttpReply *reply, HttpStatus status, const char *message) {
    *reply = (HttpReply){status, "application/json"};
    text_append(&reply->body, "{\"error\": \"%s\", \"field\": null}", message);
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, HttpReply *reply) {
    struct MHD_Response *response = memory_require(mhd.MHD_create_response_from_buffer(
        reply->body.count, reply->body.items, MHD_RESPMEM_MUST_FREE));
    for (size_t i = 0; i < COUNT_OF(HEADERS); i++)
        mhd.MHD_add_response_header(response, HEADERS[i][0], HEADERS[i][1]);
    if (reply->media_type)
        mhd.MHD_add_response_header(response, "Content-Type", reply->media_type);
    if (reply->header)
        mhd.MHD_add_response_header(response, reply->header, reply->header_value);
    free(reply->header_value);
    enum MHD_Result result = mhd.MHD_queue_response(connection, reply->status, response);
    mhd.MHD_destroy_response(response);
    return result;
}

static const char *header_of(struct MHD_Connection *connection, const char *name) {
    return mhd.MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static int socket_of(struct MHD_Connection *connection) {
    return mhd.MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static bool is_launch(HttpServer *server, struct MHD_Connection *connection, const char *path) {
    return access_token_starts_path(&server->launch_token, path) && !server->has_launched &&
           peer_is_same_user(socket_of(connection)) &&
           !atomic_exchange(&server->has_launched, true);
}

// Answers, from its headers alone, a request that is not for the handler. Returns whether it did.
static bool intercept(HttpServer *server, struct MHD_Connection *connection, const char *path,
                      const char *method, HttpReply *reply) {
    const char *length = header_of(connection, "Content-Length");
    bool has_token = access_token_starts_path(&server->token, path);
    long bytes;
    if (!host_is_loopback(header_of(connection, "Host")))
        http_refuse(reply, HTTP_FORBIDDEN, "the address must have localhost or 127.0.0.1");
    else if (has_token ? !path[1 + TOKEN_DIGITS] : is_launch(server, connection, path))
        *reply = (HttpReply){HTTP_SEE_OTHER, .header = "Location",
                             .header_value = text_format("/%s/", server->token.text)};
    else if (!has_token)
        http_refuse(reply, HTTP_FORBIDDEN, "open the whole address that topple view printed");
    else if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0 &&
             strcmp(method, "POST") != 0)
        http_refuse(reply, HTTP_WRONG_METHOD, "only GET and POST are allowed");
    else if (length && !text_parse_count(&length, (long)server->max_body_bytes, &bytes))
        http_refuse(reply, HTTP_TOO_LARGE, "the request is too large");
    return reply->status != 0;
}

// It is called for the headers, for each piece of the body, and then once more.
static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *path,
                              const char *method, const char *version, const char *piece,
                              size_t *piece_size, void **request_context) {
    (void)version;
    HttpServer *server = context;
    HttpReply reply = {0};
    Bytes *body = *request_context;
    if (!body) {
        if (intercept(server, connection, path, method, &reply))
            return send_reply(connection, &reply);
        *request_context = memory_new(1, sizeof *body);
        return MHD_YES;
    }
    if (*piece_size) {
        if (body->count + *piece_size > server->max_body_bytes)
            return MHD_NO; // it came in chunks, with no length, and cannot be answered part-way
        bytes_append(body, piece, *piece_size);
        *piece_size = 0;
        return MHD_YES;
    }
    HttpRequest request = {
        path + strlen("//") + TOKEN_DIGITS,
        mhd.MHD_lookup_connection_value(connection, MHD_GET_ARGUMENT_KIND, "after"),
        strcmp(method, "POST") == 0, body, socket_of(connection)};
    server->handler(server->context, &request, &reply);
    return send_reply(connection, &reply);
}

static void free_request(void *context, struct MHD_Connection *connection, void **request_context,
                         enum MHD_RequestTerminationCode reason) {
    (void)context, (void)connection, (void)reason;
    Bytes *body = *request_context;
    if (body)
        free(body->items);
    free(body);
    *request_context = NULL;
}

static bool listen_on_loopback(HttpServer *server, int port, Error *error) {
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    int listener = server->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    // The option lets a port be taken again at once, but not while another program listens on it.
    bool ok = listener >= 0 &&
              setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
              bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
              listen(listener, MAX_CONNECTIONS) == 0 &&
              getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0;
    server->port = ntohs(address.sin_port);
    if (!ok && port && errno == EADDRINUSE)
        return FAIL(
            error, "--port %d: it is in use; choose another, or leave it out for a free one", port);
    return ok || FAIL(error, "cannot listen on 127.0.0.1:%d: %s", port, strerror(errno));
}

bool http_server_open(HttpServer **opened, int port, Error *error) {
    static SharedLibrary library = {"libmicrohttpd.so.12", FUNCTIONS, COUNT_OF(FUNCTIONS)};
    HttpServer *server = *opened = memory_new(1, sizeof *server);
    server->socket = -1;
    if (!shared_library_load(&library, error))
        return FAIL_PREFIXED(error, "view needs the libmicrohttpd library; install it: ");
    if (!access_token_make(&server->token, error) ||
        !access_token_make(&server->launch_token, error) ||
        !listen_on_loopback(server, port, error))
        return false;
    server->address = text_format("http://127.0.0.1:%d/%s/", server->port, server->token.text);
    server->launch_address =
        text_format("http://127.0.0.1:%d/%s", server->port, server->launch_token.text);
    return true;
}

bool http_server_start(HttpServer *server, size_t max_body_bytes, HttpHandler *handler,
                       void *context, Error *error) {
    server->max_body_bytes = max_body_bytes;
    server->handler = handler;
    server->context = context;
    // clang-format off
    server->daemon = mhd.MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC, 0, NULL, NULL,
        answer, server,
        MHD_OPTION_LISTEN_SOCKET, server->socket,
        MHD_OPTION_NOTIFY_COMPLETED, free_request, NULL,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)MAX_CONNECTIONS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)MAX_HEADER_BYTES,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
        MHD_OPTION_END);
    // clang-format on
    server->socket = -1;
    return server->daemon || FAIL(error, "cannot start the server: %s", strerror(errno));
}

void http_server_close(HttpServer *server) {
    if (server->daemon)
        mhd.MHD_stop_daemon(server->daemon);
    if (server->socket >= 0)
        close(server->socket);
    free(server->address);
    free(server->launch_address);
    free(server);
}

int http_server_port(const HttpServer *server) { return server->port; }
const char *http_server_address(const HttpServer *server) { return server->address; }
const char *http_server_launch_address(const HttpServer *server) { return server->launch_address; }
