// For reading a model that has no other files.
#pragma once

#include "io/mesh/mesh_read.h"

static inline const char *find_nothing(void *unused, ReferenceKind kind, const char *path,
                                       Bytes *content, Error *why) {
    error_set(why, "cannot find %s", path);
    return NULL;
}

static inline const char *name_any_image(void *unused, size_t index, Bytes *content, Error *why) {
    return "embedded";
}

static inline void ignore_warning(void *unused, const char *message) {}

#define NO_REFERENCES ((MeshReferences){NULL, find_nothing, name_any_image, ignore_warning})
