// Files do not say which way is up, where the ground is, and often not how large a body is. These
// are guessed from a few snapshots. They change only the picture, and `info` reports each.
#include "core/base/number_text.h"
#include "core/base/sort.h"
#include "io/trajectory/row_check.h"
#include "io/trajectory/snapshot.h"
#include "io/trajectory/units.h"

enum {
    MAX_SAMPLED_ROWS = 300000,
    MAX_SAMPLED_SNAPSHOTS = 64,
    MAX_DISTANCES = 4000000,
    MAX_PROBES = 101,
    MIN_PROBES = 5
};

// A sphere with no radius is at most this share of the run's size, unless it is in a molecule.
#define LARGEST_SHARE 0.04

typedef struct {
    size_t falls[3], rises[3]; // accelerations that lie along each axis
    double lowest[3];          // that any body's surface gets
    double least_reach;
    size_t steps, steady_steps; // from one snapshot to the next, of any body
} Evidence;

static double covalent_radius(const Import *import, const double *row) {
    const Element *element = import_element(import, row);
    return element ? element->radius : 0.5;
}

// The lower quartile of the distances between nearest neighbours: half of each, or for atoms, each
// over the sum of the two covalent radii.
static double spacing_in(const Import *import, const Snapshot *snapshot, bool as_atoms) {
    size_t count = snapshot->seats.count, probes = MAX_DISTANCES / (count + 1);
    probes = probes > MAX_PROBES ? MAX_PROBES : probes < MIN_PROBES ? MIN_PROBES : probes;
    probes = probes < count ? probes : count;
    double nearest[MAX_PROBES] = {INFINITY};
    for (size_t probe = 0; probe < probes; probe++) {
        const double *own = snapshot_row(snapshot, probe * count / probes), *neighbour = own;
        double square = INFINITY;
        for (size_t seat = 0; seat < count; seat++) {
            Vec3 gap = vec3_sub(row_position(snapshot_row(snapshot, seat)), row_position(own));
            if (vec3_dot(gap, gap) > 0 && vec3_dot(gap, gap) < square) {
                square = vec3_dot(gap, gap);
                neighbour = snapshot_row(snapshot, seat);
            }
        }
        nearest[probe] =
            sqrt(square) /
            (as_atoms ? covalent_radius(import, own) + covalent_radius(import, neighbour) : 2);
    }
    sort_numbers(nearest, probes);
    return nearest[probes / 4];
}

static double to_two_digits(double number) {
    char text[NUMBER_TEXT_BYTES];
    snprintf(text, sizeof text, "%.1e", number);
    return strtod(text, NULL);
}

// Atoms have their covalent radii, in angstroms unless the file or their spacing shows another
// unit.
static double atom_scale(const RawTrajectory *recording, double spacing) {
    char *unit = text_format("%s", recording->length_unit ? recording->length_unit : "");
    double metres = unit_metres(word_of(unit));
    free(unit);
    if (metres > 0 && metres < 1e-8) // in larger units, the element is only a label
        return 1e-10 / metres * recording->length_scale;
    double own_spacing = spacing / recording->length_scale;
    if (isinf(spacing) || (own_spacing > 0.7 && own_spacing < 4))
        return recording->length_scale;
    double largest =
        scalar_max(recording->length_scale, LARGEST_SHARE * aabb3d_diagonal(recording->centres));
    return to_two_digits(scalar_min(spacing, largest));
}

static bool guess_radius(Import *import, Snapshot *snapshot, Error *error) {
    const RawTrajectory *recording = &import->recording;
    double spacing = INFINITY;
    for (size_t third = 0; third < 3; third++) {
        if (!snapshot_load(snapshot, import, (recording_length(recording) - 1) * third / 2, error))
            return false;
        spacing = scalar_min(spacing, spacing_in(import, snapshot, import->has_elements));
    }
    Guesses *guesses = &import->guesses;
    if (import->has_elements) {
        guesses->atom_scale = atom_scale(recording, spacing);
        guesses->radius = guesses->atom_scale / 2;
        return true;
    }
    bool is_molecule = recording->types.names.count > 1 &&
                       !roster_is_all_numbers(&recording->types) && recording->format != FORMAT_CSV;
    double radius = scalar_min(spacing, aabb3d_diagonal(recording->centres) *
                                            (is_molecule ? 0.5 : LARGEST_SHARE));
    guesses->radius = radius > 0 ? to_two_digits(radius) : 0.5;
    return true;
}

