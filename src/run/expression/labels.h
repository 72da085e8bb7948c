// The labels that put bodies in categories: types, materials, groups and elements.
#pragma once

#include "run/expression/variables.h"

// Each of these three has a label for every item of the scene's `bodies`.
Labels labels_of_groups(const Scene *scene, Arena *arena);
Labels labels_of_materials(const Scene *scene, Arena *arena);
// A scene's type is a material and a shape, less whichever all the moving bodies share.
Labels labels_of_scene_types(const Scene *scene, Arena *arena);

// The chemical symbol for each type, or its own label if it names no element.
Labels labels_of_elements(const TextList *types, Arena *arena);

bool labels_have(Labels labels, const char *label);

// The first few that differ, with commas between. The caller frees it.
char *labels_describe(Labels labels);

// The number that the whole label spells, or NaN.
double label_number(const char *label);

// The number that stands for it among an expression's values: 53 bits of its hash, or NaN for "".
double label_code(const char *label);
