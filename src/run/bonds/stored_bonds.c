#include "run/bonds/stored_bonds.h"

#include "run/bonds/cutoffs.h"
#include "run/bonds/listed_bonds.h"
#include "run/interpolator.h"

// A list for so few atoms is taken as it is.
enum { MAX_SMALL_MOLECULE = 50 };

_Static_assert(sizeof(BodyPair) == 2 * sizeof(uint32_t), "a list of ids is a list of pairs");

static bool read_list(const Run *run, size_t keyframe, StoredBondScratch *scratch, Error *error) {
    return tpk_read_connectivity(run->tpk, &run->desc.model, CONNECTIVITY_BONDS, keyframe,
                                 &scratch->list, error);
}

// Returns how many bodies it marks.
static size_t mark_listed(const Model *model, StoredBondScratch *scratch) {
    scratch->is_listed.count = 0;
    ARRAY_EXTEND(scratch->is_listed, model->bodies.count);
    size_t count = 0;
    for (size_t i = 0; i < scratch->list.ids.count; i++) {
        uint8_t *mark = &scratch->is_listed.items[scratch->list.ids.items[i]];
        count += !*mark;
        *mark = true;
    }
    return count;
}

// Bonds that come and go are a reaction's, and are meant to be few.
bool stored_bonds_are_partial(const Run *run, bool *are_partial, Error *error) {
    const Model *model = &run->desc.model;
    *are_partial = false;
    if (model->bodies.count <= MAX_SMALL_MOLECULE || cutoffs_angstrom(&run->desc) == 0 ||
        run->tpk->lists[CONNECTIVITY_BONDS].count > 1)
        return true;
    StoredBondScratch scratch = {0};
    bool ok = read_list(run, run->tpk->keyframes.count - 1, &scratch, error);
    *are_partial = ok && 2 * mark_listed(model, &scratch) < model->bodies.count;
    stored_bond_scratch_free(&scratch);
    return ok;
}

bool stored_bonds_fill(const Run *run, Bond look, Pool *pool, StoredBondScratch *scratch,
                       Frame *frame, Error *error) {
    if (!read_list(run, interpolator_keyframes_around(run, frame->time).before, scratch, error))
        return false;
    scratch->others.count = 0;
    if (frame->bonds.count)
        mark_listed(&run->desc.model, scratch);
    for (size_t i = 0; i < frame->bonds.count; i++) {
        Bond bond = frame->bonds.items[i];
        if (!scratch->is_listed.items[bond.a] || !scratch->is_listed.items[bond.b])
            ARRAY_PUSH(scratch->others, bond);
    }
    const Indices *ids = &scratch->list.ids;
    listed_bonds_fill((const BodyPair *)ids->items, ids->count / 2, look, pool, frame);
    ARRAY_APPEND(frame->bonds, scratch->others);
    return true;
}

void stored_bond_scratch_free(StoredBondScratch *scratch) {
    free(scratch->list.ids.items);
    free(scratch->others.items);
    free(scratch->is_listed.items);
}
