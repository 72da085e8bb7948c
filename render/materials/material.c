// Builds the material table, and the albedo tables for microfacet energy compensation.
#include "render/materials/material.h"

#include "core/model/layout.h"
#include "render/base/color.h"
#include "render/materials/opacity.h"

DECLARE_KERNEL(AlbedoKernel, integrate_albedo);

// With more distinct indices of refraction than this, every albedo table is built.
enum { MAX_DISTINCT_IORS = 16 };

#define DEFAULT_SHININESS 32

// Phong's lobe of exponent n is about as wide as a microfacet lobe of alpha^2 = 1 / (2 n + 1), and
// alpha is the square of roughness.
static double roughness_of(const Material *material) {
    if (material->roughness_map && isnan(material->shininess))
        return number_or(material->roughness, 1);
    if (isnan(material->shininess) && material->transmission > 0)
        return number_or(material->roughness, 0);
    double shininess = number_or(material->shininess, DEFAULT_SHININESS);
    return number_or(material->roughness, sqrt(sqrt(1 / (2 * shininess + 1))));
}

static double shininess_of(const Material *material) {
    if (isnan(material->roughness) && !material->roughness_map)
        return number_or(material->shininess, DEFAULT_SHININESS);
    double roughness = scalar_max(roughness_of(material), MIN_PHONG_ROUGHNESS),
           alpha = roughness * roughness;
    return number_or(material->shininess, (1 / (alpha * alpha) - 1) / 2);
}

static int32_t add_pattern(MaterialTable *materials, const Material *material,
                           const Assets *assets) {
    const Pattern none = {PATTERN_NONE, {NAN, NAN, NAN}};
    const Pattern *pattern = material_pattern(material) ? material->pattern : &none;
    PatternKind kind = pattern_kind(pattern);
    bool is_solid = pattern_is_solid(kind),
         is_mapped = material->height_map || material->normal_map;
    RenderPattern converted = {
        .kind = kind,
        .has_color = vec3_is_given(pattern->color),
        .color = float3_from(linear_from_srgb(vec3_or(pattern->color, vec3_splat(0)))),
        .line_width = (float)pattern->width,
        .texture = assets_texture(assets, pattern->file, TEXTURE_PICTURE),
        .bump = is_mapped && !is_solid ? 0 : (float)number_or(material->bump, is_solid),
        .roughness_variation = (float)number_or(material->roughness_variation,
                                                is_solid ? 0.3 * roughness_of(material) : 0),
        .height_map = assets_texture(assets, material->height_map, TEXTURE_HEIGHT),
        .normal_map = assets_texture(assets, material->normal_map, TEXTURE_NORMAL),
        .roughness_map = assets_texture(assets, material->roughness_map, TEXTURE_DATA),
        .map_bump = (float)number_or(material->bump, 1),
        .detail_size = (float)number_or(material->detail_size, 0),
        .plane_map_size = kind == PATTERN_IMAGE || kind == PATTERN_NONE ? 1.f
                          : is_solid                                    ? 32.f
                                                                        : 4.f,
    };
    return (int32_t)ARRAY_PUSH(materials->patterns, converted);
}

static int32_t texturing_of(const Material *material) {
    if (pattern_is_solid(material_pattern_kind(material)))
        return HAS_RELIEF | IS_PREFILTERED;
    return (material_pattern(material) ? HAS_FLAT_PATTERN : 0) |
           (material_has_detail(material) ? HAS_RELIEF : 0);
}

static RenderMaterial convert_material(MaterialTable *materials, const Scene *scene,
                                       const Material *material, const Assets *assets) {
    materials->any_specular |=
        material->specular + material->reflect + material->metallic + material->transmission > 0;
    materials->any_relief |= (texturing_of(material) & HAS_RELIEF) != 0;
    materials->any_glass |= material->transmission > 0;
    materials->any_emission |= material->emission > 0;
    return (RenderMaterial){
        .specular = (float)material->specular,
        .shininess = (float)shininess_of(material),
        .reflect = (float)material->reflect,
        .roughness = (float)roughness_of(material),
        .metallic = (float)material->metallic,
        .transmission = (float)material->transmission,
        .ior = (float)material->ior,
        .emission = (float)apply_exposure(scene, vec3_splat(material->emission)).x,
        // Light refracted by a bevel's shading normal would be trapped in the true box.
        .bevel = material->transmission > 0 ? 0 : (float)material->bevel,
        .pattern =
            material_is_textured(material) ? add_pattern(materials, material, assets) : NO_PATTERN,
        .texturing = texturing_of(material),
        .opacity = (float)material->opacity,
    };
}

// Nothing refracts through a plane or a blended body, so its glass or ice is a glossy coat instead.
static Material without_refraction(Material material) {
    if (material.transmission > 0) {
        material.roughness = roughness_of(&material);
        material.specular = scalar_max(material.specular, 0.5);
        material.transmission = 0;
    }
    return material;
}

static Material plain_material(double specular, double bevel, double opacity) {
    return (Material){.specular = specular,
                      .shininess = NAN,
                      .roughness = 0.45,
                      .ior = 1.5,
                      .opacity = opacity,
                      .bevel = bevel};
}

