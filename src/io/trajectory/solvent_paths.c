#include "io/trajectory/solvent_paths.h"

SolventPaths solvent_paths_of(const Import *import) {
    const RawTrajectory *raw = &import->raw;
    size_t residue = raw_extra_slot(raw, "resid");
    residue = residue ? residue : raw_extra_slot(raw, "mol");
    bool is_needed = residue && !import->image_columns.has_images;
    return (SolventPaths){is_needed ? raw_extra_slot(raw, "solvent") : 0, residue, NAN};
}

// The nearest whole numbers of periodic edges. Unlike cell_minimum_image, it holds outside the
// cell.
static Vec3 edges_in(const Cell *cell, Vec3 span) {
    double counts[3] = {0};
    for (int edge = 0; edge < 3; edge++)
        if (cell->wraps >> edge & 1)
            counts[edge] = floor(vec3_dot(span, cell_reciprocal(cell, edge)) + 0.5);
    return (Vec3){counts[0], counts[1], counts[2]};
}

Vec3 solvent_paths_follow(SolventPaths *paths, const Cell *cell, const double *start,
                          const double *end, Vec3 images) {
    Vec3 from = row_position(start), to = row_position(end);
    double residue = end[paths->flag] > 0 ? end[paths->residue] : NAN;
    if (residue == paths->latest)
        return edges_in(cell, vec3_sub(vec3_add(from, paths->move), to));
    paths->latest = residue;
    paths->move = vec3_sub(vec3_add(to, cell_translation(cell, images)), from);
    return images;
}
