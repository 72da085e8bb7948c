// Face merging by region growing, from the largest triangles first, whose planes are the most
// precise. A region that is not a convex polygon stays as triangles. Vertices inside a face or
// along an edge are then dropped. A "side" is 3 * triangle + corner: the edge from that corner.
#include "core/geom/hull_faces.h"

#define NONE UINT32_MAX

typedef struct {
    const HullTriangle *triangles;
    const Vec3 *grid;
    double tolerance;
    uint32_t *face_of;        // by triangle, counted from 1
    uint32_t *edge_of;        // by side of a face's outline: its half-edge
    uint32_t *side_from;      // by point: where the newest outline leaves it
    uint32_t *degree;         // by point: how many outlines have it; 0 once it is dropped
    uint32_t *vertex_of;      // by point, counted from 1
    ARRAY(HullFace) faces;    // each a range of `outlines`
    Indices region, outlines; // triangles; sides
} Merger;

static uint32_t side_start(const Merger *merger, uint32_t side) {
    return merger->triangles[side / 3].at[side % 3];
}

static uint32_t side_end(const Merger *merger, uint32_t side) {
    return merger->triangles[side / 3].at[(side + 1) % 3];
}

static uint32_t side_twin(const Merger *merger, uint32_t side) {
    uint32_t other = merger->triangles[side / 3].across[side % 3];
    return 3 * other +
           (uint32_t)hull_triangle_corner(&merger->triangles[other], side_end(merger, side));
}

static bool is_in_plane(const Merger *merger, const HullTriangle *plane, uint32_t point) {
    double height =
        vec3_dot(plane->normal, vec3_sub(merger->grid[point], merger->grid[plane->at[0]]));
    return height * height <=
           merger->tolerance * merger->tolerance * vec3_dot(plane->normal, plane->normal);
}

static bool is_flush(const Merger *merger, const HullTriangle *plane, uint32_t side) {
    uint32_t twin = side_twin(merger, side);
    return is_in_plane(merger, plane, merger->triangles[twin / 3].at[(twin + 2) % 3]);
}

// Returns the region's normal.
static Vec3 grow_region(Merger *merger, uint32_t seed) {
    Vec3 sum = {0};
    merger->region.count = 0;
    ARRAY_PUSH(merger->region, seed);
    merger->face_of[seed] = (uint32_t)merger->faces.count + 1;
    for (size_t i = 0; i < merger->region.count; i++) {
        uint32_t index = merger->region.items[i];
        sum = vec3_add(sum, merger->triangles[index].normal);
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t other = merger->triangles[index].across[k];
            if (merger->face_of[other] ||
                !is_flush(merger, &merger->triangles[seed], 3 * index + k))
                continue;
            merger->face_of[other] = merger->face_of[seed];
            ARRAY_PUSH(merger->region, other);
        }
    }
    return vec3_normalize(sum);
}

// Appends the region's outline. Fails unless it is one simple loop.
static bool trace_outline(Merger *merger) {
    uint32_t start = NONE, length = 0;
    for (size_t i = 0; i < merger->region.count; i++) {
        uint32_t index = merger->region.items[i];
        for (uint32_t k = 0; k < 3; k++) {
            if (merger->face_of[merger->triangles[index].across[k]] == merger->face_of[index])
                continue;
            start = merger->side_from[merger->triangles[index].at[k]] = 3 * index + k;
            length++;
        }
    }
    for (uint32_t side = start; length--;) {
        ARRAY_PUSH(merger->outlines, side);
        side = merger->side_from[side_end(merger, side)];
        if (side == start)
            return !length;
    }
    return false;
}

// How far the middle point is outside the chord between the others, seen along the normal.
static double bulge(const Vec3 *grid, uint32_t from, uint32_t middle, uint32_t to, Vec3 normal) {
    return vec3_dot(vec3_normalize(vec3_cross(vec3_sub(grid[to], grid[from]), normal)),
                    vec3_sub(grid[middle], grid[from]));
}

