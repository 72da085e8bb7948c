#include "scene/joint_checks.h"

#include "core/model/scene.h"

static bool refuse_key(const Place *place, const char *key, const char *why, Error *error) {
    Place at = place_of_key(place, key);
    return !at.node || FAIL_AT(&at, error, "%s", why);
}

static bool check_bodies(const JointDesc *plan, const Place *place, Error *error) {
    Place bodies = place_of_key(place, "bodies");
    if (plan->bodies.count == 0 || (plan->join == JOIN_PAIR && plan->bodies.count > 2))
        return FAIL_AT(&bodies, error,
                       "expected two bodies, or one that is joined to the world. To join more, set "
                       "\"join\" to \"chain\" or \"touching\"");
    if (plan->join != JOIN_TOUCHING &&
        !refuse_key(place, "gap", "this key needs \"join\": \"touching\"", error))
        return false;
    const char *why = "each of these joints finds its own place, so none can be given";
    if (plan->join != JOIN_PAIR)
        return refuse_key(place, "anchor", why, error) && refuse_key(place, "from", why, error);
    return plan->bodies.count == 2 || !joint_is_line(plan) || vec3_is_given(plan->anchor) ||
           FAIL_AT(place, error,
                   "the key \"anchor\" is missing (where it is tied to the world, m)");
}

bool check_joint(const void *value, const Place *place, Error *error) {
    const JointDesc *plan = value;
    if (plan->type == JOINT_HINGE && !vec3_is_given(plan->axis))
        return FAIL_AT(place, error, "the key \"axis\" is missing (what the hinge turns about)");
    if (plan->type == JOINT_SPRING && isnan(plan->stiffness))
        return FAIL_AT(place, error, "the key \"stiffness\" is missing (N/m)");
    if (plan->min > plan->max)
        return FAIL_AT(place, error, "\"min\" must not be above \"max\"");
    if (plan->type == JOINT_FIXED && isnan(plan->turn_stiffness) &&
        !refuse_key(place, "turn_damping",
                    "a fixed joint turns only if it has a \"turn_stiffness\"", error))
        return false;
    return (!isnan(plan->stiffness) ||
            refuse_key(place, "damping", "a joint gives only if it has a \"stiffness\"", error)) &&
           check_bodies(plan, place, error);
}

bool check_sling(const void *value, const Place *place, Error *error) {
    const Sling *sling = value;
    return vec3_distance(sling->left, sling->right) > 0 ||
           FAIL_AT(place, error, "\"left\" and \"right\" must be apart");
}
