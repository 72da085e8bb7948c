// Chooses where a run's bonds come from, and the sizes of its balls and sticks.
#include "run/bonds/bonds.h"

#include "core/base/sort.h"
#include "core/model/cell_style.h"
#include "run/bonds/force_chains.h"
#include "run/bonds/listed_bonds.h"
#include "run/bonds/neighbor_search.h"
#include "run/bonds/stored_bonds.h"
#include "run/bonds/styles.h"
#include "run/interpolator.h"

// An atom's ball is a part of its covalent radius, and so many angstroms more, which keeps hydrogen
// in sight.
#define ATOM_SCALE 0.33
#define ATOM_OFFSET 0.14
#define MAX_ATOMIC_STICK 0.13

// Other balls shrink toward this fraction of a bond's length, but by no more than MIN_SCALE.
#define BALL_FRACTION 0.27
#define MIN_SCALE 0.54

// Of the smaller balls' radius.
#define STICK_FRACTION 0.45

// Among this many bodies, slender sticks would be a haze, thinner than a pixel. So from the first
// count to the second, sizes grow to those that follow.
enum { MIN_CROWD = 20000, FULL_CROWD = 500000 };
#define CROWD_BALL_SCALE 0.8
#define CROWD_STICK_FRACTION 0.55

// A run with more bodies is taken to be of spheres that touch, and its bonds are not measured.
enum { MAX_MEASURED_BODIES = 5000, MAX_SAMPLED_BODIES = 255 };

struct Bonds {
    Run run;
    Pool *pool;
    const BondFile *file;            // NULL if they go by distance, or are the run's own
    bool are_stored, go_by_distance; // both hold if the trajectory lists only some
    Cutoffs cutoffs;
    ForceChains chains; // zeroed unless they are force chains
    Bond look;
    double ball_offset, ball_scale;
};

struct BondScratch {
    NeighborSearch search;
    ForceScratch forces;
    StoredBondScratch stored;
};

bool bonds_are_wanted(const Scene *scene) {
    return bond_style_source(styles_bonds(scene)) != BONDS_NONE || styles_use_own_contacts(scene);
}

bool bonds_need_whole_run(const Scene *scene) { return styles_use_own_contacts(scene); }

// A quantile of the radii of the bodies that can bond; 0 if there are none.
static double sample_radius(const Model *model, double quantile) {
    double radii[MAX_SAMPLED_BODIES];
    size_t count = 0, total = model->bodies.count;
    // The factor is prime, so the sample is in step with no lattice.
    for (size_t i = 0; i < total && count < MAX_SAMPLED_BODIES; i++) {
        const Body *body = &model->bodies.items[i * 2654435761U % total];
        if (body_can_bond(body))
            radii[count++] = vec3_middle_component(body->shape.half);
    }
    sort_doubles(radii, count);
    return count ? radii[(size_t)(quantile * (double)(count - 1))] : 0;
}

// The median in the first keyframe, or NaN if that has none.
static bool measure_length(const Bonds *bonds, double *length, Error *error) {
    Interpolator interpolator = {0};
    Frame *frame = &interpolator.frame;
    BondScratch *scratch = NULL;
    bool ok = interpolator_read_keyframe(&interpolator, &bonds->run, 0, error) &&
              bonds_fill(bonds, &scratch, frame, error);
    size_t count = ok ? frame->bonds.count : 0;
    double *lengths = memory_new(count, sizeof *lengths);
    for (size_t i = 0; i < count; i++) {
        const float *span = frame->bonds.items[i].span;
        lengths[i] = vec3_length((Vec3){span[0], span[1], span[2]});
    }
    sort_doubles(lengths, count);
    *length = count ? lengths[count / 2] : NAN;
    free(lengths);
    bond_scratch_destroy(scratch);
    interpolator_free(&interpolator);
    return ok;
}

static double ball_radius(const Bonds *bonds, double radius) {
    return scalar_min(radius, bonds->ball_offset + bonds->ball_scale * radius);
}

// From 0 to 1.
static double crowding_of(const RunDesc *desc) {
    Vec3 copies = scene_cell_style(&desc->scene).replicate;
    double bodies = (double)desc->model.bodies.count * copies.x * copies.y * copies.z;
    return scalar_log(scalar_clamp(bodies, MIN_CROWD, FULL_CROWD) / MIN_CROWD) /
           scalar_log((double)FULL_CROWD / MIN_CROWD);
}

static bool choose_sizes(Bonds *bonds, const BondStyle *style, Error *error) {
    const RunDesc *desc = &bonds->run.desc;
    const Finding *radii = model_finding(&desc->model, "radius");
    double angstrom = cutoffs_angstrom(desc), scale = desc->scene.display->radius_scale;
    bool is_sized = styles_has_given_radii(desc) || !isnan(scale);
    if (!is_sized && angstrom > 0 && radii && strcmp(radii->value, "elements") == 0) {
        bonds->ball_offset = ATOM_OFFSET * angstrom;
        bonds->ball_scale = ATOM_SCALE;
    } else if (!is_sized) {
        double length = NAN;
        if (desc->model.bodies.count <= MAX_MEASURED_BODIES &&
            !measure_length(bonds, &length, error))
            return false;
        double wanted = BALL_FRACTION * length / sample_radius(&desc->model, 0.5);
        bonds->ball_scale = scalar_clamp(number_or(wanted, 0), MIN_SCALE, 1);
    }
    double crowding = crowding_of(desc);
    bonds->ball_offset *= 1 - crowding;
    bonds->ball_scale += crowding * scalar_max(CROWD_BALL_SCALE - bonds->ball_scale, 0);
    double small = number_or(scale, 1) *
                   ball_radius(bonds, sample_radius(&desc->model, angstrom > 0 ? 0 : 0.1));
    double stick =
        scalar_min(STICK_FRACTION * small, angstrom > 0 ? MAX_ATOMIC_STICK * angstrom : INFINITY);
    bonds->look.radius =
        (float)number_or(style->radius, stick + crowding * (CROWD_STICK_FRACTION * small - stick));
    if (vec3_is_given(style->color))
        bond_set_color(&bonds->look, style->color);
    return true;
}

