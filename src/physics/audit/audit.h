// The physics audit: energy, momentum, penetration, impacts and rest, measured from a run's
// keyframes whichever solver or program made them.
//
// Begin an audit, then add each keyframe in order. Its results cover the keyframes so far.
#pragma once

#include "core/base/error.h"
#include "physics/audit/penetration.h"
#include "physics/audit/totals.h"

// One keyframe's measurements.
typedef struct {
    double time;
    Totals totals;
    double energy_added; // so far, by bodies that entered, less that of bodies that left, J
    double work;         // so far, by motors, drives, conveyors and a sling's hand, J
    Penetration penetration;
    double max_speed; // of any body's centre, m/s
    bool still;       // every body is too slow to count as moving
} AuditSample;

// A time is NaN if its event has not happened.
typedef struct {
    AuditSample first, latest;
    // The most that the energy, less what was added and the work, has been above that of an earlier
    // keyframe.
    double energy_gain, energy_gain_time; // J, s
    Penetration deepest;
    double deepest_time;
    bool has_impact_records; // if not, the next three are incomplete, and must not be reported
    uint64_t impacts;
    Impact first_impact;
    Impact first_collision; // the first impact between two bodies that are not fixed
    double rest_time;       // from which every body has been still

    // The rest is the audit's own.
    const Model *model;
    Vec3 gravity;
    size_t keyframes;
    double *energies; // by id, in the latest keyframe; NaN for an absent body
    double min_energy, peak_speed, still_since;
} Audit;

// It borrows the model.
Audit audit_begin(const Model *model, Vec3 gravity);

// The frame's penetration is passed in since it is most of the work, and frames can be searched
// side by side. Fails if a total is too large for a double.
bool audit_add(Audit *audit, const Frame *frame, Penetration penetration, Error *error);

void audit_free(Audit *audit);
