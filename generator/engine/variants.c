#include "generator/engine/variants.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/constants.h"
#include "generator/engine/facts.h"
#include "generator/engine/intrinsics.h"
#include "generator/engine/types.h"
#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant_query.h"

enum { MAX_COPIED = 12 };

// Returns the intrinsic that an instruction calls, if it only computes on numbers.
static irv_intrinsic pure_intrinsic(const irv_inst *inst) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  const bool pure = intrinsic > IRV_UNKNOWN_INTRINSIC && inst->op.code == IRV_OP_CALL &&
                    irv_intrinsics[intrinsic].traits & IRV_INTRINSIC_SPECULATABLE &&
                    !irv_type_is_pointer_like(inst->value.type);
  return pure ? intrinsic : IRV_NOT_INTRINSIC;
}

static bool argument_is_free(const irv_inst *call, uint32_t index) {
  static const irv_attr_kind binding[] = {IRV_ATTR_IMMARG, IRV_ATTR_SWIFTERROR, IRV_ATTR_INALLOCA,
                                          IRV_ATTR_PREALLOCATED};
  if (index >= irv_call_num_arguments(call) || irv_as_inline_asm(irv_call_callee(call)))
    return false;
  for (size_t i = 0; i < IRV_COUNT_OF(binding); i++)
    if (irv_call_argument_attr(call, index, binding[i])) return false;
  const irv_intrinsic intrinsic = irv_inst_intrinsic(call);
  if (intrinsic == IRV_NOT_INTRINSIC) return true;
  const bool plain = pure_intrinsic(call) || intrinsic == IRV_INTRINSIC_ASSUME ||
                     intrinsic == IRV_INTRINSIC_MEMCPY || intrinsic == IRV_INTRINSIC_MEMMOVE ||
                     intrinsic == IRV_INTRINSIC_MEMSET;
  return plain && !call->op.bundles && intrinsic != IRV_INTRINSIC_THREADLOCAL_ADDRESS &&
         !irv_intrinsic_wants_immediate(intrinsic, index);
}

// Says whether an index of a GEP steps over elements, rather than into a struct.
static bool gep_index_is_free(const irv_inst *gep, uint32_t index) {
  const irv_type *type = gep->op.type;
  for (uint32_t i = 2; type && i < index; i++) type = irv_gep_step(type, irv_inst_operand(gep, i));
  return index < 2 || (type && type->kind != IRV_TYPE_STRUCT);
}

bool irv_gen_operand_is_free(const irv_inst *inst, uint32_t index) {
  if (!irv_gen_handles(irv_inst_operand(inst, index)->type)) return false;
  if (irv_inst_is_call(inst)) return argument_is_free(inst, index);
  switch (inst->op.code) {
  case IRV_OP_SWITCH: return index == 0;
  case IRV_OP_SHUFFLEVECTOR: return index < 2;
  case IRV_OP_GEP: return gep_index_is_free(inst, index);
  case IRV_OP_ALLOCA:
  case IRV_OP_INDIRECTBR:
  case IRV_OP_VA_ARG: return false;
  default: return !irv_opcode_has(inst->op.code, IRV_TRAIT_PAD);
  }
}

irv_value *irv_gen_constant_for(irv_gen *g, const irv_inst *inst, uint32_t index,
                                irv_value *model) {
  const irv_type *type = irv_inst_operand(inst, index)->type;
  const irv_opcode code = inst->op.code;
  if (index == 1 && irv_opcode_has(code, IRV_TRAIT_DIVIDES)) return irv_gen_divisor(g, type);
  if (index == 1 && irv_opcode_has(code, IRV_TRAIT_SHIFTS)) return irv_gen_amount(g, type);
  if (code == IRV_OP_EXTRACTELEMENT || code == IRV_OP_INSERTELEMENT) {
    const uint64_t lanes = irv_inst_operand(inst, 0)->type->count;
    if (index + 1 == inst->value.num_operands) return irv_const_uint(type, irv_gen_below(g, lanes));
  }
  // An offset or a length that shrinks stays within its object.
  const bool measures = code == IRV_OP_GEP || (irv_inst_intrinsic(inst) && !pure_intrinsic(inst));
  int64_t number;
  if (measures && model && irv_const_to_int(model, &number))
    return irv_const_int(type, number > 0 && irv_gen_percent(g, 50) ? number - 1 : number / 2);
  return model ? irv_gen_neighbour(g, model) : irv_gen_constant(g, type);
}

