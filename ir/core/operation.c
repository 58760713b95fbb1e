#include "ir/core/operation.h"

#include "ir/core/constant_query.h"
#include "ir/core/internal.h"

const irv_operation *irv_operation_of(const irv_value *value) {
  if (value->kind == IRV_VALUE_INST) return &((const irv_inst *)value)->op;
  return value->kind == IRV_VALUE_EXPR ? &((const irv_const_expr *)value)->op : NULL;
}

bool irv_operation_equal(const irv_operation *a, const irv_operation *b) {
  return a->code == b->code && a->predicate == b->predicate && a->align == b->align &&
         a->ordering == b->ordering && a->failure_ordering == b->failure_ordering &&
         a->scope == b->scope && a->rmw == b->rmw && a->tail == b->tail && a->flags == b->flags &&
         a->calling_convention == b->calling_convention && a->has_unwind == b->has_unwind &&
         a->type == b->type && a->attrs == b->attrs && a->bundles == b->bundles &&
         a->indices == b->indices;
}

uint64_t irv_operation_hash(const irv_operation *operation) {
  const uint64_t hash =
      irv_hash_mix((uint64_t)operation->code << 8 | operation->predicate, operation->flags);
  return irv_hash_pointer(irv_hash_pointer(hash, operation->type), operation->indices);
}

const irv_type *irv_gep_step(const irv_type *type, const irv_value *index) {
  if (type->kind != IRV_TYPE_STRUCT) return irv_type_member(type, 0);
  const irv_value *field = irv_const_unique_int(index);
  if (!field || field->type->bits != 32 || index->type->scalable) return NULL;
  return irv_type_member(type, irv_const_low_bits(field));
}

const irv_type *irv_indexed_type(const irv_type *aggregate, const irv_indices *path) {
  const irv_type *type = aggregate;
  for (size_t i = 0; i < path->count; i++) {
    if (!irv_type_is_aggregate(type) || path->items[i] >= type->count) return NULL;
    type = irv_type_member(type, path->items[i]);
  }
  return type;
}

static const irv_type *gep_type(const irv_operation *gep, irv_value *const *operands,
                                size_t count) {
  const irv_type *reached = gep->type;
  for (size_t i = 2; i < count && reached; i++) reached = irv_gep_step(reached, operands[i]);
  if (!reached) return NULL;
  for (size_t i = 0; i < count; i++)
    if (irv_type_is_vector(operands[i]->type))
      return irv_type_with_scalar(operands[i]->type, irv_type_scalar(operands[0]->type));
  return operands[0]->type;
}

const irv_type *irv_operation_result_type(irv_context *context, const irv_operation *operation,
                                          irv_value *const *operands, size_t count) {
  const irv_opcode_info *info = &irv_opcodes[operation->code];
  if (info->result == IRV_DOMAIN_VOID) return irv_type_simple(context, IRV_TYPE_VOID);
  if (info->form == IRV_FORM_CALL) return operation->type->element;
  if (!count || count < info->min_operands) return NULL;
  const irv_type *first = operands[0]->type;
  if (info->form == IRV_FORM_UNARY || info->form == IRV_FORM_BINARY) return first;
  if (info->form == IRV_FORM_COMPARE) return irv_type_with_scalar(first, irv_type_int(context, 1));
  switch (operation->code) {
  case IRV_OP_CATCHSWITCH:
  case IRV_OP_CATCHPAD:
  case IRV_OP_CLEANUPPAD: return irv_type_simple(context, IRV_TYPE_TOKEN);
  case IRV_OP_CMPXCHG: {
    const irv_type *const fields[] = {operands[1]->type, irv_type_int(context, 1)};
    return irv_type_struct(context, fields, 2, false);
  }
  case IRV_OP_ATOMICRMW:
  case IRV_OP_SELECT: return operands[1]->type;
  case IRV_OP_GEP: return gep_type(operation, operands, count);
  case IRV_OP_EXTRACTELEMENT: return irv_type_is_vector(first) ? first->element : NULL;
  case IRV_OP_BITINSERT:
  case IRV_OP_INSERTELEMENT: return first;
  case IRV_OP_SHUFFLEVECTOR: return irv_type_with_scalar(operands[2]->type, irv_type_scalar(first));
  case IRV_OP_EXTRACTVALUE: return irv_indexed_type(first, operation->indices);
  case IRV_OP_INSERTVALUE: return irv_indexed_type(first, operation->indices) ? first : NULL;
  default: return NULL;
  }
}

