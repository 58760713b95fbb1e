// Edits of what an instruction computes: its flags, its opcode, and the form that it is written in.
#include "generator/mutations/editor.h"

#include "ir/core/inst_query.h"

static irv_flags possible_flags(const irv_editor *e, const irv_inst *inst) {
  const irv_flags flags = irv_opcode_flags_in(inst->op.code, e->llvm) & IRV_FLAGS_OPTIONAL;
  return irv_inst_takes_fast_math(inst) ? flags : flags & ~IRV_FLAGS_FAST;
}

static void set_flags(const irv_editor *e, irv_inst *inst, irv_flags flags, bool on) {
  if (on && flags & IRV_FLAG_INBOUNDS && inst->op.code == IRV_OP_GEP)
    inst->op.flags |= IRV_FLAG_NUSW;
  if (!on && flags & IRV_FLAG_NUSW) flags |= IRV_FLAG_INBOUNDS;
  if (!on && flags & IRV_FLAG_INBOUNDS && e->llvm < IRV_SINCE_GEP_WRAP_FLAGS)
    flags |= IRV_FLAG_NUSW;
  inst->op.flags =
      on ? inst->op.flags | (flags & possible_flags(e, inst)) : inst->op.flags & ~flags;
}

static void set_everywhere(const irv_editor *e, irv_flags flags, bool on) {
  IRV_FOR_EACH_INST_OF(inst, e->function) set_flags(e, inst, flags, on);
}

bool irv_edit_flags(irv_editor *e) {
  irv_inst *inst = e->inst;
  const irv_flags possible = possible_flags(e, inst), old = inst->op.flags & possible;
  irv_flags earlier = 0, later = 0, *others = &earlier;
  IRV_FOR_EACH_INST_OF(other, e->function) {
    if (other == inst)
      others = &later;
    else
      *others |= possible_flags(e, other);
  }
  for (irv_flags rest = possible; rest; rest &= rest - 1) {
    const irv_flags flag = rest & -rest;
    IRV_OFFER(e, set_flags(e, inst, flag, !(old & flag)));
    if (flag & later & ~earlier) IRV_OFFER(e, set_everywhere(e, flag, !(old & flag)));
    if (old & ~flag && !(old & flag))
      IRV_OFFER(e, set_flags(e, inst, old, false), set_flags(e, inst, flag, true));
  }
  if (__builtin_popcount(possible & ~old) > 1) IRV_OFFER(e, set_flags(e, inst, possible, true));
  if (__builtin_popcount(old) > 1) IRV_OFFER(e, set_flags(e, inst, possible, false));
  return false;
}

static void change_opcode(const irv_editor *e, irv_inst *inst, irv_opcode code) {
  irv_value *operands[] = {irv_inst_operand(inst, 0),
                           irv_inst_operand(inst, inst->value.num_operands - 1)};
  const irv_operation op = {code, .flags = inst->op.flags & irv_opcode_flags_in(code, e->llvm)};
  irv_supersede(inst, &irv_inst_create(irv_before(inst), &op, inst->value.type, operands,
                                       inst->value.num_operands)
                           ->value);
}

static bool may_become(const irv_editor *e, const irv_inst *inst, irv_opcode code) {
  const irv_opcode_info *old = &irv_opcodes[inst->op.code], *info = &irv_opcodes[code];
  if (code == inst->op.code || old->form != info->form || irv_opcode_since(code) > e->llvm)
    return false;
  if (old->form == IRV_FORM_BINARY) return old->operand == info->operand;
  return old->form == IRV_FORM_CAST &&
         irv_cast_is_valid(code, irv_inst_operand(inst, 0)->type, inst->value.type);
}

static bool are_siblings(const irv_editor *e, irv_intrinsic old, irv_intrinsic other) {
  const irv_intrinsic_info *a = &irv_intrinsics[old], *b = &irv_intrinsics[other];
  return old != other && b->since <= e->llvm && a->effects == b->effects &&
         (a->traits & b->traits & IRV_INTRINSIC_SPECULATABLE ||
          (old >= IRV_INTRINSIC_MEMCPY && old <= IRV_INTRINSIC_MEMMOVE)) &&
         !strcmp(a->signature, b->signature) && !strcmp(a->overloads, b->overloads);
}

static void change_callee(irv_editor *e, irv_inst *call, irv_intrinsic intrinsic) {
  const irv_type *overloads[IRV_MAX_OVERLOADS];
  if (irv_intrinsic_match(intrinsic, call->op.type, overloads))
    irv_set_operand(&call->value, call->value.num_operands - 1,
                    irv_function_value(
                        irv_intrinsic_declare(e->function->global.module, intrinsic, overloads)));
}

