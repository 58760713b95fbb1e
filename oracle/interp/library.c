#include "oracle/interp/library.h"

#include "ir/core/call.h"
#include "oracle/interp/handlers.h"
#include "oracle/interp/unknown.h"
#include "oracle/model/empty_function.h"

#include <string.h>

static bool is_named(const irv_op *op, const char *name) {
  return !strcmp(op->library->name, name);
}

static void do_integer_function(irv_machine *machine, const irv_op *op, irv_word *words) {
  const irv_word *x = words + op->in[0];
  const uint64_t bits = x->bits;
  if (is_named(op, "isdigit"))
    irv_return_integer(op, words, bits - '0' < 10);
  else if (is_named(op, "isascii"))
    irv_return_integer(op, words, bits < 128);
  else if (is_named(op, "toascii"))
    irv_return_integer(op, words, bits & 127);
  else if (op->library->name[1] == 'f')
    irv_return_integer(op, words, (uint64_t)__builtin_ffsll((long long)bits));
  else
    irv_return_integer(op, words, bits ? 64 - (uint64_t)__builtin_clzll(bits) : 0);
  if (x->state & IRV_POISON)
    words[op->out] = *x;
  else if (x->state)
    irv_approximate(machine, IRV_APPROX_UNDEF_OPERAND);
}

// Where there is an outside, these are calls like any other to it.
static void do_exit(irv_machine *machine, const irv_op *op, irv_word *words) {
  if (machine->setting.source) {
    irv_call_unknown(machine, op, irv_call_function(irv_as_inst(op->value)), words);
    irv_undefined(machine, "a noreturn call returns");
    return;
  }
  machine->run.exited = !is_named(op, "abort");
  if (machine->run.exited)
    machine->run.exit_status = irv_signed_of(words[op->in[0]].bits, irv_op_type(op, 0)->bits);
  irv_stop(machine, IRV_END_NEVER, "it calls abort");
}

// The functions on floating point also have a form that ends in `f`.
#define LIKE(name, signature, intrinsic) {name, signature, NULL, IRV_CALLING(intrinsic)}
static const irv_library_function functions[] = {
    {"malloc", "pz", irv_do_malloc, .allocates = true},
    {"calloc", "pzz", irv_do_calloc, .allocates = true},
    {"aligned_alloc", "pzz", irv_do_aligned_alloc, .allocates = true},
    {"realloc", "ppz", irv_do_realloc, .allocates = true},
    {"free", "vp", irv_do_free, .allocates = true},
    {"memcpy", "pppz", irv_do_memcpy},
    {"memmove", "pppz", irv_do_memmove},
    {"memset", "ppiz", irv_do_memset},
    {"memcmp", "ippz", irv_do_memcmp},
    {"bcmp", "ippz", irv_do_memcmp},
    {"memchr", "ppiz", irv_do_memchr},
    {"strlen", "zp", irv_do_strlen},
    {"strnlen", "zpz", irv_do_strlen},
    {"strcmp", "ipp", irv_do_strcmp},
    {"strncmp", "ippz", irv_do_strcmp},
    {"strchr", "ppi", irv_do_strchr},
    {"strrchr", "ppi", irv_do_strchr},
    {"strcpy", "ppp", irv_do_strcpy},
    {"stpcpy", "ppp", irv_do_strcpy},
    {"strncpy", "pppz", irv_do_strcpy},
    {"strcat", "ppp", irv_do_strcat},
    {"printf", "ip.", irv_do_printf},
    {"puts", "ip", irv_do_puts},
    {"putchar", "ii", irv_do_putchar},
    {"ffs", "in", do_integer_function},
    {"ffsl", "in", do_integer_function},
    {"ffsll", "in", do_integer_function},
    {"fls", "in", do_integer_function},
    {"flsl", "in", do_integer_function},
    {"flsll", "in", do_integer_function},
    {"isdigit", "ii", do_integer_function},
    {"isascii", "ii", do_integer_function},
    {"toascii", "ii", do_integer_function},
    {"exit", "vi", do_exit},
    {"abort", "v", do_exit},
    LIKE("abs", "nr", ABS),
    LIKE("labs", "nr", ABS),
    LIKE("llabs", "nr", ABS),
    {"fmod", "frr", NULL, IRV_OP_FREM},
    {"fmin", "frr", NULL, IRV_CALLING(MINNUM), IRV_FLAG_NSZ},
    {"fmax", "frr", NULL, IRV_CALLING(MAXNUM), IRV_FLAG_NSZ},
    LIKE("copysign", "frr", COPYSIGN),
    LIKE("pow", "frr", POW),
    LIKE("atan2", "frr", ATAN2),
    LIKE("ldexp", "fri", LDEXP),
    LIKE("fma", "frrr", FMA),
    LIKE("fabs", "fr", FABS),
    LIKE("sqrt", "fr", SQRT),
    LIKE("floor", "fr", FLOOR),
    LIKE("ceil", "fr", CEIL),
    LIKE("trunc", "fr", TRUNC),
    LIKE("rint", "fr", RINT),
    LIKE("nearbyint", "fr", NEARBYINT),
    LIKE("round", "fr", ROUND),
    LIKE("roundeven", "fr", ROUNDEVEN),
    LIKE("sin", "fr", SIN),
    LIKE("cos", "fr", COS),
    LIKE("tan", "fr", TAN),
    LIKE("asin", "fr", ASIN),
    LIKE("acos", "fr", ACOS),
    LIKE("atan", "fr", ATAN),
    LIKE("sinh", "fr", SINH),
    LIKE("cosh", "fr", COSH),
    LIKE("tanh", "fr", TANH),
    LIKE("exp", "fr", EXP),
    LIKE("exp2", "fr", EXP2),
    LIKE("exp10", "fr", EXP10),
    LIKE("log", "fr", LOG),
    LIKE("log2", "fr", LOG2),
    LIKE("log10", "fr", LOG10),
};

