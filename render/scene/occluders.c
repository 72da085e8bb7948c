// Occlusion tests for the automatic camera and the default lights.
#include "render/scene/occluders.h"

#include "core/model/input_limits.h"
#include "core/model/trajectory.h"

// Above this sine, about 9 degrees, all views of a plane are equally good.
#define MAX_VISIBILITY 0.15

// What lies behind a body of less opacity than this can be seen.
#define MIN_OCCLUDING_OPACITY 0.9

// Returns false unless the BodyDesc is a plane that occludes. `height` is the target's above it, m.
static bool find_plane(const Occluders *occluders, size_t index, Vec3 *normal, double *height) {
    const BodyDesc *desc = &occluders->scene->body_descs.items[index];
    if (desc->shape != SHAPE_PLANE || desc->choice.material->opacity < MIN_OCCLUDING_OPACITY)
        return false;
    Pose plane = body_desc_pose(desc);
    *normal = quat_rotate(plane.orientation, PLANE_NORMAL);
    *height = vec3_dot(vec3_sub(occluders->target, plane.position), *normal);
    return true;
}

static double obstacle_distance(const Obstacle *obstacle, Vec3 point) {
    return shape_distance(obstacle->shape, pose_body_from_world(obstacle->pose, point));
}

void occluders_add_obstacles(Occluders *occluders, const Model *model, const Frame *start,
                             double size) {
    for (size_t i = 0; i < start->states.count && occluders->obstacle_count < MAX_OBSTACLES; i++) {
        const Body *body = &model->bodies.items[start->states.items[i].id];
        Obstacle obstacle = {body->shape, start->states.items[i].pose};
        if (!body->fixed || body->shape.kind == SHAPE_PLANE ||
            2 * shape_bounding_radius(body->shape) <= size ||
            body_material(body, occluders->scene)->transmission > 0.5 ||
            body_material(body, occluders->scene)->opacity < MIN_OCCLUDING_OPACITY)
            continue;
        double distance = obstacle_distance(&obstacle, occluders->target);
        if (distance > 0 && distance < occluders->range)
            occluders->obstacles[occluders->obstacle_count++] = obstacle;
    }
}

// Sphere tracing: steps by the signed distance, which can never overshoot the surface.
static double sphere_trace(const Occluders *occluders, Vec3 from, double t_max) {
    enum { MAX_STEPS = 200 };
    for (size_t i = 0; i < occluders->obstacle_count; i++) {
        double t = 0;
        for (int step = 0; step < MAX_STEPS && t < t_max; step++) {
            double gap = obstacle_distance(&occluders->obstacles[i],
                                           vec3_add_scaled(occluders->target, from, t));
            if (gap < 1e-4 * t)
                t_max = t;
            t += gap;
        }
    }
    return t_max;
}

// How squarely a camera in this direction from the target faces every plane's front. Being behind a
// body scores better than being behind a plane, which hides everything.
static double visibility(const Occluders *occluders, Vec3 from) {
    double score = sphere_trace(occluders, from, occluders->range) < occluders->range
                       ? -0.01
                       : MAX_VISIBILITY,
           height;
    Vec3 normal;
    for (size_t i = 0; i < occluders->scene->body_descs.count; i++)
        if (find_plane(occluders, i, &normal, &height) && height <= occluders->range)
            score = scalar_min(score, vec3_dot(from, normal));
    return score;
}

// A 2D run is seen almost head-on: a little from above, so that a floor shows.
static bool face_planar_run(const Occluders *occluders, Vec3 up, Vec3 front, Vec3 *from) {
    const Trajectory *run = occluders->scene->trajectory;
    if (!run || run->flat == AXIS_UNSET)
        return false;
    Vec3 axis = vec3_axis(run->flat);
    bool is_horizontal = fabs(vec3_dot(axis, up)) > 0.9;
    Vec3 horizontal = is_horizontal ? front : vec3_dot(axis, front) < 0 ? vec3_negate(axis) : axis;
    *from = vec3_normalize(vec3_add_scaled(horizontal, up,
                                           is_horizontal                             ? 2.5
                                           : isnan(run->floor) && !run->planes.count ? 0
                                                                                     : 0.16));
    return visibility(occluders, *from) > 0;
}

// The front is +z, or -y in a z-up world.
Vec3 occluders_best_direction(const Occluders *occluders, Vec3 up, int positions, double step) {
    static const double elevations[] = {21, 0, 55, 72, 90, -21}; // degrees
    static const double azimuths[] = {22, -22, 0, 60, -60, 158, -158, 120, -120, 90, -90, 180};
    Vec3 front =
        vec3_normalize(vec3_reject(fabs(up.z) < 0.9 ? (Vec3){0, 0, 1} : (Vec3){0, -1, 0}, up));
    Vec3 best = front;
    if (positions == 1 && face_planar_run(occluders, up, front, &best))
        return vec3_negate(best);
    double best_visibility = -INFINITY;
    for (size_t i = 0; i < COUNT_OF(elevations) * COUNT_OF(azimuths); i++) {
        SinCos elevation = scalar_sin_cos_turns(elevations[i / COUNT_OF(azimuths)] / 360);
        Vec3 horizontal =
            quat_rotate(quat_from_turns(up, azimuths[i % COUNT_OF(azimuths)] / 360), front);
        Vec3 from = vec3_add_scaled(vec3_scale(horizontal, elevation.cos), up, elevation.sin);
        double min_visibility = MAX_VISIBILITY;
        for (int position = 0; position < positions && min_visibility > best_visibility;
             position++) {
            Quat rotation = quat_from_turns(up, position * step / 360);
            min_visibility =
                scalar_min(min_visibility, visibility(occluders, quat_rotate(rotation, from)));
        }
        if (min_visibility > best_visibility + 1e-6) {
            best_visibility = min_visibility;
            best = from;
        }
    }
    return vec3_negate(best);
}

double occluders_clearance(const Occluders *occluders, Vec3 from, double distance) {
    double clearance = sphere_trace(occluders, from, distance), height;
    Vec3 normal;
    for (size_t i = 0; i < occluders->scene->body_descs.count; i++)
        if (find_plane(occluders, i, &normal, &height) && height > 0 &&
            -vec3_dot(from, normal) * clearance > height)
            clearance = height / -vec3_dot(from, normal);
    return clearance < distance ? 0.99 * clearance : distance;
}

double occluders_orthographic_setback(const Occluders *occluders, Vec3 from, Vec3 half_width,
                                      Vec3 half_height) {
    double setback = 0, height;
    Vec3 normal;
    for (size_t i = 0; i < occluders->scene->body_descs.count; i++) {
        if (!find_plane(occluders, i, &normal, &height) || vec3_dot(from, normal) < 0.01)
            continue;
        double dip = fabs(vec3_dot(half_width, normal)) + fabs(vec3_dot(half_height, normal));
        setback = scalar_max(setback, (dip - height) / vec3_dot(from, normal));
    }
    return setback;
}

bool occluders_is_indoors(const Occluders *occluders, Vec3 up) {
    Vec3 first = vec3_perpendicular(up), second = vec3_cross(up, first);
    const Vec3 directions[] = {up, first, second, vec3_negate(first), vec3_negate(second)};
    for (size_t i = 0; i < COUNT_OF(directions); i++)
        if (occluders_clearance(occluders, directions[i], MAX_SIZE) == MAX_SIZE)
            return false;
    return true;
}
