#include "generator/engine/pointers.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/branches.h"
#include "generator/engine/constants.h"
#include "generator/engine/globals.h"
#include "generator/engine/intrinsics.h"
#include "generator/engine/memory.h"
#include "generator/engine/types.h"
#include "ir/core/layout.h"

enum { LARGEST_OBJECT = 2048 };

uint32_t irv_gen_size_of(const irv_gen *g, const irv_type *type) {
  return (uint32_t)irv_layout_store_size(g->module->layout, type);
}

static uint32_t stride_of(const irv_gen *g, const irv_type *type) {
  return (uint32_t)irv_layout_alloc_size(g->module->layout, type);
}

// Returns the alignment that is left after a step of any multiple of `step` bytes.
static uint32_t align_after(uint32_t align, uint32_t step) {
  return step ? IRV_MIN(align, step & -step) : align;
}

irv_gen_slot irv_gen_alloca(irv_gen *g, const irv_type *type) {
  uint32_t align = (uint32_t)irv_layout_abi_align(g->module->layout, type);
  if (irv_gen_percent(g, 30)) align = 1U << irv_gen_below(g, 5);
  irv_block *entry = g->body.entry;
  g->made++;
  return (irv_gen_slot){irv_build_alloca((irv_position){entry, entry->first}, type, align),
                        stride_of(g, type), .align = align};
}

irv_gen_slot irv_gen_local(irv_gen *g, const irv_type *type) {
  irv_gen_slot slot = irv_gen_alloca(g, type);
  if (!irv_gen_maybe(g, IRV_GEN_UNDEF, 40)) irv_gen_initialise(g, slot, type);
  IRV_PUSH(g->body.scope, slot);
  return slot;
}

// Returns a pointer in scope with room for `bytes`, or a slot without a value.
static irv_gen_slot find_object(irv_gen *g, uint32_t bytes, bool writable) {
  irv_gen_slot slots[IRV_GEN_MAX_VISIBLE];
  const size_t count = irv_gen_visible(g, g->pointer_type, slots);
  size_t fitting = 0;
  for (size_t i = 0; i < count; i++)
    if (slots[i].extent >= bytes && !(writable && slots[i].read_only)) slots[fitting++] = slots[i];
  return fitting ? slots[irv_gen_below(g, fitting)] : (irv_gen_slot){0};
}

// Returns a pointer to at least a `type`. If the object is new, it may be one of `roomy` instead.
static irv_gen_slot object(irv_gen *g, const irv_type *type, const irv_type *roomy, bool writable) {
  const uint32_t bytes = irv_gen_size_of(g, type);
  const irv_gen_slot found = find_object(g, bytes, writable);
  if (found.value && irv_gen_percent(g, 72)) return found;
  const unsigned roll = irv_gen_below(g, 100);
  const bool small = bytes <= IRV_GEN_ARGUMENT_EXTENT;
  irv_gen_slot slot = {0};
  if (small && roll < 60) slot = irv_gen_add_argument(g, g->pointer_type);
  if (!slot.value && (roll < 78 || g->body.loop_depth))
    slot = irv_gen_add_global(g, roomy, writable);
  if (!slot.value && g->body.loop_depth) slot = found;
  return slot.value ? slot : irv_gen_local(g, roomy);
}

static irv_flags gep_flags(irv_gen *g, bool forward) {
  irv_flags flags = irv_gen_percent(g, 50) ? IRV_FLAG_INBOUNDS | IRV_FLAG_NUSW : 0;
  flags |= irv_gen_flags(g, IRV_OP_GEP, g->pointer_type) & ~(irv_flags)IRV_FLAG_INBOUNDS;
  if (!forward || g->llvm < IRV_SINCE_GEP_WRAP_FLAGS) flags &= ~(irv_flags)IRV_FLAG_NUW;
  return g->llvm < IRV_SINCE_GEP_WRAP_FLAGS && !(flags & IRV_FLAG_INBOUNDS) ? 0 : flags;
}

static irv_value *emit_gep(irv_gen *g, const irv_type *source, irv_value *const *operands,
                           size_t count, bool forward) {
  const irv_operation op = {IRV_OP_GEP, .type = source, .flags = gep_flags(g, forward)};
  return &irv_inst_create(g->body.at, &op, g->pointer_type, operands, count)->value;
}

