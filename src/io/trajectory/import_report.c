// The import report: what was read and what was assumed. It is stored in keyframes, so it names no
// path, and is the same however the text was saved.
#include "core/base/number_text.h"
#include "io/trajectory/import.h"
#include "io/trajectory/row_check.h"

static void add(Model *model, const char *topic, const char *value, const char *source,
                const char *reason) {
    model_add_finding(model, (Finding){topic, value, source, reason});
}

static void add_number(Model *model, const char *topic, double number, const char *source,
                       const char *reason) {
    char text[NUMBER_TEXT_BYTES];
    snprintf(text, sizeof text, "%.9g", number);
    add(model, topic, text, source, reason);
}

// Takes the text, which may be empty.
static void add_list(Model *model, const char *topic, Bytes *list, const char *source,
                     const char *reason) {
    add(model, topic, list->count ? (char *)list->items : "none", source, reason);
    free(list->items);
    *list = (Bytes){0};
}

static const char *column_of(const Columns *columns, Role role) {
    return columns->headings.items[columns->of[role]].name;
}

// With every digit, since reports are computed from it.
static void add_exact(Model *model, const char *topic, double number, const char *source,
                      const char *reason) {
    char text[NUMBER_TEXT_BYTES];
    number_to_text(number, text);
    add(model, topic, text, source, reason);
}

static void add_columns(const RawTrajectory *raw, const Trajectory *given, Model *model) {
    const Columns *columns = &raw->columns;
    Bytes list = {0};
    for (Role role = 0; role < ROLES; role++) {
        if (!columns_have(columns, role))
            continue;
        text_append(&list, "%s%s", list.count ? "," : "", role_name(role));
        if (strcmp(role_name(role), column_of(columns, role)) != 0)
            text_append(&list, "=%s", column_of(columns, role));
    }
    if (raw->layout)
        add(model, "layout", raw->layout, "assumed",
            "the table has no header, and its rows fit; --columns");
    add_list(model, "columns", &list, given->columns ? "given" : "file",
             columns->scaled                 ? "positions are scaled to the cell"
             : columns_have(columns, ROLE_Z) ? ""
                                             : "with no z, that is 0");
    for (size_t k = 0; k < model->values.count; k++)
        text_append(&list, "%s%s", k ? "," : "", model->values.items[k].name);
    add_list(model, "values", &list, "file", "");
    if (columns_have(columns, ROLE_ID))
        add(model, "ids", column_of(columns, ROLE_ID), "file", "");
    else
        add(model, "ids", "rows", "assumed", "bodies are matched by row; --columns id=COLUMN");
}

static void add_radius(const Import *import, const Trajectory *given, Model *model) {
    const RawTrajectory *raw = &import->raw;
    size_t unsized = 0, spheres = 0;
    for (size_t body = 0; body < raw->bodies.count; body++) {
        Shape shape = row_shape(raw, raw_first_row(raw, body));
        if (import->meshes.shapes.count &&
            import_mesh_shape(import, raw_first_row(raw, body)).shape_data)
            continue;
        spheres += shape.kind == SHAPE_SPHERE;
        unsized += shape.kind == SHAPE_SPHERE && isnan(shape_radius(shape));
    }
    const Columns *columns = &raw->columns;
    Role role = columns_have(columns, ROLE_RADIUS)     ? ROLE_RADIUS
                : columns_have(columns, ROLE_DIAMETER) ? ROLE_DIAMETER
                                                       : ROLE_EX;
    if (import->has_elements && (given->radius.given || !unsized) &&
        import->defaults.atom_scale != 1)
        add_number(model, "angstrom", import->defaults.atom_scale, "assumed",
                   "in the run's unit, for bonds; from the atoms' spacing");
    if (given->radius.name)
        add(model, "radius", given->radius.name, "given", "");
    else if (given->radius.given)
        add_number(model, "radius", given->radius.number, "given", "");
    else if (unsized && import->has_elements)
        add(model, "radius", "elements", "assumed",
            "in proportion to their covalent radii; --radius");
    else if (unsized)
        add_number(model, "radius", import->defaults.radius, "assumed",
                   unsized < spheres ? "for spheres that have none; --radius"
                                     : "from the bodies' spacing; --radius");
    else if (spheres && raw->assumed_radii)
        add(model, "radius", column_of(columns, role), "assumed", "the file says so; --radius");
    else
        add(model, "radius", spheres ? column_of(columns, role) : "none", "file", "");
    if (columns_have(columns, ROLE_EX))
        add(model, "ellipsoids",
            columns->has_semiaxes && !raw->halves_ellipsoids ? "semi-axes" : "diameters", "assumed",
            raw->halves_ellipsoids ? "as semi-axes, the bodies would overlap deeply"
                                   : "what OVITO takes columns of that name for");
}

