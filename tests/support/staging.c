#include "tests/support/staging.h"

#include "tests/support/check.h"

Staging *staging_make(char *json) {
    Staging *staging = memory_new(1, sizeof *staging);
    Film *film = staging->film = film_plan(json);
    Image image = {0};
    Error error;
    movie_context_begin(&staging->movie_context, &film->input, &film->animation,
                        (Cpu){pool_create(1), ISA_PORTABLE});
    assert_ok(exposure_make(&staging->exposure, &staging->movie_context, 0, &image, &error));
    free(image.pixels.items);
    staging->stage = &staging->exposure.stage;
    return staging;
}

void staging_free(Staging *staging) {
    exposure_free(&staging->exposure);
    movie_context_free(&staging->movie_context);
    pool_destroy(staging->movie_context.cpu.pool);
    film_free(staging->film);
    free(staging);
}
