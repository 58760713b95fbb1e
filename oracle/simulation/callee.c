#include "oracle/simulation/callee.h"

#include "ir/core/call.h"
#include "oracle/model/attributes.h"
#include "oracle/model/linkage.h"

// What has been found out about a function, as bits.
enum { COMPARED = 1, CHANGED = 2, SURVEYED = 4, MAKES_UNDEF = 8 };

// A function of strings that is given no length accesses the first byte of each.
static const irv_attr_list *with_strings(const irv_library_function *row,
                                         const irv_function *callee, const irv_attr_list *attrs) {
  if (row->meaning < IRV_LIBRARY_STRLEN || row->meaning > IRV_LIBRARY_STRCAT || !row->signature ||
      strchr(row->signature + 1, 'z'))
    return attrs;
  irv_context *context = callee->global.module->context;
  for (uint32_t i = 0; i < callee->num_arguments; i++) {
    const irv_attr_set *set = irv_attrs_of_parameter(attrs, i);
    if (irv_type_is_pointer(irv_function_argument(callee, i)->type) &&
        !irv_attr_has(set, IRV_ATTR_DEREFERENCEABLE))
      attrs = irv_attr_list_with(
          context, attrs, IRV_ON_PARAMETER, i,
          irv_attr_set_add(context, set, (irv_attr){IRV_ATTR_DEREFERENCEABLE, .number = 1}));
  }
  return attrs;
}

sim_call irv_sim_describe_call(const irv_inst *inst) {
  const irv_function *callee = irv_call_function(inst);
  sim_call call = {
      inst,
      callee,
      {inst->op.attrs, callee ? callee->global.props.attrs : irv_attrs_of_assembly(inst)},
      irv_call_effects(inst)};
  const irv_library_function *row =
      callee && !callee->first && !callee->intrinsic ? irv_library_function_of(inst) : NULL;
  if (!row) return call;
  call.library = row;
  call.attrs[1] = with_strings(row, callee, irv_with_library_attrs(row, callee, call.attrs[1]));
  if (!inst->op.bundles) call.effects &= irv_attr_effects(irv_attrs_of_function(call.attrs[1]));
  return call;
}

bool irv_sim_call_has(const sim_call *call, irv_attr_kind kind) {
  return irv_call_has_attr(call->inst, kind) ||
         irv_attr_has(irv_attrs_of_function(call->attrs[1]), kind);
}

static irv_facts argument_facts(const sim_call *call, uint32_t index) {
  const irv_layout *layout = call->inst->block->function->global.module->layout;
  return irv_facts_of(layout, irv_attrs_of_parameter(call->attrs[0], index),
                      irv_attrs_of_parameter(call->attrs[1], index));
}

irv_access irv_sim_argument_access(const sim_call *call, uint32_t index) {
  const irv_facts facts = argument_facts(call, index);
  if (facts.byval) return IRV_ACCESS_READ;
  return facts.promises.allowed & irv_effects_at(call->effects, IRV_MEMORY_ARGUMENT);
}

unsigned irv_sim_argument_captures(const sim_call *call, uint32_t index) {
  const irv_facts facts = argument_facts(call, index);
  // What writes nothing and cannot throw can let a pointer out only in its result.
  const bool is_confined =
      !(call->effects & IRV_EFFECTS_WRITE) && irv_sim_call_has(call, IRV_ATTR_NOUNWIND) &&
      irv_sim_call_has(call, IRV_ATTR_WILLRETURN) && irv_type_is_void(call->inst->value.type);
  return facts.byval || is_confined ? 0 : facts.promises.captures;
}

bool irv_sim_callee_has_changed(sim_prover *p, const irv_function *source,
                                const irv_function *target) {
  if (!source || !target || source == target || !source->first || !target->first) return false;
  if (!(irv_map_at(&p->callees, source)->number & COMPARED))
    irv_map_at(&p->callees, source)->number |=
        irv_same_function(source, target) ? COMPARED : COMPARED | CHANGED;
  return irv_map_at(&p->callees, source)->number & CHANGED;
}

