#include "ir/core/type.h"

#include "ir/core/internal.h"

static const struct {
  const char *spelling;
  uint32_t bits;
} simple_types[] = {
#define X(name, spelling, bits) {spelling, bits},
    IRV_SIMPLE_TYPES(X)
#undef X
};

static size_t num_numbers(const irv_type *type) {
  return type->kind == IRV_TYPE_TARGET ? (size_t)type->count : 0;
}

static unsigned marks(const irv_type *type) {
  return (type->scalable ? 1U : 0) | (type->packed ? 2U : 0) | (type->opaque ? 4U : 0) |
         (type->numbered ? 8U : 0) | (type->variadic ? 16U : 0);
}

uint64_t irv_type_hash(const irv_type *type) {
  uint64_t hash = irv_hash_mix(type->kind * 32 + marks(type), type->count);
  hash = irv_hash_mix(hash, (uint64_t)type->bits << 32 | type->address_space);
  hash = irv_hash_pointer(irv_hash_pointer(hash, type->element), type->name);
  for (size_t i = 0; i < type->num_members; i++) hash = irv_hash_pointer(hash, type->members[i]);
  for (size_t i = 0; i < num_numbers(type); i++) hash = irv_hash_mix(hash, type->numbers[i]);
  return hash;
}

bool irv_type_same_structure(const irv_type *a, const irv_type *b) {
  if (a->kind != b->kind || a->bits != b->bits || a->address_space != b->address_space ||
      a->num_members != b->num_members || a->count != b->count || a->element != b->element ||
      a->name != b->name || marks(a) != marks(b))
    return false;
  for (size_t i = 0; i < a->num_members; i++)
    if (a->members[i] != b->members[i]) return false;
  for (size_t i = 0; i < num_numbers(a); i++)
    if (a->numbers[i] != b->numbers[i]) return false;
  return true;
}

static bool same_type(const void *item, const void *key) {
  return irv_type_same_structure(item, key);
}

// The target types to which LLVM gives a layout.
static bool target_type_is_sized(const irv_symbol *name) {
  return irv_symbol_starts_with(name, "spirv.") || irv_symbol_starts_with(name, "dx.") ||
         irv_symbol_is(name, "aarch64.svcount") || irv_symbol_is(name, "riscv.vector.tuple") ||
         irv_symbol_is(name, "amdgcn.named.barrier") ||
         irv_symbol_is(name, "llvm.test.vectorelement");
}

static void derive(irv_type *type) {
  bool parts_sized = !type->element || type->element->sized;
  bool parts_scalable = type->element && type->element->has_scalable;
  type->depth = type->element ? type->element->depth + 1 : 0;
  for (size_t i = 0; i < type->num_members; i++) {
    parts_sized &= type->members[i]->sized;
    parts_scalable |= type->members[i]->has_scalable;
    type->depth = IRV_MAX(type->depth, type->members[i]->depth + 1);
  }
  type->has_scalable = false;
  switch (type->kind) {
  case IRV_TYPE_VECTOR:
  case IRV_TYPE_ARRAY:
  case IRV_TYPE_STRUCT:
    type->sized = parts_sized && !type->opaque;
    type->has_scalable = parts_scalable || type->scalable;
    break;
  case IRV_TYPE_TARGET:
    type->sized = target_type_is_sized(type->name);
    type->has_scalable = irv_symbol_is(type->name, "aarch64.svcount") ||
                         irv_symbol_is(type->name, "riscv.vector.tuple");
    break;
  default: type->sized = type->bits || type->kind == IRV_TYPE_POINTER; break;
  }
}

