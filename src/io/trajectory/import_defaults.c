// Files do not say which way is up, or where the ground is. These are guessed from a few snapshots.
// They change only the picture, and `info` reports each.
#include "io/trajectory/import_connectivity.h"
#include "io/trajectory/row_check.h"
#include "io/trajectory/snapshot.h"

enum { MAX_SAMPLED_ROWS = 300000, MAX_SAMPLED_SNAPSHOTS = 64 };

typedef struct {
    size_t falls[3], rises[3]; // accelerations that lie along each axis
    size_t triples;            // of rows in a run, each of which gives an acceleration
    size_t turns[2],
        turns_about_y[2];   // between snapshots, by the first body that turns and by the rest
    uint32_t first_turning; // its rank plus 1
    Vec3 lowest;            // that any body's surface gets
    double min_half_extent;
    size_t steps, steady_steps; // from one snapshot to the next, of any body
} MotionStats;

// How far its surface extends along each axis.
static inline Aabb3d surface_bounds(const Import *import, const double *row, Shape shape) {
    Vec3 centre = row_position(row);
    if (shape.kind == SHAPE_SPHERE)
        return aabb3d_around(centre, shape.half);
    Quat orientation = row_orientation(&import->raw, row);
    if (shape.shape_data)
        return shape_bounds(shape, (Pose){centre, orientation});
    // Every other shape that can be imported is symmetric about its centre.
    return aabb3d_around(centre, (Vec3){shape_support(shape, orientation, vec3_axis(0)),
                                        shape_support(shape, orientation, vec3_axis(1)),
                                        shape_support(shape, orientation, vec3_axis(2))});
}

static void count_acceleration(MotionStats *stats, Vec3 change, double min) {
    for (int axis = 0; axis < 3; axis++) {
        double along = vec3_at(change, axis);
        if (fabs(along) > min && fabs(along) > 0.9 * vec3_length(change))
            (along < 0 ? stats->falls : stats->rises)[axis]++;
    }
}

static void count_turn(MotionStats *stats, uint32_t rank, Quat from, Quat to) {
    Vec3 turn = quat_vector_part(quat_mul(to, quat_inverse(from)));
    if (vec3_length(turn) < 1e-4)
        return;
    stats->first_turning = stats->first_turning ? stats->first_turning : rank + 1;
    bool is_later = stats->first_turning != rank + 1;
    stats->turns[is_later]++;
    stats->turns_about_y[is_later] += fabs(turn.y) > 0.98 * vec3_length(turn);
}

static void add_to_stats(const Import *import, Snapshot three[3], MotionStats *stats) {
    const Aabb3d *centres = &import->raw.centres;
    for (size_t place = 0; place < three[1].refs.count; place++) {
        const double *row = snapshot_row(&three[1], place);
        Shape shape = import_shape(import, row);
        if (shape.kind == SHAPE_PLANE)
            continue;
        stats->min_half_extent = scalar_min(stats->min_half_extent, vec3_min_component(shape.half));
        // A mesh's bounds take a search.
        if (!shape.shape_data || vec3_min_component(vec3_sub(row_position(row), stats->lowest)) <
                                     shape_bounding_radius(shape))
            stats->lowest = vec3_min(stats->lowest, surface_bounds(import, row, shape).min);
        uint32_t rank = three[1].refs.items[place].rank;
        const double *before = snapshot_find(&three[0], rank),
                     *after = snapshot_find(&three[2], rank);
        stats->steps += after != NULL;
        stats->steady_steps += after && periodic_is_steady(&import->raw, row, after);
        stats->triples += before && after;
        if (after && import->defaults.is_robot)
            count_turn(stats, rank, row_orientation(&import->raw, row),
                       row_orientation(&import->raw, after));
        if (before && after) // what is under the file's rounding does not count
            count_acceleration(
                stats,
                vec3_sub(snapshot_mean_velocity(import, &three[1], row, &three[2], after),
                         snapshot_mean_velocity(import, &three[0], before, &three[1], row)),
                1e-5 * aabb3d_diagonal(*centres) / (three[2].time - three[1].time));
    }
}

static bool gather_stats(const Import *import, Snapshot three[3], MotionStats *stats,
                         Error *error) {
    const RawTrajectory *raw = &import->raw;
    size_t length = raw_snapshot_count(raw);
    size_t samples = (size_t)scalar_clamp(
        MAX_SAMPLED_ROWS * (double)length / (double)raw->store.rows / 3, 1, MAX_SAMPLED_SNAPSHOTS);
    samples = samples < length ? samples : length;
    *stats = (MotionStats){.lowest = {INFINITY, INFINITY, INFINITY}, .min_half_extent = INFINITY};
    for (size_t i = 0; i < samples; i++) {
        size_t middle = (2 * i + 1) * length / (2 * samples);
        for (size_t k = 0; k < 3; k++)
            if (!snapshot_load(&three[k], import, middle + k - 1, error))
                return false;
        add_to_stats(import, three, stats);
    }
    return true;
}

