// Edits of memory accesses, and of what stands between them.
#include "generator/mutations/editor.h"

#include "ir/analysis/cfg.h"
#include "ir/core/inst_query.h"

static bool can_be_atomic(const irv_type *type) {
  const uint32_t bits = type->bits;
  return irv_type_is_pointer(type) ||
         (irv_type_is_number(type) && bits >= 8 && bits <= 64 && !(bits & (bits - 1)));
}

static void make_atomic(irv_inst *access, irv_ordering ordering) {
  const irv_type *type =
      (access->op.code == IRV_OP_STORE ? irv_inst_operand(access, 0) : &access->value)->type;
  access->op.ordering = ordering;
  if (ordering) access->op.align = irv_align_of_bytes(type->bits ? type->bits / 8 : 8);
}

static irv_value *resized(irv_position at, irv_value *value, const irv_type *type) {
  return irv_build_cast(at, type->bits < value->type->bits ? IRV_OP_TRUNC : IRV_OP_ZEXT, 0, value,
                        type);
}

static void resize_access(irv_editor *e, uint32_t bits) {
  irv_inst *inst = e->inst;
  const irv_type *type = irv_type_int(e->context, bits);
  const irv_position at = irv_before(inst);
  irv_value *first = irv_inst_operand(inst, 0);
  irv_gen_bits number;
  if (inst->op.code == IRV_OP_STORE) {
    irv_set_operand(&inst->value, 0,
                    irv_is_plain_int(first, &number) ? irv_gen_exactly(type, number)
                                                     : resized(at, first, type));
    return;
  }
  irv_value *load = &irv_inst_create(at, &inst->op, type, &first, 1)->value;
  irv_supersede(inst, resized(at, load, inst->value.type));
}

// The same bytes are accessed as another type.
static void pun_access(irv_editor *e, const irv_type *type) {
  irv_inst *inst = e->inst;
  const irv_position at = irv_before(inst);
  irv_value *first = irv_inst_operand(inst, 0);
  if (inst->op.code == IRV_OP_STORE)
    irv_set_operand(&inst->value, 0, irv_build_cast(at, IRV_OP_BITCAST, 0, first, type));
  else
    irv_supersede(inst, irv_build_cast(at, IRV_OP_BITCAST, 0,
                                       &irv_inst_create(at, &inst->op, type, &first, 1)->value,
                                       inst->value.type));
}

static bool offer_puns(irv_editor *e, const irv_type *type) {
  if (!irv_type_is_number(type) || type->bits % 16) return false;
  IRV_OFFER(e, pun_access(e, irv_type_vector(irv_type_int(e->context, type->bits / 2), 2, false)));
  if (irv_type_is_float(type))
    IRV_OFFER(e, pun_access(e, irv_type_int(e->context, type->bits)));
  else if (type->bits == 32 || type->bits == 64)
    IRV_OFFER(e, pun_access(e, irv_type_simple(e->context, type->bits == 32 ? IRV_TYPE_FLOAT
                                                                            : IRV_TYPE_DOUBLE)));
  return false;
}

static bool offer_plain_access(irv_editor *e) {
  static const uint32_t widths[] = {1, 8, 12, 16, 24, 32, 64};
  irv_inst *inst = e->inst;
  irv_operation *op = &inst->op;
  const bool stores = op->code == IRV_OP_STORE;
  const irv_type *type = (stores ? irv_inst_operand(inst, 0) : &inst->value)->type;
  IRV_OFFER(e, op->flags ^= IRV_FLAG_VOLATILE);
  const irv_ordering orderings[] = {IRV_ORDER_NOT_ATOMIC, IRV_ORDER_UNORDERED, IRV_ORDER_MONOTONIC,
                                    stores ? IRV_ORDER_RELEASE : IRV_ORDER_ACQUIRE,
                                    IRV_ORDER_SEQ_CST};
  for (size_t i = 0; can_be_atomic(type) && i < IRV_COUNT_OF(orderings); i++)
    if (orderings[i] != op->ordering) IRV_OFFER(e, make_atomic(inst, orderings[i]));
  if (op->ordering) return false;
  if (op->align > 1) IRV_OFFER(e, op->align = 1);
  IRV_OFFER(e, op->align = (irv_align)(op->align % 16 + 1));
  for (size_t i = 0; irv_type_is_int(type) && i < IRV_COUNT_OF(widths); i++)
    if (widths[i] != type->bits) IRV_OFFER(e, resize_access(e, widths[i]));
  return offer_puns(e, type);
}

