// Narrow phase dispatch: takes compounds apart, and sends each pair of shapes to its routine.
#include "physics/collide/narrow_phase.h"

#include "core/geom/box.h"
#include "physics/collide/convex_contacts.h"
#include "physics/collide/mesh_contacts.h"

// A cached axis is of unit length only to a float's precision.
#define FLOAT_ROUNDING 2e-7

typedef struct {
    ContactQuery query;
    bool is_plain; // as narrow_phase_collide describes
    ManifoldSet *found;
} NarrowPhase;

static void collide_shapes(const NarrowPhase *phase, const Collider *a, const Collider *b,
                           SeparationCache *cache);

// With no slop, there are no rules for borders.
static ContactQuery convex_query(const NarrowPhase *phase) {
    ContactQuery query = phase->query;
    query.slop = phase->is_plain ? 0 : query.slop;
    return query;
}

static void collide_convex_pair(const NarrowPhase *phase, const Collider *a, const Collider *b,
                                SeparationCache *cache, Manifold *manifold) {
    ContactQuery query = phase->query;
    Convex first, second;
    convex_from_collider(b, &second);
    if (a->shape.kind == SHAPE_PLANE) {
        collide_plane_convex(a, &second, query, manifold);
        return;
    }
    convex_from_collider(a, &first);
    Vec3 axis = vec3_from(cache->axis);
    if (first.kind == CONVEX_HULL || second.kind == CONVEX_HULL) {
        Vec3 toward = vec3_is_zero(axis) ? vec3_sub(second.centre, first.centre) : axis;
        convex_aim(&first, toward, &cache->vertices[0]);
        convex_aim(&second, vec3_negate(toward), &cache->vertices[1]);
    }
    if (!vec3_is_zero(axis)) {
        manifold->count = 0;
        manifold->separation = separation_along(&first, &second, axis) * (1 - FLOAT_ROUNDING) -
                               first.radius - second.radius;
        if (manifold->separation > query.margin)
            return;
    }
    bool are_boxes = first.kind == CONVEX_BOX && second.kind == CONVEX_BOX;
    if (are_boxes && phase->is_plain) {
        collide_boxes_by_sat(&first, &second, query.margin, query.slop, manifold);
    } else if (are_boxes) {
        collide_boxes(&first, &second, query, manifold);
    } else {
        collide_convex(&first, &second, convex_query(phase), axis, manifold);
    }
    // The axis is of no use while they are within the margin, unless GJK starts from it.
    bool is_useful = manifold->separation > query.margin || a->shape.shape_data ||
                     b->shape.shape_data || first.kind == CONVEX_ELLIPSOID ||
                     second.kind == CONVEX_ELLIPSOID;
    cache->axis = is_useful ? float3_from(manifold->normal) : (Float3){0};
}

static void collide_compound(const NarrowPhase *phase, const Collider *compound,
                             const Collider *other) {
    ManifoldSet *found = phase->found;
    Shape shape = other->shape;
    Pose relative = pose_relative(compound->pose, other->pose);
    bool is_plane = shape.kind == SHAPE_PLANE;
    Vec3 up = quat_rotate(relative.orientation, PLANE_NORMAL);
    double radius = is_plane ? 0 : shape_bounding_radius(shape);
    for (uint32_t index = 0; index < compound->shape.shape_data->parts.count; index++) {
        Part part = shape_part(compound->shape, index);
        Vec3 between = vec3_sub(part.pose.position, relative.position);
        double bound =
            is_plane ? vec3_dot(between, up) - shape_bounding_radius(part.shape)
                     : vec3_max_component(box_excess(quat_unrotate(part.pose.orientation, between),
                                                     part.shape.half)) -
                           radius;
        if (bound > phase->query.margin) {
            found->separation = scalar_min(found->separation, bound);
            continue;
        }
        size_t first = found->manifolds.count;
        collide_shapes(phase, &(Collider){part.shape, pose_compose(compound->pose, part.pose)},
                       other, &(SeparationCache){0});
        for (size_t i = first; i < found->manifolds.count; i++)
            found->manifolds.items[i].part_a = index;
    }
}

static bool is_smooth_pair(const NarrowPhase *phase, const Shape *mesh, const Shape *other) {
    return SHAPE_TRAITS[mesh->kind].is_mesh && other->kind == SHAPE_SPHERE && !phase->is_plain &&
           mesh_is_smooth_for(mesh, shape_radius(*other));
}

// Against a plane, a convex mesh offers all its low vertices, and not just those of one face.
static bool goes_by_triangles(const NarrowPhase *phase, const Shape *own, const Shape *other) {
    return own->shape_data &&
           (!own->shape_data->hull || (other->kind == SHAPE_PLANE && own->kind != SHAPE_CONE) ||
            is_smooth_pair(phase, own, other));
}

// Of two shapes, the one of higher precedence goes first.
typedef enum { AS_SPHERE, AS_CONVEX, AS_PLANE, AS_MESH, AS_COMPOUND } Precedence;

static Precedence precedence(const NarrowPhase *phase, const Shape *own, const Shape *other) {
    return own->kind == SHAPE_COMPOUND            ? AS_COMPOUND
           : goes_by_triangles(phase, own, other) ? AS_MESH
           : own->kind == SHAPE_PLANE             ? AS_PLANE
           : own->kind == SHAPE_SPHERE            ? AS_SPHERE
                                                  : AS_CONVEX;
}

