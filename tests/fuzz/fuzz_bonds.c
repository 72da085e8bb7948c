// A file of bonds or contacts, for a small run. Every bond that it gives must be fit to draw.
#include "core/model/bond.h"
#include "run/interpolator.h"
#include "run/source_open.h"
#include "run/source_run.h"
#include "tests/fuzz/targets.h"

#define SNAPSHOT(step, count)                                                                      \
    "ITEM: TIMESTEP\n" #step "\nITEM: NUMBER OF ATOMS\n" #count                                    \
    "\nITEM: BOX BOUNDS xy xz yz pp pp ff\n"                                                       \
    "0 5 1\n0 4 0\n0 4 0\nITEM: ATOMS id radius x y z\n1 0.5 1 1 1\n2 0.5 2 1 1\n3 0.5 2 3.9 1\n"

static void check_bonds(const Frame *frame) {
    for (size_t i = 0; i < frame->bonds.count; i++) {
        const Bond *bond = &frame->bonds.items[i];
        double length = vec3_length((Vec3){bond->span[0], bond->span[1], bond->span[2]});
        PROMISE(frame_find(frame, bond->a) && frame_find(frame, bond->b), "a body is absent");
        PROMISE(length > 0 && length < 6 && bond->radius > 0 && bond->radius < 1 &&
                    !isinf(bond->force),
                "a bond of length %g and radius %g", length, bond->radius);
    }
}

bool fuzz_bonds(const uint8_t *data, size_t size) {
    static const char atoms[] = SNAPSHOT(0, 4) "4 0.5 2 2 2\n" SNAPSHOT(100, 3);
    fuzz_file("run.bonds", data, size);
    const char *assignment = "display.bonds.file=run.bonds";
    SourceRequest request = {fuzz_file("atoms.dump", atoms, strlen(atoms)), {&assignment, 1}};
    ExecContext exec = {{pool_create(1), cpu_fastest_isa()}, &(Progress){0}};
    Source source;
    Run run;
    Interpolator interpolator = {0};
    Error error = {""};
    bool ok = source_open(&source, &request, exec.progress, &error) &&
              source_shown_run(&source, VIEW_PICTURE, &exec, &run, &error);
    for (int half = 0; ok && half <= 2; half++) {
        PROMISE(interpolator_read_time(&interpolator, &run, run.desc.end_time * half / 2, &error),
                "%s", error.message);
        check_bonds(&interpolator.frame);
    }
    interpolator_free(&interpolator);
    source_close(&source);
    pool_destroy(exec.cpu.pool);
    return fuzz_outcome(ok, &error, "run.bonds");
}
