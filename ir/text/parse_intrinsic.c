// Intrinsics that are undeclared, or have an old name or signature. As in LLVM, the declaration
// that replaces one goes to the end of the module.
#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/core/constant_query.h"
#include "ir/core/layout.h"
#include "ir/text/old_intrinsic.h"
#include "ir/text/parser.h"

enum { MAX_PARAMETERS = 8 };

// How the parameters of an old declaration become the present ones.
typedef struct adapter {
  irv_intrinsic intrinsic;
  irv_ll_old_parameter dropped;
  uint32_t position; // of the dropped one
  uint32_t added;    // how many arguments to append, each false or null
} adapter;

// Returns the call that `use` is the callee of, or NULL.
static irv_inst *caller_of(const irv_use *use) {
  irv_inst *inst = irv_as_inst(use->user);
  return inst && irv_inst_is_call(inst) && irv_use_index(use) + 1 == inst->value.num_operands
             ? inst
             : NULL;
}

static irv_intrinsic intrinsic_of(irv_ll_parser *p, const irv_function *function) {
  static const char *const renamed[][2] = {
      {"llvm.experimental.vector.reduce.v2.", "llvm.vector.reduce."},
      {"llvm.experimental.vector.", "llvm.vector."},
      {"llvm.experimental.stepvector", "llvm.stepvector"},
      {"llvm.invariant.group.barrier", "llvm.launder.invariant.group"}};
  const irv_symbol *name = function->global.value.name;
  for (size_t i = 0; i < IRV_COUNT_OF(renamed); i++) {
    if (!irv_symbol_starts_with(name, renamed[i][0])) continue;
    p->scratch.size = 0;
    irv_buffer_printf(&p->scratch, "%s%s", renamed[i][1], name->data + strlen(renamed[i][0]));
    return irv_intrinsic_of_name(irv_intern(p->context, p->scratch.data, p->scratch.size));
  }
  return function->intrinsic;
}

static adapter adapter_for(irv_intrinsic intrinsic, uint32_t count) {
  adapter result = {intrinsic};
  switch (intrinsic) {
  case IRV_INTRINSIC_CTLZ:
  case IRV_INTRINSIC_CTTZ: result.added = count == 1; break;
  case IRV_INTRINSIC_OBJECTSIZE: result.added = count == 2 || count == 3 ? 4 - count : 0; break;
  case IRV_INTRINSIC_PTR_ANNOTATION:
  case IRV_INTRINSIC_VAR_ANNOTATION: result.added = count == 4; break;
  case IRV_INTRINSIC_MEMCPY:
  case IRV_INTRINSIC_MEMMOVE:
  case IRV_INTRINSIC_MEMSET:
    if (count == 5) result = (adapter){intrinsic, IRV_LL_ALIGNMENT_PARAMETER, 3};
    break;
  default: {
    const irv_ll_old_intrinsic *old = irv_ll_old_form(intrinsic);
    if (old && count == (old->parameter == IRV_LL_SIZE_PARAMETER ? 2 : 4))
      result = (adapter){intrinsic, old->parameter, old->position};
  }
  }
  return result;
}

static const irv_type *adapted_type(const adapter *how, const irv_type *old) {
  const irv_type *result = old->element;
  if (result->kind == IRV_TYPE_STRUCT && (result->name || result->packed) && !result->opaque &&
      *irv_intrinsics[how->intrinsic].signature == '{')
    return irv_type_function(
        irv_type_struct(old->context, result->members, result->num_members, false), old->members,
        old->num_members, old->variadic);
  if (!how->dropped && !how->added) return old;
  const irv_type *parameters[MAX_PARAMETERS];
  uint32_t count = 0;
  for (uint32_t i = 0; i < old->num_members; i++)
    if (!how->dropped || i != how->position) parameters[count++] = old->members[i];
  for (uint32_t i = 0; i < how->added; i++)
    parameters[count++] = old->num_members == 4 ? old->members[1] : irv_type_int(old->context, 1);
  return irv_type_function(old->element, parameters, count, old->variadic);
}

