#include "physics/fracture/cracks.h"

#include "core/math/mat3.h"
#include "core/model/piece.h"

// Corners of the polyhedra that stand for round shapes. They lack 1% and 0.16% of the volume.
enum { SPHERE_CORNERS = 600, CYLINDER_SIDES = 64 };

enum { ATTEMPTS = 12 };

// No piece is thinner than this fraction of its width, unless the body is.
#define MIN_FLATNESS 0.2

// How many times longer than wide a splinter tends to be.
#define GRAIN_STRETCH 6

// A body is a plate if it is thinner than this fraction of its width.
#define PLATE_FLATNESS 0.3

// Radial cracks, over the square root of the count of shards.
#define SPOKES 2.3

// Pieces stop getting finer within this fraction of the body's radius of the origin.
#define CORE_RADIUS 0.1

// On a piece: its volume over the mean, and its length over its width.
static const struct {
    double min_volume, max_elongation;
} LIMITS[] = {[CLEAVAGE_CHUNKS] = {0.07, 4},
              [CLEAVAGE_SHARDS] = {0.025, 12},
              [CLEAVAGE_SPLINTERS] = {0.04, 20}};

typedef ARRAY(Vec3) Corners;

typedef struct {
    Vec3 point, normal;
} Crack;

typedef struct {
    Cleavage cleavage;
    CrackOrigin origin;
    Random *random;
    Vec3 grain; // a unit vector
    Vec3 axis;  // that radial cracks meet in
    bool is_plate;
    double thickness, core, min_volume;
    Corners corners; // scratch
} Cutter;

// Along its principal axes, m^2.
static Vec3 variances(const ShapeData *piece) {
    return vec3_max(vec3_sub(vec3_splat(vec3_dot(piece->inertia, vec3_splat(0.5))), piece->inertia),
                    vec3_splat(0));
}

// Its thickness, width and length, as standard deviations.
static Vec3 dimensions(const ShapeData *piece) {
    Vec3 v = variances(piece);
    return (Vec3){sqrt(vec3_min_component(v)), sqrt(vec3_middle_component(v)),
                  sqrt(vec3_max_component(v))};
}

// A Fibonacci lattice, with each point's opposite, so that its centre is the sphere's.
static void add_sphere_corners(double radius, Corners *corners) {
    for (int i = 0; i < SPHERE_CORNERS / 2; i++) {
        double y = 1 - (2 * i + 1.0) / SPHERE_CORNERS, ring = sqrt(1 - y * y);
        SinCos turn = scalar_sin_cos_turns(0.3819660112501051 * i);
        Vec3 corner = vec3_scale((Vec3){ring * turn.cos, y, ring * turn.sin}, radius);
        ARRAY_PUSH(*corners, corner);
        ARRAY_PUSH(*corners, vec3_negate(corner));
    }
}

static ShapeData *whole_hull(Shape shape, Corners *corners) {
    if (shape.kind == SHAPE_SPHERE)
        add_sphere_corners(shape_radius(shape), corners);
    for (int i = 0; shape.kind == SHAPE_BOX && i < 8; i++)
        ARRAY_PUSH(*corners,
                   vec3_mul(shape.half, (Vec3){i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1}));
    for (int i = 0; shape.kind == SHAPE_CYLINDER && i < 2 * CYLINDER_SIDES; i++) {
        SinCos turn = scalar_sin_cos_turns((double)(i % CYLINDER_SIDES) / CYLINDER_SIDES);
        ARRAY_PUSH(*corners,
                   vec3_mul(shape.half, (Vec3){turn.cos, i < CYLINDER_SIDES ? 1 : -1, turn.sin}));
    }
    for (uint32_t i = 0; shape.kind == SHAPE_HULL && i < shape.shape_data->hull->vertex_count; i++)
        ARRAY_PUSH(*corners,
                   vec3_scale(shape.shape_data->hull->vertices[i], shape_data_scale(shape)));
    return shape_data_from_points(corners->items, corners->count);
}

