// Reading scenes: defaults, errors, overrides and generators.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/sim.h"

static void assert_refused(const char *scene, const char *override, const char *message) {
    char *json = json_text("%s", scene);
    Error error;
    TestSim *sim = sim_try(json, (Overrides){&override, override != NULL}, &error);
    free(json);
    check(!sim, "accepted: %s with %s", scene, override ? override : "no override");
    assert_contains(error.message, message);
}

static void physics_defaults_are_as_promised(void **unused) {
    TestSim *sim =
        sim_start("{'bodies': [{}, {'shape': 'box', 'size': [1, 2, 3], 'material': {}}]}");
    const Scene *scene = &sim->scene;
    assert_int_equal(scene_ticks(scene), 240);
    assert_vec3_near(scene->physics.gravity, ((Vec3){0, -9.81, 0}), 0);
    assert_true(scene->physics.collisions && scene->physics.sleep && !scene->physics.bounds);
    for (int i = 0; i < 2; i++) {
        const Material *material = scene->body_descs.items[i].choice.material;
        assert_true(material->friction == 0.5 && material->restitution == 0 &&
                    material->rolling_resistance == 0 && material->spinning_resistance == 0);
    }
    const Material *plain = scene->body_descs.items[1].choice.material;
    assert_true(!plain->pattern && plain->bevel == 0 && plain->variation == 0 &&
                plain->specular == 0);
    assert_near(sim->model.bodies.items[0].mass, 1000 * PI / 6, 1e-9);
    assert_near(sim->model.bodies.items[1].mass, 6000, 1e-9);
    assert_string_equal(sim->model.bodies.items[1].name, "1");
    sim_free(sim);
}

