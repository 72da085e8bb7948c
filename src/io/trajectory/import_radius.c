// Guesses the size of spheres that have none, from their spacing.
#include "core/base/number_text.h"
#include "core/base/sort.h"
#include "io/trajectory/snapshot.h"
#include "io/trajectory/units.h"

enum { MAX_DISTANCES = 4000000, MAX_PROBES = 101, MIN_PROBES = 5 };

// A sphere with no radius is at most this fraction of the run's size, unless it is in a molecule.
#define MAX_RADIUS_FRACTION 0.04

// Of an atom of unknown element, m. Its nearest neighbour may be a virtual site, almost on top of
// it.
#define MIN_ATOM_RADIUS 0.9e-10

static double covalent_radius(const Import *import, const double *row) {
    const Element *element = import_element(import, row);
    return element ? element->radius : 0.5;
}

// The lower quartile of the distances between nearest neighbours: half of each, or for atoms, each
// over the sum of the two covalent radii.
static double spacing_in(const Import *import, const Snapshot *snapshot, bool as_atoms) {
    size_t count = snapshot->refs.count, probes = MAX_DISTANCES / (count + 1);
    probes = probes > MAX_PROBES ? MAX_PROBES : probes < MIN_PROBES ? MIN_PROBES : probes;
    probes = probes < count ? probes : count;
    double nearest[MAX_PROBES] = {INFINITY};
    for (size_t probe = 0; probe < probes; probe++) {
        const double *own = snapshot_row(snapshot, probe * count / probes), *neighbour = own;
        double square = INFINITY;
        for (size_t place = 0; place < count; place++) {
            Vec3 gap = vec3_sub(row_position(snapshot_row(snapshot, place)), row_position(own));
            if (vec3_dot(gap, gap) > 0 && vec3_dot(gap, gap) < square) {
                square = vec3_dot(gap, gap);
                neighbour = snapshot_row(snapshot, place);
            }
        }
        nearest[probe] =
            sqrt(square) /
            (as_atoms ? covalent_radius(import, own) + covalent_radius(import, neighbour) : 2);
    }
    sort_doubles(nearest, probes);
    return nearest[probes / 4];
}

static double to_two_digits(double number) {
    char text[NUMBER_TEXT_BYTES];
    snprintf(text, sizeof text, "%.1e", number);
    return strtod(text, NULL);
}

// 0 unless the file states a unit that suits atoms.
static double atomic_unit_metres(const RawTrajectory *raw) {
    char *unit = text_format("%s", raw->length_unit ? raw->length_unit : "");
    double metres = unit_metres(sv_from(unit));
    free(unit);
    return metres > 0 && metres < 1e-8 ? metres : 0;
}

// Atoms have their covalent radii, in angstroms unless the file or their spacing shows another
// unit.
static double atom_scale(const RawTrajectory *raw, double spacing) {
    double metres = atomic_unit_metres(raw);
    if (metres > 0) // in larger units, the element is only a label
        return 1e-10 / metres * raw->length_scale;
    double own_spacing = spacing / raw->length_scale;
    if (isinf(spacing) || (own_spacing > 0.7 && own_spacing < 4))
        return raw->length_scale;
    double largest =
        scalar_max(raw->length_scale, MAX_RADIUS_FRACTION * aabb3d_diagonal(raw->centres));
    return to_two_digits(scalar_min(spacing, largest));
}

bool import_guess_radius(Import *import, Snapshot *snapshot, Error *error) {
    const RawTrajectory *raw = &import->raw;
    double spacing = INFINITY;
    for (size_t third = 0; third < 3; third++) {
        size_t index = (raw_snapshot_count(raw) - 1) * third / 2;
        if (third && index == snapshot->index)
            continue;
        if (!snapshot_load(snapshot, import, index, error))
            return false;
        spacing = scalar_min(spacing, spacing_in(import, snapshot, import->has_elements));
    }
    ImportDefaults *defaults = &import->defaults;
    if (import->has_elements) {
        defaults->atom_scale = atom_scale(raw, spacing);
        defaults->radius = defaults->atom_scale / 2;
        return true;
    }
    bool is_molecule = raw->types.names.count > 1 && !intern_is_all_numbers(&raw->types) &&
                       raw->format != FORMAT_CSV;
    double radius = scalar_min(spacing, aabb3d_diagonal(raw->centres) *
                                            (is_molecule ? 0.5 : MAX_RADIUS_FRACTION));
    double metres = atomic_unit_metres(raw);
    if (raw->source_format && !raw->types.names.count && metres > 0)
        radius = scalar_max(radius, MIN_ATOM_RADIUS / metres * raw->length_scale);
    defaults->radius = radius > 0 ? to_two_digits(radius) : 0.5;
    return true;
}
