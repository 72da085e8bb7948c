// Data derived from a mesh's vertices and adjacency: smooth normals, the shrunken core and the BVH.
#include "core/geom/trimesh.h"

#include "core/base/union_find.h"
#include "core/geom/trimesh_shading.h"
#include "core/math/mat3.h"

// Triangles that meet at under 35 degrees are shaded as one smooth surface.
#define SMOOTH_COSINE 0.819

// 55 degrees, for a simulated sheet, whose folds are often only a few triangles wide.
#define SHEET_SMOOTH_COSINE 0.574

// Areas within this factor are alike, in weighing normals.
#define SIMILAR_AREAS 3

// Normals in files have few digits. Within this angle of a triangle's own, they shade it flat, rad.
#define FLAT_SHADING 1e-3

// A closed mesh's skin, as a fraction of the radius of a sphere with the same volume per area.
#define SKIN_FRACTION 0.004

enum { TRIANGLES_PER_LEAF = 2, ITEMS_PER_TASK = 8192, MAX_SMOOTH_VALENCE = 1024 };

typedef struct {
    TriMesh *surface;
    Vec3 *normals; // by triangle; unit vectors
    double *areas;
    Vec3 *weights;
    double smooth_cosine;
} TriMeshJob;

// Max's weights (1999) are exact for a sphere, however its quads are split. A triangle that is far
// smaller than its neighbour counts for less, so that a bevel does not bend a flat face.
static Vec3 corner_normal(const TriMeshJob *job, uint32_t triangle, uint32_t point) {
    const uint32_t *starts = job->surface->ring_starts.items;
    const Mesh *mesh = &job->surface->mesh;
    if (starts[point + 1] - starts[point] > MAX_SMOOTH_VALENCE)
        return job->normals[triangle];
    double largest = 1e-300;
    FOR_EACH_IN_RING(other, job->surface, point)
    if (vec3_dot(job->normals[*other], job->normals[triangle]) > job->smooth_cosine)
        largest = scalar_max(largest, job->areas[*other]);
    Vec3 sum = {0};
    FOR_EACH_IN_RING(other, job->surface, point) {
        if (vec3_dot(job->normals[*other], job->normals[triangle]) <= job->smooth_cosine)
            continue;
        const uint32_t *at = mesh->triangles.items[*other].at;
        double area = job->areas[*other], share = scalar_min(SIMILAR_AREAS * area, largest);
        double weight = vec3_at(job->weights[*other], (at[1] == point) + 2 * (at[2] == point));
        sum = vec3_add_scaled(sum, job->normals[*other], weight * share * share);
    }
    return vec3_normalize(sum);
}

// By corner: the area, over the squared lengths of the two edges that meet there.
static Vec3 corner_weights(const Facet *facet, double area) {
    double squares[3];
    for (int k = 0; k < 3; k++) {
        Vec3 opposite = vec3_sub(facet->at[(k + 1) % 3], facet->at[(k + 2) % 3]);
        squares[k] = vec3_dot(opposite, opposite);
    }
    return vec3_scale((Vec3){squares[0], squares[1], squares[2]},
                      area / (squares[0] * squares[1] * squares[2] + 1e-300));
}

static void fill_normals(void *context, PoolRange triangles) {
    const TriMeshJob *job = context;
    const Mesh *mesh = &job->surface->mesh;
    for (size_t i = 3 * triangles.first; i < 3 * triangles.end; i++) {
        Float3 *normal = &mesh->normals.items[i];
        if (normal->x == 0 && normal->y == 0 && normal->z == 0)
            *normal = float3_from(
                corner_normal(job, (uint32_t)(i / 3), mesh->triangles.items[i / 3].at[i % 3]));
    }
}

// Each vertex goes to the least-squares intersection of its triangles' planes, offset inward by the
// skin.
static void fill_core(void *context, PoolRange points) {
    const TriMeshJob *job = context;
    const TriMesh *surface = job->surface;
    for (size_t i = points.first; i < points.end; i++) {
        Mat3 normal_matrix = mat3_scale(MAT3_IDENTITY, 1e-6);
        Vec3 sum = {0};
        FOR_EACH_IN_RING(triangle, surface, i) {
            Vec3 normal = job->normals[*triangle];
            normal_matrix = mat3_add_scaled(normal_matrix, mat3_outer(normal, normal), 1);
            sum = vec3_add(sum, normal);
        }
        Mat3 inverse = mat3_invert(normal_matrix);
        surface->core.items[i] =
            vec3_add_scaled(surface->mesh.points.items[i],
                            vec3_clamp_length(mat3_apply(&inverse, sum), 3), -surface->skin);
    }
}

// The greatest sagittas of arcs along the edges, at right angles to the corners' normals.
static Bulge triangle_bulge(const Mesh *mesh, size_t triangle) {
    Facet facet = mesh_facet(mesh, triangle);
    Bulge bulge = {0};
    for (size_t k = 0; k < 6; k++) {
        Vec3 edge = vec3_sub(facet.at[(k / 2 + 1 + k % 2) % 3], facet.at[k / 2]),
             normal = vec3_from(mesh->normals.items[3 * triangle + k / 2]);
        double rise = vec3_dot(edge, normal);
        float *side =
            rise * vec3_dot(normal, facet_normal(&facet)) < 0 ? &bulge.front : &bulge.back;
        if (rise * rise > FLAT_SHADING * FLAT_SHADING * vec3_dot(edge, edge))
            *side = fmaxf(*side, (float)fabs(rise) / 4);
    }
    return bulge;
}

