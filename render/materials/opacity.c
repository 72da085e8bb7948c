#include "render/materials/opacity.h"

// More blended bodies than this are a crowd. It is decided for the whole run, so that no look
// changes as bodies enter.
enum { MAX_LIT_BODIES = 256 };

static bool is_blended(const BodyDesc *desc) {
    double opacity = desc->choice.material->opacity;
    return opacity > 0 && opacity < 1 && desc->shape != SHAPE_PLANE && !desc->mesh_materials.count;
}

BlendedCounts opacity_count_bodies(const Scene *scene, const Model *model) {
    BlendedCounts counts = {0};
    bool any = false;
    for (size_t i = 0; i < scene->body_descs.count; i++)
        any |= is_blended(&scene->body_descs.items[i]);
    for (size_t id = 0; any && id < model->bodies.count; id++) {
        const BodyDesc *desc = &scene->body_descs.items[model->bodies.items[id].desc_index];
        counts.all += is_blended(desc);
        counts.fixed += is_blended(desc) && body_desc_is_fixed(desc);
    }
    return counts;
}

// The walls round a crowd are not part of it.
static Blending blending_of(const BlendedCounts *counts, const BodyDesc *desc, float opacity) {
    if (opacity == 0 || opacity == 1)
        return opacity == 0 ? BLENDING_HIDDEN : BLENDING_NONE;
    size_t peers = body_desc_is_fixed(desc) ? counts->fixed : counts->all;
    return is_blended(desc) && peers > MAX_LIT_BODIES ? BLENDING_CROWD : BLENDING_LIT;
}

void opacity_classify(MaterialTable *materials, const BlendedCounts *counts, const BodyDesc *desc,
                      RenderMaterial *material) {
    material->blending = blending_of(counts, desc, material->opacity);
    if (material->blending >= BLENDED_SETS)
        return;
    material->optical_depth =
        (int32_t)(OPTICAL_DEPTH_SCALE * scalar_log(1 - (double)material->opacity) /
                  scalar_log(0.5));
    material->has_own_alpha = desc->mesh_materials.count > 0;
    float *least = &materials->min_opacities[material->blending];
    *least = fminf(*least, material->has_own_alpha ? 0 : material->opacity);
    materials->any_blended = true;
    materials->any_blended_parts |= material->has_own_alpha;
}