irv_gen_slot irv_gen_offset(irv_gen *g, irv_gen_slot base, const irv_type *element,
                            int32_t offset) {
  irv_gen_slot slot = {NULL, base.extent - (uint32_t)offset, base.before + (uint32_t)offset,
                       align_after(base.align, (uint32_t)offset), base.read_only};
  if (irv_is_global(base.value) && offset > 0 && irv_gen_maybe(g, IRV_GEN_EXPRESSIONS, 70)) {
    slot.value = irv_gen_constant_offset(g, base.value, (uint32_t)offset);
    return slot;
  }
  if (offset % (int32_t)stride_of(g, element) || irv_gen_percent(g, 35))
    element = irv_type_int(g->context, 8);
  const int32_t steps = offset / (int32_t)stride_of(g, element);
  const irv_type *index_type = irv_gen_index_type(g), *field_type = irv_type_int(g->context, 32);
  irv_value *operands[] = {base.value, irv_const_int(index_type, steps), NULL};
  const unsigned spelling = steps > 0 ? irv_gen_below(g, 8) : 2;
  if (spelling == 0) {
    operands[2] = operands[1];
    element = irv_type_array(element, base.extent / stride_of(g, element));
  } else if (spelling == 1 && steps < 3) {
    operands[2] = irv_const_int(field_type, steps);
    const irv_type *fields[] = {element, element, element};
    element = irv_type_struct(g->context, fields, (uint32_t)steps + 1, false);
  }
  if (operands[2]) operands[1] = irv_const_null(index_type);
  slot.value = emit_gep(g, element, operands, operands[2] ? 3 : 2, offset >= 0);
  return irv_gen_keep_slot(g, slot);
}

// Stores the integers in scope that are known to be small, the latest last, and returns how many.
static size_t small_integers(const irv_gen *g, irv_gen_slot slots[IRV_GEN_MAX_VISIBLE]) {
  const size_t count = irv_gen_visible(g, NULL, slots);
  size_t small = 0;
  for (size_t i = 0; i < count; i++)
    if (slots[i].extent && irv_type_is_int(slots[i].value->type)) slots[small++] = slots[i];
  return small;
}

irv_value *irv_gen_index(irv_gen *g, const irv_type *type, uint32_t limit, unsigned fuel) {
  if (type->bits < 32) limit = IRV_MIN(limit, 1U << (type->bits - 1));
  if (limit == 1) return irv_const_null(type);
  irv_gen_slot slots[IRV_GEN_MAX_VISIBLE];
  const size_t count = small_integers(g, slots);
  const irv_gen_slot *known = count ? &slots[irv_gen_below(g, count)] : NULL;
  if (known && known->value->type == type && known->extent <= limit && irv_gen_percent(g, 70))
    return known->value;
  irv_value *value = irv_gen_definite(g, type, IRV_MIN(fuel, 1));
  const unsigned roll = irv_gen_below(g, 100);
  if (roll < 20) {
    value = irv_gen_emit_by(g, IRV_OP_UREM, 0, value, limit);
  } else if (roll < 35) {
    irv_value *arguments[] = {value, irv_const_uint(type, limit - 1)};
    value = irv_gen_keep(
        g, irv_build_call(g->body.at, irv_intrinsic_declare(g->module, IRV_INTRINSIC_UMIN, &type),
                          arguments, 2));
  } else {
    limit = 1U << (31 - __builtin_clz(limit));
    value = irv_gen_emit_by(g, IRV_OP_AND, 0, value, limit - 1);
  }
  IRV_LAST(g->body.scope).extent = limit;
  return value;
}

// Returns a loop's counter as an index, perhaps one further on, which `*counter` is then made to
// say.
static irv_value *subscript(irv_gen *g, irv_gen_slot *counter) {
  const irv_type *index_type = irv_gen_index_type(g);
  irv_value *value = counter->value;
  if (irv_gen_percent(g, 25)) {
    value = irv_gen_emit_binary(g, IRV_OP_ADD, value, irv_const_uint(value->type, 1));
    counter->extent++;
  }
  if (value->type->bits >= index_type->bits || irv_gen_percent(g, 25)) return value;
  return irv_gen_emit_cast(g, irv_gen_percent(g, 50) ? IRV_OP_ZEXT : IRV_OP_SEXT, value,
                           index_type);
}

