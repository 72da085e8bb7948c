// The periodic table: each chemical element's CPK colour, covalent radius and atomic weight.
#pragma once

#include "core/base/text.h"
#include "core/model/model.h"

typedef struct {
    char symbol[4];
    uint32_t color; // 0xrrggbb
    double radius;  // angstroms
    double mass;    // daltons
} Element;

// The element that an atom's label names, such as "Fe", "FE", "Fe2+" or "C_3"; or NULL.
const Element *element_find(const char *label);

// Whether most of a run's types are elements, and so are not just letters such as A, B and C.
bool elements_name_types(const TextList *types);

// The finding that a run's types only look like elements, as a coarse-grained model's W or NC3 do.
#define NO_ELEMENTS_TOPIC "bead_types"

bool model_has_elements(const Model *model);
