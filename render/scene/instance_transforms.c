#include "render/scene/instance_transforms.h"

#include "render/scene/color.h"
#include "render/scene/motion_blur.h"

// A narrower cord would come and go as it crossed the samples, so none is drawn narrower.
#define THINNEST_CORD_PIXELS 1

Quat link_orientation(Vec3 direction) {
    Vec3 way = vec3_unit(direction);
    return way.y < -1 + 1e-12 ? (Quat){0, 1, 0, 0} : quat_unit((Quat){1 + way.y, way.z, 0, -way.x});
}

// NULL for the rest shape.
static const Float3 *nodes_of(const Pulp *pulp, const Flex *flex) {
    return flex->nodes.count ? flex->nodes.items + pulp->first_node : NULL;
}

// Returns false if the cord is not there.
static bool find_ends(const Rigging *rigging, const Cast *cast, const Frame *frame,
                      Pose ends[ENDS]) {
    const Joint *joint = rigging->cord.joint;
    if (flex_joint(&frame->flex, (size_t)(joint - cast->joints.items)).end <= frame->time)
        return false;
    for (int end = 0; end < ENDS; end++) {
        ends[end] = joint->frames[end];
        if (joint->ids[end] == WORLD_ID)
            continue;
        const BodyState *state = frame_find(frame, joint->ids[end]);
        const Pulp *pulp = rigging->pulps[end];
        if (!state)
            return false;
        if (pulp && frame->flex.nodes.count)
            ends[end].position = tether_follow(&rigging->tethers[end], &pulp->lattice,
                                               nodes_of(pulp, &frame->flex), ends[end].position);
        ends[end] = pose_compose(state->pose, ends[end]);
    }
    return true;
}

static void pose_links(const Scenery *scenery, const Rigging *rigging, const View *view,
                       const Frame *frame, Pose *poses, Vec3 *halves) {
    Pose ends[ENDS];
    Vec3 points[MOST_CORD_LINKS + 1];
    if (!find_ends(rigging, scenery->cast, frame, ends))
        return;
    double own = cord_lay(&rigging->cord, scenery->scene, &scenery->props.planes, ends, points);
    for (int k = 0; k < rigging->cord.links; k++) {
        Vec3 middle = vec3_lerp(points[k], points[k + 1], 0.5),
             span = vec3_sub(points[k + 1], points[k]);
        double pixel = pixel_at(view, &scenery->plan, vec3_distance(middle, view->position));
        double radius = scalar_max(own, THINNEST_CORD_PIXELS * pixel / 2);
        poses[k] = (Pose){middle, link_orientation(span)};
        halves[k] = (Vec3){radius, radius + vec3_length(span) / 2, radius};
    }
}

// The poses start all zero, and stay so for props that are absent. Skins get no halves.
static void pose_props(const Scenery *scenery, const View *view, const Frame *frame, Pose *poses,
                       Vec3 *halves) {
    const Props *props = &scenery->props;
    const Body *bodies = scenery->cast->bodies.items;
    for (size_t i = 0; i < props->items.count && props->items.items[i].kind != PROP_LINK; i++) {
        const Prop *prop = &props->items.items[i];
        const BodyState *state = frame_find(frame, prop->owner);
        if (!state)
            continue;
        poses[i] = state->pose;
        if (prop->kind == PROP_SKIN)
            continue;
        const Body *owner = &bodies[prop->owner];
        double size = vec3_greatest(entry_shape(&scenery->scene->entries.items[owner->entry]).half);
        double scale = size > 0 ? vec3_greatest(state_shape(state, owner).half) / size : 1;
        poses[i] = pose_compose(
            state->pose, (Pose){vec3_scale(prop->place.position, scale), prop->place.orientation});
        halves[i] = vec3_scale(bodies[props->first + i].shape.half, scale);
    }
    for (const Rigging *cord = props->cords.items; cord < props->cords.items + props->cords.count;
         cord++)
        pose_links(scenery, cord, view, frame, poses + cord->first_link, halves + cord->first_link);
}

static int stretches_in(const Scenery *scenery) {
    return scenery->slices < MOST_STRETCHES ? scenery->slices : MOST_STRETCHES;
}

static void keep_nodes(Posing *posing, const Cast *cast, const Flex *flex) {
    for (const Pulp *pulp = cast->pulps.items; pulp < cast->pulps.items + cast->pulps.count;
         pulp++) {
        const Float3 *nodes = nodes_of(pulp, flex);
        for (size_t i = 0; i < pulp->lattice.nodes.count; i++)
            ARRAY_PUSH(posing->nodes, nodes ? nodes[i] : float3_from(pulp->lattice.nodes.items[i]));
    }
}

