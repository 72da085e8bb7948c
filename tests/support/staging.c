#include "tests/support/staging.h"

#include "tests/support/check.h"

Staging *staging_make(char *json) {
    Staging *staging = memory_new(1, sizeof *staging);
    Film *film = staging->film = film_plan(json);
    Image image = {0};
    Error error;
    production_begin(&staging->production, &film->input, &film->director,
                     (Machine){pool_create(1), ISA_PORTABLE});
    assert_ok(exposure_make(&staging->exposure, &staging->production, 0, &image, &error));
    free(image.pixels.items);
    staging->stage = &staging->exposure.stage;
    return staging;
}

void staging_free(Staging *staging) {
    exposure_free(&staging->exposure);
    production_free(&staging->production);
    pool_destroy(staging->production.machine.pool);
    film_free(staging->film);
    free(staging);
}
