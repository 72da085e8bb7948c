// Hermite interpolation and lag-free smoothing of a follow path.
#include "animation/follow_path.h"

#include "run/interpolator.h"
#include "run/modifiers/modifiers.h"

static void add_point(FollowPath *path, FollowPathPoint point) {
    FollowPathPoint *latest =
        path->points.count ? &path->points.items[path->points.count - 1] : NULL;
    if (latest && latest->time >= point.time)
        latest->velocity_after = point.velocity_after;
    else
        ARRAY_PUSH(path->points, point);
}

static void add_frame(FollowPath *path, const Model *model, const Frame *frame) {
    Target subject = path->subject;
    path->run_start = path->has_frames ? path->run_start : frame->time;
    path->run_end = frame->time;
    path->has_frames = true;
    for (size_t i = 0; subject.end - subject.first == 1 && i < frame->bounces.count; i++) {
        const Bounce *bounce = &frame->bounces.items[i];
        if (bounce->id == subject.first)
            add_point(path, (FollowPathPoint){bounce->time, bounce->pose.position,
                                              bounce->before.velocity, bounce->after.velocity});
    }
    Vec3 position = {0, 0, 0}, velocity = {0, 0, 0};
    double count = 0;
    for (uint32_t id = subject.first; id < target_limit(subject); id = target_next(subject, id)) {
        const BodyState *state = target_has(subject, id) ? frame_find(frame, id) : NULL;
        if (!state)
            continue;
        // The pieces of a body stand for it together, at their centre of mass.
        double share = id < subject.end ? 1
                                        : model->bodies.items[id].mass /
                                              model->bodies.items[model_whole_id(model, id)].mass;
        position = vec3_add_scaled(position, state->pose.position, share);
        velocity = vec3_add_scaled(velocity, state->motion.velocity, share);
        count += share;
    }
    if (count > 0) {
        velocity = vec3_scale(velocity, 1 / count);
        add_point(path, (FollowPathPoint){frame->time, vec3_scale(position, 1 / count), velocity,
                                          velocity});
    }
}

typedef struct {
    FollowPaths *paths;
    const Model *model;
} FollowScan;

static bool add_to_all(void *context, const Frame *frame, Error *error) {
    (void)error;
    const FollowScan *scan = context;
    for (size_t i = 0; i < scan->paths->count; i++)
        add_frame(&scan->paths->items[i], scan->model, frame);
    return true;
}

bool follow_paths_read(FollowPaths *paths, const Run *run, Error *error) {
    Run placed = run_view(run, VIEW_PLACED); // a selection would make a group's centroid jump
    return !paths->count ||
           interpolator_scan(&placed, add_to_all, &(FollowScan){paths, &placed.desc.model}, error);
}

void follow_paths_free(FollowPaths *paths) {
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i].points.items);
    free(paths->items);
}

Vec3 follow_path_position(const FollowPath *path, double time) {
    const FollowPathPoint *points = path->points.items;
    size_t before = 0, after = path->points.count;
    while (after - before > 1) {
        size_t middle = (before + after) / 2;
        *(points[middle].time <= time ? &before : &after) = middle;
    }
    if (after == path->points.count || time <= points[before].time)
        return points[before].position;
    HermitePoint from = {points[before].time, points[before].position,
                         points[before].velocity_after};
    HermitePoint to = {points[after].time, points[after].position, points[after].velocity_before};
    return hermite_interpolate(from, to, time).position;
}

// Local linear regression (LOESS) with a triweight kernel. The sample times are fixed in the run
// and the weights fall to zero, so the result has no steps or corners.
Vec3 follow_path_smoothed(const FollowPath *path, double time, double half_width) {
    enum { SAMPLES_EACH_WAY = 24 };
    double length = path->run_end - path->run_start;
    Vec3 origin = follow_path_position(path, time);
    if (length == 0 || half_width <= 1e-9 * length)
        return origin;
    double steps = ceil(SAMPLES_EACH_WAY * scalar_max(length / half_width, 1)),
           step = length / steps;
    double elapsed = scalar_clamp(time - path->run_start, 0, length);
    long first = (long)scalar_max(ceil((elapsed - half_width) / step), 0);
    long last = (long)scalar_min(floor((elapsed + half_width) / step), steps);
    double weight_sum = 0, first_moment = 0, second_moment = 0;
    Vec3 sum = {0, 0, 0}, weighted_moment = {0, 0, 0};
    for (long i = first; i <= last; i++) {
        double at = (double)i * step, u = (at - elapsed) / half_width, kernel = 1 - u * u;
        double weight = kernel * kernel * kernel;
        Vec3 offset = vec3_sub(follow_path_position(path, path->run_start + at), origin);
        weight_sum += weight;
        first_moment += weight * u;
        second_moment += weight * u * u;
        sum = vec3_add_scaled(sum, offset, weight);
        weighted_moment = vec3_add_scaled(weighted_moment, offset, weight * u);
    }
    Vec3 fit = vec3_add_scaled(vec3_scale(sum, second_moment), weighted_moment, -first_moment);
    return vec3_add_scaled(origin, fit,
                           1 / (weight_sum * second_moment - first_moment * first_moment));
}