static irv_inst *tweak_constant(irv_gen *g, irv_inst *inst) {
  const uint32_t count = inst->value.num_operands, start = irv_gen_below(g, count);
  if (inst->op.code == IRV_OP_PHI) return NULL;
  for (uint32_t i = 0; i < count; i++) {
    const uint32_t index = (start + i) % count;
    irv_value *old = irv_inst_operand(inst, index);
    if (!irv_is_uniqued(old) || irv_type_is_pointer(old->type)) continue;
    const bool is_flag = pure_intrinsic(inst) && irv_type_is_bool(old->type);
    if (!is_flag && !irv_gen_operand_is_free(inst, index)) continue;
    irv_value *changed = is_flag ? irv_const_bool(g->context, irv_const_is_null(old))
                                 : irv_gen_constant_for(g, inst, index, old);
    if (changed == old) continue;
    irv_set_operand(&inst->value, index, changed);
    return inst;
  }
  return NULL;
}

static irv_inst *tweak_flag(irv_gen *g, irv_inst *inst) {
  const irv_type *type =
      inst->op.code == IRV_OP_FCMP ? irv_inst_operand(inst, 0)->type : inst->value.type;
  irv_flags rest = irv_gen_possible_flags(g, inst->op.code, type);
  if (!rest) return NULL;
  for (unsigned skip = irv_gen_below(g, (size_t)__builtin_popcount(rest)); skip; skip--)
    rest &= rest - 1;
  inst->op.flags ^= rest & -rest;
  if (inst->op.flags & IRV_FLAG_INBOUNDS)
    inst->op.flags |= IRV_FLAG_NUSW;
  else if (g->llvm < IRV_SINCE_GEP_WRAP_FLAGS)
    inst->op.flags &= ~(irv_flags)IRV_FLAG_NUSW;
  return inst;
}

static irv_inst *tweak_fact(irv_gen *g, irv_inst *inst) {
  return irv_gen_drop_facts(g, inst) || irv_gen_add_fact(g, inst) ? inst : NULL;
}

static irv_inst *tweak_predicate(irv_gen *g, irv_inst *inst) {
  if (irv_opcodes[inst->op.code].form != IRV_FORM_COMPARE) return NULL;
  const irv_predicate old = inst->op.predicate;
  const unsigned roll = irv_gen_below(g, 4);
  inst->op.predicate = roll == 0   ? irv_predicate_inverse(old)
                       : roll == 1 ? irv_predicate_swapped(old)
                                   : irv_gen_predicate(g, irv_inst_operand(inst, 0)->type);
  return inst->op.predicate == old ? NULL : inst;
}

static irv_inst *tweak_order(irv_gen *g, irv_inst *inst) {
  (void)g;
  const irv_opcode code = inst->op.code;
  const irv_form form = irv_opcodes[code].form;
  const uint32_t first = code == IRV_OP_SELECT;
  if (form != IRV_FORM_BINARY && form != IRV_FORM_COMPARE && code != IRV_OP_SELECT &&
      code != IRV_OP_SHUFFLEVECTOR && !pure_intrinsic(inst))
    return NULL;
  if (irv_opcodes[code].traits & (IRV_TRAIT_DIVIDES | IRV_TRAIT_SHIFTS) ||
      inst->value.num_operands < 2 || !irv_gen_operand_is_free(inst, first) ||
      !irv_gen_operand_is_free(inst, first + 1))
    return NULL;
  irv_value *a = irv_inst_operand(inst, first), *b = irv_inst_operand(inst, first + 1);
  if (a == b || a->type != b->type) return NULL;
  irv_set_operand(&inst->value, first, b);
  irv_set_operand(&inst->value, first + 1, a);
  return inst;
}

static irv_opcode sibling_opcode(irv_gen *g, const irv_inst *inst) {
  static const irv_opcode families[][4] = {
      {IRV_OP_UDIV, IRV_OP_SDIV, IRV_OP_UREM, IRV_OP_SREM},
      {IRV_OP_SHL, IRV_OP_LSHR, IRV_OP_ASHR, IRV_OP_LSHR},
      {IRV_OP_ZEXT, IRV_OP_SEXT, IRV_OP_ZEXT, IRV_OP_SEXT},
      {IRV_OP_FPTOUI, IRV_OP_FPTOSI, IRV_OP_FPTOUI, IRV_OP_FPTOSI},
      {IRV_OP_UITOFP, IRV_OP_SITOFP, IRV_OP_UITOFP, IRV_OP_SITOFP}};
  for (size_t i = 0; i < IRV_COUNT_OF(families); i++)
    for (size_t j = 0; j < IRV_COUNT_OF(families[i]); j++)
      if (families[i][j] == inst->op.code) return families[i][(j + 1 + irv_gen_below(g, 3)) % 4];
  if (irv_opcodes[inst->op.code].form != IRV_FORM_BINARY) return inst->op.code;
  return irv_gen_binary_opcode(g, inst->value.type, true);
}

