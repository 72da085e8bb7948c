// A LAMMPS compute has whatever name and order its author gave it, so c_shape[] may hold diameters
// and c_orient[] may have w first. Where the numbers rule out the usual reading, the other is
// taken.
#include "io/trajectory/import.h"

enum { MIN_BODIES = 8, MAX_PROBES = 64 };

// Of the distance at which two bodies must touch. Soft particles come no closer.
#define MIN_APPROACH 0.75

static double least_semiaxis(const RawTrajectory *raw, const double *row) {
    return vec3_min_component(raw_get_vector(raw, row, ROLE_EX)) / 2;
}

static bool overlap_deeply(const RawTrajectory *raw, const RawRows *rows) {
    size_t width = raw->store.width, count = rows->count / width, overlaps = 0;
    size_t probes = count < MAX_PROBES ? count : MAX_PROBES;
    for (size_t probe = 0; probe < probes; probe++) {
        const double *own = rows->items + probe * count / probes * width;
        for (const double *other = rows->items; other < rows->items + rows->count; other += width) {
            Vec3 gap = vec3_sub(row_position(other), row_position(own));
            double limit = MIN_APPROACH * (least_semiaxis(raw, own) + least_semiaxis(raw, other));
            if (other != own && vec3_dot(gap, gap) < limit * limit) {
                overlaps++;
                break;
            }
        }
    }
    return overlaps >= 4;
}

static bool is_identity(Quat rotation) { return fabs(rotation.w) == 1; }
static bool turns_about_z(Quat rotation) { return fabs(rotation.x) + fabs(rotation.y) < 1e-6; }

// Whether it holds for every body in the other order, and for under half of them as they were read.
static bool suits_other_order(const RawTrajectory *raw, const double *rows, size_t count,
                              bool (*holds)(Quat)) {
    QuaternionOrder other = raw->columns.order == ORDER_WXYZ ? ORDER_XYZW : ORDER_WXYZ;
    size_t misfits = 0;
    for (size_t i = 0; i < count; i++) {
        Quat read = row_orientation(raw, rows + i * raw->store.width);
        if (!holds(quaternion_reordered(read, other)))
            return false;
        misfits += !holds(read);
    }
    return 2 * misfits > count;
}

bool import_settle_ellipsoids(RawTrajectory *raw, const Trajectory *options, Error *error) {
    bool may_reorder = raw->columns.numbered_quaternion && options->quaternion == ORDER_UNSET;
    if (raw->format != FORMAT_LAMMPS || raw->bodies.count < MIN_BODIES ||
        !(may_reorder || raw->columns.has_semiaxes))
        return true;
    RawRows last = {0};
    bool ok = raw_load_snapshot(raw, raw_snapshot_count(raw) - 1, &last, error);
    if (ok && raw->columns.has_semiaxes && overlap_deeply(raw, &last))
        raw_halve_ellipsoids(raw);
    bool is_flat = raw->centres.min.z == raw->centres.max.z;
    if (ok && may_reorder &&
        (suits_other_order(raw, raw->first_rows.items, raw->bodies.count, is_identity) ||
         (is_flat &&
          suits_other_order(raw, last.items, last.count / raw->store.width, turns_about_z))))
        raw_reorder_quaternions(raw);
    free(last.items);
    return ok;
}
