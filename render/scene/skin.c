// Phong deformation (James, "Phong deformation", 2020). Barycentric interpolation would show every
// tetrahedron, so each node also has a deformation gradient, and a vertex goes halfway between
// where its tetrahedron and where those gradients put it, which cancels the errors of both. Normals
// follow the gradients alone, which are continuous, so the shading shows no crease.
#include "render/scene/skin.h"

#include "core/geom/shape_data.h"
#include "core/geom/tessellate.h"
#include "core/math/random.h"
#include "render/scene/rounded_box.h"

enum { MAX_SIDES = 96, MIN_SIDES = 16, EDGES_PER_TET = 5, SMOOTHING_PASSES = 2 };

// The fraction of its correction that a node gets in each pass.
#define SMOOTHING_RATE 0.65

static double mean_edge_length(const TetMesh *tet_mesh) {
    double sum = 0;
    for (size_t i = 0; i < tet_mesh->tets.count; i++)
        sum +=
            sqrt(mat3_norm_squared(tet_edges(tet_mesh->nodes.items, tet_mesh->tets.items[i])) / 3);
    return sum / (double)tet_mesh->tets.count;
}

static SkinWeights weights_from_embedding(const TetMesh *tet_mesh, const Embedding *embedding) {
    SkinWeights binding = {tet_mesh->tets.items[embedding->tet]};
    double sum = 0;
    for (int k = 0; k < 4; k++)
        sum += scalar_max(embedding->weights[k], 0);
    for (int k = 0; k < 4; k++)
        binding.weights[k] = (float)(scalar_max(embedding->weights[k], 0) / sum);
    return binding;
}

SkinWeights skin_weights_at(const TetMesh *tet_mesh, Vec3 point) {
    Embedding embedding;
    tet_mesh_embed(tet_mesh, &point, 1, &embedding);
    return weights_from_embedding(tet_mesh, &embedding);
}

Vec3 skin_weights_apply(const SkinWeights *binding, const TetMesh *tet_mesh, const Float3 *nodes,
                        Vec3 point) {
    for (int k = 0; k < 4; k++) {
        uint32_t node = binding->tet.at[k];
        point =
            vec3_add_scaled(point, vec3_sub(vec3_from(nodes[node]), tet_mesh->nodes.items[node]),
                            binding->weights[k]);
    }
    return point;
}

// A vertex outside the body is bound to the surface under it.
static void bind_vertices(Skin *skin, Shape body, bool is_decoration) {
    size_t count = skin->mesh.points.count;
    Vec3 *anchors = memory_new(count, sizeof *anchors);
    for (size_t i = 0; i < count; i++) {
        Vec3 point = anchors[i] = skin->mesh.points.items[i];
        double height = is_decoration ? shape_distance(body, point) : 0;
        if (height > 0)
            anchors[i] = vec3_add_scaled(point, shape_normal(body, point), -height);
    }
    Embedding *embeddings = memory_new(count, sizeof *embeddings);
    tet_mesh_embed(&skin->soft_desc->tet_mesh, anchors, count, embeddings);
    ARRAY_RESIZE(skin->bindings, count);
    for (size_t i = 0; i < count; i++)
        skin->bindings.items[i] =
            weights_from_embedding(&skin->soft_desc->tet_mesh, &embeddings[i]);
    free(embeddings);
    free(anchors);
}

static Mesh rest_mesh(Shape shape, double bevel, double max_edge, size_t max_triangles) {
    if (shape.kind == SHAPE_BOX && bevel != 0) {
        Vec3 half = shape.half;
        double area = 8 * (half.x * half.y + half.y * half.z + half.z * half.x);
        double radius = bevel > 0 ? scalar_min(bevel, 0.99 * vec3_min_component(half))
                                  : 0.11 * vec3_min_component(half);
        max_edge = scalar_max(max_edge, sqrt(2 * area / (double)max_triangles));
        return rounded_box(
            half, radius,
            scalar_max(max_edge, 100 * vec3_max_component(half) / (double)max_triangles));
    }
    Mesh mesh = tessellate(
        shape, (int)scalar_clamp(sqrt((double)max_triangles), MIN_SIDES, MAX_SIDES) / 4 * 4);
    mesh_refine(&mesh, max_edge, 2 * max_triangles);
    return mesh;
}

