// Instantiates each JointDesc as joints with local frames, from the bodies' initial poses.
#include "scene/build/build.h"

#include "core/model/input_limits.h"
#include "physics/collide/narrow_phase.h"
#include "scene/build/body_names.h"

// The default gap across which bodies touch, as a fraction of the thinner one's smallest half
// extent.
#define DEFAULT_GAP_FRACTION 0.05

// The shortest rigid distance joint, as a fraction of its body's smallest half extent.
#define MIN_LENGTH_FRACTION 0.01

typedef struct {
    const Scene *scene;
    Model *model;
    const Frame *start;
    BodyNames names;
    uint32_t desc_index;
    Indices ids; // the bodies that it names
    Error *error;
} JointBuilder;

static const JointDesc *desc_of(const JointBuilder *builder) {
    return &builder->scene->joints.items[builder->desc_index];
}

static Pose pose_of(const JointBuilder *builder, uint32_t id) {
    return id == WORLD_ID ? (Pose){.orientation = QUAT_IDENTITY}
                          : frame_find(builder->start, id)->pose;
}

static bool collect_house(JointBuilder *builder, uint32_t item) {
    const Model *model = builder->model;
    const char *example = "";
    for (uint32_t id = 0; id < model->bodies.count; id++) {
        if (scene_item_of(builder->scene, model->bodies.items[id].desc_index) == item) {
            ARRAY_PUSH(builder->ids, id);
            example = model_name(model, id);
        }
    }
    return desc_of(builder)->join == JOIN_TOUCHING ||
           FAIL(builder->error,
                "bodies[%u] is a house. Name one of its bodies, such as \"%s\", or set \"join\" to "
                "\"touching\"",
                item, example);
}

static bool collect_bodies(JointBuilder *builder, NumberOrName wanted) {
    uint32_t desc_index, member;
    if (!body_names_find(&builder->names, wanted, &desc_index, &member, builder->error))
        return false;
    if (member == ALL_MEMBERS && body_desc_is_house(&builder->scene->body_descs.items[desc_index]))
        return collect_house(builder, desc_index);
    const Body *bodies = builder->model->bodies.items;
    size_t first = 0, count = builder->model->bodies.count, before = builder->ids.count;
    for (size_t end = count; first < end;) {
        size_t midpoint = (first + end) / 2;
        if (bodies[midpoint].desc_index < desc_index)
            first = midpoint + 1;
        else
            end = midpoint;
    }
    for (size_t id = first + (member == ALL_MEMBERS ? 0 : member);
         id < count && bodies[id].desc_index == desc_index; id++) {
        if (bodies[id].late)
            return FAIL(builder->error, "\"%s\" comes from an emitter, so it cannot be joined",
                        bodies[id].name);
        ARRAY_PUSH(builder->ids, (uint32_t)id);
        if (member != ALL_MEMBERS)
            break;
    }
    size_t found = builder->ids.count - before;
    if (found == 0)
        return FAIL(builder->error, "the group bodies[%u] has no member %u", desc_index, member);
    return found == 1 || desc_of(builder)->join != JOIN_PAIR ||
           FAIL(builder->error,
                "bodies[%u] is a group of %zu. Name one, such as \"%s\", or set \"join\" to "
                "\"chain\" or \"touching\"",
                desc_index, found, bodies[first].name);
}

// The shortest-arc rotation that takes the x axis to this one.
static Quat rotation_from_x_axis(Vec3 axis) {
    axis = vec3_normalize(axis);
    if (vec3_is_zero(axis))
        return QUAT_IDENTITY;
    return axis.x < -1 + 1e-12 ? (Quat){0, 0, 1, 0}
                               : quat_normalize((Quat){1 + axis.x, 0, -axis.z, axis.y});
}

