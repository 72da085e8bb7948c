// Type styles, and colours by expression: what is drawn, and what the key says of it.
#include "animation/overlay/categories.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"

enum { SIDE = 160 };

// Unlit on white, down -z, with 20 pixels to a unit and the origin in the middle.
#define FLAT                                                                                       \
    "'render': {'mode': 'phong', 'width': 160, 'height': 160, 'background': 'white'}, " WHITE_SKY  \
    ", 'camera': {'position': [0, 0, 10], 'look_at': [0, 0, 0], 'up': [0, 1, 0], 'projection': "   \
    "'orthographic', 'view_height': 8}, 'overlay': {'color_bar': false}"

// Body 3 changes its type. `...` are as for --set.
#define GRAINS                                                                                     \
    "time,id,type,mol,x,y,z,radius\\n0,1,1,7,-2,0,0,1\\n0,2,2,7,2,0,0,0.5\\n0,3,1,9,0,3,0,0.5\\n"  \
    "1,1,1,7,-2,0,0,0.25\\n1,2,2,7,2,0,0,0.5\\n1,3,2,9,0,3,0,0.5\\n"
#define SETS(...)                                                                                  \
    (Overrides) { (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})) }

static MovieFixture *import(const char *table, Overrides sets) {
    shell_ok("printf '%s' > a.csv", table);
    return movie_fixture_create_with(
        json_text("{'trajectory': {'file': 'a.csv', 'material': 'matte'}, " FLAT "}"), sets);
}

static Vec3 color_at(const MovieFixture *movie, long frame, double x, double y) {
    Image image = draw_frame(movie, frame);
    const uint8_t *pixel = image_row(&image, (int)(SIDE / 2.0 - 20 * y)) +
                           (size_t)image.channels * (size_t)(SIDE / 2.0 + 20 * x);
    Vec3 color = {pixel[0], pixel[1], pixel[2]};
    image_free(&image);
    return color;
}

static bool is_drawn(const MovieFixture *movie, long frame, double x, double y) {
    return vec3_min_component(color_at(movie, frame, x, y)) < 240;
}

static ColorKey *key_of(MovieFixture *movie) { return &movie->animation.overlay_plan.captions.key; }

static Vec3 swatch_of(const ColorKey *key, const char *label) {
    for (size_t i = 0; i < key->swatches.count; i++)
        if (strcmp(key->categories.items[key->swatches.items[i].place], label) == 0)
            return vec3_scale(key->swatches.items[i].color, 255);
    check(false, "the legend has no %s", label);
}

static void a_type_takes_a_shape_a_size_and_a_colour(void **unused) {
    MovieFixture *movie =
        import(GRAINS, SETS("display.types.1={\"shape\": \"box\", \"color\": \"#204080\"}",
                            "display.types.2={\"radius\": 1.5, \"color\": \"#802010\"}"));
    assert_vec3_near(color_at(movie, 0, -2.9, 0.9), ((Vec3){0x20, 0x40, 0x80}), 2);
    assert_false(is_drawn(movie, 0, -3.1, 0));
    assert_true(is_drawn(movie, 0, 3.4, 0));
    assert_false(is_drawn(movie, 0, 3.3, 1.3));
    assert_vec3_near(color_at(movie, 0, 0, 3), ((Vec3){0x20, 0x40, 0x80}), 2);
    assert_vec3_near(color_at(movie, movie_last_frame(movie), 0, 3), ((Vec3){0x80, 0x20, 0x10}), 2);
    movie_fixture_free(movie);
}

static void hiding_follows_a_change_of_type(void **unused) {
    MovieFixture *movie = import(GRAINS, SETS("display.types.2.hidden=true"));
    assert_true(is_drawn(movie, 0, -2, 0) && is_drawn(movie, 0, 0, 3));
    assert_false(is_drawn(movie, 0, 2, 0) || is_drawn(movie, movie_last_frame(movie), 0, 3));
    movie_fixture_free(movie);
}

static void colours_show_true_radii_whatever_is_drawn(void **unused) {
    MovieFixture *movie = import(GRAINS, SETS("display.radius_scale=0.5", "render.color_by=radius",
                                              "display.types.2.shape=box"));
    assert_near(movie_state(movie, 0)->states.items[0].radius, 0.5, 0);
    assert_near(movie_state(movie, movie_last_frame(movie))->states.items[0].radius, 0.125, 0);
    assert_near(key_of(movie)->low, 0.25, 0);
    assert_near(key_of(movie)->high, 1, 0);
    assert_vec3_near(color_at(movie, 0, 2, 0), color_at(movie, 0, 0, 3), 1);
    movie_fixture_free(movie);
}

static void the_most_specific_style_wins(void **unused) {
    MovieFixture *movie = movie_fixture_create(json_text(
        "{'physics': {'gravity': [0, 0, 0]}, 'time': {'duration': 0.1}, " FLAT ", 'bodies': ["
        "{'name': 'row', 'radius': 0.4, 'material': 'matte', 'generate': {'type': 'grid', 'count':"
        " [3, 1, 1], 'spacing': 2}}, {'name': 'lone', 'radius': 0.4, 'position': [0, 3, 0],"
        " 'material': 'matte'}], 'display': {'types': {'matte': {'color': '#404040', 'scale': 2},"
        " 'row': {'color': '#008000'}, 'row_1': {'color': '#000080'}, 'row_2': {'hidden': "
        "true}}}}"));
    const Frame *frame = movie_state(movie, 0);
    static const Vec3 colors[] = {{0, 128, 0}, {0, 0, 128}, {64, 64, 64}};
    assert_int_equal(frame->states.count, 3);
    for (size_t i = 0; i < 3; i++) {
        Vec3 at = frame->states.items[i].pose.position;
        assert_vec3_near(color_at(movie, 0, at.x + 0.6, at.y), colors[i], 2);
    }
    movie_fixture_free(movie);
}

