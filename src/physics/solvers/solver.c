#include "physics/solvers/solver.h"

const Solver *solver_for(const Scene *scene) {
    static const Solver *const solvers[] = {
        [SOLVER_SEQUENTIAL] = &SEQUENTIAL_SOLVER,
        [SOLVER_SIMULTANEOUS] = &SIMULTANEOUS_SOLVER,
        [SOLVER_REPULSION] = &REPULSION_SOLVER,
        [SOLVER_SHOCK] = &SHOCK_SOLVER,
    };
    return scene_find_coupled_feature(scene, NULL, 0) ? &COUPLED_SOLVER
                                                      : solvers[scene->physics.solver];
}
