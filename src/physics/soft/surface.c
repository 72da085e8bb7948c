#include "physics/soft/surface.h"

#include "core/geom/tessellate.h"

enum { ROUND_SIDES = 16, MAX_TRIANGLES_A_NODE = 6 };

typedef struct {
    uint32_t sorted[3];
    Triangle triangle;
} Face;

static int compare_faces(const void *first, const void *second) {
    const uint32_t *a = ((const Face *)first)->sorted, *b = ((const Face *)second)->sorted;
    int k = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
    return (a[k] > b[k]) - (a[k] < b[k]);
}

static Face face_of(uint32_t a, uint32_t b, uint32_t c) {
    uint32_t low = a < b ? (a < c ? a : c) : (b < c ? b : c),
             high = a > b ? (a > c ? a : c) : (b > c ? b : c);
    return (Face){{low, a ^ b ^ c ^ low ^ high, high}, {{a, b, c}}};
}

// The faces that only one tet has.
static Mesh outer_faces(const TetMesh *tet_mesh) {
    ARRAY(Face) faces = {0};
    ARRAY_RESERVE(faces, 4 * tet_mesh->tets.count);
    for (size_t i = 0; i < tet_mesh->tets.count; i++) {
        const uint32_t *at = tet_mesh->tets.items[i].at;
        for (int k = 0; k < 4; k++)
            ARRAY_PUSH(faces,
                       face_of(at[(k + 1) % 4], at[(k + 2 + k % 2) % 4], at[(k + 3 - k % 2) % 4]));
    }
    qsort(faces.items, faces.count, sizeof(Face), compare_faces);
    Mesh mesh = {0};
    ARRAY_COPY(mesh.points, tet_mesh->nodes);
    for (size_t i = 0; i < faces.count; i++) {
        if (i + 1 < faces.count && compare_faces(&faces.items[i], &faces.items[i + 1]) == 0)
            i++;
        else
            ARRAY_PUSH(mesh.triangles, faces.items[i].triangle);
    }
    free(faces.items);
    return mesh;
}

// The points in each cell of a grid all move to the one that sticks out most. Welding then drops
// the triangles that have shrunk away.
static void coarsen(Mesh *mesh, Shape shape, double side) {
    typedef struct {
        Vec3 outward, point;
        bool is_used;
    } Cubby;
    Vec3 counts = vec3_add_scaled(vec3_all(2), shape.half, 2 / side);
    Cubby *cells =
        memory_new((size_t)counts.x * (size_t)counts.y * (size_t)counts.z, sizeof *cells);
    Cubby **homes = memory_new(mesh->points.count, sizeof(Cubby *));
    for (size_t i = 0; i < mesh->points.count; i++) {
        Vec3 at = vec3_max(vec3_scale(vec3_add(mesh->points.items[i], shape.half), 1 / side),
                           vec3_all(0));
        homes[i] = &cells[((size_t)at.z * (size_t)counts.y + (size_t)at.y) * (size_t)counts.x +
                          (size_t)at.x];
    }
    for (size_t i = 0; i < 3 * mesh->triangles.count; i++) {
        Facet facet = mesh_facet(mesh, i / 3);
        Cubby *home = homes[mesh->triangles.items[i / 3].at[i % 3]];
        home->outward = vec3_add(home->outward, facet_normal(&facet));
    }
    for (size_t i = 0; i < mesh->points.count; i++)
        if (!homes[i]->is_used ||
            vec3_dot(vec3_sub(mesh->points.items[i], homes[i]->point), homes[i]->outward) > 0)
            *homes[i] = (Cubby){homes[i]->outward, mesh->points.items[i], true};
    for (size_t i = 0; i < mesh->points.count; i++)
        mesh->points.items[i] = homes[i]->point;
    free(homes);
    free(cells);
}

static Mesh surface_for(const TetMesh *tet_mesh, Shape shape) {
    if (tet_mesh->is_flush)
        return outer_faces(tet_mesh);
    Mesh mesh = tessellate(shape, ROUND_SIDES);
    size_t most = MAX_TRIANGLES_A_NODE * tet_mesh->nodes.count;
    double side = scalar_max(tet_mesh->spacing, vec3_greatest(shape.half) / 64);
    mesh_refine(&mesh, 1.5 * side, 16 * most);
    if (mesh.triangles.count > most)
        coarsen(&mesh, shape, 0.7 * side);
    mesh.normals.count = 0;
    return mesh;
}

void hull_create(Flesh *flesh, Shape shape) {
    Mesh mesh = surface_for(flesh->tet_mesh, shape);
    if (!trimesh_connect(&flesh->hull, &mesh)) { // too fine a thread to survive coarsening
        trimesh_free(&flesh->hull);
        mesh = outer_faces(flesh->tet_mesh);
        trimesh_connect(&flesh->hull, &mesh);
    }
    size_t count = flesh->hull.mesh.points.count;
    flesh->hull_sources = memory_new(count, sizeof(Embedding));
    tet_mesh_embed(flesh->tet_mesh, flesh->hull.mesh.points.items, count, flesh->hull_sources);
    ARRAY_RESIZE(flesh->hull_normals, count);
    trimesh_fit_tree(&flesh->hull, NULL);
}

static void fit_normals(Flesh *flesh) {
    const Mesh *mesh = &flesh->hull.mesh;
    Vec3 *normals = flesh->hull_normals.items;
    memset(normals, 0, mesh->points.count * sizeof *normals);
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        Facet facet = mesh_facet(mesh, i);
        for (const uint32_t *at = mesh->triangles.items[i].at; at < mesh->triangles.items[i].at + 3;
             at++)
            normals[*at] = vec3_add(normals[*at], facet_normal(&facet));
    }
    for (size_t i = 0; i < mesh->points.count; i++)
        normals[i] = vec3_unit(normals[i]);
}

void hull_fit(Flesh *flesh, bool fully) {
    for (size_t i = 0; !flesh->hull_is_fitted && i < flesh->hull.mesh.points.count; i++) {
        const Embedding *source = &flesh->hull_sources[i];
        Vec3 point = {0};
        for (int k = 0; k < 4; k++)
            point = vec3_add_scaled(point,
                                    flesh->places[flesh->tet_mesh->tets.items[source->tet].at[k]],
                                    source->weights[k]);
        flesh->hull.mesh.points.items[i] = point;
    }
    flesh->tree_is_fitted &= flesh->hull_is_fitted;
    flesh->hull_is_fitted = true;
    if (fully && !flesh->tree_is_fitted) {
        fit_normals(flesh);
        trimesh_fit_tree(&flesh->hull, NULL);
        flesh->tree_is_fitted = true;
    }
}

void hull_add_shares(const Flesh *flesh, const HullSpot *spot, Hold *hold) {
    size_t first = hold->count;
    for (int k = 0; k < 12; k++) {
        const Embedding *source = &flesh->hull_sources[spot->points.at[k / 4]];
        Share share = {flesh->tet_mesh->tets.items[source->tet].at[k % 4],
                       vec3_at(spot->shares, k / 4) * source->weights[k % 4]};
        if (fabs(share.weight) < 1e-12)
            continue;
        size_t place = first;
        while (place < hold->count && hold->items[place].node != share.node)
            place++;
        if (place < hold->count)
            hold->items[place].weight += share.weight;
        else
            ARRAY_PUSH(*hold, share);
    }
}

void soft_touches_free(SoftTouches *found) {
    free(found->touches.items);
    free(found->deepest.items);
    free(found->near.items);
    touchpoints_free(&found->found);
    *found = (SoftTouches){0};
}
