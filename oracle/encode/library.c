// The C library functions whose meaning is modelled.
#include "oracle/encode/library.h"
#include "ir/core/call.h"

static irv_sym call_memmove(const library_call *c) {
  irv_enc_memmove(c->side, c->in[0], c->in[1], c->in[2], c->row->meaning == IRV_LIBRARY_MEMMOVE);
  irv_sym result = c->in[0];
  if (c->row->meaning == IRV_LIBRARY_MEMPCPY)
    result.bits = irv_bv_add(result.bits, irv_bv_resize(c->in[2].bits, result.bits->width, false));
  return result;
}

static irv_sym call_memset(const library_call *c) {
  irv_enc_memset(c->side, c->in[0], c->in[1], c->in[2]);
  return c->in[0];
}

static irv_sym call_on_integer(const library_call *c) {
  const irv_term x = c->in[0].bits;
  irv_term bits = NULL, poison = c->in[0].poison;
  switch (c->row->meaning) {
  case IRV_LIBRARY_FFS: bits = irv_bv_ite(irv_bv_is_zero(x), x, plus(irv_bv_cttz(x), 1)); break;
  case IRV_LIBRARY_FLS: bits = irv_bv_sub(number_like(x, x->width), irv_bv_ctlz(x)); break;
  case IRV_LIBRARY_ISDIGIT: bits = is_below(irv_bv_sub(x, number_like(x, '0')), 10); break;
  case IRV_LIBRARY_ISASCII: bits = is_below(x, 128); break;
  case IRV_LIBRARY_TOASCII: bits = irv_bv_and(x, number_like(x, 127)); break;
  default:
    bits = irv_bv_ite(irv_bv_sign(x), irv_bv_neg(x), x);
    poison = either(poison, irv_bv_eq(x, irv_bv_signed_min(x->graph, x->width)));
  }
  c->side->problem->inexact = true;
  return number_result(c, bits, poison);
}

static irv_sym give_zero(const library_call *c) { return null_result(c); }

#define MODEL(meaning, function) [IRV_LIBRARY_##meaning] = function
static irv_sym (*const models[IRV_NUM_LIBRARY_MEANINGS])(const library_call *) = {
    MODEL(ALLOCATOR, irv_enc_allocator), MODEL(MEMCPY, call_memmove),
    MODEL(MEMPCPY, call_memmove),        MODEL(MEMMOVE, call_memmove),
    MODEL(MEMSET, call_memset),          MODEL(MEMCMP, irv_enc_compare_bytes),
    MODEL(BCMP, irv_enc_compare_bytes),  MODEL(STRCMP, irv_enc_compare_bytes),
    MODEL(MEMCHR, irv_enc_search),       MODEL(MEMRCHR, irv_enc_search),
    MODEL(STRCHR, irv_enc_search),       MODEL(STRRCHR, irv_enc_search),
    MODEL(STRLEN, irv_enc_strlen),       MODEL(STRCPY, irv_enc_strcpy),
    MODEL(STPCPY, irv_enc_strcpy),       MODEL(STRCAT, irv_enc_strcpy),
    MODEL(FFS, call_on_integer),         MODEL(FLS, call_on_integer),
    MODEL(ISDIGIT, call_on_integer),     MODEL(ISASCII, call_on_integer),
    MODEL(TOASCII, call_on_integer),     MODEL(ARITHMETIC, call_on_integer),
    MODEL(NO_EFFECT, give_zero),
};

const irv_attr_list *irv_enc_known_attrs(const irv_side *side, const irv_function *callee) {
  const irv_function *counterpart = irv_enc_in_source(side, callee);
  const irv_library_function *row = irv_library_function_of(side->site.inst);
  const irv_attr_list *attrs =
      irv_with_library_attrs(row, callee, counterpart ? counterpart->global.props.attrs : NULL);
  if (!row || row->meaning != IRV_LIBRARY_ALLOCATOR || !row->signature) return attrs;
  const irv_allocator allocator = irv_allocator_of(row, side->site.inst);
  const bool is_aligned = allocator.align != IRV_NO_ARGUMENT && allocator.freed == IRV_NO_ARGUMENT;
  const irv_attr kind = {IRV_ATTR_ALLOCKIND,
                         .number = allocator.kind | (is_aligned ? IRV_ALLOC_ALIGNED : 0U)};
  // allocsize names the count first.
  const bool has_count = allocator.count != IRV_NO_ARGUMENT;
  const irv_attr size = {IRV_ATTR_ALLOCSIZE,
                         .number = (uint64_t)(has_count ? allocator.count : allocator.size) << 32 |
                                   (has_count ? (uint32_t)allocator.size : UINT32_MAX)};
  irv_context *context = callee->global.module->context;
  const irv_attr_set *whole = irv_attr_set_add(context, irv_attrs_of_function(attrs), kind);
  if (!(allocator.kind & IRV_ALLOC_FREE)) whole = irv_attr_set_add(context, whole, size);
  return irv_attr_list_with(context, attrs, IRV_ON_FUNCTION, 0, whole);
}

bool irv_enc_is_library_call(const irv_inst *call) {
  const irv_library_function *row = irv_library_function_of(call);
  if (!row || !models[row->meaning] || row->traits & IRV_LIBRARY_CHECKS_SIZE ||
      !irv_is_builtin_call(call))
    return false;
  if (row->meaning == IRV_LIBRARY_ALLOCATOR) return irv_enc_knows_allocator(row, call);
  // A function that may set errno is its intrinsic only where the call is said to write nothing.
  return row->meaning != IRV_LIBRARY_ARITHMETIC ||
         (row->intrinsic && !(row->effects & irv_call_effects(call)) &&
          call->value.type->bits <= 64);
}

bool irv_enc_library_call(irv_side *side, const irv_step *step, irv_syms *result) {
  library_call call = {side, step, irv_library_function_of(side->site.inst)};
  const irv_intrinsic intrinsic = call.row->intrinsic;
  if (intrinsic && irv_type_is_float(step->type)) {
    bool known = false;
    irv_operation op = *step->op;
    // C does not order the two zeros.
    if (intrinsic == IRV_INTRINSIC_MINNUM || intrinsic == IRV_INTRINSIC_MAXNUM)
      op.flags |= IRV_FLAG_NSZ;
    side->problem->inexact = true;
    *result = irv_enc_lanewise_intrinsic(
        side, intrinsic, &(irv_step){&op, step->type, step->user, step->operands}, &known);
    return known;
  }
  *result = irv_enc_blank(side, step->type);
  for (uint32_t i = 0; i < IRV_MIN(step->op->type->num_members, IRV_COUNT_OF(call.in)); i++)
    if (step->operands[i].count) call.in[i] = step->operands[i].at[0];
  const irv_sym value = models[call.row->meaning](&call);
  if (result->count) *result->at = value;
  return true;
}
