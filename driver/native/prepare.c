#include "driver/native/prepare.h"

#include "driver/native/runtime.h"
#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/core/clone.h"
#include "ir/core/constant.h"
#include "ir/core/layout.h"
#include "ir/core/triple.h"
#include "ir/support/vec.h"

// The source's names get a prefix, so that none is the C library's or the harness's.
static const char name_prefix[] = "t.";

enum { UNSIZED_BYTES = 256 };

static const irv_symbol *prefixed(irv_context *context, const irv_symbol *name) {
  irv_buffer text = {0};
  irv_buffer_puts(&text, name_prefix);
  irv_buffer_add(&text, name->data, name->size);
  name = irv_intern(context, text.data, text.size);
  irv_buffer_free(&text);
  return name;
}

irv_function *irv_native_counterpart(const irv_module *prepared, const irv_function *function) {
  return irv_as_function(
      &irv_module_find(prepared, prefixed(prepared->context, function->global.value.name))->value);
}

bool irv_native_is_listed(const irv_global *global) {
  return irv_symbol_starts_with(global->value.name, name_prefix) &&
         global->value.kind <= IRV_VALUE_VARIABLE && !global->value.type->address_space;
}

// Drops what would let llc move or remove a call, or the interpreter take it for an allocation.
static const irv_attr_list *without_effects(irv_context *context, const irv_attr_list *attrs) {
  static const irv_attr_kind kinds[] = {IRV_ATTR_MEMORY, IRV_ATTR_SPECULATABLE, IRV_ATTR_ALLOCKIND,
                                        IRV_ATTR_NOSYNC, IRV_ATTR_NOFREE};
  const irv_attr_set *set = irv_attrs_of_function(attrs);
  for (size_t i = 0; i < IRV_COUNT_OF(kinds); i++)
    set = irv_attr_set_remove(context, set, kinds[i]);
  attrs = irv_attr_list_with(context, attrs, IRV_ON_FUNCTION, 0, set);
  set = irv_attr_set_remove(context, irv_attrs_of_result(attrs), IRV_ATTR_NOALIAS);
  return irv_attr_list_with(context, attrs, IRV_ON_RESULT, 0, set);
}

// The harness leaves the processor's mode alone, so nothing flushes denormals.
static const irv_attr_list *without_flushing(irv_context *context, const irv_attr_list *attrs) {
  const irv_attr_set *set = irv_attrs_of_function(attrs), *kept = NULL;
  for (uint32_t i = 0; set && i < set->count; i++) {
    const irv_attr *attr = &set->items[i];
    if (attr->kind != IRV_ATTR_DENORMAL_FPENV &&
        (attr->kind != IRV_ATTR_STRING || !irv_symbol_starts_with(attr->key, "denormal-fp-math")))
      kept = irv_attr_set_add(context, kept, *attr);
  }
  return irv_attr_list_with(context, attrs, IRV_ON_FUNCTION, 0, kept);
}

static void define_here(irv_global *global) {
  irv_context *context = global->module->context;
  if (global->value.kind == IRV_VALUE_VARIABLE && !irv_global_target(global)) {
    if (!global->value_type->sized ||
        !irv_layout_alloc_size(global->module->layout, global->value_type))
      global->value_type = irv_type_array(irv_type_int(context, 64), UNSIZED_BYTES / 8);
    irv_set_operand(&global->value, 0, irv_const_null(global->value_type));
    global->props.is_constant = false;
  }
  if (global->value.kind == IRV_VALUE_FUNCTION)
    global->props.attrs = without_flushing(context, without_effects(context, global->props.attrs));
  global->props.externally_initialized = false;
  global->props.linkage = IRV_LINKAGE_EXTERNAL;
  global->props.dll_storage = IRV_DLL_NONE;
  global->props.thread_local_mode = IRV_TLS_NONE;
  global->props.unnamed_addr = IRV_ADDRESS_SIGNIFICANT;
  global->props.dso_local = true;
  global->props.section = NULL;
  global->props.comdat = NULL;
}

