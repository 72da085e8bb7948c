// A row's orientation, from a quaternion, a rotation matrix, or roll, pitch and yaw.
#include "io/trajectory/row_check.h"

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

// About the fixed axes x, y and z, in that order. An angle that is missing is 0.
static void convert_angles(const RowParser *parser, double *row) {
    Quat rotation = QUAT_IDENTITY;
    for (Role role = ROLE_ROLL; role <= ROLE_YAW; role++) {
        if (!columns_have(&parser->columns, role))
            continue;
        const ColumnBinding *binding = &parser->bindings.items[parser->columns.of[role]];
        double turns = row[binding->slot] * binding->factor / (2 * PI);
        if (binding->extra->kind != EXTRA_NUMBERS || isnan(turns))
            continue;
        if (!*columns_heading(&parser->columns, role)->unit)
            parser->raw->max_angle = scalar_max(parser->raw->max_angle, fabs(row[binding->slot]));
        rotation =
            quat_mul(quat_from_turns(vec3_axis((int)(role - ROLE_ROLL)), fmod(turns, 2)), rotation);
    }
    memcpy(row + parser->raw->slot[ROLE_QW], &rotation, sizeof rotation);
}

bool row_normalize_orientation(RowParser *parser, Error *error) {
    double *row = parser->row.items;
    if (columns_have_angles(&parser->columns))
        convert_angles(parser, row);
    if (columns_have(&parser->columns, ROLE_R11) && !columns_have(&parser->columns, ROLE_QW))
        return convert_matrix(parser->raw, row, error);
    return normalize_quaternion(parser->raw, row, error);
}
