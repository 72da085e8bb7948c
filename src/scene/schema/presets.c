// Material presets. Densities, frictions and strengths are typical handbook values. Stored scenes
// depend on them, so like all that affects motion they must never change. Their look may improve.
#include "scene/schema/presets.h"

#include "core/math/srgb.h"

// clang-format off
#define UNSET_COLOR {NAN, NAN, NAN}
#define PATTERN(kind) .pattern = &(const Pattern){kind, UNSET_COLOR, NAN}
#define METAL(roughness_) .metallic = 1, .roughness = (roughness_)
#define BREAKS(strength_, young_, kind) .strength = (strength_), .young = (young_), .cleavage = CLEAVAGE_##kind
#define DIELECTRIC(specular_, roughness_) .specular = (specular_), .roughness = (roughness_)

// Name, kg/m^3, friction, index of refraction, and the rest.
#define PRESETS(ROW) \
    ROW("aluminium", 2700, 0.5, 1.5, BREAKS(300e6, 69e9, CHUNKS), \
        .color = SRGB(0xf2f3f4), METAL(0.38)) \
    ROW("brick", 1800, 0.65, 1.5, BREAKS(4e6, 5e9, CHUNKS), \
        .color = SRGB(0xb26c53), DIELECTRIC(0, 0.8), .variation = 0.13, \
        PATTERN(PATTERN_BRICK)) \
    ROW("chrome", 7850, 0.3, 1.5, BREAKS(500e6, 200e9, CHUNKS), \
        .color = SRGB(0xe0e2e4), METAL(0.03)) \
    ROW("concrete", 2400, 0.7, 1.5, BREAKS(3.5e6, 25e9, CHUNKS), \
        .color = SRGB(0xc2bfb8), DIELECTRIC(0, 0.8), .variation = 0.05, \
        PATTERN(PATTERN_CONCRETE)) \
    ROW("copper", 8960, 0.45, 1.5, BREAKS(220e6, 120e9, CHUNKS), \
        .color = SRGB(0xf7bc9e), METAL(0.25)) \
    ROW("frosted", 2500, 0.5, 1.5, BREAKS(30e6, 70e9, SHARDS), \
        .color = SRGB(0xf8fdfb), DIELECTRIC(0.5, 0.3), .transmission = 1) \
    ROW("glass", 2500, 0.4, 1.5, BREAKS(30e6, 70e9, SHARDS), \
        .color = SRGB(0xf8fdfb), DIELECTRIC(0.9, 0), .transmission = 1) \
    ROW("gold", 19300, 0.45, 1.5, BREAKS(120e6, 79e9, CHUNKS), \
        .color = SRGB(0xffd98a), METAL(0.2)) \
    ROW("grass", 1300, 0.6, 1.5, BREAKS(10e3, 10e6, CHUNKS), \
        .color = SRGB(0x74924a), DIELECTRIC(0, 0.9), PATTERN(PATTERN_GRASS)) \
    ROW("ice", 917, 0.03, 1.31, BREAKS(1e6, 9e9, CHUNKS), \
        .color = SRGB(0xe4f4ff), DIELECTRIC(0.5, 0.12), .transmission = 1) \
    ROW("lamp", 500, 0.5, 1.5, BREAKS(30e6, 70e9, SHARDS), \
        .color = SRGB(0xffe2b8), DIELECTRIC(0, 0.5), .emission = 8) \
    ROW("marble", 2700, 0.4, 1.5, BREAKS(9e6, 50e9, CHUNKS), \
        .color = SRGB(0xe9e7e2), DIELECTRIC(0.55, 0.13), .variation = 0.015, \
        PATTERN(PATTERN_MARBLE)) \
    ROW("matte", 1000, 0.5, 1.5, PLAIN_STRENGTH, \
        .color = UNSET_COLOR, DIELECTRIC(0, 1)) \
    ROW("plastic", 1050, 0.35, 1.5, BREAKS(40e6, 2.5e9, CHUNKS), \
        .color = UNSET_COLOR, DIELECTRIC(0.5, 0.17)) \
    ROW("rubber", 1100, 1, 1.5, BREAKS(15e6, 5e6, CHUNKS), \
        .color = SRGB(0xc8402f), DIELECTRIC(0.25, 0.55), .restitution = 0.8) \
    ROW("steel", 7850, 0.5, 1.5, BREAKS(500e6, 200e9, CHUNKS), \
        .color = SRGB(0xc6c8cc), METAL(0.24)) \
    ROW("stone", 2700, 0.6, 1.5, BREAKS(8e6, 30e9, CHUNKS), \
        .color = SRGB(0xb0a898), DIELECTRIC(0.15, 0.6), .variation = 0.1, \
        PATTERN(PATTERN_STONE)) \
    ROW("wood", 650, 0.45, 1.5, BREAKS(40e6, 10e9, SPLINTERS), \
        .color = SRGB(0xd6b083), DIELECTRIC(0.3, 0.42), .variation = 0.08, \
        PATTERN(PATTERN_WOOD))

