// Generated houses: they overlap nowhere, are closed, bonded and still, and never change.
#include "core/base/hash.h"
#include "core/geom/shape_data.h"
#include "core/math/random.h"
#include "physics/audit/penetration.h"
#include "run/target.h"
#include "tests/support/check.h"
#include "tests/support/sim.h"

#define ON_GROUND "'bodies': [{'shape': 'plane'}, {'name': 'h', "
#define HUT                                                                                        \
    "'type': 'house', 'width': 2.6, 'depth': 2.2, 'storey_height': 2, 'brick': [0.5, 0.25, 0.25]"

// `size` scales the range of its dimensions, up to 1. Its bricks are at least `brick` long.
static TestSim *random_house(Random *random, double size, double brick) {
    double length = random_uniform(random, brick, 0.6);
    const double draws[] = {
        random_uniform(random, -50, 50),
        random_uniform(random, -180, 180),
        random_uniform(random, 2.2, 3 + 7 * size),
        random_uniform(random, 2.2, 3 + 5 * size),
        random_uniform(random, 1, 2 + 2 * size),
        random_uniform(random, 2, 2.4 + 2 * size),
        random_uniform(random, 15, 60),
        random_uniform(random, 0.3, 0.5),
        random_uniform(random, 0.4, 0.65),
        random_uniform(random, -0.004, 0.019),
        random_uniform(random, 0, 1),
    };
    return sim_start(
        "{'time': {'duration': 10, 'fps': 10}, " ON_GROUND
        "'position': [%g, 0, 3], 'rotation': {'degrees': %g}, 'generate': {'type': 'house', "
        "'width': %g, 'depth': %g, 'storeys': %g, 'storey_height': %g, 'pitch': %g, "
        "'brick': [%g, %g, %g], 'mortar': %g, 'chimney': %s}}]}",
        draws[0], draws[1], draws[2], draws[3], floor(draws[4]), draws[5], draws[6], length,
        length * draws[7], length * draws[8], scalar_max(draws[9], 0),
        draws[10] < 0.5 ? "true" : "false");
}

static Pose house_pose(const TestSim *sim) {
    return body_desc_pose(&sim->scene.body_descs.items[1]);
}

static void nothing_overlaps(void **unused) {
    Random random = {1};
    PenetrationFinder finder = {0};
    for (int i = 0; i < 60; i++) {
        TestSim *sim = random_house(&random, i % 4 ? 0.2 : 1, 0.22);
        Penetration found = penetration_find(&finder, &sim->model, &sim->frame, NULL, NULL);
        check(found.depth < 1e-6, "%s is %g m into %s in %s", model_name(&sim->model, found.a),
              found.depth, model_name(&sim->model, found.b), sim->json);
        sim_free(sim);
    }
    penetration_finder_free(&finder);
}

typedef struct {
    Shape shape;
    Pose pose;
    double radius;
} DrawnSolid;

typedef ARRAY(DrawnSolid) DrawnSolids;

static void add_drawn(DrawnSolids *solids, const BodyDesc *desc, Pose parent) {
    Shape shape = body_desc_shape(desc);
    if (desc->shape != SHAPE_COMPOUND)
        ARRAY_PUSH(*solids, (DrawnSolid){shape, pose_compose(parent, body_desc_com_pose(desc)),
                                         shape_bounding_radius(shape)});
    for (size_t i = 0; i < desc->parts.count; i++)
        add_drawn(solids, &desc->parts.items[i], pose_compose(parent, body_desc_pose(desc)));
}

static bool ray_is_stopped(const DrawnSolids *solids, Vec3 origin, Vec3 direction) {
    for (const DrawnSolid *solid = solids->items; solid < solids->items + solids->count; solid++) {
        Vec3 miss = vec3_cross(vec3_sub(solid->pose.position, origin), direction);
        if (vec3_dot(miss, miss) <= solid->radius * solid->radius &&
            isfinite(shape_ray_cast(solid->shape, pose_body_from_world(solid->pose, origin),
                                    quat_unrotate(solid->pose.orientation, direction))))
            return true;
    }
    return false;
}

// Rays leave the top storey towards the corners of its solids, where any gap would be.
static void no_ray_escapes(void **unused) {
    Random random = {2};
    for (int i = 0; i < 10; i++) {
        TestSim *sim = random_house(&random, 0.1, 0.35);
        DrawnSolids solids = {0};
        for (size_t k = 2; k < sim->scene.body_descs.count; k++)
            add_drawn(&solids, &sim->scene.body_descs.items[k],
                      (Pose){.orientation = QUAT_IDENTITY});
        double top = sim_state(sim, "h_front_plate_0")->pose.position.y;
        for (int ray = 0; ray < 4000; ray++) {
            Vec3 inside =
                random_in_box(&random, (Vec3){-0.6, top - 1, -0.6}, (Vec3){0.6, top, 0.6});
            Vec3 origin = pose_world_from_body(house_pose(sim), inside);
            const DrawnSolid *aim =
                &solids.items[(size_t)random_uniform(&random, 0, (double)solids.count)];
            Vec3 side = random_in_box(&random, vec3_splat(-2), vec3_splat(2));
            side = vec3_min(vec3_max(side, vec3_splat(-1)), vec3_splat(1));
            Vec3 point =
                vec3_add_scaled(pose_world_from_body(aim->pose, vec3_mul(side, aim->shape.half)),
                                random_direction(&random), 0.003);
            point.y = scalar_max(point.y, 0.01);
            Vec3 direction = vec3_normalize(vec3_sub(point, origin));
            Vec3 local = pose_body_from_world(house_pose(sim), point);
            check(ray_is_stopped(&solids, origin, direction), "light passes (%g, %g, %g) in %s",
                  local.x, local.y, local.z, sim->json);
        }
        free(solids.items);
        sim_free(sim);
    }
}

