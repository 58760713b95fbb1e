// The instructions and intrinsics that work on memory.
#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "oracle/encode/problem.h"

// Says whether llvm.lifetime.start names an alloca, which is then dead until it runs.
static bool starts_dead(const irv_value *pointer, unsigned depth) {
  IRV_FOR_EACH_USE (use, pointer) {
    const irv_inst *user = irv_as_inst(use->user);
    if (!user) continue;
    if (irv_inst_intrinsic(user) == IRV_INTRINSIC_LIFETIME_START) return true;
    if (depth && irv_strip_pointer_casts(use->user) == irv_strip_pointer_casts(pointer) &&
        starts_dead(use->user, depth - 1))
      return true;
  }
  return false;
}

static irv_syms allocate(irv_side *side, const irv_step *step) {
  const irv_operation *op = step->op;
  if (op->type->has_scalable) irv_enc_refuse(side, "scalable vectors");
  if (op->flags & IRV_FLAG_INALLOCA) irv_enc_refuse(side, "inalloca");
  const irv_term count = irv_enc_size(side, irv_enc_well_defined(side, step->operands[0]).at->bits);
  const irv_term each =
      irv_enc_fixed_size(side, irv_layout_alloc_size(side->problem->layout, op->type));
  const irv_term size = irv_bv_mul(count, each);
  irv_enc_undefined_if(side, either(irv_bv_mul_overflows(count, each, false), irv_bv_sign(size)));
  if (!irv_term_is_const(size)) side->problem->inexact = true;
  irv_local *local = irv_enc_new_local(side, size, irv_align_bytes(op->align), false);
  local->has_markers = starts_dead(step->user, 4);
  if (!local->has_markers) irv_enc_birth(side, side->yes, local);
  return irv_enc_single(side, irv_enc_local_pointer(side, local, step->type));
}

static bool is_observed(const irv_operation *op) {
  return op->ordering || op->flags & IRV_FLAG_VOLATILE;
}

static void check_volatile(irv_side *side, irv_sym pointer) {
  irv_enc_break_promise(side, IRV_ATTR_NOSYNC, side->yes);
  irv_enc_check_hidden_effects(side, IRV_MEMORY_INACCESSIBLE);
  irv_enc_note_capture(side, side->yes, pointer.provenance, IRV_CAPTURE_ADDRESS, false);
}

// Makes a volatile or atomic access an event, which shows the pointer and what is written.
static irv_sym_call *start_observing(irv_side *side, const irv_step *step, irv_syms pointer,
                                     irv_syms written) {
  if (step->op->flags & IRV_FLAG_VOLATILE) check_volatile(side, *pointer.at);
  if (step->op->ordering > IRV_ORDER_MONOTONIC)
    irv_enc_break_promise(side, IRV_ATTR_NOSYNC, side->yes);
  if (step->op->code == IRV_OP_FENCE) irv_enc_check_hidden_effects(side, IRV_MEMORY_OTHER);
  return irv_enc_start_event(side, (irv_syms[]){pointer, written}, 2);
}

static void observe(irv_side *side, const irv_step *step, irv_syms pointer, irv_syms written) {
  irv_enc_end_event(side, start_observing(side, step, pointer, written), NULL,
                    step->op->flags & IRV_FLAG_VOLATILE && step->op->code == IRV_OP_STORE);
}

static irv_syms load(irv_side *side, const irv_step *step) {
  const irv_syms pointer = step->operands[0], nothing = {0};
  if (step->op->flags & IRV_FLAG_VOLATILE) {
    // It may give anything, so what it finds in memory must be shown.
    const uint64_t size = irv_layout_store_size(side->problem->layout, step->type);
    const irv_place place = irv_enc_access(side, *pointer.at, irv_enc_fixed_size(side, size),
                                           irv_align_bytes(step->op->align), IRV_ACCESS_READ);
    irv_sym_call *event = start_observing(side, step, pointer, nothing);
    irv_enc_show_bytes(side, event->arguments, place, size);
    return irv_enc_apply_metadata(side, irv_enc_end_event(side, event, step->type, false));
  }
  const irv_syms value =
      irv_enc_load(side, *pointer.at, step->type, irv_align_bytes(step->op->align));
  if (is_observed(step->op)) observe(side, step, pointer, nothing);
  return irv_enc_apply_metadata(side, value);
}

