// Body descriptions and colours for imported bodies.
#include "scene/trajectory.h"

#include "core/base/suggestion.h"
#include "core/math/srgb.h"
#include "core/model/elements.h"
#include "scene/fields/fields.h"
#include "scene/resolve_materials.h"
#include "scene/schema/presets.h"

// So few bodies of one type get a colour each.
enum { MAX_INDIVIDUALLY_COLORED = 8 };

static const Vec3 PALETTE[] = {SRGB(0xe2762d), SRGB(0x2f7fc8), SRGB(0x49a86b), SRGB(0xcf3f45),
                               SRGB(0x9466c2), SRGB(0xe8c33c), SRGB(0x2eb0b8), SRGB(0xe088b4),
                               SRGB(0x8a6142), SRGB(0x8d949c)};

// With these, no two of the twenty types that a legend can list look alike.
static const Vec3 FURTHER_TYPE_COLORS[] = {
    SRGB(0x1f3a6e), SRGB(0xa9d34a), SRGB(0x7a1f3d), SRGB(0x9fcdf0), SRGB(0x1f5f3f),
    SRGB(0xf5c49c), SRGB(0xc22fa5), SRGB(0x3a3a40), SRGB(0xc9b6ee), SRGB(0x8a8a1e)};

// Clouds would hide small bodies, and make no sense around a molecule.
void trajectory_apply_look_defaults(Scene *scene, const JsonLocation *root) {
    static const Backdrop plain = {SRGB(0xe6eaf0), SRGB(0xc5d2e6), NAN};
    const Trajectory *trajectory = scene->trajectory;
    JsonLocation camera = location_of_key(root, "camera");
    if (trajectory->up != AXIS_UNSET && !location_of_key(&camera, "up").node)
        scene->camera.up = vec3_axis(trajectory->up);
    if (location_of_key(root, "sky").node || scene->body_descs.count || trajectory->planes.count)
        return;
    if (!isnan(trajectory->floor)) {
        scene->sky.type = SKY_DAYLIGHT;
        scene->sky.clouds = 0;
        return;
    }
    scene->sky.type = SKY_GRADIENT;
    scene->sky.intensity = 0.7;
    scene->sky.zenith = (Vec3)SRGB(0xe8f0ff);
    scene->sky.horizon = (Vec3)SRGB(0xe4e8ee);
    scene->sky.ground = (Vec3)SRGB(0xa8a8ac);
    scene->sky.backdrop = &plain;
}

static Vec3 type_color(const TextList *types, size_t rank, bool are_elements) {
    const Element *element = are_elements ? element_find(types->items[rank]) : NULL;
    size_t place = rank % (COUNT_OF(PALETTE) + COUNT_OF(FURTHER_TYPE_COLORS));
    return element                     ? (Vec3)SRGB(element->color)
           : place < COUNT_OF(PALETTE) ? PALETTE[place]
                                       : FURTHER_TYPE_COLORS[place - COUNT_OF(PALETTE)];
}

static bool check_types(const Trajectory *trajectory, const TextList *types, Error *error) {
    for (size_t i = 0; i < trajectory->types.count; i++) {
        Suggestion suggestion = {.word = trajectory->types.items[i].name};
        bool found = false;
        for (size_t k = 0; k < types->count; k++) {
            found |= strcmp(types->items[k], suggestion.word) == 0;
            suggestion_offer(&suggestion, types->items[k]);
        }
        if (!found)
            return suggestion.nearest
                       ? FAIL(error,
                              "trajectory.types: there is no type \"%s\"; the nearest is \"%s\"",
                              suggestion.word, suggestion.nearest)
                       : FAIL(error, "trajectory.types: the trajectory has no column of types");
    }
    return true;
}

// `type` is NULL for bodies that have none.
static BodyDesc particle_desc(Scene *scene, const Material *default_material, const char *type,
                              Vec3 color, bool color_each_body) {
    const Trajectory *trajectory = scene->trajectory;
    Material *material = arena_new(&scene->arena, 1, sizeof *material);
    *material = *default_material;
    for (size_t i = 0; type && i < trajectory->types.count; i++)
        if (strcmp(trajectory->types.items[i].name, type) == 0)
            *material = trajectory->types.items[i];
    bool has_picture = material->pattern && material->pattern->file;
    Generator *generator = arena_new(&scene->arena, 1, sizeof *generator);
    if (color_each_body && !vec3_is_given(material->color) && !has_picture) {
        generator->colors.items =
            memcpy(arena_new(&scene->arena, 1, sizeof PALETTE), PALETTE, sizeof PALETTE);
        generator->colors.count = COUNT_OF(PALETTE);
    }
    material->color = vec3_or(material->color, has_picture ? vec3_splat(1) : color);
    return (BodyDesc){.shape = SHAPE_SPHERE,
                      .rotation.axis = {0, 1, 0},
                      .choice.material = material,
                      .generator = generator};
}

static size_t rank_of_type(const TextList *types, const char *name) {
    size_t rank = 0;
    while (rank < types->count && !(name && strcmp(types->items[rank], name) == 0))
        rank++;
    return rank;
}

