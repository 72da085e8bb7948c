// Range checks, shapes and orientations of rows.
#include "io/trajectory/row_check.h"

#include "core/model/input_limits.h"

#include <ctype.h>

enum { WARNED_OF_SHAPE = 1, WARNED_OF_MASS = 2 };

static bool is_first_warning(RowParser *parser, unsigned kind) {
    bool is_first = !(parser->warned & kind);
    parser->warned |= kind;
    return is_first;
}

static bool read_shape(RowParser *parser, StringView word, double *value, Error *error) {
    static const char *const names[] = {
        [SHAPE_SPHERE] = "sphere|ball", [SHAPE_BOX] = "box|cube|block",
        [SHAPE_PLANE] = "plane",        [SHAPE_CAPSULE] = "capsule",
        [SHAPE_CYLINDER] = "cylinder",  [SHAPE_ELLIPSOID] = "ellipsoid"};
    for (size_t kind = 0; kind < COUNT_OF(names); kind++) {
        *value = (double)kind;
        if (names[kind] && sv_index_in(word, names[kind]) >= 0)
            return true;
    }
    *value = SHAPE_STAND_IN;
    if (sv_index_in(word, "cone|compound|hull|mesh|tube|funnel") < 0)
        return FAIL(
            error,
            "the shape is \"%.*s\", but must be sphere, box, plane, capsule, cylinder or ellipsoid",
            SV_SHOWN(word));
    if (is_first_warning(parser, WARNED_OF_SHAPE))
        progress_warn(parser->progress, WARNING_ORDINARY,
                      "%s:%ld: a table does not hold a %.*s's form; such bodies keep their motion, "
                      "and are drawn as boxes if they have a size, or else as balls",
                      parser->reader->name, parser->reader->line, SV_SHOWN(word));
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
                      SV_SHOWN(word));
}

bool row_parse_keyword(RowParser *parser, Role role, StringView word, double *value, Error *error) {
    if (role == ROLE_SHAPE)
        return read_shape(parser, word, value, error);
    if (role == ROLE_COLOR)
        return read_color(word, value, error);
    *value = sv_index_in(word, "1|true|t|yes") >= 0;
    return *value != 0 || sv_index_in(word, "0|false|f|no") >= 0 ||
           FAIL(error, "fixed is \"%.*s\", but must be 0, 1, true or false", SV_SHOWN(word));
}

Shape row_any_shape(const RawTrajectory *raw, const double *row) {
    double kind = raw_get(raw, row, ROLE_SHAPE);
    Vec3 size = raw_get_vector(raw, row, ROLE_SX);
    double radius = row_radius(raw, row);
    if (kind == SHAPE_PLANE)
        return (Shape){.kind = SHAPE_PLANE};
    if (kind == SHAPE_CAPSULE || kind == SHAPE_CYLINDER) {
        double across = number_or(size.x / 2, radius);
        return (Shape){kind == SHAPE_CAPSULE ? SHAPE_CAPSULE : SHAPE_CYLINDER,
                       {across, size.y / 2, across}};
    }
    Vec3 semiaxes = vec3_scale(raw_get_vector(raw, row, ROLE_EX), 0.5);
    if (kind == SHAPE_ELLIPSOID)
        return (Shape){SHAPE_ELLIPSOID, isnan(size.x) ? semiaxes : vec3_scale(size, 0.5)};
    if (kind == SHAPE_BOX || (kind != SHAPE_SPHERE && vec3_min_component(size) > 0 &&
                              (kind == SHAPE_STAND_IN || !(radius > 0))))
        return (Shape){.kind = SHAPE_BOX, .half = vec3_scale(size, 0.5)};
    if (vec3_min_component(semiaxes) > 0 &&
        vec3_min_component(semiaxes) < vec3_max_component(semiaxes))
        return (Shape){SHAPE_ELLIPSOID, semiaxes};
    return shape_sphere(number_or(radius, semiaxes.x > 0 ? semiaxes.x : NAN));
}

Quat row_orientation(const RawTrajectory *raw, const double *row) {
    const double *parts = row + raw->slot[ROLE_QW];
    // A snapshot from before the columns appeared has NaN there.
    return raw->slot[ROLE_QW] && !isnan(*parts) ? (Quat){parts[0], parts[1], parts[2], parts[3]}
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
    *rotation = quat_normalize(rows[best]);
    for (int axis = 0; axis < 3; axis++)
        if (!(vec3_distance(quat_rotate(*rotation, vec3_axis(axis)),
                            (Vec3){m[axis], m[3 + axis], m[6 + axis]}) < 0.02))
            return false;
    return true;
}

static bool convert_matrix(const RawTrajectory *raw, double *row, Error *error) {
    Quat rotation;
    if (!rotation_from_matrix(row + raw->slot[ROLE_R11], &rotation))
        return FAIL(error, "r11 to r33 are not a rotation matrix. If they mean something else, add "
                           "--columns value=r11");
    memcpy(row + raw->slot[ROLE_QW], &rotation, sizeof rotation);
    return true;
}

static bool normalize_quaternion(const RawTrajectory *raw, double *row, Error *error) {
    double *parts = row + raw->slot[ROLE_QW];
    Quat rotation = {parts[0], parts[1], parts[2], parts[3]};
    double length = sqrt(quat_dot(rotation, rotation));
    // Programs print nothing, or zeros, for a particle that has no orientation.
    if ((isnan(rotation.w) && isnan(rotation.x) && isnan(rotation.y) && isnan(rotation.z)) ||
        (length == 0 && row_shape(raw, row).kind == SHAPE_SPHERE))
        rotation = QUAT_IDENTITY;
    else if (isnan(length))
        return FAIL(error, "a part of the quaternion is empty");
    else if (fabs(length - 1) > 0.1)
        return FAIL(error,
                    "the quaternion's length is %g, but must be near 1. If those columns "
                    "mean something else, add --columns value=COLUMN",
                    length);
    else if (fabs(length - 1) > 1e-11)
        rotation = quat_normalize(rotation);
    memcpy(parts, &rotation, sizeof rotation);
    return true;
}

