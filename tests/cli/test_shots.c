// Shots: their frames and times, their cameras, their errors, and the commands that read them.
#include "animation/shot_animation.h"
#include "core/math/random.h"
#include "tests/support/check.h"
#include "tests/support/movie_fixture.h"
#include "tests/support/shell.h"
#include "tests/support/shot_scene.h"
#include "tests/support/sim.h"
#include "tests/support/view_client.h"

#include <signal.h>

typedef struct {
    MovieFixture *movie;
    Edit edit;
    ShotAnimation shots[8];
} CutFilm;

static CutFilm *cut(const char *more, const char *shots) {
    CutFilm *film = memory_new(1, sizeof *film);
    film->movie =
        movie_fixture_create(json_text("{" SHOT_PHYSICS ", %s 'shots': [%s]}", more, shots));
    Error error;
    assert_ok(edit_plan(&film->edit, &film->movie->run, &error));
    for (size_t i = 0; i < film->edit.shots.count; i++)
        assert_ok(shot_animation_plan(&film->shots[i], &film->movie->animation, &film->edit,
                                      &film->edit.shots.items[i], &error));
    return film;
}

static void cut_free(CutFilm *film) {
    for (size_t i = 0; i < COUNT_OF(film->shots); i++)
        animation_free(&film->shots[i].animation);
    edit_free(&film->edit);
    movie_fixture_free(film->movie);
    free(film);
}

static View view_in(const CutFilm *film, size_t shot, double frame) {
    return animation_view(&film->shots[shot].animation, frame);
}

static void omitted_keys_and_moments_give_these_spans(void **unused) {
    static const struct {
        const char *more, *shots;
        double from, to; // of the last shot
        long frames;     // of the film
    } cases[] = {
        {"", "{}", 0, 2, 40},
        {"", "{'to': 0.5}, {}", 0.5, 2, 40},
        {"", "{}, {'speed': 0.5}", 0, 2, 120},
        {"", "{'to': 1}, {'to': 1}", 0, 1, 40},
        {"", "{'to': 1}, {'hold': 0.5}", 1, 1, 30},
        {"", "{}, {'hold': 1e-6}", 2, 2, 41},
        {"", "{'from': 1, 'hold': 0.5, 'to': 1.5, 'speed': 2}", 1, 1.5, 15},
        {"", "{'from': 'first impact - 0.1', 'to': 'first-impact+200ms', 'speed': 0.1}", 0.8, 1.1,
         60},
        {"", "{'from': 'impact', 'to': 'end-0.1', 'body': 'ball'}", 0.9, 1.9, 20},
        {"", "{'from': '25%', 'to': 'frame:30'}", 0.5, 1.5, 20},
        {"", "{'to': 1}, {'from': 0.5, 'dissolve': 0.25}", 0.5, 2, 45},
        {"'render': {'speed': 0.5, 'fps': 30},", "{'to': 1, 'speed': 0.5}", 0, 1, 120},
        {"'render': {'ramps': [{'at': 0.5, 'speed': 0.25, 'ease': 0}]},",
         "{'to': 0.75}, {'to': 1, 'speed': 1}", 0.75, 1, 35},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CutFilm *film = cut(cases[i].more, cases[i].shots);
        const EditShot *last = &film->edit.shots.items[film->edit.shots.count - 1];
        assert_near(last->from, cases[i].from, 1e-6);
        assert_near(last->to, cases[i].to, 1e-6);
        check(film->edit.frames == cases[i].frames, "%s: %ld", cases[i].shots, film->edit.frames);
        cut_free(film);
    }
}