// What lies behind the plane, or NULL.
static ShapeData *clip(const ShapeData *piece, Crack cut, Corners *corners) {
    const Hull *hull = piece->hull;
    corners->count = 0;
    for (uint32_t vertex = 0; vertex < hull->vertex_count; vertex++) {
        Vec3 from = vec3_add(hull->vertices[vertex], piece->centre);
        double depth = vec3_dot(vec3_sub(cut.point, from), cut.normal);
        if (depth < 0)
            continue;
        ARRAY_PUSH(*corners, from);
        FOR_EACH_SPOKE(edge, hull, vertex) {
            Vec3 to = vec3_add(hull->vertices[hull_edge_end(hull, edge)], piece->centre);
            double height = vec3_dot(vec3_sub(to, cut.point), cut.normal);
            if (height > 0)
                ARRAY_PUSH(*corners, vec3_lerp(from, to, depth / (depth + height)));
        }
    }
    return shape_data_from_points(corners->items, corners->count);
}

static bool is_sound(const Cutter *cutter, const ShapeData *part, const ShapeData *piece) {
    if (!part || part->volume < cutter->min_volume)
        return false;
    Vec3 own = dimensions(part), before = dimensions(piece);
    return own.x >= scalar_min(MIN_FLATNESS * own.y, 0.7 * cutter->thickness) &&
           own.z / own.y <=
               scalar_max(LIMITS[cutter->cleavage].max_elongation, before.z / before.y);
}

// A point near its middle.
static Vec3 inner_point(const Cutter *cutter, const ShapeData *piece, double spread) {
    const Hull *hull = piece->hull;
    size_t vertex = (size_t)random_uniform(cutter->random, 0, hull->vertex_count);
    return vec3_add_scaled(piece->centre, hull->vertices[vertex],
                           random_uniform(cutter->random, 0, spread));
}

static Vec3 squeeze_grain(const Cutter *cutter, Vec3 vector) {
    double squeeze = cutter->cleavage == CLEAVAGE_SPLINTERS ? 1 - 1.0 / GRAIN_STRETCH : 0;
    return vec3_add_scaled(vector, cutter->grain, -squeeze * vec3_dot(vector, cutter->grain));
}

// Mostly across the piece's length, and toward the origin. Wood is cut as a chunk would be, in a
// space that is squeezed along its grain.
static Crack chunk_cut(const Cutter *cutter, const ShapeData *piece) {
    Mat3 covariance = mat3_from_eigen(piece->principal_axes, variances(piece));
    Vec3 lengthwise = squeeze_grain(
        cutter, mat3_apply(&covariance, squeeze_grain(cutter, random_direction(cutter->random))));
    Vec3 normal =
        vec3_add_scaled(vec3_normalize(lengthwise), random_direction(cutter->random), 0.45);
    Vec3 point = inner_point(cutter, piece, 0.3);
    Vec3 inward = vec3_sub(cutter->origin.point, point);
    inward = vec3_clamp_length(inward, 2 * dimensions(piece).z);
    return (Crack){vec3_add_scaled(point, inward, random_uniform(cutter->random, 0, 0.55)),
                   vec3_normalize(squeeze_grain(cutter, normal))};
}

// Through the section that failed. In wood it runs aslant, along the grain.
static Crack severing_cut(const Cutter *cutter) {
    Vec3 normal = vec3_add_scaled(cutter->origin.section, random_direction(cutter->random), 0.4);
    return (Crack){cutter->origin.hinge, vec3_normalize(squeeze_grain(cutter, normal))};
}

static Crack radial_cut(const Cutter *cutter, const ShapeData *piece) {
    Vec3 outward = vec3_sub(inner_point(cutter, piece, 0.3), cutter->origin.point);
    return (Crack){cutter->origin.point, vec3_normalize(vec3_cross(cutter->axis, outward))};
}

