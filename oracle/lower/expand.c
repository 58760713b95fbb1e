#include "oracle/lower/expand.h"

#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/core/constant.h"
#include "ir/core/layout.h"
#include "ir/support/vec.h"
#include "ir/text/print.h"
#include "oracle/lower/formula.h"
#include "oracle/lower/meanings.h"

static bool calls(const irv_inst *inst, const char *prefix) {
  return irv_inst_intrinsic(inst) == IRV_UNKNOWN_INTRINSIC &&
         irv_symbol_starts_with(irv_call_callee(inst)->name, prefix);
}

static bool is_predicated_access(const irv_inst *call) {
  return calls(call, "llvm.vp.load.") || calls(call, "llvm.vp.store.") ||
         calls(call, "llvm.vp.gather.") || calls(call, "llvm.vp.scatter.");
}

static void state_default_alignment(const irv_layout *layout, irv_inst *call) {
  const bool stores = irv_type_is_void(call->value.type);
  if (!is_predicated_access(call) || irv_call_num_arguments(call) < 3 ||
      irv_call_argument_attr(call, stores, IRV_ATTR_ALIGN))
    return;
  const irv_type *data = stores ? irv_inst_operand(call, 0)->type : call->value.type;
  if (!irv_type_is_vector(data)) return;
  if (irv_type_is_vector(irv_inst_operand(call, stores)->type)) data = data->element;
  const irv_attr align = {IRV_ATTR_ALIGN, .number = irv_layout_abi_align(layout, data)};
  const irv_attr_set *set =
      irv_attr_set_add(data->context, irv_attrs_of_parameter(call->op.attrs, stores), align);
  call->op.attrs = irv_attr_list_with(data->context, call->op.attrs, IRV_ON_PARAMETER, stores, set);
}

void irv_state_default_alignments(irv_module *module) {
  IRV_FOR_EACH_FUNCTION (function, module) {
    if (function->intrinsic != IRV_UNKNOWN_INTRINSIC) continue;
    IRV_FOR_EACH_USE (use, irv_function_value(function)) {
      if (irv_as_inst(use->user)) state_default_alignment(module->layout, irv_as_inst(use->user));
    }
  }
}

static bool limits_values(const irv_attr_set *set) {
  return irv_attr_has(set, IRV_ATTR_RANGE) || irv_attr_has(set, IRV_ATTR_NOFPCLASS);
}

// Says whether attributes or metadata limit the lanes of a partial sum that an instruction takes or
// gives.
static bool speaks_of_lanes(const irv_inst *inst) {
  const irv_attr_list *attrs = inst->op.attrs;
  return irv_attachment_get(&inst->value, IRV_KIND_RANGE) ||
         limits_values(irv_attrs_of_result(attrs)) ||
         limits_values(irv_attrs_of_parameter(attrs, 0));
}

// A partial reduction may spread its sum over the lanes in any way. So one way stands for all only
// if nothing but the sum of the lanes is ever used.
static bool only_its_sum_is_used(const irv_inst *call) {
  IRV_VEC(const irv_value *) work = {0};
  irv_map seen = {0};
  bool only_sum = true;
  IRV_PUSH(work, &call->value);
  while (work.count && only_sum) {
    const irv_value *value = IRV_POP(work);
    only_sum = !speaks_of_lanes(irv_as_inst(value));
    IRV_FOR_EACH_USE (use, value) {
      const irv_inst *user = irv_as_inst(use->user);
      const irv_opcode code = user->op.code;
      const bool reassociates = user->op.flags & IRV_FLAG_REASSOC;
      const irv_intrinsic intrinsic = irv_inst_intrinsic(user);
      if (intrinsic == IRV_INTRINSIC_VECTOR_REDUCE_ADD ||
          (intrinsic == IRV_INTRINSIC_VECTOR_REDUCE_FADD && reassociates)) {
        only_sum &= !limits_values(irv_attrs_of_parameter(user->op.attrs, irv_use_index(use)));
        continue;
      }
      only_sum &= code == IRV_OP_PHI || (code == IRV_OP_FADD && reassociates) ||
                  ((code == IRV_OP_ADD || code == IRV_OP_SUB) && !user->op.flags) ||
                  (code == IRV_OP_SELECT && irv_type_is_bool(irv_inst_operand(user, 0)->type)) ||
                  (intrinsic && strstr(irv_call_callee(user)->name->data, ".partial.reduce."));
      if (irv_map_add(&seen, user)) IRV_PUSH(work, &user->value);
    }
  }
  IRV_VEC_FREE(work);
  irv_map_free(&seen);
  return only_sum;
}

