#include "ir/core/constant.h"

#include "ir/core/constant_query.h"
#include "ir/core/constant_table.h"
#include "ir/core/internal.h"

enum { STACK_WORDS = 4 };

static irv_value *leaf(irv_value_kind kind, const irv_type *type, const void *payload) {
  return irv_const_intern(&(irv_const_key){.kind = kind, .type = type, .payload = payload});
}

static irv_value *spread(const irv_type *type, irv_value *scalar) {
  return irv_type_is_vector(type) ? irv_const_splat(type, scalar) : scalar;
}

// Words past `count` are `fill`.
static irv_value *make_number(const irv_type *type, const uint64_t *words, size_t count,
                              uint64_t fill) {
  assert(irv_type_is_number(type));
  const size_t needed = irv_words_for(type->bits);
  uint64_t on_stack[STACK_WORDS];
  uint64_t *exact = needed <= STACK_WORDS ? on_stack : IRV_NEW_ARRAY(uint64_t, needed);
  for (size_t i = 0; i < needed; i++) exact[i] = i < count ? words[i] : fill;
  if (type->bits % 64) exact[needed - 1] &= (UINT64_C(1) << type->bits % 64) - 1;
  irv_value *constant =
      leaf(irv_type_is_float(type) ? IRV_VALUE_FLOAT : IRV_VALUE_INT, type, exact);
  if (exact != on_stack) free(exact);
  return constant;
}

irv_value *irv_const_from_words(const irv_type *type, const uint64_t *words, size_t count) {
  return spread(type, make_number(irv_type_scalar(type), words, count, 0));
}

irv_value *irv_const_from_mpz(const irv_type *type, const mpz_t number) {
  const uint32_t bits = irv_type_scalar(type)->bits;
  mpz_t wrapped;
  mpz_init(wrapped);
  mpz_fdiv_r_2exp(wrapped, number, bits);
  uint64_t *words = IRV_NEW_ARRAY(uint64_t, irv_words_for(bits));
  size_t count;
  mpz_export(words, &count, -1, sizeof *words, 0, 0, wrapped);
  irv_value *constant = irv_const_from_words(type, words, count);
  free(words);
  mpz_clear(wrapped);
  return constant;
}

void irv_const_to_mpz(const irv_value *number, bool is_signed, mpz_t result) {
  const uint32_t bits = number->type->bits;
  mpz_import(result, irv_words_for(bits), -1, sizeof(uint64_t), 0, 0, irv_const_words(number));
  // The remainder of a division rounded up is the number less 2^bits.
  if (is_signed && mpz_tstbit(result, bits - 1)) mpz_cdiv_r_2exp(result, result, bits);
}

bool irv_const_to_uint(const irv_value *value, uint64_t *result) {
  if (!value || value->kind != IRV_VALUE_INT) return false;
  const uint64_t *words = irv_const_words(value);
  for (size_t i = 1; i < irv_words_for(value->type->bits); i++)
    if (words[i]) return false;
  *result = words[0];
  return true;
}

bool irv_const_to_int(const irv_value *value, int64_t *result) {
  if (!value || value->kind != IRV_VALUE_INT) return false;
  const uint32_t bits = value->type->bits;
  const uint64_t *words = irv_const_words(value);
  const uint64_t sign = UINT64_C(1) << (IRV_MIN(bits, 64) - 1);
  const uint64_t fill = words[0] & sign ? UINT64_MAX : 0;
  for (size_t i = 1; i < irv_words_for(bits); i++) {
    const size_t bits_left = bits - 64 * i;
    if (words[i] != (bits_left < 64 ? fill >> (64 - bits_left) : fill)) return false;
  }
  *result = (int64_t)((words[0] ^ sign) - sign);
  return true;
}

static irv_value *int_to_pointer(const irv_type *type, irv_value *address) {
  return irv_const_expression(&(irv_operation){.code = IRV_OP_INTTOPTR}, type, &address, 1);
}

static irv_value *integer(const irv_type *type, uint64_t low, uint64_t fill) {
  const irv_type *scalar = irv_type_scalar(type);
  if (!irv_type_is_pointer(scalar)) return spread(type, make_number(scalar, &low, 1, fill));
  if (!low) return irv_const_null(type);
  return spread(type,
                int_to_pointer(scalar, make_number(irv_type_int(type->context, 64), &low, 1, 0)));
}

irv_value *irv_const_uint(const irv_type *type, uint64_t number) {
  return integer(type, number, 0);
}

irv_value *irv_const_int(const irv_type *type, int64_t number) {
  return integer(type, (uint64_t)number, number < 0 ? UINT64_MAX : 0);
}

irv_value *irv_const_bool(irv_context *context, bool truth) {
  return irv_const_uint(irv_type_int(context, 1), truth);
}

irv_value *irv_const_null(const irv_type *type) {
  if (irv_type_is_number(type)) return make_number(type, NULL, 0, 0);
  return leaf(IRV_VALUE_NULL, type, NULL);
}

