#include "tests/support/movie_fixture.h"

#include "run/source_open.h"
#include "run/source_run.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"

MovieFixture *movie_fixture_create(char *json) {
    return movie_fixture_create_with(json, (Overrides){0});
}

MovieFixture *movie_fixture_create_with(char *json, Overrides overrides) {
    write_scene("film.json", json);
    MovieFixture *movie = memory_new(1, sizeof *movie);
    ExecContext exec = {{pool_create(1), ISA_PORTABLE}, &(Progress){0}};
    Error error;
    assert_ok(cpu_choose_isa(NULL, &exec.cpu.isa, &error));
    assert_ok(source_open(&movie->source, &(SourceRequest){"film.json", overrides}, exec.progress,
                          &error));
    assert_ok(source_shown_run(&movie->source, VIEW_PICTURE, &exec, &movie->run, &error));
    assert_ok(animation_plan(&movie->animation, &movie->run, &error));
    pool_destroy(exec.cpu.pool);
    return movie;
}

void movie_fixture_free(MovieFixture *movie) {
    interpolator_free(&movie->interpolator);
    animation_free(&movie->animation);
    source_close(&movie->source);
    free(movie);
}

const Frame *movie_state(MovieFixture *movie, double frame) {
    Error error;
    double time = animation_time(&movie->animation, frame);
    assert_ok(interpolator_read_time(&movie->interpolator, &movie->run, time, &error));
    return &movie->interpolator.frame;
}

Vec3 movie_position(MovieFixture *movie, const char *name, double frame) {
    Target target;
    Error error;
    assert_ok(target_find(&movie->run.desc.scene, &movie->run.desc.model,
                          (NumberOrName){true, name}, &target, &error));
    const BodyState *state = frame_find(movie_state(movie, frame), target.first);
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