// Says whether every use is a call that `how` can adapt.
static bool can_adapt(const adapter *how, const irv_function *function) {
  IRV_FOR_EACH_USE (use, irv_function_value(function)) {
    const irv_inst *call = caller_of(use);
    if (!call || call->op.code != IRV_OP_CALL || call->op.type != irv_function_type(function) ||
        call->op.bundles)
      return false;
    uint64_t align;
    if (how->dropped == IRV_LL_ALIGNMENT_PARAMETER &&
        (!irv_const_to_uint(irv_inst_operand(call, how->position), &align) ||
         (align & (align - 1))))
      return false;
  }
  return true;
}

static void set_alignment(irv_inst *call, size_t index, uint64_t bytes) {
  irv_context *context = irv_value_context(&call->value);
  const irv_attr_set *set = irv_attrs_of_parameter(call->op.attrs, index);
  set = bytes ? irv_attr_set_add(context, set, (irv_attr){.kind = IRV_ATTR_ALIGN, .number = bytes})
              : irv_attr_set_remove(context, set, IRV_ATTR_ALIGN);
  call->op.attrs = irv_attr_list_with(context, call->op.attrs, IRV_ON_PARAMETER, index, set);
}

static void drop_argument(irv_ll_parser *p, irv_inst *call, size_t position) {
  const irv_attr_list *attrs = call->op.attrs;
  for (size_t i = 0; attrs && i < attrs->num_parameters; i++)
    if (i != position) IRV_PUSH(p->sets, attrs->parameters[i]);
  call->op.attrs = irv_attr_list_get(p->context, irv_attrs_of_function(attrs),
                                     irv_attrs_of_result(attrs), p->sets.items, p->sets.count);
  p->sets.count = 0;
  irv_inst_remove_operands(call, position, 1);
}

// Returns the declaration that replaces `old`, adding it if need be; NULL if its name is taken.
static irv_function *declaration_for(irv_ll_parser *p, irv_intrinsic intrinsic,
                                     const irv_type *const *overloads, const irv_function *old) {
  const irv_type *type = irv_intrinsic_type(p->context, intrinsic, overloads);
  p->scratch.size = 0;
  irv_intrinsic_name(&p->scratch, intrinsic, overloads);
  const irv_symbol *name = irv_intern(p->context, p->scratch.data, p->scratch.size);
  irv_global *holder = irv_module_find(p->module, name);
  irv_function *function = holder ? irv_as_function(&holder->value) : NULL;
  if (function && irv_function_type(function) == type)
    return holder->value.type == old->global.value.type ? function : NULL;
  if (holder) {
    if (!function || function->first) return NULL;
    // It is misnamed too, and has its own turn.
    char *aside = irv_format("%s.renamed", name->data);
    irv_value_set_name_text(&holder->value, aside);
    free(aside);
  }
  holder = irv_global_create(p->module, IRV_VALUE_FUNCTION, name, type,
                             old->global.value.type->address_space);
  holder->props.calling_convention = old->global.props.calling_convention;
  if (type == irv_function_type(old)) holder->props.attrs = old->global.props.attrs;
  return irv_as_function(&holder->value);
}

static bool reads_as_default(const irv_ll_parser *p) {
  return !p->options.llvm || p->options.llvm >= IRV_SINCE_LIFETIME_OF_ALLOCA;
}

// LLVM 22 builds a changed call anew, and forgets much of the old one. What an older release wrote
// must keep its meaning instead.
static void forget_details(irv_ll_parser *p, const adapter *how, irv_inst *call) {
  if (!reads_as_default(p)) return;
  const bool has_alignment = how->dropped == IRV_LL_ALIGNMENT_PARAMETER;
  const bool is_masked = has_alignment && irv_ll_old_form(how->intrinsic);
  call->op.flags = 0;
  if (is_masked || !has_alignment) call->op.attrs = NULL;
  if (is_masked) return;
  call->op.tail = IRV_TAIL_NONE;
  irv_md_node *location = irv_attachment_get(&call->value, IRV_KIND_DBG);
  irv_attachments_clear(&call->value);
  irv_attachment_set(&call->value, IRV_KIND_DBG, location);
}