// For each axis, the height of a flat layer that the last snapshot has at its bottom, but not at
// its top; or NaN. A layer is of the bodies that lie flush with the outermost one.
__attribute__((flatten)) static void find_resting_levels(const Import *import, const Snapshot *last,
                                                         double levels[3]) {
    Aabb3d all = AABB3D_EMPTY;
    size_t below[3] = {0}, above[3] = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (size_t place = 0; place < last->refs.count; place++) {
            const double *row = snapshot_row(last, place);
            Shape shape = import_shape(import, row);
            if (shape.kind == SHAPE_PLANE)
                continue;
            Aabb3d own = surface_bounds(import, row, shape);
            if (!pass) {
                all = aabb3d_union(all, own);
                continue;
            }
            double margin = 0.1 * vec3_min_component(shape.half);
            UNROLLED for (int axis = 0; axis < 3; axis++) {
                below[axis] += vec3_at(own.min, axis) < vec3_at(all.min, axis) + margin;
                above[axis] += vec3_at(own.max, axis) > vec3_at(all.max, axis) - margin;
            }
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        // A few of a large crowd are flush by chance.
        bool is_layer = below[axis] >= 4 && 4 * below[axis] * below[axis] >= last->refs.count;
        levels[axis] = is_layer && below[axis] >= 3 * above[axis] ? vec3_at(all.min, axis) : NAN;
    }
}

static bool falls_along(const MotionStats *stats, Axis axis) {
    size_t falls = stats->falls[axis];
    return falls >= 2 && 2 * falls > 3 * stats->rises[axis] &&
           falls > 2 * stats->falls[(axis + 1) % 3] && falls > 2 * stats->falls[(axis + 2) % 3];
}

// A robot's links accelerate every way, so only a steady fall counts.
static bool robot_falls_along(const MotionStats *stats, Axis axis) {
    return falls_along(stats, axis) && stats->falls[axis] > 4 * stats->rises[axis] &&
           4 * stats->falls[axis] > stats->triples;
}

// A vehicle, or an arm's turntable, turns about the vertical. The links of a planar arm would all
// turn about one level axis.
static bool steers_about_y(const MotionStats *stats, size_t bodies) {
    return stats->turns[0] && stats->turns_about_y[0] == stats->turns[0] &&
           (bodies == 1 || stats->turns_about_y[1] < stats->turns[1]);
}

// Also notes whether there are other shapes than spheres.
static Axis axis_of_planes(Import *import, bool *has_planes) {
    Axis found = AXIS_UNSET;
    for (size_t rank = 0; (import->meshes.shapes.count || !raw_has_only_spheres(&import->raw)) &&
                          rank < import->order.count;
         rank++) {
        const double *row = raw_first_row(&import->raw, import->order.items[rank]);
        ShapeKind kind = import_shape(import, row).kind;
        import->defaults.has_non_spheres |= kind != SHAPE_SPHERE;
        import->defaults.has_non_particles |= kind != SHAPE_SPHERE && kind != SHAPE_ELLIPSOID;
        *has_planes |= kind == SHAPE_PLANE;
        if (kind == SHAPE_PLANE && found == AXIS_UNSET) {
            Vec3 normal = quat_rotate(row_orientation(&import->raw, row), PLANE_NORMAL);
            found = normal.y > 0.8 ? AXIS_Y : normal.z > 0.8 ? AXIS_Z : AXIS_UNSET;
        }
    }
    return found;
}

static Axis flat_axis(Aabb3d centres) {
    Vec3 size = vec3_sub(centres.max, centres.min);
    for (Axis axis = AXIS_X; axis <= AXIS_Z; axis++)
        if (vec3_at(size, axis) == 0 && vec3_at(size, (axis + 1) % 3) > 0 &&
            vec3_at(size, (axis + 2) % 3) > 0)
            return axis;
    return AXIS_UNSET;
}

static void suggest_up(ImportDefaults *defaults, bool holds, Axis axis, const char *reason) {
    if (holds && defaults->up == AXIS_UNSET) {
        defaults->up = axis;
        defaults->up_reason = reason;
    }
}

static bool has_length_unit(const RawTrajectory *raw, const char *unit) {
    return raw->length_unit && strcmp(raw->length_unit, unit) == 0;
}

bool import_is_molecular(const Import *import) {
    const RawTrajectory *raw = &import->raw;
    return raw->source_format && (import->has_elements || raw->periodic_axes ||
                                  has_length_unit(raw, "\u00c5") || has_length_unit(raw, "nm"));
}

