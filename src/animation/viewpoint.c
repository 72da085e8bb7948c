// A molecule is seen along its shortest principal axis, turned a little if atoms then hide each
// other. A crystal is seen in the clinographic projection of textbooks. A level surface is
// seen from higher up than a heap.
#include "animation/viewpoint.h"

#include "core/math/mat3.h"
#include "core/model/elements.h"
#include "core/model/trajectory.h"
#include "run/interpolator.h"
#include "run/modifiers/modifiers.h"

enum {
    MAX_ATOMS = 1000, // in the run or, failing that, in its selection
    MAX_SELECTED_FROM = 1 << 18,
    MAX_ATOMS_TO_TURN = 200, // more are bound to hide each other
    TURN_STEPS = 4,          // each way, about each of the picture's axes
};

// Degrees. A long lens keeps bonds of one length alike, and a cell's edges nearly parallel.
#define DEFAULT_FOV 40.0
#define ATOMIC_FOV 12.0
#define TURN_STEP 9.0
#define CRYSTAL_AZIMUTH 18.4
#define CRYSTAL_ELEVATION 12.0
#define SLAB_ELEVATION 30.0
#define SHEET_AZIMUTH 22.0
#define SHEET_ELEVATION 36.0

// What a turn of one step costs, as a share of the atoms that is hidden.
#define TURN_COST 0.002

// An atom of a solid or a liquid has less room than this, in cubes of its covalent radius.
#define MAX_CONDENSED_VOLUME 100

#define MIN_SPANNED_FRACTION 0.75

typedef struct {
    Vec3 right, up, back;
} Axes;

static bool is_atomic(const RunDesc *desc) {
    const Model *model = &desc->model;
    if (!desc->scene.trajectory || !model_has_elements(model))
        return false;
    for (size_t id = 0; id < model->bodies.count; id++)
        if (model->bodies.items[id].fixed)
            return false;
    return true;
}

// Whether the atoms fill their cell, or a layer of it. `frame` has their true radii.
static bool fills_cell(const Frame *frame) {
    double volume = 0;
    for (size_t i = 0; i < frame->states.count; i++) {
        double radius = frame->states.items[i].radius;
        volume += MAX_CONDENSED_VOLUME * radius * radius * radius;
    }
    return frame->cell.wraps && volume > fabs(cell_volume(&frame->cell));
}

// The longest principal axis lies across the picture, and the shortest points out of it. The signs
// suit the scene's usual view, so a molecule that is laid out for it is not turned over.
static Axes principal_axes(const Frame *frame, Vec3 usual_up, Vec3 usual_back) {
    Vec3 mean = {0, 0, 0};
    for (size_t i = 0; i < frame->states.count; i++)
        mean = vec3_lerp(mean, frame->states.items[i].pose.position, 1 / ((double)i + 1));
    Mat3 covariance = {0};
    for (size_t i = 0; i < frame->states.count; i++) {
        Vec3 offset = vec3_sub(frame->states.items[i].pose.position, mean);
        covariance = mat3_add_scaled(covariance, mat3_outer(offset, offset), 1);
    }
    Quat rotation;
    Vec3 spreads = mat3_eigen(covariance, &rotation);
    int longest = 0, shortest = 1;
    for (int axis = 0; axis < 3; axis++)
        longest = vec3_at(spreads, axis) > vec3_at(spreads, longest) ? axis : longest;
    shortest = (longest + 1) % 3;
    if (vec3_at(spreads, (longest + 2) % 3) < vec3_at(spreads, shortest))
        shortest = (longest + 2) % 3;
    Vec3 back = quat_rotate(rotation, vec3_axis(shortest));
    Vec3 up = quat_rotate(rotation, vec3_axis(3 - longest - shortest));
    // A ring or a cage has no long axis, so its farthest atom is put at the top.
    if (vec3_at(spreads, 3 - longest - shortest) > 0.99 * vec3_at(spreads, longest)) {
        Vec3 farthest = {0, 0, 0};
        for (size_t i = 0; i < frame->states.count; i++) {
            Vec3 offset = vec3_reject(vec3_sub(frame->states.items[i].pose.position, mean), back);
            farthest = vec3_length(offset) > 1.01 * vec3_length(farthest) ? offset : farthest;
        }
        up = vec3_is_zero(farthest) ? up : vec3_normalize(farthest);
    }
    back = vec3_dot(back, usual_back) < 0 ? vec3_negate(back) : back;
    up = vec3_dot(up, usual_up) < 0 ? vec3_negate(up) : up;
    return (Axes){vec3_cross(up, back), up, back};
}

