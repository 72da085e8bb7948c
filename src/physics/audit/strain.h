// A soft body's volume ratios and principal stretches, from its tets' deformation gradients.
#pragma once

#include "core/model/frame.h"

// All are 1 at rest.
typedef struct {
    double volume;            // of the whole, over that at rest
    double min_volume;        // the same for any one tet; negative if it is inside out
    double shortest, longest; // the extreme stretches of any tet, in any direction
} Strain;

Strain strain_measure(const SoftBodyDesc *soft_desc, const JointSoftState *joint_soft);