bool irv_edit_access(irv_editor *e) {
  irv_operation *op = &e->inst->op;
  if (op->code == IRV_OP_LOAD || op->code == IRV_OP_STORE) return offer_plain_access(e);
  if (op->code == IRV_OP_FENCE || op->code == IRV_OP_ATOMICRMW || op->code == IRV_OP_CMPXCHG)
    for (unsigned other = op->code == IRV_OP_FENCE ? IRV_ORDER_ACQUIRE : IRV_ORDER_MONOTONIC;
         other <= IRV_ORDER_SEQ_CST; other++)
      if (other != op->ordering) IRV_OFFER(e, op->ordering = (irv_ordering)other);
  if (op->code == IRV_OP_ALLOCA && !op->type->has_scalable) {
    IRV_OFFER(e, op->type = irv_type_array(op->type, 2));
    if (op->type->kind == IRV_TYPE_ARRAY && op->type->count > 1)
      IRV_OFFER(e, op->type = irv_type_array(op->type->element, op->type->count - 1));
  }
  if (op->code == IRV_OP_ALLOCA && op->align > 1) IRV_OFFER(e, op->align = 1);
  for (uint32_t bits = 8; op->code == IRV_OP_GEP && e->inst->value.num_operands == 2 && bits <= 64;
       bits *= 2)
    if (op->type != irv_type_int(e->context, bits))
      IRV_OFFER(e, op->type = irv_type_int(e->context, bits));
  return false;
}

static bool has_effect(const irv_inst *inst) {
  return inst && (irv_inst_may_read(inst) || irv_inst_has_side_effects(inst) ||
                  irv_opcode_has(inst->op.code, IRV_TRAIT_DIVIDES));
}

// Says whether an effect that is put before an instruction could be in the way of another.
static bool is_beside_effect(const irv_inst *inst) {
  return irv_is_open(inst) &&
         (has_effect(inst) || has_effect(inst->previous) ||
          (irv_inst_is_terminator(inst) && inst->block->function->first->next));
}

// The pointers that are in scope, then a global that the function names, then NULL for a new one.
static size_t pointers_before(const irv_editor *e, irv_value *pointers[IRV_MOST_NEARBY + 2]) {
  const irv_type *type = irv_type_pointer(e->context, 0);
  size_t count = irv_values_before(e->inst, type, pointers);
  irv_value *variable = NULL;
  IRV_FOR_EACH_INST_OF(inst, e->function) {
    for (uint32_t i = 0; !variable && i < inst->value.num_operands; i++)
      if (irv_inst_operand(inst, i)->kind == IRV_VALUE_VARIABLE &&
          irv_inst_operand(inst, i)->type == type)
        variable = irv_inst_operand(inst, i);
  }
  if (variable) pointers[count++] = variable;
  if (count) pointers[count++] = NULL;
  return count;
}

static irv_value *address(irv_editor *e, irv_value *pointer, int64_t offset) {
  if (!pointer) pointer = irv_new_input(e, irv_type_pointer(e->context, 0), e->inst);
  irv_value *operands[] = {pointer, irv_const_int(irv_type_int(e->context, 64), offset)};
  return offset ? irv_build(irv_before(e->inst),
                            &(irv_operation){IRV_OP_GEP, .type = irv_type_int(e->context, 8)},
                            operands, 2)
                : pointer;
}

// The number has no two bytes alike, so that it shows which of them is read.
static irv_value *marker(const irv_editor *e, uint32_t bits) {
  return irv_const_uint(irv_type_int(e->context, bits), UINT64_C(0x8877665544332211));
}

static irv_inst *store(irv_editor *e, irv_value *pointer, int64_t offset, uint32_t bits) {
  return irv_as_inst(
      irv_build_store(irv_before(e->inst), marker(e, bits), address(e, pointer, offset), 1));
}

