// The keys of a material. Defaults that affect motion are promised never to change.
#include "scene/schema/presets.h"
#include "scene/schema/schema_macros.h"

static bool check_pattern(const void *value, const JsonLocation *location, Error *error) {
    const Pattern *pattern = value;
    JsonLocation file = location_of_key(location, "file"),
                 color = location_of_key(location, "color");
    if (!pattern->file)
        return pattern->type != PATTERN_IMAGE ||
               FAIL_AT(location, error, "an image needs a \"file\", the path of a PNG");
    if (pattern->type != PATTERN_IMAGE && location_of_key(location, "type").node)
        return FAIL_AT(&file, error, "only the type \"image\" has a file");
    return !color.node || FAIL_AT(&color, error,
                                  "an image has no second colour; to tint it, set "
                                  "the material's own \"color\"");
}

static const void *preset_in(const JsonLocation *location) {
    const char *name = cJSON_GetStringValue(location_of_key(location, "preset").node);
    return name ? preset_named(name) : NULL;
}

// clang-format off
#define OWNER Pattern
static const Field PATTERN_FIELDS[] = {
    {KEY("type", CHOICE, type, LOOK, "the kind of pattern"),
     NAMES("checker", "stripes", "grid", "speckle", "wood", "brick", "stone", "concrete", "marble",
           "grass", "image", "none")},
    {KEY("color", COLOR, color, LOOK, "the second colour")},
    {KEY("size", NUMBER, size, LOOK, "the size of a square, stripe, ring, blade, blotch or picture, m"),
     SIZE_RANGE},
    {KEY("width", NUMBER, width, LOOK, "a grid line's fraction of the size"), RANGE(0, 1)},
    {KEY("file", PATH, file, LOOK, "a picture")},
};
static const FieldTable PATTERN_TABLE =
    TABLE(PATTERN_FIELDS, check_pattern, .color = UNSET_VECTOR, .size = NAN, .width = 0.04);
#undef OWNER

#define OWNER Material
static const Field MATERIAL_FIELDS[] = {
    {KEY("preset", CHOICE, preset, LOOK, "the material to start from"), .choices = PRESET_NAMES},
    {KEY("friction", NUMBER, friction, PHYSICS, "Coulomb's coefficient"), RANGE(0, 1000)},
    {KEY("restitution", NUMBER, restitution, PHYSICS, "rebound speed over approach speed"),
     RANGE(0, 1)},
    {KEY("density", NUMBER, density, PHYSICS, "kg/m^3"), RANGE(1e-9, 1e20)},
    {KEY("rolling_resistance", NUMBER, rolling_resistance, PHYSICS,
         "torque against rolling, over normal force times radius"), RANGE(0, 10)},
    {KEY("spinning_resistance", NUMBER, spinning_resistance, PHYSICS,
         "torque against spinning, over normal force times radius"), RANGE(0, 10)},
    {KEY("strength", NUMBER, strength, PHYSICS, "tensile, for a body with fracture, Pa"), RANGE(1e-9, 1e20)},
    {KEY("young", NUMBER, young, PHYSICS, "Young's modulus, for a body with fracture, Pa"), RANGE(1e-9, 1e20)},
    {KEY("breaks_into", CHOICE, cleavage, PHYSICS, "the kind of pieces"), NAMES("chunks", "shards", "splinters")},
    {KEY("color", COLOR, color, LOOK, "the surface's colour")},
    {KEY("specular", NUMBER, specular, LOOK, "the strength of highlights"), RANGE(0, 100)},
    {KEY("shininess", NUMBER, shininess, LOOK, "the highlights' exponent"), RANGE(0, 1e6)},
    {KEY("roughness", NUMBER, roughness, LOOK, "0 is polished and 1 is dull"), RANGE(0, 1)},
    {KEY("reflect", NUMBER, reflect, LOOK, "the strength of mirror reflection"), RANGE(0, 1)},
    {KEY("metallic", NUMBER, metallic, LOOK, "1 for a metal"), RANGE(0, 1)},
    {KEY("transmission", NUMBER, transmission, LOOK, "1 for glass"), RANGE(0, 1)},
    {KEY("ior", NUMBER, ior, LOOK, "the index of refraction"), RANGE(1, 3)},
    {KEY("opacity", NUMBER, opacity, LOOK,
         "the share of the picture that the body covers, with no bending of light"), RANGE(0, 1)},
    {KEY("emission", NUMBER, emission, LOOK, "the linear strength of its own glow"),
     RANGE(0, 1e6)},
    {KEY("variation", NUMBER, variation, LOOK, "how much bodies' colours differ"), RANGE(0, 1)},
    {KEY("bevel", NUMBER, bevel, LOOK, "the width of a box's or a cylinder's softened edges, m"),
     RANGE(0, MAX_SIZE)},
    {KEY("pattern", OPTIONAL, pattern, LOOK, "a pattern fixed to the body"),
     .table = &PATTERN_TABLE},
    {KEY("bump", NUMBER, bump, LOOK,
         "the strength of the pattern's or maps' relief, or else of plain bumps; 0 is smooth"),
     RANGE(0, 100)},
    {KEY("roughness_variation", NUMBER, roughness_variation, LOOK,
         "how far roughness strays from place to place"), RANGE(0, 1)},
    {KEY("height_map", PATH, height_map, LOOK, "a picture of the relief, in which white is high")},
    {KEY("normal_map", PATH, normal_map, LOOK, "a picture of tangent-space normals, green up")},
    {KEY("roughness_map", PATH, roughness_map, LOOK, "a picture that multiplies the roughness")},
    {KEY("detail_size", NUMBER, detail_size, LOOK, "the width of the maps, or else the size of a solid texture or of a plain bump, m"),
     SIZE_RANGE},
};
const FieldTable MATERIAL_TABLE = {
    MATERIAL_FIELDS, COUNT_OF(MATERIAL_FIELDS),
    &(const Material){.friction = 0.5, .density = 1000, PLAIN_STRENGTH,
                      .color = UNSET_VECTOR, .shininess = NAN,
                      .roughness = NAN, .ior = 1.5, .bump = NAN, .roughness_variation = NAN,
                      .detail_size = NAN, .opacity = 1},
    sizeof(Material), .defaults_for = preset_in};
#undef OWNER
// clang-format on
