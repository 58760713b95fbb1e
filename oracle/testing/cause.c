// Finds the cause of a difference, and how much it matters.
#include "ir/core/call.h"
#include "oracle/interp/float_format.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/outside.h"
#include "oracle/testing/state.h"

static bool is_poison(const irv_trace_entry *entry) {
  return irv_words_have(entry->result, entry->op->num_words, IRV_POISON);
}

static bool has_poison_from(const irv_machine *machine, irv_opcode code) {
  for (size_t i = 0; i < machine->trace.count; i++)
    if (machine->trace.items[i].op->operation->code == code && is_poison(&machine->trace.items[i]))
      return true;
  return false;
}

static bool has_executed(const irv_machine *machine, irv_opcode code) {
  for (size_t i = 0; i < machine->trace.count; i++)
    if (machine->trace.items[i].op->operation->code == code) return true;
  return false;
}

// Returns the source's instruction of the same name and operation, or NULL.
static const irv_inst *as_it_was(const irv_tester *tester, const irv_value *value) {
  const irv_inst *now = value && value->name ? irv_as_inst(value) : NULL;
  const irv_value *namesake = now ? irv_function_find(tester->source.function, value->name) : NULL;
  const irv_inst *old = namesake ? irv_as_inst(namesake) : NULL;
  const bool is_same =
      old && old->op.code == now->op.code && irv_inst_intrinsic(old) == irv_inst_intrinsic(now);
  return is_same ? old : NULL;
}

static bool has_new_poisoned_arithmetic(const irv_tester *tester) {
  const irv_machine *target = &tester->target.machine;
  for (size_t i = 0; i < target->trace.count; i++) {
    const irv_op *op = target->trace.items[i].op;
    const irv_opcode code = op->operation->code;
    if (irv_opcodes[code].form == IRV_FORM_BINARY && is_poison(&target->trace.items[i]) &&
        (!has_poison_from(&tester->source.machine, code) ||
         (op->value->name && !as_it_was(tester, op->value))))
      return true;
  }
  return false;
}

// Arithmetic that stands for a loop or a variable joins values that the source kept apart.
static irv_cause cause_of_inherited_poison(const irv_tester *tester) {
  const irv_machine *source = &tester->source.machine;
  const bool has_variable = has_executed(source, IRV_OP_ALLOCA);
  if (has_new_poisoned_arithmetic(tester)) {
    if (has_variable) return IRV_CAUSE_POISON_IN_PROMOTED_VARIABLE;
    if (tester->source.program.features & IRV_HAS_LOOPS) return IRV_CAUSE_POISON_IN_CLOSED_FORM;
  }
  const bool has_stored = has_variable || has_executed(source, IRV_OP_STORE);
  return has_stored && tester->comparer.difference.excess.over_undef ? IRV_CAUSE_POISON_OVER_UNDEF
                                                                     : IRV_CAUSE_NONE;
}

static bool makes_poison_alike(const irv_machine *source, const irv_origin *origin) {
  for (size_t i = 0; i < source->origins.count; i++)
    if (source->origins.items[i].why == origin->why) return true;
  return false;
}

static const irv_origin *origin_of_excess(const irv_tester *tester) {
  const uint32_t origin = tester->comparer.difference.excess.origin;
  return origin ? &tester->target.machine.origins.items[origin - 1] : NULL;
}

static size_t count_copies(const irv_machine *machine) {
  size_t count = 0;
  for (size_t i = 0; i < machine->trace.count; i++) {
    irv_handler *const callee = machine->trace.items[i].op->callee;
    count += callee == irv_do_memcpy || callee == irv_do_memmove;
  }
  return count;
}

