// Clipping of two features against each other, along the contact normal. Edges are clipped one at a
// time (Cyrus and Beck, 1978), which lets a face be a true circle.
#include "physics/collide/patch.h"

// Between a circle of unit radius and one side of its inscribed octagon.
#define OCTAGON_SEGMENT_AREA 0.039146

// A face, extruded along the contact normal.
typedef struct {
    const Feature *face;
    Vec3 direction;                   // the contact normal, pointing out of the face
    Vec3 gradient;                    // of the height above the face along it
    Vec3 sides[FEATURE_MAX_VERTICES]; // a polygon's: outward unit normals
} Prism;

static void prism_init(Prism *prism, const Feature *face, Vec3 direction) {
    prism->face = face;
    prism->direction = direction;
    prism->gradient = vec3_scale(face->normal, 1 / vec3_dot(face->normal, direction));
    for (int from = face->count - 1, to = 0; face->radius == 0 && to < face->count; from = to++) {
        Vec3 side = vec3_cross(vec3_sub(face->vertices[to], face->vertices[from]), direction);
        prism->sides[to] = vec3_scale(side, 1 / (vec3_length(side) + 1e-300));
    }
}

static double height_above(const Prism *prism, Vec3 point) {
    return vec3_dot(vec3_sub(point, prism->face->vertices[0]), prism->gradient);
}

// From a disc's centre to the point's projection.
static Vec3 disc_offset(const Prism *prism, Vec3 point) {
    return vec3_add_scaled(vec3_sub(point, prism->face->centre), prism->direction,
                           -height_above(prism, point));
}

static double beyond_side(const Prism *prism, int side, Vec3 point) {
    return vec3_dot(vec3_sub(point, prism->face->vertices[side]), prism->sides[side]);
}

static bool prism_contains(const Prism *prism, Vec3 point, double slop) {
    if (prism->face->radius > 0) {
        Vec3 offset = disc_offset(prism, point);
        double reach = prism->face->radius + slop;
        return vec3_dot(offset, offset) <= reach * reach;
    }
    double beyond = -INFINITY;
    for (int side = 0; side < prism->face->count; side++)
        beyond = scalar_max(beyond, beyond_side(prism, side, point));
    return beyond <= slop;
}

// Fractions of the way along a segment. It is empty if it leaves before it enters.
typedef struct {
    double enter, leave;
} Interval;

static Interval clip_to_disc(const Prism *prism, Vec3 from, Vec3 to) {
    Vec3 start = disc_offset(prism, from), edge = vec3_sub(disc_offset(prism, to), start);
    double inverse = 1 / (vec3_dot(edge, edge) + 1e-300), radius = prism->face->radius;
    double middle = -vec3_dot(start, edge) * inverse,
           square = middle * middle + (radius * radius - vec3_dot(start, start)) * inverse;
    return square > 0 ? (Interval){middle - sqrt(square), middle + sqrt(square)} : (Interval){1, 0};
}

// An edge within `slop` of a side is not cut by it, so that flush faces do not gain and lose points
// through rounding.
static Interval clip_to_polygon(const Prism *prism, Vec3 from, Vec3 to, double slop) {
    Interval inside = {0, 1};
    for (int side = 0; side < prism->face->count; side++) {
        double start = beyond_side(prism, side, from), end = beyond_side(prism, side, to);
        if (start > slop && end > slop)
            return (Interval){1, 0};
        if (start > slop)
            inside.enter = scalar_max(inside.enter, start / (start - end));
        if (end > slop)
            inside.leave = scalar_min(inside.leave, start / (start - end));
    }
    return inside;
}

// For a point of the feature `own`, over the prism's face.
static bool add_point(Patch *patch, const Prism *prism, const Feature *own, Vec3 point,
                      double margin) {
    double gap = height_above(prism, point) - prism->face->padding - own->padding;
    patch->points[patch->count] =
        (ManifoldPoint){vec3_add_scaled(point, prism->direction, -own->padding - gap / 2), gap};
    patch->count += gap <= margin;
    return gap <= margin;
}

// Returns a bit for each vertex that is inside.
static unsigned add_vertices(Patch *patch, const Prism *prism, const Feature *own, double slop,
                             double margin) {
    unsigned inside = 0;
    for (int k = 0; k < own->count; k++) {
        if (!prism_contains(prism, own->vertices[k], slop))
            continue;
        inside |= 1U << k;
        if (add_point(patch, prism, own, own->vertices[k], margin))
            patch->rim_area += OCTAGON_SEGMENT_AREA * own->radius * own->radius;
    }
    return inside;
}

