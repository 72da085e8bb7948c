#include "scene/schema/schema_meshes.h"

#include "scene/schema/schema_macros.h"

static bool check_logged_mesh(const void *value, const JsonLocation *location, Error *error) {
    const BodyDesc *desc = value;
    return desc->shape == SHAPE_MESH || desc->shape == SHAPE_HULL ||
           FAIL_AT(location, error, "\"shape\" must be mesh or hull");
}

// clang-format off
#define OWNER BodyDesc
static const Field SHOWN_MESH_FIELDS[] = {
    {KEY("file", PATH, file, LOOK, "a glTF, GLB, OBJ, STL or PLY model; by default, the table's")},
    {KEY("scale", TRIPLE, scale, LOOK, "the run's lengths for each unit of the file"), RANGE(1e-30, 1e30)},
    {KEY("rotation", SECTION, rotation, LOOK, "turns the model in the body's axes"), .table = &ROTATION_TABLE},
    {KEY("offset", VECTOR, position, LOOK, "then moves it, in the body's axes and the run's lengths"), SIGNED_RANGE},
    {KEY("material", REFERENCE, choice, LOOK, "in place of the file's or the body's"), .table = &MATERIAL_TABLE},
};
const FieldTable SHOWN_MESH_TABLE =
    TABLE(SHOWN_MESH_FIELDS, NULL, .shape = SHAPE_MESH, .scale = UNSET_VECTOR, .position = UNSET_VECTOR);

static const Field LOGGED_MESH_FIELDS[] = {
    {KEY("file", PATH, file, PHYSICS | REQUIRED, "a model that the mesh column names")},
    {KEY("shape", CHOICE, shape, PHYSICS, "mesh, or hull for the convex hull of its vertices"), .choices = SHAPE_NAMES},
    {KEY("type", NAME, name, PHYSICS, "the type of the bodies that have it")},
};
const FieldTable LOGGED_MESH_TABLE = TABLE(LOGGED_MESH_FIELDS, check_logged_mesh, .shape = SHAPE_MESH);
#undef OWNER
// clang-format on
