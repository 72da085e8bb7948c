// Builds the collision surface, embeds it in the tetrahedra, and updates it as they deform.
#include "physics/soft/surface.h"

#include "core/geom/tessellate.h"

enum { ROUND_SIDES = 16, MAX_TRIANGLES_PER_NODE = 6 };

typedef struct {
    uint32_t sorted[3];
    Triangle triangle;
} TetFace;

static int compare_faces(const void *first, const void *second) {
    const uint32_t *a = ((const TetFace *)first)->sorted, *b = ((const TetFace *)second)->sorted;
    int k = a[0] != b[0] ? 0 : a[1] != b[1] ? 1 : 2;
    return (a[k] > b[k]) - (a[k] < b[k]);
}

static TetFace make_face(uint32_t a, uint32_t b, uint32_t c) {
    uint32_t low = a < b ? (a < c ? a : c) : (b < c ? b : c),
             high = a > b ? (a > c ? a : c) : (b > c ? b : c);
    return (TetFace){{low, a ^ b ^ c ^ low ^ high, high}, {{a, b, c}}};
}

// The faces that only one tet has.
static Mesh boundary_faces(const TetMesh *tet_mesh) {
    ARRAY(TetFace) faces = {0};
    ARRAY_RESERVE(faces, 4 * tet_mesh->tets.count);
    for (size_t i = 0; i < tet_mesh->tets.count; i++) {
        const uint32_t *at = tet_mesh->tets.items[i].at;
        for (int k = 0; k < 4; k++)
            ARRAY_PUSH(faces, make_face(at[(k + 1) % 4], at[(k + 2 + k % 2) % 4],
                                        at[(k + 3 - k % 2) % 4]));
    }
    qsort(faces.items, faces.count, sizeof(TetFace), compare_faces);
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

// Vertex clustering: those in each cell of a grid all move to the outermost one. Welding then drops
// the degenerate triangles.
static void coarsen(Mesh *mesh, Shape shape, double side) {
    typedef struct {
        Vec3 outward, point;
        bool is_used;
    } ClusterCell;
    Vec3 counts = vec3_add_scaled(vec3_splat(2), shape.half, 2 / side);
    ClusterCell *cells =
        memory_new((size_t)counts.x * (size_t)counts.y * (size_t)counts.z, sizeof *cells);
    ClusterCell **vertex_cells = memory_new(mesh->points.count, sizeof(ClusterCell *));
    for (size_t i = 0; i < mesh->points.count; i++) {
        Vec3 at = vec3_max(vec3_scale(vec3_add(mesh->points.items[i], shape.half), 1 / side),
                           vec3_splat(0));
        vertex_cells[i] =
            &cells[((size_t)at.z * (size_t)counts.y + (size_t)at.y) * (size_t)counts.x +
                   (size_t)at.x];
    }
    for (size_t i = 0; i < 3 * mesh->triangles.count; i++) {
        Facet facet = mesh_facet(mesh, i / 3);
        ClusterCell *cell = vertex_cells[mesh->triangles.items[i / 3].at[i % 3]];
        cell->outward = vec3_add(cell->outward, facet_normal(&facet));
    }
    for (size_t i = 0; i < mesh->points.count; i++)
        if (!vertex_cells[i]->is_used ||
            vec3_dot(vec3_sub(mesh->points.items[i], vertex_cells[i]->point),
                     vertex_cells[i]->outward) > 0)
            *vertex_cells[i] = (ClusterCell){vertex_cells[i]->outward, mesh->points.items[i], true};
    for (size_t i = 0; i < mesh->points.count; i++)
        mesh->points.items[i] = vertex_cells[i]->point;
    free(vertex_cells);
    free(cells);
}

static Mesh build_surface(const TetMesh *tet_mesh, Shape shape) {
    if (tet_mesh->is_flush)
        return boundary_faces(tet_mesh);
    Mesh mesh = tessellate(shape, ROUND_SIDES);
    size_t max_triangles = MAX_TRIANGLES_PER_NODE * tet_mesh->nodes.count;
    double side = scalar_max(tet_mesh->spacing, vec3_max_component(shape.half) / 64);
    mesh_refine(&mesh, 1.5 * side, 16 * max_triangles);
    if (mesh.triangles.count > max_triangles)
        coarsen(&mesh, shape, 0.7 * side);
    mesh.normals.count = 0;
    return mesh;
}

void soft_surface_create(SoftBody *soft, Shape shape) {
    Mesh mesh = build_surface(soft->tet_mesh, shape);
    if (!trimesh_connect(&soft->surface, &mesh)) { // too fine a thread to survive coarsening
        trimesh_free(&soft->surface);
        mesh = boundary_faces(soft->tet_mesh);
        trimesh_connect(&soft->surface, &mesh);
    }
    size_t count = soft->surface.mesh.points.count;
    soft->surface_embeddings = memory_new(count, sizeof(Embedding));
    tet_mesh_embed(soft->tet_mesh, soft->surface.mesh.points.items, count,
                   soft->surface_embeddings);
    ARRAY_RESIZE(soft->surface_normals, count);
    trimesh_update_bvh(&soft->surface, NULL);
}

static void update_normals(SoftBody *soft) {
    const Mesh *mesh = &soft->surface.mesh;
    Vec3 *normals = soft->surface_normals.items;
    memset(normals, 0, mesh->points.count * sizeof *normals);
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        Facet facet = mesh_facet(mesh, i);
        for (const uint32_t *at = mesh->triangles.items[i].at; at < mesh->triangles.items[i].at + 3;
             at++)
            normals[*at] = vec3_add(normals[*at], facet_normal(&facet));
    }
    for (size_t i = 0; i < mesh->points.count; i++)
        normals[i] = vec3_normalize(normals[i]);
}

void soft_surface_update(SoftBody *soft, bool with_bvh) {
    for (size_t i = 0; !soft->surface_is_current && i < soft->surface.mesh.points.count; i++) {
        const Embedding *embedding = &soft->surface_embeddings[i];
        Vec3 point = {0};
        for (int k = 0; k < 4; k++)
            point = vec3_add_scaled(
                point, soft->positions[soft->tet_mesh->tets.items[embedding->tet].at[k]],
                embedding->weights[k]);
        soft->surface.mesh.points.items[i] = point;
    }
    soft->bvh_is_current &= soft->surface_is_current;
    soft->surface_is_current = true;
    if (with_bvh && !soft->bvh_is_current) {
        update_normals(soft);
        trimesh_update_bvh(&soft->surface, NULL);
        soft->bvh_is_current = true;
    }
}

void soft_surface_add_weights(const SoftBody *soft, const SurfacePoint *point,
                              Attachment *attachment) {
    size_t first = attachment->count;
    for (int k = 0; k < 12; k++) {
        const Embedding *embedding = &soft->surface_embeddings[point->vertices.at[k / 4]];
        NodeWeight term = {soft->tet_mesh->tets.items[embedding->tet].at[k % 4],
                           vec3_at(point->barycentrics, k / 4) * embedding->weights[k % 4]};
        if (fabs(term.weight) < 1e-12)
            continue;
        size_t index = first;
        while (index < attachment->count && attachment->items[index].node != term.node)
            index++;
        if (index < attachment->count)
            attachment->items[index].weight += term.weight;
        else
            ARRAY_PUSH(*attachment, term);
    }
}

void soft_contacts_free(SoftContacts *found) {
    free(found->contacts.items);
    free(found->deepest.items);
    free(found->candidates.items);
    contact_set_free(&found->found);
    *found = (SoftContacts){0};
}