// Roughly the share of the atoms that others hide.
static double hidden_share(const Frame *frame, Vec3 back) {
    const BodyState *states = frame->states.items;
    double hidden = 0;
    for (size_t i = 0; i < frame->states.count; i++) {
        for (size_t j = 0; j < i; j++) {
            Vec3 gap =
                vec3_reject(vec3_sub(states[i].pose.position, states[j].pose.position), back);
            double reach = states[i].radius + states[j].radius;
            double overlap = reach > 0 ? 1 - vec3_length(gap) / reach : 0;
            hidden += overlap > 0 ? overlap * overlap : 0;
        }
    }
    return hidden / (double)frame->states.count;
}

static Axes turn(Axes axes, double azimuth, double elevation) {
    Quat rotation = quat_mul(quat_from_turns(axes.up, azimuth / 360),
                             quat_from_turns(axes.right, -elevation / 360));
    return (Axes){quat_rotate(rotation, axes.right), quat_rotate(rotation, axes.up),
                  quat_rotate(rotation, axes.back)};
}

static Axes turn_to_unhide(const Frame *frame, Axes axes) {
    Axes best = axes;
    double least = INFINITY;
    for (int across = TURN_STEPS; across >= -TURN_STEPS; across--) {
        for (int above = TURN_STEPS; above >= -TURN_STEPS; above--) {
            Axes turned = turn(axes, across * TURN_STEP, above * TURN_STEP);
            double cost =
                hidden_share(frame, turned.back) + TURN_COST * (across * across + above * above);
            if (cost < least - 1e-6) {
                least = cost;
                best = turned;
            }
        }
    }
    return best;
}

static double extent_along(const Frame *frame, Vec3 direction) {
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < frame->states.count; i++) {
        double height = vec3_dot(frame->states.items[i].pose.position, direction);
        low = scalar_min(low, height);
        high = scalar_max(high, height);
    }
    return high - low;
}

// Whether the atoms reach across their cell along two edges, as a layer or a sublattice does.
static bool spans_cell(const Frame *frame) {
    int edges = 0;
    for (int edge = 0; edge < 3; edge++)
        edges += extent_along(frame, cell_reciprocal(&frame->cell, edge)) > MIN_SPANNED_FRACTION;
    return edges >= 2;
}

// The cell's first edge that is not upright lies across the picture, before it is turned, unless
// the atoms are a thin slice across it. A sheet is seen face-on already, and a slab shows more of
// its surface.
static void choose_for_crystal(const RunDesc *desc, const Frame *frame,
                               FramingConstraints *constraints) {
    Axis flat = desc->scene.trajectory->flat;
    if (flat != AXIS_UNSET && extent_along(frame, vec3_axis(flat)) == 0)
        return;
    Vec3 up = vec3_normalize(constraints->pose.up), right = vec3_perpendicular(up);
    for (int edge = 2; edge >= 0; edge--) {
        Vec3 level = vec3_reject(frame->cell.edges[edge], up);
        if (vec3_length(level) > 0.5 * vec3_length(frame->cell.edges[edge]))
            right = vec3_normalize(level);
    }
    Vec3 away = vec3_cross(up, right);
    if (extent_along(frame, right) < 0.4 * extent_along(frame, away))
        right = away;
    bool is_slab = extent_along(frame, up) < 0.5 * extent_along(frame, right);
    Axes axes = turn((Axes){right, up, vec3_cross(right, up)}, CRYSTAL_AZIMUTH,
                     is_slab ? SLAB_ELEVATION : CRYSTAL_ELEVATION);
    constraints->forward = vec3_negate(axes.back);
}

