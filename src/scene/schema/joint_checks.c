// Validates the keys that each kind of joint needs or excludes.
#include "scene/schema/joint_checks.h"

#include "core/model/scene.h"

static bool reject_key(const JsonLocation *location, const char *key, const char *reason,
                       Error *error) {
    JsonLocation at = location_of_key(location, key);
    return !at.node || FAIL_AT(&at, error, "%s", reason);
}

static bool check_bodies(const JointDesc *desc, const JsonLocation *location, Error *error) {
    JsonLocation bodies = location_of_key(location, "bodies");
    if (desc->bodies.count == 0 || (desc->join == JOIN_PAIR && desc->bodies.count > 2))
        return FAIL_AT(&bodies, error,
                       "expected two bodies, or one that is joined to the world. To join more, set "
                       "\"join\" to \"chain\" or \"touching\"");
    if (desc->join != JOIN_TOUCHING &&
        !reject_key(location, "gap", "this key needs \"join\": \"touching\"", error))
        return false;
    const char *reason = "each of these joints finds its own place, so none can be given";
    if (desc->join != JOIN_PAIR)
        return reject_key(location, "anchor", reason, error) &&
               reject_key(location, "from", reason, error);
    return desc->bodies.count == 2 || !joint_is_distance_type(desc) ||
           vec3_is_given(desc->anchor) ||
           FAIL_AT(location, error,
                   "the key \"anchor\" is missing (where it is tied to the world, m)");
}

static bool check_motor(const JointDesc *desc, const JsonLocation *location, Error *error) {
    JsonLocation motor = location_of_key(location, "motor");
    return desc->type == JOINT_SLIDER
               ? reject_key(&motor, "torque",
                            "a slider's motor pushes, so its limit is \"force\", N", error)
               : reject_key(&motor, "force",
                            "a hinge's motor turns, so its limit is \"torque\", N m", error);
}

bool check_joint(const void *value, const JsonLocation *location, Error *error) {
    const JointDesc *desc = value;
    if (desc->type == JOINT_HINGE && !vec3_is_given(desc->axis))
        return FAIL_AT(location, error, "the key \"axis\" is missing (what the hinge turns about)");
    if (desc->type == JOINT_SPRING && isnan(desc->stiffness))
        return FAIL_AT(location, error, "the key \"stiffness\" is missing (N/m)");
    if (desc->motor && !check_motor(desc, location, error))
        return false;
    if (desc->min > desc->max)
        return FAIL_AT(location, error, "\"min\" must not be above \"max\"");
    if (desc->type == JOINT_FIXED && isnan(desc->turn_stiffness) &&
        !reject_key(location, "turn_damping",
                    "a fixed joint turns only if it has a \"turn_stiffness\"", error))
        return false;
    return (!isnan(desc->stiffness) || desc->type == JOINT_SLIDER ||
            reject_key(location, "damping", "a joint gives only if it has a \"stiffness\"",
                       error)) &&
           check_bodies(desc, location, error);
}

bool check_sling(const void *value, const JsonLocation *location, Error *error) {
    const Sling *sling = value;
    return vec3_distance(sling->left, sling->right) > 0 ||
           FAIL_AT(location, error, "\"left\" and \"right\" must be apart");
}
