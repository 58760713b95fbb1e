#include "oracle/model/byte_slots.h"

#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/constant_query.h"
#include "ir/core/intrinsic.h"
#include "ir/core/layout.h"
#include "ir/support/vec.h"
#include "oracle/model/lowering.h"

typedef struct mover {
  irv_module *module;
  irv_block *entry;
  irv_map slots;   // from each value that holds bytes
  irv_position at; // where new instructions go
} mover;

bool irv_touches_bytes(const irv_inst *inst) {
  for (size_t i = 0; i < inst->value.num_operands; i++)
    if (irv_type_holds_bytes(irv_inst_operand(inst, i)->type)) return true;
  return irv_type_holds_bytes(inst->value.type);
}

bool irv_type_fits_slot(const irv_type *type) {
  for (size_t i = 0; i < type->num_members; i++)
    if (!irv_type_fits_slot(type->members[i])) return false;
  if (type->element) return !type->scalable && irv_type_fits_slot(type->element);
  return !irv_type_is_byte(type) || type->bits % 8 == 0;
}

const irv_type *irv_type_without_bytes(const irv_type *type) {
  if (irv_type_is_byte(type)) return irv_type_int(type->context, type->bits);
  if (!irv_type_holds_bytes(type)) return type;
  irv_type shape = *type;
  const irv_type **members = IRV_NEW_ARRAY(const irv_type *, type->num_members);
  for (size_t i = 0; i < type->num_members; i++)
    members[i] = irv_type_without_bytes(type->members[i]);
  shape.members = members;
  if (type->element) shape.element = irv_type_without_bytes(type->element);
  const irv_type *result = irv_type_get(type->context, &shape);
  free((void *)members);
  return result;
}

irv_value *irv_const_without_bytes(irv_value *constant) {
  const irv_type *type = irv_type_without_bytes(constant->type);
  if (type == constant->type) return constant;
  switch (constant->kind) {
  case IRV_VALUE_INT:
    return irv_const_from_words(type, irv_const_words(constant), irv_words_for(type->bits));
  case IRV_VALUE_NULL: return irv_const_null(type);
  case IRV_VALUE_UNDEF: return irv_const_undef(type);
  case IRV_VALUE_POISON: return irv_const_poison(type);
  case IRV_VALUE_DATA: return irv_const_from_bytes(type, irv_const_bytes(constant));
  case IRV_VALUE_AGGREGATE: break;
  default: return NULL;
  }
  irv_value **members = IRV_NEW_ARRAY(irv_value *, constant->num_operands);
  bool whole = true;
  for (size_t i = 0; whole && i < constant->num_operands; i++)
    whole = (members[i] = irv_const_without_bytes(irv_operand(constant, i)));
  irv_value *result = whole ? irv_const_aggregate(type, members) : NULL;
  free((void *)members);
  return result;
}

// Returns a constant whose store writes the same as that of `constant`, but has no bytes; or NULL.
static irv_value *storable(irv_value *constant) {
  for (const irv_operation *op; (op = irv_operation_of(constant)) && op->code == IRV_OP_BITCAST &&
                                irv_type_holds_bytes(constant->type);)
    constant = irv_operand(constant, 0);
  return irv_const_without_bytes(constant);
}

static uint64_t size_of(const irv_module *module, const irv_type *type) {
  return irv_layout_store_size(module->layout, type);
}

// For an instruction that extracts or inserts a part, finds the byte at which that part lies in
// the whole. Returns false unless that is a constant, and the part lies within.
static bool offset_of_part(const irv_inst *inst, const irv_type *part, uint64_t *offset) {
  const irv_module *module = inst->block->function->global.module;
  const irv_type *whole = irv_inst_operand(inst, 0)->type;
  *offset = 0;
  for (size_t i = 0; inst->op.indices && i < inst->op.indices->count; i++) {
    const uint64_t index = inst->op.indices->items[i];
    *offset += whole->kind == IRV_TYPE_STRUCT
                   ? irv_layout_field_offset(module->layout, whole, index)
                   : index * irv_layout_alloc_size(module->layout, whole->element);
    whole = irv_type_member(whole, index);
  }
  if (inst->op.indices) return true;
  uint64_t index;
  const uint64_t bits = irv_layout_bits(module->layout, part);
  if (!irv_const_to_uint(irv_inst_operand(inst, inst->value.num_operands - 1), &index))
    return false;
  if (irv_type_is_vector(whole)) {
    *offset = index * bits / 8;
    return index < whole->count;
  }
  *offset = (module->layout->big_endian ? whole->bits - index - bits : index) / 8;
  return index % 8 == 0 && bits % 8 == 0 && index + bits <= whole->bits;
}

