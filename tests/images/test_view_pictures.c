// The viewer's pictures: the final one is `topple render`'s whatever came before it, the others are
// near it, and work that is cancelled leaves nothing wrong behind.
#include "core/base/pool_cancel.h"
#include "tests/support/check.h"
#include "tests/support/drawing.h"
#include "tests/support/picture_fixture.h"
#include "tools/view/pictures/quick_budget.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { WIDTH = 96, HEIGHT = 54, FRAME = 5 };

#define BODIES                                                                                     \
    "{'shape': 'plane'}, {'shape': 'box', 'position': [-1.2, 0.5, -1], 'fixed': true, "            \
    "'material': 'brick'}, {'name': 'ball', 'radius': 0.3, 'position': [0, 0.4, 1], 'velocity': "  \
    "[1, -2, 0], 'material': {'color': '#dd3322'}}, {'position': [1.2, 0.5, -1], 'fixed': true, "  \
    "'material': 'glass'}"

static const char *const LOOKS[] = {
    "render.shutter=0.5",
    "render.mode=phong",
    "render.background=transparent",
    "render={\"background\": \"white\", \"outlines\": true, \"cut\": {}}",
    "render.color_by=speed",
    "render.pass=depth",
    "render.ramps=[{\"at\": \"first impact\", \"duration\": 0.05, \"speed\": 0.5}]",
    "sky.type=studio",
    "overlay={\"arrows\": true, \"trails\": true, \"time\": true}",
    "display.highlight=speed>0",
    "display.bonds.cutoff=3",
    "camera.follow=ball",
};

static void write_outdoors(void) {
    write_scene("scene.json", json_text("{'time': {'duration': 0.2}, 'bodies': [" BODIES "]}"));
}

static Image render(const char *look, long frame, const char *flags) {
    shell_ok("topple render scene.json -o out.png --force --quiet --threads 1 --size %dx%d "
             "--frame %ld --set '%s' %s",
             WIDTH, HEIGHT, frame, look, flags);
    return read_image("out.png");
}

static void check_final(PictureFixture *fixture, const Shot *shot, const char *look,
                        const char *flags) {
    Image expected = render(look, shot->frame, flags);
    assert_same_pixels(picture_fixture_draw(fixture, shot, PICTURE_FINAL), &expected, look);
    image_free(&expected);
}

static void draw_and_drop(PictureFixture *fixture, const Shot *shot, PictureQuality quality) {
    Image image = picture_fixture_draw(fixture, shot, quality);
    image_free(&image);
}

static void the_final_picture_is_that_of_render_after_any_others(void **unused) {
    write_outdoors();
    for (size_t i = 0; i < COUNT_OF(LOOKS); i++) {
        PictureFixture *fixture = picture_fixture_open("scene.json", LOOKS[i], 2);
        draw_and_drop(fixture, &(Shot){2, 0, 64, 48, .ready_keyframes = 4}, PICTURE_DRAFT);
        Shot shot = {FRAME, 0, WIDTH, HEIGHT};
        check_final(fixture, &shot, LOOKS[i], "");
        Camera camera = picture_fixture_camera(fixture, (Vec3){3, 2, -5}, (Vec3){0, 0.5, 0});
        shot.camera = &camera;
        for (PictureQuality quality = PICTURE_QUICK; quality <= PICTURE_FINAL; quality++)
            draw_and_drop(fixture, &shot, quality);
        shot.frame++;
        check_final(fixture, &shot, LOOKS[i],
                    "--set camera.position=[3,2,-5] --set camera.look_at=[0,0.5,0]");
        picture_fixture_free(fixture);
    }
}

static void a_pose_that_is_given_back_shows_the_same_view(void **unused) {
    write_outdoors();
    const char *const looks[] = {"camera.orbit=90", "camera.projection=orthographic",
                                 "overlay.inset=energy"};
    for (size_t i = 0; i < COUNT_OF(looks); i++) {
        PictureFixture *fixture = picture_fixture_open("scene.json", looks[i], 1);
        Shot shot = {FRAME, 0, 320, 180};
        draw_and_drop(fixture, &shot, PICTURE_QUICK);
        View before = fixture->picture.view;
        CameraPose pose = fixture->picture.pose;
        Camera camera = picture_fixture_camera(fixture, pose.position, pose.look_at);
        camera.fov = pose.fov;
        camera.height = pose.height;
        camera.orbit = 0;
        shot.camera = &camera;
        draw_and_drop(fixture, &shot, PICTURE_QUICK);
        assert_vec3_near(fixture->picture.view.position, before.position, 1e-9);
        assert_vec3_near(fixture->picture.view.forward, before.forward, 1e-9);
        assert_near(fixture->picture.view.half_height, before.half_height, 1e-9);
        picture_fixture_free(fixture);
    }
}

