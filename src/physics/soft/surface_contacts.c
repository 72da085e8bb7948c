// Contact generation for a soft body's surface: its vertices against the other body, and probes on
// the other body's edges against its triangles.
#include "physics/soft/surface.h"

#include "core/geom/shape_data.h"
#include "core/geom/span.h"

// In the mesh's spacings: how far apart an edge's probes are, how deep inside one is still
// detected, and how clear the surface's vertices keep of a sheet.
#define PROBE_SPACING 0.25
#define PROBE_DEPTH 0.6
#define SHEET_CLEARANCE 0.02

// Neighbouring triangles that fall away by more than this slope make an edge.
#define EDGE_SLOPE 0.1

enum { MAX_PROBES_PER_EDGE = 4096 };

typedef struct {
    const SoftBody *soft;
    ContactQuery query;
    SoftContacts *found;
    Aabb3d bounds; // of the surface, with the margin
    uint32_t part;
} SurfaceQuery;

static SurfacePoint vertex_point(uint32_t point) {
    return (SurfacePoint){{{point, point, point}}, {1, 0, 0}};
}

static bool aabb3d_contains(Aabb3d bounds, Vec3 point) {
    return vec3_min_component(vec3_min(vec3_sub(point, bounds.min), vec3_sub(bounds.max, point))) >=
           0;
}

static bool aabb3d_overlap(Aabb3d a, Aabb3d b) {
    return vec3_min_component(vec3_min(vec3_sub(a.max, b.min), vec3_sub(b.max, a.min))) >= 0;
}

static Vec3 smooth_normal(const SoftBody *soft, Triangle triangle, Vec3 barycentrics) {
    Vec3 sum = {0};
    for (int k = 0; k < 3; k++)
        if (vec3_at(barycentrics, k) > 0)
            sum = vec3_add_scaled(sum, soft_surface_normal(soft, triangle.at[k]),
                                  vec3_at(barycentrics, k));
    return vec3_normalize(sum);
}

// The contact of a sphere with the surface, with the outward normal. A point has radius 0. Its
// centre is known to be no deeper inside than `max_depth`.
static bool collide_sphere(const SoftBody *soft, Vec3 centre, double radius, double max_depth,
                           ContactQuery query, SoftContact *contact) {
    double max_distance =
        radius +
        scalar_max(query.margin, scalar_min(max_depth, PROBE_DEPTH * soft->tet_mesh->spacing));
    ClosestPoint closest = soft_surface_closest_point(soft, centre, max_distance);
    if (isinf(closest.distance))
        return false;
    Triangle triangle = soft->surface.mesh.triangles.items[closest.triangle];
    Facet facet = mesh_facet(&soft->surface.mesh, closest.triangle);
    Vec3 offset = vec3_sub(centre, closest.point), normal = vec3_normalize(facet_normal(&facet));
    if (vec3_min_component(closest.barycentrics) == 0) {
        normal = smooth_normal(soft, triangle, closest.barycentrics);
        if (closest.distance > 0.01 * soft->tet_mesh->spacing)
            normal = vec3_scale(offset, copysign(1, vec3_dot(offset, normal)) / closest.distance);
    }
    double gap = copysign(closest.distance, vec3_dot(offset, normal)) - radius;
    *contact = (SoftContact){{closest.point, normal, gap},
                             {{triangle, closest.barycentrics}},
                             (uint32_t)soft->surface.mesh.points.count + closest.triangle};
    return gap <= query.margin;
}

// Each triangle keeps only its deepest probe.
static void add_probe(const SurfaceQuery *context, Vec3 centre, double radius) {
    SoftContact contact;
    if (!aabb3d_contains(aabb3d_expand(context->bounds, radius), centre) ||
        !collide_sphere(context->soft, centre, radius, INFINITY, context->query, &contact))
        return;
    contact.point.part_b = context->part;
    SoftContacts *found = context->found;
    uint32_t *index =
        &found->deepest.items[contact.feature - context->soft->surface.mesh.points.count];
    if (!*index)
        *index = (uint32_t)ARRAY_PUSH(found->contacts, contact) + 1;
    else if (contact.point.gap < found->contacts.items[*index - 1].point.gap)
        found->contacts.items[*index - 1] = contact;
}

static void probe_segment(const SurfaceQuery *context, Vec3 from, Vec3 to, double radius) {
    Aabb3d bounds = aabb3d_expand(context->bounds, radius);
    Span span = span_between(vec3_sub(bounds.min, from), vec3_sub(bounds.max, from),
                             real3_safe_inverse(vec3_sub(to, from)));
    if (!span.intersects || span.enter > 1 || span.leave < 0)
        return;
    double count =
        ceil(vec3_distance(from, to) / (PROBE_SPACING * context->soft->tet_mesh->spacing) + 1e-9);
    double first = floor(scalar_max(span.enter, 0) * count);
    for (int k = 0; k < MAX_PROBES_PER_EDGE && first + k <= scalar_min(span.leave, 1) * count; k++)
        add_probe(context, vec3_lerp(from, to, (first + k) / count), radius);
}

