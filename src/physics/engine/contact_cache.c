// Contact cache: stores manifolds as constraints, and matches their points with the last step's, so
// that those forces warm start the solver.
#include "physics/engine/contact.h"

// A new point is warm started from an old one within this many sizes of it, whose normal is within
// this cosine.
#define MATCH_DISTANCE 0.5
#define MATCH_COSINE 0.9

// Likewise, for a point to be the same as a loaded one.
#define NEAR_DISTANCE 0.15
#define NEAR_COSINE 0.99

// A loaded patch, set aside. Its positions are from the centre of the smaller body.
typedef struct {
    Vec3 normal, anchor;
    uint32_t feature;
    int count;
    FrictionForce friction[2];
    Vec3 torques[2];
    struct {
        Vec3 position;
        double force[2];
    } points[MANIFOLD_MAX_POINTS];
} OldPatch;

void contact_destroy(Pair *pair) {
    free(pair->contact);
    pair->contact = NULL;
}

void collision_scratch_free(CollisionScratch *scratch) {
    manifold_set_free(&scratch->found);
    manifold_set_free(&scratch->probe);
    soft_contacts_free(&scratch->soft_found);
    free(scratch->old_forces.items);
}

bool contact_is_loaded_near(const Contact *contact, const PairMotion *motion, uint32_t feature,
                            Vec3 normal, Vec3 arm) {
    double reach = NEAR_DISTANCE * scalar_min(motion->a.body->min_extent + motion->a.body->size,
                                              motion->b.body->min_extent + motion->b.body->size);
    for (const Patch *patch = contact->patches; patch < contact->patches + contact->patch_count;
         patch++) {
        if (patch->feature != feature || vec3_dot(patch->constraint.normal, normal) < NEAR_COSINE)
            continue;
        Vec3 offset = vec3_sub(arm, smaller_arm(&patch->constraint, motion));
        FOR_EACH_POINT(point, &patch->constraint) {
            Vec3 between = vec3_sub(point->offset, offset);
            if (point->force[SOLVE_END] > 0 && vec3_dot(between, between) < reach * reach)
                return true;
        }
    }
    return false;
}

// Returns how many.
static size_t set_forces_aside(const Contact *contact, const PairMotion *motion, Bytes *memory) {
    if (!contact)
        return 0;
    ARRAY_RESERVE(*memory, contact->patch_count * sizeof(OldPatch));
    OldPatch *first = (OldPatch *)(void *)memory->items, *old = first;
    for (uint32_t i = 0; i < contact->patch_count; i++) {
        const Constraint *constraint = &contact->patches[i].constraint;
        old->count = 0;
        old->anchor = smaller_arm(constraint, motion);
        FOR_EACH_POINT(point, constraint) {
            old->points[old->count].position = vec3_add(old->anchor, point->offset);
            memcpy(old->points[old->count].force, point->force, sizeof old->points->force);
            old->count += point->force[SOLVE_MEAN] > 0 || point->force[SOLVE_END] > 0;
        }
        if (!old->count)
            continue;
        old->normal = constraint->normal;
        old->feature = contact->patches[i].feature;
        for (int kind = 0; kind < 2; kind++) {
            old->friction[kind] = constraint->friction_force[kind];
            old->torques[kind] =
                constraint->angular ? constraint->angular->torque[kind] : (Vec3){0};
        }
        old++;
    }
    return (size_t)(old - first);
}

