#include "driver/native/harness.h"

#include "driver/native/prepare.h"
#include "driver/native/runtime.h"
#include "driver/native/survey.h"
#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/clone.h"
#include "ir/core/constant.h"
#include "ir/core/layout.h"
#include "ir/support/vec.h"

static irv_value *word(irv_context *context, uint64_t number) {
  return irv_const_uint(irv_type_int(context, 64), number);
}

static irv_value *named(const irv_module *module, const char *name) {
  return &irv_module_find(module, irv_intern_text(module->context, name))->value;
}

// Walks the slots of some values.
typedef struct cursor {
  irv_position at;
  irv_value *base;
  uint64_t offset; // in slots
} cursor;

static irv_value *step(irv_position at, const irv_type *type, irv_value *pointer, uint64_t count) {
  return irv_build(at, &(irv_operation){IRV_OP_GEP, .type = type},
                   (irv_value *[]){pointer, word(type->context, count)}, 2);
}

// Returns the address of the next slot, or of as many as `type`, a scalable vector, has lanes.
static irv_value *next_slots(cursor *c, const irv_type *type) {
  irv_value *address = step(c->at, irv_type_scalar(type), c->base, c->offset++);
  if (type->scalable) *c = (cursor){c->at, step(c->at, type, address, 1)};
  return address;
}

static irv_value *resized(irv_position at, irv_value *value, uint32_t bits) {
  const uint32_t had = irv_type_scalar(value->type)->bits;
  const irv_type *type =
      irv_type_with_scalar(value->type, irv_type_int(value->type->context, bits));
  return had == bits ? value
                     : irv_build_cast(at, had > bits ? IRV_OP_TRUNC : IRV_OP_ZEXT, 0, value, type);
}

static uint32_t pointer_bits(irv_position at) {
  return irv_layout_pointer(at.block->function->global.module->layout, 0)->pointer_bits;
}

static irv_value *address_of(irv_position at, irv_value *pointer, uint32_t bits) {
  const irv_type *type =
      irv_type_with_scalar(pointer->type, irv_type_int(pointer->type->context, pointer_bits(at)));
  return resized(at, irv_build_cast(at, IRV_OP_PTRTOINT, 0, pointer, type), bits);
}

static bool has_parts(const irv_type *type) {
  return (irv_type_is_vector(type) && !type->scalable) || irv_type_is_aggregate(type);
}

static irv_value *read_value(cursor *c, const irv_type *type) {
  irv_context *context = type->context;
  if (has_parts(type)) {
    irv_value *whole = irv_const_null(type);
    for (uint64_t i = 0; i < type->count; i++) {
      irv_value *part = read_value(c, irv_type_member(type, i));
      whole = irv_type_is_vector(type)
                  ? irv_build(c->at, &(irv_operation){IRV_OP_INSERTELEMENT},
                              (irv_value *[]){whole, part, word(context, i)}, 3)
                  : irv_build_insert_value(c->at, whole, part, i);
    }
    return whole;
  }
  const irv_type *slot = irv_type_with_scalar(type, irv_type_int(context, 64));
  irv_value *value = irv_build_load(c->at, slot, next_slots(c, slot), 8);
  if (irv_type_is_pointer_like(type))
    return irv_build_cast(c->at, IRV_OP_INTTOPTR, 0, resized(c->at, value, pointer_bits(c->at)),
                          type);
  const uint32_t bits = irv_type_scalar(type)->bits;
  value = resized(c->at, value, bits);
  for (uint32_t done = 64; done < bits; done += 64) {
    irv_value *part = resized(c->at, irv_build_load(c->at, slot, next_slots(c, slot), 8), bits);
    part = irv_build_binary(c->at, IRV_OP_SHL, 0, part, irv_const_uint(part->type, done));
    value = irv_build_binary(c->at, IRV_OP_OR, 0, value, part);
  }
  return value->type == type ? value : irv_build_cast(c->at, IRV_OP_BITCAST, 0, value, type);
}

