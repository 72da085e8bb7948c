// Builds the ShapeData of meshes, hulls, cones, tubes and compounds. Bodies with the same mesh
// share it.
#include "scene/build/build_shapes.h"

#include "core/geom/shape_data.h"
#include "core/geom/tessellate.h"
#include "core/model/input_limits.h"
#include "scene/house/build_houses.h"
#include "scene/schema/material_look.h"
#include "scene/schema/presets.h"

#define DEFAULT_THICKNESS 0.001 // m

// Of a tube's or a funnel's radius.
#define DEFAULT_WALL_FRACTION 0.04
#define DEFAULT_OUTLET_FRACTION 0.25

// A file is read once, however many bodies name it and at whatever scales.
typedef struct {
    const char *name;
    MeshUse use;
    size_t users; // that are still to be built
    bool is_read;
    MeshFile content;
    const MeshMaterial *materials;    // the scene's copy
    ARRAY(const BodyDesc *) variants; // the first BodyDesc of each scale and thickness
} NamedFile;

typedef struct {
    Scene *scene;
    const MeshSource *meshes;
    ARRAY(NamedFile) files;
    Error *error;
} ShapeBuilder;

static const ShapeData *adopt(Scene *scene, ShapeData *shape_data) {
    if (shape_data)
        // NOLINTNEXTLINE(bugprone-sizeof-expression): it holds pointers
        ARRAY_PUSH(scene->owned_shape_data, shape_data);
    return shape_data;
}

static bool has_same_size(const BodyDesc *a, const BodyDesc *b) {
    return vec3_is_zero(vec3_sub(a->scale, b->scale)) &&
           number_or(a->thickness, DEFAULT_THICKNESS) == number_or(b->thickness, DEFAULT_THICKNESS);
}

// `body` is the same as `desc`, unless that is one of its parts or decorations. A compound's
// material covers its parts, but a decoration is a thing of its own.
static bool wears_file(const BodyDesc *desc, const BodyDesc *body) {
    const Material *material = desc->choice.material;
    bool is_inherited = desc != body && !desc->choice.name && material == body->choice.material;
    return desc->shape == SHAPE_MESH && !(desc->generator && desc->generator->colors.count) &&
           (material == preset_for_body(body) || (is_inherited && body->shape != SHAPE_COMPOUND) ||
            !material_sets_look(material));
}

static NamedFile *file_of(ShapeBuilder *builder, const BodyDesc *desc) {
    bool is_hull = desc->shape == SHAPE_HULL;
    for (size_t i = builder->files.count; i-- > 0;) {
        NamedFile *file = &builder->files.items[i];
        if ((file->use == MESH_POINTS) == is_hull && strcmp(file->name, desc->file) == 0)
            return file;
    }
    size_t index =
        ARRAY_PUSH(builder->files, (NamedFile){desc->file, is_hull ? MESH_POINTS : MESH_SURFACE});
    return &builder->files.items[index];
}

static void list_files(ShapeBuilder *builder, const BodyDesc *desc, const BodyDesc *body) {
    for (size_t i = 0; i < desc->parts.count; i++)
        list_files(builder, &desc->parts.items[i], body);
    if (!desc->file)
        return;
    NamedFile *file = file_of(builder, desc);
    file->users++;
    if (file->use == MESH_SURFACE && wears_file(desc, body))
        file->use = MESH_WITH_LOOK;
}

static void scale_mesh(Mesh *mesh, Vec3 scale) {
    for (size_t i = 0; i < mesh->points.count; i++)
        mesh->points.items[i] = vec3_mul(mesh->points.items[i], scale);
    for (size_t i = 0;
         i < mesh->normals.count && vec3_min_component(scale) != vec3_max_component(scale); i++) {
        Float3 *normal = &mesh->normals.items[i];
        *normal = float3_from(vec3_normalize(vec3_div(vec3_from(*normal), scale)));
    }
}

