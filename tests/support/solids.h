// One solid of each shape, about 20 cm across, for tests that must hold for every shape.
#pragma once

#include "tests/support/sim.h"

#include <stdio.h>

typedef struct {
    const char *name;
    const char *keys; // of a body that can rest on a level floor, in json_text's form
    double height;    // of its centre of mass as it rests, m
    enum {
        SOLID_FLAT,  // it rests on a face
        SOLID_ROLLS, // along x, with `height` as its radius
        SOLID_ROCKS,
    } base;
} TestSolid;

enum { TEST_SOLID_COUNT = 13 };
extern const TestSolid TEST_SOLIDS[TEST_SOLID_COUNT];

// Appends a closed box to an OBJ file.
void write_obj_box(FILE *file, Vec3 centre, Vec3 size);

// A cmocka setup: enters a scratch folder that holds the solids' meshes. Its teardown is
// leave_scratch_folder.
int enter_solids_folder(void **unused);