static double surface_along(const Import *import, const double *row, Vec3 direction) {
    return vec3_dot(row_position(row), direction) +
           shape_reach(import_shape(import, row), row_orientation(&import->recording, row),
                       direction);
}

static void note_acceleration(Evidence *evidence, Vec3 change, double least) {
    for (int axis = 0; axis < 3; axis++) {
        double along = vec3_at(change, axis);
        if (fabs(along) > least && fabs(along) > 0.9 * vec3_length(change))
            (along < 0 ? evidence->falls : evidence->rises)[axis]++;
    }
}

static void study(const Import *import, Snapshot three[3], Evidence *evidence) {
    const Aabb3d *centres = &import->recording.centres;
    for (size_t seat = 0; seat < three[1].seats.count; seat++) {
        const double *row = snapshot_row(&three[1], seat);
        Shape shape = import_shape(import, row);
        if (shape.kind == SHAPE_PLANE)
            continue;
        evidence->least_reach = scalar_min(evidence->least_reach, vec3_least(shape.half));
        for (int axis = 0; axis < 3; axis++)
            evidence->lowest[axis] = scalar_min(
                evidence->lowest[axis], -surface_along(import, row, vec3_negate(vec3_axis(axis))));
        uint32_t rank = three[1].seats.items[seat].rank;
        const double *before = snapshot_seek(&three[0], rank),
                     *after = snapshot_seek(&three[2], rank);
        evidence->steps += after != NULL;
        evidence->steady_steps += after && periodic_is_steady(&import->recording, row, after);
        if (before && after) // what is under the file's rounding does not count
            note_acceleration(evidence,
                              vec3_sub(snapshot_drift(import, &three[1], row, &three[2], after),
                                       snapshot_drift(import, &three[0], before, &three[1], row)),
                              1e-5 * aabb3d_diagonal(*centres) / (three[2].time - three[1].time));
    }
}

static bool gather(const Import *import, Snapshot three[3], Evidence *evidence, Error *error) {
    const RawTrajectory *recording = &import->recording;
    size_t length = recording_length(recording);
    size_t samples =
        (size_t)scalar_clamp(MAX_SAMPLED_ROWS * (double)length / (double)recording->store.rows / 3,
                             1, MAX_SAMPLED_SNAPSHOTS);
    samples = samples < length ? samples : length;
    *evidence = (Evidence){.lowest = {INFINITY, INFINITY, INFINITY}, .least_reach = INFINITY};
    for (size_t i = 0; i < samples; i++) {
        size_t middle = (2 * i + 1) * length / (2 * samples);
        for (size_t k = 0; k < 3; k++)
            if (!snapshot_load(&three[k], import, middle + k - 1, error))
                return false;
        study(import, three, evidence);
    }
    return true;
}

// How many bodies lie flush with the outermost one in a direction.
static size_t flush_bodies(const Import *import, const Snapshot *snapshot, Vec3 direction,
                           double *level) {
    *level = -INFINITY;
    size_t flush = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t seat = 0; seat < snapshot->seats.count; seat++) {
            const double *row = snapshot_row(snapshot, seat);
            Shape shape = import_shape(import, row);
            double surface =
                shape.kind == SHAPE_PLANE ? -INFINITY : surface_along(import, row, direction);
            *level = scalar_max(*level, surface);
            flush += pass && surface > *level - 0.1 * vec3_least(shape.half);
        }
    }
    return flush;
}

// The height of a flat layer that the last snapshot has at its bottom, but not at its top; or NaN.
static double resting_level(const Import *import, const Snapshot *last, Axis axis) {
    double bottom, top;
    size_t below = flush_bodies(import, last, vec3_negate(vec3_axis(axis)), &bottom);
    // A few of a large crowd are flush by chance.
    bool is_layer = below >= 4 && 4 * below * below >= last->seats.count;
    return is_layer && below >= 3 * flush_bodies(import, last, vec3_axis(axis), &top) ? -bottom
                                                                                      : NAN;
}

static bool falls_along(const Evidence *evidence, Axis axis) {
    size_t falls = evidence->falls[axis];
    return falls >= 2 && 2 * falls > 3 * evidence->rises[axis] &&
           falls > 2 * evidence->falls[(axis + 1) % 3] &&
           falls > 2 * evidence->falls[(axis + 2) % 3];
}

