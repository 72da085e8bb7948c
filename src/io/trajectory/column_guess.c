// Gives roles to the columns that the user did not assign.
#include "io/trajectory/column_roles.h"
#include "io/trajectory/units.h"

#include <stdio.h>

static void guess_role(Columns *columns, Role role) {
    int best = -1, best_rank = INT32_MAX;
    for (size_t i = 0; !columns_have(columns, role) && i < columns->headings.count; i++) {
        const ColumnHeading *heading = &columns->headings.items[i];
        int rank =
            heading->role == ROLE_VALUE ? column_name_rank(sv_from(heading->name), role) : -1;
        if (rank >= 0 && role == ROLE_TIME && strcmp(heading->name, "T") == 0)
            rank = INT32_MAX - 1;
        if (rank >= 0 && rank < best_rank) {
            best = (int)i;
            best_rank = rank;
        }
    }
    if (best >= 0)
        columns_assign(columns, role, best);
}

// Four columns such as c_q[1] to c_q[4], or q0 to q3, that begin at this one.
static bool is_numbered_quaternion(const Columns *columns, size_t first) {
    const ColumnHeading *four = &columns->headings.items[first];
    NormalizedName start = column_name_normalize(sv_from(four->name));
    size_t stem = strlen(start.text) - (*start.text != 0);
    if (start.text[stem] != '0' && start.text[stem] != '1')
        return false;
    StringView name =
        sv_skip((StringView){start.text, stem}, strncmp(four->name, "c_", 2) == 0 && stem);
    bool fits =
        sv_equals(name, "q") || sv_starts_with(name, "quat") || sv_starts_with(name, "orient");
    for (int k = 0; fits && k < 4; k++, start.text[stem]++)
        fits = four[k].role == ROLE_VALUE &&
               strcmp(column_name_normalize(sv_from(four[k].name)).text, start.text) == 0;
    return fits;
}

static void guess_numbered_quaternion(Columns *columns, TrajectoryFormat format,
                                      QuaternionOrder order) {
    for (size_t i = 0; !columns_have(columns, ROLE_QW) && i + 4 <= columns->headings.count; i++) {
        if (!is_numbered_quaternion(columns, i))
            continue;
        columns->numbered_quaternion = true;
        // OVITO's manual, from which the name c_orient comes, puts w last.
        bool is_ovito =
            format == FORMAT_XYZ || strcmp(columns->headings.items[i].name, "c_orient[1]") == 0;
        columns->order = order != ORDER_UNSET ? order : is_ovito ? ORDER_XYZW : ORDER_WXYZ;
        for (int k = 0; k < 4; k++)
            columns_assign(columns, (Role)(ROLE_QW + (k + (columns->order == ORDER_XYZW)) % 4),
                           (int)i + k);
    }
}

// Nine columns such as r00 to r22, rot11 to rot33, or MuJoCo's xmat0 to xmat8, by rows.
static bool find_matrix(const Columns *columns, const char *stem, int first, bool is_flat,
                        int found[9]) {
    for (int k = 0; k < 9; k++) {
        char name[40];
        if (is_flat)
            snprintf(name, sizeof name, "%s%d", stem, first + k);
        else
            snprintf(name, sizeof name, "%s%d%d", stem, first + k / 3, first + k % 3);
        found[k] = -1;
        for (size_t i = 0; i < columns->headings.count; i++) {
            const ColumnHeading *heading = &columns->headings.items[i];
            if (heading->role == ROLE_VALUE &&
                strcmp(column_name_normalize(sv_from(heading->name)).text, name) == 0)
                found[k] = (int)i;
        }
        if (found[k] < 0)
            return false;
    }
    return true;
}

static void guess_numbered_matrix(Columns *columns) {
    static const char *const stems[] = {"r", "rot", "rotation", "xmat", "m"};
    int found[9];
    for (size_t i = 0; !columns_have(columns, ROLE_R11) && i < 2 * COUNT_OF(stems); i++)
        if (find_matrix(columns, stems[i / 2], (int)(i % 2), strcmp(stems[i / 2], "xmat") == 0,
                        found))
            for (int k = 0; k < 9; k++)
                columns_assign(columns, (Role)(ROLE_R11 + k), found[k]);
}

// A quaternion or a matrix goes before angles, unless the user named those.
static void choose_orientation(Columns *columns, const int *given) {
    bool are_given = given[ROLE_ROLL] >= 0 || given[ROLE_PITCH] >= 0 || given[ROLE_YAW] >= 0;
    for (Role role = ROLE_QW; are_given && role <= ROLE_R33; role++)
        if (role <= ROLE_QZ || role >= ROLE_R11)
            columns_unassign(columns, role);
    columns->numbered_quaternion &= !are_given;
    for (Role role = ROLE_ROLL; role <= ROLE_YAW; role++)
        if (columns_have(columns, ROLE_QW) || columns_have(columns, ROLE_R11))
            columns_unassign(columns, role);
}

// OVITO, from which the names come, reads c_shape and aspherical_shape as semi-axes.
static bool names_semiaxis(const ColumnHeading *heading) {
    NormalizedName name = column_name_normalize(sv_from(heading->name));
    return strcmp(name.text, "cshape1") == 0 || sv_starts_with(sv_from(name.text), "aspherical");
}

