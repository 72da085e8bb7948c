#include "tools/view/pictures/shown_bodies.h"

#include "run/frame_stream.h"

static void take_state(void *context, const Frame *group, bool is_last) {
    (void)is_last;
    StateCache *cache = context;
    const BodyState *state = frame_find(group, cache->state.id);
    if (state) {
        cache->state = *state;
        cache->is_present = true;
    }
}

static bool find_state(const ShotPlan *plan, const Frame *frame, uint32_t id, StateCache *cache,
                       Error *error) {
    if (cache->plan_serial == plan->serial && cache->time == frame->time && cache->state.id == id)
        return true;
    *cache = (StateCache){.time = frame->time, .state.id = id};
    if (frame->states.count)
        take_state(cache, frame, true);
    else if (!frame_stream_visit(&plan->run, frame->time, take_state, cache, error))
        return false;
    cache->plan_serial = plan->serial;
    return true;
}

static void place_in_picture(const RenderSettings *render, const View *view, ShownBody *body) {
    DepthBuffer image = {*view, render->width, render->height};
    ScreenPoint point = depth_buffer_project(&image, body->position);
    if (point.depth <= 0)
        return;
    body->x = point.at.x;
    body->y = point.at.y;
    body->radius = body->bounding_radius * view_pixels_per_metre(view, render->height, point.depth);
}

// A style may draw a body at another size, or as another shape.
static Shape true_shape(const Run *run, BodyState state) {
    Run table = run_view(run, VIEW_TABLE);
    if (run_changes_sizes(run))
        run_restore_sizes(run, &state, 1);
    return body_state_shape(&state, &table.desc.model.bodies.items[state.id]);
}

bool shown_body_describe(const ShotPlan *plan, const FrameRenderer *renderer, const View *view,
                         uint32_t id, StateCache *cache, ShownBody *body, Error *error) {
    const RunDesc *desc = &plan->run.desc;
    *body = (ShownBody){0};
    if (id >= desc->model.bodies.count)
        return true;
    if (!find_state(plan, &renderer->builder.interpolator.frame, id, cache, error))
        return false;
    if (!cache->is_present)
        return true;
    const Body *drawn = &desc->model.bodies.items[id];
    const BodyState *state = &cache->state;
    Shape shape = true_shape(&plan->run, *state);
    bool is_plane = shape.kind == SHAPE_PLANE;
    RunUnits units = run_units(&plan->stored.desc.model);
    Vec3 velocity = run_units_twist(&units, state->motion).velocity;
    // A file of one frame has no motion to measure, unless it states the velocities.
    if (desc->scene.trajectory && desc->keyframe_count == 1 && !drawn->fixed &&
        vec3_is_zero(velocity))
        velocity = vec3_splat(NAN);
    *body = (ShownBody){
        .exists = true,
        .id = id,
        .name = drawn->name,
        .shape = shape.kind,
        .is_fixed = drawn->fixed,
        .is_copy = id >= plan->stored.desc.model.bodies.count,
        .position = state->pose.position,
        .velocity = velocity,
        .speed = vec3_length(velocity),
        .mass = is_plane ? NAN : body_state_mass(state, drawn),
        .size = is_plane ? vec3_splat(NAN) : vec3_scale(shape.half, 2),
        .is_mass_assumed = !units.has_masses,
        .is_size_assumed = !units.has_radii,
        .units = units,
        .bounding_radius = is_plane ? 0 : shape_bounding_radius(body_state_shape(state, drawn)),
    };
    place_in_picture(&desc->scene.render, view, body);
    return true;
}

typedef struct {
    const Model *model;
    Aabb3d bounds;
} ExtentScan;

static void add_bounds(void *context, const Frame *group, bool is_last) {
    (void)is_last;
    ExtentScan *scan = context;
    for (size_t i = 0; i < group->states.count; i++) {
        const BodyState *state = &group->states.items[i];
        Shape shape = body_state_shape(state, &scan->model->bodies.items[state->id]);
        if (shape.kind != SHAPE_PLANE)
            scan->bounds = aabb3d_union(scan->bounds, shape_bounds(shape, state->pose));
    }
}

bool shown_bodies_extent(const ShotPlan *plan, long frame, Aabb3d *extent, Error *error) {
    ExtentScan scan = {&plan->run.desc.model, AABB3D_EMPTY};
    bool ok = frame_stream_visit(&plan->run, animation_time(plan->context.animation, (double)frame),
                                 add_bounds, &scan, error);
    *extent = scan.bounds;
    return ok;
}
