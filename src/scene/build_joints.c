// Turns each item of `joints` into joints between bodies, as they lie at the start.
#include "scene/build.h"

#include "core/model/input_limits.h"
#include "physics/collide/narrow_phase.h"
#include "scene/entry_names.h"

// Unless told, bodies touch across a gap of this share of the thinner one's half thickness.
#define TOUCHING_SHARE 0.05

// A hard line must be longer than this share of its body's half thickness.
#define SHORTEST_LINE 0.01

typedef struct {
    const Scene *scene;
    Model *model;
    const Frame *start;
    EntryNames names;
    uint32_t plan;
    Indices ids; // the bodies that it names
    Error *error;
} Rigger;

static const JointDesc *plan_of(const Rigger *rigger) {
    return &rigger->scene->joints.items[rigger->plan];
}

static Pose pose_of(const Rigger *rigger, uint32_t id) {
    return id == WORLD_ID ? (Pose){.orientation = QUAT_IDENTITY}
                          : frame_find(rigger->start, id)->pose;
}

static bool list_bodies(Rigger *rigger, NumberOrName wanted) {
    uint32_t entry, member;
    if (!entry_names_find(&rigger->names, wanted, &entry, &member, rigger->error))
        return false;
    const Body *bodies = rigger->model->bodies.items;
    size_t first = 0, count = rigger->model->bodies.count, before = rigger->ids.count;
    for (size_t end = count; first < end;) {
        size_t middle = (first + end) / 2;
        if (bodies[middle].entry < entry)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t id = first + (member == EVERY_MEMBER ? 0 : member);
         id < count && bodies[id].entry == entry; id++) {
        if (bodies[id].late)
            return FAIL(rigger->error, "\"%s\" comes from an emitter, so it cannot be joined",
                        bodies[id].name);
        ARRAY_PUSH(rigger->ids, (uint32_t)id);
        if (member != EVERY_MEMBER)
            break;
    }
    size_t found = rigger->ids.count - before;
    if (found == 0)
        return FAIL(rigger->error, "the group bodies[%u] has no member %u", entry, member);
    return found == 1 || plan_of(rigger)->join != JOIN_PAIR ||
           FAIL(rigger->error,
                "bodies[%u] is a group of %zu. Name one, such as \"%s\", or set \"join\" to "
                "\"chain\" or \"touching\"",
                entry, found, bodies[first].name);
}

// The shortest turn that takes the x axis to this one.
static Quat turn_to(Vec3 axis) {
    axis = vec3_unit(axis);
    if (vec3_is_zero(axis))
        return QUAT_IDENTITY;
    return axis.x < -1 + 1e-12 ? (Quat){0, 0, 1, 0}
                               : quat_unit((Quat){1 + axis.x, 0, -axis.z, axis.y});
}

static bool check_pair(const Rigger *rigger, const uint32_t ids[ENDS]) {
    const JointDesc *plan = plan_of(rigger);
    const Body *bodies = rigger->model->bodies.items;
    if (ids[END_BODY] == ids[END_BASE])
        return FAIL(rigger->error, "\"%s\" cannot be joined to itself", bodies[ids[END_BODY]].name);
    if (rigger->model->joints.count == MAX_JOINTS)
        return FAIL(rigger->error, "this makes more than the limit of %d joints", MAX_JOINTS);
    bool resists_turning = plan->type == JOINT_HINGE || plan->type == JOINT_FIXED ||
                           !isnan(plan->turn_stiffness) || plan->turn_damping > 0 ||
                           (plan->type == JOINT_BALL && !isnan(plan->max));
    for (int side = 0; side < ENDS; side++)
        if (resists_turning && ids[side] != WORLD_ID && bodies[ids[side]].soft)
            return FAIL(
                rigger->error,
                "\"%s\" is soft, so a joint cannot hold its turning. Use two or three ball joints",
                bodies[ids[side]].name);
    return true;
}

// `anchor` is NaN where the joint's own default will do.
static bool add_joint(Rigger *rigger, uint32_t body, uint32_t base, Vec3 anchor) {
    const JointDesc *plan = plan_of(rigger);
    Joint joint = {rigger->plan, switch_is_on(plan->collide, joint_is_line(plan)), {body, base}};
    if (!check_pair(rigger, joint.ids))
        return false;
    Pose own = pose_of(rigger, body), other = pose_of(rigger, base);
    bool is_boundless =
        base == WORLD_ID || rigger->model->bodies.items[base].shape.kind == SHAPE_PLANE;
    Vec3 middle = is_boundless ? own.position : vec3_lerp(own.position, other.position, 0.5);
    anchor = vec3_or(anchor, joint_is_line(plan) ? other.position : middle);
    Vec3 from = joint_is_line(plan) ? vec3_or(plan->from, own.position) : anchor;
    Quat axes = turn_to(vec3_or(plan->axis, vec3_sub(own.position, anchor)));
    joint.frames[END_BODY] = pose_within(own, (Pose){from, axes});
    joint.frames[END_BASE] = pose_within(other, (Pose){anchor, axes});
    joint.length = number_or(plan->length, vec3_distance(from, anchor));
    const Body *bodies = rigger->model->bodies.items;
    if (joint_is_line(plan) && isnan(plan->stiffness) && isnan(plan->max) &&
        joint.length < SHORTEST_LINE * vec3_least(bodies[body].shape.half))
        return FAIL(rigger->error,
                    "its length is %.3g m, so it has no direction. Move \"anchor\" away from the "
                    "centre of \"%s\", or use a ball joint",
                    joint.length, bodies[body].name);
    if (!bodies[body].fixed || (base != WORLD_ID && !bodies[base].fixed))
        ARRAY_PUSH(rigger->model->joints, joint);
    return true;
}

