// Quickhull (Barber, Dobkin and Huhdanpaa 1996). Every decision is exact, so duplicate and coplanar
// points cannot break the topology, and every machine finds the same hull. Qhull is not used: it
// decides in floating point, as its packager compiled it, and the hull reaches the keyframes.
#include "core/geom/quickhull.h"

#define NONE UINT32_MAX

// Bounds the rounding error of an orientation determinant in doubles.
#define ORIENTATION_ERROR (0x1p-47 * QUICKHULL_GRID * QUICKHULL_GRID * QUICKHULL_GRID)

__extension__ typedef __int128 Int128;

// The points that lie outside a triangle, as a linked list with the furthest first.
typedef struct {
    uint32_t first;
    bool is_deleted;
    double height; // of the first, times the length of the normal
} OutsideSet;

typedef struct {
    const Vec3 *points;
    uint32_t *next;          // by point, in its outside set
    uint32_t *cone_by_start; // by point of the horizon: the new triangle whose base starts there
    HullTriangles triangles;
    ARRAY(OutsideSet) outside; // by triangle
    Indices visible;
} Quickhull;

static bool is_exactly_above(const Vec3 *points, const uint32_t at[3], Vec3 point) {
    Vec3 u = vec3_sub(points[at[1]], points[at[0]]), v = vec3_sub(points[at[2]], points[at[0]]),
         w = vec3_sub(point, points[at[0]]);
    Int128 determinant = 0;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        determinant += ((Int128)(int64_t)vec3_at(u, j) * (int64_t)vec3_at(v, k) -
                        (Int128)(int64_t)vec3_at(u, k) * (int64_t)vec3_at(v, j)) *
                       (int64_t)vec3_at(w, i);
    }
    return determinant > 0;
}

static inline bool is_above(const Quickhull *hull, uint32_t index, uint32_t point, double *height) {
    const HullTriangle *triangle = &hull->triangles.items[index];
    *height =
        vec3_dot(triangle->normal, vec3_sub(hull->points[point], hull->points[triangle->at[0]]));
    return fabs(*height) > ORIENTATION_ERROR
               ? *height > 0
               : is_exactly_above(hull->points, triangle->at, hull->points[point]);
}

static uint32_t add_triangle(Quickhull *hull, HullTriangle triangle) {
    Facet facet =
        facet_of(hull->points, (Triangle){{triangle.at[0], triangle.at[1], triangle.at[2]}});
    triangle.normal = facet_normal(&facet);
    ARRAY_PUSH(hull->outside, (OutsideSet){.first = NONE});
    return (uint32_t)ARRAY_PUSH(hull->triangles, triangle);
}

// Gives the point to a triangle that it is outside, from `first` on, if there is one.
static void assign_point(Quickhull *hull, uint32_t point, uint32_t first) {
    for (uint32_t i = first; i < hull->triangles.count; i++) {
        double height;
        if (!is_above(hull, i, point, &height))
            continue;
        OutsideSet *set = &hull->outside.items[i];
        bool is_furthest = set->first == NONE || height > set->height;
        uint32_t *link = is_furthest ? &set->first : &hull->next[set->first];
        hull->next[point] = *link;
        *link = point;
        set->height = is_furthest ? height : set->height;
        return;
    }
}

// The point furthest from the affine subspace through `origin` that the orthonormal axes span.
static uint32_t furthest_point(const Vec3 *points, uint32_t count, Vec3 origin, const Vec3 *axes,
                               int dimension, Vec3 *offset) {
    uint32_t furthest = 0;
    double max_square = -1;
    for (uint32_t i = 0; i < count; i++) {
        Vec3 away = vec3_sub(points[i], origin);
        for (int k = 0; k < dimension; k++)
            away = vec3_reject(away, axes[k]);
        if (vec3_dot(away, away) > max_square) {
            max_square = vec3_dot(away, away);
            furthest = i;
            *offset = away;
        }
    }
    return furthest;
}

