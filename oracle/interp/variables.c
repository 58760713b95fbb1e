#include "oracle/interp/variables.h"

#include "ir/core/attachment.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "oracle/interp/alias_facts.h"
#include "oracle/interp/facts.h"
#include "oracle/interp/fast.h"
#include "oracle/interp/handlers.h"

enum { MAX_VARIABLE_WORDS = 16 };

// Says whether the attributes of a lifetime marker hold for any alloca.
static bool is_plain_marker(const irv_inst *call) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(call);
  if ((intrinsic != IRV_INTRINSIC_LIFETIME_START && intrinsic != IRV_INTRINSIC_LIFETIME_END) ||
      call->op.code != IRV_OP_CALL || call->op.bundles || call->op.tail ||
      irv_call_num_arguments(call) != 1)
    return false;
  const irv_attr_set *sets[] = {irv_attrs_of_function(call->op.attrs),
                                irv_attrs_of_parameter(call->op.attrs, 0)};
  for (size_t k = 0; k < IRV_COUNT_OF(sets); k++)
    for (size_t i = 0; sets[k] && i < sets[k]->count; i++)
      if (sets[k]->items[i].kind != IRV_ATTR_NOUNWIND && sets[k]->items[i].kind != IRV_ATTR_NONNULL)
        return false;
  return true;
}

// Says whether the metadata of an access cannot deny that it overlaps the variable's others, which
// have the type `*tag`.
static bool allows_overlap(const irv_inst *access, const irv_md_node **tag) {
  for (const irv_attachment *it = access->attachments; it; it = it->next) {
    const irv_md_node *node = irv_attachment_node(it);
    if (it->kind == IRV_KIND_TBAA) {
      if ((*tag && *tag != node) || node->num_operands != 3 ||
          !irv_as_node(irv_node_operand(node, 0)))
        return false;
      *tag = node;
    } else if (irv_is_alias_fact(it->kind) ? it->kind != IRV_KIND_NOALIAS
                                           : access->op.code == IRV_OP_STORE &&
                                                 irv_md_kind_role(it->kind) == IRV_ROLE_FACT) {
      return false;
    }
  }
  return true;
}

// Returns the type that a use of an alloca loads or stores in a plain way, or NULL.
static const irv_type *accessed_type(const irv_use *use, const irv_inst *alloca) {
  const irv_inst *user = irv_as_inst(use->user);
  if (user->op.flags || user->op.ordering || user->op.align > alloca->op.align) return NULL;
  if (user->op.code == IRV_OP_LOAD) return user->value.type;
  return user->op.code == IRV_OP_STORE && irv_use_index(use) == 1 ? irv_inst_operand(user, 0)->type
                                                                  : NULL;
}

const irv_type *irv_promoted_type(const irv_layout *layout, const irv_inst *inst) {
  uint64_t count;
  if (inst->op.code != IRV_OP_ALLOCA || inst->op.flags || inst->op.type->has_scalable ||
      !irv_const_to_uint(irv_inst_operand(inst, 0), &count) || count != 1)
    return NULL;
  const irv_type *type = NULL;
  const irv_md_node *tag = NULL;
  IRV_FOR_EACH_USE (use, &inst->value) {
    const irv_inst *user = irv_as_inst(use->user);
    if (user && is_plain_marker(user)) continue;
    const irv_type *accessed = user ? accessed_type(use, inst) : NULL;
    if (!accessed || (type && accessed != type) || !allows_overlap(user, &tag)) return NULL;
    type = accessed;
  }
  const bool fits =
      type && !irv_unsupported_type(layout, type) && irv_words_of(type) &&
      irv_words_of(type) <= MAX_VARIABLE_WORDS &&
      irv_layout_store_size(layout, type) <= irv_layout_alloc_size(layout, inst->op.type);
  return fits ? type : NULL;
}

// Gives the variable at `slot` its first value.
static void reset(const irv_machine *machine, const irv_type *type, irv_word *slot, bool is_alive) {
  *slot++ = (irv_word){.bits = is_alive, .state = IRV_POISON};
  for (uint32_t at = 0, count = irv_words_of(type); at < count;) {
    const irv_type *scalar = irv_scalar_at(type, at);
    for (uint32_t i = 0; i < irv_scalar_words(scalar); i++) slot[at + i] = (irv_word){0};
    irv_make_unknown(slot + at, irv_scalar_bits(machine->program->layout, scalar), IRV_UNDEF);
    at += irv_scalar_words(scalar);
  }
}

static void do_variable(irv_machine *machine, const irv_op *op, irv_word *words) {
  reset(machine, op->variable, words + op->fast[0], op->fast[1]);
}

void irv_do_load_variable(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *slot = words + op->in[0];
  if (slot->bits)
    irv_copy_words(words + op->out, slot + 1, op->num_words);
  else
    irv_make_poison(machine, words + op->out, op->num_words,
                    "it reads outside the object's lifetime");
  if (op->has_facts) irv_apply_metadata(machine, op, words + op->out);
}

void irv_do_store_variable(irv_machine *machine, const irv_op *op, irv_word *words) {
  irv_word *slot = words + op->in[1];
  if (!slot->bits) irv_undefined(machine, "a write outside the object's lifetime");
  for (size_t i = 0, count = irv_words_of(irv_op_type(op, 0)); i < count; i++) {
    slot[1 + i] = words[op->in[0] + i];
    slot[1 + i].state &= (uint8_t)~(IRV_VARIES | IRV_IS_NAN); // which memory forgets
  }
}

void irv_plan_variable_op(const irv_layout *layout, irv_op *op, const irv_op *alloca) {
  if (op->unsupported) return;
  const irv_type *type = alloca->variable;
  const bool is_word = irv_words_of(type) == 1;
  op->fast[0] = alloca->out;
  if (op->operation->code == IRV_OP_LOAD) {
    op->handler = irv_do_load_variable;
    op->step = is_word && (!op->has_facts || irv_has_only_noundef(op->value))
                   ? IRV_STEP_LOAD_VARIABLE
                   : IRV_STEP_GENERAL;
  } else if (op->operation->code == IRV_OP_STORE) {
    op->handler = irv_do_store_variable;
    op->step = is_word ? IRV_STEP_STORE_VARIABLE : IRV_STEP_GENERAL;
    op->fast[1] = op->in[0];
  } else {
    op->handler = do_variable;
    op->variable = type;
    op->fast[1] = op == alloca
                      ? !op->starts_dormant
                      : irv_inst_intrinsic(irv_as_inst(op->value)) == IRV_INTRINSIC_LIFETIME_START;
    const bool is_scalar = is_word && !irv_type_is_aggregate(type) && !irv_type_is_vector(type);
    op->step = is_scalar ? IRV_STEP_RESET_VARIABLE : IRV_STEP_GENERAL;
    op->fast[2] = is_scalar ? irv_scalar_bits(layout, type) : 0;
  }
}
