#include "tools/export/materials.h"

#include "core/geom/shape_data.h"
#include "core/math/srgb.h"
#include "render/scene/blending.h"
#include "tools/export/model_look.h"

// All that decides a material, but for the body's colour.
typedef struct {
    MeshMaterial base; // for a white body
    const Surface *surface;
    Vec3 body_color;  // sRGB, before any rule
    double whiteness; // the share of the colour that is a mirror's
    bool is_own;      // it is a model's, and does not glow in the body's colour
    bool is_faded;
} Appearance;

// glTF has no mirror lobe, so a mirror is white metal, and shares one roughness with the rest.
static Appearance appearance_of(const Exporter *exporter, const Surface *surface, size_t primitive,
                                const Body *body) {
    const RenderScene *render_scene = &exporter->render_scene;
    const MeshMaterials *look = model_look_of(exporter, body);
    MeshMaterial own =
        look ? model_look_material(look, surface->primitives.items[primitive].material)
             : (MeshMaterial){.alpha = 1};
    Vec3 color = model_look_body_color(exporter, body);
    if (look && look->layer != LAYER_RECOLORED)
        return (Appearance){own, surface, color, .is_own = true};
    const RenderMaterial *material = material_table_at(&render_scene->materials, body->desc_index);
    const BodyDesc *desc = &render_scene->scene->body_descs.items[body->desc_index];
    double mirror = material->transmission > 0 ? 0 : (double)material->reflect;
    double metal = (1 - mirror) * (double)material->metallic;
    double opacity = desc->choice.material->opacity;
    double others = metal + 0.08 * (double)material->specular;
    return (Appearance){
        {.name = desc->choice.name ? desc->choice.name : desc->choice.material->name,
         .base_color = vec3_splat(1),
         .emission = vec3_splat(material->emission),
         .metallic = mirror + metal,
         .roughness = (double)material->roughness * (mirror > 0 ? others / (others + mirror) : 1),
         .transmission = material->transmission,
         .ior = material->ior,
         .specular = material->specular,
         .alpha = own.alpha * opacity,
         .alpha_cutoff = own.alpha_cutoff,
         .alpha_mode = opacity < 1 ? ALPHA_BLEND : own.alpha_mode},
        surface,
        color,
        mirror * mirror};
}

// Light crosses two surfaces of glass, and each tints it.
static Vec3 base_color_for(const Appearance *appearance, Vec3 srgb) {
    Vec3 color = linear_from_srgb(srgb);
    if (appearance->is_faded)
        return faded_color(color);
    if (appearance->is_own)
        return clamp_color(vec3_mul(color, appearance->base.base_color));
    if (appearance->surface->is_color_baked)
        return clamp_color(vec3_div(color, vec3_max(appearance->surface->color, vec3_splat(1e-9))));
    color = vec3_lerp(color, (Vec3){sqrt(color.x), sqrt(color.y), sqrt(color.z)},
                      appearance->base.transmission);
    return clamp_color(vec3_lerp(color, vec3_splat(1), appearance->whiteness));
}

// Returns the factor, which is at most 1.
static Vec3 emission_for(const Appearance *appearance, Vec3 srgb, double *strength) {
    Vec3 emission = appearance->base.emission;
    *strength = scalar_max(vec3_max_component(emission), 1);
    emission = vec3_scale(emission, 1 / *strength);
    return clamp_color(appearance->is_own ? emission : vec3_mul(emission, linear_from_srgb(srgb)));
}

static void add_texture(cJSON *object, const char *key, const cJSON *info) {
    if (info)
        cJSON_AddItemToObject(object, key, cJSON_Duplicate(info, true));
}

static bool is_solid_glass(const Appearance *appearance) {
    const ShapeData *shape_data = appearance->surface->shape.shape_data;
    return appearance->base.transmission > 0 && (!shape_data || shape_data->surface.closed);
}

// Head-on a coat reflects 0.08 times `specular`, which glTF takes as a multiple of 0.04. Blender
// divides by zero if glass has this extension.
static void add_optics(Glb *glb, cJSON *json, const Appearance *appearance) {
    const MeshMaterial *base = &appearance->base;
    if (base->transmission > 0) {
        cJSON_AddNumberToObject(glb_extend(glb, json, "KHR_materials_transmission"),
                                "transmissionFactor", scalar_min(base->transmission, 1));
        cJSON_AddNumberToObject(glb_extend(glb, json, "KHR_materials_ior"), "ior",
                                scalar_max(base->ior, 1));
        if (is_solid_glass(appearance))
            cJSON_AddNumberToObject(glb_extend(glb, json, "KHR_materials_volume"),
                                    "thicknessFactor",
                                    2 * vec3_min_component(appearance->surface->shape.half));
    } else if (base->metallic < 1 && base->specular != 0.5) {
        cJSON *specular = glb_extend(glb, json, "KHR_materials_specular");
        double grazing = scalar_min(4 * base->specular, 1);
        cJSON_AddNumberToObject(specular, "specularFactor", grazing);
        cJSON_AddItemToObject(
            specular, "specularColorFactor",
            json_vector(vec3_splat(grazing > 0 ? 2 * base->specular / grazing : 0)));
    }
}

