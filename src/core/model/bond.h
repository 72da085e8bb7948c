// Bonds: the cylinders between bodies that show a molecule's structure, or a force chain.
#pragma once

#include "core/model/frame.h"

// As a bond's `b`: it ends at a point, such as a contact with a wall.
#define BOND_NO_BODY UINT32_MAX

// It is drawn as two halves, from `a` along span / 2 and from `b` along -span / 2. These meet
// unless it crosses a periodic boundary. With BOND_NO_BODY, the half from `a` takes the whole span.
typedef struct Bond {
    uint32_t a, b; // ids of bodies that are in the frame
    float span[3]; // from a's centre to that of b, or of its periodic image
    float radius;
    float force;      // NaN unless it is part of a force chain
    uint8_t color[3]; // sRGB, if `has_color`; otherwise each half has its body's colour
    bool has_color;
} Bond;
