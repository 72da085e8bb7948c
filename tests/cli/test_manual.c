// The manual and the help say what the program does.
#include "tests/support/check.h"
#include "tests/support/shell.h"

#define CHECK_MANUAL "python3 \"$ROOT/tests/support/manual.py\" "

static void links_and_pictures_are_there(void **unused) { shell_ok(CHECK_MANUAL "links"); }

static void the_flags_and_make_targets_match_the_program(void **unused) {
    shell_ok(CHECK_MANUAL "flags");
}

static void every_help_has_an_example_that_works(void **unused) {
    shell_ok(CHECK_MANUAL "examples");
}

static void the_commands_on_every_page_work(void **unused) { shell_ok(CHECK_MANUAL "commands"); }

static void csv_columns_are_listed_in_file_order(void **unused) {
    shell_ok(CHECK_MANUAL "columns");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(links_and_pictures_are_there),
        SCRATCH_TEST(the_flags_and_make_targets_match_the_program),
        SCRATCH_TEST(every_help_has_an_example_that_works),
        SCRATCH_TEST(the_commands_on_every_page_work),
        SCRATCH_TEST(csv_columns_are_listed_in_file_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
