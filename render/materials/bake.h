// Evaluates a material at given points of a surface, to bake it into textures.
#pragma once

#include "render/materials/material.h"

// In object space. The first two are given, and the rest are results.
typedef struct {
    Float3 point, normal;
    Float3 color; // linear
    Float3 slope; // the gradient of the relief's height
    float roughness;
} BakeTexel;

typedef struct {
    const MaterialTable *materials;
    const RenderMaterial *material; // it must have a pattern
    Shape shape;
    double pattern_size, texel_size; // m
    Float3 color;                    // the body's, linear
    uint32_t id;                     // the body's, which seeds its noise
} BakeJob;

typedef void BakeKernel(const BakeJob *job, BakeTexel *texels, size_t count);