static void move_alignment(irv_ll_parser *p, const adapter *how, irv_inst *call) {
  uint64_t bytes = irv_const_low_bits(irv_inst_operand(call, how->position));
  drop_argument(p, call, how->position);
  if (!irv_ll_old_form(how->intrinsic)) {
    set_alignment(call, 0, bytes);
    if (how->intrinsic != IRV_INTRINSIC_MEMSET) set_alignment(call, 1, bytes);
    return;
  }
  const irv_type *data = how->position == 1 ? call->value.type : irv_inst_operand(call, 0)->type;
  if (!bytes) bytes = irv_layout_abi_align(p->module->layout, irv_type_scalar(data));
  set_alignment(call, how->position - 1, bytes);
}

static void set_callee(irv_inst *call, irv_function *callee) {
  irv_set_operand(&call->value, call->value.num_operands - 1, irv_function_value(callee));
  call->op.type = irv_function_type(callee);
}

// LLVM 22 looks through casts for an alloca, and without one drops the call.
static void upgrade_lifetime(irv_ll_parser *p, const adapter *how, irv_function *old) {
  if (reads_as_default(p)) {
    // It also declares the intrinsic for the type of the size, and leaves that unused.
    declaration_for(p, how->intrinsic, irv_function_type(old)->members, old);
  }
  while (old->global.value.uses) {
    irv_inst *call = caller_of(old->global.value.uses);
    irv_value *pointer = irv_inst_operand(call, 1);
    irv_inst *object = irv_as_inst(irv_strip_pointer_casts(pointer));
    const bool is_alloca = object && object->op.code == IRV_OP_ALLOCA;
    if (!is_alloca && reads_as_default(p)) {
      irv_inst_erase(call);
      continue;
    }
    if (is_alloca) pointer = &object->value;
    irv_function *callee = declaration_for(p, how->intrinsic, &pointer->type, old);
    if (!callee) return;
    forget_details(p, how, call);
    drop_argument(p, call, 0);
    irv_set_operand(&call->value, 0, pointer);
    set_callee(call, callee);
  }
  irv_global_erase(&old->global);
}

// Replaces a call that returned a named struct by one that returns the literal one, and a copy.
static void convert_result(irv_inst *call, irv_function *callee) {
  irv_value *operands[MAX_PARAMETERS + 1];
  const size_t count = call->value.num_operands;
  for (size_t i = 0; i < count; i++) operands[i] = irv_inst_operand(call, i);
  const irv_operation op = {.code = IRV_OP_CALL, .attrs = call->op.attrs};
  irv_inst *literal =
      irv_inst_create(irv_before(call), &op, irv_function_type(callee)->element, operands, count);
  set_callee(literal, callee);
  irv_value *result = irv_const_poison(call->value.type);
  for (size_t i = 0; i < call->value.type->count; i++) {
    irv_value *field = irv_build_extract_value(irv_before(call), &literal->value, i);
    result = irv_build_insert_value(irv_before(call), result, field, i);
  }
  irv_replace_all_uses(&call->value, result);
  irv_inst_erase(call);
}

static void adapt_call(irv_ll_parser *p, const adapter *how, irv_inst *call, irv_function *callee) {
  const irv_type *type = irv_function_type(callee);
  if (type->element != call->value.type) {
    convert_result(call, callee);
    return;
  }
  forget_details(p, how, call);
  for (size_t i = type->num_members - how->added; i < type->num_members; i++) {
    irv_set_operand(&call->value, i, irv_const_null(type->members[i]));
    irv_inst_append_operand(call, irv_function_value(callee));
  }
  set_callee(call, callee);
  if (how->dropped) move_alignment(p, how, call);
}

// Removes pointee types from the name of an intrinsic that irvet does not know: p0i8 becomes p0.
static void remangle_unknown(irv_ll_parser *p, irv_function *old) {
  irv_value *value = irv_function_value(old);
  p->scratch.size = 0;
  for (const char *part = value->name->data; *part;) {
    const size_t size = 1 + strcspn(part + 1, ".");
    const char *pointer = part + 1 + strspn(part + 1, "nxv0123456789");
    const char *pointee = *pointer == 'p' ? pointer + 1 + strspn(pointer + 1, "0123456789") : NULL;
    const bool is_typed = pointee && pointee > pointer + 1 && *pointee &&
                          strchr("ifvpa", *pointee) && irv_ll_char_is(pointee[1], IRV_LL_DIGIT);
    irv_buffer_add(&p->scratch, part, is_typed ? (size_t)(pointee - part) : size);
    part += size;
  }
  const irv_symbol *name = irv_intern(p->context, p->scratch.data, p->scratch.size);
  if (irv_module_find(p->module, name)) return;
  irv_value_set_name(value, name);
  irv_global_move(&old->global, NULL);
}

