#include "generator/engine/helpers.h"

#include "generator/engine/arithmetic.h"
#include "generator/engine/branches.h"
#include "generator/engine/calls.h"
#include "generator/engine/facts.h"
#include "generator/engine/pointers.h"
#include "generator/engine/types.h"
#include "generator/engine/variants.h"
#include "ir/core/call.h"
#include "ir/core/clone.h"

enum { MAX_DEPTH = 2, FASTCC = 8, DEEPEST_RECURSION = 3 };

static const irv_type *argument_object(const irv_gen *g) {
  return irv_type_array(irv_type_int(g->context, 64), IRV_GEN_ARGUMENT_EXTENT / 8);
}

static irv_value *argument_for(irv_gen *g, const irv_type *type, unsigned fuel) {
  if (!irv_type_is_pointer(type)) return irv_gen_operand(g, type, fuel, 35);
  const irv_type *needed = argument_object(g);
  irv_gen_slot slot = irv_gen_address(g, needed, true, 0);
  if (slot.align < IRV_GEN_ARGUMENT_ALIGN) slot = irv_gen_add_argument(g, type);
  if (slot.value) return slot.value;
  irv_value *local = irv_gen_local(g, needed).value;
  irv_as_inst(local)->op.align = irv_align_of_bytes(2 * IRV_GEN_ARGUMENT_ALIGN);
  return local;
}

// The function takes a depth as its first argument, and calls itself with one less until the low
// bits are zero.
static void write_recursion(irv_gen *g, const irv_symbol *name, unsigned fuel) {
  irv_gen_body *body = &g->body;
  const irv_type *result = body->result;
  irv_value *depth = irv_gen_add_argument(g, irv_type_int(g->context, 32)).value;
  irv_value *carried = irv_gen_add_argument(g, result).value;
  irv_value *left = irv_gen_emit_by(g, IRV_OP_AND, 0, depth, DEEPEST_RECURSION);
  irv_value *ended = irv_build_compare(body->at, IRV_ICMP_EQ, 0, left, irv_const_null(left->type));
  irv_block *base = irv_block_create(g->context), *step = irv_block_create(g->context);
  irv_gen_keep(g, irv_build_cond_br(body->at, ended, base, step));
  const size_t scope = body->scope.count;
  irv_gen_enter(g, base);
  irv_gen_return(g, 0);
  body->scope.count = scope;
  irv_gen_enter(g, step);
  irv_value *arguments[IRV_GEN_MAX_ARGUMENTS] = {irv_gen_emit_by(g, IRV_OP_SUB, 0, left, 1)};
  arguments[1] = irv_gen_sequence(g, result, fuel);
  irv_function *self = irv_gen_seal(g, name);
  for (uint32_t i = 2; i < body->num_arguments; i++) arguments[i] = body->arguments[i].value;
  irv_value *value =
      irv_gen_keep(g, irv_build_call(body->at, self, arguments, self->num_arguments));
  if (irv_gen_percent(g, 65)) {
    irv_value *term = irv_gen_percent(g, 50) ? carried : irv_gen_operand(g, result, 0, 60);
    value = irv_gen_emit_binary(g, irv_gen_binary_opcode(g, result, true), value, term);
  }
  irv_gen_keep(g, irv_build_ret(body->at, value));
}

static void choose_linkage(irv_gen *g, irv_function *function, bool recursive) {
  static const irv_linkage linkages[] = {
      IRV_LINKAGE_INTERNAL,     IRV_LINKAGE_INTERNAL, IRV_LINKAGE_INTERNAL, IRV_LINKAGE_INTERNAL,
      IRV_LINKAGE_INTERNAL,     IRV_LINKAGE_PRIVATE,  IRV_LINKAGE_EXTERNAL, IRV_LINKAGE_EXTERNAL,
      IRV_LINKAGE_LINKONCE_ODR, IRV_LINKAGE_WEAK};
  static const irv_attr_kind hints[] = {IRV_ATTR_NOINLINE, IRV_ATTR_NOINLINE,
                                        IRV_ATTR_ALWAYSINLINE};
  irv_global_properties *props = &function->global.props;
  props->linkage = IRV_GEN_PICK(g, linkages);
  if (irv_gen_percent(g, 50)) props->unnamed_addr = IRV_ADDRESS_UNNAMED;
  if (!recursive && irv_gen_percent(g, 10)) props->calling_convention = FASTCC;
  if (irv_gen_percent(g, 40)) {
    const irv_attr hint = {IRV_GEN_PICK(g, hints)};
    irv_gen_add_attr(g, &props->attrs, IRV_ON_FUNCTION, 0, hint);
  }
}

// Passes a pointer argument's object by value, now and then.
static void copy_arguments(irv_gen *g, irv_function *function) {
  const irv_attr_list **list = &function->global.props.attrs;
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    if (!irv_type_is_pointer(irv_function_argument(function, i)->type) || irv_gen_percent(g, 85))
      continue;
    irv_gen_add_attr(g, list, IRV_ON_PARAMETER, i,
                     (irv_attr){IRV_ATTR_BYVAL, .type = argument_object(g)});
    irv_gen_add_attr(g, list, IRV_ON_PARAMETER, i,
                     (irv_attr){IRV_ATTR_ALIGN, .number = IRV_GEN_ARGUMENT_ALIGN});
  }
}

