// An HTTP server for one user, on libmicrohttpd. It listens on loopback only, and passes on only
// requests that have a loopback Host, and whose path starts with its random token.
#pragma once

#include "core/base/error.h"
#include "core/base/memory.h"

typedef enum {
    HTTP_OK = 200,
    HTTP_NO_CONTENT = 204,
    HTTP_SEE_OTHER = 303,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_WRONG_METHOD = 405,
    HTTP_TOO_LARGE = 413,
    HTTP_UNAVAILABLE = 503,
} HttpStatus;

typedef struct {
    const char *name;  // the path after "/TOKEN/"
    const char *after; // the query's parameter of that name, or NULL
    bool is_post;      // or else it is a GET or a HEAD
    Bytes *body;       // the handler may change it
    int socket;
} HttpRequest;

// The server frees the body and the header's value.
typedef struct {
    HttpStatus status;
    const char *media_type;
    Bytes body;
    const char *header; // one more, or NULL
    char *header_value;
} HttpReply;

// It is called on each connection's own thread, with a zeroed reply, and may take its time.
typedef void HttpHandler(void *context, const HttpRequest *request, HttpReply *reply);

// The message must need no escapes in JSON.
void http_refuse(HttpReply *reply, HttpStatus status, const char *message);

typedef struct HttpServer HttpServer;

// Takes the port, or a free one if it is 0. Close the server even on failure.
bool http_server_open(HttpServer **server, int port, Error *error);

// Begins to answer.
bool http_server_start(HttpServer *server, size_t max_body_bytes, HttpHandler *handler,
                       void *context, Error *error);

// Waits for the handlers to return.
void http_server_close(HttpServer *server);

int http_server_port(const HttpServer *server);

// These two last as long as the server. The first has the token. The second is for a browser's
// command line, which other users can read: it leads to the first, once, and only for this user.
const char *http_server_address(const HttpServer *server);
const char *http_server_launch_address(const HttpServer *server);
