#include "generator/engine/library.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/calls.h"
#include "generator/engine/pointers.h"
#include "generator/engine/types.h"

#include <stdio.h>

enum { LONGEST_STRING = 5 };

static irv_value *call(irv_gen *g, const char *name, const irv_type *result,
                       irv_value *const *arguments, uint32_t count) {
  const irv_type *parameters[3];
  for (uint32_t i = 0; i < count; i++) parameters[i] = arguments[i]->type;
  irv_function *callee =
      irv_gen_declare(g, name, irv_type_function(result, parameters, count, false), NULL);
  irv_value *value = irv_build_call(g->body.at, callee, arguments, count);
  irv_as_inst(value)->op.flags = irv_gen_flags(g, IRV_OP_CALL, result);
  return irv_gen_keep(g, value);
}

static irv_value *mathematics(irv_gen *g, const irv_type *type, unsigned fuel) {
  static const struct {
    const char *name;
    uint32_t count;
  } functions[] = {{"fabs", 1},  {"floor", 1}, {"ceil", 1}, {"trunc", 1},
                   {"round", 1}, {"fmin", 2},  {"fmax", 2}, {"copysign", 2}};
  if (type->bits < 32) return NULL;
  const size_t i = irv_gen_below(g, IRV_COUNT_OF(functions));
  char name[16];
  snprintf(name, sizeof name, "%s%s", functions[i].name, type->bits == 32 ? "f" : "");
  irv_value *arguments[] = {irv_gen_value(g, type, fuel), NULL};
  if (functions[i].count == 2) arguments[1] = irv_gen_partner(g, arguments[0], 0, 50);
  return call(g, name, type, arguments, functions[i].count);
}

// Returns a new constant string, perhaps with a NUL inside, and stores its size.
static irv_value *string(irv_gen *g, uint32_t *size) {
  static const uint8_t letters[] = {'a', 'a', 'a', 'b', 'b', 0, 0x80, 0xff};
  uint8_t bytes[LONGEST_STRING + 1] = {0};
  *size = 2 + irv_gen_below(g, LONGEST_STRING);
  for (uint32_t i = 0; i + 1 < *size; i++) bytes[i] = IRV_GEN_PICK(g, letters);
  const irv_type *type = irv_type_array(irv_type_int(g->context, 8), *size);
  irv_global *global =
      irv_global_create(g->module, IRV_VALUE_VARIABLE, irv_gen_own_name(g, "text"), type, 0);
  global->props.is_constant = true;
  irv_set_operand(&global->value, 0, irv_const_from_bytes(type, bytes));
  return &global->value;
}

static irv_value *inside_string(irv_gen *g) {
  uint32_t size;
  irv_value *operands[] = {string(g, &size), NULL};
  operands[1] = irv_gen_index(g, irv_gen_index_type(g), size, 0);
  const irv_operation op = {IRV_OP_GEP, .type = irv_type_int(g->context, 8),
                            .flags = IRV_FLAG_INBOUNDS | IRV_FLAG_NUSW};
  return irv_gen_keep(g, irv_build(g->body.at, &op, operands, 2));
}

// Only the sign of a comparison's result is certain, so that is all that is used.
static irv_value *text_test(irv_gen *g) {
  const irv_type *int_type = irv_type_int(g->context, 32), *size_type = irv_gen_index_type(g);
  uint32_t size;
  irv_value *arguments[3] = {string(g, &size)}, *result;
  const unsigned roll = irv_gen_below(g, 4);
  arguments[2] = irv_gen_percent(g, 60) ? irv_const_uint(size_type, irv_gen_below(g, size + 1))
                                        : irv_gen_index(g, size_type, size + 1, 0);
  if (roll == 0) {
    arguments[1] = irv_gen_value(g, int_type, 0);
    result = call(g, "memchr", g->pointer_type, arguments, 3);
    return irv_gen_emit_compare(g, IRV_ICMP_NE, result, irv_const_null(result->type));
  }
  if (roll == 1) {
    arguments[1] = irv_gen_address(g, irv_as_global(arguments[0])->value_type, false, 0).value;
    result = call(g, "memcmp", int_type, arguments, 3);
  } else {
    arguments[1] = inside_string(g);
    result = call(g, roll == 2 ? "strcmp" : "strncmp", int_type, arguments, roll);
  }
  g->body.scope.count--;
  static const irv_predicate tests[] = {IRV_ICMP_EQ, IRV_ICMP_NE, IRV_ICMP_SLT, IRV_ICMP_SGT};
  const irv_predicate predicate = IRV_GEN_PICK(g, tests);
  return irv_gen_keep(
      g, irv_build_compare(g->body.at, predicate, 0, result, irv_const_null(int_type)));
}

irv_value *irv_gen_library_result(irv_gen *g, const irv_type *type, unsigned fuel) {
  if (irv_type_is_float(type)) return mathematics(g, type, fuel);
  if (!irv_gen_has(g, IRV_GEN_MEMORY)) return NULL;
  if (irv_type_is_bool(type)) return text_test(g);
  if (type != irv_gen_index_type(g)) return NULL;
  irv_value *text = inside_string(g);
  return call(g, "strlen", type, &text, 1);
}
