// Chooses a house's materials, runs the stages of building it, and joins its masonry.
#include "scene/house/build_houses.h"

#include "core/math/srgb.h"
#include "scene/house/components.h"
#include "scene/schema/list_grow.h"
#include "scene/schema/presets.h"
#include "scene/schema/schema.h"

// Each is a BodyDesc, with several more for its parts, so they take far more memory than a group's.
enum { MAX_COMPONENTS = 500000 };

// What a component adds to the house's name.
enum { NAME_SUFFIX_BYTES = 32 };

// Taller dry walls would sway, so by default their mortar has this strength, Pa.
enum { MAX_DRY_COURSES = 42 };
#define TALL_MORTAR_STRENGTH 3e5

// Bodies that are this near are bedded on each other, m.
#define BED_GAP 1e-4

// clang-format off
#define PATTERN(kind) .pattern = &(const Pattern){kind, {NAN, NAN, NAN}, NAN}
#define MATERIAL(name_, density_, friction_, hex, specular_, roughness_, ...) \
    {.name = (name_), .density = (density_), .friction = (friction_), .color = SRGB(hex), \
     .specular = (specular_), .roughness = (roughness_), .ior = 1.5, .shininess = NAN, .bump = NAN, \
     .roughness_variation = NAN, .detail_size = NAN, .opacity = 1, __VA_ARGS__}

static const Material DEFAULT_BRICK =
    MATERIAL("brick", 1800, 0.65, 0x9f6652, 0, 0.85, PLAIN_STRENGTH,
             .variation = 0.07, .bevel = 0.005, PATTERN(PATTERN_BRICK));
static const Vec3 DEFAULT_BRICK_COLORS[] = {
    SRGB(0x9f6652), SRGB(0x9f6652), SRGB(0xa46e58), SRGB(0xa46e58), SRGB(0x965f4e), SRGB(0x965f4e),
    SRGB(0xa77c66), SRGB(0x856055),
};
static const Material DEFAULT_MATERIALS[HOUSE_MATERIALS] = {
    [HOUSE_MORTAR] = MATERIAL("mortar", 1800, 0.65, 0xada698, 0, 0.95, .variation = 0.04, PATTERN(PATTERN_CONCRETE)),
    [HOUSE_STONE] = MATERIAL("stone", 2200, 0.65, 0xb9b2a3, 0, 0.8, .variation = 0.05, .bevel = 0.006,
                             PATTERN(PATTERN_CONCRETE)),
    [HOUSE_TIMBER] = MATERIAL("timber", 550, 0.8, 0x9a7650, 0.1, 0.7, .variation = 0.1, .bevel = 0.004,
                              PATTERN(PATTERN_WOOD)),
    [HOUSE_TILE] = MATERIAL("tile", 1900, 0.9, 0x6f5248, 0.25, 0.55, .variation = 0.14, .bevel = 0.005,
                            .strength = 12e6, .young = 15e9, PATTERN(PATTERN_CONCRETE)),
    [HOUSE_FRAME] = MATERIAL("frame", 550, 0.8, 0xe9e5da, 0.3, 0.45, .bevel = 0.004),
    [HOUSE_GLASS] = MATERIAL("glass", 2500, 0.4, 0xeef6f4, 0.9, 0, .transmission = 1,
                             .strength = 30e6, .young = 70e9, .cleavage = CLEAVAGE_SHARDS),
    [HOUSE_DOOR] = MATERIAL("door", 600, 0.6, 0x24524d, 0.45, 0.35, .bevel = 0.008),
};
// clang-format on

static void choose_materials(HouseBuilder *builder) {
    for (int i = 0; i < HOUSE_MATERIALS; i++) {
        MaterialChoice given = builder->plan->desc->materials[i];
        builder->materials[i] =
            given.material ? given : (MaterialChoice){.material = &DEFAULT_MATERIALS[i]};
    }
    const BodyDesc *item = builder->item;
    bool is_default = item->choice.material == preset_for_body(item);
    MaterialChoice wall = is_default ? (MaterialChoice){.material = &DEFAULT_BRICK} : item->choice;
    const Vec3 *colors = item->generator->colors.items;
    size_t count = item->generator->colors.count;
    if (is_default && !count) {
        colors = DEFAULT_BRICK_COLORS;
        count = COUNT_OF(DEFAULT_BRICK_COLORS);
    }
    builder->bricks.count = count ? count : 1;
    builder->bricks.items = arena_new(builder->arena, builder->bricks.count, sizeof wall);
    builder->bricks.items[0] = wall;
    for (size_t i = 0; i < count; i++) {
        Material *colored = arena_new(builder->arena, 1, sizeof *colored);
        *colored = *wall.material;
        colored->color = colors[i];
        builder->bricks.items[i] = (MaterialChoice){wall.name, colored};
    }
}

