// The sides of the view are pushed in until each touches the action.
#include "animation/framing.h"

#include "core/model/layout.h"
#include "render/scene/joint_geometry.h"
#include "render/scene/occluders.h"

// The share of the picture's width or height that the action may fill.
#define FILL 0.9

// A fixed body this many times larger than the action, or as far off, is scenery and may be
// cropped.
#define SCENERY_RATIO 3

// A box this many times wider than it is thick looks like a floor or a wall.
#define SLAB_RATIO 5

enum { LEFT, RIGHT, BOTTOM, TOP, SIDES };

static bool is_flat(const Framing *framing) {
    return framing->scene->camera.projection == PROJECTION_ORTHOGRAPHIC;
}

static double station_step(const Framing *framing) {
    double sweep = scalar_clamp(framing->brief.orbit, -360, 360);
    return framing->stations > 1 ? sweep / (framing->stations - 1) : 0;
}

// Only its axes and its slopes mean anything.
static View station_view(const Framing *framing, int station) {
    CameraPose stance = framing->brief.stance;
    stance = (CameraPose){{0, 0, 0}, framing->forward, stance.up, stance.fov, 0};
    return view_orbit(view_from_pose(framing->scene, stance), station * station_step(framing));
}

static Vec3 best_direction(const Framing *framing, const Occluders *around) {
    if (!vec3_is_zero(framing->brief.forward))
        return framing->brief.forward;
    return occluders_best_direction(around, vec3_normalize(framing->brief.stance.up),
                                    framing->stations, station_step(framing));
}

// How far toward one side the action may reach, as a share of half the picture, if it fills so much
// of what the captions leave.
static double side_reach(const Framing *framing, int side, double fill) {
    const Scene *scene = framing->scene;
    OverlayLayout layout = layout_compute(scene);
    const double margins[SIDES] = {layout.left, layout.right, layout.bottom, layout.top};
    double size = side < BOTTOM ? scene->render.width : scene->render.height;
    double own = margins[side] / size, opposite = margins[side ^ 1] / size;
    return opposite - own + fill * (1 - own - opposite);
}

static void look_along(Framing *framing, Vec3 forward) {
    framing->forward = forward;
    framing->region = AABB3D_EMPTY;
    for (int row = 0; row < framing->stations + framing->narrowings; row++) {
        View view = station_view(framing, row);
        double fill = framing->narrowings ? FILL * (NARROWINGS - row) / NARROWINGS : FILL;
        for (int side = 0; side < SIDES; side++) {
            Vec3 outward = vec3_scale(side < BOTTOM ? view.right : view.up, side % 2 ? 1 : -1);
            double slope = side_reach(framing, side, fill) *
                           (side < BOTTOM ? view.half_width : view.half_height);
            Vec3 normal = vec3_add_scaled(outward, view.forward, is_flat(framing) ? 0 : -slope);
            framing->sides[row][side] = (Side){vec3_normalize(normal), -INFINITY};
        }
    }
}

Framing framing_begin_brief(const Scene *scene, Brief brief) {
    Framing framing = {.scene = scene,
                       .brief = brief,
                       .zone = {vec3_splat(-INFINITY), vec3_splat(INFINITY)},
                       .stations = 1};
    if (!vec3_is_given(brief.stance.position))
        framing.stations += (int)ceil(scalar_min(fabs(brief.orbit) / 360, 1) * (MAX_STATIONS - 1));
    if (framing.stations == 1 && !is_flat(&framing) && !vec3_is_given(brief.stance.position) &&
        !vec3_is_given(brief.stance.look_at))
        framing.narrowings = NARROWINGS;
    look_along(&framing, best_direction(&framing, &(Occluders){.scene = scene, .range = INFINITY}));
    return framing;
}

Framing framing_begin(const Scene *scene) {
    return framing_begin_brief(scene, (Brief){.stance = camera_pose_of(&scene->camera)});
}

