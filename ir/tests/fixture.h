// Tests of the library that each get a context, which is audited when they end.
#pragma once

#include "ir/tests/text.h"

// Declares a test whose body has `irv_context *context`. List it with cmocka_unit_test().
#define IRV_CONTEXT_TEST(name) \
  static void name##_body(irv_context *context); \
  IRV_TEST(name) { irv_test_in_context(name##_body); } \
  static void name##_body(irv_context *context)

// Runs `body` in a new context, then fails unless the context's tables and each module's links
// hold.
void irv_test_in_context(void (*body)(irv_context *context));

// Fails unless the module keeps every invariant.
void irv_assert_valid(const irv_module *module);

// Returns the constant that `text` spells, as "i8 -1".
irv_value *irv_test_constant(irv_module *module, const char *text);

// Returns the global called `name`.
irv_value *irv_test_global(const irv_module *module, const char *name);

// Fails unless metadata prints as `expected`.
void irv_assert_md_is(const irv_md *md, const char *expected);
