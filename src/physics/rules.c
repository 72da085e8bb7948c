// Rule evaluation: the `collision`, `quiet` and `touch` triggers.
#include "physics/rules.h"

#include "core/model/input_limits.h"

static Tint change_tint(Tint tint, const ColorChange *change) {
    if (!change)
        return tint;
    return (Tint){vec3_sub(tint.keep, vec3_mul(change->by, tint.keep)),
                  vec3_add(tint.add, vec3_mul(change->by, vec3_sub(change->toward, tint.add)))};
}

static void change_radius(World *world, uint32_t id, const RadiusChange *change) {
    RigidBody *body = &world->bodies.items[id];
    if (!change || body->collider.shape.kind != SHAPE_SPHERE || world->model->bodies.items[id].soft)
        return;
    double old = shape_radius(body->collider.shape);
    double radius = scalar_max(old + change->by * (change->toward - old), MIN_SIZE);
    rigid_body_set_shape(body, shape_sphere(radius));
    // The surface keeps its speed, so rotational energy is unchanged and a rolling ball rolls on.
    body->motion.spin = vec3_scale(body->motion.spin, old / radius);
    body->resized = true;
    if (radius > old) {
        body->grew = true;
        world_depenetrate(world, id);
    }
}

static uint32_t times_fired(const Rule *rule, const RigidBody *body, const RuleState *rule_state) {
    if (rule->on == ON_COLLISION)
        return body->hit_count;
    return rule->on == ON_QUIET && !body->hit_count &&
           rule_state->quiet_ticks % (uint32_t)rule->ticks == 0;
}

// Lying on a fixed body, such as the ground, does not count; being inside one does.
static bool touches_another(const World *world, uint32_t id) {
    FOR_EACH_PAIR_OF(index, &world->broad_phase, id) {
        const Pair *pair = &world->broad_phase.pairs.items[index];
        const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
        double threshold = !pair_both_move(a, b)        ? -OVERLAP_SLOPS * pair_slop(a, b)
                           : world->physics->collisions ? pair_slop(a, b)
                                                        : 0;
        if (!rigid_body_is_wall(b) && !a->absent && !b->absent &&
            world_separation(world, pair) < threshold)
            return true;
    }
    return false;
}

static void show_touches(const Rule *rule, World *world, Frame *frame) {
    world_update_pairs(world, 0);
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        BodyState *state = frame_find(frame, id);
        if (touches_another(world, id))
            state->tint = change_tint(state->tint, rule->color);
    }
}

void rules_apply(const Scene *scene, World *world, RuleState *states, Frame *frame) {
    const Rule *rules = scene->rules.items;
    for (size_t i = 0; i < world->moving.count; i++) {
        uint32_t id = world->moving.items[i];
        RigidBody *body = &world->bodies.items[id];
        RuleState *rule_state = &states[id];
        rule_state->quiet_ticks = body->hit_count ? 0 : rule_state->quiet_ticks + 1;
        for (size_t k = 0; k < scene->rules.count; k++) {
            for (uint32_t n = times_fired(&rules[k], body, rule_state); n > 0; n--) {
                rule_state->tint = change_tint(rule_state->tint, rules[k].color);
                change_radius(world, id, rules[k].radius);
            }
        }
        body->hit_count = 0;
        frame_find(frame, id)->tint = rule_state->tint;
    }
    for (size_t k = 0; k < scene->rules.count; k++)
        if (rules[k].on == ON_TOUCH)
            show_touches(&rules[k], world, frame);
}