static cJSON *material_json(Glb *glb, const Appearance *appearance, const TextureSet *textures,
                            Vec3 srgb) {
    const MeshMaterial *base = &appearance->base;
    cJSON *json = cJSON_CreateObject(),
          *pbr = cJSON_AddObjectToObject(json, "pbrMetallicRoughness");
    if (base->name)
        json_add_string(json, "name", base->name);
    if (!is_solid_glass(appearance))
        cJSON_AddTrueToObject(json, "doubleSided");
    Vec3 color = base_color_for(appearance, srgb);
    cJSON_AddItemToObject(
        pbr, "baseColorFactor",
        cJSON_CreateDoubleArray(
            (double[]){color.x, color.y, color.z, scalar_clamp(base->alpha, 0, 1)}, 4));
    cJSON_AddNumberToObject(pbr, "metallicFactor", scalar_clamp(base->metallic, 0, 1));
    cJSON_AddNumberToObject(pbr, "roughnessFactor",
                            textures->has_whole_roughness ? 1
                                                          : scalar_clamp(base->roughness, 0, 1));
    add_texture(pbr, "baseColorTexture", textures->slots[SLOT_COLOR]);
    add_texture(pbr, "metallicRoughnessTexture", textures->slots[SLOT_METAL_ROUGH]);
    add_texture(json, "normalTexture", textures->slots[SLOT_NORMAL]);
    add_texture(json, "emissiveTexture", textures->slots[SLOT_EMISSION]);
    if (base->alpha_mode != ALPHA_OPAQUE)
        json_add_string(json, "alphaMode", base->alpha_mode == ALPHA_MASK ? "MASK" : "BLEND");
    if (base->alpha_mode == ALPHA_MASK)
        cJSON_AddNumberToObject(json, "alphaCutoff", scalar_max(base->alpha_cutoff, 0));
    double strength;
    Vec3 emission = emission_for(appearance, srgb, &strength);
    if (!vec3_is_zero(base->emission))
        cJSON_AddItemToObject(json, "emissiveFactor", json_vector(emission));
    if (strength > 1)
        cJSON_AddNumberToObject(glb_extend(glb, json, "KHR_materials_emissive_strength"),
                                "emissiveStrength", strength);
    add_optics(glb, json, appearance);
    return json;
}

static Vec3 color_at(const Appearance *appearance, const float *tint) {
    return tinted_color(appearance->body_color,
                        (Tint){{tint[0], tint[1], tint[2]}, {tint[3], tint[4], tint[5]}});
}

static void base_color_from_tint(const void *context, const float *tint, float *result) {
    const Appearance *appearance = context;
    Float3 color = float3_from(base_color_for(appearance, color_at(appearance, tint)));
    memcpy(result, (float[]){color.x, color.y, color.z, (float)appearance->base.alpha},
           4 * sizeof *result);
}

static void emission_from_tint(const void *context, const float *tint, float *result) {
    const Appearance *appearance = context;
    Float3 color = float3_from(emission_for(appearance, color_at(appearance, tint), &(double){0}));
    memcpy(result, &color, sizeof color);
}

uint32_t material_write(Exporter *exporter, const Surface *surface, size_t primitive,
                        const Body *body, Vec3 color, bool is_faded, const KeyCurve *tints) {
    Glb *glb = &exporter->glb;
    Appearance appearance = appearance_of(exporter, surface, primitive, body);
    if (is_faded && appearance.base.alpha > 0)
        appearance = (Appearance){
            {.name = "faded", .roughness = 1, .alpha = FADED_OPACITY, .alpha_mode = ALPHA_BLEND},
            surface,
            appearance.body_color,
            .is_faded = true};
    cJSON *json = material_json(
        glb, &appearance, appearance.is_faded ? &(TextureSet){0} : &surface->textures[primitive],
        color);
    if (!tints->keys.count)
        return glb_add_shared(glb, GLTF_MATERIALS, json);
    uint32_t index = glb_add(glb, GLTF_MATERIALS, json);
    glb_animate_property(
        glb, key_curve_write(glb, tints, &(ValueMap){4, false, base_color_from_tint, &appearance}),
        "materials", index, "pbrMetallicRoughness/baseColorFactor");
    if (!appearance.is_own && !vec3_is_zero(appearance.base.emission))
        glb_animate_property(
            glb,
            key_curve_write(glb, tints, &(ValueMap){3, false, emission_from_tint, &appearance}),
            "materials", index, "emissiveFactor");
    return index;
}