void row_set_binding_range(const RowParser *parser, ColumnBinding *binding) {
    Role role = binding->role;
    bool is_color = role >= ROLE_R && role <= ROLE_B;
    binding->factor =
        role_follows_scale(role) && !(role <= ROLE_Z && parser->columns.scaled) ? parser->scale : 1;
    binding->max = role_is_length(role) ? MAX_TRAJECTORY_COORDINATE : is_color ? 255 : 1e60;
    binding->min = role >= ROLE_RADIUS ? 0 : -binding->max;
}

static bool fail_range(const ColumnBinding *binding, double number, Error *error) {
    const char *name = role_name(binding->role);
    return fabs(number) > binding->max
               ? FAIL(error, "%s is %g, beyond the limit of %g%s", name, number, binding->max,
                      role_is_length(binding->role) ? "; --scale changes the unit" : "")
               : FAIL(error, "%s is %g, but cannot be negative", name, number);
}

static bool check_size(Shape shape, Error *error) {
    if (shape.kind == SHAPE_SPHERE || shape.kind == SHAPE_PLANE)
        return true;
    if (!(shape.half.x > 0 && shape.half.y > 0 && shape.half.z > 0))
        return FAIL(error, "%s %s needs its size, above 0, in the columns sx, sy and sz",
                    shape_article(shape.kind), SHAPE_NAMES[shape.kind]);
    return shape.kind != SHAPE_CAPSULE || shape.half.y >= shape.half.x ||
           FAIL(error, "a capsule's height, sy, includes its round ends, so it is at least sx");
}

bool row_normalize(RowParser *parser, const Cell *cell, Error *error) {
    RawTrajectory *raw = parser->raw;
    double *row = parser->row.items;
    Vec3 centre = raw_get_vector(raw, row, ROLE_X);
    if (parser->columns.scaled) {
        centre = cell_point(cell, centre);
        centre.z = columns_have(&parser->columns, ROLE_Z) ? centre.z : 0;
        memcpy(row + raw->slot[ROLE_X], &centre, sizeof centre);
    }
    for (const ColumnBinding *binding = parser->bindings.items;
         binding < parser->bindings.items + parser->bindings.count; binding++) {
        if (!binding->slot || binding->role > ROLE_MASS)
            continue;
        double number = row[binding->slot] *= binding->factor;
        if (number < binding->min || number > binding->max)
            return fail_range(binding, number, error);
    }
    centre = raw_get_vector(raw, row, ROLE_X);
    if (!isfinite(centre.x + centre.y + centre.z))
        return FAIL(error, "the position is not finite");
    raw->centres = aabb3d_union(raw->centres, (Aabb3d){centre, centre});
    for (Role role = ROLE_R; raw->slot[ROLE_R] && role <= ROLE_B; role++)
        raw->max_color = scalar_max(raw_get(raw, row, role), raw->max_color);
    if ((raw->slot[ROLE_SHAPE] || raw->slot[ROLE_SX]) && !check_size(row_shape(raw, row), error))
        return false;
    if (columns_have(&parser->columns, ROLE_R11) && !columns_have(&parser->columns, ROLE_QW))
        return convert_matrix(raw, row, error);
    return !raw->slot[ROLE_QW] || normalize_quaternion(raw, row, error);
}

bool row_check_against_first(RowParser *parser, uint32_t body, Error *error) {
    RawTrajectory *raw = parser->raw;
    const double *row = parser->row.items, *first = raw_first_row(raw, body);
    size_t mass = raw->slot[ROLE_MASS];
    if (mass && fabs(row[mass] - first[mass]) > 0 && is_first_warning(parser, WARNED_OF_MASS))
        progress_warn(parser->progress, WARNING_ORDINARY,
                      "%s:%ld: the mass of \"%s\" changes; each body keeps its first",
                      parser->reader->name, parser->reader->line, intern_text(&raw->ids, body));
    if (!raw->slot[ROLE_SHAPE] && !raw->slot[ROLE_SX] && !raw->slot[ROLE_FIXED])
        return true;
    Shape shape = row_shape(raw, row), start = row_shape(raw, first);
    bool is_stand_in = raw_get(raw, first, ROLE_SHAPE) == SHAPE_STAND_IN;
    if (shape.kind != start.kind ||
        (shape.kind != SHAPE_SPHERE && !is_stand_in &&
         vec3_distance(shape.half, start.half) > 1e-5 * vec3_min_component(shape.half)))
        return FAIL(error, "\"%s\" changes its %s; only a sphere's radius may change",
                    intern_text(&raw->ids, body), shape.kind != start.kind ? "shape" : "size");
    RawBody *raw_body = &raw->bodies.items[body];
    raw_body->rows++;
    for (Role role = ROLE_X; role <= ROLE_QZ; role++)
        raw_body->moves |= fabs(raw_get(raw, row, role) - raw_get(raw, first, role)) > 0;
    return !raw_body->moves || shape.kind != SHAPE_PLANE ||
           FAIL(error, "the plane \"%s\" moves; make it a box", intern_text(&raw->ids, body));
}
