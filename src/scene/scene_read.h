// From a scene's text to a checked Scene.
#pragma once

#include "core/base/error.h"
#include "core/base/pool.h"
#include "core/model/scene.h"

typedef struct {
    const char *const *items; // each is PATH=VALUE
    size_t count;
    size_t suggestions; // this many at the start are defaults: they apply only where the scene has
                        // no such key
} Overrides;

// `name` is for messages, and `text` is overwritten. If `canonical` is not NULL, it receives the
// scene with the overrides applied, in a form that depends only on the values. On success the
// caller frees the scene.
bool scene_read(Bytes *text, const char *name, Overrides overrides, Scene *scene, Bytes *canonical,
                Error *error);

// The same, with a pool that shares the reading of a long list of bodies.
bool scene_read_parallel(Pool *pool, Bytes *text, const char *name, Overrides overrides,
                         Scene *scene, Bytes *canonical, Error *error);

// If the two would move differently, fails with the first such key's path as the message.
bool scene_same_physics(const Scene *a, const Scene *b, Error *error);
