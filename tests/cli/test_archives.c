// Compressed files and archives, as their own programs write them.
#include "core/base/path.h"
#include "core/math/random.h"
#include "io/trajectory/line_reader.h"
#include "tests/support/check.h"
#include "tests/support/shell.h"

// Each packs standard input. zip then stores its sizes after the data.
static const char *const PACKERS[] = {"gzip", "bzip2 -1", "xz -0", "zstd -q", "zip -q | cat"};

// Snapshots of 100 atoms.
static void write_xyz(const char *path, int first, int count) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (int step = first; step < first + count; step++) {
        Random random = {(uint64_t)step};
        fprintf(file, "100\nstep=%d\n", step);
        for (int atom = 0; atom < 100; atom++)
            fprintf(file, "C %d %.6f %.6f\n", atom, random_uniform(&random, 0, 9),
                    random_uniform(&random, 0, 9));
    }
    assert_int_equal(fclose(file), 0);
}

static void assert_same_run(const char *input) {
    shell_ok("topple import %s -o other.tpk --force && cmp run.tpk other.tpk", input);
}

static void every_packer_gives_the_same_keyframes(void **unused) {
    write_xyz("run.xyz", 0, 40);
    write_xyz("start", 0, 15);
    write_xyz("end", 15, 25);
    shell_ok("topple import run.xyz -o run.tpk");
    for (size_t i = 0; i < COUNT_OF(PACKERS); i++) {
        shell_ok("(%s) <run.xyz >packed && cat packed | PATH= \"$(command -v topple)\" import - -o "
                 "other.tpk --force && cmp run.tpk other.tpk",
                 PACKERS[i]);
        assert_same_run("packed");
        if (strncmp(PACKERS[i], "zip", 3) == 0)
            continue;
        shell_ok("for part in start /dev/null end; do %s <$part; done >joined", PACKERS[i]);
        assert_same_run("joined");
    }
}

static void a_cut_file_gives_its_whole_snapshots(void **unused) {
    write_xyz("run.xyz", 0, 300);
    shell_ok("topple export run.xyz -o - | cut -d, -f1,3-6 >whole");
    for (size_t i = 0; i <= COUNT_OF(PACKERS); i++) {
        shell_ok("(%s) <run.xyz >packed && head -c $(($(wc -c <packed) * 3 / 4)) packed >cut",
                 i < COUNT_OF(PACKERS) ? PACKERS[i] : "tar cz run.xyz");
        const Outcome *outcome = shell("topple export cut -o - | cut -d, -f1,3-6 >part &&"
                                       " head -n $(wc -l <part) whole | cmp - part && wc -l <part");
        assert_contains(outcome->err, "cut short");
        long rows = strtol(outcome->out, NULL, 10) - 1;
        assert_in_range(rows, 12000, 23000);
        assert_int_equal(rows % 100, 0);
    }
}

// Fails if it is cut short, too.
static bool unpack(const Bytes *file, Bytes *text) {
    LineReader reader;
    Error error;
    bool ok = line_reader_open_bytes(&reader, file, "run", &(Progress){0}, &error) &&
              line_reader_read_all(&reader, 1 << 20, text, &error);
    line_reader_close(&reader);
    return ok;
}

// Headers hold dates and names that may change harmlessly. The first bytes tell the format.
static void assert_never_wrong(const char *path, const Bytes *truth, Random *random) {
    Bytes file = {0};
    Error error;
    assert_ok(path_read_file(path, 1 << 20, &file, &error));
    size_t refusals = 0, trials = file.count - 10;
    for (size_t at = 10; at < file.count; at++) {
        uint8_t flip = (uint8_t)(1 << (int)random_uniform(random, 0, 8));
        file.items[at] ^= flip;
        Bytes text = {0};
        bool is_read = unpack(&file, &text);
        check(!is_read ||
                  (text.count == truth->count && !memcmp(text.items, truth->items, text.count)),
              "%s is read wrongly with its byte %zu changed", path, at);
        refusals += !is_read;
        file.items[at] ^= flip;
        free(text.items);
    }
    assert_in_range(refusals, trials / 2, trials);
    free(file.items);
}

static void a_changed_bit_is_never_read_as_sound(void **unused) {
    write_xyz("run.xyz", 0, 1);
    shell_ok(
        "head -c 500 run.xyz >text && for packer in gzip bzip2 'xz -0' zstd; do"
        " (head -c 250 text | $packer; tail -c 250 text | $packer) >${packer%% *}; done &&"
        " zip -qX deflated.zip text && zip -qX0 stored.zip text && zip -q <text | cat >piped.zip");
    Bytes truth = {0};
    Error error;
    assert_ok(path_read_file("text", 1 << 20, &truth, &error));
    static const char *const paths[] = {"gzip",         "bzip2",      "xz",       "zstd",
                                        "deflated.zip", "stored.zip", "piped.zip"};
    Random random = {1};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_never_wrong(paths[i], &truth, &random);
    free(truth.items);
}

static void an_archive_gives_the_run_that_people_put_in_it(void **unused) {
    write_xyz("run.xyz", 0, 3);
    shell_ok(
        "mkdir -p é/frames __MACOSX/é && topple import run.xyz -o run.tpk && cp run.xyz é/out &&"
        " echo 3 runs | tee é/README.txt é/in.pour é/.DS_Store __MACOSX/é/._out >é/log.lammps &&"
        " zip -qr one.zip é __MACOSX && tar cf one.tar é && tar czf one.tar.gz é");
    write_xyz("é/frames/f.9.xyz", 0, 1);
    write_xyz("é/frames/f.10.xyz", 1, 1);
    write_xyz("é/frames/f.11.xyz", 2, 1);
    shell_ok("rm é/out && gzip é/frames/f.10.xyz && zip -q series.zip é/frames/* é/README.txt &&"
             " tar cJf series.tar.xz é && cp run.xyz é && zip -qr two.zip é &&"
             " zip -qP secret locked.zip run.xyz && touch '[Content_Types].xml' &&"
             " zip -q -nw book.xlsx *.xml run.xyz");
    static const char *const paths[] = {"one.zip", "one.tar", "one.tar.gz", "series.zip",
                                        "series.tar.xz"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_same_run(paths[i]);
    shell_ok("topple import series.tar.xz && test -f out/series.tpk");
    shell_refused("topple info two.zip", "é/run.xyz");
    shell_refused("topple info locked.zip", "encrypted");
    shell_refused("topple info book.xlsx", "save the table as CSV");
}

static void endless_padding_meets_the_limit(void **unused) {
    shell_ok("(printf '#%%01000000d\\n' 0) | gzip >line.gz && echo x,y,z | gzip >run.gz &&"
             " for i in $(seq 400); do echo line.gz; done | xargs cat >>run.gz");
    shell_refused("topple info run.gz", "limit of 256 MB plus 200 times");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_packer_gives_the_same_keyframes),
        SCRATCH_TEST(a_cut_file_gives_its_whole_snapshots),
        SCRATCH_TEST(a_changed_bit_is_never_read_as_sound),
        SCRATCH_TEST(an_archive_gives_the_run_that_people_put_in_it),
        SCRATCH_TEST(endless_padding_meets_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
