// Variables, aliases, ifuncs and functions.
#include "ir/core/layout.h"
#include "ir/text/old_intrinsic.h"
#include "ir/text/printer.h"

#include <inttypes.h>
#include <limits.h>

static void write_linkage(irv_ll_printer *w, const irv_global_properties *props) {
  if (props->linkage != IRV_LINKAGE_EXTERNAL) put_prefix(w, irv_linkage_name(props->linkage));
  if (props->dso_local && !irv_ll_implies_dso_local(props)) put(w, "dso_local ");
  irv_ll_write_spelling(w, irv_ll_visibilities, props->visibility);
  irv_ll_write_spelling(w, irv_ll_dll_storages, props->dll_storage);
}

static void write_setting(irv_ll_printer *w, const char *before, const irv_symbol *text) {
  if (!text) return;
  put(w, before);
  irv_ll_write_string(w, text);
}

static void write_comdat(irv_ll_printer *w, const char *before, const irv_global *global) {
  const irv_comdat *comdat = global->props.comdat;
  if (!comdat) return;
  put(w, before);
  if (comdat->name == global->value.name) return;
  put_char(w, '(');
  irv_print_name(w->out, '$', comdat->name);
  put_char(w, ')');
}

static void write_variable(irv_ll_printer *w, const irv_global *global) {
  const irv_global_properties *props = &global->props;
  if (global->value.type->address_space) {
    irv_ll_write_address_space(w, global->value.type->address_space);
    put_char(w, ' ');
  }
  if (props->externally_initialized) put(w, "externally_initialized ");
  put(w, props->is_constant ? "constant " : "global ");
  irv_ll_write_type(w, global->value_type);
  if (irv_global_target(global)) {
    put_char(w, ' ');
    irv_ll_write_value(w, irv_global_target(global));
  }
  write_setting(w, ", section ", props->section);
  write_setting(w, ", partition ", props->partition);
  if (props->code_model) require(w, IRV_SINCE_GLOBAL_CODE_MODEL, "the property", "code_model");
  write_setting(w, ", code_model ", props->code_model);
  for (const irv_ll_spelling *row = irv_ll_sanitizers; row->name; row++) {
    if (!(props->sanitizers & row->number)) continue;
    require(w, row->since, "the property", row->name);
    put(w, ", ");
    put(w, row->name);
  }
  write_comdat(w, ", comdat", global);
  irv_ll_write_alignment(w, props->align);
  irv_ll_write_attachments(w, &global->value, true);
  irv_ll_write_function_attrs(w, irv_attrs_of_function(props->attrs));
}

static void write_alias(irv_ll_printer *w, const irv_global *global) {
  const irv_value *target = irv_global_target(global);
  const irv_operation *op = target ? irv_operation_of(target) : NULL;
  put(w, global->value.kind == IRV_VALUE_ALIAS ? "alias " : "ifunc ");
  irv_ll_write_type(w, global->value_type);
  put(w, ", ");
  // These four stand without their type.
  if (op && (op->code == IRV_OP_BITCAST || op->code == IRV_OP_GEP ||
             op->code == IRV_OP_ADDRSPACECAST || op->code == IRV_OP_INTTOPTR))
    irv_ll_write_value(w, target);
  else
    irv_ll_write_operand(w, target);
  write_setting(w, ", partition ", global->props.partition);
  if (global->attachments &&
      (w->llvm < IRV_SINCE_IFUNC_ATTACHMENTS || global->value.kind == IRV_VALUE_ALIAS))
    irv_ll_refuse(w, "an attachment on an alias or ifunc");
  irv_ll_write_attachments(w, &global->value, true);
}

void irv_ll_write_global(irv_ll_printer *w, const irv_global *global) {
  const irv_global_properties *props = &global->props;
  const bool is_variable = global->value.kind == IRV_VALUE_VARIABLE;
  irv_ll_write_value(w, &global->value);
  put(w, " = ");
  if (is_variable && !irv_global_target(global) && props->linkage == IRV_LINKAGE_EXTERNAL)
    put(w, "external ");
  write_linkage(w, props);
  const irv_ll_spelling *mode =
      irv_ll_by_number(irv_ll_thread_local_modes, props->thread_local_mode);
  if (mode)
    irv_buffer_printf(w->out, "thread_local(%s) ", mode->name);
  else if (props->thread_local_mode)
    put(w, "thread_local ");
  irv_ll_write_spelling(w, irv_ll_unnamed_addrs, props->unnamed_addr);
  if (is_variable)
    write_variable(w, global);
  else
    write_alias(w, global);
  put_char(w, '\n');
}

