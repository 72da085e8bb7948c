// The keys of the scene's root, its physics, bodies, generators and rules. Defaults that affect
// motion never change: stored scenes depend on them.
#include "scene/schema/schema.h"

#include "scene/schema/checks.h"
#include "scene/schema/schema_chart.h"
#include "scene/schema/schema_house.h"
#include "scene/schema/schema_macros.h"

// clang-format off
#define ALL_BUT(shapes) .only = (((1U << SHAPE_KINDS) - 1) & ~(unsigned)(shapes))
#define SOLIDS ALL_BUT(1 << SHAPE_PLANE)
#define SIMPLE_SOLIDS ALL_BUT(1 << SHAPE_PLANE | 1 << SHAPE_COMPOUND)
#define HOLLOW_SHAPES (1 << SHAPE_TUBE | 1 << SHAPE_FUNNEL)
#define AXIAL_SHAPES (1 << SHAPE_CAPSULE | 1 << SHAPE_CYLINDER | 1 << SHAPE_CONE | HOLLOW_SHAPES)
#define HOUSE ONLY(GENERATOR_HOUSE)
#define RANDOM_GENERATORS ONLY_EITHER(GENERATOR_FILL, GENERATOR_EMITTER)

#define OWNER Timing
static const Field TIME_FIELDS[] = {
    {KEY("duration", NUMBER, duration, PHYSICS, "how long to simulate, s"), RANGE(0, 1e9)},
    {KEY("fps", RATE, fps, PHYSICS, "keyframes a second")},
};
static const FieldTable TIME_TABLE = TABLE(TIME_FIELDS, check_timing, .duration = 4, .fps = {60, 1});
#undef OWNER

#define OWNER Aabb3d
static const Field BOUNDS_FIELDS[] = {
    {KEY("min", VECTOR, min, PHYSICS | REQUIRED, "the low corner, m"), SIGNED_RANGE},
    {KEY("max", VECTOR, max, PHYSICS | REQUIRED, "the high corner, m"), SIGNED_RANGE},
};
static const FieldTable BOUNDS_TABLE = TABLE(BOUNDS_FIELDS, check_bounds, .min = {0});
#undef OWNER

#define OWNER Physics
static const Field PHYSICS_FIELDS[] = {
    {KEY("gravity", VECTOR, gravity, PHYSICS, "acceleration, m/s^2"), SIGNED_RANGE},
    {KEY("solver", CHOICE, solver, PHYSICS, "the contact method"), .choices = SOLVER_NAMES},
    {KEY("quality", CHOICE, quality, PHYSICS, "draft is quick and rough"), NAMES("normal", "draft")},
    {KEY("collisions", BOOL, collisions, PHYSICS, "whether moving bodies hit each other")},
    {KEY("sleep", BOOL, sleep, PHYSICS, "whether bodies at rest are frozen until touched")},
    {KEY("bounds", OPTIONAL, bounds, PHYSICS, "six invisible walls"), .table = &BOUNDS_TABLE},
};
static const FieldTable PHYSICS_TABLE =
    TABLE(PHYSICS_FIELDS, NULL, .gravity = {0, -9.81, 0}, .collisions = true, .sleep = true);
#undef OWNER

#define OWNER Rotation
static const Field ROTATION_FIELDS[] = {
    {KEY("axis", VECTOR, axis, PHYSICS | NONZERO, "the axis to turn about"), SIGNED_RANGE},
    {KEY("degrees", NUMBER, degrees, PHYSICS, "the angle, right-handed"), SIGNED_RANGE},
};
const FieldTable ROTATION_TABLE = TABLE(ROTATION_FIELDS, NULL, .axis = {0, 1, 0});
#undef OWNER

#define OWNER Opening
static const Field OPENING_FIELDS[] = {
    {KEY("center", NUMBER, center, PHYSICS, "its middle, from the wall's middle, m"), SIGNED_RANGE},
    {KEY("width", NUMBER, width, PHYSICS | REQUIRED, "along the wall, m"), SIZE_RANGE},
    {KEY("row", INTEGER, row, PHYSICS, "its lowest row, from 0"), RANGE(0, MAX_BODIES)},
    {KEY("rows", INTEGER, rows, PHYSICS, "its height in rows"), RANGE(1, MAX_BODIES)},
};
static const FieldTable OPENING_TABLE = TABLE(OPENING_FIELDS, NULL, .rows = 1);
#undef OWNER

