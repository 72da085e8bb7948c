// The line that is drawn for a joint: a rod, a rope that sags when it is slack, or a coil.
#pragma once

#include "core/model/model.h"

enum { MAX_CORD_LINKS = 400 };

// It is drawn as a chain of capsules.
typedef struct {
    const Joint *joint;
    const JointDesc *plan;
    double radius; // at rest, m
    int links;
    int turns; // of a coil
} Cord;

// Most joints are not.
bool joint_is_drawn(const Scene *scene, const Joint *joint);

// The more cords there are, the fewer links each gets.
Cord cord_for(const Scene *scene, const Model *model, const Joint *joint, size_t cords);

// Sets the links' ends, of which there is one more than links, from the joint's frames in the
// world. Returns the radius that it now has.
double cord_lay(const Cord *cord, const Scene *scene, const Indices *planes, const Pose ends[ENDS],
                Vec3 *points);