// These take ownership of the mesh.
static bool build_surface(ShapeBuilder *builder, BodyDesc *desc, Mesh *mesh) {
    double thickness = number_or(desc->thickness, DEFAULT_THICKNESS);
    desc->shape_data =
        adopt(builder->scene, shape_data_from_mesh(mesh, thickness, builder->meshes->pool));
    return desc->shape_data || FAIL(builder->error, "none of its triangles has any area");
}

static bool build_hull(ShapeBuilder *builder, BodyDesc *desc, Mesh *mesh) {
    size_t count = mesh->points.count;
    desc->shape_data = adopt(builder->scene, shape_data_from_points(mesh->points.items, count));
    mesh_free(mesh);
    if (count < 4)
        return FAIL(builder->error, "a hull needs at least 4 points, but there are %zu", count);
    return desc->shape_data ||
           FAIL(builder->error, "the points all lie in one plane, so their hull has no volume");
}

static bool build_scaled(ShapeBuilder *builder, BodyDesc *desc, Mesh *mesh) {
    scale_mesh(mesh, desc->scale);
    if (!(desc->shape == SHAPE_HULL ? build_hull : build_surface)(builder, desc, mesh))
        return false;
    double size = 2 * vec3_max_component(desc->shape_data->half);
    return (size >= MIN_SIZE && size <= 2 * MAX_SIZE && desc->shape_data->volume > 0) ||
           FAIL(builder->error, "it is %g m across, which is out of range. Set \"scale\"", size);
}

static bool read_file(ShapeBuilder *builder, NamedFile *file) {
    const MeshSource *source = builder->meshes;
    MeshFile *content = &file->content;
    if (!source->read(source->context, file->name, file->use, content, builder->error))
        return FAIL_PREFIXED(builder->error, "file: ");
    file->is_read = true;
    size_t size = content->materials.count * sizeof(MeshMaterial);
    if (size) {
        file->materials =
            memcpy(arena_new(&builder->scene->arena, 1, size), content->materials.items, size);
        arena_adopt(&builder->scene->arena, &content->names);
    }
    return true;
}

static bool build_from_file(ShapeBuilder *builder, BodyDesc *desc, const BodyDesc *body) {
    NamedFile *file = file_of(builder, desc);
    if (!file->is_read && !read_file(builder, file))
        return false;
    if (file->materials && wears_file(desc, body)) {
        desc->mesh_materials.items = file->materials;
        desc->mesh_materials.count = file->content.materials.count;
    }
    file->users--;
    for (size_t i = file->variants.count; i-- > 0;) {
        if (has_same_size(desc, file->variants.items[i])) {
            desc->shape_data = file->variants.items[i]->shape_data;
            return true;
        }
    }
    ARRAY_PUSH(file->variants, desc); // NOLINT(bugprone-sizeof-expression): it holds pointers
    Mesh mesh = file->users ? mesh_copy(&file->content.mesh) : file->content.mesh;
    if (!file->users)
        file->content.mesh = (Mesh){0};
    return build_scaled(builder, desc, &mesh) ||
           FAIL_PREFIXED(builder->error, "file: %s: ", desc->file);
}

static bool build_from_points(ShapeBuilder *builder, BodyDesc *desc) {
    Mesh mesh = {0};
    ARRAY_COPY(mesh.points, desc->points);
    return build_scaled(builder, desc, &mesh) || FAIL_PREFIXED(builder->error, "points: ");
}

static bool build_revolved(ShapeBuilder *builder, BodyDesc *desc) {
    double radius = desc->radius, height = body_desc_height(desc);
    double bottom = desc->shape == SHAPE_FUNNEL
                        ? number_or(desc->outlet_radius, DEFAULT_OUTLET_FRACTION * radius)
                        : radius;
    Mesh mesh = desc->shape == SHAPE_CONE
                    ? tessellate_cone(radius, height)
                    : tessellate_tube(bottom, radius, height,
                                      number_or(desc->thickness, DEFAULT_WALL_FRACTION * radius));
    desc->shape_data = adopt(builder->scene, shape_data_from_mesh(&mesh, DEFAULT_THICKNESS, NULL));
    return desc->shape == SHAPE_CONE || (desc->shape_data && desc->shape_data->surface.closed) ||
           FAIL(builder->error, "thickness: the wall is too thin or too short for its radius");
}

