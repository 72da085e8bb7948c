// A --set gets a warning only if the run and its pictures are the same without it.
#include "scene/override_warnings.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"

enum { MAX_SETS = 6 };

#define PATH_WITH(keys) "camera.path=[{'time': 0, " keys "}, {'time': 0.2, 'position': [2, 2, 5]}]"
#define PHONG "render.mode=phong"

static const char SCENE[] =
    "{'time': {'duration': 0.2, 'fps': 10}, 'render': {'width': 40, 'height': 30, 'samples': 2},"
    " 'camera': {'position': [0, 2, 5], 'look_at': [0, 0.5, 0]}, 'materials': {'spare': {},"
    " 'paint': {'color': '#d04020', 'specular': 0.5, 'pattern': {'size': 0.5}}}, 'bodies': ["
    "{'name': 'floor', 'shape': 'plane', 'material': {}},"
    " {'name': 'ball', 'position': [-0.6, 0.5, 0], 'velocity': [3, 0, 0], 'material': 'paint'},"
    " {'name': 'box', 'shape': 'box', 'position': [0.6, 0.5, 0], 'material': 'steel'},"
    " {'name': 'plain', 'position': [0, 0.3, 1.5], 'radius': 0.3}]}";

typedef struct {
    const char *set;    // the one in question
    const char *reason; // a part of the warning, or NULL if it has an effect
    const char *before[MAX_SETS / 2], *after[MAX_SETS / 2];
} SetCase;

// clang-format off
static const SetCase CASES[] = {
    {"camera.position=[1, 3, 4]", "camera.path", {PATH_WITH("'position': [0, 1, 6]")}},
    {"camera.position.1=3", "camera.path", {PATH_WITH("'position': [0, 1, 6]")}},
    {"camera.position=[1, 3, 4]", NULL, {PATH_WITH("'fov': 30")}},
    {"camera.fov=20", "camera.path", {PATH_WITH("'fov': 30")}},
    {"camera.look_at=[1, 0, 0]", "camera.path", {PATH_WITH("'look_at': [0, 1, 0]")}},
    {"camera.up=[1, 1, 0]", "camera.path", {PATH_WITH("'up': [0, 1, 0]")}},
    {"camera.focus=2", "camera.path", {"camera.aperture=0.5", PATH_WITH("'focus': 5")}},
    {"camera.focus=2", "aperture", {"camera.aperture=0"}},
    {"camera.focus=2", NULL, {"camera.aperture=0.5"}},
    {"camera.ease=cut", "its own", {PATH_WITH("'ease': 'in'"), "camera.path.1.ease=in"}},
    {"camera.ease=cut", NULL, {PATH_WITH("'ease': 'in'")}},
    {"camera.look_at=[1, 0, 0]", "camera.follow", {"camera.follow=ball"}},
    {"camera.look_at=[1, 0, 0]", NULL, {"camera.follow=ball", "camera.travel=true"}},
    {"camera.fov=20", "view_height", {"camera.projection=orthographic", "camera.view_height=3"}},
    {"camera.fov=20", NULL, {"camera.projection=orthographic"}},

    {"render.denoise=false", "path mode", {PHONG}},
    {"render.denoise=false", NULL},
    {"render.caustics=true", "path mode", {PHONG, "bodies.box.material=glass"}},
    {"render.soft_shadows=true", "Phong mode"},
    {"render.adaptive=true", "Phong mode"},
    {"render.ambient_occlusion=true", "Phong mode", {"render.background=white"}},
    {"render.ambient_occlusion=true", NULL, {PHONG}},
    {"render.occlusion_distance=0.1", "render.ambient_occlusion", {PHONG}},
    {"render.occlusion_distance=0.1", NULL, {PHONG}, {"render.ambient_occlusion=true"}},
    {"render.outline_width=3", "render.outlines"},
    {"render.outline_width=3", NULL, {"render.outlines=true"}},
    {"render.color_map=plasma", "render.color_by"},
    {"render.color_map=plasma", NULL, {"render.color_by=speed"}},
    {"render.far=3", "depth", {"render.pass=normal"}},
    {"render.far=3", NULL, {"render.pass=depth"}},
    {"render.exposure=2", "data", {"render.pass=id"}},
    {"render.samples=9", "data", {"render.pass=normal"}},
    {"sky.intensity=2", "data", {"render.pass=normal"}},
    {"overlay.arrow_time=0.1", "overlay.arrows"},
    {"overlay.body=ball", "overlay.trails", {"overlay.contacts=true"}},
    {"sky.backdrop.haze=1", "sky.haze", {"sky={'haze': 9, 'backdrop': {}}"}},
    {"sky.backdrop.haze=1", NULL, {"sky={'haze': 9}"}},
    {"script_seed=2", "no script"},

    {"materials.spare.color=#00ff00", "nothing in the scene"},
    {"materials.gold.roughness=1", "nothing in the scene"},
    {"materials.steel.roughness=1", NULL},
    {"materials.paint.color=#00ff00", NULL, {0}, {"bodies.ball.material.friction=0.4"}},
    {"materials.paint.color=#00ff00", "nothing in the scene", {"bodies.ball.material.friction=0.4"}},
    {"materials.paint.density=9", "mass", {"bodies.ball.mass=4000"}},
    {"materials.paint.density=9", NULL},
    {"bodies.floor.material.density=9", "mass"},
    {"bodies.plain.material.ior=2", NULL}, // it loses the look of a body with no material
    {"bodies.ball.material.ior=2", "transmission"},
    {"bodies.ball.material.ior=2", "transmission", {PHONG}},
    {"bodies.ball.material.ior=2", NULL, {"materials.paint.transmission=1"}},
    {"bodies.ball.material.bevel=0.2", "boxes"},
    {"bodies.ball.material.bevel=0.2", NULL, {"bodies.ball.shape=cylinder"}},
    {"bodies.ball.material.bevel=0.2", "boxes", {"bodies.ball.shape=capsule"}},
    {"bodies.ball.material.bevel=0.2", "boxes", {"bodies.ball.shape=cone"}},
    {"bodies.box.material.bevel=0.2", NULL},
    {"bodies.box.material.shininess=2", "roughness"},
    {"bodies.box.material.shininess=2", NULL, {PHONG}},
    {"materials.paint.color=#00ff00", "generate.colors",
     {"bodies.ball.generate={'type': 'grid', 'count': [1, 1, 1], 'colors': ['#0000ff']}"}},
    {"materials.paint.detail_size=0.3", "bumps"},
    {"materials.paint.detail_size=0.3", NULL, {"materials.paint.bump=2"}},
    {"materials.paint.pattern.width=0.5", "grid"},
    {"materials.paint.pattern.width=0.5", NULL, {"materials.paint.pattern.type=grid"}},
    {"bodies.box.rotation.axis=[1, 0, 0]", "degrees"},
    {"bodies.box.rotation.axis=[1, 0, 0]", NULL, {0}, {"bodies.box.rotation.degrees=20"}},
    {"bodies.box.thickness=0.9", "closed", {"bodies.box.shape=mesh", "bodies.box.file=closed.obj"}},
    {"bodies.box.thickness=0.9", NULL, {"bodies.box.shape=mesh", "bodies.box.file=open.obj"}},

    {"camera.fov=20", "a later", {0}, {"camera.fov=30"}},
    {"camera.fov=20", "a later", {0}, {"camera={}"}},
    {"camera={}", NULL, {0}, {"camera.fov=30"}},
    {"bodies.box.material=gold", NULL, {0}, {"bodies.box.material.friction=0.5"}},
    {"render.cut.flip=true", NULL, {0}, {"render.cut.flip=null"}},
    {"camera.fov=null", "no such key"},
    {"bodies.ball.size=null", "no such key"},
    {"render.cut.flip=null", "no such key"},
    {"bodies.plain.material.color=null", "no such key"},
    {"camera.position=null", NULL},
    {"bodies.1=null", NULL, {"bodies.1=null"}},
};
// clang-format on