static bool check_pair(const JointBuilder *builder, const uint32_t ids[JOINT_ENDS]) {
    const JointDesc *desc = desc_of(builder);
    const Body *bodies = builder->model->bodies.items;
    if (ids[END_BODY] == ids[END_BASE])
        return FAIL(builder->error, "\"%s\" cannot be joined to itself",
                    bodies[ids[END_BODY]].name);
    if (builder->model->joints.count == MAX_JOINTS)
        return FAIL(builder->error, "this makes more than the limit of %d joints", MAX_JOINTS);
    bool constrains_rotation = desc->type == JOINT_HINGE || desc->type == JOINT_FIXED ||
                               desc->type == JOINT_SLIDER || !isnan(desc->turn_stiffness) ||
                               desc->turn_damping > 0 ||
                               (desc->type == JOINT_BALL && !isnan(desc->max));
    for (int side = 0; side < JOINT_ENDS; side++)
        if (constrains_rotation && ids[side] != WORLD_ID && bodies[ids[side]].soft)
            return FAIL(
                builder->error,
                "\"%s\" is soft, so a joint cannot hold its turning. Use two or three ball joints",
                bodies[ids[side]].name);
    return true;
}

// A joint between two fixed bodies is dropped. That would hide a mistake if one was meant to move.
static bool check_inert_joint(const JointBuilder *builder, uint32_t body, uint32_t base) {
    const JointDesc *desc = desc_of(builder);
    const Body *bodies = builder->model->bodies.items;
    bool implies_motion = desc->motor || desc->type == JOINT_SLIDER || bodies[body].driven ||
                          (base != WORLD_ID && bodies[base].driven);
    return !implies_motion || desc->join != JOIN_PAIR ||
           FAIL(builder->error,
                "this joint can move neither end: \"%s\" is %s, and the other end is %s. Remove "
                "the joint, or a body's \"fixed\" or \"drive\"",
                bodies[body].name, bodies[body].driven ? "driven" : "fixed",
                base == WORLD_ID      ? "the world"
                : bodies[base].driven ? "driven"
                                      : "fixed");
}

// `anchor` is NaN where the joint's own default will do.
static bool add_joint(JointBuilder *builder, uint32_t body, uint32_t base, Vec3 anchor) {
    const JointDesc *desc = desc_of(builder);
    Joint joint = {builder->desc_index,
                   switch_is_on(desc->collide, joint_is_distance_type(desc)),
                   {body, base}};
    if (!check_pair(builder, joint.ids))
        return false;
    Pose own = pose_of(builder, body), other = pose_of(builder, base);
    bool is_unbounded =
        base == WORLD_ID || builder->model->bodies.items[base].shape.kind == SHAPE_PLANE;
    Vec3 midpoint = is_unbounded ? own.position : vec3_lerp(own.position, other.position, 0.5);
    anchor = vec3_or(anchor, joint_is_distance_type(desc) ? other.position : midpoint);
    Vec3 from = joint_is_distance_type(desc) ? vec3_or(desc->from, own.position) : anchor;
    Quat axes = rotation_from_x_axis(vec3_or(desc->axis, vec3_sub(own.position, anchor)));
    joint.frames[END_BODY] = pose_relative(own, (Pose){from, axes});
    joint.frames[END_BASE] = pose_relative(other, (Pose){anchor, axes});
    joint.length = number_or(desc->length, vec3_distance(from, anchor));
    const Body *bodies = builder->model->bodies.items;
    if (joint_is_distance_type(desc) && isnan(desc->stiffness) && isnan(desc->max) &&
        joint.length < MIN_LENGTH_FRACTION * vec3_min_component(bodies[body].shape.half))
        return FAIL(builder->error,
                    "its length is %.3g m, so it has no direction. Move \"anchor\" away from the "
                    "centre of \"%s\", or use a ball joint",
                    joint.length, bodies[body].name);
    if (bodies[body].fixed && (base == WORLD_ID || bodies[base].fixed))
        return check_inert_joint(builder, body, base);
    ARRAY_PUSH(builder->model->joints, joint);
    return true;
}

// The centroid of the two bodies' contact points, or NaN. Corners that only meet do not count.
static Vec3 contact_centroid(const JointBuilder *builder, uint32_t a, uint32_t b,
                             ContactSet *found) {
    Collider first = {builder->model->bodies.items[a].shape, pose_of(builder, a)};
    Collider second = {builder->model->bodies.items[b].shape, pose_of(builder, b)};
    double min_half_extent = vec3_min_component(first.shape.half);
    if (second.shape.kind != SHAPE_PLANE)
        min_half_extent = scalar_min(min_half_extent, vec3_min_component(second.shape.half));
    narrow_phase_collide(
        &first, &second,
        (ContactQuery){number_or(desc_of(builder)->gap, DEFAULT_GAP_FRACTION * min_half_extent) +
                           1e-6 * min_half_extent,
                       0, 1e-3 * min_half_extent},
        found);
    Vec3 sum = vec3_splat(found->points.count ? 0 : NAN);
    for (size_t i = 0; i < found->points.count; i++)
        sum =
            vec3_add_scaled(sum, found->points.items[i].position, 1 / (double)found->points.count);
    return sum;
}

