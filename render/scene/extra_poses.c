// Poses compound parts and joint links, and deforms soft bodies' skins, for one frame.
#include "render/scene/extra_poses.h"

#include "core/model/bond.h"
#include "render/scene/frame_surfaces.h"
#include "render/scene/motion_blur.h"

// Minimum drawn diameter. A thinner link would flicker as it crossed the samples.
#define MIN_LINK_PIXELS 1

Quat link_orientation(Vec3 direction) {
    Vec3 axis = vec3_normalize(direction);
    return axis.y < -1 + 1e-12 ? (Quat){0, 1, 0, 0}
                               : quat_normalize((Quat){1 + axis.y, axis.z, 0, -axis.x});
}

// NULL for the rest shape.
static const Float3 *nodes_of(const SoftBodyDesc *soft_desc, const JointSoftState *joint_soft) {
    return joint_soft->nodes.count ? joint_soft->nodes.items + soft_desc->first_node : NULL;
}

bool joint_instance_ends(const JointInstance *instance, const Model *model, const Frame *frame,
                         Pose ends[JOINT_ENDS]) {
    const Joint *joint = instance->geometry.joint;
    if (joint_soft_joint(&frame->joint_soft, (size_t)(joint - model->joints.items)).end <=
        frame->time)
        return false;
    for (int end = 0; end < JOINT_ENDS; end++) {
        ends[end] = joint->frames[end];
        if (joint->ids[end] == WORLD_ID)
            continue;
        const BodyState *state = frame_find(frame, joint->ids[end]);
        const SoftBodyDesc *soft_desc = instance->soft_bodies[end];
        if (!state)
            return false;
        if (soft_desc && frame->joint_soft.nodes.count)
            ends[end].position =
                skin_weights_apply(&instance->bindings[end], &soft_desc->tet_mesh,
                                   nodes_of(soft_desc, &frame->joint_soft), ends[end].position);
        ends[end] = pose_compose(state->pose, ends[end]);
    }
    return true;
}

static void pose_links(const RenderScene *render_scene, const JointInstance *instance,
                       const View *view, const Frame *frame, Pose *poses, Vec3 *half_extents) {
    Pose ends[JOINT_ENDS];
    Vec3 points[MAX_JOINT_LINKS + 1];
    if (!joint_instance_ends(instance, render_scene->model, frame, ends))
        return;
    double world_radius = joint_geometry_points(&instance->geometry, render_scene->scene,
                                                &render_scene->extras.planes, ends, points);
    for (int k = 0; k < instance->geometry.links; k++) {
        Vec3 middle = vec3_lerp(points[k], points[k + 1], 0.5),
             span = vec3_sub(points[k + 1], points[k]);
        double pixel =
            pixel_size_at(view, &render_scene->settings, vec3_distance(middle, view->position));
        double radius = scalar_max(world_radius, MIN_LINK_PIXELS * pixel / 2);
        poses[k] = (Pose){middle, link_orientation(span)};
        half_extents[k] = (Vec3){radius, radius + vec3_length(span) / 2, radius};
    }
}

// The poses start all zero, and stay so for absent instances. Skins and hubs get no half extents.
static void pose_extras(const RenderScene *render_scene, const View *view, const Frame *frame,
                        Pose *poses, Vec3 *half_extents) {
    const ExtraInstances *extras = &render_scene->extras;
    const Body *bodies = render_scene->model->bodies.items;
    for (size_t i = 0; i < extras->items.count && extra_has_body(&extras->items.items[i]); i++) {
        const ExtraInstance *extra = &extras->items.items[i];
        const BodyState *state = frame_find(frame, extra->owner);
        if (!state)
            continue;
        poses[i] = state->pose;
        if (extra->kind != EXTRA_INSTANCE_PART)
            continue;
        const Body *owner = &bodies[extra->owner];
        double size = vec3_max_component(
            body_desc_shape(&render_scene->scene->body_descs.items[owner->desc_index]).half);
        double scale =
            size > 0 ? vec3_max_component(body_state_shape(state, owner).half) / size : 1;
        poses[i] = pose_compose(state->pose, (Pose){vec3_scale(extra->local_pose.position, scale),
                                                    extra->local_pose.orientation});
        half_extents[i] = vec3_scale(bodies[extras->first + i].shape.half, scale);
    }
    for (const JointInstance *instance = extras->joints.items;
         instance < extras->joints.items + extras->joints.count; instance++)
        pose_links(render_scene, instance, view, frame, poses + instance->first_link,
                   half_extents + instance->first_link);
    size_t last = extras->items.count - 1;
    if (extras->items.items[last].kind == EXTRA_INSTANCE_FLOOR)
        poses[last] = extras->items.items[last].local_pose;
}

