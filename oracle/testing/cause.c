// Names the rules that a pass can overlook in many shapes of code, so that all are seen as one bug.
#include "ir/core/call.h"
#include "oracle/interp/float_format.h"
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
static const char *cause_of_inherited_poison(const irv_tester *tester) {
  const irv_machine *source = &tester->source.machine;
  const bool has_variable = has_executed(source, IRV_OP_ALLOCA);
  if (has_new_poisoned_arithmetic(tester)) {
    if (has_variable) return "poison spreads in the arithmetic that replaces a variable";
    if (tester->source.program.features & IRV_HAS_LOOPS)
      return "poison spreads in the arithmetic that replaces a loop's";
  }
  const bool has_stored = has_variable || has_executed(source, IRV_OP_STORE);
  return has_stored && tester->comparer.difference.excess.over_undef
             ? "poison stays where undef was stored"
             : NULL;
}

static bool makes_poison_alike(const irv_machine *source, const irv_origin *origin) {
  for (size_t i = 0; i < source->origins.count; i++)
    if (source->origins.items[i].why == origin->why) return true;
  return false;
}

static char *cause_of_poison(const irv_tester *tester) {
  const irv_excess excess = tester->comparer.difference.excess;
  const irv_origin *origin =
      excess.origin ? &tester->target.machine.origins.items[excess.origin - 1] : NULL;
  // One with no value is an argument's attribute.
  if (!origin || !origin->value) {
    const char *cause = cause_of_inherited_poison(tester);
    return cause ? irv_strdup(cause) : NULL;
  }
  const irv_operation *operation = irv_operation_of(origin->value);
  if (operation && origin->spreads)
    return irv_format("poison spreads in a %s",
                      operation->code == IRV_OP_BITCAST ? "bitcast" : "load");
  // Each of an opcode's flags is handled in many places, and what a call or a load
  // promises in few.
  if (operation && (operation->code == IRV_OP_CALL || operation->code == IRV_OP_LOAD) &&
      tester->target.machine.run.end != IRV_END_UB && as_it_was(tester, origin->value) &&
      makes_poison_alike(&tester->source.machine, origin))
    return irv_format("the source's poison reaches further, where %s", origin->why);
  return NULL;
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

// Looks at the first number in which the two results differ.
static const char *cause_in_result(const irv_tester *tester) {
  const irv_machine *source = &tester->source.machine, *target = &tester->target.machine;
  const irv_type *type = irv_function_type(tester->source.function)->element;
  if (source->run.end != IRV_END_RETURNED || target->run.end != IRV_END_RETURNED) return NULL;
  for (uint32_t i = 0; i < irv_words_of(type); i++) {
    const irv_word *ours = &source->run.result[i], *theirs = &target->run.result[i];
    if (ours->state || theirs->state || ours->bits == theirs->bits) continue;
    const irv_float_format *format = irv_float_format_of(irv_scalar_at(type, i));
    if (format && (ours->bits | theirs->bits) == format->sign && takes_extremum(source))
      return "minnum or maxnum does not order zeros";
    if (format && irv_float_is_nan(format, ours->bits) && irv_float_is_nan(format, theirs->bits) &&
        has_executed(source, IRV_OP_SHUFFLEVECTOR) && has_executed(target, IRV_OP_SHUFFLEVECTOR) &&
        computes_floats(source))
      return "lanes that were copies of one NaN each choose their own bits";
    const bool is_quieted = format && irv_float_is_nan(format, ours->bits) &&
                            theirs->bits == (ours->bits | format->quiet);
    return is_quieted && !computes_floats(source) ? "a signalling NaN is made quiet as it is moved"
                                                  : NULL;
  }
  return NULL;
}

char *irv_tester_cause(const irv_tester *tester) {
  const irv_run_state *target = &tester->target.machine.run;
  char *cause = tester->comparer.difference.excess.exists ? cause_of_poison(tester) : NULL;
  if (cause) return cause;
  // Undefined behaviour comes of a promise that the pass added, whichever value breaks it.
  if (target->end == IRV_END_UB && tester->comparer.difference.excess.exists) return NULL;
  if (target->signalled) return irv_strdup("minnum or maxnum meets a signalling NaN");
  // Where the pass put the flag on another operation, the fault is that rewrite's own.
  const irv_inst *kept =
      target->flipped_zero ? as_it_was(tester, target->flipped_zero->value) : NULL;
  if (kept && kept->op.flags & IRV_FLAG_NSZ)
    return irv_strdup("the sign of a zero is relied on, despite nsz");
  const char *in_result = cause_in_result(tester);
  return in_result ? irv_strdup(in_result) : NULL;
}
