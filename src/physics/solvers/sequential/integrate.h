// Position integration of one body. It is inline, for the loop over free bodies.
#pragma once

#include "physics/solvers/sequential/sequential.h"

// Integrates the body over the step. `mean` moves it, and `end` is its velocity afterwards.
static inline void sequential_integrate(const Sequential *solver, uint32_t index, Twist mean,
                                        Twist end) {
    RigidBody *body = body_at(solver, index);
    const PathOffset *offset = path_offset(solver, index);
    Pose *pose = &body->collider.pose, start = *pose;
    pose->position =
        vec3_add(pose->position, vec3_add_scaled(offset->translation, mean.velocity, solver->step));
    if (!vec3_is_zero(mean.spin) || !vec3_is_zero(end.spin) || !vec3_is_zero(offset->rotation)) {
        Quat latest = latest_orientation(solver, index);
        // What contacts add to the spin counts from the start of the step, not the last impact.
        pose->orientation = quat_integrate(
            latest, vec3_scale(vec3_sub(mean.spin, body->motion.spin), offset->time));
        rigid_body_integrate_rotation(body, solver->step - offset->time, &pose->orientation,
                                      &mean.spin);
        end.spin = rigid_body_transport_spin(body, end.spin, latest, pose->orientation);
    }
    body->motion = end;
    world_clamp_to_bounds(solver->world, body);
    solver->sims[index].integrated = true;
    if (body->sweep_radius > 0) {
        Quat rotation = quat_mul(pose->orientation, quat_inverse(start.orientation));
        double chord = 2 * body->sweep_radius * vec3_length(quat_vector_part(rotation));
        solver->sims[index].travel =
            (float)scalar_min(vec3_distance(pose->position, start.position) + chord, body->size);
    }
}