static uint64_t lanes_of(const irv_type *type) {
  return irv_type_is_vector(type) ? type->count : 0;
}

static bool bitcast_is_valid(const irv_type *from, const irv_type *to) {
  // Only the data layout knows whether these agree in size, and LLVM does not ask it.
  if ((irv_type_is_byte_like(from) && irv_type_is_pointer_like(to)) ||
      (irv_type_is_pointer_like(from) && irv_type_is_byte_like(to)))
    return true;
  if (from->scalable != to->scalable) return false;
  if (irv_type_is_pointer_like(from) && irv_type_is_pointer_like(to))
    return irv_type_scalar(from) == irv_type_scalar(to) &&
           IRV_MAX(lanes_of(from), 1) == IRV_MAX(lanes_of(to), 1);
  if (from->kind == IRV_TYPE_TARGET) return from == to;
  const uint64_t bits = irv_type_primitive_bits(from);
  return bits && bits == irv_type_primitive_bits(to);
}

bool irv_cast_is_valid(irv_opcode opcode, const irv_type *from, const irv_type *to) {
  const irv_opcode_info *info = &irv_opcodes[opcode];
  if (info->form != IRV_FORM_CAST) return false;
  if (opcode == IRV_OP_BITCAST) return bitcast_is_valid(from, to);
  if (!irv_domain_holds(info->operand, from) || !irv_domain_holds(info->result, to) ||
      lanes_of(from) != lanes_of(to) || from->scalable != to->scalable)
    return false;
  from = irv_type_scalar(from);
  to = irv_type_scalar(to);
  if (info->traits & IRV_TRAIT_NARROWS) return from->bits > to->bits;
  if (info->traits & IRV_TRAIT_WIDENS) return from->bits < to->bits;
  return opcode != IRV_OP_ADDRSPACECAST || from != to;
}

typedef struct list_key {
  const void *items;
  size_t count;
} list_key;

static bool has_indices(const void *item, const void *key) {
  const irv_indices *list = item;
  const list_key *wanted = key;
  return list->count == wanted->count &&
         (!list->count || memcmp(list->items, wanted->items, list->count * sizeof(uint64_t)) == 0);
}

const irv_indices *irv_indices_get(irv_context *context, const uint64_t *items, size_t count) {
  const size_t size = count * sizeof *items;
  const uint64_t hash = irv_hash_bytes(items, size);
  irv_indices *list =
      irv_table_find(&context->index_lists, hash, has_indices, &(list_key){items, count});
  if (list) return list;
  list = irv_pool_alloc(&context->pool, sizeof *list + size);
  list->count = (uint32_t)count;
  if (count) memcpy(list->items, items, size);
  irv_table_add(&context->index_lists, hash, list);
  return list;
}

static bool has_bundles(const void *item, const void *key) {
  const irv_bundles *list = item;
  const list_key *wanted = key;
  const irv_bundle *items = wanted->items;
  if (list->count != wanted->count) return false;
  for (size_t i = 0; i < list->count; i++)
    if (list->items[i].tag != items[i].tag || list->items[i].num_operands != items[i].num_operands)
      return false;
  return true;
}

const irv_bundles *irv_bundles_get(irv_context *context, const irv_bundle *items, size_t count) {
  if (!count) return NULL;
  uint64_t hash = 0;
  for (size_t i = 0; i < count; i++)
    hash = irv_hash_mix(irv_hash_pointer(hash, items[i].tag), items[i].num_operands);
  irv_bundles *list =
      irv_table_find(&context->bundle_lists, hash, has_bundles, &(list_key){items, count});
  if (list) return list;
  list = irv_pool_alloc(&context->pool, sizeof *list + count * sizeof *items);
  list->count = (uint32_t)count;
  for (size_t i = 0; i < count; i++) {
    list->items[i] = items[i];
    list->num_operands += items[i].num_operands;
  }
  irv_table_add(&context->bundle_lists, hash, list);
  return list;
}

bool irv_sync_scope_get(irv_context *context, const irv_symbol *name, irv_sync_scope *scope) {
  size_t index = 0;
  while (index < context->sync_scopes.count && context->sync_scopes.items[index] != name) index++;
  if (index > UINT8_MAX) return false;
  if (index == context->sync_scopes.count) IRV_PUSH(context->sync_scopes, name);
  *scope = (irv_sync_scope)index;
  return true;
}

const irv_symbol *irv_sync_scope_name(const irv_context *context, irv_sync_scope scope) {
  assert(scope < context->sync_scopes.count);
  return context->sync_scopes.items[scope];
}