// Each old point gives its forces to the nearest new one, so the total survives as points split and
// merge. Friction goes with the load.
static void restore_forces(const OldPatch *old, Constraint *constraint, const PairMotion *motion) {
    Vec3 anchor = smaller_arm(constraint, motion);
    double reach = MATCH_DISTANCE * scalar_min(motion->a.body->size, motion->b.body->size);
    bool any = false;
    for (int k = 0; k < old->count; k++) {
        ConstraintPoint *nearest = NULL;
        double min_squared = reach * reach;
        FOR_EACH_POINT(point, constraint) {
            Vec3 between = vec3_sub(vec3_add(anchor, point->offset), old->points[k].position);
            nearest = vec3_dot(between, between) < min_squared ? point : nearest;
            min_squared = scalar_min(min_squared, vec3_dot(between, between));
        }
        for (int kind = 0; nearest && kind < 2; kind++)
            nearest->force[kind] += old->points[k].force[kind];
        any |= nearest != NULL;
    }
    for (int kind = 0; any && kind < 2; kind++) {
        FrictionForce *friction = &constraint->friction_force[kind];
        friction->tangent = vec3_add(friction->tangent, old->friction[kind].tangent);
        friction->twist += old->friction[kind].twist;
        if (constraint->angular)
            constraint->angular->torque[kind] =
                vec3_add(constraint->angular->torque[kind], old->torques[kind]);
    }
}

// The new patch that is nearest to an old one, among those that face its way; or NULL.
static Constraint *match_patch(const OldPatch *old, Contact *contact, const PairMotion *motion) {
    Constraint *nearest = NULL;
    double min_distance = INFINITY, size = scalar_min(motion->a.body->size, motion->b.body->size);
    for (uint32_t i = 0; i < contact->patch_count; i++) {
        if (contact->patches[i].feature != old->feature)
            continue;
        Constraint *constraint = &contact->patches[i].constraint;
        double cosine = vec3_dot(constraint->normal, old->normal);
        if (cosine < MATCH_COSINE)
            continue;
        if (contact->patch_count == 1)
            return constraint;
        double distance = vec3_distance(smaller_arm(constraint, motion), old->anchor) +
                          size * sqrt(fabs(1 - cosine));
        nearest = distance < min_distance ? constraint : nearest;
        min_distance = scalar_min(min_distance, distance);
    }
    return nearest;
}

static void restore_all_forces(const Bytes *memory, size_t count, Contact *contact,
                               const PairMotion *motion) {
    const OldPatch *old = (const OldPatch *)(const void *)memory->items;
    for (size_t i = 0; i < count; i++) {
        Constraint *constraint = match_patch(&old[i], contact, motion);
        if (constraint)
            restore_forces(&old[i], constraint, motion);
    }
}

// With `extra` bytes after the patches.
static Contact *contact_reserve(const Engine *engine, Pair *pair, const PairMotion *motion,
                                size_t patches, size_t extra) {
    Contact *contact = pair->contact;
    size_t bytes = sizeof *contact + patches * sizeof(Patch) + extra;
    if (!contact || contact->capacity < bytes) {
        bool is_new = !contact;
        contact = pair->contact = memory_require(realloc(contact, bytes));
        if (is_new)
            *contact = (Contact){pair->a, pair->b};
        contact->capacity = (uint32_t)bytes;
    }
    contact->patch_count = (uint32_t)patches;
    contact->soft = NULL;
    contact->is_kinematic = engine->sims[pair->a].kinematic || engine->sims[pair->b].kinematic;
    contact->only_spheres = !rigid_body_is_moving_nonsphere(motion->a.body) &&
                            !rigid_body_is_moving_nonsphere(motion->b.body);
    return contact;
}

static const Material *material_at(const Engine *engine, uint32_t id, uint32_t part) {
    const RigidBody *body = body_at(engine, id);
    if (body->collider.shape.kind != SHAPE_COMPOUND)
        return body->material;
    const World *world = engine->world;
    const BodyDesc *desc =
        &world->scene->body_descs.items[world->model->bodies.items[id].desc_index];
    return desc->parts.items[part].choice.material;
}

static ContactMaterial parts_material(const Engine *engine, const Pair *pair, uint32_t part_a,
                                      uint32_t part_b) {
    return mix_materials(body_at(engine, pair->a), material_at(engine, pair->a, part_a),
                         body_at(engine, pair->b), material_at(engine, pair->b, part_b));
}

