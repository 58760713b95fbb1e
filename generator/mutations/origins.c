// Edits of what a function starts from: where an argument's value comes from, and what the globals
// that it names promise.
#include "generator/mutations/editor.h"

#include "ir/core/clone.h"

enum { MOST_ARGUMENTS = 6, LONGEST_INITIALISER = 64 };

// The first instruction after those that must stay in the entry block.
static irv_inst *start_of(const irv_function *function) {
  irv_inst *inst = function->first->first;
  while (inst->op.code == IRV_OP_ALLOCA) inst = inst->next;
  return inst;
}

// Nothing can be put right after a phi that another follows.
static void define_by_phi(irv_editor *e, irv_value *argument) {
  irv_block *entry = e->function->first, *rest = irv_block_split(start_of(e->function));
  irv_build_br(irv_at_end(entry), rest);
  irv_value *second = irv_build_phi(irv_before(rest->first), argument->type);
  irv_value *phi = irv_build_phi(irv_before(rest->first), argument->type);
  irv_replace_all_uses(argument, phi);
  irv_phi_add(irv_as_inst(phi), argument, entry);
  irv_phi_add(irv_as_inst(second), argument, entry);
}

// Nor after an invoke, whose value is there on one edge only.
static void define_by_invoke(irv_editor *e, irv_value *argument) {
  irv_function *source = irv_function_create(e->function->global.module, "source",
                                             irv_type_function(argument->type, NULL, 0, false));
  irv_value *call = irv_build_call(irv_before(start_of(e->function)), source, NULL, 0);
  irv_replace_all_uses(argument, call);
  irv_call_to_invoke(e, irv_as_inst(call));
}

// A constant that is no number: it matches where a pass asks for any constant, and does not fold.
static irv_value *address_as_integer(irv_editor *e, const irv_type *type) {
  irv_value *variable = irv_external_variable(e, "object", irv_type_int(e->context, 8));
  return irv_const_expression(&(irv_operation){IRV_OP_PTRTOINT}, type, &variable, 1);
}

static bool offer_origins(irv_editor *e, uint32_t index) {
  irv_value *argument = irv_function_argument(e->function, index);
  const irv_type *type = argument->type;
  if (!argument->uses || (!irv_type_is_int_like(type) && !irv_type_is_float_like(type) &&
                          !irv_type_is_pointer_like(type)))
    return false;
  for (uint32_t i = 0; i < index; i++)
    if (irv_function_argument(e->function, i)->type == type)
      IRV_OFFER(e, irv_replace_all_uses(argument, irv_function_argument(e->function, i)));
  if (!irv_type_is_pointer_like(type))
    IRV_OFFER(e, irv_replace_all_uses(argument, irv_const_null(type)));
  if (irv_type_is_int_like(type))
    IRV_OFFER(e, irv_replace_all_uses(argument, irv_const_all_ones(type)));
  if (irv_type_is_int(type))
    IRV_OFFER(e, irv_replace_all_uses(argument, address_as_integer(e, type)));
  if (!irv_is_open(start_of(e->function))) return false;
  IRV_OFFER(e, define_by_phi(e, argument));
  if (irv_may_invoke(e->function)) IRV_OFFER(e, define_by_invoke(e, argument));
  return false;
}

bool irv_edit_origins(irv_editor *e) {
  for (uint32_t i = 0; i < IRV_MIN(e->function->num_arguments, MOST_ARGUMENTS); i++)
    if (offer_origins(e, i)) return true;
  return false;
}

// Other functions share a global, so this one gets a copy of its own, which is returned.
static irv_global *take_copy(irv_editor *e, const irv_global *shared) {
  irv_module *module = shared->module;
  irv_global *copy;
  if (irv_as_function(&shared->value)) {
    copy = &irv_function_clone(irv_as_function(&shared->value), module)->global;
  } else {
    copy = irv_global_create(module, IRV_VALUE_VARIABLE, shared->value.name, shared->value_type,
                             shared->value.type->address_space);
    copy->props = shared->props;
    irv_set_operand(&copy->value, 0, irv_global_target(shared));
  }
  copy->props.comdat = NULL;
  irv_cloner cloner = {0};
  irv_cloner_set(&cloner, &shared->value, &copy->value);
  IRV_FOR_EACH_INST_OF(inst, e->function) {
    for (uint32_t i = 0; i < inst->value.num_operands; i++)
      irv_set_operand(&inst->value, i, irv_cloner_value(&cloner, irv_inst_operand(inst, i)));
  }
  irv_cloner_free(&cloner);
  return copy;
}

