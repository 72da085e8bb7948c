#include "tools/movie/film_scene.h"

#include "render/scene/motion_blur.h"
#include "tools/movie/streamed_scene.h"

static void suppress_creep(const FilmSource *source, const View *view, Frame *frame) {
    if (source->animation->initial_poses.count)
        motion_suppress_creep(source->render_scene, view, source->animation->initial_poses.items,
                              frame);
}

void film_scene_prepare_states(const FilmSource *source, const View *view, Frame *frame) {
    suppress_creep(source, view, frame);
    overlay_plan_paint(&source->animation->overlay_plan, source->run, frame);
}

// The shutter is open either side of the frame's time, as far as the film goes.
static double film_time_of_sample(const FilmSource *source, double frame, int sample) {
    const Timeline *timeline = &source->animation->timeline;
    double half = source->render_scene->scene->render.shutter / 2;
    double open = timeline_clamp(timeline, frame - half),
           close = timeline_clamp(timeline, frame + half);
    return open + (close - open) * sample / source->render_scene->slices;
}

// It never reaches past a remeshing, where a vertex becomes another.
static double run_time_of_sample(const FilmSource *source, double frame, int sample) {
    double time = animation_time(source->animation, film_time_of_sample(source, frame, sample));
    return interpolator_clamp_to_mesh(source->run, time, animation_time(source->animation, frame));
}

// A retimed film may space its time samples unevenly in the run. `max_lag` gets by how much, s.
static TimeWindow shutter_window(const FilmSource *source, double frame, double *max_lag) {
    int slices = source->render_scene->slices;
    double open = interpolator_true_time(source->run, run_time_of_sample(source, frame, 0)),
           close = interpolator_true_time(source->run, run_time_of_sample(source, frame, slices)),
           now = interpolator_true_time(source->run, animation_time(source->animation, frame));
    TimeWindow window = {{open, close}, now, now};
    *max_lag = 0;
    for (int sample = 0; sample <= slices; sample++) {
        double time =
            interpolator_true_time(source->run, run_time_of_sample(source, frame, sample));
        window.earliest = scalar_min(window.earliest, time);
        window.latest = scalar_max(window.latest, time);
        *max_lag = scalar_max(*max_lag, fabs(time - open - (close - open) * sample / slices));
    }
    return window;
}

static bool add_time_samples(const FilmSceneBuilder *builder, Interpolator *interpolator,
                             const FilmSource *source, double frame, FrameScene *frame_scene,
                             Error *error) {
    for (int sample = 0; sample <= source->render_scene->slices; sample++) {
        View view = animation_view(source->animation, film_time_of_sample(source, frame, sample));
        if (!interpolator_read_time(interpolator, source->run,
                                    run_time_of_sample(source, frame, sample), error))
            return false;
        suppress_creep(source, &view, &interpolator->frame);
        teleports_undo(&builder->teleports, &interpolator->frame);
        frame_scene_add_time_sample(frame_scene, source->render_scene, &view, &interpolator->frame);
    }
    return true;
}

// Adds the time samples, of as few bodies as it can, and reads the state at the frame's own time.
static bool read_blurred(FilmSceneBuilder *builder, const FilmSource *source, double frame,
                         FrameScene *frame_scene, Error *error) {
    const CameraAnimation *animation = source->animation;
    Interpolator *interpolator = &builder->interpolator;
    ShutterPaths shutter = {&builder->paths, .starts = animation->initial_poses.count
                                                           ? animation->initial_poses.items
                                                           : NULL};
    TimeWindow window = shutter_window(source, frame, &shutter.max_lag);
    double time = animation_time(animation, frame);
    time_samples_clear(&frame_scene->samples);
    if (!teleports_find(&builder->teleports, source->run, run_time_of_sample(source, frame, 0),
                        time, run_time_of_sample(source, frame, source->render_scene->slices),
                        error) ||
        !interpolator_bound_paths(interpolator, source->run, window, &builder->paths, error))
        return false;
    if (!builder->paths.intervals)
        return add_time_samples(builder, interpolator, source, frame, frame_scene, error) &&
               interpolator_read_time(interpolator, source->run, time, error);
    for (size_t i = 0; i < builder->teleports.count; i++)
        builder->paths.bodies.items[builder->teleports.items[i].id].intervals = 0;
    if (!interpolator_read_time(interpolator, source->run, time, error))
        return false;
    time_samples_select(&frame_scene->samples, source->render_scene, &builder->view,
                        &interpolator->frame, &shutter);
    interpolator_select(&builder->subset, interpolator, frame_scene->samples.is_sampled.items);
    return add_time_samples(builder, &builder->subset, source, frame, frame_scene, error);
}

bool film_scene_build(FilmSceneBuilder *builder, const FilmSource *source, double frame,
                      FrameScene *frame_scene, Error *error) {
    builder->interpolator.low_memory = source->low_memory;
    builder->view = animation_view(source->animation, frame);
    double time = animation_time(source->animation, frame);
    if (source->low_memory && streamed_scene_is_possible(source))
        return streamed_scene_build(source, &builder->view, time, frame_scene,
                                    &builder->interpolator.frame, error);
    if (source->render_scene->slices
            ? !read_blurred(builder, source, frame, frame_scene, error)
            : !interpolator_read_time(&builder->interpolator, source->run, time, error))
        return false;
    if (source->low_memory) {
        interpolator_keep_only_frame(&builder->interpolator);
        memory_trim();
    }
    film_scene_prepare_states(source, &builder->view, &builder->interpolator.frame);
    frame_scene_build(frame_scene, source->render_scene, &builder->view,
                      &builder->interpolator.frame, source->pool);
    return true;
}

void film_scene_builder_free(FilmSceneBuilder *builder) {
    interpolator_free(&builder->interpolator);
    interpolator_free(&builder->subset);
    free(builder->teleports.items);
    free(builder->paths.bodies.items);
}
