// Converts assimp's materials, as far as all formats agree on them.
#include "io/mesh/assimp.h"

#include <assimp/GltfMaterial.h>

enum { GLTF_NEAREST = 9728 };

static const enum aiTextureType TEXTURE_TYPES[MAP_COUNT] = {
    [MAP_BASE_COLOR] = aiTextureType_DIFFUSE,
    [MAP_ALPHA] = aiTextureType_OPACITY,
    [MAP_ROUGHNESS] = aiTextureType_DIFFUSE_ROUGHNESS,
    [MAP_METALLIC] = aiTextureType_METALNESS,
    [MAP_EMISSION] = aiTextureType_EMISSIVE,
    [MAP_NORMAL] = aiTextureType_NORMALS,
    [MAP_HEIGHT] = aiTextureType_HEIGHT,
};

#define IDENTITY_MAP(path) ((TextureMap){.image = (path), .transform = {{1, 0, 0}, {0, 1, 0}}})

// NULL if it is not given, or empty.
static const char *text_of(const AssimpInput *input, const struct aiMaterial *material,
                           const char *key, unsigned type, unsigned index) {
    struct aiString text;
    return assimp.aiGetMaterialString(material, key, type, index, &text) == aiReturn_SUCCESS &&
                   text.length
               ? arena_copy_text(input->arena, text.data, text.length)
               : NULL;
}

static int integer_of(const struct aiMaterial *material, const char *key, unsigned type,
                      unsigned index) {
    int value = 0;
    assimp.aiGetMaterialIntegerArray(material, key, type, index, &value, &(unsigned){1});
    return value;
}

static TextureWrap convert_wrap(int mode) {
    return mode == aiTextureMapMode_Clamp    ? WRAP_CLAMP
           : mode == aiTextureMapMode_Mirror ? WRAP_MIRROR
                                             : WRAP_REPEAT;
}

static TextureMap convert_map(const AssimpInput *input, const struct aiMaterial *source,
                              enum aiTextureType type) {
    TextureMap map = IDENTITY_MAP(text_of(input, source, AI_MATKEY_TEXTURE(type, 0)));
    map.uv_set = integer_of(source, AI_MATKEY_UVWSRC(type, 0));
    map.wrap_u = convert_wrap(integer_of(source, AI_MATKEY_MAPPINGMODE_U(type, 0)));
    map.wrap_v = convert_wrap(integer_of(source, AI_MATKEY_MAPPINGMODE_V(type, 0)));
    map.is_nearest = integer_of(source, AI_MATKEY_GLTF_MAPPINGFILTER_MAG(type, 0)) == GLTF_NEAREST;
    return map;
}

// For faces that have none. glTF's default is rough metal, which no exporter means.
static MeshMaterial plain_material(double grey) {
    MeshMaterial material = {.name = "",
                             .base_color = vec3_splat(grey),
                             .roughness = 0.5,
                             .ior = 1.5,
                             .specular = 0.5,
                             .alpha = 1,
                             .alpha_cutoff = 0.5,
                             .normal_scale = 1};
    for (int kind = 0; kind < MAP_COUNT; kind++)
        material.maps[kind] = IDENTITY_MAP(NULL);
    return material;
}

static void clamp_factors(MeshMaterial *material) {
    double *fractions[] = {&material->base_color.x, &material->base_color.y,
                           &material->base_color.z, &material->metallic,
                           &material->roughness,    &material->transmission,
                           &material->specular,     &material->alpha};
    for (size_t i = 0; i < COUNT_OF(fractions); i++)
        *fractions[i] = scalar_clamp(*fractions[i], 0, 1);
    material->emission = vec3_min(vec3_max(material->emission, vec3_splat(0)), vec3_splat(1e6));
    material->ior = scalar_clamp(material->ior, 1, 3);
    material->normal_scale = scalar_clamp(material->normal_scale, -1e3, 1e3);
}

