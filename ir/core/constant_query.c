#include "ir/core/constant_query.h"

#include "ir/core/global.h"
#include "ir/support/map.h"
#include "ir/support/vec.h"

typedef bool value_test(const irv_value *value);

// Counts the set bits of a number.
static uint64_t ones_in(const irv_value *number) {
  uint64_t ones = 0;
  for (size_t i = 0; i < irv_words_for(number->type->bits); i++)
    ones += (uint64_t)__builtin_popcountll(irv_const_words(number)[i]);
  return ones;
}

static bool is_only_bit(const irv_value *value, uint32_t bit) {
  return irv_const_is_number(value) && (irv_const_words(value)[bit / 64] >> bit % 64 & 1) &&
         ones_in(value) == 1;
}

static bool scalar_is_one(const irv_value *value) { return is_only_bit(value, 0); }

static bool scalar_is_all_ones(const irv_value *value) {
  return irv_const_is_number(value) && ones_in(value) == value->type->bits;
}

static bool scalar_is_min_signed(const irv_value *value) {
  return irv_const_is_number(value) && is_only_bit(value, value->type->bits - 1);
}

static bool scalar_is_not_min_signed(const irv_value *value) {
  return irv_const_is_number(value) && !scalar_is_min_signed(value);
}

static bool scalar_is_negative_zero(const irv_value *value) {
  if (value->kind != IRV_VALUE_FLOAT) return irv_const_is_null(value);
  // A ppc_fp128 is two doubles, and the first has the sign.
  return is_only_bit(value, value->type->kind == IRV_TYPE_PPC_FP128 ? 63 : value->type->bits - 1);
}

static bool scalar_is_zero(const irv_value *value) {
  return irv_const_is_null(value) || scalar_is_negative_zero(value);
}

static bool every_lane(const irv_value *value, value_test *test) {
  if (!irv_type_is_vector(value->type)) return test(value);
  if (value->kind == IRV_VALUE_NULL) return test(irv_const_null(value->type->element));
  if (value->kind != IRV_VALUE_AGGREGATE && value->kind != IRV_VALUE_SPLAT) return false;
  for (size_t i = 0; i < value->num_operands; i++)
    if (!test(irv_operand(value, i))) return false;
  return true;
}

bool irv_const_is_null(const irv_value *value) {
  return value->kind == IRV_VALUE_NULL ||
         (irv_const_is_number(value) && !irv_const_low_bits(value) && !ones_in(value));
}

bool irv_const_is_zero(const irv_value *value) { return every_lane(value, scalar_is_zero); }
bool irv_const_is_one(const irv_value *value) { return every_lane(value, scalar_is_one); }
bool irv_const_is_all_ones(const irv_value *value) { return every_lane(value, scalar_is_all_ones); }

bool irv_const_is_negative_zero(const irv_value *value) {
  return every_lane(value, scalar_is_negative_zero);
}

bool irv_const_is_min_signed(const irv_value *value) {
  return every_lane(value, scalar_is_min_signed);
}

bool irv_const_is_not_min_signed(const irv_value *value) {
  return every_lane(value, scalar_is_not_min_signed);
}

// A walk over constants that meets each once, however widely they are shared.
typedef struct walk {
  IRV_VEC(const irv_value *) pending;
  irv_map seen;
} walk;

static void walk_add(walk *w, const irv_value *value) {
  if (irv_map_add(&w->seen, value)) IRV_PUSH(w->pending, value);
}

static void walk_add_operands(walk *w, const irv_value *value) {
  for (size_t i = 0; irv_is_uniqued(value) && i < value->num_operands; i++)
    walk_add(w, irv_operand(value, i));
}

static void walk_free(walk *w) {
  IRV_VEC_FREE(w->pending);
  irv_map_free(&w->seen);
}

static bool any_part(const irv_value *value, value_test *test) {
  if (!irv_is_uniqued(value) || !value->num_operands) return test(value);
  walk w = {0};
  bool found = false;
  for (walk_add(&w, value); w.pending.count && !found;) {
    const irv_value *part = IRV_POP(w.pending);
    found = test(part);
    walk_add_operands(&w, part);
  }
  walk_free(&w);
  return found;
}

