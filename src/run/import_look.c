#include "run/import_look.h"

#include "io/trajectory/snapshot.h"
#include "run/bonds/chemistry.h"
#include "run/bonds/source_bonds.h"

enum {
    MAX_LEGEND_TYPES = 12,
    MAX_UNIT_CELL_ATOMS = 2000,
    MAX_BALL_AND_STICK_ATOMS = 800,
    SAMPLED_SNAPSHOTS = 5
};

// In angstroms. Twice a larger covalent radius is far more than the van der Waals radius.
#define MAX_NONMETAL_RADIUS 1.21

// A solute that spans this much of a periodic edge is taken to be cut by the cell's sides.
#define MIN_CUT_SPAN 0.95

#define FADE_SOLVENT "display.highlight=not solvent"
#define CENTER_SOLUTE "display.cell={\"whole_molecules\": true, \"center\": \"not solvent\"}"
#define NO_BONDS "display.bonds.from=none"
#define FILL_SPACE "display.radius_scale=2.1"
#define SHRINK_METAL ".scale=0.6"
#define SHOW_LEGEND "display.legend=true"
#define SHOW_CELL "overlay.bounds=true"

bool import_look_is_overruled(const char *key, const Scene *given) {
    const Display *display = given->display ? given->display : &(Display){0};
    if (strcmp(key, NO_BONDS) == 0 || strcmp(key, FILL_SPACE) == 0 || strstr(key, SHRINK_METAL))
        return display->bonds || given->trajectory->radius.given ||
               (given->display && !isnan(display->radius_scale));
    return (strcmp(key, FADE_SOLVENT) == 0 && (display->select || display->highlight)) ||
           (strcmp(key, CENTER_SOLUTE) == 0 && display->cell) ||
           (strcmp(key, SHOW_LEGEND) == 0 && given->render.color_by) ||
           (strcmp(key, SHOW_CELL) == 0 && display->select);
}

// The bodies for which a column of flags is set.
static size_t count_marked(const Import *import, const char *column) {
    size_t slot = raw_extra_slot(&import->raw, column), count = 0;
    for (size_t body = 0; slot && body < import->order.count; body++)
        count += raw_first_row(&import->raw, body)[slot] > 0;
    return count;
}

static bool has_type(const RawTrajectory *raw, const char *name) {
    for (size_t type = 0; type < raw->types.names.count; type++)
        if (strcmp(raw->types.names.items[type].text, name) == 0)
            return true;
    return false;
}

// Metals and noble gases are clearer as spheres.
static bool has_covalent_elements(const Import *import) {
    for (size_t type = 0; import->has_elements && type < import->raw.types.names.count; type++)
        if (import->elements[type] && chemistry_is_covalent(import->elements[type]))
            return true;
    return false;
}

static bool is_solute_cut(const Import *import, const Snapshot *snapshot) {
    size_t solvent = raw_extra_slot(&import->raw, "solvent");
    for (int edge = 0; edge < 3; edge++) {
        if (!(import->raw.periodic_axes >> edge & 1))
            continue;
        Vec3 across = cell_reciprocal(snapshot->cell, edge);
        double low = INFINITY, high = -INFINITY;
        for (size_t place = 0; place < snapshot->refs.count; place++) {
            const double *row = snapshot_row(snapshot, place);
            if (row[solvent] > 0)
                continue;
            low = scalar_min(low, vec3_dot(row_position(row), across));
            high = scalar_max(high, vec3_dot(row_position(row), across));
        }
        if (high - low > MIN_CUT_SPAN)
            return true;
    }
    return false;
}

