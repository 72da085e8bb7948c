#include "tools/movie/streamed_scene.h"

#include "run/frame_stream.h"

enum { GROUPS_PER_TASK = 32 };

// Marks are drawn from the states, once the frame is traced.
bool streamed_scene_is_possible(const FilmSource *source) {
    return frame_stream_suits(source->run) && frame_scene_can_stream(source->render_scene) &&
           !overlay_plan_has_marks(source->render_scene->scene) &&
           !color_by_needs_whole_frames(&source->animation->overlay_plan.color_by);
}

typedef struct {
    const FilmSource *source;
    const View *view;
    FrameScene *frame_scene;
    FrameStream stream;
    bool *is_written; // by task
} StreamJob;

static bool write_groups(const StreamJob *job, PoolRange groups, Error *error) {
    FrameGroup buffer = {0};
    size_t group = groups.first;
    for (; group < groups.end && frame_stream_read(&job->stream, group, &buffer, error); group++) {
        film_scene_prepare_states(job->source, job->view, &buffer.frame);
        frame_scene_stream_write(job->frame_scene, job->view, &buffer.frame,
                                 frame_stream_offset(&job->stream, group));
    }
    frame_group_free(&buffer);
    return group == groups.end;
}

static void write_task(void *context, PoolRange groups) {
    const StreamJob *job = context;
    Error error;
    job->is_written[groups.index] = write_groups(job, groups, &error);
}

// After a failure the groups are read again in order, so that any thread count reports the same.
static bool write_all(StreamJob *job, Error *error) {
    size_t groups = job->stream.group_count, tasks = pool_range_count(groups, GROUPS_PER_TASK);
    job->is_written = memory_new(tasks, sizeof *job->is_written);
    pool_run_ranges(job->source->pool, groups, GROUPS_PER_TASK, write_task, job);
    bool ok = true;
    for (size_t task = 0; task < tasks; task++)
        ok &= job->is_written[task];
    free(job->is_written);
    return ok || write_groups(job, (PoolRange){.end = groups}, error);
}

bool streamed_scene_build(const FilmSource *source, const View *view, double time,
                          FrameScene *frame_scene, Frame *head, Error *error) {
    StreamJob job = {source, view, frame_scene};
    bool ok = frame_stream_open(&job.stream, source->run, time, error);
    if (ok) {
        frame_stream_count(&job.stream, source->pool);
        frame_scene_stream_begin(frame_scene, source->render_scene, view, job.stream.count);
        ok = write_all(&job, error);
    }
    head->time = job.stream.head.time;
    head->states.count = 0;
    frame_stream_free(&job.stream);
    if (ok)
        frame_scene_stream_end(frame_scene, view, source->pool);
    return ok;
}
