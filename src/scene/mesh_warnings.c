#include "scene/mesh_warnings.h"

#include "core/geom/shape_data.h"
#include "core/geom/trimesh_boundary.h"

// Gaps under this share of the surface look like flaws. A cup's mouth is more.
#define FLAW_SHARE 0.1

// A loose body that is more metres across than this was probably drawn in millimetres.
#define LIKELY_SIZE 20

static void warn_of_mesh(const BodyDesc *entry, const char *name, const Progress *progress) {
    const ShapeData *shape_data = entry->shape_data;
    double size = 2 * vec3_greatest(shape_data->half);
    if (size > LIKELY_SIZE && isnan(entry->mass) &&
        vec3_is_zero(vec3_sub(entry->scale, vec3_all(1))))
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: %s is %.3g m across. If it is in millimetres, set \"scale\" to 0.001; "
                      "if not, setting \"mass\" ends this warning",
                      name, entry->file, size);
    if (shape_data->surface.closed || shape_data->surface.doubled || !isnan(entry->thickness))
        return;
    double thickness = 2 * shape_data->surface.skin;
    double share = trimesh_gap_area(&shape_data->surface) * thickness / shape_data->volume;
    if (share < FLAW_SHARE)
        progress_warn(progress, WARNING_ORDINARY,
                      "%s: %s has gaps or loose faces, %.2g%% of its surface, so it is a hollow "
                      "shell %g m thick. Mend it to make it solid, or set \"thickness\"",
                      name, entry->file, 100 * share, thickness);
}

void scene_warn_of_meshes(const Scene *scene, const char *name, const Progress *progress) {
    ARRAY(const ShapeData *) seen = {0};
    for (size_t i = 0; i < scene->entries.count; i++) {
        const BodyDesc *body = &scene->entries.items[i];
        bool has_parts = body->shape == SHAPE_COMPOUND;
        for (size_t k = 0; !body->fixed && k < (has_parts ? body->parts.count : 1); k++) {
            const BodyDesc *entry = has_parts ? &body->parts.items[k] : body;
            bool is_new = entry->shape == SHAPE_MESH;
            for (size_t j = seen.count; is_new && j-- > 0;)
                is_new = seen.items[j] != entry->shape_data;
            if (!is_new)
                continue;
            ARRAY_PUSH(seen,
                       entry->shape_data); // NOLINT(bugprone-sizeof-expression): it holds pointers
            warn_of_mesh(entry, name, progress);
        }
    }
    free(seen.items);
}