void framing_add_shape(Framing *framing, Shape shape, Pose pose) {
    framing->region = aabb3d_union(framing->region, shape_bounds(shape, pose));
    double radius = shape_bounding_radius(shape);
    for (int row = 0; row < framing->stations + framing->narrowings; row++) {
        for (Side *side = framing->sides[row]; side < framing->sides[row] + SIDES; side++) {
            double centre = vec3_dot(pose.position, side->normal);
            if (centre + radius > side->beyond)
                side->beyond = scalar_max(
                    side->beyond, centre + shape_support(shape, pose.orientation, side->normal));
        }
    }
}

// A wire frame that is drawn must be seen whole.
static void add_wire_frame(Framing *framing, const Frame *frame) {
    Cell cell = scene_cell(framing->scene, frame);
    for (int corner = 0; cell_exists(&cell) && corner < 8; corner++)
        framing_add_shape(
            framing, shape_sphere(0),
            (Pose){cell_point(&cell, (Vec3){corner & 1, corner >> 1 & 1, corner >> 2}),
                   QUAT_IDENTITY});
}

static bool is_in_action(const Framing *framing, const Model *model, const BodyState *state) {
    return state && !model->bodies.items[state->id].fixed &&
           aabb3d_distance(framing->zone, state->pose.position) == 0;
}

static void add_decorations(Framing *framing, const BodyDesc *entry, Shape shape, Pose pose) {
    double scale = vec3_max_component(shape.half) / vec3_max_component(body_desc_shape(entry).half);
    for (size_t i = 0; i < entry->parts.count; i++) {
        Shape part = body_desc_shape(&entry->parts.items[i]);
        Pose place = body_desc_com_pose(&entry->parts.items[i]);
        part.half = vec3_scale(part.half, scale);
        place.position =
            vec3_scale(vec3_sub(place.position, shape_centre(body_desc_shape(entry))), scale);
        framing_add_shape(framing, part, pose_compose(pose, place));
    }
}

// A cord that holds a part of the action is shown up to where it is made fast.
static void add_anchors(Framing *framing, const Model *model, const Frame *frame) {
    for (size_t i = 0; i < model->joints.count; i++) {
        const Joint *joint = &model->joints.items[i];
        if (!joint_is_drawn(framing->scene, joint) ||
            joint_soft_joint(&frame->joint_soft, i).end <= frame->time)
            continue;
        for (int end = 0; end < JOINT_ENDS; end++) {
            uint32_t id = joint->ids[end], held = joint->ids[1 - end];
            if ((id != WORLD_ID && !model->bodies.items[id].fixed) ||
                !is_in_action(framing, model, frame_find(frame, held)))
                continue;
            const BodyState *post = frame_find(frame, id);
            Pose anchor = post ? pose_compose(post->pose, joint->frames[end]) : joint->frames[end];
            framing_add_shape(framing, shape_sphere(0), anchor);
        }
    }
}

void framing_add(Framing *framing, const Model *model, const Frame *frame) {
    if (framing->scene->overlay.bounds && !framing->brief.travels)
        add_wire_frame(framing, frame);
    for (size_t i = 0; i < frame->states.count; i++) {
        const BodyState *state = &frame->states.items[i];
        const Body *body = &model->bodies.items[state->id];
        if (!is_in_action(framing, model, state))
            continue;
        framing_add_shape(framing, body_state_shape(state, body), state->pose);
        const BodyDesc *entry = &framing->scene->entries.items[body->entry];
        if (entry->parts.count && entry->shape != SHAPE_COMPOUND)
            add_decorations(framing, entry, body_state_shape(state, body), state->pose);
    }
    if (!framing->brief.travels)
        add_anchors(framing, model, frame);
}

// Adds the fixed bodies up to a size, and up to a distance from what is framed already.
static void add_fixed(Framing *framing, const Model *model, const Frame *start, double size,
                      double distance, bool slabs_too) {
    Aabb3d action = framing->region;
    for (size_t i = 0; i < start->states.count; i++) {
        const BodyState *state = &start->states.items[i];
        Shape shape = model->bodies.items[state->id].shape;
        bool is_slab = vec3_max_component(shape.half) > SLAB_RATIO * vec3_min_component(shape.half);
        if (model->bodies.items[state->id].fixed && shape.kind != SHAPE_PLANE &&
            (slabs_too || !is_slab) && 2 * shape_bounding_radius(shape) <= size &&
            aabb3d_distance(action, state->pose.position) <= distance)
            framing_add_shape(framing, shape, state->pose);
    }
}

