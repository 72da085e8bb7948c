// Finds each node's deformation gradient, and smooths the nodes. It is in SIMD floats, with volumes
// relative to the whole mesh's, so that they keep within range at any scale.
#include "render/scene/node_maps.h"

enum { SMOOTHING_PASSES = 2 };

// The fraction of its correction that a node gets in each pass.
#define SMOOTHING_RATE 0.65f

typedef struct {
    BvhVector inverse[3]; // of its edge matrix, times its volume
    float volume;
} RestTet;

typedef struct {
    BvhVector rest, correction;
    float volume; // of its tetrahedra
} RestNode;

typedef struct {
    const TetMesh *tet_mesh;
    RestTet *tets;
    RestNode *nodes;
} RestMesh;

static RestMesh rest_mesh_new(const TetMesh *tet_mesh) {
    RestMesh rest = {tet_mesh, memory_new(tet_mesh->tets.count, sizeof(RestTet)),
                     memory_new(tet_mesh->nodes.count, sizeof(RestNode))};
    double total = 0;
    for (size_t i = 0; i < tet_mesh->tets.count; i++)
        total += mat3_determinant(tet_edges(tet_mesh->nodes.items, tet_mesh->tets.items[i]));
    for (size_t i = 0; i < tet_mesh->tets.count; i++) {
        Mat3 edges = tet_edges(tet_mesh->nodes.items, tet_mesh->tets.items[i]);
        Mat3 inverse = mat3_scale(mat3_transpose(mat3_cofactors(edges)), 1 / total);
        rest.tets[i].volume = (float)(mat3_determinant(edges) / total);
        for (int k = 0; k < 3; k++)
            rest.tets[i].inverse[k] = vector_from(inverse.column[k]);
        for (int k = 0; k < 4; k++)
            rest.nodes[tet_mesh->tets.items[i].at[k]].volume += rest.tets[i].volume;
    }
    for (size_t i = 0; i < tet_mesh->nodes.count; i++)
        rest.nodes[i].rest = vector_from(tet_mesh->nodes.items[i]);
    return rest;
}

static void find_gradients(const RestMesh *rest, NodeMap *maps) {
    const TetMesh *tet_mesh = rest->tet_mesh;
    for (size_t i = 0; i < tet_mesh->nodes.count; i++)
        maps[i] = (NodeMap){maps[i].position};
    for (size_t i = 0; i < tet_mesh->tets.count; i++) {
        Tet tet = tet_mesh->tets.items[i];
        BvhVector edges[3];
        UNROLLED for (int k = 0; k < 3; k++) edges[k] =
            maps[tet.at[k + 1]].position - maps[tet.at[0]].position;
        UNROLLED for (int column = 0; column < 3; column++) {
            BvhVector weighted = columns_apply(edges, rest->tets[i].inverse[column]);
            UNROLLED for (int k = 0; k < 4; k++) maps[tet.at[k]].gradient[column] += weighted;
        }
    }
    for (size_t i = 0; i < tet_mesh->nodes.count; i++)
        for (int column = 0; column < 3; column++)
            maps[i].gradient[column] /= rest->nodes[i].volume;
}

// After a hard impact, nodes zigzag from one to the next. Each is moved toward where its neighbours
// and the gradients predict it, which leaves any uniform stretch or bend as it is.
static void smooth_nodes(const RestMesh *rest, NodeMap *maps) {
    static const int EDGES[6][2] = {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 3}, {2, 3}};
    const TetMesh *tet_mesh = rest->tet_mesh;
    RestNode *nodes = rest->nodes;
    for (size_t i = 0; i < tet_mesh->tets.count; i++) {
        Tet tet = tet_mesh->tets.items[i];
        BvhVector residuals[4] = {0};
        UNROLLED for (int edge = 0; edge < 6; edge++) {
            uint32_t a = tet.at[EDGES[edge][0]], b = tet.at[EDGES[edge][1]];
            BvhVector sum[3];
            UNROLLED for (int k = 0; k < 3; k++) sum[k] = maps[a].gradient[k] + maps[b].gradient[k];
            BvhVector residual = maps[b].position - maps[a].position +
                                 columns_apply(sum, (nodes[a].rest - nodes[b].rest) * 0.5f);
            residuals[EDGES[edge][0]] += residual;
            residuals[EDGES[edge][1]] -= residual;
        }
        UNROLLED for (int k = 0; k < 4; k++) nodes[tet.at[k]].correction +=
            residuals[k] * rest->tets[i].volume;
    }
    for (size_t i = 0; i < tet_mesh->nodes.count; i++) {
        maps[i].position += nodes[i].correction * (SMOOTHING_RATE / (3 * nodes[i].volume));
        nodes[i].correction = (BvhVector){0};
    }
}

NodeMap *node_maps_new(const TetMesh *tet_mesh, const Float3 *const *states, size_t count) {
    size_t nodes = tet_mesh->nodes.count;
    RestMesh rest = rest_mesh_new(tet_mesh);
    NodeMap *all = memory_new(count * nodes, sizeof *all);
    for (size_t state = 0; state < count; state++) {
        NodeMap *maps = all + state * nodes;
        const Float3 *at = states[state];
        for (size_t i = 0; i < nodes; i++)
            maps[i].position = at ? (BvhVector){at[i].x, at[i].y, at[i].z} : rest.nodes[i].rest;
        find_gradients(&rest, maps);
        for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
            smooth_nodes(&rest, maps);
            find_gradients(&rest, maps);
        }
    }
    free(rest.tets);
    free(rest.nodes);
    return all;
}
