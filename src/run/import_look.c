#include "run/import_look.h"

#include "io/trajectory/snapshot.h"
#include "run/bonds/chemistry.h"

enum {
    MAX_LEGEND_TYPES = 12,
    MAX_UNIT_CELL_ATOMS = 2000,
    MAX_BALL_AND_STICK_ATOMS = 800,
    SAMPLED_SNAPSHOTS = 5
};

// In angstroms. Twice a larger covalent radius is far more than the van der Waals radius.
#define MAX_NONMETAL_RADIUS 1.21

// A solute that spans this much of a periodic edge is taken to be cut by the cell's sides. So is
// one that comes within so many angstroms of its own image.
#define MIN_CUT_SPAN 0.95
#define MAX_CUT_GAP 2.0

// A cell is empty space round its bodies if they span less than this of every edge, or for atoms,
// if they leave gaps of so many angstroms.
#define MIN_FILLED_SPAN 0.4
#define MAX_COVALENT_GAP 4.0
#define MAX_METALLIC_GAP 6.0

#define MAX_OVERFLOW 0.35 // of an edge

#define FADE_SOLVENT "display.highlight=not solvent"
#define CENTER_SOLUTE "display.cell.preset=solute"
#define WHOLE_MOLECULES "display.cell.preset=molecules"
#define NO_BONDS "display.bonds.from=none"
#define FILL_SPACE "display.radius_scale=2.1"
#define TYPE_SCALE ".scale="
#define COLOR_MOLECULES "render.color_by=mol"
#define SHOW_LEGEND "display.legend=true"
#define SHOW_CELL "overlay.bounds=true"