static irv_cause cause_of_poison(const irv_tester *tester) {
  const irv_machine *source = &tester->source.machine, *target = &tester->target.machine;
  const irv_origin *origin = origin_of_excess(tester);
  // One with no value is an argument's attribute.
  if (!origin || !origin->value) return cause_of_inherited_poison(tester);
  const irv_operation *operation = irv_operation_of(origin->value);
  if (operation && origin->spreads) {
    if (operation->code == IRV_OP_BITCAST) return IRV_CAUSE_POISON_IN_BITCAST;
    return count_copies(source) > count_copies(target) ? IRV_CAUSE_MEMCPY_AS_INTEGER
                                                       : IRV_CAUSE_POISON_IN_LOAD;
  }
  // Each of an opcode's flags is handled in many places, and what a call or a load
  // promises in few.
  if (operation && (operation->code == IRV_OP_CALL || operation->code == IRV_OP_LOAD) &&
      target->run.end != IRV_END_UB && as_it_was(tester, origin->value) &&
      makes_poison_alike(source, origin))
    return IRV_CAUSE_POISON_REACHES_FURTHER;
  return IRV_CAUSE_NONE;
}

static bool takes_extremum(const irv_machine *machine) {
  for (size_t i = 0; i < machine->trace.count; i++) {
    const uint16_t code = machine->trace.items[i].op->scalar.code;
    if (code == IRV_CALLING(MINNUM) || code == IRV_CALLING(MAXNUM)) return true;
  }
  return false;
}

static bool computes_floats(const irv_machine *machine) {
  for (size_t i = 0; i < machine->trace.count; i++) {
    const irv_type *type = machine->trace.items[i].op->scalar.out;
    if (type && irv_type_is_float(type)) return true;
  }
  return false;
}

static irv_cause cause_in_floats(const irv_tester *tester, const irv_float_format *format,
                                 uint64_t ours, uint64_t theirs) {
  const irv_machine *source = &tester->source.machine, *target = &tester->target.machine;
  if ((ours | theirs) == format->sign && takes_extremum(source) && !target->run.flipped_zero)
    return IRV_CAUSE_MINNUM_ZEROS;
  if (!irv_float_is_nan(format, ours) || !irv_float_is_nan(format, theirs)) return IRV_CAUSE_NONE;
  if (has_executed(source, IRV_OP_SHUFFLEVECTOR) && has_executed(target, IRV_OP_SHUFFLEVECTOR) &&
      computes_floats(source))
    return IRV_CAUSE_NAN_LANES;
  if (theirs == (ours | format->quiet) && !computes_floats(source)) return IRV_CAUSE_NAN_QUIETED;
  return (ours ^ theirs) == format->sign ? IRV_CAUSE_NAN_SIGN : IRV_CAUSE_NAN_PAYLOAD;
}

// Looks at the first number in which two values differ.
static irv_cause cause_in_value(const irv_tester *tester, const irv_type *type,
                                const irv_word *ours, const irv_word *theirs) {
  for (uint32_t i = 0; i < irv_words_of(type); i++) {
    if (ours[i].state || theirs[i].state || ours[i].bits == theirs[i].bits) continue;
    const irv_float_format *format = irv_float_format_of(irv_scalar_at(type, i));
    return format ? cause_in_floats(tester, format, ours[i].bits, theirs[i].bits) : IRV_CAUSE_NONE;
  }
  return IRV_CAUSE_NONE;
}

static irv_cause cause_in_arguments(const irv_tester *tester, const irv_call_record *ours,
                                    const irv_call_record *theirs) {
  irv_cause cause = IRV_CAUSE_NONE;
  for (size_t i = 0; !cause && i < IRV_MIN(ours->num_arguments, theirs->num_arguments); i++)
    if (irv_op_type(ours->op, i) == irv_op_type(theirs->op, i))
      cause = cause_in_value(tester, irv_op_type(ours->op, i), irv_recorded_argument(ours, i),
                             irv_recorded_argument(theirs, i));
  return cause;
}

// Returns the number that one side holds in the `size` bytes from `before` the first difference.
static uint64_t number_near(const irv_difference *difference, size_t side, uint64_t before,
                            size_t size) {
  const irv_object *object = difference->where.objects[side];
  const uint64_t from = difference->offset + (side ? difference->where.shift : 0) - before;
  if (from > object->size || size > object->size - from) return 0;
  irv_byte bytes[8];
  irv_side_bytes(&difference->sides[side], object, from, size, bytes);
  irv_reveal(difference->sides[side].machine, bytes, size, NULL);
  const bool is_big_endian = difference->sides[side].machine->program->layout->big_endian;
  uint64_t number = 0;
  for (size_t i = 0; i < size; i++)
    number = number << 8 | bytes[is_big_endian ? i : size - 1 - i].bits;
  return number;
}

