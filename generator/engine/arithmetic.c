#include "generator/engine/arithmetic.h"

#include "generator/engine/constants.h"
#include "generator/engine/intrinsics.h"
#include "generator/engine/types.h"

#define EXACT_MATH ((irv_flags)(IRV_FLAG_NNAN | IRV_FLAG_NINF | IRV_FLAG_NSZ))

irv_flags irv_gen_possible_flags(const irv_gen *g, irv_opcode code, const irv_type *type) {
  const irv_flags flags = irv_opcode_flags_in(code, g->llvm) & IRV_FLAGS_OPTIONAL;
  if (!irv_type_is_float_like(type)) return flags & ~IRV_FLAGS_FAST;
  return irv_gen_has(g, IRV_GEN_INEXACT) ? flags : flags & (~IRV_FLAGS_FAST | EXACT_MATH);
}

irv_flags irv_gen_flags(irv_gen *g, irv_opcode code, const irv_type *type) {
  if (!g->flag_percent) return 0;
  irv_flags flags = 0;
  for (irv_flags rest = irv_gen_possible_flags(g, code, type); rest; rest &= rest - 1)
    if (irv_gen_percent(g, rest & -rest & g->usual_flags ? 85 : g->flag_percent))
      flags |= rest & -rest;
  return flags;
}

irv_value *irv_gen_emit_binary(irv_gen *g, irv_opcode code, irv_value *left, irv_value *right) {
  const irv_flags flags = irv_gen_flags(g, code, left->type);
  return irv_gen_keep(g, irv_build_binary(g->body.at, code, flags, left, right));
}

irv_value *irv_gen_emit_by(irv_gen *g, irv_opcode code, irv_flags flags, irv_value *left,
                           uint64_t right) {
  irv_value *constant = irv_const_int(left->type, (int64_t)right);
  return irv_gen_keep(g, irv_build_binary(g->body.at, code, flags, left, constant));
}

irv_value *irv_gen_emit_compare(irv_gen *g, irv_predicate predicate, irv_value *left,
                                irv_value *right) {
  const irv_opcode code = predicate < IRV_ICMP_EQ ? IRV_OP_FCMP : IRV_OP_ICMP;
  irv_flags flags = irv_gen_flags(g, code, left->type);
  if (code == IRV_OP_ICMP && (irv_type_is_pointer(left->type) || irv_gen_percent(g, 50))) flags = 0;
  return irv_gen_keep(g, irv_build_compare(g->body.at, predicate, flags, left, right));
}

irv_value *irv_gen_emit_cast(irv_gen *g, irv_opcode code, irv_value *value, const irv_type *to) {
  const irv_flags flags = irv_gen_flags(g, code, to);
  return irv_gen_keep(g, irv_build_cast(g->body.at, code, flags, value, to));
}

irv_value *irv_gen_emit_select(irv_gen *g, irv_value *condition, irv_value *if_true,
                               irv_value *if_false) {
  irv_value *select = irv_build_select(g->body.at, condition, if_true, if_false);
  irv_as_inst(select)->op.flags = irv_gen_flags(g, IRV_OP_SELECT, select->type);
  return irv_gen_keep(g, select);
}

// Returns how often in 100 a binary opcode that was drawn is taken.
static unsigned binary_percent(const irv_gen *g, irv_opcode code, const irv_type *type) {
  const unsigned muting = g->muted >> (code % 64) & 1 ? 10 : 1;
  if (irv_opcode_has(code, IRV_TRAIT_DIVIDES) || code == IRV_OP_FREM)
    return irv_gen_has(g, IRV_GEN_DIVISION) ? (irv_gen_width(type) > 1 ? 35 : 4) / muting : 0;
  const bool logical = code == IRV_OP_AND || code == IRV_OP_OR || code == IRV_OP_XOR;
  if (irv_gen_width(type) == 1) return logical ? 100 : 6;
  return (irv_opcode_has(code, IRV_TRAIT_SHIFTS) ? 60 : 100) / muting;
}

irv_opcode irv_gen_binary_opcode(irv_gen *g, const irv_type *type, bool total) {
  const irv_opcode first = irv_type_is_int_like(type) ? IRV_OP_ADD : IRV_OP_FADD;
  size_t count = 1;
  while (irv_opcodes[first + count].form == IRV_FORM_BINARY &&
         irv_opcodes[first + count].result == irv_opcodes[first].result)
    count++;
  for (;;) {
    const irv_opcode code = (irv_opcode)(first + irv_gen_below(g, count));
    if (total && irv_opcodes[code].traits & (IRV_TRAIT_DIVIDES | IRV_TRAIT_SHIFTS)) continue;
    if (irv_gen_percent(g, binary_percent(g, code, type))) return code;
  }
}

