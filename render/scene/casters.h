// Chooses the bodies that photons are aimed at.
#pragma once

#include "render/scene/frame_scene.h"

// Metal with a larger GGX alpha spreads light so widely that light sampling finds it.
#define MAX_CASTER_ALPHA 0.1f

// A ClearBox or FlatMirror is taken to be perfectly smooth up to this.
#define MAX_FLAT_ROUGHNESS 0.05f

// The instances' transforms and the lights must be ready. It empties the photon maps.
void casters_choose(FrameScene *frame_scene, size_t instances, Vec3 camera);

// An instance's bounding box in the middle of the shutter interval.
typedef struct {
    Vec3 centre, half;
    Mat3 axes;
    double travel; // how far it moves in that interval, m
} InstanceBox;

InstanceBox instance_box(const FrameScene *frame_scene, uint32_t instance);

void caustics_free(Caustics *caustics);