static void build_compound(Scene *scene, BodyDesc *desc) {
    Part *parts = memory_new(desc->parts.count, sizeof *parts);
    for (size_t i = 0; i < desc->parts.count; i++) {
        const BodyDesc *part = &desc->parts.items[i];
        Shape shape = body_desc_shape(part);
        parts[i] = (Part){shape, body_desc_com_pose(part), body_desc_mass(part, shape)};
    }
    desc->shape_data = adopt(scene, shape_data_from_parts(parts, desc->parts.count));
    free(parts);
}

static bool build_shape_data(ShapeBuilder *builder, BodyDesc *desc, const BodyDesc *body) {
    for (size_t i = 0; i < desc->parts.count; i++)
        if (!build_shape_data(builder, &desc->parts.items[i], body))
            return FAIL_PREFIXED(builder->error, "%s[%zu].",
                                 desc->shape == SHAPE_COMPOUND ? "parts" : "decorations", i);
    if (desc->shape == SHAPE_COMPOUND)
        build_compound(builder->scene, desc);
    if ((desc->shape == SHAPE_CONE || desc->shape == SHAPE_TUBE || desc->shape == SHAPE_FUNNEL) &&
        !build_revolved(builder, desc))
        return false;
    if ((desc->shape == SHAPE_MESH || desc->shape == SHAPE_HULL) &&
        !(desc->file ? build_from_file(builder, desc, body) : build_from_points(builder, desc)))
        return false;
    return !desc->soft || !desc->shape_data || desc->shape_data->surface.closed ||
           FAIL(builder->error,
                "soft: only a closed mesh can be soft, and this one has an open edge or no volume");
}

static bool check_solver(const Scene *scene, Error *error) {
    char feature[64];
    return scene->physics.solver == SOLVER_SEQUENTIAL ||
           scene->physics.solver == SOLVER_SIMULTANEOUS ||
           !scene_find_level_set_misfit(scene, feature, sizeof feature) ||
           FAIL(error, "physics.solver: the \"%s\" solver cannot handle %s. Use \"sequential\"",
                SOLVER_NAMES[scene->physics.solver], feature);
}

static void complete_drives(Scene *scene) {
    for (size_t i = 0; i < scene->body_descs.count; i++) {
        BodyDesc *desc = &scene->body_descs.items[i];
        if (!desc->drive)
            continue;
        Drive *drive = arena_new(&scene->arena, 1, sizeof *drive);
        *drive = *desc->drive;
        drive_complete(drive, desc->generator ? desc->position : vec3_splat(NAN), &scene->arena);
        desc->drive = drive;
    }
}

bool scene_build_shapes(Scene *scene, const MeshSource *meshes, Error *error) {
    ShapeBuilder builder = {scene, meshes, .error = error};
    complete_drives(scene);
    bool ok = check_solver(scene, error) && build_houses(scene, error);
    BodyDesc *descs = scene->body_descs.items;
    for (size_t i = 0; i < scene->body_descs.count; i++)
        list_files(&builder, &descs[i], &descs[i]);
    for (size_t i = 0; ok && i < scene->body_descs.count; i++)
        ok = build_shape_data(&builder, &descs[i], &descs[i]) ||
             FAIL_PREFIXED(error, "bodies[%zu].", i);
    for (size_t i = 0; i < builder.files.count; i++) {
        mesh_file_free(&builder.files.items[i].content);
        free((void *)builder.files.items[i].variants.items);
    }
    free(builder.files.items);
    return ok && scene_build_posed_meshes(scene, meshes, error) &&
           (!scene->sling || build_sling(scene, error) || FAIL_PREFIXED(error, "sling: "));
}