static void add_time(const Import *import, const Trajectory *given, Model *model) {
    const RunClock *clock = &import->clock;
    if (!isnan(given->timestep))
        add_number(model, "timestep", given->timestep, "given",
                   clock->has_steps ? "seconds a step" : "seconds a snapshot");
    else
        add_number(model, "timestep", 1 / clock->rate, clock->is_real ? "file" : "assumed",
                   clock->is_real
                       ? "the mean time between snapshots"
                       : "seconds of film a snapshot, as there are no times; --timestep");
    if (!clock->is_real) {
        const char *source = clock->has_steps ? "file" : "assumed";
        add(model, "clock", clock->has_steps && !import->raw.counts_frames ? "step" : "frame",
            source, "what reports count in place of a time");
        add_exact(model, "clock_start", clock->count_start, source, "");
        add_exact(model, "clock_rate", clock->count_rate, "assumed", "counts a second of film");
    }
    if (clock->epoch_unit > 0) {
        char *reason =
            text_format("the times are timestamps in units of %g s, and are counted from this one",
                        clock->epoch_unit);
        add_exact(model, "epoch", clock->epoch, "assumed",
                  import->raw.time_unit ? "the times are timestamps, and are counted from this one"
                                        : reason);
        free(reason);
    }
    if (import->raw.resampled_rows)
        add_number(model, "resampled", (double)import->raw.resampled_rows, "assumed",
                   "rows were interpolated, as each body has its own times");
    if (clock->restarts)
        add_number(model, "restarts", (double)clock->restarts, "assumed",
                   "where the clock goes back, the run carries on");
}

static bool has_velocities(const Columns *columns) {
    return columns_have(columns, ROLE_VX) || columns_have(columns, ROLE_VY);
}

// Only those that the file states. A scale leaves the lengths in none.
static void add_units(const Import *import, Model *model) {
    const RawTrajectory *raw = &import->raw;
    const RunClock *clock = &import->clock;
    const char *length = raw->length_scale == 1 ? raw->length_unit : NULL;
    if (clock->unit)
        add(model, "time_unit", clock->unit, raw->time_unit ? "file" : "assumed", "");
    if (!length)
        return;
    add(model, "length_unit", length, "file", "");
    const char *time = !has_velocities(&raw->columns)
                           ? (clock->is_real ? clock->unit : model_finding(model, "clock")->value)
                       : !raw->has_speed_unit ? NULL
                       : raw->time_unit       ? raw->time_unit
                                              : "s";
    if (time && !import->momenta) {
        char *unit = text_format("%s/%s", length, time);
        add(model, "speed_unit", unit, "file", "");
        free(unit);
    }
}

static void add_mass(const Import *import, Model *model) {
    const RawTrajectory *raw = &import->raw;
    bool has_all = columns_have(&raw->columns, ROLE_MASS);
    for (size_t body = 0; has_all && body < raw->bodies.count; body++) {
        const double *row = raw_first_row(raw, body);
        has_all =
            !isnan(raw_get(raw, row, ROLE_MASS)) || raw_get(raw, row, ROLE_SHAPE) == SHAPE_PLANE;
    }
    if (has_all)
        add(model, "mass", column_of(&raw->columns, ROLE_MASS),
            raw->assumed_masses ? "assumed" : "file",
            raw->assumed_masses ? "the file says so" : "");
    else
        add(model, "mass", import->has_elements ? "elements" : "1", "assumed",
            "for the audit's energy and momentum; --columns mass=COLUMN");
}

static void add_motion(const Import *import, const Trajectory *given, Model *model) {
    const RawTrajectory *raw = &import->raw;
    const Columns *columns = &raw->columns;
    if (!columns->numbered_quaternion)
        add(model, "quaternion",
            columns_have(columns, ROLE_QW)    ? "named"
            : columns_have(columns, ROLE_R11) ? "matrix"
            : columns_have_angles(columns)    ? "angles"
                                              : "none",
            "file", "");
    else if (given->quaternion != ORDER_UNSET)
        add(model, "quaternion", ORDER_NAMES[columns->order], "given", "");
    else
        add(model, "quaternion", ORDER_NAMES[columns->order], "assumed",
            raw->reorders_quaternions ? "in the other order, the bodies would start upside down or "
                                        "leave their plane; --quaternion"
                                      : "that is usual for the format; --quaternion");
    if (has_velocities(columns))
        add(model, "velocity", "columns", "file", "");
    else if (import->momenta)
        add(model, "velocity", "momenta", "file", "over the masses");
    else
        add(model, "velocity", "differences", "assumed", "from the snapshots on either side");
}

