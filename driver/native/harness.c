#include "driver/native/harness.h"

#include "driver/native/toolchain.h"
#include "ir/core/attachment.h"
#include "ir/core/build.h"
#include "ir/core/clone.h"
#include "ir/core/constant.h"
#include "ir/text/parse.h"

// The source's names get a prefix, so that none is the C library's or the harness's.
static const char name_prefix[] = "t.", driver_kind[] = "irvet.driver";

static const char main_text[] = "@harness.drivers = external global ptr\n"
                                "declare i64 @read(i32, ptr, i64)\n"
                                "declare i64 @write(i32, ptr, i64)\n"
                                "declare void @_exit(i32)\n"
                                "define void @" IRV_NATIVE_MISSING "() {\n"
                                "  call void @_exit(i32 1)\n"
                                "  unreachable\n"
                                "}\n"
                                "define i32 @main() {\n"
                                "  %head = alloca [2 x i64], align 8\n"
                                "  %record = alloca [4096 x i8], align 8\n"
                                "  br label %next\n"
                                "next:\n"
                                "  %got = call i64 @read(i32 0, ptr %head, i64 16)\n"
                                "  %more = icmp eq i64 %got, 16\n"
                                "  br i1 %more, label %run, label %end\n"
                                "run:\n"
                                "  %number = load i64, ptr %head, align 8\n"
                                "  %second = getelementptr i64, ptr %head, i64 1\n"
                                "  %size = load i64, ptr %second, align 8\n"
                                "  %in = call i64 @read(i32 0, ptr %record, i64 %size)\n"
                                "  %slot = getelementptr ptr, ptr @harness.drivers, i64 %number\n"
                                "  %driver = load ptr, ptr %slot, align 8\n"
                                "  call void %driver(ptr %record)\n"
                                "  %out = call i64 @write(i32 1, ptr %record, i64 %size)\n"
                                "  br label %next\n"
                                "end:\n"
                                "  ret i32 0\n"
                                "}\n";
_Static_assert(IRV_MAX_RECORD_BYTES == 4096, "main_text holds this number");

static irv_value *word(irv_context *context, uint64_t number) {
  return irv_const_uint(irv_type_int(context, 64), number);
}

static irv_value *offset_by(irv_position at, irv_value *pointer, irv_value *bytes) {
  const irv_operation gep = {IRV_OP_GEP, .type = irv_type_int(pointer->type->context, 8)};
  return irv_build(at, &gep, (irv_value *[]){pointer, bytes}, 2);
}

static irv_value *into_buffer(irv_position at, irv_value *offset) {
  const irv_module *module = at.block->function->global.module;
  return offset_by(
      at, &irv_module_find(module, irv_intern_text(module->context, IRV_NATIVE_BUFFER))->value,
      offset);
}

// Walks a record from its start.
typedef struct cursor {
  irv_position at;
  irv_value *record;
  uint64_t offset;
} cursor;

// Returns the address of a scalar's words, and the integer type that they make.
static irv_value *next_words(cursor *c, uint32_t bits, const irv_type **type) {
  irv_context *context = c->record->type->context;
  *type = irv_type_int(context, 64 * (uint32_t)irv_words_for(bits));
  irv_value *address = offset_by(c->at, c->record, word(context, c->offset));
  c->offset += (*type)->bits / 8;
  return address;
}

