// Polylines for joints: a straight rod, a parabola for a slack rope, and a helix for a spring.
#include "render/scene/joint_geometry.h"

enum { LINK_BUDGET = 40000, ROPE_LINKS = 32, LINKS_PER_TURN = 20, MIN_LINKS_PER_TURN = 6 };

// A coil's radius over its wire's, and the fraction of its length at each end that is straight.
#define COIL_RADIUS 6
#define COIL_LEAD 0.07

// However far it is stretched, an elastic band keeps this fraction of its radius.
#define MIN_BAND_SCALE 0.4

bool joint_is_drawn(const Scene *scene, const Joint *joint) {
    const JointDesc *desc = &scene->joints.items[joint->desc_index];
    return joint_is_distance_type(desc) && desc->radius != 0 && desc->role != SLING_ROLE_TIE &&
           desc->role != SLING_ROLE_HAND;
}

// Proportional to the smaller of the dynamic bodies.
static double default_radius(const Model *model, const Joint *joint, JointKind kind) {
    double size = INFINITY;
    for (int end = 0; end < JOINT_ENDS; end++) {
        const Body *body =
            joint->ids[end] == WORLD_ID ? NULL : &model->bodies.items[joint->ids[end]];
        if (body && !body->fixed) {
            Vec3 half = body->shape.half;
            size = scalar_min(size, half.x + half.y + half.z - vec3_min_component(half) -
                                        vec3_max_component(half));
        }
    }
    double radius = size * (kind == JOINT_DISTANCE ? 0.08 : 0.055);
    return joint->length > 0 ? scalar_min(radius, joint->length / (kind == JOINT_SPRING ? 60 : 20))
                             : radius;
}

JointGeometry joint_geometry_make(const Scene *scene, const Model *model, const Joint *joint,
                                  size_t joint_count) {
    const JointDesc *desc = &scene->joints.items[joint->desc_index];
    JointGeometry geometry = {joint, desc,
                              number_or(desc->radius, default_radius(model, joint, desc->type)), 1};
    int max_links = (int)scalar_clamp(floor(LINK_BUDGET / (double)joint_count), 1, MAX_JOINT_LINKS);
    if (desc->type == JOINT_ROPE)
        geometry.links = max_links < ROPE_LINKS ? max_links : ROPE_LINKS;
    if (desc->type != JOINT_SPRING || max_links < 2 + 3 * MIN_LINKS_PER_TURN)
        return geometry;
    double turns = joint->length > 0 ? joint->length / (7 * geometry.radius) : 8;
    geometry.turns =
        (int)scalar_min(scalar_clamp(turns, 3, 18), (max_links - 2.0) / MIN_LINKS_PER_TURN);
    int links_per_turn = (max_links - 2) / geometry.turns;
    geometry.links =
        2 + geometry.turns * (links_per_turn < LINKS_PER_TURN ? links_per_turn : LINKS_PER_TURN);
    return geometry;
}

static void helix_points(const JointGeometry *geometry, const Pose ends[JOINT_ENDS], Vec3 *points) {
    Vec3 from = ends[END_BASE].position, span = vec3_sub(ends[END_BODY].position, from);
    Mat3 axes = quat_to_mat3(ends[END_BASE].orientation);
    // The base's y axis, carried by the shortest rotation onto the coil's current direction.
    Vec3 along = vec3_normalize(span), bisector = vec3_normalize(vec3_add(along, axes.column[0]));
    Vec3 normal =
        vec3_add_scaled(axes.column[1], bisector, -2 * vec3_dot(axes.column[1], bisector));
    Vec3 binormal = vec3_cross(along, normal);
    points[0] = from;
    points[geometry->links] = ends[END_BODY].position;
    for (int k = 1; k < geometry->links; k++) {
        double t = (k - 1.0) / (geometry->links - 2), turns = t * geometry->turns;
        // It opens out from the axis over its first half turn, and closes over its last.
        double open = scalar_min(2 * scalar_min(turns, geometry->turns - turns), 1);
        double radius = COIL_RADIUS * geometry->radius * open * (2 - open);
        SinCos turn = scalar_sin_cos_turns(turns);
        Vec3 middle = vec3_add_scaled(from, span, COIL_LEAD + (1 - 2 * COIL_LEAD) * t);
        points[k] = vec3_add_scaled(vec3_add_scaled(middle, normal, radius * turn.cos), binormal,
                                    radius * turn.sin);
    }
}

// A parabola that hangs `sag` below the middle of the chord. Returns its length.
static double parabola_points(Vec3 from, Vec3 to, Vec3 sag, int links, Vec3 *points) {
    double length = 0;
    for (int k = 0; k <= links; k++) {
        double t = (double)k / links;
        points[k] = vec3_add_scaled(vec3_lerp(from, to, t), sag, 4 * t * (1 - t));
        length += k ? vec3_distance(points[k - 1], points[k]) : 0;
    }
    return length;
}

// What would hang through a plane lies on it, if both ends are above it.
static void push_above_plane(Pose plane, double radius, int links, Vec3 *points) {
    Vec3 up = quat_rotate(plane.orientation, PLANE_NORMAL);
    double min_height = scalar_min(vec3_dot(vec3_sub(points[0], plane.position), up),
                                   vec3_dot(vec3_sub(points[links], plane.position), up));
    for (int k = 1; k < links && min_height > -radius; k++) {
        double depth =
            scalar_min(radius, min_height) - vec3_dot(vec3_sub(points[k], plane.position), up);
        points[k] = vec3_add_scaled(points[k], up, scalar_max(depth, 0));
    }
}

static void slack_rope_points(const JointGeometry *geometry, const Scene *scene,
                              const Indices *planes, Vec3 from, Vec3 to, Vec3 *points) {
    enum { BISECTIONS = 24 };
    double length = geometry->joint->length, low = 0, high = length;
    Vec3 down = vec3_is_zero(scene->physics.gravity) ? (Vec3){0, -1, 0}
                                                     : vec3_normalize(scene->physics.gravity);
    for (int k = 0; k < BISECTIONS; k++) {
        double middle = (low + high) / 2;
        *(parabola_points(from, to, vec3_scale(down, middle), geometry->links, points) < length
              ? &low
              : &high) = middle;
    }
    // Sag grows as the square root of the slack, so a taut rope would jitter with the solver's last
    // digits.
    double sag_scale = 0.015 * length;
    parabola_points(from, to,
                    vec3_scale(down, low * low * low / (low * low + sag_scale * sag_scale)),
                    geometry->links, points);
    for (size_t i = 0; i < planes->count; i++)
        push_above_plane(body_desc_pose(&scene->body_descs.items[planes->items[i]]),
                         geometry->radius, geometry->links, points);
}

double joint_geometry_points(const JointGeometry *geometry, const Scene *scene,
                             const Indices *planes, const Pose ends[JOINT_ENDS], Vec3 *points) {
    Vec3 from = ends[END_BODY].position, to = ends[END_BASE].position;
    double span = vec3_distance(from, to), length = geometry->joint->length;
    if (geometry->turns)
        helix_points(geometry, ends, points);
    else if (geometry->desc->type == JOINT_ROPE && span < length)
        slack_rope_points(geometry, scene, planes, from, to, points);
    else
        parabola_points(from, to, vec3_splat(0), geometry->links, points);
    // Rubber keeps its volume.
    if (geometry->desc->role == SLING_ROLE_BAND && span > length)
        return geometry->radius * scalar_max(sqrt(length / span), MIN_BAND_SCALE);
    return geometry->radius;
}
