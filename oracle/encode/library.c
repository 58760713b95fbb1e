// The C library functions whose meaning is modelled.
#include "oracle/encode/library.h"
#include "ir/core/call.h"
#include "ir/core/constant_query.h"

// Returns a new object on the heap, and stores when there is none instead. While memory is
// plentiful neither side may fail, so that a source cannot excuse a target by failing.
static irv_local *allocate(const library_call *c, irv_term size, irv_term *fails) {
  irv_side *side = c->side;
  const irv_term origin = irv_bv_concat(side->yes, size);
  *fails = either(
      either(*fails, irv_bv_sign(size)),
      both(side->problem->memory_is_short, irv_enc_choose(side, IRV_CHOICE_OTHER, origin, 1)));
  side->problem->inexact = true;
  irv_enc_check_hidden_effects(side, IRV_MEMORY_INACCESSIBLE);
  irv_local *local = irv_enc_new_local(side, size, IRV_MAX(size->width / 8, 1), true);
  irv_enc_birth(side, irv_bv_not(*fails), local);
  return local;
}

static irv_sym allocation_result(const library_call *c, const irv_local *local, irv_term fails) {
  return irv_enc_pick(fails, null_result(c), irv_enc_local_pointer(c->side, local, c->step->type));
}

static irv_sym call_malloc(const library_call *c) {
  irv_term fails = c->side->no;
  const irv_local *local = allocate(c, defined_size(c, 0), &fails);
  return allocation_result(c, local, fails);
}

static irv_sym call_calloc(const library_call *c) {
  const irv_term count = defined_size(c, 0), each = defined_size(c, 1);
  irv_term fails = irv_bv_mul_overflows(count, each, false);
  irv_local *local = allocate(c, irv_bv_mul(count, each), &fails);
  local->zeroed = true;
  return allocation_result(c, local, fails);
}

// Checks that a pointer is null or may be freed. Returns where it leads, and stores if it is not
// null.
static irv_place freeable(const library_call *c, irv_term *is_real) {
  irv_side *side = c->side;
  const irv_sym pointer = irv_enc_well_defined_scalar(side, c->in[0]);
  const irv_place place = irv_enc_place(side, pointer);
  const irv_term is_start = irv_bv_eq(place.offset, irv_enc_low(side, place.object));
  const irv_term may_free = both(both(is_start, irv_enc_is_on_heap(side, place.object)),
                                 irv_enc_is_alive(side, side->now.store_chain, place.object));
  *is_real = irv_bv_ite(irv_enc_is_outer(pointer.object), is_nonzero(pointer.bits), side->yes);
  irv_enc_undefined_if(side, but_not(*is_real, may_free));
  irv_enc_check_hidden_effects(side, IRV_MEMORY_INACCESSIBLE);
  irv_enc_check_free(side, *is_real, place);
  side->problem->inexact = true;
  return place;
}

static irv_sym call_free(const library_call *c) {
  irv_term is_real = NULL;
  const irv_place place = freeable(c, &is_real);
  irv_enc_death(c->side, is_real, place.object);
  return (irv_sym){0};
}

static irv_sym call_realloc(const library_call *c) {
  irv_side *side = c->side;
  irv_term is_real = NULL, fails = side->no;
  const irv_place old = freeable(c, &is_real);
  const irv_term size = defined_size(c, 1);
  const irv_term old_size = irv_bv_sub(irv_enc_high(side, old.object), old.offset);
  const irv_local *local = allocate(c, size, &fails);
  irv_enc_move_bytes(side, but_not(is_real, fails),
                     irv_enc_place(side, irv_enc_local_pointer(side, local, c->step->type)), old,
                     irv_bv_ite(irv_bv_ult(size, old_size), size, old_size));
  irv_enc_death(side, both(is_real, irv_bv_implies(fails, irv_bv_is_zero(size))), old.object);
  return allocation_result(c, local, fails);
}

enum { MEMCPY, MEMMOVE, MEMPCPY };

