#include "physics/soft/surface.h"

#include "core/geom/shape_data.h"
#include "core/geom/span.h"

// In the lattice's spacings: how far apart an edge's feelers are, how deep inside one is still
// noticed, and how clear the hull's points keep of a sheet.
#define FEELER_SPACING 0.25
#define FEELER_DEPTH 0.6
#define SHEET_CLEARANCE 0.02

// Neighbouring triangles that fall away by more than this slope make an edge.
#define EDGE_SLOPE 0.1

enum { MAX_FEELERS_AN_EDGE = 4096 };

typedef struct {
    Flesh *flesh;
    ContactQuery query;
    SoftTouches *found;
    Aabb3d region; // round the hull, as far as a feeler counts
    uint32_t part;
} Search;

static HullSpot spot_at(uint32_t point) { return (HullSpot){{{point, point, point}}, {1, 0, 0}}; }

static bool aabb3d_contains(Aabb3d region, Vec3 point) {
    return vec3_least(vec3_min(vec3_sub(point, region.min), vec3_sub(region.max, point))) >= 0;
}

// Where a ball touches the hull, with the normal out of the hull. A point is a ball of no size.
static bool feel(const Flesh *flesh, Vec3 centre, double radius, ContactQuery query,
                 SoftTouch *touch) {
    double reach = radius + scalar_max(query.margin, FEELER_DEPTH * flesh->tet_mesh->spacing);
    NearestPoint nearest = trimesh_nearest(&flesh->hull, centre, reach);
    if (isinf(nearest.distance))
        return false;
    Triangle triangle = flesh->hull.mesh.triangles.items[nearest.triangle];
    Facet facet = mesh_facet(&flesh->hull.mesh, nearest.triangle);
    Facet normals = facet_of(flesh->hull_normals.items, triangle);
    Vec3 way = vec3_sub(centre, nearest.point), normal = vec3_unit(facet_normal(&facet));
    if (vec3_least(nearest.shares) == 0) {
        normal = vec3_unit(facet_point(&normals, nearest.shares));
        if (nearest.distance > 0.01 * flesh->tet_mesh->spacing)
            normal = vec3_scale(way, copysign(1, vec3_dot(way, normal)) / nearest.distance);
    }
    double gap = copysign(nearest.distance, vec3_dot(way, normal)) - radius;
    *touch = (SoftTouch){{nearest.point, normal, gap},
                         {{triangle, nearest.shares}},
                         (uint32_t)flesh->hull.mesh.points.count + nearest.triangle};
    return gap <= query.margin;
}

// Each triangle keeps only its deepest feeler.
static void add_feeler(const Search *search, Vec3 centre, double radius) {
    SoftTouch touch;
    if (!aabb3d_contains(aabb3d_expand(search->region, radius), centre) ||
        !feel(search->flesh, centre, radius, search->query, &touch))
        return;
    touch.point.part_b = search->part;
    SoftTouches *found = search->found;
    uint32_t *place = &found->deepest.items[touch.key - search->flesh->hull.mesh.points.count];
    if (!*place)
        *place = (uint32_t)ARRAY_PUSH(found->touches, touch) + 1;
    else if (touch.point.gap < found->touches.items[*place - 1].point.gap)
        found->touches.items[*place - 1] = touch;
}

static void feel_along(const Search *search, Vec3 from, Vec3 to, double radius) {
    Aabb3d region = aabb3d_expand(search->region, radius);
    Span span = span_between(vec3_sub(region.min, from), vec3_sub(region.max, from),
                             real3_safe_inverse(vec3_sub(to, from)));
    if (!span.met || span.enter > 1 || span.leave < 0)
        return;
    double count =
        ceil(vec3_distance(from, to) / (FEELER_SPACING * search->flesh->tet_mesh->spacing) + 1e-9);
    double first = floor(scalar_max(span.enter, 0) * count);
    for (int k = 0; k < MAX_FEELERS_AN_EDGE && first + k <= scalar_min(span.leave, 1) * count; k++)
        add_feeler(search, vec3_lerp(from, to, (first + k) / count), radius);
}

