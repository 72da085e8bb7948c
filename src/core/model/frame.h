// The state of a run at one time: what the simulator writes and the renderer reads.
#pragma once

#include "core/model/cell.h"
#include "core/model/joint_soft_state.h"
#include "core/model/model.h"

// What rules have done to a body's colour: it shows keep * color + add. Storing the change rather
// than the result lets a material's colour be set anew without simulating again.
typedef struct {
    Vec3 keep, add;
} Tint;

#define TINT_NONE ((Tint){{1, 1, 1}, {0, 0, 0}})

typedef struct {
    uint32_t id;
    uint32_t value_row; // in the frame's `values`, counted from 1; 0 if it has none
    Pose pose;
    Twist motion;
    double radius; // 0 unless it is a sphere
    Tint tint;
    double new_mass; // kg, if a script has changed it; otherwise 0
} BodyState;

// A velocity discontinuity in a body's path between two keyframes. If the body is absent from the
// earlier one, its first bounce is where it entered; if from the later, its last is where it broke.
typedef struct {
    uint32_t id;
    double time;
    Pose pose;
    Twist before, after;
} Bounce;

// A collision of two bodies that were not in contact.
typedef struct {
    double time;
    uint32_t a, b; // a < b; `b` may be BOUNDS_ID
    Vec3 position;
    Vec3 normal;    // from a toward b
    double speed;   // of approach along the normal, m/s
    double impulse; // along the normal, N s
} Impact;

// A body that did not take the shortest way through a periodic cell since the previous keyframe.
typedef struct {
    uint64_t id;
    Vec3 images; // its net crossings of the boundary along each edge
} Crossing;

// A zeroed Frame is empty.
typedef struct {
    double time;
    ARRAY(BodyState) states; // by ascending id; a body that has yet to enter has none
    ARRAY(Bounce) bounces;   // since the previous keyframe; by ascending id, then time
    ARRAY(Impact) impacts;   // since the previous keyframe; by time, then ids
    bool has_impact_records; // false if the run's source did not record them
    JointSoftState joint_soft;
    ARRAY(struct ContactForce) contact_forces; // only in a simulated run's keyframes
    ARRAY(struct ScriptRecord) records;        // likewise; the values that its script recorded
    // Only in a run that is shown; see run/modifiers.
    ARRAY(struct Bond) bonds;
    Bytes is_faded; // by id; empty if no body is
    // Only in an imported run.
    bool is_snapshot; // nothing is known of the paths between keyframes
    Cell cell;
    ARRAY(Crossing) crossings; // by ascending id
    ARRAY(double) values;      // rows, each with a number for every column in the model's `values`
    ARRAY(struct SurfaceFace) faces; // triangles of a surface, whose vertices are bodies
} Frame;

// NULL if the body is absent.
BodyState *frame_find(const Frame *frame, uint32_t id);

// How many of each edge of the frame's cell to add to a body's position, `to`, to continue its path
// from its position in the previous keyframe.
Vec3 frame_images(const Frame *frame, uint32_t id, Vec3 from, Vec3 to);

// A body's number in one of the model's value columns, or NaN if it has none.
static inline double frame_value(const Frame *frame, const BodyState *state, const Model *model,
                                 size_t column) {
    size_t end = state->value_row * model->values.count;
    return end && end <= frame->values.count
               ? frame->values.items[end - model->values.count + column]
               : NAN;
}

static inline Shape body_state_shape(const BodyState *state, const Body *body) {
    return body->shape.kind == SHAPE_SPHERE ? shape_sphere(state->radius) : body->shape;
}

static inline double body_state_mass(const BodyState *state, const Body *body) {
    return state->new_mass > 0 ? state->new_mass : body->mass;
}

static inline Vec3 body_state_color(const BodyState *state, const Body *body) {
    return vec3_add(vec3_mul(state->tint.keep, *body->color), state->tint.add);
}

typedef struct {
    double time;
    Vec3 position, velocity;
} HermitePoint;

// Cubic Hermite interpolation, which is exact for free flight.
HermitePoint hermite_interpolate(HermitePoint from, HermitePoint to, double time);

// Interpolates a keyframe in place to a time before the next one, following each body through its
// bounces. Colours, radii, masses and values change only at keyframes.
void frame_interpolate(Frame *frame, const Frame *next, double time);

// A driven body's state at any time, given its state at another.
BodyState body_state_driven(const Body *body, const Scene *scene, BodyState state, double from,
                            double time);

void frame_free(Frame *frame);