// Returns an element of an array or a grid, chosen by loops' counters; or a slot without a value.
static irv_gen_slot array_element(irv_gen *g, const irv_type *type, bool writable) {
  irv_gen_slot counters[IRV_GEN_MAX_VISIBLE];
  const size_t count = small_integers(g, counters);
  if (!count) return (irv_gen_slot){0};
  const size_t first = irv_gen_below(g, count);
  irv_gen_slot column = counters[first], row = counters[(first + 1) % count];
  const uint32_t stride = stride_of(g, type);
  const uint32_t columns = (column.extent + 8) & ~7U, rows = row.extent + 1;
  const bool grid =
      count > 1 && rows * columns * stride <= LARGEST_OBJECT && irv_gen_percent(g, 70);
  const irv_type *line = irv_type_array(type, columns);
  const irv_type *whole = grid ? irv_type_array(line, rows) : line;
  const irv_gen_slot base =
      object(g, grid ? whole : irv_type_array(type, column.extent + 1), whole, writable);
  irv_value *operands[] = {base.value, subscript(g, grid ? &row : &column), NULL};
  const irv_type *source = type;
  if (grid && irv_gen_percent(g, 30) && column.value->type == operands[1]->type &&
      column.value->type->bits > 15) {
    irv_value *start = irv_gen_emit_binary(g, IRV_OP_MUL, operands[1],
                                           irv_const_uint(column.value->type, column.extent));
    operands[1] = irv_gen_emit_binary(g, IRV_OP_ADD, start, column.value);
  } else if (grid) {
    operands[2] = subscript(g, &column);
    source = line;
  }
  irv_value *address = emit_gep(g, source, operands, operands[2] ? 3 : 2, true);
  return irv_gen_keep_slot(g, (irv_gen_slot){address, irv_gen_size_of(g, type),
                                             .align = align_after(base.align, stride),
                                             .read_only = base.read_only});
}

static irv_gen_slot indexed(irv_gen *g, irv_gen_slot base, const irv_type *type, unsigned fuel) {
  const uint32_t size = irv_gen_size_of(g, type), stride = stride_of(g, type);
  const uint32_t limit = IRV_MIN((base.extent - size) / stride + 1, 8);
  const irv_type *index_type = irv_gen_percent(g, 65) ? irv_gen_index_type(g) : irv_gen_int_type(g);
  irv_value *operands[] = {base.value, irv_gen_index(g, index_type, limit, fuel)};
  return irv_gen_keep_slot(g, (irv_gen_slot){emit_gep(g, type, operands, 2, true),
                                             base.extent - (limit - 1) * stride, base.before,
                                             align_after(base.align, stride), base.read_only});
}

// Returns a phi of two values, after a branch with an empty arm.
static irv_value *by_branch(irv_gen *g, irv_value *condition, irv_value *a, irv_value *b) {
  irv_block *from[2];
  irv_gen_fork(g, condition, false, from);
  return irv_gen_phi_of(g, (irv_value *[]){a, b}, from);
}

static irv_gen_slot either(irv_gen *g, irv_gen_slot a, irv_gen_slot b, unsigned fuel) {
  irv_value *condition = irv_gen_definite(g, g->bool_type, IRV_MIN(fuel, 1));
  irv_value *chosen = irv_gen_maybe(g, IRV_GEN_BRANCHES, 60)
                          ? by_branch(g, condition, a.value, b.value)
                          : irv_build_select(g->body.at, condition, a.value, b.value);
  return irv_gen_keep_slot(g, (irv_gen_slot){chosen, IRV_MIN(a.extent, b.extent),
                                             IRV_MIN(a.before, b.before), IRV_MIN(a.align, b.align),
                                             a.read_only || b.read_only});
}