static void probe_box(const SurfaceQuery *context, const Collider *box) {
    for (int edge = 0; edge < 12; edge++) {
        Vec3 along = vec3_axis(edge / 4);
        Vec3 middle = vec3_add_scaled(vec3_scale(vec3_axis((edge / 4 + 1) % 3), edge & 1 ? 1 : -1),
                                      vec3_axis((edge / 4 + 2) % 3), edge & 2 ? 1 : -1);
        probe_segment(
            context,
            pose_world_from_body(box->pose, vec3_mul(vec3_sub(middle, along), box->shape.half)),
            pose_world_from_body(box->pose, vec3_mul(vec3_add(middle, along), box->shape.half)), 0);
    }
}

// Its rims, and the capsule that fits inside it.
static void probe_cylinder(const SurfaceQuery *context, const Collider *cylinder) {
    enum { SIDES = 24 };
    for (int k = 0; k < 2 * SIDES; k++) {
        Vec3 ends[2];
        for (int end = 0; end < 2; end++) {
            SinCos angle = scalar_sin_cos_turns((double)(k + end) / SIDES);
            ends[end] = pose_world_from_body(
                cylinder->pose,
                vec3_mul((Vec3){angle.cos, k < SIDES ? -1 : 1, angle.sin}, cylinder->shape.half));
        }
        probe_segment(context, ends[0], ends[1], 0);
    }
}

static void probe_mesh(const SurfaceQuery *context, const Collider *mesh) {
    const TriMesh *surface = &mesh->shape.shape_data->surface;
    double scale = shape_data_scale(mesh->shape),
           padding = surface->closed ? 0 : scale * surface->skin;
    Vec3 centre = aabb3d_centre(context->bounds);
    Aabb3d near = shape_bounds(
        (Shape){SHAPE_BOX, vec3_scale(vec3_sub(context->bounds.max, centre), 1 / scale)},
        (Pose){vec3_scale(pose_body_from_world(mesh->pose, centre), 1 / scale),
               quat_inverse(mesh->pose.orientation)});
    Aabb box = aabb_from_aabb3d(near);
    bvh_query(&surface->tree, &box, &context->found->candidates);
    for (size_t i = 0; i < 3 * context->found->candidates.count; i++) {
        uint32_t triangle = context->found->candidates.items[i / 3],
                 opposite = surface->opposite.items[triangle].at[i % 3];
        const uint32_t *at = surface->mesh.triangles.items[triangle].at;
        Facet facet = mesh_facet(&surface->mesh, triangle);
        Vec3 from = facet.at[i % 3], to = facet.at[(i + 1) % 3];
        if (opposite != NO_VERTEX) {
            Vec3 beyond = vec3_reject(vec3_sub(surface->mesh.points.items[opposite], from),
                                      vec3_normalize(vec3_sub(to, from)));
            double drop = -vec3_dot(vec3_normalize(beyond), vec3_normalize(facet_normal(&facet)));
            double bend = surface->closed ? drop : fabs(drop);
            // On a fine, smooth mesh the vertices alone are close enough together.
            if (bend > 1e-6 &&
                surface->rings.items[surface->ring_starts.items[at[i % 3]]] == triangle)
                add_probe(context, pose_world_from_body(mesh->pose, vec3_scale(from, scale)),
                          padding);
            if (bend < EDGE_SLOPE || at[i % 3] > at[(i + 1) % 3])
                continue;
        }
        probe_segment(context, pose_world_from_body(mesh->pose, vec3_scale(from, scale)),
                      pose_world_from_body(mesh->pose, vec3_scale(to, scale)), padding);
    }
}

static void probe_shape(const SurfaceQuery *context, const Collider *other) {
    Shape shape = other->shape;
    if (shape.shape_data) {
        probe_mesh(context, other);
    } else if (shape.kind == SHAPE_BOX) {
        probe_box(context, other);
    } else if (shape_half_length(shape) >= 0) {
        Vec3 half_segment =
            quat_rotate(other->pose.orientation, (Vec3){0, shape_half_length(shape), 0});
        probe_segment(context, vec3_sub(other->pose.position, half_segment),
                      vec3_add(other->pose.position, half_segment), shape_radius(shape));
    }
    if (shape.kind == SHAPE_CYLINDER)
        probe_cylinder(context, other);
}