static void set_geometry(Patch *patch, const Manifold *manifold, const PairMotion *motion) {
    Constraint *constraint = &patch->constraint;
    Vec3 anchor = manifold->points->position;
    constraint->normal = manifold->normal;
    constraint->arm_a = swept_arm(&motion->a, anchor);
    constraint->arm_b = swept_arm(&motion->b, anchor);
    patch->feature = manifold_feature(manifold);
    patch->twist_ratio = (float)manifold->twist_ratio;
    for (int k = 0; k < manifold->count; k++) {
        constraint->points[k].offset = vec3_sub(manifold->points[k].position, anchor);
        constraint->points[k].gap = manifold->points[k].gap;
    }
}

// `*memory` gives its points and angular rows, and moves past them.
static void patch_init(Patch *patch, int count, ContactMaterial material, const PairMotion *motion,
                       char **memory) {
    *patch = (Patch){.restitution = material.restitution};
    patch->constraint.friction = material.friction;
    patch->constraint.points = (void *)*memory;
    patch->constraint.count = count;
    for (int k = 0; k < count; k++)
        patch->constraint.points[k] = (ConstraintPoint){.gap = 0};
    *memory += (size_t)count * sizeof(ConstraintPoint);
    if (material.rolling == 0 && material.spinning == 0)
        return;
    double radius = scalar_min(motion->a.body->size, motion->b.body->size);
    patch->constraint.angular = (void *)*memory;
    *patch->constraint.angular = (AngularRows){.high = INFINITY,
                                               .rolling = material.rolling / radius,
                                               .spinning = material.spinning / radius,
                                               .radius = radius};
    *memory += sizeof(AngularRows);
}

static bool may_resist_rolling(const RigidBody *body) {
    return body->material->rolling_resistance > 0 || body->material->spinning_resistance > 0 ||
           body->collider.shape.kind == SHAPE_COMPOUND;
}

// One point that stays one keeps its forces where they are.
static bool is_same_point(const Contact *contact, const ManifoldSet *found,
                          const PairMotion *motion) {
    return contact && contact->patch_count == 1 && found->manifolds.count == 1 &&
           contact->patches->constraint.count == 1 && found->manifolds.items->count == 1 &&
           !motion->a.collider.shape.shape_data && !motion->b.collider.shape.shape_data;
}

void contact_store(const Engine *engine, Pair *pair, const PairMotion *motion,
                   CollisionScratch *scratch) {
    const Manifold *manifolds = scratch->found.manifolds.items;
    if (is_same_point(pair->contact, &scratch->found, motion)) {
        set_geometry(pair->contact->patches, manifolds, motion);
        return;
    }
    size_t count = scratch->found.manifolds.count, bytes = 0;
    size_t old_count = set_forces_aside(pair->contact, motion, &scratch->old_forces);
    bool may_resist = may_resist_rolling(motion->a.body) || may_resist_rolling(motion->b.body);
    for (size_t i = 0; i < count; i++)
        bytes += (size_t)manifolds[i].count * sizeof(ConstraintPoint) +
                 (may_resist ? sizeof(AngularRows) : 0);
    Contact *contact = contact_reserve(engine, pair, motion, count, bytes);
    char *memory = (char *)(contact->patches + count);
    for (size_t i = 0; i < count; i++) {
        const Manifold *manifold = &manifolds[i];
        patch_init(&contact->patches[i], manifold->count,
                   parts_material(engine, pair, manifold->part_a, manifold->part_b), motion,
                   &memory);
        set_geometry(&contact->patches[i], manifold, motion);
    }
    restore_all_forces(&scratch->old_forces, old_count, contact, motion);
}

