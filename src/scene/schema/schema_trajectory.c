// The keys by which a scene names another program's run.
#include "core/model/trajectory.h"
#include "scene/schema/checks.h"
#include "scene/schema/schema.h"
#include "scene/schema/schema_macros.h"
#include "scene/schema/schema_meshes.h"

static bool check_periodic(const void *value, const JsonLocation *location, Error *error) {
    const Aabb3d *region = value;
    Vec3 size = vec3_sub(region->max, region->min);
    return (vec3_min_component(size) >= 0 && vec3_max_component(size) > 0) ||
           FAIL_AT(location, error,
                   "\"max\" must be above \"min\" along the axes that wrap, and equal to it along "
                   "the others");
}

static bool check_planes(const void *value, const JsonLocation *location, Error *error) {
    const Trajectory *trajectory = value;
    for (size_t i = 0; i < trajectory->planes.count; i++)
        if (trajectory->planes.items[i].shape != SHAPE_PLANE)
            return FAIL_AT(location, error, "\"planes\" holds only planes");
    return true;
}

bool check_trajectory_scene(const Scene *scene, const JsonLocation *location, Error *error) {
    JsonLocation bodies = location_of_key(location, "bodies");
    if (!scene->trajectory)
        return bodies.node ||
               FAIL_AT(location, error, "the key \"bodies\" is missing (the things in the scene)");
    JsonLocation own = location_of_key(location, "trajectory");
    if (json_line(own.node) == JSON_FROM_OVERRIDE && !scene->trajectory->file)
        return FAIL_AT(location, error,
                       "this has no trajectory, so options such as --radius and --up do not apply");
    static const char *const simulated[] = {"time", "rules", "joints", "sling", "script"};
    for (size_t i = 0; i < COUNT_OF(simulated); i++) {
        JsonLocation key = location_of_key(location, simulated[i]);
        if (key.node)
            return FAIL_AT(&key, error,
                           "a scene with a trajectory is not simulated, so this does not apply%s",
                           i ? "" : "; use trajectory.timestep, render.fps or render.speed");
    }
    return true;
}

// clang-format off
#define ANY_COORDINATE RANGE(-MAX_TRAJECTORY_COORDINATE, MAX_TRAJECTORY_COORDINATE)

#define OWNER Aabb3d
static const Field PERIODIC_FIELDS[] = {
    {KEY("min", VECTOR, min, PHYSICS | REQUIRED, "the low corner"), ANY_COORDINATE},
    {KEY("max", VECTOR, max, PHYSICS | REQUIRED, "the high corner"), ANY_COORDINATE},
};
static const FieldTable PERIODIC_TABLE = TABLE(PERIODIC_FIELDS, check_periodic, .min = {0});
#undef OWNER

#define OWNER Trajectory
static const Field TRAJECTORY_FIELDS[] = {
    {KEY("file", PATH, file, PHYSICS, "a dump, an XYZ file, a table, arrays or another format")},
    {KEY("topology", PATH, topology, PHYSICS, "a file that gives its names, elements and bonds")},
    {KEY("format", CHOICE, format, PHYSICS, "the kind of file"), .choices = FORMAT_NAMES},
    {KEY("columns", NAME, columns, PHYSICS, "what the columns mean, such as \"x=px,y=py\"")},
    {KEY("radius", NUMBER_OR_NAME, radius, PHYSICS, "every sphere's, or each type's as \"1=0.5,2=0.8\""),
     RANGE(1e-30, MAX_TRAJECTORY_COORDINATE)},
    {KEY("timestep", NUMBER, timestep, PHYSICS, "seconds a step"), RANGE(1e-30, 1e30)},
    {KEY("scale", NUMBER, scale, PHYSICS, "multiplies every length"), RANGE(1e-30, 1e30)},
    {KEY("up", CHOICE, up, PHYSICS, "the axis that is up"), .choices = AXIS_NAMES},
    {KEY("quaternion", CHOICE, quaternion, PHYSICS, "the order of numbered columns"),
     .choices = ORDER_NAMES},
    {KEY("periodic", OPTIONAL, periodic, PHYSICS, "a box that positions wrap in"),
     .table = &PERIODIC_TABLE},
    {KEY("flat", CHOICE, flat, LOOK, "the axis that a flat run is seen along"),
     .choices = AXIS_NAMES},
    {KEY("floor", NUMBER, floor, LOOK, "the height of a ground that is only drawn"), ANY_COORDINATE},
    {KEY("material", REFERENCE, choice, LOOK, "the bodies' material"), .table = &MATERIAL_TABLE},
    {KEY("types", MAP, types, LOOK | SHORTHAND, "materials by type"), .table = &MATERIAL_TABLE},
    {KEY("planes", LIST, planes, LOOK, "the look of a table's planes"), .table = &BODY_TABLE},
    {KEY("meshes", LIST, meshes, PHYSICS, "a table's meshes, which importing lists"), .table = &LOGGED_MESH_TABLE},
};
const FieldTable TRAJECTORY_TABLE =
    TABLE(TRAJECTORY_FIELDS, check_planes, .format = FORMAT_UNSET, .quaternion = ORDER_UNSET,
          .up = AXIS_UNSET, .flat = AXIS_UNSET, .timestep = NAN, .scale = NAN, .floor = NAN);
#undef OWNER
// clang-format on
