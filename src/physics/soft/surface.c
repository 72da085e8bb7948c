// Builds the collision surface, and embeds it in the tetrahedra.
#include "physics/soft/surface.h"

#include "core/geom/tessellate.h"

enum { ROUND_SIDES = 16, MAX_TRIANGLES_PER_NODE = 6 };

// A node with less weight than this in a point is left out of it.
#define MIN_WEIGHT 1e-12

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

static void embed_vertices(SoftBody *soft) {
    size_t count = soft->surface.mesh.points.count;
    Embedding *embeddings = memory_new(count, sizeof *embeddings);
    tet_mesh_embed(soft->tet_mesh, soft->surface.mesh.points.items, count, embeddings);
    soft->surface_vertices = memory_new(count, sizeof(SurfaceVertex));
    for (size_t i = 0; i < count; i++) {
        SurfaceVertex *vertex = &soft->surface_vertices[i];
        for (int k = 0; k < 4; k++)
            if (fabs(embeddings[i].weights[k]) >= MIN_WEIGHT)
                vertex->weights[vertex->count++] = (NodeWeight){
                    soft->tet_mesh->tets.items[embeddings[i].tet].at[k], embeddings[i].weights[k]};
    }
    free(embeddings);
}

void soft_surface_create(SoftBody *soft, Shape shape) {
    Mesh mesh = build_surface(soft->tet_mesh, shape);
    if (!trimesh_connect(&soft->surface, &mesh)) { // too fine a thread to survive coarsening
        trimesh_free(&soft->surface);
        mesh = boundary_faces(soft->tet_mesh);
        trimesh_connect(&soft->surface, &mesh);
    }
    embed_vertices(soft);
    trimesh_update_bvh(&soft->surface, NULL);
    soft->surface_points = memory_new(soft->surface.mesh.points.count, sizeof(Float4));
    soft->surface_boxes = memory_new(soft->surface.tree.nodes.count, sizeof(SurfaceBox));
}

static void add_weight(Attachment *attachment, size_t first, NodeWeight term) {
    size_t index = first;
    while (index < attachment->count && attachment->items[index].node != term.node)
        index++;
    if (index < attachment->count)
        attachment->items[index].weight += term.weight;
    else
        ARRAY_PUSH(*attachment, term);
}

void soft_surface_add_weights(const SoftBody *soft, const SurfacePoint *point,
                              Attachment *attachment) {
    size_t first = attachment->count;
    UNROLLED for (int k = 0; k < 3; k++) {
        const SurfaceVertex *vertex = &soft->surface_vertices[point->vertices.at[k]];
        double share = vec3_at(point->barycentrics, k);
        for (size_t i = 0; share >= MIN_WEIGHT && i < vertex->count; i++)
            add_weight(attachment, first,
                       (NodeWeight){vertex->weights[i].node, share * vertex->weights[i].weight});
    }
}

void soft_contacts_free(SoftContacts *found) {
    free(found->contacts.items);
    free(found->deepest.items);
    free(found->candidates.items);
    contact_set_free(&found->found);
    *found = (SoftContacts){0};
}