// A sheet that lies just under the surface has been crossed, and the vertex must go back through
// it.
static void collide_vertices(const SurfaceQuery *context, const Collider *other) {
    const SoftBody *soft = context->soft;
    bool is_sheet = other->shape.shape_data && !other->shape.shape_data->surface.closed;
    double radius = other->shape.shape_data ? SHEET_CLEARANCE * soft->tet_mesh->spacing : 0;
    ContactQuery query = context->query;
    query.margin += is_sheet ? 0.2 * soft->tet_mesh->spacing : 0;
    Aabb3d near = aabb3d_expand(shape_bounds(other->shape, other->pose), query.margin + radius);
    ContactSet *found = &context->found->found;
    for (uint32_t i = 0; i < soft->surface.mesh.points.count; i++) {
        Vec3 point = soft->surface.mesh.points.items[i];
        if (!aabb3d_contains(near, point))
            continue;
        narrow_phase_collide(&(Collider){shape_sphere(radius), {point, QUAT_IDENTITY}}, other,
                             query, found);
        for (size_t k = 0; k < found->points.count; k++) {
            ContactPoint at = {point, found->points.items[k].normal,
                               found->points.items[k].gap + (is_sheet ? 0 : radius), 0,
                               context->part};
            if (is_sheet && vec3_dot(at.normal, soft_surface_normal(soft, i)) < -0.5)
                at = (ContactPoint){point, vec3_negate(at.normal), -at.gap - 2 * radius, 0,
                                    context->part};
            if (at.gap <= context->query.margin)
                ARRAY_PUSH(context->found->contacts, (SoftContact){at, {vertex_point(i)}, i});
        }
    }
}

static void collide_part(const SurfaceQuery *context, const Collider *other) {
    if (!aabb3d_overlap(aabb3d_expand(context->bounds, context->soft->tet_mesh->spacing),
                        shape_bounds(other->shape, other->pose)))
        return;
    collide_vertices(context, other);
    probe_shape(context, other);
}

static void collide_plane(const SoftBody *soft, Pose plane, double margin, SoftContacts *found) {
    Vec3 down = vec3_negate(quat_rotate(plane.orientation, PLANE_NORMAL));
    for (uint32_t i = 0; i < soft->surface.mesh.points.count; i++) {
        Vec3 point = soft->surface.mesh.points.items[i];
        double gap = vec3_dot(vec3_sub(plane.position, point), down);
        if (gap <= margin)
            ARRAY_PUSH(found->contacts, (SoftContact){{point, down, gap}, {vertex_point(i)}, i});
    }
}

void soft_surface_collide_rigid(const SoftBody *soft, const Collider *other, ContactQuery query,
                                SoftContacts *found) {
    found->contacts.count = found->deepest.count = 0;
    if (other->shape.kind == SHAPE_PLANE) {
        collide_plane(soft, other->pose, query.margin, found);
        return;
    }
    ARRAY_EXTEND(found->deepest, soft->surface.mesh.triangles.count);
    SurfaceQuery context = {soft, query, found, aabb3d_expand(soft->surface_bounds, query.margin)};
    if (other->shape.kind != SHAPE_COMPOUND) {
        collide_part(&context, other);
        return;
    }
    for (; context.part < other->shape.shape_data->parts.count; context.part++) {
        Part part = shape_part_in_world(other->shape, other->pose, context.part);
        collide_part(&context, &(Collider){part.shape, part.pose});
    }
}

// The greatest dot product of a vertex with the direction.
static double surface_support(const SoftBody *soft, Vec3 direction) {
    double support = -INFINITY;
    for (size_t i = 0; i < soft->surface.mesh.points.count; i++)
        support = scalar_max(support, vec3_dot(soft->surface.mesh.points.items[i], direction));
    return support;
}

// A vertex counts only against a surface that faces it. Otherwise the rims of two blocks that are
// stacked flush would push each other sideways.
static void collide_soft_vertices(const SoftBody *soft, const SoftBody *other, bool is_first,
                                  ContactQuery query, SoftContacts *found) {
    Aabb3d near = aabb3d_expand(other->surface_bounds, query.margin);
    Vec3 axis = vec3_normalize(vec3_sub(aabb3d_centre(soft->surface_bounds), aabb3d_centre(near)));
    double reach = surface_support(other, axis) + query.margin;
    for (uint32_t i = 0; i < soft->surface.mesh.points.count; i++) {
        SoftContact contact;
        Vec3 point = soft->surface.mesh.points.items[i];
        double clearance = reach - vec3_dot(point, axis);
        if (clearance < 0 || !aabb3d_contains(near, point) ||
            !collide_sphere(other, point, 0, clearance, query, &contact) ||
            vec3_dot(contact.point.normal, soft_surface_normal(soft, i)) > -0.1)
            continue;
        contact.feature = 2 * i + is_first;
        contact.sides[1] = is_first ? contact.sides[0] : vertex_point(i);
        if (is_first) {
            contact.sides[0] = vertex_point(i);
            contact.point.normal = vec3_negate(contact.point.normal);
        }
        ARRAY_PUSH(found->contacts, contact);
    }
}

void soft_surface_collide_soft(const SoftBody *soft, const SoftBody *other, ContactQuery query,
                               SoftContacts *found) {
    found->contacts.count = 0;
    if (!aabb3d_overlap(aabb3d_expand(soft->surface_bounds, query.margin), other->surface_bounds))
        return;
    collide_soft_vertices(soft, other, true, query, found);
    collide_soft_vertices(other, soft, false, query, found);
}