bool import_look_is_overruled(const char *key, const Scene *given) {
    const Display *display = given->display ? given->display : &(Display){0};
    if (strcmp(key, NO_BONDS) == 0 || strcmp(key, FILL_SPACE) == 0 || strstr(key, TYPE_SCALE))
        return display->bonds || given->trajectory->radius.given ||
               (given->display && !isnan(display->radius_scale));
    const Trajectory *trajectory = given->trajectory;
    if (strcmp(key, COLOR_MOLECULES) == 0)
        return display->types.count || trajectory->types.count || trajectory->choice.name ||
               trajectory->choice.material;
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

typedef struct {
    double low, high;
} Span;

// The bodies' fractional coordinates along an edge, but for those that are marked in a slot.
static Span span_along(const Snapshot *snapshot, int edge, size_t skipped_slot) {
    Vec3 across = cell_reciprocal(snapshot->cell, edge);
    double low = INFINITY, high = -INFINITY;
    for (size_t place = 0; place < snapshot->refs.count; place++) {
        const double *row = snapshot_row(snapshot, place);
        if (skipped_slot && row[skipped_slot] > 0)
            continue;
        double fraction = vec3_dot(vec3_sub(row_position(row), snapshot->cell->origin), across);
        low = scalar_min(low, fraction);
        high = scalar_max(high, fraction);
    }
    return (Span){low, high};
}

typedef struct {
    bool is_filled;      // it is not just empty space round a molecule
    bool is_overflowing; // bodies are far outside it, as when they were unwrapped
    bool cuts_solute;
} CellUse;

static bool survey_cell(const Import *import, CellUse *use, Error *error) {
    const RawTrajectory *raw = &import->raw;
    size_t solvent = raw_extra_slot(raw, "solvent");
    bool ok = true, is_covalent = has_covalent_elements(import);
    Snapshot snapshot = {0};
    *use = (CellUse){0};
    for (size_t i = 0; ok && raw->periodic_axes && i < SAMPLED_SNAPSHOTS; i++) {
        ok = snapshot_load(&snapshot, import,
                           (raw_snapshot_count(raw) - 1) * i / (SAMPLED_SNAPSHOTS - 1), error);
        for (int edge = 0; ok && edge < 3; edge++) {
            if (!(snapshot.cell->wraps >> edge & 1))
                continue;
            Span all = span_along(&snapshot, edge, 0),
                 solute = solvent ? span_along(&snapshot, edge, solvent) : all;
            double span = all.high - all.low, solute_span = solute.high - solute.low;
            double angstroms = 1 / (vec3_length(cell_reciprocal(snapshot.cell, edge)) *
                                    import->defaults.atom_scale); // across the cell
            double max_gap = is_covalent ? MAX_COVALENT_GAP : MAX_METALLIC_GAP;
            use->is_filled |= span > (import->has_elements ? MIN_CUT_SPAN : MIN_FILLED_SPAN) ||
                              (import->has_elements && (1 - span) * angstroms < max_gap);
            use->is_overflowing |= all.low < -MAX_OVERFLOW || all.high > 1 + MAX_OVERFLOW;
            use->cuts_solute |=
                solute_span > MIN_CUT_SPAN || solute.low < 0 || solute.high > 1 ||
                (import->has_elements && (1 - solute_span) * angstroms < MAX_CUT_GAP);
        }
    }
    snapshot_free(&snapshot);
    return ok;
}

// Water would hide what is dissolved in it.
static void suggest_solute(const Import *import, bool is_cut, const Scene *given,
                           const Progress *progress, TextList *keys) {
    const RawTrajectory *raw = &import->raw;
    ARRAY_PUSH(*keys, text_format(FADE_SOLVENT));
    if (!import_look_is_overruled(FADE_SOLVENT, given))
        progress_note(progress, "%s: the solvent is faded; --select 'not solvent' hides it",
                      raw->name);
    if (is_cut)
        ARRAY_PUSH(*keys, text_format(CENTER_SOLUTE));
    if (is_cut && !import_look_is_overruled(CENTER_SOLUTE, given))
        progress_note(progress,
                      "%s: the cell's sides cut the solute, so it is drawn whole and centred; "
                      "--set display.cell=null leaves it where it is",
                      raw->name);
}

// A macromolecule's sticks would be a thicket, which hides its shape. The scales bring covalent
// radii near to van der Waals radii.
static void suggest_space_filling(const Import *import, TextList *keys) {
    ARRAY_PUSH(*keys, text_format(NO_BONDS));
    ARRAY_PUSH(*keys, text_format(FILL_SPACE));
    const Interner *types = &import->raw.types;
    for (size_t type = 0; type < types->names.count; type++) {
        const Element *element = import->elements[type];
        bool is_hydrogen = element && strcmp(element->symbol, "H") == 0;
        if (is_hydrogen || (element && element->radius > MAX_NONMETAL_RADIUS))
            ARRAY_PUSH(*keys, text_format("display.types.%s" TYPE_SCALE "%g", element->symbol,
                                          is_hydrogen ? 1.6 : 0.6));
    }
}

// One structure from a crystallographer's format, rather than a simulation's box.
static bool is_unit_cell(const Import *import) {
    const RawTrajectory *raw = &import->raw;
    bool is_simulation = sv_index_in(sv_from(raw->source_format), "data|gsd|xtc|trr|dcd|ncdf") >= 0;
    return !is_simulation && import->has_elements && raw->periodic_axes == 7 &&
           (raw_snapshot_count(raw) == 1 || strcmp(raw->source_format, "cif") == 0) &&
           import->order.count <= MAX_UNIT_CELL_ATOMS && !raw_extra_slot(raw, "resid") &&
           !connectivity_has(&raw->connectivity, CONNECTIVITY_BONDS);
}

// In one colour, no chain of a melt could be followed.
static bool is_homopolymer(const Import *import) {
    const RawTrajectory *raw = &import->raw;
    size_t slot = raw_extra_slot(raw, "mol");
    if (!slot || import->has_elements || raw->types.names.count > 1 ||
        !connectivity_has(&raw->connectivity, CONNECTIVITY_BONDS))
        return false;
    for (size_t body = 1; body < import->order.count; body++)
        if (raw_first_row(raw, body)[slot] != raw_first_row(raw, 0)[slot])
            return true;
    return false;
}

bool import_look_suggest(const Import *import, const Scene *given, const Progress *progress,
                         TextList *keys, Error *error) {
    const RawTrajectory *raw = &import->raw;
    if (!import_is_molecular(import))
        return true;
    size_t types = raw->types.names.count, solvent = count_marked(import, "solvent");
    bool is_covalent = has_covalent_elements(import);
    CellUse cell;
    if (!survey_cell(import, &cell, error))
        return false;
    if (is_covalent && (solvent || raw_extra_slot(raw, "resid")) &&
        import->order.count - solvent > MAX_BALL_AND_STICK_ATOMS)
        suggest_space_filling(import, keys);
    else if (is_covalent)
        ARRAY_PUSH(*keys, text_format("display.bonds={}"));
    bool has_colors = raw->slot[ROLE_R] || raw->slot[ROLE_COLOR];
    if (!has_colors && is_homopolymer(import))
        ARRAY_PUSH(*keys, text_format(COLOR_MOLECULES));
    if (!has_colors && types > 1 && types <= MAX_LEGEND_TYPES)
        ARRAY_PUSH(*keys, text_format(SHOW_LEGEND));
    bool has_solute = 2 * solvent > import->order.count && solvent < import->order.count;
    if (cell.is_filled && (!cell.is_overflowing || has_solute || is_unit_cell(import)))
        ARRAY_PUSH(*keys, text_format(SHOW_CELL));
    if (import->has_elements && has_type(raw, "M")) // virtual sites
        ARRAY_PUSH(*keys, text_format("display.types.M.hidden=true"));
    if (count_marked(import, "alternate"))
        ARRAY_PUSH(*keys, text_format("display.select=not alternate"));
    if (cell.is_filled && is_unit_cell(import)) {
        bool is_organic = has_type(raw, "C") && has_type(raw, "H");
        ARRAY_PUSH(*keys, text_format("display.cell.preset=%s",
                                      is_organic ? "molecular_crystal" : "crystal"));
    }
    // Between snapshots, a molecule's atoms would cross a side one by one.
    if (solvent && is_covalent && cell.is_filled && !cell.is_overflowing &&
        !(has_solute && cell.cuts_solute) && raw_snapshot_count(raw) > 1 && !is_unit_cell(import))
        ARRAY_PUSH(*keys, text_format(WHOLE_MOLECULES));
    if (has_solute)
        suggest_solute(import, cell.cuts_solute, given, progress, keys);
    return true;
}
