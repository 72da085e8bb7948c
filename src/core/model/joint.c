// Joint type names, and the sling's launch direction.
#include "core/model/joint.h"

const char *const JOINT_NAMES[] = {"ball",     "hinge", "fixed",  "slider",
                                   "distance", "rope",  "spring", NULL};

Vec3 sling_aim(const Sling *sling, Vec3 gravity) {
    Vec3 across = vec3_normalize(vec3_sub(sling->right, sling->left));
    Vec3 up = vec3_is_zero(gravity) ? vec3_axis(1) : vec3_negate(gravity);
    Vec3 level = vec3_normalize(vec3_cross(up, across));
    SinCos rise = scalar_sin_cos_turns(sling->angle / 360);
    return vec3_add_scaled(vec3_scale(level, rise.cos), vec3_cross(across, level), rise.sin);
}