static void assert_stands_and_sleeps(TestSim *sim) {
    Frame start = {0};
    ARRAY_COPY(start.states, sim->frame.states);
    sim_to_end(sim);
    for (size_t i = 0; i < start.states.count; i++) {
        const BodyState *now = &sim->frame.states.items[i];
        double moved = vec3_distance(now->pose.position, start.states.items[i].pose.position);
        check(moved < 1e-3 && vec3_is_zero(now->motion.velocity), "%s moved %g m, at %g m/s, in %s",
              model_name(&sim->model, now->id), moved, vec3_length(now->motion.velocity),
              sim->json);
    }
    free(start.states.items);
    sim_free(sim);
}

static void it_stands_and_sleeps(void **unused) {
    Random random = {3};
    for (int i = 0; i < 3; i++)
        assert_stands_and_sleeps(random_house(&random, 0, 0.45));
    assert_stands_and_sleeps(sim_start("{'time': {'duration': 10, 'fps': 10}, " ON_GROUND
                                       "'generate': {" HUT ", 'tile_material': 'glass'}}]}"));
}

// Each head joint is spanned by a block of the course above, and the walls take corners in turn.
static void its_bricks_are_bonded(void **unused) {
    TestSim *sim = sim_start("{" ON_GROUND "'generate': {'type': 'house', 'openings': []}}]}");
    int corners = 0;
    for (size_t a = 1; a < sim->model.bodies.count; a++) {
        const Body *body = &sim->model.bodies.items[a];
        Vec3 at = sim->frame.states.items[a].pose.position;
        if (!strstr(body->name, "front_brick"))
            continue;
        corners += fabs(at.x + body->shape.half.x - 3) < 1e-9;
        for (size_t b = 1; b < a; b++) {
            const Body *below = &sim->model.bodies.items[b];
            Vec3 other = sim->frame.states.items[b].pose.position;
            if (strstr(below->name, "front") && fabs(at.y - other.y - 0.14) < 1e-9)
                assert_true(fabs(at.x + body->shape.half.x - other.x - below->shape.half.x) > 0.15);
        }
    }
    assert_int_equal(corners, 9); // every other one of 20 courses, less the plinth
    sim_free(sim);
}

static void openings_go_where_they_are_asked(void **unused) {
    TestSim *sim =
        sim_start("{" ON_GROUND "'generate': {'type': 'house', 'storeys': 2, 'openings': ["
                  "{'type': 'door', 'side': 'back', 'center': 1.5},"
                  "{'side': 'left', 'storey': 1, 'center': 0.5, 'width': 0.6, 'sill': 0.7, "
                  "'height': 1}]}}]}");
    Vec3 door = sim_state(sim, "h_back_door_0")->pose.position;
    Vec3 pane = sim_state(sim, "h_left_pane_0")->pose.position;
    assert_true(vec3_distance(door, (Vec3){-1.5, 1.1, -2.01}) < 0.1);
    assert_true(vec3_distance(pane, (Vec3){-2.91, 4, 0.5}) < 0.1);
    Target house;
    Error error;
    assert_true(target_find(&sim->scene, &sim->model, (NumberOrName){true, "h"}, &house, &error));
    assert_true(house.first == 1 && house.end == sim->model.bodies.count);
    assert_false(target_find(&sim->scene, &sim->model, (NumberOrName){true, "h_front_door_0"},
                             &house, &error));
    sim_free(sim);
}

static double brick_fraction_moved(double strength) {
    TestSim *sim = sim_start(
        "{'time': {'duration': 0.5}, " ON_GROUND "'generate': {" HUT ", 'openings': [], "
        "'mortar_strength': %g}}, {'radius': 0.6, 'mass': 600, 'position': [0, 0.8, 1.72], "
        "'velocity': [0, 0, -5]}]}",
        strength);
    sim_to_end(sim);
    double moved = 0, count = 0;
    for (size_t id = 0; id < sim->model.bodies.count; id++) {
        const Body *body = &sim->model.bodies.items[id];
        if (!strstr(body->name, "front_brick"))
            continue;
        count++;
        moved += vec3_distance(sim->frame.states.items[id].pose.position,
                               sim->scene.body_descs.items[body->desc_index].position) > 0.1;
    }
    sim_free(sim);
    return moved / count;
}

