// The project's own rules: which folder may include which, and where libraries may be used.
#include "core/base/path.h"
#include "core/base/text.h"
#include "tests/support/check.h"

#include <ftw.h>

// Every folder, with all that it may include besides itself. A folder outside core may also include
// all of core, and kernels/ counts as its parent, as do run's folders. Each names only earlier
// rows, so there is no cycle.
static const struct {
    const char *folder, *may_include;
} LAYERS[] = {
    {"core/base", ""},
    {"core/math", "core/base"},
    {"core/geom", "core/base core/math"},
    {"core/model", "core/base core/math core/geom"},
    {"io/archive", ""},
    {"io/arrays", "io/archive"},
    {"io/image", ""},
    {"io/json", ""},
    {"io/gltf", "io/json"},
    {"io/mesh", "io/json"},
    {"io/tpk", ""},
    {"io/video", "io/image"},
    {"physics/collide", ""},
    {"physics/audit", "physics/collide"},
    {"io/trajectory", "io/json io/archive io/arrays physics/audit"},
    {"io/bonds", "io/trajectory"},
    {"physics/dynamics", "physics/collide"},
    {"physics/constraint", "physics/dynamics"},
    {"physics/fracture", "physics/dynamics"},
    {"physics/script", ""},
    {"physics/soft", "physics/collide physics/dynamics"},
    {"physics/solvers", "physics/dynamics"},
    {"physics", "physics/dynamics physics/solvers"},
    {"physics/engine",
     "physics/collide physics/dynamics physics/constraint physics/fracture physics/soft "
     "physics/solvers"},
    {"physics/solvers/level_set", "physics/dynamics physics/solvers"},
    {"scene/fields", "io/json"},
    {"scene/schema", "scene/fields"},
    {"scene", "io/json scene/fields scene/schema"},
    {"scene/house", "scene/schema"},
    {"scene/build", "physics/collide scene/schema scene/house"},
    {"render/base", ""},
    {"render/sampling", "render/base"},
    {"render/accel", "render/base render/sampling"},
    {"render/materials", "render/base render/sampling"},
    {"render/scene", "render/base render/accel render/sampling render/materials"},
    {"render/film", "render/base render/scene"},
    {"render/trace", "render/base render/accel render/materials render/scene"},
    {"render/cache", "render/base render/trace"},
    {"render/guiding", "render/base render/cache"},
    {"render/reuse", "render/scene render/film render/trace"},
    {"render/integrators",
     "render/reuse render/accel render/cache render/guiding render/base render/sampling "
     "render/materials render/scene render/film render/trace"},
    {"render/pilot", "render/scene render/cache render/guiding render/integrators"},
    {"render/denoise", "render/film render/integrators render/reuse"},
    {"render/interpolate",
     "render/base render/film render/reuse render/integrators render/denoise"},
    {"render/caustics", "render/base render/sampling render/accel render/scene render/integrators"},
    {"render", "render/caustics render/film render/integrators render/denoise render/pilot "
               "render/reuse render/interpolate"},
    {"render/post", "render/base render/scene render/trace render/integrators"},
    {"draw", "io/image"},
    {"draw/overlay", "render/scene render/post draw"},
    {"run",
     "io/bonds io/image io/json io/mesh io/tpk physics/audit io/trajectory physics/script physics "
     "scene/fields scene/schema scene scene/build"},
    {"animation/series", "physics/audit io/trajectory draw run"},
    {"animation/overlay", "io/json physics/audit render/scene draw/overlay run animation/series"},
    {"animation", "physics/audit render/scene draw run animation/series animation/overlay"},
    {"tools/compare/metrics", ""},
    {"tools/compare/runs", "scene/schema run animation"},
    {"tools/compare/images",
     "io/image render/scene animation tools/compare/metrics tools/compare/runs"},
    {"tools/compare/report", "io/image io/json tools/compare/images"},
    {"tools/movie",
     "io/image io/json io/video scene/fields scene/schema render/scene render render/post "
     "render/pilot render/reuse draw draw/overlay run animation animation/overlay "
     "animation/series"},
    {"tools/batch",
     "io/image io/json io/video io/trajectory scene/fields scene/schema scene run tools/movie"},
    {"tools/compare",
     "run tools/compare/runs tools/compare/images tools/compare/report tools/movie"},
    {"tools/figure", "io/json render/scene render/post draw run animation/series animation/overlay "
                     "animation tools/movie"},
    {"tools/export", "io/image io/gltf io/trajectory render/materials render/scene run animation"},
    {"tools/view/pictures",
     "io/image render/scene render/post run animation animation/overlay tools/movie"},
    {"tools/view/http", ""},
    {"tools/view/state", "io/json io/trajectory scene/fields scene/schema run animation"},
    {"tools/view/session",
     "io/json io/trajectory scene/schema run animation tools/view/pictures tools/view/state"},
    {"tools/view",
     "io/json animation tools/view/pictures tools/view/http tools/view/state tools/view/session"},
    {"cli/options", "io/json io/video io/trajectory scene/schema run animation"},
    {"cli", "io/json io/trajectory run cli/options"},
    {"cli/commands",
     "io/json scene/fields scene/schema run tools/compare/metrics tools/compare/images "
     "tools/compare/report tools/movie tools/batch tools/compare tools/figure "
     "tools/export tools/view io/trajectory animation cli/options cli"},
};

