// Support features: the face, edge or vertex of a convex shape that best faces a direction.
#include "physics/collide/patch.h"

enum { RIM_VERTICES = 8 };

// A disc that is tilted by less than this lies flat, and has no lowest point, rad.
#define FLAT_DISC 1e-5

static Vec3 to_world(const Convex *convex, Vec3 local) {
    return vec3_add(convex->centre, mat3_apply(&convex->axes, local));
}

static bool is_within(double cosine, double sine) {
    return cosine > 0 && cosine * cosine >= 1 - sine * sine;
}

static void set_edge(Feature *feature, Vec3 top, Vec3 other, bool is_level) {
    feature->count = 1 + is_level;
    feature->vertices[0] = top;
    feature->vertices[1] = other;
}

static void box_feature(const Convex *box, Vec3 local, Slopes slopes, Feature *feature) {
    const double facing[3] = {local.x, local.y, local.z},
                 half[3] = {box->half.x, box->half.y, box->half.z};
    Vec3 size = vec3_abs(local), arms[3];
    int axis = size.x >= size.y && size.x >= size.z ? 0 : 2 - (size.y >= size.z);
    int i = (axis + 1) % 3, j = (axis + 2) % 3;
    for (int k = 0; k < 3; k++)
        arms[k] = vec3_scale(box->axes.column[k], copysign(half[k], facing[k]));
    Vec3 middle = vec3_add(box->centre, arms[axis]);
    if (!is_within(fabs(facing[axis]), slopes.face)) {
        int along = fabs(facing[i]) < fabs(facing[j]) ? i : j;
        middle = vec3_add(middle, arms[i + j - along]);
        set_edge(feature, vec3_add(middle, arms[along]), vec3_sub(middle, arms[along]),
                 fabs(facing[along]) <= slopes.edge);
        return;
    }
    double sign = copysign(1, facing[axis]);
    Vec3 first = vec3_scale(box->axes.column[i], sign * half[i]),
         second = vec3_scale(box->axes.column[j], half[j]);
    feature->count = 4;
    feature->normal = vec3_scale(box->axes.column[axis], sign);
    feature->vertices[0] = vec3_add(middle, vec3_add(first, second));
    feature->vertices[1] = vec3_sub(middle, vec3_sub(first, second));
    feature->vertices[2] = vec3_sub(middle, vec3_add(first, second));
    feature->vertices[3] = vec3_add(middle, vec3_sub(first, second));
}

// The vertices are fixed in the body, so they persist from step to step, but for the one nearest to
// the rim's support point, which moves there.
static void set_disc(const Convex *convex, Vec3 direction, double height, Feature *feature) {
    static const double cosines[RIM_VERTICES] = {1,  M_SQRT1_2,  0, -M_SQRT1_2,
                                                 -1, -M_SQRT1_2, 0, M_SQRT1_2};
    double sign = copysign(1, height), radius = convex->half.x;
    Vec3 u = vec3_scale(convex->axes.column[0], radius),
         v = vec3_scale(convex->axes.column[2], sign * radius);
    feature->count = RIM_VERTICES;
    feature->radius = radius;
    feature->normal = vec3_scale(convex->axes.column[1], sign);
    feature->centre = vec3_add_scaled(convex->centre, convex->axes.column[1], height);
    double on_u = vec3_dot(u, direction), on_v = vec3_dot(v, direction), highest = -INFINITY;
    int top = 0;
    for (int k = 0; k < RIM_VERTICES; k++) {
        double x = cosines[k], z = cosines[(k + 2) % RIM_VERTICES], rise = x * on_u + z * on_v;
        feature->vertices[k] = vec3_add_scaled(vec3_add_scaled(feature->centre, u, x), v, z);
        top = rise > highest ? k : top;
        highest = scalar_max(highest, rise);
    }
    if (highest > FLAT_DISC * radius) {
        double scale = 1 / sqrt(on_u * on_u + on_v * on_v);
        feature->vertices[top] =
            vec3_add_scaled(vec3_add_scaled(feature->centre, u, on_u * scale), v, on_v * scale);
    }
}

// A capsule or a cylinder's side is its axis, padded by its radius.
static void set_side(const Convex *convex, double facing, Slopes slopes, Feature *feature) {
    Vec3 arm = vec3_scale(convex->axes.column[1], copysign(convex->half.y, facing));
    set_edge(feature, vec3_add(convex->centre, arm), vec3_sub(convex->centre, arm),
             fabs(facing) <= slopes.edge);
}

static void cylinder_feature(const Convex *cylinder, Vec3 direction, double facing, Slopes slopes,
                             Feature *feature) {
    if (is_within(fabs(facing), scalar_min(slopes.face, M_SQRT1_2))) {
        set_disc(cylinder, direction, copysign(cylinder->half.y, facing), feature);
        return;
    }
    feature->count = 1;
    feature->vertices[0] = convex_support(cylinder, direction);
    if (fabs(facing) > slopes.edge)
        return;
    // The line along the side from that point, moved inward by the radius along the direction.
    feature->padding = cylinder->half.x;
    Vec3 top = vec3_add_scaled(feature->vertices[0], direction, -feature->padding);
    set_edge(
        feature, top,
        vec3_add_scaled(top, cylinder->axes.column[1], -copysign(2 * cylinder->half.y, facing)),
        true);
}

