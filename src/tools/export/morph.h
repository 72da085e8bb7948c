// Reduces the motion of some points to a few principal modes, which become morph targets.
//
// The motion is given twice: to morph_learn, and after morph_fit to morph_follow.
#pragma once

#include "io/gltf/key_curve.h"

enum { MAX_MODES = 32 };

// Blender clamps weights to between 0 and 1, so a mode has a target for each way that it goes.
typedef struct {
    size_t mode;
    float amplitude;
} MorphTarget;

typedef struct {
    size_t size;      // points
    double tolerance; // on the distance of any point from its true place
    Float3 *rest;
    // Displacements from rest: one in every `stride` that were seen.
    ARRAY(float) samples;
    size_t max_samples, stride, seen;
    // Orthogonal, and scaled so that no point moves by more than 1.
    ARRAY(float) modes;
    KeyCurve amplitudes; // of the modes
    double error;        // the greatest, once it has been followed
    ARRAY(MorphTarget) targets;
    uint32_t sampler; // of the targets' weights, if there are any
} Morph;

Morph morph_make(const Float3 *rest, size_t size, double tolerance, size_t max_samples);
void morph_free(Morph *morph);

void morph_learn(Morph *morph, const Float3 *points);
void morph_fit(Morph *morph);
void morph_follow(Morph *morph, double file_time, const Float3 *points);

// Chooses the targets, and writes the sampler.
void morph_finish(Morph *morph, Glb *glb);

// Where the points are when that target alone has a weight of 1.
void morph_target_points(const Morph *morph, size_t target, Float3 *points);

// The weights at the start, as an array.
cJSON *morph_first_weights(const Morph *morph);