static void write_value(cursor *c, irv_value *value) {
  const irv_type *type = value->type;
  if (has_parts(type)) {
    for (uint64_t i = 0; i < type->count; i++)
      write_value(c, irv_type_is_vector(type)
                         ? irv_build(c->at, &(irv_operation){IRV_OP_EXTRACTELEMENT},
                                     (irv_value *[]){value, word(type->context, i)}, 2)
                         : irv_build_extract_value(c->at, value, i));
    return;
  }
  if (irv_type_is_pointer_like(type)) value = address_of(c->at, value, 64);
  const uint32_t bits = irv_type_scalar(value->type)->bits;
  if (irv_type_is_float_like(type))
    value = irv_build_cast(c->at, IRV_OP_BITCAST, 0, value,
                           irv_type_with_scalar(type, irv_type_int(type->context, bits)));
  for (uint32_t done = 0; done < bits; done += 64) {
    irv_value *part =
        done ? irv_build_binary(c->at, IRV_OP_LSHR, 0, value, irv_const_uint(value->type, done))
             : value;
    part = resized(c->at, part, 64);
    irv_build_store(c->at, part, next_slots(c, part->type), 8);
  }
}

static cursor at_values(irv_block *block, bool of_result) {
  return (cursor){irv_at_end(block), named(block->function->global.module, "harness.values"),
                  of_result ? IRV_VALUE_BYTES / 16 : 0};
}

// Optimising drivers and stubs would take llc longer than the code under test does. They keep the
// string attributes, on which the way that a vector is passed depends.
static const irv_attr_set *unoptimised(const irv_function *like) {
  irv_context *context = like->global.module->context;
  const irv_attr_set *set = irv_attrs_of_function(like->global.props.attrs), *kept = NULL;
  for (uint32_t i = 0; set && i < set->count; i++)
    if (set->items[i].kind == IRV_ATTR_STRING && !irv_symbol_is(set->items[i].key, "alloc-family"))
      kept = irv_attr_set_add(context, kept, set->items[i]);
  // FastISel fails on scalable vectors.
  const irv_type *type = irv_function_type(like);
  bool is_scalable = type->element->has_scalable;
  for (uint32_t i = 0; i < type->num_members; i++) is_scalable |= type->members[i]->has_scalable;
  if (!is_scalable) kept = irv_attr_set_add(context, kept, (irv_attr){IRV_ATTR_OPTNONE});
  return irv_attr_set_add(context, kept, (irv_attr){IRV_ATTR_NOINLINE});
}

static void end_driver(irv_block *block, uint64_t event) {
  const irv_module *module = block->function->global.module;
  irv_build_store(irv_at_end(block), irv_const_uint(irv_type_int(module->context, 32), event),
                  named(module, "harness.event"), 4);
  irv_build_ret(irv_at_end(block), NULL);
}

static irv_block *add_landing_pad(irv_function *driver) {
  irv_context *context = driver->global.module->context;
  irv_set_operand(irv_function_value(driver), IRV_FUNCTION_PERSONALITY,
                  irv_native_personality(driver->global.module));
  irv_block *block = irv_block_append(driver, NULL);
  const irv_type *fields[] = {irv_type_pointer(context, 0), irv_type_int(context, 32)};
  irv_inst_create(irv_at_end(block), &(irv_operation){IRV_OP_LANDINGPAD, .flags = IRV_FLAG_CLEANUP},
                  irv_type_struct(context, fields, 2, false), NULL, 0);
  end_driver(block, IRV_EVENT_UNWOUND);
  return block;
}

static irv_value *add_driver(irv_function *function, bool may_unwind) {
  irv_context *context = function->global.module->context;
  const irv_type *type = irv_function_type(function);
  irv_function *driver = irv_function_create(
      function->global.module, "harness.driver",
      irv_type_function(irv_type_simple(context, IRV_TYPE_VOID), NULL, 0, false));
  driver->global.props.dso_local = true;
  driver->global.props.attrs =
      irv_attr_list_with(context, NULL, IRV_ON_FUNCTION, 0, unoptimised(function));
  irv_block *block = irv_block_append(driver, NULL);
  cursor c = at_values(block, false);
  IRV_VEC(irv_value *) operands = {0};
  for (uint32_t i = 0; i < type->num_members; i++)
    IRV_PUSH(operands, read_value(&c, type->members[i]));
  if (may_unwind) {
    block = irv_block_append(driver, NULL);
    IRV_PUSH(operands, &block->value);
    IRV_PUSH(operands, &add_landing_pad(driver)->value);
  }
  IRV_PUSH(operands, irv_function_value(function));
  // Attributes such as signext are part of the calling convention, so the call repeats them.
  const irv_operation call = {
      may_unwind ? IRV_OP_INVOKE : IRV_OP_CALL, .type = type,
      .calling_convention = function->global.props.calling_convention,
      .attrs = irv_attr_list_with(context, function->global.props.attrs, IRV_ON_FUNCTION, 0, NULL)};
  irv_inst *result = irv_inst_create(c.at, &call, type->element, operands.items, operands.count);
  IRV_VEC_FREE(operands);
  c = at_values(block, true);
  if (!irv_type_is_void(type->element)) write_value(&c, &result->value);
  end_driver(block, IRV_EVENT_RETURNED);
  return irv_function_value(driver);
}

