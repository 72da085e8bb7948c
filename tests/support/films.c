#include "tests/support/films.h"

#include "run/simulate.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"

Film *film_plan(char *json) { return film_plan_with(json, (Overrides){0}); }

Film *film_plan_with(char *json, Overrides overrides) {
    write_scene("film.json", json);
    Film *film = memory_new(1, sizeof *film);
    Studio studio = {{pool_create(1), ISA_PORTABLE}, &(Reporter){0}};
    Error error;
    assert_ok(isa_choose(NULL, &studio.machine.isa, &error));
    assert_ok(
        input_open(&film->input, &(InputRequest){"film.json", overrides}, studio.reporter, &error));
    assert_ok(input_simulate(&film->input, NULL, INFINITY, &studio, &error));
    assert_ok(director_plan(&film->director, &film->input, &error));
    pool_destroy(studio.machine.pool);
    return film;
}

void film_free(Film *film) {
    sampler_free(&film->sampler);
    director_free(&film->director);
    input_close(&film->input);
    free(film);
}

const Frame *film_state(Film *film, double frame) {
    Error error;
    double time = director_time(&film->director, frame);
    assert_ok(sampler_read_time(&film->sampler, &film->input, time, &error));
    return &film->sampler.frame;
}

Vec3 film_position(Film *film, const char *name, double frame) {
    Subject subject;
    Error error;
    assert_ok(subject_find(&film->input.scene, &film->input.cast, (NumberOrName){true, name},
                           &subject, &error));
    const BodyState *state = frame_find(film_state(film, frame), subject.first);
    check(state, "%s is absent from frame %g", name, frame);
    return state->pose.position;
}

Vec3 view_project(const View *view, Vec3 point) {
    Vec3 offset = vec3_sub(point, view->position);
    double depth = vec3_dot(offset, view->forward);
    double scale = view->orthographic ? view->distance : depth;
    return (Vec3){vec3_dot(offset, view->right) / (scale * view->half_width),
                  vec3_dot(offset, view->up) / (scale * view->half_height), depth};
}
