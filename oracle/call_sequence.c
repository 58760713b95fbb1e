#include "oracle/call_sequence.h"

#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/support/alloc.h"
#include "oracle/callers.h"
#include "oracle/interp/program.h"
#include "oracle/model/attributes.h"
#include "oracle/model/interface.h"
#include "oracle/model/linkage.h"
#include "oracle/refine.h"

enum { MAX_WRITERS = 6, LEAST_CALLS = 6, LEAST_ROUNDS = 2 };

typedef IRV_VEC(const irv_value *) value_list;

static void reach(value_list *list, irv_map *seen, const irv_value *value) {
  if (value && irv_is_constant(value) && value->num_operands && irv_map_add(seen, value))
    IRV_PUSH(*list, value);
}

// Lists the constants, globals among them, that a function leads to, the nearest first, and adds
// them to `seen`.
static value_list constants_behind(const irv_function *root, irv_map *seen) {
  value_list list = {0};
  reach(&list, seen, irv_function_value(root));
  for (size_t i = 0; i < list.count; i++) {
    const irv_value *value = list.items[i];
    const irv_function *function = irv_as_function(value);
    for (uint32_t k = 0; k < value->num_operands; k++) reach(&list, seen, irv_operand(value, k));
    for (const irv_block *block = function ? function->first : NULL; block; block = block->next)
      IRV_FOR_EACH_INST (inst, block)
        for (uint32_t k = 0; k < inst->value.num_operands; k++)
          reach(&list, seen, irv_inst_operand(inst, k));
  }
  return list;
}

// Says whether both sides have the function, and take the same call of it.
static bool can_be_called(const irv_function *function, const irv_module *target) {
  const irv_function *counterpart = irv_definition_in(function, target);
  const irv_type *type = irv_function_type(function);
  bool can = counterpart && irv_function_type(counterpart) == type && irv_is_followed(function) &&
             irv_is_followed(counterpart) && irv_refine_stands_alone(counterpart) &&
             !irv_unsupported_attribute(function->global.props.attrs);
  for (size_t i = 0; can && i < type->num_members; i++)
    can = !irv_unsupported_type(target->layout, type->members[i]);
  return can;
}

typedef struct writers {
  irv_function_list list;
  irv_map seen;
  const irv_module *target;
  const irv_map *only; // or NULL
} writers;

static void add_writer(writers *w, const irv_function *function) {
  if (w->list.count == MAX_WRITERS || (w->only && !irv_map_find(w->only, function)) ||
      !irv_map_add(&w->seen, function))
    return;
  if (irv_refine_stands_alone(function)) {
    if (can_be_called(function, w->target)) IRV_PUSH(w->list, function);
    return;
  }
  irv_callers callers = {0};
  irv_find_outer_callers(function, &callers);
  for (size_t i = 0; i < callers.count; i++) add_writer(w, callers.items[i]);
  IRV_VEC_FREE(callers);
}

// Adds the functions that do more with an address than load from it. Constants nest no deeper than
// the parser allows, and a getelementptr instruction is not followed past another.
static void add_writers_through(writers *w, const irv_value *address) {
  IRV_FOR_EACH_USE (use, address) {
    const irv_inst *inst = irv_as_inst(use->user);
    if (use->user->kind == IRV_VALUE_EXPR ||
        (inst && inst->op.code == IRV_OP_GEP && irv_is_constant(address)))
      add_writers_through(w, use->user);
    else if (inst && inst->op.code != IRV_OP_LOAD)
      add_writer(w, inst->block->function);
  }
}

static irv_function_list writers_for(const irv_function *source, const irv_module *target,
                                     bool only_reached) {
  irv_map reached = {0};
  writers w = {.target = target, .only = only_reached ? &reached : NULL};
  value_list constants = constants_behind(source, &reached);
  for (size_t i = 0; i < constants.count; i++) {
    const irv_global *global = irv_as_global(constants.items[i]);
    if (global && global->value.kind == IRV_VALUE_VARIABLE && irv_global_is_local(global) &&
        !global->props.is_constant)
      add_writers_through(&w, &global->value);
  }
  IRV_VEC_FREE(constants);
  irv_map_free(&w.seen);
  irv_map_free(&reached);
  return w.list;
}

static const irv_attr_set *attrs_meaning(irv_context *context, const irv_attr_set *set,
                                         irv_attr_meaning meaning) {
  const irv_attr_set *kept = NULL;
  for (uint32_t i = 0; set && i < set->count; i++)
    if (irv_attr_meaning_of(set->items[i].kind) == meaning &&
        set->items[i].kind != IRV_ATTR_WRITABLE)
      kept = irv_attr_set_add(context, kept, set->items[i]);
  return kept;
}

typedef struct builder {
  irv_function *function;
  irv_block *block;
  size_t next; // argument
} builder;

