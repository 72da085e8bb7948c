// How closely an island is simulated: a calm one or a busy one, at normal or draft quality.
#pragma once

#include "physics/engine/engine.h"

typedef struct {
    // Limits on a step, for bodies in contact.
    double travel;         // past each other, in their sizes
    double rotation;       // rad
    double error;          // how far they may sink unforeseen, in their sizes
    double steps_per_fall; // in sqrt(size / gravity), the time in which a body topples
    // A manifold is kept, with the gaps that the last solve left, until they have moved this far.
    double drift_slops;

    // The rest is for a busy island.
    double curve_slops; // a contact that could sink so far by curvature is taken at mid step
    // What a body may gain or lose in a step: of its island's greatest speed, and of its own.
    double island_speed_margin, own_speed_margin;
    int sweeps;
    double sinking_slops; // sweeps go on beyond those while a point sinks so far in a step
} Accuracy;

static inline const Accuracy *accuracy_for(const Engine *engine, bool is_busy) {
    static const Accuracy CALM = {
        .travel = 0.12, .rotation = 0.05, .error = 0.01, .steps_per_fall = 25, .drift_slops = 1};
    static const Accuracy CALM_DRAFT = {
        .travel = 0.4, .rotation = 0.2, .error = 1, .steps_per_fall = 10, .drift_slops = 1};
    static const Accuracy BUSY = {.travel = 0.6,
                                  .rotation = 0.3,
                                  .error = 0.03,
                                  .steps_per_fall = 15,
                                  .drift_slops = 400,
                                  .curve_slops = 150,
                                  .island_speed_margin = 0.05,
                                  .own_speed_margin = 0.5,
                                  .sweeps = 12,
                                  .sinking_slops = 150};
    static const Accuracy BUSY_DRAFT = {.travel = 1.5,
                                        .rotation = 0.8,
                                        .error = 0.2,
                                        .steps_per_fall = 6,
                                        .drift_slops = 3000,
                                        .curve_slops = 1000,
                                        .island_speed_margin = 0.03,
                                        .own_speed_margin = 0.3,
                                        .sweeps = 4,
                                        .sinking_slops = 1600};
    if (engine->is_draft)
        return is_busy ? &BUSY_DRAFT : &CALM_DRAFT;
    return is_busy ? &BUSY : &CALM;
}