// A hub is as wide as its widest half of a bond, and is absent if it has none.
static void size_hubs(const ExtraInstances *extras, const Frame *frame, ExtraPoses *extra_poses) {
    Vec3 *half_extents = extra_poses->half_extents.items;
    for (size_t i = 0; i < 2 * frame->bonds.count; i++) {
        const Bond *bond = &frame->bonds.items[i / 2];
        uint32_t id = i % 2 ? bond->b : bond->a;
        uint32_t hub = id == BOND_NO_BODY ? 0 : extras_bond_holder(extras, id, !isnan(bond->force));
        if (hub >= extras->first && bond->radius > half_extents[hub - extras->first].x)
            half_extents[hub - extras->first] = vec3_splat(bond->radius);
    }
    for (size_t i = 0; i < extras->items.count; i++)
        if (extras->items.items[i].kind == EXTRA_INSTANCE_HUB && half_extents[i].x == 0)
            extra_poses->poses.items[i] = (Pose){0};
}

static void record_nodes(ExtraPoses *extra_poses, const Model *model,
                         const JointSoftState *joint_soft) {
    for (const SoftBodyDesc *soft_desc = model->soft_bodies.items;
         soft_desc < model->soft_bodies.items + model->soft_bodies.count; soft_desc++) {
        const Float3 *nodes = nodes_of(soft_desc, joint_soft);
        for (size_t i = 0; i < soft_desc->tet_mesh.nodes.count; i++)
            ARRAY_PUSH(extra_poses->nodes,
                       nodes ? nodes[i] : float3_from(soft_desc->tet_mesh.nodes.items[i]));
    }
}

void extra_poses_add_time_sample(FrameScene *frame_scene, const RenderScene *render_scene,
                                 const View *view, const Frame *frame, Pose *poses) {
    ExtraPoses *extra_poses = &frame_scene->extra_poses;
    size_t count = render_scene->extras.items.count, step = frame_scene->samples.views.count - 1;
    if (step == 0)
        extra_poses->sampled_half_extents.count = extra_poses->nodes.count = 0;
    ARRAY_EXTEND(extra_poses->sampled_half_extents, (step + 1) * count);
    pose_extras(render_scene, view, frame, poses,
                extra_poses->sampled_half_extents.items + step * count);
    if (step % (size_t)(render_scene->slices / motion_segment_count(render_scene->slices)) == 0)
        record_nodes(extra_poses, render_scene->model, &frame->joint_soft);
}

static MotionSteps motion_steps_of(const FrameScene *frame_scene, const SoftBodyDesc *soft_desc,
                                   const JointSoftState *joint_soft, double tolerance) {
    const RenderScene *render_scene = frame_scene->render_scene;
    MotionSteps motion = {nodes_of(soft_desc, joint_soft), .slices = render_scene->slices};
    if (!frame_scene->samples.views.count)
        return motion;
    motion.segments = motion_segment_count(render_scene->slices);
    for (int step = 0; step <= motion.segments; step++)
        motion.steps[step] = frame_scene->extra_poses.nodes.items +
                             (size_t)step * model_node_count(render_scene->model) +
                             soft_desc->first_node;
    motion_steps_simplify(&motion, soft_desc->tet_mesh.nodes.count, tolerance);
    return motion;
}

typedef struct {
    FrameScene *frame_scene;
    const View *view;
    const Frame *frame;
    Indices skins; // the first extra instance of each soft body that is present
} SkinningJob;

