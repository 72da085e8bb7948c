#include "io/trajectory/row_check.h"

#include "core/model/input_limits.h"

#include <ctype.h>

enum { WARNED_OF_SHAPE = 1, WARNED_OF_MASS = 2 };

static bool is_first_warning(Intake *intake, unsigned kind) {
    bool is_first = !(intake->warned & kind);
    intake->warned |= kind;
    return is_first;
}

static bool read_shape(Intake *intake, StringView word, double *value, Error *error) {
    static const char *const names[] = {[SHAPE_SPHERE] = "sphere|ball",
                                        [SHAPE_BOX] = "box|cube|block",
                                        [SHAPE_PLANE] = "plane",
                                        [SHAPE_CAPSULE] = "capsule",
                                        [SHAPE_CYLINDER] = "cylinder"};
    for (size_t kind = 0; kind < COUNT_OF(names); kind++) {
        *value = (double)kind;
        if (word_rank(word, names[kind]) >= 0)
            return true;
    }
    *value = SHAPE_STAND_IN;
    if (word_rank(word, "cone|compound|mesh") < 0)
        return FAIL(error,
                    "the shape is \"%.*s\", but must be sphere, box, plane, capsule or cylinder",
                    WORD_SHOWN(word));
    if (is_first_warning(intake, WARNED_OF_SHAPE))
        progress_warn(intake->progress, WARNING_ORDINARY,
                      "%s:%ld: a table does not hold a %.*s's form; such bodies keep their motion, "
                      "and are drawn as boxes if they have a size, or else as balls",
                      intake->reader->name, intake->reader->line, WORD_SHOWN(word));
    return true;
}

static bool read_color(StringView word, double *value, Error *error) {
    bool ok = word.length == 7 && *word.at == '#';
    long bits = 0;
    for (size_t i = 1; ok && i < word.length; i++) {
        ok = isxdigit((uint8_t)word.at[i]);
        bits =
            bits * 16 + (is_digit(word.at[i]) ? word.at[i] - '0' : (word.at[i] | 0x20) - 'a' + 10);
    }
    *value = (double)bits;
    return ok || FAIL(error,
                      "the colour is \"%.*s\", but must be #rrggbb. To keep that column as a "
                      "value, add --columns value=COLUMN",
                      WORD_SHOWN(word));
}

bool row_read_word(Intake *intake, Role role, StringView word, double *value, Error *error) {
    if (role == ROLE_SHAPE)
        return read_shape(intake, word, value, error);
    if (role == ROLE_COLOR)
        return read_color(word, value, error);
    *value = word_rank(word, "1|true|t|yes") >= 0;
    return *value != 0 || word_rank(word, "0|false|f|no") >= 0 ||
           FAIL(error, "fixed is \"%.*s\", but must be 0, 1, true or false", WORD_SHOWN(word));
}

Shape row_shape(const RawTrajectory *recording, const double *row) {
    double kind = recording_get(recording, row, ROLE_SHAPE);
    Vec3 size = recording_vector(recording, row, ROLE_SX);
    double radius = number_or(recording_get(recording, row, ROLE_RADIUS),
                              recording_get(recording, row, ROLE_DIAMETER) / 2);
    if (kind == SHAPE_PLANE)
        return (Shape){.kind = SHAPE_PLANE};
    if (kind == SHAPE_CAPSULE || kind == SHAPE_CYLINDER) {
        double across = number_or(size.x / 2, radius);
        return (Shape){kind == SHAPE_CAPSULE ? SHAPE_CAPSULE : SHAPE_CYLINDER,
                       {across, size.y / 2, across}};
    }
    if (kind == SHAPE_BOX ||
        (kind != SHAPE_SPHERE && vec3_least(size) > 0 && (kind == SHAPE_STAND_IN || !(radius > 0))))
        return (Shape){.kind = SHAPE_BOX, .half = vec3_scale(size, 0.5)};
    // An ellipsoid is drawn as its bounding box, which shows its axes and how it turns.
    Vec3 semiaxes = vec3_scale(recording_vector(recording, row, ROLE_EX), 0.5);
    if (vec3_least(semiaxes) > 0 && vec3_least(semiaxes) < vec3_greatest(semiaxes))
        return (Shape){.kind = SHAPE_BOX, .half = semiaxes};
    return shape_sphere(number_or(radius, semiaxes.x > 0 ? semiaxes.x : NAN));
}

