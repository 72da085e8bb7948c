// White furnace test: white bodies conserve energy, so they vanish in a uniform environment.
#include "scene/schema/presets.h"
#include "tests/support/check.h"
#include "tests/support/measures.h"

// The albedo tables are interpolated, and each entry comes from a few hundred samples.
#define TABLE_PRECISION 0.003

#define LEVEL 0.25
#define UNIFORM_SKY "'lights': [], 'sky': {'color': '#ffffff', 'intensity': 0.25}"
#define UNIFORM_MAP "'sky': {'file': 'even.hdr'}"

#define BALL "'radius': 1"
#define BLOCK                                                                                      \
    "'shape': 'box', 'size': [1.6, 1.3, 1.5], 'rotation': {'axis': [1, 1.3, 0], 'degrees': 50}"

static const char *const OPAQUE[] = {
    "'specular': 0",
    "'specular': 0.5, 'roughness': 0",
    "'specular': 0.5, 'roughness': 0.2",
    "'specular': 1, 'roughness': 0.55",
    "'specular': 0.5, 'roughness': 1",
    "'specular': 30, 'shininess': 8",
    "'reflect': 1",
    "'reflect': 0.3",
    "'metallic': 1, 'roughness': 0",
    "'metallic': 1, 'roughness': 0.3",
    "'metallic': 1, 'roughness': 0.65",
    "'metallic': 1, 'roughness': 1",
    "'metallic': 0.4, 'reflect': 0.2, 'specular': 1, 'roughness': 0.4",
};

static const char *const CLEAR[] = {
    "'transmission': 1",
    "'transmission': 1, 'ior': 1",
    "'transmission': 1, 'ior': 2.42",
    "'transmission': 1, 'roughness': 0.25",
    "'transmission': 1, 'roughness': 0.6, 'ior': 1.33",
    "'transmission': 1, 'roughness': 1",
    "'transmission': 0.7, 'metallic': 0.1, 'reflect': 0.1, 'specular': 0.5, 'roughness': 0.3",
};

static Vec3 uniform(double u, double v) { return vec3_splat(LEVEL); }

// Light inside glass meets the tables several times.
static void assert_vanishes(const char *environment, const char *shape, const char *material,
                            bool caustics) {
    bool is_clear = strstr(material, "transmission");
    assert_shows(json_text("{'render': {'width': 16, 'height': 16, 'samples': %d, 'depth': 64, "
                           "'caustics': %s, " LINEAR_OUTPUT "},"
                           " 'camera': {'position': [0, 0, 5], 'look_at': [0, 0, 0], 'projection': "
                           "'orthographic', 'view_height': 2},"
                           " %s, 'bodies': [{%s, 'material': {'color': '#ffffff', %s}}]}",
                           is_clear ? 256 : 64, caustics ? "true" : "false", environment, shape,
                           material),
                 LEVEL, TABLE_PRECISION * (is_clear ? 3 : 1));
}

static void assert_all_vanish(const char *environment, const char *shape, bool caustics) {
    for (size_t i = 0; i < COUNT_OF(OPAQUE); i++)
        assert_vanishes(environment, shape, OPAQUE[i], caustics);
    for (size_t i = 0; i < COUNT_OF(CLEAR); i++)
        assert_vanishes(environment, shape, CLEAR[i], caustics);
}

static void balls_vanish_under_a_uniform_sky(void **unused) {
    assert_all_vanish(UNIFORM_SKY, BALL, false);
}

static void blocks_vanish_under_a_uniform_sky(void **unused) {
    assert_all_vanish(UNIFORM_SKY, BLOCK, false);
}

static void balls_vanish_under_a_uniform_map(void **unused) {
    write_map("even.hdr", 16, 8, uniform);
    assert_all_vanish(UNIFORM_MAP, BALL, false);
}

static void blocks_vanish_under_a_uniform_map_with_true_caustics(void **unused) {
    write_map("even.hdr", 16, 8, uniform);
    assert_all_vanish(UNIFORM_MAP, BLOCK, true);
}