static void find_bulges(TriMesh *surface) {
    const Mesh *mesh = &surface->mesh;
    Indices regions = {0};
    union_find_reset(&regions, mesh->points.count);
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        Bulge bulge = triangle_bulge(mesh, i);
        if (bulge_size(bulge) == 0)
            continue;
        ARRAY_EXTEND(surface->bulges, mesh->points.count);
        const uint32_t *at = mesh->triangles.items[i].at;
        for (int k = 0; k < 3; k++) {
            bulge =
                bulge_union(bulge, surface->bulges.items[union_find_root(regions.items, at[k])]);
            union_find_merge(regions.items, at[k], at[0]);
        }
        surface->bulges.items[union_find_root(regions.items, at[0])] = bulge;
    }
    surface->min_bulge = INFINITY;
    for (uint32_t i = 0; i < surface->bulges.count; i++) {
        surface->bulges.items[i] = surface->bulges.items[union_find_root(regions.items, i)];
        double size = bulge_size(surface->bulges.items[i]);
        surface->min_bulge = scalar_min(surface->min_bulge, size > 0 ? size : INFINITY);
        surface->max_bulge = scalar_max(surface->max_bulge, size);
    }
    free(regions.items);
}

static void measure_triangles(void *context, PoolRange triangles) {
    const TriMeshJob *job = context;
    for (size_t i = triangles.first; i < triangles.end; i++) {
        Facet facet = mesh_facet(&job->surface->mesh, i);
        job->normals[i] = vec3_normalize(facet_normal(&facet));
        job->areas[i] = vec3_length(facet_normal(&facet)) / 2;
        job->weights[i] = corner_weights(&facet, job->areas[i]);
    }
}

// Release the result with job_free.
static TriMeshJob smooth_normals(TriMesh *surface, double smooth_cosine, Pool *pool) {
    size_t count = surface->mesh.triangles.count;
    TriMeshJob job = {surface, memory_new(count, sizeof(Vec3)), memory_new(count, sizeof(double)),
                      memory_new(count, sizeof(Vec3)), smooth_cosine};
    pool_run_ranges(pool, count, ITEMS_PER_TASK, measure_triangles, &job);
    ARRAY_EXTEND(surface->mesh.normals, 3 * count);
    pool_run_ranges(pool, count, ITEMS_PER_TASK, fill_normals, &job);
    return job;
}

static void job_free(TriMeshJob job) {
    free(job.normals);
    free(job.areas);
    free(job.weights);
}

void trimesh_smooth_normals(TriMesh *surface, Pool *pool) {
    job_free(smooth_normals(surface, surface->closed ? SMOOTH_COSINE : SHEET_SMOOTH_COSINE, pool));
}

void trimesh_finish(TriMesh *surface, double thickness, double volume, Pool *pool) {
    Mesh *mesh = &surface->mesh;
    TriMeshJob job = smooth_normals(surface, SMOOTH_COSINE, pool);
    double area = 0;
    for (size_t i = 0; i < mesh->triangles.count; i++)
        area += job.areas[i];
    find_bulges(surface);
    surface->skin = surface->closed ? SKIN_FRACTION * 3 * volume / area : thickness / 2;
    if (surface->closed) {
        ARRAY_RESIZE(surface->core, mesh->points.count);
        pool_run_ranges(pool, mesh->points.count, ITEMS_PER_TASK, fill_core, &job);
    }
    trimesh_update_bvh(surface, pool);
    surface->cones = memory_new(1, sizeof *surface->cones);
    job_free(job);
}

void trimesh_update_bvh(TriMesh *surface, Pool *pool) {
    Bvh *tree = &surface->tree;
    bool is_new = !tree->nodes.count;
    ARRAY_RESIZE(tree->items, surface->mesh.triangles.count);
    for (uint32_t i = 0; i < tree->items.count; i++) {
        uint32_t id = is_new ? i : tree->items.items[i].id;
        Facet facet = mesh_facet(&surface->mesh, id);
        Aabb3d bounds = {vec3_min(facet.at[0], vec3_min(facet.at[1], facet.at[2])),
                         vec3_max(facet.at[0], vec3_max(facet.at[1], facet.at[2]))};
        tree->items.items[i] = (BvhItem){aabb_from_aabb3d(bounds), id};
    }
    if (is_new)
        bvh_build_parallel(pool, tree, TRIANGLES_PER_LEAF);
    else
        bvh_refit(tree);
}

void trimesh_free(TriMesh *surface) {
    mesh_free(&surface->mesh);
    free(surface->ring_starts.items);
    free(surface->rings.items);
    free(surface->opposite.items);
    free(surface->core.items);
    free(surface->bulges.items);
    if (surface->cones) {
        free(surface->cones->by_node);
        free(surface->cones->hollow_sides);
        free(surface->cones);
    }
    bvh_free(&surface->tree);
    *surface = (TriMesh){0};
}
