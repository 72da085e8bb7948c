#include "physics/fracture/stress.h"

// Strain energy, in units of stress^2 V / 2 E. The first is exact for a beam with one load. The
// second makes the stress in a body that lands flat half of the stress wave's, rho c v.
#define BENDING_ENERGY (1.0 / 9)
#define SPLITTING_ENERGY 4.0

// A bearing backs a section if it covers this much of the width, and has this much of the
// greatest load.
#define MIN_BACKED_WIDTH 0.5
#define MIN_BACKING_FORCE 0.25

static double min_section_area(const Beam *beam) {
    return beam->volume / (2 * vec3_max_component(beam->half));
}

Beam beam_of_shape(Shape shape) {
    Vec3 inertia = shape_inertia(shape);
    Vec3 covariance = vec3_sub(vec3_splat(vec3_dot(inertia, vec3_splat(0.5))), inertia);
    covariance = vec3_max(covariance, vec3_splat(1e-14 * vec3_max_component(covariance)));
    Beam beam = {
        .axes = shape_principal_axes(shape),
        .half = {sqrt(3 * covariance.x), sqrt(3 * covariance.y), sqrt(3 * covariance.z)},
        .volume = shape_volume(shape),
        .is_box = shape.kind == SHAPE_BOX,
    };
    double extents[3];
    for (int axis = 0; axis < 3; axis++) {
        Vec3 direction = quat_rotate(beam.axes, vec3_axis(axis));
        extents[axis] = scalar_max(shape_support(shape, QUAT_IDENTITY, direction),
                                   shape_support(shape, QUAT_IDENTITY, vec3_negate(direction)));
    }
    beam.extent = (Vec3){extents[0], extents[1], extents[2]};
    Vec3 leverage = vec3_div(beam.extent, covariance);
    beam.max_stress_per_force =
        (1 + 2 * vec3_length(beam.extent) * vec3_max_component(leverage)) / min_section_area(&beam);
    return beam;
}

// One evaluation.
typedef struct {
    const Beam *beam;
    const LoadCase *load_case;
    Vec3 force, torque; // the resultant, about the centre, which weight and inertia balance
    double max_bearing;
} Equilibrium;

// Per unit mass.
static Vec3 box_inertia(Vec3 half) {
    Vec3 squares = vec3_scale(vec3_mul(half, half), 1.0 / 3);
    return vec3_sub(vec3_splat(vec3_dot(squares, vec3_splat(1))), squares);
}

// The resultant of all that acts beyond a section, about the section's centre.
static Load section_load(const Equilibrium *state, int axis, double station) {
    Vec3 along = vec3_axis(axis), half = state->beam->half;
    Load sum = {vec3_scale(along, station)};
    for (size_t i = 0; i < state->load_case->loads.count; i++) {
        const Load *load = &state->load_case->loads.items[i];
        if (vec3_at(load->point, axis) <= station)
            continue;
        sum.force = vec3_add(sum.force, load->force);
        sum.torque = vec3_add(vec3_add(sum.torque, load->torque),
                              vec3_cross(vec3_sub(load->point, sum.point), load->force));
    }
    double length = vec3_at(half, axis), share = scalar_clamp((1 - station / length) / 2, 0, 1);
    Vec3 centre = vec3_scale(along, length * (1 - share));
    Vec3 turn = vec3_div(state->torque, box_inertia(half));
    Vec3 force = vec3_scale(vec3_add(state->force, vec3_cross(turn, centre)), -share);
    Vec3 own = vec3_mul(turn, box_inertia(vec3_add_scaled(half, along, length * (share - 1))));
    sum.force = vec3_add(sum.force, force);
    sum.torque = vec3_add(vec3_add_scaled(sum.torque, own, -share),
                          vec3_cross(vec3_sub(centre, sum.point), force));
    return sum;
}

// Whether a face lies against the section on that side, so that it cannot bend that way.
static bool is_backed(const Equilibrium *state, int axis, double station, int side) {
    int across = 3 - axis - side;
    double margin = 1e-3 * vec3_at(state->beam->half, axis);
    for (size_t i = 0; i < state->load_case->bearings.count; i++) {
        const Bearing *bearing = &state->load_case->bearings.items[i];
        Vec3 low = bearing->bounds.min, high = bearing->bounds.max;
        if (fabs(vec3_at(bearing->normal, side)) > 0.7 && vec3_at(low, axis) + margin < station &&
            station < vec3_at(high, axis) - margin &&
            vec3_at(vec3_sub(high, low), across) >=
                MIN_BACKED_WIDTH * vec3_at(state->beam->half, across) * 2 &&
            bearing->force >= MIN_BACKING_FORCE * state->max_bearing)
            return true;
    }
    return false;
}

