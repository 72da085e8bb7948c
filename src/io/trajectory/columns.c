// Matches column names against known aliases.
#include "io/trajectory/columns.h"

#include "core/base/text_decode.h"
#include "core/model/input_limits.h"
#include "io/trajectory/decimal.h"
#include "io/trajectory/units.h"

#include <ctype.h>

// Each role's own name, then the names that files give it, with the likeliest first. They are
// compared without punctuation, so "posx" is also "Pos.X". An XYZ property of several columns is
// numbered from 1. Names such as p_RS_R_x are the EuRoC data sets'.
static const char *const ALIASES[ROLES][2] = {
    [ROLE_ID] = {"id", "id|body|particleid|particleidentifier|bodyid|atomid|particle|trackid|"
                       "identifier|ids|name|object|ball|tag"},
    [ROLE_TIME] = {"time",
                   "time|t|seconds|timestamp|stamp|simtime|simulationtime|elapsed|elapsedtime"},
    [ROLE_STEP] = {"step", "step|timestep|frame|iteration|iter|tick|frameid|frameno|framenumber"},
    [ROLE_X] = {"x",
                "x|posx|positionx|xpos|xposition|pos1|positions1|points0|xu|xs|xsu|rx|tx|prsrx"},
    [ROLE_Y] = {"y",
                "y|posy|positiony|ypos|yposition|pos2|positions2|points1|yu|ys|ysu|ry|ty|prsry"},
    [ROLE_Z] = {"z",
                "z|posz|positionz|zpos|zposition|pos3|positions3|points2|zu|zs|zsu|rz|tz|prsrz"},
    [ROLE_QW] = {"qw", "qw|quatw|orientationw|quaternionw|rotw|qrsw"},
    [ROLE_QX] = {"qx", "qx|quati|quatx|orientationx|quaternionx|qi|qrsx"},
    [ROLE_QY] = {"qy", "qy|quatj|quaty|orientationy|quaterniony|qj|qrsy"},
    [ROLE_QZ] = {"qz", "qz|quatk|quatz|orientationz|quaternionz|qk|qrsz"},
    [ROLE_VX] = {"vx", "vx|velx|velocityx|velo1|vel1|velocity1|velocities1|vrsrx"},
    [ROLE_VY] = {"vy", "vy|vely|velocityy|velo2|vel2|velocity2|velocities2|vrsry"},
    [ROLE_VZ] = {"vz", "vz|velz|velocityz|velo3|vel3|velocity3|velocities3|vrsrz"},
    [ROLE_WX] = {"wx", "wx|omegax|angularvelocityx|omega1|angularvelocity1"},
    [ROLE_WY] = {"wy", "wy|omegay|angularvelocityy|omega2|angularvelocity2"},
    [ROLE_WZ] = {"wz", "wz|omegaz|angularvelocityz|omega3|angularvelocity3"},
    [ROLE_R11] = {"r11", "r11"},
    [ROLE_R12] = {"r12", "r12"},
    [ROLE_R13] = {"r13", "r13"},
    [ROLE_R21] = {"r21", "r21"},
    [ROLE_R22] = {"r22", "r22"},
    [ROLE_R23] = {"r23", "r23"},
    [ROLE_R31] = {"r31", "r31"},
    [ROLE_R32] = {"r32", "r32"},
    [ROLE_R33] = {"r33", "r33"},
    [ROLE_RADIUS] = {"radius", "radius|radii|rad"},
    [ROLE_DIAMETER] = {"diameter", "diameter|diam"},
    [ROLE_SX] = {"sx", "sx|sizex|size1"},
    [ROLE_SY] = {"sy", "sy|sizey|size2"},
    [ROLE_SZ] = {"sz", "sz|sizez|size3"},
    [ROLE_EX] = {"shapex", "shapex|cshape1|cdiameter1"},
    [ROLE_EY] = {"shapey", "shapey|cshape2|cdiameter2"},
    [ROLE_EZ] = {"shapez", "shapez|cshape3|cdiameter3"},
    [ROLE_R] = {"r", "red|colorr|color1|r"},
    [ROLE_G] = {"g", "green|colorg|color2|g"},
    [ROLE_B] = {"b", "blue|colorb|color3|b"},
    [ROLE_MASS] = {"mass", "mass|masses|m"},
    [ROLE_FIXED] = {"fixed", "fixed"},
    [ROLE_COLOR] = {"color", "color|colour"},
    [ROLE_SHAPE] = {"shape", "shape"},
    [ROLE_TYPE] = {"type", "element|species|type|particletype|kind"},
};