static MeshMaterial convert(const AssimpInput *input, const struct aiMaterial *source) {
    MeshMaterial material = plain_material(1);
    const char *name = text_of(input, source, AI_MATKEY_NAME),
               *mode = text_of(input, source, AI_MATKEY_GLTF_ALPHAMODE);
    material.name = name ? name : "";
    material.base_color = assimp_color(source, AI_MATKEY_COLOR_DIFFUSE, vec3_splat(1));
    material.emission = assimp_color(source, AI_MATKEY_COLOR_EMISSIVE, vec3_splat(0));
    material.metallic = assimp_number(source, AI_MATKEY_METALLIC_FACTOR, 0);
    material.roughness = assimp_number(source, AI_MATKEY_ROUGHNESS_FACTOR, 0.5);
    material.transmission = assimp_number(source, AI_MATKEY_TRANSMISSION_FACTOR, 0);
    material.ior = assimp_number(source, AI_MATKEY_REFRACTI, 1.5);
    material.alpha = assimp_number(source, AI_MATKEY_OPACITY, 1);
    material.alpha_cutoff = assimp_number(source, AI_MATKEY_GLTF_ALPHACUTOFF, 0.5);
    if (mode && strcmp(mode, "OPAQUE") != 0)
        material.alpha_mode = strcmp(mode, "MASK") == 0 ? ALPHA_MASK : ALPHA_BLEND;
    material.normal_scale =
        assimp_number(source, AI_MATKEY_GLTF_TEXTURE_SCALE(aiTextureType_NORMALS, 0), 1);
    for (int kind = 0; kind < MAP_COUNT; kind++)
        material.maps[kind] = convert_map(input, source, TEXTURE_TYPES[kind]);
    (input->format == FORMAT_OBJ ? assimp_refine_mtl_material
                                 : assimp_refine_gltf_material)(input, source, &material);
    clamp_factors(&material);
    return material;
}

// Whether the file describes it, as against assimp making it up.
static bool is_defined(const AssimpInput *input, const struct aiScene *scene, uint32_t index) {
    if (input->format == FORMAT_OBJ) // see prepare_mtl.c
        return assimp_number(scene->mMaterials[index], AI_MATKEY_COLOR_TRANSPARENT, 1) == 0;
    // glTF 2's default comes last, and has no name.
    return input->format == FORMAT_GLTF && text_of(input, scene->mMaterials[index], AI_MATKEY_NAME);
}

bool assimp_convert_materials(const AssimpInput *input, const struct aiScene *scene, MeshFile *file,
                              Error *error) {
    size_t count = input->format == FORMAT_PLY ? input->image_paths.count : scene->mNumMaterials;
    uint32_t *numbers = memory_new(count + 1, sizeof *numbers); // counted from 1
    bool has_look = file->mesh.colors.count;
    for (size_t i = 0; i < file->mesh.materials.count; i++) {
        uint32_t *index = &file->mesh.materials.items[i];
        *index = *index < count ? *index : (uint32_t)count;
        if (!numbers[*index]) {
            bool is_image = *index < input->image_paths.count,
                 is_given = *index < count && is_defined(input, scene, *index);
            MeshMaterial material = is_given ? convert(input, scene->mMaterials[*index])
                                             : plain_material(file->mesh.colors.count ? 1 : 0.8);
            if (is_image)
                material.maps[MAP_BASE_COLOR].image = input->image_paths.items[*index];
            has_look |= is_given || is_image;
            numbers[*index] = (uint32_t)ARRAY_PUSH(file->materials, material) + 1;
        }
        *index = numbers[*index] - 1;
    }
    free(numbers);
    if (!has_look)
        file->materials.count = file->mesh.materials.count = 0;
    return file->materials.count <= MAX_MESH_MATERIALS ||
           FAIL(error, "a mesh may use at most %d materials, not %zu", MAX_MESH_MATERIALS,
                file->materials.count);
}
