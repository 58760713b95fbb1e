#include "generator/engine/memory.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/constants.h"
#include "generator/engine/facts.h"
#include "generator/engine/intrinsics.h"
#include "generator/engine/pointers.h"
#include "generator/engine/types.h"
#include "generator/engine/variants.h"
#include "ir/core/layout.h"

// Bits past a type's last whole byte have no certain value in memory.
static bool fills_bytes(const irv_type *type) {
  return !irv_type_is_int_like(type) || irv_gen_width(type) % 8 == 0;
}

static uint32_t access_align(irv_gen *g, irv_gen_slot at, const irv_type *type) {
  const uint32_t natural = (uint32_t)irv_layout_abi_align(g->module->layout, type);
  const unsigned roll = irv_gen_below(g, 100);
  return roll < 15 ? 1 : roll < 25 ? at.align : IRV_MIN(at.align, natural);
}

static bool can_be_atomic(const irv_gen *g, irv_gen_slot at, const irv_type *type) {
  const uint32_t size = irv_gen_size_of(g, type);
  return (irv_type_is_int(type) || irv_type_is_float(type)) && type->bits == 8 * size &&
         !(size & (size - 1)) && size <= at.align;
}

static irv_value *qualify(irv_gen *g, irv_value *access, irv_gen_slot at, const irv_type *type,
                          irv_ordering one_way) {
  irv_operation *op = &irv_as_inst(access)->op;
  if (irv_gen_maybe(g, IRV_GEN_VOLATILE, 25)) op->flags |= IRV_FLAG_VOLATILE;
  if (irv_gen_maybe(g, IRV_GEN_ATOMICS, 25) && can_be_atomic(g, at, type)) {
    const irv_ordering orderings[] = {IRV_ORDER_UNORDERED, IRV_ORDER_MONOTONIC, one_way,
                                      IRV_ORDER_SEQ_CST};
    op->ordering = IRV_GEN_PICK(g, orderings);
    op->align = irv_align_of_bytes(irv_gen_size_of(g, type));
  }
  return irv_gen_keep(g, access);
}

static irv_value *load_from(irv_gen *g, const irv_type *type, irv_gen_slot at) {
  irv_value *load = irv_build_load(g->body.at, type, at.value, access_align(g, at, type));
  if (!g->body.loop_depth && irv_gen_maybe(g, IRV_GEN_FACTS, 15))
    irv_gen_add_fact(g, irv_as_inst(load));
  return qualify(g, load, at, type, IRV_ORDER_ACQUIRE);
}

static void store_to(irv_gen *g, irv_value *value, irv_gen_slot at) {
  irv_value *store = irv_build_store(g->body.at, value, at.value, access_align(g, at, value->type));
  qualify(g, store, at, value->type, IRV_ORDER_RELEASE);
}

irv_value *irv_gen_load(irv_gen *g, const irv_type *type, unsigned fuel) {
  if (!fills_bytes(type)) return NULL;
  const unsigned address_fuel = irv_gen_below(g, IRV_MIN(fuel, 2) + 1);
  if (irv_gen_percent(g, 60)) irv_gen_effects(g, fuel - address_fuel);
  return load_from(g, type, irv_gen_address(g, type, false, address_fuel));
}

irv_value *irv_gen_spill(irv_gen *g, const irv_type *type, unsigned fuel) {
  fuel -= 2;
  const irv_gen_slot slot = irv_gen_alloca(g, type);
  irv_value *pointer = slot.value;
  const bool scoped =
      irv_gen_intrinsic_fits(g, IRV_INTRINSIC_LIFETIME_START, type) && irv_gen_percent(g, 30);
  if (scoped) irv_gen_emit_intrinsic(g, IRV_INTRINSIC_LIFETIME_START, &g->pointer_type, &pointer);
  store_to(g, irv_gen_operand(g, type, irv_gen_share(g, &fuel), 20), slot);
  if (!scoped && fills_bytes(type) && !irv_type_is_pointer(type) && !irv_type_is_aggregate(type))
    IRV_PUSH(g->body.scope, (irv_gen_slot){pointer, irv_gen_size_of(g, type), .align = slot.align});
  irv_gen_effects(g, fuel);
  irv_value *value = load_from(g, type, slot);
  if (scoped) irv_gen_emit_intrinsic(g, IRV_INTRINSIC_LIFETIME_END, &g->pointer_type, &pointer);
  return value;
}

