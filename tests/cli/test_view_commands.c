// What the viewer copies: commands that give its pixels, and a camera that pastes into a scene.
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/view_client.h"

#include <signal.h>

#define SMALL "--no-open --size 48x32 --samples 1 --fps 20"
#define POSE "'position': [3.1234567, 2, 4], 'look_at': [0, 0.5, 0.1]"
#define OTHER_POSE "'position': [-4, 1, 3], 'look_at': [0.5, 0.3, 0]"

static void save_scene(const char *path, const char *more) {
    save_text(
        path,
        "{'time': {'duration': 0.6}, 'bodies': [{'shape': 'plane'}, {'name': 'box', 'shape': 'box',"
        " 'position': [1, 0.5, 0]}, {'name': 'ball', 'radius': 0.3, 'position': [-1, 1, 0],"
        " 'velocity': [4, 0, 0]}]%s%s}",
        *more ? ", " : "", more);
}

enum { CHOICES_A_ROW = 6 };

// A state takes one of each row.
static const char *const CHOICES[][CHOICES_A_ROW] = {
    {"'frame': 0", "'frame': 5", "'frame': 9999", "'time': 0.31", "'frame': 2", "'frame': 7"},
    {"'camera': null", "'camera': {" POSE "}",
     "'camera': {" POSE ", 'projection': 'orthographic', 'view_height': 3}",
     "'camera': {" OTHER_POSE ", 'projection': 'perspective', 'fov': 25}",
     "'path': [{'time': 0.5, " POSE "}, {'time': 0, 'fov': 30, " OTHER_POSE "}]", "'path': []"},
    {"'follow': '%s'"},
    {"'focus': '%s'", "'focus': 3"},
    {"'size': [40, 30]"},
    {"'mode': 'path'", "'mode': 'phong'", "'mode': 'phong'"},
    {"'background': 'sky'", "'background': 'white'", "'background': 'transparent'",
     "'background': 'studio'"},
    {"'color_by': ''", "'color_by': 'speed'", "'color_by': '-x * 2'"},
    {"'select': ''", "'select': 'name ~= `$(a) b` and name ~= \\'box\\''"},
    {"'cut': false", "'cut': {'axis': 'auto'}", "'cut': {'axis': 'z', 'at': 0.1}",
     "'cut': {'axis': 'x', 'at': 1, 'flip': true}"},
};

static void check_random_states(const char *input, const char *flags, const char *body,
                                const char *stdin_path, int count) {
    char *arguments =
        text_format("%s " SMALL " %s <%s", input, flags, stdin_path ? stdin_path : "/dev/null");
    Viewer viewer = viewer_start(arguments);
    viewer_await(&viewer, "'state': 'ready'");
    static Random random = {25};
    assert_command_gives_picture(&viewer, "'frame': 3", stdin_path);
    for (int i = 0; i < count; i++) {
        Bytes state = {0};
        for (size_t row = 0; row < COUNT_OF(CHOICES); row++) {
            const char *choice = CHOICES[row][(int)random_uniform(&random, 0, CHOICES_A_ROW)];
            if (choice && row)
                text_append(&state, ", ");
            if (choice)
                text_append(&state, choice, body);
        }
        assert_command_gives_picture(&viewer, (const char *)state.items, stdin_path);
        free(state.items);
    }
    assert_below(number_at(viewer_get(&viewer, "status", NULL), "simulations"), 2);
    viewer_stop(&viewer, SIGINT);
    free(arguments);
}