static void the_key_covers_only_what_is_selected(void **unused) {
    MovieFixture *all = import(GRAINS, SETS("render.color_by=type")),
                 *some = import(GRAINS, SETS("render.color_by=type", "display.select=id==2"));
    assert_int_equal(key_of(some)->categories.count, 1);
    assert_vec3_near(swatch_of(key_of(some), "2"), swatch_of(key_of(all), "2"), 0);
    assert_vec3_near(color_at(some, 0, 2, 0), swatch_of(key_of(all), "2"), 2);
    movie_fixture_free(all);
    movie_fixture_free(some);
    some = import(GRAINS, SETS("render.color_by=x + 10", "display.select=id > 1"));
    assert_near(key_of(some)->low, 10, 0);
    assert_near(key_of(some)->high, 12, 0);
    movie_fixture_free(some);
}

static void conditions_and_text_are_categories(void **unused) {
    static const char *const cases[][3] = {{"render.color_by=x > 0", "false", "true"},
                                           {"render.color_by=x > 0 and 'b' or 'a'", "a", "b"},
                                           {"render.color_by=distance(2) < 1", "false", "true"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        MovieFixture *movie = import(GRAINS, SETS(cases[i][0]));
        assert_int_equal(key_of(movie)->categories.count, 2);
        assert_vec3_near(color_at(movie, 0, -2, 0), swatch_of(key_of(movie), cases[i][1]), 2);
        assert_vec3_near(color_at(movie, 0, 2, 0), swatch_of(key_of(movie), cases[i][2]), 2);
        movie_fixture_free(movie);
    }
}

static void a_legend_keeps_the_elements_or_the_users_colours(void **unused) {
    const char *atoms = "time,id,element,x,y,z\\n0,1,O,-2,0,0\\n0,2,N,2,0,0\\n";
    static const char *const ways[] = {"render.color_by=type", "render.color_by=element",
                                       "display.legend=true"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        MovieFixture *movie = import(atoms, SETS(ways[i], "display.types.N.color=#102030"));
        assert_vec3_near(swatch_of(key_of(movie), "O"), ((Vec3){255, 13, 13}), 1e-9);
        assert_vec3_near(swatch_of(key_of(movie), "N"), ((Vec3){16, 32, 48}), 1e-9);
        assert_vec3_near(color_at(movie, 0, -2, 0), ((Vec3){255, 13, 13}), 2);
        movie_fixture_free(movie);
    }
    MovieFixture *movie = import(GRAINS, SETS("render.color_by=type", "trajectory.types.1=gold"));
    assert_vec3_near(swatch_of(key_of(movie), "1"), ((Vec3){0xff, 0xd9, 0x8a}), 1e-9);
    movie_fixture_free(movie);
}

static void near_molecules_have_unlike_colours(void **unused) {
    MovieFixture *movie = import(GRAINS, SETS("render.color_by=mol", "overlay.color_bar=null"));
    assert_false(layout_has_color_key(&movie->run.desc.scene));
    const ColorKey *key = key_of(movie);
    assert_vec3_near(color_at(movie, 0, 2, 0), vec3_scale(categories_color(key, 7), 255), 2);
    for (int mol = 0; mol < 3000; mol++)
        for (int step = 1; step <= 7; step++)
            assert_below(
                0.12, vec3_distance(categories_color(key, mol), categories_color(key, mol + step)));
    movie_fixture_free(movie);
}

static void two_runs_share_one_key(void **unused) {
    const char *other = "time,id,type,x,y,z\\n0,1,2,5,0,0\\n0,2,3,5,2,0\\n";
    MovieFixture *a = import(GRAINS, SETS("render.color_by=type")),
                 *b = import(other, SETS("render.color_by=type"));
    color_by_merge_ranges(key_of(a), key_of(b));
    assert_int_equal(key_of(b)->categories.count, 3);
    assert_vec3_near(swatch_of(key_of(b), "2"), color_at(a, 0, 2, 0), 2);
    assert_below(50, vec3_distance(swatch_of(key_of(b), "3"), color_at(a, 0, -2, 0)));
    movie_fixture_free(a);
    movie_fixture_free(b);
    a = import(GRAINS, SETS("render.color_by=z + 1"));
    b = import(other, SETS("render.color_by=z + 3"));
    color_by_merge_ranges(key_of(a), key_of(b));
    assert_true(key_of(a)->low == 1 && key_of(a)->high == 3 && key_of(b)->low == 1);
    movie_fixture_free(a);
    movie_fixture_free(b);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_type_takes_a_shape_a_size_and_a_colour),
        SCRATCH_TEST(hiding_follows_a_change_of_type),
        SCRATCH_TEST(colours_show_true_radii_whatever_is_drawn),
        SCRATCH_TEST(the_most_specific_style_wins),
        SCRATCH_TEST(the_key_covers_only_what_is_selected),
        SCRATCH_TEST(conditions_and_text_are_categories),
        SCRATCH_TEST(a_legend_keeps_the_elements_or_the_users_colours),
        SCRATCH_TEST(near_molecules_have_unlike_colours),
        SCRATCH_TEST(two_runs_share_one_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
