// Chooses how each material with an opacity under 1 is blended.
#pragma once

#include "render/materials/material.h"

// Of the bodies and parts that are blended, but for planes.
typedef struct {
    size_t all, fixed;
} BlendedCounts;

BlendedCounts opacity_count_bodies(const Scene *scene, const Model *model);

// Completes the BodyDesc's material from its opacity, and notes that in the table.
void opacity_classify(MaterialTable *materials, const BlendedCounts *counts, const BodyDesc *desc,
                      RenderMaterial *material);
