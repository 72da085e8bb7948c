// A picture with ever smaller copies of itself, so that it can be read at any distance.
#pragma once

#include "core/model/assets.h"

enum { MAX_TEXTURE_LEVELS = 32 };

// Each level has half the sides of the one before, and the last is one pixel. The first is
// borrowed.
typedef struct {
    int count;
    Picture levels[MAX_TEXTURE_LEVELS];
} Texture;

Texture texture_make(const Picture *picture);
void texture_free(Texture *texture);