static irv_sym call_memmove(const library_call *c) {
  irv_enc_memmove(c->side, c->in[0], c->in[1], c->in[2], c->variant == MEMMOVE);
  irv_sym result = c->in[0];
  if (c->variant == MEMPCPY)
    result.bits = irv_bv_add(result.bits, irv_bv_resize(c->in[2].bits, result.bits->width, false));
  return result;
}

static irv_sym call_memset(const library_call *c) {
  irv_enc_memset(c->side, c->in[0], c->in[1], c->in[2]);
  return c->in[0];
}

enum { FFS, FLS, ABS, ISDIGIT, ISASCII, TOASCII };

static irv_sym call_on_integer(const library_call *c) {
  const irv_term x = c->in[0].bits;
  irv_term bits = NULL, poison = c->in[0].poison;
  switch (c->variant) {
  case FFS: bits = irv_bv_ite(irv_bv_is_zero(x), x, plus(irv_bv_cttz(x), 1)); break;
  case FLS: bits = irv_bv_sub(number_like(x, x->width), irv_bv_ctlz(x)); break;
  case ISDIGIT: bits = is_below(irv_bv_sub(x, number_like(x, '0')), 10); break;
  case ISASCII: bits = is_below(x, 128); break;
  case TOASCII: bits = irv_bv_and(x, number_like(x, 127)); break;
  default:
    bits = irv_bv_ite(irv_bv_sign(x), irv_bv_neg(x), x);
    poison = either(poison, irv_bv_eq(x, irv_bv_signed_min(x->graph, x->width)));
  }
  c->side->problem->inexact = true;
  return number_result(c, bits, poison);
}

// A signature has a letter for the result and each parameter: void, pointer, integer, size_t (z),
// or the type of the result (r).
static const struct {
  const char *name;
  const char *signature;
  irv_sym (*model)(const library_call *);
  int variant;
} functions[] = {
    {"malloc", "pz", call_malloc},
    {"calloc", "pzz", call_calloc},
    {"realloc", "ppz", call_realloc},
    {"free", "vp", call_free},
    {"memcpy", "pppz", call_memmove, MEMCPY},
    {"memmove", "pppz", call_memmove, MEMMOVE},
    {"mempcpy", "pppz", call_memmove, MEMPCPY},
    {"memset", "ppiz", call_memset},
    {"strlen", "zp", irv_enc_strlen},
    {"strnlen", "zpz", irv_enc_strlen},
    {"strcpy", "ppp", irv_enc_strcpy, GIVES_START},
    {"strncpy", "pppz", irv_enc_strcpy, GIVES_START},
    {"stpcpy", "ppp", irv_enc_strcpy, GIVES_END},
    {"stpncpy", "pppz", irv_enc_strcpy, GIVES_END},
    {"strcat", "ppp", irv_enc_strcpy, APPENDS},
    {"strncat", "pppz", irv_enc_strcpy, APPENDS},
    {"memrchr", "ppiz", irv_enc_search, LAST},
    {"memcmp", "ippz", irv_enc_compare_bytes, OF_BYTES},
    {"bcmp", "ippz", irv_enc_compare_bytes, FOR_EQUALITY},
    {"strcmp", "ipp", irv_enc_compare_bytes, OF_STRINGS},
    {"strncmp", "ippz", irv_enc_compare_bytes, OF_STRINGS},
    {"memchr", "ppiz", irv_enc_search, FIRST},
    {"strchr", "ppi", irv_enc_search, FIRST},
    {"strrchr", "ppi", irv_enc_search, LAST},
    {"ffs", "ii", call_on_integer, FFS},
    {"ffsl", "ii", call_on_integer, FFS},
    {"ffsll", "ii", call_on_integer, FFS},
    {"fls", "ii", call_on_integer, FLS},
    {"flsl", "ii", call_on_integer, FLS},
    {"flsll", "ii", call_on_integer, FLS},
    {"abs", "ir", call_on_integer, ABS},
    {"labs", "ir", call_on_integer, ABS},
    {"llabs", "ir", call_on_integer, ABS},
    {"isdigit", "ir", call_on_integer, ISDIGIT},
    {"isascii", "ir", call_on_integer, ISASCII},
    {"toascii", "ir", call_on_integer, TOASCII},
};

