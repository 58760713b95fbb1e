// Running irvet from tests as a user would: through a shell, in a folder of the test's own.
#pragma once

#include "ir/support/compiler.h"
#include "ir/tests/testing.h"

// For cmocka_run_group_tests(): makes and enters a temporary folder, and puts the build's irvet on
// PATH. $SOURCE and $BUILD name the two trees.
int irv_test_enter_folder(void **state);

// Leaves and removes that folder.
int irv_test_leave_folder(void **state);

// Writes a file there.
void irv_test_write(const char *path, const char *text);

// Runs a shell command. Fails the test unless it exits with `status` and its output, standard error
// included, contains `part`.
void irv_expect(int status, const char *part, const char *format, ...) IRV_PRINTF(3, 4);
