// Presets, and the keys of materials, the sky, the lights and the render settings.
#include "core/base/path.h"
#include "scene/schema/presets.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

static const Material *material_of(const TestSim *sim, size_t entry) {
    return sim->scene.body_descs.items[entry].choice.material;
}

// Stored scenes depend on these, so they may never change.
static const struct {
    const char *name;
    double density, friction, restitution;
} PHYSICS[] = {
    {"aluminium", 2700, 0.5}, {"brick", 1800, 0.65},    {"chrome", 7850, 0.3},
    {"concrete", 2400, 0.7},  {"copper", 8960, 0.45},   {"frosted", 2500, 0.5},
    {"glass", 2500, 0.4},     {"gold", 19300, 0.45},    {"grass", 1300, 0.6},
    {"ice", 917, 0.03},       {"lamp", 500, 0.5},       {"matte", 1000, 0.5},
    {"plastic", 1050, 0.35},  {"rubber", 1100, 1, 0.8}, {"steel", 7850, 0.5},
    {"stone", 2700, 0.6},     {"wood", 650, 0.45},      {"marble", 2700, 0.4},
};

static void a_presets_physics_is_as_promised(void **unused) {
    for (size_t i = 0; i < COUNT_OF(PHYSICS); i++) {
        TestSim *sim = sim_start("{'bodies': [{'shape': 'box', 'material': '%s'}, {'shape': 'box', "
                                 "'material': {'preset': '%s'}}]}",
                                 PHYSICS[i].name, PHYSICS[i].name);
        for (size_t entry = 0; entry < 2; entry++) {
            const Material *material = material_of(sim, entry);
            assert_near(sim->model.bodies.items[entry].mass, PHYSICS[i].density, 1e-9);
            assert_near(material->friction, PHYSICS[i].friction, 0);
            assert_near(material->restitution, PHYSICS[i].restitution, 0);
            assert_true(material->rolling_resistance == 0 && material->spinning_resistance == 0);
        }
        sim_free(sim);
    }
}

static void the_docs_list_every_preset_with_its_physics(void **unused) {
    Bytes page = {0};
    Error error;
    assert_ok(path_read_file("docs/materials.md", SIZE_MAX, &page, &error));
    ARRAY_PUSH(page, 0);
    for (const char *const *name = PRESET_NAMES; *name; name++) {
        const Material *material = preset_named(*name);
        char *row = text_format("| `%s` | %g | %g |", *name, material->density, material->friction);
        assert_contains((const char *)page.items, row);
        free(row);
    }
    free(page.items);
}

static void keys_change_a_preset_in_any_order_and_for_one_material_only(void **unused) {
    TestSim *sim = sim_start(
        "{'materials': {'oak': {'density': 750, 'preset': 'wood'}}, 'bodies': [{'material': 'oak'},"
        " {'material': {'preset': 'wood', 'pattern': {'type': 'none'}}}, {'material': 'wood'}]}");
    assert_true(material_of(sim, 0)->density == 750 && material_of(sim, 0)->friction == 0.45);
    assert_int_equal(material_pattern(material_of(sim, 0))->type, PATTERN_WOOD);
    assert_null(material_pattern(material_of(sim, 1)));
    assert_true(material_of(sim, 2)->density == 650 && material_pattern(material_of(sim, 2)));
    sim_free(sim);
}

static void a_name_in_materials_wholly_replaces_a_preset(void **unused) {
    TestSim *sim = sim_start(
        "{'materials': {'brick': {'friction': 0.1}, 'gold': {'preset': 'gold', 'friction': 0.2}},"
        " 'bodies': [{'material': 'brick'}, {'material': 'gold'}]}");
    const Material *brick = material_of(sim, 0), *gold = material_of(sim, 1);
    assert_true(brick->friction == 0.1 && brick->density == 1000);
    assert_true(!brick->pattern && brick->bevel == 0 && brick->variation == 0);
    assert_true(gold->friction == 0.2 && gold->density == 19300 && gold->metallic == 1);
    sim_free(sim);
}

// Scenes named materials "marble" before there was such a preset.
static void a_scenes_own_marble_takes_nothing_from_the_preset(void **unused) {
    TestSim *sim = sim_start(
        "{'materials': {'marble': {'restitution': 0.9}}, 'bodies': [{'material': 'marble'}]}");
    const Material *marble = material_of(sim, 0);
    assert_true(marble->density == 1000 && marble->friction == 0.5 && marble->restitution == 0.9);
    assert_false(material_is_textured(marble));
    sim_free(sim);
}

static void set_changes_one_key_of_a_preset(void **unused) {
    const char *overrides[] = {"bodies.ball.material.friction=0.9", "materials.gold.friction=0.9"};
    char *json =
        json_text("{'bodies': [{'name': 'ball', 'material': 'gold'}, {'material': 'gold'}]}");
    for (size_t i = 0; i < COUNT_OF(overrides); i++) {
        Error error;
        TestSim *sim = sim_try(json, (Overrides){&overrides[i], 1}, &error);
        assert_ok(sim);
        const Material *ball = material_of(sim, 0);
        assert_true(ball->friction == 0.9 && ball->density == 19300 && ball->metallic == 1);
        assert_near(material_of(sim, 1)->friction, i ? 0.9 : 0.45, 0);
        sim_free(sim);
    }
    free(json);
}