static bool holds_undef(const irv_value *value) {
  bool holds = value->kind == IRV_VALUE_UNDEF;
  const bool has_parts = irv_is_uniqued(value) || value->kind == IRV_VALUE_VARIABLE;
  // What a variable holds is looked at only where it is plain, for it may lead back to itself.
  for (uint32_t i = 0; has_parts && !holds && i < value->num_operands; i++) {
    const irv_value *part = irv_operand(value, i);
    holds = part && !irv_is_global(part) && holds_undef(part);
  }
  return holds;
}

static bool is_allocator(const irv_inst *call) {
  const irv_library_function *row = irv_library_function_of(call);
  return row && (row->meaning == IRV_LIBRARY_ALLOCATOR || row->meaning == IRV_LIBRARY_UNKNOWN) &&
         irv_type_is_pointer(call->value.type);
}

static bool inst_makes_undef(const irv_inst *inst, irv_function_list *work, irv_map *seen) {
  if (inst->op.code == IRV_OP_ALLOCA) return true;
  if (inst->op.code == IRV_OP_STORE) {
    const irv_type *type = irv_inst_operand(inst, 0)->type;
    if (irv_type_is_aggregate(type) || irv_type_scalar(type)->bits % 8) return true;
  }
  for (uint32_t i = 0; i < inst->value.num_operands; i++)
    if (irv_is_constant(irv_inst_operand(inst, i)) && holds_undef(irv_inst_operand(inst, i)))
      return true;
  if (!irv_inst_is_call(inst)) return false;
  const irv_function *callee = irv_call_function(inst);
  if (callee && callee->first && irv_map_add(seen, callee)) IRV_PUSH(*work, callee);
  return !callee || (!callee->first && is_allocator(inst));
}

bool irv_sim_callee_makes_undef(sim_prover *p, const sim_call *call) {
  const irv_function *callee = call->callee;
  if (!callee || !callee->first) return !callee || is_allocator(call->inst);
  if (irv_map_at(&p->callees, callee)->number & SURVEYED)
    return irv_map_at(&p->callees, callee)->number & MAKES_UNDEF;
  irv_function_list work = {0};
  irv_map seen = {0};
  IRV_PUSH(work, callee);
  bool makes = false;
  while (work.count && !makes) {
    const irv_function *function = IRV_POP(work);
    IRV_FOR_EACH_BLOCK (block, function)
      IRV_FOR_EACH_INST (inst, block) makes = makes || inst_makes_undef(inst, &work, &seen);
  }
  IRV_VEC_FREE(work);
  irv_map_free(&seen);
  irv_map_at(&p->callees, callee)->number |= makes ? SURVEYED | MAKES_UNDEF : SURVEYED;
  return makes;
}

// A call that says nothing of how it passes a value follows its callee.
static const irv_attr_set *abi_of(const irv_inst *call, uint32_t index) {
  const irv_function *callee = irv_call_function(call);
  const irv_attr_set *own = irv_attrs_of_parameter(call->op.attrs, index);
  return callee && irv_same_abi(own, NULL)
             ? irv_attrs_of_parameter(callee->global.props.attrs, index)
             : own;
}

static bool suits_callee(const irv_inst *call) {
  const irv_function *callee = irv_call_function(call);
  return callee && callee->first && irv_global_is_local(&callee->global) &&
         callee->global.props.calling_convention == call->op.calling_convention;
}

static bool is_consistent(const irv_inst *call) {
  const irv_function *callee = irv_call_function(call);
  return !callee || callee->global.props.calling_convention == call->op.calling_convention;
}

