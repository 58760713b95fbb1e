// alloca, and the intrinsics that work on memory.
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

bool irv_enc_starts_dead(const irv_value *alloca) { return starts_dead(alloca, 4); }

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
  local->has_markers = irv_enc_starts_dead(step->user);
  if (!local->has_markers) irv_enc_birth(side, side->yes, local);
  return irv_enc_single(side, irv_enc_local_pointer(side, local, step->type));
}

irv_syms irv_enc_memory_op(irv_side *side, const irv_step *step) {
  return step->op->code == IRV_OP_ALLOCA ? allocate(side, step) : irv_enc_access_op(side, step);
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
  side->has_masked_pointer = true;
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
  if (may_hold(in[3].at->bits)) irv_enc_observe_move(side, in, before);
  return true;
}
