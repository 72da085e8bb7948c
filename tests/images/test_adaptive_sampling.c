// Phong mode's adaptive antialiasing must change no pixel visibly.
#include "tests/support/check.h"
#include "tests/support/drawing.h"

static char *still_life(const char *render, const char *more) {
    return json_text("{'time': {'duration': 0}, 'render': {'width': 300, 'height': 170, 'mode': "
                     "'phong', %s}, 'camera': {'position':"
                     " [2, 3, 6], 'look_at': [0, 0.7, 0]}, 'materials': {'m': {'specular': 0.6, "
                     "'shininess': 80, 'reflect': 0.3}},"
                     " 'bodies': [{'shape': 'plane', 'material': {}}, {'shape': 'box', 'size': "
                     "[0.6, 0.3, 0.3], 'material': {}, 'generate':"
                     " {'type': 'wall', 'length': 3, 'rows': 4, 'gap': 0.01}}, {'radius': 0.4, "
                     "'material': 'm', 'generate': {'type':"
                     " 'fill', 'count': 12, 'min': [-3, 0, -2], 'max': [3, 2, 3]}}%s]}",
                     render, more);
}

static void adaptive_sampling_is_close_to_the_whole_grid(void **unused) {
    const char *const cases[][2] = {{"'samples': 4, 'adaptive': true", "'samples': 4"},
                                    {"'samples': 9, 'adaptive': true", "'samples': 9"},
                                    {"'samples': 25, 'adaptive': true, 'background': 'transparent'",
                                     "'samples': 25, 'background': 'transparent'"}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        Image adaptive = draw_every_way(still_life(cases[k][0], "")),
              whole = draw(still_life(cases[k][1], ""));
        assert_below(55, image_psnr(&adaptive, &whole));
        assert_below(image_psnr(&adaptive, &whole), 200); // it did trace less
        image_free(&adaptive);
        image_free(&whole);
    }
}

static void a_hair_is_not_lost_between_the_pixels(void **unused) {
    const char *hair = ", {'shape': 'box', 'size': [0.008, 2, 0.008], 'position': [1, 1, 3.5]}";
    Image adaptive = draw(still_life("'samples': 16, 'adaptive': true", hair));
    Image whole = draw(still_life("'samples': 16, 'adaptive': false", hair));
    assert_memory_equal(adaptive.pixels.items, whole.pixels.items, whole.pixels.count);
    image_free(&adaptive);
    image_free(&whole);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(adaptive_sampling_is_close_to_the_whole_grid),
        cmocka_unit_test(a_hair_is_not_lost_between_the_pixels),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