#define OWNER Generator
static const Field GENERATOR_FIELDS[] = {
    {KEY("type", CHOICE, type, PHYSICS | SELECTOR | REQUIRED, "grid, wall, fill, emitter or house"),
     NAMES("grid", "wall", "fill", "emitter", "house")},
    {KEY("colors", COLORS, colors, LOOK, "colours that the bodies take in turn")},

    {KEY("count", VECTOR, counts, PHYSICS | REQUIRED | INTEGRAL, "bodies along x, y and z"),
     RANGE(1, MAX_BODIES), ONLY(GENERATOR_GRID)},
    {KEY("spacing", TRIPLE, spacing, PHYSICS, "from centre to centre, m"), RANGE(0, MAX_SIZE),
     ONLY(GENERATOR_GRID)},
    {KEY("stagger", BOOL, stagger_rows, PHYSICS, "whether alternate rows shift along x by half the spacing"),
     ONLY(GENERATOR_GRID)},

    {KEY("length", NUMBER, length, PHYSICS | REQUIRED, "along the wall, m"), SIZE_RANGE,
     ONLY(GENERATOR_WALL)},
    {KEY("rows", INTEGER, rows, PHYSICS | REQUIRED, "rows of bricks"), RANGE(1, MAX_BODIES),
     ONLY(GENERATOR_WALL)},
    {KEY("gap", NUMBER, gap, PHYSICS, "between bricks in a row, m"), RANGE(0, MAX_SIZE),
     ONLY(GENERATOR_WALL)},
    {KEY("stagger", BOOL, stagger, PHYSICS, "whether odd rows shift by half a brick"),
     ONLY(GENERATOR_WALL)},
    {KEY("taper", NUMBER, taper, PHYSICS, "how far each row steps in at both ends, m"),
     RANGE(0, MAX_SIZE), ONLY(GENERATOR_WALL)},
    {KEY("openings", LIST, openings, PHYSICS, "doors and windows"), .table = &OPENING_TABLE,
     ONLY(GENERATOR_WALL)},

    {KEY("count", INTEGER, count, PHYSICS | REQUIRED, "how many bodies"), RANGE(1, MAX_BODIES),
     RANDOM_GENERATORS},
    {KEY("min", VECTOR, min, PHYSICS, "the region's low corner, m"), SIGNED_RANGE,
     ONLY(GENERATOR_FILL)},
    {KEY("max", VECTOR, max, PHYSICS, "the region's high corner, m"), SIGNED_RANGE,
     ONLY(GENERATOR_FILL)},
    {KEY("seed", INTEGER, seed, PHYSICS, "which random arrangement"), RANGE(0, INT32_MAX),
     RANDOM_GENERATORS},
    {KEY("speed", NUMBER, speed, PHYSICS, "added in a random direction, m/s"),
     RANGE(0, MAX_SIZE), ONLY(GENERATOR_FILL)},
    {KEY("smallest", NUMBER, smallest, PHYSICS, "the minimum size, as a fraction of the full one"),
     RANGE(0.001, 1), RANDOM_GENERATORS},

    {KEY("rate", NUMBER, rate, PHYSICS, "bodies a second"), RANGE(1e-9, 1e9),
     ONLY(GENERATOR_EMITTER)},
    {KEY("start", NUMBER, start, PHYSICS, "when the first body leaves, s"), RANGE(0, 1e9),
     ONLY(GENERATOR_EMITTER)},
    {KEY("nozzle", NUMBER, nozzle, PHYSICS, "the width of the disc that centres leave from, m"),
     RANGE(0, MAX_SIZE), ONLY(GENERATOR_EMITTER)},
    {KEY("spread", NUMBER, spread, PHYSICS, "the most that a body's aim is off, degrees"),
     RANGE(0, 180), ONLY(GENERATOR_EMITTER)},

    {KEY("width", NUMBER, house.width, PHYSICS, "along the ridge, outside the walls, m"), RANGE(2, 50), HOUSE},
    {KEY("depth", NUMBER, house.depth, PHYSICS, "from front to back, m"), RANGE(2, 20), HOUSE},
    {KEY("storeys", INTEGER, house.storeys, PHYSICS, "how many"), RANGE(1, 8), HOUSE},
    {KEY("storey_height", NUMBER, house.storey_height, PHYSICS, "of each, m"), RANGE(2, 6), HOUSE},
    {KEY("pitch", NUMBER, house.pitch, PHYSICS, "the roof's slope, degrees"), RANGE(15, 60), HOUSE},
    {KEY("brick", VECTOR, house.brick, PHYSICS, "a brick's length, height and thickness, with its joints, m"),
     RANGE(0.05, 1), HOUSE},
    {KEY("mortar", NUMBER, house.mortar, PHYSICS, "the width of the joints, m"), RANGE(0, 0.03), HOUSE},
    {KEY("mortar_strength", NUMBER, house.mortar_strength, PHYSICS, "the stress that breaks a joint, Pa; at 0 it holds nothing"),
     RANGE(0, 1e12), HOUSE},
    {KEY("chimney", BOOL, house.chimney, PHYSICS, "whether one stands against the right gable"), HOUSE},
    {KEY("openings", LIST, house.openings, PHYSICS, "doors and windows, in place of the automatic ones"),
     .table = &HOUSE_OPENING_TABLE, HOUSE},
    {KEY("brick_fracture", OPTIONAL, house.brick_fracture, PHYSICS, "lets the bricks break"), .table = &FRACTURE_TABLE, HOUSE},
    {KEY("glass_fracture", OPTIONAL, house.glass_fracture, PHYSICS, "lets the panes break"), .table = &FRACTURE_TABLE, HOUSE},
    {KEY("tile_fracture", OPTIONAL, house.tile_fracture, PHYSICS, "lets the tiles break, unless they have nibs"),
     .table = &FRACTURE_TABLE, HOUSE},
    {KEY("mortar_material", REFERENCE, house.materials[HOUSE_MORTAR], PHYSICS, "of the joints"),
     .table = &MATERIAL_TABLE, HOUSE},
    {KEY("stone_material", REFERENCE, house.materials[HOUSE_STONE], PHYSICS, "of the plinth, lintels, sills, string courses and ground floor"),
     .table = &MATERIAL_TABLE, HOUSE},
    {KEY("timber_material", REFERENCE, house.materials[HOUSE_TIMBER], PHYSICS, "of the upper floors and the roof's frame"),
     .table = &MATERIAL_TABLE, HOUSE},
    {KEY("tile_material", REFERENCE, house.materials[HOUSE_TILE], PHYSICS, "of the tiles and the chimney pot"),
     .table = &MATERIAL_TABLE, HOUSE},
    {KEY("frame_material", REFERENCE, house.materials[HOUSE_FRAME], PHYSICS, "of the frames, fascias and bargeboards"),
     .table = &MATERIAL_TABLE, HOUSE},
    {KEY("glass_material", REFERENCE, house.materials[HOUSE_GLASS], PHYSICS, "of the panes"),
     .table = &MATERIAL_TABLE, HOUSE},
    {KEY("door_material", REFERENCE, house.materials[HOUSE_DOOR], PHYSICS, "of the doors"),
     .table = &MATERIAL_TABLE, HOUSE},
};
static const FieldTable GENERATOR_TABLE =
    TABLE(GENERATOR_FIELDS, check_generator, .spacing = UNSET_VECTOR, .stagger = true, .min = UNSET_VECTOR,
          .max = UNSET_VECTOR, .seed = 1, .smallest = 1, .rate = 10, .nozzle = NAN,
          .house = {.width = 6, .depth = 4.2, .storeys = 1, .storey_height = 2.8, .pitch = 40,
                    .brick = {0.36, 0.14, 0.18}, .mortar = 0.014, .mortar_strength = NAN});
