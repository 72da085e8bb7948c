// Repeats a frame along its cell's edges, with the bonds and faces joined from copy to copy.
#pragma once

#include "core/model/bond.h"
#include "core/model/cell_style.h"
#include "run/modifiers/lattice.h"

// The copies' ids follow the stored ones, a cell at a time. A zeroed Replicas is none.
typedef struct {
    CellStyle style;
    uint32_t slots[3]; // along each edge, with one more for any boundary atoms
    uint32_t stored_count;
    Indices originals; // the ids of the bodies that have copies
    Indices ranks;     // in that list, by stored id; UINT32_MAX for the others
    Body *bodies;
} Replicas;

// Buffers for one thread. A zeroed one is ready.
typedef struct {
    Bytes faces; // by stored id; bit k: it lies on the low face across edge k
    ARRAY(Bond) bonds;
} ReplicaScratch;

// How many bodies the model would have. Boundary atoms are counted along every edge of `wraps`.
double replicas_body_count(const CellStyle *style, uint64_t wraps, const Model *model);

// Gives the model the copies too. It then borrows its bodies from `replicas`.
void replicas_build(Replicas *replicas, const CellStyle *style, uint64_t wraps, Model *model);
void replicas_free(Replicas *replicas);

// Gives `model`, which has the copies, bodies from the arena, no two of which share a name.
void replicas_name_copies(const Replicas *replicas, Model *model, Arena *arena);

static inline uint32_t replicas_original(const Replicas *replicas, uint32_t id) {
    return !replicas->bodies || id < replicas->stored_count
               ? id
               : replicas->originals
                     .items[(id - replicas->stored_count) % replicas->originals.count];
}

// The frame's cell becomes the supercell. `anchors` are by state, and only for boundary atoms: the
// point that decides whether it is one, which must be wrapped already.
void replicas_apply(const Replicas *replicas, Frame *frame, const Vec3 *anchors,
                    ReplicaScratch *scratch);

void replica_scratch_free(ReplicaScratch *scratch);
