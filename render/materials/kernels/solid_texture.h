// Solid textures: wood, masonry and grass, each with its colour, relief and roughness.
#pragma once

#include "render/materials/kernels/finish.h"
#include "render/materials/kernels/pattern_context.h"
#include "render/materials/material.h"

// `finish` comes with the material's colour and roughness, and no relief.
void KERNEL_VARIANT(solid_texture_eval)(const RenderPattern *pattern, const PatternContext *ctx,
                                        Mask active, Finish *finish);

// Adds bumps and smudges to any other material. The context's unit is the size of a bump.
void KERNEL_VARIANT(noise_relief_eval)(const RenderPattern *pattern, const PatternContext *ctx,
                                       Mask active, Finish *finish);

// The colour and relief of a crack's face. The context's unit is about the body's thickness, and
// fibres run along `grain`, unless that is zero.
void KERNEL_VARIANT(broken_face_eval)(const PatternContext *ctx, Real3 grain, Mask active,
                                      Finish *finish);
