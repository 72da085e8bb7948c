// Carries cached forces from one step to the next.
#include "physics/solvers/coupled/warm_start.h"

void warm_start_match_points(const Coupled *solver, CoupledContact *contact) {
    for (const CoupledPoint *old = solver->old_points.items;
         old < solver->old_points.items + solver->old_points.count; old++) {
        CoupledPoint *nearest = NULL;
        double min_distance = INFINITY;
        for (CoupledPoint *point = contact->points; point < contact->points + contact->count;
             point++) {
            if (point->feature != old->feature || vec3_dot(point->normal, old->normal) < 0.9)
                continue;
            double distance = scalar_min(vec3_distance(point->local_a, old->local_a),
                                         vec3_distance(point->local_b, old->local_b));
            nearest = distance < min_distance ? point : nearest;
            min_distance = scalar_min(min_distance, distance);
        }
        for (int k = 0; nearest && k < 2; k++) {
            nearest->forces[k] = vec3_add(nearest->forces[k], old->forces[k]);
            nearest->resistances[k] = vec3_add(nearest->resistances[k], old->resistances[k]);
        }
    }
}

void warm_start_store_points(const Coupled *solver, SolveKind kind, double duration) {
    for (size_t i = 0; i < solver->node_points.count; i++)
        solver->node_points.items[i]->forces[kind] =
            vec3_scale(solver->node_solver.rows.items[i].contact.impulse, 1 / duration);
    for (size_t i = 0; i < solver->owners.count; i++) {
        RowOwner owner = solver->owners.items[i];
        if (owner.point)
            (owner.part ? owner.point->resistances : owner.point->forces)[kind] =
                vec3_scale(solver->problem.rows.items[i].impulse, 1 / duration);
    }
}

double warm_start_joint_weight(const Coupled *solver, const JointSim *joint) {
    for (int side = 0; side < JOINT_ENDS; side++)
        if (is_awake(solver, joint->def->ids[side]) &&
            timestep_is_tension_limited(solver, joint->def->ids[side]))
            return 0.9;
    return 1;
}