#undef OWNER

#define OWNER Fracture
static const Field FRACTURE_FIELDS[] = {
    {KEY("pieces", INTEGER, pieces, PHYSICS, "the most that the hardest blow makes"), RANGE(2, MAX_BODY_PIECES)},
    {KEY("strength", NUMBER, strength, PHYSICS, "tensile, in place of the material's, Pa"), RANGE(1e-9, 1e20)},
    {KEY("seed", INTEGER, seed, PHYSICS, "which random cracks"), RANGE(0, INT32_MAX)},
};
const FieldTable FRACTURE_TABLE = TABLE(FRACTURE_FIELDS, NULL, .pieces = 20, .seed = 1, .strength = NAN);
#undef OWNER

#define OWNER BodyDesc
// What a body and a part of one have in common.
#define SHAPE_FIELDS \
    {KEY("shape", CHOICE, shape, PHYSICS | SELECTOR, "the kind of body"), .choices = SHAPE_NAMES}, \
    {KEY("name", NAME, name, PHYSICS, "the body's name")}, \
    {KEY("radius", NUMBER, radius, PHYSICS, "from the centre or the axis, m"), SIZE_RANGE, .only = 1 << SHAPE_SPHERE | AXIAL_SHAPES}, \
    {KEY("size", VECTOR, size, PHYSICS, "the full extent, m"), SIZE_RANGE, ONLY_EITHER(SHAPE_BOX, SHAPE_ELLIPSOID)}, \
    {KEY("position", VECTOR, position, PHYSICS, "the centre, m"), SIGNED_RANGE}, \
    {KEY("rotation", SECTION, rotation, PHYSICS, "an axis and degrees"), .table = &ROTATION_TABLE}, \
    {KEY("mass", NUMBER, mass, PHYSICS, "kg, in place of the density"), RANGE(MIN_MASS, MAX_MASS), SOLIDS}, \
    {KEY("material", REFERENCE, choice, PHYSICS, "the body's material"), .table = &MATERIAL_TABLE}, \
    {KEY("height", NUMBER, height, PHYSICS, "from end to end, m"), SIZE_RANGE, .only = AXIAL_SHAPES}, \
    {KEY("file", PATH, file, PHYSICS | REQUIRED, "a glTF, GLB, OBJ, STL or PLY model"), ONLY(SHAPE_MESH)}, \
    {KEY("file", PATH, file, PHYSICS, "a model, whose vertices it encloses"), ONLY(SHAPE_HULL)}, \
    {KEY("points", VECTORS, points, PHYSICS, "the points that it encloses, m"), SIGNED_RANGE, ONLY(SHAPE_HULL)}, \
    {KEY("scale", TRIPLE, scale, PHYSICS, "metres for each unit of the file or the points"), RANGE(1e-12, 1e12), \
     ONLY_EITHER(SHAPE_MESH, SHAPE_HULL)}, \
    {KEY("thickness", NUMBER, thickness, PHYSICS, "of a wall or an open mesh, m"), SIZE_RANGE, \
     .only = 1 << SHAPE_MESH | HOLLOW_SHAPES}, \
    {KEY("outlet_radius", NUMBER, outlet_radius, PHYSICS, "of the opening at the bottom, m"), SIZE_RANGE, ONLY(SHAPE_FUNNEL)}
