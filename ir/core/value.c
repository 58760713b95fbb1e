#include "ir/core/value.h"

#include "ir/core/internal.h"

void *irv_value_allocate(irv_value_kind kind, const irv_type *type, size_t size,
                         irv_value *const *operands, size_t count) {
  assert(count < UINT32_MAX);
  irv_pool *pool = &type->context->pool;
  irv_value *value = irv_pool_alloc(pool, size);
  value->kind = kind;
  value->type = type;
  if (!count) return value;
  value->num_operands = value->operand_capacity = (uint32_t)count;
  value->operands = irv_pool_alloc(pool, count * sizeof(irv_use));
  for (size_t i = 0; i < count; i++) {
    value->operands[i].user = value;
    if (operands) irv_use_set(&value->operands[i], operands[i]);
  }
  return value;
}

void irv_value_drop_operands(irv_value *user) {
  for (size_t i = 0; i < user->num_operands; i++) irv_use_set(&user->operands[i], NULL);
}

void irv_value_retire(irv_value *value) {
  assert(!value->uses && "a value is erased while it is still used");
  if (value->has_handle && !IRV_FAULT("handle-not-cleared")) irv_handle_clear(value);
}

void irv_value_free(irv_value *value, size_t size) {
  if (!IRV_FAULT("erase-leaves-uses-linked")) irv_value_drop_operands(value);
  irv_value_retire(value);
  irv_pool *pool = &irv_value_context(value)->pool;
  if (value->operands)
    irv_pool_release(pool, value->operands, value->operand_capacity * sizeof(irv_use));
  irv_pool_release(pool, value, size);
}

size_t irv_value_count_uses(const irv_value *value) {
  size_t count = 0;
  IRV_FOR_EACH_USE (use, value) count++;
  return count;
}

irv_function *irv_value_function(const irv_value *value) {
  const irv_argument *argument = irv_as_argument(value);
  if (argument) return argument->function;
  const irv_inst *inst = irv_as_inst(value);
  const irv_block *block = inst ? inst->block : irv_as_block(value);
  return block ? block->function : NULL;
}

void irv_set_operand(irv_value *user, size_t index, irv_value *value) {
  assert(index < user->num_operands && !irv_is_uniqued(user));
  if (IRV_FAULT("use-left-linked")) user->operands[index].value = NULL;
  irv_use_set(&user->operands[index], value);
}

typedef IRV_VEC(irv_value *) constant_list;

// Each constant that changes is unfiled once, however many of its operands change, and listed.
static void move_uses(irv_value *old, irv_value *replacement, constant_list *changed) {
  const bool zeroes =
      IRV_FAULT("rauw-zeroes-handle") && old->kind == IRV_VALUE_INST && irv_type_is_int(old->type);
  if (old->has_handle && !IRV_FAULT("rauw-leaves-handle"))
    irv_handle_follow(old, zeroes ? irv_const_uint(old->type, 0) : replacement);
  while (old->uses) {
    irv_use *use = old->uses;
    irv_value *user = use->user;
    if (IRV_FAULT("rauw-skips-last-use") && !use->next && replacement->uses) break;
    if (irv_is_uniqued(user)) {
      if (!user->unfiled) {
        irv_const_unfile(user);
        IRV_PUSH(*changed, user);
      }
      const uint32_t index = irv_use_index(use);
      if (!IRV_FAULT("constant-stale-hash"))
        user->index += irv_operand_hash(index, replacement) - irv_operand_hash(index, old);
    }
    irv_use_set(use, replacement);
  }
}

void irv_replace_all_uses(irv_value *old, irv_value *replacement) {
  assert(old->type == replacement->type);
  if (old == replacement) return;
  constant_list changed = {0};
  move_uses(old, replacement, &changed);
  while (changed.count) {
    irv_value *constant = IRV_POP(changed);
    irv_value *equal = irv_const_refile(constant);
    if (!equal) continue;
    move_uses(constant, equal, &changed);
    irv_const_free(constant);
  }
  IRV_VEC_FREE(changed);
}

irv_value *irv_placeholder_create(const irv_type *type) {
  return irv_value_allocate(IRV_VALUE_PLACEHOLDER, type, sizeof(irv_value), NULL, 0);
}

void irv_placeholder_resolve(irv_value *placeholder, irv_value *definition) {
  assert(placeholder->kind == IRV_VALUE_PLACEHOLDER);
  irv_replace_all_uses(placeholder, definition);
  irv_value_free(placeholder, sizeof(irv_value));
}