static void any_shots_show_their_closed_form_times(void **unused) {
    Random random = {26};
    for (int trial = 0; trial < 40; trial++) {
        Bytes shots = {0};
        ARRAY(double) times = {0};
        for (int i = 0; i <= trial % 5; i++) {
            double from = random_uniform(&random, 0, 1),
                   to = from + random_uniform(&random, 0.3, 1),
                   speed = random_uniform(&random, 0.1, 1.5);
            int hold = (int)random_uniform(&random, 0, 3),
                dissolve = (int)random_uniform(&random, 0, 3);
            text_append(&shots,
                        "%s{'from': %.17g, 'to': %.17g, 'speed': %.17g, 'hold': %g, "
                        "'dissolve': %g}",
                        i ? ", " : "", from, to, speed, hold / 20.0, dissolve / 20.0);
            times.count -= i ? (size_t)dissolve : 0;
            for (long k = -hold; k < lround((to - from) / speed * 20); k++)
                ARRAY_PUSH(times, from + (double)(k > 0 ? k : 0) * speed / 20);
        }
        CutFilm *film = cut("", (const char *)shots.items);
        assert_int_equal(film->edit.frames, times.count);
        for (size_t k = 0; k < times.count; k++) {
            long frame;
            assert_near(edit_time(&film->edit, (long)k), times.items[k], 1e-12);
            assert_true(edit_find_frame(&film->edit, times.items[k], &frame));
            assert_in_range(frame, 0, film->edit.frames - 1);
        }
        cut_free(film);
        free(times.items);
        free(shots.items);
    }
}

static void a_shot_with_no_camera_sees_what_the_uncut_film_does(void **unused) {
    CutFilm *film = cut("'camera': {'orbit': 120, 'follow': 'ball'},",
                        "{'from': 1, 'speed': 0.25}, {'from': 0.5, 'hold': 1}");
    const CameraAnimation *uncut = &film->movie->animation;
    for (int k = 0; k < 20; k++) {
        assert_vec3_near(view_in(film, 0, 4 * k).position, animation_view(uncut, 20 + k).position,
                         1e-9);
        assert_vec3_near(view_in(film, 1, k).position, animation_view(uncut, 10).position, 1e-9);
    }
    cut_free(film);
    // Nor does a shutter see both sides of a cut in that camera's path.
    film = cut("'camera': {'look_at': [0, 0, 0], 'ease': 'cut', 'path': [{'time': 0, 'position': "
               "[0, 0, 5]}, {'time': 1, 'position': [5, 0, 0]}]},",
               "{'speed': 0.25}");
    for (int k = 70; k < 90; k++)
        for (int side = -1; side < 2; side++)
            assert_near(view_in(film, 0, k + 0.45 * side).position.x, k < 80 ? 0 : 5, 1e-9);
    cut_free(film);
}

static void a_shots_camera_frames_and_moves_over_its_own_span(void **unused) {
    CutFilm *film = cut(
        "'camera': {'up': [0, 0, 1]},",
        "{'from': 1.7, 'camera': {}}, {'from': 1.7, 'camera': {'follow': 'ball', 'smoothing': 0, "
        "'position': [0, 0, 9], 'travel': true}}, {'from': 1, 'hold': 1, 'camera': {'position': "
        "[4, 0, 0], 'look_at': [0, 0, 0], 'orbit': 180}}, {'from': 1, 'hold': 1, 'camera': "
        "{'look_at': [0, 0, 0], 'ease': 'linear', 'path': [{'time': 0, 'position': [4, 0, 0]}, "
        "{'time': 0.5, 'position': [8, 0, 0]}]}}");
    View own = view_in(film, 0, 0);
    assert_vec3_near(own.world_up, vec3_axis(2), 0);
    for (int k = 34; k <= 40; k++) {
        Vec3 ball = movie_position(film->movie, "ball", k), seen = view_project(&own, ball);
        assert_below(scalar_max(fabs(seen.x), fabs(seen.y)), 1);
        assert_vec3_near(view_in(film, 1, k - 34).position, ((Vec3){-0.1 * (k - 34), 0, 9}), 1e-5);
    }
    assert_vec3_near(view_in(film, 2, 10).position, ((Vec3){0, 4, 0}), 1e-9);
    assert_vec3_near(view_in(film, 3, 5).position, ((Vec3){6, 0, 0}), 1e-9);
    assert_false(edit_is_frozen(edit_locate(&film->edit, film->edit.frames - 1)));
    cut_free(film);
    // The ball is near the wall then, so where it starts is out of the picture.
    film = cut("'render': {'width': 64, 'height': 64},", "{'from': 1, 'to': 1.1, 'camera': {}}");
    own = view_in(film, 0, 0);
    assert_below(view_project(&own, (Vec3){-0.5, 1, 0}).x, -1);
    assert_below(-1, view_project(&film->movie->animation.reference_view, (Vec3){-0.5, 1, 0}).x);
    cut_free(film);
}

