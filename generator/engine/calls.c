#include "generator/engine/calls.h"

#include "generator/engine/branches.h"
#include "generator/engine/facts.h"
#include "generator/engine/memory.h"
#include "generator/engine/pointers.h"
#include "generator/engine/types.h"
#include "ir/text/print.h"

#include <ctype.h>

#define ON_ARGUMENTS(access) IRV_EFFECTS_AT(IRV_MEMORY_ARGUMENT, IRV_ACCESS_##access)

// What an unknown function may do.
typedef struct manner {
  const char *name;
  irv_memory_effects effects;
  bool nounwind;
  bool willreturn;
  bool nocapture;
} manner;

// Those with no effect on memory come last.
static const manner manners[] = {
    {"any", IRV_EFFECTS_ANY},
    {"any", IRV_EFFECTS_ANY},
    {"nounwind", IRV_EFFECTS_ANY, true, false, true},
    {"returns", IRV_EFFECTS_ANY, true, true},
    {"updates", ON_ARGUMENTS(READ_WRITE), true, true, true},
    {"hidden", IRV_EFFECTS_AT(IRV_MEMORY_INACCESSIBLE, IRV_ACCESS_READ_WRITE), true, true, true},
    {"polls", IRV_EFFECTS_READ, true, false, true},
    {"reads", IRV_EFFECTS_READ, true, true, true},
    {"inspects", ON_ARGUMENTS(READ), true, true, true},
    {"pure", IRV_EFFECTS_NONE, true, true},
};

enum { NUM_EFFECTFUL_MANNERS = 7 };

irv_function *irv_gen_declare(irv_gen *g, const char *name, const irv_type *type, bool *is_new) {
  irv_function *function = irv_module_find_function(g->module, name);
  if (is_new) *is_new = !function;
  return function ? function : irv_function_create(g->module, name, type);
}

static void add_function_attr(irv_gen *g, irv_function *function, irv_attr attr) {
  irv_gen_add_attr(g, &function->global.props.attrs, IRV_ON_FUNCTION, 0, attr);
}

// Appends a dot and a type's letters and digits, with `_` for each bracket or comma.
static void add_type_name(irv_buffer *name, const irv_type *type) {
  irv_buffer_putc(name, '.');
  size_t end = name->size;
  irv_print_type(name, type);
  for (size_t i = end; i < name->size; i++) {
    const char c = name->data[i];
    if (c != ' ') name->data[end++] = (char)(isalnum((unsigned char)c) ? c : c == '<' ? 'v' : '_');
  }
  name->size = end;
}

// Returns the function with this manner and type. `parameter` may be NULL.
static irv_function *unknown(irv_gen *g, const manner *how, const irv_type *result,
                             const irv_type *parameter) {
  irv_buffer name = {0};
  irv_buffer_puts(&name, how->name);
  add_type_name(&name, result);
  if (parameter) add_type_name(&name, parameter);
  bool is_new;
  irv_function *function =
      irv_gen_declare(g, irv_buffer_text(&name),
                      irv_type_function(result, &parameter, parameter != NULL, false), &is_new);
  irv_buffer_free(&name);
  if (!is_new) return function;
  if (how->effects != IRV_EFFECTS_ANY)
    add_function_attr(g, function, (irv_attr){IRV_ATTR_MEMORY, .number = how->effects});
  if (how->nounwind) add_function_attr(g, function, (irv_attr){IRV_ATTR_NOUNWIND});
  if (how->willreturn) add_function_attr(g, function, (irv_attr){IRV_ATTR_WILLRETURN});
  if (how->nocapture && parameter == g->pointer_type)
    irv_gen_add_attr(g, &function->global.props.attrs, IRV_ON_PARAMETER, 0,
                     (irv_attr){IRV_ATTR_CAPTURES});
  return function;
}