Quat row_orientation(const RawTrajectory *recording, const double *row) {
    const double *parts = row + recording->slot[ROLE_QW];
    // A snapshot from before the columns appeared has NaN there.
    return recording->slot[ROLE_QW] && !isnan(*parts)
               ? (Quat){parts[0], parts[1], parts[2], parts[3]}
               : QUAT_IDENTITY;
}

bool rotation_from_matrix(const double m[9], Quat *rotation) {
    // Shepperd's method: each row is the quaternion times four times one of its components.
    const Quat rows[4] = {{1 + m[0] + m[4] + m[8], m[7] - m[5], m[2] - m[6], m[3] - m[1]},
                          {m[7] - m[5], 1 + m[0] - m[4] - m[8], m[1] + m[3], m[2] + m[6]},
                          {m[2] - m[6], m[1] + m[3], 1 - m[0] + m[4] - m[8], m[5] + m[7]},
                          {m[3] - m[1], m[2] + m[6], m[5] + m[7], 1 - m[0] - m[4] + m[8]}};
    int best = 0;
    for (int i = 1; i < 4; i++)
        best = quat_dot(rows[i], rows[i]) > quat_dot(rows[best], rows[best]) ? i : best;
    *rotation = quat_unit(rows[best]);
    for (int axis = 0; axis < 3; axis++)
        if (!(vec3_distance(quat_rotate(*rotation, vec3_axis(axis)),
                            (Vec3){m[axis], m[3 + axis], m[6 + axis]}) < 0.02))
            return false;
    return true;
}

static bool settle_matrix(const RawTrajectory *recording, double *row, Error *error) {
    Quat rotation;
    if (!rotation_from_matrix(row + recording->slot[ROLE_R11], &rotation))
        return FAIL(error, "r11 to r33 are not a rotation matrix. If they mean something else, add "
                           "--columns value=r11");
    memcpy(row + recording->slot[ROLE_QW], &rotation, sizeof rotation);
    return true;
}

static bool settle_turn(const RawTrajectory *recording, double *row, Error *error) {
    double *parts = row + recording->slot[ROLE_QW];
    Quat turn = {parts[0], parts[1], parts[2], parts[3]};
    double length = sqrt(quat_dot(turn, turn));
    // Programs print nothing, or zeros, for a particle that has no orientation.
    if ((isnan(turn.w) && isnan(turn.x) && isnan(turn.y) && isnan(turn.z)) ||
        (length == 0 && row_shape(recording, row).kind == SHAPE_SPHERE))
        turn = QUAT_IDENTITY;
    else if (isnan(length))
        return FAIL(error, "a part of the quaternion is empty");
    else if (fabs(length - 1) > 0.1)
        return FAIL(error,
                    "the quaternion's length is %g, but must be near 1. If those columns "
                    "mean something else, add --columns value=COLUMN",
                    length);
    else if (fabs(length - 1) > 1e-11)
        turn = quat_unit(turn);
    memcpy(parts, &turn, sizeof turn);
    return true;
}

void row_bound_route(const Intake *intake, Route *route) {
    Role role = route->role;
    bool is_color = role >= ROLE_R && role <= ROLE_B;
    route->factor =
        role_follows_scale(role) && !(role <= ROLE_Z && intake->columns.scaled) ? intake->scale : 1;
    route->most = role_is_length(role) ? LARGEST_COORDINATE : is_color ? 255 : 1e60;
    route->least = role >= ROLE_RADIUS ? 0 : -route->most;
}

static bool fail_range(const Route *route, double number, Error *error) {
    const char *name = role_name(route->role);
    return fabs(number) > route->most
               ? FAIL(error, "%s is %g, beyond the limit of %g%s", name, number, route->most,
                      role_is_length(route->role) ? "; --scale changes the unit" : "")
               : FAIL(error, "%s is %g, but cannot be negative", name, number);
}