static bool is_convex(const Merger *merger, HullFace face) {
    const uint32_t *sides = merger->outlines.items + face.first;
    for (uint32_t i = 0, before = face.count - 1; i < face.count; before = i++)
        if (bulge(merger->grid, side_start(merger, sides[before]), side_start(merger, sides[i]),
                  side_end(merger, sides[i]), face.normal) < -2 * merger->tolerance)
            return false;
    return true;
}

static void add_triangle_face(Merger *merger, uint32_t index) {
    HullFace face = {vec3_normalize(merger->triangles[index].normal), 0,
                     (uint32_t)merger->outlines.count, 3};
    merger->face_of[index] = (uint32_t)ARRAY_PUSH(merger->faces, face) + 1;
    for (uint32_t k = 0; k < 3; k++)
        ARRAY_PUSH(merger->outlines, 3 * index + k);
}

static void add_region(Merger *merger, uint32_t seed) {
    HullFace face = {grow_region(merger, seed), 0, (uint32_t)merger->outlines.count};
    bool is_loop = trace_outline(merger);
    face.count = (uint32_t)merger->outlines.count - face.first;
    if (is_loop && is_convex(merger, face)) {
        ARRAY_PUSH(merger->faces, face);
        return;
    }
    merger->outlines.count = face.first;
    for (size_t i = 0; i < merger->region.count; i++)
        add_triangle_face(merger, merger->region.items[i]);
}

typedef struct {
    double size;
    uint32_t triangle;
} Seed;

static int compare_seeds(const void *first, const void *second) {
    const Seed *a = first, *b = second;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return (a->triangle > b->triangle) - (a->triangle < b->triangle);
}

static void find_faces(Merger *merger, uint32_t triangle_count) {
    ARRAY(Seed) seeds = {0};
    for (uint32_t i = 0; i < triangle_count; i++) {
        const HullTriangle *triangle = &merger->triangles[i];
        if (is_flush(merger, triangle, 3 * i) || is_flush(merger, triangle, 3 * i + 1) ||
            is_flush(merger, triangle, 3 * i + 2))
            ARRAY_PUSH(seeds, (Seed){vec3_dot(triangle->normal, triangle->normal), i});
    }
    if (seeds.count)
        qsort(seeds.items, seeds.count, sizeof *seeds.items, compare_seeds);
    for (size_t i = 0; i < seeds.count; i++)
        if (!merger->face_of[seeds.items[i].triangle])
            add_region(merger, seeds.items[i].triangle);
    for (uint32_t i = 0; i < triangle_count; i++)
        if (!merger->face_of[i])
            add_triangle_face(merger, i);
    free(seeds.items);
}

// Whether the points along `count` sides of a face, from its `first`, all lie on their chord.
static bool is_straight(const Merger *merger, HullFace face, uint32_t first, uint32_t count) {
    const uint32_t *sides = merger->outlines.items + face.first;
    Vec3 from = merger->grid[side_start(merger, sides[first])],
         to = merger->grid[side_start(merger, sides[(first + count) % face.count])];
    Vec3 along = vec3_normalize(vec3_sub(to, from));
    for (uint32_t i = 1; i < count; i++) {
        Vec3 point = merger->grid[side_start(merger, sides[(first + i) % face.count])];
        if (vec3_length(vec3_reject(vec3_sub(point, from), along)) > 4 * merger->tolerance)
            return false;
    }
    return true;
}

// A run of points that only two faces share is dropped if it is straight. A face with under three
// corners keeps its runs, or it would vanish; marking them as corners tells its neighbours.
static void drop_collinear_points(Merger *merger, HullFace face, bool is_marking) {
    const uint32_t *sides = merger->outlines.items + face.first;
    uint32_t *degree = merger->degree, corners = 0;
    for (uint32_t i = 0; i < face.count; i++)
        corners += degree[side_start(merger, sides[i])] > 2;
    for (uint32_t i = 0; i < face.count && corners < face.count; i++) {
        uint32_t point = side_start(merger, sides[i]), run = 1;
        if (is_marking && corners < 3)
            degree[point] = 3;
        if (is_marking || degree[point] <= 2)
            continue;
        while (degree[side_start(merger, sides[(i + run) % face.count])] == 2)
            run++;
        if (run > 1 && is_straight(merger, face, i, run))
            for (uint32_t k = 1; k < run; k++)
                degree[side_start(merger, sides[(i + k) % face.count])] = 0;
    }
}