static irv_inst *tweak_opcode(irv_gen *g, irv_inst *inst) {
  irv_operation op = inst->op;
  op.code = sibling_opcode(g, inst);
  if (op.code == inst->op.code) return NULL;
  op.flags &= irv_opcode_flags_in(op.code, g->llvm);
  const uint32_t count = inst->value.num_operands;
  irv_value *operands[] = {irv_inst_operand(inst, 0), irv_inst_operand(inst, count - 1)};
  irv_inst *other = irv_inst_create(irv_after(inst), &op, inst->value.type, operands, count);
  const irv_symbol *name = inst->value.name;
  irv_attachments_copy(&other->value, &inst->value);
  irv_replace_all_uses(&inst->value, &other->value);
  irv_inst_erase(inst);
  irv_value_set_name(&other->value, name);
  return other;
}

static irv_inst *tweak_callee(irv_gen *g, irv_inst *inst) {
  const irv_intrinsic intrinsic = pure_intrinsic(inst);
  const irv_type *overloads[IRV_MAX_OVERLOADS];
  if (!intrinsic || !irv_intrinsic_match(intrinsic, inst->op.type, overloads)) return NULL;
  if (!irv_intrinsics[intrinsic].overloads[0] || !irv_gen_handles(overloads[0])) return NULL;
  const irv_intrinsic other = irv_gen_sibling_intrinsic(g, intrinsic, overloads[0]);
  if (other == intrinsic) return NULL;
  irv_set_operand(&inst->value, inst->value.num_operands - 1,
                  irv_function_value(irv_intrinsic_declare(g->module, other, overloads)));
  return inst;
}

static irv_inst *tweak_access(irv_gen *g, irv_inst *inst) {
  irv_operation *op = &inst->op;
  if (op->code == IRV_OP_GEP && inst->value.num_operands == 2) {
    const irv_type *byte = irv_type_int(g->context, 8);
    if (op->type == byte) return NULL;
    op->type = byte;
    return inst;
  }
  if ((op->code != IRV_OP_LOAD && op->code != IRV_OP_STORE) || op->ordering) return NULL;
  if (irv_gen_maybe(g, IRV_GEN_VOLATILE, 50))
    op->flags ^= IRV_FLAG_VOLATILE;
  else if (op->align > 1)
    op->align = (irv_align)(1 + irv_gen_below(g, op->align - 1U));
  else
    return NULL;
  return inst;
}

irv_inst *irv_gen_tweak(irv_gen *g, irv_inst *inst) {
  static irv_inst *(*const tweaks[])(irv_gen *, irv_inst *) = {
      tweak_constant, tweak_constant,  tweak_constant,  tweak_flag,  tweak_flag,
      tweak_fact,     tweak_predicate, tweak_predicate, tweak_order, tweak_opcode,
      tweak_callee,   tweak_access,    tweak_access};
  irv_inst *changed = NULL;
  for (unsigned try = 0; !changed && try < 16; try++) changed = IRV_GEN_PICK(g, tweaks)(g, inst);
  return changed;
}

static bool can_copy(const irv_inst *inst) {
  const irv_opcode code = inst->op.code;
  if (code == IRV_OP_PHI || code == IRV_OP_ALLOCA || inst->op.tail == IRV_TAIL_MUST) return false;
  return !(irv_opcodes[code].traits & (IRV_TRAIT_TERMINATOR | IRV_TRAIT_PAD));
}

static irv_inst *place_copy(irv_gen *g, const irv_inst *inst) {
  irv_inst *copy = irv_inst_clone(inst);
  irv_inst_insert(copy, g->body.at);
  return copy;
}

// Gives a variant another operand in place of one: an unrelated value, or that operand's own
// variant.
static bool change_operand(irv_gen *g, irv_inst *copy) {
  uint32_t index = irv_gen_below(g, copy->value.num_operands);
  while (index && irv_gen_is_constant(irv_inst_operand(copy, index))) index--;
  irv_value *old = irv_inst_operand(copy, index);
  const bool divisor = index == 1 && irv_opcode_has(copy->op.code, IRV_TRAIT_DIVIDES);
  if (divisor || copy->op.code == IRV_OP_GEP || irv_gen_is_constant(old) ||
      irv_type_is_pointer(old->type) || !irv_gen_operand_is_free(copy, index))
    return false;
  irv_value *other = irv_gen_percent(g, 50) ? irv_gen_variant_of(g, old) : NULL;
  if (!other) other = irv_gen_partner(g, old, 0, 0);
  irv_set_operand(&copy->value, index, other);
  irv_inst_move(copy, g->body.at);
  return other != old;
}

