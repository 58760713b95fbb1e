// The rules of LLVM's verifier, a file for each subject. checker.h says what their results mean.
#pragma once

#include "checker/checker.h"

enum { IRV_MAX_ALIGN = 33 }; // as an irv_align: 2^32 bytes

// types.c

typedef enum irv_type_ability {
  IRV_CAN_BE_ZERO = 1 << 0,
  IRV_CAN_BE_GLOBAL = 1 << 1,
  IRV_CAN_BE_LOCAL = 1 << 2,
  IRV_CAN_BE_LANE = 1 << 3,
} irv_type_ability;

bool irv_rule_compound_type(irv_checker *c, const irv_type *type);

// Checks a type and all its parts.
static inline bool irv_rule_type(irv_checker *c, const irv_type *type) {
  if (type->kind < IRV_TYPE_INT || type->kind == IRV_TYPE_POINTER) return true;
  if (type->kind == IRV_TYPE_INT && type->bits - 1 < IRV_MAX_INT_BITS) return true;
  return irv_rule_compound_type(c, type);
}

// Says whether each target type within `type` has the ability.
bool irv_rule_type_can(irv_checker *c, const irv_type *type, irv_type_ability ability);

// Says whether values of a type can be in memory. A struct with a scalable vector can only if all
// its fields are alike.
static inline bool irv_has_size(const irv_type *type) {
  for (uint32_t i = 1; type->has_scalable && i < type->num_members; i++)
    if (type->kind == IRV_TYPE_STRUCT && type->members[i] != type->members[0]) return false;
  return type->sized;
}

// Says whether an instruction can yield a value of this type.
static inline bool irv_is_first_class(const irv_type *type) {
  return type->kind != IRV_TYPE_VOID && type->kind != IRV_TYPE_FUNCTION;
}

// Says whether both are scalars, or both vectors with as many lanes.
static inline bool irv_same_lanes(const irv_type *a, const irv_type *b) {
  if (!irv_type_is_vector(a) || !irv_type_is_vector(b))
    return irv_type_is_vector(a) == irv_type_is_vector(b);
  return a->count == b->count && a->scalable == b->scalable;
}

// Says whether a type is the integer of this width.
static inline bool irv_is_int_of(const irv_type *type, uint32_t bits) {
  return irv_type_is_int(type) && type->bits == bits;
}

// constants.c

// Checks a constant and all those under it, up to globals.
void irv_rule_constant(irv_checker *c, const irv_value *constant);

// Says whether a value is an expression over numbers alone. LLVM folds one as it reads it, so it
// may stand where a number must.
bool irv_folds_to_number(const irv_value *value);

// Returns the value under pointer casts and aliases.
const irv_value *irv_strip_casts_and_aliases(const irv_value *value);

// operations.c and memory.c

// Checks the operands and result of an instruction or expression that neither calls nor branches.
// The operands are present, and as many as the opcode takes.
bool irv_rule_operation(irv_checker *c, const irv_value *user, const irv_operation *op);
bool irv_rule_memory_access(irv_checker *c, const irv_inst *inst);
bool irv_rule_swifterror_uses(irv_checker *c, const irv_value *value);

// body.c, exceptions.c

void irv_rule_body(irv_checker *c, const irv_function *function);
bool irv_rule_exception_inst(irv_checker *c, const irv_inst *inst);
void irv_rule_funclet_cycles(irv_checker *c);

// calls.c, bundles.c, inline_asm.c, intrinsics.c, intrinsic_protocols.c

bool irv_rule_call(irv_checker *c, const irv_inst *call);
bool irv_rule_bundles(irv_checker *c, const irv_inst *call);
void irv_rule_convergence(irv_checker *c);
bool irv_rule_inline_asm(irv_checker *c, const irv_inst *call, const irv_asm_spec *spec);
bool irv_rule_intrinsic_call(irv_checker *c, const irv_inst *call, const irv_function *callee);
bool irv_rule_intrinsic_protocol(irv_checker *c, const irv_inst *call, const irv_function *callee);

// Returns how many bundles of a call have the tag.
uint32_t irv_count_bundles(const irv_inst *call, const char *tag);

// Says whether a name is "llvm." and `name`, perhaps with suffixes.
bool irv_names_intrinsic(const irv_symbol *symbol, const char *name);

// Says whether a string, which may be NULL, names a rounding mode.
bool irv_is_rounding_mode(const irv_symbol *text);

// Says whether a value is a call of the intrinsic `name`, which irvet need not know.
bool irv_calls_intrinsic(const irv_value *value, const char *name);

// attributes.c, function_attributes.c

typedef enum irv_attr_owner {
  IRV_OWNER_FUNCTION,
  IRV_OWNER_INTRINSIC,
  IRV_OWNER_ASM,
} irv_attr_owner;

// Checks the attributes of a function or call of this type, but those of variadic arguments.
bool irv_rule_attributes(irv_checker *c, const irv_attr_list *list, const irv_type *type,
                         irv_attr_owner owner);
bool irv_rule_value_attributes(irv_checker *c, const irv_attr_set *set, const irv_type *type,
                               irv_attr_place place);
bool irv_rule_function_attributes(irv_checker *c, const irv_attr_list *list, const irv_type *type);

// globals.c, module_metadata.c

void irv_rule_global(irv_checker *c, const irv_global *global);
void irv_rule_module_metadata(irv_checker *c);

// metadata.c, attachments.c, tbaa.c

// Returns the integer constant that metadata names, or NULL.
static inline const irv_value *irv_md_int(const irv_md *md) {
  const irv_value *value = irv_md_value(md);
  return value && value->kind == IRV_VALUE_INT ? value : NULL;
}

// Has a node checked later, with all under it, and says whether that is news. `firm` says that it
// is not held as debug info.
bool irv_rule_reach_node(irv_checker *c, const irv_md_node *node, bool firm);

// Checks the metadata in a call's argument or a record, which may name the function's values.
bool irv_rule_local_metadata(irv_checker *c, const irv_md *md, bool firm);

// Checks every node reached so far.
void irv_rule_reached_nodes(irv_checker *c);

void irv_rule_attachments(irv_checker *c, const irv_value *owner);
bool irv_rule_scope_list(irv_checker *c, const irv_md_node *list);
bool irv_rule_tbaa(irv_checker *c, const irv_md_node *tag);

// debug_nodes.c, debug_expression.c, debug_uses.c

bool irv_rule_debug_node(irv_checker *c, const irv_md_node *node);
bool irv_rule_debug_expression(irv_checker *c, const irv_md_node *expression);
bool irv_rule_debug_fragment(irv_checker *c, const irv_md_node *variable,
                             const irv_md_node *expression);
bool irv_rule_debug_attachment(irv_checker *c, const irv_value *owner, const irv_md_node *node);
bool irv_rule_debug_assign_id(irv_checker *c, const irv_inst *inst, const irv_md_node *node);
bool irv_rule_debug_call(irv_checker *c, const irv_inst *call, const irv_function *callee);
void irv_rule_debug_records(irv_checker *c, const irv_record *first);

// Returns the subprogram that a local scope lies in, or that holds a location's code now; else
// NULL.
const irv_md_node *irv_rule_debug_home(irv_checker *c, const irv_md_node *node);

// Says whether nofpclass, as an attribute or an attachment, can speak of a value of this type.
bool irv_rule_holds_floats(const irv_type *type);