static void store(irv_side *side, const irv_step *step) {
  const irv_syms value = step->operands[0], pointer = step->operands[1];
  irv_enc_store(side, *pointer.at, irv_operand(step->user, 0)->type, value,
                irv_align_bytes(step->op->align));
  if (is_observed(step->op)) observe(side, step, pointer, value);
}

static irv_sym wrapping_update(irv_side *side, irv_rmw rmw, irv_sym old, irv_sym operand) {
  const irv_term a = old.bits, b = operand.bits;
  irv_term bits = NULL;
  switch (rmw) {
  case IRV_RMW_NAND: bits = irv_bv_not(irv_bv_and(a, b)); break;
  case IRV_RMW_UINC_WRAP: bits = irv_bv_ite(irv_bv_ult(a, b), plus(a, 1), number_like(a, 0)); break;
  case IRV_RMW_UDEC_WRAP:
    bits = irv_bv_ite(either(irv_bv_is_zero(a), irv_bv_ult(b, a)), b, plus(a, UINT64_MAX));
    break;
  default: bits = irv_bv_ite(irv_bv_ult(a, b), a, irv_bv_sub(a, b));
  }
  return irv_enc_scalar(side, old.type, bits, either(old.poison, operand.poison));
}

static irv_sym update(irv_side *side, irv_rmw rmw, irv_sym old, irv_sym operand) {
  static const struct {
    irv_opcode code;
    irv_intrinsic intrinsic;
  } meanings[IRV_NUM_RMWS] = {
      [IRV_RMW_ADD] = {IRV_OP_ADD},
      [IRV_RMW_SUB] = {IRV_OP_SUB},
      [IRV_RMW_AND] = {IRV_OP_AND},
      [IRV_RMW_OR] = {IRV_OP_OR},
      [IRV_RMW_XOR] = {IRV_OP_XOR},
      [IRV_RMW_FADD] = {IRV_OP_FADD},
      [IRV_RMW_FSUB] = {IRV_OP_FSUB},
      [IRV_RMW_MAX] = {.intrinsic = IRV_INTRINSIC_SMAX},
      [IRV_RMW_MIN] = {.intrinsic = IRV_INTRINSIC_SMIN},
      [IRV_RMW_UMAX] = {.intrinsic = IRV_INTRINSIC_UMAX},
      [IRV_RMW_UMIN] = {.intrinsic = IRV_INTRINSIC_UMIN},
      [IRV_RMW_USUB_SAT] = {.intrinsic = IRV_INTRINSIC_USUB_SAT},
      [IRV_RMW_FMAX] = {.intrinsic = IRV_INTRINSIC_MAXNUM},
      [IRV_RMW_FMIN] = {.intrinsic = IRV_INTRINSIC_MINNUM},
      [IRV_RMW_FMAXIMUM] = {.intrinsic = IRV_INTRINSIC_MAXIMUM},
      [IRV_RMW_FMINIMUM] = {.intrinsic = IRV_INTRINSIC_MINIMUM},
      [IRV_RMW_FMAXIMUMNUM] = {.intrinsic = IRV_INTRINSIC_MAXIMUMNUM},
      [IRV_RMW_FMINIMUMNUM] = {.intrinsic = IRV_INTRINSIC_MINIMUMNUM},
  };
  if (rmw == IRV_RMW_XCHG) return operand;
  const irv_sym in[4] = {old, operand};
  const irv_operation op = {.code = meanings[rmw].code};
  if (op.code) return irv_enc_arithmetic(side, &op, old.type, in);
  if (!meanings[rmw].intrinsic) return wrapping_update(side, rmw, old, operand);
  irv_sym result[2] = {old};
  if (old.number)
    irv_enc_float_intrinsic(side, meanings[rmw].intrinsic, 0, in, result);
  else
    irv_enc_integer_intrinsic(meanings[rmw].intrinsic, in, result);
  return *result;
}

// Returns whether a cmpxchg succeeds.
static irv_sym exchanges(irv_side *side, const irv_step *step, irv_sym old) {
  const irv_sym expected = step->operands[1].at[0];
  irv_term equal = old.object
                       ? irv_bv_eq(irv_enc_address(side, old), irv_enc_address(side, expected))
                       : irv_bv_eq(old.bits, expected.bits);
  if (old.object)
    irv_enc_note_capture(side, side->yes, either(old.provenance, expected.provenance),
                         IRV_CAPTURE_ADDRESS, false);
  if (step->op->flags & IRV_FLAG_WEAK)
    equal = both(equal, irv_enc_choose(side, IRV_CHOICE_OTHER, equal, 1));
  return (irv_sym){step->type->members[1], irv_enc_renew_term(side, equal, true),
                   either(old.poison, expected.poison)};
}