static void collide_in_order(const NarrowPhase *phase, const Collider *a, const Collider *b,
                             Precedence rank, SeparationCache *cache) {
    ManifoldSet *found = phase->found;
    if (rank == AS_COMPOUND) {
        collide_compound(phase, a, b);
    } else if (rank == AS_MESH) {
        double bound = vec3_distance(a->pose.position, b->pose.position) -
                       shape_bounding_radius(a->shape) - shape_bounding_radius(b->shape);
        if (b->shape.kind != SHAPE_PLANE && bound > phase->query.margin)
            found->separation = scalar_min(found->separation, bound);
        else
            collide_mesh(a, b, phase->query, is_smooth_pair(phase, &a->shape, &b->shape), found);
    } else {
        ARRAY_RESERVE(found->manifolds, found->manifolds.count + 1);
        Manifold *manifold = &found->manifolds.items[found->manifolds.count];
        if (b->shape.kind == SHAPE_SPHERE && !a->shape.shape_data)
            collide_with_sphere(a, b, convex_query(phase), manifold);
        else
            collide_convex_pair(phase, a, b, cache, manifold);
        manifold->part_a = manifold->part_b = 0;
        found->separation = scalar_min(found->separation, manifold->separation);
        found->manifolds.count += manifold->count > 0;
    }
}

// What touches only a tube's outside or its rim meets the cylinder that it fills, so that the tube
// rolls with no facets. Returns false, and finds nothing, if the other body may reach into it.
static bool collide_outside_tube(const NarrowPhase *phase, const Collider *a, const Collider *b,
                                 SeparationCache *cache) {
    const double max_depth = 0.02, max_axial_part = 0.99; // of its radius; of the normal
    bool is_first = a->shape.kind == SHAPE_TUBE;
    const Collider *tube = is_first ? a : b, *other = is_first ? b : a;
    Collider solid = {{SHAPE_CYLINDER, tube->shape.half}, tube->pose};
    double radius = solid.shape.half.x;
    if (phase->is_plain || other->shape.kind == SHAPE_SPHERE ||
        (other->shape.shape_data && !other->shape.shape_data->hull) ||
        (other->shape.kind != SHAPE_PLANE &&
         shape_distance(solid.shape, pose_body_from_world(tube->pose, other->pose.position)) < 0))
        return false;
    ManifoldSet *found = phase->found;
    size_t first = found->manifolds.count;
    double separation = found->separation;
    collide_shapes(phase, is_first ? &solid : a, is_first ? b : &solid, cache);
    Vec3 axis = quat_rotate(tube->pose.orientation, vec3_axis(1));
    bool is_outside = true;
    for (size_t i = first; other->shape.kind != SHAPE_PLANE && i < found->manifolds.count; i++)
        is_outside &= found->manifolds.items[i].separation > -max_depth * radius &&
                      fabs(vec3_dot(found->manifolds.items[i].normal, axis)) < max_axial_part;
    if (!is_outside) {
        found->manifolds.count = first;
        found->separation = separation;
    }
    return is_outside;
}

static void collide_shapes(const NarrowPhase *phase, const Collider *a, const Collider *b,
                           SeparationCache *cache) {
    if ((a->shape.kind == SHAPE_TUBE || b->shape.kind == SHAPE_TUBE) &&
        collide_outside_tube(phase, a, b, cache))
        return;
    Precedence rank_a = precedence(phase, &a->shape, &b->shape),
               rank_b = precedence(phase, &b->shape, &a->shape);
    bool is_swapped = rank_b > rank_a;
    size_t first = phase->found->manifolds.count;
    collide_in_order(phase, is_swapped ? b : a, is_swapped ? a : b, is_swapped ? rank_b : rank_a,
                     cache);
    for (size_t i = first; is_swapped && i < phase->found->manifolds.count; i++) {
        Manifold *manifold = &phase->found->manifolds.items[i];
        uint32_t part = manifold->part_a;
        manifold->normal = vec3_negate(manifold->normal);
        manifold->part_a = manifold->part_b;
        manifold->part_b = part;
    }
}

void collide_manifolds(const Collider *a, const Collider *b, ContactQuery query,
                       SeparationCache *cache, ManifoldSet *found) {
    found->manifolds.count = 0;
    found->separation = INFINITY;
    collide_shapes(&(NarrowPhase){query, false, found}, a, b, cache);
}

void manifold_set_free(ManifoldSet *found) {
    free(found->manifolds.items);
    free(found->scratch.points.items);
    free(found->scratch.patch.items);
    free(found->scratch.indices.items);
    *found = (ManifoldSet){0};
}

void narrow_phase_collide(const Collider *a, const Collider *b, ContactQuery query,
                          ContactSet *found) {
    found->points.count = found->scratch.manifolds.count = 0;
    collide_shapes(&(NarrowPhase){query, true, &found->scratch}, a, b, &(SeparationCache){0});
    for (size_t i = 0; i < found->scratch.manifolds.count; i++) {
        const Manifold *manifold = &found->scratch.manifolds.items[i];
        for (int k = 0; k < manifold->count; k++)
            ARRAY_PUSH(found->points,
                       (ContactPoint){manifold->points[k].position, manifold->normal,
                                      manifold->points[k].gap, manifold->part_a, manifold->part_b});
    }
}
