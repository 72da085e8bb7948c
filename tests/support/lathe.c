// Surfaces of revolution, written as OBJ.
#include "tests/support/lathe.h"

#include "tests/support/check.h"

// The outline is an arc of a circle, from straight below its centre.
static void write_lathe(const char *path, int sides, double offset, double radius, double turns) {
    FILE *file = fopen(path, "w");
    check(file, "cannot write %s", path);
    int rows = (int)lround(sides * turns);
    for (int row = 0; row <= rows; row++) {
        SinCos rise = scalar_sin_cos_turns(turns * row / rows);
        for (int side = 0; side < sides; side++) {
            SinCos round = scalar_sin_cos_turns((double)side / sides);
            double out = offset + radius * rise.sin;
            fprintf(file, "v %.9f %.9f %.9f\n", out * round.cos, -radius * rise.cos,
                    out * round.sin);
        }
    }
    for (int k = 0; k < rows * sides; k++) {
        int next = k - k % sides + (k + 1) % sides;
        fprintf(file, "f %d %d %d %d\n", k + 1, k + sides + 1, next + sides + 1, next + 1);
    }
    check(fclose(file) == 0, "cannot write %s", path);
}

void write_globe(const char *path, int sides, double fraction) {
    write_lathe(path, sides, 0, 1, fraction / 2);
}

void write_ring(const char *path, int sides) { write_lathe(path, sides, 1, 0.4, 1); }
