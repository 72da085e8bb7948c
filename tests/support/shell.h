// Runs the program as a user would, in a scratch folder that each test starts in.
#pragma once

#include "core/model/image.h"

typedef struct {
    int status;
    char out[1 << 16], err[1 << 13]; // the start of what was printed
} Outcome;

// A command for /bin/sh, in which `topple` is the program under test and $ROOT is the checkout.
// `differ A B` succeeds if two pictures differ in their pixels, not just in their fingerprints.
// The result lasts until the next call.
__attribute__((format(printf, 1, 2))) const Outcome *shell(const char *format, ...);

// Fails the test unless the command exits with 0. Returns its standard output.
__attribute__((format(printf, 1, 2))) const char *shell_ok(const char *format, ...);

// Fails the test unless the command exits with 2 and says this on standard error.
void shell_refused(const char *command, const char *message);

// Takes the JSON, which comes from json_text.
void write_scene(const char *path, char *json);

// The caller frees its pixels.
Image read_image(const char *path);

int enter_scratch_folder(void **unused);
int leave_scratch_folder(void **unused);

#define SCRATCH_TEST(test)                                                                         \
    cmocka_unit_test_setup_teardown(test, enter_scratch_folder, leave_scratch_folder)
