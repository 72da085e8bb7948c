// Infers a cell's origin, and unwraps paths across periodic boundaries.
#include "io/trajectory/periodic.h"

// Fractions of an edge. Wrapped positions may lie the first outside; an origin that leaves some
// the second outside is surely wrong.
#define WRAP_TOLERANCE 0.02
#define FAR_OUTSIDE 0.25

// The cosine within which two directions count as one.
#define PARALLEL 0.999

// The positions' fractional coordinates along one edge, over the whole run.
typedef struct {
    double min, max;
    bool jumps; // some body seems to move over half the edge at once
} FractionRange;

static bool fits(FractionRange range, double origin) {
    double tolerance = WRAP_TOLERANCE + scalar_max(0, range.max - range.min - 1);
    return range.min >= origin - tolerance && range.max <= origin + 1 + tolerance;
}

static bool measure_fractions(const RawTrajectory *raw, FractionRange ranges[3], Error *error) {
    double *previous = memory_new(3 * raw->bodies.count, sizeof *previous);
    rows_widen(previous, 1, 0, 3 * raw->bodies.count);
    RawRows rows = {0};
    bool ok = true;
    for (size_t k = 0; ok && k < raw_snapshot_count(raw); k++) {
        const Cell *cell = &raw->cells.items[raw_first_block(raw, k)->cell];
        ok = raw_load_snapshot(raw, k, &rows, error);
        for (int edge = 0; ok && edge < 3; edge++) {
            Vec3 reciprocal = cell_reciprocal(cell, edge);
            FractionRange range = ranges[edge];
            for (const double *row = rows.items; row < rows.items + rows.count;
                 row += raw->store.width) {
                double fraction = vec3_dot(vec3_sub(row_position(row), cell->origin), reciprocal);
                double *before = &previous[3 * (size_t)*row + (size_t)edge];
                range = (FractionRange){scalar_min(range.min, fraction),
                                        scalar_max(range.max, fraction),
                                        range.jumps || fabs(fraction - *before) > 0.5};
                *before = fraction;
            }
            ranges[edge] = range;
        }
    }
    free(rows.items);
    free(previous);
    return ok;
}

// A quick test that spares most files a pass over their rows.
static bool surely_fits(const RawTrajectory *raw) {
    Vec3 centre = aabb3d_centre(raw->centres), half = vec3_sub(raw->centres.max, centre);
    for (const Cell *cell = raw->cells.items; cell < raw->cells.items + raw->cells.count; cell++)
        for (int edge = 0; edge < 3; edge++) {
            Vec3 reciprocal = cell_reciprocal(cell, edge);
            if (fabs(vec3_dot(centre, reciprocal) - 0.5) + vec3_dot(half, vec3_abs(reciprocal)) >
                0.5 + WRAP_TOLERANCE)
                return false;
        }
    return true;
}

bool periodic_infer_origin(RawTrajectory *raw, Error *error) {
    if (!raw->lacks_origin || !raw->periodic_axes || surely_fits(raw))
        return true;
    FractionRange ranges[3] = {{INFINITY, -INFINITY}, {INFINITY, -INFINITY}, {INFINITY, -INFINITY}};
    if (!measure_fractions(raw, ranges, error))
        return false;
    uint64_t wraps = raw->cells.items[raw->cells.count - 1].wraps;
    bool is_centred = false;
    for (int edge = 0; edge < 3; edge++) {
        FractionRange range = ranges[edge];
        if (!(wraps >> edge & 1) || fits(range, 0))
            continue;
        if (range.max - range.min > 1 + FAR_OUTSIDE) { // unwrapped
            raw->moved_origin = false;
            return true;
        }
        raw->moved_origin |= range.jumps || range.min < -FAR_OUTSIDE || range.max > 1 + FAR_OUTSIDE;
        is_centred |= fits(range, -0.5);
    }
    for (int edge = 0; raw->moved_origin && edge < 3; edge++) {
        FractionRange range = ranges[edge];
        bool prefers_centred = (is_centred && wraps >> edge & 1) || !fits(range, 0);
        double origin = prefers_centred && fits(range, -0.5) ? -0.5
                        : fits(range, 0)                     ? 0
                                                             : (range.min + range.max - 1) / 2;
        for (Cell *cell = raw->cells.items; cell < raw->cells.items + raw->cells.count; cell++)
            cell->origin = vec3_add_scaled(cell->origin, cell->edges[edge], origin);
    }
    return true;
}

ImageColumns periodic_image_columns(const RawTrajectory *raw) {
    static const char *const names[3][3] = {
        {"ix", "xu", "xsu"}, {"iy", "yu", "ysu"}, {"iz", "zu", "zsu"}};
    ImageColumns columns = {.has_velocities =
                                raw->slot[ROLE_VX] || raw->slot[ROLE_VY] || raw->slot[ROLE_VZ]};
    for (int axis = 0; axis < 3; axis++) {
        columns.flags[axis] = raw_extra_slot(raw, names[axis][0]);
        columns.unwrapped[axis] = raw_extra_slot(raw, names[axis][1]);
        columns.scaled[axis] = raw_extra_slot(raw, names[axis][2]);
        columns.has_images |=
            columns.flags[axis] || columns.unwrapped[axis] || columns.scaled[axis];
    }
    return columns;
}

