#include "film/timeline.h"

#include "model/input_limits.h"

// A time this close to a keyframe, as a share of the interval, differs from it only by rounding.
#define SAME_TIME 1e-7

FrameRange range_shard(FrameRange range, long index, long count) {
    long start = range.count * index / count, end = range.count * (index + 1) / count;
    return (FrameRange){range_frame(range, start), end - start, range.step};
}

bool timeline_whole_film(const Input *input, FrameRange *range, Error *error) {
    double seconds = (input->end_time - input->start_time) / input->scene.render.speed;
    double last = round(seconds * rate_value(scene_film_rate(&input->scene)));
    if (!(last <= MOST_FRAMES))
        return FAIL(error, "%s: render.fps and render.speed make %.0f frames, but the limit is %d",
                    input->name, last + 1, MOST_FRAMES);
    *range = (FrameRange){0, (long)last + 1, 1};
    return true;
}

double timeline_time(const Input *input, long frame) {
    double elapsed = rate_time(scene_film_rate(&input->scene), frame) * input->scene.render.speed;
    return scalar_min(input->start_time + elapsed, input->end_time);
}

bool sampler_read_keyframe(Sampler *sampler, const Input *input, size_t keyframe, Error *error) {
    return tpk_read_frame(&input->keyframes, &input->cast, keyframe, &sampler->scratch,
                          &sampler->frame, error);
}

bool sampler_read_time(Sampler *sampler, const Input *input, double time, Error *error) {
    const ChunkPlace *keyframes = input->keyframes.keyframes.items;
    size_t count = input->keyframes.keyframes.count, before = 0, after = count;
    while (after - before > 1) {
        size_t middle = (before + after) / 2;
        *(keyframes[middle].time <= time ? &before : &after) = middle;
    }
    double share = after == count ? 0
                                  : (time - keyframes[before].time) /
                                        (keyframes[after].time - keyframes[before].time);
    if (share < SAME_TIME || share > 1 - SAME_TIME)
        return sampler_read_keyframe(sampler, input, share < 0.5 ? before : after, error);
    if (!sampler_read_keyframe(sampler, input, before, error) ||
        !tpk_read_frame(&input->keyframes, &input->cast, after, &sampler->scratch, &sampler->next,
                        error))
        return false;
    frame_advance_toward(&sampler->frame, &sampler->next, time);
    return true;
}

void sampler_free(Sampler *sampler) {
    frame_free(&sampler->frame);
    frame_free(&sampler->next);
    free(sampler->scratch.items);
    *sampler = (Sampler){0};
}
