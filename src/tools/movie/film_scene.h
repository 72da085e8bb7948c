// Builds the FrameScene of a film frame from keyframes, with its motion-blur time samples.
#pragma once

#include "animation/camera_animation.h"
#include "render/scene/frame_scene.h"
#include "run/interpolator.h"
#include "tools/movie/teleports.h"

// What the frames of a film are built from.
typedef struct {
    const Run *run;
    const CameraAnimation *animation;
    const RenderScene *render_scene;
    Pool *pool;      // may be NULL
    bool low_memory; // very many bodies: keep no keyframe longer than it is needed
} FilmSource;

// Buffers for one thread. A zeroed FilmSceneBuilder is ready.
typedef struct {
    // Of the frame that was last built.
    // Its `frame` is the run's state as drawn, but may have only the time if `low_memory` is set.
    Interpolator interpolator;
    View view;
    // Scratch, for motion blur.
    Teleports teleports;
    PathSet paths;
    Interpolator subset;
} FilmSceneBuilder;

// The result depends only on the source and `frame`, not on what was built before. The FrameScene
// borrows nothing from the builder, so one builder can fill several.
bool film_scene_build(FilmSceneBuilder *builder, const FilmSource *source, double frame,
                      FrameScene *frame_scene, Error *error);

// Makes states as they are drawn: with the overlays' colours, and with no creep.
void film_scene_prepare_states(const FilmSource *source, const View *view, Frame *frame);

void film_scene_builder_free(FilmSceneBuilder *builder);
