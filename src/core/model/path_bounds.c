// Follows frame_interpolate's curves: a cubic's velocity lies in the hull of its Bezier points.
#include "core/model/path_bounds.h"

// rad between two knots. Past this, a body may be interpolated round a pivot.
#define MAX_ANGLE 0.99

void path_set_begin(PathSet *paths, size_t bodies, TimeWindow window) {
    paths->window = window;
    paths->intervals = 0;
    ARRAY_RESIZE(paths->bodies, bodies);
    for (size_t id = 0; id < bodies; id++)
        paths->bodies.items[id].intervals = 0;
}

typedef struct {
    double time;
    const Pose *pose;
    const Twist *motion;
} PathKnot;

static void add_velocity(PathBounds *path, Vec3 velocity) {
    path->velocities = aabb3d_union(path->velocities, (Aabb3d){velocity, velocity});
}

// Besides the spin, the blend makes up whatever that leaves of the rotation between the knots.
static double turn_rate_between(PathKnot from, PathKnot to, double spin) {
    double span = to.time - from.time;
    Quat change = quat_mul(to.pose->orientation, quat_inverse(from.pose->orientation));
    Vec3 rotation = vec3_scale(quat_vector_part(change), copysign(2, change.w));
    Vec3 expected = vec3_scale(vec3_add(from.motion->spin, to.motion->spin), span / 2);
    return spin + 2.5 * (vec3_distance(rotation, expected) / span + spin * spin * span);
}

// The end of a cubic is its knot only to within rounding.
static HermitePoint point_at(HermitePoint from, HermitePoint to, double time) {
    return time == from.time ? from : time == to.time ? to : hermite_interpolate(from, to, time);
}

static bool add_segment(const TimeWindow *window, PathKnot from, PathKnot to, PathBounds *path) {
    double earliest = scalar_max(window->earliest, from.time),
           latest = scalar_min(window->latest, to.time), span = to.time - from.time;
    if (!(span > 0))
        return false;
    if (earliest > latest)
        return true;
    double spin = sqrt(scalar_max(vec3_dot(from.motion->spin, from.motion->spin),
                                  vec3_dot(to.motion->spin, to.motion->spin)));
    path->turn_rate = scalar_max(path->turn_rate, turn_rate_between(from, to, spin));
    HermitePoint start = {from.time, from.pose->position, from.motion->velocity},
                 end = {to.time, to.pose->position, to.motion->velocity};
    HermitePoint first = point_at(start, end, earliest), last = point_at(start, end, latest);
    add_velocity(path, first.velocity);
    add_velocity(path, last.velocity);
    if (latest > earliest) {
        Vec3 sum = vec3_add(first.velocity, last.velocity);
        add_velocity(path, vec3_sub(vec3_scale(vec3_sub(last.position, first.position),
                                               3 / (latest - earliest)),
                                    sum));
    }
    for (int k = 0; k < 2; k++) {
        double time = window->ends[k];
        if (time >= earliest && time <= latest)
            path->ends[k] = time == earliest ? first.position
                            : time == latest ? last.position
                                             : point_at(start, end, time).position;
    }
    return spin * span <= MAX_ANGLE;
}

// Between snapshots a body may take the chord instead, so its ends are known only if it stays put.
static bool is_known_in_snapshots(const Frame *after, const BodyState *start,
                                  const BodyState *end) {
    Vec3 from = start->pose.position, to = end->pose.position;
    return vec3_is_zero(vec3_sub(to, from)) && vec3_is_zero(start->motion.velocity) &&
           vec3_is_zero(end->motion.velocity) &&
           (!after->cell.wraps || vec3_is_zero(frame_images(after, end->id, from, to)));
}

void path_set_add_interval(PathSet *paths, const Frame *before, const Frame *after) {
    const BodyState *ends = after->states.items;
    const Bounce *bounces = after->bounces.items;
    size_t match = 0, bounce = 0;
    for (size_t i = 0; i < before->states.count; i++) {
        const BodyState *start = &before->states.items[i];
        PathBounds *path = &paths->bodies.items[start->id];
        while (match < after->states.count && ends[match].id < start->id)
            match++;
        if (match == after->states.count || ends[match].id != start->id ||
            path->intervals != paths->intervals ||
            (after->is_snapshot && !is_known_in_snapshots(after, start, &ends[match])))
            continue;
        if (!paths->intervals)
            *path = (PathBounds){.velocities = AABB3D_EMPTY};
        PathKnot from = {before->time, &start->pose, &start->motion};
        bool is_bounded = true;
        for (; bounce < after->bounces.count && bounces[bounce].id <= start->id; bounce++) {
            const Bounce *bend = &bounces[bounce];
            if (bend->id != start->id)
                continue;
            is_bounded &= add_segment(&paths->window, from,
                                      (PathKnot){bend->time, &bend->pose, &bend->before}, path);
            from = (PathKnot){bend->time, &bend->pose, &bend->after};
        }
        PathKnot to = {after->time, &ends[match].pose, &ends[match].motion};
        path->intervals += is_bounded && add_segment(&paths->window, from, to, path);
    }
    paths->intervals++;
}