// Returns the next argument, which takes `name`, a text on the heap.
static irv_value *take_argument(builder *b, char *name, const irv_attr_set *attrs) {
  irv_global *global = &b->function->global;
  irv_value *argument = irv_function_argument(b->function, b->next);
  global->props.attrs = irv_attr_list_with(global->module->context, global->props.attrs,
                                           IRV_ON_PARAMETER, b->next++, attrs);
  irv_value_set_name_text(argument, name);
  free(name);
  return argument;
}

// Calls `callee`, which stands for the source's `model`, with arguments that suit the model.
static irv_value *add_call(builder *b, const irv_function *model, const irv_function *callee,
                           const char *prefix) {
  irv_context *context = callee->global.module->context;
  irv_value **arguments = IRV_NEW_ARRAY(irv_value *, model->num_arguments + 1);
  const irv_attr_list *own = callee->global.props.attrs;
  const irv_attr_list *passing =
      irv_attr_list_with(context, NULL, IRV_ON_RESULT, 0,
                         attrs_meaning(context, irv_attrs_of_result(own), IRV_MEANS_ABI));
  for (size_t i = 0; i < model->num_arguments; i++) {
    const irv_symbol *name = irv_function_argument(model, i)->name;
    const irv_attr_set *claims = irv_attrs_of_parameter(model->global.props.attrs, i);
    arguments[i] = take_argument(
        b, name ? irv_format("%s%s", prefix, name->data) : irv_format("%sarg%zu", prefix, i),
        attrs_meaning(context, claims, IRV_MEANS_VALUE));
    passing =
        irv_attr_list_with(context, passing, IRV_ON_PARAMETER, i,
                           attrs_meaning(context, irv_attrs_of_parameter(own, i), IRV_MEANS_ABI));
  }
  irv_value *call =
      irv_build_call(irv_at_end(b->block), (irv_function *)callee, arguments, model->num_arguments);
  irv_as_inst(call)->op.attrs = passing;
  free((void *)arguments);
  return call;
}

// The `number`th call, of @set say, is made if the argument %callNUMBER.set is true.
static void add_optional_call(builder *b, const irv_function *model, size_t number) {
  const irv_module *module = b->function->global.module;
  const irv_symbol *name = model->global.value.name;
  char *prefix = irv_format("call%zu.%s.", number, name ? name->data : "unnamed");
  irv_value *is_made =
      take_argument(b, irv_format("%.*s", (int)strlen(prefix) - 1, prefix),
                    irv_attr_set_add(module->context, NULL, (irv_attr){IRV_ATTR_NOUNDEF}));
  irv_block *calling = irv_block_append(b->function, NULL);
  irv_block *rest = irv_block_append(b->function, NULL);
  irv_build_cond_br(irv_at_end(b->block), is_made, calling, rest);
  b->block = calling;
  add_call(b, model, irv_definition_in(model, module), prefix);
  irv_build_br(irv_at_end(calling), rest);
  b->block = rest;
  free(prefix);
}

static const irv_type *type_of_sequence(const irv_function_list *earlier,
                                        const irv_function *last) {
  IRV_VEC(const irv_type *) types = {0};
  for (size_t i = 0; i <= earlier->count; i++) {
    const irv_type *type = irv_function_type(i < earlier->count ? earlier->items[i] : last);
    if (i < earlier->count) IRV_PUSH(types, irv_type_int(type->context, 1));
    for (size_t k = 0; k < type->num_members; k++) IRV_PUSH(types, type->members[k]);
  }
  const irv_type *type = irv_type_function(irv_function_type(last)->element, types.items,
                                           (uint32_t)types.count, false);
  IRV_VEC_FREE(types);
  return type;
}

static irv_function *add_sequence(const irv_function_list *earlier, const irv_function *model,
                                  const irv_function *last) {
  builder b = {irv_function_create(last->global.module, "calls", type_of_sequence(earlier, model))};
  b.block = irv_block_append(b.function, NULL);
  for (size_t i = 0; i < earlier->count; i++) add_optional_call(&b, earlier->items[i], i + 1);
  irv_value *result = add_call(&b, model, last, "");
  irv_build_ret(irv_at_end(b.block), irv_type_is_void(result->type) ? NULL : result);
  return b.function;
}

bool irv_call_sequence_add(irv_call_sequence *sequence, const irv_function *source,
                           const irv_function *target, bool only_reached) {
  if (!irv_is_followed(source) || !irv_is_followed(target)) return false;
  irv_function_list earlier = writers_for(source, target->global.module, only_reached);
  const size_t count = earlier.count;
  for (size_t i = 0; count && (earlier.count < LEAST_CALLS || i < (LEAST_ROUNDS - 1) * count);
       i++) {
    const irv_function *again = earlier.items[i];
    IRV_PUSH(earlier, again);
  }
  if (count)
    *sequence = (irv_call_sequence){add_sequence(&earlier, source, source),
                                    add_sequence(&earlier, source, target)};
  IRV_VEC_FREE(earlier);
  return count;
}

void irv_call_sequence_erase(irv_call_sequence *sequence) {
  irv_global_erase(&sequence->source->global);
  irv_global_erase(&sequence->target->global);
}