// A studio has a floor, and a cell that is drawn should stand upright.
static bool may_choose_up(const RunDesc *desc, Vec3 up) {
    const Finding *finding = model_finding(&desc->model, "up");
    Axis assumed = desc->scene.trajectory->up;
    return finding && strcmp(finding->source, "assumed") == 0 && assumed != AXIS_UNSET &&
           vec3_at(up, assumed) == 1 && !scene_has_studio(&desc->scene) &&
           !desc->scene.overlay.bounds;
}

static void choose_for_molecule(const RunDesc *desc, const Frame *frame,
                                FramingConstraints *constraints) {
    Vec3 up = vec3_normalize(constraints->pose.up);
    Axes axes = principal_axes(frame, up, vec3_negate(framing_begin(&desc->scene).forward));
    if (frame->states.count <= MAX_ATOMS_TO_TURN)
        axes = turn_to_unhide(frame, axes);
    if (may_choose_up(desc, up)) {
        constraints->pose.up = axes.up;
    } else if (fabs(vec3_dot(axes.back, up)) > 0.9 || desc->scene.overlay.bounds) {
        return;
    } else if (vec3_dot(axes.back, up) < 0) {
        axes.back = vec3_negate(axes.back);
    }
    constraints->forward = vec3_negate(axes.back);
}

// Among a scene's own bodies, it is left to the search for a clear view.
static bool choose_for_surface(const Run *run, double time, FramingConstraints *constraints,
                               Error *error) {
    const Scene *scene = &run->desc.scene;
    Vec3 up = vec3_normalize(constraints->pose.up);
    const Body *first = run->desc.model.bodies.items;
    if (!scene->trajectory || scene->trajectory->flat != AXIS_UNSET || !first || first->fixed)
        return true;
    Interpolator interpolator = {0};
    const Frame *frame = &interpolator.frame;
    bool ok = interpolator_read_time(&interpolator, run, time, error);
    Vec3 back = vec3_normalize(vec3_reject(vec3_negate(framing_begin(scene).forward), up));
    back = quat_rotate(quat_from_turns(up, -SHEET_AZIMUTH / 360), back);
    Axes axes = {vec3_cross(up, back), up, back};
    interpolator.frame.states.count -= ok && run->desc.has_floor;
    if (ok && 2 * extent_along(frame, up) <
                  scalar_min(extent_along(frame, axes.right), extent_along(frame, axes.back)))
        constraints->forward = vec3_negate(turn(axes, SHEET_AZIMUTH, SHEET_ELEVATION).back);
    interpolator_free(&interpolator);
    return ok;
}

bool viewpoint_choose(const Run *run, double time, FramingConstraints *constraints, Error *error) {
    Run stored = run_view(run, VIEW_STORED), shown = run_view(run, VIEW_BODIES);
    size_t count = stored.desc.model.bodies.count;
    bool selects = run_is_selected(run);
    if (vec3_is_given(constraints->pose.position) || !vec3_is_zero(constraints->forward) ||
        constraints->is_tracking)
        return true;
    if (stored.desc.model.has_faces)
        return choose_for_surface(&stored, time, constraints, error);
    if (count > (selects ? MAX_SELECTED_FROM : MAX_ATOMS) || !is_atomic(&stored.desc))
        return true;
    Interpolator interpolator = {0};
    const Frame *frame = &interpolator.frame;
    bool ok = interpolator_read_time(&interpolator, &stored, time, error);
    bool is_crystal = ok && fills_cell(frame);
    ok = ok && interpolator_read_time(&interpolator, &shown, time, error);
    bool has_copies = shown.desc.model.bodies.count > count;
    if (ok && frame->states.count && (count <= MAX_ATOMS || frame->states.count <= MAX_ATOMS)) {
        if (constraints->pose.fov == DEFAULT_FOV && !run->desc.scene.camera.path.count)
            constraints->pose.fov = ATOMIC_FOV;
        bool is_picked_out = count > MAX_ATOMS && !spans_cell(frame);
        if (has_copies || (is_crystal && !is_picked_out))
            choose_for_crystal(&run->desc, frame, constraints);
        else
            choose_for_molecule(&run->desc, frame, constraints);
    }
    interpolator_free(&interpolator);
    return ok;
}
