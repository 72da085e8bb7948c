// Chooses what counts as the action, and moves each side plane of the frustum to its support point.
#include "animation/framing.h"

#include "animation/frustum_fit.h"
#include "core/model/bond.h"
#include "core/model/layout.h"
#include "render/scene/joint_geometry.h"
#include "render/scene/occluders.h"
#include "run/modifiers/modifiers.h"

// A fixed body this many times larger than the action, or as far off, is scenery and may be
// cropped.
#define SCENERY_RATIO 3

// A box this many times wider than it is thick looks like a floor or a wall.
#define SLAB_RATIO 5

enum { DRIVE_SAMPLES = 128 };

static Vec3 best_direction(const Framing *framing, const Occluders *occluders) {
    if (!vec3_is_zero(framing->constraints.forward))
        return framing->constraints.forward;
    return occluders_best_direction(occluders, vec3_normalize(framing->constraints.pose.up),
                                    framing->viewpoints, frustum_viewpoint_step(framing));
}

Framing framing_begin_constrained(const Scene *scene, FramingConstraints constraints) {
    Framing framing = {.scene = scene,
                       .constraints = constraints,
                       .crop = {vec3_splat(-INFINITY), vec3_splat(INFINITY)},
                       .viewpoints = 1};
    if (!vec3_is_given(constraints.pose.position))
        framing.viewpoints +=
            (int)ceil(scalar_min(fabs(constraints.orbit) / 360, 1) * (MAX_VIEWPOINTS - 1));
    if (framing.viewpoints == 1 && !is_orthographic(&framing) &&
        !vec3_is_given(constraints.pose.position) && !vec3_is_given(constraints.pose.look_at))
        framing.narrow_frusta = NARROW_FRUSTA;
    frustum_look_along(&framing,
                       best_direction(&framing, &(Occluders){.scene = scene, .range = INFINITY}));
    return framing;
}

Framing framing_begin(const Scene *scene) {
    return framing_begin_constrained(scene,
                                     (FramingConstraints){.pose = camera_pose_of(&scene->camera)});
}

void framing_add_shape(Framing *framing, Shape shape, Pose pose) {
    double radius = shape_bounding_radius(shape);
    Aabb3d region = framing->region;
    Vec3 room = vec3_min(vec3_sub(pose.position, region.min), vec3_sub(region.max, pose.position));
    // Exact bounds are slow for a mesh. Others may be those of a box round the bounding sphere.
    if (vec3_min_component(room) < 2 * radius)
        framing->region = aabb3d_union(region, shape_bounds(shape, pose));
    for (int row = 0; row < framing->viewpoints + framing->narrow_frusta; row++) {
        for (FrustumPlane *side = framing->planes[row]; side < framing->planes[row] + FRUSTUM_SIDES;
             side++) {
            double centre = vec3_dot(pose.position, side->normal);
            if (centre + radius > side->support)
                side->support = scalar_max(
                    side->support, centre + shape_support(shape, pose.orientation, side->normal));
        }
    }
}

// Most of a crowd moves no plane, as the AABB of a few neighbours shows at once.
static void add_spheres(Framing *framing, const BodyState *const *spheres, size_t count) {
    Aabb3d centres = AABB3D_EMPTY, region = framing->region;
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        Vec3 centre = spheres[i]->pose.position;
        centres = aabb3d_union(centres, (Aabb3d){centre, centre});
        region = aabb3d_union(region, aabb3d_around(centre, vec3_splat(spheres[i]->radius)));
        largest = scalar_max(largest, spheres[i]->radius);
    }
    framing->region = region;
    for (int row = 0; count && row < framing->viewpoints + framing->narrow_frusta; row++) {
        for (int side = 0; side < FRUSTUM_SIDES; side++) {
            FrustumPlane plane = framing->planes[row][side];
            Vec3 normal = plane.normal;
            Vec3 corner = {normal.x > 0 ? centres.max.x : centres.min.x,
                           normal.y > 0 ? centres.max.y : centres.min.y,
                           normal.z > 0 ? centres.max.z : centres.min.z};
            if (vec3_dot(corner, normal) + largest <= plane.support)
                continue;
            for (size_t i = 0; i < count; i++) {
                double support = vec3_dot(spheres[i]->pose.position, normal) + spheres[i]->radius;
                if (__builtin_expect(support > plane.support, false))
                    plane.support = support;
            }
            framing->planes[row][side] = plane;
        }
    }
}

// A wire frame that is drawn must be seen whole.
static void add_wire_frame(Framing *framing, const Frame *frame) {
    Cell cell = layout_bounds_cell(framing->scene, frame);
    for (int corner = 0; cell_exists(&cell) && corner < 8; corner++)
        framing_add_shape(
            framing, shape_sphere(0),
            (Pose){cell_point(&cell, (Vec3){corner & 1, corner >> 1 & 1, corner >> 2}),
                   QUAT_IDENTITY});
}

