// Phong deformation (James, "Phong deformation", 2020). Barycentric interpolation would show every
// tetrahedron, so each node also has a deformation gradient, and a vertex goes halfway between
// where its tetrahedron and where those gradients put it, which cancels the errors of both. Normals
// follow the gradients alone, which are continuous, so the shading shows no crease.
#include "render/scene/skin.h"

#include "core/geom/shape_data.h"
#include "core/geom/tessellate.h"
#include "core/math/random.h"
#include "render/materials/mesh_materials.h"
#include "render/scene/rounded_box.h"

#include <stdatomic.h>

enum { MAX_SIDES = 96, MIN_SIDES = 16, EDGES_PER_TET = 5 };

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

static VertexBinding vertex_binding_of(const TetMesh *tet_mesh, SkinWeights weights, Vec3 point) {
    VertexBinding binding = {weights.tet};
    const Vec3 *rest = tet_mesh->nodes.items;
    Vec3 anchor = {0};
    for (int k = 0; k < 4; k++)
        anchor = vec3_add_scaled(anchor, rest[binding.tet.at[k]], weights.weights[k]);
    for (int k = 0; k < 4; k++) {
        Vec3 offset = vec3_sub(point, vec3_lerp(anchor, rest[binding.tet.at[k]], 0.5));
        binding.terms[k] = vector_from(vec3_scale(offset, weights.weights[k]));
        binding.terms[k][3] = weights.weights[k];
    }
    return binding;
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
            vertex_binding_of(&skin->soft_desc->tet_mesh,
                              weights_from_embedding(&skin->soft_desc->tet_mesh, &embeddings[i]),
                              skin->mesh.points.items[i]);
    free(embeddings);
    free(anchors);
}