static void errors_say_where_and_why(void **unused) {
    const char *cases[][2] = {
        {"", "test.json:1: the file is empty"},
        {"[]", "a scene is an object"},
        {"{}", "\"bodies\" is missing"},
        {"{'bodies': [\n{},\n{'name': 'b',\n'raduis': 1}]}",
         "test.json:4: bodies[1].raduis (body \"b\"): unknown key; the nearest valid key is "
         "\"radius\""},
        {"{'bodies': [{'shpe': 'box', 'size': [1, 1, 1]}]}", "nearest valid key is \"shape\""},
        {"{'bodies': [{'Mass': 1}]}", "nearest valid key is \"mass\""},
        {"{'bodies': [], 'physics': {'gravty': [0, 0, 0]}}", "physics.gravty: unknown key"},
        {"{'bodies': [{'shape': 'box', 'radius': 1}]}", "does not apply when \"shape\" is \"box\""},
        {"{'bodies': [{'shape': 'cube'}]}", "\"sphere\", \"box\", \"plane\", \"capsule\""},
        {"{'bodies': [{'radius': '1'}]}", "bodies[0].radius: expected a number"},
        {"{'bodies': [{'radius': -1}]}", "but found -1"},
        {"{'bodies': [{'mass': 1e999}]}", "bodies[0].mass"},
        {"{'bodies': [{'position': [1, 2]}]}", "a list of 3 numbers"},
        {"{'bodies': [{'fixed': 1}]}", "true or false"},
        {"{'bodies': [{'shape': 'plane', 'fixed': false}]}", "always fixed"},
        {"{'bodies': [{'rotation': {'axis': [0, 0, 0]}}]}", "not zero"},
        {"{'bodies': [{'mass': 1, 'mass': 2}]}", "bodies[0].mass: duplicate key"},
        {"{'bodies': [], 'materials': {'a': {}, 'b': {}, 'a': {}}}", "materials.a: duplicate key"},
        {"{'bodies': [{'material': 'brik'}], 'materials': {'brick': {}, 'wood': {}}}",
         "is \"brick\""},
        {"{'bodies': [{'material': {'color': [255, 0, 0]}}]}", "from 0 to 1"},
        {"{'bodies': [{'material': {'color': '#12345'}}]}", "#rrggbb"},
        {"{'bodies': [{'name': 'a'}, {'name': 'a'}]}", "duplicate name \"a\""},
        {"{'bodies': [{'name': 'a_1'}, {'name': 'a', 'generate': {'type': 'grid', 'count': [2, 1, "
         "1]}}]}",
         "duplicate name \"a_1\""},
        {"{'bodies': [{'name': 'a\\u0000b'}]}", "invalid JSON"},
        {"{'bodies': [{'name': '\xe9'}]}", "not UTF-8"},
        {"{'bodies': [], 'render': {'samples': 2.5}}", "a whole number"},
        {"{'bodies': [], 'version': 2}", "version"},
        {"{'bodies': [], 'time': {'fps': '30/0'}}", "time.fps"},
        {"{'bodies': [], 'time': {'duration': 1e8}}", "the limit is"},
        {"{'bodies': [], 'camera': {'position': [1, 1, 1], 'look_at': [1, 1, 1]}}", "same point"},
        {"{'bodies': [], 'rules': [{'on': 'touch', 'radius': {'toward': 1}}]}", "does not apply"},
        {"{'bodies': [], 'physics': {'bounds': {'min': [0, 0, 0], 'max': [1, 0, 1]}}}", "below"},
        {"{'bodies': [{'color': '#ff0000'}]}", "nearest valid key is \"material.color\""},
        {"{'bodies': [], 'duration': 1}", "nearest valid key is \"time.duration\""},
        {"{'bodies': [{'generate': {'type': 'grid', 'count': [9999, 9999, 9999]}}]}", "the limit"},
        {"{'bodies': [{'generate': {'type': 'fill', 'count': 99, 'min': [0, 0, 0], 'max': [2, 2, "
         "2]}}]}",
         "bodies[0].generate: found room for only"},
        {"{'bodies': [\n{}\n{}]}", "test.json:3: invalid JSON: expected a comma or ]"},
        {"{'bodies': []} x", "expected nothing more"},
        {"{'bodies': [{'mass': 01}]}", "a number such as"},
        {"{'bodies': [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "too deeply nested"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], NULL, cases[i][1]);
}

static void scenes_read_as_editors_save_them(void **unused) {
    const char *plain =
        "{ // a note\r\n\"bodies\": [/* ] */ {\"name\": \"a//b\", \"mass\": 2,},\r],}";
    for (int encoding = 0; encoding < 4; encoding++) {
        Bytes text = {0};
        const char *marks[] = {"", "\xef\xbb\xbf", "\xff\xfe", "\xfe\xff"};
        bytes_append(&text, marks[encoding], strlen(marks[encoding]));
        for (const char *at = plain; *at; at++) {
            char unit[] = {0, *at, 0};
            bytes_append(&text, encoding == 3 ? unit : unit + 1, encoding < 2 ? 1 : 2);
        }
        Scene scene;
        Bytes canonical = {0};
        Error error;
        assert_ok(scene_read(&text, "test.json", (Overrides){0}, &scene, &canonical, &error));
        ARRAY_PUSH(canonical, 0);
        assert_string_equal((char *)canonical.items,
                            "{\"bodies\":[{\"mass\":2,\"name\":\"a//b\"}]}");
        scene_free(&scene);
        free(text.items);
        free(canonical.items);
    }
}

#define TWO_BODIES                                                                                 \
    "{'materials': {'m': {'friction': 0.2}}, 'bodies': [{'name': '1', 'material': 'm', 'mass': "   \
    "5},"                                                                                          \
    " {'name': 'v1.5', 'material': 'm', 'velocity': [1, 2, 3]},"                                   \
    " {'name': 'g', 'generate': {'type': 'grid', 'count': [2, 1, 1]}}]}"

static void overrides_reach_any_key(void **unused) {
    const char *sets[] = {"bodies.1.radius=2",
                          "bodies[1].radius=3",
                          "bodies.v1.5.velocity.1=0.30000000000000004",
                          "bodies.v1.5.material.color=#FF0000",
                          "bodies.0.mass=null",
                          "time.fps=30000/1001",
                          "camera.position=[1, 2, 3]",
                          "camera.fov=20",
                          "render.fps=null",
                          "time.duration=.5",
                          "camera.fov=30"};
    char *json = json_text(TWO_BODIES);
    Error error;
    TestSim *sim = sim_try(json, (Overrides){sets, COUNT_OF(sets)}, &error);
    assert_ok(sim);
    const BodyDesc *entries = sim->scene.body_descs.items;
    assert_true(entries[0].radius == 2 && entries[1].radius == 3); // a name wins over an index
    assert_vec3_near(entries[1].velocity, ((Vec3){1, 0.1 + 0.2, 3}), 0);
    assert_true(entries[1].choice.material->color.y == 0 &&
                !vec3_is_given(entries[0].choice.material->color));
    assert_true(entries[1].choice.material->friction == 0.2 && isnan(entries[0].mass));
    assert_near(sim->scene.time.duration, 0.5, 0);
    assert_true(sim->scene.time.fps.seconds == 1001 && sim->scene.camera.fov == 30);
    sim_free(sim);
    free(json);
}

static void bad_overrides_are_refused(void **unused) {
    const char *cases[][2] = {
        {"camera.fovv=3", "--set camera.fovv: unknown key; the nearest valid key is \"fov\""},
        {"camra.fov=3", "nearest valid key is \"camera\""},
        {"camera.fovv=null", "unknown key"},
        {"bodies.v15.mass=1", "the nearest name is \"v1.5\""},
        {"bodies.7.mass=1", "which has 3 items"},
        {"bodies.g_0.mass=1", "only its group"},
        {"materials.n.color=#000000", "the nearest name is \"m\""},
        {"lights.0.intensity=1", "set the whole of it"},
        {"bodies.0.mass=heavy", "expected a number"},
        {"bodies.0.mass.x=1", "a single value"},
        {"bodies.0.velocity=[1,2", "invalid JSON"},
        {"time..fps=1", "a key is missing"},
        {"=1", "a key is missing"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(TWO_BODIES, cases[i][0], cases[i][1]);
}

static void rates_are_exact_fractions(void **unused) {
    const char *cases[][2] = {{"60", "60"},
                              {"33.333333", "100/3"},
                              {"12.345", "2469/200"},
                              {"0.001", "1/1000"},
                              {"1e6", "1000000"},
                              {"2147483647/100000000", NULL},
                              {"12.5", "25/2"},
                              {"29.97", "30000/1001"},
                              {"120/4", "30"},
                              {"0.1", "1/10"},
                              {"23.976", "24000/1001"},
                              {"0", NULL},
                              {"-3", NULL},
                              {"nan", NULL},
                              {"30/1x", NULL},
                              {"99999999999/2", NULL},
                              {"", NULL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Rate rate;
        char text[RATE_TEXT_BYTES];
        assert_int_equal(rate_parse(cases[i][0], &rate), cases[i][1] != NULL);
        if (cases[i][1]) {
            rate_to_text(rate, text);
            assert_string_equal(text, cases[i][1]);
        }
    }
}

static void a_grid_is_centred_and_turns_as_one(void **unused) {
    TestSim *sim =
        sim_start("{'bodies': [{'position': [10, 0, 0], 'rotation': {'degrees': 90},"
                  " 'generate': {'type': 'grid', 'count': [3, 2, 1], 'spacing': [2, 4, 0]}}]}");
    assert_int_equal(sim->model.bodies.count, 6);
    assert_vec3_near(sim_state(sim, "0_0")->pose.position, ((Vec3){10, -2, 2}), 1e-12);
    assert_vec3_near(sim_state(sim, "0_5")->pose.position, ((Vec3){10, 2, -2}), 1e-12);
    sim_free(sim);
}

static void a_wall_fills_all_but_its_openings_and_stands(void **unused) {
    Random random = {1};
    for (int trial = 0; trial < 12; trial++) {
        double length = random_uniform(&random, 4, 5), width = random_uniform(&random, 0.3, 1);
        TestSim *sim = sim_start(
            "{'time': {'duration': 0.3}, 'bodies': [{'shape': 'plane'}, {'shape': 'box', 'size':"
            " [0.5, 0.25, 0.2], 'generate': {'type': 'wall', 'length': %g, 'rows': 6, 'openings':"
            " [{'center': -1, 'width': %g, 'rows': 4}, {'center': 1, 'width': 0.7, 'row': 2, "
            "'rows': 2}]}}]}",
            length, width);
        double mass = 0, energy = sim_energy(sim);
        for (size_t i = 0; i < sim->model.bodies.count; i++)
            mass += sim->model.bodies.items[i].mass;
        assert_near(mass, 1000 * 0.2 * 0.25 * (6 * length - 4 * width - 2 * 0.7), 1e-6);
        assert_below(sim_deepest_overlap(sim), 1e-12);
        sim_to_end(sim);
        assert_near(sim_energy(sim) / energy, 1, 1e-5);
        sim_free(sim);
    }
}

static void a_fill_stays_in_its_region_and_overlaps_nothing(void **unused) {
    double last_x = 0;
    for (int seed = 0; seed < 6; seed++) {
        TestSim *sim = sim_start(
            "{'bodies': [{'name': 'f', %s, 'position': [5, 0, 0], 'generate': {'type': 'fill', "
            "'count':"
            " 150, 'seed': %d, 'speed': 2, 'smallest': 0.3, 'min': [-1, -1, -1], 'max': [1, 1, "
            "1]}},"
            " {'shape': 'box', 'position': [5, 0.3, 0]}, {'shape': 'plane', 'position': [0, -0.6, "
            "0]}]}",
            seed % 2 ? "'radius': 0.15" : "'shape': 'box', 'size': [0.1, 0.2, 0.15]", seed);
        assert_int_equal(sim->model.bodies.count, 152);
        assert_near(sim_deepest_overlap(sim), 0, 0);
        for (int i = 0; i < 150; i++) {
            const BodyState *state = &sim->frame.states.items[i];
            Vec3 offset = vec3_abs(vec3_sub(state->pose.position, (Vec3){5, 0, 0}));
            assert_below(
                vec3_max_component(vec3_add(offset, sim->model.bodies.items[i].shape.half)), 1);
            assert_near(vec3_length(state->motion.velocity), 2, 1e-12);
        }
        assert_true(sim_state(sim, "f_0")->pose.position.x != last_x);
        last_x = sim_state(sim, "f_0")->pose.position.x;
        sim_free(sim);
    }
}

static void the_random_sequence_is_splitmix64(void **unused) {
    // The first output of the published algorithm from a state of 0.
    assert_true(random_mix(0x9e3779b97f4a7c15U) == 0xe220a8397b1dcdafU);
}

static void mangled_scenes_are_read_or_refused_with_a_message(void **unused) {
    Random random = {2};
    int refused = 0;
    for (int trial = 0; trial < 5000; trial++) {
        char *json = json_text(TWO_BODIES);
        const char letters[] = "{}[]\",:/*\\u-.e019 \n\xc3";
        size_t length = strlen(json);
        for (int edit = 0; edit <= trial % 3; edit++) {
            size_t at = (size_t)random_uniform(&random, 0, (double)length);
            json[at] = letters[(size_t)random_uniform(&random, 0, sizeof letters)];
        }
        Error error;
        TestSim *sim = sim_try(json, (Overrides){0}, &error);
        if (sim)
            sim_free(sim);
        else
            assert_contains(error.message, "test.json:");
        refused += !sim;
        free(json);
    }
    assert_in_range(refused, 3000, 4990);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(physics_defaults_are_as_promised),
        cmocka_unit_test(errors_say_where_and_why),
        cmocka_unit_test(scenes_read_as_editors_save_them),
        cmocka_unit_test(overrides_reach_any_key),
        cmocka_unit_test(bad_overrides_are_refused),
        cmocka_unit_test(rates_are_exact_fractions),
        cmocka_unit_test(a_grid_is_centred_and_turns_as_one),
        cmocka_unit_test(a_wall_fills_all_but_its_openings_and_stands),
        cmocka_unit_test(a_fill_stays_in_its_region_and_overlaps_nothing),
        cmocka_unit_test(the_random_sequence_is_splitmix64),
        cmocka_unit_test(mangled_scenes_are_read_or_refused_with_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