#define SHAPE_DEFAULTS \
    .radius = 0.5, .outlet_radius = NAN, .height = NAN, .thickness = NAN, .size = {1, 1, 1}, .scale = {1, 1, 1}, .mass = NAN

static const Field PART_FIELDS[] = {SHAPE_FIELDS};
static const FieldTable PART_TABLE = TABLE(PART_FIELDS, check_part, SHAPE_DEFAULTS);

static const Field BODY_FIELDS[] = {
    SHAPE_FIELDS,
    {KEY("velocity", VECTOR, velocity, PHYSICS, "at the start, m/s"), SIGNED_RANGE, SOLIDS},
    {KEY("spin", VECTOR, spin, PHYSICS, "angular velocity in world axes, rad/s"), SIGNED_RANGE, SOLIDS},
    {KEY("fixed", BOOL, fixed, PHYSICS, "whether it never moves")},
    {KEY("drive", OPTIONAL, drive, PHYSICS, "moves it exactly so, and nothing pushes it back"), .table = &DRIVE_TABLE},
    {KEY("surface_velocity", VECTOR, surface_velocity, PHYSICS, "of a conveyor's surface, in world axes, m/s"),
     RANGE(-MAX_DRIVE_SPEED, MAX_DRIVE_SPEED)},
    {KEY("parts", LIST, parts, PHYSICS | REQUIRED, "the shapes that it is made of"),
     .table = &PART_TABLE, ONLY(SHAPE_COMPOUND)},
    {KEY("decorations", LIST, parts, PHYSICS, "shapes that are drawn on it, and touch nothing"),
     .table = &PART_TABLE, SIMPLE_SOLIDS},
    {KEY("soft", OPTIONAL, soft, PHYSICS, "makes it deformable"), .table = &SOFT_TABLE, SIMPLE_SOLIDS},
    {KEY("fracture", OPTIONAL, fracture, PHYSICS, "lets a box, hull, cylinder or sphere break"), .table = &FRACTURE_TABLE},
    {KEY("generate", OPTIONAL, generator, PHYSICS, "makes a group of such bodies"),
     .table = &GENERATOR_TABLE, SOLIDS},
};
const FieldTable BODY_TABLE = TABLE(BODY_FIELDS, check_body, SHAPE_DEFAULTS);
#undef OWNER