// A bed joint is half a brick long, and bends as a beam of that section does.
static JointDesc mortar_joints(const HouseBuilder *builder, double strength) {
    const HouseDesc *desc = builder->plan->desc;
    JointDesc joints = *(const JointDesc *)JOINT_TABLE.defaults;
    joints.type = JOINT_FIXED;
    joints.join = JOIN_TOUCHING;
    joints.gap = BED_GAP;
    joints.collide = SWITCH_ON; // so that contacts bear the weight
    joints.break_force = strength * desc->brick.x / 2 * desc->brick.z;
    joints.break_torque = joints.break_force * desc->brick.z / 6;
    joints.choice.material = preset_for_joint(&joints);
    joints.bodies.count = builder->masonry.count;
    joints.bodies.items = arena_new(builder->arena, joints.bodies.count, sizeof(NumberOrName));
    for (size_t i = 0; i < joints.bodies.count; i++)
        joints.bodies.items[i] =
            (NumberOrName){true, builder->descs->items[builder->masonry.items[i]].name};
    return joints;
}

static void add_components(Scene *scene, HouseBuilder *builder) {
    const HouseDesc *desc = builder->plan->desc;
    choose_materials(builder);
    house_add_walls(builder);
    house_add_gables(builder);
    house_add_joinery(builder);
    house_add_floors(builder);
    house_add_roof(builder);
    if (desc->chimney)
        house_add_chimney(builder);
    double strength = number_or(
        desc->mortar_strength, builder->plan->courses > MAX_DRY_COURSES ? TALL_MORTAR_STRENGTH : 0);
    if (strength > 0 && !builder->item->fixed) {
        scene->joints.items = list_grow(&scene->arena, scene->joints.items, scene->joints.count, 1,
                                        sizeof(JointDesc));
        scene->joints.items[scene->joints.count++] = mortar_joints(builder, strength);
    }
    free(builder->masonry.items);
    free(builder->parts.items);
    free(builder->counters.items);
}

static bool build_house(Scene *scene, uint32_t index, BodyDescs *descs, Error *error) {
    const BodyDesc *item = &scene->body_descs.items[index];
    if (item->name && strlen(item->name) > MAX_NAME_BYTES - NAME_SUFFIX_BYTES)
        return FAIL(error, "name: a house's may have at most %d bytes",
                    MAX_NAME_BYTES - NAME_SUFFIX_BYTES);
    HousePlan plan;
    bool ok =
        house_plan(&item->generator->house, &plan, error) || FAIL_PREFIXED(error, "generate.");
    if (ok)
        add_components(scene,
                       &(HouseBuilder){&plan, item, index, .arena = &scene->arena, .descs = descs});
    free(plan.openings.items);
    return ok && (descs->count <= scene->body_descs.count + MAX_COMPONENTS ||
                  FAIL(error, "generate: the houses have more than the limit of %d bodies in all",
                       MAX_COMPONENTS));
}

bool build_houses(Scene *scene, Error *error) {
    BodyDescs descs = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < scene->body_descs.count; i++) {
        if (!body_desc_is_house(&scene->body_descs.items[i]))
            continue;
        if (!descs.count)
            ARRAY_COPY(descs, scene->body_descs);
        ok = build_house(scene, i, &descs, error) || FAIL_PREFIXED(error, "bodies[%u].", i);
    }
    if (ok && descs.count) {
        scene->body_descs.items =
            list_grow(&scene->arena, descs.items, descs.count, 0, sizeof(BodyDesc));
        scene->body_descs.count = descs.count;
    }
    free(descs.items);
    return ok;
}