static void add_crossings(Patch *patch, const Prism *prism, const Feature *own, unsigned inside,
                          ContactQuery query) {
    int edges = own->count > 2 ? own->count : own->count - 1;
    for (int i = 0; i < edges; i++) {
        int j = i + 1 < own->count ? i + 1 : 0;
        bool starts_in = inside >> i & 1, ends_in = inside >> j & 1;
        if (starts_in && ends_in)
            continue;
        Vec3 from = own->vertices[i], to = own->vertices[j];
        Interval span = prism->face->radius > 0 ? clip_to_disc(prism, from, to)
                                                : clip_to_polygon(prism, from, to, query.slop);
        if (scalar_max(span.enter, 0) >= scalar_min(span.leave, 1))
            continue;
        if (!starts_in)
            add_point(patch, prism, own, vec3_lerp(from, to, span.enter), query.margin);
        if (!ends_in)
            add_point(patch, prism, own, vec3_lerp(from, to, span.leave), query.margin);
        // A point on the rim takes about this much off the area that lies beyond the octagon.
        patch->rim_area -= (2 - starts_in - ends_in) * OCTAGON_SEGMENT_AREA * 0.4 *
                           prism->face->radius * prism->face->radius;
    }
}

void patch_clip(Patch *patch, const Feature *a, const Feature *b, Vec3 normal, ContactQuery query) {
    // The edges of b are clipped to a, which should be the larger disc if there is one.
    if (a->count < 3 || b->radius > a->radius) {
        patch_clip(patch, b, a, vec3_negate(normal), query);
        return;
    }
    Prism prism;
    prism_init(&prism, a, normal);
    unsigned inside = add_vertices(patch, &prism, b, query.slop, query.margin);
    if (inside + 1 == 1U << b->count)
        return;
    add_crossings(patch, &prism, b, inside, query);
    if (b->count < 3)
        return;
    prism_init(&prism, b, vec3_negate(normal));
    add_vertices(patch, &prism, a, query.slop, query.margin);
}

void patch_add_edges(Patch *patch, const Feature *a, const Feature *b, Vec3 normal, Vec3 excluded,
                     ContactQuery query) {
    Vec3 edge = vec3_sub(a->vertices[1], a->vertices[0]),
         other = vec3_sub(b->vertices[1], b->vertices[0]);
    if (!lie_side_by_side(edge, other, query))
        return;
    double square = vec3_dot(edge, edge), span = vec3_dot(edge, other);
    double start = vec3_dot(vec3_sub(b->vertices[0], a->vertices[0]), edge);
    double ends[2] = {scalar_clamp(start, 0, square), scalar_clamp(start + span, 0, square)};
    for (int k = 0; k < 2 && ends[0] != ends[1]; k++) {
        Vec3 on_a = vec3_add_scaled(a->vertices[0], edge, ends[k] / square);
        Vec3 between =
            vec3_sub(vec3_add_scaled(b->vertices[0], other, (ends[k] - start) / span), on_a);
        // An end that lies to one side of the other edge has further to go.
        double height = vec3_dot(between, normal);
        Vec3 aside = vec3_add_scaled(between, normal, -height);
        double gap = (height > 0 ? vec3_length(between) : height + vec3_length(aside)) -
                     a->padding - b->padding;
        double share = (a->padding + 1e-100) / (a->padding + b->padding + 2e-100);
        Vec3 middle = vec3_add_scaled(vec3_add_scaled(on_a, aside, share), normal,
                                      (height + a->padding - b->padding) / 2);
        patch->points[patch->count] = (ManifoldPoint){middle, gap};
        patch->count += gap <= query.margin && vec3_dot(aside, excluded) <= 0;
    }
}

void patch_add_closest(Patch *patch, const Convex *a, const Convex *b, const Separation *closest,
                       ContactQuery query) {
    ManifoldPoint point = closest_point(a, b, closest);
    for (int k = 0; k < patch->count; k++)
        if (patch->points[k].gap <= point.gap + 0.1 * query.slop + separation_tolerance(a, b))
            return;
    patch->points[patch->count++] = point;
}
