#include "scene/schema/schema_type_style.h"

#include "scene/schema/presets.h"
#include "scene/schema/schema_macros.h"

const char *const STYLE_SHAPE_NAMES[] = {"sphere", "box", "cylinder", "capsule", "ellipsoid", NULL};

static bool check_type_style(const void *value, const JsonLocation *location, Error *error) {
    const TypeStyle *style = value;
    if (!vec3_is_given(style->size))
        return true;
    JsonLocation size = location_of_key(location, "size");
    if (!isnan(style->radius))
        return FAIL_AT(&size, error, "give either a \"size\" or a \"radius\"");
    Vec3 sides = style->size;
    if (style->shape == STYLE_SPHERE && (sides.x != sides.y || sides.x != sides.z))
        return FAIL_AT(&size, error, "a sphere has one size; an \"ellipsoid\" takes three");
    if ((style->shape == STYLE_CYLINDER || style->shape == STYLE_CAPSULE) && sides.x != sides.z)
        return FAIL_AT(&size, error, "its axis is y, so the first and last sizes must be equal");
    return style->shape != STYLE_CAPSULE || sides.y >= sides.x ||
           FAIL_AT(&size, error, "a capsule cannot be shorter than it is wide");
}

// clang-format off
#define OWNER TypeStyle
static const Field TYPE_STYLE_FIELDS[] = {
    {KEY("material", REFERENCE, choice, LOOK, "their material"), .table = &MATERIAL_TABLE},
    {KEY("color", COLOR, color, LOOK, "their colour, in place of the material's")},
    {KEY("opacity", NUMBER, opacity, LOOK, "likewise their opacity"), RANGE(0, 1)},
    {KEY("hidden", SWITCH, hidden, LOOK, "whether to leave them out")},
    {KEY("shape", CHOICE, shape, LOOK, "the shape that they are drawn as"), .choices = STYLE_SHAPE_NAMES},
    {KEY("radius", NUMBER, radius, LOOK, "half their greatest extent, in the run's unit"), RANGE(1e-30, 1e30)},
    {KEY("size", TRIPLE, size, LOOK, "or their full extents"), RANGE(1e-30, 1e30)},
    {KEY("scale", NUMBER, scale, LOOK, "multiplies their size"), RANGE(1e-3, 1e3)},
};
const FieldTable TYPE_STYLE_TABLE = TABLE(TYPE_STYLE_FIELDS, check_type_style, TYPE_STYLE_UNSET);
#undef OWNER
// clang-format on

const Material *type_style_material(const TypeStyle *style, const Scene *scene) {
    const char *name = style->choice.name;
    if (!name)
        return style->choice.material;
    const Material *own = field_map_find(field_list_at(&scene->materials), sizeof *own, name);
    return own ? own : preset_named(name);
}