// What is loaded goes to a variable, where it can be seen.
static irv_inst *load(irv_editor *e, irv_value *pointer, uint32_t bits) {
  const irv_type *type = irv_type_int(e->context, bits);
  irv_value *value = irv_build_load(irv_before(e->inst), type, address(e, pointer, 0), 1);
  irv_build_store(irv_before(e->inst), value, irv_external_variable(e, "sink", type), 1);
  return irv_as_inst(value);
}

static void call_memory_intrinsic(irv_editor *e, irv_intrinsic intrinsic, irv_value *to,
                                  irv_value *from) {
  irv_value *arguments[] = {to, from, irv_const_int(irv_type_int(e->context, 64), 4),
                            irv_const_bool(e->context, false)};
  const irv_type *overloads[] = {
      to->type, intrinsic == IRV_INTRINSIC_MEMSET ? arguments[2]->type : from->type,
      arguments[2]->type};
  irv_call_intrinsic(e, irv_before(e->inst), intrinsic, overloads, arguments);
}

static bool offer_accesses_at(irv_editor *e, irv_value *pointer) {
  static const struct {
    int64_t offset;
    uint32_t bits;
  } writes[] = {{0, 8}, {0, 32}, {0, 64}, {1, 8}, {3, 16}, {-1, 16}, {7, 8}};
  const irv_position at = irv_before(e->inst);
  for (size_t i = 0; i < (pointer ? IRV_COUNT_OF(writes) : 2); i++)
    IRV_OFFER(e, store(e, pointer, writes[i].offset, writes[i].bits));
  IRV_OFFER(e, load(e, pointer, 8));
  IRV_OFFER(e, load(e, pointer, 32));
  IRV_OFFER(e, load(e, pointer, 8)->op.flags |= IRV_FLAG_VOLATILE);
  IRV_OFFER(e, make_atomic(load(e, pointer, 8), IRV_ORDER_ACQUIRE));
  IRV_OFFER(e, make_atomic(store(e, pointer, 0, 8), IRV_ORDER_RELEASE));
  const irv_operation update = {IRV_OP_ATOMICRMW, .align = 1, .ordering = IRV_ORDER_MONOTONIC,
                                .rmw = IRV_RMW_ADD};
  IRV_OFFER(e, irv_build(at, &update, (irv_value *[]){address(e, pointer, 0), marker(e, 8)}, 2));
  IRV_OFFER(e,
            call_memory_intrinsic(e, IRV_INTRINSIC_MEMSET, address(e, pointer, 0), marker(e, 8)));
  if (!pointer) return false;
  IRV_OFFER(e,
            call_memory_intrinsic(e, IRV_INTRINSIC_MEMCPY,
                                  irv_external_variable(e, "sink", marker(e, 32)->type), pointer));
  IRV_OFFER(e, irv_build_store(at, pointer, irv_external_variable(e, "sink", pointer->type), 1));
  return false;
}

bool irv_edit_added_access(irv_editor *e) {
  if (!is_beside_effect(e->inst)) return false;
  irv_value *pointers[IRV_MOST_NEARBY + 2];
  const size_t count = pointers_before(e, pointers);
  for (size_t i = 0; i < count; i++)
    if (offer_accesses_at(e, pointers[i])) return true;
  for (irv_ordering ordering = IRV_ORDER_ACQUIRE; count && ordering <= IRV_ORDER_SEQ_CST;
       ordering++)
    if (ordering != IRV_ORDER_ACQ_REL)
      IRV_OFFER(e, irv_build(irv_before(e->inst),
                             &(irv_operation){IRV_OP_FENCE, .ordering = ordering}, NULL, 0));
  return false;
}

// An unknown function that has one freedom, or all.
typedef struct callee {
  const char *name;
  irv_memory_effects effects;
  bool unwinds, never_returns, takes_pointer, captures;
} callee;

static void call(irv_editor *e, const callee *what, irv_value *pointer) {
  irv_attr attrs[3];
  size_t count = 0;
  if (what->effects != IRV_EFFECTS_ANY)
    attrs[count++] = (irv_attr){IRV_ATTR_MEMORY, .number = what->effects};
  if (!what->unwinds) attrs[count++] = (irv_attr){IRV_ATTR_NOUNWIND};
  if (!what->never_returns) attrs[count++] = (irv_attr){IRV_ATTR_WILLRETURN};
  const irv_attr_set *parameter = irv_attr_set_get(e->context, &(irv_attr){IRV_ATTR_CAPTURES}, 1);
  irv_call_declared(e, irv_before(e->inst), what->name,
                    irv_attr_list_get(e->context, irv_attr_set_get(e->context, attrs, count), NULL,
                                      &parameter, pointer && !what->captures),
                    pointer);
}

