// Scenes that set few render keys must still come out well.
#include "tests/support/check.h"
#include "tests/support/drawing.h"

#define SMALL "'render': {'width': 32, 'height': 24, 'bits': 16}"
#define SLAB(size, position)                                                                       \
    "{'shape': 'box', 'fixed': true, 'size': " size ", 'position': " position "}, "
#define ROOM                                                                                       \
    SLAB("[8, 1, 8]", "[0, -0.5, 0]")                                                              \
    SLAB("[8, 1, 8]", "[0, 3.5, 0]")                                                               \
    SLAB("[1, 5, 10]", "[-4.5, 1.5, 0]")                                                           \
    SLAB("[1, 5, 10]", "[4.5, 1.5, 0]")                                                            \
    SLAB("[8, 5, 1]", "[0, 1.5, -4.5]") SLAB("[8, 5, 1]", "[0, 1.5, 4.5]")
#define RED_BALL "{'position': [0, 0.5, 0], 'material': {'color': '#ff0000'}}"

static void assert_red_in_the_middle(char *json) {
    Image image = draw(json);
    Vec3 light = light_at(&image, 16, 12);
    assert_below(0.2, light.x);
    assert_below(light.z, 0.02);
    image_free(&image);
}

static void a_closed_room_is_seen_from_inside_and_lit(void **unused) {
    assert_red_in_the_middle(
        json_text("{'time': {'duration': 0}, " SMALL ", 'bodies': [" ROOM RED_BALL "]}"));
}

static void daylight_leaves_no_fog_in_a_closed_room(void **unused) {
    assert_near(mean_drawn(json_text("{'time': {'duration': 0}, " SMALL
                                     ", 'lights': [], 'camera': {'position': [0, 1, 3],"
                                     " 'look_at': [0, 1, 2.9]}, 'bodies': [" ROOM RED_BALL "]}")),
                0, 0);
}

static void daylight_does_not_fade_a_far_body(void **unused) {
    assert_red_in_the_middle(json_text(
        "{'time': {'duration': 0}, " SMALL ", 'camera': {'position': [0, 0.5, 50], 'look_at':"
        " [0, 0.5, 49.9], 'fov': 2}, 'bodies': [{'shape': 'plane'}, " RED_BALL "]}"));
}

static void a_z_up_world_looks_like_a_y_up_one(void **unused) {
    Image y_up = draw(json_text("{'time': {'duration': 0}, " SMALL
                                ", 'bodies': [{'shape': 'plane', 'material': {}}, " RED_BALL "]}"));
    Image z_up =
        draw(json_text("{'time': {'duration': 0}, " SMALL
                       ", 'physics': {'gravity': [0, 0, -9.81]}, 'bodies': [{'shape': 'plane',"
                       " 'material': {}, 'rotation': {'axis': [1, 0, 0], 'degrees': 90}}, "
                       "{'position': [0, 0, 0.5],"
                       " 'material': {'color': '#ff0000'}}]}"));
    assert_below(30, image_psnr(&y_up, &z_up)); // their noise differs
    image_free(&y_up);
    image_free(&z_up);
}

// Seen from above, the floor is what the sun makes of it.
static double floor_light(const char *material, const char *bodies) {
    return mean_drawn(
        json_text("{'render': {'width': 4, 'height': 4, 'samples': 16, 'depth': 0, " LINEAR_OUTPUT
                  "}, " BLACK_SKY ","
                  " 'lights': [{'direction': [1, -1, 0]}], 'camera': {'position': [0, 0.1, 0.01], "
                  "'look_at': [0, 0, 0],"
                  " 'fov': 1}, 'bodies': [{'shape': 'plane', 'material': %s}%s]}",
                  material, bodies));
}

static void a_floor_of_ice_takes_light_and_shadow(void **unused) {
    const char *ice = "{'preset': 'ice', 'color': '#ffffff'}";
    assert_near(floor_light(ice, ""), 0.96 * 0.8 * sqrt(0.5), 0.005); // its coat reflects 4%
    assert_near(floor_light(ice, ", {'position': [-2, 2, 0]}"), 0, 0);
}

static void glass_that_does_not_refract_casts_no_shadow(void **unused) {
    const char *ball = ", {'position': [-2, 2.4, 0], 'material': {'color': '#ffffff', "
                       "'transmission': 1, 'ior': 1}}";
    assert_near(floor_light("{}", ball) / floor_light("{}", ""), 1, 0.01);
}

static void the_edge_of_a_pane_is_not_black(void **unused) {
    assert_near(
        mean_drawn(json_text("{'render': {'width': 4, 'height': 4, 'samples': 64, " LINEAR_OUTPUT
                             "}, 'lights': [], 'sky': {'color':"
                             " '#ffffff', 'intensity': 0.5}, 'camera': {'position': [0, 1, "
                             "2.5], 'look_at': [0, 0, 0.5], 'fov': 0.2},"
                             " 'bodies': [{'shape': 'box', 'size': [1, 0.02, 1], "
                             "'material': {'color': '#ffffff', 'transmission': 1}}]}")),
        0.5, 0.02);
}

// A mirror that reflects under 2% is clamped as if it reflected that, which keeps this below white.
static void one_samples_reflection_is_clamped(void **unused) {
    for (int samples = 1; samples <= 16; samples *= 4) {
        double light = mean_drawn(json_text(
            "{'render': {'width': 1, 'height': 1, 'samples': %d, " LINEAR_OUTPUT "}, " BLACK_SKY
            ", 'lights': [], 'camera': {'position':"
            " [0, 1, 0.001], 'look_at': [0, 0, 0], 'fov': 1}, 'bodies': [{'shape': 'plane', "
            "'material': {'color': '#000000', 'reflect': 0.001}},"
            " {'position': [0, 3, 0], 'material': {'color': '#ffffff', 'emission': 1e6}}]}",
            samples));
        assert_near(light, 0.001 * 4 * sqrt(samples) / 0.02, 0.002);
    }
}

static Vec3 grey(double u, double v) { return vec3_splat(0.5); }

static void a_render_does_not_overwrite_its_own_texture(void **unused) {
    write_png("own.png", 1, 1, grey);
    write_scene("own.json",
                json_text("{'time': {'duration': 0}, " SMALL
                          ", 'bodies': [{'material': {'pattern': {'file': 'own.png'}}}]}"));
    shell_ok("cp own.png kept.png");
    shell_refused("topple render own.json -o ./own.png", "own.png: this is an input");
    shell_ok("cmp own.png kept.png");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_closed_room_is_seen_from_inside_and_lit),
        cmocka_unit_test(daylight_leaves_no_fog_in_a_closed_room),
        cmocka_unit_test(daylight_does_not_fade_a_far_body),
        cmocka_unit_test(a_z_up_world_looks_like_a_y_up_one),
        cmocka_unit_test(a_floor_of_ice_takes_light_and_shadow),
        cmocka_unit_test(glass_that_does_not_refract_casts_no_shadow),
        cmocka_unit_test(the_edge_of_a_pane_is_not_black),
        cmocka_unit_test(one_samples_reflection_is_clamped),
        cmocka_unit_test(a_render_does_not_overwrite_its_own_texture),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