#define NAME_OF(name, ...) name,
#define MATERIAL_OF(name_, density_, friction_, ior_, ...) \
    {.name = (name_), .density = (density_), .friction = (friction_), .ior = (ior_), \
     .shininess = NAN, .bevel = BEVEL_AUTO, .bump = NAN, .roughness_variation = NAN, \
     .detail_size = NAN, .opacity = 1, __VA_ARGS__},

const char *const PRESET_NAMES[] = {PRESETS(NAME_OF) NULL};
static const Material MATERIALS[] = {PRESETS(MATERIAL_OF)};

#define DEFAULT_MATERIAL(...) \
    {.density = 1000, .friction = 0.5, PLAIN_STRENGTH, .ior = 1.5, .color = UNSET_COLOR, .shininess = 60, \
     .opacity = 1, __VA_ARGS__}
#define SINGLE_AND_GENERATED(...) {DEFAULT_MATERIAL(__VA_ARGS__), DEFAULT_MATERIAL(.variation = 0.12, __VA_ARGS__)}

// By shape, by whether it is fixed, and by whether it is generated.
static const Material BASIC_SHAPE_DEFAULTS[SHAPE_KINDS][2][2] = {
    [SHAPE_SPHERE] = {SINGLE_AND_GENERATED(DIELECTRIC(0.5, 0.2), PATTERN(PATTERN_CHECKER)),
                      SINGLE_AND_GENERATED(DIELECTRIC(0, 1), PATTERN(PATTERN_CHECKER))},
    [SHAPE_BOX] = {SINGLE_AND_GENERATED(DIELECTRIC(0.2, 0.4), .bevel = BEVEL_AUTO),
                   SINGLE_AND_GENERATED(DIELECTRIC(0, 1), .bevel = BEVEL_AUTO)},
    [SHAPE_PLANE][true] = SINGLE_AND_GENERATED(DIELECTRIC(0, 1), PATTERN(PATTERN_CHECKER)),
};

static const Material OTHER_SHAPE_DEFAULTS[2][2] = {SINGLE_AND_GENERATED(DIELECTRIC(0.4, 0.3)), SINGLE_AND_GENERATED(DIELECTRIC(0, 1))};

#define JOINT_MATERIAL(hex, ...) \
    {.density = 1000, .friction = 0.5, .ior = 1.5, .color = SRGB(hex), .shininess = NAN, .opacity = 1, __VA_ARGS__}
static const Material HEMP = JOINT_MATERIAL(0xb89b6a, DIELECTRIC(0, 0.9)), WIRE = JOINT_MATERIAL(0xc6c8cc, METAL(0.3)),
                      LEATHER = JOINT_MATERIAL(0x5a3420, DIELECTRIC(0.2, 0.55));
// clang-format on

const Material *preset_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(MATERIALS); i++)
        if (strcmp(name, MATERIALS[i].name) == 0)
            return &MATERIALS[i];
    return NULL;
}

const Material *preset_for_body(const BodyDesc *desc) {
    const Material(*kinds)[2] = SHAPE_TRAITS[desc->shape].is_basic
                                    ? BASIC_SHAPE_DEFAULTS[desc->shape]
                                    : OTHER_SHAPE_DEFAULTS;
    return &kinds[body_desc_is_fixed(desc)][desc->generator != NULL];
}

const Material *preset_for_joint(const JointDesc *desc) {
    return desc->type == JOINT_ROPE ? &HEMP : &WIRE;
}

const Material *preset_for_sling(void) { return &LEATHER; }