// A divisor that is zero or poison on every input would make the whole function undefined, so one
// that is computed is mostly made odd.
static irv_value *divisor(irv_gen *g, irv_value *left, unsigned fuel) {
  if (!fuel && irv_gen_percent(g, 60)) return irv_gen_divisor(g, left->type);
  irv_value *value = irv_gen_partner(g, left, fuel, 0);
  if (irv_gen_is_constant(value)) return irv_gen_divisor(g, left->type);
  const bool guarded =
      g->careful || (irv_as_inst(value) && irv_gen_percent(g, g->body.loop_depth ? 85 : 30));
  return guarded ? irv_gen_emit_by(g, IRV_OP_OR, 0, value, 1) : value;
}

static irv_value *amount(irv_gen *g, irv_value *left, unsigned fuel) {
  if (!fuel && !irv_gen_is_constant(left) && irv_gen_percent(g, 70))
    return irv_gen_amount(g, left->type);
  const bool masked = fuel && irv_gen_percent(g, 55);
  irv_value *value = irv_gen_value(g, left->type, fuel - masked);
  if (!masked && !g->careful) return value;
  const uint32_t power = 1U << (31 - __builtin_clz(irv_gen_width(left->type)));
  return irv_gen_emit_by(g, IRV_OP_AND, 0, value, power - 1);
}

// Most rewrites match a chain of instructions, each with a constant or an argument on one side.
static unsigned right_fuel(irv_gen *g, unsigned *fuel) {
  return irv_gen_percent(g, *fuel > 4 ? 25 : 50) ? 0 : irv_gen_share(g, fuel);
}

irv_value *irv_gen_binary(irv_gen *g, const irv_type *type, unsigned fuel) {
  const irv_opcode code = irv_gen_binary_opcode(g, type, false);
  const bool is_bool = irv_gen_width(type) == 1;
  const unsigned other_fuel = is_bool ? fuel / 2 : right_fuel(g, &fuel);
  if (is_bool) fuel -= other_fuel;
  const bool commutes = irv_opcode_has(code, IRV_TRAIT_COMMUTATIVE);
  irv_value *left = irv_gen_operand(g, type, fuel, commutes ? 2 : other_fuel ? 45 : 18);
  irv_value *right = irv_opcode_has(code, IRV_TRAIT_DIVIDES) ? divisor(g, left, other_fuel)
                     : irv_opcode_has(code, IRV_TRAIT_SHIFTS)
                         ? amount(g, left, other_fuel)
                         : irv_gen_partner(g, left, other_fuel, is_bool ? 10 : 58);
  const bool swap = !irv_opcode_has(code, IRV_TRAIT_DIVIDES) &&
                    !irv_opcode_has(code, IRV_TRAIT_SHIFTS) && irv_gen_percent(g, 18);
  return irv_gen_emit_binary(g, code, swap ? right : left, swap ? left : right);
}

irv_predicate irv_gen_predicate(irv_gen *g, const irv_type *type) {
  if (irv_type_is_float_like(type)) {
    if (irv_gen_percent(g, 2)) return irv_gen_percent(g, 50) ? IRV_FCMP_FALSE : IRV_FCMP_TRUE;
    // Programs write these far more than the rest, so passes look for them first.
    if (irv_gen_percent(g, 25)) return irv_gen_percent(g, 50) ? IRV_FCMP_OLT : IRV_FCMP_OGT;
    return (irv_predicate)(IRV_FCMP_OEQ + irv_gen_below(g, IRV_FCMP_TRUE - IRV_FCMP_OEQ));
  }
  const size_t count = irv_gen_percent(g, 15) ? 2 : IRV_ICMP_SLE - IRV_ICMP_EQ + 1;
  return (irv_predicate)(IRV_ICMP_EQ + irv_gen_below(g, count));
}

// Returns a type of `domain` with the lanes of `shape`, mostly one that some value in scope has.
static const irv_type *source_type(irv_gen *g, irv_domain domain, const irv_type *shape) {
  const irv_type *type = irv_gen_percent(g, 60) ? irv_gen_type_in_scope(g, domain, shape) : NULL;
  if (type) return type;
  return irv_type_with_scalar(shape, domain == IRV_DOMAIN_FLOAT ? irv_gen_float_type(g)
                                                                : irv_gen_int_type(g));
}