bool irv_sim_same_call_shape(const irv_inst *source, const irv_inst *target) {
  const irv_operation *a = &source->op, *b = &target->op;
  bool same = a->type == b->type && a->bundles == b->bundles && !(b->flags & ~a->flags) &&
              irv_call_num_arguments(source) == irv_call_num_arguments(target) &&
              (a->calling_convention == b->calling_convention ||
               (suits_callee(source) && suits_callee(target))) &&
              (is_consistent(target) || !is_consistent(source)) &&
              (a->tail == IRV_TAIL_MUST) == (b->tail == IRV_TAIL_MUST) &&
              irv_same_abi(irv_attrs_of_result(a->attrs), irv_attrs_of_result(b->attrs)) &&
              (irv_is_builtin_call(source) || !irv_is_builtin_call(target));
  for (uint32_t i = 0; same && i < irv_call_num_arguments(source); i++)
    same = irv_same_abi(abi_of(source, i), abi_of(target, i));
  return same;
}

bool irv_sim_attr_follows(const irv_attr *attr, const irv_attr_set *known) {
  const irv_attr *old = attr->kind == IRV_ATTR_STRING ? irv_attr_find_string(known, attr->key->data)
                                                      : irv_attr_find(known, attr->kind);
  switch (attr->kind) {
  case IRV_ATTR_MEMORY:
  case IRV_ATTR_CAPTURES: return old && !(old->number & ~attr->number);
  case IRV_ATTR_NOFPCLASS: return old && !(attr->number & ~old->number);
  case IRV_ATTR_DEREFERENCEABLE_OR_NULL:
    if (irv_attr_number(known, IRV_ATTR_DEREFERENCEABLE) >= attr->number) return true;
    return old && old->number >= attr->number;
  case IRV_ATTR_ALIGN:
  case IRV_ATTR_DEREFERENCEABLE: return old && old->number >= attr->number;
  case IRV_ATTR_READONLY:
  case IRV_ATTR_WRITEONLY: return old || irv_attr_has(known, IRV_ATTR_READNONE);
  case IRV_ATTR_MUSTPROGRESS: return old || irv_attr_has(known, IRV_ATTR_WILLRETURN);
  case IRV_ATTR_NOBUILTIN:
  case IRV_ATTR_CONVERGENT: return true;
  default: return old && irv_attr_equal(attr, old);
  }
}

const irv_attr_set *irv_sim_new_value_attrs(sim_prover *p, const irv_attr_set *claimed,
                                            const irv_attr_set *known, const irv_attr_set *also) {
  const irv_attr_set *added = NULL;
  for (uint32_t i = 0; claimed && claimed != known && i < claimed->count; i++) {
    const irv_attr *attr = &claimed->items[i];
    if (irv_attr_meaning_of(attr->kind) != IRV_MEANS_VALUE || irv_sim_attr_follows(attr, known) ||
        irv_sim_attr_follows(attr, also))
      continue;
    if (attr->kind == IRV_ATTR_WRITABLE ||
        (attr->kind == IRV_ATTR_DEREFERENCEABLE && irv_attr_has(claimed, IRV_ATTR_WRITABLE)))
      irv_sim_fail(p, "an added writable");
    added = irv_attr_set_add(irv_function_type(p->task->source)->context, added, *attr);
  }
  return added;
}

const irv_attr_list *irv_sim_declared_attrs(const irv_inst *target) {
  const irv_function *callee = irv_call_function(target);
  return callee && !irv_is_followed(callee) && !callee->intrinsic ? callee->global.props.attrs
                                                                  : NULL;
}

