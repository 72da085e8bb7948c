// What joins an import's bodies: the bonds and the triangles that its file lists.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef enum { CONNECTIVITY_BONDS, CONNECTIVITY_FACES, CONNECTIVITY_KINDS } ConnectivityKind;

// How many bodies one joins.
static inline size_t connectivity_width(ConnectivityKind kind) {
    return kind == CONNECTIVITY_BONDS ? 2 : 3;
}

static inline const char *connectivity_name(ConnectivityKind kind) {
    return kind == CONNECTIVITY_BONDS ? "bonds" : "faces";
}