static void set_linkage(irv_global *global, irv_linkage linkage) {
  global->props.linkage = linkage;
  global->props.dso_local = irv_global_is_local(global);
}

static void set_element(irv_editor *e, const irv_global *variable, uint64_t index, int64_t number) {
  const irv_value *old = irv_global_target(variable);
  irv_value *elements[LONGEST_INITIALISER];
  for (uint64_t i = 0; i < old->type->count; i++)
    elements[i] =
        i == index ? irv_const_int(old->type->element, number) : irv_const_element(old, i);
  irv_set_operand(&take_copy(e, variable)->value, 0, irv_const_aggregate(old->type, elements));
}

// In a string these are an early end, no end, a byte that is negative as a char, and a format.
static bool offer_contents(irv_editor *e, const irv_global *variable) {
  static const int64_t numbers[] = {0, 1, -128, '%'};
  const irv_type *type = variable->value_type;
  if (type->kind != IRV_TYPE_ARRAY || !irv_type_is_int(type->element) ||
      type->count > LONGEST_INITIALISER || !irv_const_element(irv_global_target(variable), 0))
    return false;
  for (uint64_t i = 0; i < type->count; i++)
    for (size_t k = 0; (i < 2 || i + 2 >= type->count) && k < IRV_COUNT_OF(numbers); k++)
      IRV_OFFER(e, set_element(e, variable, i, numbers[k]));
  return false;
}

// With the first two, another definition may take this one's place.
static const irv_linkage linkages[] = {IRV_LINKAGE_WEAK, IRV_LINKAGE_LINKONCE_ODR,
                                       IRV_LINKAGE_EXTERNAL, IRV_LINKAGE_INTERNAL};

static bool offer_for_global(irv_editor *e, const irv_global *global) {
  const bool is_variable = global->value.kind == IRV_VALUE_VARIABLE;
  if (irv_global_is_declaration(global)) {
    if (is_variable) IRV_OFFER(e, set_linkage(take_copy(e, global), IRV_LINKAGE_EXTERN_WEAK));
    return false;
  }
  for (size_t i = 0; i < IRV_COUNT_OF(linkages); i++)
    if (linkages[i] != global->props.linkage)
      IRV_OFFER(e, set_linkage(take_copy(e, global), linkages[i]));
  // Its address escapes.
  if (irv_global_is_local(global) && irv_is_open(e->inst))
    IRV_OFFER(e,
              irv_call_declared(e, irv_before(e->inst), "use", NULL, &take_copy(e, global)->value));
  if (!is_variable) return false;
  if (global->props.is_constant) IRV_OFFER(e, take_copy(e, global)->props.is_constant = false);
  IRV_OFFER(e, take_copy(e, global)->props.externally_initialized = true);
  IRV_OFFER(e, take_copy(e, global)->props.align = irv_align_of_bytes(1));
  return offer_contents(e, global);
}

bool irv_edit_globals(irv_editor *e) {
  irv_global *own = &e->function->global;
  // Its own linkage counts as at its first instruction. Neither lets a pass delete it.
  if (e->inst == e->function->first->first && !own->value.uses) {
    IRV_OFFER(e, set_linkage(own, IRV_LINKAGE_WEAK));
    IRV_OFFER(e, set_linkage(own, IRV_LINKAGE_WEAK_ODR));
  }
  for (uint32_t i = 0; i < e->inst->value.num_operands; i++) {
    const irv_value *operand = irv_inst_operand(e->inst, i);
    if (operand->kind == IRV_VALUE_EXPR) operand = irv_operand(operand, 0);
    const bool is_editable =
        operand->kind == IRV_VALUE_VARIABLE || operand->kind == IRV_VALUE_FUNCTION;
    if (is_editable && operand != &own->value && offer_for_global(e, irv_as_global(operand)))
      return true;
  }
  return false;
}