#define OWNER ColorChange
static const Field COLOR_CHANGE_FIELDS[] = {
    {KEY("toward", COLOR, toward, PHYSICS | REQUIRED, "the colour to move toward")},
    {KEY("by", TRIPLE, by, PHYSICS, "the fraction of the way to go"), RANGE(0, 1)},
};
static const FieldTable COLOR_CHANGE_TABLE = TABLE(COLOR_CHANGE_FIELDS, NULL, .by = {1, 1, 1});
#undef OWNER

#define OWNER RadiusChange
static const Field RADIUS_CHANGE_FIELDS[] = {
    {KEY("toward", NUMBER, toward, PHYSICS | REQUIRED, "the radius to move toward, m"),
     RANGE(0, MAX_SIZE)},
    {KEY("by", NUMBER, by, PHYSICS, "the fraction of the way to go"), RANGE(0, 1)},
};
static const FieldTable RADIUS_CHANGE_TABLE = TABLE(RADIUS_CHANGE_FIELDS, NULL, .by = 1);
#undef OWNER

#define OWNER Rule
static const Field RULE_FIELDS[] = {
    {KEY("on", CHOICE, on, PHYSICS | SELECTOR | REQUIRED, "collision, quiet or touch"),
     NAMES("collision", "quiet", "touch")},
    {KEY("ticks", INTEGER, ticks, PHYSICS, "ticks without a hit"), RANGE(1, MAX_FRAMES),
     ONLY(ON_QUIET)},
    {KEY("color", OPTIONAL, color, PHYSICS, "how the colour changes"), .table = &COLOR_CHANGE_TABLE},
    {KEY("radius", OPTIONAL, radius, PHYSICS, "how a sphere's radius changes"), .table = &RADIUS_CHANGE_TABLE,
     ONLY_EITHER(ON_COLLISION, ON_QUIET)},
};
static const FieldTable RULE_TABLE = TABLE(RULE_FIELDS, NULL, .ticks = 50);
#undef OWNER

// Materials count as physics only through the bodies that use them.
#define OWNER Scene
static const Field SCENE_FIELDS[] = {
    {KEY("version", INTEGER, version, LOOK, "the scene format that this topple reads"), RANGE(1, 1)},
    {KEY("time", SECTION, time, PHYSICS, "duration and fps"), .table = &TIME_TABLE},
    {KEY("physics", SECTION, physics, PHYSICS, "gravity and contact"), .table = &PHYSICS_TABLE},
    {KEY("materials", MAP, materials, LOOK, "materials by name"), .table = &MATERIAL_TABLE},
    {KEY("bodies", LIST, body_descs, PHYSICS, "the things in the scene"),
     .table = &BODY_TABLE},
    {KEY("joints", LIST, joints, PHYSICS, "what holds bodies together"), .table = &JOINT_TABLE},
    {KEY("sling", OPTIONAL, sling, PHYSICS, "shoots one of the bodies"), .table = &SLING_TABLE},
    {KEY("rules", LIST, rules, PHYSICS, "changes of colour and radius"), .table = &RULE_TABLE},
    {KEY("script", PATH, script, PHYSICS, "a Lua file whose update runs each tick")},
    {KEY("script_seed", INTEGER, script_seed, PHYSICS, "which random numbers the script gets"),
     RANGE(0, INT32_MAX)},
    {KEY("trajectory", OPTIONAL, trajectory, PHYSICS, "another program's run"),
     .table = &TRAJECTORY_TABLE},
    {KEY("display", OPTIONAL, display, LOOK, "which bodies are drawn, and what joins them"),
     .table = &DISPLAY_TABLE},
    {KEY("units", OPTIONAL, units, LOOK, "the units of axes, bars and time stamps"), .table = &UNITS_TABLE},
    {KEY("camera", SECTION, camera, LOOK, "the point of view"), .table = &CAMERA_TABLE},
    {KEY("sky", SECTION, sky, LOOK, "light from all around"), .table = &SKY_TABLE},
    {KEY("lights", LIST, lights, LOOK, "suns, and point, spot and area lights"), .table = &LIGHT_TABLE},
    {KEY("render", SECTION, render, LOOK, "size and quality"), .table = &RENDER_TABLE},
    {KEY("overlay", SECTION, overlay, LOOK, "text and marks over the picture"), .table = &OVERLAY_TABLE},
    {KEY("shots", LIST, shots, LOOK, "the film, cut from the run"), .table = &SHOT_TABLE},
};
const FieldTable SCENE_TABLE = TABLE(SCENE_FIELDS, check_scene, .version = 1);
// clang-format on
