// Choosing the objects that a step works on. They are declared in state.h.
#include "checker/stress/state.h"

enum { DRAWS = 100 };

bool irv_operand_is_plain(const irv_inst *inst, uint32_t index) {
  const irv_value *operand = irv_inst_operand(inst, index);
  if (operand->type->kind <= IRV_TYPE_X86_AMX) return false;
  switch (inst->op.code) {
  case IRV_OP_SWITCH: return index == 0;
  case IRV_OP_GEP:
  case IRV_OP_SHUFFLEVECTOR: return index < 2;
  case IRV_OP_RET: return !inst->previous || inst->previous->op.tail != IRV_TAIL_MUST;
  case IRV_OP_CALL:
  case IRV_OP_INVOKE: {
    const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
    return index < irv_call_num_arguments(inst) &&
           (!intrinsic || (intrinsic > IRV_UNKNOWN_INTRINSIC && intrinsic < IRV_INTRINSIC_MEMCPY &&
                           !irv_intrinsic_wants_immediate(intrinsic, index)));
  }
  default: return inst->op.code != IRV_OP_CALLBR && !irv_opcode_has(inst->op.code, IRV_TRAIT_PAD);
  }
}

static bool is_global(const irv_entity *e) {
  return e->shape.sort == IRV_SORT_VALUE && irv_is_global(e->address) &&
         !irv_symbol_starts_with(e->shape.name, "llvm.");
}

static bool is_constant(const irv_entity *e) {
  return is_global(e) || (irv_entity_is_uniqued_constant(e) && e->shape.type->sized);
}

static bool is_local(const irv_entity *e) {
  return e->shape.sort == IRV_SORT_VALUE && e->shape.kind <= IRV_VALUE_ARGUMENT &&
         e->shape.type->sized;
}

static bool is_free_node(const irv_entity *e) {
  return irv_entity_is_node(e, IRV_NODE_TUPLE) && !e->rigid;
}

// Says whether an instruction can be put before it.
static bool is_position(const irv_inst *inst) {
  return inst->op.code != IRV_OP_PHI && !irv_opcode_has(inst->op.code, IRV_TRAIT_PAD) &&
         !(inst->previous && inst->previous->op.tail == IRV_TAIL_MUST);
}

static bool is_movable(const irv_inst *inst) {
  return !irv_opcode_has(inst->op.code, IRV_TRAIT_TERMINATOR | IRV_TRAIT_PAD) &&
         inst->op.tail != IRV_TAIL_MUST && inst->value.type->kind != IRV_TYPE_TOKEN;
}

// The letters of arguments. A value must be a constant, or in the function of the one before it.
static bool suits(const irv_stress_state *s, const irv_entity *e, char letter,
                  const irv_entity *previous) {
  const irv_inst *inst = irv_entity_is_value(e, IRV_VALUE_INST) ? e->address : NULL;
  const bool follows_value = previous && previous->shape.sort == IRV_SORT_VALUE;
  if (follows_value && e->shape.sort == IRV_SORT_VALUE && irv_is_local(e->address) &&
      irv_is_local(previous->address) &&
      irv_value_function(e->address) != irv_value_function(previous->address))
    return false;
  switch (letter) {
  case 'i': return inst;
  case 'p': return inst && is_position(inst);
  case 'l': return inst && is_movable(inst); // it can be moved, copied or erased
  case 'o': return inst || is_global(e);     // it can have attachments
  case 'a': return is_local(e);
  case 'b': return irv_entity_is_value(e, IRV_VALUE_BLOCK);
  case 'g': return is_global(e);
  case 'f': return is_global(e) && e->shape.kind == IRV_VALUE_FUNCTION;
  case 'k': return is_constant(e);
  case 'c': return irv_entity_is_uniqued_constant(e) && e->edges.count && !e->rigid;
  case 'v': return is_local(e) || is_constant(e);
  case 't': // a value of the type of the one before
    return follows_value && e->shape.type == previous->shape.type &&
           (is_local(e) || is_constant(e));
  case 'N': return is_free_node(e);
  case 'u': return e->shape.uniqued && (is_free_node(e) || suits(s, e, 'c', NULL));
  case 'm': // an operand for a node; LLVM's nodes cannot hold a function's values
    return is_free_node(e) || irv_entity_is_md(e, IRV_MD_STRING) || is_constant(e) ||
           (is_local(e) && !s->mirror);
  case 'd': // a debug-info node whose name is free to change
    return irv_entity_is_node(e, IRV_NODE_LOCAL_VARIABLE) ||
           irv_entity_is_node(e, IRV_NODE_BASIC_TYPE);
  case 'r': return e->shape.sort == IRV_SORT_RECORD;
  case 'L':
    return e->shape.sort == IRV_SORT_NAMED_MD && !irv_symbol_starts_with(e->shape.name, "llvm.");
  default: return false;
  }
}

