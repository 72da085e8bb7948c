// Contact manifolds of convex shapes: the closest points give the normal, and clipping the features
// that face along it gives the other points.
#include "physics/collide/convex_contacts.h"

#include "core/geom/capsule.h"
#include "core/geom/ellipsoid.h"

// A face that is further than this from the normal is beside the contact.
#define BORDER_COSINE 0.9

enum { MAX_BORDER_FACES = 64 };

// A round body that is over an edge takes the normal of the face beside it, if that changes its gap
// by less than this many slops. So it neither trips on the next tile nor rolls into a seam.
#define LEVEL_SLOPS 1.5

// The sine of the greatest angle between the two normals.
#define LEVEL_SINE 0.03

static void level_sphere(ShapeKind kind, double slop, Vec3 *normal, double *distance) {
    Vec3 size = vec3_abs(*normal);
    double cosine = kind == SHAPE_BOX ? vec3_max_component(size) : size.y;
    if (cosine == 1 || *distance <= 0 || *distance * (1 - cosine) >= LEVEL_SLOPS * slop ||
        cosine < BORDER_COSINE)
        return;
    *normal = vec3_normalize(
        vec3_mul(*normal, (Vec3){size.x == cosine, size.y == cosine, size.z == cosine}));
    *distance *= cosine;
}

// One look-up in the other's signed distance function.
void collide_with_sphere(const Collider *other, const Collider *sphere, ContactQuery query,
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
            if (shape->kind == SHAPE_BOX || shape->kind == SHAPE_CYLINDER)
                level_sphere(shape->kind, query.slop, &normal, &distance);
        }
        normal = quat_rotate(other->pose.orientation, normal);
    }
    double gap = distance - radius;
    manifold->normal = normal;
    manifold->separation = gap;
    manifold->twist_ratio = 0.5;
    manifold->count = gap <= query.margin;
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

// How far to slide `own` so that its face lies under the round shape's lowest point; or zero.
static Vec3 levelling_shift(const Convex *own, const Convex *round, Vec3 normal, double distance,
                            double slop) {
    if (own->kind < CONVEX_CONE || round->kind == CONVEX_BOX || round->kind == CONVEX_HULL)
        return vec3_splat(0);
    // A mesh's edges are rounded so finely that they may rise steeply.
    double max_sine = round->kind == CONVEX_TRIANGLE ? 0.5 : LEVEL_SINE;
    double cosine = vec3_max_component(vec3_abs(mat3_apply_transposed(&own->axes, normal)));
    if (own->kind != CONVEX_HULL && (cosine < 1 - max_sine * max_sine / 2 || cosine > 1 - 1e-14))
        return vec3_splat(0);
    Feature face;
    convex_feature(own, normal, (Slopes){max_sine, 0}, &face);
    if (face.count < 3)
        return vec3_splat(0);
    Vec3 aside = vec3_reject(normal, face.normal);
    double sine = vec3_length(aside), rise = distance - separation_along(own, round, face.normal);
    if (sine < 1e-7 || rise >= LEVEL_SLOPS * slop)
        return vec3_splat(0);
    // A circle that rises this much at this slope has its lowest point 2 rise / sine away.
    return vec3_scale(aside, scalar_clamp(3 * rise / sine, slop, LEVEL_SINE * round->size) / sine);
}

Separation levelled_separation(const Convex *pair[2], ContactQuery query, Vec3 guess,
                               Convex *moved) {
    double range = query.margin + pair[0]->radius + pair[1]->radius;
    Separation closest = convex_separation(pair[0], pair[1], range, guess);
    for (int side = 0; side < 2 && closest.distance <= range && query.slop > 0; side++) {
        Vec3 shift =
            levelling_shift(pair[side], pair[!side], vec3_scale(closest.normal, 1 - 2 * side),
                            closest.distance, query.slop);
        if (vec3_is_zero(shift))
            continue;
        *moved = *pair[side];
        moved->centre = vec3_add(moved->centre, shift);
        pair[side] = moved;
        return convex_separation(pair[0], pair[1], range, closest.normal);
    }
    return closest;
}

void collide_convex(const Convex *a, const Convex *b, ContactQuery query, Vec3 guess,
                    Manifold *manifold) {
    const Convex *pair[2] = {a, b};
    Convex moved;
    Separation closest = levelled_separation(pair, query, guess, &moved);
    collide_at_closest(pair[0], pair[1], &closest, query, manifold);
}