irv_value *irv_gen_personality(irv_gen *g) {
  const irv_type *type = irv_type_function(irv_type_int(g->context, 32), NULL, 0, true);
  return irv_function_value(irv_gen_declare(g, "__gxx_personality_v0", type, NULL));
}

static irv_value *emit_invoke(irv_gen *g, irv_function *callee, irv_value *const *arguments) {
  irv_gen_body *body = &g->body;
  const irv_type *type = irv_function_type(callee);
  irv_block *normal = irv_block_create(g->context), *pad = irv_block_create(g->context);
  irv_value *operands[IRV_GEN_MAX_ARGUMENTS + 3];
  size_t count = 0;
  for (; count < type->num_members; count++) operands[count] = arguments[count];
  operands[count++] = &normal->value;
  operands[count++] = &pad->value;
  operands[count++] = irv_function_value(callee);
  const irv_operation op = {IRV_OP_INVOKE, .type = type,
                            .calling_convention = callee->global.props.calling_convention};
  irv_inst *invoke = irv_inst_create(body->at, &op, type->element, operands, count);
  const size_t scope = body->scope.count;
  irv_gen_enter(g, pad);
  const irv_type *fields[] = {g->pointer_type, irv_type_int(g->context, 32)};
  irv_value *caught =
      &irv_inst_create(body->at, &(irv_operation){IRV_OP_LANDINGPAD, .flags = IRV_FLAG_CLEANUP},
                       irv_type_struct(g->context, fields, 2, false), NULL, 0)
           ->value;
  if (irv_gen_percent(g, 50))
    irv_gen_return(g, 0);
  else
    irv_inst_create(body->at, &(irv_operation){IRV_OP_RESUME},
                    irv_type_simple(g->context, IRV_TYPE_VOID), &caught, 1);
  body->scope.count = scope;
  body->unwinds = true;
  irv_gen_enter(g, normal);
  return irv_gen_keep(g, &invoke->value);
}

irv_value *irv_gen_emit_call(irv_gen *g, irv_function *callee, irv_value *const *arguments) {
  if (irv_gen_maybe(g, IRV_GEN_EXCEPTIONS, 50)) return emit_invoke(g, callee, arguments);
  const irv_type *type = irv_function_type(callee);
  irv_value *call = irv_build_call(g->body.at, callee, arguments, type->num_members);
  // A tail call may not be handed the caller's allocas.
  bool plain = true;
  for (uint32_t i = 0; i < type->num_members; i++)
    plain &= !irv_type_is_pointer(type->members[i]) || arguments[i]->kind == IRV_VALUE_PLACEHOLDER;
  if (plain && !irv_gen_has(g, IRV_GEN_MEMORY) && irv_gen_percent(g, 15))
    irv_as_inst(call)->op.tail = IRV_TAIL_MAY;
  if (irv_gen_maybe(g, IRV_GEN_FACTS, callee->first ? 6 : 25))
    irv_gen_add_fact(g, irv_as_inst(call));
  return irv_gen_keep(g, call);
}

static irv_value *call_unknown(irv_gen *g, const manner *how, const irv_type *result,
                               unsigned fuel) {
  irv_value *argument = NULL;
  if (irv_gen_maybe(g, IRV_GEN_MEMORY, 55))
    argument = irv_gen_address(g, irv_gen_stored_type(g), true, IRV_MIN(fuel, 1)).value;
  else if (irv_gen_maybe(g, IRV_GEN_ARC, 70))
    argument = irv_gen_value(g, g->pointer_type, fuel);
  else if (fuel || irv_gen_percent(g, 70))
    argument = irv_gen_value(g, irv_gen_number_type(g), fuel);
  return irv_gen_emit_call(g, unknown(g, how, result, argument ? argument->type : NULL), &argument);
}

irv_value *irv_gen_unknown_result(irv_gen *g, const irv_type *type, unsigned fuel) {
  return call_unknown(g, &IRV_GEN_PICK(g, manners), type, fuel);
}