// The keyframes that are not ready have no offsets, so reading one would fail.
static void a_run_that_is_being_simulated_shows_its_latest_frame(void **unused) {
    enum { READY = 4 };
    write_outdoors();
    for (size_t i = 0; i < COUNT_OF(LOOKS); i++) {
        PictureFixture *fixture = picture_fixture_open("scene.json", LOOKS[i], 1);
        TpkReader *reader = &fixture->source.tpk;
        for (size_t k = READY; k < reader->keyframes.count; k++)
            reader->keyframes.items[k].offset = 0;
        for (PictureQuality quality = PICTURE_QUICK; quality <= PICTURE_FINAL; quality++) {
            draw_and_drop(fixture, &(Shot){-1, 9, 48, 32, .ready_keyframes = READY}, quality);
            assert_true(fixture->picture.is_provisional);
            assert_int_equal(fixture->picture.frame, READY - 1);
        }
        picture_fixture_free(fixture);
    }
}

static const Image *draw_preview(Preview *preview, const ShotPlan *plan, RenderMode mode) {
    const Image *image;
    Error error;
    assert_ok(preview_prepare(preview, plan, FRAME, (PreviewSettings){mode, 1, 1}, &error));
    assert_ok(preview_draw(preview, &image, &error));
    return image;
}

static void a_kept_scene_looks_like_one_built_for_the_new_camera(void **unused) {
    for (size_t i = 0; i < 2 * COUNT_OF(LOOKS); i++) {
        write_outdoors();
        if (i % 2) // a scene with photons is never kept
            shell_ok("sed -i s/glass/plastic/ scene.json");
        PictureFixture *fixture = picture_fixture_open("scene.json", LOOKS[i / 2], 1);
        RenderMode mode = i % 2 ? fixture->run.desc.scene.render.mode : MODE_PHONG;
        ShotPlan plan;
        Preview kept = {0}, fresh = {0};
        Error error;
        shot_plan_init(&plan, &fixture->run, fixture->cpu, false);
        Camera camera = picture_fixture_camera(fixture, (Vec3){0, 2, 6}, (Vec3){0, 0.5, 0});
        Shot shot = {FRAME, 0, WIDTH, HEIGHT, &camera};
        assert_ok(shot_plan_update(&plan, &shot, &error));
        draw_preview(&kept, &plan, mode);
        Vec3 origin = kept.renderer.frame_scene.origin;
        kept.build_seconds = INFINITY;
        camera.position = (Vec3){4, 3, -2};
        assert_ok(shot_plan_update(&plan, &shot, &error));
        double psnr =
            image_psnr(draw_preview(&kept, &plan, mode), draw_preview(&fresh, &plan, mode));
        check(psnr > 40, "%s: %g dB in mode %d", LOOKS[i / 2], psnr, mode);
        assert_vec3_near(kept.renderer.frame_scene.origin, origin, 0);
        preview_free(&kept);
        preview_free(&fresh);
        shot_plan_free(&plan);
        picture_fixture_free(fixture);
    }
}

static void a_cut_is_moved_in_a_kept_scene_and_the_final_picture_follows(void **unused) {
    write_outdoors();
    shell_ok("sed -i s/glass/plastic/ scene.json");
    const char *const looks[] = {"render.cut={}", "sky.type=studio"};
    const char *const flags[] = {"--cut z=1", "--cut z=-0.8", "--set render.cut=null"};
    for (size_t i = 0; i < COUNT_OF(looks); i++) {
        PictureFixture *fixture = picture_fixture_open("scene.json", looks[i], 1);
        ShotPlan plan;
        Preview kept = {0};
        Error error;
        shot_plan_init(&plan, &fixture->run, fixture->cpu, false);
        for (size_t k = 0; k < COUNT_OF(flags); k++) {
            Cut cut = {vec3_splat(k ? -0.8 : 1), vec3_axis(2)};
            Shot shot = {FRAME, 0, WIDTH, HEIGHT, .replaces_cut = true, .cut = k < 2 ? &cut : NULL};
            check_final(fixture, &shot, looks[i], flags[k]);
            assert_ok(shot_plan_update(&plan, &shot, &error));
            assert_int_equal(plan.serial, 1);
            ShotPlan new_plan;
            Preview fresh = {0};
            shot_plan_init(&new_plan, &fixture->run, fixture->cpu, false);
            assert_ok(shot_plan_update(&new_plan, &shot, &error));
            kept.build_seconds = INFINITY;
            double psnr = image_psnr(draw_preview(&kept, &plan, MODE_PHONG),
                                     draw_preview(&fresh, &new_plan, MODE_PHONG));
            check(psnr > 50, "%s %s: %g dB", looks[i], flags[k], psnr);
            preview_free(&fresh);
            shot_plan_free(&new_plan);
        }
        preview_free(&kept);
        shot_plan_free(&plan);
        picture_fixture_free(fixture);
    }
}

