// Scenes, batch files, --set values and paths as people save and type them.
#include "tests/support/check.h"
#include "tests/support/shell.h"

static void write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    check(file && fputs(text, file) >= 0 && fclose(file) == 0, "cannot write %s", path);
}

static const char SCENE[] =
    "{\n"
    "\"time\": {\"duration\": 0.1, \"fps\": 20},\n"
    "\"render\": {\"mode\": \"phong\", \"width\": 32, \"height\": 18},\n"
    "\"bodies\": [\n"
    "{\"name\": \"b\u00e9b\u00e9\", \"radius\": 0.25, \"material\": {\"color\": \"#ffaa0b\"}}\n"
    "]\n"
    "}\n";

static const char JOBS[] = "{\n"
                           "\"jobs\": [\n"
                           "{\"type\": \"still\", \"input\": \"sc\u00e8ne.json\", \"sweep\": {\n"
                           "\"bodies.b\u00e9b\u00e9.material.color\": {\"red\": \"#ffaa0b\"}}}\n"
                           "]\n"
                           "}\n";

// Each is a filter from the clean text.
static const char *const FORMS[] = {
    "(printf '\\357\\273\\277'; cat)",
    "(printf '\\357\\273\\277\\357\\273\\277'; cat)",
    "sed 's/$/\\r/'",
    "tr '\\n' '\\r'",
    "sed 's/$/\\r/' | iconv -f UTF-8 -t UTF-16",
    "iconv -f UTF-8 -t UTF-16LE",
    "iconv -f UTF-8 -t UTF-16BE",
    "sed 's|$| // it\"s a note, [ /*|' | tr '\\n' '\\r'",
    "sed 's|^|/* a\\n// b */\\t|'",
    "sed 's/}}$/},},/; s/^]$/],/'",
    "sed 's/#ffaa0b/#FFaA0B/'",
    "sed G",
};

static void every_form_gives_the_clean_files_bytes(void **unused) {
    write_text("sc\u00e8ne.json", SCENE);
    write_text("jobs.json", JOBS);
    shell_ok("topple render sc\u00e8ne.json -o clean.png && topple batch jobs.json -o clean");
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        shell_ok("cat sc\u00e8ne.json | %s > a.json && ! cmp -s a.json sc\u00e8ne.json &&"
                 " topple render a.json -o a.png --force && cmp a.png clean.png",
                 FORMS[i]);
        shell_ok("cat jobs.json | %s > b.json && topple batch b.json -o b --force &&"
                 " cmp b/sc\u00e8ne_color=red.png clean/*.png",
                 FORMS[i]);
    }
}

static void a_set_value_may_be_a_files_contents(void **unused) {
    write_text("a.json", SCENE);
    write_text("camera.json", "\xef\xbb\xbf{\r\n\"fov\": 2.5e1, // near\r\n}\r\n");
    shell_ok("topple render a.json -o a.png --set \"camera=$(cat camera.json)\" &&"
             " topple render a.json -o b.png --set camera.fov=25 && cmp a.png b.png");
}

