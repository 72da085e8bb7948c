// Contact manifolds of convex shapes: the closest points give the normal, and clipping the features
// that face along it gives the other points.
#include "physics/collide/convex_contacts.h"

#include "core/geom/capsule.h"
#include "core/geom/ellipsoid.h"

// A face that is further than this from the normal is beside the contact.
#define BORDER_COSINE 0.9

enum { MAX_BORDER_FACES = 64 };

// One look-up in the other's signed distance function.
void collide_with_sphere(const Collider *other, const Collider *sphere, double margin,
                         Manifold *manifold) {
    const Shape *shape = &other->shape;
    Vec3 centre = vec3_sub(sphere->pose.position, other->pose.position), normal;
    double distance, radius = shape_radius(sphere->shape);
    if (shape->kind == SHAPE_SPHERE) { // it needs no rotation, which is most of the cost
        distance = sphere_distance(centre, shape_radius(*shape));
        normal = sphere_normal(centre);
    } else {
        centre = quat_unrotate(other->pose.orientation, centre);
        if (shape->kind == SHAPE_ELLIPSOID) {
            distance = ellipsoid_distance(centre, shape->half, &normal);
        } else {
            distance = shape_distance(*shape, centre);
            normal = shape_normal(*shape, centre);
        }
        normal = quat_rotate(other->pose.orientation, normal);
    }
    double gap = distance - radius;
    manifold->normal = normal;
    manifold->separation = gap;
    manifold->twist_ratio = 0.5;
    manifold->count = gap <= margin;
    manifold->points[0] =
        (ManifoldPoint){vec3_add_scaled(sphere->pose.position, normal, -radius - gap / 2), gap};
}

void collide_plane_convex(const Collider *plane, const Convex *convex, ContactQuery query,
                          Manifold *manifold) {
    Vec3 normal = quat_rotate(plane->pose.orientation, PLANE_NORMAL), down = vec3_negate(normal);
    manifold->normal = normal;
    manifold->count = 0;
    manifold->separation = vec3_dot(vec3_sub(convex->centre, plane->pose.position), normal) -
                           convex_extent(convex, down) - convex->radius;
    if (manifold->separation > query.margin)
        return;
    Feature feature;
    convex_feature(convex, down, slopes_within_reach(query), &feature);
    for (int k = 0; k < feature.count; k++) {
        Vec3 vertex = feature.vertices[k];
        double gap = vec3_dot(vec3_sub(vertex, plane->pose.position), normal) - feature.padding;
        manifold_add(manifold, vec3_add_scaled(vertex, down, feature.padding + gap / 2), gap,
                     query.margin);
    }
    if (feature.radius > 0 && manifold->count == feature.count)
        manifold->twist_ratio = 2.0 / 3;
    else
        manifold_measure_twist(manifold);
}

// Whether the other shape ends at the plane of a face, `offset` from the centre along `outward`.
static bool is_flush(const Convex *own, const Convex *other, const Separation *closest,
                     Vec3 outward, double offset, double slop) {
    double facing = vec3_dot(closest->normal, outward);
    double height = vec3_dot(vec3_sub(closest->witness, own->centre), outward) - offset;
    return height > -2 * slop && facing < BORDER_COSINE &&
           height + facing * closest->distance < 2 * slop &&
           separation_along(own, other, outward) - other->radius > -2 * slop;
}

// Shapes that meet only along the border of a face, like diagonal bricks, cannot press on each
// other, and a contact there would be a ghost collision for a body that slides across the seam.
static bool meets_at_border(const Convex *own, const Convex *other, const Separation *closest,
                            double slop) {
    if (own->kind == CONVEX_HULL && own->hull->face_count <= MAX_BORDER_FACES) {
        Vec3 local = mat3_apply_transposed(&own->axes, vec3_sub(closest->witness, own->centre));
        for (uint32_t i = 0; i < own->hull->face_count; i++) {
            const HullFace *face = &own->hull->faces[i];
            if (vec3_dot(local, face->normal) > face->offset * own->scale - 2 * slop &&
                is_flush(own, other, closest, mat3_apply(&own->axes, face->normal),
                         face->offset * own->scale, slop))
                return true;
        }
    }
    for (int k = 0; k < 3 && (own->kind == CONVEX_BOX || own->kind == CONVEX_CYLINDER); k++) {
        Vec3 axis = own->axes.column[k];
        double side = vec3_dot(vec3_sub(other->centre, own->centre), axis);
        if (fabs(side) > vec3_at(own->half, k) && (k == 1 || own->kind == CONVEX_BOX) &&
            is_flush(own, other, closest, vec3_scale(axis, copysign(1, side)),
                     vec3_at(own->half, k), slop))
            return true;
    }
    return false;
}

// An edge that lies along the border of a sloping face may overhang it, and clipping loses that
// end.
static void add_along_border(Patch *patch, const Convex *owner, const Feature *face,
                             const Feature *edge, Vec3 normal, ContactQuery query) {
    if (edge->count > 2 || face->radius > 0 ||
        vec3_dot(face->normal, normal) > 1 - FLAT_ANGLE * FLAT_ANGLE)
        return;
    Feature border;
    convex_feature(owner, normal, (Slopes){0, FLAT_ANGLE}, &border);
    if (border.count == 2)
        patch_add_edges(patch, &border, edge, normal, face->normal, query);
}

static void add_features(Patch *patch, const Convex *a, const Convex *b, Vec3 normal,
                         ContactQuery query) {
    if (a->kind == CONVEX_SEGMENT && b->kind == CONVEX_SEGMENT &&
        !lie_side_by_side(a->axes.column[1], b->axes.column[1], query))
        return;
    Slopes slopes = slopes_within_reach(query);
    Feature first, second;
    convex_feature(a, normal, slopes, &first);
    if (first.count == 1)
        return;
    convex_feature(b, vec3_negate(normal), slopes, &second);
    if (second.count == 1)
        return;
    if (first.count == 2 && second.count == 2) {
        patch_add_edges(patch, &first, &second, normal, vec3_splat(0), query);
        return;
    }
    patch_clip(patch, &first, &second, normal, query);
    if (first.count > 2)
        add_along_border(patch, a, &first, &second, normal, query);
    else
        add_along_border(patch, b, &second, &first, vec3_negate(normal), query);
}

void collide_at_closest(const Convex *a, const Convex *b, const Separation *closest,
                        ContactQuery query, Manifold *manifold) {
    manifold->normal = closest->normal;
    manifold->separation = closest->distance - a->radius - b->radius;
    manifold->count = 0;
    if (manifold->separation > query.margin)
        return;
    if (a->radius + b->radius == 0 && query.slop > 0 && closest->distance > -2 * query.slop) {
        Separation flipped = separation_flipped(*closest);
        if (meets_at_border(a, b, closest, query.slop) ||
            meets_at_border(b, a, &flipped, query.slop))
            return;
    }
    Patch patch;
    patch_clear(&patch);
    add_features(&patch, a, b, closest->normal, query);
    if (patch.count == 0) {
        manifold->points[manifold->count++] = closest_point(a, b, closest);
        manifold->twist_ratio = 0.5;
        return;
    }
    patch_add_closest(&patch, a, b, closest, query);
    manifold_reduce(manifold, patch.points, (size_t)patch.count, patch.rim_area, query.slop);
}

void collide_convex(const Convex *a, const Convex *b, ContactQuery query, Vec3 guess,
                    Manifold *manifold) {
    Separation closest = convex_separation(a, b, query.margin + a->radius + b->radius, guess);
    collide_at_closest(a, b, &closest, query, manifold);
}