static bool check_size(Shape shape, Error *error) {
    if (shape.kind == SHAPE_SPHERE || shape.kind == SHAPE_PLANE)
        return true;
    if (!(shape.half.x > 0 && shape.half.y > 0 && shape.half.z > 0))
        return FAIL(error, "a %s needs its size, above 0, in the columns sx, sy and sz",
                    SHAPE_NAMES[shape.kind]);
    return shape.kind != SHAPE_CAPSULE || shape.half.y >= shape.half.x ||
           FAIL(error, "a capsule's height, sy, includes its round ends, so it is at least sx");
}

bool row_settle(Intake *intake, const Cell *cell, Error *error) {
    RawTrajectory *recording = intake->recording;
    double *row = intake->row.items;
    Vec3 centre = recording_vector(recording, row, ROLE_X);
    if (intake->columns.scaled) {
        centre = cell_point(cell, centre);
        centre.z = columns_have(&intake->columns, ROLE_Z) ? centre.z : 0;
        memcpy(row + recording->slot[ROLE_X], &centre, sizeof centre);
    }
    for (const Route *route = intake->routes.items;
         route < intake->routes.items + intake->routes.count; route++) {
        if (!route->slot || route->role > ROLE_MASS)
            continue;
        double number = row[route->slot] *= route->factor;
        if (number < route->least || number > route->most)
            return fail_range(route, number, error);
    }
    centre = recording_vector(recording, row, ROLE_X);
    if (!isfinite(centre.x + centre.y + centre.z))
        return FAIL(error, "the position is not finite");
    recording->centres = aabb3d_union(recording->centres, (Aabb3d){centre, centre});
    for (Role role = ROLE_R; recording->slot[ROLE_R] && role <= ROLE_B; role++)
        recording->brightest =
            scalar_max(recording_get(recording, row, role), recording->brightest);
    if ((recording->slot[ROLE_SHAPE] || recording->slot[ROLE_SX]) &&
        !check_size(row_shape(recording, row), error))
        return false;
    if (columns_have(&intake->columns, ROLE_R11) && !columns_have(&intake->columns, ROLE_QW))
        return settle_matrix(recording, row, error);
    return !recording->slot[ROLE_QW] || settle_turn(recording, row, error);
}

bool row_compare_with_first(Intake *intake, uint32_t body, Error *error) {
    RawTrajectory *recording = intake->recording;
    const double *row = intake->row.items, *first = recording_first_row(recording, body);
    size_t mass = recording->slot[ROLE_MASS];
    if (mass && fabs(row[mass] - first[mass]) > 0 && is_first_warning(intake, WARNED_OF_MASS))
        progress_warn(intake->progress, WARNING_ORDINARY,
                      "%s:%ld: the mass of \"%s\" changes; each body keeps its first",
                      intake->reader->name, intake->reader->line,
                      recording->ids.names.items[body].text);
    if (!recording->slot[ROLE_SHAPE] && !recording->slot[ROLE_SX] && !recording->slot[ROLE_FIXED])
        return true;
    const char *name = recording->ids.names.items[body].text;
    Shape shape = row_shape(recording, row), start = row_shape(recording, first);
    bool is_stand_in = recording_get(recording, first, ROLE_SHAPE) == SHAPE_STAND_IN;
    if (shape.kind != start.kind ||
        (shape.kind != SHAPE_SPHERE && !is_stand_in &&
         vec3_distance(shape.half, start.half) > 1e-5 * vec3_least(shape.half)))
        return FAIL(error, "\"%s\" changes its %s; only a sphere's radius may change", name,
                    shape.kind != start.kind ? "shape" : "size");
    Track *track = &recording->tracks.items[body];
    track->rows++;
    for (Role role = ROLE_X; role <= ROLE_QZ; role++)
        track->moves |=
            fabs(recording_get(recording, row, role) - recording_get(recording, first, role)) > 0;
    return !track->moves || shape.kind != SHAPE_PLANE ||
           FAIL(error, "the plane \"%s\" moves; make it a box", name);
}
