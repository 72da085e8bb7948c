// Data derived from a mesh's vertices and adjacency: smooth normals, the shrunken core and the BVH.
#include "core/geom/trimesh.h"

#include "core/math/mat3.h"

// Triangles that meet at under 35 degrees are shaded as one smooth surface.
#define SMOOTH_COSINE 0.819

// A closed mesh's skin, as a fraction of the radius of a sphere with the same volume per area.
#define SKIN_FRACTION 0.004

enum { TRIANGLES_PER_LEAF = 2, ITEMS_PER_TASK = 8192, MAX_SMOOTH_VALENCE = 1024 };

typedef struct {
    TriMesh *surface;
    Vec3 *normals; // by triangle; unit vectors
    double *areas;
} TriMeshJob;

static Vec3 corner_normal(const TriMeshJob *job, uint32_t triangle, uint32_t point) {
    const uint32_t *starts = job->surface->ring_starts.items;
    if (starts[point + 1] - starts[point] > MAX_SMOOTH_VALENCE)
        return job->normals[triangle];
    Vec3 sum = {0};
    FOR_EACH_IN_RING(other, job->surface, point)
    if (vec3_dot(job->normals[*other], job->normals[triangle]) > SMOOTH_COSINE)
        sum = vec3_add_scaled(sum, job->normals[*other], job->areas[*other]);
    return vec3_normalize(sum);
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

void trimesh_finish(TriMesh *surface, double thickness, double volume, Pool *pool) {
    Mesh *mesh = &surface->mesh;
    size_t count = mesh->triangles.count;
    TriMeshJob job = {surface, memory_new(count, sizeof(Vec3)), memory_new(count, sizeof(double))};
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        Facet facet = mesh_facet(mesh, i);
        job.normals[i] = vec3_normalize(facet_normal(&facet));
        area += job.areas[i] = vec3_length(facet_normal(&facet)) / 2;
    }
    ARRAY_EXTEND(mesh->normals, 3 * count);
    pool_run_ranges(pool, count, ITEMS_PER_TASK, fill_normals, &job);
    surface->skin = surface->closed ? SKIN_FRACTION * 3 * volume / area : thickness / 2;
    if (surface->closed) {
        ARRAY_RESIZE(surface->core, mesh->points.count);
        pool_run_ranges(pool, mesh->points.count, ITEMS_PER_TASK, fill_core, &job);
    }
    trimesh_update_bvh(surface, pool);
    trimesh_build_normal_cones(surface, job.normals);
    free(job.normals);
    free(job.areas);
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
    free(surface->cones.items);
    bvh_free(&surface->tree);
    *surface = (TriMesh){0};
}