// The middle of where the two touch, or NaN. Corners that only meet do not count.
static Vec3 meeting_place(const Rigger *rigger, uint32_t a, uint32_t b, Touchpoints *found) {
    Collider first = {rigger->model->bodies.items[a].shape, pose_of(rigger, a)};
    Collider second = {rigger->model->bodies.items[b].shape, pose_of(rigger, b)};
    double thinnest = vec3_least(first.shape.half);
    if (second.shape.kind != SHAPE_PLANE)
        thinnest = scalar_min(thinnest, vec3_least(second.shape.half));
    touchpoints_find(
        &first, &second,
        (ContactQuery){number_or(plan_of(rigger)->gap, TOUCHING_SHARE * thinnest) + 1e-6 * thinnest,
                       0, 1e-3 * thinnest},
        found);
    Vec3 sum = vec3_all(found->points.count ? 0 : NAN);
    for (size_t i = 0; i < found->points.count; i++)
        sum =
            vec3_add_scaled(sum, found->points.items[i].position, 1 / (double)found->points.count);
    return sum;
}

static Aabb reach_of(const Rigger *rigger, uint32_t id) {
    Shape shape = rigger->model->bodies.items[id].shape;
    if (shape.kind == SHAPE_PLANE)
        return aabb_from_aabb3d(aabb3d_around(vec3_all(0), vec3_all(INFINITY)));
    double gap = number_or(plan_of(rigger)->gap, TOUCHING_SHARE * vec3_least(shape.half));
    return aabb_from_aabb3d(aabb3d_expand(shape_bounds(shape, pose_of(rigger, id)), gap));
}

static int compare_ids(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static bool join_touching(Rigger *rigger) {
    const Body *bodies = rigger->model->bodies.items;
    Indices *ids = &rigger->ids, near = {0};
    qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
    Bvh tree = {0};
    for (size_t i = 0; i < ids->count; i++)
        if (i == 0 || ids->items[i] != ids->items[i - 1])
            ARRAY_PUSH(tree.items, (BvhItem){reach_of(rigger, ids->items[i]), ids->items[i]});
    bvh_build(&tree, 2);
    Touchpoints found = {0};
    size_t before = rigger->model->joints.count;
    bool ok = true;
    for (size_t i = 0; ok && i < ids->count; i++) {
        uint32_t id = ids->items[i];
        if (bodies[id].fixed || (i > 0 && id == ids->items[i - 1]))
            continue;
        Aabb box = reach_of(rigger, id);
        bvh_query(&tree, &box, &near);
        qsort(near.items, near.count, sizeof *near.items, compare_ids);
        for (const uint32_t *other = near.items; ok && other < near.items + near.count; other++) {
            Vec3 place = *other < id || bodies[*other].fixed
                             ? meeting_place(rigger, id, *other, &found)
                             : vec3_all(NAN);
            if (vec3_is_given(place))
                ok = add_joint(rigger, id, *other,
                               joint_is_line(plan_of(rigger)) ? vec3_all(NAN) : place);
        }
    }
    touchpoints_free(&found);
    bvh_free(&tree);
    free(near.items);
    return ok &&
           (rigger->model->joints.count > before ||
            FAIL(rigger->error, "none of these bodies touch. \"gap\" says how near they must be"));
}

static bool join(Rigger *rigger) {
    const JointDesc *plan = plan_of(rigger);
    rigger->ids.count = 0;
    for (size_t i = 0; i < plan->bodies.count; i++)
        if (!list_bodies(rigger, plan->bodies.items[i]))
            return false;
    const uint32_t *ids = rigger->ids.items;
    if (!ids || rigger->ids.count == 0)
        return FAIL(rigger->error, "these groups have no bodies");
    if (plan->join == JOIN_TOUCHING)
        return join_touching(rigger);
    if (plan->join == JOIN_PAIR)
        return add_joint(rigger, ids[0], rigger->ids.count > 1 ? ids[1] : WORLD_ID, plan->anchor);
    for (size_t i = 1; i < rigger->ids.count; i++)
        if (!add_joint(rigger, ids[i], ids[i - 1], plan->anchor))
            return false;
    return rigger->ids.count > 1 || FAIL(rigger->error, "a chain needs two bodies or more");
}

bool rigging_join(const Scene *scene, Model *model, Frame *start, Error *error) {
    if (!scene->joints.count)
        return true;
    Rigger rigger = {scene, model, start, entry_names_create(scene), .error = error};
    bool ok = true;
    for (; ok && rigger.plan < scene->joints.count; rigger.plan++)
        ok = join(&rigger) || FAIL_WITHIN(error, "joints[%u].bodies: ", rigger.plan);
    for (size_t i = 0; i < model->joints.count; i++)
        ARRAY_PUSH(start->joint_soft.joints, (JointState){0, 0, INFINITY});
    free(rigger.names.sorted.items);
    free(rigger.ids.items);
    return ok;
}
