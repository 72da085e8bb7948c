#include "tests/fuzz/targets.h"

#include "core/base/path.h"

#include <ftw.h>
#include <limits.h>

const FuzzTarget FUZZ_TARGETS[] = {
    {"scene", fuzz_scene},
    {"batch", fuzz_batch},
    {"keyframes", fuzz_keyframes},
    {"hdr", fuzz_hdr},
    {"obj", fuzz_obj},
    {"stl", fuzz_stl},
    {"ply", fuzz_ply},
    {"gltf", fuzz_gltf},
    {"mtl", fuzz_mtl},
    {"lammps", fuzz_lammps},
    {"xyz", fuzz_xyz},
    {"csv", fuzz_csv},
    {"numpy", fuzz_numpy},
    {"bonds", fuzz_bonds},
    {"view", fuzz_view},
    {NULL, NULL},
};

Bytes fuzz_copy(const void *data, size_t size) {
    Bytes copy = {memory_new(size, 1), size, size};
    if (size)
        memcpy(copy.items, data, size);
    return copy;
}

static char folder[PATH_MAX / 2];

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place) {
    return remove(path);
}

static void remove_folder(void) { nftw(folder, remove_one, 4, FTW_DEPTH | FTW_PHYS); }

const char *fuzz_file(const char *name, const void *data, size_t size) {
    static char path[PATH_MAX];
    if (!*folder) {
        snprintf(folder, sizeof folder, "%s/topple-fuzz-XXXXXX", path_scratch_folder());
        PROMISE(mkdtemp(folder), "cannot make %s", folder);
        atexit(remove_folder);
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    // Some file systems write a file to the disk at once if it was truncated.
    remove(path);
    FILE *file = fopen(path, "wb");
    PROMISE(file && (!size || fwrite(data, size, 1, file) == 1) && fclose(file) == 0,
            "cannot write %s", path);
    return path;
}

bool fuzz_outcome(bool ok, const Error *error, const char *name) {
    PROMISE(ok || strstr(error->message, name), "%s is not named in: %s", name, error->message);
    return ok;
}
