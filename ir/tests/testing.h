// Includes cmocka, with the headers that it needs first.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// Declares a test: `IRV_TEST(adds_two_numbers) { ... }`.
#define IRV_TEST(name) static void name(void **state __attribute__((unused)))

// Fails the test unless `text` contains `part`.
void irv_assert_contains(const char *text, const char *part);