static void change_all(const irv_editor *e, irv_opcode from, irv_opcode to) {
  IRV_FOR_EACH_INST_OF(inst, e->function)
  if (inst->op.code == from && may_become(e, inst, to)) change_opcode(e, inst, to);
}

// Says whether an instruction is the first of several with its opcode.
static bool leads_several(const irv_editor *e) {
  size_t count = 0;
  IRV_FOR_EACH_INST_OF(inst, e->function) {
    if (inst == e->inst && count) return false;
    count += inst->op.code == e->inst->op.code;
  }
  return count > 1;
}

bool irv_edit_opcode(irv_editor *e) {
  irv_inst *inst = e->inst;
  const bool leads = leads_several(e);
  for (unsigned number = 0; number <= IRV_OP_ADDRSPACECAST; number++) {
    const irv_opcode code = (irv_opcode)number;
    if (!may_become(e, inst, code)) continue;
    IRV_OFFER(e, change_opcode(e, inst, code));
    if (leads) IRV_OFFER(e, change_all(e, inst->op.code, code));
  }
  if (irv_opcodes[inst->op.code].form == IRV_FORM_COMPARE) {
    const bool of_floats = inst->op.code == IRV_OP_FCMP;
    const irv_predicate last = of_floats ? IRV_FCMP_UNE : IRV_ICMP_SLE;
    for (irv_predicate other = of_floats ? IRV_FCMP_OEQ : IRV_ICMP_EQ; other <= last; other++)
      if (other != inst->op.predicate) IRV_OFFER(e, inst->op.predicate = other);
  }
  for (unsigned rmw = 0; inst->op.code == IRV_OP_ATOMICRMW && rmw < IRV_NUM_RMWS; rmw++)
    if (rmw != inst->op.rmw && irv_rmws[rmw].since <= e->llvm &&
        irv_domain_holds(irv_rmws[rmw].domain, inst->value.type))
      IRV_OFFER(e, inst->op.rmw = (irv_rmw)rmw);
  const irv_intrinsic old = irv_inst_intrinsic(inst);
  for (irv_intrinsic other = IRV_UNKNOWN_INTRINSIC + 1;
       old > IRV_UNKNOWN_INTRINSIC && other < IRV_NUM_INTRINSICS; other++)
    if (are_siblings(e, old, other)) IRV_OFFER(e, change_callee(e, inst, other));
  return false;
}

// Returns the other of the pair that holds `value`, or `value` itself.
static unsigned other_of(const unsigned (*pairs)[2], size_t count, unsigned value) {
  for (size_t i = 0; i < 2 * count; i++)
    if (pairs[i / 2][i % 2] == value) return pairs[i / 2][!(i % 2)];
  return value;
}

static void flip_signedness(irv_editor *e, irv_inst *inst) {
  static const unsigned opcodes[][2] = {
      {IRV_OP_UDIV, IRV_OP_SDIV}, {IRV_OP_UREM, IRV_OP_SREM},     {IRV_OP_LSHR, IRV_OP_ASHR},
      {IRV_OP_ZEXT, IRV_OP_SEXT}, {IRV_OP_FPTOUI, IRV_OP_FPTOSI}, {IRV_OP_UITOFP, IRV_OP_SITOFP}};
  static const unsigned predicates[][2] = {{IRV_ICMP_UGT, IRV_ICMP_SGT},
                                           {IRV_ICMP_UGE, IRV_ICMP_SGE},
                                           {IRV_ICMP_ULT, IRV_ICMP_SLT},
                                           {IRV_ICMP_ULE, IRV_ICMP_SLE}};
  const irv_flags wrap = inst->op.flags & IRV_FLAGS_WRAP;
  if (wrap && wrap != IRV_FLAGS_WRAP && inst->op.code != IRV_OP_GEP)
    inst->op.flags ^= IRV_FLAGS_WRAP;
  inst->op.predicate =
      (irv_predicate)other_of(predicates, IRV_COUNT_OF(predicates), inst->op.predicate);
  // Such intrinsics differ only in the first letter of their names.
  const irv_intrinsic old = irv_inst_intrinsic(inst);
  for (irv_intrinsic other = IRV_UNKNOWN_INTRINSIC + 1;
       old > IRV_UNKNOWN_INTRINSIC && other < IRV_NUM_INTRINSICS; other++)
    if (are_siblings(e, old, other) && strchr("su", *irv_intrinsics[old].name) &&
        !strcmp(irv_intrinsics[old].name + 1, irv_intrinsics[other].name + 1))
      change_callee(e, inst, other);
  const irv_opcode code = (irv_opcode)other_of(opcodes, IRV_COUNT_OF(opcodes), inst->op.code);
  if (code != inst->op.code) change_opcode(e, inst, code);
}