Skin skin_make(const SoftBodyDesc *soft_desc, Shape body, Shape shape, double bevel,
               const Pose *local_pose, size_t max_triangles) {
    TriMesh surface = {rest_mesh(
        shape, bevel, mean_edge_length(&soft_desc->tet_mesh) / EDGES_PER_TET, max_triangles)};
    Mesh *mesh = &surface.mesh;
    for (size_t i = 0; local_pose && i < mesh->points.count; i++)
        mesh->points.items[i] = pose_world_from_body(*local_pose, mesh->points.items[i]);
    for (size_t i = 0; local_pose && i < mesh->normals.count; i++)
        mesh->normals.items[i] =
            float3_from(quat_rotate(local_pose->orientation, vec3_from(mesh->normals.items[i])));
    trimesh_update_bvh(&surface, NULL);
    Skin skin = {soft_desc, shape, local_pose ? *local_pose : (Pose){.orientation = QUAT_IDENTITY},
                 surface.mesh, surface.tree};
    bind_vertices(&skin, body, local_pose != NULL);
    return skin;
}

void skin_free(Skin *skin) {
    mesh_free(&skin->mesh);
    bvh_free(&skin->bvh);
    free(skin->bindings.items);
}

// A tetrahedral mesh in one deformed state.
typedef struct {
    const TetMesh *tet_mesh;
    Vec3 *nodes, *corrections;
    Mat3 *gradients; // by node: the volume-weighted mean of its tetrahedra's deformation gradients
    double *volumes;
} Deformation;

static void find_gradients(Deformation *deformation) {
    const TetMesh *tet_mesh = deformation->tet_mesh;
    for (size_t i = 0; i < tet_mesh->nodes.count; i++) {
        deformation->gradients[i] = (Mat3){0};
        deformation->volumes[i] = 0;
    }
    for (const Tet *tet = tet_mesh->tets.items; tet < tet_mesh->tets.items + tet_mesh->tets.count;
         tet++) {
        Mat3 rest = tet_edges(tet_mesh->nodes.items, *tet);
        Mat3 weighted =
            mat3_mul(tet_edges(deformation->nodes, *tet), mat3_transpose(mat3_cofactors(rest)));
        for (int k = 0; k < 4; k++) {
            deformation->gradients[tet->at[k]] =
                mat3_add_scaled(deformation->gradients[tet->at[k]], weighted, 1);
            deformation->volumes[tet->at[k]] += mat3_determinant(rest);
        }
    }
    for (size_t i = 0; i < tet_mesh->nodes.count; i++)
        deformation->gradients[i] =
            mat3_scale(deformation->gradients[i], 1 / deformation->volumes[i]);
}

// After a hard impact, nodes zigzag from one to the next. Each is moved toward where its neighbours
// and the gradients predict it, which leaves any uniform stretch or bend as it is.
static void smooth_nodes(Deformation *deformation) {
    const TetMesh *tet_mesh = deformation->tet_mesh;
    const Vec3 *rest = tet_mesh->nodes.items;
    memset(deformation->corrections, 0, tet_mesh->nodes.count * sizeof(Vec3));
    for (const Tet *tet = tet_mesh->tets.items; tet < tet_mesh->tets.items + tet_mesh->tets.count;
         tet++) {
        double volume = mat3_determinant(tet_edges(rest, *tet));
        for (int k = 0; k < 3; k++) {
            for (int other = k + 1; other < 4; other++) {
                uint32_t a = tet->at[k], b = tet->at[other];
                Mat3 sum = mat3_add_scaled(deformation->gradients[a], deformation->gradients[b], 1);
                Vec3 residual =
                    vec3_add_scaled(vec3_sub(deformation->nodes[b], deformation->nodes[a]),
                                    mat3_apply(&sum, vec3_sub(rest[a], rest[b])), 0.5);
                deformation->corrections[a] =
                    vec3_add_scaled(deformation->corrections[a], residual, volume);
                deformation->corrections[b] =
                    vec3_add_scaled(deformation->corrections[b], residual, -volume);
            }
        }
    }
    for (size_t i = 0; i < tet_mesh->nodes.count; i++)
        deformation->nodes[i] = vec3_add_scaled(deformation->nodes[i], deformation->corrections[i],
                                                SMOOTHING_RATE / (3 * deformation->volumes[i]));
}

static void deformation_set(Deformation *deformation, const Float3 *nodes) {
    for (size_t i = 0; i < deformation->tet_mesh->nodes.count; i++)
        deformation->nodes[i] = nodes ? vec3_from(nodes[i]) : deformation->tet_mesh->nodes.items[i];
    find_gradients(deformation);
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        smooth_nodes(deformation);
        find_gradients(deformation);
    }
}

