// Places a scene's meshes by their nodes, and gives them the shape that the file rests in.
#include "io/mesh/assimp.h"
#include "io/mesh/gltf_json.h"

#define AFFINE_IDENTITY ((Affine){MAT3_IDENTITY, {0, 0, 0}})

static Affine affine_from_assimp(const struct aiMatrix4x4 *m) {
    return (Affine){{{{m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}}},
                    {m->a4, m->b4, m->c4}};
}

static Affine affine_compose(const Affine *outer, Affine inner) {
    return (Affine){mat3_mul(outer->linear, inner.linear), affine_apply(outer, inner.offset)};
}

// In floats, as assimp has it, a part that is far from the origin would move.
static Affine gltf_transform(const cJSON *node) {
    double m[16] = {1, [5] = 1, [10] = 1}, q[4] = {[3] = 1}, s[3] = {1, 1, 1}, t[3] = {0};
    gltf_numbers(node, "matrix", m, 16);
    gltf_numbers(node, "rotation", q, 4);
    gltf_numbers(node, "scale", s, 3);
    gltf_numbers(node, "translation", t, 3);
    if (gltf_member(node, "matrix"))
        return (Affine){{{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}},
                        {m[12], m[13], m[14]}};
    Quat turn = {q[3], q[0], q[1], q[2]};
    Mat3 linear = quat_dot(turn, turn) > 0 ? quat_to_mat3(quat_normalize(turn)) : MAT3_IDENTITY;
    for (int k = 0; k < 3; k++)
        linear.column[k] = vec3_scale(linear.column[k], s[k]);
    return (Affine){linear, {t[0], t[1], t[2]}};
}

typedef struct {
    const AssimpInput *input;
    const struct aiScene *scene;
    MeshInstances *instances;
    Affine *joints; // by glTF node: its transform to the world
} Poser;

static bool place(const Poser *poser, const struct aiNode *node, const Affine *parent) {
    double index = gltf_index_in_name(node->mName.data);
    const cJSON *item = gltf_item(&poser->input->nodes, index);
    // glTF 1 has its nodes by name.
    const cJSON *json =
        item ? item : gltf_member(gltf_member(poser->input->json, "nodes"), node->mName.data);
    Affine to_world = affine_compose(parent, json ? gltf_transform(json)
                                                  : affine_from_assimp(&node->mTransformation));
    if (item)
        poser->joints[(size_t)index] = to_world;
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *mesh = poser->scene->mMeshes[node->mMeshes[i]];
        // A skin's joints place its mesh. A scale of zero hides one.
        if (mesh->mNumBones || mat3_norm_squared(to_world.linear) > 0)
            ARRAY_PUSH(*poser->instances,
                       (MeshInstance){mesh, mesh->mNumBones ? AFFINE_IDENTITY : to_world});
    }
    bool ok = poser->instances->count <= MAX_GLTF_NODES;
    for (unsigned i = 0; ok && i < node->mNumChildren; i++)
        ok = place(poser, node->mChildren[i], &to_world);
    return ok;
}

static struct aiVector3D to_assimp(Vec3 v) {
    return (struct aiVector3D){(ai_real)v.x, (ai_real)v.y, (ai_real)v.z};
}

// assimp copies the bytes of an attribute's integers into its floats, with no conversion.
static void dequantize(struct aiVector3D *values, size_t count, const cJSON *accessor, bool is_uv) {
    double type = gltf_component_type(accessor);
    double max = type == GLTF_BYTE            ? INT8_MAX
                 : type == GLTF_UNSIGNED_BYTE ? UINT8_MAX
                 : type == GLTF_SHORT         ? INT16_MAX
                                              : UINT16_MAX;
    bool is_normalized = cJSON_IsTrue(gltf_member(accessor, "normalized"));
    for (size_t i = 0; values && type != GLTF_FLOAT && i < count; i++) {
        union {
            struct aiVector3D floats;
            int8_t bytes[3];
            uint8_t unsigned_bytes[3];
            int16_t shorts[3];
            uint16_t unsigned_shorts[3];
        } raw = {values[i]};
        double v[3];
        for (int k = 0; k < 3; k++) {
            v[k] = type == GLTF_BYTE            ? raw.bytes[k]
                   : type == GLTF_UNSIGNED_BYTE ? raw.unsigned_bytes[k]
                   : type == GLTF_SHORT         ? raw.shorts[k]
                                                : raw.unsigned_shorts[k];
            v[k] = is_normalized ? scalar_max(v[k] / max, -1) : v[k];
        }
        values[i] = to_assimp((Vec3){v[0], is_uv ? 1 - v[1] : v[1], v[2]});
    }
}