void posing_add_moment(Stage *stage, const Scenery *scenery, const View *view, const Frame *frame,
                       Pose *poses) {
    Posing *posing = &stage->posing;
    size_t count = scenery->props.items.count, moment = stage->views.count - 1;
    if (!count)
        return;
    if (moment == 0)
        posing->moment_halves.count = posing->nodes.count = 0;
    ARRAY_EXTEND(posing->moment_halves, (moment + 1) * count);
    pose_props(scenery, view, frame, poses + scenery->props.first,
               posing->moment_halves.items + moment * count);
    if (moment % (size_t)(scenery->slices / stretches_in(scenery)) == 0)
        keep_nodes(posing, scenery->cast, &frame->flex);
}

static Wobble wobble_of(const Stage *stage, const Pulp *pulp, const Flex *flex, double unseen) {
    const Scenery *scenery = stage->scenery;
    Wobble wobble = {nodes_of(pulp, flex), .slices = scenery->slices};
    double most = 0;
    for (int step = 0; stage->views.count && step <= stretches_in(scenery); step++) {
        wobble.steps[step] = stage->posing.nodes.items +
                             (size_t)step * cast_node_count(scenery->cast) + pulp->first_node;
        for (size_t i = 0; i < pulp->lattice.nodes.count; i++)
            most = scalar_max(most, vec3_distance(vec3_from(wobble.steps[step][i]),
                                                  vec3_from(wobble.steps[0][i])));
    }
    wobble.stretches = most > unseen ? stretches_in(scenery) : 0;
    return wobble;
}

typedef struct {
    Stage *stage;
    const View *view;
    const Frame *frame;
    Indices skins; // the props that are present, and are skins
} Carver;

static void carve_skin(void *context, size_t index) {
    const Carver *carver = context;
    const Scenery *scenery = carver->stage->scenery;
    const Props *props = &scenery->props;
    Posing *posing = &carver->stage->posing;
    uint32_t prop = carver->skins.items[index];
    size_t number =
        props->kinds.items[props->first + prop] - KIND_FIRST_CARVED - props->carvings.count;
    const Skin *skin = &props->skins.items[number];
    double distance = vec3_distance(posing->poses.items[prop].position, carver->view->position) -
                      shape_outer_radius(scenery->cast->bodies.items[skin->pulp->id].shape);
    Wobble wobble =
        wobble_of(carver->stage, skin->pulp, &carver->frame->flex,
                  UNSEEN_ERROR * pixel_at(carver->view, &scenery->plan, scalar_max(distance, 0)));
    posing->halves.items[prop] =
        skin_carve(skin, &wobble, scenery->plan.mode == MODE_PATH, &posing->carvings.items[number]);
}

const Frame *posing_set(Stage *stage, const View *view, const Frame *frame, Pool *pool) {
    const Props *props = &stage->scenery->props;
    Posing *posing = &stage->posing;
    posing->wobbles = false;
    if (!props->items.count)
        return frame;
    posing->poses.count = posing->halves.count = posing->frame.states.count = 0;
    ARRAY_EXTEND(posing->poses, props->items.count);
    ARRAY_EXTEND(posing->halves, props->items.count);
    ARRAY_EXTEND(posing->carvings, props->skins.count);
    pose_props(stage->scenery, view, frame, posing->poses.items, posing->halves.items);
    for (size_t i = 0; i < frame->states.count; i++)
        if (!body_has_stand_ins(&props->cast->bodies.items[frame->states.items[i].id]))
            ARRAY_PUSH(posing->frame.states, frame->states.items[i]);
    Carver carver = {stage, view, frame};
    for (uint32_t i = 0; i < props->items.count; i++) {
        const Prop *prop = &props->items.items[i];
        if (pose_is_absent(posing->poses.items[i]))
            continue;
        Tint tint = prop->kind == PROP_LINK ? TINT_NONE : frame_find(frame, prop->owner)->tint;
        ARRAY_PUSH(
            posing->frame.states,
            (BodyState){.id = props->first + i, .pose = posing->poses.items[i], .tint = tint});
        if (prop->kind == PROP_SKIN)
            ARRAY_PUSH(carver.skins, i);
    }
    pool_run(pool, carver.skins.count, carve_skin, &carver);
    for (size_t i = 0; i < carver.skins.count; i++)
        posing->wobbles |=
            stage_carving(stage, (int32_t)props->kinds.items[props->first + carver.skins.items[i]])
                ->stretches > 0;
    free(carver.skins.items);
    return &posing->frame;
}

void posing_free(Posing *posing) {
    for (size_t i = 0; i < posing->carvings.count; i++)
        carving_free(&posing->carvings.items[i]);
    free(posing->carvings.items);
    free(posing->frame.states.items);
    free(posing->poses.items);
    free(posing->halves.items);
    free(posing->moment_halves.items);
    free(posing->nodes.items);
}
