// What a glTF material has that assimp drops or gives in other terms.
#include "io/mesh/assimp.h"
#include "io/mesh/gltf_json.h"

#define DIELECTRIC_REFLECTANCE 0.04

static void apply_transform(TextureMap *map, const cJSON *texture) {
    const cJSON *transform = gltf_extension(texture, "KHR_texture_transform");
    double offset[2] = {0}, scale[2] = {1, 1};
    gltf_numbers(transform, "offset", offset, 2);
    gltf_numbers(transform, "scale", scale, 2);
    SinCos turn = precise_sin_cos(gltf_number(gltf_member(transform, "rotation"), 0));
    const double rows[2][3] = {{turn.cos * scale[0], turn.sin * scale[1], offset[0]},
                               {-turn.sin * scale[0], turn.cos * scale[1], offset[1]}};
    for (int i = 0; i < 6; i++)
        map->transform[i / 3][i % 3] = (float)scalar_clamp(rows[i / 3][i % 3], -1e9, 1e9);
    map->uv_set = (int)scalar_clamp(gltf_number(gltf_member(transform, "texCoord"), map->uv_set), 0,
                                    MAX_UV_SETS);
}

// The older model gives a metal a bright specular colour and a dark diffuse one. A map of those
// colours has no counterpart, so such a surface is taken for a half-rough dielectric.
static void convert_specular_glossiness(const cJSON *json, MeshMaterial *material) {
    double diffuse[4] = {1, 1, 1, 1}, specular[3] = {1, 1, 1};
    gltf_numbers(json, "diffuseFactor", diffuse, 4);
    gltf_numbers(json, "specularFactor", specular, 3);
    double glossiness = gltf_number(gltf_member(json, "glossinessFactor"), 1);
    Vec3 tint = {specular[0], specular[1], specular[2]};
    bool has_map = gltf_member(json, "specularGlossinessTexture");
    double excess = vec3_max_component(tint) - DIELECTRIC_REFLECTANCE;
    material->metallic =
        has_map || excess <= 0 || material->maps[MAP_BASE_COLOR].image
            ? 0
            : excess / (excess + scalar_max(vec3_max_component(material->base_color), 0));
    material->base_color = vec3_add_scaled(material->base_color, tint, material->metallic);
    material->roughness = 1 - glossiness * (has_map ? 0.5 : 1);
    material->alpha = diffuse[3];
    material->maps[MAP_ROUGHNESS].image = material->maps[MAP_METALLIC].image = NULL;
}

void assimp_refine_gltf_material(const AssimpInput *input, const struct aiMaterial *source,
                                 MeshMaterial *material) {
    (void)source;
    const cJSON *json = gltf_item(&input->materials, gltf_index_in_name(material->name));
    if (!json)
        return;
    material->name = strchrnul(material->name, ' ');
    material->name += *material->name == ' ';
    const cJSON *pbr = gltf_member(json, "pbrMetallicRoughness"),
                *glossy = gltf_extension(json, "KHR_materials_pbrSpecularGlossiness");
    TextureMap *maps = material->maps;
    const cJSON *diffuse = gltf_member(glossy, "diffuseTexture");
    apply_transform(&maps[MAP_BASE_COLOR],
                    diffuse ? diffuse : gltf_member(pbr, "baseColorTexture"));
    apply_transform(&maps[MAP_ROUGHNESS], gltf_member(pbr, "metallicRoughnessTexture"));
    apply_transform(&maps[MAP_METALLIC], gltf_member(pbr, "metallicRoughnessTexture"));
    apply_transform(&maps[MAP_EMISSION], gltf_member(json, "emissiveTexture"));
    apply_transform(&maps[MAP_NORMAL], gltf_member(json, "normalTexture"));
    maps[MAP_ROUGHNESS].channel = 1;
    maps[MAP_METALLIC].channel = 2;
    // A file that has both models gives the usual one for programs like this.
    if (glossy && !maps[MAP_METALLIC].image)
        convert_specular_glossiness(glossy, material);
    const cJSON *strength = gltf_extension(json, "KHR_materials_emissive_strength"),
                *specular = gltf_extension(json, "KHR_materials_specular");
    material->emission =
        vec3_scale(material->emission, gltf_number(gltf_member(strength, "emissiveStrength"), 1));
    material->specular *= gltf_number(gltf_member(specular, "specularFactor"), 1);
    // Scans are unlit. As matte surfaces they keep their colours, and still take shadows.
    if (gltf_extension(json, "KHR_materials_unlit")) {
        material->metallic = material->specular = 0;
        material->roughness = 1;
        material->emission = vec3_splat(0);
        for (int kind = MAP_BASE_COLOR + 1; kind < MAP_COUNT; kind++)
            maps[kind].image = NULL;
    }
    if (material->alpha_mode == ALPHA_OPAQUE) {
        material->alpha = 1;
    } else {
        maps[MAP_ALPHA] = maps[MAP_BASE_COLOR];
        maps[MAP_ALPHA].channel = 3;
    }
}
