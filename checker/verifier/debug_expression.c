// DIExpressions: their operations, and the fragment of a variable that they describe.
#include "checker/verifier/rules.h"

#include "ir/core/debug_info.h"

#define OP(name) IRV_DW_OP_##name

// The operations that may stand anywhere.
static bool is_plain(uint64_t op) {
  static const uint16_t plain[] = {OP(deref),
                                   OP(plus_uconst),
                                   OP(constu),
                                   OP(consts),
                                   OP(plus),
                                   OP(minus),
                                   OP(mul),
                                   OP(div),
                                   OP(mod),
                                   OP(or),
                                   OP(and),
                                   OP(xor),
                                   OP(not),
                                   OP(neg),
                                   OP(abs),
                                   OP(shl),
                                   OP(shr),
                                   OP(shra),
                                   OP(eq),
                                   OP(ne),
                                   OP(gt),
                                   OP(ge),
                                   OP(lt),
                                   OP(le),
                                   OP(dup),
                                   OP(over),
                                   OP(rot),
                                   OP(lit0),
                                   OP(regx),
                                   OP(bregx),
                                   OP(xderef),
                                   OP(deref_size),
                                   OP(push_object_address),
                                   OP(LLVM_arg),
                                   OP(LLVM_convert),
                                   OP(LLVM_tag_offset),
                                   OP(LLVM_implicit_pointer),
                                   OP(LLVM_extract_bits_sext),
                                   OP(LLVM_extract_bits_zext)};
  for (size_t i = 0; i < IRV_COUNT_OF(plain); i++)
    if (op == plain[i]) return true;
  return false;
}

bool irv_rule_debug_expression(irv_checker *c, const irv_md_node *expression) {
  const uint64_t *elements = irv_node_numbers(expression);
  const size_t count = expression->num_numbers;
  const size_t start = count > 2 && elements[0] == OP(LLVM_arg) && !elements[1] ? 2 : 0;
  for (size_t i = 0, next; i < count; i = next) {
    const uint64_t op = elements[i];
    next = i + 1 + irv_dwarf_op_arguments(op);
    IRV_REQUIRE(next <= count, DEBUG_EXPRESSION, "its last operation lacks arguments");
    // What follows a register is the back end's concern.
    if (op >= OP(reg0) && op <= OP(breg31)) return true;
    IRV_REQUIRE(op == OP(LLVM_fragment)      ? next == count
                : op == OP(stack_value)      ? next == count || elements[next] == OP(LLVM_fragment)
                : op == OP(LLVM_entry_value) ? i == start && elements[i + 1] == 1
                : op == OP(swap)             ? count > 1
                                             : is_plain(op),
                DEBUG_EXPRESSION, "the operation at element %zu cannot stand there", i);
  }
  return true;
}

// Returns a variable's size, through typedefs and qualifiers, or 0 if that is not known.
static uint64_t bits_of(const irv_md_node *variable) {
  irv_cycle_guard guard = {0};
  const irv_md_node *type = irv_di_node(variable, IRV_DI_TYPE);
  for (; type && !irv_cycle_found(&guard, type); type = irv_di_node(type, IRV_DI_BASE_TYPE)) {
    int64_t bits = 0;
    if (irv_di_constant(type, IRV_DI_SIZE, &bits) && bits) return (uint64_t)bits;
    if (type->kind != IRV_NODE_DERIVED_TYPE) break;
  }
  return 0;
}

bool irv_rule_debug_fragment(irv_checker *c, const irv_md_node *variable,
                             const irv_md_node *expression) {
  const size_t count = expression ? expression->num_numbers : 0;
  if (count < 3) return true;
  const uint64_t *elements = irv_node_numbers(expression);
  size_t at = 0;
  while (at < count - 3) at += 1 + irv_dwarf_op_arguments(elements[at]);
  if (at != count - 3 || elements[at] != OP(LLVM_fragment)) return true;
  const uint64_t bits = bits_of(variable);
  const uint64_t offset = elements[at + 1];
  const uint64_t size = elements[at + 2];
  IRV_REQUIRE(!bits || (size < bits && offset <= bits - size), DEBUG_FRAGMENT,
              "a fragment must be a part of its variable, and not the whole");
  return true;
}