static bool fits_letter(const irv_side *side, const irv_type *function, const irv_type *type,
                        char letter) {
  switch (letter) {
  case 'i': return irv_type_is_int(type) && type->bits >= 16;
  case 'z': return irv_type_is_int(type) && type->bits == side->problem->address_bits;
  case 'p': return irv_type_is_pointer(type) && !type->address_space;
  case 'r': return type == function->element;
  default: return irv_type_is_void(type);
  }
}

static bool has_signature(const irv_side *side, const irv_type *type, const char *signature) {
  if (type->variadic || strlen(signature) != type->num_members + 1) return false;
  for (uint32_t i = 0; i <= type->num_members; i++)
    if (!fits_letter(side, type, i ? type->members[i - 1] : type->element, signature[i]))
      return false;
  return true;
}

// Returns the intrinsic that a function of libm is, or IRV_NOT_INTRINSIC. Those that may set errno
// are one only where the call is said to write nothing.
static irv_intrinsic math_intrinsic(const irv_inst *call, const irv_symbol *name) {
  static const struct {
    const char *name;
    irv_intrinsic intrinsic;
    uint32_t operands;
    bool sets_errno;
  } math[] = {
      {"fabs", IRV_INTRINSIC_FABS, 1},           {"copysign", IRV_INTRINSIC_COPYSIGN, 2},
      {"floor", IRV_INTRINSIC_FLOOR, 1},         {"ceil", IRV_INTRINSIC_CEIL, 1},
      {"trunc", IRV_INTRINSIC_TRUNC, 1},         {"round", IRV_INTRINSIC_ROUND, 1},
      {"rint", IRV_INTRINSIC_RINT, 1},           {"nearbyint", IRV_INTRINSIC_NEARBYINT, 1},
      {"roundeven", IRV_INTRINSIC_ROUNDEVEN, 1}, {"fmin", IRV_INTRINSIC_MINNUM, 2},
      {"fmax", IRV_INTRINSIC_MAXNUM, 2},         {"sqrt", IRV_INTRINSIC_SQRT, 1, true},
      {"sin", IRV_INTRINSIC_SIN, 1, true},       {"cos", IRV_INTRINSIC_COS, 1, true},
      {"exp", IRV_INTRINSIC_EXP, 1, true},       {"exp2", IRV_INTRINSIC_EXP2, 1, true},
      {"log", IRV_INTRINSIC_LOG, 1, true},       {"log2", IRV_INTRINSIC_LOG2, 1, true},
      {"log10", IRV_INTRINSIC_LOG10, 1, true},   {"pow", IRV_INTRINSIC_POW, 2, true},
  };
  const irv_type *type = call->op.type, *number = type->element;
  if (!name || (number->kind != IRV_TYPE_FLOAT && number->kind != IRV_TYPE_DOUBLE))
    return IRV_NOT_INTRINSIC;
  for (uint32_t i = 0; i < type->num_members; i++)
    if (type->members[i] != number) return IRV_NOT_INTRINSIC;
  const char *suffix = number->kind == IRV_TYPE_FLOAT ? "f" : "";
  for (size_t i = 0; i < IRV_COUNT_OF(math); i++)
    if (irv_symbol_starts_with(name, math[i].name) &&
        !strcmp(name->data + strlen(math[i].name), suffix) &&
        type->num_members == math[i].operands &&
        !(math[i].sets_errno && irv_call_effects(call) & IRV_EFFECTS_WRITE))
      return math[i].intrinsic;
  return IRV_NOT_INTRINSIC;
}