static bool is_nonzero_int(const irv_value *value) {
  return value->kind == IRV_VALUE_INT && !irv_const_is_null(value);
}

static bool is_safe_signed_divisor(const irv_value *value) {
  return is_nonzero_int(value) && !scalar_is_all_ones(value);
}

static bool traps_itself(const irv_value *value) {
  if (value->kind != IRV_VALUE_EXPR) return false;
  const irv_opcode code = irv_operation_of(value)->code;
  if (!irv_opcode_has(code, IRV_TRAIT_DIVIDES)) return false;
  const bool may_overflow = (code == IRV_OP_SDIV || code == IRV_OP_SREM) &&
                            !irv_const_is_not_min_signed(irv_operand(value, 0));
  return !every_lane(irv_operand(value, 1), may_overflow ? is_safe_signed_divisor : is_nonzero_int);
}

static bool is_thread_local(const irv_value *value) {
  return irv_is_global(value) && irv_as_global(value)->props.thread_local_mode != IRV_TLS_NONE;
}

static bool is_dllimport(const irv_value *value) {
  return irv_is_global(value) && irv_as_global(value)->props.dll_storage == IRV_DLL_IMPORT;
}

bool irv_const_can_trap(const irv_value *value) { return any_part(value, traps_itself); }

bool irv_const_is_thread_dependent(const irv_value *value) {
  return any_part(value, is_thread_local);
}

bool irv_const_is_dllimport_dependent(const irv_value *value) {
  return any_part(value, is_dllimport);
}

bool irv_const_is_used(const irv_value *value) {
  if (!irv_is_constant(value)) return false;
  walk w = {0};
  bool used = false;
  for (walk_add(&w, value); w.pending.count && !used;) {
    const irv_value *constant = IRV_POP(w.pending);
    for (const irv_use *use = constant->uses; use && !used; use = use->next) {
      used = !irv_is_uniqued(use->user);
      walk_add(&w, use->user);
    }
  }
  walk_free(&w);
  return used;
}

static bool is_expression(const irv_value *value, irv_opcode code) {
  return value->kind == IRV_VALUE_EXPR && irv_operation_of(value)->code == code;
}

// Returns the pointer whose address `integer` is, less constant offsets; or NULL.
static const irv_value *address_base(const irv_value *integer) {
  if (!is_expression(integer, IRV_OP_PTRTOINT) && !is_expression(integer, IRV_OP_PTRTOADDR))
    return NULL;
  const irv_value *pointer = irv_strip_pointer_casts(irv_operand(integer, 0));
  while (is_expression(pointer, IRV_OP_GEP)) {
    for (size_t i = 1; i < pointer->num_operands; i++)
      if (irv_operand(pointer, i)->kind != IRV_VALUE_INT) return NULL;
    pointer = irv_strip_pointer_casts(irv_operand(pointer, 0));
  }
  return pointer;
}

static bool resolves_locally(const irv_value *value) {
  if (value->kind == IRV_VALUE_DSO_LOCAL_EQUIVALENT) return true;
  const irv_global *global = irv_as_global(value);
  return global && (irv_global_is_local(global) || global->props.dso_local ||
                    global->props.visibility != IRV_VISIBILITY_DEFAULT);
}

// Stores the relocation of a constant that does not depend on its operands', if it is one.
static bool own_relocation(const irv_value *value, irv_relocation *relocation) {
  if (irv_is_global(value) || value->kind == IRV_VALUE_DSO_LOCAL_EQUIVALENT) {
    *relocation = resolves_locally(value) ? IRV_RELOCATION_LOCAL : IRV_RELOCATION_GLOBAL;
    return true;
  }
  if (!is_expression(value, IRV_OP_SUB)) return false;
  // The distance between two labels of one function is known to the assembler.
  const irv_value *left = address_base(irv_operand(value, 0));
  const irv_value *right = address_base(irv_operand(value, 1));
  *relocation = IRV_RELOCATION_NONE;
  return left && right && left->kind == IRV_VALUE_BLOCK_ADDRESS &&
         right->kind == IRV_VALUE_BLOCK_ADDRESS && irv_operand(left, 0) == irv_operand(right, 0);
}

