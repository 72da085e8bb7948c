// The pixels of shots: cuts, freezes, fades and titles, frames alone, and resuming.
#include "core/math/random.h"
#include "core/model/pixel.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/shot_scene.h"
#include "tests/support/sim.h"

static void render(const char *folder, const char *flags, const char *shots) {
    write_scene("s.json", json_text(SHOT_SCENE, shots));
    shell_ok("topple render s.json -o %s --runs runs %s 2>log", folder, flags);
}

static Image frame_in(const char *folder, int frame) {
    char *path = text_format("%s/frame_%05d.png", folder, frame);
    Image image = read_image(path);
    free(path);
    return image;
}

static bool frames_match(const char *folder, int frame, const char *other_folder, int other_frame) {
    Image a = frame_in(folder, frame), b = frame_in(other_folder, other_frame);
    bool match = a.pixels.count == b.pixels.count &&
                 memcmp(a.pixels.items, b.pixels.items, a.pixels.count) == 0;
    free(a.pixels.items);
    free(b.pixels.items);
    return match;
}

#define SLOW "{'from': 0.8, 'to': 1, 'speed': 0.5, 'camera': " BACK_CAMERA "}"

static void a_shot_has_the_same_pixels_anywhere_and_a_frame_alone(void **unused) {
    static const char *const looks[] = {
        "--set render.shutter=1 --samples 4 --show time,trails,contacts",
        "--mode path --set render.shutter=0.5",
        "--mode path --background transparent --set render.bits=16 --color-by speed",
        "--size 160x90 --vary bodies.ball.velocity.0=2,3 --show time"};
    for (size_t i = 0; i < COUNT_OF(looks); i++) {
        render("one", looks[i], SLOW);
        render("film", looks[i],
               "{'to': 0.3, 'fade_in': 0.1}, " SLOW ", {'from': 0.2, 'hold': 0.2, 'to': 0.4, "
               "'title': {'text': 'Hi', 'start': 0.1}}, {'hold': 0.2, 'dissolve': 0.1, 'camera': "
               "{'orbit': 20}}");
        for (int k = 0; k < 8; k++)
            check(frames_match("one", k, "film", 6 + k), "%s: frame %d", looks[i], k);
        for (int k = 1; k < 24; k += 4) {
            shell_ok("topple render s.json -o alone --runs runs --frame %d %s", k, looks[i]);
            check(frames_match("alone", k, "film", k), "%s: frame %d alone", looks[i], k);
        }
    }
}

static void shots_show_the_uncut_films_pictures_and_blur(void **unused) {
    render("plain", "", "");
    render("cut", "", "{'from': 1, 'to': 1.2}, {'from': 0.5, 'hold': 0.2}");
    for (int k = 0; k < 8; k++)
        assert_true(frames_match("cut", k, "plain", k < 4 ? 20 + k : 10));
    render("plain", "--samples 9 --set render.shutter=1 --set render.speed=0.5 --frames 10:12", "");
    render("cut", "--samples 9 --set render.shutter=1",
           "{'from': 0.25, 'to': 0.35, 'speed': 0.5}, {'from': 0.25, 'hold': 0.1}");
    assert_true(frames_match("cut", 1, "plain", 11));
    // The shutter does not open before the cut, and a freeze is sharp.
    assert_false(frames_match("cut", 0, "plain", 10));
    render("still", "--samples 9 --set render.shutter=1 --set render.speed=1e-4",
           "{'from': 0.25, 'hold': 0.05}");
    assert_true(frames_match("cut", 5, "still", 0));
}

static void the_sun_and_the_patterns_stay_put_at_a_cut(void **unused) {
    // Looking straight down on one point of the ground, cameras that are turned see the same.
    const char *flags = "--size 33x33 --set render.dither=false --set bodies.2.material.specular=0";
    render(
        "cut", flags,
        "{'hold': 0.05, 'camera': {'position': [0, 9, 0], 'look_at': [0, 0, 0], 'up': [0, 0, 1]}},"
        "{'hold': 0.05, 'camera': {'position': [0, 9, 0], 'look_at': [0, 0, 0], 'up': [0, 0, "
        "-1]}}");
    Image a = frame_in("cut", 0), b = frame_in("cut", 1);
    size_t pixels = (size_t)a.width * (size_t)a.height, alike = 0;
    for (size_t i = 0; i < pixels; i++)
        alike += abs(a.pixels.items[3 * i + 1] - b.pixels.items[3 * (pixels - 1 - i) + 1]) <= 4;
    assert_below(0.97 * (double)pixels, (double)alike);
    free(a.pixels.items);
    free(b.pixels.items);
}

