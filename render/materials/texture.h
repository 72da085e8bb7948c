// Mipmapped image texture.
#pragma once

#include "core/model/assets.h"

enum { MAX_TEXTURE_LEVELS = 32 };

// Each level has half the resolution of the one before, and the last is one texel. Level 0 is
// borrowed.
typedef struct {
    int count;
    LinearImage levels[MAX_TEXTURE_LEVELS];
} Texture;

Texture texture_make(const LinearImage *image);
void texture_free(Texture *texture);