static void add_sets(TextList *sets, const char *const *items, size_t count) {
    for (size_t i = 0; i < count && items[i]; i++)
        ARRAY_PUSH(*sets, json_text("%s", items[i]));
}

// Appends the pixels of every frame, and returns whether the warning is the expected one.
static bool render_case(const SetCase *test, bool with_set, Bytes *pixels) {
    TextList sets = {0};
    add_sets(&sets, test->before, COUNT_OF(test->before));
    add_sets(&sets, &test->set, with_set);
    add_sets(&sets, test->after, COUNT_OF(test->after));
    MovieFixture *movie = movie_fixture_create_with(
        json_text("%s", SCENE), (Overrides){(const char *const *)sets.items, sets.count});
    for (long frame = 0; frame <= movie_last_frame(movie); frame++) {
        Image image = draw_frame(movie, frame);
        bytes_append(pixels, image.pixels.items, image.pixels.count);
        image_free(&image);
    }
    const char *reason = scene_ignored_override(&movie->run.desc.scene, test->set);
    movie_fixture_free(movie);
    text_list_free(&sets);
    return test->reason ? reason && strstr(reason, test->reason) : !reason;
}

static void a_warning_means_the_same_pictures(void **unused) {
    shell_ok(
        "printf 'v 0 0 0\\nv 1 0 0\\nv 0 1 0\\nv 0 0 1\\nf 1 3 2\\nf 1 2 4\\nf 1 4 3\\n' > open.obj"
        " && { cat open.obj; echo f 2 3 4; } > closed.obj");
    int failures = 0;
    for (const SetCase *test = CASES; test < CASES + COUNT_OF(CASES); test++) {
        Bytes with = {0}, without = {0};
        bool is_told = render_case(test, true, &with);
        render_case(test, false, &without);
        bool is_same = with.items && without.items && with.count == without.count &&
                       memcmp(with.items, without.items, with.count) == 0;
        if (!is_told || is_same != (test->reason != NULL)) {
            print_error("case %td, %s: the warning is %s, and the pictures %s\n", test - CASES,
                        test->set, is_told ? "right" : "wrong", is_same ? "match" : "differ");
            failures++;
        }
        free(with.items);
        free(without.items);
    }
    assert_int_equal(failures, 0);
}

// Its bodies are read apart, from a tree with no line numbers.
static void a_long_scene_gets_the_same_warnings(void **unused) {
    Bytes text = {0};
    text_append(
        &text,
        "{\"render\": {\"exposure\": -2}, \"materials\": {\"a\": {}, \"b\": {}}, \"bodies\": [");
    for (int i = 0; i < 2000; i++)
        text_append(&text, "{\"material\": \"a\"},");
    text_append(&text, "]}");
    const char *sets[] = {"materials.b.friction=1", "materials.a.friction=1", "render.samples=9"};
    Scene scene;
    Error error;
    assert_ok(scene_read(&text, "a.json", (Overrides){sets, COUNT_OF(sets)}, &scene, NULL, &error));
    assert_non_null(scene_ignored_override(&scene, sets[0]));
    assert_null(scene_ignored_override(&scene, sets[1]));
    assert_null(scene_ignored_override(&scene, sets[2]));
    scene.render.samples = 2; // as --samples does
    assert_non_null(scene_ignored_override(&scene, sets[2]));
    scene_free(&scene);
    free(text.items);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_warning_means_the_same_pictures),
        cmocka_unit_test(a_long_scene_gets_the_same_warnings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