static void misreadable_text_is_refused_with_its_place(void **unused) {
    const char *cases[][2] = {
        {"{\"bodies\": [{},\r\n{\"position\": [0, NaN, 0]}]}",
         "a.json:2: bodies[1].position[1]: NaN is not a finite number"},
        {"{\"bodies\": [{\"mass\": -Infinity}]}", "bodies[0].mass: -Infinity is not a finite"},
        {"{\"bodies\": [{\"mass\": inf\n}]}", "bodies[0].mass: inf is not a finite"},
        {"{\"jobs\": [{\"set\": {\"a\": 1e400}}]}", "jobs[0].set.a: 1e400 is not a finite"},
        {"{\"bodies\": [{\"mass\": 1,\r\"mass\": 1}]}", "a.json:2: bodies[0].mass: duplicate key"},
        {"{\"bodies\": [{\"m\\u0061ss\": 1, \"mass\": 1}]}", "duplicate key"},
        {"{\"jobs\": [{\"set\": {\"a\": 1,\n\"a\": 1}}]}", "a.json:2: jobs[0].set.a: duplicate"},
        {"{\"bodies\": [{\"mass\": 1,5}]}", "a.json:1: invalid JSON"},
        {"{\"bodies\": [{\"position\": [0,5, 1, 0]}]}", "a list of 3 numbers"},
        {"{\"bodies\":\u00a0[]}", "special space"},
        {"{\"bodies\": [{\"mass\": \u22121}]}", "minus sign"},
        {"{\"bodies\": [{\"fixed\": True}]}", "write true, false or null"},
        {"# a note\n{\"bodies\": []}", "a comment starts with //"},
        {"{\"sky\": {\"file\": \"maps\\sky.hdr\"}}", "write / for a backslash"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("a.json", cases[i][0]);
        shell_refused(strstr(cases[i][0], "jobs") ? "topple batch a.json" : "topple check a.json",
                      cases[i][1]);
    }
    shell_refused("printf '{\"bodies\": [%200s?]}' '' > a.json && topple check a.json",
                  "a.json:1:213: invalid JSON");
}

static void null_removes_only_a_key_that_could_be_there(void **unused) {
    write_text("a.json", "{\"bodies\": [{\"name\": \"ball\", \"material\": \"steel\"}]}");
    shell_refused("topple check a.json --set bodies.ball.color=null", "\"material.color\"");
    shell_refused("topple check a.json --set duration=null", "\"time.duration\"");
    shell_refused("topple check a.json --set camera.radius=null", "camera.radius: unknown key");
    shell_ok("topple check a.json --set bodies.ball.material.color=null --set bodies.0.mass=null"
             " --set render.ramps=null --set lights=null --set physics.bounds=null");
}

static void a_path_is_only_a_path(void **unused) {
    write_text("a.json", SCENE);
    shell_ok("printf '#?RADIANCE\\n\\n-Y 1 +X 1\\nA00\\177' > sky.hdr &&"
             " topple movie a.json --set sky.file=sky.hdr -o clean.mp4");
    const char *names[] = {"my run: 50% d\u00e9j\u00e0", "file:%05d %s%n", "e\xcc\x81 [1]*?"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        shell_ok("n='%s' && mkdir \"$n\" && cp a.json \"$n/$n.json\" && cp sky.hdr \"$n/$n.hdr\" &&"
                 " topple movie \"$n/$n.json\" --set \"sky.file=$n.hdr\" -o \"$n/$n.mp4\" &&"
                 " diff -r clean \"$n/$n\" && topple encode \"$n/$n\" -o \"$n.gif\" &&"
                 " ffprobe -v error \"file:$n/$n.mp4\" && test -s \"$n.gif\" &&"
                 " topple compare clean \"$n/$n\" && topple export \"$n/$n.tpk\" -o \"$n.csv\"",
                 names[i]);
}

// The locale is made here, as a machine may have none with a decimal comma.
static void a_locale_changes_nothing(void **unused) {
    write_text("a.json", SCENE);
    write_text("comma", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\n"
                        "END LC_NUMERIC\n");
    write_text("ascii", "<code_set_name> ANSI_X3.4-1968\nCHARMAP\n<U002C> \\x2c\n<U002E> \\x2e\n"
                        "END CHARMAP\n");
    // With LOCPATH set, the C library leaks when one of FFmpeg's libraries asks for a locale.
    const char *in_locale =
        "unset LC_ALL; export LOCPATH=\"$PWD\" LC_NUMERIC=xx_XX ASAN_OPTIONS=detect_leaks=0;";
    shell("localedef -c -f ./ascii -i ./comma ./xx_XX");
    assert_string_equal(shell_ok("%s env printf %%.1f 2", in_locale), "2,0");
    for (int i = 0; i < 2; i++)
        shell_ok("%s mkdir %d && cd %d && topple movie ../a.json --set bodies.0.mass=1.5 --fps 12.5"
                 " && topple export out/a.tpk -o a.csv && topple info out/a.tpk --json > a.txt",
                 i ? in_locale : "", i, i);
    shell_ok("diff -r 0 1 && grep -q ',0.25,.*,1.5$' 1/a.csv");
}

static void names_stay_text_in_a_spreadsheet(void **unused) {
    write_text("a.json", "{\"time\": {\"duration\": 0}, \"bodies\": [{\"name\": \"=1+1\"},"
                         " {\"name\": \" @SUM(A1)\"}, {\"name\": \"+a\"}, {\"name\": \"-a\"},"
                         " {\"name\": \"a;=b,\\\"c\\\"\"}]}");
    assert_string_equal(
        shell_ok("topple export a.json -o - | python3 -c 'import csv, sys; print(*("
                 "row[\"body\"] for row in csv.DictReader(sys.stdin)), sep=\"|\")'"),
        "'=1+1|' @SUM(A1)|'+a|'-a|a;=b,\"c\"\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_form_gives_the_clean_files_bytes),
        SCRATCH_TEST(a_set_value_may_be_a_files_contents),
        SCRATCH_TEST(misreadable_text_is_refused_with_its_place),
        SCRATCH_TEST(null_removes_only_a_key_that_could_be_there),
        SCRATCH_TEST(a_path_is_only_a_path),
        SCRATCH_TEST(a_locale_changes_nothing),
        SCRATCH_TEST(names_stay_text_in_a_spreadsheet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
