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
static const Float3 *nodes_of(const SoftBodyDesc *soft_desc, const JointSoftState *joint_soft) {
    return joint_soft->nodes.count ? joint_soft->nodes.items + soft_desc->first_node : NULL;
}

// Returns false if the cord is not there.
static bool find_ends(const Rigging *rigging, const Model *model, const Frame *frame,
                      Pose ends[ENDS]) {
    const Joint *joint = rigging->cord.joint;
    if (joint_soft_joint(&frame->joint_soft, (size_t)(joint - model->joints.items)).end <=
        frame->time)
        return false;
    for (int end = 0; end < ENDS; end++) {
        ends[end] = joint->frames[end];
        if (joint->ids[end] == WORLD_ID)
            continue;
        const BodyState *state = frame_find(frame, joint->ids[end]);
        const SoftBodyDesc *soft_desc = rigging->soft_bodies[end];
        if (!state)
            return false;
        if (soft_desc && frame->joint_soft.nodes.count)
            ends[end].position =
                tether_follow(&rigging->tethers[end], &soft_desc->tet_mesh,
                              nodes_of(soft_desc, &frame->joint_soft), ends[end].position);
        ends[end] = pose_compose(state->pose, ends[end]);
    }
    return true;
}

static void pose_links(const RenderScene *render_scene, const Rigging *rigging, const View *view,
                       const Frame *frame, Pose *poses, Vec3 *halves) {
    Pose ends[ENDS];
    Vec3 points[MAX_CORD_LINKS + 1];
    if (!find_ends(rigging, render_scene->model, frame, ends))
        return;
    double own =
        cord_lay(&rigging->cord, render_scene->scene, &render_scene->props.planes, ends, points);
    for (int k = 0; k < rigging->cord.links; k++) {
        Vec3 middle = vec3_lerp(points[k], points[k + 1], 0.5),
             span = vec3_sub(points[k + 1], points[k]);
        double pixel = pixel_at(view, &render_scene->plan, vec3_distance(middle, view->position));
        double radius = scalar_max(own, THINNEST_CORD_PIXELS * pixel / 2);
        poses[k] = (Pose){middle, link_orientation(span)};
        halves[k] = (Vec3){radius, radius + vec3_length(span) / 2, radius};
    }
}

// The poses start all zero, and stay so for props that are absent. Skins get no halves.
static void pose_props(const RenderScene *render_scene, const View *view, const Frame *frame,
                       Pose *poses, Vec3 *halves) {
    const Props *props = &render_scene->props;
    const Body *bodies = render_scene->model->bodies.items;
    for (size_t i = 0; i < props->items.count && props->items.items[i].kind != PROP_LINK; i++) {
        const Prop *prop = &props->items.items[i];
        const BodyState *state = frame_find(frame, prop->owner);
        if (!state)
            continue;
        poses[i] = state->pose;
        if (prop->kind == PROP_SKIN)
            continue;
        const Body *owner = &bodies[prop->owner];
        double size =
            vec3_greatest(entry_shape(&render_scene->scene->entries.items[owner->entry]).half);
        double scale = size > 0 ? vec3_greatest(state_shape(state, owner).half) / size : 1;
        poses[i] = pose_compose(
            state->pose, (Pose){vec3_scale(prop->place.position, scale), prop->place.orientation});
        halves[i] = vec3_scale(bodies[props->first + i].shape.half, scale);
    }
    for (const Rigging *cord = props->cords.items; cord < props->cords.items + props->cords.count;
         cord++)
        pose_links(render_scene, cord, view, frame, poses + cord->first_link,
                   halves + cord->first_link);
}

static int stretches_in(const RenderScene *render_scene) {
    return render_scene->slices < MAX_STRETCHES ? render_scene->slices : MAX_STRETCHES;
}

