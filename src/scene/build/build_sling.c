// A sling is a pouch that wraps the back of its load, two elastic bands, a hand that draws the
// pouch back, and two ties that hold the load in it until the launch.
//
// Stored runs rely on what is added here, and on its order.
#include "core/geom/shape_data.h"
#include "core/math/mat3.h"
#include "scene/build/body_names.h"
#include "scene/build/build_shapes.h"
#include "scene/schema/list_grow.h"
#include "scene/schema/schema.h"

// The pouch's mass and radius relative to its load's, and its thickness relative to its radius.
#define POUCH_MASS 0.03
#define POUCH_CLEARANCE 1.04
#define POUCH_THICKNESS 0.01

// The empty pouch's angular damping, 1/s.
#define POUCH_DAMPING 1.0

// The pouch is drawn back for this fraction of the time before its release, and then held.
#define DRAW_FRACTION 0.7

// Of the bands, once their load has gone, as a fraction of critical damping.
#define BAND_DAMPING 0.25

enum { POUCH_COLUMNS = 24, POUCH_ROWS = 6, SLING_JOINTS = 5 };

// It shoots along x, and its ends are on the z axis.
static Mesh pouch_mesh(double radius) {
    Mesh mesh = {0};
    for (uint32_t column = 0; column <= POUCH_COLUMNS; column++) {
        SinCos azimuth = scalar_sin_cos_turns(0.5 * column / POUCH_COLUMNS);
        for (uint32_t row = 0; row <= POUCH_ROWS; row++) {
            SinCos elevation =
                scalar_sin_cos_turns((0.018 + 0.062 * azimuth.sin) * (2.0 * row / POUCH_ROWS - 1));
            uint32_t at = (uint32_t)ARRAY_PUSH(
                mesh.points, vec3_scale((Vec3){-azimuth.sin * elevation.cos, elevation.sin,
                                               -azimuth.cos * elevation.cos},
                                        radius));
            if (!column || !row)
                continue;
            ARRAY_PUSH(mesh.triangles, (Triangle){{at, at - 1, at - POUCH_ROWS - 2}});
            ARRAY_PUSH(mesh.triangles, (Triangle){{at, at - POUCH_ROWS - 2, at - POUCH_ROWS - 1}});
        }
    }
    return mesh;
}

static Rotation rotation_to(Vec3 aim, Vec3 lateral) {
    Mat3 axes = {{aim, vec3_cross(lateral, aim), lateral}};
    // The nearest of the half turns is within a right angle or so of any rotation.
    Quat guess = QUAT_IDENTITY;
    double best = mat3_trace(axes);
    for (int k = 0; k < 3; k++) {
        double match = 2 * vec3_at(axes.column[k], k) - mat3_trace(axes);
        guess = match > best ? quat_from_turns(vec3_axis(k), 0.5) : guess;
        best = scalar_max(best, match);
    }
    Quat rotation = mat3_nearest_rotation(axes, guess);
    Vec3 axis = {rotation.x, rotation.y, rotation.z};
    return (Rotation){vec3_is_zero(axis) ? vec3_axis(1) : axis,
                      scalar_atan2(vec3_length(axis), rotation.w) * (360 / PI)};
}

static void add_joint(Scene *scene, JointDesc desc, SlingRole role, uint32_t body, uint32_t base) {
    desc.role = role;
    desc.bodies.count = base == WORLD_ID ? 1 : 2;
    desc.bodies.items = arena_new(&scene->arena, 2, sizeof(NumberOrName));
    desc.bodies.items[0] = (NumberOrName){true, scene->body_descs.items[body].name, body};
    if (base != WORLD_ID)
        desc.bodies.items[1] = (NumberOrName){true, scene->body_descs.items[base].name, base};
    scene->joints.items[scene->joints.count++] = desc;
}

static const JointControl *add_control(Scene *scene, JointControl control) {
    return memcpy(arena_new(&scene->arena, 1, sizeof control), &control, sizeof control);
}

// The hand is strong enough to stretch the bands and move the load, so what is in the way stops it.
static JointControl hand_control(const Scene *scene, const BodyDesc *load, Vec3 aim) {
    const Sling *sling = scene->sling;
    Vec3 travel = vec3_scale(aim, -sling->pull);
    double drawn = vec3_distance(vec3_add(body_desc_com_pose(load).position, travel), sling->right);
    double acceleration = 4 * vec3_length(scene->physics.gravity) +
                          30 * sling->pull / (sling->release * sling->release);
    return (JointControl){travel, DRAW_FRACTION * sling->release,
                          2 * sling->stiffness * drawn +
                              body_desc_mass(load, body_desc_shape(load)) * acceleration};
}