// A colour that encodes a quantity, or a white background, must not be patterned or of glass. A
// plane that the background hides catches shadows only if it is opaque.
static Material effective_material(const Scene *scene, const BodyDesc *desc) {
    Material material = *desc->choice.material;
    bool is_plane = desc->shape == SHAPE_PLANE;
    bool is_recolored =
        scene->render.color_by && (!body_desc_is_fixed(desc) || color_by_greys(&material));
    if (material.opacity == 0 || (is_plane && render_hides_planes(&scene->render)))
        return plain_material(0, material.bevel, material.opacity == 1);
    if (is_recolored && !is_plane)
        return plain_material(0.15, material.bevel, material.opacity);
    return is_plane || material.opacity < 1 ? without_refraction(material) : material;
}

// The kernels round in floats, and may come down on either side of a tie.
static void mark_ior_step(double ior, double other, bool is_needed[IOR_STEPS + 1]) {
    double step = IOR_STEPS * sqrt((scalar_max(ior / other, other / ior) - 1) / 2);
    is_needed[lround(step - 0.01)] = is_needed[lround(step + 0.01)] = true;
}

// A rough surface may part any two media. Smooth glass loses no energy, and needs no table.
static void find_ior_steps(const RenderMaterial *first, size_t count,
                           bool is_needed[IOR_STEPS + 1]) {
    float iors[MAX_DISTINCT_IORS + 1] = {1};
    bool any_rough = false;
    size_t distinct = 1;
    for (const RenderMaterial *material = first; material < first + count; material++) {
        if (material->transmission == 0)
            continue;
        size_t k = 0;
        while (k < distinct && iors[k] != material->ior)
            k++;
        any_rough |= material->roughness > 0;
        if (k > MAX_DISTINCT_IORS)
            continue;
        distinct += k == distinct;
        iors[k] = material->ior;
    }
    for (size_t step = 0; step <= IOR_STEPS; step++)
        is_needed[step] = any_rough && distinct > MAX_DISTINCT_IORS;
    for (size_t i = 0; any_rough && i < distinct; i++)
        for (size_t k = 0; k < i; k++)
            mark_ior_step(iors[i], iors[k], is_needed);
}

static void build_albedo_tables(MaterialTable *materials, size_t count, Isa isa) {
    bool is_needed[IOR_STEPS + 1];
    find_ior_steps(materials->table.items, count, is_needed);
    ALIGNED_RESIZE(materials->albedos,
                   (size_t)ALBEDO_CELLS * (materials->any_glass ? IOR_STEPS + 2 : 1));
    integrate_albedo[isa](0, materials->albedos.items);
    for (size_t step = 0; step <= IOR_STEPS; step++) {
        float root = fmaxf((float)step, 0.25f) / IOR_STEPS; // at 1, no microfacet could refract
        if (is_needed[step])
            integrate_albedo[isa](1 + 2 * root * root,
                                  materials->albedos.items + (1 + step) * ALBEDO_CELLS);
    }
}

void material_table_build(MaterialTable *materials, const Scene *scene, const Model *model,
                          const Assets *assets, Isa isa) {
    bool is_denoised = scene->render.mode == MODE_PATH && switch_is_on(scene->render.denoise, true);
    *materials =
        (MaterialTable){.noise_filter_scale = is_denoised ? 0.6f : 1, .min_opacities = {1, 1, 1}};
    ALIGNED_RESIZE(materials->table, scene->body_descs.count + 2);
    ARRAY_RESIZE(materials->by_desc, scene->body_descs.count);
    // Long lists of bodies mostly share a few materials.
    struct {
        const Material *material;
        uint32_t index;
        bool is_plane, is_fixed;
    } recent[61] = {0};
    uint32_t count = 0;
    BlendedCounts counts = opacity_count_bodies(scene, model);
    for (size_t i = 0; i < scene->body_descs.count; i++) {
        const Material *material = scene->body_descs.items[i].choice.material;
        size_t slot = (uintptr_t)material / sizeof *material % COUNT_OF(recent);
        bool is_plane = scene->body_descs.items[i].shape == SHAPE_PLANE;
        bool is_fixed = (scene->render.color_by || material->opacity < 1) &&
                        body_desc_is_fixed(&scene->body_descs.items[i]);
        if (!recent[slot].material || recent[slot].material != material ||
            recent[slot].is_plane != is_plane || recent[slot].is_fixed != is_fixed) {
            Material effective = effective_material(scene, &scene->body_descs.items[i]);
            recent[slot].is_fixed = is_fixed;
            recent[slot].is_plane = is_plane;
            materials->table.items[count] = convert_material(materials, scene, &effective, assets);
            opacity_classify(materials, &counts, &scene->body_descs.items[i],
                             &materials->table.items[count]);
            recent[slot].material = material;
            materials->any_lamp |=
                effective.emission > 0 && !scene->body_descs.items[i].mesh_materials.count;
            recent[slot].index = count++;
        }
        materials->by_desc.items[i] = recent[slot].index;
    }
    if (model->may_fade) {
        Material faded = plain_material(0, 0, FADED_OPACITY);
        materials->faded = (int32_t)count;
        materials->table.items[count] = convert_material(materials, scene, &faded, assets);
        materials->table.items[count++].blending = BLENDING_FADED;
        materials->any_blended = true;
    }
    if (scene->render.mode == MODE_PATH && materials->any_specular)
        build_albedo_tables(materials, count, isa);
}

void material_table_free(MaterialTable *materials) {
    free(materials->patterns.items);
    free(materials->by_desc.items);
    free(materials->table.storage.items);
    free(materials->albedos.storage.items);
    *materials = (MaterialTable){0};
}
