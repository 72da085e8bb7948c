// Gathers a step's samples from every near pair, and tells new meetings from lasting ones.
#include "physics/solvers/level_set/impulse.h"

// An inelastic collision stops bodies up to a step's travel apart, and that is still one meeting.
static bool have_parted(const LevelSet *solver, const RigidBody *a, const RigidBody *b, Probe probe,
                        const Sample *samples, size_t count) {
    if (probe.separation <= watch_distance(a, b))
        return false;
    if (probe.separation > watch_distance(a, b) + room_to_move(solver, a, b))
        return true;
    for (size_t i = 0; i < count; i++)
        if (parting_speed(a->motion, b->motion, &samples[i]) <= leftover_speed(solver))
            return false;
    return count > 0;
}

static void add_touch(LevelSet *solver, uint32_t index, double fastest) {
    const World *world = solver->world;
    Pair *pair = &world->broad.pairs.items[index];
    const RigidBody *a = &world->bodies.items[pair->a], *b = &world->bodies.items[pair->b];
    Probe probe = {.separation = solver->separations.items[index], .step = solver->step};
    // A ball's one sample is cheap, so it allows for any speed that a collision could hand on.
    bool round = a->collider.shape.kind == SHAPE_SPHERE || b->collider.shape.kind == SHAPE_SPHERE;
    double speed = closing_speed_bound(a, b) + (round ? fastest : 0);
    probe.margin =
        watch_distance(a, b) + 2 * solver->step * (speed + world->gravity * solver->step);
    Sample samples[MAX_SAMPLES_IN_A_PAIR];
    size_t count =
        probe.separation > probe.margin ? 0 : (size_t)interference_find(a, b, probe, samples);
    if ((a->grew || b->grew) && probe.separation < 0) // overlap from growth is no impact
        pair->flags |= PAIR_HAS_MET;
    else if (pair->flags & PAIR_HAS_MET && have_parted(solver, a, b, probe, samples, count))
        pair->flags &= ~(uint32_t)PAIR_HAS_MET;
    if (!count)
        return;
    ARRAY_PUSH(solver->touches, (Touch){.pair = index,
                                        .a = &solver->movers[pair->a],
                                        .b = &solver->movers[pair->b],
                                        .first = solver->points.count,
                                        .count = count,
                                        .grip = pair_grip(a, b)});
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(solver->points, (TouchPoint){.sample = samples[i]});
    touch_prepare(solver, &solver->touches.items[solver->touches.count - 1]);
}

// Fixed bodies have the last word in each sweep, so that no load presses a body through the floor.
void touches_gather(LevelSet *solver) {
    const World *world = solver->world;
    double fastest = fastest_speed(world);
    solver->touches.count = solver->points.count = 0;
    for (int with_fixed = 0; with_fixed < 2; with_fixed++)
        for (uint32_t i = 0; i < world->broad.pairs.count; i++) {
            const Pair *pair = &world->broad.pairs.items[i];
            bool fixed = !both_move(&world->bodies.items[pair->a], &world->bodies.items[pair->b]);
            if (fixed == with_fixed && isfinite(solver->separations.items[i]) &&
                !solver->sleepers[pair->a].asleep && !solver->sleepers[pair->b].asleep)
                add_touch(solver, i, fastest);
        }
    ARRAY_RESIZE(solver->every_touch, solver->touches.count);
    for (uint32_t i = 0; i < solver->touches.count; i++)
        solver->every_touch.items[i] = i;
}

void touches_note_meeting(LevelSet *solver, const Touch *touch, const Sample *sample, double speed,
                          double impulse) {
    World *world = solver->world;
    Pair *pair = &world->broad.pairs.items[touch->pair];
    if (pair->flags & PAIR_HAS_MET)
        return;
    pair->flags |= PAIR_HAS_MET;
    world_note_impact(
        world, (Impact){
                   .time = solver->step_start + scalar_clamp(sample->gap / speed, 0, solver->step),
                   .a = pair->a,
                   .b = pair->b,
                   .position =
                       vec3_add(world->bodies.items[pair->a].collider.pose.position, sample->arm_a),
                   .normal = sample->normal,
                   .speed = speed,
                   .impulse = impulse,
               });
}