static void close_over(irv_module *module) {
  for (irv_global *variable = module->variables.first, *next; variable; variable = next) {
    next = variable->next;
    // These lists would have the C library run the source's constructors.
    if (irv_symbol_starts_with(variable->value.name, "llvm.") && !variable->value.uses)
      irv_global_erase(variable);
  }
  IRV_VEC(const irv_symbol *) names = {0};
  IRV_FOR_EACH_GLOBAL (global, module) {
    if (irv_symbol_starts_with(global->value.name, "llvm.")) continue;
    IRV_PUSH(names, prefixed(module->context, global->value.name));
    irv_value_set_name(&global->value, NULL);
  }
  size_t next = 0;
  IRV_FOR_EACH_GLOBAL (global, module) {
    if (global->value.name) continue;
    irv_value_set_name(&global->value, names.items[next++]);
    define_here(global);
  }
  IRV_VEC_FREE(names);
}

// How a vector is passed depends on the processor's features, so a stub takes its first caller's.
static void share_features(irv_function *stub, const irv_function *caller) {
  static const char *const keys[] = {"target-features", "target-cpu", "min-legal-vector-width"};
  irv_context *context = stub->global.module->context;
  const irv_attr_set *set = irv_attrs_of_function(stub->global.props.attrs);
  for (size_t i = 0; i < IRV_COUNT_OF(keys); i++) {
    const irv_attr *attr =
        irv_attr_find_string(irv_attrs_of_function(caller->global.props.attrs), keys[i]);
    if (attr && !irv_attr_find_string(set, keys[i])) set = irv_attr_set_add(context, set, *attr);
  }
  stub->global.props.attrs =
      irv_attr_list_with(context, stub->global.props.attrs, IRV_ON_FUNCTION, 0, set);
}

typedef IRV_VEC(irv_function *) stub_list;

static irv_function *stub_for(stub_list *stubs, const irv_inst *call) {
  irv_module *module = call->block->function->global.module;
  const irv_attr_list *attrs =
      irv_attr_list_with(module->context, call->op.attrs, IRV_ON_FUNCTION, 0, NULL);
  for (uint32_t i = call->op.type->num_members; i < irv_call_num_arguments(call); i++)
    attrs = irv_attr_list_with(module->context, attrs, IRV_ON_PARAMETER, i, NULL);
  for (size_t i = 0; i < stubs->count; i++) {
    const irv_global *stub = &stubs->items[i]->global;
    if (stub->value_type == call->op.type &&
        stub->props.calling_convention == call->op.calling_convention &&
        irv_attr_list_with(module->context, stub->props.attrs, IRV_ON_FUNCTION, 0, NULL) == attrs)
      return stubs->items[i];
  }
  irv_function *stub = irv_function_create(module, "t.indirect", call->op.type);
  stub->global.props.attrs = attrs;
  stub->global.props.calling_convention = call->op.calling_convention;
  define_here(&stub->global);
  share_features(stub, call->block->function);
  IRV_PUSH(*stubs, stub);
  return stub;
}

// A pointer from the input has no code behind it, so a call of one goes to a stub.
static void redirect(stub_list *stubs, irv_inst *call) {
  irv_value *callee = irv_call_callee(call);
  if (callee->type->address_space) return;
  const irv_type *word = irv_type_int(
      callee->type->context,
      irv_layout_pointer(call->block->function->global.module->layout, 0)->pointer_bits);
  const irv_position at = irv_before(call);
  irv_value *is_data =
      irv_build_compare(at, IRV_ICMP_ULT, 0, irv_build_cast(at, IRV_OP_PTRTOINT, 0, callee, word),
                        irv_const_uint(word, IRV_ARENA_END));
  irv_set_operand(&call->value, call->value.num_operands - 1,
                  irv_build_select(at, is_data, irv_function_value(stub_for(stubs, call)), callee));
}

// There is one exception, which every pad takes and no clause matches.
static void make_cleanup(irv_inst *pad) {
  const irv_module *module = pad->block->function->global.module;
  irv_global *exception =
      irv_module_find(module, irv_intern_text(module->context, IRV_NATIVE_EXCEPTION));
  const irv_type *type = pad->value.type;
  irv_inst_remove_operands(pad, 0, pad->value.num_operands);
  pad->op.flags = IRV_FLAG_CLEANUP;
  if (type->kind != IRV_TYPE_STRUCT || type->count != 2 || !irv_type_is_pointer(type->members[0]))
    return;
  irv_value *fields[] = {&exception->value, irv_const_null(type->members[1])};
  irv_replace_all_uses(&pad->value, irv_const_aggregate(type, fields));
}

