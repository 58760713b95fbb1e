// Variable arguments. A va_list on the function's own stack holds a pointer into an object that
// stands for them, and its offset counts those that were taken.
#include "ir/core/call.h"
#include "oracle/encode/problem.h"

static bool is_own_list(irv_side *side, irv_sym list) {
  const irv_local *local = irv_enc_local_at(side, list.object);
  return local && !local->escaped && side->stack.count == 1;
}

// Returns the cursor in a list, which must have been started and not ended.
static irv_sym load_cursor(irv_side *side, irv_sym list) {
  const irv_sym cursor = irv_enc_well_defined(side, irv_enc_load(side, list, list.type, 1)).at[0];
  irv_enc_undefined_if(side, side->variadic ? irv_bv_ne(cursor.object, side->variadic->object)
                                            : side->yes);
  return cursor;
}

static void store_cursor(irv_side *side, irv_sym list, irv_sym cursor) {
  irv_enc_store(side, list, list.type, irv_enc_single(side, cursor), 1);
}

bool irv_enc_va_intrinsic(irv_side *side, irv_intrinsic intrinsic, const irv_step *step) {
  const irv_sym list = step->operands[0].at[0];
  if (!is_own_list(side, list)) {
    side->shares_variadic |= intrinsic == IRV_INTRINSIC_VA_START || side->variadic;
    side->problem->inexact = true;
    return false;
  }
  irv_sym cursor = irv_enc_blank(side, list.type).at[0];
  if (intrinsic == IRV_INTRINSIC_VA_START) {
    if (!side->variadic)
      side->variadic = irv_enc_new_local(side, irv_enc_fixed_size(side, 0), 1, false);
    cursor = irv_enc_local_pointer(side, side->variadic, list.type);
  } else if (intrinsic == IRV_INTRINSIC_VA_COPY) {
    if (!is_own_list(side, step->operands[1].at[0]))
      irv_enc_refuse(side, "a copy of a va_list that came from outside");
    cursor = load_cursor(side, step->operands[1].at[0]);
  }
  side->problem->approximate = true;
  irv_local *local = irv_enc_local_at(side, list.object);
  const irv_term room =
      irv_bv_sub(local->size, irv_bv_resize(list.bits, local->size->width, false));
  if (!irv_term_is_const(room))
    irv_enc_refuse(side, "a va_list in no fixed place");
  else if (!side->va_list_size || irv_term_uint(room) < side->va_list_size)
    side->va_list_size = irv_term_uint(room);
  local->is_va_list = true;
  store_cursor(side, list, cursor);
  return true;
}

irv_syms irv_enc_va_arg(irv_side *side, const irv_step *step) {
  const irv_sym list = step->operands[0].at[0];
  irv_syms result = irv_enc_blank(side, step->type);
  if (!is_own_list(side, list)) irv_enc_refuse(side, "va_arg on a list that others can reach");
  const irv_sym cursor = load_cursor(side, list);
  store_cursor(side, list, irv_enc_advance(cursor, 1));
  side->problem->approximate = true;
  // Each type has its own unknowns, among them whether there is an argument of it in that place.
  const uint64_t type = (uintptr_t)step->type << 16;
  irv_enc_undefined_if(side, irv_enc_unknown(side, IRV_UNKNOWN_VARIADIC, type, 1, &cursor.bits, 1));
  for (uint32_t i = 0; i < result.count; i++) {
    irv_sym *x = &result.at[i];
    const uint32_t width = x->bits->width;
    const irv_term all = irv_enc_unknown(side, IRV_UNKNOWN_VARIADIC, type | i,
                                         width + IRV_OUTER_OBJECT_BITS + 1, &cursor.bits, 1);
    *x = irv_enc_scalar(side, x->type, irv_bv_extract(all, 0, width), irv_bv_sign(all));
    if (x->object)
      x->object = irv_bv_zext(irv_bv_extract(all, width, IRV_OUTER_OBJECT_BITS), IRV_OBJECT_BITS);
  }
  return result;
}

void irv_enc_guard_va_list(irv_side *side, irv_term object) {
  if (!side->variadic || side->site.inst->op.code == IRV_OP_VA_ARG) return;
  const irv_intrinsic intrinsic = irv_inst_intrinsic(side->site.inst);
  if (intrinsic >= IRV_INTRINSIC_VA_START && intrinsic <= IRV_INTRINSIC_VA_COPY) return;
  for (size_t i = 0; i < side->locals.count; i++)
    if (side->locals.items[i]->is_va_list &&
        may_hold(irv_bv_eq(object, side->locals.items[i]->object)))
      irv_enc_refuse(side, "a va_list that is accessed as memory");
}