void irv_gen_store(irv_gen *g, unsigned fuel) {
  const irv_type *type =
      irv_gen_maybe(g, IRV_GEN_ADDRESSES, 8) ? g->pointer_type : irv_gen_stored_type(g);
  const unsigned address_fuel = irv_gen_below(g, IRV_MIN(fuel, 2) + 1);
  irv_value *value = irv_gen_operand(g, type, fuel - address_fuel, 45);
  store_to(g, value, irv_gen_address(g, type, true, address_fuel));
}

void irv_gen_update(irv_gen *g, unsigned fuel) {
  const irv_type *type = irv_gen_stored_type(g);
  const irv_gen_slot at = irv_gen_address(g, type, true, 1);
  irv_value *old = load_from(g, type, at), *changed = old;
  irv_value *other = irv_gen_operand(g, irv_type_scalar(type), fuel - 2, 50);
  if (irv_type_is_vector(type)) {
    irv_value *operands[] = {old, other,
                             irv_gen_index(g, irv_gen_int_type(g), irv_gen_lanes(type), 0)};
    changed =
        irv_gen_keep(g, irv_build(g->body.at, &(irv_operation){IRV_OP_INSERTELEMENT}, operands, 3));
  } else if (irv_gen_percent(g, 85)) {
    changed = irv_gen_emit_binary(g, irv_gen_binary_opcode(g, type, true), old, other);
  }
  store_to(g, changed, at);
}

// Returns piece `index` of a wider integer, as code that writes it out by parts has it.
static irv_value *piece_of(irv_gen *g, irv_value *whole, const irv_type *type, uint32_t index) {
  if (index) whole = irv_gen_emit_by(g, IRV_OP_LSHR, 0, whole, (uint64_t)index * type->bits);
  return irv_gen_keep(g, irv_build_cast(g->body.at, IRV_OP_TRUNC, 0, whole, type));
}

void irv_gen_store_run(irv_gen *g, unsigned fuel) {
  const irv_type *type = irv_type_scalar(irv_gen_stored_type(g));
  const uint32_t count = irv_gen_percent(g, 60) ? 2 : 4;
  const irv_type *run = irv_type_array(type, count);
  const int32_t stride = (int32_t)irv_layout_alloc_size(g->module->layout, type);
  const irv_gen_slot to = irv_gen_address(g, run, true, 0);
  const unsigned roll = irv_gen_below(g, 3);
  const irv_gen_slot from = roll == 0 ? irv_gen_address(g, run, false, 0) : (irv_gen_slot){0};
  const bool split = roll == 1 && irv_type_is_int(type) && count * type->bits <= 64;
  irv_value *value = irv_gen_operand(g, split ? irv_type_int(g->context, count * type->bits) : type,
                                     fuel / 2, split ? 0 : 50);
  const irv_opcode code = irv_gen_binary_opcode(g, type, true);
  const bool backward = irv_gen_percent(g, 25);
  for (uint32_t turn = 0; turn < count; turn++) {
    const int32_t i = (int32_t)(backward ? count - 1 - turn : turn);
    irv_value *stored = split ? piece_of(g, value, type, (uint32_t)i) : value;
    if (from.value) {
      irv_value *loaded = load_from(g, type, i ? irv_gen_offset(g, from, type, i * stride) : from);
      stored = irv_gen_emit_binary(g, code, loaded, value);
    } else if (!split && turn && irv_gen_percent(g, 35)) {
      stored = irv_gen_partner(g, value, 0, 100);
    }
    store_to(g, stored, i ? irv_gen_offset(g, to, type, i * stride) : to);
  }
}

static irv_value *lane_mask(irv_gen *g, const irv_type *type, unsigned fuel) {
  return irv_gen_operand(g, irv_type_with_scalar(type, g->bool_type), IRV_MIN(fuel, 1), 60);
}