// A soft body's restitution and rolling resistance come from its elasticity.
void contact_store_soft(const Engine *engine, Pair *pair, const PairMotion *motion,
                        ContactQuery query, CollisionScratch *scratch) {
    const SoftBody *soft_a = engine->sims[pair->a].soft, *soft_b = engine->sims[pair->b].soft;
    SoftContacts *found = &scratch->soft_found;
    if (soft_a && soft_b)
        soft_surface_collide_soft(soft_a, soft_b, query, found);
    else
        soft_surface_collide_rigid(soft_a ? soft_a : soft_b,
                                   soft_a ? &motion->b.collider : &motion->a.collider, query,
                                   found);
    size_t count = found->contacts.count;
    size_t old_count = set_forces_aside(pair->contact, motion, &scratch->old_forces);
    Contact *contact = contact_reserve(engine, pair, motion, count,
                                       count * (sizeof(ConstraintPoint) + sizeof(SoftPatch)));
    char *memory = (char *)(contact->patches + count);
    contact->soft = (void *)(memory + count * sizeof(ConstraintPoint));
    contact->only_spheres = (soft_a || !rigid_body_is_moving_nonsphere(motion->a.body)) &&
                            (soft_b || !rigid_body_is_moving_nonsphere(motion->b.body));
    for (size_t i = 0; i < count; i++) {
        const SoftContact *source = &found->contacts.items[i];
        ContactPoint point = soft_a ? source->point : contact_point_flipped(source->point);
        double friction = parts_material(engine, pair, point.part_a, point.part_b).friction;
        Constraint *constraint = &contact->patches[i].constraint;
        patch_init(&contact->patches[i], 1, (ContactMaterial){friction}, motion, &memory);
        constraint->normal = point.normal;
        constraint->arm_a = soft_a ? (Vec3){0} : swept_arm(&motion->a, point.position);
        constraint->arm_b = soft_b ? (Vec3){0} : swept_arm(&motion->b, point.position);
        constraint->points->gap = point.gap;
        contact->soft[i] = (SoftPatch){{source->sides[!soft_a], source->sides[soft_a != NULL]}};
        contact->patches[i].feature = source->feature;
    }
    restore_all_forces(&scratch->old_forces, old_count, contact, motion);
}

void contact_measure_approach(Contact *contact, const PairMotion *motion) {
    Twist a = motion->a.motion, b = motion->b.motion;
    contact->slop = (float)motion->slop;
    contact->noise = (float)motion->noise;
    FOR_EACH_PATCH(patch, contact) {
        const Constraint *constraint = &patch->constraint;
        double at_anchor =
            -vec3_dot(constraint_velocity(constraint, (Vec3){0}, a, b), constraint->normal);
        Vec3 gradient = vec3_cross(vec3_sub(b.spin, a.spin), constraint->normal);
        FOR_EACH_POINT(point, constraint) {
            point->approach = at_anchor + vec3_dot(gradient, point->offset);
            point->is_watched = false;
        }
    }
}

void patch_centre_anchor(Patch *patch, double slop, double step) {
    Constraint *constraint = &patch->constraint;
    if (constraint->count == 1)
        return;
    bool is_loaded = constraint_normal_force(constraint, SOLVE_END) > 0;
    double total = 0, squares = 0;
    Vec3 centre = {0};
    FOR_EACH_POINT(point, constraint) {
        double end_gap = scalar_max(point->gap - point->approach * step, slop);
        double weight = is_loaded ? point->force[SOLVE_END] : slop * slop / (end_gap * end_gap);
        total += weight;
        centre = vec3_add_scaled(centre, point->offset, weight);
        squares += weight * vec3_dot(point->offset, point->offset);
    }
    if (!(total > 0))
        return;
    centre = vec3_scale(centre, 1 / total);
    constraint->twist_radius =
        patch->twist_ratio * sqrt(scalar_max(squares / total - vec3_dot(centre, centre), 0));
    constraint->arm_a = vec3_add(constraint->arm_a, centre);
    constraint->arm_b = vec3_add(constraint->arm_b, centre);
    FOR_EACH_POINT(point, constraint) { point->offset = vec3_sub(point->offset, centre); }
}
