#include "render/scene/material.h"

#include "core/model/layout.h"
#include "render/scene/color.h"

KERNEL_BUILDS(AlbedoKernel, measure_albedo);

// Glasses whose indices round alike share a table.
enum { IOR_STEPS_A_UNIT = 20, IOR_STEPS = 2 * IOR_STEPS_A_UNIT + 1 };

#define USUAL_SHININESS 32

// Phong's lobe of exponent n is about as wide as a microfacet lobe of alpha^2 = 1 / (2 n + 1), and
// alpha is the square of roughness.
static double roughness_of(const Material *material) {
    if (isnan(material->shininess) && material->transmission > 0)
        return number_or(material->roughness, 0);
    double shininess = number_or(material->shininess, USUAL_SHININESS);
    return number_or(material->roughness, sqrt(sqrt(1 / (2 * shininess + 1))));
}

static double shininess_of(const Material *material) {
    if (isnan(material->roughness))
        return number_or(material->shininess, USUAL_SHININESS);
    // Any smoother, and the highlight would fall between the samples.
    double roughness = scalar_max(material->roughness, 0.17), alpha = roughness * roughness;
    return number_or(material->shininess, (1 / (alpha * alpha) - 1) / 2);
}

static size_t texture_for(Finishes *finishes, const Picture *picture) {
    for (size_t i = 0; i < finishes->textures.count; i++)
        if (finishes->textures.items[i].levels[0].pixels == picture->pixels)
            return i;
    return ARRAY_PUSH(finishes->textures, texture_make(picture));
}

static int32_t add_pattern(Finishes *finishes, const Pattern *pattern, const Assets *assets) {
    FinishPattern made = {
        .kind = pattern_kind(pattern),
        .has_color = vec3_is_given(pattern->color),
        .color = float3_from(linear_from_srgb(vec3_or(pattern->color, vec3_all(0)))),
        .line_width = (float)pattern->width,
        .texture = pattern->file ? texture_for(finishes, assets_find(assets, pattern->file)) : 0,
    };
    return (int32_t)ARRAY_PUSH(finishes->patterns, made);
}

static Finish finish_of(Finishes *finishes, const Scene *scene, const Material *material,
                        const Assets *assets) {
    const Pattern *pattern = material_pattern(material);
    finishes->any_gloss |=
        material->specular + material->reflect + material->metallic + material->transmission > 0;
    finishes->any_glow |= material->emission > 0;
    return (Finish){
        .specular = (float)material->specular,
        .shininess = (float)shininess_of(material),
        .reflect = (float)material->reflect,
        .roughness = (float)roughness_of(material),
        .metallic = (float)material->metallic,
        .transmission = (float)material->transmission,
        .ior = (float)scalar_max(material->ior, 1.001), // at 1, no facet could refract
        .emission = (float)exposed(scene, vec3_all(material->emission)).x,
        // Light refracted by a false normal would be trapped in the true box.
        .bevel = material->transmission > 0 ? 0 : (float)material->bevel,
        .pattern = pattern ? add_pattern(finishes, pattern, assets) : NO_PATTERN,
    };
}

// There is nothing to see through a plane, so one of glass or ice is its colour under a polish.
static Material as_a_floor(Material material) {
    if (material.transmission > 0) {
        material.roughness = roughness_of(&material);
        material.specular = scalar_max(material.specular, 0.5);
        material.transmission = 0;
    }
    return material;
}

// A colour that stands for a number, or for white paper, must not be patterned or seen through.
static Material as_drawn(const Scene *scene, const BodyDesc *entry) {
    Material material = *entry->choice.material;
    bool is_plane = entry->shape == SHAPE_PLANE;
    bool is_recolored = scene->render.color_by && (!entry->fixed || color_by_greys(&material));
    if (is_plane ? !render_hides_planes(&scene->render) : !is_recolored)
        return is_plane ? as_a_floor(material) : material;
    return (Material){.specular = is_plane ? 0 : 0.15,
                      .shininess = NAN,
                      .roughness = 0.45,
                      .ior = 1.5,
                      .bevel = material.bevel};
}

static void measure_albedos(Finishes *finishes, size_t count, Isa isa) {
    int32_t first_cell[IOR_STEPS] = {0}, cells = ALBEDO_CELLS;
    for (Finish *finish = finishes->table.items; finish < finishes->table.items + count; finish++) {
        if (finish->transmission == 0)
            continue;
        int32_t *first = &first_cell[lroundf((finish->ior - 1) * IOR_STEPS_A_UNIT)];
        if (!*first) {
            *first = cells;
            cells += ALBEDO_CELLS;
        }
        finish->glass_table = *first;
    }
    RECORDS_RESIZE(finishes->albedos, (size_t)cells);
    measure_albedo[isa](0, finishes->albedos.items);
    for (int step = 0; step < IOR_STEPS; step++)
        if (first_cell[step])
            measure_albedo[isa](1 + (step ? (float)step : 0.02f) / IOR_STEPS_A_UNIT,
                                finishes->albedos.items + first_cell[step]);
}

void finishes_make(Finishes *finishes, const Scene *scene, const Assets *assets, Isa isa) {
    *finishes = (Finishes){0};
    RECORDS_RESIZE(finishes->table, scene->entries.count + 1);
    ARRAY_RESIZE(finishes->of_entry, scene->entries.count);
    // Long lists of bodies mostly share a few materials.
    struct {
        const Material *material;
        uint32_t finish;
        bool is_plane, is_fixed;
    } recent[61] = {0};
    uint32_t count = 0;
    for (size_t i = 0; i < scene->entries.count; i++) {
        const Material *material = scene->entries.items[i].choice.material;
        size_t slot = (uintptr_t)material / sizeof *material % COUNT_OF(recent);
        bool is_plane = scene->entries.items[i].shape == SHAPE_PLANE;
        bool is_fixed = scene->render.color_by && scene->entries.items[i].fixed;
        if (!recent[slot].material || recent[slot].material != material ||
            recent[slot].is_plane != is_plane || recent[slot].is_fixed != is_fixed) {
            Material drawn = as_drawn(scene, &scene->entries.items[i]);
            recent[slot].is_fixed = is_fixed;
            recent[slot].is_plane = is_plane;
            finishes->table.items[count] = finish_of(finishes, scene, &drawn, assets);
            recent[slot].material = material;
            recent[slot].finish = count++;
        }
        finishes->of_entry.items[i] = recent[slot].finish;
    }
    if (scene->render.mode == MODE_PATH && finishes->any_gloss)
        measure_albedos(finishes, count, isa);
}

void finishes_free(Finishes *finishes) {
    for (size_t i = 0; i < finishes->textures.count; i++)
        texture_free(&finishes->textures.items[i]);
    free(finishes->textures.items);
    free(finishes->patterns.items);
    free(finishes->of_entry.items);
    free(finishes->table.room.items);
    free(finishes->albedos.room.items);
    *finishes = (Finishes){0};
}