static void prepare_inst(stub_list *stubs, irv_inst *inst) {
  if (inst->op.code == IRV_OP_LANDINGPAD) make_cleanup(inst);
  if (!irv_inst_is_call(inst)) return;
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  irv_value *callee = irv_call_callee(inst);
  if (intrinsic == IRV_INTRINSIC_THREADLOCAL_ADDRESS) {
    irv_replace_all_uses(&inst->value, irv_inst_operand(inst, 0));
    irv_inst_erase(inst);
  }
  if (intrinsic || irv_as_inline_asm(callee)) return;
  inst->op.attrs = without_effects(callee->type->context, inst->op.attrs);
  irv_function *function = irv_as_function(callee);
  if (function && !function->first) share_features(function, inst->block->function);
  if (!irv_is_global(callee)) redirect(stubs, inst);
}

irv_value *irv_native_personality(irv_module *module) {
  static const char name[] = "__gcc_personality_v0";
  const irv_function *found = irv_module_find_function(module, name);
  const irv_type *type = irv_type_function(irv_type_int(module->context, 32), NULL, 0, true);
  return irv_function_value(found ? found : irv_function_create(module, name, type));
}

irv_module *irv_native_prepare(const irv_module *source, const irv_native_machine *machine,
                               unsigned llvm) {
  irv_module *module = irv_module_clone(source);
  module->triple = irv_intern_text(module->context, machine->triple);
  module->layout = irv_layout_of_triple(module->context, module->triple, llvm);
  module->layout_origin = IRV_LAYOUT_STATED;
  module->assembly = NULL;
  module->assembly_parts = NULL;
  close_over(module);
  irv_global *exception = irv_global_create(
      module, IRV_VALUE_VARIABLE, irv_intern_text(module->context, IRV_NATIVE_EXCEPTION),
      irv_type_array(irv_type_int(module->context, 64), 8), 0);
  exception->props.align = irv_align_of_bytes(16);
  define_here(exception);
  stub_list stubs = {0};
  IRV_FOR_EACH_FUNCTION (function, module) {
    irv_value *value = irv_function_value(function);
    if (irv_operand(value, IRV_FUNCTION_PERSONALITY))
      irv_set_operand(value, IRV_FUNCTION_PERSONALITY, irv_native_personality(module));
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST_SAFE (inst, block) prepare_inst(&stubs, inst);
    }
  }
  IRV_VEC_FREE(stubs);
  return module;
}

// Until LLVM 21 the LangRef had minnum and maxnum ignore a signalling NaN, and also follow the C
// library, which does not. So such an operand leaves the result open.
static void excuse_signalling_nans(irv_inst *call) {
  const irv_type *type = call->value.type;
  const irv_position at = irv_before(call);
  irv_function *is_class =
      irv_intrinsic_declare(call->block->function->global.module, IRV_INTRINSIC_IS_FPCLASS, &type);
  for (size_t i = 0; i < 2; i++) {
    irv_value *arguments[] = {irv_inst_operand(call, i),
                              irv_const_uint(irv_type_int(type->context, 32), IRV_FP_SNAN)};
    irv_value *signals = irv_build_call(at, is_class, arguments, 2);
    irv_set_operand(&call->value, i,
                    irv_build_select(at, signals, irv_const_poison(type), *arguments));
  }
}

static void isolate_inst(irv_inst *inst, unsigned llvm) {
  inst->op.flags &= ~(irv_flags)IRV_FLAG_VOLATILE;
  if (inst->op.ordering) inst->op.ordering = IRV_ORDER_UNORDERED;
  if (inst->op.failure_ordering) inst->op.failure_ordering = IRV_ORDER_UNORDERED;
  const irv_intrinsic intrinsic = irv_inst_intrinsic(inst);
  if ((intrinsic == IRV_INTRINSIC_MINNUM || intrinsic == IRV_INTRINSIC_MAXNUM) &&
      llvm < IRV_SINCE_STRICT_MINNUM)
    excuse_signalling_nans(inst);
  if (intrinsic >= IRV_INTRINSIC_MEMCPY && intrinsic <= IRV_INTRINSIC_MEMSET_INLINE)
    irv_set_operand(&inst->value, 3, irv_const_bool(inst->value.type->context, false));
}

void irv_native_isolate(irv_module *copy, unsigned llvm) {
  IRV_FOR_EACH_FUNCTION (function, copy) {
    IRV_FOR_EACH_BLOCK (block, function) {
      IRV_FOR_EACH_INST (inst, block) isolate_inst(inst, llvm);
    }
  }
}