static void assert_bevelled_blocks_vanish(const char *environment) {
    for (size_t i = 0; i < COUNT_OF(OPAQUE); i += 3) {
        char *material = text_format("'bevel': 0.3, %s", OPAQUE[i]);
        assert_vanishes(environment, BLOCK, material, false);
        free(material);
    }
}

static void bevelled_blocks_vanish_under_a_uniform_sky(void **unused) {
    assert_bevelled_blocks_vanish(UNIFORM_SKY);
}

static void bevelled_blocks_vanish_under_a_uniform_map(void **unused) {
    write_map("even.hdr", 16, 8, uniform);
    assert_bevelled_blocks_vanish(UNIFORM_MAP);
}

static void every_preset_made_white_vanishes(void **unused) {
    for (const char *const *name = PRESET_NAMES; *name; name++) {
        char *material = text_format(
            "'preset': '%s', 'variation': 0, 'emission': 0, 'pattern': {'type': 'none'}%s", *name,
            preset_named(*name)->transmission > 0 ? ", 'transmission': 1" : "");
        assert_vanishes(UNIFORM_SKY, BALL, material, false);
        assert_vanishes(UNIFORM_SKY, BLOCK, material, false);
        free(material);
    }
}

// Both light sampling and BSDF sampling find such a sun, so their MIS weights must sum to 1.
static void a_floor_vanishes_under_a_sun_that_fills_the_sky(void **unused) {
    for (size_t i = 0; i < COUNT_OF(OPAQUE); i++)
        for (int slant = 0; slant < 2; slant++)
            assert_shows(
                json_text("{'render': {'width': 16, 'height': 16, 'samples': 128, " LINEAR_OUTPUT
                          "}, " BLACK_SKY ","
                          " 'camera': {'position': [0, 1, %g], 'look_at': [0, 0, 0], 'fov': 1},"
                          " 'lights': [{'direction': [0, -1, 0], 'angle': 180, 'intensity': %g}],"
                          " 'bodies': [{'shape': 'plane', 'material': {'color': '#ffffff', %s}}]}",
                          slant ? 12.0 : 0.5, LEVEL, OPAQUE[i]),
                LEVEL, TABLE_PRECISION);
}

static void a_heap_vanishes_though_light_bounces_within_it(void **unused) {
    const char *materials[] = {OPAQUE[0], OPAQUE[2], OPAQUE[7], OPAQUE[9], CLEAR[0]};
    for (size_t i = 0; i < COUNT_OF(materials); i++)
        assert_shows(
            json_text(
                "{'render': {'width': 24, 'height': 24, 'samples': 64, 'depth': 64, " LINEAR_OUTPUT
                "}, " UNIFORM_SKY ","
                " 'materials': {'white': {'color': '#ffffff', %s}}, 'bodies': ["
                "{'shape': 'plane', 'material': {'color': '#ffffff'}},"
                " {'radius': 0.2, 'material': 'white', 'generate': {'type': 'fill', 'count': "
                "20, 'min': [-1, 0, -1], 'max': [1, 1, 1]}}]}",
                materials[i]),
            LEVEL, 3 * TABLE_PRECISION);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(balls_vanish_under_a_uniform_sky),
        cmocka_unit_test(blocks_vanish_under_a_uniform_sky),
        cmocka_unit_test(balls_vanish_under_a_uniform_map),
        cmocka_unit_test(blocks_vanish_under_a_uniform_map_with_true_caustics),
        cmocka_unit_test(bevelled_blocks_vanish_under_a_uniform_sky),
        cmocka_unit_test(bevelled_blocks_vanish_under_a_uniform_map),
        cmocka_unit_test(every_preset_made_white_vanishes),
        cmocka_unit_test(a_floor_vanishes_under_a_sun_that_fills_the_sky),
        cmocka_unit_test(a_heap_vanishes_though_light_bounces_within_it),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
