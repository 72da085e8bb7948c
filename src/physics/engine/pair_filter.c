// The collision filter: which pairs the scene and their joints let collide.
#include "physics/engine/joints.h"

FilterResult pair_filter(const Engine *engine, const Pair *pair) {
    const World *world = engine->world;
    if (!world_pair_collides(world, pair) || body_at(engine, pair->a)->is_ghost ||
        body_at(engine, pair->b)->is_ghost)
        return FILTER_IGNORES;
    FilterResult result = FILTER_COLLIDES;
    FOR_EACH_JOINT_OF(index, engine, is_dynamic(engine, pair->a) ? pair->a : pair->b) {
        const JointSim *joint = &engine->joints.items[*index];
        if (!joint_filters_pair(joint->def, pair->a, pair->b) || !joint_is_intact(joint))
            continue;
        if (joint->desc->type != JOINT_FIXED ||
            (isnan(joint->desc->break_force) && isnan(joint->desc->break_torque)))
            return FILTER_IGNORES;
        result = FILTER_IN_MORTAR;
    }
    return result;
}
