// FrameScene fixture for kernel tests.
#include "tests/support/frame_fixture.h"

#include "tests/support/check.h"

FrameFixture *frame_fixture_create(char *json) {
    FrameFixture *fixture = memory_new(1, sizeof *fixture);
    MovieFixture *movie = fixture->movie = movie_fixture_create(json);
    Image image = {0};
    Error error;
    movie_context_init(&fixture->movie_context, &movie->run, &movie->animation,
                       (Cpu){pool_create(1), ISA_PORTABLE});
    assert_ok(
        frame_renderer_render(&fixture->renderer, &fixture->movie_context, 0, &image, &error));
    free(image.pixels.items);
    fixture->frame_scene = &fixture->renderer.frame_scene;
    return fixture;
}

void frame_fixture_free(FrameFixture *fixture) {
    frame_renderer_free(&fixture->renderer);
    movie_context_free(&fixture->movie_context);
    pool_destroy(fixture->movie_context.cpu.pool);
    movie_fixture_free(fixture->movie);
    free(fixture);
}
