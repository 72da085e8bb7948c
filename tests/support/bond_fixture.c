#include "tests/support/bond_fixture.h"

#include "run/source_open.h"
#include "run/source_run.h"
#include "tests/support/check.h"

BondFixture *bond_fixture_open(const char *path, ...) {
    static const Progress silent;
    const char *sets[8];
    size_t count = 0;
    va_list arguments;
    va_start(arguments, path);
    while (count < COUNT_OF(sets) && (sets[count] = va_arg(arguments, const char *)))
        count++;
    va_end(arguments);
    BondFixture *fixture = memory_new(1, sizeof *fixture);
    fixture->pool = pool_create(2);
    ExecContext exec = {{fixture->pool, cpu_fastest_isa()}, &silent};
    Error error;
    assert_ok(
        source_open(&fixture->source, &(SourceRequest){path, {sets, count}}, &silent, &error));
    assert_ok(source_shown_run(&fixture->source, VIEW_PICTURE, &exec, &fixture->run, &error));
    return fixture;
}

void bond_fixture_free(BondFixture *fixture) {
    interpolator_free(&fixture->interpolator);
    source_close(&fixture->source);
    pool_destroy(fixture->pool);
    free(fixture);
}

const Frame *bond_fixture_keyframe(BondFixture *fixture, size_t keyframe) {
    Error error;
    assert_ok(interpolator_read_keyframe(&fixture->interpolator, &fixture->run, keyframe, &error));
    return &fixture->interpolator.frame;
}

const Frame *bond_fixture_time(BondFixture *fixture, double time) {
    Error error;
    assert_ok(interpolator_read_time(&fixture->interpolator, &fixture->run, time, &error));
    return &fixture->interpolator.frame;
}

static bool is_called(const BondFixture *fixture, uint32_t id, const char *name) {
    return id == BOND_NO_BODY ? !name
                              : name && strcmp(model_name(&fixture->run.desc.model, id), name) == 0;
}

const Bond *bond_fixture_find(const BondFixture *fixture, const char *a, const char *b) {
    const Frame *frame = &fixture->interpolator.frame;
    for (size_t i = 0; i < frame->bonds.count; i++) {
        const Bond *bond = &frame->bonds.items[i];
        if ((is_called(fixture, bond->a, a) && is_called(fixture, bond->b, b)) ||
            (is_called(fixture, bond->a, b) && is_called(fixture, bond->b, a)))
            return bond;
    }
    return NULL;
}