static void feel_box(const Search *search, const Collider *box) {
    for (int edge = 0; edge < 12; edge++) {
        Vec3 along = vec3_axis(edge / 4);
        Vec3 middle = vec3_add_scaled(vec3_scale(vec3_axis((edge / 4 + 1) % 3), edge & 1 ? 1 : -1),
                                      vec3_axis((edge / 4 + 2) % 3), edge & 2 ? 1 : -1);
        feel_along(
            search,
            pose_world_from_body(box->pose, vec3_mul(vec3_sub(middle, along), box->shape.half)),
            pose_world_from_body(box->pose, vec3_mul(vec3_add(middle, along), box->shape.half)), 0);
    }
}

// Its rims, and the capsule that fits inside it.
static void feel_cylinder(const Search *search, const Collider *cylinder) {
    enum { SIDES = 24 };
    for (int k = 0; k < 2 * SIDES; k++) {
        Vec3 ends[2];
        for (int end = 0; end < 2; end++) {
            SinCos turn = scalar_sin_cos_turns((double)(k + end) / SIDES);
            ends[end] = pose_world_from_body(
                cylinder->pose,
                vec3_mul((Vec3){turn.cos, k < SIDES ? -1 : 1, turn.sin}, cylinder->shape.half));
        }
        feel_along(search, ends[0], ends[1], 0);
    }
}

static void feel_mesh(const Search *search, const Collider *mesh) {
    const TriMesh *surface = &mesh->shape.shape_data->surface;
    double scale = shape_data_scale(mesh->shape),
           padding = surface->closed ? 0 : scale * surface->skin;
    Vec3 centre = aabb3d_centre(search->region);
    Aabb3d near = shape_bounds(
        (Shape){SHAPE_BOX, vec3_scale(vec3_sub(search->region.max, centre), 1 / scale)},
        (Pose){vec3_scale(pose_body_from_world(mesh->pose, centre), 1 / scale),
               quat_inverse(mesh->pose.orientation)});
    Aabb box = aabb_from_aabb3d(near);
    bvh_query(&surface->tree, &box, &search->found->near);
    for (size_t i = 0; i < 3 * search->found->near.count; i++) {
        uint32_t triangle = search->found->near.items[i / 3],
                 far = surface->across.items[triangle].at[i % 3];
        const uint32_t *at = surface->mesh.triangles.items[triangle].at;
        Facet facet = mesh_facet(&surface->mesh, triangle);
        Vec3 from = facet.at[i % 3], to = facet.at[(i + 1) % 3];
        if (far != NO_POINT) {
            Vec3 beyond = vec3_across(vec3_sub(surface->mesh.points.items[far], from),
                                      vec3_unit(vec3_sub(to, from)));
            double fall = -vec3_dot(vec3_unit(beyond), vec3_unit(facet_normal(&facet)));
            double bend = surface->closed ? fall : fabs(fall);
            // On a fine, smooth mesh the points alone are close enough together.
            if (bend > 1e-6 &&
                surface->rings.items[surface->ring_starts.items[at[i % 3]]] == triangle)
                add_feeler(search, pose_world_from_body(mesh->pose, vec3_scale(from, scale)),
                           padding);
            if (bend < EDGE_SLOPE || at[i % 3] > at[(i + 1) % 3])
                continue;
        }
        feel_along(search, pose_world_from_body(mesh->pose, vec3_scale(from, scale)),
                   pose_world_from_body(mesh->pose, vec3_scale(to, scale)), padding);
    }
}

static void feel_with(const Search *search, const Collider *other) {
    Shape shape = other->shape;
    if (shape.shape_data) {
        feel_mesh(search, other);
    } else if (shape.kind == SHAPE_BOX) {
        feel_box(search, other);
    } else if (shape_stem(shape) >= 0) {
        Vec3 stem = quat_rotate(other->pose.orientation, (Vec3){0, shape_stem(shape), 0});
        feel_along(search, vec3_sub(other->pose.position, stem),
                   vec3_add(other->pose.position, stem), shape_radius(shape));
    }
    if (shape.kind == SHAPE_CYLINDER)
        feel_cylinder(search, other);
}