// Returns the size above which a fixed body was left out as scenery.
static double add_props(Framing *framing, const Model *model, const Frame *start) {
    if (aabb3d_is_empty(framing->region))
        add_fixed(framing, model, start, INFINITY, INFINITY, false);
    double largest = SCENERY_RATIO * aabb3d_diagonal(framing->region); // infinite if it is empty
    if (!aabb3d_is_empty(framing->region)) {
        Occluders around = {
            .scene = framing->scene, .target = aabb3d_centre(framing->region), .range = INFINITY};
        occluders_add_obstacles(&around, model, start, aabb3d_diagonal(framing->region));
        if (occluders_is_indoors(&around, vec3_normalize(framing->brief.stance.up)))
            largest = aabb3d_diagonal(framing->region);
    }
    add_fixed(framing, model, start, largest, framing->moves ? largest : INFINITY, true);
    if (aabb3d_is_empty(framing->region))
        framing_add_shape(framing, shape_sphere(2), (Pose){.orientation = QUAT_IDENTITY});
    return largest;
}

// From the action's middle, m. The camera will be no farther off than this.
static double camera_range(const Framing *framing, Aabb3d action, const Model *model,
                           const Frame *start) {
    Framing trial = *framing;
    trial.region = action;
    add_props(&trial, model, start);
    Vec3 middle = aabb3d_centre(trial.region);
    Vec3 look_at = vec3_or(framing->brief.stance.look_at, middle);
    double radius = aabb3d_diagonal(trial.region) / 2 + vec3_distance(look_at, middle);
    View view = station_view(framing, 0);
    double slope = FILL * scalar_min(view.half_width, view.half_height);
    return radius * sqrt(1 + 1 / (slope * slope)) + vec3_distance(look_at, aabb3d_centre(action));
}

bool framing_revise(Framing *framing, Aabb3d zone, const Model *model, const Frame *start) {
    bool narrows = !aabb3d_is_empty(zone);
    Aabb3d action = narrows ? zone : framing->region;
    Vec3 forward = framing->forward;
    if (!aabb3d_is_empty(action) && !vec3_is_given(framing->brief.stance.position)) {
        Occluders around = {
            .scene = framing->scene, .target = aabb3d_centre(action), .range = INFINITY};
        if (!framing->brief.travels)
            around.range = camera_range(framing, action, model, start);
        // It is natural for an orbit to pass behind the props.
        occluders_add_obstacles(&around, model, start,
                                aabb3d_diagonal(action) *
                                    (framing->stations > 1 ? SCENERY_RATIO : 1));
        forward = best_direction(framing, &around);
    }
    if (!narrows && vec3_distance(forward, framing->forward) == 0)
        return false;
    framing->zone = narrows ? zone : framing->zone;
    look_along(framing, forward);
    return true;
}

// How much of something a camera that looks at the point needs, to keep the action within one
// side from every station: distance, or for a flat picture, half its height. Both are in metres.
static double need(const Framing *framing, int side, Vec3 point) {
    View view = station_view(framing, 0);
    double reach = side_reach(framing, side, FILL);
    double gain = !is_flat(framing) ? -vec3_dot(view.forward, framing->sides[0][side].normal)
                  : side < BOTTOM   ? reach * view.half_width / view.half_height
                                    : reach;
    double most = -INFINITY;
    for (int station = 0; station < framing->stations; station++) {
        const Side *at = &framing->sides[station][side];
        most = scalar_max(most, (at->beyond - vec3_dot(point, at->normal)) / gain);
    }
    return most;
}

// Slides the point along an axis until a side and its opposite need the same.
static Vec3 balance(const Framing *framing, int side, Vec3 point, Vec3 axis) {
    double stride = aabb3d_diagonal(framing->region);
    Vec3 moved = vec3_add_scaled(point, axis, stride);
    double here = need(framing, side + 1, point) - need(framing, side, point);
    double there = need(framing, side + 1, moved) - need(framing, side, moved);
    return here > there ? vec3_lerp(point, moved, here / (here - there)) : point;
}