static irv_syms read_modify_write(irv_side *side, const irv_step *step) {
  const irv_type *type = irv_operand(step->user, 1)->type;
  const irv_syms pointer = step->operands[0];
  const uint64_t align = irv_align_bytes(step->op->align);
  irv_syms result = irv_enc_load(side, *pointer.at, type, align);
  const irv_syms written = irv_enc_copy(side, result);
  if (step->op->code == IRV_OP_CMPXCHG) {
    const irv_sym success = exchanges(side, step, *result.at);
    *written.at = irv_enc_pick(success.bits, step->operands[2].at[0], *result.at);
    written.at->poison = either(written.at->poison, success.poison);
    result = irv_enc_copy(side, (irv_syms){(irv_sym[]){*result.at, success}, 2});
  } else {
    for (uint32_t i = 0; i < written.count; i++)
      written.at[i] = update(side, step->op->rmw, result.at[i], step->operands[1].at[i]);
  }
  irv_enc_store(side, *pointer.at, type, written, align);
  observe(side, step, pointer, written);
  return result;
}

irv_syms irv_enc_memory_op(irv_side *side, const irv_step *step) {
  switch (step->op->code) {
  case IRV_OP_ALLOCA: return allocate(side, step);
  case IRV_OP_LOAD: return load(side, step);
  case IRV_OP_STORE: store(side, step); break;
  case IRV_OP_FENCE: observe(side, step, (irv_syms){0}, (irv_syms){0}); break;
  default: return read_modify_write(side, step);
  }
  return (irv_syms){0};
}

static void mark_lifetime(irv_side *side, const irv_step *step, bool starts) {
  const irv_sym pointer = step->operands[irv_call_num_arguments(side->site.inst) - 1].at[0];
  const irv_local *local = irv_enc_local_at(side, pointer.object);
  if (irv_term_is_true(pointer.poison)) return;
  if (!local || local->on_heap || !irv_term_is_zero(pointer.bits))
    irv_enc_refuse(side, "a lifetime marker on anything but an alloca");
  else if (starts)
    irv_enc_birth(side, side->yes, local);
  else
    irv_enc_death(side, side->yes, local->object);
}

static irv_syms mask_pointers(irv_side *side, const irv_step *step) {
  const irv_syms result = irv_enc_copy(side, step->operands[0]);
  for (uint32_t i = 0; i < result.count; i++) {
    irv_sym *pointer = &result.at[i];
    const irv_sym mask = step->operands[1].at[i];
    const irv_term cleared = irv_bv_resize(irv_bv_not(mask.bits), pointer->bits->width, false);
    pointer->bits = irv_term_is_true(irv_enc_is_outer(pointer->object))
                        ? but_not(pointer->bits, cleared)
                        : irv_bv_sub(pointer->bits, both(irv_enc_address(side, *pointer), cleared));
    pointer->poison = either(pointer->poison, mask.poison);
  }
  return result;
}

// Returns the pointer of one lane of a masked access. `taken` counts the active lanes before it.
static irv_sym lane_pointer(irv_intrinsic intrinsic, irv_syms pointers, uint32_t lane,
                            irv_term taken, uint64_t size) {
  if (intrinsic == IRV_INTRINSIC_MASKED_GATHER || intrinsic == IRV_INTRINSIC_MASKED_SCATTER)
    return pointers.at[lane];
  if (intrinsic < IRV_INTRINSIC_MASKED_EXPANDLOAD)
    return irv_enc_advance(*pointers.at, lane * size);
  irv_sym pointer = *pointers.at;
  pointer.bits = irv_bv_add(pointer.bits, irv_bv_mul(taken, number_like(taken, size)));
  return pointer;
}