irv_value *irv_gen_compare(irv_gen *g, const irv_type *type, unsigned fuel) {
  const bool floats = irv_gen_maybe(g, IRV_GEN_FLOATS, g->focus & IRV_GEN_FLOATS ? 88 : 45);
  const irv_type *compared = source_type(g, floats ? IRV_DOMAIN_FLOAT : IRV_DOMAIN_INT, type);
  const unsigned other_fuel = right_fuel(g, &fuel);
  irv_value *left = irv_gen_value(g, compared, fuel);
  irv_value *right = irv_gen_partner(g, left, other_fuel, 66);
  const bool swap = irv_gen_percent(g, 10);
  return irv_gen_emit_compare(g, irv_gen_predicate(g, compared), swap ? right : left,
                              swap ? left : right);
}

irv_value *irv_gen_negation(irv_gen *g, const irv_type *type, unsigned fuel) {
  irv_value *value = irv_gen_value(g, type, fuel);
  if (irv_type_is_float_like(type)) {
    const irv_flags flags = irv_gen_flags(g, IRV_OP_FNEG, type);
    return irv_gen_keep(g, irv_build_unary(g->body.at, IRV_OP_FNEG, flags, value));
  }
  const irv_type *scalar = irv_type_scalar(type);
  if (scalar->bits > 1 && irv_gen_percent(g, 50))
    return irv_gen_emit_binary(g, IRV_OP_SUB, irv_gen_spread(g, type, irv_const_null(scalar)),
                               value);
  return irv_gen_emit_binary(g, IRV_OP_XOR, value,
                             irv_gen_spread(g, type, irv_const_all_ones(scalar)));
}

// Writes a select whose arms are what its condition compares, or nearly.
static irv_value *select_of_compared(irv_gen *g, const irv_type *type, unsigned fuel) {
  const unsigned other_fuel = right_fuel(g, &fuel);
  irv_value *arms[2] = {irv_gen_value(g, type, fuel)};
  arms[1] = irv_gen_partner(g, arms[0], other_fuel, 35);
  irv_value *test = irv_gen_emit_compare(g, irv_gen_predicate(g, type), arms[0], arms[1]);
  if (irv_gen_percent(g, 25)) arms[1] = irv_gen_partner(g, arms[1], 0, 60);
  const bool swap = irv_gen_percent(g, 50);
  return irv_gen_emit_select(g, test, arms[swap], arms[!swap]);
}

irv_value *irv_gen_select(irv_gen *g, const irv_type *type, unsigned fuel) {
  const bool is_number = irv_type_is_float_like(type) || irv_type_is_int_like(type);
  if (is_number && irv_gen_width(type) > 1 && irv_gen_percent(g, 25))
    return select_of_compared(g, type, fuel ? fuel - 1 : 0);
  const bool by_lane = irv_type_is_vector(type) && irv_gen_percent(g, 75);
  const irv_type *test_type = by_lane ? irv_type_with_scalar(type, g->bool_type) : g->bool_type;
  unsigned test_fuel = irv_gen_share(g, &fuel);
  if (!test_fuel && irv_gen_percent(g, 50)) test_fuel = 1;
  // Whichever is written second can use what the first was made of.
  irv_value *condition = irv_gen_percent(g, 60) ? irv_gen_value(g, test_type, test_fuel) : NULL;
  irv_value *first = irv_gen_operand(g, type, irv_gen_share(g, &fuel), 20);
  irv_value *second = irv_gen_is_constant(first) && !fuel && irv_gen_percent(g, 50)
                          ? irv_gen_constant(g, type)
                          : irv_gen_partner(g, first, fuel, 40);
  if (!condition) condition = irv_gen_operand(g, test_type, test_fuel, by_lane ? 30 : 2);
  const bool swap = irv_gen_percent(g, 50);
  return irv_gen_emit_select(g, condition, swap ? second : first, swap ? first : second);
}

irv_value *irv_gen_short_circuit(irv_gen *g, const irv_type *type, unsigned fuel) {
  irv_value *first = irv_gen_value(g, type, fuel - fuel / 2);
  irv_value *second = irv_gen_partner(g, first, IRV_MAX(fuel / 2, 1), 0);
  const bool is_or = irv_gen_percent(g, 50), inverted = irv_gen_percent(g, 12);
  irv_value *settled = irv_gen_spread(g, type, irv_const_bool(g->context, is_or != inverted));
  return irv_gen_emit_select(g, first, is_or ? settled : second, is_or ? second : settled);
}

// Returns a type that `code` can cast to `type`, or NULL.
static const irv_type *cast_source(irv_gen *g, irv_opcode code, const irv_type *type) {
  const irv_opcode_info *info = &irv_opcodes[code];
  if (info->result == IRV_DOMAIN_ANY || !irv_domain_holds(info->result, type)) return NULL;
  if (info->traits & (IRV_TRAIT_NARROWS | IRV_TRAIT_WIDENS))
    return irv_gen_resized_type(g, type, info->traits & IRV_TRAIT_NARROWS);
  if (info->operand == IRV_DOMAIN_POINTER || !irv_gen_has(g, IRV_GEN_FLOATS)) return NULL;
  return source_type(g, info->operand, type);
}

