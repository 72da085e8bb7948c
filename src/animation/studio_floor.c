#include "animation/studio_floor.h"

#include "render/scene/studio.h"
#include "run/frame_stream.h"

// Between the floor and the lowest that a moving body or the camera comes, over the view's height.
#define CLEARANCE 0.01

typedef struct {
    const Model *model;
    Vec3 up;
    double fixed, moving; // the lowest heights so far
} FloorScan;

static void add_bodies(void *context, const Frame *frame, bool is_last) {
    (void)is_last;
    FloorScan *scan = context;
    for (const BodyState *state = frame->states.items;
         state < frame->states.items + frame->states.count; state++) {
        const Body *body = &scan->model->bodies.items[state->id];
        Shape shape = body_state_shape(state, body);
        if (shape.kind == SHAPE_PLANE)
            continue;
        double depth = body->soft
                           ? shape_bounding_radius(shape)
                           : shape_support(shape, state->pose.orientation, vec3_negate(scan->up));
        double *lowest = body_is_static(body) ? &scan->fixed : &scan->moving;
        *lowest = scalar_min(*lowest, vec3_dot(state->pose.position, scan->up) - depth);
    }
}

static double clearance_of(const View *view) {
    return CLEARANCE * 2 * view->distance * view->half_height;
}

double studio_floor_below_camera(const CameraAnimation *animation) {
    Vec3 up = studio_up(&animation->run->desc.scene);
    double lowest = INFINITY;
    for (long frame = 0; frame < animation->timeline.frames; frame++)
        lowest =
            scalar_min(lowest, vec3_dot(animation_view(animation, (double)frame).position, up));
    return lowest - clearance_of(&animation->reference_view);
}

bool studio_floor_find(const CameraAnimation *animation, double *height, Error *error) {
    const Run *run = animation->run;
    const Aabb3d *bounds = run->desc.scene.physics.bounds;
    FloorScan scan = {&run->desc.model, studio_up(&run->desc.scene), INFINITY, INFINITY};
    if (!frame_stream_scan(run, run->tpk->keyframes.count, add_bodies, &scan, error))
        return false;
    double clearance = clearance_of(&animation->reference_view);
    if (bounds) {
        Vec3 low = vec3_min(vec3_mul(bounds->min, scan.up), vec3_mul(bounds->max, scan.up));
        // Bodies that never come near it float above a nearer floor.
        if (scan.moving < low.x + low.y + low.z + 10 * clearance)
            scan.fixed = scalar_min(scan.fixed, low.x + low.y + low.z);
    }
    *height = scan.moving > scan.fixed - clearance ? scan.fixed : scan.moving - clearance;
    *height = scalar_min(*height, studio_floor_below_camera(animation));
    return true;
}