static double greatest_need(const Framing *framing, Vec3 point) {
    double most = 0;
    for (int side = 0; side < SIDES; side++)
        most = scalar_max(most, need(framing, side, point));
    return most;
}

// Where the action has room to spare along an axis, this shares it out evenly in the picture. It
// finds the narrowest view that would hold the action, and slides the point to suit that one.
static Vec3 centre(const Framing *framing, int side, Vec3 point, Vec3 axis) {
    Vec3 camera = vec3_add_scaled(point, framing->forward, -greatest_need(framing, point));
    double slide = 0, spare = 0;
    for (int row = 0; row <= framing->narrowings; row++) {
        const Side *low = &framing->sides[row][side], *high = low + 1;
        double least =
            (high->beyond - vec3_dot(camera, high->normal)) / vec3_dot(axis, high->normal);
        double most = (low->beyond - vec3_dot(camera, low->normal)) / vec3_dot(axis, low->normal);
        double middle = (least + most) / 2;
        if (most <= least) {
            double share = spare > 0 ? spare / (spare + least - most) : 0;
            return vec3_add_scaled(point, axis, slide + (middle - slide) * share);
        }
        slide = middle;
        spare = most - least;
    }
    return point;
}

static Vec3 choose_look_at(const Framing *framing) {
    Vec3 point = aabb3d_centre(framing->region);
    View view = station_view(framing, 0);
    if (vec3_is_given(framing->brief.stance.position))
        return point;
    if (framing->stations == 1) {
        point = balance(framing, BOTTOM, balance(framing, LEFT, point, view.right), view.up);
        return centre(framing, BOTTOM, centre(framing, LEFT, point, view.right), view.up);
    }
    // Only a slide along the orbit's axis is the same from every station.
    return vec3_dot(view.up, view.world_up) > 0.5 ? balance(framing, BOTTOM, point, view.world_up)
                                                  : point;
}

// A flat picture must start in front of the action, and clear of the planes.
static double flat_distance(const Framing *framing, const Occluders *around, double half_height) {
    // This many half heights back, a floor seen from the usual angle is below the picture's edge.
    enum { MIN_SETBACK = 3 };
    Aabb3d action = framing->region;
    double depth =
        vec3_distance(around->target, aabb3d_centre(action)) + aabb3d_diagonal(action) / 2;
    double distance = scalar_max(depth, MIN_SETBACK * half_height);
    for (int station = 0; station < framing->stations; station++) {
        View view = station_view(framing, station);
        Vec3 across = vec3_scale(view.right, half_height * view.half_width / view.half_height);
        distance =
            scalar_max(distance, occluders_flat_setback(around, vec3_negate(view.forward), across,
                                                        vec3_scale(view.up, half_height)));
    }
    return distance / FILL;
}

static void choose_position(const Framing *framing, const Occluders *around, CameraPose *stance) {
    double distance = greatest_need(framing, stance->look_at);
    if (is_flat(framing)) {
        stance->height = stance->height > 0 ? stance->height : 2 * distance;
        distance = flat_distance(framing, around, stance->height / 2);
    }
    // In a room that is closed on every side, part of the run is better than a wall's back.
    for (int station = 0; station < framing->stations; station++)
        distance = occluders_clearance(around, vec3_negate(station_view(framing, station).forward),
                                       distance);
    stance->position = vec3_add_scaled(stance->look_at, framing->forward, -distance);
}

bool framing_finish(Framing *framing, const Model *model, const Frame *start, CameraPose *stance,
                    Error *error) {
    *stance = framing->brief.stance;
    double scenery_size = add_props(framing, model, start);
    if (!vec3_is_given(stance->look_at))
        stance->look_at = choose_look_at(framing);
    if (!vec3_is_given(stance->position)) {
        Occluders around = {.scene = framing->scene, .target = stance->look_at, .range = INFINITY};
        occluders_add_obstacles(&around, model, start, scenery_size);
        choose_position(framing, &around, stance);
    }
    double distance = vec3_distance(stance->position, stance->look_at);
    if (is_flat(framing) && stance->height == 0)
        stance->height = 2 * distance * camera_pose_tan_half_fov(*stance);
    return distance > 0 ||
           FAIL(error, "camera.position is in the middle of the run; give camera.look_at too");
}