const char *role_name(Role role) { return ALIASES[role][0]; }

typedef struct {
    char text[MAX_NAME_BYTES + 1];
} NormalizedName;

static NormalizedName normalize_name(StringView name) {
    NormalizedName key = {{0}};
    for (size_t i = 0, length = 0; i < name.length && length < MAX_NAME_BYTES; i++)
        if (isalnum((uint8_t)name.at[i]) || (uint8_t)name.at[i] >= 0x80)
            key.text[length++] = name.at[i];
    return key;
}

StringView columns_split_suffix(StringView name, Role role, StringView *unit) {
    *unit = sv_skip(name, name.length);
    return role == ROLE_TIME      ? unit_split_suffixed(name, unit_is_time, unit)
           : role_is_length(role) ? unit_split_suffixed(name, unit_is_length, unit)
                                  : name;
}

// The lower, the likelier; or -1. "x" goes before "x_mm".
static int alias_rank(StringView name, Role role) {
    enum { MAX_ALIASES = 100 };
    StringView unit;
    NormalizedName key = normalize_name(columns_split_suffix(name, role, &unit));
    int rank = sv_index_in(sv_from(key.text), ALIASES[role][1]);
    return rank >= 0 && unit.length ? rank + MAX_ALIASES : rank;
}

static bool add_heading(Columns *columns, StringView word, Error *error) {
    StringView unit, name = unit_split_bracketed(word, &unit);
    if (columns->headings.count == MAX_COLUMNS)
        return FAIL(error, "more than the limit of %d columns", MAX_COLUMNS);
    if (word.length > MAX_NAME_BYTES)
        return FAIL(error, "a column's name is longer than the limit of %d bytes", MAX_NAME_BYTES);
    size_t valid = text_utf8_valid_length((const uint8_t *)word.at, word.length);
    if (valid < word.length)
        return FAIL(error, "byte 0x%02x is not UTF-8 text; save the file as UTF-8",
                    (uint8_t)word.at[valid]);
    ColumnHeading heading = {text_format("%.*s", (int)name.length, name.at),
                             text_format("%.*s", (int)unit.length, unit.at),
                             name.length ? ROLE_VALUE : ROLE_IGNORED, 1};
    for (char *at = heading.name; *at && strcmp(heading.name, "T") != 0; at++)
        *at = (char)((uint8_t)*at < ' ' ? ' ' : tolower((uint8_t)*at));
    ARRAY_PUSH(columns->headings, heading);
    return true;
}

static void assign_role(Columns *columns, Role role, int column) {
    columns->headings.items[column].role = role;
    if (role < ROLES)
        columns->of[role] = column;
}

static void unassign_role(Columns *columns, Role role) {
    if (columns_have(columns, role))
        columns->headings.items[columns->of[role]].role = ROLE_VALUE;
    columns->of[role] = -1;
}

// Among those that have no role yet. Otherwise -1. A unit tells "x (px)" from "x (mm)".
static int find_unassigned(const Columns *columns, StringView full_name) {
    StringView unit, name = unit_split_bracketed(full_name, &unit);
    int found = -1;
    for (size_t i = 0; i < columns->headings.count; i++) {
        const ColumnHeading *heading = &columns->headings.items[i];
        if (heading->role == ROLE_VALUE && sv_equals(name, heading->name) &&
            (!unit.length || sv_equals(unit, heading->unit)) &&
            (found < 0 ||
             (*name.at == *heading->name && *name.at != *columns->headings.items[found].name)))
            found = (int)i;
    }
    return found;
}

static bool fail_with_column_list(const Columns *columns, Error *error) {
    Bytes names = {0};
    for (size_t i = 0; i < columns->headings.count && names.count < 600; i++)
        text_append(&names, "%s%s", i ? ", " : "", columns->headings.items[i].name);
    Error cause = *error;
    error_set(error, "%.1000s. The columns are: %s", cause.message,
              names.count ? (char *)names.items : "none");
    free(names.items);
    return false;
}