static Aabb fat_aabb(const JointBuilder *builder, uint32_t id) {
    Shape shape = builder->model->bodies.items[id].shape;
    if (shape.kind == SHAPE_PLANE)
        return aabb_from_aabb3d(aabb3d_around(vec3_splat(0), vec3_splat(INFINITY)));
    double gap =
        number_or(desc_of(builder)->gap, DEFAULT_GAP_FRACTION * vec3_min_component(shape.half));
    return aabb_from_aabb3d(aabb3d_expand(shape_bounds(shape, pose_of(builder, id)), gap));
}

static int compare_ids(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static bool join_touching_bodies(JointBuilder *builder) {
    const Body *bodies = builder->model->bodies.items;
    Indices *ids = &builder->ids, candidates = {0};
    qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
    Bvh tree = {0};
    for (size_t i = 0; i < ids->count; i++)
        if (i == 0 || ids->items[i] != ids->items[i - 1])
            ARRAY_PUSH(tree.items, (BvhItem){fat_aabb(builder, ids->items[i]), ids->items[i]});
    bvh_build(&tree, 2);
    ContactSet found = {0};
    size_t before = builder->model->joints.count;
    bool ok = true;
    for (size_t i = 0; ok && i < ids->count; i++) {
        uint32_t id = ids->items[i];
        if (bodies[id].fixed || (i > 0 && id == ids->items[i - 1]))
            continue;
        Aabb box = fat_aabb(builder, id);
        bvh_query(&tree, &box, &candidates);
        qsort(candidates.items, candidates.count, sizeof *candidates.items, compare_ids);
        for (const uint32_t *other = candidates.items;
             ok && other < candidates.items + candidates.count; other++) {
            Vec3 anchor = *other < id || bodies[*other].fixed
                              ? contact_centroid(builder, id, *other, &found)
                              : vec3_splat(NAN);
            if (vec3_is_given(anchor))
                ok = add_joint(builder, id, *other,
                               joint_is_distance_type(desc_of(builder)) ? vec3_splat(NAN) : anchor);
        }
    }
    contact_set_free(&found);
    bvh_free(&tree);
    free(candidates.items);
    return ok &&
           (builder->model->joints.count > before ||
            FAIL(builder->error, "none of these bodies touch. \"gap\" says how near they must be"));
}

static bool join(JointBuilder *builder) {
    const JointDesc *desc = desc_of(builder);
    builder->ids.count = 0;
    for (size_t i = 0; i < desc->bodies.count; i++)
        if (!collect_bodies(builder, desc->bodies.items[i]))
            return false;
    const uint32_t *ids = builder->ids.items;
    if (!ids || builder->ids.count == 0)
        return FAIL(builder->error, "these groups have no bodies");
    if (desc->join == JOIN_TOUCHING)
        return join_touching_bodies(builder);
    if (desc->join == JOIN_PAIR)
        return add_joint(builder, ids[0], builder->ids.count > 1 ? ids[1] : WORLD_ID, desc->anchor);
    for (size_t i = 1; i < builder->ids.count; i++)
        if (!add_joint(builder, ids[i], ids[i - 1], desc->anchor))
            return false;
    return builder->ids.count > 1 || FAIL(builder->error, "a chain needs two bodies or more");
}

bool build_joints(const Scene *scene, Model *model, Frame *start, Error *error) {
    if (!scene->joints.count)
        return true;
    JointBuilder builder = {scene, model, start, body_names_create(scene), .error = error};
    bool ok = true;
    for (; ok && builder.desc_index < scene->joints.count; builder.desc_index++)
        ok = join(&builder) || FAIL_PREFIXED(error, "joints[%u].bodies: ", builder.desc_index);
    for (size_t i = 0; i < model->joints.count; i++)
        ARRAY_PUSH(start->joint_soft.joints, (JointState){0, 0, INFINITY});
    free(builder.names.sorted.items);
    free(builder.ids.items);
    return ok;
}