bool irv_edit_signedness(irv_editor *e) {
  IRV_OFFER(e, IRV_FOR_EACH_INST_OF(inst, e->function) flip_signedness(e, inst));
  return false;
}

static void swap_operands(irv_inst *inst, uint32_t first) {
  irv_value *value = irv_inst_operand(inst, first);
  irv_set_operand(&inst->value, first, irv_inst_operand(inst, first + 1));
  irv_set_operand(&inst->value, first + 1, value);
}

static void rewrite(irv_editor *e, irv_opcode code, irv_flags flags, irv_value *left,
                    irv_value *right) {
  flags &= irv_opcode_flags_in(code, e->llvm);
  irv_supersede(e->inst, irv_build_binary(irv_before(e->inst), code, flags, left, right));
}

// Its selects and branches change sides, and any other user gets its negation.
static void invert(irv_inst *compare) {
  compare->op.predicate = irv_predicate_inverse(compare->op.predicate);
  irv_value *negation = NULL;
  IRV_FOR_EACH_INST_OF(user, compare->block->function) {
    for (uint32_t i = 0; &user->value != negation && i < user->value.num_operands; i++) {
      if (irv_inst_operand(user, i) != &compare->value) continue;
      if (!i && (user->op.code == IRV_OP_SELECT || user->op.code == IRV_OP_BR)) {
        swap_operands(user, 1);
        continue;
      }
      if (!negation)
        negation = irv_build_binary(irv_after(compare), IRV_OP_XOR, 0, &compare->value,
                                    irv_const_all_ones(compare->value.type));
      irv_set_operand(&user->value, i, negation);
    }
  }
}

static bool offer_comparisons(irv_editor *e) {
  irv_inst *inst = e->inst;
  const irv_predicate old = inst->op.predicate;
  IRV_OFFER(e, swap_operands(inst, 0), inst->op.predicate = irv_predicate_swapped(old));
  IRV_OFFER(e, invert(inst));
  irv_gen_bits bound;
  if (old < IRV_ICMP_UGT || !irv_is_plain_int(irv_inst_operand(inst, 1), &bound)) return false;
  // The order is >, >=, <, <=, so a strict one and its partner differ in the lowest bit.
  const unsigned place = (old - IRV_ICMP_UGT) % 4U;
  const irv_type *type = irv_inst_operand(inst, 1)->type;
  IRV_OFFER(
      e, inst->op.predicate = (irv_predicate)(old - place + (place ^ 1)),
      irv_set_operand(&inst->value, 1, irv_gen_exactly(type, place % 3 ? bound - 1 : bound + 1)));
  return false;
}

static bool offer_with_constant(irv_editor *e, irv_value *left, irv_gen_bits number) {
  const irv_type *type = left->type;
  const irv_flags flags = e->inst->op.flags;
  const bool is_amount = number < irv_type_scalar(type)->bits;
  const bool is_power = number == (uint64_t)number && __builtin_popcountll((uint64_t)number) == 1;
  irv_value *power = is_amount ? irv_gen_exactly(type, (irv_gen_bits)1 << number) : NULL,
            *amount = is_power ? irv_const_int(type, __builtin_ctzll((uint64_t)number)) : NULL;
  const struct {
    irv_opcode from, to;
    irv_value *right;
  } forms[] = {
      {IRV_OP_ADD, IRV_OP_SUB, irv_gen_exactly(type, -number)},
      {IRV_OP_SUB, IRV_OP_ADD, irv_gen_exactly(type, -number)},
      {IRV_OP_SHL, IRV_OP_MUL, power},
      {IRV_OP_LSHR, IRV_OP_UDIV, power},
      {IRV_OP_ASHR, IRV_OP_SDIV, power},
      {IRV_OP_MUL, IRV_OP_SHL, amount},
      {IRV_OP_UDIV, IRV_OP_LSHR, amount},
      {IRV_OP_SDIV, IRV_OP_ASHR, amount},
      {IRV_OP_UREM, IRV_OP_AND, amount ? irv_gen_exactly(type, number - 1) : NULL},
      {IRV_OP_AND, IRV_OP_UREM, number & (number + 1) ? NULL : irv_gen_exactly(type, number + 1)}};
  for (size_t i = 0; i < IRV_COUNT_OF(forms); i++)
    if (forms[i].from == e->inst->op.code && forms[i].right)
      IRV_OFFER(e, rewrite(e, forms[i].to, flags, left, forms[i].right));
  return false;
}