// Returns another place for a `type` in the object of `base`, or the same one.
static irv_gen_slot nearby(irv_gen *g, irv_gen_slot base, const irv_type *type) {
  const uint32_t room = base.before + base.extent - irv_gen_size_of(g, type);
  // Mostly a whole number of elements on; else an access that overlaps others in part.
  const uint32_t unit = irv_gen_percent(g, 75) ? stride_of(g, type) : 1U << irv_gen_below(g, 2);
  const uint32_t place = unit * irv_gen_below(g, IRV_MIN(room / unit, 3) + 1);
  if (place == base.before) return base;
  return irv_gen_offset(g, base, type, (int32_t)place - (int32_t)base.before);
}

irv_gen_slot irv_gen_address(irv_gen *g, const irv_type *type, bool writable, unsigned fuel) {
  if (g->body.loop_depth && irv_gen_percent(g, 75)) {
    const irv_gen_slot element = array_element(g, type, writable);
    if (element.value) return element;
  }
  // On a path that need not be taken, an access may be past its object or less aligned than it
  // says.
  if (g->body.branch_depth && !g->body.loop_depth && irv_gen_percent(g, 6)) {
    irv_gen_slot any = find_object(g, 1, writable);
    any.extent = IRV_MAX(any.extent, irv_gen_size_of(g, type));
    any.align = 2 * IRV_GEN_ARGUMENT_ALIGN;
    if (any.value) return any;
  }
  const irv_type *roomy =
      irv_gen_percent(g, 55) ? irv_type_array(type, 2 + irv_gen_below(g, 3)) : type;
  const irv_gen_slot base = object(g, type, roomy, writable);
  const unsigned roll = irv_gen_below(g, 100);
  if (roll < 10 && fuel && irv_gen_has(g, IRV_GEN_SELECTS)) {
    if (roll < 6) return either(g, base, object(g, type, roomy, writable), fuel);
    const irv_gen_slot first = nearby(g, base, type);
    return either(g, first, nearby(g, base, type), fuel);
  }
  if (roll < 20 && fuel && base.extent >= irv_gen_size_of(g, type) + stride_of(g, type))
    return indexed(g, base, type, fuel - 1);
  return roll < 50 ? nearby(g, base, type) : base;
}

irv_value *irv_gen_lane_addresses(irv_gen *g, const irv_type *vector, bool writable) {
  const irv_type *row = irv_type_array(vector->element, vector->count);
  const irv_type *index_type = irv_gen_index_type(g);
  const irv_type *indices = irv_type_with_scalar(vector, index_type);
  irv_value *operands[] = {irv_gen_address(g, row, writable, 0).value, NULL};
  // The lanes are in order, all at one place, anywhere, or known only when it runs.
  const unsigned shape = irv_gen_below(g, 4);
  const uint32_t place = irv_gen_below(g, vector->count);
  irv_value *lanes[IRV_GEN_MAX_LANES];
  for (uint32_t i = 0; i < vector->count; i++)
    lanes[i] = irv_const_uint(index_type, shape == 0   ? i
                                          : shape == 1 ? place
                                                       : irv_gen_below(g, vector->count));
  operands[1] = irv_const_aggregate(indices, lanes);
  if (shape == 3)
    operands[1] = irv_gen_emit_binary(g, IRV_OP_AND, irv_gen_definite(g, indices, 0), operands[1]);
  const irv_operation op = {IRV_OP_GEP, .type = vector->element, .flags = gep_flags(g, true)};
  g->made++;
  return irv_build(g->body.at, &op, operands, 2);
}

// Returns a pointer with its low bits cleared, or one that is made of its address.
static irv_value *through_integer(irv_gen *g, irv_value *pointer) {
  const irv_type *types[] = {pointer->type, irv_gen_index_type(g)};
  irv_value *arguments[] = {pointer, irv_const_int(types[1], -(INT64_C(2) << irv_gen_below(g, 4)))};
  if (irv_gen_percent(g, 50))
    return irv_gen_emit_intrinsic(g, IRV_INTRINSIC_PTRMASK, types, arguments);
  irv_value *address = irv_gen_emit_cast(g, IRV_OP_PTRTOINT, pointer, types[1]);
  if (irv_gen_percent(g, 60))
    address = irv_gen_emit_binary(g, irv_gen_percent(g, 50) ? IRV_OP_AND : IRV_OP_SUB, address,
                                  arguments[1]);
  return irv_gen_emit_cast(g, IRV_OP_INTTOPTR, address, types[0]);
}

