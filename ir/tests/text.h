// Reading and writing IR in tests. A failure fails the test, with the diagnostic.
#pragma once

#include "ir/tests/testing.h"
#include "ir/text/parse.h"
#include "ir/text/print.h"

// Returns the module that `text` spells. It is parsed, not checked.
irv_module *irv_test_parse(irv_context *context, const char *text);

// Likewise for one side of a pair, in whose text `<<A|B>>` reads A in the source and B in the
// target.
irv_module *irv_test_parse_side(irv_context *context, const char *text, bool is_target);

// Returns a module's text for release `llvm`, 0 for the default. The caller frees it.
char *irv_test_print(const irv_module *module, unsigned llvm);

// Returns the function called `name`.
irv_function *irv_test_function(const irv_module *module, const char *name);

// Returns the argument, block or instruction called `name`.
irv_value *irv_test_local(const irv_function *function, const char *name);

// Returns the instruction called `name`.
irv_inst *irv_test_inst(const irv_function *function, const char *name);

// Fails unless the module prints as `expected` does once parsed, so layout and comments are free.
void irv_assert_module_is(const irv_module *module, const char *expected);

// Fails unless the module's text contains `part`, or lacks it.
void irv_assert_module_has(const irv_module *module, const char *part);
void irv_assert_module_lacks(const irv_module *module, const char *part);