static bool is_framed(const Framing *framing, const Model *model, const BodyState *state) {
    return state && !model->bodies.items[state->id].fixed &&
           (isinf(framing->crop.max.x) ||
            aabb3d_distance(framing->crop, state->pose.position) == 0);
}

static void add_decorations(Framing *framing, const BodyDesc *entry, Shape shape, Pose pose) {
    double scale = vec3_max_component(shape.half) / vec3_max_component(body_desc_shape(entry).half);
    for (size_t i = 0; i < entry->parts.count; i++) {
        Shape part = body_desc_shape(&entry->parts.items[i]);
        Pose local_pose = body_desc_com_pose(&entry->parts.items[i]);
        part.half = vec3_scale(part.half, scale);
        local_pose.position =
            vec3_scale(vec3_sub(local_pose.position, shape_centre(body_desc_shape(entry))), scale);
        framing_add_shape(framing, part, pose_compose(pose, local_pose));
    }
}

// A joint that holds a framed body is shown up to its anchor.
static void add_anchors(Framing *framing, const Model *model, const Frame *frame) {
    for (size_t i = 0; i < model->joints.count; i++) {
        const Joint *joint = &model->joints.items[i];
        if (!joint_is_drawn(framing->scene, joint) ||
            joint_soft_joint(&frame->joint_soft, i).end <= frame->time)
            continue;
        for (int end = 0; end < JOINT_ENDS; end++) {
            uint32_t id = joint->ids[end], held = joint->ids[1 - end];
            if ((id != WORLD_ID && !model->bodies.items[id].fixed) ||
                !is_framed(framing, model, frame_find(frame, held)))
                continue;
            const BodyState *fixed_end = frame_find(frame, id);
            Pose anchor =
                fixed_end ? pose_compose(fixed_end->pose, joint->frames[end]) : joint->frames[end];
            framing_add_shape(framing, shape_sphere(0), anchor);
        }
    }
}

// Round a larger crowd, the picture's margin holds them.
bool framing_needs_bonds(const RunDesc *desc) {
    enum { MAX_BODIES = 5000 };
    return desc->model.may_have_bonds && desc->scene.trajectory &&
           desc->model.bodies.count <= MAX_BODIES;
}

// The halves of a bond through a periodic side reach out beyond the bodies.
static void add_half_bonds(Framing *framing, const Model *model, const Frame *frame) {
    for (size_t i = 0; frame->cell.wraps && i < frame->bonds.count; i++) {
        const Bond *bond = &frame->bonds.items[i];
        Vec3 span = {bond->span[0], bond->span[1], bond->span[2]};
        for (int end = 0; end < 2; end++) {
            const BodyState *state = frame_find(frame, end ? bond->b : bond->a);
            if (is_framed(framing, model, state))
                framing_add_shape(
                    framing, shape_sphere(bond->radius),
                    (Pose){vec3_add_scaled(state->pose.position, span, 0.5 - end), QUAT_IDENTITY});
        }
    }
}

void framing_add(Framing *framing, const Model *model, const Frame *frame) {
    if (framing->scene->overlay.bounds && !framing->constraints.is_tracking)
        add_wire_frame(framing, frame);
    enum { BATCH = 128 };
    const BodyState *spheres[BATCH];
    size_t waiting = 0;
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        const Body *body = &model->bodies.items[state->id];
        if (!is_framed(framing, model, state))
            continue;
        if (body->shape.kind == SHAPE_SPHERE)
            spheres[waiting++] = state;
        else
            framing_add_shape(framing, body->shape, state->pose);
        if (waiting == BATCH) {
            add_spheres(framing, spheres, waiting);
            waiting = 0;
        }
        const BodyDesc *entry = &framing->scene->body_descs.items[body->desc_index];
        if (entry->parts.count && entry->shape != SHAPE_COMPOUND && !model_piece(model, state->id))
            add_decorations(framing, entry, body_state_shape(state, body), state->pose);
    }
    add_spheres(framing, spheres, waiting);
    if (framing->constraints.is_tracking)
        return;
    add_anchors(framing, model, frame);
    add_half_bonds(framing, model, frame);
}

// The times are uneven, so that a shake or a spin does not alias. The last is the run's end.
static Pose sample_drive(const Scene *scene, const Body *body, BodyState start, double start_time,
                         int sample) {
    double fraction = sample / (DRIVE_SAMPLES - 1.0);
    double time = start_time + scene->time.duration * fraction * sqrt(sqrt(fraction));
    return body_state_driven(body, scene, start, start_time, time).pose;
}