static bool offer_binary_forms(irv_editor *e, irv_value *left, irv_value *right) {
  irv_inst *inst = e->inst;
  const irv_opcode code = inst->op.code;
  const irv_type *type = inst->value.type;
  if (code == IRV_OP_ADD || code == IRV_OP_XOR)
    IRV_OFFER(e, rewrite(e, IRV_OP_OR, IRV_FLAG_DISJOINT, left, right));
  if (code == IRV_OP_OR) IRV_OFFER(e, rewrite(e, IRV_OP_ADD, IRV_FLAGS_WRAP, left, right));
  if ((code == IRV_OP_AND || code == IRV_OP_OR) && irv_type_scalar(type)->bits == 1)
    IRV_OFFER(e, irv_supersede(
                     inst, irv_build_select(irv_before(inst), left,
                                            code == IRV_OP_AND ? right : irv_const_all_ones(type),
                                            code == IRV_OP_AND ? irv_const_null(type) : right)));
  irv_gen_bits number;
  return irv_is_plain_int(right, &number) && offer_with_constant(e, left, number);
}

static bool offer_min_max_as_select(irv_editor *e, irv_value *left, irv_value *right) {
  static const unsigned predicates[][2] = {{IRV_INTRINSIC_SMIN, IRV_ICMP_SLT},
                                           {IRV_INTRINSIC_SMAX, IRV_ICMP_SGT},
                                           {IRV_INTRINSIC_UMIN, IRV_ICMP_ULT},
                                           {IRV_INTRINSIC_UMAX, IRV_ICMP_UGT}};
  const irv_position at = irv_before(e->inst);
  for (size_t i = 0; i < IRV_COUNT_OF(predicates); i++)
    if (irv_inst_intrinsic(e->inst) == predicates[i][0])
      IRV_OFFER(e, irv_value *test =
                       irv_build_compare(at, (irv_predicate)predicates[i][1], 0, left, right);
                irv_supersede(e->inst, irv_build_select(at, test, left, right)));
  return false;
}

bool irv_edit_form(irv_editor *e) {
  irv_inst *inst = e->inst;
  const irv_opcode code = inst->op.code;
  const uint32_t count = inst->value.num_operands;
  if (!count || !irv_is_open(inst)) return false;
  irv_value *first = irv_inst_operand(inst, 0), *second = irv_inst_operand(inst, count > 1);
  // LLVM puts a constant second, so no pass need look for it elsewhere.
  const bool commutes = irv_inst_is_commutative(inst) && !irv_is_constant(second);
  for (uint32_t i = 0; i + 1 < count; i++)
    if (irv_is_free_operand(inst, i) && irv_is_free_operand(inst, i + 1) &&
        irv_inst_operand(inst, i)->type == irv_inst_operand(inst, i + 1)->type &&
        irv_inst_operand(inst, i) != irv_inst_operand(inst, i + 1))
      IRV_OFFER(e, swap_operands(inst, i), e->usual_form = !i && commutes ? "commuted" : NULL);
  if (irv_opcodes[code].form == IRV_FORM_COMPARE) return offer_comparisons(e);
  if (irv_opcodes[code].form == IRV_FORM_BINARY) return offer_binary_forms(e, first, second);
  if (code == IRV_OP_SEXT && irv_opcode_flags_in(IRV_OP_ZEXT, e->llvm))
    IRV_OFFER(e, irv_supersede(inst, irv_build_cast(irv_before(inst), IRV_OP_ZEXT, IRV_FLAG_NNEG,
                                                    first, inst->value.type)));
  if (code == IRV_OP_FNEG)
    IRV_OFFER(e, rewrite(e, IRV_OP_FSUB, inst->op.flags, irv_const_null(first->type), first));
  if (code == IRV_OP_SELECT && first->type == second->type) {
    irv_value *third = irv_inst_operand(inst, 2);
    if (irv_const_is_null(third)) IRV_OFFER(e, rewrite(e, IRV_OP_AND, 0, first, second));
    if (irv_const_is_all_ones(second)) IRV_OFFER(e, rewrite(e, IRV_OP_OR, 0, first, third));
  }
  return code == IRV_OP_CALL && offer_min_max_as_select(e, first, second);
}
