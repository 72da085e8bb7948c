// The pictures that a scene names: textures and environment maps.
#pragma once

#include "base/memory.h"
#include "math/vec3.h"

#include <string.h>

// Linear light, top row first. Every value is finite, and none is negative.
typedef struct {
    int width, height;
    Float3 *pixels;
} Picture;

typedef struct {
    char *name; // exactly as the scene gives it
    Picture picture;
} Asset;

// A zeroed Assets is empty.
typedef struct {
    ARRAY(Asset) files;
} Assets;

// NULL if there is none of that name.
static inline const Picture *assets_find(const Assets *assets, const char *name) {
    for (size_t i = 0; i < assets->files.count; i++)
        if (strcmp(assets->files.items[i].name, name) == 0)
            return &assets->files.items[i].picture;
    return NULL;
}