static void guess_up_and_floor(Import *import, const MotionStats *stats, const Snapshot *last) {
    ImportDefaults *defaults = &import->defaults;
    const RawTrajectory *raw = &import->raw;
    bool has_planes = false, is_table = raw->format == FORMAT_CSV;
    Axis of_planes = axis_of_planes(import, &has_planes), usual = is_table ? AXIS_Y : AXIS_Z;
    Axis other = usual == AXIS_Y ? AXIS_Z : AXIS_Y;
    bool is_molecular = import_is_molecular(import);
    defaults->flat = (defaults->has_non_particles && !is_molecular) || defaults->is_robot
                         ? AXIS_UNSET
                         : flat_axis(raw->centres);
    double levels[3] = {NAN, NAN, NAN};
    if (!defaults->is_robot && !is_molecular)
        find_resting_levels(import, last, levels);
    suggest_up(defaults, raw->up != AXIS_UNSET, raw->up, "the file has it so");
    suggest_up(defaults, is_molecular && defaults->flat != AXIS_Z, AXIS_Z,
               "that is usual for the format");
    defaults->is_inverted =
        defaults->up == AXIS_UNSET && raw->layout && strcmp(raw->layout, "KITTI") == 0;
    suggest_up(defaults, defaults->is_inverted, AXIS_Y,
               "KITTI's y points down, so the camera is inverted");
    bool is_pose_file =
        raw->layout || columns_are_tum(&raw->columns) || columns_are_euroc(&raw->columns);
    suggest_up(defaults, is_pose_file, AXIS_Z, "that is usual for the format");
    if (defaults->is_robot && of_planes == AXIS_UNSET) {
        suggest_up(defaults, robot_falls_along(stats, AXIS_Y), AXIS_Y, "bodies fall along it");
        suggest_up(defaults, !raw->slot[ROLE_YAW] && steers_about_y(stats, import->order.count),
                   AXIS_Y, "the first body that turns does so about it");
        suggest_up(defaults, true, AXIS_Z, "that is usual for robots and vehicles");
    }
    suggest_up(defaults, of_planes == usual && !falls_along(stats, other), usual,
               "its first plane faces that way");
    for (Axis axis = AXIS_Y; axis <= AXIS_Z; axis++)
        suggest_up(defaults, falls_along(stats, axis), axis, "bodies fall along it");
    suggest_up(defaults, of_planes == other, other, "its first plane faces that way");
    suggest_up(defaults, !isnan(levels[usual]), usual, "bodies come to rest on a level across it");
    suggest_up(defaults, defaults->flat == AXIS_Z, AXIS_Y, "the run is flat in z");
    suggest_up(defaults, !isnan(levels[other]), other, "bodies come to rest on a level across it");
    suggest_up(defaults, true, usual, "that is usual for the format");

    Axis up = defaults->up;
    // A mesh need not reach below its origin.
    double lowest = import->meshes.shapes.count
                        ? vec3_at(stats->lowest, up)
                        : scalar_min(vec3_at(stats->lowest, up),
                                     vec3_at(raw->centres.min, up) - stats->min_half_extent);
    // Grains sink a little into a floor as they hit it.
    double level = levels[up] - lowest < stats->min_half_extent ? levels[up] : lowest;
    // A flat layer in a periodic cell is a lattice plane, and atoms rest on nothing.
    bool has_ground =
        defaults->is_robot || falls_along(stats, up) || (!isnan(levels[up]) && !raw->periodic_axes);
    bool is_atomic = import->has_elements || has_length_unit(raw, "\u00c5") || is_molecular;
    defaults->floor = has_ground && !has_planes && !is_atomic && !defaults->is_inverted &&
                              !(raw->periodic_axes >> up & 1)
                          ? level
                          : NAN;
}

bool import_defaults_infer(Import *import, Axis up, bool wears_meshes, Error *error) {
    const RawTrajectory *raw = &import->raw;
    import->defaults = (ImportDefaults){.up = up, .up_reason = "the scene has it so"};
    import->defaults.is_robot =
        (raw->format == FORMAT_CSV || (raw->format == FORMAT_NUMPY && !raw->source_format)) &&
        (wears_meshes || import->meshes.shapes.count || raw->slot[ROLE_YAW]);
    Snapshot three[3] = {0};
    MotionStats stats;
    bool ok = import_guess_radius(import, &three[1], error) &&
              gather_stats(import, three, &stats, error) &&
              snapshot_load(&three[1], import, raw_snapshot_count(&import->raw) - 1, error);
    if (ok) {
        guess_up_and_floor(import, &stats, &three[1]);
        import->image_columns.is_drifting = 2 * stats.steady_steps > stats.steps;
    }
    for (size_t k = 0; k < 3; k++)
        snapshot_free(&three[k]);
    return ok && import_surface_defaults(import, up, error);
}
