// Instructions: making, placing and changing them. opcode.h lays out each one's operands.
#pragma once

#include "ir/core/operation.h"

struct irv_inst {
  irv_value value;
  irv_block *block; // NULL while it is in none
  irv_inst *previous;
  irv_inst *next;
  irv_attachment *attachments;
  irv_record *records; // the debug records just before it
  irv_operation op;    // callers may change its fields, but for `code`
};

// A place for an instruction: before `before`, or at the end of `block` if that is NULL. A zeroed
// position is nowhere.
typedef struct irv_position {
  irv_block *block;
  irv_inst *before;
} irv_position;

#define IRV_NOWHERE ((irv_position){0})

// Each returns that position. What is put before an instruction goes before its records too.
static inline irv_position irv_before(irv_inst *inst) { return (irv_position){inst->block, inst}; }
static inline irv_position irv_after(const irv_inst *inst) {
  return (irv_position){inst->block, inst->next};
}
static inline irv_position irv_at_end(irv_block *block) { return (irv_position){block, NULL}; }

// Returns a new instruction of result type `type`, placed at `position`. Nothing is checked or
// folded. build.h has shorthands.
irv_inst *irv_inst_create(irv_position position, const irv_operation *operation,
                          const irv_type *type, irv_value *const *operands, size_t count);

// Returns an unnamed copy, in no block, with the operands, flags, attachments and location.
irv_inst *irv_inst_clone(const irv_inst *inst);

// Places an instruction that is in no block.
void irv_inst_insert(irv_inst *inst, irv_position position);

// Takes an instruction out of its block. It keeps its operands, uses and name.
void irv_inst_remove(irv_inst *inst);

// Moves an instruction to `position`, in any function.
void irv_inst_move(irv_inst *inst, irv_position position);

// Frees an instruction, in a block or not. Nothing but itself may use it.
void irv_inst_erase(irv_inst *inst);

// Returns operand `index`.
static inline irv_value *irv_inst_operand(const irv_inst *inst, size_t index) {
  return irv_operand(&inst->value, index);
}

// Appends an operand, as to a phi, switch or landingpad. Pointers to its irv_uses become invalid.
void irv_inst_append_operand(irv_inst *inst, irv_value *operand);

// Removes `count` operands from `first` on, keeping the order of the rest.
void irv_inst_remove_operands(irv_inst *inst, size_t first, size_t count);

// Returns the opcode's spelling.
static inline const char *irv_inst_name(const irv_inst *inst) {
  return irv_opcodes[inst->op.code].name;
}

// Says whether it ends a block.
static inline bool irv_inst_is_terminator(const irv_inst *inst) {
  return irv_opcode_has(inst->op.code, IRV_TRAIT_TERMINATOR);
}

// Says whether it may carry fast-math flags, given its opcode and type.
bool irv_inst_takes_fast_math(const irv_inst *inst);

// Returns its fast-math flags.
static inline irv_flags irv_inst_fast_math(const irv_inst *inst) {
  return inst->op.flags & IRV_FLAGS_FAST;
}

// Makes its fast-math flags exactly `flags`, which it must be able to carry.
void irv_inst_set_fast_math(irv_inst *inst, irv_flags flags);

// Makes the fast-math flags of `to` those of `from`.
void irv_inst_copy_fast_math(irv_inst *to, const irv_inst *from);

// Returns how many successors it has: 0 unless it is a terminator. One block may be several.
uint32_t irv_inst_num_successors(const irv_inst *inst);

// Returns the index of the operand that is successor `index`. A switch's default is successor 0.
uint32_t irv_inst_successor_operand(const irv_inst *inst, size_t index);

// Returns successor `index`.
static inline irv_block *irv_inst_successor(const irv_inst *inst, size_t index) {
  return irv_as_block(irv_inst_operand(inst, irv_inst_successor_operand(inst, index)));
}

// A phi's incoming edges: how many, and the value and block of each.
static inline uint32_t irv_phi_count(const irv_inst *phi) { return phi->value.num_operands / 2; }
static inline irv_value *irv_phi_value(const irv_inst *phi, size_t index) {
  return irv_inst_operand(phi, 2 * index);
}
static inline irv_block *irv_phi_block(const irv_inst *phi, size_t index) {
  return irv_as_block(irv_inst_operand(phi, 2 * index + 1));
}

// Adds an incoming edge to a phi.
void irv_phi_add(irv_inst *phi, irv_value *value, irv_block *from);

// Returns the value that a phi takes from `from`, or NULL.
irv_value *irv_phi_value_from(const irv_inst *phi, const irv_block *from);

// A switch's cases, the default aside: how many, and the constant and block of each.
static inline uint32_t irv_switch_count(const irv_inst *inst) {
  return inst->value.num_operands / 2 - 1;
}
static inline irv_value *irv_switch_value(const irv_inst *inst, size_t index) {
  return irv_inst_operand(inst, 2 * index + 2);
}
static inline irv_block *irv_switch_block(const irv_inst *inst, size_t index) {
  return irv_as_block(irv_inst_operand(inst, 2 * index + 3));
}

// Adds a case to a switch.
void irv_switch_add(irv_inst *inst, irv_value *constant, irv_block *to);

// Says whether a landingpad's clause takes every exception: `catch ptr null`, or an empty filter.
static inline bool irv_clause_takes_all(const irv_value *clause) {
  return irv_type_is_pointer(clause->type) ? clause->kind == IRV_VALUE_NULL : !clause->type->count;
}