irv_relocation irv_const_relocation(const irv_value *constant) {
  irv_relocation worst = IRV_RELOCATION_NONE;
  walk w = {0};
  for (walk_add(&w, constant); w.pending.count;) {
    const irv_value *part = IRV_POP(w.pending);
    irv_relocation own;
    if (own_relocation(part, &own))
      worst = IRV_MAX(worst, own);
    else
      walk_add_operands(&w, part);
  }
  walk_free(&w);
  return worst;
}

static irv_value *packed_element(const irv_value *data, uint64_t index) {
  const size_t width = data->type->element->bits / 8;
  const uint8_t *bytes = irv_const_bytes(data) + index * width;
  uint64_t bits = 0;
  for (size_t byte = 0; byte < width; byte++) bits |= (uint64_t)bytes[byte] << 8 * byte;
  return irv_const_from_words(data->type->element, &bits, 1);
}

irv_value *irv_const_element(const irv_value *value, uint64_t index) {
  const irv_type *type = irv_type_member(value->type, index);
  if (!type || index >= value->type->count) return NULL;
  switch (value->kind) {
  case IRV_VALUE_NULL: return irv_const_null(type);
  case IRV_VALUE_UNDEF: return irv_const_undef(type);
  case IRV_VALUE_POISON: return irv_const_poison(type);
  case IRV_VALUE_DATA: return packed_element(value, index);
  case IRV_VALUE_AGGREGATE: return irv_operand(value, (size_t)index);
  case IRV_VALUE_SPLAT: return irv_operand(value, 0);
  default: return NULL;
  }
}

irv_value *irv_const_element_at(const irv_value *value, const irv_value *index) {
  uint64_t number;
  return irv_const_to_uint(index, &number) ? irv_const_element(value, number) : NULL;
}

irv_value *irv_const_splat_value(const irv_value *value, bool allow_poison) {
  if (!irv_type_is_vector(value->type)) return NULL;
  if (value->kind != IRV_VALUE_AGGREGATE) return irv_const_element(value, 0);
  irv_value *common = NULL;
  for (size_t i = 0; i < value->num_operands; i++) {
    irv_value *lane = irv_operand(value, i);
    if (allow_poison && lane->kind == IRV_VALUE_POISON) continue;
    if (common && lane != common) return NULL;
    common = lane;
  }
  return common;
}

irv_value *irv_const_unique_int(const irv_value *value) {
  if (irv_type_is_vector(value->type)) value = irv_const_splat_value(value, false);
  return value && value->kind == IRV_VALUE_INT ? (irv_value *)value : NULL;
}

// Returns the pointer that `value` merely restates, or NULL.
static irv_value *restated_pointer(const irv_value *value) {
  const irv_operation *op = irv_operation_of(value);
  if (!op || !irv_type_is_pointer(value->type)) return NULL;
  if (op->code != IRV_OP_GEP && op->code != IRV_OP_BITCAST && op->code != IRV_OP_ADDRSPACECAST)
    return NULL;
  for (size_t i = 1; i < value->num_operands; i++)
    if (!irv_const_is_null(irv_operand(value, i))) return NULL;
  irv_value *source = irv_operand(value, 0);
  return irv_type_is_pointer(source->type) ? source : NULL;
}

irv_value *irv_strip_pointer_casts(const irv_value *value) {
  // Casts in unreachable code can form a cycle, which the walker meets the laggard in.
  const irv_value *laggard = value;
  for (bool lag = true;; lag = !lag) {
    const irv_value *source = restated_pointer(value);
    if (!source || source == laggard) return (irv_value *)value;
    value = source;
    if (!lag) laggard = restated_pointer(laggard);
  }
}
