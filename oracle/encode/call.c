// Sorts calls into those that are followed, those that are modelled, and the unknown.
#include "ir/core/call.h"

#include "ir/core/attachment.h"
#include "oracle/encode/problem.h"
#include "oracle/model/floats.h"
#include "oracle/model/library.h"
#include "oracle/model/linkage.h"
#include "oracle/model/target_intrinsics.h"

enum { MAX_CALL_DEPTH = 40, MAX_RECURSION = 3, CALL_STEPS = 20000 };

irv_syms irv_enc_lanewise_intrinsic(irv_side *side, irv_intrinsic intrinsic, const irv_step *step,
                                    bool *known) {
  const irv_syms result = irv_enc_blank(side, step->type);
  const uint32_t count = step->op->type->num_members, lanes = step->operands[0].count;
  const bool is_pair = step->type->kind == IRV_TYPE_STRUCT;
  *known = count <= 3;
  for (uint32_t lane = 0; *known && lane < lanes; lane++) {
    irv_sym in[4] = {{0}}, out[2] = {result.at[lane]};
    for (uint32_t i = 0; i < count && step->operands[i].count; i++)
      in[i] = irv_enc_lane(step->operands[i], lane);
    if (is_pair) out[1] = result.at[lanes + lane];
    *known = in->number ? irv_enc_float_intrinsic(side, intrinsic, step->op->flags, in, out)
                        : irv_enc_integer_intrinsic(intrinsic, in, out);
    result.at[lane] = out[0];
    if (is_pair) result.at[lanes + lane] = out[1];
  }
  return result;
}

static irv_syms shift_lanes(irv_side *side, irv_opcode code, const irv_step *step) {
  const irv_syms result = irv_enc_copy(side, step->operands[0]);
  const irv_sym count = *step->operands[1].at;
  side->problem->inexact = true;
  for (irv_sym *x = result.at; x < result.at + result.count; x++) {
    const uint32_t width = x->bits->width;
    const irv_term fits = is_below(count.bits, width);
    const irv_term amount =
        irv_bv_ite(fits, irv_bv_resize(count.bits, width, false), number_like(x->bits, width - 1));
    const irv_sym in[] = {*x, irv_enc_scalar(side, x->type, amount, count.poison)};
    *x = irv_enc_arithmetic(side, &(irv_operation){.code = code}, x->type, in);
    if (code != IRV_OP_ASHR) x->bits = irv_bv_ite(fits, x->bits, number_like(x->bits, 0));
  }
  return result;
}

static bool model_intrinsic(irv_side *side, const irv_step *step, const irv_function *callee,
                            irv_syms *result) {
  const irv_intrinsic intrinsic = callee->intrinsic;
  const irv_type *overloads[IRV_MAX_OVERLOADS];
  *result = (irv_syms){0};
  if (irv_symbol_starts_with(callee->global.value.name, "llvm.dbg.")) return true;
  irv_opcode shift;
  if (intrinsic == IRV_UNKNOWN_INTRINSIC && irv_is_saturating_shift(side->site.inst, &shift)) {
    *result = shift_lanes(side, shift, step);
    return true;
  }
  const bool is_lifetime =
      intrinsic == IRV_INTRINSIC_LIFETIME_START || intrinsic == IRV_INTRINSIC_LIFETIME_END;
  if (intrinsic == IRV_UNKNOWN_INTRINSIC ||
      (!is_lifetime && !irv_intrinsic_match(intrinsic, step->op->type, overloads)))
    return false;
  if (irv_intrinsics[intrinsic].traits & IRV_INTRINSIC_IDLE) return true;
  if (irv_intrinsics[intrinsic].traits & IRV_INTRINSIC_PASSES_ON ||
      irv_canonicalizes_again(side->site.inst)) {
    *result = step->operands[0];
    return true;
  }
  switch (intrinsic) {
  case IRV_INTRINSIC_ASSUME:
    irv_enc_undefined_if(side, irv_bv_not(irv_enc_well_defined(side, step->operands[0]).at->bits));
    irv_enc_assume_bundles(side, step);
    return true;
  case IRV_INTRINSIC_VSCALE: {
    const irv_term vscale = irv_enc_vscale(side),
                   cut = irv_bv_resize(vscale, step->type->bits, false);
    *result = irv_enc_single(
        side,
        (irv_sym){step->type, cut, irv_bv_ne(irv_bv_resize(cut, vscale->width, false), vscale)});
    return true;
  }
  case IRV_INTRINSIC_VA_START:
  case IRV_INTRINSIC_VA_COPY:
  case IRV_INTRINSIC_VA_END: return irv_enc_va_intrinsic(side, intrinsic, step);
  case IRV_INTRINSIC_SIDEEFFECT: return true;
  case IRV_INTRINSIC_EXPERIMENTAL_NOALIAS_SCOPE_DECL:
    IRV_PUSH(side->scopes, (irv_sym_scope){side->now.reached,
                                           irv_as_node(irv_value_as_md(irv_operand(step->user, 0))),
                                           side->activation});
    return true;
  case IRV_INTRINSIC_LAUNDER_INVARIANT_GROUP:
  case IRV_INTRINSIC_STRIP_INVARIANT_GROUP:
    side->launders += step->user->uses != NULL;
    return false;
  case IRV_INTRINSIC_RETURNADDRESS:
  case IRV_INTRINSIC_FRAMEADDRESS:
    if (side->stack.count > 1) irv_enc_refuse(side, "a callee that looks at its own frame");
    return false;
  default: break;
  }
  if (intrinsic <= IRV_INTRINSIC_FPTRUNC_ROUND ||
      (intrinsic >= IRV_INTRINSIC_PEXT && intrinsic <= IRV_INTRINSIC_UMULH)) {
    bool known = false;
    *result = irv_enc_lanewise_intrinsic(side, intrinsic, step, &known);
    return known;
  }
  return irv_enc_vector_intrinsic(side, intrinsic, step, result) ||
         irv_enc_memory_intrinsic(side, intrinsic, step, result);
}