irv_value *irv_const_all_ones(const irv_type *type) { return irv_const_int(type, -1); }
irv_value *irv_const_undef(const irv_type *type) { return leaf(IRV_VALUE_UNDEF, type, NULL); }
irv_value *irv_const_poison(const irv_type *type) { return leaf(IRV_VALUE_POISON, type, NULL); }

irv_value *irv_const_dead_block_address(const irv_type *type) {
  return int_to_pointer(type, irv_const_uint(irv_type_int(type->context, 32), 1));
}

bool irv_const_data_holds(const irv_type *element) {
  const uint32_t bits = element->bits;
  return bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

irv_value *irv_const_from_bytes(const irv_type *type, const void *bytes) {
  assert(type->kind == IRV_TYPE_ARRAY && irv_const_data_holds(type->element));
  const uint8_t *data = bytes;
  const size_t size = (size_t)type->count * (type->element->bits / 8);
  for (size_t i = 0; i < size; i++)
    if (data[i]) return leaf(IRV_VALUE_DATA, type, bytes);
  return irv_const_null(type);
}

static bool is_undef(const irv_value *value) { return value->kind == IRV_VALUE_UNDEF; }
static bool is_poison(const irv_value *value) { return value->kind == IRV_VALUE_POISON; }

// It looks at the last operand first: forward references are resolved from the front, and each
// resolution asks again.
static bool all_operands(const irv_const_key *key, bool (*test)(const irv_value *)) {
  const size_t count = key->num_operands;
  if (count && !test(irv_const_key_operand(key, count - 1))) return false;
  for (size_t i = 0; i + 1 < count; i++)
    if (!test(irv_const_key_operand(key, i))) return false;
  return true;
}

static irv_value *pack(const irv_const_key *key) {
  const size_t width = key->type->element->bits / 8;
  uint8_t *bytes = irv_alloc(key->num_operands, width);
  for (size_t i = 0; i < key->num_operands; i++) {
    const uint64_t bits = irv_const_low_bits(irv_const_key_operand(key, i));
    for (size_t byte = 0; byte < width; byte++)
      bytes[i * width + byte] = (uint8_t)(bits >> 8 * byte);
  }
  irv_value *data = irv_const_from_bytes(key->type, bytes);
  free(bytes);
  return data;
}

irv_value *irv_const_simpler_form(const irv_const_key *key) {
  if (key->kind != IRV_VALUE_AGGREGATE && key->kind != IRV_VALUE_SPLAT) return NULL;
  const irv_type *type = key->type;
  if (all_operands(key, irv_const_is_null)) return irv_const_null(type);
  if (all_operands(key, is_poison)) return irv_const_poison(type);
  if (all_operands(key, is_undef)) return irv_const_undef(type);
  if (type->kind == IRV_TYPE_ARRAY && irv_const_data_holds(type->element) &&
      all_operands(key, irv_const_is_number))
    return pack(key);
  return NULL;
}

static irv_value *over(irv_value_kind kind, const irv_type *type, const irv_operation *operation,
                       irv_value *const *operands, size_t count) {
  const irv_const_key key = {.kind = kind,
                             .type = type,
                             .payload = operation,
                             .operands = operands,
                             .num_operands = count};
  irv_value *simpler = irv_const_simpler_form(&key);
  return simpler ? simpler : irv_const_intern(&key);
}

irv_value *irv_const_aggregate(const irv_type *type, irv_value *const *elements) {
  assert(irv_type_is_aggregate(type) || (irv_type_is_vector(type) && !type->scalable));
  return over(IRV_VALUE_AGGREGATE, type, NULL, elements, (size_t)type->count);
}

irv_value *irv_const_splat(const irv_type *type, irv_value *element) {
  assert(irv_type_is_vector(type) && type->element == element->type);
  if (type->scalable || irv_const_is_null(element) || is_undef(element) || is_poison(element))
    return over(IRV_VALUE_SPLAT, type, NULL, &element, 1);
  irv_value **lanes = IRV_NEW_ARRAY(irv_value *, (size_t)type->count);
  for (size_t i = 0; i < type->count; i++) lanes[i] = element;
  irv_value *splat = irv_const_aggregate(type, lanes);
  free(lanes);
  return splat;
}

irv_value *irv_const_expression(const irv_operation *operation, const irv_type *type,
                                irv_value *const *operands, size_t count) {
  return over(IRV_VALUE_EXPR, type, operation, operands, count);
}

irv_value *irv_const_wrapper(irv_value_kind kind, const irv_type *type, irv_value *const *operands,
                             size_t count) {
  assert(kind >= IRV_VALUE_BLOCK_ADDRESS);
  return over(kind, type, NULL, operands, count);
}

irv_value *irv_const_with_operands(irv_value *constant, irv_value *const *operands) {
  assert(irv_is_uniqued(constant));
  if (!constant->num_operands) return constant;
  return over(constant->kind, constant->type, irv_operation_of(constant), operands,
              constant->num_operands);
}