static bool is_builtin(const irv_side *side, const irv_function *callee) {
  const irv_inst *call = side->site.inst;
  const irv_attr_set *caller = irv_attrs_of_function(side->running->global.props.attrs);
  if (irv_global_is_local(&callee->global) || call->op.bundles ||
      irv_attr_find_string(caller, "no-builtins") || irv_call_has_attr(call, IRV_ATTR_STRICTFP))
    return false;
  char *key = irv_format("no-builtin-%s", callee->global.value.name->data);
  const bool is_off = irv_attr_find_string(caller, key);
  free(key);
  if (is_off) return false;
  return !irv_call_has_attr(call, IRV_ATTR_NOBUILTIN) || irv_call_has_attr(call, IRV_ATTR_BUILTIN);
}

const irv_attr_list *irv_enc_known_attrs(const irv_side *side, const irv_function *callee) {
  static const struct {
    const char *name;
    uint64_t kind, size; // as in irv_attr
  } allocators[] = {{"malloc", IRV_ALLOC_ALLOC | IRV_ALLOC_UNINITIALIZED, UINT32_MAX},
                    {"calloc", IRV_ALLOC_ALLOC | IRV_ALLOC_ZEROED, 1},
                    {"realloc", IRV_ALLOC_REALLOC, UINT64_C(1) << 32 | UINT32_MAX},
                    {"free", IRV_ALLOC_FREE}};
  const irv_function *counterpart = irv_enc_in_source(side, callee);
  const irv_attr_list *attrs = counterpart ? counterpart->global.props.attrs : NULL;
  irv_context *context = callee->global.module->context;
  const irv_attr_set *whole =
      irv_attr_set_add(context, irv_attrs_of_function(attrs), (irv_attr){IRV_ATTR_NOCALLBACK});
  for (size_t i = 0; i < IRV_COUNT_OF(allocators); i++) {
    if (!irv_symbol_is(callee->global.value.name, allocators[i].name)) continue;
    whole = irv_attr_set_add(context, whole,
                             (irv_attr){IRV_ATTR_ALLOCKIND, .number = allocators[i].kind});
    if (allocators[i].size)
      whole = irv_attr_set_add(context, whole,
                               (irv_attr){IRV_ATTR_ALLOCSIZE, .number = allocators[i].size});
  }
  return irv_attr_list_with(context, attrs, IRV_ON_FUNCTION, 0, whole);
}

static bool writes_nothing(const irv_side *side, const irv_function *callee) {
  const irv_inst *call = side->site.inst;
  return irv_symbol_is(callee->global.value.name, "fwrite") &&
         has_signature(side, call->op.type, "ipiip") &&
         (irv_const_is_null(irv_inst_operand(call, 1)) ||
          irv_const_is_null(irv_inst_operand(call, 2)));
}

// Returns the place of a callee in `functions`, or their number.
static size_t find_model(const irv_side *side, const irv_function *callee) {
  size_t i = 0;
  while (i < IRV_COUNT_OF(functions) &&
         !(irv_symbol_is(callee->global.value.name, functions[i].name) &&
           has_signature(side, irv_function_type(callee), functions[i].signature)))
    i++;
  return i;
}

bool irv_enc_is_library_call(const irv_side *side, const irv_function *callee) {
  return (find_model(side, callee) < IRV_COUNT_OF(functions) || writes_nothing(side, callee) ||
          math_intrinsic(side->site.inst, callee->global.value.name)) &&
         is_builtin(side, callee);
}

bool irv_enc_library_call(irv_side *side, const irv_step *step, const irv_function *callee,
                          irv_syms *result) {
  const irv_symbol *name = callee->global.value.name;
  const irv_intrinsic intrinsic = math_intrinsic(side->site.inst, name);
  if (intrinsic) {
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
  if (writes_nothing(side, callee)) {
    result->at->poison = side->no;
    return true;
  }
  const size_t model = find_model(side, callee);
  library_call call = {side, step, .variant = functions[model].variant};
  for (uint32_t i = 0; i < step->op->type->num_members; i++) call.in[i] = step->operands[i].at[0];
  const irv_sym value = functions[model].model(&call);
  if (result->count) *result->at = value;
  return true;
}