static void add_edges(Model *model, const char *topic, uint64_t edges, const char *source,
                      const char *reason) {
    Bytes axes = {0};
    for (Axis axis = AXIS_X; axis <= AXIS_Z; axis++)
        if (edges >> axis & 1)
            text_append(&axes, "%s%s", axes.count ? "," : "", AXIS_NAMES[axis]);
    add_list(model, topic, &axes, source, reason);
}

void import_report_add(const Import *import, const Trajectory *given, const Scene *scene,
                       Model *model) {
    const RawTrajectory *raw = &import->raw;
    add(model, "format", raw->source_format ? raw->source_format : FORMAT_NAMES[raw->format],
        given->format == FORMAT_UNSET ? "file" : "given", "");
    add_columns(raw, given, model);
    add_radius(import, given, model);
    add_time(import, given, model);
    bool is_given = given->up != AXIS_UNSET;
    char *reason = text_format("%s; --up", import->defaults.up_reason);
    add(model, "up", AXIS_NAMES[import->defaults.up], is_given ? "given" : "assumed",
        is_given ? "" : reason);
    free(reason);
    add_motion(import, given, model);
    add_mass(import, model);
    add_units(import, model);
    Bytes axes = {0};
    const Cell *cell = &raw->cells.items[raw_first_block(raw, 0)->cell];
    if (cell_exists(cell)) {
        text_append(&axes, "%.9g x %.9g x %.9g", vec3_length(cell->edges[0]),
                    vec3_length(cell->edges[1]), vec3_length(cell->edges[2]));
        add_list(model, "cell", &axes, given->periodic ? "given" : "file",
                 raw->cells.count > 1 ? "in the first snapshot" : "");
    }
    uint64_t wraps =
        raw->cells.items[raw_first_block(raw, raw_snapshot_count(raw) - 1)->cell].wraps;
    add_edges(model, "periodic", wraps, given->periodic ? "given" : "file", "");
    if (raw->periodic_axes & ~wraps)
        add_edges(model, "unwrapped", raw->periodic_axes & ~wraps, "file",
                  "periodic too, but the positions carry on through the sides");
    if (raw->moved_origin) {
        Vec3 origin = cell->origin;
        text_append(&axes, "%.9g,%.9g,%.9g", origin.x, origin.y, origin.z);
        add_list(model, "origin", &axes, "assumed",
                 "the file has no Origin, and its positions wrap in a cell there");
    }
    if (isnan(given->floor) && !isnan(scene->trajectory->floor))
        add_number(model, "floor", scene->trajectory->floor, "assumed",
                   "it is only drawn; --set trajectory.floor=null");
    if (raw->rescaling != 1)
        add_number(model, "scale", raw->rescaling, "assumed",
                   "the file's lengths cannot be drawn; --scale");
    else if (!isnan(given->scale))
        add_number(model, "scale", given->scale, "given", "");
    if (import->meshes.entries.names.count)
        add(model, "meshes", column_of(&raw->columns, ROLE_MESH), "file",
            "each pose is that of its file's origin");
    if (import->meshes.scale != 1)
        add_number(model, MESH_SCALE_TOPIC, import->meshes.scale, "assumed",
                   "the meshes' files seem to be in millimetres; --mesh-scale");
    size_t stand_ins = 0;
    for (size_t body = 0; raw->slot[ROLE_SHAPE] && body < raw->bodies.count; body++)
        if (raw_get(raw, raw_first_row(raw, body), ROLE_SHAPE) == SHAPE_STAND_IN &&
            !import_shape(import, raw_first_row(raw, body)).shape_data)
            stand_ins++;
    if (stand_ins)
        add_number(model, "stand_ins", (double)stand_ins, "assumed",
                   "cones, hulls, meshes and compounds are drawn as boxes or balls");
    if (raw->max_color > 1)
        add(model, "colors", "0 to 255", "assumed", "some are above 1");
    if (raw->truncated)
        add(model, "ending", "cut short", "file", "only whole snapshots are used");
}
