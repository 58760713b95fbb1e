#include "ir/core/constant_table.h"

#include "ir/core/internal.h"
#include "ir/support/map.h"

static size_t payload_size(irv_value_kind kind, const irv_type *type) {
  switch (kind) {
  case IRV_VALUE_INT:
  case IRV_VALUE_FLOAT: return irv_words_for(type->bits) * sizeof(uint64_t);
  case IRV_VALUE_DATA: return (size_t)type->count * (type->element->bits / 8);
  case IRV_VALUE_EXPR: return sizeof(irv_operation);
  default: return 0;
  }
}

static_assert(offsetof(irv_const_number, words) == sizeof(irv_value) &&
                  offsetof(irv_const_data, bytes) == sizeof(irv_value) &&
                  offsetof(irv_const_expr, op) == sizeof(irv_value),
              "every payload follows the value directly");

static irv_const_key key_of(const irv_value *constant) {
  return (irv_const_key){.kind = constant->kind,
                         .type = constant->type,
                         .payload = constant + 1,
                         .uses = constant->operands,
                         .num_operands = constant->num_operands};
}

static uint32_t hash_key(const irv_const_key *key) {
  const size_t size = payload_size(key->kind, key->type);
  uint64_t payload = 0;
  if (key->kind == IRV_VALUE_EXPR)
    payload = irv_operation_hash(key->payload);
  else if (size == sizeof payload)
    memcpy(&payload, key->payload, sizeof payload);
  else if (size)
    payload = irv_hash_bytes(key->payload, size);
  uint32_t hash = (uint32_t)irv_hash_mix(irv_hash_pointer(key->kind, key->type), payload);
  for (size_t i = 0; i < key->num_operands; i++)
    hash += irv_operand_hash(i, irv_const_key_operand(key, i));
  return hash;
}

static bool has_key(const void *item, const void *wanted) {
  const irv_value *constant = item;
  const irv_const_key *key = wanted;
  if (constant->kind != key->kind || constant->type != key->type ||
      constant->num_operands != key->num_operands)
    return false;
  for (size_t i = 0; i < key->num_operands; i++)
    if (constant->operands[i].value != irv_const_key_operand(key, i)) return false;
  if (key->kind == IRV_VALUE_EXPR)
    return irv_operation_equal(irv_operation_of(constant), key->payload);
  const size_t size = payload_size(key->kind, key->type);
  return !size || memcmp(constant + 1, key->payload, size) == 0;
}

uint32_t irv_const_hash(const irv_value *constant) {
  const irv_const_key key = key_of(constant);
  return hash_key(&key);
}

bool irv_const_same_structure(const irv_value *a, const irv_value *b) {
  const irv_const_key key = key_of(b);
  return has_key(a, &key);
}

irv_value *irv_const_intern(const irv_const_key *key) {
  irv_table *table = &key->type->context->constants;
  const uint32_t hash = hash_key(key);
  irv_value *constant = irv_table_find(table, hash, has_key, key);
  if (constant) return constant;
  const size_t size = payload_size(key->kind, key->type);
  constant = irv_value_allocate(key->kind, key->type, sizeof *constant + size, key->operands,
                                key->num_operands);
  if (size) memcpy(constant + 1, key->payload, size);
  constant->index = hash;
  irv_table_add(table, hash, constant);
  return constant;
}

void irv_const_unfile(irv_value *constant) {
  irv_table_remove(&irv_value_context(constant)->constants, constant->index, constant);
  constant->unfiled = true;
}

irv_value *irv_const_refile(irv_value *constant) {
  irv_table *table = &irv_value_context(constant)->constants;
  const irv_const_key key = key_of(constant);
  irv_value *equal = IRV_FAULT("constant-not-canonical") ? NULL : irv_const_simpler_form(&key);
  if (!equal && !IRV_FAULT("constant-not-reuniqued"))
    equal = irv_table_find(table, constant->index, has_key, &key);
  if (equal) return equal;
  constant->unfiled = false;
  irv_table_add(table, constant->index, constant);
  return NULL;
}

void irv_const_free(irv_value *constant) {
  irv_value_free(constant, sizeof *constant + payload_size(constant->kind, constant->type));
}

// Numbers are held by attributes without a use, and poison stands in for values that die.
static bool lives_forever(const irv_value *constant) {
  return constant->kind == IRV_VALUE_INT || constant->kind == IRV_VALUE_FLOAT ||
         constant->kind == IRV_VALUE_POISON;
}

static void discard(irv_value *constant) {
  if (!IRV_FAULT("destroy-leaves-constant-filed")) irv_const_unfile(constant);
  irv_const_free(constant);
}

void irv_const_destroy(irv_value *constant) {
  assert(irv_is_uniqued(constant));
  irv_const_remove_dead_users(constant);
  assert(!constant->uses && "a constant is destroyed while it is still used");
  if (!lives_forever(constant)) discard(constant);
}

// A constant on the path of the walk, and its last use that is known to stay.
typedef struct visit {
  irv_value *constant;
  irv_use *kept;
} visit;

void irv_const_remove_dead_users(irv_value *constant) {
  if (!constant->uses) return;
  IRV_VEC(visit) path = {0};
  irv_map live = {0};
  IRV_PUSH(path, (visit){constant, NULL});
  while (path.count) {
    visit *top = &IRV_LAST(path);
    irv_use *use = top->kept ? top->kept->next : top->constant->uses;
    if (!use) {
      const visit done = IRV_POP(path);
      if (done.kept)
        irv_map_add(&live, done.constant);
      else if (path.count)
        discard(done.constant);
    } else if (!irv_is_uniqued(use->user) || irv_map_find(&live, use->user)) {
      top->kept = use;
    } else {
      IRV_PUSH(path, (visit){use->user, NULL});
    }
  }
  IRV_VEC_FREE(path);
  irv_map_free(&live);
}