// Memory has no types, so the target's bytes must be those of a NaN that it has computed.
static irv_cause cause_in_memory(const irv_tester *tester) {
  const irv_difference *difference = &tester->comparer.difference;
  const irv_machine *target = &tester->target.machine;
  for (size_t i = 0; i < target->trace.count; i++) {
    const irv_trace_entry *entry = &target->trace.items[i];
    const irv_type *scalar = irv_type_scalar(entry->op->value->type);
    const irv_float_format *format = irv_float_format_of(scalar);
    for (uint32_t lane = 0; format && entry->op->scalar.out && lane < entry->op->num_words;
         lane++) {
      const uint64_t theirs = entry->result[lane].bits, size = scalar->bits / 8;
      for (uint64_t before = 0; irv_float_is_nan(format, theirs) && before < size; before++)
        if (number_near(difference, 1, before, size) == theirs)
          return cause_in_floats(tester, format, number_near(difference, 0, before, size), theirs);
    }
  }
  return IRV_CAUSE_NONE;
}

// Looks at the memory or the arguments that differ, or else at the results.
static irv_cause cause_in_result(const irv_tester *tester) {
  const irv_run_state *source = &tester->source.machine.run, *target = &tester->target.machine.run;
  const irv_difference *difference = &tester->comparer.difference;
  if (difference->mismatch == IRV_MISMATCH_VALUE && difference->where.objects[0] &&
      difference->offset != UINT64_MAX)
    return cause_in_memory(tester);
  if (difference->kind == IRV_DIFFERENCE_CALL && difference->mismatch == IRV_MISMATCH_VALUE &&
      difference->calls[0] && difference->calls[1])
    return cause_in_arguments(tester, difference->calls[0], difference->calls[1]);
  if (source->end != IRV_END_RETURNED || target->end != IRV_END_RETURNED) return IRV_CAUSE_NONE;
  return cause_in_value(tester, irv_function_type(tester->source.function)->element, source->result,
                        target->result);
}

// Returns the cause, if the two runs show one.
static irv_cause cause_in_runs(const irv_tester *tester) {
  const irv_run_state *target = &tester->target.machine.run;
  if (tester->comparer.difference.is_late_store) return IRV_CAUSE_STORE_PAST_CALL;
  if (target->breaks_initializes) return IRV_CAUSE_FIRST_WRITE;
  const bool has_excess = tester->comparer.difference.excess.exists;
  const irv_cause cause = has_excess ? cause_of_poison(tester) : IRV_CAUSE_NONE;
  // Undefined behaviour comes of a promise that the pass added, whichever value breaks it.
  if (cause || (target->end == IRV_END_UB && has_excess)) return cause;
  if (target->rewritten) return IRV_CAUSE_REWRITE_FLAG;
  if (target->signalled) return IRV_CAUSE_MINNUM_SIGNALLING;
  // Where the pass put the flag on another operation, the fault is that rewrite's own.
  const irv_inst *kept =
      target->flipped_zero ? as_it_was(tester, target->flipped_zero->value) : NULL;
  return kept && kept->op.flags & IRV_FLAG_NSZ ? IRV_CAUSE_NSZ_ZERO : cause_in_result(tester);
}

// Counts the inttoptrs of a run that give an address which an earlier ptrtoint gave.
static size_t count_round_trips(const irv_machine *machine) {
  const irv_trace_entry *trace = machine->trace.items;
  size_t count = 0;
  for (size_t i = 0; i < machine->trace.count; i++) {
    if (trace[i].op->operation->code != IRV_OP_INTTOPTR) continue;
    size_t k = 0;
    while (k < i && (trace[k].op->operation->code != IRV_OP_PTRTOINT ||
                     trace[k].result->bits != trace[i].result->bits))
      k++;
    count += k < i;
  }
  return count;
}