static void cone_feature(const Convex *cone, Vec3 direction, Vec3 local, Slopes slopes,
                         Feature *feature) {
    Vec3 radial = vec3_normalize((Vec3){local.x, 0, local.z});
    Vec3 apex = {0, cone->half.y, 0},
         rim = {radial.x * cone->half.x, -cone->half.y / 3, radial.z * cone->half.x};
    double rise = vec3_dot(vec3_normalize(vec3_sub(apex, rim)), local);
    if (is_within(-local.y, scalar_min(slopes.face, -rise)))
        set_disc(cone, direction, rim.y, feature);
    else
        set_edge(feature, to_world(cone, rise > 0 ? apex : rim),
                 to_world(cone, rise > 0 ? rim : apex), fabs(rise) <= slopes.edge);
}

// The sine of the angle at which an edge falls away, squared.
static double slope_squared(Vec3 edge, Vec3 direction) {
    double fall = vec3_dot(edge, direction);
    return fall * fall / (vec3_dot(edge, edge) + 1e-300);
}

static void triangle_feature(const Convex *triangle, Vec3 direction, Slopes slopes,
                             Feature *feature) {
    const Vec3 *at = triangle->facet.at;
    Vec3 normal = vec3_normalize(facet_normal(&triangle->facet));
    double facing = vec3_dot(normal, direction);
    if (is_within(fabs(facing), slopes.face)) {
        feature->count = 3;
        feature->normal = vec3_scale(normal, copysign(1, facing));
        for (int k = 0; k < 3; k++)
            feature->vertices[k] = at[facing < 0 ? 2 - k : k];
        return;
    }
    int top = 0;
    for (int k = 1; k < 3; k++)
        top = vec3_dot(vec3_sub(at[k], at[top]), direction) > 0 ? k : top;
    Vec3 next = at[(top + 1) % 3], previous = at[(top + 2) % 3];
    double to_next = slope_squared(vec3_sub(next, at[top]), direction),
           to_previous = slope_squared(vec3_sub(previous, at[top]), direction);
    set_edge(feature, at[top], to_next < to_previous ? next : previous,
             scalar_min(to_next, to_previous) <= slopes.edge * slopes.edge);
}

static Vec3 hull_vertex(const Convex *convex, uint32_t index) {
    return to_world(convex, vec3_scale(convex->hull->vertices[index], convex->scale));
}

// Of a face with too many vertices, an even sample.
static void set_hull_face(const Convex *convex, const HullFace *face, Feature *feature) {
    uint32_t count = face->count < FEATURE_MAX_VERTICES ? face->count : FEATURE_MAX_VERTICES;
    feature->count = (int)count;
    feature->normal = mat3_apply(&convex->axes, face->normal);
    for (uint32_t k = 0; k < count; k++) {
        uint32_t edge = face->first + (count == face->count ? k : k * face->count / count);
        feature->vertices[k] = hull_vertex(convex, convex->hull->edges[edge].origin);
    }
}

static void hull_feature(const Convex *convex, Vec3 local, Slopes slopes, Feature *feature) {
    const Hull *hull = convex->hull;
    uint32_t top = hull_support_vertex(hull, local, convex->start), end = top;
    const HullFace *face = hull->faces;
    double facing = -INFINITY, least = INFINITY;
    FOR_EACH_SPOKE(edge, hull, top) {
        const HullFace *other = &hull->faces[hull->edges[edge].face];
        uint32_t vertex = hull_edge_end(hull, edge);
        double cosine = vec3_dot(other->normal, local),
               slope = slope_squared(vec3_sub(hull->vertices[vertex], hull->vertices[top]), local);
        face = cosine > facing ? other : face;
        facing = scalar_max(facing, cosine);
        end = slope < least ? vertex : end;
        least = scalar_min(least, slope);
    }
    if (is_within(facing, slopes.face))
        set_hull_face(convex, face, feature);
    else
        set_edge(feature, hull_vertex(convex, top), hull_vertex(convex, end),
                 least <= slopes.edge * slopes.edge);
}

void convex_feature(const Convex *convex, Vec3 direction, Slopes slopes, Feature *feature) {
    Vec3 local = mat3_apply_transposed(&convex->axes, direction);
    feature->padding = convex->radius;
    feature->radius = 0;
    switch (convex->kind) {
    case CONVEX_POINT:
    case CONVEX_ELLIPSOID:
        feature->count = 1;
        feature->vertices[0] = convex_support(convex, direction);
        break;
    case CONVEX_SEGMENT:
        set_side(convex, local.y, slopes, feature);
        break;
    case CONVEX_TRIANGLE:
        triangle_feature(convex, direction, slopes, feature);
        break;
    case CONVEX_CONE:
        cone_feature(convex, direction, local, slopes, feature);
        break;
    case CONVEX_HULL:
        hull_feature(convex, local, slopes, feature);
        break;
    case CONVEX_BOX:
        box_feature(convex, local, slopes, feature);
        break;
    case CONVEX_CYLINDER:
        cylinder_feature(convex, direction, local.y, slopes, feature);
        break;
    }
}
