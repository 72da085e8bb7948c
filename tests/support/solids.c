// One solid of each shape, and the meshes that they need.
#include "tests/support/solids.h"

#include "tests/support/check.h"
#include "tests/support/lathe.h"
#include "tests/support/shell.h"

#define ALONG_Z "'rotation': {'axis': [1, 0, 0], 'degrees': 90}"

const TestSolid TEST_SOLIDS[] = {
    {"sphere", "'radius': 0.1", 0.1, SOLID_ROLLS},
    {"box", "'shape': 'box', 'size': [0.24, 0.12, 0.18]", 0.06, SOLID_FLAT},
    {"upright cylinder", "'shape': 'cylinder', 'radius': 0.13, 'height': 0.1", 0.05, SOLID_FLAT},
    {"lying cylinder", "'shape': 'cylinder', 'radius': 0.08, 'height': 0.25, " ALONG_Z, 0.08,
     SOLID_ROLLS},
    {"capsule", "'shape': 'capsule', 'radius': 0.06, 'height': 0.3, " ALONG_Z, 0.06, SOLID_ROLLS},
    {"cone", "'shape': 'cone', 'radius': 0.12, 'height': 0.16", 0.04, SOLID_FLAT},
    {"long ellipsoid", "'shape': 'ellipsoid', 'size': [0.18, 0.18, 0.3]", 0.09, SOLID_ROLLS},
    {"flat ellipsoid", "'shape': 'ellipsoid', 'size': [0.3, 0.12, 0.2]", 0.06, SOLID_ROCKS},
    {"hull",
     "'shape': 'hull', 'points': [[0.15, 0, 0], [0, 0, 0.1], [-0.15, 0, 0], [0, 0, -0.1],"
     " [0, 0.2, 0]]",
     0.05, SOLID_FLAT},
    {"compound dumbbell",
     "'shape': 'compound', 'parts': [{'radius': 0.07, 'position': [0, 0, -0.1]}, {'radius': 0.07,"
     " 'position': [0, 0, 0.1]}, {'shape': 'cylinder', 'radius': 0.02, 'height': 0.1, " ALONG_Z
     "}]",
     0.07, SOLID_ROLLS},
    {"compound cross",
     "'shape': 'compound', 'parts': [{'shape': 'box', 'size': [0.3, 0.08, 0.06]},"
     " {'shape': 'box', 'size': [0.06, 0.08, 0.24]}]",
     0.04, SOLID_FLAT},
    {"mesh block", "'shape': 'mesh', 'file': 'block.obj'", 0.05, SOLID_FLAT},
    {"mesh ring", "'shape': 'mesh', 'file': 'ring.obj', 'scale': 0.1", 0.04, SOLID_FLAT},
};

void write_obj_box(FILE *file, Vec3 centre, Vec3 size) {
    for (int k = 0; k < 8; k++) {
        Vec3 corner = {k & 1 ? 0.5 : -0.5, k & 2 ? 0.5 : -0.5, k & 4 ? 0.5 : -0.5};
        fprintf(file, "v %.9f %.9f %.9f\n", XYZ(vec3_add(centre, vec3_mul(corner, size))));
    }
    fputs("f -8 -6 -5 -7\nf -4 -3 -1 -2\nf -8 -7 -3 -4\n"
          "f -6 -2 -1 -5\nf -8 -4 -2 -6\nf -7 -5 -1 -3\n",
          file);
}

int enter_solids_folder(void **unused) {
    int status = enter_scratch_folder(unused);
    write_ring("ring.obj", 8);
    FILE *file = fopen("block.obj", "w");
    check(file, "cannot write block.obj");
    write_obj_box(file, (Vec3){0}, (Vec3){0.22, 0.1, 0.16});
    return status | fclose(file);
}
