// Resolves a scene key, such as camera.follow, to the id range of a body or a generated group.
#pragma once

#include "core/base/error.h"
#include "core/model/frame.h"

// The ids from `first` up to, but not including, `end`, and the pieces of those bodies.
typedef struct {
    uint32_t first, end;
    uint32_t first_piece, piece_count; // as in the model
    const Piece *pieces;
} Target;

// It includes the walls of the bounds.
#define TARGET_ANY ((Target){0, BOUNDS_ID})

static inline bool target_has(Target target, uint32_t id) {
    if (target.end == BOUNDS_ID || (id >= target.first && id < target.end))
        return true;
    uint32_t piece = id - target.first_piece;
    return piece < target.piece_count && target.pieces[piece].parent >= target.first &&
           target.pieces[piece].parent < target.end;
}

static inline Target target_of_body(const Model *model, uint32_t id) {
    return (Target){id, id + 1, model->first_piece, (uint32_t)model->pieces.count,
                    model->pieces.items};
}

// For a loop over its bodies and then all the model's pieces, of which target_has tells its own.
static inline uint32_t target_next(Target target, uint32_t id) {
    return id + 1 == target.end && target.end <= target.first_piece ? target.first_piece : id + 1;
}

static inline uint32_t target_limit(Target target) {
    return target.piece_count && target.end <= target.first_piece
               ? target.first_piece + target.piece_count
               : target.end;
}

// By a body's name, a group's name, or an index into the scene's `bodies`, in that order. A key
// that was left out gives TARGET_ANY.
bool target_find(const Scene *scene, const Model *model, NumberOrName key, Target *target,
                 Error *error);

// Copies the time, the target's states and the impacts that it takes part in.
void target_extract(Target target, const Frame *frame, Frame *part);