// Writes a step of any length over elements, which need not stay within the object.
static irv_value *any_step(irv_gen *g, irv_value *base, const irv_type *element,
                           const irv_type *index_type, unsigned fuel) {
  irv_value *operands[] = {base, !fuel && irv_gen_percent(g, 50)
                                     ? irv_const_int(index_type, (int64_t)irv_gen_below(g, 7) - 2)
                                     : irv_gen_value(g, index_type, fuel)};
  return irv_gen_keep(g, emit_gep(g, element, operands, 2, true));
}

static const irv_type *any_index_type(irv_gen *g) {
  return irv_gen_percent(g, 65) ? irv_gen_index_type(g) : irv_gen_int_type(g);
}

// Stores two pointers that are each up to two steps from one base, mostly over one type.
static void related_pointers(irv_gen *g, unsigned fuel, irv_value *pair[2]) {
  const irv_type *element = irv_gen_stored_type(g), *index_type = any_index_type(g);
  irv_value *base = irv_gen_value(g, g->pointer_type, 0);
  for (unsigned i = 0; i < 2; i++) {
    static const uint8_t lengths[2][4] = {{1, 1, 1, 2}, {0, 1, 1, 1}};
    pair[i] = i && irv_gen_percent(g, 15) ? pair[0] : base;
    for (unsigned steps = IRV_GEN_PICK(g, lengths[i]); steps; steps--) {
      if (irv_gen_percent(g, 20)) element = irv_gen_stored_type(g);
      pair[i] = any_step(g, pair[i], element, index_type, irv_gen_share(g, &fuel) / 2);
    }
  }
}

irv_value *irv_gen_pointer(irv_gen *g, const irv_type *type, unsigned fuel) {
  const irv_type *element = irv_gen_stored_type(g);
  if (irv_gen_percent(g, 35)) return irv_gen_address(g, element, false, fuel).value;
  if (fuel && irv_gen_percent(g, 25)) {
    irv_value *pair[2];
    related_pointers(g, fuel, pair);
    if (irv_gen_percent(g, 40)) return pair[0];
    return either(g, (irv_gen_slot){pair[0]}, (irv_gen_slot){pair[1]}, 0).value;
  }
  irv_value *base = irv_gen_value(g, type, irv_gen_share(g, &fuel));
  if (irv_gen_maybe(g, IRV_GEN_ADDRESSES, 30)) return through_integer(g, base);
  return any_step(g, base, element, any_index_type(g), fuel);
}

irv_value *irv_gen_of_addresses(irv_gen *g, const irv_type *type, unsigned fuel) {
  const bool tests = irv_type_is_bool(type);
  irv_value *pair[2];
  if (irv_gen_has(g, IRV_GEN_MEMORY) && irv_gen_percent(g, 50)) {
    related_pointers(g, fuel, pair);
  } else {
    pair[0] = irv_gen_value(g, g->pointer_type, irv_gen_share(g, &fuel));
    if (!tests && irv_gen_percent(g, 50)) {
      irv_value *number = irv_gen_emit_cast(g, IRV_OP_PTRTOINT, pair[0], type);
      return irv_gen_emit_by(g, IRV_OP_AND, 0, number, (2U << irv_gen_below(g, 4)) - 1);
    }
    pair[1] = irv_gen_partner(g, pair[0], fuel, tests ? 35 : 0);
  }
  if (tests) {
    const irv_predicate predicate = irv_gen_percent(g, 50)   ? irv_gen_predicate(g, type)
                                    : irv_gen_percent(g, 50) ? IRV_ICMP_EQ
                                                             : IRV_ICMP_NE;
    return irv_gen_emit_compare(g, predicate, pair[0], pair[1]);
  }
  irv_value *number = irv_gen_emit_cast(g, IRV_OP_PTRTOINT, pair[0], type);
  return irv_gen_emit_binary(g, IRV_OP_SUB, number,
                             irv_gen_emit_cast(g, IRV_OP_PTRTOINT, pair[1], type));
}
