#include "animation/follow_path.h"

#include "run/interpolator.h"

static void add_point(Route *route, RoutePoint point) {
    RoutePoint *latest = route->points.count ? &route->points.items[route->points.count - 1] : NULL;
    if (latest && latest->time >= point.time)
        latest->velocity_after = point.velocity_after;
    else
        ARRAY_PUSH(route->points, point);
}

static void add_frame(Route *route, const Frame *frame) {
    Target subject = route->subject;
    route->run_start = route->begun ? route->run_start : frame->time;
    route->run_end = frame->time;
    route->begun = true;
    for (size_t i = 0; subject.end - subject.first == 1 && i < frame->bounces.count; i++) {
        const Bounce *bounce = &frame->bounces.items[i];
        if (bounce->id == subject.first)
            add_point(route, (RoutePoint){bounce->time, bounce->pose.position,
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
        add_point(route,
                  (RoutePoint){frame->time, vec3_scale(position, 1 / present), velocity, velocity});
    }
}

static bool add_to_all(void *context, const Frame *frame, Error *error) {
    (void)error;
    Routes *routes = context;
    for (size_t i = 0; i < routes->count; i++)
        add_frame(&routes->items[i], frame);
    return true;
}

bool routes_read(Routes *routes, const Input *input, Error *error) {
    return !routes->count || interpolator_scan(input, add_to_all, routes, error);
}

void routes_free(Routes *routes) {
    for (size_t i = 0; i < routes->count; i++)
        free(routes->items[i].points.items);
    free(routes->items);
}

Vec3 route_position(const Route *route, double time) {
    const RoutePoint *points = route->points.items;
    size_t before = 0, after = route->points.count;
    while (after - before > 1) {
        size_t middle = (before + after) / 2;
        *(points[middle].time <= time ? &before : &after) = middle;
    }
    if (after == route->points.count || time <= points[before].time)
        return points[before].position;
    HermitePoint from = {points[before].time, points[before].position,
                         points[before].velocity_after};
    HermitePoint to = {points[after].time, points[after].position, points[after].velocity_before};
    return hermite_interpolate(from, to, time).position;
}

// Fits a straight line to the samples near the time, by weighted least squares. The samples are
// fixed in the run and the weights fade to nothing, so the result has no steps or corners.
Vec3 route_smoothed(const Route *route, double time, double reach) {
    enum { SAMPLES_EACH_WAY = 24 };
    double length = route->run_end - route->run_start;
    Vec3 origin = route_position(route, time);
    if (length == 0 || reach <= 1e-9 * length)
        return origin;
    double steps = ceil(SAMPLES_EACH_WAY * scalar_max(length / reach, 1)), step = length / steps;
    double elapsed = scalar_clamp(time - route->run_start, 0, length);
    long first = (long)scalar_max(ceil((elapsed - reach) / step), 0);
    long last = (long)scalar_min(floor((elapsed + reach) / step), steps);
    double total = 0, moment = 0, spread = 0;
    Vec3 sum = {0, 0, 0}, trend = {0, 0, 0};
    for (long i = first; i <= last; i++) {
        double at = (double)i * step, u = (at - elapsed) / reach, fade = 1 - u * u;
        double weight = fade * fade * fade;
        Vec3 offset = vec3_sub(route_position(route, route->run_start + at), origin);
        total += weight;
        moment += weight * u;
        spread += weight * u * u;
        sum = vec3_add_scaled(sum, offset, weight);
        trend = vec3_add_scaled(trend, offset, weight * u);
    }
    Vec3 fit = vec3_add_scaled(vec3_scale(sum, spread), trend, -moment);
    return vec3_add_scaled(origin, fit, 1 / (total * spread - moment * moment));
}
