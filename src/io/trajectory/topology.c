// Matches a topology's bodies to a trajectory's, and copies its columns and bonds. The stored rows
// are not rewritten: raw_load_rows fills the new slots from `raw->constants`.
#include "io/trajectory/topology.h"

#include "io/trajectory/units.h"

typedef struct {
    RawTrajectory *raw, *topology;
    Indices bodies; // for each row of the topology's first snapshot, the trajectory's body
    RawRows rows;   // that snapshot
    Indices slots;  // of the topology's columns, in the order that they are added
} Join;

static Indices count_up(size_t count) {
    Indices numbers = {0};
    for (uint32_t i = 0; i < count; i++)
        ARRAY_PUSH(numbers, i);
    return numbers;
}

static Indices bodies_in_order(const RawTrajectory *raw, size_t count, bool by_id) {
    Interner ids = raw->ids;
    ids.names.count = count;
    return by_id && intern_is_all_numbers(&ids) ? intern_sorted(&ids) : count_up(count);
}

static bool match_by_id(Join *join, size_t count) {
    RawTrajectory *raw = join->raw;
    if (!columns_have(&raw->columns, ROLE_ID) || !columns_have(&join->topology->columns, ROLE_ID))
        return false;
    Interner ids = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < 2 * count; i++) {
        char *id =
            text_format("%s", intern_text(i < count ? &raw->ids : &join->topology->ids, i % count));
        uint32_t *body = &join->bodies.items[i % count];
        ok = intern(&ids, sv_from(id), body, &(Error){0}) && *body < count;
        free(id);
    }
    intern_free(&ids);
    return ok;
}

// The bodies of a first snapshot are numbered as its rows are. LAMMPS dumps them in any order.
static void match_bodies(Join *join, size_t count) {
    ARRAY_RESIZE(join->bodies, count);
    if (match_by_id(join, count))
        return;
    Indices to = bodies_in_order(join->raw, count, true),
            from = bodies_in_order(join->topology, count, join->topology->format == FORMAT_LAMMPS);
    for (size_t i = 0; i < count; i++)
        join->bodies.items[from.items[i]] = to.items[i];
    free(to.items);
    free(from.items);
}

static size_t add_slot(Join *join, size_t from) {
    ARRAY_PUSH(join->slots, (uint32_t)from);
    return join->raw->store.width + join->slots.count - 1;
}

static char *add_heading(Columns *columns, const char *name, Role role) {
    if (role < ROLES)
        columns->of[role] = (int)columns->headings.count;
    ColumnHeading heading = {text_format("%s", name), text_format("%s", ""), role, 1};
    ARRAY_PUSH(columns->headings, heading);
    return heading.name;
}

static bool has_extra(const RawTrajectory *raw, const char *name) {
    for (size_t i = 0; i < raw->extras.count; i++)
        if (strcmp(raw->extras.items[i].name, name) == 0)
            return true;
    return false;
}

// The trajectory's own names go before a topology's numbers; its numbers stay as `type_number`.
static void add_types(Join *join) {
    RawTrajectory *raw = join->raw, *topology = join->topology;
    bool has_types = raw->types.names.count, has_names = !intern_is_all_numbers(&raw->types);
    if (!topology->types.names.count ||
        (has_types && has_names && intern_is_all_numbers(&topology->types)))
        return;
    if (has_types && !has_names && !has_extra(raw, TYPE_COLUMN) && !has_extra(raw, "type_number"))
        ARRAY_PUSH(raw->extras, (ExtraColumn){add_heading(&raw->columns, "type_number", ROLE_VALUE),
                                              raw->slot[ROLE_TYPE], EXTRA_WORDS, raw->types});
    else
        intern_free(&raw->types);
    raw->types = topology->types;
    topology->types = (Interner){0};
    add_heading(&raw->columns, columns_heading(&topology->columns, ROLE_TYPE)->name, ROLE_TYPE);
    if (!raw->source_format && topology->source_format)
        raw->source_format = text_format("%s", topology->source_format);
    raw->slot[ROLE_TYPE] = add_slot(join, topology->slot[ROLE_TYPE]);
}

static bool has_any_role(const RawTrajectory *raw, Role first, Role last) {
    for (Role role = first; role <= last; role++)
        if (raw->slot[role])
            return true;
    return false;
}

static void add_roles(Join *join, Role first, Role last) {
    for (Role role = first; role <= last; role++) {
        if (!join->topology->slot[role])
            continue;
        add_heading(&join->raw->columns, role_name(role), role);
        join->raw->slot[role] = add_slot(join, join->topology->slot[role]);
    }
}

// Not those that belong to one moment, and would be taken for the trajectory's motion.
static void add_extras(Join *join, bool takes_shapes) {
    RawTrajectory *raw = join->raw, *topology = join->topology;
    for (size_t i = 0; i < topology->extras.count; i++) {
        ExtraColumn *extra = &topology->extras.items[i];
        Role role = ROLE_ROLL;
        while (role < ROLES && topology->slot[role] != extra->slot)
            role++;
        bool is_motion = role_is_angle(role) || sv_starts_with(sv_from(extra->name), "momenta_") ||
                         sv_index_in(sv_from(extra->name), "ix|iy|iz|xu|yu|zu|xsu|ysu|zsu") >= 0;
        const char *name = strcmp(extra->name, TYPE_COLUMN) == 0 ? "type_number" : extra->name;
        if (is_motion || has_extra(raw, name) || (role < ROLES && !takes_shapes))
            continue;
        size_t slot = add_slot(join, extra->slot);
        ARRAY_PUSH(raw->extras, (ExtraColumn){add_heading(&raw->columns, name, role), slot,
                                              extra->kind, extra->words});
        extra->words = (Interner){0};
        if (role < ROLES)
            raw->slot[role] = slot;
    }
}