// Frame `k` of "mix" must be that share of one picture, and the rest of another.
static void assert_mix(int k, const Image *a, double share, const Image *b, FloatRgba color) {
    Image mix = frame_in("mix", k);
    for (size_t i = 0; i < (size_t)a->width * (size_t)a->height; i++) {
        FloatRgba wanted = pixel_lerp(b ? pixel_load(b, i) : color, pixel_load(a, i), (float)share);
        for (int channel = 0; channel < 4; channel++)
            assert_near(pixel_load(&mix, i).values[channel], wanted.values[channel], 1.01 / 255);
    }
    free(mix.pixels.items);
}

static void fades_and_dissolves_are_plain_mixes(void **unused) {
    static const struct {
        const char *flags;
        FloatRgba blank;
    } looks[] = {{"", {{0, 0, 0, 1}}},
                 {"--background white", {{1, 1, 1, 1}}},
                 {"--background transparent", {{0}}}};
    for (size_t i = 0; i < COUNT_OF(looks); i++) {
        render("ends", looks[i].flags, "{'hold': 0.05}, {'hold': 0.05, 'camera': " BACK_CAMERA "}");
        render("mix", looks[i].flags,
               "{'hold': 0.4, 'fade_in': 0.2}, {'hold': 0.3, 'dissolve': 0.15, 'fade_out': 0.1, "
               "'fade_color': '#ff0000', 'camera': " BACK_CAMERA "}");
        Image a = frame_in("ends", 0), b = frame_in("ends", 1);
        for (int k = 0; k <= 4; k += 2)
            assert_mix(k, &a, k / 4.0, NULL, looks[i].blank);
        for (int k = 5; k <= 8; k++)
            assert_mix(k, &b, (k - 4) / 4.0, &a, looks[i].blank);
        for (int k = 9; k <= 10; k++)
            assert_mix(k, &b, (10 - k) / 2.0, NULL, (FloatRgba){{1, 0, 0, 1}});
        free(a.pixels.items);
        free(b.pixels.items);
    }
}

typedef struct {
    int left, right, top, bottom;
} Ink;

// Of the light pixels on a black card.
static Ink find_ink(int frame) {
    Image image = frame_in("cards", frame);
    Ink ink = {image.width, -1, image.height, -1};
    for (int y = 0; y < image.height; y++)
        for (int x = 0; x < image.width; x++)
            if (image_row(&image, y)[3 * (size_t)x] > 40)
                ink = (Ink){x < ink.left ? x : ink.left, x > ink.right ? x : ink.right,
                            y < ink.top ? y : ink.top, y};
    free(image.pixels.items);
    return ink;
}

static void any_text_fits_its_card_as_it_was_typed(void **unused) {
    Bytes words = {0};
    for (int i = 0; i < 60; i++)
        text_append(&words, "a long title ");
    const char *texts[] = {"<b>x</b>",
                           "x",
                           "Donaudampfschifffahrtsgesellschaft",
                           "two\\nlines",
                           "家が崩れる様子をゆっくりと見てみましょう",
                           "مرحبا بالعالم",
                           (char *)words.items};
    Bytes shots = {0};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_append(&shots, "%s{'hold': 0.05, 'title': {'text': '%s', 'card': '#000000'}}",
                    i ? ", " : "", texts[i]);
    for (int width = 180; width <= 320; width += 140) {
        int height = 500 - width;
        render("cards", width < height ? "--size 180x320" : "--size 320x180", (char *)shots.items);
        shell_ok("! grep 'no font' log");
        for (int i = 0; i < (int)COUNT_OF(texts); i++) {
            Ink ink = find_ink(i);
            check(ink.left > 8 && ink.top > 8 && ink.left < ink.right, "%s", texts[i]);
            assert_near(ink.left, width - 1 - ink.right, 14);
            assert_near(ink.top, height - 1 - ink.bottom, 20);
        }
        assert_below(5 * (find_ink(1).right - find_ink(1).left),
                     find_ink(0).right - find_ink(0).left);
    }
    free(words.items);
    free(shots.items);
}

