// Shadows within light that has passed through water or glass, and those of glass on a hidden
// floor.
#include "tests/support/check.h"
#include "tests/support/measures.h"

#define FLOOR "{'shape': 'plane', 'material': {'color': '#101010'}}"
#define WATER "{'color': '#ffffff', 'transmission': 1, 'ior': 1.33}"
#define BLACK "{'color': '#000000', 'specular': 0}"

enum { SIDE = 48 };

// Looks down from just above the floor at a square 1 m across, centred on that x.
static Image draw_floor(const char *render, double x, const char *sun, const char *bodies) {
    return draw(json_text(
        "{'render': {'width': %d, 'height': %d, 'tone': 'none', 'bits': 16 %s}, " BLACK_SKY ","
        " 'camera': {'position': [%g, 0.05, 0], 'look_at': [%g, 0, 0], 'up': [0, 0, -1], "
        "'projection': 'orthographic', 'view_height': 1},"
        " 'lights': [%s], 'bodies': [" FLOOR ", %s]}",
        SIDE, SIDE, render, x, x, sun, bodies));
}

static double column_mean(const Image *image, int x) {
    double sum = 0;
    for (int y = 0; y < SIDE; y++)
        sum += light_at(image, x, y).y / SIDE;
    return sum;
}

// A raft's edge is at x = 0, on water 1 m deep, and the sun is 45 degrees high. The water is a pool
// or a lake that the floor lies in, or a pool that stands on the floor.
static void a_shadow_under_water_falls_where_snell_says(void **unused) {
    const struct { double width, sunk; } cases[] = {{6, 0.01}, {200, 0.01}, {6, 0}};
    double sine = sqrt(0.5) / 1.33, cosine = sqrt(1 - sine * sine);
    double s = (sqrt(0.5) - 1.33 * cosine) / (sqrt(0.5) + 1.33 * cosine),
           p = (cosine - 1.33 * sqrt(0.5)) / (cosine + 1.33 * sqrt(0.5));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double width = cases[i].width, sunk = cases[i].sunk;
        char *bodies =
            json_text("{'shape': 'box', 'size': %v, 'position': [0, %g, 0], 'material': " WATER "},"
                      " {'shape': 'box', 'size': [1, 0.004, 3], 'position': [-0.5, 1.003, 0], "
                      "'material': " BLACK "}",
                      width, 1 + sunk, width, (1 - sunk) / 2);
        Image image = draw_floor("", sine / cosine,
                                 "{'direction': [1, -1, 0], 'angle': 0, 'intensity': 20}", bodies);
        double transmitted = 1 - (s * s + p * p) / 2;
        double lit = 20 * sqrt(0.5) * linear_of(16 / 255.0) * transmitted;
        if (sunk == 0) // light and camera both cross the water's bottom, which scales radiance
            lit *= transmitted * 1.33 * 1.33 * (1 - pow(0.33 / 2.33, 2));
        for (int y = 0; y < SIDE; y++) {
            for (int x = 0; x < SIDE / 2 - 2; x++) {
                assert_near(light_at(&image, x, y).y / lit, 0, 0.02);
                assert_near(light_at(&image, SIDE - 1 - x, y).y / lit, 1, 0.02);
            }
        }
        image_free(&image);
        free(bodies);
    }
}

// The pane lights the floor from a wide range of directions, past the edge of a low shelf.
static void frosted_glass_gives_soft_shadows(void **unused) {
    Image image = draw_floor(
        "", 0, "{'direction': [0, -1, 0], 'angle': 3, 'intensity': 20}",
        "{'shape': 'box', 'size': [6, 0.01, 6], 'position': [0, 2, 0], 'material': {'color': "
        "'#ffffff', 'transmission': 1, 'roughness': 0.7}},"
        " {'shape': 'box', 'size': [1, 0.004, 3], 'position': [-0.5, 0.3, 0], 'material': " BLACK
        "}");
    double lit = column_mean(&image, SIDE - 1), steepest = 0;
    for (int x = 2; x < SIDE; x++)
        steepest = fmax(steepest, column_mean(&image, x) - column_mean(&image, x - 2));
    assert_true(column_mean(&image, 0) < 0.3 * lit);
    check(steepest < 0.25 * lit, "a step of %.2f", steepest / lit);
    image_free(&image);
}

// Each passes most of the sun's light to the point below its middle.
static void glass_lights_its_shadow_on_a_transparent_background(void **unused) {
    const char *bodies[] = {
        "{'radius': 0.4, 'position': [0, 0.6, 0], 'material': " WATER "}",
        "{'shape': 'box', 'size': [0.6, 0.6, 0.6], 'position': [0, 0.6, 0], 'material': " WATER
        "}"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        Image image = draw_floor(", 'background': 'transparent', 'ground': 'shadows'", 0,
                                 "{'direction': [0, -1, 0], 'angle': 1}", bodies[i]);
        assert_near(image_value(&image, 4 * (SIDE * SIDE + SIDE) / 2 + 3) / 65535.0, 0, 0.04);
        image_free(&image);
    }
}

// The camera sees a ledge 5 cm wide, in the shade of a roof, and lit only by a lamp's mirror image.
static void a_mirror_lights_a_narrow_ledge_to_its_edges(void **unused) {
    Image image = draw_floor(
        "", 0, "{'type': 'point', 'position': [0, 2, 0], 'radius': 0, 'intensity': 100}",
        "{'shape': 'box', 'size': [0.02, 3, 3], 'position': [1.01, 1.5, 0], 'material': {'color': "
        "'#000000', 'specular': 0, 'reflect': 0.8}},"
        " {'shape': 'box', 'size': [0.6, 0.004, 3], 'position': [0, 1.5, 0], 'material': " BLACK
        "},"
        " {'shape': 'box', 'size': [0.05, 0.04, 2], 'position': [0, 0.02, 0], 'material': "
        "{'color': '#101010', 'bevel': 0}}");
    double squared = 2 * 2 + 1.96 * 1.96,
           lit = 0.8 * 100 * 1.96 / (squared * sqrt(squared)) * linear_of(16 / 255.0);
    for (int x = SIDE / 2 - 1; x <= SIDE / 2; x++)
        assert_near(light_at(&image, x, SIDE / 2).y / lit, 1, 0.03);
    image_free(&image);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shadow_under_water_falls_where_snell_says),
        cmocka_unit_test(a_mirror_lights_a_narrow_ledge_to_its_edges),
        cmocka_unit_test(frosted_glass_gives_soft_shadows),
        cmocka_unit_test(glass_lights_its_shadow_on_a_transparent_background),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