// Adds the fixed bodies up to a size, and up to a distance from what is framed already. A driven
// one counts all along its path.
static void add_fixed(Framing *framing, const Model *model, const Frame *start, double size,
                      double distance, bool includes_slabs) {
    Aabb3d action = framing->region;
    for (size_t i = 0; i < start->states.count; i++) {
        const BodyState *state = &start->states.items[i];
        const Body *body = &model->bodies.items[state->id];
        Shape shape = body->shape;
        bool is_slab = vec3_max_component(shape.half) > SLAB_RATIO * vec3_min_component(shape.half);
        if (!body->fixed || shape.kind == SHAPE_PLANE || (is_slab && !includes_slabs) ||
            2 * shape_bounding_radius(shape) > size ||
            (framing->run && run_is_backdrop(framing->run, state->id)))
            continue;
        for (int sample = 0; sample < (body->driven ? DRIVE_SAMPLES : 1); sample++) {
            Pose pose = sample ? sample_drive(framing->scene, body, *state, start->time, sample)
                               : state->pose;
            if (aabb3d_distance(action, pose.position) <= distance)
                framing_add_shape(framing, shape, pose);
        }
    }
}

// Returns the size above which a fixed body was left out as scenery.
static double add_nearby_fixed(Framing *framing, const Model *model, const Frame *start) {
    if (aabb3d_is_empty(framing->region))
        add_fixed(framing, model, start, INFINITY, INFINITY, false);
    double largest = SCENERY_RATIO * aabb3d_diagonal(framing->region); // infinite if it is empty
    if (!aabb3d_is_empty(framing->region)) {
        Occluders occluders = {
            .scene = framing->scene, .target = aabb3d_centre(framing->region), .range = INFINITY};
        occluders_add_obstacles(&occluders, model, start, aabb3d_diagonal(framing->region));
        if (occluders_is_indoors(&occluders, vec3_normalize(framing->constraints.pose.up)))
            largest = aabb3d_diagonal(framing->region);
    }
    add_fixed(framing, model, start, largest, framing->has_motion ? largest : INFINITY, true);
    if (aabb3d_is_empty(framing->region))
        framing_add_shape(framing, shape_sphere(2), (Pose){.orientation = QUAT_IDENTITY});
    return largest;
}

// An upper bound on the camera's distance from the action's centre, m.
static double camera_range(const Framing *framing, Aabb3d action, const Model *model,
                           const Frame *start) {
    Framing trial = *framing;
    trial.region = action;
    add_nearby_fixed(&trial, model, start);
    Vec3 middle = aabb3d_centre(trial.region);
    Vec3 look_at = vec3_or(framing->constraints.pose.look_at, middle);
    double radius = aabb3d_diagonal(trial.region) / 2 + vec3_distance(look_at, middle);
    View view = frustum_view(framing, 0);
    double slope = FILL * scalar_min(view.half_width, view.half_height);
    return radius * sqrt(1 + 1 / (slope * slope)) + vec3_distance(look_at, aabb3d_centre(action));
}

bool framing_revise(Framing *framing, Aabb3d crop, const Model *model, const Frame *start) {
    bool crops = !aabb3d_is_empty(crop);
    Aabb3d action = crops ? crop : framing->region;
    Vec3 forward = framing->forward;
    if (!aabb3d_is_empty(action) && !vec3_is_given(framing->constraints.pose.position)) {
        Occluders occluders = {
            .scene = framing->scene, .target = aabb3d_centre(action), .range = INFINITY};
        if (!framing->constraints.is_tracking)
            occluders.range = camera_range(framing, action, model, start);
        // It is natural for an orbit to pass behind small fixed bodies.
        occluders_add_obstacles(&occluders, model, start,
                                aabb3d_diagonal(action) *
                                    (framing->viewpoints > 1 ? SCENERY_RATIO : 1));
        forward = best_direction(framing, &occluders);
    }
    if (!crops && vec3_distance(forward, framing->forward) == 0)
        return false;
    framing->crop = crops ? crop : framing->crop;
    frustum_look_along(framing, forward);
    return true;
}

void framing_merge(Framing *framing, Framing *other, const Model *model, const Frame *start) {
    add_nearby_fixed(other, model, start);
    framing->region = aabb3d_union(framing->region, other->region);
    for (int row = 0; row < framing->viewpoints + framing->narrow_frusta; row++)
        for (int side = 0; side < FRUSTUM_SIDES; side++)
            framing->planes[row][side].support =
                scalar_max(framing->planes[row][side].support, other->planes[row][side].support);
}

bool framing_finish(Framing *framing, const Model *model, const Frame *start, CameraPose *pose,
                    Error *error) {
    *pose = framing->constraints.pose;
    double scenery_size = add_nearby_fixed(framing, model, start);
    if (!vec3_is_given(pose->look_at))
        pose->look_at = frustum_fit_look_at(framing);
    if (!vec3_is_given(pose->position)) {
        Occluders occluders = {.scene = framing->scene, .target = pose->look_at, .range = INFINITY};
        occluders_add_obstacles(&occluders, model, start, scenery_size);
        frustum_fit_position(framing, &occluders, pose);
    }
    double distance = vec3_distance(pose->position, pose->look_at);
    if (is_orthographic(framing) && pose->height == 0)
        pose->height = 2 * distance * camera_pose_tan_half_fov(*pose);
    return distance > 0 ||
           FAIL(error, "camera.position is in the middle of the run; give camera.look_at too");
}
