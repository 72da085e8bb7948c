// What a user gets without the checkout: examples, schemas, the man page, completion and archives.
#include "tests/support/check.h"
#include "tests/support/shell.h"
#include "tests/support/sim.h"

static void every_example_is_written_with_all_that_it_needs(void **unused) {
    shell_ok("topple new | cut -d' ' -f1 | sort > listed && ls \"$ROOT/scenes\" |"
             " sed -n 's/\\.json$//p' | sort | diff - listed");
    shell_ok("for name in $(cat listed); do topple new $name -o \"$name/my scene.json\" && cmp"
             " \"$name/my scene.json\" \"$ROOT/scenes/$name.json\" && topple check $name/my*.json"
             " || exit 1; done");
    assert_string_equal(shell_ok("topple new | awk 'NF < 3'"), "");
    assert_string_equal(shell_ok("topple new house; topple new elastic-script.json"),
                        "house.json\nelastic-script.json\nelastic-script.lua\n");
    shell_ok("topple new house -o - | cmp - house.json");
}

static void an_example_replaces_no_work_unasked(void **unused) {
    shell_ok(
        "topple new elastic-script && topple new elastic-script && echo >> elastic-script.lua");
    shell_refused("topple new elastic-script -o b.json", "elastic-script.lua: not replaced");
    shell_ok("! test -e b.json && topple new elastic-script -o b.json --force &&"
             " cmp elastic-script.lua \"$ROOT/scenes/elastic-script.lua\"");
    shell_refused("topple new house -o b.json", "b.json: not replaced");
    shell_refused("topple new hose", "the nearest is \"house\"");
    shell_refused("topple new house -o house.mp4", "must end in .json");
    shell_refused("topple new elastic-script -o -", "also needs elastic-script.lua");
    shell_refused("topple new -o c.json", "name the example");
}

static void the_schemas_and_the_reference_pages_are_fresh(void **unused) {
    shell_ok(
        "sh \"$ROOT/src/packaging/reference.sh\" \"$TOPPLE\" . && for file in *; do"
        " cmp $file \"$ROOT/docs/$file\" || { echo 'Run: make reference' >&2; exit 1; }; done");
    shell_ok("topple schema | cmp - scene.schema.json");
    shell_refused("topple schema scenes", "scene and batch");
    shell_refused("topple schema -o a.txt", ".json or .md");
}

static void the_schemas_agree_with_the_program(void **unused) {
    shell_ok("/usr/bin/python3 \"$ROOT/tests/support/try_schema.py\" \"$TOPPLE\"");
}

static void naming_a_schema_changes_nothing(void **unused) {
    write_scene("a.json", json_text("{'time': {'duration': 0}, 'bodies': [{}]}"));
    write_scene("b.json",
                json_text("{'$schema': 's.json', 'time': {'duration': 0}, 'bodies': [{}]}"));
    write_scene("j.json", json_text("{'$schema': 'b.json', 'jobs': [{'input': 'b.json'}]}"));
    shell_ok("topple simulate a.json && topple simulate b.json && cmp out/a.tpk out/b.tpk &&"
             " topple batch j.json --tasks");
}

#define INSTALL                                                                                    \
    "cd \"$ROOT\" && DESTDIR=\"$SCRATCH/it's here\" PREFIX=/opt sh src/packaging/install.sh"

static void uninstalling_removes_what_was_installed_and_no_more(void **unused) {
    shell_ok("mkdir -p \"it's here/opt/bin\" && touch \"it's here/opt/bin/other\"");
    shell_ok("umask 077; " INSTALL " install \"$TOPPLE\"");
    assert_string_equal(shell_ok("find it*/opt/share ! -perm -444"), "");
    shell_ok("cd it*/opt && bin/topple new swarm -o \"$SCRATCH/a.json\" && cd share && test -s"
             " topple/scene.schema.json -a -s doc/topple/docs/scenes.md -a -s man/man1/topple.1"
             " -a -s bash-completion/completions/topple");
    shell_ok(INSTALL " uninstall && " INSTALL " uninstall");
    assert_string_equal(shell_ok("cd it*; find . -type f -o -name '*topple*'"),
                        "./opt/bin/other\n");
}

static void the_man_page_has_every_command_and_flag(void **unused) {
    const Outcome *outcome = shell("sh \"$ROOT/src/packaging/man.sh\" \"$TOPPLE\" |"
                                   " groff -man -ww -Tascii -P-cbou -rLL=200n > page");
    assert_int_equal(outcome->status, 0);
    assert_string_equal(outcome->err, "");
    shell_ok(
        "tr -s ' \\n' ' ' < page > words; for command in $(topple --help | sed -n"
        " 's/^  \\([a-z]*\\)   *.*/\\1/p'); do topple $command --help; done | sed"
        " 's/^Usage://; s/^ *//; s/   */ /g' | sort -u > lines; test $(wc -l < lines) -gt 100 &&"
        " while IFS= read -r line; do grep -qF -e \"$line\" words || { echo \"$line\" >&2;"
        " exit 1; }; done < lines");
}

static const char *completions(const char *words) {
    return shell_ok(
        "bash -c '. \"$ROOT/src/packaging/completion.bash\"; COMP_WORDS=(topple \"$@\");"
        " COMP_CWORD=$#; _topple \"$TOPPLE\" \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\";"
        " echo \"${COMPREPLY[*]}\"' - %s",
        words);
}

static void bash_completes_commands_flags_and_choices(void **unused) {
    static const char *const cases[][2] = {
        {"mov", "movie\n"},
        {"help enc", "encode\n"},
        {"movie a.json --sam", "--samples\n"},
        {"encode a --sam", "\n"},
        {"movie --ou", "--output --outlines\n"},
        {"movie a.json --mode ''", "phong path\n"},
        {"movie a.json --quality = d", "draft\n"},
        {"movie a.json --codec =", "h264 h265 vp9\n"},
        {"movie a.json --output ''", "\n"},
        {"movie a.json --force ''", "\n"},
        {"figure str", "strip strobe\n"},
        {"new domi", "dominoes\n"},
        {"render ''", "\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(completions(cases[i][0]), cases[i][1]);
    assert_string_equal(shell_ok("ls -A"), "");
}

static void an_unpacked_archive_gives_the_same_archive(void **unused) {
    shell_ok(
        "(cd \"$ROOT\" && sh src/packaging/dist.sh t \"$SCRATCH\") && tar xf t.tar.gz && cd t &&"
        " test -f Makefile -a -f scenes/house.json -a -x .ci/run && ! test -e out/build &&"
        " touch topple && sh src/packaging/dist.sh t out && cmp out/t.tar.gz ../t.tar.gz");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_example_is_written_with_all_that_it_needs),
        SCRATCH_TEST(an_example_replaces_no_work_unasked),
        SCRATCH_TEST(the_schemas_and_the_reference_pages_are_fresh),
        SCRATCH_TEST(the_schemas_agree_with_the_program),
        SCRATCH_TEST(naming_a_schema_changes_nothing),
        SCRATCH_TEST(uninstalling_removes_what_was_installed_and_no_more),
        SCRATCH_TEST(the_man_page_has_every_command_and_flag),
        SCRATCH_TEST(bash_completes_commands_flags_and_choices),
        SCRATCH_TEST(an_unpacked_archive_gives_the_same_archive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