static irv_function *write_helper(irv_gen *g, const irv_type *result, unsigned fuel) {
  const irv_gen_body caller = g->body;
  const irv_gen_features focus = g->focus;
  const bool careful = g->careful;
  g->focus &= ~(irv_gen_features)IRV_GEN_HELPERS;
  g->careful |= irv_gen_percent(g, 70);
  const irv_symbol *name = irv_gen_own_name(g, "h");
  irv_gen_open(g, result, caller.call_depth + 1);
  const bool recursive =
      irv_gen_handles(result) && !irv_type_is_pointer(result) && irv_gen_percent(g, 15);
  if (recursive)
    write_recursion(g, name, fuel);
  else
    irv_gen_return(g, IRV_MAX(fuel, 1));
  irv_gen_seal(g, name);
  irv_function *function = irv_gen_close(g);
  choose_linkage(g, function, recursive);
  if (!recursive && irv_gen_has(g, IRV_GEN_FACTS)) irv_gen_add_signature_facts(g, function);
  if (!recursive) copy_arguments(g, function);
  g->body = caller;
  g->focus = focus;
  g->careful = careful;
  if (g->num_helpers < IRV_GEN_MAX_HELPERS) g->helpers[g->num_helpers++] = function;
  return function;
}

// Returns a copy of a function with one instruction changed. Nothing that steers a branch is, since
// the copy must still end.
static irv_function *near_duplicate(irv_gen *g, const irv_function *original) {
  irv_function *copy = irv_function_clone(original, g->module);
  irv_value_set_name(irv_function_value(copy), irv_gen_own_name(g, "h"));
  irv_block *block = copy->last;
  size_t count = 0;
  IRV_FOR_EACH_INST (inst, block) {
    if (irv_inst_is_call(inst) && irv_call_function(inst) == copy) return copy;
    count++;
  }
  irv_inst *inst = block->first;
  for (size_t skip = irv_gen_below(g, count - 1); skip; skip--) inst = inst->next;
  irv_gen_tweak(g, inst);
  return copy;
}

static irv_value *call_helper(irv_gen *g, irv_function *helper, unsigned fuel) {
  const irv_type *type = irv_function_type(helper);
  irv_value *arguments[IRV_GEN_MAX_ARGUMENTS];
  for (uint32_t i = 0; i < type->num_members; i++)
    arguments[i] = argument_for(g, type->members[i], irv_gen_share(g, &fuel));
  irv_value *call = irv_gen_emit_call(g, helper, arguments);
  // How an argument is passed must be said at the call too.
  for (uint32_t i = 0; i < type->num_members; i++) {
    const irv_attr_set *set = irv_attrs_of_parameter(helper->global.props.attrs, i);
    const irv_attr_list **list = &irv_as_inst(call)->op.attrs;
    if (irv_attr_has(set, IRV_ATTR_BYVAL))
      *list = irv_attr_list_with(g->context, *list, IRV_ON_PARAMETER, i, set);
  }
  return call;
}

// Makes a call one of either its callee or that function's near-duplicate.
static void make_indirect(irv_gen *g, irv_inst *call, irv_function *helper) {
  irv_value *condition = irv_gen_add_argument(g, g->bool_type).value;
  if (!condition) return;
  irv_value *other = irv_function_value(near_duplicate(g, helper));
  irv_set_operand(&call->value, call->value.num_operands - 1,
                  irv_build_select(irv_before(call), condition, irv_function_value(helper), other));
}

irv_value *irv_gen_helper_result(irv_gen *g, const irv_type *type, unsigned fuel) {
  if (g->body.call_depth >= MAX_DEPTH) return NULL;
  irv_function *helper = g->num_helpers ? g->helpers[irv_gen_below(g, g->num_helpers)] : NULL;
  if (helper && irv_function_type(helper)->element == type && irv_gen_percent(g, 60))
    return call_helper(
        g, irv_gen_maybe(g, IRV_GEN_VARIANTS, 50) ? near_duplicate(g, helper) : helper, fuel / 2);
  const unsigned outside = irv_gen_below(g, fuel / 3 + 1);
  helper = write_helper(g, type, fuel - outside);
  irv_value *value = call_helper(g, helper, outside);
  if (irv_gen_maybe(g, IRV_GEN_ADDRESSES, 25)) make_indirect(g, irv_as_inst(value), helper);
  if (!irv_gen_handles(type) || irv_type_is_pointer(type) || irv_gen_percent(g, 65)) return value;
  // A second call, so that what holds at one call site does not hold at all of them.
  if (irv_gen_maybe(g, IRV_GEN_VARIANTS, 60)) helper = near_duplicate(g, helper);
  irv_value *second = call_helper(g, helper, 0);
  return irv_gen_emit_binary(g, irv_gen_binary_opcode(g, type, true), value, second);
}

void irv_gen_helper_effect(irv_gen *g, unsigned fuel) {
  irv_gen_helper_result(g, irv_type_simple(g->context, IRV_TYPE_VOID), fuel);
}
