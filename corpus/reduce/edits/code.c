// Edits that remove instructions and blocks.
#include "corpus/reduce/edits/surgery.h"

#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/inst_query.h"

enum { MOST_CHOICES = 4 }; // of the operands, arguments or successors that are tried

static bool is_removable(const irv_inst *inst) {
  return !irv_opcode_has(inst->op.code, IRV_TRAIT_TERMINATOR | IRV_TRAIT_PAD) &&
         (irv_type_is_void(inst->value.type) || irv_is_plain_type(inst->value.type));
}

static irv_value *operand_like(const irv_inst *inst, size_t skipped) {
  const uint32_t count =
      irv_inst_is_call(inst) ? irv_call_num_arguments(inst) : inst->value.num_operands;
  for (uint32_t i = 0; i < count; i++) {
    irv_value *operand = irv_inst_operand(inst, i);
    if (operand->type == inst->value.type && operand != &inst->value && !skipped--) return operand;
  }
  return NULL;
}

static irv_value *argument_like(const irv_inst *inst, size_t skipped) {
  const irv_function *function = inst->block->function;
  for (uint32_t i = 0; i < function->num_arguments; i++)
    if (irv_function_argument(function, i)->type == inst->value.type && !skipped--)
      return irv_function_argument(function, i);
  return NULL;
}

static void replace(irv_inst *inst, irv_value *value) {
  irv_replace_all_uses(&inst->value, value);
  irv_inst_erase(inst);
}

// Erases instructions, whose values become new arguments; or, in a function that is called, old
// arguments or constants.
static irv_function *cut_out(irv_function *function, irv_inst *const *insts, size_t count,
                             bool bypass) {
  irv_insts used = {0};
  IRV_VEC(const irv_type *) types = {0};
  while (count--) {
    irv_inst *inst = insts[count];
    if (!is_removable(inst)) continue;
    irv_value *stand_in = bypass && inst->op.code != IRV_OP_PHI ? operand_like(inst, 0) : NULL;
    if (!stand_in && !irv_may_change_signature(function) && !(stand_in = argument_like(inst, 0)))
      stand_in = irv_harmless_constant(&inst->value, irv_type_is_int_like(inst->value.type));
    if (!inst->value.uses) {
      irv_inst_erase(inst);
    } else if (stand_in) {
      replace(inst, stand_in);
    } else if (irv_may_change_signature(function)) {
      // Its operands go now, so that what only it used is seen to be unused.
      irv_inst_remove_operands(inst, 0, inst->value.num_operands);
      IRV_PUSH(used, inst);
      IRV_PUSH(types, inst->value.type);
    }
  }
  if (used.count)
    function = irv_change_signature(function, irv_function_type(function)->element, types.items,
                                    types.count);
  for (size_t i = 0; i < used.count; i++) {
    irv_value *argument = irv_function_argument(function, function->num_arguments - used.count + i);
    const irv_symbol *name = used.items[i]->value.name;
    replace(used.items[i], argument);
    irv_value_set_name(argument, name);
  }
  IRV_VEC_FREE(used);
  IRV_VEC_FREE(types);
  return function;
}

// With `choice`, a value becomes its own operand where the types allow, which keeps chains whole.
static irv_function *remove_run(irv_function *function, const irv_edit *edit) {
  irv_map dead = {0};
  irv_note_dead(function, &dead);
  irv_insts insts = irv_insts_of(function);
  function = cut_out(function, insts.items + edit->at, edit->count, edit->choice);
  IRV_VEC_FREE(insts);
  return irv_sweep(function, &dead);
}

// Returns an instruction's value, or what it stores, at once. With `choice`, what has side effects
// goes too.
static irv_function *return_early(irv_function *function, const irv_edit *edit) {
  irv_map dead = {0};
  irv_inst *inst = irv_inst_at(function, edit->at);
  irv_value *value = inst->op.code == IRV_OP_STORE ? irv_inst_operand(inst, 0) : &inst->value;
  irv_block *block = inst->block;
  if (!edit->choice) irv_note_dead(function, &dead);
  irv_block_split(inst->op.code == IRV_OP_PHI ? irv_block_first_non_phi(block) : inst->next);
  const irv_type *type = value->type;
  irv_build_ret(irv_at_end(block), irv_type_is_void(type) ? NULL : value);
  irv_tidy_blocks(function);
  if (type != irv_function_type(function)->element)
    function = irv_change_signature(function, type, NULL, 0);
  irv_insts insts = irv_insts_of(function);
  for (size_t i = 0; i < insts.count; i++) {
    irv_inst *other = insts.items[i];
    const bool is_void = irv_type_is_void(other->value.type);
    if (other->op.code == IRV_OP_RET &&
        (other->value.num_operands ? irv_inst_operand(other, 0)->type != type
                                   : !irv_type_is_void(type))) {
      irv_build_ret(irv_before(other), irv_type_is_void(type) ? NULL : irv_const_null(type));
      irv_inst_erase(other);
    } else if (edit->choice && is_void && is_removable(other) && !irv_type_is_void(type)) {
      irv_inst_erase(other);
    }
  }
  IRV_VEC_FREE(insts);
  return irv_sweep(function, &dead);
}

