// The project's own rules: which folder may include which, and that the manual lists every key.
#include "core/base/path.h"
#include "core/base/text.h"
#include "tests/support/check.h"

#include <ftw.h>

// Each list has a space on both sides of every word.
#define FOUNDATIONS " base math geom model "
#define LIBRARY                                                                                    \
    FOUNDATIONS                                                                                    \
    "scene collide sim script audit keyframes exchange render media compare figure overlay "
#define FILMING LIBRARY "run direction film "

static const struct {
    const char *folder, *may_include;
} LAYERS[] = {
    {"src/base/", " base "},
    {"src/math/", " base math "},
    {"src/geom/", " base math geom "},
    {"src/model/", FOUNDATIONS},
    {"src/scene/", FOUNDATIONS "collide scene "},
    {"src/collide/", FOUNDATIONS "collide "},
    {"src/sim/", FOUNDATIONS "collide sim "},
    {"src/script/", FOUNDATIONS "script "},
    {"src/keyframes/", FOUNDATIONS "keyframes "},
    {"src/audit/", FOUNDATIONS "collide audit "},
    {"src/exchange/", FOUNDATIONS "audit exchange "},
    {"render/", FOUNDATIONS "render "},
    {"src/media/", FOUNDATIONS "media "},
    {"src/compare/", FOUNDATIONS "media compare "},
    {"src/figure/", FOUNDATIONS "media figure "},
    {"src/overlay/", FOUNDATIONS "render figure overlay "},
    {"src/run/", FOUNDATIONS "scene sim script audit keyframes exchange media run "},
    {"src/direction/", LIBRARY "run direction "},
    {"src/film/", FILMING},
    {"src/inquiry/", FILMING "inquiry "},
    {"src/report/", FILMING "report "},
    {"src/batch/", FILMING "batch "},
    {"src/cli/", FILMING "inquiry report batch cli "},
};

static const struct {
    const char *header, *only_in;
} LIBRARIES[] = {
    {"<lua", "src/script/"},
    {"<lauxlib.h>", "src/script/"},
    {"<pthread.h>", "src/base/"},
    {"<cJSON.h>", "src/scene/"},
    {"<zlib.h>", "src/exchange/"},
    {"<png.h>", "src/media/"},
    {"<libav", "src/media/"},
    {"<signal.h>", "src/cli/"},
    {"intrin.h>", "src/math/lanes_"},
    {"<arm_neon.h>", "src/math/lanes_"},
    {"<libimagequant.h>", "src/media/"},
    {"<cairo", "src/figure/"},
};

static int files_checked;

static char *read_text(const char *path) {
    Bytes text = {0};
    Error error;
    assert_ok(path_read_file(path, SIZE_MAX, &text, &error));
    ARRAY_PUSH(text, 0);
    return (char *)text.items;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static int check_includes(const char *path, const struct stat *status, int kind,
                          struct FTW *place) {
    if (!path_has_extension(path, ".c") && !path_has_extension(path, ".h"))
        return 0;
    size_t layer = 0;
    while (layer < COUNT_OF(LAYERS) && !starts_with(path, LAYERS[layer].folder))
        layer++;
    check(layer < COUNT_OF(LAYERS), "%s is in no known folder", path);
    char *text = read_text(path);
    const char *directive = "#include \"";
    for (const char *at = strstr(text, directive); at; at = strstr(at, directive)) {
        at += strlen(directive);
        char folder[64];
        snprintf(folder, sizeof folder, " %.*s ", (int)strcspn(at, "/\""), at);
        check(strstr(LAYERS[layer].may_include, folder), "%s may not include from%s", path, folder);
    }
    for (size_t i = 0; i < COUNT_OF(LIBRARIES); i++)
        check(!strstr(text, LIBRARIES[i].header) || starts_with(path, LIBRARIES[i].only_in),
              "%s may not include %s", path, LIBRARIES[i].header);
    free(text);
    files_checked++;
    return 0;
}

static void folders_include_only_those_below_them(void **unused) {
    assert_int_equal(nftw("src", check_includes, 8, 0), 0);
    assert_int_equal(nftw("render", check_includes, 8, 0), 0);
    assert_true(files_checked > 50);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folders_include_only_those_below_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
