// Column mapping: the role of each column of a trajectory, from its name and the user's `columns`.
#pragma once

#include "core/base/text.h"
#include "core/model/trajectory.h"
#include "io/trajectory/string_view.h"

// clang-format off
typedef enum {
    ROLE_ID, ROLE_TIME, ROLE_STEP,
    ROLE_X, ROLE_Y, ROLE_Z,
    ROLE_QW, ROLE_QX, ROLE_QY, ROLE_QZ,
    ROLE_VX, ROLE_VY, ROLE_VZ,
    ROLE_WX, ROLE_WY, ROLE_WZ,
    ROLE_R11, ROLE_R12, ROLE_R13, // a rotation matrix
    ROLE_R21, ROLE_R22, ROLE_R23,
    ROLE_R31, ROLE_R32, ROLE_R33,
    ROLE_RADIUS, ROLE_DIAMETER,
    ROLE_SX, ROLE_SY, ROLE_SZ,
    ROLE_EX, ROLE_EY, ROLE_EZ, // an ellipsoid's diameters, once multiplied by their factors
    ROLE_R, ROLE_G, ROLE_B,
    ROLE_MASS, ROLE_FIXED,
    ROLE_COLOR, ROLE_SHAPE, ROLE_TYPE,
    // These are extra columns as well.
    ROLE_ROLL, ROLE_PITCH, ROLE_YAW,
    ROLE_MESH, ROLE_MESH_SCALE,
    ROLES,
    ROLE_VALUE = ROLES, // an extra column
    ROLE_IGNORED,
    ROLE_KEPT, // to be an extra column whatever its name; only until the roles are guessed
} Role;
// clang-format on

const char *role_name(Role role);

static inline bool role_is_length(Role role) {
    return (role >= ROLE_X && role <= ROLE_Z) || (role >= ROLE_RADIUS && role <= ROLE_EZ);
}

static inline bool role_is_angle(Role role) { return role >= ROLE_ROLL && role <= ROLE_YAW; }
static inline bool role_is_extra(Role role) { return role >= ROLE_ROLL && role <= ROLE_VALUE; }

static inline bool role_follows_scale(Role role) {
    return role_is_length(role) || (role >= ROLE_VX && role <= ROLE_VZ);
}

typedef struct {
    char *name; // without its unit, and in lower case unless it is "T"
    char *unit; // from the end of the name, or a row of units; may be ""
    Role role;
    double
        factor; // from its unit to the run's: seconds, radians, and the positions' unit of length
} ColumnHeading;

// A zeroed Columns is empty.
typedef struct {
    ARRAY(ColumnHeading) headings;
    int of[ROLES];            // the column with each role, or -1
    bool scaled;              // positions are fractional coordinates
    unsigned unwrapped;       // bit k set: along axis k, positions go on past a periodic side
    bool numbered_quaternion; // the quaternion's names do not give its order
    QuaternionOrder order;    // in which it was then read
    bool has_semiaxes;        // its ellipsoids' columns are named so
    // Symbols of the units that the headings state, or NULL.
    const char *time_unit, *length_unit;
    bool has_speed_unit;
} Columns;

static inline bool columns_have(const Columns *columns, Role role) {
    return columns->of[role] >= 0;
}

static inline bool columns_have_angles(const Columns *columns) {
    return columns_have(columns, ROLE_ROLL) || columns_have(columns, ROLE_PITCH) ||
           columns_have(columns, ROLE_YAW);
}

// Takes the names of a header, or the user's list in their place. The columns in `values` are
// given no role but by the user. Free them even on failure.
bool columns_read(Columns *columns, const StringViews *names, const Indices *values,
                  TrajectoryFormat format, const Trajectory *options, Error *error);
void columns_free(Columns *columns);

static inline const ColumnHeading *columns_heading(const Columns *columns, Role role) {
    return &columns->headings.items[columns->of[role]];
}

// Whether the columns are named as a EuRoC or a TUM pose file names them.
bool columns_are_euroc(const Columns *columns);
bool columns_are_tum(const Columns *columns);

// If `columns` is a list that names every column, so that a table needs no header, how many; or 0.
size_t columns_listed(const Trajectory *options);

// Whether these words could be a table's header: two of them name positions.
bool columns_look_like_header(const StringViews *names, const Trajectory *options);

// Splits such as "x_mm", if the end is a unit that suits the role. Otherwise `unit` is empty.
StringView columns_split_suffix(StringView name, Role role, StringView *unit);

// Gives it the unit, unless it has one.
void columns_set_default_unit(ColumnHeading *heading, StringView unit);

// Checks the headings' units and sets their factors. Call it after columns_read, and again if a
// row under the header adds units.
bool columns_resolve_units(Columns *columns, Error *error);
