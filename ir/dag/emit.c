#include "ir/dag/emit.h"

#include "ir/core/block.h"
#include "ir/core/constant.h"
#include "ir/dag/query.h"

typedef irv_dag_emitter emitter;

static irv_value *binary(emitter *e, irv_opcode code, irv_value *left, irv_value *right) {
  return irv_dag_emit_inst(e, (irv_operation){code}, IRV_NOT_INTRINSIC, left->type,
                           (irv_value *[]){left, right}, 2, false);
}

static irv_value *cast(emitter *e, irv_opcode code, irv_value *value, const irv_type *to) {
  if (value->type == to) return value;
  if (value->kind == IRV_VALUE_INT && code != IRV_OP_SEXT)
    return irv_const_from_words(to, irv_const_words(value), irv_words_for(value->type->bits));
  return irv_dag_emit_inst(e, (irv_operation){code}, IRV_NOT_INTRINSIC, to, &value, 1, false);
}

static irv_value *shift_words(emitter *e, irv_opcode code, irv_value *value, size_t words) {
  return words ? binary(e, code, value, irv_const_uint(value->type, words * IRV_DAG_WORD_BITS))
               : value;
}

// A result that is only watched is not wanted: debug info must not add code.
static bool is_wanted(const emitter *e, size_t result) {
  return irv_dag_is_used(irv_dag_result(e->node, result));
}

static irv_value *field(emitter *e, irv_value *pair, uint64_t index) {
  const irv_operation operation = {IRV_OP_EXTRACTVALUE,
                                   .indices = irv_indices_get(e->dag->context, &index, 1)};
  return irv_dag_emit_inst(e, operation, IRV_NOT_INTRINSIC, pair->type->members[index], &pair, 1,
                           false);
}

static const irv_type *pair_type(const emitter *e, const irv_type *first) {
  return irv_type_struct(e->dag->context, (const irv_type *[]){first, e->dag->bit}, 2, false);
}

// Emits what the table says that a generic opcode is.
static void emit_operation(emitter *e, irv_dag_opcode opcode, irv_value *const *in, size_t count,
                           irv_value **out) {
  const irv_dag_opcode_info *info = &irv_dag_opcodes[opcode];
  const irv_dag_attrs *attrs = &e->node->attrs;
  const irv_operation operation = {info->code,
                                   attrs->predicate,
                                   attrs->align,
                                   attrs->ordering,
                                   attrs->failure_ordering,
                                   attrs->scope,
                                   attrs->rmw,
                                   .flags = attrs->flags,
                                   .type = opcode == IRV_DAG_PTRADD ? attrs->type : NULL};
  const bool is_pair = info->signature[1] == 'b';
  const irv_type *type = e->node->types->items[0];
  irv_value *value = irv_dag_emit_inst(e, operation, info->intrinsic,
                                       is_pair ? pair_type(e, type) : type, in, count, true);
  if (!is_pair) *out = value;
  for (size_t i = 0; is_pair && i < 2; i++)
    if (is_wanted(e, i)) out[i] = field(e, value, i);
}

static void emit_with_carry(emitter *e, bool subtract, irv_value *const *in, irv_value **out) {
  const irv_type *type = in[0]->type;
  irv_value *const terms[] = {in[1], cast(e, IRV_OP_ZEXT, in[2], type)};
  out[0] = in[0];
  for (size_t i = 0; i < 2; i++) {
    if (!is_wanted(e, 1)) {
      out[0] = binary(e, subtract ? IRV_OP_SUB : IRV_OP_ADD, out[0], terms[i]);
      continue;
    }
    irv_value *pair = irv_dag_emit_inst(
        e, (irv_operation){IRV_OP_CALL},
        subtract ? IRV_INTRINSIC_USUB_WITH_OVERFLOW : IRV_INTRINSIC_UADD_WITH_OVERFLOW,
        pair_type(e, type), (irv_value *[]){out[0], terms[i]}, 2, false);
    if (!i || is_wanted(e, 0)) out[0] = field(e, pair, 0);
    irv_value *carry = field(e, pair, 1);
    out[1] = i ? binary(e, IRV_OP_OR, out[1], carry) : carry;
  }
  if (!is_wanted(e, 0)) out[0] = NULL;
}

static void emit_parts(emitter *e, irv_value *whole, irv_value **out) {
  const irv_dag_types *types = e->node->types;
  const irv_opcode resize = whole->type->bits < types->items[0]->bits ? IRV_OP_ZEXT : IRV_OP_TRUNC;
  for (size_t i = 0; i < types->count; i++)
    if (is_wanted(e, i))
      out[i] = cast(e, resize, shift_words(e, IRV_OP_LSHR, whole, i), types->items[i]);
}

static void emit_wide_product(emitter *e, irv_value *const *in, irv_value **out) {
  assert(in[0]->type == e->dag->word);
  const irv_type *wide = irv_type_int(e->dag->context, 2 * IRV_DAG_WORD_BITS);
  irv_value *left = cast(e, IRV_OP_ZEXT, in[0], wide);
  emit_parts(e, binary(e, IRV_OP_MUL, left, cast(e, IRV_OP_ZEXT, in[1], wide)), out);
}

static void emit_split(emitter *e, irv_value *whole, irv_value **out) {
  if (e->node->types->count > 1)
    whole = irv_dag_emit_inst(e, (irv_operation){IRV_OP_FREEZE}, IRV_NOT_INTRINSIC, whole->type,
                              &whole, 1, false);
  emit_parts(e, whole, out);
}