static void add_joints(Scene *scene, uint32_t load, uint32_t pouch, const Vec3 ends[2],
                       double radius) {
    const Sling *sling = scene->sling;
    scene->joints.items = list_grow(&scene->arena, scene->joints.items, scene->joints.count,
                                    SLING_JOINTS, sizeof(JointDesc));
    const JointDesc *defaults = JOINT_TABLE.defaults;
    JointDesc hand = *defaults, band = *defaults, tie = *defaults;
    hand.choice = tie.choice = band.choice = sling->choice;
    hand.radius = tie.radius = 0;
    Vec3 aim = sling_aim(sling, scene->physics.gravity);
    hand.control = add_control(scene, hand_control(scene, &scene->body_descs.items[load], aim));
    band.control = add_control(scene, (JointControl){.idle_damping = BAND_DAMPING});
    tie.control =
        add_control(scene, (JointControl){.latch_point = vec3_lerp(sling->left, sling->right, 0.5),
                                          .latch_normal = aim,
                                          .latch_time = sling->release});
    hand.type = JOINT_FIXED;
    hand.name = "sling_hand";
    hand.release = sling->release;
    add_joint(scene, hand, SLING_ROLE_HAND, pouch, WORLD_ID);
    band.type = JOINT_ROPE;
    band.stiffness = sling->stiffness;
    band.turn_damping = POUCH_DAMPING * scene->body_descs.items[pouch].mass * radius * radius;
    band.radius = number_or(sling->radius, 0.1 * radius);
    for (int side = 0; side < 2; side++) {
        band.name = side ? "sling_right_band" : "sling_left_band";
        band.from = ends[side];
        band.anchor = side ? sling->right : sling->left;
        add_joint(scene, band, SLING_ROLE_BAND, pouch, WORLD_ID);
    }
    for (int side = 0; side < 2; side++) {
        tie.name = side ? "sling_right_tie" : "sling_left_tie";
        tie.anchor = ends[side];
        add_joint(scene, tie, SLING_ROLE_TIE, load, pouch);
    }
}

static bool find_load(const Scene *scene, uint32_t *load, Error *error) {
    BodyNames names = body_names_create(scene);
    uint32_t member;
    bool found = body_names_find(&names, scene->sling->body, load, &member, error);
    free(names.sorted.items);
    if (!found)
        return false;
    const BodyDesc *desc = &scene->body_descs.items[*load];
    return !(body_desc_is_fixed(desc) || desc->generator) ||
           FAIL(error, "its body must be a single one that can move, which bodies[%u] is not",
                *load);
}

bool build_sling(Scene *scene, Error *error) {
    const Sling *sling = scene->sling;
    uint32_t load;
    if (!find_load(scene, &load, error))
        return false;
    Vec3 aim = sling_aim(sling, scene->physics.gravity),
         lateral = vec3_normalize(vec3_sub(sling->right, sling->left));
    if (vec3_length(aim) < 0.5)
        return FAIL(error, "\"left\" and \"right\" must not be one above the other");
    BodyDesc loaded = scene->body_descs.items[load], pouch = *(const BodyDesc *)BODY_TABLE.defaults;
    Shape shape = body_desc_shape(&loaded);
    double radius = POUCH_CLEARANCE * shape_bounding_radius(shape);
    Mesh mesh = pouch_mesh(radius);
    ShapeData *shape_data = shape_data_from_mesh(&mesh, POUCH_THICKNESS * radius, NULL);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it holds pointers
    ARRAY_PUSH(scene->owned_shape_data, shape_data);
    pouch.name = "sling_pouch";
    pouch.shape = SHAPE_MESH;
    pouch.shape_data = shape_data;
    pouch.is_ghost = true;
    pouch.position = body_desc_com_pose(&loaded).position;
    pouch.rotation = rotation_to(aim, lateral);
    pouch.mass = POUCH_MASS * body_desc_mass(&loaded, shape);
    pouch.choice.material = sling->choice.material;
    scene->body_descs.items = list_grow(&scene->arena, scene->body_descs.items,
                                        scene->body_descs.count, 1, sizeof(BodyDesc));
    scene->body_descs.items[scene->body_descs.count++] = pouch;
    const Vec3 ends[2] = {vec3_add_scaled(pouch.position, lateral, -radius),
                          vec3_add_scaled(pouch.position, lateral, radius)};
    add_joints(scene, load, (uint32_t)scene->body_descs.count - 1, ends, radius);
    return true;
}
