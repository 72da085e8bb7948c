#include "render/scene/joint_geometry.h"

enum { LINKS_AFFORDED = 40000, ROPE_LINKS = 32, LINKS_A_TURN = 20, MIN_LINKS_A_TURN = 6 };

// A coil's radius over its wire's, and the share of its length at each end that is straight.
#define COIL_RADIUS 6
#define COIL_LEAD 0.07

// However far it is stretched, a band keeps this share of its radius.
#define THINNEST_BAND 0.4

bool joint_is_drawn(const Scene *scene, const Joint *joint) {
    const JointDesc *plan = &scene->joints.items[joint->plan];
    return joint_is_line(plan) && plan->radius != 0 && plan->role != ROLE_TIE &&
           plan->role != ROLE_HAND;
}

// It suits the smaller of the bodies that move.
static double usual_radius(const Model *model, const Joint *joint, JointKind kind) {
    double size = INFINITY;
    for (int end = 0; end < ENDS; end++) {
        const Body *body =
            joint->ids[end] == WORLD_ID ? NULL : &model->bodies.items[joint->ids[end]];
        if (body && !body->fixed) {
            Vec3 half = body->shape.half;
            size =
                scalar_min(size, half.x + half.y + half.z - vec3_least(half) - vec3_greatest(half));
        }
    }
    double radius = size * (kind == JOINT_DISTANCE ? 0.08 : 0.055);
    return joint->length > 0 ? scalar_min(radius, joint->length / (kind == JOINT_SPRING ? 60 : 20))
                             : radius;
}

Cord cord_for(const Scene *scene, const Model *model, const Joint *joint, size_t cords) {
    const JointDesc *plan = &scene->joints.items[joint->plan];
    Cord cord = {joint, plan, number_or(plan->radius, usual_radius(model, joint, plan->type)), 1};
    int most = (int)scalar_clamp(floor(LINKS_AFFORDED / (double)cords), 1, MAX_CORD_LINKS);
    if (plan->type == JOINT_ROPE)
        cord.links = most < ROPE_LINKS ? most : ROPE_LINKS;
    if (plan->type != JOINT_SPRING || most < 2 + 3 * MIN_LINKS_A_TURN)
        return cord;
    double turns = joint->length > 0 ? joint->length / (7 * cord.radius) : 8;
    cord.turns = (int)scalar_min(scalar_clamp(turns, 3, 18), (most - 2.0) / MIN_LINKS_A_TURN);
    int each = (most - 2) / cord.turns;
    cord.links = 2 + cord.turns * (each < LINKS_A_TURN ? each : LINKS_A_TURN);
    return cord;
}

static void wind_coil(const Cord *cord, const Pose ends[ENDS], Vec3 *points) {
    Vec3 from = ends[END_BASE].position, span = vec3_sub(ends[END_BODY].position, from);
    Mat3 axes = quat_to_mat3(ends[END_BASE].orientation);
    // The base's own y axis, taken the shortest way round to where the coil now points.
    Vec3 along = vec3_unit(span), between = vec3_unit(vec3_add(along, axes.column[0]));
    Vec3 side = vec3_add_scaled(axes.column[1], between, -2 * vec3_dot(axes.column[1], between));
    Vec3 other = vec3_cross(along, side);
    points[0] = from;
    points[cord->links] = ends[END_BODY].position;
    for (int k = 1; k < cord->links; k++) {
        double share = (k - 1.0) / (cord->links - 2), turns = share * cord->turns;
        // It opens out from the axis over its first half turn, and closes over its last.
        double open = scalar_min(2 * scalar_min(turns, cord->turns - turns), 1);
        double radius = COIL_RADIUS * cord->radius * open * (2 - open);
        SinCos turn = scalar_sin_cos_turns(turns);
        Vec3 middle = vec3_add_scaled(from, span, COIL_LEAD + (1 - 2 * COIL_LEAD) * share);
        points[k] = vec3_add_scaled(vec3_add_scaled(middle, side, radius * turn.cos), other,
                                    radius * turn.sin);
    }
}

// A parabola that hangs this far below the middle of the chord. Returns its length.
static double hang(Vec3 from, Vec3 to, Vec3 sag, int links, Vec3 *points) {
    double length = 0;
    for (int k = 0; k <= links; k++) {
        double share = (double)k / links;
        points[k] = vec3_add_scaled(vec3_lerp(from, to, share), sag, 4 * share * (1 - share));
        length += k ? vec3_distance(points[k - 1], points[k]) : 0;
    }
    return length;
}

// What would hang through a plane lies on it, if both ends are above it.
static void rest_on(Pose plane, double radius, int links, Vec3 *points) {
    Vec3 up = quat_rotate(plane.orientation, PLANE_NORMAL);
    double least = scalar_min(vec3_dot(vec3_sub(points[0], plane.position), up),
                              vec3_dot(vec3_sub(points[links], plane.position), up));
    for (int k = 1; k < links && least > -radius; k++) {
        double depth =
            scalar_min(radius, least) - vec3_dot(vec3_sub(points[k], plane.position), up);
        points[k] = vec3_add_scaled(points[k], up, scalar_max(depth, 0));
    }
}

static void hang_rope(const Cord *cord, const Scene *scene, const Indices *planes, Vec3 from,
                      Vec3 to, Vec3 *points) {
    enum { HALVINGS = 24 };
    double length = cord->joint->length, low = 0, high = length;
    Vec3 down =
        vec3_is_zero(scene->physics.gravity) ? (Vec3){0, -1, 0} : vec3_unit(scene->physics.gravity);
    for (int k = 0; k < HALVINGS; k++) {
        double middle = (low + high) / 2;
        *(hang(from, to, vec3_scale(down, middle), cord->links, points) < length ? &low : &high) =
            middle;
    }
    // Sag grows as the root of the slack, so a taut rope would quiver with the solver's last
    // digits.
    double firmness = 0.015 * length;
    hang(from, to, vec3_scale(down, low * low * low / (low * low + firmness * firmness)),
         cord->links, points);
    for (size_t i = 0; i < planes->count; i++)
        rest_on(entry_pose(&scene->entries.items[planes->items[i]]), cord->radius, cord->links,
                points);
}

double cord_lay(const Cord *cord, const Scene *scene, const Indices *planes, const Pose ends[ENDS],
                Vec3 *points) {
    Vec3 from = ends[END_BODY].position, to = ends[END_BASE].position;
    double span = vec3_distance(from, to), length = cord->joint->length;
    if (cord->turns)
        wind_coil(cord, ends, points);
    else if (cord->plan->type == JOINT_ROPE && span < length)
        hang_rope(cord, scene, planes, from, to, points);
    else
        hang(from, to, vec3_all(0), cord->links, points);
    // Rubber keeps its volume.
    if (cord->plan->role == ROLE_BAND && span > length)
        return cord->radius * scalar_max(sqrt(length / span), THINNEST_BAND);
    return cord->radius;
}