static irv_value *emit_join(emitter *e, irv_value *const *in, size_t count) {
  const irv_type *type = e->node->types->items[0];
  irv_value *whole = cast(e, count == 1 ? IRV_OP_TRUNC : IRV_OP_ZEXT, in[0], type);
  for (size_t i = 1; i < count; i++)
    whole = binary(e, IRV_OP_OR, whole,
                   shift_words(e, IRV_OP_SHL, cast(e, IRV_OP_ZEXT, in[i], type), i));
  return whole;
}

// `in` is [value,] base, offset.
static void emit_access(emitter *e, bool is_load, irv_value *const *in, irv_value **out) {
  const irv_dag_attrs *attrs = &e->node->attrs;
  irv_value *const *address = is_load ? in : in + 1;
  irv_value *pointer = address[0];
  if (attrs->indexing) {
    const irv_operation step = {IRV_OP_GEP, .flags = attrs->flags & IRV_FLAGS_GEP,
                                .type = irv_type_int(e->dag->context, 8)};
    out[is_load] = irv_dag_emit_inst(e, step, IRV_NOT_INTRINSIC, pointer->type, address, 2, false);
    if (attrs->indexing == IRV_DAG_PRE_INDEXED) pointer = out[is_load];
  }
  const irv_operation operation = {is_load ? IRV_OP_LOAD : IRV_OP_STORE, .align = attrs->align,
                                   .ordering = attrs->ordering, .scope = attrs->scope,
                                   .flags = attrs->flags & IRV_FLAG_VOLATILE};
  if (!is_load) {
    irv_value *const operands[] = {cast(e, IRV_OP_TRUNC, in[0], attrs->type), pointer};
    irv_dag_emit_inst(e, operation, IRV_NOT_INTRINSIC, e->dag->chain, operands, 2, true);
    return;
  }
  irv_value *value =
      irv_dag_emit_inst(e, operation, IRV_NOT_INTRINSIC, attrs->type, &pointer, 1, true);
  out[0] = cast(e, attrs->extension == IRV_DAG_SIGN_EXTENDED ? IRV_OP_SEXT : IRV_OP_ZEXT, value,
                e->node->types->items[0]);
}

// The uses in the block are the DAG's business; these are the rest.
static void emit_export(emitter *e, irv_value *old, irv_value *value) {
  if (value == old) return;
  for (irv_use *use = old->uses, *next; use; use = next) {
    next = use->next;
    const irv_inst *user = irv_as_inst(use->user);
    if (user->block != e->dag->block || user->op.code == IRV_OP_PHI)
      irv_set_operand(use->user, irv_use_index(use), value);
  }
  e->changed = true;
  const irv_symbol *name = old->name;
  if (!name || value->name || !irv_as_inst(value) || irv_map_find(&e->kept, old)) return;
  irv_value_set_name(old, NULL);
  irv_value_set_name(value, name);
}

static void emit_meaning(emitter *e, irv_value **in, size_t count, irv_value **out) {
  const irv_dag_node *node = e->node;
  const irv_dag_opcode opcode = irv_dag_meaning(node);
  const irv_dag_opcode inner = irv_dag_opcodes[node->opcode].inner;
  if (inner) {
    in[0] = binary(e, irv_dag_opcodes[inner].code, in[0], in[1]);
    in[1] = in[--count];
  }
  if (irv_dag_opcode_has(node->opcode, IRV_DAG_TRAIT_IMMEDIATE)) in[count++] = node->attrs.value;
  switch (opcode) {
  case IRV_DAG_CALL:
  case IRV_DAG_OPAQUE: out[0] = irv_dag_emit_origin(e, in, count); break;
  case IRV_DAG_EXPORT: emit_export(e, node->attrs.value, in[0]); break;
  case IRV_DAG_ADD_CARRY:
  case IRV_DAG_SUB_CARRY: emit_with_carry(e, opcode == IRV_DAG_SUB_CARRY, in, out); break;
  case IRV_DAG_UMUL_LOHI: emit_wide_product(e, in, out); break;
  case IRV_DAG_SPLIT: emit_split(e, in[0], out); break;
  case IRV_DAG_JOIN: out[0] = emit_join(e, in, count); break;
  case IRV_DAG_LOAD:
  case IRV_DAG_STORE: emit_access(e, opcode == IRV_DAG_LOAD, in, out); break;
  default:
    if (irv_dag_opcodes[opcode].in_ir)
      emit_operation(e, opcode, in, count, out);
    else if (irv_dag_opcode_has(opcode, IRV_DAG_TRAIT_LEAF))
      out[0] = node->attrs.value;
  }
}

void irv_dag_emit(emitter *e, irv_dag_node *node) {
  if (node->opcode == IRV_DAG_HANDLE) return;
  // The operands, without a chain, borrow the room after the results.
  const size_t first = e->values.count;
  IRV_RESERVE(e->values, first + node->types->count + node->num_operands + 1);
  irv_value **out = &e->values.items[first];
  irv_value **in = out + node->types->count;
  size_t count = 0;
  for (size_t i = 0; i < node->types->count; i++) out[i] = NULL;
  for (size_t i = irv_dag_takes_chain(node); i < node->num_operands; i++)
    in[count++] = irv_dag_emitted(e, irv_dag_operand(node, i));
  e->values.count += node->types->count;
  e->firsts[node->id] = (uint32_t)first;
  e->node = node;
  emit_meaning(e, in, count, out);
}