// Some of a vector's parts alone mean something else, unless the user said so.
static bool check_group(Columns *columns, const int *given, Role first, unsigned parts,
                        Error *error) {
    unsigned found = 0;
    bool was_given = false;
    for (Role role = first; role < first + parts; role++) {
        found += columns_have(columns, role);
        was_given |= given[role] >= 0;
    }
    for (Role role = first; found < parts && role < first + parts; role++) {
        if (!columns_have(columns, role) &&
            (was_given || (first == ROLE_QW && found == 3 && role != first)))
            return FAIL(error, "there is no column for %s; name it with --columns %s=COLUMN",
                        role_name(role), role_name(role));
        columns_unassign(columns, role);
    }
    return true;
}

static bool check_positions(Columns *columns, TrajectoryFormat format, Error *error) {
    for (int axis = 0; axis < 3; axis++) {
        int column = columns->of[ROLE_X + axis];
        if (column < 0 && axis < 2) {
            error_set(error, "there is no column for %c; name it with --columns %c=COLUMN",
                      'x' + axis, 'x' + axis);
            return columns_fail_with_list(columns, error);
        }
        StringView name = sv_from(column < 0 ? (char[]){0} : columns->headings.items[column].name);
        bool scaled = format == FORMAT_LAMMPS && sv_index_in(name, "xs|ys|zs|xsu|ysu|zsu") >= 0;
        if (axis && column >= 0 && scaled != columns->scaled)
            return FAIL(error, "some of its coordinates are scaled, and some are not");
        columns->scaled |= scaled;
        columns->unwrapped |= (unsigned)(sv_index_in(name, "xu|yu|zu|xsu|ysu|zsu") >= 0) << axis;
    }
    return true;
}

// A capital T is as often a temperature as a time.
static bool resolve_capital_t(Columns *columns, Error *error) {
    if (!columns_have(columns, ROLE_TIME))
        return true;
    const ColumnHeading *heading = columns_heading(columns, ROLE_TIME);
    StringView unit = sv_from(heading->unit);
    bool is_capital = strcmp(heading->name, "T") == 0;
    if (heading->name[1] || unit_is_time(unit))
        return true;
    if (sv_index_in(unit, "K|C|F|\u00b0C|\u00b0F|degC|kelvin|celsius") >= 0 ||
        (is_capital && columns_have(columns, ROLE_STEP))) {
        columns_unassign(columns, ROLE_TIME);
        return true;
    }
    // A time comes before the positions.
    return !is_capital || columns->of[ROLE_TIME] < columns->of[ROLE_X] ||
           FAIL(error,
                "\"T\" may be a time or a temperature; add --columns time=T or --columns value=T");
}

// topple's own XYZ repeats the masses and velocities under ASE's names.
static void ignore_repeats(Columns *columns) {
    if (!columns_have(columns, ROLE_VX) || !columns_have(columns, ROLE_MASS))
        return;
    for (size_t i = 0; i < columns->headings.count; i++) {
        ColumnHeading *heading = &columns->headings.items[i];
        if (heading->role == ROLE_VALUE &&
            strcmp(columns_heading(columns, ROLE_VX)->name, "velo_1") == 0 &&
            sv_index_in(sv_from(heading->name), "masses|momenta_1|momenta_2|momenta_3") >= 0)
            heading->role = ROLE_IGNORED;
    }
}

bool columns_guess_roles(Columns *columns, TrajectoryFormat format, QuaternionOrder order,
                         Error *error) {
    bool has_clock_columns = format == FORMAT_CSV || format == FORMAT_NUMPY;
    if (!has_clock_columns &&
        (columns_have(columns, ROLE_TIME) || columns_have(columns, ROLE_STEP)))
        return FAIL(error, "--columns: only a table has its time or step in a column");
    int given[ROLES];
    memcpy(given, columns->of, sizeof given);
    // In the other formats, a snapshot's time is in its header.
    for (Role role = 0; role < ROLES; role++)
        if (has_clock_columns || (role != ROLE_TIME && role != ROLE_STEP))
            guess_role(columns, role);
    ignore_repeats(columns);
    if ((given[ROLE_TIME] < 0 && !resolve_capital_t(columns, error)) ||
        !check_group(columns, given, ROLE_QW, 4, error) ||
        !check_group(columns, given, ROLE_R11, 9, error) ||
        !check_group(columns, given, ROLE_SX, 3, error) ||
        !check_group(columns, given, ROLE_EX, 3, error) ||
        !check_group(columns, given, ROLE_R, 3, error))
        return false;
    guess_numbered_quaternion(columns, format, order);
    guess_numbered_matrix(columns);
    columns->has_semiaxes = given[ROLE_EX] < 0 && columns_have(columns, ROLE_EX) &&
                            names_semiaxis(columns_heading(columns, ROLE_EX));
    choose_orientation(columns, given);
    if (given[ROLE_DIAMETER] >= 0 && given[ROLE_RADIUS] < 0)
        columns_unassign(columns, ROLE_RADIUS);
    if (columns_have(columns, ROLE_RADIUS))
        columns_unassign(columns, ROLE_DIAMETER);
    int lone_r = columns_find_unassigned(columns, sv_from((char[]){"r"}));
    if (lone_r >= 0 && !columns_have(columns, ROLE_RADIUS) && !columns_have(columns, ROLE_DIAMETER))
        columns_assign(columns, ROLE_RADIUS, lone_r);
    for (size_t i = 0; i < columns->headings.count; i++)
        if (columns->headings.items[i].role == ROLE_KEPT)
            columns->headings.items[i].role = ROLE_VALUE;
    return check_positions(columns, format, error);
}