static void deform_body_task(void *context, size_t index) {
    const SkinningJob *job = context;
    const RenderScene *render_scene = job->frame_scene->render_scene;
    const ExtraInstances *extras = &render_scene->extras;
    ExtraPoses *extra_poses = &job->frame_scene->extra_poses;
    uint32_t extra = job->skins.items[index];
    size_t skin_index =
        extras->kinds.items[extras->first + extra] - KIND_FIRST_MESH - extras->meshes.count;
    const Skin *skin = &extras->skins.items[skin_index];
    double distance =
        vec3_distance(extra_poses->poses.items[extra].position, job->view->position) -
        shape_bounding_radius(render_scene->model->bodies.items[skin->soft_desc->id].shape);
    MotionSteps motion =
        motion_steps_of(job->frame_scene, skin->soft_desc, &job->frame->joint_soft,
                        MOTION_TOLERANCE * pixel_size_at(job->view, &render_scene->settings,
                                                         scalar_max(distance, 0)));
    size_t count = 1;
    while (skin_index + count < extras->skins.count && skin[count].soft_desc == skin->soft_desc)
        count++;
    RenderMesh *meshes = &extra_poses->meshes.items[skin_index];
    skins_deform(skin, count, &motion, render_scene->settings.mode == MODE_PATH, meshes);
    for (size_t i = 0; i < count; i++) {
        extra_poses->half_extents.items[extra + i] = meshes[i].half;
        const Body *body = &render_scene->model->bodies.items[extras->first + extra + i];
        if (body_material(body, render_scene->scene)->emission > 0)
            render_mesh_weigh_triangles(&meshes[i]);
    }
}

const Frame *extra_poses_build(FrameScene *frame_scene, const View *view, const Frame *frame,
                               Pool *pool) {
    const ExtraInstances *extras = &frame_scene->render_scene->extras;
    ExtraPoses *extra_poses = &frame_scene->extra_poses;
    extra_poses->deforms = false;
    if (!extras->items.count)
        return frame;
    extra_poses->poses.count = extra_poses->half_extents.count = extra_poses->frame.states.count =
        0;
    ARRAY_EXTEND(extra_poses->poses, extras->items.count);
    ARRAY_EXTEND(extra_poses->half_extents, extras->items.count);
    ARRAY_EXTEND(extra_poses->meshes, extras->skins.count + extras->surface_count);
    pose_extras(frame_scene->render_scene, view, frame, extra_poses->poses.items,
                extra_poses->half_extents.items);
    if (extras->holders.count)
        size_hubs(extras, frame, extra_poses);
    for (size_t i = 0; i < frame->states.count; i++)
        if (!body_is_drawn_as_extras(&extras->model->bodies.items[frame->states.items[i].id]))
            ARRAY_PUSH(extra_poses->frame.states, frame->states.items[i]);
    if (extras->surface_count) {
        frame_surfaces_build(frame_scene, view, frame, pool);
        frame_surfaces_hide_vertices(frame_scene, frame);
    }
    SkinningJob job = {frame_scene, view, frame};
    for (uint32_t i = 0; i < extras->items.count; i++) {
        const ExtraInstance *extra = &extras->items.items[i];
        if (pose_is_absent(extra_poses->poses.items[i]))
            continue;
        Tint tint = extra_has_body(extra)                   ? frame_find(frame, extra->owner)->tint
                    : extra->kind == EXTRA_INSTANCE_SURFACE ? frame_surfaces_tint(frame_scene, i)
                                                            : TINT_NONE;
        ARRAY_PUSH(extra_poses->frame.states, (BodyState){.id = extras->first + i,
                                                          .pose = extra_poses->poses.items[i],
                                                          .tint = tint});
        if (extra->kind == EXTRA_INSTANCE_SKIN && (i == 0 || extra[-1].owner != extra->owner))
            ARRAY_PUSH(job.skins, i);
    }
    pool_run(pool, job.skins.count, deform_body_task, &job);
    for (size_t i = 0; i < job.skins.count; i++)
        extra_poses->deforms |=
            frame_scene_mesh(frame_scene,
                             (int32_t)extras->kinds.items[extras->first + job.skins.items[i]])
                ->segments > 0;
    free(job.skins.items);
    return &extra_poses->frame;
}

void extra_poses_free(ExtraPoses *extra_poses) {
    for (size_t i = 0; i < extra_poses->meshes.count; i++)
        render_mesh_free(&extra_poses->meshes.items[i]);
    free(extra_poses->meshes.items);
    free(extra_poses->frame.states.items);
    free(extra_poses->poses.items);
    free(extra_poses->half_extents.items);
    free(extra_poses->sampled_half_extents.items);
    free(extra_poses->nodes.items);
    frame_surfaces_destroy(extra_poses->surfaces);
}