irv_value *irv_gen_masked_load(irv_gen *g, const irv_type *type, unsigned fuel) {
  if (!fills_bytes(type) || !irv_gen_intrinsic_fits(g, IRV_INTRINSIC_MASKED_LOAD, type))
    return NULL;
  const bool gathers = irv_gen_percent(g, 30);
  irv_value *arguments[3] = {gathers ? irv_gen_lane_addresses(g, type, false)
                                     : irv_gen_address(g, type, false, 0).value};
  arguments[1] = lane_mask(g, type, irv_gen_share(g, &fuel));
  arguments[2] = irv_gen_operand(g, type, fuel, 50);
  const irv_type *overloads[] = {type, arguments[0]->type};
  return irv_gen_emit_intrinsic(
      g, gathers ? IRV_INTRINSIC_MASKED_GATHER : IRV_INTRINSIC_MASKED_LOAD, overloads, arguments);
}

void irv_gen_masked_store(irv_gen *g, unsigned fuel) {
  const irv_type *type = irv_gen_stored_type(g);
  if (!irv_type_is_vector(type) || !irv_gen_intrinsic_fits(g, IRV_INTRINSIC_MASKED_STORE, type)) {
    irv_gen_store(g, fuel);
    return;
  }
  irv_value *arguments[3] = {irv_gen_operand(g, type, irv_gen_share(g, &fuel), 30)};
  const bool scatters = irv_gen_percent(g, 30);
  arguments[1] =
      scatters ? irv_gen_lane_addresses(g, type, true) : irv_gen_address(g, type, true, 0).value;
  arguments[2] = lane_mask(g, type, fuel);
  const irv_type *overloads[] = {type, arguments[1]->type};
  irv_gen_emit_intrinsic(g, scatters ? IRV_INTRINSIC_MASKED_SCATTER : IRV_INTRINSIC_MASKED_STORE,
                         overloads, arguments);
}

static void describe_argument(irv_gen *g, irv_inst *call, size_t index, irv_gen_slot at,
                              uint32_t bytes) {
  if (at.align > 1 && irv_gen_percent(g, 60))
    irv_gen_add_attr(g, &call->op.attrs, IRV_ON_PARAMETER, index,
                     (irv_attr){IRV_ATTR_ALIGN, .number = at.align});
  if (irv_gen_maybe(g, IRV_GEN_FACTS, 35))
    irv_gen_add_attr(g, &call->op.attrs, IRV_ON_PARAMETER, index,
                     (irv_attr){IRV_ATTR_DEREFERENCEABLE, .number = bytes});
}

// Writes a memset if `from` has no value, else a copy. It touches at most `bytes`.
static void emit_bulk(irv_gen *g, irv_gen_slot to, irv_gen_slot from, irv_value *length,
                      uint32_t bytes, bool disjoint) {
  irv_value *arguments[] = {to.value, from.value, length, NULL};
  if (!from.value) {
    const irv_type *byte = irv_type_int(g->context, 8);
    arguments[1] = irv_gen_percent(g, 35) ? irv_const_null(byte) : irv_gen_operand(g, byte, 0, 65);
  }
  arguments[3] = irv_const_bool(g->context, irv_gen_maybe(g, IRV_GEN_VOLATILE, 25));
  const irv_type *overloads[] = {g->pointer_type, from.value ? g->pointer_type : length->type,
                                 length->type};
  const irv_intrinsic intrinsic = !from.value ? IRV_INTRINSIC_MEMSET
                                  : disjoint  ? IRV_INTRINSIC_MEMCPY
                                              : IRV_INTRINSIC_MEMMOVE;
  irv_inst *call = irv_as_inst(irv_gen_emit_intrinsic(g, intrinsic, overloads, arguments));
  describe_argument(g, call, 0, to, bytes);
  if (from.value) describe_argument(g, call, 1, from, bytes);
}

// Returns the value that a pointer is an offset from, or NULL if it may be one of two.
static const irv_value *root_of(const irv_value *pointer) {
  for (const irv_operation *op; (op = irv_operation_of(pointer)) && op->code != IRV_OP_ALLOCA;) {
    if (op->code != IRV_OP_GEP) return NULL;
    pointer = irv_operand(pointer, 0);
  }
  return pointer;
}

