#include "corpus/store/shape.h"

#include "ir/core/call.h"
#include "ir/core/inst_query.h"
#include "ir/support/hash.h"

typedef uint64_t key_function(const irv_inst *inst);

// Keys sort by opcode, then intrinsic, then flags.
static uint64_t operation_key(const irv_inst *inst) {
  return (uint64_t)inst->op.code << 56 | (uint64_t)irv_inst_intrinsic(inst) << 40;
}

static uint64_t detailed_key(const irv_inst *inst) {
  uint64_t key =
      operation_key(inst) | (uint64_t)inst->op.flags << 16 | (uint64_t)inst->op.predicate << 8;
  for (uint32_t i = 0; i < inst->value.num_operands && i < 3; i++)
    key |= (uint64_t)irv_is_uniqued(irv_inst_operand(inst, i)) << i;
  return key | (uint64_t)irv_type_is_vector(inst->value.type) << 3;
}

static bool counts(const irv_inst *inst) {
  if (inst->op.code == IRV_OP_RET) return false;
  if (inst->op.code == IRV_OP_BR) return inst->value.num_operands > 1;
  return inst->value.uses || irv_type_is_void(inst->value.type) || irv_inst_has_side_effects(inst);
}

static int by_key(const void *a, const void *b) {
  const uint64_t x = ((const irv_shape_item *)a)->key, y = ((const irv_shape_item *)b)->key;
  return (x > y) - (x < y);
}

static void collect(irv_shape_items *items, const irv_function *function, key_function *key) {
  items->count = 0;
  if (!function) return;
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      if (counts(inst)) IRV_PUSH(*items, (irv_shape_item){key(inst), inst});
    }
  }
  if (items->count) qsort(items->items, items->count, sizeof *items->items, by_key);
}

// Leaves in each sorted list what the other lacks.
static void cancel(irv_shape_items *a, irv_shape_items *b) {
  size_t i = 0, j = 0, kept_a = 0, kept_b = 0;
  while (i < a->count || j < b->count) {
    const int order = i == a->count ? 1 : j == b->count ? -1 : by_key(&a->items[i], &b->items[j]);
    if (order < 0) a->items[kept_a++] = a->items[i];
    if (order > 0) b->items[kept_b++] = b->items[j];
    i += order <= 0;
    j += order >= 0;
  }
  a->count = kept_a;
  b->count = kept_b;
}

static void compare(irv_shape *shape, const irv_function *source, const irv_function *target,
                    key_function *key) {
  collect(&shape->removed, source, key);
  collect(&shape->added, target, key);
  cancel(&shape->removed, &shape->added);
}

static const irv_inst *following(const irv_inst *inst) {
  return inst->next || !inst->block->next ? inst->next : inst->block->next->first;
}

// Code that is only moved is known by the first place where the two functions part.
static uint64_t hash_of_motion(const irv_function *source, const irv_function *target) {
  for (const irv_inst *a = source->first->first, *b = target->first->first; a && b;
       a = following(a), b = following(b))
    if (operation_key(a) != operation_key(b)) return irv_hash_mix(detailed_key(a), detailed_key(b));
  return 0;
}

static uint64_t hash_of_gains(uint64_t hash, const irv_attr_set *old, const irv_attr_set *now) {
  for (uint32_t i = 0; old != now && now && i < now->count; i++)
    if (!irv_attr_has(old, now->items[i].kind)) hash = irv_hash_mix(hash, now->items[i].kind);
  return hash;
}

// For a rewrite that removes and adds nothing: what it moves, and which attributes it infers.
static uint64_t hash_of_the_rest(const irv_function *source, const irv_function *target) {
  const irv_attr_list *old = source->global.props.attrs, *now = target->global.props.attrs;
  uint64_t hash = hash_of_motion(source, target);
  hash = hash_of_gains(hash, irv_attrs_of_function(old), irv_attrs_of_function(now));
  hash = hash_of_gains(hash, irv_attrs_of_result(old), irv_attrs_of_result(now));
  for (uint32_t i = 0; i < target->num_arguments; i++)
    hash = hash_of_gains(hash, irv_attrs_of_parameter(old, i), irv_attrs_of_parameter(now, i));
  return hash;
}

