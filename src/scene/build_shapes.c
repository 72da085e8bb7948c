#include "scene/build_shapes.h"

#include "core/geom/shape_data.h"
#include "core/geom/tessellate.h"
#include "core/model/input_limits.h"

#define DEFAULT_THICKNESS 0.001 // m

typedef struct {
    Scene *scene;
    const MeshSource *meshes;
    ARRAY(const BodyDesc *) made; // the first entry to use each mesh
    Error *error;
} Smithy;

static const ShapeData *keep(Scene *scene, ShapeData *shape_data) {
    if (shape_data)
        ARRAY_PUSH(scene->forms,
                   shape_data); // NOLINT(bugprone-sizeof-expression): it holds pointers
    return shape_data;
}

static bool has_same_mesh(const BodyDesc *a, const BodyDesc *b) {
    return strcmp(a->file, b->file) == 0 && vec3_is_zero(vec3_sub(a->scale, b->scale)) &&
           number_or(a->thickness, DEFAULT_THICKNESS) == number_or(b->thickness, DEFAULT_THICKNESS);
}

static void scale_mesh(Mesh *mesh, Vec3 scale) {
    for (size_t i = 0; i < mesh->points.count; i++)
        mesh->points.items[i] = vec3_mul(mesh->points.items[i], scale);
    for (size_t i = 0; i < mesh->normals.count && vec3_least(scale) != vec3_greatest(scale); i++) {
        Float3 *normal = &mesh->normals.items[i];
        *normal = float3_from(vec3_unit(vec3_div(vec3_from(*normal), scale)));
    }
}

static bool make_mesh(Smithy *smithy, BodyDesc *entry) {
    for (size_t i = smithy->made.count; i-- > 0;) {
        if (has_same_mesh(entry, smithy->made.items[i])) {
            entry->shape_data = smithy->made.items[i]->shape_data;
            return true;
        }
    }
    Mesh mesh = {0};
    const MeshSource *source = smithy->meshes;
    if (!source->read(source->context, entry->file, &mesh, smithy->error)) {
        mesh_free(&mesh);
        return FAIL_WITHIN(smithy->error, "file: ");
    }
    scale_mesh(&mesh, entry->scale);
    entry->shape_data = keep(
        smithy->scene,
        shape_data_from_mesh(&mesh, number_or(entry->thickness, DEFAULT_THICKNESS), source->pool));
    if (!entry->shape_data)
        return FAIL(smithy->error, "file: %s: none of its triangles has any area", entry->file);
    ARRAY_PUSH(smithy->made, entry); // NOLINT(bugprone-sizeof-expression): it holds pointers
    double size = 2 * vec3_greatest(entry->shape_data->half);
    return (size >= SMALLEST_SIZE && size <= 2 * LARGEST_SIZE && entry->shape_data->volume > 0) ||
           FAIL(smithy->error, "file: %s: it is %g m across, which is out of range. Set \"scale\"",
                entry->file, size);
}

static void make_compound(Scene *scene, BodyDesc *entry) {
    Part *parts = memory_new(entry->parts.count, sizeof *parts);
    for (size_t i = 0; i < entry->parts.count; i++) {
        const BodyDesc *own = &entry->parts.items[i];
        Shape shape = entry_shape(own);
        parts[i] = (Part){shape, entry_centred_pose(own), entry_mass(own, shape)};
    }
    entry->shape_data = keep(scene, shape_data_from_parts(parts, entry->parts.count));
    free(parts);
}

static bool make_form(Smithy *smithy, BodyDesc *entry) {
    for (size_t i = 0; i < entry->parts.count; i++)
        if (!make_form(smithy, &entry->parts.items[i]))
            return FAIL_WITHIN(smithy->error, "%s[%zu].",
                               entry->shape == SHAPE_COMPOUND ? "parts" : "decorations", i);
    if (entry->shape == SHAPE_COMPOUND)
        make_compound(smithy->scene, entry);
    if (entry->shape == SHAPE_CONE) {
        Mesh mesh = tessellate_cone(entry->radius, entry_height(entry));
        entry->shape_data =
            keep(smithy->scene, shape_data_from_mesh(&mesh, DEFAULT_THICKNESS, NULL));
    }
    if (entry->shape == SHAPE_MESH && !make_mesh(smithy, entry))
        return false;
    return !entry->soft || !entry->shape_data || entry->shape_data->surface.closed ||
           FAIL(smithy->error,
                "soft: only a closed mesh can be soft, and this one has an open edge or no volume");
}

static bool check_solver(const Scene *scene, Error *error) {
    char feature[64];
    return scene->physics.solver == SOLVER_SEQUENTIAL ||
           !scene_find_coupled_feature(scene, feature, sizeof feature) ||
           FAIL(error, "physics.solver: the \"%s\" solver cannot handle %s. Use \"sequential\"",
                SOLVER_NAMES[scene->physics.solver], feature);
}

bool scene_complete(Scene *scene, const MeshSource *meshes, Error *error) {
    Smithy smithy = {scene, meshes, .error = error};
    bool ok = check_solver(scene, error);
    for (size_t i = 0; ok && i < scene->entries.count; i++)
        ok = make_form(&smithy, &scene->entries.items[i]) || FAIL_WITHIN(error, "bodies[%zu].", i);
    free(smithy.made.items);
    return ok && (!scene->sling || sling_add(scene, error) || FAIL_WITHIN(error, "sling: "));
}