// Also notes whether there are other shapes than spheres.
static Axis axis_of_planes(Import *import, bool *has_planes) {
    Axis found = AXIS_LEFT_OUT;
    for (size_t rank = 0; rank < import->order.count; rank++) {
        const double *row = recording_first_row(&import->recording, import->order.items[rank]);
        ShapeKind kind = row_shape(&import->recording, row).kind;
        import->guesses.has_others |= kind != SHAPE_SPHERE;
        *has_planes |= kind == SHAPE_PLANE;
        if (kind == SHAPE_PLANE && found == AXIS_LEFT_OUT) {
            Vec3 normal = quat_rotate(row_orientation(&import->recording, row), PLANE_NORMAL);
            found = normal.y > 0.8 ? AXIS_Y : normal.z > 0.8 ? AXIS_Z : AXIS_LEFT_OUT;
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
    return AXIS_LEFT_OUT;
}

static void suggest_up(Guesses *guesses, bool holds, Axis axis, const char *reason) {
    if (holds && guesses->up == AXIS_LEFT_OUT) {
        guesses->up = axis;
        guesses->up_reason = reason;
    }
}

static void guess_up_and_floor(Import *import, const Evidence *evidence, const Snapshot *last) {
    Guesses *guesses = &import->guesses;
    const RawTrajectory *recording = &import->recording;
    bool has_planes = false, is_table = recording->format == FORMAT_CSV;
    Axis of_planes = axis_of_planes(import, &has_planes), usual = is_table ? AXIS_Y : AXIS_Z;
    Axis other = usual == AXIS_Y ? AXIS_Z : AXIS_Y;
    guesses->flat = guesses->has_others ? AXIS_LEFT_OUT : flat_axis(recording->centres);
    double levels[3];
    for (Axis axis = AXIS_X; axis <= AXIS_Z; axis++)
        levels[axis] = resting_level(import, last, axis);
    guesses->is_inverted = guesses->up == AXIS_LEFT_OUT && recording->layout &&
                           strcmp(recording->layout, "KITTI") == 0;
    suggest_up(guesses, guesses->is_inverted, AXIS_Y,
               "KITTI's y points down, so the camera is inverted");
    bool is_robot =
        recording->layout ||
        strcmp(columns_heading(&recording->columns, ROLE_X)->name, "tx") == 0 ||
        word_starts(word_of(columns_heading(&recording->columns, ROLE_X)->name), "p_rs");
    suggest_up(guesses, is_robot, AXIS_Z, "that is usual for the format");
    suggest_up(guesses, of_planes == usual && !falls_along(evidence, other), usual,
               "its first plane faces that way");
    for (Axis axis = AXIS_Y; axis <= AXIS_Z; axis++)
        suggest_up(guesses, falls_along(evidence, axis), axis, "bodies fall along it");
    suggest_up(guesses, of_planes == other, other, "its first plane faces that way");
    suggest_up(guesses, !isnan(levels[usual]), usual, "bodies come to rest on a level across it");
    suggest_up(guesses, guesses->flat == AXIS_Z, AXIS_Y, "the run is flat in z");
    suggest_up(guesses, !isnan(levels[other]), other, "bodies come to rest on a level across it");
    suggest_up(guesses, true, usual, "that is usual for the format");

    Axis up = guesses->up;
    double lowest = scalar_min(evidence->lowest[up],
                               vec3_at(recording->centres.min, up) - evidence->least_reach);
    // Grains sink a little into a floor as they hit it.
    double level = levels[up] - lowest < evidence->least_reach ? levels[up] : lowest;
    // A flat layer in a periodic cell is a lattice plane, and atoms rest on nothing.
    bool has_ground =
        falls_along(evidence, up) || (!isnan(levels[up]) && !recording->periodic_axes);
    bool is_atomic = import->has_elements ||
                     (recording->length_unit && strcmp(recording->length_unit, "\u00c5") == 0);
    guesses->floor = has_ground && !has_planes && !is_atomic && !guesses->is_inverted &&
                             !(recording->periodic_axes >> up & 1)
                         ? level
                         : NAN;
}

bool guesses_make(Import *import, Axis up, Error *error) {
    import->guesses = (Guesses){.up = up, .up_reason = "the scene has it so"};
    Snapshot three[3] = {0};
    Evidence evidence;
    bool ok = guess_radius(import, three, error) && gather(import, three, &evidence, error) &&
              snapshot_load(three, import, recording_length(&import->recording) - 1, error);
    if (ok) {
        guess_up_and_floor(import, &evidence, three);
        import->image_columns.is_drifting = 2 * evidence.steady_steps > evidence.steps;
    }
    for (size_t k = 0; k < 3; k++)
        snapshot_free(&three[k]);
    return ok;
}