static void write_parameters(irv_ll_printer *w, const irv_function *function,
                             const irv_attr_list *attrs) {
  const irv_type *type = irv_function_type(function);
  const irv_ll_old_intrinsic *form = irv_ll_form_for(w, function);
  put_char(w, '(');
  for (size_t i = 0; i < type->num_members; i++) {
    put_comma(w, i);
    if (form && form->parameter && i == form->position)
      put(w, form->parameter == IRV_LL_SIZE_PARAMETER ? "i64, " : "i32, ");
    irv_ll_write_type(w, type->members[i]);
    irv_ll_write_attrs(w, irv_attrs_of_parameter(attrs, i));
    if (!function->first) continue;
    put_char(w, ' ');
    irv_ll_write_local(w, '%', irv_function_argument(function, i));
  }
  if (type->variadic) put(w, type->num_members ? ", ..." : "...");
  put_char(w, ')');
}

static void write_function_operand(irv_ll_printer *w, const char *before,
                                   const irv_function *function, irv_function_operand index) {
  const irv_value *value = irv_operand(&function->global.value, index);
  if (!value) return;
  put(w, before);
  irv_ll_write_operand(w, value);
}

static void write_header(irv_ll_printer *w, const irv_function *function) {
  const irv_global *global = &function->global;
  const irv_global_properties *props = &global->props;
  // LLVM gives an intrinsic its own attributes, so an older release needs none of the newer ones.
  const bool is_known = function->intrinsic > IRV_UNKNOWN_INTRINSIC && !function->first;
  const irv_attr_list *attrs =
      is_known && w->llvm < IRV_SINCE_INTRINSIC_ATTRIBUTES ? NULL : props->attrs;
  write_linkage(w, props);
  irv_ll_write_convention(w, props->calling_convention);
  irv_ll_write_result_attrs(w, irv_attrs_of_result(attrs));
  irv_ll_write_type(w, irv_function_type(function)->element);
  put_char(w, ' ');
  irv_ll_write_value(w, &global->value);
  write_parameters(w, function, attrs);
  if (props->unnamed_addr)
    put_suffix(w, irv_ll_by_number(irv_ll_unnamed_addrs, props->unnamed_addr)->name);
  if (global->value.type->address_space || global->module->layout->program_address_space) {
    put_char(w, ' ');
    irv_ll_write_address_space(w, global->value.type->address_space);
  }
  irv_ll_write_function_attrs(w, irv_attrs_of_function(attrs));
  write_setting(w, " section ", props->section);
  write_setting(w, " partition ", props->partition);
  write_comdat(w, " comdat", global);
  if (props->align) {
    put(w, " align ");
    put_uint(w, irv_align_bytes(props->align));
  }
  if (props->preferred_align) {
    require(w, IRV_SINCE_PREFERRED_ALIGNMENT, "the property", "prefalign");
    irv_buffer_printf(w->out, " prefalign(%" PRIu64 ")", irv_align_bytes(props->preferred_align));
  }
  if (props->unreadable && w->module && w->limit != UINT_MAX)
    irv_ll_refuse(w, "a function that irvet could not read (%s)", props->unreadable->data);
  write_setting(w, " gc ", props->gc);
  write_function_operand(w, " prefix ", function, IRV_FUNCTION_PREFIX);
  write_function_operand(w, " prologue ", function, IRV_FUNCTION_PROLOGUE);
  write_function_operand(w, " personality ", function, IRV_FUNCTION_PERSONALITY);
}

static void write_block(irv_ll_printer *w, const irv_block *block) {
  if (block->previous) put_char(w, '\n');
  if (block->previous || block->value.name) {
    irv_ll_write_local(w, 0, &block->value);
    put(w, ":\n");
  }
  IRV_FOR_EACH_INST (inst, block) {
    if (inst->records) irv_ll_write_records(w, inst->records);
    put(w, "  ");
    irv_ll_write_inst(w, inst);
    put_char(w, '\n');
  }
  irv_ll_write_records(w, block->trailing_records);
}

void irv_ll_write_function(irv_ll_printer *w, const irv_function *function) {
  const irv_value *value = irv_function_value(function);
  w->function = function;
  put(w, function->first ? "define" : "declare");
  if (!function->first) irv_ll_write_attachments(w, value, false);
  put_char(w, ' ');
  write_header(w, function);
  if (function->first) {
    irv_ll_write_attachments(w, value, false);
    put(w, " {\n");
    IRV_FOR_EACH_BLOCK (block, function) write_block(w, block);
    put_char(w, '}');
  }
  put_char(w, '\n');
  w->function = NULL;
}