static void add_columns(Join *join) {
    RawTrajectory *raw = join->raw;
    bool takes_shapes =
        !has_any_role(raw, ROLE_RADIUS, ROLE_EZ) && !raw->slot[ROLE_SHAPE] && !raw->slot[ROLE_MESH];
    if (takes_shapes) {
        add_roles(join, ROLE_RADIUS, ROLE_EZ);
        add_roles(join, ROLE_SHAPE, ROLE_SHAPE);
        Assets unused = raw->embedded;
        raw->embedded = join->topology->embedded;
        join->topology->embedded = unused;
    }
    if (!has_any_role(raw, ROLE_R, ROLE_B) && !raw->slot[ROLE_COLOR]) {
        add_roles(join, ROLE_R, ROLE_B);
        add_roles(join, ROLE_COLOR, ROLE_COLOR);
        raw->max_color = join->topology->max_color;
    }
    if (!raw->slot[ROLE_MASS])
        add_roles(join, ROLE_MASS, ROLE_MASS);
    add_types(join);
    add_extras(join, takes_shapes);
}

static void fill_columns(Join *join) {
    RawTrajectory *raw = join->raw;
    size_t old_width = raw->store.width, added = join->slots.count, count = join->bodies.count;
    ARRAY_RESIZE(raw->constants, count * added);
    for (size_t row = 0; row < count; row++)
        for (size_t i = 0; i < added; i++)
            raw->constants.items[join->bodies.items[row] * added + i] =
                join->rows.items[row * join->topology->store.width + join->slots.items[i]];
    raw->constant_slots = added;
    row_store_set_width(&raw->store, old_width + added);
    ARRAY_RESIZE(raw->first_rows, count * raw->store.width);
    rows_widen(raw->first_rows.items, count, old_width, raw->store.width);
    raw_fill_constants(raw, raw->first_rows.items, count);
}

// A list counts a snapshot's rows, whose order may change if they have ids.
static bool add_connectivity(const Join *join, ConnectivityKind kind, Error *error) {
    RawTrajectory *raw = join->raw;
    const RawConnectivity *given = &join->topology->connectivity;
    if (connectivity_has(&raw->connectivity, kind) || !connectivity_has(given, kind))
        return true;
    size_t width = connectivity_width(kind), count = join->bodies.count;
    bool has_ids = columns_have(&raw->columns, ROLE_ID);
    Indices listed = {0};
    RawRows rows = {0};
    bool ok = connectivity_load(given, kind, connectivity_find(given, kind, 0), &listed, error);
    int64_t *places = memory_new(count, sizeof *places),
            *indices = memory_new(listed.count + width, sizeof *indices);
    for (size_t k = 0; ok && k < raw_snapshot_count(raw); k++) {
        if (k && !has_ids && raw_row_count(raw, k) == raw_row_count(raw, k - 1))
            continue;
        ok = raw_load_snapshot(raw, k, &rows, error);
        memset(places, -1, count * sizeof *places);
        for (size_t row = 0; ok && row * raw->store.width < rows.count; row++)
            places[(size_t)rows.items[row * raw->store.width]] = (int64_t)row;
        size_t kept = 0;
        for (size_t i = 0; i < listed.count; i += width) {
            bool is_whole = true;
            for (size_t end = 0; end < width; end++)
                is_whole &= (indices[kept * width + end] =
                                 places[join->bodies.items[listed.items[i + end]]]) >= 0;
            kept += is_whole;
        }
        ok = ok && connectivity_set(&raw->connectivity, kind, raw->snapshots.items[k], indices,
                                    kept, error);
    }
    free(indices);
    free(places);
    free(rows.items);
    free(listed.items);
    return ok;
}

// 0 if it is not known.
static double metres_in_unit(const RawTrajectory *raw) {
    char *unit = text_format("%s", raw->length_unit ? raw->length_unit : "");
    double metres = unit_metres(sv_from(unit));
    free(unit);
    return metres;
}

bool topology_join(RawTrajectory *raw, RawTrajectory *topology, Error *error) {
    size_t count = raw_row_count(topology, 0);
    if (count != raw->bodies.count)
        return FAIL(error, "%s: it has %zu atoms, but its topology %s has %zu", raw->name,
                    raw->bodies.count, topology->name, count);
    if (metres_in_unit(raw) > 0 && metres_in_unit(topology) > 0)
        raw_rescale(topology, metres_in_unit(topology) / metres_in_unit(raw));
    Join join = {raw, topology};
    bool ok = raw_load_snapshot(topology, 0, &join.rows, error);
    for (size_t row = 0; ok && row < count; row++)
        ok = join.rows.items[row * topology->store.width] == (double)row ||
             FAIL(error, "%s: a topology must begin with its first snapshot", topology->name);
    if (ok) {
        match_bodies(&join, count);
        ok = add_connectivity(&join, CONNECTIVITY_BONDS, error) &&
             add_connectivity(&join, CONNECTIVITY_FACES, error);
    }
    if (ok) {
        add_columns(&join);
        fill_columns(&join);
        raw->rows_hash =
            hash_combine(hash_combine(raw->rows_hash, topology->rows_hash),
                         hash_bytes(join.bodies.items, count * sizeof *join.bodies.items));
    }
    free(join.bodies.items);
    free(join.rows.items);
    free(join.slots.items);
    return ok;
}