static double section_stress(const Equilibrium *state, int axis, double station) {
    const Beam *beam = state->beam;
    Load load = section_load(state, axis, station);
    double fibres[2];
    for (int k = 0; k < 2; k++) {
        int side = (axis + 1 + k) % 3;
        double half = vec3_at(beam->half, side);
        fibres[k] = is_backed(state, axis, station, side)
                        ? 0
                        : 3 * fabs(vec3_at(load.torque, 3 - axis - side)) *
                              vec3_at(beam->extent, side) / (half * half);
    }
    double bending =
        beam->is_box ? fibres[0] + fibres[1] : sqrt(fibres[0] * fibres[0] + fibres[1] * fibres[1]);
    return (vec3_at(load.force, axis) + bending) * 2 * vec3_at(beam->half, axis) / beam->volume;
}

// The greatest moment is at a load, or under the body's own weight between them. Beam theory does
// not hold within half a thickness of an end.
static void find_bending(const Equilibrium *state, int axis, Stress *stress) {
    enum { EVEN_STATIONS = 7 };
    Vec3 half = state->beam->half;
    double thinner = scalar_min(vec3_at(half, (axis + 1) % 3), vec3_at(half, (axis + 2) % 3));
    double limit = scalar_max(vec3_at(half, axis) - thinner, 0);
    size_t count = limit > 0 ? EVEN_STATIONS + state->load_case->loads.count : 1;
    for (size_t i = 0; i < count; i++) {
        double station =
            i < EVEN_STATIONS
                ? limit * (2 * ((double)i + 1) / (EVEN_STATIONS + 1) - 1)
                : vec3_at(state->load_case->loads.items[i - EVEN_STATIONS].point, axis);
        station = scalar_clamp(station, -limit, limit);
        double bending = section_stress(state, axis, station);
        if (bending > stress->bending)
            *stress = (Stress){bending, stress->splitting, axis, station};
    }
}

static void support_ends(Equilibrium *state, LoadCase *load_case, int axis) {
    double length = vec3_at(state->beam->extent, axis);
    Vec3 along = vec3_axis(axis);
    Vec3 couple = vec3_scale(vec3_cross(along, state->torque), 0.5 / length);
    for (int end = -1; end <= 1; end += 2)
        ARRAY_PUSH(load_case->loads,
                   (Load){vec3_scale(along, end * length),
                          vec3_add_scaled(vec3_scale(state->force, -0.5), couple, end),
                          vec3_scale(along, -0.5 * vec3_at(state->torque, axis))});
    state->force = state->torque = vec3_splat(0);
}

Stress stress_under_loads(const Beam *beam, LoadCase *load_case, bool is_fixed) {
    Equilibrium state = {beam, load_case};
    for (size_t i = 0; i < load_case->loads.count; i++) {
        const Load *load = &load_case->loads.items[i];
        state.force = vec3_add(state.force, load->force);
        state.torque =
            vec3_add(vec3_add(state.torque, load->torque), vec3_cross(load->point, load->force));
    }
    double total = 0;
    for (size_t i = 0; i < load_case->bearings.count; i++) {
        total += load_case->bearings.items[i].force;
        state.max_bearing = scalar_max(state.max_bearing, load_case->bearings.items[i].force);
    }
    Stress stress = {.splitting = 2 * scalar_max(state.max_bearing, total / 2) /
                                  (PI * min_section_area(beam))};
    Vec3 half = beam->half;
    int longest = half.x >= scalar_max(half.y, half.z) ? 0 : half.y >= half.z ? 1 : 2;
    if (is_fixed)
        support_ends(&state, load_case, longest);
    for (int axis = 0; axis < 3; axis++)
        if (!is_fixed || axis == longest)
            find_bending(&state, axis, &stress);
    return stress;
}

double stress_min_energy(const Beam *beam, double stress, double young) {
    return BENDING_ENERGY * stress * stress * beam->volume / (2 * young);
}

double stress_energy(const Beam *beam, Stress loads, double stress, double young) {
    double peak = scalar_max(loads.bending, loads.splitting);
    if (!(peak > 0))
        return INFINITY;
    double bending = loads.bending / peak, splitting = loads.splitting / peak;
    return stress_min_energy(beam, stress, young) *
           (bending * bending + SPLITTING_ENERGY / BENDING_ENERGY * splitting * splitting);
}