static Mesh rest_mesh(Shape shape, double bevel, double max_edge, size_t max_triangles) {
    if (shape.kind == SHAPE_BOX && bevel != 0) {
        Vec3 half = shape.half;
        double area = 8 * (half.x * half.y + half.y * half.z + half.z * half.x);
        double radius = rounded_box_radius(half, bevel);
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
    static atomic_uint_fast64_t skins_made;
    skin.serial = ++skins_made;
    wide_bvh_build(&skin.wide, &skin.bvh, NULL);
    bind_vertices(&skin, body, local_pose != NULL);
    return skin;
}

void skin_free(Skin *skin) {
    mesh_free(&skin->mesh);
    bvh_free(&skin->bvh);
    wide_bvh_free(&skin->wide);
    free(skin->bindings.items);
}

static inline BvhVector deform_vertex(const VertexBinding *binding, const NodeMap *maps) {
    BvhVector parts[4];
    UNROLLED for (int k = 0; k < 4; k++) {
        const NodeMap *map = &maps[binding->tet.at[k]];
        parts[k] =
            columns_apply(map->gradient, binding->terms[k]) + map->position * binding->terms[k][3];
    }
    return (parts[0] + parts[1]) + (parts[2] + parts[3]);
}

static inline Float3 float3_of(BvhVector v) { return (Float3){v[0], v[1], v[2]}; }

static inline BvhVector yzx(BvhVector v) { return __builtin_shufflevector(v, v, 1, 2, 0, 3); }

static inline Float3 cross(BvhVector a, BvhVector b) {
    return float3_of(yzx(a * yzx(b) - yzx(a) * b));
}

static NormalMatrix normal_matrix_at(const VertexBinding *binding, const NodeMap *maps) {
    BvhVector columns[3] = {0};
    UNROLLED for (int k = 0; k < 4; k++) UNROLLED for (int column = 0; column < 3; column++)
        columns[column] += maps[binding->tet.at[k]].gradient[column] * binding->terms[k][3];
    return (NormalMatrix){{cross(columns[1], columns[2]), cross(columns[2], columns[0]),
                           cross(columns[0], columns[1])}};
}

static uint64_t hash_nodes(const Float3 *nodes, size_t count, uint64_t hash) {
    for (size_t i = 0; nodes && i < count; i++) {
        uint32_t bits[3];
        memcpy(bits, &nodes[i], sizeof bits);
        hash = random_mix(random_mix(hash + bits[0]) + ((uint64_t)bits[1] << 32 | bits[2]));
    }
    return hash;
}

// Drops every other step, if the nodes keep within the tolerance of the longer segments.
static void merge_segments(MotionSteps *motion, size_t nodes, double tolerance) {
    for (int step = 1; step < motion->segments; step += 2) {
        for (size_t i = 0; i < nodes; i++) {
            Vec3 middle = vec3_lerp(vec3_from(motion->steps[step - 1][i]),
                                    vec3_from(motion->steps[step + 1][i]), 0.5);
            if (vec3_distance(vec3_from(motion->steps[step][i]), middle) > tolerance)
                return;
        }
    }
    motion->segments /= 2;
    for (size_t step = 1; step <= (size_t)motion->segments; step++)
        motion->steps[step] = motion->steps[2 * step];
}

void motion_steps_simplify(MotionSteps *motion, size_t nodes, double tolerance) {
    bool moves = false;
    for (int step = 1; step <= motion->segments; step++)
        for (size_t i = 0; i < nodes && !moves; i++)
            moves = vec3_distance(vec3_from(motion->steps[step][i]),
                                  vec3_from(motion->steps[0][i])) > tolerance;
    motion->segments = moves ? motion->segments : 0;
    if (motion->segments == MAX_MOTION_SEGMENTS)
        merge_segments(motion, nodes, tolerance);
}

// `maps` are at each end of each motion segment.
static void deform_vertices(const Skin *skin, const NodeMap *maps, RenderMesh *mesh) {
    size_t count = skin->mesh.points.count, nodes = skin->soft_desc->tet_mesh.nodes.count,
           segments = (size_t)mesh->segments;
    MeshVertex *vertices = ALIGNED_RESIZE(mesh->vertices, count * (segments ? segments : 1));
    ARRAY_RESIZE(mesh->normal_matrices, count);
    BvhBounds bounds = {0};
    for (size_t i = 0; i < count; i++) {
        VertexBinding binding = skin->bindings.items[i];
        BvhVector from = deform_vertex(&binding, maps);
        bounds = bvh_bounds_union(bounds, (BvhBounds){from, from});
        if (!segments)
            vertices[i] = (MeshVertex){float3_of(from)};
        for (size_t segment = 0; segment < segments; segment++) {
            BvhVector to = deform_vertex(&binding, maps + (segment + 1) * nodes);
            bounds = bvh_bounds_union(bounds, (BvhBounds){to, to});
            vertices[segment * count + i] = (MeshVertex){float3_of(from), float3_of(to - from)};
            from = to;
        }
        mesh->normal_matrices.items[i] = normal_matrix_at(&binding, maps + segments / 2 * nodes);
    }
    mesh->half = vec3_max(vec3_from(float3_of(-bounds.min)), vec3_from(float3_of(bounds.max)));
    mesh->size = (float)vec3_max_component(mesh->half);
}

void skins_deform(const Skin *skins, size_t count, const MotionSteps *motion, bool needs_wide_bvh,
                  RenderMesh *meshes) {
    const TetMesh *tet_mesh = &skins->soft_desc->tet_mesh;
    const Float3 *const *states = motion->segments ? motion->steps : &motion->now;
    uint64_t hash = 0;
    for (int step = 0; step <= motion->segments; step++)
        hash = hash_nodes(states[step], tet_mesh->nodes.count, hash);
    NodeMap *maps = NULL;
    for (size_t i = 0; i < count; i++) {
        const Skin *skin = &skins[i];
        RenderMesh *mesh = &meshes[i];
        mesh->rest = &skin->mesh;
        mesh->bvh = &mesh->refitted;
        mesh->materials = skin->materials;
        mesh->emissions = skin->emissions;
        mesh->segments_per_slice =
            motion->segments ? (float)motion->segments / (float)motion->slices : 0;
        if (mesh->skin == skin->serial && mesh->hash == hash)
            continue;
        if (!maps)
            maps = node_maps_new(tet_mesh, states, (size_t)motion->segments + 1);
        mesh->skin = skin->serial;
        mesh->hash = hash;
        mesh->rest_shape = skin->shape;
        mesh->rest_pose = skin->pose;
        mesh->closed = !skin->shape.shape_data || skin->shape.shape_data->surface.closed;
        mesh->closed &= !skin->materials || skin->materials->closed;
        mesh->has_holes = skin->materials && skin->materials->has_holes;
        mesh->has_uvs = mesh_has_uvs(&skin->mesh);
        mesh->segments = motion->segments;
        deform_vertices(skin, maps, mesh);
        render_mesh_refit(mesh, &skin->bvh, needs_wide_bvh ? &skin->wide : NULL);
    }
    free(maps);
}
