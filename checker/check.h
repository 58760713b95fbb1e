// Checking IR: LLVM's rules for what text can say, and the library's own for what it cannot.
// Every invariant has a stable name; invariant.h lists them.
#pragma once

#include "checker/invariant.h"
#include "ir/core/module.h"
#include "ir/support/buffer.h"
#include "ir/support/vec.h"

// A set of irv_check_group chooses what is checked.
typedef enum irv_check_group {
  IRV_CHECK_RULES = 1 << 0,      // what LLVM's verifier demands, debug info aside
  IRV_CHECK_DEBUG_INFO = 1 << 1, // what it demands of debug info
  IRV_CHECK_LINKS = 1 << 2,      // use lists, parent links and names, in what is checked
  IRV_CHECK_CONTEXT = 1 << 3,    // the whole context's tables, handles and attachments
  IRV_CHECK_DEFAULT = IRV_CHECK_RULES | IRV_CHECK_DEBUG_INFO | IRV_CHECK_LINKS,
  IRV_CHECK_ALL = IRV_CHECK_DEFAULT | IRV_CHECK_CONTEXT,
} irv_check_group;

// Zero is the default throughout, and NULL stands for all zero.
typedef struct irv_check_options {
  unsigned groups; // a set of irv_check_group; 0 for IRV_CHECK_DEFAULT
  // The release whose rules apply, such as that of the `opt` that wrote the IR; 0 for the newest.
  // A rule that came later is not applied.
  unsigned llvm;
  size_t limit; // stop recording after this many errors, and this many debug-info faults; 0 for 20
} irv_check_options;

// One broken invariant. The pointers hold until the IR changes; the strings are the list's own.
typedef struct irv_failure {
  irv_invariant invariant;
  const char *name; // the invariant's stable name, as "phi-incoming"
  bool debug_info;  // a fault of debug info, which in a user's file is only a warning
  char *message;
  char *where;                  // as "@f, block %loop, %x = add"; "" for the module or context
  const irv_function *function; // NULL outside any
  const irv_value *value;       // the instruction, block, argument or global; may be NULL
  const irv_md_node *node;      // the metadata at fault; may be NULL
} irv_failure;

// A zeroed one is empty.
typedef IRV_VEC(irv_failure) irv_failures;

// Checks a module, in time linear in its size and that of all it reaches. Appends to `failures`,
// which may be NULL, and returns whether it found none, of debug info or otherwise.
bool irv_check_module(const irv_module *module, const irv_check_options *options,
                      irv_failures *failures);

// As irv_check_module(), for one function and the constants and metadata that it reaches.
bool irv_check_function(const irv_function *function, const irv_check_options *options,
                        irv_failures *failures);

// As irv_check_module(), for IRV_CHECK_CONTEXT alone. Every instruction of the context must be in
// a module, or its attachments count as leaked.
bool irv_check_context(const irv_context *context, irv_failures *failures);

// Returns the first failure that is no fault of debug info, or NULL.
const irv_failure *irv_failures_first_error(const irv_failures *failures);

// Appends one line, without its newline: "WHERE: MESSAGE [NAME]".
void irv_failure_describe(irv_buffer *out, const irv_failure *failure);

// Releases the list and leaves it empty.
void irv_failures_free(irv_failures *failures);
