// What opening a source gives: the textures that its scene names, and the settings of --quality.
#include "core/model/texel.h"
#include "run/source_open.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

// Each picture is one pixel, whose red is the code of its first character.
#define RADIANCE(red) "printf '#?RADIANCE\\n\\n-Y 1 +X 1\\n" red "00\\210'"

static void write_pictured_scene(void) {
    shell_ok("mkdir -p in/maps && " RADIANCE(
        "A") " > in/maps/sky.hdr && ffmpeg -v error -f lavfi"
             " -i color=red:4x2,format=rgb24 -frames 1 -f image2 -c png in/wood");
    write_scene("in/a.json",
                json_text("{'time': {'duration': 0.05}, 'sky': {'file': 'maps/sky.hdr'},"
                          " 'render': {'mode': 'phong', 'width': 16, 'height': 16}, 'materials':"
                          " {'oak': {'pattern': {'file': 'wood'}}, 'spare': {'pattern': {'file':"
                          " 'absent.png'}}}, 'bodies': [{'material': 'oak'}, {'name': 'ball',"
                          " 'position': [3, 0, 0], 'material': {'pattern': {'file': 'wood'}}}]}"));
}

static Source opened(const char *path, const char *assignment, RenderFlags flags) {
    Source source;
    Error error;
    SourceRequest request = {path, {&assignment, assignment != NULL}, flags};
    assert_ok(source_open(&source, &request, &(Progress){0}, &error));
    return source;
}

static void assert_pictures(const char *path, const char *assignment, const char *sky, char red) {
    Source source = opened(path, assignment, (RenderFlags){0});
    const LinearImage *map = assets_find(&source.desc.assets, sky);
    const Texture *wood = assets_texture(&source.desc.assets, "wood", TEXTURE_PICTURE);
    check(map && wood, "%s lacks a picture", path);
    assert_int_equal(source.desc.assets.files.count, 2);
    assert_near(map->pixels[0].x, red, 0);
    assert_true(wood->width == 4 && wood->height == 2 &&
                texel_unpack(wood->format, wood->texels[7])[0] > 0.95);
    source_close(&source);
}

static void keyframes_carry_their_pictures(void **unused) {
    write_pictured_scene();
    assert_pictures("in/a.json", NULL, "maps/sky.hdr", 'A');
    shell_ok("topple simulate in/a.json -o a.tpk && topple render in/a.json -o a.png &&"
             " cd in && topple simulate a.json -o ../b.tpk && cd .. && cmp a.tpk b.tpk");
    // Each once, after its name's length and its name.
    assert_string_equal(
        shell_ok("tr '\\0\\211' _. < a.tpk | LC_ALL=C grep -aoE '_{7}(maps/sky.hdr#|wood.PNG)'"),
        "_______maps/sky.hdr#\n_______wood.PNG\n");
    shell_ok("rm -r in && topple render a.tpk -o b.png && cmp a.png b.png && topple check a.tpk");
    assert_pictures("a.tpk", NULL, "maps/sky.hdr", 'A');
    shell_ok("LC_ALL=C sed -i s/RADIANCE/RADIANCA/ a.tpk && topple export a.tpk -o a.csv");
    shell_refused("topple info a.tpk", "fails its checksum");
    shell_refused("topple render a.tpk -o b.png", "fails its checksum");
}

static void a_materials_maps_are_stored_and_watched_like_its_picture(void **unused) {
    const char *keys[] = {"height_map", "normal_map", "roughness_map"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        write_scene(
            "m.json",
            json_text("{'time': {'duration': 0}, 'render': {'mode': 'phong', 'width': 32,"
                      " 'height': 32}, 'bodies': [{'material': {'metallic': 1, '%s': 'map.png'}}]}",
                      keys[i]));
        shell_refused("rm -rf map.png frames && topple check m.json", keys[i]);
        shell_ok("ffmpeg -v error -f lavfi -i testsrc=s=32x32 -frames 1 map.png &&"
                 " topple simulate m.json -o m.tpk --force && topple render m.json -o frames &&"
                 " cp frames/frame_00000.png first.png &&"
                 " ffmpeg -v error -y -f lavfi -i rgbtestsrc=s=32x32 -frames 1 map.png &&"
                 " topple render m.json -o frames && ! cmp -s first.png frames/frame_00000.png &&"
                 " rm -r map.png frames && topple render m.tpk -o frames &&"
                 " ffmpeg -v error -i first.png -f md5 - > first.md5 &&"
                 " ffmpeg -v error -i frames/frame_00000.png -f md5 - | cmp - first.md5");
    }
}

static void a_changed_scene_may_take_pictures_from_the_current_folder(void **unused) {
    write_pictured_scene();
    shell_ok("topple simulate in/a.json -o in/a.tpk && mkdir maps && " RADIANCE(
        "B") " > new.hdr &&"
             " cp new.hdr maps/sky.hdr");
    assert_pictures("in/a.json", "sky.file=new.hdr", "new.hdr", 'B');
    assert_pictures("in/a.json", "sky.file=maps/sky.hdr", "maps/sky.hdr", 'A');
    assert_pictures("in/a.tpk", "sky.file=new.hdr", "new.hdr", 'B');
    assert_pictures("in/a.tpk", "sky.file=maps/sky.hdr", "maps/sky.hdr", 'A');
    shell_refused("rm in/maps/sky.hdr && topple check in/a.json", "in/maps/sky.hdr: cannot open");
}

