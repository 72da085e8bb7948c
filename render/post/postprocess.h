// What is done to a traced picture afterwards: shadows on an unseen ground, outlines and white
// paper. Also the images that hold data in place of colour. docs/overlays.md describes each.
#pragma once

#include "core/model/image.h"
#include "render/post/gbuffer.h"

// Whether `retouch` would change anything.
bool retouch_is_needed(const Scenery *scenery);

// Makes `image` from the stage's traced picture, which must be another.
void retouch(Machine machine, const Stage *stage, const Image *traced, Image *image);

// One step of that, on the image as it stands.
void retouch_outlines(Machine machine, const Stage *stage, Image *image);

// Is given a part of the picture, and its samples with so many more all round.
typedef void SoundingTask(void *context, Raster pixels, Raster samples, const Sounding *soundings);

// Covers the picture in parts that threads share.
void soundings_visit(Machine machine, const Stage *stage, int fineness, int margin,
                     SoundingTask *task, void *context);

// The depth, normal or id image that the scene asks for. A depth of `far` metres is white.
void pass_draw(Machine machine, const Stage *stage, double far, Image *image);