// Writes a copy of the instruction that makes a value, if it is one that can have a variant.
static irv_inst *start_variant(irv_gen *g, const irv_value *value) {
  const irv_inst *inst = irv_as_inst(value);
  return inst && can_copy(inst) && !irv_type_is_pointer(value->type) ? place_copy(g, inst) : NULL;
}

irv_value *irv_gen_counterpart_of(irv_gen *g, const irv_value *value) {
  irv_inst *copy = start_variant(g, value);
  if (!copy) return NULL;
  if (!change_operand(g, copy)) tweak_constant(g, copy);
  if (irv_gen_maybe(g, IRV_GEN_FLAGS, 35)) tweak_flag(g, copy);
  return irv_gen_keep(g, &copy->value);
}

static irv_inst *tweak_lane(irv_gen *g, irv_inst *inst) {
  const bool divides = irv_opcode_has(inst->op.code, IRV_TRAIT_DIVIDES);
  for (uint32_t i = 0; !divides && i < inst->value.num_operands; i++) {
    irv_value *old = irv_inst_operand(inst, i);
    if (!irv_is_uniqued(old) || !irv_type_is_vector(old->type) || !irv_gen_operand_is_free(inst, i))
      continue;
    irv_value *lane = irv_gen_indefinite(g, old->type->element);
    if (!lane) break;
    irv_set_operand(&inst->value, i, irv_gen_with_lane(g, old, lane));
    return inst;
  }
  return NULL;
}

irv_value *irv_gen_rival_of(irv_gen *g, irv_value *value) {
  irv_inst *copy = start_variant(g, value);
  if (!copy) return NULL;
  irv_inst *changed = irv_gen_percent(g, 60) ? irv_as_inst(value) : copy;
  if (!(irv_gen_percent(g, 50) && tweak_lane(g, changed)) && !tweak_flag(g, changed))
    tweak_fact(g, changed);
  if (irv_gen_percent(g, 20) && irv_opcode_has(copy->op.code, IRV_TRAIT_COMMUTATIVE))
    tweak_order(g, copy);
  return irv_gen_keep(g, &copy->value);
}

irv_value *irv_gen_variant_of(irv_gen *g, const irv_value *value) {
  irv_inst *copy = start_variant(g, value);
  if (!copy) return NULL;
  const bool changed = irv_gen_percent(g, 45) && change_operand(g, copy);
  if (irv_gen_percent(g, changed ? 35 : 95)) {
    irv_inst *tweaked = irv_gen_tweak(g, copy);
    if (tweaked)
      copy = tweaked;
    else if (!changed)
      change_operand(g, copy);
  }
  return irv_gen_keep(g, &copy->value);
}

irv_value *irv_gen_variant(irv_gen *g, const irv_type *type, unsigned fuel) {
  (void)fuel;
  irv_gen_slot slots[IRV_GEN_MAX_VISIBLE];
  const size_t count = irv_gen_visible(g, type, slots);
  return count ? irv_gen_variant_of(g, slots[irv_gen_below(g, count)].value) : NULL;
}

static irv_value *copy_of(irv_value *value, const irv_inst *const *originals,
                          irv_inst *const *copies, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (value == &originals[i]->value) return &copies[i]->value;
  return value;
}

bool irv_gen_variant_block(irv_gen *g, const irv_block *block, irv_value **values, size_t count) {
  const irv_inst *originals[MAX_COPIED];
  irv_inst *copies[MAX_COPIED];
  size_t length = 0;
  for (const irv_inst *inst = block->first; inst != block->last; inst = inst->next) {
    if (length == MAX_COPIED || !can_copy(inst)) return false;
    originals[length++] = inst;
  }
  if (!length) return false;
  for (size_t i = 0; i < length; i++) {
    irv_value *copy = &(copies[i] = place_copy(g, originals[i]))->value;
    for (uint32_t j = 0; j < copy->num_operands; j++)
      irv_set_operand(copy, j, copy_of(irv_operand(copy, j), originals, copies, i));
  }
  irv_inst **chosen = &copies[irv_gen_below(g, length)];
  irv_inst *tweaked = irv_gen_tweak(g, *chosen);
  if (tweaked) *chosen = tweaked;
  for (size_t i = 0; i < length; i++) irv_gen_keep(g, &copies[i]->value);
  for (size_t i = 0; i < count; i++) values[i] = copy_of(values[i], originals, copies, length);
  return true;
}