irv_entity *irv_state_any(const irv_stress_state *s, irv_rng *rng, char letter,
                          const irv_entity *previous) {
  const irv_entities *all = &s->model.all;
  for (int draw = 0; draw < DRAWS; draw++) {
    irv_entity *entity = all->items[irv_rng_below(rng, all->count)];
    if (entity->id && suits(s, entity, letter, previous)) return entity;
  }
  return NULL;
}

irv_entity *irv_state_by_id(const irv_stress_state *s, uint32_t id) {
  for (size_t i = 0; id && i < s->model.all.count; i++)
    if (s->model.all.items[i]->id == id) return s->model.all.items[i];
  return NULL;
}

void irv_state_pick(void *state, irv_rng *rng, char letter, uint32_t *arguments, size_t index) {
  irv_stress_state *s = state;
  // A few operands recur often, so that nodes and constants come out alike.
  static const char operand_letters[] = "gggNNNmm";
  if (letter == 'm' && irv_rng_percent(rng, 90))
    letter = operand_letters[irv_rng_below(rng, sizeof operand_letters - 1)];
  else if (letter == 'm')
    letter = '\0';
  const irv_entity *previous = index ? irv_state_by_id(s, arguments[index - 1]) : NULL;
  const irv_entity *entity = letter ? irv_state_any(s, rng, letter, previous) : NULL;
  arguments[index] = entity ? entity->id : 0;
}

bool irv_state_prepare(void *state, const irv_stress_action *action, const uint32_t *arguments) {
  irv_stress_state *s = state;
  memset(s->arg, 0, sizeof s->arg);
  s->made = s->holder = NULL;
  for (size_t i = 0; action->arguments[i]; i++) {
    const char letter = action->arguments[i];
    if (letter == 'n' || (letter == 'm' && !arguments[i])) continue;
    const irv_entity *entity = s->arg[i] = irv_state_by_id(s, arguments[i]);
    if (!entity || !suits(s, entity, letter, i ? s->arg[i - 1] : NULL) ||
        (s->mirror && !entity->counterpart))
      return false;
  }
  return true;
}

void irv_state_describe(void *state, const irv_stress_action *action, const uint32_t *arguments,
                        irv_buffer *note) {
  const irv_stress_state *s = state;
  for (size_t i = 0; action->arguments[i]; i++) {
    if (action->arguments[i] == 'n') continue;
    if (note->size) irv_buffer_puts(note, " | ");
    const irv_sort sort = arguments[i] ? s->arg[i]->shape.sort : IRV_SORT_VALUE;
    irv_view_describe(note, (irv_object){irv_address(s->arg[i]), sort});
  }
}

// Says whether two uniqued entities differ in just one operand, which may recur, and stores where.
static bool nearly_equal(const irv_entity *a, const irv_entity *b, uint32_t *index) {
  if (!a || !b || a == b || a->edges.count != b->edges.count || !a->shape.uniqued ||
      !irv_shape_equal(&a->shape, &b->shape))
    return false;
  const irv_edge *ours = a->edges.items;
  const irv_edge *theirs = b->edges.items;
  bool found = false;
  for (uint32_t i = 0; i < a->edges.count; i++) {
    if (ours[i].to == theirs[i].to) continue;
    if (!found) *index = i;
    found = true;
    if (ours[i].to != ours[*index].to || theirs[i].to != theirs[*index].to) return false;
  }
  return found;
}

bool irv_state_near_miss(const irv_stress_state *s, irv_rng *rng, irv_near_miss *miss) {
  const irv_entities *all = &s->model.all;
  *miss = (irv_near_miss){.ours = irv_state_any(s, rng, 'u', NULL)};
  uint32_t index = 0;
  const size_t start = irv_rng_below(rng, all->count);
  for (size_t i = 0; miss->ours && !miss->theirs && i < all->count; i++) {
    irv_entity *other = all->items[start + i - (start + i < all->count ? 0 : all->count)];
    if (nearly_equal(miss->ours, other, &index)) miss->theirs = other;
  }
  if (!miss->theirs) return false;
  for (int depth = 0; depth < 8 && nearly_equal(miss->ours, miss->theirs, &index); depth++) {
    irv_entity *holder = miss->ours;
    miss->ours = holder->edges.items[index].to;
    miss->theirs = miss->theirs->edges.items[index].to;
    if (irv_entity_is_md(holder, IRV_MD_NODE))
      *miss = (irv_near_miss){holder, index, miss->theirs, miss->ours, miss->theirs};
  }
  return true;
}
