#include "film/trail.h"

static void add_point(Trail *trail, TrailPoint point) {
    TrailPoint *latest = trail->points.count ? &trail->points.items[trail->points.count - 1] : NULL;
    if (latest && latest->time >= point.time)
        latest->velocity_after = point.velocity_after;
    else
        ARRAY_PUSH(trail->points, point);
}

void trail_add(Trail *trail, const Frame *frame) {
    Subject subject = trail->subject;
    trail->run_start = trail->begun ? trail->run_start : frame->time;
    trail->run_end = frame->time;
    trail->begun = true;
    for (size_t i = 0; subject.end - subject.first == 1 && i < frame->bounces.count; i++) {
        const Bounce *bounce = &frame->bounces.items[i];
        if (bounce->id == subject.first)
            add_point(trail, (TrailPoint){bounce->time, bounce->pose.position,
                                          bounce->before.velocity, bounce->after.velocity});
    }
    Vec3 position = {0, 0, 0}, velocity = {0, 0, 0};
    double present = 0;
    for (uint32_t id = subject.first; id < subject.end; id++) {
        const BodyState *state = frame_find(frame, id);
        if (state) {
            position = vec3_add(position, state->pose.position);
            velocity = vec3_add(velocity, state->motion.velocity);
            present++;
        }
    }
    if (present > 0) {
        velocity = vec3_scale(velocity, 1 / present);
        add_point(trail,
                  (TrailPoint){frame->time, vec3_scale(position, 1 / present), velocity, velocity});
    }
}

Vec3 trail_position(const Trail *trail, double time) {
    const TrailPoint *points = trail->points.items;
    size_t before = 0, after = trail->points.count;
    while (after - before > 1) {
        size_t middle = (before + after) / 2;
        *(points[middle].time <= time ? &before : &after) = middle;
    }
    if (after == trail->points.count || time <= points[before].time)
        return points[before].position;
    Waypoint from = {points[before].time, points[before].position, points[before].velocity_after};
    Waypoint to = {points[after].time, points[after].position, points[after].velocity_before};
    return waypoint_between(from, to, time).position;
}

// Fits a straight line to the samples near the time, by weighted least squares. The samples are
// fixed in the run and the weights fade to nothing, so the result has no steps or corners.
Vec3 trail_smoothed(const Trail *trail, double time, double reach) {
    enum { SAMPLES_EACH_WAY = 24 };
    double length = trail->run_end - trail->run_start;
    Vec3 origin = trail_position(trail, time);
    if (length == 0 || reach <= 1e-9 * length)
        return origin;
    double steps = ceil(SAMPLES_EACH_WAY * scalar_max(length / reach, 1)), step = length / steps;
    double elapsed = scalar_clamp(time - trail->run_start, 0, length);
    long first = (long)scalar_max(ceil((elapsed - reach) / step), 0);
    long last = (long)scalar_min(floor((elapsed + reach) / step), steps);
    double total = 0, moment = 0, spread = 0;
    Vec3 sum = {0, 0, 0}, trend = {0, 0, 0};
    for (long i = first; i <= last; i++) {
        double at = (double)i * step, u = (at - elapsed) / reach, fade = 1 - u * u;
        double weight = fade * fade * fade;
        Vec3 offset = vec3_sub(trail_position(trail, trail->run_start + at), origin);
        total += weight;
        moment += weight * u;
        spread += weight * u * u;
        sum = vec3_add_scaled(sum, offset, weight);
        trend = vec3_add_scaled(trend, offset, weight * u);
    }
    Vec3 fit = vec3_add_scaled(vec3_scale(sum, spread), trend, -moment);
    return vec3_add_scaled(origin, fit, 1 / (total * spread - moment * moment));
}
