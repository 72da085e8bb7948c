// The pieces of bodies that have broken. They are the last bodies of a simulated run's Model, in
// the order of their breaks, and a body's own have consecutive ids.
#pragma once

#include "core/model/frame.h"

// Adds a piece, with a copy of its points. Returns false if they span no volume.
bool model_add_piece(Model *model, Piece piece, double mass);

void model_drop_pieces(Model *model);

// The shape of the body that it came from, as it broke.
static inline Shape piece_whole_shape(const Model *model, const Piece *piece) {
    Shape shape = model->bodies.items[piece->parent].shape;
    shape.half = piece->whole_half;
    return shape;
}

// The direction of the grain, were it of wood, as the renderer lays it.
static inline Vec3 shape_grain(Shape shape) {
    Vec3 half = shape.half;
    return vec3_axis(shape.kind == SHAPE_CYLINDER || half.y > scalar_max(half.x, half.z) ? 1
                     : half.z > half.x                                                   ? 2
                                                                                         : 0);
}

// Whether a face of its hull is a crack, and no part of the whole body's surface.
bool piece_face_is_broken(const Model *model, const Piece *piece, uint32_t face);

// For a body that is absent from the keyframe: its state as it broke, since the keyframe before.
// NULL if it did not.
const Bounce *frame_find_break(const Frame *frame, uint32_t id);