// Returns a call of a function that returns its argument, to carry what was promised of a value.
static irv_inst *pass_through(irv_inst *before, irv_value *value) {
  irv_module *module = before->block->function->global.module;
  irv_buffer name = {0};
  irv_buffer_puts(&name, "irvet.identity ");
  irv_print_type(&name, value->type);
  irv_function *identity = irv_module_find_function(module, irv_buffer_text(&name));
  if (!identity) {
    identity = irv_function_create(module, name.data,
                                   irv_type_function(value->type, &value->type, 1, false));
    identity->global.props.linkage = IRV_LINKAGE_PRIVATE;
    irv_build_ret(irv_at_end(irv_block_append(identity, NULL)), irv_function_argument(identity, 0));
  }
  irv_buffer_free(&name);
  return irv_as_inst(irv_build_call(irv_before(before), identity, &value, 1));
}

// Returns the attributes of a call, or with `of_callee` those of a callee that is no intrinsic.
static const irv_attr_list *attrs_of(const irv_inst *call, bool of_callee) {
  const irv_function *callee = irv_call_function(call);
  return !of_callee ? call->op.attrs : callee->intrinsic ? NULL : callee->global.props.attrs;
}

// Returns `value`, as poison or undefined behaviour where it breaks the attributes in `set`. An
// address that `is_accessed` has its alignment checked there, in the lanes that are enabled.
static irv_value *with_promises(irv_inst *before, irv_value *value, const irv_attr_set *set,
                                bool is_accessed) {
  static const irv_attr_kind kinds[] = {IRV_ATTR_NOUNDEF,         IRV_ATTR_NONNULL,
                                        IRV_ATTR_RANGE,           IRV_ATTR_NOFPCLASS,
                                        IRV_ATTR_DEREFERENCEABLE, IRV_ATTR_DEREFERENCEABLE_OR_NULL};
  irv_context *context = value->type->context;
  const irv_attr_set *promises = NULL;
  for (size_t i = 0; i < IRV_COUNT_OF(kinds); i++)
    if (irv_attr_has(set, kinds[i]))
      promises = irv_attr_set_add(context, promises, *irv_attr_find(set, kinds[i]));
  if (irv_attr_has(set, IRV_ATTR_ALIGN) && (!is_accessed || irv_attr_has(set, IRV_ATTR_NOUNDEF)))
    promises = irv_attr_set_add(context, promises, *irv_attr_find(set, IRV_ATTR_ALIGN));
  if (!promises) return value;
  irv_inst *call = pass_through(before, value);
  call->op.attrs = irv_attr_list_with(context, NULL, IRV_ON_PARAMETER, 0, promises);
  return &call->value;
}

