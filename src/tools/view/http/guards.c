#include "tools/view/http/guards.h"

#include "core/base/path.h"
#include "core/base/text.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <strings.h>
#include <sys/random.h>
#include <unistd.h>

bool access_token_make(AccessToken *token, Error *error) {
    uint8_t bytes[TOKEN_DIGITS / 2];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return FAIL(error, "cannot make a random token: %s", strerror(errno));
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(token->text + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

bool access_token_starts_path(const AccessToken *token, const char *path) {
    if (strlen(path) <= TOKEN_DIGITS || *path != '/')
        return false;
    volatile unsigned difference = 0;
    for (size_t i = 0; i < TOKEN_DIGITS; i++)
        difference |= (unsigned char)(path[1 + i] ^ token->text[i]);
    return !difference && strchr("/", path[1 + TOKEN_DIGITS]);
}

bool host_is_loopback(const char *host) {
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; host && i < COUNT_OF(names); i++) {
        size_t length = strlen(names[i]);
        if (strncasecmp(host, names[i], length) != 0)
            continue;
        const char *rest = host + length;
        long port;
        return !*rest || (*rest++ == ':' && text_parse_count(&rest, UINT16_MAX, &port) && !*rest);
    }
    return false;
}

// The kernel lists each socket as "N: LOCAL REMOTE STATE QUEUES TIMER RETRIES UID ...".
bool peer_is_same_user(int socket) {
    enum { MAX_TABLE_BYTES = 64 << 20, FIELDS_BEFORE_UID = 3 };
    struct sockaddr_in own = {0}, peer = {0};
    Bytes table = {0};
    Error unused;
    bool ok = getsockname(socket, (struct sockaddr *)&own, &(socklen_t){sizeof own}) == 0 &&
              getpeername(socket, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
              path_read_file("/proc/net/tcp", MAX_TABLE_BYTES, &table, &unused);
    ARRAY_PUSH(table, 0);
    // Only an established connection, in state 1, has its owner's uid.
    char *ends = text_format(": %08X:%04X %08X:%04X 01 ", peer.sin_addr.s_addr,
                             ntohs(peer.sin_port), own.sin_addr.s_addr, ntohs(own.sin_port));
    const char *at = ok ? strstr((const char *)table.items, ends) : NULL;
    long uid = -1;
    if (at) {
        at += strlen(ends);
        for (int i = 0; i < FIELDS_BEFORE_UID; i++) {
            at += strcspn(at, " ");
            at += strspn(at, " ");
        }
        ok = text_parse_count(&at, UINT32_MAX, &uid);
    }
    free(ends);
    free(table.items);
    return ok && (uid == 0 || uid == getuid());
}