// It looks at the keyframe with the most contacts.
static bool find_force_column(const Bonds *bonds, ForceColumn *column, Error *error) {
    const RowRange *rows = bonds->file->rows;
    size_t best = 0;
    for (size_t k = 0; k < bonds->run.tpk->keyframes.count; k++)
        best = rows[k].end - rows[k].first > rows[best].end - rows[best].first ? k : best;
    Interpolator interpolator = {0};
    bool ok = interpolator_read_keyframe(&interpolator, &bonds->run, best, error);
    Cell *cell = &interpolator.frame.cell;
    cell->wraps |= styles_unwrapped_edges(&bonds->run.desc.model);
    cell->wraps = cell_valid_wraps(cell);
    ok = ok && force_column_find(bonds->file, rows[best], &interpolator.frame, column, error);
    interpolator_free(&interpolator);
    return ok;
}

static bool set_up_chains(Bonds *bonds, ForceColumn column, Error *error) {
    const ForceChainStyle *style = styles_force_chains(&bonds->run.desc.scene);
    bonds->chains = (ForceChains){&bonds->run, bonds->file, column};
    return force_chains_measure(&bonds->chains, style, sample_radius(&bonds->run.desc.model, 0.5),
                                error);
}

// If nobody asked for force chains, a file with no clear force gives plain bonds.
static bool set_up(Bonds *bonds, const Progress *progress, Error *error) {
    const RunDesc *desc = &bonds->run.desc;
    const BondStyle *style = styles_bonds(&desc->scene);
    ForceColumn column = {0};
    if (styles_use_own_contacts(&desc->scene))
        return set_up_chains(bonds, column, error);
    bonds->are_stored = styles_use_stored_bonds(style, &desc->model);
    bonds->go_by_distance = bond_style_source(style) != BONDS_FROM_FILE;
    if (bonds->are_stored && !stored_bonds_are_partial(&bonds->run, &bonds->go_by_distance, error))
        return false;
    if (bond_style_source(style) != BONDS_FROM_FILE)
        return (!bonds->go_by_distance || cutoffs_build(&bonds->cutoffs, style, desc, error)) &&
               choose_sizes(bonds, style, error);
    bonds->file = style->loaded;
    if (bonds->file->value_names.count) {
        if (find_force_column(bonds, &column, error))
            return set_up_chains(bonds, column, error);
        if (!styles_force_chains(&desc->scene)->is_implied)
            return false;
        progress_warn(progress, WARNING_ORDINARY, "%s; they are drawn as plain bonds",
                      error->message);
    }
    return choose_sizes(bonds, style, error);
}

Bonds *bonds_create(const Run *stored, Pool *pool, const Progress *progress, Error *error) {
    Bonds *bonds = memory_new(1, sizeof *bonds);
    *bonds = (Bonds){*stored, pool, .look.force = NAN, .ball_scale = 1};
    if (set_up(bonds, progress, error))
        return bonds;
    bonds_destroy(bonds);
    return NULL;
}

void bonds_destroy(Bonds *bonds) {
    if (bonds)
        cutoffs_free(&bonds->cutoffs);
    free(bonds);
}

bool bonds_fill(const Bonds *bonds, BondScratch **scratch, Frame *frame, Error *error) {
    const Run *run = &bonds->run;
    if (!*scratch)
        *scratch = memory_new(1, sizeof **scratch);
    if (bonds->chains.run)
        return force_chains_fill(&bonds->chains, &(*scratch)->forces, frame, error);
    if (bonds->file) {
        RowRange rows = bonds->file->rows[interpolator_keyframes_around(run, frame->time).before];
        listed_bonds_fill(bonds->file->pairs + rows.first, rows.end - rows.first, bonds->look,
                          bonds->pool, frame);
        return true;
    }
    SiteRequest request = {&run->desc.model, &bonds->cutoffs,
                           styles_bonding_cell(&run->desc, frame), bonds->pool};
    frame->bonds.count = 0;
    if (bonds->go_by_distance &&
        !neighbor_search_run(&(*scratch)->search, &request, bonds->look, frame, error))
        return FAIL_PREFIXED(error, "%s: ", run->desc.name);
    return !bonds->are_stored ||
           stored_bonds_fill(run, bonds->look, bonds->pool, &(*scratch)->stored, frame, error);
}

void bond_scratch_destroy(BondScratch *scratch) {
    if (!scratch)
        return;
    neighbor_search_free(&scratch->search);
    force_scratch_free(&scratch->forces);
    stored_bond_scratch_free(&scratch->stored);
    free(scratch);
}

void bonds_shrink_spheres(const Bonds *bonds, Frame *frame) {
    for (size_t i = 0; bonds->ball_scale < 1 && i < frame->states.count; i++)
        frame->states.items[i].radius = ball_radius(bonds, frame->states.items[i].radius);
}

const ForceScale *bonds_force_scale(const Bonds *bonds) {
    return bonds->chains.run ? &bonds->chains.scale : NULL;
}

void bonds_share_force_scale(Bonds *a, Bonds *b) {
    if (a->chains.run && b->chains.run)
        force_chains_share_scale(&a->chains, &b->chains);
}