static void a_mistake_names_its_shot(void **unused) {
    static const char *const cases[][2] = {
        {"{'from': 'frist impact'}", "shots[1].from: there is no moment \"frist impact\""},
        {"{'to': 3}", "shots[1].to: \"3\" is outside the run"},
        {"{'to': 'rest'}", "shots[1].to: \"rest\" never happens"},
        {"{'from': 'impact+2'}", "shots[1].from: \"impact+2\" is outside the run"},
        {"{'from': 1, 'to': 0.5}", "shots[1]: it would end at 0.5 s"},
        {"{'from': 1, 'to': 1}", "\"hold\" makes a freeze"},
        {"{'from': 'impact', 'body': 'bell'}", "shots[1].body: "},
        {"{'body': 'ball'}", "must be an event"},
        {"{'speed': 0}", "shots[1].speed"},
        {"{'speed': 1e-9}", "shots[1]: it has"},
        {"{'dissolve': 0.8}",
         "shots[1].dissolve: it takes 16 frames, but the shot before has only 10"},
        {"{'camera': {'follow': 'bell'}}", "shots[1].camera.follow: "},
        {"{'title': {'text': 'Late', 'start': 9}}", "shots[1].title: one starts 9 s"},
        {"{'title': {'subtitle': 'No text'}}", "shots[1].title"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *shots = text_format("{'to': 0.5}, %s", cases[i][0]);
        write_scene("s.json", json_text(SHOT_SCENE, shots));
        shell_refused("topple movie s.json -o s.mp4", cases[i][1]);
        free(shots);
    }
    write_scene("s.json", json_text(SHOT_SCENE, "{'to': 0.5}"));
    shell_refused("topple render s.json -o a.png --at 1", "no shot shows \"1\"");
    shell_refused("topple movie s.json --vary shots.0.speed=1,2", "share one size and clock");
}

#define REPLAY                                                                                     \
    "{'to': 1}, {'from': 'impact-0.1', 'to': 'impact+0.1', 'speed': 0.5, 'camera': " BACK_CAMERA   \
    "}, {'hold': 0.2, 'title': 'End', 'dissolve': 0.1, 'fade_out': 0.1}"

static void commands_agree_on_the_film(void **unused) {
    write_scene("s.json", json_text(SHOT_SCENE, REPLAY));
    shell_ok("topple movie s.json -o s.mp4 && test $(ls s | wc -l) = 30");
    assert_contains(shell_ok("topple info s.json --no-audit"), "frames 20 to 27, from 0.8 to 1");
    assert_contains(shell_ok("topple check s.tpk --set shots.1.speed=0.25"), "frames: 38");
    assert_contains(shell("topple encode s -o s.mp4")->err, "up to date");
    shell_ok("topple render s.tpk -o a.png --at 0.9 && ! differ a.png s/frame_00018.png");
    shell_ok("topple render s.tpk -o a.png --at frame:24 && ! differ a.png s/frame_00024.png");
    assert_contains(shell_ok("topple info a.png --json | tr -d ' \\t\\n'"), "\"time\":0.9");
    // A figure has the scene's camera, at the time that the film's frame shows.
    shell_ok("topple figure strip s.tpk -o a.svg --frame 24 --dpi 30 && grep -q '0.90 s' a.svg");
    assert_contains(shell("topple movie s.json -o s.mp4 --set shots.0.title.text=Hi")->err,
                    "nothing is simulated");
    assert_contains(shell("topple check s.json --set shots.2.speed=2")->err, "the shot is frozen");
    write_scene("b.json",
                json_text("{'version': 1, 'jobs': [{'name': 'cut', 'input': 's.json'}]}"));
    shell_ok("topple batch b.json -o b --dry-run && topple batch b.json -o b && "
             "topple render s.json -o s && topple compare s b/cut");
}

static void a_trajectory_is_cut_at_its_own_pace(void **unused) {
    shell_ok("for t in 0 1 2 3 4 5 6 7 8; do printf '1\\n\\nC %%s 0 0\\n' $t; done > t.xyz");
    shell_ok("topple render t.xyz -o plain --size 32x18 --mode phong && topple render t.xyz -o cut "
             "--size 32x18 --mode phong --set 'shots=[{\"from\": \"50%%\", \"speed\": 0.5}]' && "
             "test $(ls cut | wc -l) = 8 && ! differ plain/frame_00006.png cut/frame_00004.png");
}

static void gltf_has_the_films_camera_and_each_shots(void **unused) {
    write_scene(
        "s.json",
        json_text(
            SHOT_SCENE,
            "{'to': 0.5}, {'to': 1.2, 'camera': " BACK_CAMERA
            "}, {'from': 0.8, 'to': 1.5, 'camera': {'position': [4, 1, 0], 'look_at': [0, 1, 0], "
            "'orbit': 180}}"));
    shell_ok("topple export s.json -o s.glb");
    GlbFile glb = glb_file_read("s.glb");
    int film = glb_node_named(&glb, "camera"), replay = glb_node_named(&glb, "camera.shot_2");
    assert_vec3_near(glb_pose_at(&glb, film, 0.499).position, ((Vec3){0, 1.5, 7}), 1e-3);
    assert_vec3_near(glb_pose_at(&glb, film, 0.501).position, ((Vec3){-2, 3, -5}), 1e-3);
    assert_vec3_near(glb_pose_at(&glb, film, 1.3).position, glb_pose_at(&glb, replay, 1.3).position,
                     3e-3);
    assert_vec3_near(glb_pose_at(&glb, replay, 1.15).position, ((Vec3){0, 1, -4}), 3e-3);
    glb_file_free(&glb);
}

static void the_viewer_plays_the_film_with_its_commands_pixels(void **unused) {
    write_scene("s.json", json_text(SHOT_SCENE, REPLAY));
    Viewer viewer = viewer_start("s.json --no-open --mode path --set render.shutter=0.5");
    const cJSON *status = viewer_await(&viewer, "'state': 'ready'");
    assert_near(number_at(status, "frames"), 30, 0);
    assert_near(number_at(status, "shots/2"), 26, 0);
    static const char *const states[] = {"'frame': 3",
                                         "'frame': 23",
                                         "'frame': 27",
                                         "'frame': 28",
                                         ("'frame': 23, 'camera': " FRONT_CAMERA),
                                         "'frame': 22",
                                         "'frame': 26, 'follow': 'ball'"};
    for (size_t i = 0; i < COUNT_OF(states); i++)
        assert_command_gives_picture(&viewer, states[i], NULL);
    viewer_stop(&viewer, SIGINT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(omitted_keys_and_moments_give_these_spans),
        SCRATCH_TEST(any_shots_show_their_closed_form_times),
        SCRATCH_TEST(a_shot_with_no_camera_sees_what_the_uncut_film_does),
        SCRATCH_TEST(a_shots_camera_frames_and_moves_over_its_own_span),
        SCRATCH_TEST(a_mistake_names_its_shot),
        SCRATCH_TEST(commands_agree_on_the_film),
        SCRATCH_TEST(a_trajectory_is_cut_at_its_own_pace),
        SCRATCH_TEST(gltf_has_the_films_camera_and_each_shots),
        SCRATCH_TEST(the_viewer_plays_the_film_with_its_commands_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