static void strong_mortar_stops_a_ball_that_dry_walls_do_not(void **unused) {
    assert_true(brick_fraction_moved(0) > 0.2);
    assert_true(brick_fraction_moved(1e8) == 0);
}

static void what_cannot_be_built_is_refused(void **unused) {
    static const char *const cases[][2] = {
        {"'openings': [{'center': 2.6}]", "openings[0]: it is too near a corner"},
        {"'openings': [{}, {'center': 1}]", "openings[1]: it is too near openings[0]"},
        {"'openings': [{'sill': 2, 'height': 1}]", "room for its lintel"},
        {"'openings': [{'storey': 1}]", "there is no storey 1"},
        {"'chimney': true, 'openings': [{'side': 'right'}]", "behind the chimney"},
        {"'brick': [0.3, 0.1, 0.3]", "generate.brick: to bond"},
        {"'brick': [0.3, 0.6, 0.1]", "0.05 to 0.3 m high"},
        {"'width': 2, 'brick': [1, 0.2, 0.3]", "generate.width: must be at least 2.6 m"},
        {"'width': 50, 'storeys': 8, 'brick': [0.2, 0.05, 0.1]", "the limit is 50000"},
        {"'tile_material': 'slate'", "unknown material \"slate\""},
        {"}, 'mass': 1, 'rotation': {", "does not apply to a house"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *json = json_text("{" ON_GROUND "'generate': {'type': 'house', %s}}]}", cases[i][0]);
        Error error;
        check(!sim_try(json, (Overrides){0}, &error), "accepted: %s", json);
        check(strstr(error.message, cases[i][1]), "%s gives: %s", json, error.message);
        free(json);
    }
}

static void hash_solid(Hasher *hasher, const BodyDesc *desc) {
    Pose pose = body_desc_com_pose(desc);
    Shape shape = body_desc_shape(desc);
    const Material *material = desc->choice.material;
    HASHER_ADD(hasher, pose);
    HASHER_ADD(hasher, shape.half);
    HASHER_ADD(hasher, material->density);
    HASHER_ADD(hasher, material->friction);
    hasher_add_text(hasher, desc->name);
    for (size_t i = 0; desc->shape == SHAPE_COMPOUND && i < desc->parts.count; i++)
        hash_solid(hasher, &desc->parts.items[i]);
}

// Keyframes hold only the scene, from which a house is built again. Never change these numbers.
static void its_output_is_frozen(void **unused) {
    static const struct {
        const char *keys;
        size_t bodies, joints;
        uint64_t hash;
    } cases[] = {
        {"", 1646, 0, 0x58b3bd54bb2d6fc4},
        {", 'width': 5, 'depth': 3.3, 'storeys': 2, 'pitch': 55, 'chimney': true, "
         "'mortar_strength': 1e5",
         2449, 3533, 0x5ee9000d9ebea7af},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TestSim *sim =
            sim_start("{" ON_GROUND "'position': [1, 0, 2], 'rotation': {'degrees': 25}, "
                      "'generate': {'type': 'house'%s}}]}",
                      cases[i].keys);
        Hasher hasher = {0};
        for (size_t k = 2; k < sim->scene.body_descs.count; k++)
            hash_solid(&hasher, &sim->scene.body_descs.items[k]);
        uint64_t hash = hasher_finish(&hasher).low;
        check(sim->model.bodies.count == cases[i].bodies &&
                  sim->model.joints.count == cases[i].joints && hash == cases[i].hash,
              "case %zu gives %zu, %zu, 0x%llx", i, sim->model.bodies.count,
              sim->model.joints.count, (unsigned long long)hash);
        sim_free(sim);
    }
}

// An inner sphere of a close packing touches 6 others in a sheet, and 12 in a block.
static void staggered_spheres_are_close_packed(void **unused) {
    static const struct {
        const char *count;
        int middle, neighbours;
    } cases[] = {{"5, 5, 1", 12, 6}, {"5, 1, 5", 12, 6}, {"5, 5, 5", 62, 12}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TestSim *sim = sim_start(
            "{'bodies': [{'generate': {'type': 'grid', 'stagger': true, 'count': [%s]}}]}",
            cases[i].count);
        int touching = 0;
        assert_true(vec3_is_zero(sim->frame.states.items[cases[i].middle].pose.position));
        for (size_t k = 0; k < sim->frame.states.count; k++)
            touching += fabs(vec3_length(sim->frame.states.items[k].pose.position) - 1) < 1e-12;
        assert_int_equal(touching, cases[i].neighbours);
        assert_true(sim_deepest_overlap(sim) < 1e-12);
        sim_free(sim);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_overlaps),
        cmocka_unit_test(no_ray_escapes),
        cmocka_unit_test(it_stands_and_sleeps),
        cmocka_unit_test(its_bricks_are_bonded),
        cmocka_unit_test(openings_go_where_they_are_asked),
        cmocka_unit_test(strong_mortar_stops_a_ball_that_dry_walls_do_not),
        cmocka_unit_test(what_cannot_be_built_is_refused),
        cmocka_unit_test(its_output_is_frozen),
        cmocka_unit_test(staggered_spheres_are_close_packed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