static bool add_first_tetrahedron(Quickhull *hull, uint32_t count, double min_thickness) {
    Vec3 axes[3] = {{0}}, offset = {0};
    uint32_t at[4] = {furthest_point(hull->points, count, hull->points[0], axes, 0, &offset)};
    for (int k = 0; k < 3; k++) {
        at[k + 1] = furthest_point(hull->points, count, hull->points[at[0]], axes, k, &offset);
        if (vec3_length(offset) <= min_thickness)
            return false;
        axes[k] = vec3_normalize(offset);
    }
    bool is_inverted = is_exactly_above(hull->points, at, hull->points[at[3]]);
    uint32_t a = at[is_inverted], b = at[!is_inverted], c = at[2], d = at[3];
    add_triangle(hull, (HullTriangle){{a, b, c}, {1, 2, 3}});
    add_triangle(hull, (HullTriangle){{b, a, d}, {0, 3, 2}});
    add_triangle(hull, (HullTriangle){{c, b, d}, {0, 1, 3}});
    add_triangle(hull, (HullTriangle){{a, c, d}, {0, 2, 1}});
    return true;
}

// Deletes the triangles that the eye sees, and joins it to their horizon with a cone of new ones.
static void replace_visible(Quickhull *hull, uint32_t seed, uint32_t eye) {
    hull->visible.count = 0;
    ARRAY_PUSH(hull->visible, seed);
    hull->outside.items[seed].is_deleted = true;
    for (size_t i = 0; i < hull->visible.count; i++) {
        HullTriangle old = hull->triangles.items[hull->visible.items[i]];
        for (int k = 0; k < 3; k++) {
            uint32_t other = old.across[k], from = old.at[k], to = old.at[(k + 1) % 3];
            double height;
            if (hull->outside.items[other].is_deleted)
                continue;
            if (is_above(hull, other, eye, &height)) {
                hull->outside.items[other].is_deleted = true;
                ARRAY_PUSH(hull->visible, other);
                continue;
            }
            uint32_t added = add_triangle(hull, (HullTriangle){{from, to, eye}, {other}});
            HullTriangle *kept = &hull->triangles.items[other];
            kept->across[hull_triangle_corner(kept, to)] = hull->cone_by_start[from] = added;
        }
    }
}

static void add_furthest_point(Quickhull *hull, uint32_t seed) {
    uint32_t eye = hull->outside.items[seed].first, first_new = (uint32_t)hull->triangles.count;
    hull->outside.items[seed].first = hull->next[eye];
    replace_visible(hull, seed, eye);
    HullTriangle *triangles = hull->triangles.items;
    for (uint32_t i = first_new; i < hull->triangles.count; i++) {
        triangles[i].across[1] = hull->cone_by_start[triangles[i].at[1]];
        triangles[triangles[i].across[1]].across[2] = i;
    }
    for (size_t i = 0; i < hull->visible.count; i++) {
        uint32_t point = hull->outside.items[hull->visible.items[i]].first;
        while (point != NONE) {
            uint32_t next = hull->next[point];
            assign_point(hull, point, first_new);
            point = next;
        }
    }
}

static void drop_deleted(Quickhull *hull) {
    HullTriangle *triangles = hull->triangles.items;
    uint32_t kept = 0;
    for (size_t i = 0; i < hull->triangles.count; i++) {
        hull->outside.items[i].first = kept; // now its new index
        triangles[kept] = triangles[i];
        kept += !hull->outside.items[i].is_deleted;
    }
    hull->triangles.count = kept;
    for (uint32_t i = 0; i < kept; i++)
        for (int k = 0; k < 3; k++)
            triangles[i].across[k] = hull->outside.items[triangles[i].across[k]].first;
}

bool quickhull(const Vec3 *points, uint32_t count, double min_thickness, HullTriangles *triangles) {
    uint32_t *links = memory_new(2 * (size_t)count, sizeof *links);
    Quickhull hull = {points, links, links + count, *triangles};
    hull.triangles.count = 0;
    ARRAY_RESERVE(hull.triangles, 128);
    ARRAY_RESERVE(hull.outside, 128);
    bool is_solid = count >= 4 && add_first_tetrahedron(&hull, count, min_thickness);
    for (uint32_t i = 0; is_solid && i < count; i++)
        assign_point(&hull, i, 0);
    for (uint32_t i = 0; i < hull.triangles.count; i++)
        if (!hull.outside.items[i].is_deleted && hull.outside.items[i].first != NONE)
            add_furthest_point(&hull, i);
    drop_deleted(&hull);
    *triangles = hull.triangles;
    free(links);
    free(hull.outside.items);
    free(hull.visible.items);
    return is_solid;
}