// Says whether a claim follows from what the call may do, or from the parameter of an inlined
// function that the argument is based on.
static bool follows_otherwise(const sim_prover *p, const sim_state *state, const sim_call *source,
                              const irv_attr *attr, const sim_value *argument, uint32_t index) {
  const irv_access access = argument ? irv_sim_argument_access(source, index) : IRV_ACCESS_NONE;
  sim_set readonly = argument && argument->count == 1 && argument->at[0]->provenance
                         ? argument->at[0]->provenance->must
                         : (sim_set){0};
  sim_set_intersect(&readonly, &state->active);
  switch (attr->kind) {
  case IRV_ATTR_NOUNWIND:
  case IRV_ATTR_NORETURN: return true;
  case IRV_ATTR_MEMORY: return !(source->effects & ~attr->number);
  case IRV_ATTR_NOFREE: return !(source->effects & IRV_EFFECTS_WRITE);
  case IRV_ATTR_WILLRETURN: return irv_sim_call_has(source, attr->kind);
  case IRV_ATTR_READNONE: return access == IRV_ACCESS_NONE;
  case IRV_ATTR_WRITEONLY: return !(access & IRV_ACCESS_READ);
  case IRV_ATTR_READONLY:
    return !(access & IRV_ACCESS_WRITE) || sim_set_meets(&readonly, &p->roots.readonly);
  case IRV_ATTR_CAPTURES: return !(irv_sim_argument_captures(source, index) & ~attr->number);
  default: return false;
  }
}

// Says whether an attribute of the target's declaration only says what that allocator of the
// library is.
static bool describes_allocator(const sim_call *source, const irv_inst *target,
                                const irv_attr *attr, uint32_t place) {
  const irv_library_function *row = source->library;
  if (!row || row->meaning != IRV_LIBRARY_ALLOCATOR || !row->signature) return false;
  const irv_allocator allocator = irv_allocator_of(row, source->inst);
  switch (attr->kind) {
  case IRV_ATTR_ALLOCKIND:
  case IRV_ATTR_ALLOCSIZE:
    return !irv_invented_attribute(source->callee, irv_call_function(target));
  case IRV_ATTR_ALLOCPTR: return (int)place == allocator.freed;
  case IRV_ATTR_ALLOCALIGN: return (int)place == allocator.align;
  case IRV_ATTR_STRING:
    return irv_symbol_is(attr->key, "alloc-family") && attr->text &&
           irv_allocator_family(attr->text->data) == allocator.family;
  default: return false;
  }
}

const char *irv_sim_unfounded_attr(const sim_prover *p, const sim_state *state,
                                   const sim_call *source, const irv_inst *target,
                                   const sim_value *const *arguments) {
  const irv_attr_list *const lists[] = {target->op.attrs, irv_sim_declared_attrs(target)};
  const uint32_t count = irv_call_num_arguments(target);
  for (size_t list = 0; list < IRV_COUNT_OF(lists); list++) {
    const char *unsupported = irv_unsupported_attribute(lists[list]);
    if (!unsupported) unsupported = irv_unsupported_attribute(source->attrs[list]);
    if (unsupported) return unsupported;
    for (uint32_t place = 0; lists[list] && place < count + 2; place++) {
      const irv_attr_set *sets[3];
      for (size_t i = 0; i < 3; i++) {
        const irv_attr_list *attrs = i < 2 ? source->attrs[i] : lists[list];
        sets[i] = place < count    ? irv_attrs_of_parameter(attrs, place)
                  : place == count ? irv_attrs_of_function(attrs)
                                   : irv_attrs_of_result(attrs);
      }
      for (uint32_t i = 0; sets[2] && sets[2] != sets[list] && i < sets[2]->count; i++) {
        const irv_attr *attr = &sets[2]->items[i];
        const irv_attr_meaning meaning = irv_attr_meaning_of(attr->kind);
        if ((meaning == IRV_MEANS_BEHAVIOUR || meaning == IRV_MEANS_UNCHECKED) &&
            !irv_sim_attr_follows(attr, sets[0]) && !irv_sim_attr_follows(attr, sets[1]) &&
            !(list && describes_allocator(source, target, attr, place)) &&
            !follows_otherwise(p, state, source, attr, place < count ? arguments[place] : NULL,
                               place))
          return irv_attr_kinds[attr->kind].name;
      }
    }
  }
  return NULL;
}