static irv_value *read_value(cursor *c, const irv_type *type) {
  irv_context *context = type->context;
  if (irv_type_is_vector(type) || irv_type_is_aggregate(type)) {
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
  const irv_type *words;
  irv_value *address = next_words(c, irv_type_is_pointer(type) ? 64 : type->bits, &words);
  irv_value *value = irv_build_load(c->at, words, address, 8);
  if (irv_type_is_pointer(type)) return into_buffer(c->at, value);
  if (type->bits < words->bits)
    value = irv_build_cast(c->at, IRV_OP_TRUNC, 0, value, irv_type_int(context, type->bits));
  return irv_type_is_int(type) ? value : irv_build_cast(c->at, IRV_OP_BITCAST, 0, value, type);
}

static void write_value(cursor *c, irv_value *value) {
  const irv_type *type = value->type, *words;
  if (irv_type_is_vector(type) || irv_type_is_aggregate(type)) {
    for (uint64_t i = 0; i < type->count; i++)
      write_value(c, irv_type_is_vector(type)
                         ? irv_build(c->at, &(irv_operation){IRV_OP_EXTRACTELEMENT},
                                     (irv_value *[]){value, word(type->context, i)}, 2)
                         : irv_build_extract_value(c->at, value, i));
    return;
  }
  irv_value *address = next_words(c, type->bits, &words);
  if (!irv_type_is_int(type))
    value =
        irv_build_cast(c->at, IRV_OP_BITCAST, 0, value, irv_type_int(type->context, type->bits));
  if (type->bits < words->bits) value = irv_build_cast(c->at, IRV_OP_ZEXT, 0, value, words);
  irv_build_store(c->at, value, address, 8);
}

static void copy_regions(cursor *c, const irv_survey *survey, bool inward) {
  irv_context *context = c->record->type->context;
  const irv_type *overloads[] = {c->record->type, c->record->type, irv_type_int(context, 64)};
  for (size_t i = 0; i < survey->regions.count; i++) {
    const irv_region *region = &survey->regions.items[i];
    irv_value *variable = &region->variable->value,
              *bytes = offset_by(c->at, c->record, word(context, region->offset));
    irv_value *arguments[] = {inward ? variable : bytes, inward ? bytes : variable,
                              word(context, region->size), irv_const_bool(context, false)};
    irv_build_call(c->at,
                   irv_intrinsic_declare(region->variable->module, IRV_INTRINSIC_MEMCPY, overloads),
                   arguments, 4);
  }
}

// Attributes such as signext are part of the calling convention, so the call repeats them.
static irv_value *call(irv_position at, irv_function *function, irv_value *const *arguments) {
  irv_value *result = irv_build_call(at, function, arguments, function->num_arguments);
  irv_as_inst(result)->op.attrs = irv_attr_list_with(
      function->global.module->context, function->global.props.attrs, IRV_ON_FUNCTION, 0, NULL);
  return result;
}

static irv_value *add_driver(irv_function *function, const irv_survey *survey) {
  irv_context *context = function->global.module->context;
  const irv_type *pointer = irv_type_pointer(context, 0);
  irv_function *driver = irv_function_create(
      function->global.module, "harness.driver",
      irv_type_function(irv_type_simple(context, IRV_TYPE_VOID), &pointer, 1, false));
  // How a vector is passed depends on the processor's features, so the two must agree on them.
  const irv_attr_set *set = irv_attrs_of_function(function->global.props.attrs), *features = NULL;
  for (uint32_t i = 0; set && i < set->count; i++)
    if (set->items[i].kind == IRV_ATTR_STRING)
      features = irv_attr_set_add(context, features, set->items[i]);
  // Optimising the drivers would take llc longer than the code under test does.
  features = irv_attr_set_add(context, features, (irv_attr){IRV_ATTR_OPTNONE});
  features = irv_attr_set_add(context, features, (irv_attr){IRV_ATTR_NOINLINE});
  driver->global.props.attrs = irv_attr_list_with(context, NULL, IRV_ON_FUNCTION, 0, features);
  cursor c = {irv_at_end(irv_block_append(driver, NULL)), irv_function_argument(driver, 0)};
  copy_regions(&c, survey, true);
  irv_value **arguments = IRV_NEW_ARRAY(irv_value *, function->num_arguments + 1);
  for (uint32_t i = 0; i < function->num_arguments; i++)
    arguments[i] = read_value(&c, irv_function_argument(function, i)->type);
  irv_value *result = call(c.at, function, arguments);
  free(arguments);
  if (!irv_type_is_void(survey->result)) write_value(&c, result);
  copy_regions(&c, survey, false);
  irv_build_ret(c.at, NULL);
  return irv_function_value(driver);
}

// A stub returns its first argument of the right type, or else zero.
static void make_stub(irv_function *function) {
  const irv_type *type = irv_function_type(function)->element;
  irv_value *result = irv_type_is_void(type) ? NULL : irv_const_null(type);
  for (uint32_t i = function->num_arguments; i-- > 0;)
    if (irv_function_argument(function, i)->type == type)
      result = irv_function_argument(function, i);
  irv_build_ret(irv_at_end(irv_block_append(function, NULL)), result);
}

static void define_here(irv_global *global) {
  irv_function *function = irv_as_function(&global->value);
  if (function && !function->first) make_stub(function);
  if (global->value.kind == IRV_VALUE_VARIABLE) {
    if (!global->value_type->sized) global->value_type = irv_type_int(global->module->context, 8);
    if (!irv_global_target(global))
      irv_set_operand(&global->value, 0, irv_const_null(global->value_type));
    // Whether an access is aligned must not depend on where the linker puts it.
    global->props.align = IRV_MAX(global->props.align, irv_align_of_bytes(IRV_NATIVE_ALIGN));
    global->props.externally_initialized = false;
  }
  global->props.linkage = IRV_LINKAGE_EXTERNAL;
  global->props.dll_storage = IRV_DLL_NONE;
  global->props.dso_local = true;
  global->props.section = NULL;
  global->props.comdat = NULL;
}

static const irv_symbol *prefixed(irv_context *context, const irv_symbol *name) {
  irv_buffer text = {0};
  irv_buffer_puts(&text, name_prefix);
  irv_buffer_add(&text, name->data, name->size);
  name = irv_intern(context, text.data, text.size);
  irv_buffer_free(&text);
  return name;
}

static void close_over(irv_module *module) {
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

static irv_global *add_variable(irv_module *module, const char *name, irv_value *contents) {
  irv_global *variable = irv_global_create(
      module, IRV_VALUE_VARIABLE, irv_intern_text(module->context, name), contents->type, 0);
  irv_set_operand(&variable->value, 0, contents);
  define_here(variable);
  return variable;
}

static irv_md_kind driver_mark(irv_context *context) {
  return irv_md_kind_intern(context, irv_intern_text(context, driver_kind));
}

irv_module *irv_harness_of(const irv_module *source, irv_gen_target target, unsigned llvm) {
  irv_context *context = source->context;
  irv_module *module = irv_module_clone(source);
  irv_gen_target_apply(target, llvm, module);
  module->assembly = NULL;
  close_over(module);
  add_variable(module, IRV_NATIVE_BUFFER,
               irv_const_null(irv_type_array(irv_type_int(context, 8), IRV_NATIVE_BUFFER_BYTES)));
  IRV_VEC(irv_value *) drivers = {0};
  IRV_FOR_EACH_FUNCTION (original, source) {
    if (!original->first) continue;
    irv_function *function = irv_harness_function(module, original);
    irv_survey survey = irv_survey_of(function, llvm);
    if (!survey.refusal) {
      irv_md *number = irv_md_handle_get(word(context, drivers.count));
      irv_attachment_set(irv_function_value(function), driver_mark(context),
                         irv_node_tuple(context, &number, 1));
      IRV_PUSH(drivers, add_driver(function, &survey));
    }
    IRV_VEC_FREE(survey.regions);
  }
  add_variable(module, "harness.drivers",
               irv_const_aggregate(irv_type_array(irv_type_pointer(context, 0), drivers.count),
                                   drivers.items));
  IRV_VEC_FREE(drivers);
  irv_diagnostic problem;
  irv_module *program = irv_parse(context, main_text, sizeof main_text - 1, NULL, &problem);
  IRV_FOR_EACH_FUNCTION (function, program) {
    if (function->first) irv_function_clone(function, module);
  }
  irv_module_destroy(program);
  return module;
}

irv_function *irv_harness_function(const irv_module *harness, const irv_function *function) {
  return irv_as_function(
      &irv_module_find(harness, prefixed(harness->context, function->global.value.name))->value);
}

bool irv_harness_driver(const irv_function *function, uint64_t *number) {
  const irv_md_node *mark = irv_attachment_get(irv_function_value(function),
                                               driver_mark(function->global.module->context));
  return mark && irv_const_to_uint(irv_md_value(irv_node_operand(mark, 0)), number);
}

static irv_position start_model(irv_function **model, const irv_function *function,
                                const irv_survey *survey, const irv_type *type) {
  *model = irv_function_create(function->global.module, "harness.model", type);
  uint32_t next = 0;
  for (; next < function->num_arguments; next++)
    irv_value_set_name(irv_function_argument(*model, next),
                       irv_function_argument(function, next)->name);
  if (!irv_type_is_void(survey->result))
    irv_value_set_name_text(irv_function_argument(*model, next++), "machine.result");
  for (; next < type->num_members; next += 2) {
    irv_value_set_name_text(irv_function_argument(*model, next), "memory.before");
    irv_value_set_name_text(irv_function_argument(*model, next + 1), "machine.memory");
  }
  return irv_at_end(irv_block_append(*model, NULL));
}

static void store_regions(irv_position at, const irv_survey *survey, bool observed) {
  const irv_function *model = at.block->function;
  const size_t first = model->num_arguments - 2 * survey->regions.count + observed;
  for (size_t i = 0; i < survey->regions.count; i++)
    irv_build_store(at, irv_function_argument(model, first + 2 * i),
                    &survey->regions.items[i].variable->value, 1);
}

irv_native_model irv_native_model_of(irv_function *function, const irv_survey *survey) {
  irv_context *context = function->global.module->context;
  const bool has_result = !irv_type_is_void(survey->result);
  IRV_VEC(const irv_type *) types = {0};
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    const irv_type *type = irv_function_argument(function, i)->type;
    IRV_PUSH(types, irv_type_is_pointer(type) ? irv_type_int(context, 64) : type);
  }
  if (has_result) IRV_PUSH(types, survey->result);
  for (size_t i = 0; i < 2 * survey->regions.count; i++)
    IRV_PUSH(types,
             irv_type_vector(irv_type_int(context, 8), survey->regions.items[i / 2].size, false));
  const irv_type *type =
      irv_type_function(survey->result, types.items, (uint32_t)types.count, false);
  IRV_VEC_FREE(types);

  irv_native_model model;
  irv_position at = start_model(&model.interpreted, function, survey, type);
  // An input on which it never returns thus counts as undefined.
  const irv_attr promises[] = {{IRV_ATTR_WILLRETURN}, {IRV_ATTR_NOUNWIND}};
  model.interpreted->global.props.attrs =
      irv_attr_list_with(context, NULL, IRV_ON_FUNCTION, 0, irv_attr_set_get(context, promises, 2));
  store_regions(at, survey, false);
  irv_value **arguments = IRV_NEW_ARRAY(irv_value *, function->num_arguments + 1);
  for (uint32_t i = 0; i < function->num_arguments; i++) {
    arguments[i] = irv_function_argument(model.interpreted, i);
    if (irv_type_is_pointer(irv_function_argument(function, i)->type))
      arguments[i] = into_buffer(at, arguments[i]);
  }
  irv_value *result = call(at, function, arguments);
  free(arguments);
  irv_build_ret(at, has_result ? result : NULL);

  at = start_model(&model.observed, function, survey, type);
  store_regions(at, survey, true);
  irv_build_ret(at,
                has_result ? irv_function_argument(model.observed, function->num_arguments) : NULL);
  irv_build_unreachable(start_model(&model.undefined, function, survey, type));
  return model;
}