static bool apply_assignment(Columns *columns, StringView item, Error *error) {
    const char *equals = memchr(item.at, '=', item.length);
    size_t length = equals ? (size_t)(equals - item.at) : item.length;
    StringView meaning = sv_trim((StringView){item.at, length});
    StringView name = sv_trim(sv_skip(item, length + (equals != NULL)));
    Role role = 0;
    while (role < ROLES && !sv_equals(meaning, role_name(role)))
        role++;
    if (!equals || (role == ROLES && sv_index_in(meaning, "value|ignore") < 0)) {
        error_set(error, "value or ignore");
        for (int other = ROLES - 1; other >= 0; other--)
            error_prefix(error, "%s, ", role_name((Role)other));
        return FAIL_PREFIXED(error, "\"%.*s\" is not MEANING=COLUMN, where MEANING is ",
                             SV_SHOWN(item));
    }
    if (role < ROLES && columns_have(columns, role))
        return FAIL(error, "%s is given twice", role_name(role));
    int column = find_unassigned(columns, name);
    uint64_t number;
    if (column < 0 && decimal_read_count(name, &number) && number &&
        number <= columns->headings.count && columns->headings.items[number - 1].role >= ROLES)
        column = (int)number - 1;
    if (column < 0) {
        error_set(error, "there is no column \"%.*s\", or it is named twice", SV_SHOWN(name));
        return fail_with_column_list(columns, error);
    }
    assign_role(columns,
                role < ROLES                   ? role
                : sv_equals(meaning, "ignore") ? ROLE_IGNORED
                                               : ROLE_KEPT,
                column);
    return true;
}

// Calls `use` for each item of the user's list.
static bool for_each_item(Columns *columns, const char *list,
                          bool (*use)(Columns *, StringView, Error *), Error *error) {
    char *copy = text_format("%s", list);
    StringViews items = {0};
    bool ok = sv_split_quoted(sv_from(copy), ',', &items) || FAIL(error, "a quote is never closed");
    for (size_t i = 0; ok && i < items.count; i++)
        ok = use(columns, items.items[i], error);
    free(items.items);
    free(copy);
    return ok || FAIL_PREFIXED(error, "--columns: ");
}

static bool check_unique(const Columns *columns, Error *error) {
    const ColumnHeading *headings = columns->headings.items;
    for (size_t i = 0; i < columns->headings.count; i++)
        for (size_t j = 0; headings[i].role == ROLE_VALUE && j < i; j++)
            if (headings[j].role == ROLE_VALUE && strcmp(headings[i].name, headings[j].name) == 0)
                return FAIL(error,
                            "duplicate column \"%s\": columns %zu and %zu. Letter case is ignored; "
                            "to drop one, add --columns ignore=%zu",
                            headings[i].name, j + 1, i + 1, i + 1);
    return true;
}

static void guess_role(Columns *columns, Role role) {
    int best = -1, best_rank = INT32_MAX;
    for (size_t i = 0; !columns_have(columns, role) && i < columns->headings.count; i++) {
        const ColumnHeading *heading = &columns->headings.items[i];
        int rank = heading->role == ROLE_VALUE ? alias_rank(sv_from(heading->name), role) : -1;
        if (rank >= 0 && role == ROLE_TIME && strcmp(heading->name, "T") == 0)
            rank = INT32_MAX - 1;
        if (rank >= 0 && rank < best_rank) {
            best = (int)i;
            best_rank = rank;
        }
    }
    if (best >= 0)
        assign_role(columns, role, best);
}

// Four columns such as c_q[1] to c_q[4], or q0 to q3, that begin at this one.
static bool is_numbered_quaternion(const Columns *columns, size_t first) {
    const ColumnHeading *four = &columns->headings.items[first];
    NormalizedName start = normalize_name(sv_from(four->name));
    size_t stem = strlen(start.text) - (*start.text != 0);
    if (start.text[stem] != '0' && start.text[stem] != '1')
        return false;
    StringView name =
        sv_skip((StringView){start.text, stem}, strncmp(four->name, "c_", 2) == 0 && stem);
    bool fits =
        sv_equals(name, "q") || sv_starts_with(name, "quat") || sv_starts_with(name, "orient");
    for (int k = 0; fits && k < 4; k++, start.text[stem]++)
        fits = four[k].role == ROLE_VALUE &&
               strcmp(normalize_name(sv_from(four[k].name)).text, start.text) == 0;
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
            assign_role(columns, (Role)(ROLE_QW + (k + (columns->order == ORDER_XYZW)) % 4),
                        (int)i + k);
    }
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
        unassign_role(columns, role);
    }
    return true;
}

