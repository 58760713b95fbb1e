// These functions recurse over types, whose depth the parser limits.
#include "ir/core/layout.h"

#include "ir/core/internal.h"

typedef struct struct_layout {
  uint64_t size;
  uint64_t align; // the largest of its fields'
  uint64_t offsets[];
} struct_layout;

static uint64_t saturating_add(uint64_t a, uint64_t b) {
  return a > UINT64_MAX - b ? UINT64_MAX : a + b;
}

static uint64_t saturating_multiply(uint64_t a, uint64_t b) {
  return b && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

static uint64_t align_up(uint64_t size, uint64_t align) {
  return saturating_add(size, -size & (align - 1));
}

const irv_layout_rule *irv_layout_pointer(const irv_layout *layout, uint32_t address_space) {
  for (size_t i = 1; address_space && i < layout->num_rules; i++)
    if (layout->rules[i].letter == 'p' && layout->rules[i].key == address_space)
      return &layout->rules[i];
  return &layout->rules[0];
}

static const struct_layout *struct_of(const irv_layout *layout, const irv_type *type) {
  struct_layout *fields = irv_map_get(&layout->structs, type);
  if (fields) return fields;
  fields = irv_pool_alloc(&type->context->pool,
                          sizeof *fields + type->num_members * sizeof *fields->offsets);
  fields->align = 1;
  for (size_t i = 0; i < type->num_members; i++) {
    const uint64_t align = type->packed ? 1 : irv_layout_abi_align(layout, type->members[i]);
    fields->align = IRV_MAX(fields->align, align);
    fields->offsets[i] = align_up(fields->size, align);
    fields->size =
        saturating_add(fields->offsets[i], irv_layout_alloc_size(layout, type->members[i]));
  }
  fields->size = align_up(fields->size, fields->align);
  irv_map_put((irv_map *)&layout->structs, type, fields);
  return fields;
}

// Returns the type that stands for a target type in memory.
static const irv_type *in_memory(const irv_type *type) {
  if (type->kind != IRV_TYPE_TARGET) return type;
  irv_context *context = type->context;
  if (irv_symbol_is(type->name, "aarch64.svcount"))
    return irv_type_vector(irv_type_int(context, 1), 16, true);
  if (irv_symbol_is(type->name, "amdgcn.named.barrier"))
    return irv_type_vector(irv_type_int(context, 32), 4, false);
  if (irv_symbol_is(type->name, "llvm.test.vectorelement")) return irv_type_int(context, 32);
  if (irv_symbol_is(type->name, "riscv.vector.tuple") && type->num_members && type->count)
    return irv_type_vector(irv_type_int(context, 8),
                           IRV_MAX(type->members[0]->count, 8) * type->numbers[0], true);
  return irv_type_pointer(context, 0);
}

uint64_t irv_layout_bits(const irv_layout *layout, const irv_type *type) {
  type = in_memory(type);
  if (irv_type_is_aggregate(type))
    return saturating_multiply(irv_layout_store_size(layout, type), 8);
  if (irv_type_is_vector(type))
    return saturating_multiply(type->count, irv_layout_bits(layout, type->element));
  return irv_type_is_pointer(type) ? irv_layout_pointer(layout, type->address_space)->pointer_bits
                                   : type->bits;
}

uint64_t irv_layout_store_size(const irv_layout *layout, const irv_type *type) {
  if (type->kind == IRV_TYPE_STRUCT) return struct_of(layout, type)->size;
  if (type->kind == IRV_TYPE_ARRAY)
    return saturating_multiply(type->count, irv_layout_alloc_size(layout, type->element));
  return saturating_add(irv_layout_bits(layout, type), 7) / 8;
}

uint64_t irv_layout_alloc_size(const irv_layout *layout, const irv_type *type) {
  const uint64_t size = irv_layout_store_size(layout, type);
  return type->kind == IRV_TYPE_ARRAY ? size : align_up(size, irv_layout_abi_align(layout, type));
}

// An integer takes the rule of the narrowest width that holds it, or else of the widest.
static const irv_layout_rule *integer_rule(const irv_layout *layout, uint32_t bits) {
  const irv_layout_rule *best = NULL;
  for (size_t i = 0; i < layout->num_rules; i++) {
    const irv_layout_rule *rule = &layout->rules[i];
    if (rule->letter != 'i') continue;
    if (!best ||
        (best->key < bits ? rule->key > best->key : rule->key >= bits && rule->key < best->key))
      best = rule;
  }
  return best;
}

static const irv_layout_rule *rule_for(const irv_layout *layout, const irv_type *type) {
  if (irv_type_is_int(type) || irv_type_is_byte(type)) return integer_rule(layout, type->bits);
  if (irv_type_is_pointer(type)) return irv_layout_pointer(layout, type->address_space);
  const char letter = irv_type_is_vector(type) ? 'v' : 'f';
  const uint64_t bits = irv_layout_bits(layout, type);
  for (size_t i = 0; i < layout->num_rules; i++)
    if (layout->rules[i].letter == letter && layout->rules[i].key == bits) return &layout->rules[i];
  return NULL;
}

static uint64_t alignment(const irv_layout *layout, const irv_type *type, bool abi) {
  while (type->kind == IRV_TYPE_ARRAY) type = type->element;
  type = in_memory(type);
  if (type->kind == IRV_TYPE_X86_AMX) return 64;
  if (type->kind == IRV_TYPE_STRUCT) {
    if (type->packed && abi) return 1;
    const uint64_t fields = struct_of(layout, type)->align;
    return IRV_MAX(fields, abi ? layout->aggregate_abi_align : layout->aggregate_preferred_align);
  }
  const irv_layout_rule *rule = rule_for(layout, type);
  if (rule) return abi ? rule->abi_align : rule->preferred_align;
  if (layout->vectors_align_as_elements && irv_type_is_vector(type))
    return alignment(layout, type->element, abi);
  const uint64_t size = irv_layout_store_size(layout, type);
  uint64_t natural = 1;
  while (natural < size) natural *= 2;
  return natural;
}

uint64_t irv_layout_abi_align(const irv_layout *layout, const irv_type *type) {
  return alignment(layout, type, true);
}

uint64_t irv_layout_preferred_align(const irv_layout *layout, const irv_type *type) {
  return alignment(layout, type, false);
}

uint64_t irv_layout_field_offset(const irv_layout *layout, const irv_type *type, size_t index) {
  assert(type->kind == IRV_TYPE_STRUCT && index < type->num_members);
  return struct_of(layout, type)->offsets[index];
}