void irv_shape_of(irv_shape *shape, const irv_function *source, const irv_function *target) {
  compare(shape, source, target, detailed_key);
  shape->hash = irv_hash_mix(1, shape->removed.count);
  for (size_t i = 0; i < shape->removed.count; i++)
    shape->hash = irv_hash_mix(shape->hash, shape->removed.items[i].key);
  for (size_t i = 0; i < shape->added.count; i++)
    shape->hash = irv_hash_mix(shape->hash, shape->added.items[i].key);
  if (!shape->removed.count && !shape->added.count)
    shape->hash = irv_hash_mix(shape->hash, hash_of_the_rest(source, target));
}

void irv_shape_free(irv_shape *shape) {
  IRV_VEC_FREE(shape->removed);
  IRV_VEC_FREE(shape->added);
}

static void add_name(irv_buffer *out, const irv_inst *inst) {
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  irv_buffer_puts(out, intrinsic > IRV_UNKNOWN_INTRINSIC ? irv_intrinsics[intrinsic].name
                                                         : irv_inst_name(inst));
}

static void add_items(irv_buffer *out, const irv_shape_items *items) {
  for (size_t i = 0; i < items->count; i++) {
    if (i && items->items[i].key == items->items[i - 1].key) continue;
    if (i) irv_buffer_puts(out, ", ");
    add_name(out, items->items[i].inst);
  }
  if (!items->count) irv_buffer_puts(out, "nothing");
}

static bool is_access(const irv_inst *inst) {
  return irv_inst_may_read(inst) || irv_inst_may_write(inst);
}

static void list_accesses(irv_shape_items *items, const irv_function *function) {
  items->count = 0;
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      if (is_access(inst)) IRV_PUSH(*items, (irv_shape_item){operation_key(inst), inst});
    }
  }
}

// Many rewrites remove just a load or a store. The access before it hints at which one this is.
static void add_place(irv_buffer *out, irv_shape *scratch, const irv_function *source,
                      const irv_function *target) {
  irv_shape_items *old = &scratch->removed, *now = &scratch->added;
  list_accesses(old, source);
  list_accesses(now, target);
  size_t same = 0;
  while (same < IRV_MIN(old->count, now->count) && old->items[same].key == now->items[same].key)
    same++;
  if (!same) return;
  irv_buffer_puts(out, ", after ");
  add_name(out, old->items[same - 1].inst);
}

char *irv_shape_signature(const irv_function *source, const irv_function *target) {
  irv_shape shape = {0};
  irv_buffer out = {0};
  irv_buffer_puts(&out, "unreduced: ");
  compare(&shape, source, target, operation_key);
  bool removes_access = false;
  for (size_t i = 0; i < shape.removed.count; i++)
    removes_access |= is_access(shape.removed.items[i].inst);
  if (!shape.removed.count) collect(&shape.removed, source, operation_key);
  add_items(&out, &shape.removed);
  if (shape.added.count) {
    irv_buffer_puts(&out, " -> ");
    add_items(&out, &shape.added);
  } else if (removes_access && target) {
    add_place(&out, &shape, source, target);
  }
  irv_shape_free(&shape);
  return irv_buffer_take(&out);
}

// It is a Bloom filter with one bit for each feature.
static void add_feature(irv_footprint *footprint, uint64_t a, uint64_t b) {
  const uint64_t bit = irv_hash_mix(irv_hash_mix(1, a), b) % (4 * (sizeof footprint->digits - 1));
  footprint->digits[bit / 4] |= (char)(1 << bit % 4);
}

irv_footprint irv_footprint_of(const irv_function *function) {
  irv_footprint footprint = {0};
  irv_shape_items items = {0};
  collect(&items, function, operation_key);
  for (size_t i = 0; i < items.count; i++) {
    const irv_inst *inst = items.items[i].inst;
    const uint64_t key = items.items[i].key;
    add_feature(&footprint, key, UINT64_MAX);
    for (unsigned bit = 0; bit < IRV_NUM_FLAGS; bit++)
      if (inst->op.flags >> bit & 1) add_feature(&footprint, key, bit);
    for (uint32_t j = 0; j < inst->value.num_operands; j++) {
      const irv_inst *operand = irv_as_inst(irv_inst_operand(inst, j));
      if (operand) add_feature(&footprint, key, operation_key(operand));
    }
  }
  IRV_VEC_FREE(items);
  for (size_t i = 0; i + 1 < sizeof footprint.digits; i++)
    footprint.digits[i] = "0123456789abcdef"[(int)footprint.digits[i]];
  return footprint;
}

static int digit_value(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

bool irv_footprint_covers(const char *whole, const char *part) {
  for (; *whole && *part; whole++, part++)
    if (digit_value(*part) & ~digit_value(*whole)) return false;
  return *whole == *part;
}