// Says whether the target is let down by the provenance of a pointer that the source made anew.
static bool has_lost_round_trip(const irv_tester *tester) {
  const irv_machine *target = &tester->target.machine;
  const irv_difference *difference = &tester->comparer.difference;
  const irv_origin *origin = origin_of_excess(tester);
  const irv_operation *maker = origin && origin->value ? irv_operation_of(origin->value) : NULL;
  const bool is_in_access = target->run.end == IRV_END_UB && !target->run.by_poison &&
                            target->run.op &&
                            irv_opcodes[target->run.op->operation->code].form != IRV_FORM_BINARY &&
                            !irv_inst_is_terminator(irv_as_inst(target->run.op->value));
  return (is_in_access || difference->mismatch == IRV_MISMATCH_POINTER ||
          (maker && maker->code == IRV_OP_GEP)) &&
         difference->mismatch != IRV_MISMATCH_VALUE &&
         count_round_trips(&tester->source.machine) > count_round_trips(target);
}

static bool is_undef(const irv_value *value) {
  for (size_t i = 0; value->kind == IRV_VALUE_AGGREGATE && i < value->num_operands; i++)
    if (is_undef(irv_operand(value, i))) return true;
  return value->kind == IRV_VALUE_UNDEF;
}

static bool computes_with_undef(const irv_machine *machine) {
  for (size_t i = 0; i < machine->trace.count; i++) {
    const irv_trace_entry *entry = &machine->trace.items[i];
    if (irv_words_have(entry->result, entry->op->num_words, IRV_UNDEF)) return true;
    for (size_t k = 0; k < entry->op->value->num_operands; k++)
      if (is_undef(irv_operand(entry->op->value, k))) return true;
  }
  return false;
}

// Undef that the target alone brings in, as by dropping a store, is a fault like any other.
static bool needs_undef(irv_tester *tester) {
  const irv_difference *difference = &tester->comparer.difference;
  const irv_run_state *target = &tester->target.machine.run;
  const bool shows_as_undef =
      difference->on_undef || (target->end == IRV_END_UB && target->by_undef);
  return irv_input_has_state(tester, IRV_UNDEF) || difference->excess.over_undef ||
         (shows_as_undef && computes_with_undef(&tester->source.machine));
}

static char *phrase_for_grouping(const irv_tester *tester, irv_cause cause) {
  if (!irv_cause_groups(cause)) return NULL;
  if (cause != IRV_CAUSE_POISON_REACHES_FURTHER) return irv_strdup(irv_cause_phrase(cause));
  return irv_format("%s, where %s", irv_cause_phrase(cause), origin_of_excess(tester)->why);
}

static bool rests_on_nan(irv_cause cause) {
  return cause == IRV_CAUSE_MINNUM_SIGNALLING || cause == IRV_CAUSE_NAN_LANES ||
         cause == IRV_CAUSE_NAN_QUIETED || cause == IRV_CAUSE_NAN_PAYLOAD ||
         cause == IRV_CAUSE_NAN_SIGN;
}

void irv_classify_difference(irv_tester *tester, irv_refine_result *result) {
  const irv_difference_kind kind = tester->comparer.difference.kind;
  const bool by_undef = needs_undef(tester), by_payload = irv_input_has_nan_payload(tester);
  irv_cause cause = cause_in_runs(tester);
  if (!cause && by_undef) cause = IRV_CAUSE_UNDEF_ALONE;
  if (!cause && by_payload) cause = IRV_CAUSE_NAN_PAYLOAD;
  if (!cause && has_lost_round_trip(tester)) cause = IRV_CAUSE_INTTOPTR_OF_PTRTOINT;
  result->cause_kind = cause;
  result->cause = phrase_for_grouping(tester, cause);
  if (by_undef || by_payload || rests_on_nan(cause))
    result->severity = IRV_SEVERITY_PEDANTIC;
  else if (kind == IRV_DIFFERENCE_POISON || tester->comparer.difference.on_undef ||
           kind == IRV_DIFFERENCE_UNDEFINED_BEHAVIOUR || kind == IRV_DIFFERENCE_THREADS ||
           irv_input_has_state(tester, IRV_POISON) || tester->target.machine.run.flipped_zero ||
           tester->target.machine.run.rewritten)
    result->severity = IRV_SEVERITY_POISON;
  else
    result->severity = IRV_SEVERITY_MISCOMPILE;
}