static void phong_shading_in_place_of_paths_keeps_their_exposure(void **unused) {
    write_outdoors();
    const char *const looks[] = {"render.exposure=-1", "sky.type=studio", "sky.type=gradient"};
    for (size_t i = 0; i < COUNT_OF(looks); i++) {
        PictureFixture *fixture = picture_fixture_open("scene.json", looks[i], 1);
        Shot shot = {FRAME, 0, WIDTH, HEIGHT};
        ShotPlan plan;
        Preview preview = {0};
        Error error;
        shot_plan_init(&plan, &fixture->run, fixture->cpu, false);
        assert_ok(shot_plan_update(&plan, &shot, &error));
        Image final = picture_fixture_draw(fixture, &shot, PICTURE_FINAL);
        Vec3 expected = mean_light(&final);
        assert_vec3_near(mean_light(draw_preview(&preview, &plan, MODE_PHONG)), expected,
                         0.1 * vec3_length(expected));
        image_free(&final);
        preview_free(&preview);
        shot_plan_free(&plan);
        picture_fixture_free(fixture);
    }
}

// On a small image a colour bar would take a larger share, and so move the framing.
static void a_picture_for_a_small_window_is_the_final_one_reduced(void **unused) {
    write_outdoors();
    const char *const looks[] = {"render.color_by=speed",
                                 "render={\"color_by\": \"x\", \"background\": \"white\"}"};
    for (size_t i = 0; i < COUNT_OF(looks); i++) {
        PictureFixture *fixture = picture_fixture_open("scene.json", looks[i], 2);
        Shot shot = {FRAME, 0, 320, 180, .scale = 0.5};
        Image final = picture_fixture_draw(fixture, &shot, PICTURE_FINAL), half = {0};
        View view = fixture->picture.view;
        assert_int_equal(final.width, 320);
        image_reshape(&half, 160, 90, 3);
        for (int y = 0; y < 90; y++)
            for (int k = 0; k < 160 * 3; k++) {
                int at = k / 3 * 6 + k % 3;
                const uint8_t *upper = image_row(&final, 2 * y),
                              *lower = image_row(&final, 2 * y + 1);
                image_row(&half, y)[k] =
                    (uint8_t)((upper[at] + upper[at + 3] + lower[at] + lower[at + 3]) / 4);
            }
        for (PictureQuality quality = PICTURE_QUICK; quality < PICTURE_FINAL; quality++) {
            Image image = picture_fixture_draw(fixture, &shot, quality);
            assert_int_equal(image.width, 160);
            assert_vec3_near(fixture->picture.view.position, view.position, 0);
            double psnr = image_psnr(&image, &half);
            check(quality == PICTURE_QUICK || psnr > 27, "%s: %g dB", looks[i], psnr);
            image_free(&image);
        }
        image_free(&half);
        image_free(&final);
        picture_fixture_free(fixture);
    }
}

static bool count_read(const void *counter, size_t keyframe) {
    (void)keyframe;
    ++**(long *const *)counter;
    return true;
}

// Returns how many keyframes it read.
static long update_plan(ShotPlan *plan, const Shot *shot) {
    long reads = 0;
    Error error;
    plan->reader.wait = count_read;
    plan->reader.wait_context = &(long *){&reads};
    assert_ok(shot_plan_update(plan, shot, &error));
    plan->reader.wait = NULL;
    return reads;
}

