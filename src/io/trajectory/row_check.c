// Range checks and shapes of rows.
#include "io/trajectory/row_check.h"

#include "core/model/color_names.h"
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
    if (!(sv_equals(word, "mesh") && parser->raw->slot[ROLE_MESH]) &&
        is_first_warning(parser, WARNED_OF_SHAPE))
        progress_warn(parser->progress, WARNING_ORDINARY,
                      "%s%s: a table does not hold a %.*s's form; such bodies keep their motion, "
                      "and are drawn as boxes if they have a size, or else as balls",
                      parser->reader->name, raw_place(parser->raw, parser->reader->line).text,
                      SV_SHOWN(word));
    return true;
}

static bool read_color(StringView word, double *value, Error *error) {
    const char *named = color_name_digits(word.at, word.length);
    if (named) {
        *value = (double)strtol(named, NULL, 16);
        return true;
    }
    bool ok = word.length == 7 && *word.at == '#';
    long bits = 0;
    for (size_t i = 1; ok && i < word.length; i++) {
        ok = isxdigit((uint8_t)word.at[i]);
        bits =
            bits * 16 + (is_digit(word.at[i]) ? word.at[i] - '0' : (word.at[i] | 0x20) - 'a' + 10);
    }
    *value = (double)bits;
    return ok || FAIL(error,
                      "the colour is \"%.*s\", but must be #rrggbb or a plain name, such as red. "
                      "To keep that column as a "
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

void row_set_binding_range(const RowParser *parser, ColumnBinding *binding) {
    Role role = binding->role;
    bool is_color = role >= ROLE_R && role <= ROLE_B;
    binding->factor =
        role_follows_scale(role) && !(role <= ROLE_Z && parser->columns.scaled) ? parser->scale : 1;
    binding->max = role_is_length(role) ? MAX_TRAJECTORY_COORDINATE : is_color ? 255 : 1e60;
    binding->min = role >= ROLE_RADIUS ? 0 : -binding->max;
}

bool row_fail_range(const ColumnBinding *binding, double number, Error *error) {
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
        return FAIL(error,
                    "%s %s needs its size, above 0, in the columns sx, sy and sz or the array size",
                    shape_article(shape.kind), SHAPE_NAMES[shape.kind]);
    return shape.kind != SHAPE_CAPSULE || shape.half.y >= shape.half.x ||
           FAIL(error, "a capsule's height, sy, includes its round ends, so it is at least sx");
}

bool row_normalize_form(RowParser *parser, Error *error) {
    RawTrajectory *raw = parser->raw;
    const double *row = parser->row.items;
    for (Role role = ROLE_R; raw->slot[ROLE_R] && role <= ROLE_B; role++)
        raw->max_color = scalar_max(raw_get(raw, row, role), raw->max_color);
    if ((raw->slot[ROLE_SHAPE] || raw->slot[ROLE_SX]) && !check_size(row_shape(raw, row), error))
        return false;
    return !raw->slot[ROLE_QW] || row_normalize_orientation(parser, error);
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
            return row_fail_range(binding, number, error);
    }
    centre = raw_get_vector(raw, row, ROLE_X);
    if (!isfinite(centre.x + centre.y + centre.z))
        return FAIL(error, "the position is not finite");
    raw->centres = aabb3d_union(raw->centres, (Aabb3d){centre, centre});
    return row_normalize_form(parser, error);
}

// One row may name a body's mesh for all.
static bool check_mesh(RowParser *parser, uint32_t body, Error *error) {
    RawTrajectory *raw = parser->raw;
    double *row = parser->row.items, *first = raw->first_rows.items + body * raw->store.width;
    for (Role role = ROLE_MESH; raw_mesh_files(raw) && role <= ROLE_MESH_SCALE; role++) {
        size_t slot = raw->slot[role];
        if (!columns_have(&parser->columns, role))
            continue;
        if (role == ROLE_MESH_SCALE && (row[slot] <= 0 || row[slot] > 1e12))
            return FAIL(error, "mesh_scale is %g, but must be above 0 and at most 1e12", row[slot]);
        if (fabs(row[slot] - first[slot]) > 0)
            return FAIL(error,
                        "\"%s\" changes its %s, which stays the same for the whole run; give the "
                        "other one an id of its own, or add --columns 'value=%s'",
                        intern_text(&raw->ids, body), role_name(role),
                        columns_heading(&parser->columns, role)->name);
        row[slot] = first[slot] = number_or(first[slot], row[slot]);
    }
    return true;
}

bool row_check_against_first(RowParser *parser, uint32_t body, Error *error) {
    RawTrajectory *raw = parser->raw;
    const double *row = parser->row.items, *first = raw_first_row(raw, body);
    size_t mass = raw->slot[ROLE_MASS];
    if (mass && fabs(row[mass] - first[mass]) > 0 && is_first_warning(parser, WARNED_OF_MASS))
        progress_warn(parser->progress, WARNING_ORDINARY,
                      "%s%s: the mass of \"%s\" changes; each body keeps its first",
                      parser->reader->name, raw_place(parser->raw, parser->reader->line).text,
                      intern_text(&raw->ids, body));
    if (!(raw->slot[ROLE_SHAPE] | raw->slot[ROLE_SX] | raw->slot[ROLE_FIXED] |
          raw->slot[ROLE_MESH]))
        return true;
    if (raw->slot[ROLE_MESH] && !check_mesh(parser, body, error))
        return false;
    Shape shape = row_shape(raw, row), start = row_shape(raw, first);
    bool is_stand_in = raw_get(raw, first, ROLE_SHAPE) == SHAPE_STAND_IN;
    if (!isnan(raw_get(raw, first, ROLE_MESH)) && is_stand_in)
        shape = start;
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
