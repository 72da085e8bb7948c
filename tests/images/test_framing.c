// The automatic camera: what it keeps in view, and which outliers it ignores.
#include "animation/action_bounds.h"
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/movie_fixture.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

#define GROUND "{'shape': 'plane'}"
#define WALL                                                                                       \
    "{'name': 'wall', 'shape': 'box', 'size': [0.4, 0.2, 0.2], 'generate': {'type': 'wall', "      \
    "'length': 1.6, 'rows': 4}}"

// The part of the picture that a BodyDesc's bodies cover over the movie, or all moving ones' for
// -1.
static Aabb3d coverage(MovieFixture *movie, int entry) {
    Aabb3d covered = AABB3D_EMPTY;
    for (long frame = 0; frame <= movie_last_frame(movie); frame++) {
        View view = animation_view(&movie->animation, (double)frame);
        const Frame *shown = movie_state(movie, (double)frame);
        for (size_t i = 0; i < shown->states.count; i++) {
            const BodyState *state = &shown->states.items[i];
            const Body *body = &movie->run.desc.model.bodies.items[state->id];
            if (entry < 0 ? body->fixed : (int)body->desc_index != entry)
                continue;
            for (int k = 0; k < 27; k++) {
                Vec3 offset = {k % 3 - 1, k / 3 % 3 - 1, (k - k % 9) / 9.0 - 1};
                Vec3 point = body->shape.kind == SHAPE_BOX
                                 ? vec3_mul(offset, body->shape.half)
                                 : vec3_scale(vec3_normalize(offset), state->radius);
                point = view_project(&view, pose_world_from_body(state->pose, point));
                covered = aabb3d_union(covered, (Aabb3d){point, point});
            }
        }
    }
    return covered;
}

// 1 at the picture's edge.
static double max_offset(Aabb3d covered) {
    check(covered.min.z > 0, "something is behind the camera");
    return fmax(fmax(covered.max.x, -covered.min.x), fmax(covered.max.y, -covered.min.y));
}

// As a fraction of the image's width or height, whichever is greater.
static double extent(Aabb3d covered) {
    return fmax(covered.max.x - covered.min.x, covered.max.y - covered.min.y) / 2;
}

static MovieFixture *movie_of(const char *bodies) {
    char *format = text_format("{'time': {'fps': 30}, 'bodies': [%s]}", bodies);
    MovieFixture *movie = movie_fixture_create(json_text(format));
    free(format);
    return movie;
}

static void an_ordinary_run_is_all_in_view_tight_and_centred(void **unused) {
    const char *scenes[] = {
        GROUND ", {'radius': 0.2, 'position': [0, 2, 0], 'velocity': [9, 0, 0], 'material': "
               "{'restitution': 0.8}}",
        "{'radius': 0.5, 'velocity': [3, 20, 0]}",
        "{'shape': 'box', 'fixed': true}, {'radius': 2, 'position': [0, 3, 0], 'velocity': [4, 0, "
        "0]}",
        GROUND ", {'radius': 0.1, 'position': [-1, 1, 0]}, {'radius': 0.1, 'position': [1, 4, 0]}",
        GROUND ", {'position': [0, 0.5, 0]}, {'position': [0, 0.5, 2], 'velocity': [9, 0, 0]}",
        GROUND ", " WALL ", {'radius': 0.3, 'position': [0, 0.5, -2], 'velocity': [0, 2, 4], "
               "'material': {'rolling_resistance': 0.3}}",
        GROUND ", " WALL ", {'radius': 0.2, 'position': [12, 1, 0], 'generate': {'type': 'grid', "
               "'count': [2, 1, 3], 'spacing': 0.5}}",
        GROUND ", " WALL ", {'position': [40, 0.5, 0]}", // nothing moves, so it is a still
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        MovieFixture *movie = movie_of(scenes[i]);
        Aabb3d covered = coverage(movie, -1);
        check(max_offset(covered) < 0.901 && extent(covered) > 0.85,
              "scene %zu: offset %g, extent %g", i, max_offset(covered), extent(covered));
        assert_near(aabb3d_centre(covered).x, 0, 0.06);
        assert_near(aabb3d_centre(covered).y, 0, 0.06);
        movie_fixture_free(movie);
    }
}