irv_value *irv_gen_cast(irv_gen *g, const irv_type *type, unsigned fuel) {
  for (unsigned try = 0; try < 12; try++) {
    const irv_opcode code =
        (irv_opcode)(IRV_OP_TRUNC + irv_gen_below(g, IRV_OP_SITOFP - IRV_OP_TRUNC + 1));
    const irv_type *from = cast_source(g, code, type);
    if (!from) continue;
    irv_value *value = fuel && irv_gen_percent(g, 25) ? irv_gen_cast(g, from, fuel - 1) : NULL;
    return irv_gen_emit_cast(g, code, value ? value : irv_gen_value(g, from, fuel), type);
  }
  return NULL;
}

// Returns a number of `bits` bits, or NULL.
static const irv_type *number_of_width(irv_gen *g, uint64_t bits) {
  if ((bits == 16 || bits == 32 || bits == 64) && irv_gen_maybe(g, IRV_GEN_FLOATS, 50))
    return irv_type_simple(g->context, bits == 16   ? IRV_TYPE_HALF
                                       : bits == 32 ? IRV_TYPE_FLOAT
                                                    : IRV_TYPE_DOUBLE);
  return bits <= 128 ? irv_type_int(g->context, (uint32_t)bits) : NULL;
}

irv_value *irv_gen_bitcast(irv_gen *g, const irv_type *type, unsigned fuel) {
  const uint64_t bits = irv_type_primitive_bits(type);
  uint32_t lanes = irv_gen_lanes(type);
  bool is_vector = irv_type_is_vector(type);
  if (irv_gen_maybe(g, IRV_GEN_VECTORS, 75)) {
    lanes = 1U << irv_gen_below(g, 4);
    is_vector = lanes > 1;
  }
  const irv_type *from = bits % lanes ? NULL : number_of_width(g, bits / lanes);
  if (from && is_vector) from = irv_type_vector(from, lanes, false);
  if (!from || from == type) return NULL;
  return irv_gen_emit_cast(g, IRV_OP_BITCAST, irv_gen_value(g, from, fuel), type);
}

irv_value *irv_gen_freeze(irv_gen *g, const irv_type *type, unsigned fuel) {
  irv_value *value = irv_gen_operand(g, type, fuel, 5);
  return irv_gen_keep(g, irv_build_unary(g->body.at, IRV_OP_FREEZE, 0, value));
}

irv_value *irv_gen_extract_value(irv_gen *g, const irv_type *type, unsigned fuel) {
  uint32_t index;
  const irv_type *whole = irv_gen_aggregate_with(g, type, &index);
  irv_value *aggregate = irv_gen_value(g, whole, fuel);
  return irv_gen_keep(g, irv_build_extract_value(g->body.at, aggregate, index));
}

irv_value *irv_gen_insert_value(irv_gen *g, const irv_type *type, unsigned fuel) {
  const uint32_t index = irv_gen_below(g, type->count);
  irv_value *aggregate = irv_gen_operand(g, type, irv_gen_share(g, &fuel), 60);
  irv_value *member = irv_gen_operand(g, irv_type_member(type, index), fuel, 20);
  return irv_gen_keep(g, irv_build_insert_value(g->body.at, aggregate, member, index));
}

void irv_gen_assume(irv_gen *g, unsigned fuel) {
  const irv_type *type = source_type(g, IRV_DOMAIN_INT, g->bool_type);
  irv_value *value = irv_gen_value(g, type, irv_gen_below(g, IRV_MIN(fuel, 1) + 1));
  if (irv_gen_is_constant(value) || g->body.loop_depth || g->body.call_depth) return;
  // A second assumption often contradicts the first.
  if (irv_gen_percent(g, 70)) g->features &= ~(irv_gen_features)IRV_GEN_ASSUMES;
  irv_value *bound = irv_gen_partner(g, value, 0, 75);
  if (bound == value || bound->kind == IRV_VALUE_POISON || bound->kind == IRV_VALUE_UNDEF) return;
  // What is assumed should be true of some input: of zero, if the bound is a number.
  irv_predicate predicate = irv_gen_predicate(g, type);
  if (bound->kind == IRV_VALUE_INT && irv_as_inst(value) &&
      !irv_gen_holds(predicate, 0, irv_gen_bits_of(bound)))
    predicate = irv_predicate_inverse(predicate);
  irv_value *truth = irv_gen_keep(g, irv_build_compare(g->body.at, predicate, 0, value, bound));
  irv_gen_emit_intrinsic(g, IRV_INTRINSIC_ASSUME, NULL, &truth);
}
