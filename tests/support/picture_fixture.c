#include "tests/support/picture_fixture.h"

#include "io/image/jpeg_file.h"
#include "io/image/png_file.h"
#include "run/source_open.h"
#include "run/source_run.h"
#include "tests/support/check.h"

PictureFixture *picture_fixture_open(const char *path, const char *assignment, int threads) {
    PictureFixture *fixture = memory_new(1, sizeof *fixture);
    Error error;
    fixture->cpu.pool = pool_create(threads);
    assert_ok(cpu_choose_isa(NULL, &fixture->cpu.isa, &error));
    ExecContext exec = {fixture->cpu, &(Progress){0}};
    SourceRequest request = {path, {&assignment, assignment != NULL}};
    assert_ok(source_open(&fixture->source, &request, exec.progress, &error));
    assert_ok(source_run(&fixture->source, &exec, &fixture->run, &error));
    fixture->pictures = pictures_open(&fixture->run, fixture->cpu);
    return fixture;
}

void picture_fixture_free(PictureFixture *fixture) {
    pictures_close(fixture->pictures);
    source_close(&fixture->source);
    pool_destroy(fixture->cpu.pool);
    free(fixture->picture.file.items);
    free(fixture);
}

Image picture_fixture_draw(PictureFixture *fixture, const Shot *shot, PictureQuality quality) {
    Picture *picture = &fixture->picture;
    Error error = {"cancelled"};
    Image image = {0};
    assert_ok(pictures_draw(fixture->pictures, shot, quality, picture, &error) == PICTURE_DONE);
    assert_ok(strcmp(picture->media_type, "image/png") == 0
                  ? png_decode_any_shape(&picture->file, &image, &error)
                  : jpeg_decode(&picture->file, &image, &error));
    assert_int_equal(image.width, picture->width);
    return image;
}

Camera picture_fixture_camera(const PictureFixture *fixture, Vec3 position, Vec3 look_at) {
    Camera camera = fixture->run.desc.scene.camera;
    camera.position = position;
    camera.look_at = look_at;
    return camera;
}

void assert_same_pixels(Image actual, const Image *expected, const char *what) {
    check(actual.width == expected->width && actual.pixels.count == expected->pixels.count &&
              memcmp(actual.pixels.items, expected->pixels.items, actual.pixels.count) == 0,
          "%s: the pixels differ", what);
    free(actual.pixels.items);
}