void irv_gen_unknown_effect(irv_gen *g, unsigned fuel) {
  call_unknown(g, &manners[irv_gen_below(g, NUM_EFFECTFUL_MANNERS)],
               irv_type_simple(g->context, IRV_TYPE_VOID), fuel);
}

// From release 15 on, LLVM knows the allocator's functions by these attributes.
static irv_function *allocator(irv_gen *g, const char *name, const irv_type *type, unsigned kind) {
  bool is_new;
  irv_function *function = irv_gen_declare(g, name, type, &is_new);
  if (!is_new) return function;
  const irv_attr_list **list = &function->global.props.attrs;
  add_function_attr(g, function, (irv_attr){IRV_ATTR_ALLOCKIND, .number = kind});
  add_function_attr(g, function,
                    (irv_attr){IRV_ATTR_STRING, .key = irv_intern_text(g->context, "alloc-family"),
                               .text = irv_intern_text(g->context, "malloc")});
  if (kind == IRV_ALLOC_FREE) {
    irv_gen_add_attr(g, list, IRV_ON_PARAMETER, 0, (irv_attr){IRV_ATTR_ALLOCPTR});
    irv_gen_add_attr(g, list, IRV_ON_PARAMETER, 0, (irv_attr){IRV_ATTR_CAPTURES});
  } else {
    const uint32_t second = type->num_members > 1 ? 1 : UINT32_MAX;
    add_function_attr(g, function, (irv_attr){IRV_ATTR_ALLOCSIZE, .number = second});
    irv_gen_add_attr(g, list, IRV_ON_RESULT, 0, (irv_attr){IRV_ATTR_NOALIAS});
  }
  return function;
}

void irv_gen_on_heap(irv_gen *g, unsigned fuel) {
  irv_gen_body *body = &g->body;
  const irv_type *element = irv_gen_stored_type(g);
  const irv_type *held = irv_type_array(element, 1 + irv_gen_below(g, 3));
  const irv_type *sizes[] = {irv_gen_index_type(g), irv_gen_index_type(g)};
  irv_gen_slot block = {NULL, irv_gen_size_of(g, held), .align = IRV_GEN_ARGUMENT_ALIGN};
  block.align = IRV_MIN(block.align, block.extent & -block.extent);
  const bool zeroed = irv_gen_percent(g, 35);
  irv_function *allocate = allocator(
      g, zeroed ? "calloc" : "malloc", irv_type_function(g->pointer_type, sizes, 1 + zeroed, false),
      IRV_ALLOC_ALLOC | (zeroed ? IRV_ALLOC_ZEROED : IRV_ALLOC_UNINITIALIZED));
  irv_value *arguments[] = {irv_const_uint(sizes[0], block.extent), irv_const_uint(sizes[0], 1)};
  block.value = irv_build_call(body->at, allocate, arguments, 1 + zeroed);
  irv_value *failed =
      irv_build_compare(body->at, IRV_ICMP_EQ, 0, block.value, irv_const_null(g->pointer_type));
  irv_block *use = irv_block_create(g->context), *done = irv_block_create(g->context);
  irv_gen_keep(g, irv_build_cond_br(body->at, failed, done, use));
  const size_t scope = body->scope.count;
  irv_gen_enter(g, use);
  if (!zeroed) irv_gen_initialise(g, block, held);
  irv_gen_keep_slot(g, block);
  irv_gen_effects(g, fuel);
  irv_gen_keep(g, irv_build_br(body->at, done));
  body->scope.count = scope;
  irv_gen_enter(g, done);
  const irv_type *release_type =
      irv_type_function(irv_type_simple(g->context, IRV_TYPE_VOID), &g->pointer_type, 1, false);
  irv_gen_keep(g, irv_build_call(body->at, allocator(g, "free", release_type, IRV_ALLOC_FREE),
                                 &block.value, 1));
}