static Hull *allocate_hull(const Merger *merger, uint32_t point_count) {
    size_t vertices = 0, edges = 0, faces = merger->faces.count;
    for (uint32_t i = 0; i < point_count; i++)
        vertices += merger->degree[i] > 0;
    for (size_t i = 0; i < merger->outlines.count; i++)
        edges += merger->degree[side_start(merger, merger->outlines.items[i])] > 0;
    Hull *hull = memory_new(1, sizeof *hull + vertices * (sizeof(Vec3) + sizeof(uint32_t)) +
                                   faces * sizeof(HullFace) + edges * sizeof(HullEdge));
    hull->vertices = (Vec3 *)(hull + 1);
    hull->faces = (HullFace *)(hull->vertices + vertices);
    hull->edges = (HullEdge *)(hull->faces + faces);
    hull->vertex_edges = (uint32_t *)(hull->edges + edges);
    return hull;
}

// Each half-edge's twin is left as the side that it starts with.
static void write_face(Merger *merger, HullFace face, const Vec3 *points, Hull *hull) {
    const uint32_t *sides = merger->outlines.items + face.first;
    HullFace written = {face.normal, -INFINITY, hull->edge_count};
    for (uint32_t i = 0; i < face.count; i++) {
        uint32_t point = side_start(merger, sides[i]);
        if (merger->degree[point]) {
            if (!merger->vertex_of[point]) {
                hull->vertices[hull->vertex_count] = points[point];
                hull->vertex_edges[hull->vertex_count] = hull->edge_count;
                merger->vertex_of[point] = ++hull->vertex_count;
            }
            hull->edges[hull->edge_count++] =
                (HullEdge){merger->vertex_of[point] - 1, sides[i], hull->face_count};
            written.offset = scalar_max(written.offset, vec3_dot(face.normal, points[point]));
        }
        merger->edge_of[sides[i]] = hull->edge_count - 1;
    }
    for (uint32_t i = 0; !merger->degree[side_start(merger, sides[i])]; i++)
        merger->edge_of[sides[i]] = hull->edge_count - 1;
    written.count = hull->edge_count - written.first;
    hull->faces[hull->face_count++] = written;
}

Hull *hull_from_triangles(const HullTriangles *triangles, const Vec3 *grid, const Vec3 *points,
                          uint32_t count, double tolerance) {
    uint32_t *tables = memory_new(4 * triangles->count + 3 * (size_t)count, sizeof *tables);
    Merger merger = {triangles->items, grid, tolerance, tables, tables + triangles->count};
    merger.side_from = tables + 4 * triangles->count;
    merger.degree = merger.side_from + count;
    merger.vertex_of = merger.degree + count;
    ARRAY_RESERVE(merger.faces, triangles->count);
    ARRAY_RESERVE(merger.outlines, 3 * triangles->count);
    find_faces(&merger, (uint32_t)triangles->count);
    for (size_t i = 0; i < merger.outlines.count; i++)
        merger.degree[side_start(&merger, merger.outlines.items[i])]++;
    for (int pass = 0; pass < 2 && merger.faces.count < triangles->count; pass++)
        for (size_t i = 0; i < merger.faces.count; i++)
            drop_collinear_points(&merger, merger.faces.items[i], pass == 0);
    Hull *hull = allocate_hull(&merger, count);
    for (size_t i = 0; i < merger.faces.count; i++)
        write_face(&merger, merger.faces.items[i], points, hull);
    for (uint32_t i = 0; i < hull->edge_count; i++)
        hull->edges[i].twin = merger.edge_of[side_twin(&merger, hull->edges[i].twin)];
    free(tables);
    free(merger.faces.items);
    free(merger.region.items);
    free(merger.outlines.items);
    return hull;
}