// Says whether a call promises something that its expansion would lose.
static bool has_other_promise(const irv_inst *call) {
  const irv_attr_set *set = irv_attrs_of_function(call->op.attrs);
  bool found = call->op.bundles || irv_call_has_attr(call, IRV_ATTR_NORETURN) ||
               irv_attachment_get(&call->value, IRV_KIND_FPMATH) ||
               irv_attr_has(set, IRV_ATTR_NOCREATEUNDEFORPOISON) ||
               irv_attr_has(set, IRV_ATTR_STRICTFP) || irv_attr_has(set, IRV_ATTR_NOBUILTIN);
  for (uint32_t i = 0; i < irv_call_num_arguments(call); i++) {
    const irv_attr_set *own = irv_attrs_of_parameter(call->op.attrs, i);
    found |= irv_attr_has(own, IRV_ATTR_RETURNED) ||
             (irv_type_is_pointer_like(irv_inst_operand(call, i)->type) &&
              (irv_attr_has(set, IRV_ATTR_MEMORY) || irv_attr_has(own, IRV_ATTR_READNONE) ||
               irv_attr_has(own, irv_type_is_void(call->value.type) ? IRV_ATTR_READONLY
                                                                    : IRV_ATTR_WRITEONLY)));
  }
  return found;
}

static irv_value *with_result_facts(irv_inst *call, irv_value *result) {
  static const irv_md_kind kinds[] = {IRV_KIND_RANGE, IRV_KIND_NOUNDEF};
  const irv_flags flags = call->op.flags & (IRV_FLAG_NNAN | IRV_FLAG_NINF | IRV_FLAG_NSZ);
  if (flags && irv_type_is_float_like(result->type)) {
    result = irv_build_select(irv_before(call), irv_const_bool(result->type->context, true), result,
                              result);
    irv_as_inst(result)->op.flags = flags;
  }
  for (size_t i = 0; i < IRV_COUNT_OF(kinds); i++) {
    irv_md_node *fact = irv_attachment_get(&call->value, kinds[i]);
    if (!fact) continue;
    result = &pass_through(call, result)->value;
    irv_attachment_set(result, kinds[i], fact);
  }
  for (size_t k = 0; k < 2; k++)
    result = with_promises(call, result, irv_attrs_of_result(attrs_of(call, k)), false);
  return result;
}

static void expand(irv_inst *call, const char *formula, irv_vector_unit unit, bool is_target,
                   irv_repeated_undefs *repeated) {
  const uint32_t count = irv_call_num_arguments(call);
  if (count > IRV_MAX_FORMULA_ARGUMENTS || call->value.type->has_scalable ||
      has_other_promise(call) ||
      (strstr(irv_call_callee(call)->name->data, ".partial.reduce.") &&
       !only_its_sum_is_used(call)))
    return;
  const irv_inst *earlier = call->previous;
  irv_value *arguments[IRV_MAX_FORMULA_ARGUMENTS];
  for (uint32_t i = 0; i < count; i++) {
    arguments[i] = irv_inst_operand(call, i);
    for (size_t k = 0; k < 2; k++)
      arguments[i] =
          with_promises(call, arguments[i], irv_attrs_of_parameter(attrs_of(call, k), i),
                        is_predicated_access(call) && i == irv_type_is_void(call->value.type));
  }
  irv_value *result = irv_formula_build(formula, call, arguments, unit, is_target);
  if (!result) {
    while (call->previous != earlier) irv_inst_erase(call->previous);
    return;
  }
  if (repeated)
    irv_note_expansion(repeated, earlier ? earlier->next : call->block->first, call, is_target);
  if (!irv_type_is_void(call->value.type)) {
    result = with_result_facts(call, result);
    if (result == &call->value) return; // only in unreachable code
    irv_replace_all_uses(&call->value, result);
  }
  const irv_symbol *name = call->value.name;
  irv_inst_erase(call);
  if (irv_as_inst(result) && !result->name && name) irv_value_set_name(result, name);
}

void irv_expand_intrinsics(irv_function *function, irv_vector_unit unit, bool is_target,
                           irv_repeated_undefs *repeated) {
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST_SAFE (inst, block) {
      const irv_function *callee = inst->op.code == IRV_OP_CALL ? irv_call_function(inst) : NULL;
      char *formula =
          callee && (callee->intrinsic || !unit.is_real) ? irv_meaning_of(callee) : NULL;
      if (formula) expand(inst, formula, unit, is_target, repeated);
      free(formula);
    }
  }
}