// The image that a row states along one edge, or NaN.
static double stated_image(const RawTrajectory *raw, const ImageColumns *columns, const double *row,
                           const Cell *cell, int edge) {
    if (columns->flags[edge])
        return row[columns->flags[edge]];
    if (!columns->scaled[edge] && !columns->unwrapped[edge])
        return NAN;
    Vec3 reciprocal = cell_reciprocal(cell, edge), position = row_position(row);
    if (columns->scaled[edge])
        return round(row[columns->scaled[edge]] -
                     vec3_dot(vec3_sub(position, cell->origin), reciprocal));
    double image = 0;
    for (int axis = 0; axis < 3; axis++)
        if (columns->unwrapped[axis])
            image += (row[columns->unwrapped[axis]] * raw->length_scale - vec3_at(position, axis)) *
                     vec3_at(reciprocal, axis);
    return round(image);
}

// When a sheared cell is flipped back, LAMMPS renumbers the images.
static bool is_flipped(const Cell *a, const Cell *b) {
    return a != b && (fabs(b->edges[1].x - a->edges[1].x) > fabs(b->edges[0].x) / 2 ||
                      fabs(b->edges[2].x - a->edges[2].x) > fabs(b->edges[0].x) / 2 ||
                      fabs(b->edges[2].y - a->edges[2].y) > fabs(b->edges[1].y) / 2);
}

static Vec3 velocity_or_zero(const RawTrajectory *raw, const double *row) {
    Vec3 velocity = raw_get_vector(raw, row, ROLE_VX);
    return (Vec3){number_or(velocity.x, 0), number_or(velocity.y, 0), number_or(velocity.z, 0)};
}

static bool is_parallel(Vec3 a, Vec3 b) {
    double dot = vec3_dot(a, b);
    return dot > 0 && dot * dot > PARALLEL * PARALLEL * vec3_dot(a, a) * vec3_dot(b, b);
}

// The images at which the mean velocity lands, if it lands within the tolerance of one.
static Vec3 images_by_distance(const Cell *cell, Vec3 move, Vec3 travel, double tolerance,
                               Vec3 nearest) {
    Vec3 miss = vec3_sub(travel, move);
    double images[3] = {0}, shortest = INFINITY;
    for (int edge = 0; edge < 3; edge++) {
        if (cell->wraps >> edge & 1) {
            images[edge] = round(vec3_dot(miss, cell_reciprocal(cell, edge))) + 0.0;
            shortest = scalar_min(shortest, vec3_length(cell->edges[edge]));
        }
    }
    Vec3 found = {images[0], images[1], images[2]};
    bool lands = vec3_distance(miss, cell_translation(cell, found)) < tolerance * shortest;
    return lands && vec3_length(found) < 1e9 ? found : nearest;
}

// If the shortest way is not along the velocity, the next shortest that is.
static Vec3 images_by_direction(const Cell *cell, Vec3 move, Vec3 velocity, Vec3 nearest) {
    Vec3 shortest = vec3_add(move, cell_translation(cell, nearest));
    if (vec3_is_zero(shortest) || is_parallel(shortest, velocity))
        return nearest;
    for (unsigned edges = 1; edges < 8; edges++) {
        Vec3 images = nearest;
        bool opposes = (edges & cell->wraps) == edges;
        for (int edge = 0; opposes && edge < 3; edge++) {
            if (!(edges >> edge & 1))
                continue;
            Vec3 reciprocal = cell_reciprocal(cell, edge);
            double way = vec3_dot(velocity, reciprocal) < 0 ? -1 : 1;
            opposes = way * vec3_dot(shortest, reciprocal) < -WRAP_TOLERANCE;
            images = vec3_add_scaled(images, vec3_axis(edge), way);
        }
        if (opposes && is_parallel(vec3_add(move, cell_translation(cell, images)), velocity))
            return images;
    }
    return nearest;
}

bool periodic_is_steady(const RawTrajectory *raw, const double *from, const double *to) {
    Vec3 start = velocity_or_zero(raw, from), end = velocity_or_zero(raw, to);
    Vec3 sum = vec3_add(start, end), change = vec3_sub(end, start);
    double square = 4 * vec3_dot(change, change), limit = vec3_dot(sum, sum);
    return square < 0.01 * limit || (square < 0.25 * limit && is_parallel(start, end));
}

// A thermal velocity says nothing of where an atom is a snapshot later, so only a steady one
// counts. Among thermal ones a few are steady by chance, and then it must also land very close.
static Vec3 images_by_velocity(const RawTrajectory *raw, const ImageColumns *columns,
                               PeriodicStep step, Vec3 nearest) {
    if (!periodic_is_steady(raw, step.rows[0], step.rows[1]))
        return nearest;
    Vec3 mean =
        vec3_lerp(velocity_or_zero(raw, step.rows[0]), velocity_or_zero(raw, step.rows[1]), 0.5);
    Vec3 move = vec3_sub(row_position(step.rows[1]), row_position(step.rows[0]));
    return isnan(step.interval)
               ? images_by_direction(step.cells[1], move, mean, nearest)
               : images_by_distance(step.cells[1], move, vec3_scale(mean, step.interval),
                                    columns->is_drifting ? 0.3 : 0.03, nearest);
}

Vec3 periodic_images(const RawTrajectory *raw, const ImageColumns *columns, PeriodicStep step,
                     Vec3 nearest) {
    if (!columns->has_images || is_flipped(step.cells[0], step.cells[1]))
        return columns->has_velocities ? images_by_velocity(raw, columns, step, nearest) : nearest;
    double images[3];
    for (int edge = 0; edge < 3; edge++) {
        double stated = step.cells[1]->wraps >> edge & 1
                            ? stated_image(raw, columns, step.rows[1], step.cells[1], edge) -
                                  stated_image(raw, columns, step.rows[0], step.cells[0], edge)
                            : 0;
        images[edge] =
            fabs(stated) < 1e9 && stated == floor(stated) ? stated : vec3_at(nearest, edge);
    }
    return (Vec3){images[0], images[1], images[2]};
}
