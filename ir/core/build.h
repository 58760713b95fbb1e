// Shorthands for irv_inst_create(). Each makes one instruction at `at` and returns its value.
// Nothing is folded.
#pragma once

#include "ir/core/inst.h"

// Any instruction whose type irv_operation_result_type() can tell.
irv_value *irv_build(irv_position at, const irv_operation *operation, irv_value *const *operands,
                     size_t count);

irv_value *irv_build_unary(irv_position at, irv_opcode code, irv_flags flags, irv_value *value);
irv_value *irv_build_binary(irv_position at, irv_opcode code, irv_flags flags, irv_value *left,
                            irv_value *right);
irv_value *irv_build_cast(irv_position at, irv_opcode code, irv_flags flags, irv_value *value,
                          const irv_type *to);
// icmp or fcmp, as the predicate says.
irv_value *irv_build_compare(irv_position at, irv_predicate predicate, irv_flags flags,
                             irv_value *left, irv_value *right);
irv_value *irv_build_select(irv_position at, irv_value *condition, irv_value *if_true,
                            irv_value *if_false);
// A phi with no edges yet.
irv_value *irv_build_phi(irv_position at, const irv_type *type);
irv_value *irv_build_extract_value(irv_position at, irv_value *aggregate, uint64_t index);
irv_value *irv_build_insert_value(irv_position at, irv_value *aggregate, irv_value *element,
                                  uint64_t index);

// Alignments are in bytes. The alloca holds one `type`, in address space 0.
irv_value *irv_build_alloca(irv_position at, const irv_type *type, uint64_t align);
irv_value *irv_build_load(irv_position at, const irv_type *type, irv_value *pointer,
                          uint64_t align);
irv_value *irv_build_store(irv_position at, irv_value *value, irv_value *pointer, uint64_t align);

// A direct call, with the callee's calling convention.
irv_value *irv_build_call(irv_position at, irv_function *callee, irv_value *const *arguments,
                          size_t count);

// Terminators. `at` must be in a block. `value` is NULL for `ret void`; the switch has no case yet.
irv_value *irv_build_ret(irv_position at, irv_value *value);
irv_value *irv_build_br(irv_position at, irv_block *to);
irv_value *irv_build_cond_br(irv_position at, irv_value *condition, irv_block *if_true,
                             irv_block *if_false);
irv_value *irv_build_switch(irv_position at, irv_value *condition, irv_block *otherwise);
irv_value *irv_build_unreachable(irv_position at);
