// Random scenes made of the ends of each key's range. Inactive lanes and overflow show up here as
// kernel sets that disagree, or as NaN pixels, which come out black.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"

enum { SCENES = 40 };

static const char *pick(Random *random, const char *const *choices, size_t count) {
    return choices[(size_t)random_uniform(random, 0, (double)count)];
}

#define ADD_ONE_OF(...)                                                                            \
    do {                                                                                           \
        static const char *const choices[] = {__VA_ARGS__};                                        \
        text_append(text, "%s", pick(random, choices, COUNT_OF(choices)));                         \
    } while (0)

static void add_material(Bytes *text, Random *random) {
    ADD_ONE_OF("'color': '#ffffff'", "'color': '#000000'", "'color': '#ff0000'",
               "'color': '#80c040'");
    ADD_ONE_OF("", ", 'specular': 1e-7", ", 'specular': 0.5", ", 'specular': 100");
    ADD_ONE_OF("", ", 'roughness': 0", ", 'roughness': 1", ", 'shininess': 0",
               ", 'shininess': 1e6");
    ADD_ONE_OF("", "", "", ", 'reflect': 1", ", 'reflect': 0.5");
    ADD_ONE_OF("", "", "", ", 'metallic': 1", ", 'metallic': 0.5");
    ADD_ONE_OF("", "", ", 'transmission': 1", ", 'transmission': 1, 'ior': 1",
               ", 'transmission': 0.5, 'ior': 3");
    ADD_ONE_OF("", "", "", ", 'emission': 1e-30", ", 'emission': 2", ", 'emission': 1e6");
    ADD_ONE_OF("", ", 'bevel': 1e-9", ", 'bevel': 0.1", ", 'bevel': 1e9");
    ADD_ONE_OF("", "", ", 'pattern': {'size': 1e-6}", ", 'pattern': {'type': 'wood', 'size': 1e9}",
               ", 'pattern': {'type': 'grid', 'width': 1}",
               ", 'pattern': {'type': 'speckle', 'size': 1e-6}",
               ", 'pattern': {'type': 'grass', 'size': 1e-6}",
               ", 'pattern': {'type': 'brick'}, 'bump': 100",
               ", 'pattern': {'type': 'marble', 'size': 1e9}",
               ", 'bump': 100, 'roughness_variation': 1", ", 'pattern': {'file': 'dot.png'}");
}

static void add_body(Bytes *text, Random *random) {
    ADD_ONE_OF("{'shape': 'plane'", "{'radius': 1", "{'radius': 0.5, 'velocity': [9, 0, 0]",
               "{'radius': 1e-6", "{'radius': 30", "{'shape': 'box'",
               "{'shape': 'box', 'size': [2, 1e-5, 2], 'spin': [0, 0, 9]",
               "{'shape': 'box', 'size': [1e4, 1, 1e4]");
    ADD_ONE_OF("", ", 'position': [0, -1, 0]", ", 'position': [1, 0.5, 0]",
               ", 'position': [-1, 0, 1]", ", 'position': [0, 1, 4]");
    ADD_ONE_OF("", "", ", 'rotation': {'axis': [1, 2, 3], 'degrees': 50}");
    text_append(text, ", 'material': {");
    add_material(text, random);
    text_append(text, "}}");
}

static void add_light(Bytes *text, Random *random) {
    ADD_ONE_OF(
        "{'angle': 0", "{'angle': 0.01", "{'angle': 180", "{'direction': [1, 0, 0], 'angle': 5",
        "{'type': 'point'", "{'type': 'point', 'radius': 20",
        "{'type': 'point', 'position': [0, 1, 4], 'radius': 1e-9", "{'type': 'area', 'width': 1e-6",
        "{'type': 'area', 'position': [0, 3, 0], 'width': 1e9");
    ADD_ONE_OF("}", "}", ", 'intensity': 0}", ", 'intensity': 1e12}");
}

static void add_settings(Bytes *text, Random *random) {
    text_append(text, "{'time': {'duration': 0.1, 'fps': 10}, 'physics': {'collisions': false}, "
                      "'render': {'width': 19, 'height': 13, 'bits': 16");
    ADD_ONE_OF("", "", ", 'denoise': false", ", 'caustics': true",
               ", 'mode': 'phong', 'soft_shadows': true, 'ambient_occlusion': true");
    ADD_ONE_OF(", 'samples': 1", ", 'samples': 4");
    ADD_ONE_OF(", 'depth': 0", ", 'depth': 5");
    ADD_ONE_OF("", "", ", 'shutter': 1");
    text_append(text, "}, 'camera': {'position': [0.1, 1.7, 5.2], 'look_at': [0, 0, 0]");
    ADD_ONE_OF("", "", ", 'fov': 170", ", 'aperture': 2", ", 'projection': 'orthographic'");
    // Nothing is black, because all that the camera sees is in haze.
    ADD_ONE_OF("}, 'sky': {'type': 'daylight'", "}, 'sky': {'intensity': 1e6",
               "}, 'sky': {'file': 'dot.hdr'");
    text_append(text, ", 'haze': 4}");
}

static Vec3 dot(double u, double v) { return vec3_splat(u < 0.2 && v < 0.3 ? 1e20 : 0.5); }

static void extreme_scenes_give_one_valid_image(void **unused) {
    write_map("dot.hdr", 8, 4, dot);
    write_png("dot.png", 1, 1, dot);
    for (uint64_t seed = 0; seed < SCENES; seed++) {
        Random random = {seed};
        Bytes text = {0};
        add_settings(&text, &random);
        for (int light = 0; light < 2; light++) {
            text_append(&text, light ? ", " : ", 'lights': [");
            add_light(&text, &random);
        }
        for (int body = 0; body < 4; body++) {
            text_append(&text, body ? ", " : "], 'bodies': [");
            add_body(&text, &random);
        }
        MovieFixture *movie = movie_fixture_create(json_text("%s]}", (const char *)text.items));
        Image image = draw_frame_every_way(movie, 0);
        for (int pixel = 0; pixel < image.width * image.height; pixel++)
            check(vec3_min_component(light_at(&image, pixel % image.width, pixel / image.width)) >
                      0,
                  "pixel %d is black in %s]}", pixel, (const char *)text.items);
        image_free(&image);
        movie_fixture_free(movie);
        free(text.items);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extreme_scenes_give_one_valid_image),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