// Returns the function that is plainly called, through whatever pointer, or NULL.
static const irv_function *find_callee(irv_side *side, const irv_step *step) {
  const irv_function *callee = irv_as_function(irv_call_callee(side->site.inst));
  const irv_sym pointer = step->operands[step->user->num_operands - 1].at[0];
  const irv_sym_global *global = irv_enc_global_at(side, pointer.object);
  if (!callee && global && global->of[side->is_target] && pointer.bits == global->address &&
      !may_hold(pointer.poison))
    callee = irv_as_function(&global->of[side->is_target]->value);
  return callee && irv_function_type(callee) == step->op->type ? callee : NULL;
}

// Makes a call to none of the functions in its !callees undefined behaviour.
static void check_callees(irv_side *side, const irv_step *step) {
  const irv_md_node *list = irv_attachment_get(step->user, IRV_KIND_CALLEES);
  if (!list) return;
  const irv_term address =
      irv_enc_address(side, step->operands[step->user->num_operands - 1].at[0]);
  irv_term listed = side->no;
  for (uint32_t i = 0; i < list->num_operands; i++) {
    const irv_global *global = irv_as_global(irv_md_value(irv_node_operand(list, i)));
    const irv_term other = global ? irv_enc_global(side, global).bits : address;
    listed = either(listed, other->width == address->width ? irv_bv_eq(address, other) : side->yes);
  }
  irv_enc_undefined_if(side, irv_bv_not(listed));
}

// A call that says nothing of how it passes a value follows its callee.
static bool suits_callee(const irv_attr_list *site, const irv_function *callee) {
  const irv_attr_list *own = callee->global.props.attrs;
  for (uint32_t i = 0; site && i <= callee->num_arguments; i++) {
    const irv_attr_set *given = i ? irv_attrs_of_parameter(site, i - 1) : irv_attrs_of_result(site);
    if (!irv_same_abi(given, NULL) &&
        !irv_same_abi(given, i ? irv_attrs_of_parameter(own, i - 1) : irv_attrs_of_result(own)))
      return false;
  }
  return true;
}

static irv_syms follow(irv_side *side, const irv_step *step, const irv_function *callee) {
  unsigned active = 0;
  for (size_t i = 0; i < side->stack.count; i++) {
    const irv_function *running = side->stack.items[i];
    active += running == callee;
    // Older releases let a norecurse function lie on another's cycle, so a source may.
    if (!active || !irv_function_has_attr(running, IRV_ATTR_NORECURSE) ||
        (running != callee && !side->is_target))
      continue;
    side->problem->inexact |= running != callee;
    irv_enc_undefined_if(side, side->yes);
  }
  if (step->op->bundles) irv_enc_refuse(side, "an operand bundle on a call that is followed");
  if (side->is_target && !suits_callee(step->op->attrs, callee))
    irv_enc_refuse(side, "a call that passes a value in another way than its callee takes it");
  irv_enc_note_plain_claims(side);
  if (active >= MAX_RECURSION || side->stack.count >= MAX_CALL_DEPTH || side->steps > CALL_STEPS) {
    irv_enc_cut_off_if(side, side->yes);
    return irv_enc_blank(side, step->type);
  }
  return irv_enc_run(side, callee, step->operands, step->op->attrs);
}

static bool try_model(irv_side *side, const irv_step *step, const irv_function *callee,
                      irv_syms *result) {
  const size_t first_promise = side->promises.count;
  const uint32_t count = irv_call_num_arguments(side->site.inst);
  irv_step marked = *step;
  marked.operands = irv_pool_copy(&side->problem->pool, step->operands,
                                  step->user->num_operands * sizeof *step->operands);
  const irv_attr_list *known_attrs = callee->intrinsic ? NULL : irv_enc_known_attrs(side, callee);
  const size_t first_local = side->locals.count, first_claim = side->claims.count;
  irv_enc_make_promises(side, step->op->attrs, known_attrs, marked.operands, count);
  const irv_attr_list *declared = callee->intrinsic ? NULL : callee->global.props.attrs;
  irv_enc_make_promises(side, declared, known_attrs, marked.operands, count);
  const bool known = callee->intrinsic ? model_intrinsic(side, &marked, callee, result)
                                       : irv_enc_library_call(side, &marked, result);
  if (known && !side->problem->refusal) {
    irv_enc_check_exit(side, first_promise, result);
    irv_enc_check_result(side, step->op->attrs, NULL, marked.operands, *result, first_local);
    irv_enc_check_result(side, declared, NULL, marked.operands, *result, first_local);
    if (side->claims.count == first_claim) irv_enc_note_plain_claims(side);
  }
  *result = irv_enc_end_promises(side, first_promise, known ? *result : (irv_syms){0});
  return known;
}