// It has its type's look. With one type or none, each file has a colour of its own. Its file's
// materials go before these, but not before one that the user named.
static BodyDesc mesh_desc(Scene *scene, const Material *default_material, const Model *model,
                          size_t index, bool color_each_body) {
    const TextList *types = model_types(model);
    const Trajectory *trajectory = scene->trajectory;
    const BodyDesc *mesh = &trajectory->meshes.items[index];
    size_t rank = rank_of_type(types, mesh->name);
    Vec3 color = types->count <= 1     ? PALETTE[index % COUNT_OF(PALETTE)]
                 : rank < types->count ? type_color(types, rank, model_has_elements(model))
                                       : PALETTE[COUNT_OF(PALETTE) - 1];
    BodyDesc desc = particle_desc(scene, default_material, mesh->name, color,
                                  color_each_body && trajectory->meshes.count == 1);
    desc.shape = mesh->shape;
    desc.file = mesh->file;
    desc.shape_data = mesh->shape_data;
    if (!trajectory->choice.name && !vec3_is_given(default_material->color) &&
        !(mesh->name &&
          field_map_find(field_list_at(&trajectory->types), sizeof(Material), mesh->name)))
        desc.mesh_materials = mesh->mesh_materials;
    return desc;
}

static BodyDesc floor_desc(const Trajectory *trajectory) {
    static const Rotation facing[] = {{{0, 0, -1}, 90}, {{0, 1, 0}, 0}, {{1, 0, 0}, 90}};
    Axis up = trajectory->up == AXIS_UNSET ? AXIS_Y : trajectory->up;
    BodyDesc floor = {.shape = SHAPE_PLANE,
                      .position = vec3_scale(vec3_axis(up), trajectory->floor),
                      .rotation = facing[up]};
    floor.choice.material = preset_for_body(&floor);
    return floor;
}

bool trajectory_add_body_descs(Scene *scene, const Model *model, Error *error) {
    const Trajectory *trajectory = scene->trajectory;
    const TextList *types = model_types(model);
    BodyDesc default_material = {.choice = trajectory->choice};
    default_material.choice.name = default_material.choice.name || default_material.choice.material
                                       ? default_material.choice.name
                                       : "plastic";
    if (!body_resolve_materials(&default_material, scene, &(JsonLocation){.key = ""}, error))
        return FAIL(error,
                    "trajectory.material: unknown material \"%s\"; define it under \"materials\", "
                    "or use a preset",
                    default_material.choice.name);
    if (!check_types(trajectory, types, error))
        return false;
    size_t count = scene->body_descs.count, imported = 0;
    BodyDesc *entries =
        arena_new(&scene->arena,
                  count + types->count + trajectory->meshes.count + trajectory->planes.count + 2,
                  sizeof *entries);
    for (size_t i = 0; i < count; i++)
        entries[i] = scene->body_descs.items[i];
    for (size_t id = 0; id < model->bodies.count && imported <= MAX_INDIVIDUALLY_COLORED; id++)
        imported += model->bodies.items[id].desc_index >= count;
    bool are_elements = model_has_elements(model);
    bool color_each_body =
        !are_elements && imported <= MAX_INDIVIDUALLY_COLORED && types->count <= 1;
    entries[count++] =
        particle_desc(scene, default_material.choice.material, NULL,
                      PALETTE[types->count ? COUNT_OF(PALETTE) - 1 : 0], color_each_body);
    for (size_t rank = 0; rank < types->count; rank++)
        entries[count++] =
            particle_desc(scene, default_material.choice.material, types->items[rank],
                          type_color(types, rank, are_elements), color_each_body);
    for (size_t i = 0; i < trajectory->meshes.count; i++)
        entries[count++] =
            mesh_desc(scene, default_material.choice.material, model, i, color_each_body);
    for (size_t i = 0; i < trajectory->planes.count; i++) {
        entries[count] = trajectory->planes.items[i];
        if (!body_resolve_materials(&entries[count++], scene, &(JsonLocation){.key = ""}, error))
            return FAIL(error, "trajectory.planes[%zu].material: unknown material", i);
    }
    if (!isnan(trajectory->floor))
        entries[count++] = floor_desc(trajectory);
    scene->body_descs.items = entries;
    scene->body_descs.count = count;
    return true;
}

static size_t first_mesh_desc(const Scene *scene) {
    const Trajectory *trajectory = scene->trajectory;
    return scene->body_descs.count - (isnan(trajectory->floor) ? 0 : 1) - trajectory->planes.count -
           trajectory->meshes.count;
}

bool trajectory_desc_is_mesh(const Scene *scene, size_t desc_index) {
    return scene->trajectory && desc_index >= first_mesh_desc(scene) &&
           desc_index < first_mesh_desc(scene) + scene->trajectory->meshes.count;
}

const char *trajectory_desc_type(const Scene *scene, const Model *model, size_t desc_index) {
    if (!scene->trajectory)
        return NULL;
    size_t first_mesh = first_mesh_desc(scene);
    if (trajectory_desc_is_mesh(scene, desc_index))
        return scene->trajectory->meshes.items[desc_index - first_mesh].name;
    const TextList *types = model_types(model);
    return desc_index < first_mesh && desc_index + types->count >= first_mesh
               ? types->items[desc_index + types->count - first_mesh]
               : NULL;
}

void trajectory_count_drives(Scene *scene, double first_count, double counts_per_second) {
    for (size_t i = 0; i < scene->body_descs.count; i++) {
        BodyDesc *desc = &scene->body_descs.items[i];
        if (!desc->drive)
            continue;
        Drive *drive = arena_new(&scene->arena, 1, sizeof *drive);
        *drive = *desc->drive;
        drive_change_clock(drive, first_count, counts_per_second, &scene->arena);
        drive_complete(drive, drive->group_position, &scene->arena);
        desc->drive = drive;
    }
}
