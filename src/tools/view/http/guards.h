// Who may talk to the server.
#pragma once

#include "core/base/error.h"

enum { TOKEN_DIGITS = 32 };

// 128 random bits, in hexadecimal.
typedef struct {
    char text[TOKEN_DIGITS + 1];
} AccessToken;

bool access_token_make(AccessToken *token, Error *error);

// Whether the path is "/TOKEN", or starts with "/TOKEN/". The time that it takes does not tell how
// much of the token was right.
bool access_token_starts_path(const AccessToken *token, const char *path);

// Whether a Host header names this machine, as that of a page which rebinds its DNS name cannot. It
// may have any port, as a tunnel may. `host` may be NULL.
bool host_is_loopback(const char *host);

// Whether a loopback connection's other end belongs to this user, or to root.
bool peer_is_same_user(int socket);