static Crack ring_cut(const Cutter *cutter, const ShapeData *piece) {
    Vec3 outward = vec3_sub(piece->centre, cutter->origin.point);
    Vec3 normal = vec3_add_scaled(vec3_normalize(outward), random_direction(cutter->random), 0.6);
    Vec3 inward = vec3_clamp_length(outward, 4 * dimensions(piece).z);
    return (Crack){
        vec3_add_scaled(piece->centre, inward, -random_uniform(cutter->random, 0.05, 0.45)),
        vec3_normalize(cutter->is_plate ? vec3_reject(normal, cutter->axis) : normal)};
}

static Crack choose_cut(const Cutter *cutter, const ShapeData *piece, size_t pieces, bool is_radial,
                        int attempt) {
    if (3 * attempt >= 2 * ATTEMPTS)
        return chunk_cut(cutter, piece);
    if (cutter->cleavage == CLEAVAGE_SHARDS)
        return is_radial || random_uniform(cutter->random, 0, 1) < 0.3 ? radial_cut(cutter, piece)
                                                                       : ring_cut(cutter, piece);
    return pieces == 1 && !vec3_is_zero(cutter->origin.section) ? severing_cut(cutter)
                                                                : chunk_cut(cutter, piece);
}

// Replaces the piece with one part, and appends the other.
static bool split(Cutter *cutter, Fragments *fragments, size_t index, bool is_radial) {
    ShapeData *piece = fragments->items[index];
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        Crack cut = choose_cut(cutter, piece, fragments->count, is_radial, attempt);
        if (!(vec3_length(cut.normal) > 0.5))
            continue;
        ShapeData *back = clip(piece, cut, &cutter->corners), *front = NULL;
        if (is_sound(cutter, back, piece))
            front = clip(piece, (Crack){cut.point, vec3_negate(cut.normal)}, &cutter->corners);
        if (is_sound(cutter, front, piece)) {
            shape_data_destroy(piece);
            fragments->items[index] = back;
            ARRAY_PUSH(*fragments, front); // NOLINT(bugprone-sizeof-expression): it holds pointers
            return true;
        }
        if (back)
            shape_data_destroy(back);
        if (front)
            shape_data_destroy(front);
    }
    return false;
}

static double coarseness(const Cutter *cutter, const ShapeData *piece) {
    double distance = vec3_distance(piece->centre, cutter->origin.point) + cutter->core;
    return piece->volume / (distance * sqrt(distance));
}

static void measure_whole(Cutter *cutter, const ShapeData *whole, int count) {
    Vec3 size = dimensions(whole), v = variances(whole);
    int thinnest = v.x == vec3_min_component(v) ? 0 : v.y == vec3_min_component(v) ? 1 : 2;
    cutter->is_plate = size.x < PLATE_FLATNESS * size.y;
    cutter->axis = cutter->is_plate ? quat_rotate(whole->principal_axes, vec3_axis(thinnest))
                                    : cutter->origin.direction;
    cutter->thickness = size.x;
    cutter->core = CORE_RADIUS * whole->bounding_radius;
    cutter->min_volume = LIMITS[cutter->cleavage].min_volume * whole->volume / count;
}

void cracks_cut(Shape shape, Cleavage cleavage, CrackOrigin origin, int count, Random *random,
                Fragments *fragments) {
    Cutter cutter = {cleavage, origin, random, shape_grain(shape)};
    ShapeData *whole = whole_hull(shape, &cutter.corners);
    bool *is_final = memory_new((size_t)count, sizeof *is_final);
    if (whole) {
        measure_whole(&cutter, whole, count);
        ARRAY_PUSH(*fragments, whole); // NOLINT(bugprone-sizeof-expression): it holds pointers
    }
    while (fragments->count < (size_t)count) {
        size_t coarsest = 0;
        double most = 0;
        for (size_t i = 0; i < fragments->count; i++) {
            double own = is_final[i] ? 0 : coarseness(&cutter, fragments->items[i]);
            coarsest = own > most ? i : coarsest;
            most = scalar_max(most, own);
        }
        if (most == 0)
            break;
        is_final[coarsest] =
            !split(&cutter, fragments, coarsest, (double)fragments->count < SPOKES * sqrt(count));
    }
    free(is_final);
    free(cutter.corners.items);
}