static void a_title_shows_only_in_its_time(void **unused) {
    render("bare", "", "{'to': 0.6}");
    render("titled", "",
           "{'to': 0.6, 'title': [{'text': 'A', 'duration': 0.1}, {'text': 'B', "
           "'start': 0.25, 'duration': 0.2, 'place': 'top'}]}");
    for (int k = 0; k < 12; k++)
        assert_int_equal(frames_match("bare", k, "titled", k), !(k < 2 || (k >= 5 && k < 9)));
}

// As the log tells.
static long frames_rendered(void) {
    return strtol(shell_ok("awk '$2 == \"rendering\" {n += $3} END {print n + 0}' log"), NULL, 10);
}

static void any_new_order_renders_only_the_shots_that_are_new(void **unused) {
    static const struct {
        const char *keys;
        long frames;
    } pool[] = {{"{'from': 0, 'to': 0.15}", 3},
                {SLOW, 8},
                {"{'from': 0, 'to': 0.25, 'fade_in': 0.1}", 5},
                {"{'from': 'impact', 'hold': 0.1, 'title': 'Hi'}", 2},
                {"{'from': 1, 'to': 1.2, 'camera': {}}", 4}};
    enum { POOL_SIZE = COUNT_OF(pool) };
    Random random = {26};
    render("film", "", SLOW);
    for (unsigned trial = 0, had = 1 << 1; trial < 12; trial++) {
        Bytes shots = {0};
        text_append(&shots, "%s", "");
        unsigned has = 0;
        long fresh = 0;
        for (unsigned i = 0; i < 2 + trial % 3; i++) {
            // It always keeps one, so that the log counts the others.
            size_t pick = i == trial % 2 ? 1 : (size_t)random_uniform(&random, 0, POOL_SIZE);
            text_append(&shots, "%s%s", i ? ", " : "", pool[pick].keys);
            has |= 1u << pick;
            fresh += had >> pick & 1 ? 0 : pool[pick].frames;
        }
        render("film", "", (char *)shots.items);
        check(frames_rendered() == fresh, "%s: %s", (char *)shots.items, shell_ok("cat log"));
        render("fresh", "--force", (char *)shots.items);
        shell_ok("diff -r film fresh");
        had = has;
        free(shots.items);
    }
}

static void earlier_frames_are_untouched_and_a_mix_is_not_encoded(void **unused) {
    render("film", "", "{'to': 0.2}, " SLOW ", {'from': 0, 'to': 0.2, 'dissolve': 0.1}");
    shell_ok("stat -c '%%i %%y' film/frame_0000[0-3].png > before");
    const char *slower = "--set shots.1.speed=0.25";
    shell_ok("cp -a film part && topple render s.json -o part --frames 4:6 %s", slower);
    shell_refused("topple encode part -o part.mp4", "they differ in shots");
    shell_ok("topple render s.json -o film %s 2>log", slower);
    assert_int_equal(frames_rendered(), 16);
    shell_ok("stat -c '%%i %%y' film/frame_0000[0-3].png | cmp - before");
    shell_ok("for i in 0 1 2; do topple render s.json -o shards --shard $i/3 %s; done; "
             "diff -r film shards && topple encode shards -o film.mp4",
             slower);
    // A frame that was damaged is not carried to a new number.
    shell_ok("truncate -s 900 film/frame_00006.png && "
             "topple render s.json -o film %s --set shots.0=null 2>log",
             slower);
    assert_int_equal(frames_rendered(), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(a_shot_has_the_same_pixels_anywhere_and_a_frame_alone),
        SCRATCH_TEST(shots_show_the_uncut_films_pictures_and_blur),
        SCRATCH_TEST(the_sun_and_the_patterns_stay_put_at_a_cut),
        SCRATCH_TEST(fades_and_dissolves_are_plain_mixes),
        SCRATCH_TEST(any_text_fits_its_card_as_it_was_typed),
        SCRATCH_TEST(a_title_shows_only_in_its_time),
        SCRATCH_TEST(any_new_order_renders_only_the_shots_that_are_new),
        SCRATCH_TEST(earlier_frames_are_untouched_and_a_mix_is_not_encoded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