void irv_ll_upgrade_intrinsic(irv_ll_parser *p, irv_function *old) {
  if (old->intrinsic == IRV_NOT_INTRINSIC || old->first || irv_ll_upgrade_debug_intrinsic(p, old))
    return;
  const irv_intrinsic intrinsic = intrinsic_of(p, old);
  if (intrinsic == IRV_UNKNOWN_INTRINSIC) {
    remangle_unknown(p, old);
    return;
  }
  if (!irv_ll_old_form(intrinsic)) irv_ll_note_release(p, irv_intrinsics[intrinsic].since);
  const adapter how = adapter_for(intrinsic, irv_function_type(old)->num_members);
  const irv_type *type = adapted_type(&how, irv_function_type(old));
  const bool same_type = type == irv_function_type(old);
  const irv_type *overloads[IRV_MAX_OVERLOADS];
  if (!irv_intrinsic_match(intrinsic, type, overloads) || (!same_type && !can_adapt(&how, old)))
    return;
  if (how.dropped == IRV_LL_SIZE_PARAMETER) {
    upgrade_lifetime(p, &how, old);
    return;
  }
  irv_function *function = declaration_for(p, intrinsic, overloads, old);
  if (!function || function == old) return;
  irv_value *value = irv_function_value(old);
  while (!same_type && value->uses) adapt_call(p, &how, caller_of(value->uses), function);
  irv_replace_all_uses(value, irv_function_value(function));
  irv_global_erase(&old->global);
}

// Declares `id` once for each type that it is called with.
static void declare(irv_ll_parser *p, irv_ll_id id) {
  irv_value *placeholder = *irv_ll_slot(&p->globals.values, id);
  if (!placeholder->uses) return;
  IRV_VEC(irv_function *) declared = {0};
  irv_map by_type = {0};
  while (placeholder->uses && !p->failed) {
    irv_inst *call = caller_of(placeholder->uses);
    if (!call) {
      irv_ll_fail(p, id.at, "an intrinsic can only be called");
      break;
    }
    irv_function *function = irv_map_get(&by_type, call->op.type);
    if (!function) {
      char *name = declared.count ? irv_format("%s.%zu", id.name->data, declared.count) : NULL;
      const irv_symbol *symbol = name ? irv_intern_text(p->context, name) : id.name;
      function = irv_as_function(&irv_global_create(p->module, IRV_VALUE_FUNCTION, symbol,
                                                    call->op.type, placeholder->type->address_space)
                                      ->value);
      free(name);
      irv_map_put(&by_type, call->op.type, function);
      IRV_PUSH(declared, function);
    }
    irv_set_operand(&call->value, call->value.num_operands - 1, irv_function_value(function));
  }
  if (!p->failed) {
    *irv_ll_slot(&p->globals.values, id) = NULL;
    irv_placeholder_resolve(placeholder, irv_function_value(declared.items[0]));
    for (size_t i = 0; i < declared.count; i++) irv_ll_upgrade_intrinsic(p, declared.items[i]);
  }
  irv_map_free(&by_type);
  IRV_VEC_FREE(declared);
}

static int compare_ids(const void *a, const void *b) {
  return strcmp(((const irv_ll_id *)a)->name->data, ((const irv_ll_id *)b)->name->data);
}

void irv_ll_declare_intrinsics(irv_ll_parser *p) {
  IRV_VEC(irv_ll_id) ids = {0};
  for (size_t i = 0; p->globals.unresolved && i < p->globals.forwards.count; i++) {
    const irv_ll_id id = p->globals.forwards.items[i];
    if (irv_symbol_starts_with(id.name, "llvm.") && !irv_module_find(p->module, id.name))
      IRV_PUSH(ids, id);
  }
  if (ids.count) qsort(ids.items, ids.count, sizeof *ids.items, compare_ids);
  for (size_t i = 0; i < ids.count && !p->failed; i++) declare(p, ids.items[i]);
  IRV_VEC_FREE(ids);
}
