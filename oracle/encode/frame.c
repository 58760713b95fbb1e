// Entering and leaving a function whose body is followed: what its attributes say and promise.
#include "oracle/encode/control.h"
#include "oracle/encode/problem.h"
#include "oracle/model/linkage.h"

const irv_function *irv_enc_in_source(const irv_side *side, const irv_function *function) {
  const irv_function *source = side->problem->sides[IRV_SOURCE_SIDE].function;
  if (function == side->function) return source;
  if (function->global.module == source->global.module) return function;
  const irv_global *counterpart = irv_global_counterpart(&function->global, source->global.module);
  return counterpart && counterpart->value_type == function->global.value_type
             ? irv_as_function(&counterpart->value)
             : NULL;
}

static irv_syms copy_for_callee(irv_side *side, irv_sym pointer, const irv_attr_set *attrs) {
  const irv_layout *layout = side->problem->layout;
  const irv_type *type = irv_attr_find(attrs, IRV_ATTR_BYVAL)->type;
  const irv_term size = irv_enc_fixed_size(side, irv_layout_alloc_size(layout, type));
  const uint64_t align = irv_attr_number(attrs, IRV_ATTR_ALIGN);
  const irv_place from = irv_enc_access_by_value(side, pointer, size);
  const irv_local *local =
      irv_enc_new_local(side, size, align ? align : irv_layout_abi_align(layout, type), false);
  const irv_sym copy = irv_enc_local_pointer(side, local, pointer.type);
  side->problem->inexact = true;
  irv_enc_birth(side, side->yes, local);
  irv_enc_move_bytes(side, side->yes, irv_enc_place(side, copy), from, size);
  return irv_enc_single(side, copy);
}

static void check_returned(irv_side *side, irv_syms argument, irv_syms result, bool is_new) {
  // Two uses of undef may differ, which breaks nothing that was promised before.
  if (!is_new && (irv_enc_has_undef(side, result) || irv_enc_has_undef(side, argument))) return;
  for (uint32_t i = 0; argument.count == result.count && i < result.count; i++) {
    const irv_sym a = argument.at[i], b = result.at[i];
    if (a.bits->width != b.bits->width || !a.object != !b.object) continue;
    irv_term differs = a.object ? irv_bv_ne(irv_enc_address(side, a), irv_enc_address(side, b))
                                : irv_bv_ne(a.bits, b.bits);
    if (is_new && a.object) differs = either(differs, irv_bv_ne(a.object, b.object));
    irv_enc_undefined_if(
        side, but_not(is_new ? either(differs, a.poison) : but_not(differs, a.poison), b.poison));
  }
}

// A result that is newly said to be noalias must be null, or a fresh allocation that is not shared.
static void check_fresh(irv_side *side, irv_sym result, size_t first_local) {
  irv_enc_spread_escapes(side, NULL);
  irv_term fresh = either(result.poison, irv_enc_is_null(side, result));
  for (size_t i = first_local; i < side->locals.count; i++)
    if (!side->locals.items[i]->escaped)
      fresh = either(fresh, irv_bv_eq(result.object, side->locals.items[i]->object));
  side->problem->inexact = true;
  irv_enc_undefined_if(side, irv_bv_not(fresh));
}

void irv_enc_check_result(irv_side *side, const irv_attr_list *attrs,
                          const irv_attr_list *inherited, const irv_syms *arguments,
                          irv_syms result, size_t first_local) {
  for (uint32_t i = 0; attrs && i < attrs->num_parameters; i++) {
    const irv_promise promise = {attrs->parameters[i], irv_attrs_of_parameter(inherited, i)};
    if (!irv_attr_has(promise.attrs, IRV_ATTR_RETURNED)) continue;
    side->problem->inexact = true;
    check_returned(side, arguments[i], result,
                   irv_enc_is_new_promise(side, &promise, IRV_ATTR_RETURNED));
  }
  const irv_promise promise = {irv_attrs_of_result(attrs), irv_attrs_of_result(inherited)};
  if (irv_enc_is_new_promise(side, &promise, IRV_ATTR_NOALIAS))
    check_fresh(side, *result.at, first_local);
}

// Leaves a frame from the side's `now`, returning `result`, or unwinding if that is NULL.
static void leave(irv_side *side, size_t first_promise, const irv_syms *result) {
  irv_enc_check_exit(side, first_promise, result);
  for (size_t i = side->frame_locals; may_hold(side->now.reached) && i < side->locals.count; i++) {
    const irv_local *local = side->locals.items[i];
    if (!local->on_heap) irv_enc_death(side, side->yes, local->object);
  }
}

irv_syms irv_enc_run(irv_side *side, const irv_function *function, irv_syms *arguments,
                     const irv_attr_list *site) {
  const irv_attr_list *attrs = function->global.props.attrs;
  const irv_function *counterpart = irv_enc_in_source(side, function);
  const irv_attr_list *inherited = counterpart ? counterpart->global.props.attrs : NULL;
  const char *change = counterpart && counterpart != function && counterpart->first
                           ? irv_callee_change(counterpart, function)
                           : NULL;
  if (change) irv_enc_refuse(side, "%s", change);
  const irv_function *caller = side->running;
  const size_t first_promise = side->promises.count, caller_locals = side->frame_locals;
  side->frame_locals = side->locals.count;
  const char *unsupported = irv_unsupported_attribute(attrs);
  if (unsupported) irv_enc_refuse(side, "%s", unsupported);
  if (irv_operand(irv_function_value(function), IRV_FUNCTION_PROLOGUE))
    irv_enc_refuse(side, "prologue data");
  // Such a callee's arguments may be dereferenceable at null.
  if (irv_function_has_attr(function, IRV_ATTR_NULL_POINTER_IS_VALID)) side->running = function;
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    const irv_attr_set *own = irv_attrs_of_parameter(attrs, i);
    arguments[i] = irv_enc_apply_attrs(side, arguments[i], own, irv_attrs_of_parameter(site, i));
    const bool by_value = irv_attr_has(own, IRV_ATTR_BYVAL);
    if (!by_value && irv_attr_has(irv_attrs_of_parameter(site, i), IRV_ATTR_BYVAL))
      irv_enc_refuse(side, "byval on a call but not on its callee");
    if (by_value) arguments[i] = copy_for_callee(side, *arguments[i].at, own);
  }
  irv_enc_make_promises(side, site, NULL, arguments, function->num_arguments);
  irv_enc_make_promises(side, attrs, inherited, arguments, function->num_arguments);
  side->running = function;
  const uint32_t outer_activation = side->activation;
  side->activation = ++side->activations;
  for (uint32_t i = 0; i < function->num_arguments; i++)
    irv_enc_store_back(side, arguments[i], irv_attrs_of_parameter(attrs, i),
                       irv_attrs_of_parameter(site, i));
  IRV_PUSH(side->stack, function);
  irv_syms result = irv_enc_run_body(side, function, arguments);
  side->stack.count--;
  if (!side->problem->refusal) {
    const irv_sym_state returned = side->now;
    side->now = side->raised;
    leave(side, first_promise, NULL);
    side->raised = side->now;
    side->now = returned;
    leave(side, first_promise, &result);
    irv_enc_check_result(side, attrs, inherited, arguments, result, side->frame_locals);
    irv_enc_check_result(side, site, inherited, arguments, result, side->frame_locals);
    result =
        irv_enc_apply_attrs(side, result, irv_attrs_of_result(attrs), irv_attrs_of_result(site));
  }
  side->running = caller;
  side->activation = outer_activation;
  side->frame_locals = caller_locals;
  return irv_enc_end_promises(side, first_promise, result);
}
