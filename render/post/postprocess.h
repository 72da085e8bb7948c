// What is done to a traced picture afterwards: shadows on an unseen ground, outlines and white
// paper. Also the images that hold data in place of colour. docs/overlays.md describes each.
#pragma once

#include "core/model/image.h"
#include "render/post/gbuffer.h"

// Whether `retouch` would change anything.
bool postprocess_is_needed(const RenderScene *render_scene);

// Makes `image` from the stage's traced picture, which must be another.
void postprocess(Cpu cpu, const FrameScene *stage, const Image *traced, Image *image);

// One step of that, on the image as it stands.
void postprocess_outlines(Cpu cpu, const FrameScene *stage, Image *image);

// Is given a part of the picture, and its samples with so many more all round.
typedef void SoundingTask(void *context, Raster pixels, Raster samples,
                          const GBufferSample *soundings);

// Covers the picture in parts that threads share.
void soundings_visit(Cpu cpu, const FrameScene *stage, int fineness, int margin, SoundingTask *task,
                     void *context);

// The depth, normal or id image that the scene asks for. A depth of `far` metres is white.
void pass_draw(Cpu cpu, const FrameScene *stage, double far, Image *image);
