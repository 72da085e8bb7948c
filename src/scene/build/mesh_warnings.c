// Warns of meshes that seem to be in millimetres, or that have small holes.
#include "scene/build/mesh_warnings.h"

#include "core/geom/shape_data.h"
#include "core/geom/trimesh_boundary.h"

// Holes under this fraction of the surface look like defects. A cup's mouth is more.
#define MAX_DEFECT_FRACTION 0.1

// A dynamic body that is more metres across than this was probably drawn in millimetres.
#define MAX_PLAUSIBLE_SIZE 20

static void warn_of_mesh(const BodyDesc *desc, const char *name, const Progress *progress) {
    const ShapeData *shape_data = desc->shape_data;
    double size = 2 * vec3_max_component(shape_data->half);
    if (size > MAX_PLAUSIBLE_SIZE && isnan(desc->mass) &&
        vec3_is_zero(vec3_sub(desc->scale, vec3_splat(1))))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: %s is %.3g m across. If it is in millimetres, set \"scale\" to 0.001; "
                      "if not, setting \"mass\" ends this warning",
                      name, desc->file, size);
    if (shape_data->surface.closed || shape_data->surface.doubled || !isnan(desc->thickness))
        return;
    double thickness = 2 * shape_data->surface.skin;
    double hole_fraction = trimesh_hole_area(&shape_data->surface) * thickness / shape_data->volume;
    if (hole_fraction < MAX_DEFECT_FRACTION)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: %s has gaps or loose faces, %.2g%% of its surface, so it is a hollow "
                      "shell %g m thick. Mend it to make it solid, or set \"thickness\"",
                      name, desc->file, 100 * hole_fraction, thickness);
}

void scene_warn_of_meshes(const Scene *scene, const char *name, const Progress *progress) {
    ARRAY(const ShapeData *) seen = {0};
    for (size_t i = 0; i < scene->body_descs.count; i++) {
        const BodyDesc *body = &scene->body_descs.items[i];
        bool has_parts = body->shape == SHAPE_COMPOUND;
        for (size_t k = 0; !body_desc_is_fixed(body) && k < (has_parts ? body->parts.count : 1);
             k++) {
            const BodyDesc *desc = has_parts ? &body->parts.items[k] : body;
            bool is_new = desc->file != NULL;
            for (size_t j = seen.count; is_new && j-- > 0;)
                is_new = seen.items[j] != desc->shape_data;
            if (!is_new)
                continue;
            // NOLINTNEXTLINE(bugprone-sizeof-expression): it holds pointers
            ARRAY_PUSH(seen, desc->shape_data);
            warn_of_mesh(desc, name, progress);
        }
    }
    free(seen.items);
}