static irv_function *replace_one(irv_function *function, irv_inst *inst, irv_value *value) {
  irv_map dead = {0};
  irv_note_dead(function, &dead);
  replace(inst, value);
  return irv_sweep(function, &dead);
}

static irv_function *by_operand(irv_function *function, const irv_edit *edit) {
  irv_inst *inst = irv_inst_at(function, edit->at);
  return replace_one(function, inst, operand_like(inst, edit->choice));
}

static irv_function *by_argument(irv_function *function, const irv_edit *edit) {
  irv_inst *inst = irv_inst_at(function, edit->at);
  return replace_one(function, inst, argument_like(inst, edit->choice));
}

static irv_function *by_constant(irv_function *function, const irv_edit *edit) {
  irv_inst *inst = irv_inst_at(function, edit->at);
  return replace_one(function, inst, edit->constant);
}

static bool is_choice(const irv_inst *inst) {
  return (inst->op.code == IRV_OP_BR || inst->op.code == IRV_OP_SWITCH || !inst->value.uses) &&
         irv_inst_num_successors(inst) > 1;
}

// Makes each branch in the run go one way: to successor `choice`, or its last.
static irv_function *decide_branches(irv_function *function, const irv_edit *edit) {
  irv_map dead = {0};
  irv_note_dead(function, &dead);
  irv_insts insts = irv_insts_of(function);
  for (size_t i = edit->at; i < edit->at + edit->count; i++) {
    irv_inst *old = insts.items[i];
    if (!is_choice(old)) continue;
    irv_block *to =
        irv_inst_successor(old, IRV_MIN(edit->choice, irv_inst_num_successors(old) - 1));
    irv_build_br(irv_before(old), to);
    irv_inst_erase(old);
  }
  IRV_VEC_FREE(insts);
  irv_tidy_blocks(function);
  return irv_sweep(function, &dead);
}

// Removes `count` cases of a switch, from number `choice` on.
static irv_function *remove_cases(irv_function *function, const irv_edit *edit) {
  irv_inst_remove_operands(irv_inst_at(function, edit->at), 2 * (size_t)edit->choice + 2,
                           2 * (size_t)edit->count);
  irv_tidy_blocks(function);
  return function;
}

// Leads the edges into a block that only jumps on straight to where it jumps.
static irv_function *skip_block(irv_function *function, const irv_edit *edit) {
  const irv_inst *jump = irv_inst_at(function, edit->at);
  irv_block *block = jump->block, *to = irv_inst_successor(jump, 0);
  irv_insts branches = {0};
  IRV_FOR_EACH_USE (use, &block->value) {
    if (irv_use_predecessor(use)) IRV_PUSH(branches, irv_as_inst(use->user));
  }
  for (irv_inst *phi = to->first; phi->op.code == IRV_OP_PHI; phi = phi->next) {
    irv_value *value = irv_phi_value_from(phi, block);
    for (size_t i = 0; i < branches.count; i++) irv_phi_add(phi, value, branches.items[i]->block);
  }
  IRV_VEC_FREE(branches);
  for (irv_use *use = block->value.uses, *next; use; use = next) {
    next = use->next;
    if (irv_use_predecessor(use)) irv_set_operand(use->user, irv_use_index(use), &to->value);
  }
  irv_tidy_blocks(function);
  return function;
}

// Gives a recursive call an unknown callee.
static irv_function *end_recursion(irv_function *function, const irv_edit *edit) {
  irv_inst *call = irv_inst_at(function, edit->at);
  irv_function *callee = irv_function_create(function->global.module, "callee", call->op.type);
  irv_global_move(&callee->global, &function->global);
  callee->global.props.calling_convention = function->global.props.calling_convention;
  irv_set_operand(&call->value, call->value.num_operands - 1, irv_function_value(callee));
  return function;
}

static irv_function *tidy(irv_function *function, const irv_edit *edit) {
  (void)edit;
  irv_tidy_blocks(function);
  return irv_sweep(function, &(irv_map){0});
}

static bool can_return(const irv_inst *inst) {
  const irv_function *function = inst->block->function;
  const irv_type *type =
      (inst->op.code == IRV_OP_STORE ? irv_inst_operand(inst, 0) : &inst->value)->type;
  return is_removable(inst) &&
         (irv_may_change_signature(function) || type == irv_function_type(function)->element);
}