// Applies a call's fast-math flags to what a function that is no intrinsic returned.
static irv_syms with_fast_math(irv_side *side, const irv_step *step, irv_syms result) {
  const irv_flags flags = step->op->flags;
  if (!(flags & IRV_FLAGS_FAST)) return result;
  irv_term poison = side->no;
  for (uint32_t i = 0; i < irv_call_num_arguments(side->site.inst); i++) {
    for (uint32_t lane = 0; lane < step->operands[i].count; lane++) {
      irv_sym x = step->operands[i].at[lane];
      x.poison = side->no;
      poison = either(poison, irv_enc_fast_math(side, flags & ~(irv_flags)IRV_FLAG_NSZ, x).poison);
    }
  }
  side->problem->inexact = true;
  if (result.count) irv_enc_note_fast_math(side, flags, result.at->bits);
  result = irv_enc_copy(side, result);
  for (irv_sym *x = result.at; x < result.at + result.count; x++) {
    *x = irv_enc_fast_math(side, flags, *x);
    // Which lanes a bad argument spoils is not known.
    if (result.count == 1 || side->is_target) x->poison = either(x->poison, poison);
  }
  return result;
}

static irv_syms call_declared(irv_side *side, const irv_step *step, const irv_function *callee) {
  const irv_attr_list *site = step->op->attrs,
                      *declared =
                          callee ? irv_with_library_attrs(irv_library_function_of(side->site.inst),
                                                          callee, callee->global.props.attrs)
                                 : NULL;
  for (uint32_t i = 0; i < irv_call_num_arguments(side->site.inst); i++)
    step->operands[i] =
        irv_enc_apply_attrs(side, step->operands[i], irv_attrs_of_parameter(site, i),
                            irv_attrs_of_parameter(declared, i));
  irv_syms result = {0};
  const bool may_be_known =
      callee && (callee->intrinsic || irv_enc_is_library_call(side->site.inst));
  if (!may_be_known || !try_model(side, step, callee, &result))
    result = with_fast_math(side, step, irv_enc_unknown_call(side, step, callee));
  if (side->problem->refusal) return result;
  return irv_enc_apply_attrs(side, result, irv_attrs_of_result(site),
                             irv_attrs_of_result(declared));
}

// A private function is judged only through its callers, so it must be followed if it has changed.
static void check_unfollowed(irv_side *side) {
  const irv_function *callee = irv_as_function(irv_call_callee(side->site.inst));
  const irv_module *source = side->problem->sides[IRV_SOURCE_SIDE].function->global.module;
  if (!side->is_target || !callee || !irv_global_is_local(&callee->global) ||
      callee->global.module == source)
    return;
  const irv_function *counterpart =
      (const irv_function *)irv_global_counterpart(&callee->global, source);
  if (!counterpart || counterpart->global.value.kind != IRV_VALUE_FUNCTION ||
      !irv_same_function(counterpart, callee))
    irv_enc_refuse(side, "a changed private callee that cannot be followed");
}

irv_syms irv_enc_call(irv_side *side, const irv_step *step) {
  const irv_function *callee = find_callee(side, step);
  const size_t first_promise = side->promises.count;
  const char *unsupported = irv_unsupported_attribute(step->op->attrs);
  if (!unsupported && callee) unsupported = irv_unsupported_attribute(callee->global.props.attrs);
  if (unsupported) irv_enc_refuse(side, "%s", unsupported);
  if (callee && !callee->intrinsic &&
      callee->global.props.calling_convention != step->op->calling_convention) {
    side->problem->inexact = true;
    irv_enc_undefined_if(side, side->yes);
  }
  if (step->op->tail == IRV_TAIL_MUST && step->op->type->variadic)
    irv_enc_refuse(side, "a musttail call that forwards variable arguments");
  check_callees(side, step);
  const bool is_tail = step->op->tail == IRV_TAIL_MAY || step->op->tail == IRV_TAIL_MUST;
  if (is_tail) irv_enc_promise_tail(side);
  const bool is_followed = callee && irv_is_followed(callee) && !step->op->type->variadic;
  if (!is_followed) check_unfollowed(side);
  irv_syms result = is_followed ? with_fast_math(side, step, follow(side, step, callee))
                                : call_declared(side, step, callee);
  result = irv_enc_end_promises(side, first_promise, result);
  return side->problem->refusal ? result : irv_enc_apply_metadata(side, result);
}