void irv_gen_bulk(irv_gen *g, unsigned fuel) {
  static const uint8_t sizes[] = {1, 2, 3, 4, 4, 6, 8, 8, 8, 12, 16, 16, 24, 32};
  const uint32_t bytes = IRV_GEN_PICK(g, sizes);
  const irv_type *type = irv_type_array(irv_type_int(g->context, 8), bytes);
  irv_gen_slot from = {0};
  if (irv_gen_percent(g, 55)) from = irv_gen_address(g, type, false, 0);
  const irv_gen_slot to = irv_gen_address(g, type, true, 0);
  const irv_type *length_type = irv_gen_index_type(g);
  irv_value *length = fuel && irv_gen_percent(g, 30) ? irv_gen_index(g, length_type, bytes + 1, 0)
                                                     : irv_const_uint(length_type, bytes);
  // A helper's arguments may well be one object.
  const irv_value *a = root_of(to.value), *b = from.value ? root_of(from.value) : NULL;
  const bool disjoint = a && b && a != b && !g->body.call_depth && irv_gen_percent(g, 80);
  emit_bulk(g, to, from, length, bytes, disjoint);
}

void irv_gen_initialise(irv_gen *g, irv_gen_slot object, const irv_type *type) {
  const bool whole = !irv_type_is_aggregate(type) && irv_gen_size_of(g, type) == object.extent;
  if (whole && irv_gen_percent(g, 85)) {
    store_to(g, irv_gen_operand(g, type, 0, 50), object);
    return;
  }
  irv_gen_slot from = {0};
  if (object.extent <= IRV_GEN_ARGUMENT_EXTENT && irv_gen_maybe(g, IRV_GEN_BULK, 50))
    from = irv_gen_add_argument(g, g->pointer_type);
  emit_bulk(g, object, from, irv_const_uint(irv_gen_index_type(g), object.extent), object.extent,
            true);
}

static irv_ordering any_ordering(irv_gen *g, irv_ordering weakest) {
  return (irv_ordering)(weakest + irv_gen_below(g, IRV_ORDER_SEQ_CST - weakest + 1U));
}

static irv_rmw rmw_for(irv_gen *g, const irv_type *type) {
  const uint32_t known =
      g->llvm < irv_rmws[IRV_RMW_FMAXIMUMNUM].since ? IRV_RMW_FMAXIMUMNUM : IRV_NUM_RMWS;
  for (;;) {
    const irv_rmw rmw = (irv_rmw)irv_gen_below(g, known);
    if (irv_rmws[rmw].since <= g->llvm && irv_domain_holds(irv_rmws[rmw].domain, type)) return rmw;
  }
}

irv_value *irv_gen_atomic(irv_gen *g, const irv_type *type, unsigned fuel) {
  const bool tests = irv_type_is_bool(type);
  const irv_type *held = tests ? irv_type_int(g->context, 8U << irv_gen_below(g, 3)) : type;
  if (!can_be_atomic(g, (irv_gen_slot){.align = IRV_GEN_ARGUMENT_ALIGN}, held)) return NULL;
  const irv_gen_slot at = irv_gen_address(g, held, true, 0);
  if (!can_be_atomic(g, at, held)) return tests ? NULL : load_from(g, type, at);
  irv_value *operands[] = {at.value, irv_gen_operand(g, held, fuel, 60), NULL};
  irv_operation op = {IRV_OP_ATOMICRMW, .align = irv_align_of_bytes(irv_gen_size_of(g, held)),
                      .ordering = any_ordering(g, IRV_ORDER_MONOTONIC)};
  if (irv_gen_maybe(g, IRV_GEN_VOLATILE, 25)) op.flags = IRV_FLAG_VOLATILE;
  if (!tests && (irv_type_is_float(held) || irv_gen_percent(g, 75))) {
    op.rmw = rmw_for(g, held);
    return irv_gen_keep(g, irv_build(g->body.at, &op, operands, 2));
  }
  op.code = IRV_OP_CMPXCHG;
  op.failure_ordering = IRV_ORDER_MONOTONIC;
  operands[2] = irv_gen_partner(g, operands[1], 0, 50);
  irv_value *pair = irv_gen_keep(g, irv_build(g->body.at, &op, operands, 3));
  return irv_gen_keep(g, irv_build_extract_value(g->body.at, pair, tests));
}

void irv_gen_fence(irv_gen *g, unsigned fuel) {
  const irv_operation op = {IRV_OP_FENCE, .ordering = any_ordering(g, IRV_ORDER_ACQUIRE)};
  irv_inst *fence =
      irv_inst_create(g->body.at, &op, irv_type_simple(g->context, IRV_TYPE_VOID), NULL, 0);
  irv_gen_keep(g, &fence->value);
  irv_gen_effects(g, fuel);
}