static bool check_positions(Columns *columns, TrajectoryFormat format, Error *error) {
    for (int axis = 0; axis < 3; axis++) {
        int column = columns->of[ROLE_X + axis];
        if (column < 0 && axis < 2) {
            error_set(error, "there is no column for %c; name it with --columns %c=COLUMN",
                      'x' + axis, 'x' + axis);
            return fail_with_column_list(columns, error);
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
        unassign_role(columns, ROLE_TIME);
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

static bool guess_roles(Columns *columns, TrajectoryFormat format, QuaternionOrder order,
                        Error *error) {
    if (format != FORMAT_CSV &&
        (columns_have(columns, ROLE_TIME) || columns_have(columns, ROLE_STEP)))
        return FAIL(error, "--columns: only a table has its time or step in a column");
    int given[ROLES];
    memcpy(given, columns->of, sizeof given);
    // In the other formats, a snapshot's time is in its header.
    for (Role role = 0; role < ROLES; role++)
        if (format == FORMAT_CSV || (role != ROLE_TIME && role != ROLE_STEP))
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
    if (given[ROLE_DIAMETER] >= 0 && given[ROLE_RADIUS] < 0)
        unassign_role(columns, ROLE_RADIUS);
    if (columns_have(columns, ROLE_RADIUS))
        unassign_role(columns, ROLE_DIAMETER);
    int lone_r = find_unassigned(columns, sv_from((char[]){"r"}));
    if (lone_r >= 0 && !columns_have(columns, ROLE_RADIUS) && !columns_have(columns, ROLE_DIAMETER))
        assign_role(columns, ROLE_RADIUS, lone_r);
    for (size_t i = 0; i < columns->headings.count; i++)
        if (columns->headings.items[i].role == ROLE_KEPT)
            columns->headings.items[i].role = ROLE_VALUE;
    return check_positions(columns, format, error);
}

// LIGGGHTS's tutorials dump "id type type x y z", and so do many who learnt from them.
static void ignore_second_type(Columns *columns) {
    ColumnHeading *headings = columns->headings.items;
    for (size_t i = 1; i < columns->headings.count; i++)
        if (strcmp(headings[i - 1].name, "type") == 0 && strcmp(headings[i].name, "type") == 0)
            headings[i].role = ROLE_IGNORED;
}

size_t columns_listed(const Trajectory *options) {
    size_t count = options->columns && !strchr(options->columns, '=');
    for (const char *at = options->columns; count && *at; at++)
        count += *at == ',';
    return count;
}

bool columns_read(Columns *columns, const StringViews *names, TrajectoryFormat format,
                  const Trajectory *options, Error *error) {
    *columns = (Columns){0};
    memset(columns->of, -1, sizeof columns->of);
    bool is_listed = columns_listed(options);
    bool ok = !is_listed || for_each_item(columns, options->columns, add_heading, error);
    if (ok && is_listed && columns->headings.count != names->count)
        return FAIL(error, "--columns lists %zu columns, but there are %zu",
                    columns->headings.count, names->count);
    for (size_t i = 0; ok && !is_listed && i < names->count; i++)
        ok = add_heading(columns, names->items[i], error);
    if (format == FORMAT_LAMMPS)
        ignore_second_type(columns);
    return ok &&
           (is_listed || !options->columns ||
            for_each_item(columns, options->columns, apply_assignment, error)) &&
           check_unique(columns, error) &&
           guess_roles(columns, format, options->quaternion, error) && check_unique(columns, error);
}

void columns_free(Columns *columns) {
    for (size_t i = 0; i < columns->headings.count; i++) {
        free(columns->headings.items[i].name);
        free(columns->headings.items[i].unit);
    }
    free(columns->headings.items);
    *columns = (Columns){0};
}

bool columns_look_like_header(const StringViews *names, const Trajectory *options) {
    int positions = 0;
    for (size_t i = 0; i < names->count && i < MAX_COLUMNS; i++) {
        StringView unit, name = unit_split_bracketed(names->items[i], &unit);
        char *assigned = options->columns && name.length && !decimal_is_number(name)
                             ? text_format("=%.*s", (int)name.length, name.at)
                             : NULL;
        positions += alias_rank(name, ROLE_X) >= 0 || alias_rank(name, ROLE_Y) >= 0 ||
                     (assigned && strcasestr(options->columns, assigned));
        free(assigned);
    }
    return positions >= 2;
}

// OVITO, from which the names come, reads c_shape as semi-axes and c_diameter as diameters.
bool columns_is_semiaxis(const ColumnHeading *heading) {
    return heading->role >= ROLE_EX && heading->role <= ROLE_EZ &&
           sv_index_in(sv_from(normalize_name(sv_from(heading->name)).text),
                       "cshape1|cshape2|cshape3") >= 0;
}

bool columns_are_euroc(const Columns *columns) {
    return sv_starts_with(sv_from(columns_heading(columns, ROLE_X)->name), "p_rs");
}

bool columns_are_tum(const Columns *columns) {
    return strcmp(columns_heading(columns, ROLE_X)->name, "tx") == 0;
}