bool irv_edit_added_call(irv_editor *e) {
  enum {
    HIDDEN = IRV_EFFECTS_AT(IRV_MEMORY_INACCESSIBLE, IRV_ACCESS_READ_WRITE),
    ARGUMENT = IRV_EFFECTS_AT(IRV_MEMORY_ARGUMENT, IRV_ACCESS_READ_WRITE),
    INSPECTS = HIDDEN | (ARGUMENT & IRV_EFFECTS_READ)
  };
  static const callee callees[] = {
      {"unknown", IRV_EFFECTS_ANY, true, true},
      {"writes", IRV_EFFECTS_ANY},
      {"reads", IRV_EFFECTS_READ, .never_returns = true},
      {"unwinds", IRV_EFFECTS_NONE, .unwinds = true},
      {"exits", IRV_EFFECTS_NONE, .never_returns = true},
      {"logs", HIDDEN, true, true},
      {"keeps", IRV_EFFECTS_ANY, true, true, true, true},
      {"borrows", IRV_EFFECTS_ANY, .takes_pointer = true},
      {"updates", ARGUMENT, .takes_pointer = true},
      {"inspects", INSPECTS, .takes_pointer = true},
  };
  if (!is_beside_effect(e->inst)) return false;
  irv_value *pointers[IRV_MOST_NEARBY + 2];
  const size_t count = pointers_before(e, pointers);
  for (const callee *what = callees; what < callees + IRV_COUNT_OF(callees); what++) {
    // Older releases cannot say that one place is only read and another written.
    if (what->effects == INSPECTS && e->llvm < IRV_SINCE_MEMORY_ATTRIBUTE) continue;
    if (!what->takes_pointer) IRV_OFFER(e, call(e, what, NULL));
    for (size_t i = 0; what->takes_pointer && i + 1 < count; i++)
      IRV_OFFER(e, call(e, what, pointers[i]));
  }
  return false;
}

static bool is_movable(const irv_inst *inst) {
  return inst && irv_is_open(inst) && !irv_inst_is_terminator(inst);
}

// Says whether an instruction could stand before `place`, as far as its operands and users go.
static bool fits_before(const irv_cfg *cfg, const irv_inst *inst, const irv_inst *place) {
  if (place == inst || place == inst->next || !irv_is_open(place)) return false;
  for (uint32_t i = 0; i < inst->value.num_operands; i++)
    if (!irv_dominates_inst(cfg, irv_inst_operand(inst, i), place)) return false;
  IRV_FOR_EACH_USE (use, &inst->value) {
    const irv_inst *user = irv_place_of_operand(irv_as_inst(use->user), irv_use_index(use));
    if (user->block == place->block ? user->value.index < place->value.index
                                    : !irv_block_dominates(cfg, place->block, user->block))
      return false;
  }
  return true;
}

// An instruction is dropped, repeated, or moved past an effect or to another block.
bool irv_edit_order(irv_editor *e) {
  enum { MOST_PLACES = 6 };
  irv_inst *inst = e->inst, *places[MOST_PLACES];
  if (!is_movable(inst)) return false;
  if (!inst->value.uses) IRV_OFFER(e, irv_inst_erase(inst));
  if (irv_inst_has_side_effects(inst))
    IRV_OFFER(e, irv_inst_insert(irv_inst_clone(inst), irv_before(inst)));
  irv_cfg cfg = irv_cfg_build(e->function);
  size_t count = 0;
  IRV_FOR_EACH_INST_OF(place, e->function) {
    const bool matters = irv_inst_is_terminator(place) && place->block != inst->block;
    if (count < MOST_PLACES &&
        (matters || (has_effect(inst) && (has_effect(place) || irv_inst_is_terminator(place)))) &&
        fits_before(&cfg, inst, place))
      places[count++] = place;
  }
  irv_cfg_free(&cfg);
  for (size_t i = 0; i < count; i++) IRV_OFFER(e, irv_inst_move(inst, irv_before(places[i])));
  return false;
}
