// Materials that a scene may use without describing them.
#pragma once

#include "core/model/scene.h"

// Of a material that has no preset, which breaks like brick.
#define PLAIN_STRENGTH .strength = 4e6, .young = 5e9

// NULL-terminated.
extern const char *const PRESET_NAMES[];

// NULL if there is none of that name.
const Material *preset_named(const char *name);

// For a body with no material: the default physics, and an appearance that shows its shape and its
// spin.
const Material *preset_for_body(const BodyDesc *desc);

// The same for what is drawn of a joint, and for a sling's bands and pouch.
const Material *preset_for_joint(const JointDesc *desc);
const Material *preset_for_sling(void);