// A sheet that lies just under the skin has been crossed, and the point must go back through it.
static void look_up_points(const Search *search, const Collider *other) {
    const Flesh *flesh = search->flesh;
    bool is_sheet = other->shape.shape_data && !other->shape.shape_data->surface.closed;
    double radius = other->shape.shape_data ? SHEET_CLEARANCE * flesh->tet_mesh->spacing : 0;
    ContactQuery query = search->query;
    query.margin += is_sheet ? 0.2 * flesh->tet_mesh->spacing : 0;
    Aabb3d near =
        other->shape.kind == SHAPE_PLANE
            ? search->region
            : aabb3d_expand(shape_bounds(other->shape, other->pose), query.margin + radius);
    Touchpoints *found = &search->found->found;
    for (uint32_t i = 0; i < flesh->hull.mesh.points.count; i++) {
        Vec3 point = flesh->hull.mesh.points.items[i];
        if (!aabb3d_contains(near, point))
            continue;
        touchpoints_find(&(Collider){shape_sphere(radius), {point, QUAT_IDENTITY}}, other, query,
                         found);
        touchpoints_thin(found, query);
        for (size_t k = 0; k < found->points.count; k++) {
            Touchpoint at = {point, found->points.items[k].normal,
                             found->points.items[k].gap + (is_sheet ? 0 : radius), 0, search->part};
            if (is_sheet && vec3_dot(at.normal, flesh->hull_normals.items[i]) < -0.5)
                at = (Touchpoint){point, vec3_negate(at.normal), -at.gap - 2 * radius, 0,
                                  search->part};
            if (at.gap <= search->query.margin)
                ARRAY_PUSH(search->found->touches, (SoftTouch){at, {spot_at(i)}, i});
        }
    }
}

static void touch_simple(const Search *search, const Collider *other) {
    look_up_points(search, other);
    if (other->shape.kind != SHAPE_PLANE)
        feel_with(search, other);
}

static Aabb3d region_of_hull(const Flesh *flesh, double margin) {
    Aabb3d region = AABB3D_EMPTY;
    for (size_t i = 0; i < flesh->hull.mesh.points.count; i++)
        region =
            aabb3d_union(region, aabb3d_around(flesh->hull.mesh.points.items[i], vec3_all(margin)));
    return region;
}

void hull_touch_rigid(Flesh *flesh, const Collider *other, ContactQuery query, SoftTouches *found) {
    hull_fit(flesh, other->shape.kind != SHAPE_PLANE);
    found->touches.count = found->deepest.count = 0;
    ARRAY_EXTEND(found->deepest, flesh->hull.mesh.triangles.count);
    Search search = {flesh, query, found, region_of_hull(flesh, query.margin)};
    if (other->shape.kind != SHAPE_COMPOUND) {
        touch_simple(&search, other);
        return;
    }
    for (; search.part < other->shape.shape_data->parts.count; search.part++) {
        Part part = part_in_world(other->shape, other->pose, search.part);
        touch_simple(&search, &(Collider){part.shape, part.pose});
    }
}

// A point counts only against a surface that faces it. Otherwise the rims of two blocks that are
// stacked flush would push each other sideways.
static void touch_points_of(const Flesh *own, const Flesh *other, bool is_first, ContactQuery query,
                            SoftTouches *found) {
    Aabb3d near = region_of_hull(other, query.margin);
    for (uint32_t i = 0; i < own->hull.mesh.points.count; i++) {
        SoftTouch touch;
        if (!aabb3d_contains(near, own->hull.mesh.points.items[i]) ||
            !feel(other, own->hull.mesh.points.items[i], 0, query, &touch) ||
            vec3_dot(touch.point.normal, own->hull_normals.items[i]) > -0.1)
            continue;
        touch.key = 2 * i + is_first;
        touch.sides[1] = is_first ? touch.sides[0] : spot_at(i);
        if (is_first) {
            touch.sides[0] = spot_at(i);
            touch.point.normal = vec3_negate(touch.point.normal);
        }
        ARRAY_PUSH(found->touches, touch);
    }
}

void hull_touch_soft(Flesh *flesh, Flesh *other, ContactQuery query, SoftTouches *found) {
    hull_fit(flesh, true);
    hull_fit(other, true);
    found->touches.count = 0;
    touch_points_of(flesh, other, true, query, found);
    touch_points_of(other, flesh, false, query, found);
}
