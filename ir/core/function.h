// Functions and their arguments.
#pragma once

#include "ir/core/attribute.h"
#include "ir/core/block.h"
#include "ir/core/global.h"
#include "ir/core/intrinsic.h"
#include "ir/support/table.h"

struct irv_argument {
  irv_value value; // its index is always its position
  irv_function *function;
};

// A function's operands. Each may be NULL.
typedef enum irv_function_operand {
  IRV_FUNCTION_PERSONALITY,
  IRV_FUNCTION_PREFIX,
  IRV_FUNCTION_PROLOGUE,
  IRV_NUM_FUNCTION_OPERANDS
} irv_function_operand;

// The named values of one function or module.
typedef struct irv_names {
  irv_table values;
  uint32_t last_suffix;
} irv_names;

struct irv_function {
  irv_global global;
  irv_block *first; // the entry; NULL in a declaration
  irv_block *last;
  irv_argument *arguments;
  uint32_t num_arguments;
  irv_intrinsic intrinsic; // from its name
  irv_names names;
  bool numbered;       // the two counts and every local's index are up to date
  uint32_t num_blocks; // after irv_function_number()
  uint32_t num_values; // likewise: arguments and instructions
};

#define IRV_FOR_EACH_BLOCK(block, function) \
  for (irv_block *block = (function)->first; block; block = block->next)

// Returns a new declaration at the end of a module, in address space 0. `name` may be NULL.
irv_function *irv_function_create(irv_module *module, const char *name, const irv_type *type);

// Returns a function as a value.
static inline irv_value *irv_function_value(const irv_function *function) {
  return (irv_value *)&function->global.value;
}

// Returns its function type.
static inline const irv_type *irv_function_type(const irv_function *function) {
  return function->global.value_type;
}

// Returns argument `index`.
static inline irv_value *irv_function_argument(const irv_function *function, size_t index) {
  assert(index < function->num_arguments);
  return &function->arguments[index].value;
}

// Says whether the function itself has this attribute.
static inline bool irv_function_has_attr(const irv_function *function, irv_attr_kind kind) {
  return irv_attr_has(irv_attrs_of_function(function->global.props.attrs), kind);
}

// Gives blocks the indices from 0 in order, and arguments then instructions likewise, so that
// analyses can use arrays. The numbers hold until a block or instruction is added, moved or
// removed. They are a cache, so this takes a const function, and is free when they still hold.
void irv_function_number(const irv_function *function);

// Returns the argument, block or instruction called `name`, or NULL.
irv_value *irv_function_find(const irv_function *function, const irv_symbol *name);

// Frees the body, leaving a declaration with its linkage, operands and attachments as they were.
void irv_function_clear_body(irv_function *function);
