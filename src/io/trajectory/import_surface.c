// The guesses that suit a crowd of spheres do not suit a surface. It has its own up axis, floor and
// radius.
#include "core/base/number_text.h"
#include "io/trajectory/import_connectivity.h"
#include "io/trajectory/snapshot.h"

// A sheet faces along an axis if it covers this share of its area, as seen along it, and does so
// about once.
#define MIN_FACING_SHARE 0.4

// Of the run's size. A vertex's radius only pads the framing. A few loose points must be seen.
#define MAX_VERTEX_RADIUS 0.005
#define LOOSE_RADIUS 0.012
enum { MAX_FEW_LOOSE_POINTS = 1000 };

// Of the run's size: the gap that keeps a floor from showing through what lies on it, and how far
// a sheet must sink to be falling.
#define FLOOR_GAP 0.0005
#define MIN_FALL 0.05

typedef struct {
    size_t vertices, loose_points;
    double area;
    Vec3 facing; // the sum of the faces' areas times their normals, which is zero if it is closed
    Vec3 mean;   // of the vertices
} SurfaceStats;

static void measure(const RawRows *rows, size_t width, const Indices *faces, SurfaceStats *stats) {
    size_t count = rows->count / width;
    uint8_t *is_vertex = memory_new(count + 1, 1);
    for (size_t i = 0; i < faces->count; i += 3) {
        Facet facet;
        for (size_t k = 0; k < 3; k++) {
            facet.at[k] = row_position(rows->items + faces->items[i + k] * width);
            is_vertex[faces->items[i + k]] = true;
        }
        stats->facing = vec3_add(stats->facing, facet_normal(&facet));
        stats->area += vec3_length(facet_normal(&facet));
    }
    for (size_t row = 0; row < count; row++)
        if (is_vertex[row])
            stats->mean = vec3_lerp(stats->mean, row_position(rows->items + row * width),
                                    1 / (double)++stats->vertices);
    stats->loose_points = count - stats->vertices;
    free(is_vertex);
}

static bool measure_snapshot(const RawTrajectory *raw, size_t snapshot, SurfaceStats *stats,
                             Error *error) {
    const RowList *list =
        connectivity_find(&raw->connectivity, CONNECTIVITY_FACES, raw->snapshots.items[snapshot]);
    RawRows rows = {0};
    Indices faces = {0};
    bool ok = raw_load_snapshot(raw, snapshot, &rows, error) &&
              connectivity_load(&raw->connectivity, CONNECTIVITY_FACES, list, &faces, error);
    *stats = (SurfaceStats){0};
    if (ok && list && list->rows_needed <= raw_row_count(raw, snapshot))
        measure(&rows, raw->store.width, &faces, stats);
    free(rows.items);
    free(faces.items);
    return ok;
}

static bool faces_along(const SurfaceStats *stats, Axis axis) {
    double along = fabs(vec3_at(stats->facing, axis));
    return along > MIN_FACING_SHARE * stats->area && along > 0.9 * vec3_length(stats->facing);
}

static void choose_radius(ImportDefaults *defaults, const SurfaceStats *stats, double size) {
    if (size == 0 || stats->loose_points > stats->vertices)
        return;
    double radius = scalar_min(defaults->radius, MAX_VERTEX_RADIUS * size);
    if (stats->loose_points)
        radius =
            scalar_max(radius, LOOSE_RADIUS * size /
                                   sqrt(1 + (double)stats->loose_points / MAX_FEW_LOOSE_POINTS));
    char text[NUMBER_TEXT_BYTES];
    snprintf(text, sizeof text, "%.1e", radius);
    defaults->radius = strtod(text, NULL);
}

bool import_surface_defaults(Import *import, Axis up, Error *error) {
    const RawTrajectory *raw = &import->raw;
    ImportDefaults *defaults = &import->defaults;
    if (!connectivity_has(&raw->connectivity, CONNECTIVITY_FACES))
        return true;
    SurfaceStats first, last;
    if (!measure_snapshot(raw, 0, &first, error) ||
        !measure_snapshot(raw, raw_snapshot_count(raw) - 1, &last, error))
        return false;
    double size = aabb3d_diagonal(raw->centres);
    if (!import->has_elements)
        choose_radius(defaults,
                      last.loose_points > first.loose_points || !first.vertices ? &last : &first,
                      size);
    if (defaults->flat != AXIS_UNSET || defaults->has_non_spheres)
        return true;
    for (Axis axis = AXIS_Y; up == AXIS_UNSET && raw->up == AXIS_UNSET && axis <= AXIS_Z; axis++) {
        if (faces_along(&first, axis) && faces_along(&last, axis) && defaults->up != axis) {
            defaults->up = axis;
            defaults->up_reason = "the surface faces that way";
            defaults->floor = NAN;
        }
    }
    double fall = first.vertices && last.vertices
                      ? vec3_at(vec3_sub(first.mean, last.mean), defaults->up)
                      : 0;
    bool has_fallen = fall > MIN_FALL * size && !raw->periodic_axes;
    // The plain of a height field is no layer that rests on the ground.
    if (!has_fallen && faces_along(&first, defaults->up))
        defaults->floor = NAN;
    else if ((has_fallen || !isnan(defaults->floor)) && !last.loose_points)
        defaults->floor = vec3_at(raw->centres.min, defaults->up) - FLOOR_GAP * size;
    return true;
}
