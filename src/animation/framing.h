// Automatic framing: fits the view frustum to the action, choosing whatever the scene left out.
#pragma once

#include "render/scene/camera_view.h"
#include "run/run.h"

// An orbit is sampled at this many viewpoints at most, 15 degrees apart.
enum { MAX_VIEWPOINTS = 25 };

// A static camera also fits this many narrower frusta, by which it centres the action.
enum { NARROW_FRUSTA = 3 };

// One side plane of the frustum at one viewpoint.
typedef struct {
    Vec3 normal;    // outward
    double support; // the action's support distance along it, m
} FrustumPlane;

// What is fixed about the camera before it is framed.
typedef struct {
    CameraPose pose;
    double orbit;     // degrees over the film
    bool is_tracking; // it will move along with the action
    Vec3 forward;     // the view direction, or zero to have it chosen
    bool is_partial;  // only a span of the run is framed, which may be one moment:
    double from, to;
} FramingConstraints;

// Accumulates a run's extent. Begin it, add every keyframe if it needs them, then finish. It
// allocates nothing.
typedef struct {
    const Scene *scene;
    FramingConstraints constraints;
    Aabb3d crop;     // a body counts while its centre is in here
    Aabb3d region;   // of what has counted
    const Run *run;  // set it to leave out the fixed bodies that are only a selection's backdrop
    bool has_motion; // set it if bodies move; then distant fixed bodies are left out
    Vec3 forward;
    int viewpoints, narrow_frusta;
    FrustumPlane planes[MAX_VIEWPOINTS]
                       [4]; // left, right, bottom, top; by viewpoint, then narrower frustum
} Framing;

// For the scene's camera as it stands, with no path, orbit or following.
Framing framing_begin(const Scene *scene);
Framing framing_begin_constrained(const Scene *scene, FramingConstraints constraints);

// Whether the frames that are added should have their bonds, whose halves may reach out of the
// cell.
bool framing_needs_bonds(const RunDesc *desc);

void framing_add(Framing *framing, const Model *model, const Frame *frame);
void framing_add_shape(Framing *framing, Shape shape, Pose pose);

// Below, `start` is the first keyframe, which places the fixed bodies.

// Optional, after the keyframes: crops to `crop`, unless that is empty, and turns the view to avoid
// occluders. If it returns true, the keyframes must be added again.
bool framing_revise(Framing *framing, Aabb3d crop, const Model *model, const Frame *start);

// Widens it to show another run's action too, framed along the same direction in a like picture.
void framing_merge(Framing *framing, Framing *other, const Model *model, const Frame *start);

bool framing_finish(Framing *framing, const Model *model, const Frame *start, CameraPose *pose,
                    Error *error);
