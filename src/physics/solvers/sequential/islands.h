// Islands: connected components of moving bodies in the contact graph. Each is solved alone, for as
// many iterations as it needs, and sleeps as one.
#pragma once

#include "physics/solvers/sequential/sequential.h"

typedef struct {
    uint32_t first_member, member_count, first_constraint, constraint_count;
    double violation;       // the greatest of its constraints'
    double slop;            // the smallest
    double iteration_scale; // multiplies its iteration budget
    bool converged;         // to the tolerance
} Island;

typedef struct {
    uint32_t id;
    uint32_t loaded_constraints;
    double excess_energy;
    double impulse_sum; // on it in this step, N s
    bool had_impact, can_sleep;
} IslandBody;

typedef struct {
    uint32_t parent, island, slot;
} UnionFindNode;

// What one task needs to solve small islands.
typedef struct {
    ContactWorkspace *workspace;
} IslandWorker;

typedef struct IslandSet {
    ARRAY(Island) all;
    ARRAY(IslandBody) members;      // island by island
    ARRAY(SolverBody) bodies;       // by member
    ContactConstraints constraints; // island by island, between its members
    ARRAY(UnionFindNode) nodes;     // by body
    ARRAY(IslandWorker) workers;
} IslandSet;

// Sorts this step's constraints into islands.
void islands_build(IslandSet *islands, const ContactConstraints *constraints, const World *world);

// Sets the problem's tolerances and iteration limits, and the island's `iteration_scale`.
void budget_assign(const Sequential *solver, Island *island, ContactProblem *problem);

// What a solved body has gained in the step, beyond its part of the island's allowance, J.
double budget_excess_energy(const Sequential *solver, const SolverBody *body, double size);

// For the next step, from the sum of its members' excess energy.
float budget_next_scale(const Island *island, double excess_energy);
