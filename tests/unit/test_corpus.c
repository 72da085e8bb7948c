// Replays the fuzzers' stored corpus, and small changes to it, with no need of libFuzzer.
#include "core/base/path.h"
#include "core/math/random.h"
#include "tests/fuzz/targets.h"
#include "tests/support/check.h"

#include <glob.h>

enum { CHANGES_A_FILE = 30 };

static void replay_changes(const FuzzTarget *target, Bytes content, Random *random) {
    for (int i = 0; content.count && i < CHANGES_A_FILE; i++) {
        size_t at = (size_t)random_uniform(random, 0, (double)content.count);
        uint8_t bit = (uint8_t)(1 << i % 8);
        content.items[at] ^= bit;
        target->run(content.items, i % 5 ? content.count : at);
        content.items[at] ^= bit;
    }
}

// A file whose name starts with "bad" must be refused, and any other accepted.
static void replay_file(const FuzzTarget *target, const char *path) {
    Bytes content = {0};
    Error error;
    assert_ok(path_read_file(path, SIZE_MAX, &content, &error));
    bool is_bad = strncmp(path_basename(path), "bad", 3) == 0;
    check(target->run(content.items, content.count) != is_bad, "%s is %s", path,
          is_bad ? "accepted" : "refused");
    replay_changes(target, content, &(Random){content.count});
    free(content.items);
}

static void every_target_keeps_its_promises(void **unused) {
    for (const FuzzTarget *target = FUZZ_TARGETS; target->name; target++) {
        char *pattern = text_format("tests/fuzz/corpus/%s/*", target->name);
        glob_t found;
        check(glob(pattern, 0, NULL, &found) == 0, "there is nothing in %s", pattern);
        for (size_t i = 0; i < found.gl_pathc; i++)
            replay_file(target, found.gl_pathv[i]);
        globfree(&found);
        free(pattern);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_target_keeps_its_promises)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