// The ball is highest, at 1 + 4^2 / (2 g) m, between the keyframes of the sample.
static void a_large_run_is_sampled_until_its_one_full_scan(void **unused) {
    write_scene(
        "scene.json",
        json_text("{'time': {'duration': 1.5, 'fps': 100}, 'physics': {'gravity': [0, -8, 0]},"
                  " 'render': {'color_by': 'y'}, 'bodies': [{'shape': 'plane'}, "
                  "{'radius': 0.1, 'position': [0, 1, 0], 'velocity': [0, 4, 0]}]}"));
    const char *const looks[] = {NULL, "sky.type=studio", "display.select=y>1.9"};
    for (size_t i = 0; i < COUNT_OF(looks); i++) {
        PictureFixture *fixture = picture_fixture_open("scene.json", looks[i], 1);
        ShotPlan quick, exact;
        shot_plan_init(&quick, &fixture->run, fixture->cpu, false);
        shot_plan_init(&exact, &fixture->run, fixture->cpu, true);
        quick.max_scanned_states = 1;
        Shot shot = {FRAME, 0, WIDTH, HEIGHT};
        long reads = update_plan(&quick, &shot);
        assert_true(reads < update_plan(&exact, &shot) / 4);
        const ColorKey *key = &quick.animation.overlay_plan.captions.key;
        assert_below(key->high, 1.9);
        shot_plan_replace_estimates(&quick, &exact);
        shot.scale = 0.5;
        assert_int_equal(update_plan(&quick, &shot) + update_plan(&exact, &shot), 0);
        assert_near(key->high, 2, 1e-3);
        View view = animation_view(&quick.animation, FRAME),
             expected = animation_view(&exact.animation, FRAME);
        assert_vec3_near(view.position, expected.position, 0);
        assert_vec3_near(view.forward, expected.forward, 0);
        shot_plan_free(&quick);
        shot_plan_free(&exact);
        picture_fixture_free(fixture);
    }
}

// A machine on which a pixel takes `cost` seconds with one Phong sample.
static PreviewSettings settle(QuickBudget *budget, double cost, bool needs_paths, double *seconds) {
    RenderSettings render = {960, 540, 4, .mode = MODE_PATH};
    PreviewSettings settings = {0};
    for (int picture = 0; picture < 30; picture++) {
        PreviewSettings before = settings;
        settings = quick_budget_choose(budget, &render, needs_paths);
        check(picture < 20 || (settings.scale == before.scale && settings.mode == before.mode &&
                               settings.samples == before.samples),
              "it has not settled at a cost of %g", cost);
        *seconds = cost * (settings.mode == MODE_PATH ? 13 : settings.samples) * render.width *
                   render.height * settings.scale * settings.scale;
        quick_budget_record(budget, &render, *seconds);
    }
    return settings;
}

static void quick_pictures_settle_on_what_the_time_allows(void **unused) {
    QuickBudget budget = {0};
    double seconds;
    for (int step = -30; step <= 30; step++) {
        double cost = 1e-9 * pow(1.3, 30 - abs(step));
        PreviewSettings settings = settle(&budget, cost, false, &seconds);
        assert_below(seconds, settings.scale > 0.85 ? 0.04 : 0.15);
        check(cost > 4e-8 || settings.mode == MODE_PATH || settings.scale == 1,
              "a cost of %g gives a scale of %g", cost, settings.scale);
        check(cost > 2e-9 || settings.mode == MODE_PATH, "a cost of %g gives no paths", cost);
    }
    assert_int_equal(settle(&budget, 1e-7, true, &seconds).mode, MODE_PATH);
    assert_below(seconds, 0.15);
}

#define WALL(centre, size)                                                                         \
    ", {'shape': 'box', 'fixed': true, 'position': [" centre "], 'size': [" size "]}"

// It has every costly step: scans of the run, pilot paths, photons, anchors and a shadow catcher.
static void write_room(void) {
    write_scene(
        "scene.json",
        json_text(
            "{'time': {'duration': 0.2}, 'render': {'samples': 2, 'color_by': 'speed', "
            "'outlines': true}, 'camera': {'position': [0, 1.5, 3.5], 'look_at': [0, 0.5, 0]},"
            " 'lights': [{'type': 'point', 'position': [0, 2.5, 0], 'intensity': 5}], "
            "'bodies': [" BODIES WALL("0, 3, 0", "8, 0.1, 8") WALL("-4, 1.5, 0", "0.1, 3, 8")
                WALL("4, 1.5, 0", "0.1, 3, 8") WALL("0, 1.5, -4", "8, 3, 0.1")
                    WALL("0, 1.5, 4", "8, 3, 0.1") "]}"));
}

typedef struct {
    long *asked, limit;
} CancelPoint;

static bool is_past_limit(const void *subject) {
    const CancelPoint *point = subject;
    return ++*point->asked > point->limit;
}

// Returns how often the work asked whether it was cancelled.
static long draw_until(ShotPlan *plan, const Shot *shot, long limit, Image *image) {
    long asked = 0;
    FrameRenderer renderer = {0};
    Error error;
    pool_set_cancellation(plan->cpu.pool, is_past_limit, &(CancelPoint){&asked, limit});
    bool ok = shot_plan_update(plan, shot, &error) &&
              frame_renderer_render(&renderer, &plan->context, FRAME, image, &error);
    check(ok == (asked <= limit), "cancelled at %ld of %ld: %s", limit, asked,
          ok ? "it succeeded" : error.message);
    pool_set_cancellation(plan->cpu.pool, NULL, NULL);
    frame_renderer_free(&renderer);
    return asked;
}