// Water would hide what is dissolved in it.
static bool suggest_solute(const Import *import, const Scene *given, const Progress *progress,
                           TextList *keys, Error *error) {
    const RawTrajectory *raw = &import->raw;
    ARRAY_PUSH(*keys, text_format(FADE_SOLVENT));
    if (!import_look_is_overruled(FADE_SOLVENT, given))
        progress_note(progress, "%s: the solvent is faded; --select 'not solvent' hides it",
                      raw->name);
    Snapshot snapshot = {0};
    bool ok = true, is_cut = false;
    for (size_t i = 0; ok && !is_cut && i < SAMPLED_SNAPSHOTS; i++) {
        ok = snapshot_load(&snapshot, import,
                           (raw_snapshot_count(raw) - 1) * i / (SAMPLED_SNAPSHOTS - 1), error);
        is_cut = ok && is_solute_cut(import, &snapshot);
    }
    snapshot_free(&snapshot);
    if (is_cut)
        ARRAY_PUSH(*keys, text_format(CENTER_SOLUTE));
    if (is_cut && !import_look_is_overruled(CENTER_SOLUTE, given))
        progress_note(progress,
                      "%s: the cell's sides cut the solute, so it is drawn whole and centred; "
                      "--set display.cell=null leaves it where it is",
                      raw->name);
    return ok;
}

// A macromolecule's sticks would be a thicket, which hides its shape.
static void suggest_space_filling(const Import *import, TextList *keys) {
    ARRAY_PUSH(*keys, text_format(NO_BONDS));
    ARRAY_PUSH(*keys, text_format(FILL_SPACE));
    const Interner *types = &import->raw.types;
    for (size_t type = 0; type < types->names.count; type++) {
        const Element *element = import->elements[type];
        if (element && element->radius > MAX_NONMETAL_RADIUS)
            ARRAY_PUSH(*keys, text_format("display.types.%s" SHRINK_METAL, element->symbol));
    }
}

// One structure from a crystallographer's format, rather than a simulation's box.
static bool is_unit_cell(const Import *import) {
    const RawTrajectory *raw = &import->raw;
    return import->has_elements && raw->periodic_axes == 7 && raw_snapshot_count(raw) == 1 &&
           import->order.count <= MAX_UNIT_CELL_ATOMS && !raw_extra_slot(raw, "resid") &&
           !connectivity_has(&raw->connectivity, CONNECTIVITY_BONDS);
}

bool import_look_suggest(const Import *import, const Scene *given, const Progress *progress,
                         TextList *keys, Error *error) {
    const RawTrajectory *raw = &import->raw;
    if (!import_is_molecular(import))
        return true;
    size_t types = raw->types.names.count, solvent = count_marked(import, "solvent");
    bool is_covalent = has_covalent_elements(import);
    bool is_boxed = raw->periodic_axes && !source_bonds_suit_import(import);
    if (is_covalent && raw_extra_slot(raw, "resid") &&
        import->order.count - solvent > MAX_BALL_AND_STICK_ATOMS)
        suggest_space_filling(import, keys);
    else if (is_covalent)
        ARRAY_PUSH(*keys, text_format("display.bonds={}"));
    if (types > 1 && types <= MAX_LEGEND_TYPES && !raw->slot[ROLE_R] && !raw->slot[ROLE_COLOR])
        ARRAY_PUSH(*keys, text_format(SHOW_LEGEND));
    if (is_boxed)
        ARRAY_PUSH(*keys, text_format(SHOW_CELL));
    if (import->has_elements && has_type(raw, "M")) // virtual sites
        ARRAY_PUSH(*keys, text_format("display.types.M.hidden=true"));
    if (count_marked(import, "alternate"))
        ARRAY_PUSH(*keys, text_format("display.select=not alternate"));
    if (is_boxed && is_unit_cell(import)) {
        ARRAY_PUSH(*keys, text_format("display.cell.boundary_atoms=true"));
        if (has_type(raw, "C") && has_type(raw, "H"))
            ARRAY_PUSH(*keys, text_format("display.cell.whole_molecules=true"));
        return true;
    }
    return 2 * solvent <= import->order.count || solvent == import->order.count ||
           suggest_solute(import, given, progress, keys, error);
}
