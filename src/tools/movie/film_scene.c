#include "tools/movie/film_scene.h"

#include "render/scene/motion_blur.h"

static bool evaluate_at(FilmSceneBuilder *builder, const FilmSource *source, double frame,
                        Error *error) {
    const CameraAnimation *animation = source->animation;
    builder->view = animation_view(animation, frame);
    if (!interpolator_read_time(&builder->interpolator, source->run,
                                animation_time(animation, frame), error))
        return false;
    if (animation->initial_poses.count)
        motion_suppress_creep(source->render_scene, &builder->view, animation->initial_poses.items,
                              &builder->interpolator.frame);
    return true;
}

// The shutter is open either side of the frame's time, as far as the film goes.
static bool add_time_samples(FilmSceneBuilder *builder, const FilmSource *source, double frame,
                             FrameScene *frame_scene, Error *error) {
    const RenderScene *render_scene = source->render_scene;
    double half = render_scene->scene->render.shutter / 2;
    const CameraAnimation *animation = source->animation;
    double shutter_open = timeline_clamp(&animation->timeline, frame - half);
    double shutter_close = timeline_clamp(&animation->timeline, frame + half);
    if (!teleports_find(&builder->teleports, source->run, animation_time(animation, shutter_open),
                        animation_time(animation, frame), animation_time(animation, shutter_close),
                        error))
        return false;
    for (int sample = 0; sample <= render_scene->slices; sample++) {
        if (!evaluate_at(builder, source,
                         shutter_open +
                             (shutter_close - shutter_open) * sample / render_scene->slices,
                         error))
            return false;
        teleports_undo(&builder->teleports, &builder->interpolator.frame);
        frame_scene_add_time_sample(frame_scene, render_scene, &builder->view,
                                    &builder->interpolator.frame);
    }
    return true;
}

bool film_scene_build(FilmSceneBuilder *builder, const FilmSource *source, double frame,
                      FrameScene *frame_scene, Error *error) {
    builder->interpolator.low_memory = source->low_memory;
    if ((source->render_scene->slices &&
         !add_time_samples(builder, source, frame, frame_scene, error)) ||
        !evaluate_at(builder, source, frame, error))
        return false;
    if (source->low_memory) {
        interpolator_keep_only_frame(&builder->interpolator);
        memory_trim();
    }
    overlay_plan_paint(&source->animation->overlay_plan, source->run, &builder->interpolator.frame);
    frame_scene_build(frame_scene, source->render_scene, &builder->view,
                      &builder->interpolator.frame, source->pool);
    return true;
}

void film_scene_builder_free(FilmSceneBuilder *builder) {
    interpolator_free(&builder->interpolator);
    free(builder->teleports.items);
}
