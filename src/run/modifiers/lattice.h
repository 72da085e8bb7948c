// A cell's lattice: fractional coordinates and nearest images, for points at any distance from it.
#pragma once

#include "core/model/frame.h"

typedef struct {
    Cell cell;
    Vec3 reciprocals[3]; // zero along an edge that is not periodic
} Lattice;

static inline Lattice lattice_of(const Cell *cell) {
    Lattice lattice = {*cell};
    for (int edge = 0; edge < 3; edge++)
        if (cell->wraps >> edge & 1)
            lattice.reciprocals[edge] = cell_reciprocal(cell, edge);
    return lattice;
}

// How many of each periodic edge a displacement spans.
static inline Vec3 lattice_span(const Lattice *lattice, Vec3 displacement) {
    const Vec3 *reciprocals = lattice->reciprocals;
    return (Vec3){vec3_dot(displacement, reciprocals[0]), vec3_dot(displacement, reciprocals[1]),
                  vec3_dot(displacement, reciprocals[2])};
}

static inline Vec3 lattice_fractions(const Lattice *lattice, Vec3 point) {
    return lattice_span(lattice, vec3_sub(point, lattice->cell.origin));
}

static inline Vec3 vec3_floor(Vec3 a) { return (Vec3){floor(a.x), floor(a.y), floor(a.z)}; }

// The whole numbers of edges that come nearest to a displacement.
static inline Vec3 lattice_images(const Lattice *lattice, Vec3 displacement) {
    return vec3_floor(vec3_add(lattice_span(lattice, displacement), vec3_splat(0.5)));
}

// With no images, the point keeps its very bits.
static inline Vec3 lattice_move(const Lattice *lattice, Vec3 point, Vec3 images) {
    return vec3_is_zero(images) ? point : vec3_add(point, cell_translation(&lattice->cell, images));
}

// Walls and floors stay where the scene has them, and have no images.
static inline bool body_has_images(const Body *body) {
    return !body->fixed && body->shape.kind != SHAPE_PLANE;
}

// In a centre of mass. Bodies of unknown mass count alike.
static inline double body_weight(const BodyState *state, const Body *body) {
    double mass = body_state_mass(state, body);
    return mass > 0 && isfinite(mass) ? mass : 1;
}

typedef ARRAY(Vec3) Positions;