static bool has_facts(const irv_inst *inst) {
  for (const irv_attachment *it = irv_attachments(&inst->value); it; it = it->next)
    if (irv_md_kind_role(it->kind) == IRV_ROLE_FACT) return true;
  return false;
}

// Such a store needs no slot, and so may be volatile or atomic.
static bool stores_constant(const irv_inst *inst) {
  return inst->op.code == IRV_OP_STORE && irv_is_constant(irv_inst_operand(inst, 0));
}

static bool fits_slots(const irv_inst *inst) {
  const irv_module *module = inst->block->function->global.module;
  for (size_t i = 0; i < inst->value.num_operands; i++) {
    irv_value *operand = irv_inst_operand(inst, i);
    if (!irv_type_fits_slot(operand->type) || (irv_is_constant(operand) && !storable(operand)))
      return false;
  }
  if (!irv_type_fits_slot(inst->value.type) || has_facts(inst)) return false;
  uint64_t offset;
  switch (inst->op.code) {
  case IRV_OP_RET:
  case IRV_OP_PHI: return true;
  case IRV_OP_STORE: return stores_constant(inst) || (!inst->op.flags && !inst->op.ordering);
  case IRV_OP_LOAD: return !inst->op.flags && !inst->op.ordering;
  case IRV_OP_SELECT: return !irv_type_is_vector(irv_inst_operand(inst, 0)->type);
  case IRV_OP_BITCAST:
    return irv_layout_bits(module->layout, inst->value.type) ==
           irv_layout_bits(module->layout, irv_inst_operand(inst, 0)->type);
  case IRV_OP_EXTRACTVALUE:
  case IRV_OP_EXTRACTELEMENT:
  case IRV_OP_BITEXTRACT: return offset_of_part(inst, inst->value.type, &offset);
  case IRV_OP_INSERTVALUE:
  case IRV_OP_INSERTELEMENT:
  case IRV_OP_BITINSERT: return offset_of_part(inst, irv_inst_operand(inst, 1)->type, &offset);
  default: return false;
  }
}

bool irv_bytes_fit_slots(const irv_function *function) {
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      if (irv_touches_bytes(inst) && !fits_slots(inst)) return false;
    }
  }
  return !function->global.module->layout->alloca_address_space;
}

static irv_value *new_slot(const mover *m, const irv_type *type) {
  return irv_build_alloca(irv_before(m->entry->first), irv_type_without_bytes(type), 1);
}

// Returns the slot that holds a value. One that has none of its own is stored to a new one.
static irv_value *slot_of(const mover *m, irv_value *value) {
  irv_value *slot = irv_map_get(&m->slots, value);
  if (slot) return slot;
  slot = new_slot(m, value->type);
  irv_build_store(m->at, irv_is_constant(value) ? storable(value) : value, slot, 1);
  return slot;
}

static irv_inst *copy(const mover *m, irv_value *to, irv_value *from, const irv_type *type) {
  irv_context *context = m->module->context;
  const irv_type *overloads[] = {to->type, from->type, irv_type_int(context, 64)};
  irv_value *arguments[] = {to, from, irv_const_uint(overloads[2], size_of(m->module, type)),
                            irv_const_bool(context, false)};
  return irv_as_inst(irv_build_call(
      m->at, irv_intrinsic_declare(m->module, IRV_INTRINSIC_MEMCPY, overloads), arguments, 4));
}

// Gives argument `index` of a memcpy the alignment of the access that it stands for.
static void align_as(irv_inst *call, size_t index, const irv_inst *access) {
  irv_context *context = irv_value_context(&call->value);
  const irv_attr align = {IRV_ATTR_ALIGN, .number = irv_align_bytes(access->op.align)};
  call->op.attrs = irv_attr_list_with(context, NULL, IRV_ON_PARAMETER, index,
                                      irv_attr_set_get(context, &align, 1));
}

// Makes the memory at `from` the result of `inst`.
static void read_result(const mover *m, irv_inst *inst, irv_value *from) {
  irv_value *slot = irv_map_get(&m->slots, &inst->value);
  if (slot) {
    copy(m, slot, from, inst->value.type);
    return;
  }
  irv_value *loaded = irv_build_load(m->at, inst->value.type, from, 1);
  const irv_symbol *name = inst->value.name;
  irv_value_set_name(&inst->value, NULL);
  irv_value_set_name(loaded, name);
  irv_replace_all_uses(&inst->value, loaded);
}

