#include "render/view.h"

// The share of the picture's width or height that the run may fill.
#define FILL 0.9

// A fixed body this many times larger than the action is ground or backdrop, and may be cropped.
#define SCENERY_RATIO 3

static void aim(View *view, Vec3 forward) {
    view->forward = vec3_unit(forward);
    Vec3 right = vec3_cross(view->forward, view->world_up);
    // Looking straight along `up` leaves the roll open; x to the right is the natural choice.
    if (vec3_length(right) < 1e-9)
        right = vec3_across(vec3_axis(fabs(view->forward.x) < 0.9 ? 0 : 2), view->forward);
    view->right = vec3_unit(right);
    view->up = vec3_cross(view->right, view->forward);
}

// How squarely the camera, this way from the action, is on the open side of every plane. Above
// about 9 degrees all are equally good.
static double openness(const Scene *scene, Vec3 from) {
    double least = 0.15;
    for (size_t i = 0; i < scene->entries.count; i++) {
        const Entry *entry = &scene->entries.items[i];
        if (entry->shape == SHAPE_PLANE)
            least = scalar_min(
                least, vec3_dot(from, quat_rotate(entry_pose(entry).orientation, PLANE_NORMAL)));
    }
    return least;
}

// From the front, a little to the right and above, unless a plane would be in the way. The front
// is +z, or -y in a z-up world.
static Vec3 best_direction(const Scene *scene, Vec3 up) {
    static const double rises[] = {21, 0, 55, 90, -21}; // degrees
    static const double bearings[] = {22, -22, 0, 60, -60, 90, -90, 135, -135, 180};
    Vec3 front = vec3_unit(vec3_across(fabs(up.z) < 0.9 ? (Vec3){0, 0, 1} : (Vec3){0, -1, 0}, up));
    Vec3 best = front;
    double best_openness = -INFINITY;
    for (size_t i = 0; i < COUNT_OF(rises) * COUNT_OF(bearings); i++) {
        SinCos rise = scalar_sin_cos_turns(rises[i / COUNT_OF(bearings)] / 360);
        Vec3 level =
            quat_rotate(quat_from_turns(up, bearings[i % COUNT_OF(bearings)] / 360), front);
        Vec3 from = vec3_add_scaled(vec3_scale(level, rise.cos), up, rise.sin);
        double open = openness(scene, from);
        if (open > best_openness + 1e-6) {
            best_openness = open;
            best = from;
        }
    }
    return vec3_negate(best);
}

// In a room that planes close on every side, it is better to see part of the run than a wall's
// back.
static double distance_within_planes(const Scene *scene, Vec3 target, Vec3 forward,
                                     double distance) {
    for (size_t i = 0; i < scene->entries.count; i++) {
        const Entry *entry = &scene->entries.items[i];
        if (entry->shape != SHAPE_PLANE)
            continue;
        Pose plane = entry_pose(entry);
        double room = pose_body_from_world(plane, target).y;
        double closing = quat_unrotate(plane.orientation, forward).y;
        if (room > 0 && closing * distance > room)
            distance = 0.99 * room / closing;
    }
    return distance;
}

bool view_needs_run(const Scene *scene) {
    return !vec3_is_given(scene->camera.position) || !vec3_is_given(scene->camera.look_at);
}

Framing framing_begin(const Scene *scene) {
    Framing framing = {
        .scene = scene,
        .coverage = {REGION_EMPTY, {-INFINITY, -INFINITY, -INFINITY, -INFINITY}},
    };
    View *view = &framing.view;
    SinCos half_fov = scalar_sin_cos_turns(scene->camera.fov / 720);
    view->half_height = half_fov.sin / half_fov.cos;
    view->half_width = view->half_height * scene->render.width / scene->render.height;
    view->world_up = vec3_unit(scene->camera.up);
    if (!vec3_is_given(scene->camera.position))
        aim(view, best_direction(scene, view->world_up));
    for (int side = 0; side < 4; side++) {
        Vec3 outward = vec3_scale(side < 2 ? view->right : view->up, side % 2 ? 1 : -1);
        double slope = FILL * (side < 2 ? view->half_width : view->half_height);
        framing.sides[side] = vec3_unit(vec3_add_scaled(outward, view->forward, -slope));
    }
    return framing;
}

static void cover(Framing *framing, Shape shape, Pose pose) {
    Coverage *coverage = &framing->coverage;
    coverage->region = region_union(coverage->region, shape_bounds(shape, pose));
    for (int side = 0; side < 4; side++) {
        Vec3 normal = framing->sides[side];
        double reach =
            vec3_dot(pose.position, normal) + shape_reach(shape, pose.orientation, normal);
        coverage->beyond[side] = scalar_max(coverage->beyond[side], reach);
    }
}

void framing_add(Framing *framing, const Cast *cast, const Frame *frame) {
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        const Body *body = &cast->bodies.items[state->id];
        if (!body->fixed)
            cover(framing, state_shape(state, body), state->pose);
    }
}

static void cover_fixed_bodies(Framing *framing, const Cast *cast, const Frame *start) {
    Region action = framing->coverage.region;
    double largest = SCENERY_RATIO * vec3_distance(action.min, action.max); // infinite if empty
    for (size_t i = 0; i < start->states.count; i++) {
        const BodyState *state = &start->states.items[i];
        const Body *body = &cast->bodies.items[state->id];
        if (body->fixed && body->shape.kind != SHAPE_PLANE &&
            2 * shape_outer_radius(body->shape) <= largest)
            cover(framing, body->shape, state->pose);
    }
    if (region_is_empty(framing->coverage.region))
        cover(framing, shape_sphere(2), (Pose){.orientation = QUAT_IDENTITY});
}

// How far behind the point, along the view, the camera must be to keep one side's reach in view.
static double setback(const Framing *framing, int side, Vec3 point) {
    Vec3 normal = framing->sides[side];
    return (framing->coverage.beyond[side] - vec3_dot(point, normal)) /
           -vec3_dot(framing->view.forward, normal);
}

// Slides the point across the view until opposite sides need the same setback.
static Vec3 centre_in_view(const Framing *framing, Vec3 point) {
    const View *view = &framing->view;
    double across = (setback(framing, 1, point) - setback(framing, 0, point)) / 2;
    double upward = (setback(framing, 3, point) - setback(framing, 2, point)) / 2;
    point = vec3_add_scaled(point, view->right, across * FILL * view->half_width);
    return vec3_add_scaled(point, view->up, upward * FILL * view->half_height);
}

bool framing_finish(Framing *framing, const Cast *cast, const Frame *start, View *view,
                    Error *error) {
    Camera camera = framing->scene->camera;
    if (view_needs_run(framing->scene))
        cover_fixed_bodies(framing, cast, start);
    if (!vec3_is_given(camera.look_at)) {
        camera.look_at = region_centre(framing->coverage.region);
        if (!vec3_is_given(camera.position))
            camera.look_at = centre_in_view(framing, camera.look_at);
    }
    if (!vec3_is_given(camera.position)) {
        double distance = 0;
        for (int side = 0; side < 4; side++)
            distance = scalar_max(distance, setback(framing, side, camera.look_at));
        distance =
            distance_within_planes(framing->scene, camera.look_at, framing->view.forward, distance);
        camera.position = vec3_add_scaled(camera.look_at, framing->view.forward, -distance);
    }
    *view = framing->view;
    view->position = camera.position;
    view->distance = vec3_distance(camera.position, camera.look_at);
    aim(view, vec3_sub(camera.look_at, camera.position));
    return view->distance > 0 ||
           FAIL(error, "camera.position is in the middle of the run; give camera.look_at too");
}
