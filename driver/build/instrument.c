#include "driver/build/instrument.h"

#include "driver/build/preload/protocol.h"
#include "ir/core/build.h"
#include "ir/core/call.h"
#include "ir/core/clone.h"
#include "ir/core/constant.h"
#include "ir/core/debug_info.h"
#include "ir/core/layout.h"

static bool can_pass_on(const irv_function *before, const irv_function *after) {
  const irv_type *type = irv_function_type(before);
  if (type != irv_function_type(after) || type->variadic) return false;
  for (size_t i = 0; i < type->num_members; i++)
    if (!irv_can_record(before->global.module->layout, type->members[i])) return false;
  return true;
}

// To name a declaration that nothing else does could break the link.
static bool has_address(const irv_global *global) {
  const irv_symbol *name = global->value.name;
  return name && !irv_symbol_starts_with(name, "llvm.") && !global->props.thread_local_mode &&
         global->props.linkage != IRV_LINKAGE_AVAILABLE_EXTERNALLY &&
         (global->value.kind == IRV_VALUE_VARIABLE || global->value.kind == IRV_VALUE_FUNCTION) &&
         (!irv_global_is_declaration(global) || global->value.uses);
}

static irv_value *table_of_globals(irv_module *module, irv_paths *names) {
  IRV_VEC(irv_value *) addresses = {0};
  const irv_type *pointer = irv_type_pointer(module->context, 0);
  IRV_FOR_EACH_GLOBAL (global, module) {
    if (!has_address(global) || global->value.type != pointer) continue;
    IRV_PUSH(addresses, &global->value);
    IRV_PUSH(*names, irv_strdup(global->value.name->data));
  }
  const irv_type *type = irv_type_array(pointer, addresses.count);
  irv_global *table = irv_global_create(module, IRV_VALUE_VARIABLE,
                                        irv_intern_text(module->context, "irvet.globals"), type, 0);
  irv_set_operand(&table->value, 0, irv_const_aggregate(type, addresses.items));
  table->props.linkage = IRV_LINKAGE_PRIVATE;
  IRV_VEC_FREE(addresses);
  return &table->value;
}

static irv_function *private_copy(const irv_function *function, irv_module *module,
                                  const char *name) {
  irv_function *copy = irv_function_clone(function, module);
  irv_value_set_name_text(&copy->global.value, name);
  const irv_global_properties *old = &function->global.props;
  copy->global.props = (irv_global_properties){.linkage = IRV_LINKAGE_INTERNAL,
                                               .attrs = old->attrs,
                                               .calling_convention = old->calling_convention};
  return copy;
}

static void forward_call(const irv_function *function, irv_block *block, irv_function *to) {
  irv_value **arguments = IRV_NEW_ARRAY(irv_value *, function->num_arguments + 1);
  for (uint32_t i = 0; i < function->num_arguments; i++)
    arguments[i] = irv_function_argument(function, i);
  irv_value *call = irv_build_call(irv_at_end(block), to, arguments, function->num_arguments);
  // Attributes such as byval say how an argument is passed.
  irv_as_inst(call)->op.attrs = to->global.props.attrs;
  irv_build_ret(irv_at_end(block), irv_type_is_void(call->type) ? NULL : call);
  free(arguments);
}

static irv_value *store_arguments(const irv_function *function, irv_position at, uint64_t size) {
  irv_context *context = function->global.module->context;
  const irv_type *byte = irv_type_int(context, 8), *index = irv_type_int(context, 64);
  irv_value *slots = irv_build_alloca(at, irv_type_array(byte, size), 1);
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    irv_value *operands[] = {slots, irv_const_int(index, (int64_t)i * IRV_RECORDED_SLOT)};
    irv_value *slot =
        irv_build(at, &(irv_operation){.code = IRV_OP_GEP, .type = byte}, operands, 2);
    irv_build_store(at, irv_function_argument(function, i), slot, 1);
  }
  return slots;
}

// Without the library the hook's address is null, and the first version runs.
static void build_dispatcher(irv_function *function, irv_function *const versions[2],
                             irv_value *table, uint64_t num_globals) {
  irv_module *module = function->global.module;
  irv_context *context = module->context;
  const irv_type *pointer = table->type, *count = irv_type_int(context, 64),
                 *answer = irv_type_int(context, 32);
  irv_function *hook = irv_function_create(
      module, IRV_HOOK_NAME,
      irv_type_function(answer, (const irv_type *[]){pointer, count, pointer, count}, 4, false));
  hook->global.props.linkage = IRV_LINKAGE_EXTERN_WEAK;
  irv_function_clear_body(function);
  irv_block *entry = irv_block_append(function, NULL), *ask = irv_block_append(function, NULL),
            *first = irv_block_append(function, NULL), *second = irv_block_append(function, NULL);
  const uint64_t size = (uint64_t)function->num_arguments * IRV_RECORDED_SLOT;
  irv_value *arguments[] = {store_arguments(function, irv_at_end(entry), size),
                            irv_const_int(count, (int64_t)size), table,
                            irv_const_int(count, (int64_t)num_globals)};
  irv_build_cond_br(irv_at_end(entry),
                    irv_build_compare(irv_at_end(entry), IRV_ICMP_NE, 0, &hook->global.value,
                                      irv_const_null(pointer)),
                    ask, first);
  irv_value *reply = irv_build_call(irv_at_end(ask), hook, arguments, IRV_COUNT_OF(arguments));
  irv_build_cond_br(
      irv_at_end(ask),
      irv_build_compare(irv_at_end(ask), IRV_ICMP_NE, 0, reply, irv_const_null(answer)), second,
      first);
  forward_call(function, first, versions[0]);
  forward_call(function, second, versions[1]);
}

irv_module *irv_instrument(const irv_function *before, const irv_function *after,
                           irv_paths *globals) {
  if (!can_pass_on(before, after)) return NULL;
  irv_module *module = irv_module_clone(before->global.module);
  irv_function *function = irv_module_find_function(module, before->global.value.name->data);
  irv_value *table = table_of_globals(module, globals);
  irv_function *const versions[] = {private_copy(function, module, "irvet.before"),
                                    private_copy(after, module, "irvet.after")};
  irv_di_strip(module);
  build_dispatcher(function, versions, table, globals->count);
  return module;
}

bool irv_read_recording(const irv_buffer *recording, const irv_paths *globals,
                        irv_recorded_call *call) {
  const uint8_t *at = (const uint8_t *)recording->data, *end = at + recording->size;
  irv_recording_header header;
  *call = (irv_recorded_call){0};
  if (recording->size < sizeof header) return false;
  memcpy(&header, at, sizeof header);
  at += sizeof header;
  if (header.num_globals != globals->count || header.argument_bytes > (size_t)(end - at) ||
      header.num_globals * sizeof(uint64_t) > (size_t)(end - at) - header.argument_bytes)
    return false;
  call->arguments = at;
  call->argument_bytes = header.argument_bytes;
  at += header.argument_bytes;
  for (size_t i = 0; i < globals->count; i++, at += sizeof(uint64_t)) {
    irv_recorded_global global = {globals->items[i]};
    memcpy(&global.address, at, sizeof global.address);
    IRV_PUSH(call->globals, global);
  }
  for (irv_region_header region; (size_t)(end - at) >= sizeof region; at += region.size) {
    memcpy(&region, at, sizeof region);
    at += sizeof region;
    if (region.size > (size_t)(end - at)) return false;
    IRV_PUSH(call->regions, (irv_recorded_region){region.address, region.size, at});
  }
  return true;
}
