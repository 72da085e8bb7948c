#include "tests/support/films.h"

#include "run/source_open.h"
#include "run/source_run.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"

Film *film_plan(char *json) { return film_plan_with(json, (Overrides){0}); }

Film *film_plan_with(char *json, Overrides overrides) {
    write_scene("film.json", json);
    Film *film = memory_new(1, sizeof *film);
    ExecContext exec = {{pool_create(1), ISA_PORTABLE}, &(Progress){0}};
    Error error;
    assert_ok(cpu_choose_isa(NULL, &exec.cpu.isa, &error));
    assert_ok(source_open(&film->source, &(SourceRequest){"film.json", overrides}, exec.progress,
                          &error));
    assert_ok(source_run(&film->source, &exec, &film->run, &error));
    assert_ok(animation_plan(&film->animation, &film->run, &error));
    pool_destroy(exec.cpu.pool);
    return film;
}

void film_free(Film *film) {
    interpolator_free(&film->interpolator);
    animation_free(&film->animation);
    source_close(&film->source);
    free(film);
}

const Frame *film_state(Film *film, double frame) {
    Error error;
    double time = animation_time(&film->animation, frame);
    assert_ok(interpolator_read_time(&film->interpolator, &film->run, time, &error));
    return &film->interpolator.frame;
}

Vec3 film_position(Film *film, const char *name, double frame) {
    Target target;
    Error error;
    assert_ok(target_find(&film->run.desc.scene, &film->run.desc.model, (NumberOrName){true, name},
                          &target, &error));
    const BodyState *state = frame_find(film_state(film, frame), target.first);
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
