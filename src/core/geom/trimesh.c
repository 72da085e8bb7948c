// What follows from a mesh's points and how they join: its normals, its core and its tree.
#include "core/geom/trimesh.h"

#include "core/math/mat3.h"

// Triangles that meet at under 35 degrees are shaded as one smooth surface.
#define SMOOTH_COSINE 0.819

// A solid's skin, as a share of the radius of a ball with the same volume for its area.
#define SKIN_SHARE 0.004

enum { TRIANGLES_A_LEAF = 2, ITEMS_PER_TASK = 8192, MAX_IN_A_SMOOTH_RING = 1024 };

typedef struct {
    TriMesh *surface;
    Vec3 *normals; // by triangle; unit vectors
    double *areas;
} Finishing;

static Vec3 corner_normal(const Finishing *finishing, uint32_t own, uint32_t point) {
    const uint32_t *starts = finishing->surface->ring_starts.items;
    if (starts[point + 1] - starts[point] > MAX_IN_A_SMOOTH_RING)
        return finishing->normals[own];
    Vec3 sum = {0};
    FOR_EACH_IN_RING(other, finishing->surface, point)
    if (vec3_dot(finishing->normals[*other], finishing->normals[own]) > SMOOTH_COSINE)
        sum = vec3_add_scaled(sum, finishing->normals[*other], finishing->areas[*other]);
    return vec3_unit(sum);
}

static void fill_normals(void *context, Piece triangles) {
    const Finishing *finishing = context;
    const Mesh *mesh = &finishing->surface->mesh;
    for (size_t i = 3 * triangles.first; i < 3 * triangles.end; i++) {
        Float3 *normal = &mesh->normals.items[i];
        if (normal->x == 0 && normal->y == 0 && normal->z == 0)
            *normal = float3_from(corner_normal(finishing, (uint32_t)(i / 3),
                                                mesh->triangles.items[i / 3].at[i % 3]));
    }
}

// Each point goes where the planes of its triangles, moved in by the skin, most nearly meet.
static void fill_core(void *context, Piece points) {
    const Finishing *finishing = context;
    const TriMesh *surface = finishing->surface;
    for (size_t i = points.first; i < points.end; i++) {
        Mat3 firmness = mat3_scale(MAT3_IDENTITY, 1e-6);
        Vec3 sum = {0};
        FOR_EACH_IN_RING(triangle, surface, i) {
            Vec3 normal = finishing->normals[*triangle];
            firmness = mat3_add_scaled(firmness, mat3_outer(normal, normal), 1);
            sum = vec3_add(sum, normal);
        }
        Mat3 give = mat3_invert(firmness);
        surface->core.items[i] = vec3_add_scaled(
            surface->mesh.points.items[i], vec3_limit(mat3_apply(&give, sum), 3), -surface->skin);
    }
}

void trimesh_finish(TriMesh *surface, double thickness, double volume, Pool *pool) {
    Mesh *mesh = &surface->mesh;
    size_t count = mesh->triangles.count;
    Finishing finishing = {surface, memory_new(count, sizeof(Vec3)),
                           memory_new(count, sizeof(double))};
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        Facet facet = mesh_facet(mesh, i);
        finishing.normals[i] = vec3_unit(facet_normal(&facet));
        area += finishing.areas[i] = vec3_length(facet_normal(&facet)) / 2;
    }
    ARRAY_EXTEND(mesh->normals, 3 * count);
    pool_run_pieces(pool, count, ITEMS_PER_TASK, fill_normals, &finishing);
    surface->skin = surface->closed ? SKIN_SHARE * 3 * volume / area : thickness / 2;
    if (surface->closed) {
        ARRAY_RESIZE(surface->core, mesh->points.count);
        pool_run_pieces(pool, mesh->points.count, ITEMS_PER_TASK, fill_core, &finishing);
    }
    trimesh_fit_tree(surface, pool);
    trimesh_find_cones(surface, finishing.normals);
    free(finishing.normals);
    free(finishing.areas);
}

void trimesh_fit_tree(TriMesh *surface, Pool *pool) {
    Bvh *tree = &surface->tree;
    bool is_new = !tree->nodes.count;
    ARRAY_RESIZE(tree->items, surface->mesh.triangles.count);
    for (uint32_t i = 0; i < tree->items.count; i++) {
        uint32_t id = is_new ? i : tree->items.items[i].id;
        Facet facet = mesh_facet(&surface->mesh, id);
        Aabb3d region = {vec3_min(facet.at[0], vec3_min(facet.at[1], facet.at[2])),
                         vec3_max(facet.at[0], vec3_max(facet.at[1], facet.at[2]))};
        tree->items.items[i] = (BvhItem){aabb_from_aabb3d(region), id};
    }
    if (is_new)
        bvh_build_on(pool, tree, TRIANGLES_A_LEAF);
    else
        bvh_refit(tree);
}

void trimesh_free(TriMesh *surface) {
    mesh_free(&surface->mesh);
    free(surface->ring_starts.items);
    free(surface->rings.items);
    free(surface->across.items);
    free(surface->core.items);
    free(surface->cones.items);
    bvh_free(&surface->tree);
    *surface = (TriMesh){0};
}