const irv_type *irv_type_get(irv_context *context, const irv_type *shape) {
  irv_type key = *shape;
  if (key.kind < IRV_TYPE_INT) key.bits = simple_types[key.kind].bits;
  if (key.kind == IRV_TYPE_STRUCT) key.count = key.num_members;
  const uint64_t hash = irv_type_hash(&key);
  irv_type *type = irv_table_find(&context->types, hash, same_type, &key);
  if (type) return type;
  irv_pool *pool = &context->pool;
  type = irv_pool_copy(pool, &key, sizeof key);
  type->context = context;
  type->members = irv_pool_copy(pool, key.members, key.num_members * sizeof *key.members);
  type->numbers = irv_pool_copy(pool, key.numbers, num_numbers(&key) * sizeof *key.numbers);
  derive(type);
  irv_table_add(&context->types, hash, type);
  return type;
}

const irv_type *irv_type_simple(irv_context *context, irv_type_kind kind) {
  assert(kind < IRV_TYPE_INT);
  const irv_type **cached = &context->simple_types[kind];
  if (!*cached) *cached = irv_type_get(context, &(irv_type){.kind = kind});
  return *cached;
}

const irv_type *irv_type_int(irv_context *context, uint32_t bits) {
  assert(bits >= 1 && bits <= IRV_MAX_INT_BITS);
  const bool is_cached = bits < IRV_CACHED_INT_TYPES;
  if (is_cached && context->int_types[bits]) return context->int_types[bits];
  const irv_type *type = irv_type_get(context, &(irv_type){.kind = IRV_TYPE_INT, .bits = bits});
  if (is_cached) context->int_types[bits] = type;
  return type;
}

const irv_type *irv_type_byte(irv_context *context, uint32_t bits) {
  assert(bits >= 1 && bits <= IRV_MAX_INT_BITS);
  return irv_type_get(context, &(irv_type){.kind = IRV_TYPE_BYTE, .bits = bits});
}

const irv_type *irv_type_pointer(irv_context *context, uint32_t address_space) {
  if (!address_space && context->pointer_type) return context->pointer_type;
  const irv_type *type =
      irv_type_get(context, &(irv_type){.kind = IRV_TYPE_POINTER, .address_space = address_space});
  if (!address_space) context->pointer_type = type;
  return type;
}

const irv_type *irv_type_vector(const irv_type *element, uint64_t count, bool scalable) {
  const irv_type shape = {
      .kind = IRV_TYPE_VECTOR, .element = element, .count = count, .scalable = scalable};
  return irv_type_get(element->context, &shape);
}

const irv_type *irv_type_array(const irv_type *element, uint64_t count) {
  const irv_type shape = {.kind = IRV_TYPE_ARRAY, .element = element, .count = count};
  return irv_type_get(element->context, &shape);
}

const irv_type *irv_type_struct(irv_context *context, const irv_type *const *fields, uint32_t count,
                                bool packed) {
  const irv_type shape = {
      .kind = IRV_TYPE_STRUCT, .members = fields, .num_members = count, .packed = packed};
  return irv_type_get(context, &shape);
}

const irv_type *irv_type_function(const irv_type *result, const irv_type *const *parameters,
                                  uint32_t count, bool variadic) {
  const irv_type shape = {.kind = IRV_TYPE_FUNCTION,
                          .element = result,
                          .members = parameters,
                          .num_members = count,
                          .variadic = variadic};
  return irv_type_get(result->context, &shape);
}

const char *irv_type_kind_spelling(irv_type_kind kind) {
  return kind < IRV_TYPE_INT ? simple_types[kind].spelling : NULL;
}

const irv_type *irv_type_with_scalar(const irv_type *shape, const irv_type *scalar) {
  return irv_type_is_vector(shape) ? irv_type_vector(scalar, shape->count, shape->scalable)
                                   : scalar;
}

const irv_type *irv_type_member(const irv_type *type, uint64_t index) {
  if (type->kind == IRV_TYPE_STRUCT) return index < type->num_members ? type->members[index] : NULL;
  return type->kind == IRV_TYPE_ARRAY || type->kind == IRV_TYPE_VECTOR ? type->element : NULL;
}

uint64_t irv_type_primitive_bits(const irv_type *type) {
  return irv_type_is_vector(type) ? type->count * type->element->bits : type->bits;
}