// Text that may occur only in files whose paths start in one of these ways.
static const struct {
    const char *text, *only_in[4];
} CONFINED[] = {
    {"<lua", {"src/physics/script/"}},
    {"<lauxlib.h>", {"src/physics/script/"}},
    {"<pthread.h>",
     {"src/core/base/", "src/run/live_run.c", "src/io/trajectory/read_ahead.c", "src/tools/view/"}},
    {"<microhttpd.h>", {"src/tools/view/http/"}},
    {"<iconv.h>", {"src/core/base/text_decode"}},
    {"intrin.h>", {"src/core/math/lanes_"}},
    {"<arm_neon.h>", {"src/core/math/lanes_"}},
    {"<cJSON.h>", {"src/io/json/"}},
    {"<isa-l/", {"src/io/"}},
    {"<zlib.h>", {"src/io/image/"}},
    {"<archive", {"src/io/archive/libarchive.h"}},
    {"<assimp/", {"src/io/mesh/"}},
    {"<png.h>", {"src/io/image/"}},
    {"<jpeglib.h>", {"src/io/image/"}},
    {"<OpenEXR/", {"src/io/image/"}},
    {"<libav", {"src/io/image/ffmpeg.h"}},
    {"<dlfcn.h>", {"src/core/base/shared_library.c"}},
    {"<libimagequant.h>", {"src/io/video/"}},
    {"<cairo", {"src/draw/"}},
    {"<pango", {"src/draw/"}},
    {"<signal.h>", {"src/cli/", "src/core/base/python_process.c"}},
    // Everything below the commands works on a Run, and knows nothing of its Source.
    {"\"run/source", {"src/run/", "src/tools/", "src/cli/"}},
    // Every write and removal passes through the overwrite rule.
    {"unlink(", {"src/core/base/output_file.c", "src/core/base/temp_file.c"}},
    {"unlinkat(", {"src/core/base/temp_file.c"}},
    {"rename(", {"src/core/base/output_file.c"}},
    {"fopen(", {"src/core/base/", "src/io/image/png_read.c"}},
    {"O_WRONLY", {"src/core/base/output_file.c"}},
    {"O_TRUNC"},
};

static int files_checked;

static bool starts_with(const char *text, const char *start) {
    return start && strncmp(text, start, strlen(start)) == 0;
}

// The row for a file's path, or for the path in an #include.
static size_t layer_of(const char *path, size_t length) {
    char *folder = text_format("%.*s", (int)length, path);
    *strrchr(folder, '/') = '\0';
    if (strcmp(path_basename(folder), "kernels") == 0)
        *strrchr(folder, '/') = '\0';
    const char *name = folder + (starts_with(folder, "src/") ? strlen("src/") : 0);
    name = starts_with(name, "run/") ? "run" : name;
    size_t layer = 0;
    while (layer < COUNT_OF(LAYERS) && strcmp(name, LAYERS[layer].folder) != 0)
        layer++;
    check(layer < COUNT_OF(LAYERS), "%s is no known folder", folder);
    free(folder);
    return layer;
}

static bool is_listed(size_t layer, size_t included) {
    char *list = text_format(" %s ", LAYERS[layer].may_include);
    char *word = text_format(" %s ", LAYERS[included].folder);
    bool found = strstr(list, word);
    free(word);
    free(list);
    return found;
}

static bool may_include(size_t layer, size_t included) {
    return included == layer || is_listed(layer, included) ||
           (starts_with(LAYERS[included].folder, "core/") &&
            !starts_with(LAYERS[layer].folder, "core/"));
}

static int check_file(const char *path, const struct stat *status, int kind, struct FTW *place) {
    if (!path_has_extension(path, ".c") && !path_has_extension(path, ".h"))
        return 0;
    Bytes content = {0};
    Error error;
    assert_ok(path_read_file(path, SIZE_MAX, &content, &error));
    ARRAY_PUSH(content, 0);
    const char *text = (const char *)content.items, *directive = "#include \"";
    size_t layer = layer_of(path, strlen(path));
    for (const char *at = strstr(text, directive); at; at = strstr(at, directive)) {
        at += strlen(directive);
        size_t included = layer_of(at, strcspn(at, "\""));
        check(may_include(layer, included), "%s may not include from %s", path,
              LAYERS[included].folder);
    }
    for (size_t i = 0; i < COUNT_OF(CONFINED); i++)
        check(!strstr(text, CONFINED[i].text) || starts_with(path, CONFINED[i].only_in[0]) ||
                  starts_with(path, CONFINED[i].only_in[1]) ||
                  starts_with(path, CONFINED[i].only_in[2]) ||
                  starts_with(path, CONFINED[i].only_in[3]),
              "%s may not use %s", path, CONFINED[i].text);
    free(content.items);
    files_checked++;
    return 0;
}

static void folders_include_only_what_they_list(void **unused) {
    assert_int_equal(nftw("src", check_file, 8, 0), 0);
    assert_int_equal(nftw("render", check_file, 8, 0), 0);
    assert_true(files_checked > 50);
}

static void the_lists_have_no_cycle(void **unused) {
    for (size_t layer = 0; layer < COUNT_OF(LAYERS); layer++)
        for (size_t later = layer; later < COUNT_OF(LAYERS); later++)
            check(!is_listed(layer, later), "%s lists %s, which comes after it",
                  LAYERS[layer].folder, LAYERS[later].folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folders_include_only_what_they_list),
        cmocka_unit_test(the_lists_have_no_cycle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