static void do_succeed(irv_machine *machine, const irv_op *op, irv_word *words) {
  (void)machine;
  irv_return_integer(op, words, 0);
}

static const irv_library_function empty_registration = {"", "", do_succeed};

static const irv_library_function declared_allocator = {"", "", irv_do_declared_allocator,
                                                        .allocates = true};

static bool type_fits(char letter, const irv_type *type, const irv_type *result,
                      const irv_layout *layout) {
  switch (letter) {
  case 'v': return irv_type_is_void(type);
  case 'p': return irv_type_is_pointer(type);
  case 'i': return irv_type_is_int(type) && (type->bits == 16 || type->bits == 32);
  case 'z': return irv_type_is_int(type) && type->bits == irv_layout_pointer(layout, 0)->index_bits;
  case 'n': return irv_type_is_int(type) && type->bits <= 64;
  case 'f': return type->kind == IRV_TYPE_FLOAT || type->kind == IRV_TYPE_DOUBLE;
  default: return type == result;
  }
}

static bool signature_fits(const char *signature, const irv_type *type, const irv_layout *layout) {
  const size_t length = strlen(signature);
  const bool variadic = signature[length - 1] == '.';
  if (variadic != type->variadic || length - 1 - variadic != type->num_members) return false;
  for (size_t i = 0; i <= type->num_members; i++)
    if (!type_fits(signature[i], i ? type->members[i - 1] : type->element, type->element, layout))
      return false;
  return true;
}

const irv_library_function *irv_library_function_of(const irv_inst *call,
                                                    const irv_layout *layout) {
  const irv_function *callee = irv_call_function(call);
  if (!callee || !callee->global.value.name) return NULL;
  if (irv_call_has_attr(call, IRV_ATTR_NOBUILTIN) && !irv_call_has_attr(call, IRV_ATTR_BUILTIN))
    return NULL;
  if (irv_registers_nothing(call)) return &empty_registration;
  const irv_symbol *name = callee->global.value.name;
  for (size_t i = 0; i < IRV_COUNT_OF(functions); i++) {
    const irv_library_function *row = &functions[i];
    if (!irv_symbol_starts_with(name, row->name)) continue;
    const bool single = row->signature[0] == 'f' && call->op.type->element->kind == IRV_TYPE_FLOAT;
    if (!strcmp(name->data + strlen(row->name), single ? "f" : "") &&
        signature_fits(row->signature, call->op.type, layout))
      return row;
  }
  return irv_call_has_attr(call, IRV_ATTR_ALLOCKIND) ? &declared_allocator : NULL;
}
