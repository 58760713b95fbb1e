// Chooses what unknown callees do, within what the source's attributes let them.
#include "oracle/interp/call.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/outside.h"
#include "oracle/model/linkage.h"
#include "oracle/testing/chooser.h"

enum { MAX_OTHER_WRITES = 8 };

static bool roll(irv_chooser *chooser, unsigned percent) {
  return irv_rng_percent(&chooser->input->rng, percent);
}

// Has the callee overwrite some of `object`, from `address` on. `to` names that place.
static void overwrite(irv_chooser *chooser, irv_call_outcome *outcome, const irv_object *object,
                      uint64_t address, irv_word to) {
  const uint64_t offset = address - object->address;
  if (object->read_only || object->dead || object->dormant || offset >= object->size) return;
  const uint64_t most = roll(chooser, 75) ? 96 : 4;
  irv_input_add_write(chooser->input, outcome, to, NULL, IRV_MIN(object->size - offset, most));
}

static void write_through_arguments(irv_chooser *chooser, irv_machine *machine,
                                    const irv_call_record *call, irv_call_outcome *outcome) {
  for (uint32_t i = 0; i < call->num_arguments; i++) {
    const irv_word *pointer = irv_recorded_argument(call, i);
    if (!irv_type_is_pointer(irv_op_type(call->op, i)) || pointer->state ||
        !irv_mask_has(call->allowed.modifies, i))
      continue;
    const irv_object *object = irv_base_at(machine, pointer->block);
    const irv_word to = {.block = IRV_ARGUMENT_BLOCK(i)};
    if (!object || !roll(chooser, chooser->style.busy)) continue;
    if (object->kind == IRV_OBJECT_HEAP && pointer->bits == object->address && !object->must_stay &&
        irv_mask_has(call->allowed.frees, i) && roll(chooser, 5)) {
      irv_input_add_write(chooser->input, outcome, to, NULL, 0);
      return;
    }
    overwrite(chooser, outcome, object, pointer->bits, to);
  }
}

static void write_elsewhere(irv_chooser *chooser, irv_machine *machine, irv_call_outcome *outcome) {
  irv_input *input = chooser->input;
  const size_t pointers = chooser->pointers.count,
               total = pointers + chooser->source->globals.count;
  for (size_t i = 0; i < IRV_MIN(total, MAX_OTHER_WRITES); i++) {
    const size_t pick = total > MAX_OTHER_WRITES ? irv_rng_below(&input->rng, total) : i;
    if (!roll(chooser, chooser->style.busy / 2)) continue;
    irv_word to = pick < pointers ? chooser->pointers.items[pick] : (irv_word){0};
    if (pick >= pointers) {
      const irv_global *global = chooser->source->globals.items[pick - pointers];
      if (global->value.kind != IRV_VALUE_VARIABLE || irv_global_is_local(global)) continue;
      to.block = irv_block_of_global(input, &chooser->setting, global);
      to.bits = to.block ? input->blocks.items[to.block - 1].address : 0;
    }
    const irv_object *object = irv_object_of_block(machine, to.block);
    if (object && object->open && !object->holders)
      overwrite(chooser, outcome, object, to.bits, to);
  }
}

void irv_choose_side_effects(void *self, irv_machine *machine, const irv_call_record *call,
                             irv_call_outcome *outcome) {
  irv_chooser *chooser = self;
  const irv_allowed_effects *allowed = &call->allowed;
  const bool is_invoke = call->op->operation->code == IRV_OP_INVOKE;
  if (!allowed->may_return) outcome->end = IRV_CALL_NEVER_RETURNS;
  if (!allowed->may_return && !allowed->may_hang && !is_invoke) return;
  // LLVM knows more of what these do than their attributes say.
  const irv_library_function *library = call->op->library;
  if (!chooser->style.busy || (call->is_library && (!library || !library->signature ||
                                                    library->traits & IRV_LIBRARY_REWRITTEN)))
    return;
  const unsigned rarity = (unsigned)machine->calls.count / 4 + 1;
  if (allowed->may_hang && roll(chooser, 8 / rarity)) outcome->end = IRV_CALL_NEVER_RETURNS;
  // A target that makes another call first may unwind with another exception.
  const irv_machine *source = machine->setting.source_machine;
  const bool is_likely = is_invoke || (source && source->run.end == IRV_END_UNWOUND);
  if (allowed->may_unwind && roll(chooser, (is_likely ? 35 : 6) / rarity))
    outcome->end = IRV_CALL_UNWINDS;
  if (outcome->end == IRV_CALL_UNWINDS && roll(chooser, 60))
    outcome->misses = irv_rng_next(&chooser->input->rng);
  const irv_access other = irv_effects_at(allowed->effects, IRV_MEMORY_OTHER);
  if (roll(chooser, chooser->style.busy)) {
    outcome->touches =
        allowed->effects & (IRV_EFFECTS_AT(IRV_MEMORY_OTHER, IRV_ACCESS_READ_WRITE) |
                            IRV_EFFECTS_AT(IRV_MEMORY_INACCESSIBLE, IRV_ACCESS_READ_WRITE));
    outcome->frees = allowed->may_free && other & IRV_ACCESS_WRITE;
    for (size_t i = 0; i < IRV_MIN(call->num_arguments, 63); i++) {
      const irv_word *pointer = irv_recorded_argument(call, i);
      if (!irv_type_is_pointer(irv_op_type(call->op, i)) || pointer->state) continue;
      const irv_object *object = irv_base_at(machine, pointer->block);
      if (!object || object->dead || object->dormant || irv_is_constant_object(object)) continue;
      const uint64_t bit = UINT64_C(1) << i;
      outcome->reads |= allowed->reads & bit;
      outcome->modifies |= object->read_only ? 0 : allowed->modifies & bit;
      outcome->captures |= allowed->captures & bit;
    }
  }
  if (other & IRV_ACCESS_WRITE) write_elsewhere(chooser, machine, outcome);
  write_through_arguments(chooser, machine, call, outcome);
}

void irv_choose_outcome(void *self, irv_machine *machine, const irv_call_record *call,
                        irv_word *out) {
  irv_chooser *chooser = self;
  const irv_type *type = call->op->value->type;
  irv_facts facts = irv_result_facts(machine, call->op, call->callee);
  facts.dereferenceable_or_null =
      IRV_MAX(facts.dereferenceable_or_null, irv_promised_size(machine, call->op, call->callee));
  const uint32_t pick = irv_rng_below(&chooser->input->rng, call->num_arguments);
  if (irv_type_is_pointer(type) && !facts.promises.noalias && call->num_arguments &&
      irv_op_type(call->op, pick) == type && irv_mask_has(call->allowed.returns, pick) &&
      roll(chooser, 25))
    *out = (irv_word){.block = IRV_ARGUMENT_BLOCK(pick)};
  else if (facts.ranges[0] || !irv_choose_to_suit(chooser, type, out))
    irv_choose_value(chooser, type, &facts, out);
}
