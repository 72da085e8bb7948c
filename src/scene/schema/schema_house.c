// The keys of a house's openings, and the checks on its item of `bodies`.
#include "scene/schema/schema_house.h"

#include "scene/schema/schema_macros.h"

const char *const HOUSE_SIDE_NAMES[] = {"front", "back", "left", "right", NULL};

const char *const HOUSE_MATERIAL_KEYS[] = {
    [HOUSE_MORTAR] = "mortar_material", [HOUSE_STONE] = "stone_material",
    [HOUSE_TIMBER] = "timber_material", [HOUSE_TILE] = "tile_material",
    [HOUSE_FRAME] = "frame_material",   [HOUSE_GLASS] = "glass_material",
    [HOUSE_DOOR] = "door_material",
};

// clang-format off
#define OWNER HouseOpening
static const Field OPENING_FIELDS[] = {
    {KEY("type", CHOICE, type, PHYSICS | SELECTOR, "window or door"), NAMES("window", "door")},
    {KEY("side", CHOICE, side, PHYSICS, "the wall that it is in"), .choices = HOUSE_SIDE_NAMES},
    {KEY("storey", INTEGER, storey, PHYSICS, "counted from 0"), RANGE(0, 100)},
    {KEY("center", NUMBER, center, PHYSICS, "to the right of the wall's middle, seen from outside, m"), RANGE(-100, 100)},
    {KEY("width", NUMBER, width, PHYSICS, "along the wall, m"), RANGE(0.3, 100)},
    {KEY("height", NUMBER, height, PHYSICS, "from its sill to its lintel, m"), RANGE(0.3, 100)},
    {KEY("sill", NUMBER, sill, PHYSICS, "its bottom, above the foot of its storey, m"), RANGE(0, 100), ONLY(OPENING_WINDOW)},
};
const FieldTable HOUSE_OPENING_TABLE = TABLE(OPENING_FIELDS, NULL, .width = NAN, .height = NAN, .sill = NAN);
#undef OWNER
// clang-format on

static bool applies_to_house(const char *key) {
    static const char *const KEYS[] = {"name",     "position", "rotation",
                                       "material", "fixed",    "generate"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (strcmp(key, KEYS[i]) == 0)
            return true;
    return false;
}

bool check_house(const BodyDesc *desc, const JsonLocation *location, Error *error) {
    for (const cJSON *child = location->node->child; child; child = child->next) {
        JsonLocation at = {location, child, child->string, 0};
        if (!applies_to_house(child->string))
            return FAIL_AT(&at, error,
                           "this key does not apply to a house. Its sizes go in \"generate\", as "
                           "\"width\", \"depth\", \"storeys\" and \"brick\"");
    }
    Vec3 brick = desc->generator->house.brick;
    JsonLocation generate = location_of_key(location, "generate"),
                 at = location_of_key(&generate, "brick");
    return (brick.x >= 0.2 && brick.y <= 0.3 && brick.z >= 0.08 && brick.z <= 0.4) ||
           FAIL_AT(&at, error,
                   "must be 0.2 to 1 m long, 0.05 to 0.3 m high and 0.08 to 0.4 m thick");
}