static void make_stub(irv_function *stub, bool is_ever_run) {
  const irv_module *module = stub->global.module;
  irv_context *context = module->context;
  irv_attachments_clear(irv_function_value(stub));
  stub->global.props.attrs =
      irv_attr_list_with(context, stub->global.props.attrs, IRV_ON_FUNCTION, 0, unoptimised(stub));
  irv_block *block = irv_block_append(stub, NULL);
  if (!is_ever_run) {
    irv_build_unreachable(irv_at_end(block));
    return;
  }
  cursor c = at_values(block, false);
  irv_value *result = NULL;
  for (uint32_t i = 0; i < stub->num_arguments; i++) {
    write_value(&c, irv_function_argument(stub, i));
    if (irv_attr_has(irv_attrs_of_parameter(stub->global.props.attrs, i), IRV_ATTR_RETURNED))
      result = irv_function_argument(stub, i);
  }
  irv_value *event = address_of(c.at, irv_function_value(stub), 32);
  irv_build_call(c.at, irv_module_find_function(module, "harness.serve"), &event, 1);
  const irv_type *type = irv_function_type(stub)->element;
  c = at_values(block, true);
  if (!irv_type_is_void(type) && (!result || result->type != type)) result = read_value(&c, type);
  irv_build_ret(c.at, result);
}

static irv_global *add_variable(irv_module *module, const char *name, const irv_type *type) {
  irv_global *variable = irv_global_create(module, IRV_VALUE_VARIABLE,
                                           irv_intern_text(module->context, name), type, 0);
  variable->props.align = irv_align_of_bytes(16);
  return variable;
}

irv_module *irv_harness_of(const irv_module *prepared, const irv_native_machine *machine,
                           unsigned llvm) {
  irv_context *context = prepared->context;
  const irv_type *pointer = irv_type_pointer(context, 0);
  irv_module *module = irv_module_clone(prepared);
  IRV_VEC(irv_value *) table = {0};
  for (int i = 0; i < IRV_TABLE_GLOBALS; i++) IRV_PUSH(table, NULL);
  IRV_FOR_EACH_GLOBAL (global, module) {
    if (!irv_native_is_listed(global)) continue;
    IRV_PUSH(table, &global->value);
    IRV_PUSH(table, irv_const_null(pointer));
  }
  add_variable(module, "harness.values", irv_type_array(irv_type_int(context, 8), IRV_VALUE_BYTES));
  irv_global *addresses =
      add_variable(module, "harness.table", irv_type_array(pointer, table.count));
  irv_add_runtime(module, machine, irv_layout_alloc_size(module->layout, addresses->value_type));
  table.items[IRV_TABLE_VALUES] = named(module, "harness.values");
  table.items[IRV_TABLE_SAVED] = named(module, "harness.saved");
  for (size_t i = IRV_TABLE_GLOBALS; i < table.count; i += 2) {
    irv_function *function = irv_as_function(table.items[i]);
    if (!function) continue;
    const bool can_run = !irv_native_refusal(
        irv_as_function(&irv_module_find(prepared, table.items[i]->name)->value), machine, llvm);
    if (!function->first)
      make_stub(function, can_run);
    else if (can_run)
      table.items[i + 1] =
          add_driver(function, irv_native_is_host(machine) &&
                                   !irv_function_has_attr(function, IRV_ATTR_NOUNWIND));
  }
  irv_set_operand(&addresses->value, 0, irv_const_aggregate(addresses->value_type, table.items));
  IRV_VEC_FREE(table);
  return module;
}
