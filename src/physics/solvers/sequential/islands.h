// An island is a group of moving bodies joined by contacts. Each is solved alone, for as long as it
// needs, and sleeps as one.
#pragma once

#include "physics/solvers/sequential/sequential.h"

typedef struct {
    uint32_t first_member, member_count, first_link, link_count;
    double urge;   // the greatest of its links'
    double slop;   // the least
    double effort; // multiplies its sweeps
    bool solved;   // to the tolerance
} Island;

typedef struct {
    uint32_t id;
    uint32_t loaded_links;
    double excess_energy;
    double impulses; // on it in this step, N s
    bool struck, drowsy;
} Member;

typedef struct {
    uint32_t parent, island, slot;
} Kin;

// What one task needs to solve small islands.
typedef struct {
    Workshop *workshop;
} Hand;

typedef struct Islands {
    ARRAY(Island) all;
    ARRAY(Member) members;     // island by island
    ARRAY(ImpulseBody) bodies; // by member
    Links links;               // island by island, between its members
    ARRAY(Kin) kin;            // by body
    ARRAY(Hand) hands;
} Islands;

// Sorts this step's links into islands.
void islands_form(Islands *islands, const Links *links, const World *world);

// Sets the problem's tolerances and sweeps, and the island's effort.
void effort_allot(const Sequential *solver, Island *island, ImpulseProblem *problem);

// What a solved body has gained in the step, beyond its share of what an island may, J.
double effort_excess_energy(const Sequential *solver, const ImpulseBody *body, double size);

// For the next step, from the sum of its members' excess energy.
float effort_after(const Island *island, double excess_energy);
