// Densities and frictions are typical handbook values. Stored scenes depend on them, so like all
// that affects motion they must never change. The looks may improve.
#include "scene/presets.h"

#include "core/math/srgb.h"

// clang-format off
#define BY_THE_BODY {NAN, NAN, NAN}
#define PATTERN(kind) .pattern = &(const Pattern){kind, BY_THE_BODY, NAN}
#define SPECKLED PATTERN(PATTERN_SPECKLE)
#define METAL(roughness_) .metallic = 1, .roughness = (roughness_)
#define COAT(specular_, roughness_) .specular = (specular_), .roughness = (roughness_)

// Name, kg/m^3, friction, index of refraction, and the rest.
#define PRESETS(ROW) \
    ROW("aluminium", 2700, 0.5, 1.5, .color = SRGB(0xf2f3f4), METAL(0.38)) \
    ROW("brick", 1800, 0.65, 1.5, .color = SRGB(0xb96a50), COAT(0, 0.8), .variation = 0.13, SPECKLED) \
    ROW("chrome", 7850, 0.3, 1.5, .color = SRGB(0xe0e2e4), METAL(0.03)) \
    ROW("concrete", 2400, 0.7, 1.5, .color = SRGB(0xc2bfb8), COAT(0, 0.8), .variation = 0.05, SPECKLED) \
    ROW("copper", 8960, 0.45, 1.5, .color = SRGB(0xf7bc9e), METAL(0.25)) \
    ROW("frosted", 2500, 0.5, 1.5, .color = SRGB(0xf8fdfb), COAT(0.5, 0.3), .transmission = 1) \
    ROW("glass", 2500, 0.4, 1.5, .color = SRGB(0xf8fdfb), COAT(0.9, 0), .transmission = 1) \
    ROW("gold", 19300, 0.45, 1.5, .color = SRGB(0xffd98a), METAL(0.2)) \
    ROW("grass", 1300, 0.6, 1.5, .color = SRGB(0x7fa14e), COAT(0, 0.9), SPECKLED) \
    ROW("ice", 917, 0.03, 1.31, .color = SRGB(0xe4f4ff), COAT(0.5, 0.12), .transmission = 1) \
    ROW("lamp", 500, 0.5, 1.5, .color = SRGB(0xffe2b8), COAT(0, 0.5), .emission = 8) \
    ROW("matte", 1000, 0.5, 1.5, .color = BY_THE_BODY, COAT(0, 1)) \
    ROW("plastic", 1050, 0.35, 1.5, .color = BY_THE_BODY, COAT(0.5, 0.17)) \
    ROW("rubber", 1100, 1, 1.5, .color = SRGB(0xc8402f), COAT(0.25, 0.55), .restitution = 0.8) \
    ROW("steel", 7850, 0.5, 1.5, .color = SRGB(0xc6c8cc), METAL(0.24)) \
    ROW("stone", 2700, 0.6, 1.5, .color = SRGB(0xb0a898), COAT(0.15, 0.6), .variation = 0.1, SPECKLED) \
    ROW("wood", 650, 0.45, 1.5, .color = SRGB(0xdab080), COAT(0.3, 0.42), .variation = 0.08, \
        PATTERN(PATTERN_WOOD))

#define NAME_OF(name, ...) name,
#define MATERIAL_OF(name_, density_, friction_, ior_, ...) \
    {.name = (name_), .density = (density_), .friction = (friction_), .ior = (ior_), \
     .shininess = NAN, .bevel = BEVEL_TO_SUIT, __VA_ARGS__},

const char *const PRESET_NAMES[] = {PRESETS(NAME_OF) NULL};
static const Material MATERIALS[] = {PRESETS(MATERIAL_OF)};

#define PLAIN(...) \
    {.density = 1000, .friction = 0.5, .ior = 1.5, .color = BY_THE_BODY, .shininess = 60, __VA_ARGS__}
#define ALONE_AND_GENERATED(...) {PLAIN(__VA_ARGS__), PLAIN(.variation = 0.12, __VA_ARGS__)}

// By shape, by whether it is fixed, and by whether it is generated.
static const Material PLAIN_MATERIALS[SHAPE_KINDS][2][2] = {
    [SHAPE_SPHERE] = {ALONE_AND_GENERATED(COAT(0.5, 0.2), PATTERN(PATTERN_CHECKER)),
                      ALONE_AND_GENERATED(COAT(0, 1), PATTERN(PATTERN_CHECKER))},
    [SHAPE_BOX] = {ALONE_AND_GENERATED(COAT(0.2, 0.4), .bevel = BEVEL_TO_SUIT),
                   ALONE_AND_GENERATED(COAT(0, 1), .bevel = BEVEL_TO_SUIT)},
    [SHAPE_PLANE][true] = ALONE_AND_GENERATED(COAT(0, 1), PATTERN(PATTERN_CHECKER)),
};

static const Material OTHER_SHAPES[2][2] = {ALONE_AND_GENERATED(COAT(0.4, 0.3)), ALONE_AND_GENERATED(COAT(0, 1))};

#define CORD(hex, ...) \
    {.density = 1000, .friction = 0.5, .ior = 1.5, .color = SRGB(hex), .shininess = NAN, __VA_ARGS__}
static const Material HEMP = CORD(0xb89b6a, COAT(0, 0.9)), WIRE = CORD(0xc6c8cc, METAL(0.3)),
                      LEATHER = CORD(0x5a3420, COAT(0.2, 0.55));
// clang-format on

const Material *preset_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(MATERIALS); i++)
        if (strcmp(name, MATERIALS[i].name) == 0)
            return &MATERIALS[i];
    return NULL;
}

const Material *preset_for_plain(const BodyDesc *entry) {
    bool is_fixed = entry->fixed || entry->shape == SHAPE_PLANE;
    const Material(*kinds)[2] =
        SHAPE_TRAITS[entry->shape].is_basic ? PLAIN_MATERIALS[entry->shape] : OTHER_SHAPES;
    return &kinds[is_fixed][entry->generator != NULL];
}

const Material *preset_for_cord(const JointDesc *plan) {
    return plan->type == JOINT_ROPE ? &HEMP : &WIRE;
}

const Material *preset_for_sling(void) { return &LEATHER; }