static irv_syms masked_access(irv_side *side, irv_intrinsic intrinsic, const irv_step *step) {
  const bool stores = irv_type_is_void(step->type);
  const irv_syms pointers = step->operands[stores];
  const irv_syms data = irv_enc_copy(side, step->operands[stores ? 0 : 2]);
  if (irv_call_num_arguments(side->site.inst) != 3 || data.at->bits->width % 8) {
    irv_enc_refuse(side, "this form of llvm.%s", irv_intrinsics[intrinsic].name);
    return irv_enc_blank(side, step->type);
  }
  const irv_type *type = data.at->type;
  const uint64_t size = data.at->bits->width / 8;
  const irv_syms mask = irv_enc_renew(side, step->operands[stores + 1], true);
  const irv_term reached = side->now.reached;
  irv_term taken = number_like(pointers.at->bits, 0);
  side->problem->inexact = true;
  for (uint32_t lane = 0; lane < data.count; lane++) {
    // A poison mask bit may be either: the access may happen, and what it moves is poison.
    const irv_term spoilt = mask.at[lane].poison, active = either(mask.at[lane].bits, spoilt);
    if (!may_hold(active)) continue;
    const irv_sym pointer = lane_pointer(intrinsic, pointers, lane, taken, size);
    side->now.reached = both(reached, active);
    irv_sym *slot = &data.at[lane];
    if (!stores) *slot = irv_enc_pick(active, irv_enc_load(side, pointer, type, 1).at[0], *slot);
    slot->poison = either(slot->poison, spoilt);
    if (stores)
      irv_enc_write(
          side, active,
          irv_enc_access(side, pointer, irv_enc_fixed_size(side, size), 1, IRV_ACCESS_WRITE), type,
          (irv_syms){slot, 1});
    taken = irv_bv_add(taken, irv_bv_zext(active, taken->width));
  }
  side->now.reached = reached;
  return stores ? (irv_syms){0} : data;
}

// Makes a volatile memcpy or memset an event, which read its source as it was `before`.
static void observe_move(irv_side *side, const irv_syms *in, const irv_store_chain *before) {
  check_volatile(side, *in[0].at);
  irv_sym_call *event = irv_enc_start_event(side, in, 3);
  if (in[1].at->object) {
    event->store_chain = before;
    event->arguments[1].object = irv_enc_place(side, *in[1].at).object;
    event->arguments[1].reads = side->yes;
  }
  irv_enc_end_event(side, event, NULL, false);
}

// A saved stack pointer is an empty local: restoring it ends the lives of all that came later.
static irv_syms save_stack(irv_side *side, const irv_type *type) {
  side->problem->approximate = true;
  const irv_local *marker = irv_enc_new_local(side, irv_enc_fixed_size(side, 0), 1, false);
  return irv_enc_single(side, irv_enc_local_pointer(side, marker, type));
}

static void restore_stack(irv_side *side, irv_sym saved) {
  const irv_local *marker = irv_enc_local_at(side, saved.object);
  if (!marker || !marker->site.inst ||
      irv_inst_intrinsic(marker->site.inst) != IRV_INTRINSIC_STACKSAVE) {
    irv_enc_refuse(side, "llvm.stackrestore of a pointer that is not plainly a saved one");
    return;
  }
  for (size_t i = side->locals.count; side->locals.items[--i] != marker;)
    if (!side->locals.items[i]->on_heap)
      irv_enc_death(side, side->yes, side->locals.items[i]->object);
}

bool irv_enc_memory_intrinsic(irv_side *side, irv_intrinsic intrinsic, const irv_step *step,
                              irv_syms *result) {
  const irv_syms *in = step->operands;
  const irv_store_chain *before = side->now.store_chain;
  *result = (irv_syms){0};
  switch (intrinsic) {
  case IRV_INTRINSIC_MEMCPY:
  case IRV_INTRINSIC_MEMCPY_INLINE:
  case IRV_INTRINSIC_MEMMOVE:
    irv_enc_memmove(side, *in[0].at, *in[1].at, *in[2].at, intrinsic == IRV_INTRINSIC_MEMMOVE);
    break;
  case IRV_INTRINSIC_MEMSET:
  case IRV_INTRINSIC_MEMSET_INLINE: irv_enc_memset(side, *in[0].at, *in[1].at, *in[2].at); break;
  case IRV_INTRINSIC_LIFETIME_START:
  case IRV_INTRINSIC_LIFETIME_END:
    mark_lifetime(side, step, intrinsic == IRV_INTRINSIC_LIFETIME_START);
    return true;
  case IRV_INTRINSIC_STACKSAVE: *result = save_stack(side, step->type); return true;
  case IRV_INTRINSIC_STACKRESTORE: restore_stack(side, *in[0].at); return true;
  case IRV_INTRINSIC_PTRMASK: *result = mask_pointers(side, step); return true;
  default:
    if (intrinsic < IRV_INTRINSIC_MASKED_LOAD || intrinsic > IRV_INTRINSIC_MASKED_COMPRESSSTORE)
      return false;
    *result = masked_access(side, intrinsic, step);
    return true;
  }
  if (may_hold(in[3].at->bits)) observe_move(side, in, before);
  return true;
}