static void a_bad_picture_stops_a_command_before_any_work(void **unused) {
    write_pictured_scene();
    shell_ok("head -c 60 in/wood > in/short.png && : > in/empty.hdr && mkfifo in/pipe");
    const char *cases[][2] = {
        {"sky.file=none.hdr", "in/a.json: sky.file: in/none.hdr: cannot open: No such file"},
        {"sky.file=empty.hdr", "sky.file: in/empty.hdr: the file is empty"},
        {"sky.file=maps", "in/maps: cannot read: Is a directory"},
        {"sky.file=pipe", "in/pipe: a scene's files cannot be read from a pipe"},
        {"bodies.0.material=spare", "materials.spare.pattern.file: in/absent.png: cannot open"},
        {"bodies.0.material.pattern.file=a.json", "bodies.0.material.pattern.file: in/a.json: not"},
        {"bodies.ball.material.pattern.file=short.png",
         "bodies.ball.material.pattern.file: in/short.png: damaged or unreadable PNG"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *command = text_format("topple movie in/a.json --set %s", cases[i][0]);
        shell_refused(command, cases[i][1]);
        free(command);
    }
    shell_ok("test ! -e out");
}

static RenderSettings graded(RenderMode mode, Quality quality, const char *assignment,
                             int samples) {
    RenderFlags flags = {.samples = samples,
                         .has_mode = true,
                         .mode = mode,
                         .has_quality = true,
                         .quality = quality};
    Source source = opened("a.json", assignment, flags);
    RenderSettings render = source.desc.scene.render;
    source_close(&source);
    return render;
}

static void write_plain_scene(void) {
    write_scene("a.json", json_text("{'time': {'duration': 0}, 'bodies': [{}], 'render': {'mode':"
                                    " 'phong', 'width': 20, 'samples': 25, 'depth': 5,"
                                    " 'denoise': false, 'soft_shadows': true}}"));
}

static void quality_rises_from_draft_to_final_in_each_mode(void **unused) {
    write_plain_scene();
    for (RenderMode mode = MODE_PHONG; mode <= MODE_PATH; mode++) {
        RenderSettings draft = graded(mode, QUALITY_DRAFT, NULL, 0),
                       good = graded(mode, QUALITY_GOOD, NULL, 0),
                       final = graded(mode, QUALITY_FINAL, NULL, 0);
        assert_true(draft.samples < good.samples && good.samples < final.samples);
        assert_true(draft.width == 20 && final.mode == mode && good.depth == 5);
        if (mode == MODE_PATH)
            assert_true(draft.depth < 5 && final.depth >= 8 && good.denoise == SWITCH_ON);
        else
            assert_true(draft.soft_shadows == SWITCH_OFF && good.soft_shadows == SWITCH_ON &&
                        good.ambient_occlusion != SWITCH_ON &&
                        final.ambient_occlusion == SWITCH_ON && final.denoise == SWITCH_OFF);
    }
    const char *glass = "bodies.0.material.transmission=1";
    assert_int_equal(graded(MODE_PATH, QUALITY_DRAFT, glass, 0).depth, 5);
    assert_int_equal(graded(MODE_PATH, QUALITY_FINAL, glass, 0).depth, 64);
}

static void flags_beat_set_which_beats_quality(void **unused) {
    write_plain_scene();
    assert_int_equal(graded(MODE_PATH, QUALITY_FINAL, "render.samples=25", 0).samples, 25);
    assert_int_equal(graded(MODE_PATH, QUALITY_FINAL, "render.samples=25", 3).samples, 3);
    assert_int_equal(graded(MODE_PATH, QUALITY_GOOD, "render.denoise=false", 0).denoise,
                     SWITCH_OFF);
    assert_true(graded(MODE_PHONG, QUALITY_DRAFT, "render.soft_shadows=true", 0).soft_shadows);
    RenderSettings whole = graded(MODE_PATH, QUALITY_FINAL, "render={\"depth\": 1}", 0);
    assert_true(whole.depth == 1 && whole.denoise == SWITCH_ON);
    shell_ok("topple info a.json --quality draft --json | grep -q '\"samples\": *1,'");
    shell_ok("topple simulate a.json -o a.tpk && topple simulate a.json -o b.tpk --quality draft &&"
             " cmp a.tpk b.tpk");
    shell_refused("topple check a.json --quality best", "one of draft, good, final");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(keyframes_carry_their_pictures),
        SCRATCH_TEST(a_materials_maps_are_stored_and_watched_like_its_picture),
        SCRATCH_TEST(a_changed_scene_may_take_pictures_from_the_current_folder),
        SCRATCH_TEST(a_bad_picture_stops_a_command_before_any_work),
        SCRATCH_TEST(quality_rises_from_draft_to_final_in_each_mode),
        SCRATCH_TEST(flags_beat_set_which_beats_quality),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