static void add(irv_edits *edits, irv_function_edit *apply, size_t at, size_t count,
                size_t choice) {
  IRV_PUSH(*edits, (irv_edit){apply, NULL, (uint32_t)at, (uint32_t)count, (uint32_t)choice});
}

static void list_run(const irv_insts *insts, size_t at, size_t count, irv_edits *edits) {
  bool has_choice = false;
  for (size_t i = at; i < at + count; i++) has_choice |= is_choice(insts->items[i]);
  add(edits, remove_run, at, count, false);
  add(edits, remove_run, at, count, true);
  if (can_return(insts->items[at])) add(edits, return_early, at, 1, false);
  for (size_t way = 0; has_choice && way < 2; way++) add(edits, decide_branches, at, count, way);
}

// Lists the runs of `size` cases, if a switch has so many.
static void list_cases(const irv_inst *inst, size_t at, size_t size, irv_edits *edits) {
  const size_t count = inst->op.code == IRV_OP_SWITCH ? irv_switch_count(inst) : 0;
  for (size_t first = 0; size <= count && first < count; first += size)
    add(edits, remove_cases, at, IRV_MIN(size, count - first), first);
}

static void list_single(const irv_inst *inst, size_t at, irv_edits *edits) {
  if (is_choice(inst))
    for (size_t way = 0; way < IRV_MIN(irv_inst_num_successors(inst), MOST_CHOICES); way++)
      add(edits, decide_branches, at, 1, way);
  list_cases(inst, at, 1, edits);
  const irv_block *block = inst->block;
  if (inst->op.code == IRV_OP_BR && inst->value.num_operands == 1 && block->first == inst &&
      block->previous && irv_inst_successor(inst, 0) != block)
    add(edits, skip_block, at, 1, 0);
  if (!is_removable(inst)) return;
  add(edits, remove_run, at, 1, false);
  for (size_t bare = 0; can_return(inst) && bare < 2; bare++) add(edits, return_early, at, 1, bare);
  for (unsigned i = 0; inst->value.uses && i < MOST_CHOICES; i++) {
    if (operand_like(inst, i)) add(edits, by_operand, at, 1, i);
    if (argument_like(inst, i)) add(edits, by_argument, at, 1, i);
    irv_value *constant =
        i < IRV_NUM_SIMPLE_CONSTANTS ? irv_harmless_constant(&inst->value, i) : NULL;
    if (constant)
      IRV_PUSH(*edits, (irv_edit){by_constant, .at = (uint32_t)at, .constant = constant});
  }
}

void irv_list_known_edits(const irv_function *function,
                          irv_value *(*value_of)(void *data, const irv_value *value), void *data,
                          irv_edits *edits) {
  irv_insts insts = irv_insts_of(function);
  for (uint32_t at = 0; at < insts.count; at++) {
    irv_value *constant =
        is_removable(insts.items[at]) ? value_of(data, &insts.items[at]->value) : NULL;
    // Anything else may hold poison or undef.
    if (constant && (constant->kind == IRV_VALUE_INT || constant->kind == IRV_VALUE_FLOAT))
      IRV_PUSH(*edits, (irv_edit){by_constant, .at = at, .constant = constant});
  }
  IRV_VEC_FREE(insts);
}

void irv_list_effect_removals(const irv_function *function, irv_edits *edits) {
  irv_insts insts = irv_insts_of(function);
  for (size_t at = 0; at < insts.count; at++)
    if (is_removable(insts.items[at]) && irv_inst_has_side_effects(insts.items[at]))
      add(edits, remove_run, at, 1, false);
  IRV_VEC_FREE(insts);
}

void irv_list_code_edits(const irv_function *function, irv_edits *edits) {
  irv_insts insts = irv_insts_of(function);
  // While it lasts, every test is slow.
  for (size_t at = 0; at < insts.count; at++)
    if (irv_inst_is_call(insts.items[at]) && irv_call_function(insts.items[at]) == function)
      add(edits, end_recursion, at, 1, 0);
  add(edits, tidy, 0, 0, 0);
  size_t longest = insts.count;
  for (size_t at = 0; at < insts.count; at++)
    if (insts.items[at]->op.code == IRV_OP_SWITCH)
      longest = IRV_MAX(longest, irv_switch_count(insts.items[at]));
  for (size_t size = (longest + 1) / 2; size > 1; size = (size + 1) / 2) {
    for (size_t at = 0; at < insts.count; at++) list_cases(insts.items[at], at, size, edits);
    for (size_t at = 0; size < insts.count && at < insts.count; at += size)
      list_run(&insts, at, IRV_MIN(size, insts.count - at), edits);
  }
  for (size_t at = insts.count; at-- > 0;) list_single(insts.items[at], at, edits);
  IRV_VEC_FREE(insts);
}
