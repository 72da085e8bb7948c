#include "render/scene/occluders.h"

#include "core/model/input_limits.h"
#include "core/model/trajectory.h"

// Above this sine, about 9 degrees, all views of a plane are equally good.
#define OPEN_ENOUGH 0.15

// Returns false if the entry is no plane. `room` is the target's height above it, m.
static bool find_plane(const Occluders *around, size_t index, Vec3 *normal, double *room) {
    const BodyDesc *entry = &around->scene->entries.items[index];
    if (entry->shape != SHAPE_PLANE)
        return false;
    Pose plane = entry_pose(entry);
    *normal = quat_rotate(plane.orientation, PLANE_NORMAL);
    *room = vec3_dot(vec3_sub(around->target, plane.position), *normal);
    return true;
}

static double distance_to(const Obstacle *obstacle, Vec3 point) {
    return shape_distance(obstacle->shape, pose_body_from_world(obstacle->pose, point));
}

void occluders_add_obstacles(Occluders *around, const Model *model, const Frame *start,
                             double size) {
    for (size_t i = 0; i < start->states.count && around->obstacle_count < MAX_OBSTACLES; i++) {
        const Body *body = &model->bodies.items[start->states.items[i].id];
        Obstacle obstacle = {body->shape, start->states.items[i].pose};
        if (!body->fixed || body->shape.kind == SHAPE_PLANE ||
            2 * shape_outer_radius(body->shape) <= size ||
            body_material(body, around->scene)->transmission > 0.5)
            continue;
        double distance = distance_to(&obstacle, around->target);
        if (distance > 0 && distance < around->range)
            around->obstacles[around->obstacle_count++] = obstacle;
    }
}

// Steps along the line by the distance to the obstacle, which can never carry it through.
static double first_hit(const Occluders *around, Vec3 from, double farthest) {
    enum { MAX_STEPS = 200 };
    for (size_t i = 0; i < around->obstacle_count; i++) {
        double along = 0;
        for (int step = 0; step < MAX_STEPS && along < farthest; step++) {
            double gap =
                distance_to(&around->obstacles[i], vec3_add_scaled(around->target, from, along));
            if (gap < 1e-4 * along)
                farthest = along;
            along += gap;
        }
    }
    return farthest;
}

// How squarely a camera this way from the target is on the open side of every plane. Being behind
// a body is not as bad as being behind a plane, which hides everything.
static double openness(const Occluders *around, Vec3 from) {
    double least = first_hit(around, from, around->range) < around->range ? -0.01 : OPEN_ENOUGH,
           room;
    Vec3 normal;
    for (size_t i = 0; i < around->scene->entries.count; i++)
        if (find_plane(around, i, &normal, &room) && room <= around->range)
            least = scalar_min(least, vec3_dot(from, normal));
    return least;
}

// A flat run is seen from nearly straight on: a little from above, so that a floor shows.
static bool face_flat_run(const Occluders *around, Vec3 up, Vec3 front, Vec3 *from) {
    const Trajectory *run = around->scene->trajectory;
    if (!run || run->flat == AXIS_LEFT_OUT)
        return false;
    Vec3 axis = vec3_axis(run->flat);
    bool lies_level = fabs(vec3_dot(axis, up)) > 0.9;
    Vec3 level = lies_level ? front : vec3_dot(axis, front) < 0 ? vec3_negate(axis) : axis;
    *from = vec3_unit(vec3_add_scaled(level, up,
                                      lies_level                                ? 2.5
                                      : isnan(run->floor) && !run->planes.count ? 0
                                                                                : 0.16));
    return openness(around, *from) > 0;
}

// The front is +z, or -y in a z-up world.
Vec3 occluders_best_direction(const Occluders *around, Vec3 up, int stations, double step) {
    static const double rises[] = {21, 0, 55, 72, 90, -21}; // degrees
    static const double bearings[] = {22, -22, 0, 60, -60, 158, -158, 120, -120, 90, -90, 180};
    Vec3 front = vec3_unit(vec3_across(fabs(up.z) < 0.9 ? (Vec3){0, 0, 1} : (Vec3){0, -1, 0}, up));
    Vec3 best = front;
    if (stations == 1 && face_flat_run(around, up, front, &best))
        return vec3_negate(best);
    double best_openness = -INFINITY;
    for (size_t i = 0; i < COUNT_OF(rises) * COUNT_OF(bearings); i++) {
        SinCos rise = scalar_sin_cos_turns(rises[i / COUNT_OF(bearings)] / 360);
        Vec3 level =
            quat_rotate(quat_from_turns(up, bearings[i % COUNT_OF(bearings)] / 360), front);
        Vec3 from = vec3_add_scaled(vec3_scale(level, rise.cos), up, rise.sin);
        double open = OPEN_ENOUGH;
        for (int station = 0; station < stations && open > best_openness; station++) {
            Quat turn = quat_from_turns(up, station * step / 360);
            open = scalar_min(open, openness(around, quat_rotate(turn, from)));
        }
        if (open > best_openness + 1e-6) {
            best_openness = open;
            best = from;
        }
    }
    return vec3_negate(best);
}

double occluders_clearance(const Occluders *around, Vec3 from, double distance) {
    double clear = first_hit(around, from, distance), room;
    Vec3 normal;
    for (size_t i = 0; i < around->scene->entries.count; i++)
        if (find_plane(around, i, &normal, &room) && room > 0 &&
            -vec3_dot(from, normal) * clear > room)
            clear = room / -vec3_dot(from, normal);
    return clear < distance ? 0.99 * clear : distance;
}

double occluders_flat_setback(const Occluders *around, Vec3 from, Vec3 across, Vec3 upward) {
    double setback = 0, room;
    Vec3 normal;
    for (size_t i = 0; i < around->scene->entries.count; i++) {
        if (!find_plane(around, i, &normal, &room) || vec3_dot(from, normal) < 0.01)
            continue;
        double dip = fabs(vec3_dot(across, normal)) + fabs(vec3_dot(upward, normal));
        setback = scalar_max(setback, (dip - room) / vec3_dot(from, normal));
    }
    return setback;
}

bool occluders_is_indoors(const Occluders *around, Vec3 up) {
    Vec3 first = vec3_perpendicular(up), second = vec3_cross(up, first);
    const Vec3 ways[] = {up, first, second, vec3_negate(first), vec3_negate(second)};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        if (occluders_clearance(around, ways[i], LARGEST_SIZE) == LARGEST_SIZE)
            return false;
    return true;
}
