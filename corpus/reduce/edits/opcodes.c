// Edits that put the plainest operation of a family in another's place. A fault that cares for none
// of them in particular thus ends as one case, and not as one for each.
#include "corpus/reduce/edits/surgery.h"

#include "ir/core/attachment.h"
#include "ir/core/constant.h"
#include "ir/core/constant_query.h"

// In more instructions than this, there is still better to do.
enum { LARGEST_FUNCTION = 32 };

// With `count`, every instruction that has the opcode of number `at` changes, since twins may have
// to stay alike. A flag that the new opcode `choice` cannot carry becomes one that it can.
static irv_function *change_opcode(irv_function *function, const irv_edit *edit) {
  irv_insts insts = irv_insts_of(function);
  const irv_opcode from = insts.items[edit->at]->op.code, to = (irv_opcode)edit->choice;
  const irv_flags allowed = irv_opcodes[to].flags,
                  usual = allowed & IRV_FLAG_NSW ? IRV_FLAG_NSW : allowed;
  for (size_t i = 0; i < insts.count; i++) {
    irv_inst *old = insts.items[i];
    if (i != edit->at && !(edit->count && old->op.code == from)) continue;
    const bool is_mapped = old->op.flags & ~allowed || old->op.flags == IRV_FLAG_NUW;
    const irv_operation operation = {to, .flags = is_mapped ? usual : old->op.flags};
    irv_value *operands[] = {irv_inst_operand(old, 0),
                             irv_inst_operand(old, old->value.num_operands - 1)};
    // Adding zero does nothing, unlike subtracting from it.
    if (to == IRV_OP_ADD && irv_is_uniqued(operands[0]) && irv_const_is_null(operands[0]))
      operands[0] = irv_const_int(old->value.type, 1);
    irv_value *value = &irv_inst_create(irv_before(old), &operation, old->value.type, operands,
                                        old->value.num_operands)
                            ->value;
    const irv_symbol *name = old->value.name;
    irv_attachments_copy(value, &old->value);
    irv_replace_all_uses(&old->value, value);
    irv_inst_erase(old);
    irv_value_set_name(value, name);
  }
  IRV_VEC_FREE(insts);
  return function;
}

// Both flags make poison of some values, and a fault in keeping one is mostly so with the other.
static irv_function *ninf_to_nnan(irv_function *function, const irv_edit *edit) {
  irv_flags *flags = &irv_inst_at(function, edit->at)->op.flags;
  *flags = (*flags & ~(irv_flags)IRV_FLAG_NINF) | IRV_FLAG_NNAN;
  return function;
}

static bool may_become(const irv_inst *inst, irv_opcode to) {
  const irv_opcode from = inst->op.code;
  const irv_opcode_info *old = &irv_opcodes[from], *info = &irv_opcodes[to];
  if (to > from || old->form != info->form || old->operand != info->operand ||
      old->result != info->result)
    return false;
  if (to == from) return inst->op.flags == IRV_FLAG_NUW;
  // Whatever may go wrong in the new one could already in the old.
  return !(info->traits & ~old->traits & (IRV_TRAIT_DIVIDES | IRV_TRAIT_SHIFTS | IRV_TRAIT_WIDENS));
}

void irv_list_opcode_edits(const irv_function *function, irv_edits *edits) {
  static const irv_opcode plainest[] = {IRV_OP_ADD, IRV_OP_UDIV, IRV_OP_SDIV,
                                        IRV_OP_SHL, IRV_OP_FADD, IRV_OP_ZEXT};
  irv_insts insts = irv_insts_of(function);
  for (uint32_t at = 0; insts.count <= LARGEST_FUNCTION && at < insts.count; at++) {
    size_t alike = 0, earlier = 0;
    for (size_t i = 0; i < insts.count; i++) {
      alike += insts.items[i]->op.code == insts.items[at]->op.code;
      earlier = i < at ? alike : earlier;
    }
    if (insts.items[at]->op.flags & IRV_FLAG_NINF)
      IRV_PUSH(*edits, (irv_edit){ninf_to_nnan, NULL, at});
    for (size_t i = 0; i < IRV_COUNT_OF(plainest); i++) {
      if (!may_become(insts.items[at], plainest[i])) continue;
      IRV_PUSH(*edits, (irv_edit){change_opcode, NULL, at, false, plainest[i]});
      if (alike > 1 && !earlier)
        IRV_PUSH(*edits, (irv_edit){change_opcode, NULL, at, true, plainest[i]});
    }
  }
  IRV_VEC_FREE(insts);
}
