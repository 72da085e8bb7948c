#include "run/quality.h"

#include "core/base/text.h"

const char *const QUALITY_NAMES[] = {"draft", "good", "final", NULL};

// Zero leaves a setting as the scene has it.
typedef struct {
    int samples;
    int depth; // not used if there is glass, which is black when its rays run out of bounces
    int min_depth, min_depth_with_glass;
    Switch denoise, soft_shadows, ambient_occlusion;
} QualityPreset;

// clang-format off
static const QualityPreset PRESETS[][3] = {
    [MODE_PHONG] = {
        [QUALITY_DRAFT] = {.samples = 1, .soft_shadows = SWITCH_OFF, .ambient_occlusion = SWITCH_OFF},
        [QUALITY_GOOD] = {.samples = 9},
        [QUALITY_FINAL] = {.samples = 16, .soft_shadows = SWITCH_ON, .ambient_occlusion = SWITCH_ON},
    },
    [MODE_PATH] = {
        [QUALITY_DRAFT] = {.samples = 1, .denoise = SWITCH_ON, .depth = 2},
        [QUALITY_GOOD] = {.samples = 8, .denoise = SWITCH_ON},
        [QUALITY_FINAL] = {.samples = 64, .denoise = SWITCH_ON, .min_depth = 8,
                           .min_depth_with_glass = 64},
    },
};
// clang-format on

bool overrides_set_render_key(Overrides overrides, const char *key) {
    char *path = text_format("render.%s=", key), *quoted = text_format("\"%s\"", key);
    const char *whole = "render=";
    bool found = false;
    for (size_t i = 0; i < overrides.count; i++) {
        const char *assignment = overrides.items[i];
        if (strncmp(assignment, whole, strlen(whole)) == 0)
            found = strstr(assignment, quoted) != NULL;
        else
            found |= strncmp(assignment, path, strlen(path)) == 0;
    }
    free(path);
    free(quoted);
    return found;
}

static int preset_depth(const QualityPreset *preset, const Scene *scene) {
    bool glass = scene_has_glass(scene);
    int depth = preset->depth && !glass ? preset->depth : scene->render.depth;
    int min_depth = glass ? preset->min_depth_with_glass : preset->min_depth;
    return min_depth && depth < min_depth ? min_depth : depth;
}

void quality_apply(Quality quality, Overrides overrides, Scene *scene) {
    RenderSettings *render = &scene->render;
    const QualityPreset *preset = &PRESETS[render->mode][quality];
    if (!overrides_set_render_key(overrides, "samples"))
        render->samples = preset->samples;
    if (!overrides_set_render_key(overrides, "depth"))
        render->depth = preset_depth(preset, scene);
    if (preset->denoise && !overrides_set_render_key(overrides, "denoise"))
        render->denoise = preset->denoise;
    if (preset->soft_shadows && !overrides_set_render_key(overrides, "soft_shadows"))
        render->soft_shadows = preset->soft_shadows;
    if (preset->ambient_occlusion && !overrides_set_render_key(overrides, "ambient_occlusion"))
        render->ambient_occlusion = preset->ambient_occlusion;
}