static void outliers_and_fixed_bodies_do_not_make_the_action_small(void **unused) {
    const char *scenes[] = {
        WALL ", " GROUND ", {'radius': 0.3, 'position': [0, 0.3, 1], 'velocity': [9, 0, 0]}",
        WALL ", " GROUND ", {'radius': 0.3, 'position': [-90, 0.3, 1], 'velocity': [5, 0, 0]}",
        WALL ", " GROUND ", {'shape': 'box', 'size': [0.2, 0.2, 0.2], 'position': [0, 1, 0.6], "
             "'velocity': [0, 9, 30], 'generate': {'type': 'grid', 'count': [3, 1, 1]}}",
        WALL ", {'shape': 'box', 'size': [3, 0.2, 2], 'position': [0, -0.1, 0], 'fixed': true}, "
             "{'radius': 0.2, 'position': [1, 0.2, 0.5], 'velocity': [2, 0, 0]}",
        WALL ", {'shape': 'box', 'size': [300, 1, 300], 'position': [0, -0.5, 0], 'fixed': true}, "
             "{'radius': 0.2, 'position': [1, 1, 1]}, {'position': [99, 1, 0], 'fixed': true}",
        "{'shape': 'box', 'position': [0, 0.5, 0]}, " GROUND
        ", {'radius': 0.3, 'position': [0, 0.3, 1], 'velocity': [9, 0, 0]}",
        "{'fixed': true}, {'shape': 'box', 'size': [99, 1, 99], 'position': [0, -1, 0], 'fixed': "
        "true}",
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        MovieFixture *movie = movie_of(scenes[i]);
        Aabb3d covered = coverage(movie, 0);
        check(max_offset(covered) < 0.901 && extent(covered) > 0.3,
              "scene %zu: offset %g, extent %g", i, max_offset(covered), extent(covered));
        movie_fixture_free(movie);
    }
}

static void any_one_outlier_is_ignored_when_bodies_are_subsampled(void **unused) {
    TestSim *sim =
        sim_start("{'bodies': [{'radius': 0.02, 'generate': {'type': 'grid', 'count': [30, "
                  "30, 30], 'spacing': 0.1}}]}");
    for (size_t outlier = 1; outlier < 9; outlier++) {
        ActionBounds bounds = action_bounds_begin(&sim->scene, &sim->model, &sim->frame);
        assert_below((double)bounds.extents.count, 5000);
        action_bounds_add(&bounds, &sim->frame);
        assert_true(aabb3d_is_empty(action_bounds_inliers(&bounds)));
        sim->frame.states.items[outlier].pose.position.x += 50;
        action_bounds_add(&bounds, &sim->frame);
        sim->frame.states.items[outlier].pose.position.x -= 50;
        Aabb3d zone = action_bounds_inliers(&bounds);
        assert_near(zone.max.x, 2, 0.5);
        assert_near(zone.min.y, -2, 0.5);
        free(bounds.extents.items);
    }
    sim_free(sim);
}

static void the_camera_looks_round_a_huge_wall(void **unused) {
    MovieFixture *movie =
        movie_of(GROUND ", {'position': [0, 2, 0]}, {'shape': 'box', 'size': [99, 50, 1], "
                        "'position': [0, 25, 1.5], 'fixed': true}");
    assert_below(movie->animation.reference_view.position.z, 1);
    assert_near(max_offset(coverage(movie, 1)), 0.88, 0.021);
    movie_fixture_free(movie);
}

static void an_orbit_keeps_the_run_in_view_in_both_projections(void **unused) {
    Random random = {3};
    for (int trial = 0; trial < 16; trial++) {
        Vec3 position = random_in_box(&random, (Vec3){-4, 1, -4}, (Vec3){4, 3, 4});
        double orbit = trial % 4 < 2 ? 0 : random_uniform(&random, -500, 500);
        MovieFixture *movie = movie_fixture_create(json_text(
            "{'time': {'duration': 1}, 'render': {'width': %d, 'height': 400}, 'camera': "
            "{'projection': '%s', 'orbit': %g, 'fov': %d}, 'bodies': [" GROUND ", {'shape': 'box', "
            "'size': [3, 1, 1], 'position': [0, 0.5, 0]}, {'shape': 'box', 'position': %v}]}",
            200 + 50 * trial, trial % 2 ? "orthographic" : "perspective", orbit, 20 + 5 * trial,
            XYZ(position)));
        assert_near(max_offset(coverage(movie, -1)), orbit ? 0.76 : 0.9, orbit ? 0.16 : 0.001);
        View view = animation_view(&movie->animation, 31);
        assert_true(view.orthographic == trial % 2);
        if (view.orthographic)
            assert_below(view.half_height * view.distance * view.up.y, view.position.y);
        movie_fixture_free(movie);
    }
}

static void an_orbit_stays_on_the_open_side_of_a_wall(void **unused) {
    MovieFixture *movie = movie_fixture_create(json_text(
        "{'time': {'duration': 1}, 'camera': {'orbit': 120}, 'bodies': [" GROUND ", {'shape': "
        "'plane', 'position': [0, 0, -1], 'rotation': {'axis': [1, 0, 0], 'degrees': 90}}, "
        "{'position': [0, 2, 0]}]}"));
    for (int frame = 0; frame <= 60; frame++)
        assert_true(animation_view(&movie->animation, frame).position.z > -1);
    assert_below(max_offset(coverage(movie, -1)), 0.92);
    movie_fixture_free(movie);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(an_ordinary_run_is_all_in_view_tight_and_centred),
        SCRATCH_TEST(outliers_and_fixed_bodies_do_not_make_the_action_small),
        cmocka_unit_test(any_one_outlier_is_ignored_when_bodies_are_subsampled),
        SCRATCH_TEST(the_camera_looks_round_a_huge_wall),
        SCRATCH_TEST(an_orbit_keeps_the_run_in_view_in_both_projections),
        SCRATCH_TEST(an_orbit_stays_on_the_open_side_of_a_wall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
