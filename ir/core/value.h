// Values and their use lists. Every kind of value starts with an irv_value, so `&inst->value`
// goes up, and a checked irv_as_...() goes down.
#pragma once

#include "ir/core/type.h"

typedef enum IRV_PACKED irv_value_kind {
  IRV_VALUE_INST,
  IRV_VALUE_ARGUMENT,
  IRV_VALUE_BLOCK,
  IRV_VALUE_INLINE_ASM,
  IRV_VALUE_METADATA, // metadata as a call's argument
  // All that follow are constants.
  IRV_VALUE_PLACEHOLDER, // stands for a value, of any kind, that is not defined yet
  IRV_VALUE_FUNCTION,
  IRV_VALUE_VARIABLE,
  IRV_VALUE_ALIAS,
  IRV_VALUE_IFUNC,
  // All that follow are uniqued.
  IRV_VALUE_INT,
  IRV_VALUE_FLOAT,
  IRV_VALUE_NULL, // null, zeroinitializer or none; never of integer or floating-point type
  IRV_VALUE_UNDEF,
  IRV_VALUE_POISON,
  IRV_VALUE_DATA,                 // an array of plain numbers, packed
  IRV_VALUE_AGGREGATE,            // any other array, struct or fixed vector; operands: the elements
  IRV_VALUE_SPLAT,                // a scalable vector; operand: the element
  IRV_VALUE_EXPR,                 // a constant expression; operands as in the instruction
  IRV_VALUE_BLOCK_ADDRESS,        // operands: function, block
  IRV_VALUE_DSO_LOCAL_EQUIVALENT, // operand: the global
  IRV_VALUE_NO_CFI,               // operand: the global
  IRV_VALUE_PTRAUTH,              // operands: as written, optional ones included
} irv_value_kind;

// One operand slot of `user`, linked into the use list of the value that it holds.
struct irv_use {
  irv_value *value; // NULL only in a global's unset slot
  irv_value *user;
  irv_use *next;
  irv_use **previous; // the link that points here
};

struct irv_value {
  const irv_type *type;
  irv_use *uses;          // newest first
  const irv_symbol *name; // NULL if unnamed
  irv_use *operands;
  uint32_t num_operands;
  uint32_t operand_capacity;
  // An instruction, argument or block: its number, after irv_function_number(). A uniqued
  // constant: the hash that it is filed under.
  uint32_t index;
  irv_value_kind kind;
  bool has_handle; // metadata names it
  bool unfiled;    // a constant that is being re-uniqued; false between calls
};

// Visits each use of a value. The body must not change the list.
#define IRV_FOR_EACH_USE(use, of) for (irv_use *use = (of)->uses; use; use = use->next)

// Returns operand `index` of a user.
static inline irv_value *irv_operand(const irv_value *user, size_t index) {
  assert(index < user->num_operands);
  return user->operands[index].value;
}

// Returns which of its user's operands `use` is.
static inline uint32_t irv_use_index(const irv_use *use) {
  return (uint32_t)(use - use->user->operands);
}

// Returns the context that a value lives in.
static inline irv_context *irv_value_context(const irv_value *value) {
  return value->type->context;
}

// Tests of a value's kind. Globals, functions among them, are constants.
static inline bool irv_is_constant(const irv_value *value) {
  return value->kind >= IRV_VALUE_PLACEHOLDER;
}
static inline bool irv_is_uniqued(const irv_value *value) { return value->kind >= IRV_VALUE_INT; }
static inline bool irv_is_global(const irv_value *value) {
  return value->kind >= IRV_VALUE_FUNCTION && value->kind <= IRV_VALUE_IFUNC;
}
static inline bool irv_is_local(const irv_value *value) { return value->kind <= IRV_VALUE_BLOCK; }

// Each returns the value as that kind, or NULL if it is NULL or of another kind.
static inline irv_inst *irv_as_inst(const irv_value *value) {
  return value && value->kind == IRV_VALUE_INST ? (irv_inst *)value : NULL;
}
static inline irv_argument *irv_as_argument(const irv_value *value) {
  return value && value->kind == IRV_VALUE_ARGUMENT ? (irv_argument *)value : NULL;
}
static inline irv_block *irv_as_block(const irv_value *value) {
  return value && value->kind == IRV_VALUE_BLOCK ? (irv_block *)value : NULL;
}
static inline irv_function *irv_as_function(const irv_value *value) {
  return value && value->kind == IRV_VALUE_FUNCTION ? (irv_function *)value : NULL;
}
static inline irv_global *irv_as_global(const irv_value *value) {
  return value && irv_is_global(value) ? (irv_global *)value : NULL;
}

// Says whether exactly one operand holds the value.
static inline bool irv_value_has_one_use(const irv_value *value) {
  return value->uses && !value->uses->next;
}

// Counts the operands that hold the value. Metadata that names it is no use.
size_t irv_value_count_uses(const irv_value *value);

// Returns the function that an instruction, argument or block is in, or NULL.
irv_function *irv_value_function(const irv_value *value);

// Sets an operand of an instruction or a global. Uniqued constants are immutable.
void irv_set_operand(irv_value *user, size_t index, irv_value *value);

// The plain RAUW: each use of `old` becomes a use of `replacement`, which has the same type, and
// each metadata handle follows. No attachment moves. Constants over `old` are re-uniqued; one that
// now equals another is merged into it and freed. If constants use `old`, `replacement` must be a
// constant that is not built on `old`. `old` must not be a uniqued constant that others contain
// unless the caller means every occurrence in the context.
void irv_replace_all_uses(irv_value *old, irv_value *replacement);

// Names an instruction, argument, block or global; NULL removes the name. A name that is taken in
// the function or module gets a numeric suffix: compare `value->name` to find out.
void irv_value_set_name(irv_value *value, const irv_symbol *name);

// As irv_value_set_name(), for a C string. NULL and "" remove the name.
void irv_value_set_name_text(irv_value *value, const char *name);

// Returns a new placeholder, for a forward reference. It may stand in any operand, a constant's
// too, until it is resolved.
irv_value *irv_placeholder_create(const irv_type *type);

// Replaces all uses of a placeholder with `definition`, and frees it.
void irv_placeholder_resolve(irv_value *placeholder, irv_value *definition);
