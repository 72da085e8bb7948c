// The units in which a run is reported: SI for a simulation, and for an import only what its file
// states. Whatever prints a time, a length or an energy goes through this.
//
// A file with no times is played at an arbitrary rate. Its keyframes have that playback time, and
// reports convert it back to the file's steps or frames.
#pragma once

#include "core/model/frame.h"

typedef struct {
    bool is_si;                        // simulated, so every quantity has its SI unit
    const char *counter;               // "step" or "frame" if the file has no times; otherwise NULL
    double clock_start, clock_rate;    // reported time = start + rate * keyframe time
    double velocity_scale, spin_scale; // reported = scale * stored
    const char *time, *length, *velocity; // symbols, or NULL if not known
    bool has_masses, has_radii;           // false if they were assumed
    bool has_penetration;                 // logged meshes are drawings, whose overlaps mean nothing
} RunUnits;

// It borrows the model's strings.
RunUnits run_units(const Model *model);

// Keeps only what two runs that share an axis have in common. Each keeps its own conversions.
void run_units_intersect(RunUnits *units, const RunUnits *other);

static inline double run_units_clock(const RunUnits *units, double time) {
    return units->counter ? units->clock_start + units->clock_rate * time : time;
}

static inline Twist run_units_twist(const RunUnits *units, Twist motion) {
    return (Twist){vec3_scale(motion.velocity, units->velocity_scale),
                   vec3_scale(motion.spin, units->spin_scale)};
}

// Converts its time and velocities for a report. It cannot be interpolated afterwards.
void run_units_convert(const RunUnits *units, Frame *frame);

// What goes before the number in a label: "t = ", "step " or "frame ".
const char *run_units_time_prefix(const RunUnits *units);

// Trajectory files do not state gravity, so it is known only if a scene gives it.
static inline bool run_has_potential_energy(const Scene *scene) {
    return !scene->trajectory || !vec3_is_zero(scene->physics.gravity);
}