static void correct_attributes(const AssimpInput *input, struct aiMesh *mesh,
                               const cJSON *primitive) {
    size_t count = mesh->mNumVertices;
    const cJSON *positions = gltf_accessor(input, primitive, "POSITION");
    dequantize(mesh->mVertices, count, positions, false);
    dequantize(mesh->mNormals, count, gltf_accessor(input, primitive, "NORMAL"), false);
    dequantize(mesh->mTextureCoords[0], count, gltf_accessor(input, primitive, "TEXCOORD_0"), true);
    dequantize(mesh->mTextureCoords[1], count, gltf_accessor(input, primitive, "TEXCOORD_1"), true);
    if (gltf_component_type(positions) != GLTF_FLOAT)
        mesh->mNumAnimMeshes = 0; // assimp has added them to those bytes
    const char *type =
        cJSON_GetStringValue(gltf_member(gltf_accessor(input, primitive, "COLOR_0"), "type"));
    for (size_t i = 0; mesh->mColors[0] && type && strcmp(type, "VEC3") == 0 && i < count; i++)
        mesh->mColors[0][i].a = 1;
}

// Each target holds the whole vertex as it would be at a weight of 1.
static void morph(const struct aiMesh *mesh, bool is_normal) {
    struct aiVector3D *values = is_normal ? mesh->mNormals : mesh->mVertices;
    for (size_t i = 0; values && mesh->mNumAnimMeshes && i < mesh->mNumVertices; i++) {
        Vec3 base = vec3_from_assimp(values[i]), sum = base;
        for (unsigned k = 0; k < mesh->mNumAnimMeshes; k++) {
            const struct aiAnimMesh *target = mesh->mAnimMeshes[k];
            const struct aiVector3D *moved = is_normal ? target->mNormals : target->mVertices;
            if (moved)
                sum = vec3_add_scaled(sum, vec3_sub(vec3_from_assimp(moved[i]), base),
                                      target->mWeight);
        }
        values[i] = to_assimp(sum);
    }
}

// Linear blend skinning.
static void skin(const Poser *poser, const struct aiMesh *mesh) {
    Affine *blends = memory_new(mesh->mNumVertices, sizeof *blends);
    double *totals = memory_new(mesh->mNumVertices, sizeof *totals);
    for (unsigned b = 0; b < mesh->mNumBones; b++) {
        const struct aiBone *bone = mesh->mBones[b];
        double index = gltf_index_in_name(bone->mName.data);
        if (!gltf_item(&poser->input->nodes, index) ||
            mat3_norm_squared(poser->joints[(size_t)index].linear) == 0)
            continue;
        Affine map =
            affine_compose(&poser->joints[(size_t)index], affine_from_assimp(&bone->mOffsetMatrix));
        for (unsigned k = 0; k < bone->mNumWeights; k++) {
            struct aiVertexWeight weight = bone->mWeights[k];
            if (weight.mVertexId >= mesh->mNumVertices)
                continue;
            Affine *blend = &blends[weight.mVertexId];
            blend->linear = mat3_add_scaled(blend->linear, map.linear, weight.mWeight);
            blend->offset = vec3_add_scaled(blend->offset, map.offset, weight.mWeight);
            totals[weight.mVertexId] += weight.mWeight;
        }
    }
    for (size_t i = 0; i < mesh->mNumVertices; i++) {
        if (!(totals[i] > 0))
            continue;
        Vec3 point = affine_apply(&blends[i], vec3_from_assimp(mesh->mVertices[i]));
        mesh->mVertices[i] = to_assimp(vec3_scale(point, 1 / totals[i]));
        Mat3 cofactors = mat3_cofactors(blends[i].linear);
        if (mesh->mNormals)
            mesh->mNormals[i] = to_assimp(
                vec3_normalize(mat3_apply(&cofactors, vec3_from_assimp(mesh->mNormals[i]))));
    }
    free(blends);
    free(totals);
}

bool assimp_pose(const AssimpInput *input, const struct aiScene *scene, MeshInstances *instances,
                 Error *error) {
    Poser poser = {input, scene, instances, memory_new(input->nodes.count, sizeof(Affine))};
    bool ok = !scene->mRootNode || place(&poser, scene->mRootNode, &AFFINE_IDENTITY) ||
              FAIL(error, "its nodes may place at most %d meshes", MAX_GLTF_NODES);
    // The primitives of one glTF mesh come together, in order.
    const cJSON *primitive = NULL;
    for (unsigned i = 0; ok && i < scene->mNumMeshes; i++) {
        struct aiMesh *mesh = scene->mMeshes[i];
        const cJSON *json = gltf_item(&input->meshes, gltf_index_in_name(mesh->mName.data));
        primitive = primitive && primitive->next
                        ? primitive->next
                        : cJSON_GetArrayItem(gltf_member(json, "primitives"), 0);
        correct_attributes(input, mesh, primitive);
        morph(mesh, false);
        morph(mesh, true);
        if (mesh->mNumBones)
            skin(&poser, mesh);
    }
    free(poser.joints);
    return ok;
}
