// Loads the meshes that follow bodies' poses. Each keeps its file's origin, axes and unit.
#include "core/geom/shape_data.h"
#include "core/model/display.h"
#include "core/model/trajectory.h"
#include "scene/build/build_shapes.h"

static bool share_from(BodyDesc *desc, const BodyDesc *others, size_t count) {
    for (const BodyDesc *other = others; other < others + count; other++) {
        if (other->shape_data && other->shape == desc->shape &&
            strcmp(other->file, desc->file) == 0) {
            desc->shape_data = other->shape_data;
            desc->mesh_materials = other->mesh_materials;
            return true;
        }
    }
    return false;
}

static bool is_loaded(BodyDesc *desc, const Scene *scene) {
    const Trajectory *trajectory = scene->trajectory;
    const Display *display = scene->display;
    return (trajectory && trajectory->meshes.count &&
            share_from(desc, trajectory->meshes.items, trajectory->meshes.count)) ||
           (display && display->meshes.count &&
            share_from(desc, display->meshes.items, display->meshes.count));
}

static bool load(Scene *scene, BodyDesc *desc, const MeshSource *source, Error *error) {
    if (!desc->file || desc->shape_data || is_loaded(desc, scene))
        return true;
    MeshFile content = {0};
    Mesh *mesh = &content.mesh;
    bool is_hull = desc->shape == SHAPE_HULL;
    bool ok = source->read(source->context, desc->file, is_hull ? MESH_POINTS : MESH_WITH_LOOK,
                           &content, error);
    ShapeData *shape_data =
        !ok       ? NULL
        : is_hull ? shape_data_hull_about_origin(mesh->points.items, mesh->points.count)
                  : shape_data_about_origin(mesh, source->pool);
    if (shape_data)
        // NOLINTNEXTLINE(bugprone-sizeof-expression): it holds pointers
        ARRAY_PUSH(scene->owned_shape_data, shape_data);
    desc->shape_data = shape_data;
    size_t size = content.materials.count * sizeof(MeshMaterial);
    if (shape_data && size) {
        desc->mesh_materials.items =
            memcpy(arena_new(&scene->arena, 1, size), content.materials.items, size);
        desc->mesh_materials.count = content.materials.count;
        arena_adopt(&scene->arena, &content.names);
    }
    mesh_file_free(&content);
    return shape_data || (ok && FAIL(error, "%s: %s", desc->file,
                                     is_hull ? "its vertices span no volume"
                                             : "none of its triangles has any area"));
}

bool scene_build_posed_meshes(Scene *scene, const MeshSource *source, Error *error) {
    for (size_t i = 0; scene->trajectory && i < scene->trajectory->meshes.count; i++)
        if (!load(scene, &scene->trajectory->meshes.items[i], source, error))
            return FAIL_PREFIXED(error, "mesh: ");
    for (size_t i = 0; scene->display && i < scene->display->meshes.count; i++) {
        BodyDesc *desc = &scene->display->meshes.items[i];
        if (!load(scene, desc, source, error))
            return FAIL_PREFIXED(error, "display.meshes.%s.file: ", desc->name);
    }
    return true;
}

void scene_take_posed_meshes(Scene *scene, Scene *from) {
    const Trajectory *loaded = from->trajectory;
    for (size_t i = 0; loaded && i < scene->trajectory->meshes.count; i++)
        share_from(&scene->trajectory->meshes.items[i], loaded->meshes.items, loaded->meshes.count);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it holds pointers
    ARRAY_APPEND(scene->owned_shape_data, from->owned_shape_data);
    from->owned_shape_data.count = 0;
    arena_adopt(&scene->arena, &from->arena);
}