// Also returns the deformation gradient there.
static Vec3 deform_point(const Deformation *deformation, const SkinWeights *binding, Vec3 point,
                         Mat3 *gradient) {
    const Vec3 *rest = deformation->tet_mesh->nodes.items;
    const uint32_t *at = binding->tet.at;
    Vec3 anchor = {0}, sum = {0};
    *gradient = (Mat3){0};
    for (int k = 0; k < 4; k++) {
        anchor = vec3_add_scaled(anchor, rest[at[k]], binding->weights[k]);
        *gradient = mat3_add_scaled(*gradient, deformation->gradients[at[k]], binding->weights[k]);
    }
    for (int k = 0; k < 4; k++) {
        Vec3 extrapolated =
            mat3_apply(&deformation->gradients[at[k]], vec3_sub(anchor, rest[at[k]]));
        sum = vec3_add_scaled(sum, vec3_add_scaled(deformation->nodes[at[k]], extrapolated, 0.5),
                              binding->weights[k]);
    }
    return vec3_add(sum, mat3_apply(gradient, vec3_sub(point, anchor)));
}

static NormalMatrix normal_matrix_of(Mat3 gradient) {
    Mat3 cofactors = mat3_cofactors(gradient);
    return (NormalMatrix){{float3_from(cofactors.column[0]), float3_from(cofactors.column[1]),
                           float3_from(cofactors.column[2])}};
}

static uint64_t hash_nodes(const Float3 *nodes, size_t count, uint64_t hash) {
    for (size_t i = 0; nodes && i < count; i++) {
        uint32_t bits[3];
        memcpy(bits, &nodes[i], sizeof bits);
        hash = random_mix(random_mix(hash + bits[0]) + ((uint64_t)bits[1] << 32 | bits[2]));
    }
    return hash;
}

// Sets the vertices at the start of a motion segment, and the velocities of the segment before.
static Vec3 deform_step(const Skin *skin, const Deformation *deformation, int step,
                        RenderMesh *mesh) {
    size_t count = skin->mesh.points.count;
    Vec3 half = {0};
    for (size_t i = 0; i < count; i++) {
        Mat3 gradient;
        Vec3 point = deform_point(deformation, &skin->bindings.items[i], skin->mesh.points.items[i],
                                  &gradient);
        half = vec3_max(half, vec3_abs(point));
        if (step == mesh->segments / 2)
            mesh->normal_matrices.items[i] = normal_matrix_of(gradient);
        if (step == 0 || step < mesh->segments)
            mesh->vertices.items[(size_t)step * count + i] = (MeshVertex){float3_from(point)};
        if (step > 0) {
            MeshVertex *before = &mesh->vertices.items[(size_t)(step - 1) * count + i];
            before->velocity = float3_from(vec3_sub(point, vec3_from(before->position)));
        }
    }
    return half;
}

Vec3 skin_deform(const Skin *skin, const MotionSteps *motion, bool needs_wide_bvh,
                 RenderMesh *mesh) {
    const TetMesh *tet_mesh = &skin->soft_desc->tet_mesh;
    size_t nodes = tet_mesh->nodes.count, points = skin->mesh.points.count;
    Deformation deformation = {tet_mesh, memory_new(nodes, sizeof(Vec3)),
                               memory_new(nodes, sizeof(Vec3)), memory_new(nodes, sizeof(Mat3)),
                               memory_new(nodes, sizeof(double))};
    mesh->rest = &skin->mesh;
    mesh->rest_shape = skin->shape;
    mesh->rest_pose = skin->pose;
    mesh->closed = !skin->shape.shape_data || skin->shape.shape_data->surface.closed;
    mesh->segments = motion->segments;
    mesh->segments_per_slice =
        motion->segments ? (float)motion->segments / (float)motion->slices : 0;
    mesh->hash = 0;
    ALIGNED_RESIZE(mesh->vertices, points * (size_t)(motion->segments ? motion->segments : 1));
    ARRAY_RESIZE(mesh->normal_matrices, points);
    Vec3 half = {0};
    for (int step = 0; step <= motion->segments; step++) {
        const Float3 *state = motion->segments ? motion->steps[step] : motion->now;
        deformation_set(&deformation, state);
        mesh->hash = hash_nodes(state, nodes, mesh->hash);
        half = vec3_max(half, deform_step(skin, &deformation, step, mesh));
    }
    free(deformation.nodes);
    free(deformation.corrections);
    free(deformation.gradients);
    free(deformation.volumes);
    mesh->size = (float)vec3_max_component(half);
    render_mesh_refit(mesh, &skin->bvh, needs_wide_bvh);
    return half;
}