static void keyframes_take_a_new_look_but_not_a_presets_physics(void **unused) {
    write_scene("ball.json",
                json_text("{'time': {'duration': 0}, 'render': {'width': 16, 'height': 16},"
                          " 'bodies': [{'name': 'ball', 'material': 'glass'}]}"));
    shell_ok("topple simulate ball.json -o ball.tpk && topple render ball.tpk -o before.png");
    shell_ok("topple render ball.tpk -o after.png --set bodies.ball.material.transmission=0 &&"
             " topple render ball.json -o direct.png --set materials.glass.transmission=0 &&"
             " topple compare after.png direct.png && differ before.png after.png");
    shell_refused("topple render ball.tpk -o a.png --set bodies.ball.material=gold", "physics");
    shell_refused("topple render ball.tpk -o a.png --set materials.glass.preset=frosted",
                  "physics");
}

static void mistakes_in_the_look_are_named(void **unused) {
#define MATERIAL(keys) "'materials': {'m': {" keys "}}"
    const char *cases[][2] = {
        {MATERIAL("'preset': 'glas'"), "materials.m.preset"},
        {MATERIAL("'preset': 3"), "materials.m.preset"},
        {MATERIAL("'roughness': 1.1"), "materials.m.roughness"},
        {MATERIAL("'metallic': -1"), "materials.m.metallic"},
        {MATERIAL("'transmission': 2"), "materials.m.transmission"},
        {MATERIAL("'ior': 0.9"), "materials.m.ior"},
        {MATERIAL("'ior': 3.1"), "materials.m.ior"},
        {MATERIAL("'emission': -1"), "materials.m.emission"},
        {MATERIAL("'bevel': -1"), "materials.m.bevel"},
        {MATERIAL("'pattern': {'type': 'image'}"), "needs a \"file\""},
        {MATERIAL("'pattern': {'type': 'wood', 'file': 'a.png'}"), "pattern.file"},
        {MATERIAL("'pattern': {'file': 'a.png', 'color': '#ffffff'}"), "pattern.color"},
        {MATERIAL("'pattern': {'size': 0}"), "pattern.size"},
        {"'sky': {'type': 'map'}", "needs a \"file\""},
        {"'sky': {'clouds': 1.5}", "sky.clouds"},
        {"'sky': {'file': 'a.hdr', 'clouds': 0.5}", "sky.clouds"},
        {"'sky': {'type': 'daylight', 'zenith': '#ffffff'}", "sky.zenith"},
        {"'sky': {'file': 'a.hdr', 'horizon': '#ffffff'}", "sky.horizon"},
        {"'lights': [{'angle': 181}]", "lights[0].angle"},
        {"'lights': [{'radius': 1}]", "lights[0].radius"},
        {"'lights': [{'type': 'point', 'width': 1}]", "lights[0].width"},
        {"'lights': [{'type': 'area', 'width': 0}]", "lights[0].width"},
        {"'lights': [{'type': 'area', 'look_at': [0, 0, 0]}]", "the same point"},
        {"'lights': [{'type': 'area', 'look_at': [0, 1, 0], 'direction': [0, 1, 0]}]", "not both"},
        {"'sky': {'intensity': 1, 'rotation': 10}", "can be turned"},
        {"'render': {'bits': 12}", "must be 8 or 16"},
        {"'render': {'tone': 'aces'}", "\"filmic\""},
        {"'render': {'shutter': 1.5}", "render.shutter"},
        {"'render': {'seed': -1}", "render.seed"},
        {"'render': {'denoise': 1}", "render.denoise"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *json = json_text("{%s, 'bodies': []}", cases[i][0]);
        Error error;
        check(!sim_try(json, (Overrides){0}, &error), "accepted: %s", json);
        assert_contains(error.message, cases[i][1]);
        free(json);
    }
}

static void a_misspelt_preset_gets_a_suggestion(void **unused) {
    char *json = json_text("{'bodies': [{'material': 'aluminum'}]}");
    Error error;
    assert_null(sim_try(json, (Overrides){0}, &error));
    assert_contains(error.message, "\"aluminium\"");
    free(json);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_presets_physics_is_as_promised),
        cmocka_unit_test(the_docs_list_every_preset_with_its_physics),
        cmocka_unit_test(keys_change_a_preset_in_any_order_and_for_one_material_only),
        cmocka_unit_test(a_name_in_materials_wholly_replaces_a_preset),
        cmocka_unit_test(a_scenes_own_marble_takes_nothing_from_the_preset),
        cmocka_unit_test(set_changes_one_key_of_a_preset),
        SCRATCH_TEST(keyframes_take_a_new_look_but_not_a_presets_physics),
        cmocka_unit_test(mistakes_in_the_look_are_named),
        cmocka_unit_test(a_misspelt_preset_gets_a_suggestion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