static void check_cancellations(const char *look, int width, int height, bool is_indoors) {
    enum { POINTS = 14 };
    PictureFixture *fixture = picture_fixture_open("scene.json", look, 1);
    Shot shot = {FRAME, 0, width, height};
    ShotPlan plan;
    Image expected = {0};
    shot_plan_init(&plan, &fixture->run, fixture->cpu, true);
    long total = draw_until(&plan, &shot, INT32_MAX, &expected);
    assert_int_equal(plan.context.interior != NULL, is_indoors);
    shot_plan_free(&plan);
    // Each try starts from what the one before left. The early steps ask less often.
    for (long point = 0; point < POINTS; point++) {
        Image image = {0};
        draw_until(&plan, &shot, total * point * point / POINTS / POINTS, &image);
        image_free(&image);
    }
    Image image = {0};
    draw_until(&plan, &shot, INT32_MAX, &image);
    assert_same_pixels(image, &expected, look);
    image_free(&expected);
    shot_plan_free(&plan);
    picture_fixture_free(fixture);
}

static void work_that_is_cancelled_at_any_point_fails_and_spoils_nothing(void **unused) {
    write_outdoors();
    for (size_t i = 0; i < COUNT_OF(LOOKS); i++)
        check_cancellations(LOOKS[i], 48, 32, false);
    write_room();
    check_cancellations("render.shutter=0.5", 256, 144, true);
}

typedef struct {
    Pictures *pictures;
    atomic_bool has_ended;
    PictureStatus status;
} Refinement;

static void *refine_at_length(void *context) {
    Refinement *refinement = context;
    Picture picture = {0};
    Error error;
    refinement->status = pictures_draw(refinement->pictures, &(Shot){FRAME, 0, 4000, 3000},
                                       PICTURE_FINAL, &picture, &error);
    free(picture.file.items);
    refinement->has_ended = true;
    return NULL;
}

static void a_new_request_ends_a_refinement(void **unused) {
    write_outdoors();
    const char *look = "render={\"samples\": 256, \"reuse\": false}";
    PictureFixture *fixture = picture_fixture_open("scene.json", look, 2);
    Refinement refinement = {fixture->pictures};
    pthread_t thread;
    Error error;
    assert_int_equal(pthread_create(&thread, NULL, refine_at_length, &refinement), 0);
    Shot shot = {FRAME, 0, WIDTH, HEIGHT};
    for (; !refinement.has_ended; sched_yield())
        assert_int_not_equal(
            pictures_draw(fixture->pictures, &shot, PICTURE_QUICK, &fixture->picture, &error),
            PICTURE_FAILED);
    pthread_join(thread, NULL);
    assert_int_equal(refinement.status, PICTURE_CANCELLED);
    check_final(fixture, &shot, look, "");
    Shot unwanted = {FRAME, 0, WIDTH, HEIGHT, .is_cancelled = &refinement.has_ended};
    for (PictureQuality quality = PICTURE_QUICK; quality <= PICTURE_FINAL; quality++)
        assert_int_equal(
            pictures_draw(fixture->pictures, &unwanted, quality, &fixture->picture, &error),
            PICTURE_CANCELLED);
    draw_and_drop(fixture, &shot, PICTURE_QUICK);
    pictures_stop(fixture->pictures);
    assert_int_equal(
        pictures_draw(fixture->pictures, &shot, PICTURE_QUICK, &fixture->picture, &error),
        PICTURE_CANCELLED);
    picture_fixture_free(fixture);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(the_final_picture_is_that_of_render_after_any_others),
        SCRATCH_TEST(a_pose_that_is_given_back_shows_the_same_view),
        SCRATCH_TEST(a_run_that_is_being_simulated_shows_its_latest_frame),
        SCRATCH_TEST(a_kept_scene_looks_like_one_built_for_the_new_camera),
        SCRATCH_TEST(a_cut_is_moved_in_a_kept_scene_and_the_final_picture_follows),
        SCRATCH_TEST(phong_shading_in_place_of_paths_keeps_their_exposure),
        SCRATCH_TEST(a_picture_for_a_small_window_is_the_final_one_reduced),
        SCRATCH_TEST(a_large_run_is_sampled_until_its_one_full_scan),
        cmocka_unit_test(quick_pictures_settle_on_what_the_time_allows),
        SCRATCH_TEST(work_that_is_cancelled_at_any_point_fails_and_spoils_nothing),
        SCRATCH_TEST(a_new_request_ends_a_refinement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