static irv_value *part_of(const mover *m, const irv_inst *inst, irv_value *slot,
                          const irv_type *part) {
  irv_context *context = m->module->context;
  uint64_t offset;
  offset_of_part(inst, part, &offset);
  return irv_build(m->at, &(irv_operation){IRV_OP_GEP, .type = irv_type_int(context, 8)},
                   (irv_value *[]){slot, irv_const_uint(irv_type_int(context, 64), offset)}, 2);
}

// A poison condition gives poison. Nothing can test for poison, but a frozen one may be true, and
// that the result may be poison is all that refinement asks.
static irv_value *selected_slot(const mover *m, irv_inst *select) {
  irv_value *condition = irv_inst_operand(select, 0), *no = irv_const_null(condition->type);
  irv_value *if_true = slot_of(m, irv_inst_operand(select, 1));
  irv_value *if_false = slot_of(m, irv_inst_operand(select, 2));
  irv_value *poison = slot_of(m, irv_const_poison(select->value.type));
  irv_value *chosen = irv_build_select(m->at, irv_build_unary(m->at, IRV_OP_FREEZE, 0, condition),
                                       if_true, if_false);
  irv_value *is_poison =
      irv_build_unary(m->at, IRV_OP_FREEZE, 0, irv_build_select(m->at, condition, no, no));
  return irv_build_select(m->at, is_poison, poison, chosen);
}

// Each edge copies to a second slot, since one phi may read another.
static void move_phi(mover *m, irv_inst *phi) {
  irv_value *incoming = new_slot(m, phi->value.type);
  for (size_t i = 0; i < irv_phi_count(phi); i++) {
    m->at = irv_before(irv_block_terminator(irv_phi_block(phi, i)));
    copy(m, incoming, slot_of(m, irv_phi_value(phi, i)), phi->value.type);
  }
  m->at = irv_before(irv_block_first_non_phi(phi->block));
  read_result(m, phi, incoming);
}

static void move_inst(mover *m, irv_inst *inst) {
  const irv_type *type = inst->value.type;
  irv_value *first = irv_inst_operand(inst, 0), *own = irv_map_get(&m->slots, &inst->value);
  m->at = irv_before(inst);
  switch (inst->op.code) {
  case IRV_OP_PHI: move_phi(m, inst); break;
  case IRV_OP_LOAD: align_as(copy(m, own, first, type), 1, inst); break;
  case IRV_OP_STORE:
    align_as(copy(m, irv_inst_operand(inst, 1), slot_of(m, first), first->type), 0, inst);
    break;
  case IRV_OP_SELECT: read_result(m, inst, selected_slot(m, inst)); break;
  case IRV_OP_BITCAST: read_result(m, inst, slot_of(m, first)); break;
  case IRV_OP_EXTRACTVALUE:
  case IRV_OP_EXTRACTELEMENT:
  case IRV_OP_BITEXTRACT: read_result(m, inst, part_of(m, inst, slot_of(m, first), type)); break;
  default: {
    irv_value *part = irv_inst_operand(inst, 1);
    read_result(m, inst, slot_of(m, first));
    irv_value *place = part_of(m, inst, own, part->type);
    copy(m, place, slot_of(m, part), part->type);
  }
  }
}

void irv_move_bytes_to_slots(irv_function *function) {
  mover m = {function->global.module, function->first};
  IRV_VEC(irv_inst *) moved = {0};
  IRV_FOR_EACH_BLOCK (block, function) {
    IRV_FOR_EACH_INST (inst, block) {
      if (!irv_touches_bytes(inst)) continue;
      if (stores_constant(inst)) {
        irv_set_operand(&inst->value, 0, storable(irv_inst_operand(inst, 0)));
        continue;
      }
      IRV_PUSH(moved, inst);
      if (irv_type_holds_bytes(inst->value.type))
        irv_map_put(&m.slots, &inst->value, new_slot(&m, inst->value.type));
    }
  }
  for (size_t i = 0; i < moved.count; i++) move_inst(&m, moved.items[i]);
  for (size_t i = 0; i < moved.count; i++) {
    irv_value *value = &moved.items[i]->value, *slot = irv_map_get(&m.slots, value);
    const irv_symbol *name = value->name;
    if (slot) irv_replace_all_uses(value, irv_const_poison(value->type));
    irv_inst_erase(moved.items[i]);
    if (slot) irv_value_set_name(slot, name);
  }
  IRV_VEC_FREE(moved);
  irv_map_free(&m.slots);
}
