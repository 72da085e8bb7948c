// Sets a shot's title over a picture, on a card or on a soft band that keeps it legible.
#pragma once

#include "core/model/shot.h"
#include "draw/fonts.h"
#include "draw/overlay/layer.h"

static inline Typeface title_typeface(const Title *title) {
    return title->font == TITLE_SERIF ? FACE_SERIF : FACE_SANS;
}

// The whole picture, and the margins that its captions take, in pixels.
typedef struct {
    const Scene *scene;
    double left, right, top, bottom;
} TitlePage;

TitlePage title_page(const Scene *scene);

// Only a card covers the captions. The image may be a smaller copy of the page.
bool title_draw(Layer *layer, Image *image, TitlePage page, const Title *title, double opacity,
                Error *error);