static void a_scenes_command_gives_the_same_pixels(void **unused) {
    static const char *const scenes[] = {
        "",
        "'camera': {" POSE
        ", 'orbit': 90, 'aperture': 0.1, 'focus': 'box'}, 'sky': {'type': 'studio'}",
        "'camera': {'follow': 'ball', 'smoothing': 0.1}, 'display': {'select': 'x < 0.9'}",
        "'camera': {'projection': 'orthographic', 'ease': 'smooth', 'path': [{'time': 0, " POSE "},"
        " {'time': 0.5, 'up': [0.3, 1, 0], " OTHER_POSE
        "}]}, 'render': {'cut': {}, 'background': 'white'}",
        "'render': {'ramps': [{'at': 'first impact', 'speed': 0.3}], 'color_by': 'y', 'color_min': "
        "0,"
        " 'color_max': 2}, 'overlay': {'time': true, 'trails': true, 'inset': 'speed', "
        "'color_label': 'Y'}",
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        save_scene("a.json", scenes[i]);
        check_random_states("a.json", "", "ball", NULL, 6);
    }
}

static void the_users_flags_are_kept_and_do_not_clash(void **unused) {
    save_scene("-it's a $scene.json", "");
    check_random_states(
        "./-it*",
        "--mode phong --set camera.fov=30 --color-by height --color-range 0:2"
        " --color-map plasma --select 'x < 5' --cut y=0.9 --background white --outlines"
        " --title '-a \"b\" & `c`' --set bodies.ball.mass=900",
        "ball", NULL, 8);
    save_scene("a.json", "");
    shell_ok("topple simulate a.json -o a.tpk");
    check_random_states("a.tpk", "--studio dark --set render.mode=phong --show arrows", "ball",
                        NULL, 6);
}

static void a_trajectorys_command_gives_the_same_pixels(void **unused) {
    save_text("a.csv", "time,id,x,y,z,radius\n0,p,0,0,1,0.3\n0,q,1,1,2,0.3\n0.3,p,0,0.2,0.6,0.3\n"
                       "0.3,q,1,1,1,0.3\n0.6,p,0.5,0.4,0.3,0.3\n0.6,q,1,2,0.3,0.3\n");
    check_random_states("a.csv", "", "p", NULL, 6);
    check_random_states("-", "--up z", "p", "a.csv", 4);
    shell_ok(
        "for i in 0 1 2 3; do printf '2\\n\\nC 0 %%s 0\\nO 1.2 0 0\\n' 0.$i >run.$i.xyz; done");
    check_random_states("run.?.xyz", "", "1", NULL, 4);
    save_text("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    save_text("b.csv", "time,id,x,y,z,yaw,mesh\n0,p,0,0,0,0,m.obj\n0.5,p,1,0,0,1,m.obj\n");
    check_random_states("b.csv", "", "p", NULL, 4);
}

static void the_movie_has_the_picture_and_the_camera_pastes(void **unused) {
    save_scene("a.json", "'camera': {'orbit': 40}");
    shell_ok("cp a.json kept");
    Viewer viewer = viewer_start("a.json " SMALL);
    viewer_await(&viewer, "'state': 'ready'");
    const char *state = "'frame': 5, 'focus': 'ball', 'path': [{'time': 0, " POSE
                        "}, {'time': 0.5, " OTHER_POSE "}]";
    assert_command_gives_picture(&viewer, state, NULL);
    const cJSON *commands = viewer.answer.json;
    shell_ok("%s && topple compare shown.png out/a/frame_00005.png", text_at(commands, "movie"));
    char *camera = text_format("'camera': %s", text_at(commands, "camera"));
    save_scene("b.json", camera);
    free(camera);
    shell_ok("topple render b.json --size 48x32 --samples 1 --fps 20 --frame 5 -o b.png &&"
             " topple compare shown.png b.png && cmp a.json kept");
    assert_command_gives_picture(&viewer, "'camera': {" POSE ", 'up': [1, 1, 0]}", NULL);
    viewer_stop(&viewer, SIGINT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_scenes_command_gives_the_same_pixels),
        SCRATCH_TEST(the_users_flags_are_kept_and_do_not_clash),
        SCRATCH_TEST(a_trajectorys_command_gives_the_same_pixels),
        SCRATCH_TEST(the_movie_has_the_picture_and_the_camera_pastes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