static void keep_nodes(Posing *posing, const Model *model, const JointSoftState *joint_soft) {
    for (const SoftBodyDesc *soft_desc = model->soft_bodies.items;
         soft_desc < model->soft_bodies.items + model->soft_bodies.count; soft_desc++) {
        const Float3 *nodes = nodes_of(soft_desc, joint_soft);
        for (size_t i = 0; i < soft_desc->tet_mesh.nodes.count; i++)
            ARRAY_PUSH(posing->nodes,
                       nodes ? nodes[i] : float3_from(soft_desc->tet_mesh.nodes.items[i]));
    }
}

void posing_add_moment(FrameScene *stage, const RenderScene *render_scene, const View *view,
                       const Frame *frame, Pose *poses) {
    Posing *posing = &stage->posing;
    size_t count = render_scene->props.items.count, moment = stage->views.count - 1;
    if (!count)
        return;
    if (moment == 0)
        posing->moment_halves.count = posing->nodes.count = 0;
    ARRAY_EXTEND(posing->moment_halves, (moment + 1) * count);
    pose_props(render_scene, view, frame, poses + render_scene->props.first,
               posing->moment_halves.items + moment * count);
    if (moment % (size_t)(render_scene->slices / stretches_in(render_scene)) == 0)
        keep_nodes(posing, render_scene->model, &frame->joint_soft);
}

static Wobble wobble_of(const FrameScene *stage, const SoftBodyDesc *soft_desc,
                        const JointSoftState *joint_soft, double unseen) {
    const RenderScene *render_scene = stage->render_scene;
    Wobble wobble = {nodes_of(soft_desc, joint_soft), .slices = render_scene->slices};
    double most = 0;
    for (int step = 0; stage->views.count && step <= stretches_in(render_scene); step++) {
        wobble.steps[step] = stage->posing.nodes.items +
                             (size_t)step * model_node_count(render_scene->model) +
                             soft_desc->first_node;
        for (size_t i = 0; i < soft_desc->tet_mesh.nodes.count; i++)
            most = scalar_max(most, vec3_distance(vec3_from(wobble.steps[step][i]),
                                                  vec3_from(wobble.steps[0][i])));
    }
    wobble.stretches = most > unseen ? stretches_in(render_scene) : 0;
    return wobble;
}

typedef struct {
    FrameScene *stage;
    const View *view;
    const Frame *frame;
    Indices skins; // the props that are present, and are skins
} Carver;

static void carve_skin(void *context, size_t index) {
    const Carver *carver = context;
    const RenderScene *render_scene = carver->stage->render_scene;
    const Props *props = &render_scene->props;
    Posing *posing = &carver->stage->posing;
    uint32_t prop = carver->skins.items[index];
    size_t number =
        props->kinds.items[props->first + prop] - KIND_FIRST_CARVED - props->carvings.count;
    const Skin *skin = &props->skins.items[number];
    double distance =
        vec3_distance(posing->poses.items[prop].position, carver->view->position) -
        shape_outer_radius(render_scene->model->bodies.items[skin->soft_desc->id].shape);
    Wobble wobble = wobble_of(
        carver->stage, skin->soft_desc, &carver->frame->joint_soft,
        UNSEEN_ERROR * pixel_at(carver->view, &render_scene->plan, scalar_max(distance, 0)));
    posing->halves.items[prop] = skin_carve(skin, &wobble, render_scene->plan.mode == MODE_PATH,
                                            &posing->carvings.items[number]);
}

const Frame *posing_set(FrameScene *stage, const View *view, const Frame *frame, Pool *pool) {
    const Props *props = &stage->render_scene->props;
    Posing *posing = &stage->posing;
    posing->wobbles = false;
    if (!props->items.count)
        return frame;
    posing->poses.count = posing->halves.count = posing->frame.states.count = 0;
    ARRAY_EXTEND(posing->poses, props->items.count);
    ARRAY_EXTEND(posing->halves, props->items.count);
    ARRAY_EXTEND(posing->carvings, props->skins.count);
    pose_props(stage->render_scene, view, frame, posing->poses.items, posing->halves.items);
    for (size_t i = 0; i < frame->states.count; i++)
        if (!body_has_stand_ins(&props->model->bodies.items[frame->states.items[i].id]))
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
